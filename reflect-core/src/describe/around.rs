//! Lets a container keep its kind when its parts do not implement `Reflect`.

use core::marker::PhantomData;

use crate::reflect::Describe;
use crate::table::Type;

/// A generic type that keeps its kind even if its parts do not reflect. For example, a
/// `Vec<Foreign>` is still a list, whose elements are opaque.
///
/// [`Around`] provides the table. Use [`container!`](crate::container) to implement both traits and
/// `Reflect`.
pub trait Container {
    /// The types that need tables, as a tuple.
    type Parts: ?Sized;
}

/// Provides the table of a [`Container`]. `Descriptions` is a tuple with one [`Describe`] type for
/// each part.
///
/// # Safety
/// As for [`Reflect`](crate::Reflect).
pub unsafe trait Around<Descriptions> {
    /// The table.
    const TYPE: &'static Type;

    #[doc(hidden)]
    const __PRINTED: &'static Type = Self::TYPE;
}

/// The description of a container, made from a tuple of the descriptions of its parts.
pub struct Of<Descriptions>(PhantomData<Descriptions>);

// SAFETY: `Around` has the same contract as `Describe`.
unsafe impl<T: Around<Descriptions>, Descriptions> Describe<T> for Of<Descriptions> {
    const TYPE: &'static Type = T::TYPE;
    const __PRINTED: &'static Type = T::__PRINTED;
}

/// Implements `Reflect`, [`Container`] and [`Around`] for a generic container, so that it keeps its
/// kind even if its parts do not reflect.
///
/// The syntax is `unsafe impl[PARAMS] (T: D, ..) TYPE where [BOUNDS] = TABLE;`. Each `T` is the
/// type of a part, and `D` names its description for use in `TABLE`. `PARAMS` are any other generic
/// parameters. By writing `unsafe`, you promise what the constructor in `TABLE` requires.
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
        // SAFETY: the macro's caller wrote `unsafe`, and so vouches for the table.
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

/// Expands to the description that selects the print-only table of a part that reflects.
#[doc(hidden)]
#[macro_export]
macro_rules! __printing_own {
    ($part:ident) => { $crate::__private::__Printing<$crate::Own> };
}
