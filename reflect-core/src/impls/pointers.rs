//! References, smart pointers and raw pointers.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use core::fmt;
use core::ops::{Deref, DerefMut};
use core::pin::Pin;
use core::ptr::NonNull;

use super::{debug_traits, reflect};
use crate::describe::shims::{clone, erase};
use crate::describe::thunk::Target;
use crate::describe::wrappers::adopt_thin;
use crate::describe::{Around, Container};
use crate::ptr::stash;
use crate::reflect::{Describe, Own, Printing, Reflect};
use crate::table::PointerKind::{Shared, Unique, Weak};
use crate::table::flags::{COVARIANT, OWNING, REFERENCE};
use crate::table::{
    Addr, Erased, Follow, Kind, Link, Owners, PointerKind, PointerTable, Seal, Shape, Traits, Type,
    flags,
};

unsafe fn follow_shared<P: Deref, D: Describe<P::Target>>(pointer: Addr, _: bool) -> Erased {
    // SAFETY: this is a live `P` (T1), and so is its target.
    unsafe { D::__erase(P::deref(&*(pointer as *const P)) as *const _ as *mut _) }
}

unsafe fn follow_unique<P: DerefMut, D: Describe<P::Target>>(
    pointer: Addr,
    exclusive: bool,
) -> Erased {
    // SAFETY: as above, and it is borrowed mutably only when it is exclusive.
    unsafe {
        match exclusive {
            true => D::__erase(P::deref_mut(&mut *(pointer as *mut P))),
            false => follow_shared::<P, D>(pointer, false),
        }
    }
}

/// A pointer that can take over a `Box` of its target.
trait Adopt: Deref {
    fn adopt(target: Box<Self::Target>) -> Self;
}

unsafe fn adopt<P: Adopt, D: Describe<P::Target>>(target: Erased, out: Addr) {
    // SAFETY: the target is allocated as a `Box` would be, and the caller gives up ownership (T1).
    unsafe { (out as *mut P).write(P::adopt(D::__rebox(target))) }
}

/// Calls the `Debug` of a `dyn` target, which may hide parts of the concrete value.
fn dyn_debug<P: Deref, D: Describe<P::Target>>(
    pointer: &P,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    D::__DYN_DEBUG.map_or(Ok(()), |debug| debug(pointer, f))
}

const fn pointer<P, T: ?Sized, D: Describe<T>>(
    seal: Seal,
    (kind, pinned): (PointerKind, bool),
    follow: Follow,
    adopt: Option<unsafe fn(Erased, Addr)>,
    traits: &'static Traits,
) -> Type {
    let table = PointerTable {
        elem: Link(D::__LINK),
        kind,
        pinned,
        follow,
        adopt: if D::__WRITES { adopt } else { None },
    };
    let kind = if D::__IS_DYN && !matches!(kind, Weak) { Kind::Interface } else { Kind::Pointer };
    Type {
        traits: if traits.debug.is_some() || (D::__WRITES && traits.clone.is_some()) {
            Some(traits)
        } else {
            None
        },
        flags: if traits.debug.is_some() { 0 } else { flags::TABLE_DEBUG },
        ..Type::of::<P>(seal, kind, Shape::Pointer(table))
    }
}

const fn is_thin<T: ?Sized>() -> bool {
    size_of::<*const T>() == size_of::<Addr>()
}

macro_rules! pointer {
    ($kind:ident, $pinned:literal, $follow:expr, $adopt:expr, $traits:expr) => {
        pointer::<Self, T, D>(
            Seal::new(),
            ($kind, $pinned),
            $follow,
            $adopt,
            const {
                let debug: fn(&Self, &mut fmt::Formatter<'_>) -> fmt::Result = dyn_debug::<Self, D>;
                &{
                    Traits {
                        debug: if <D as Describe<T>>::__DYN_DEBUG.is_some() {
                            Some(erase(debug))
                        } else {
                            None
                        },
                        ..$traits
                    }
                }
            },
        )
    };
}

/// Like `container!`, for a pointer whose target may be unsized. The first brackets hold a `where`
/// clause for the `Container` impl only, and the second hold extra bounds on `T`.
macro_rules! reflect_pointer {
    ([$($around:tt)*] [$($bound:tt)*] $ty:ty => $table:expr) => {
        reflect!([T: Reflect + ?Sized $($bound)*] $ty => { type D = Own; $table }, {
            const __PRINTED: &'static Type = <Self as Around<(Printing<Own>,)>>::TYPE;
        });

        impl<T: Target + ?Sized $($bound)*> Container for $ty $($around)* {
            type Parts = (T,);
        }

        // SAFETY: the table is made for `Self`.
        unsafe impl<T: ?Sized $($bound)*, D: Describe<T>> Around<(D,)> for $ty {
            // SAFETY: as above.
            const TYPE: &'static Type = &unsafe { $table };
            const __PRINTED: &'static Type = <Self as Around<(Printing<D>,)>>::TYPE;
        }
    };
}

/// Chooses how to follow a reference or a `Box`: directly if it is thin, or else with `$follow`.
macro_rules! direct_or {
    ($follow:ident) => {
        if is_thin::<T>() { Follow::Direct } else { Follow::Typed($follow::<Self, D>) }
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

reflect_pointer!([] [] &T => pointer!(Shared, false, direct_or!(follow_shared), None, Traits::NONE).with(REFERENCE | COVARIANT));
reflect_pointer!([] [] &mut T => pointer!(Unique, false, direct_or!(follow_unique), None, Traits::NONE));
reflect_pointer!([] [] Box<T> =>
    pointer!(Unique, false, direct_or!(follow_unique), Some(if is_thin::<T>() { adopt_thin } else { adopt::<Self, D> }), Traits::NONE)
        .named("alloc::boxed", "Box")
        .with(COVARIANT | OWNING));
adopt!([T: ?Sized] Box<T>, core::convert::identity);

reflect_pointer!([] [+ ToOwned] Cow<'_, T> =>
    pointer!(Shared, false, Follow::Typed(follow_shared::<Self, D>), Some(adopt::<Self, D>), Traits::NONE)
        .named("alloc::borrow", "Cow")
        .with(flags::BORROWS_STATIC));
adopt!([T: ToOwned + ?Sized] Cow<'_, T>, |target: Box<T>| Cow::Owned(T::to_owned(&target)));

macro_rules! pinned {
    ($ty:ty, $kind:ident, $adopt:expr, $flags:expr) => {
        reflect_pointer!([] [] Pin<$ty> =>
            pointer!($kind, true, Follow::Typed(follow_shared::<Self, D>), $adopt, Traits::NONE).named("core::pin", "Pin").with($flags));
    };
}
pinned!(&T, Shared, None, REFERENCE);
pinned!(&mut T, Unique, None, 0);
pinned!(Box<T>, Unique, Some(adopt::<Self, D>), OWNING);
adopt!([T: ?Sized] Pin<Box<T>>, Box::into_pin);

macro_rules! counted {
    ($module:ident::$strong:ident) => {
        const _: () = {
            use alloc::$module::{self, $strong};

            const MODULE: &str = concat!("alloc::", stringify!($module));

            unsafe fn owners<T: ?Sized, D: Describe<T>>(pointer: Addr, exclusive: bool) -> Owners {
                let pointer = pointer.cast::<$strong<T>>();
                // SAFETY: this is a live pointer, borrowed mutably only when it is exclusive (T1).
                unsafe {
                    match ($strong::weak_count(&*pointer), $strong::strong_count(&*pointer)) {
                        (1.., _) => Owners::Watched,
                        (_, 2..) => Owners::Several,
                        _ if !exclusive => Owners::One(D::__erase($strong::as_ptr(&*pointer).cast_mut())),
                        _ => $strong::get_mut(&mut *pointer).map_or(Owners::Several, |target| Owners::One(D::__erase(target))),
                    }
                }
            }

            reflect_pointer!([] [] $strong<T> =>
                pointer!(Shared, false, Follow::Typed(follow_shared::<Self, D>), Some(adopt::<Self, D>),
                         Traits { clone: Some(clone::<Self>()), owners: Some(owners::<T, D>), ..Traits::NONE })
                    .named(MODULE, stringify!($strong))
                    .with(COVARIANT | OWNING));
            adopt!([T: ?Sized] $strong<T>, $strong::from);
            pinned!($strong<T>, Shared, None, OWNING);

            reflect_pointer!([where T: fmt::Debug] [] $module::Weak<T> => {
                let follow = Follow::Weak(|weak| {
                    let strong = (*weak.cast::<Self>()).upgrade()?;
                    let target = <D as Describe<T>>::__erase($strong::as_ptr(&strong).cast_mut());
                    Some((stash(strong), target))
                });
                pointer::<Self, T, D>(Seal::new(), (Weak, false), follow, None, const { &Traits { clone: Some(clone::<Self>()), ..Traits::NONE } })
                    .named(MODULE, "Weak")
                    .with(flags::REFINABLE | if <D as Describe<T>>::__DYN_DEBUG.is_some() { flags::SECRET_TARGET } else { 0 })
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
            Type::of::<Self>(Seal::new(), Kind::RawPointer, shape).named($module, $name).with_all(debug_traits!())
        });
    )*};
}
raw! {
    *const T, "", "", core::convert::identity;
    *mut T, "", "", core::convert::identity;
    NonNull<T>, "core::ptr", "NonNull", NonNull::as_ptr;
}
