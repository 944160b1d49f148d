//! References, smart pointers and raw pointers.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use core::pin::Pin;
use core::ptr::NonNull;

use super::{debug_caps, reflect};
use crate::PointerKind::{Shared, Unique, Weak};
use crate::erase::clone;
use crate::erase::pointers::{Adopt, adopt, caps, follow_shared, follow_unique, pointer};
use crate::raw::Holder;
use crate::types::table::{Caps, Follow, Shape, traits};
use crate::{Kind, Reflect, Type};

macro_rules! pointer {
    ($kind:ident, $pinned:literal, $follow:ident, $adopt:expr, $clone:expr) => {
        pointer::<Self, T>(
            $kind,
            $pinned,
            Follow::Typed($follow::<Self>),
            $adopt,
            const { &caps::<Self>($clone) },
        )
    };
}

macro_rules! adopt {
    ([$($generics:tt)*] $ty:ty, $adopt:expr) => {
        impl<$($generics)*> Adopt for $ty {
            fn adopt(target: Box<T>) -> Self {
                $adopt(target)
            }
        }
    };
}

reflect!([T: Reflect + ?Sized] &T => pointer!(Shared, false, follow_shared, None, None).with(traits::REFERENCE));
reflect!([T: Reflect + ?Sized] &mut T => pointer!(Unique, false, follow_unique, None, None));
reflect!([T: Reflect + ?Sized] Box<T> =>
    pointer!(Unique, false, follow_unique, Some(adopt::<Self>), None).named("alloc::boxed", "Box"));
adopt!([T: ?Sized] Box<T>, core::convert::identity);

reflect!([T: Reflect + ToOwned + ?Sized] Cow<'_, T> =>
    pointer!(Shared, false, follow_shared, Some(adopt::<Self>), None).named("alloc::borrow", "Cow"));
adopt!([T: ToOwned + ?Sized] Cow<'_, T>, |target: Box<T>| Cow::Owned(T::to_owned(&target)));

reflect!([T: Reflect + ?Sized] Pin<&T> =>
    pointer!(Shared, true, follow_shared, None, None).named("core::pin", "Pin").with(traits::REFERENCE));
reflect!([T: Reflect + ?Sized] Pin<&mut T> => pointer!(Unique, true, follow_shared, None, None).named("core::pin", "Pin"));
reflect!([T: Reflect + ?Sized] Pin<Box<T>> =>
    pointer!(Unique, true, follow_shared, Some(adopt::<Self>), None).named("core::pin", "Pin"));
adopt!([T: ?Sized] Pin<Box<T>>, Box::into_pin);

macro_rules! counted {
    ($module:ident::$strong:ident) => {
        const _: () = {
            use alloc::$module::{self, $strong};

            const MODULE: &str = concat!("alloc::", stringify!($module));

            reflect!([T: Reflect + ?Sized] $strong<T> =>
                pointer!(Shared, false, follow_shared, Some(adopt::<Self>), Some(clone::<Self>)).named(MODULE, stringify!($strong)));
            adopt!([T: ?Sized] $strong<T>, $strong::from);

            reflect!([T: Reflect + ?Sized] Pin<$strong<T>> =>
                pointer!(Shared, true, follow_shared, None, None).named("core::pin", "Pin"));

            reflect!([T: Reflect + ?Sized] $module::Weak<T> => {
                let follow = Follow::Weak(|weak| {
                    let strong = weak.cast::<Self>().as_ref().upgrade()?;
                    let target = T::__erase(NonNull::new_unchecked($strong::as_ptr(&strong).cast_mut()));
                    Some((Holder::unbounded(strong), target))
                });
                pointer::<Self, T>(Weak, false, follow, None, const { &Caps { clone: Some(clone::<Self>), ..Caps::NONE } })
                    .named(MODULE, "Weak")
                    .with(traits::REFINABLE | if T::__DYN_DEBUG.is_some() { traits::KEEPS_SECRETS } else { 0 })
            });
        };
    };
}
counted!(rc::Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(sync::Arc);

macro_rules! raw {
    ($($ty:ty, $module:literal, $name:literal, $address:expr;)*) => {$(
        reflect!([T: ?Sized] $ty => {
            let shape = Shape::Address(|pointer| $address(pointer.cast::<Self>().read_unaligned()) as *const ());
            Type::of::<Self>(Kind::RawPointer, shape).named($module, $name).with_caps(debug_caps!())
        });
    )*};
}
raw! {
    *const T, "", "", core::convert::identity;
    *mut T, "", "", core::convert::identity;
    NonNull<T>, "core::ptr", "NonNull", NonNull::as_ptr;
}
