//! Containers around parts that do not reflect.

use core::marker::PhantomData;

use crate::reflect::Describe;
use crate::table::Type;

/// A generic type that keeps its kind around parts that do not reflect, as a `Vec<Uuid>` is still a
/// list. [`Around`] gives its table. [`container!`](crate::container) writes both, and `Reflect`.
pub trait Container {
    /// The types that need tables, as a tuple.
    type Parts: ?Sized;
}

/// The table of a [`Container`], given a tuple of the descriptions of its parts.
///
/// # Safety
/// As for [`Reflect`](crate::Reflect).
pub unsafe trait Around<Descriptions> {
    /// The table.
    const TYPE: &'static Type;

    #[doc(hidden)]
    const __PRINTED: &'static Type = Self::TYPE;
}

/// Describes a container by its parts.
pub struct Of<Descriptions>(PhantomData<Descriptions>);

// SAFETY: `Around` promises the same.
unsafe impl<T: Around<Descriptions>, Descriptions> Describe<T> for Of<Descriptions> {
    const TYPE: &'static Type = T::TYPE;
    const __PRINTED: &'static Type = T::__PRINTED;
}

/// Makes a generic container reflect, and keep its kind around parts that do not.
///
/// After `unsafe impl` come its other parameters and its parts, each with a name for its description,
/// and then the bounds and the table. The table's constructor says what `unsafe` promises.
///
/// ```
/// use reflect_core::{Kind, PointerContainer, Reflect, Type, value_of};
///
/// struct Shared<T>(std::rc::Rc<T>);
///
/// impl<T> PointerContainer for Shared<T> {
///     type Target = T;
///     fn target(&self) -> &T { &self.0 }
/// }
///
/// reflect_core::container! {
///     unsafe impl[] (T: D) Shared<T> where [] = Type::pointer_of::<Self, D>(module_path!(), "Shared");
/// }
///
/// #[derive(Debug)]
/// struct Foreign;
/// #[derive(Reflect)]
/// struct Holder(Shared<Foreign>);
///
/// let holder = Holder(Shared(Foreign.into()));
/// assert_eq!(value_of(&holder).field(0)?.kind(), Kind::Pointer);
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[macro_export]
macro_rules! container {
    ($($unsafe:tt impl[$($others:tt)*] ($($part:ident: $description:ident),*) $ty:ty where [$($bounds:tt)*] = $table:expr;)*) => {$(
        // SAFETY: the promise of whoever wrote `unsafe`, here and below.
        $unsafe impl<$($part: $crate::Reflect,)* $($others)*> $crate::Reflect for $ty where $($bounds)* {
            #[allow(clippy::macro_metavars_in_unsafe, reason = "the caller writes the `unsafe`")]
            const TYPE: &'static $crate::Type = {
                $(type $description = $crate::Own;)*
                // SAFETY: as above.
                &$unsafe { $table }
            };
            const __PRINTED: &'static $crate::Type =
                <Self as $crate::Around<($($crate::__printing_own!($part),)*)>>::TYPE;
        }

        impl<$($part,)* $($others)*> $crate::Container for $ty where $($bounds)* {
            type Parts = ($($part,)*);
        }

        // SAFETY: as above.
        $unsafe impl<$($part, $description: $crate::Describe<$part>,)* $($others)*> $crate::Around<($($description,)*)> for $ty where $($bounds)* {
            #[allow(clippy::macro_metavars_in_unsafe, reason = "the caller writes the `unsafe`")]
            // SAFETY: as above.
            const TYPE: &'static $crate::Type = &$unsafe { $table };
            const __PRINTED: &'static $crate::Type =
                <Self as $crate::Around<($($crate::__private::__Printing<$description>,)*)>>::TYPE;
        }
    )*};
}

/// The description for printers of a part that reflects.
#[doc(hidden)]
#[macro_export]
macro_rules! __printing_own {
    ($part:ident) => { $crate::__private::__Printing<$crate::Own> };
}
