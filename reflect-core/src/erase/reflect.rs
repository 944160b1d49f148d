//! The trait that gives a type its table.

use alloc::boxed::Box;
use core::fmt;
use core::ptr::NonNull;

use crate::Type;
use crate::raw::{Erased, Ptr};

/// A type that has a [`Type`] table. Derive it; to add a container, see [`ListContainer`] and
/// [`MapContainer`].
///
/// Deriving grants what `derive(Debug)` grants: anyone with a `&Self` can read every field that is
/// not marked `skip`, and can enter its cells.
///
/// # Safety
///
/// `TYPE` is a table that was made for `Self`, and for no other type. `Self` is `Sized`, and the
/// hidden items keep their defaults.
///
/// [`ListContainer`]: crate::ListContainer
/// [`MapContainer`]: crate::MapContainer
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not reflect",
    label = "this needs `Reflect`",
    note = "add `#[derive(Reflect)]` to the type; each of its type arguments needs `Reflect` and `Debug`"
)]
pub unsafe trait Reflect {
    /// The table.
    const TYPE: &'static Type;

    /// Whether this is a `dyn` interface. A pointer asks, and cannot ask `TYPE`, which may recurse.
    #[doc(hidden)]
    const __IS_DYN: bool = false;

    /// A `Debug` that was written for the `dyn` type itself.
    #[doc(hidden)]
    const __DYN_DEBUG: Option<fn(&Self, &mut fmt::Formatter<'_>) -> fmt::Result> = None;

    /// The address and concrete table of a live value.
    #[doc(hidden)]
    #[inline]
    unsafe fn __erase(this: NonNull<Self>) -> Erased {
        Erased { ptr: Ptr::thin(this.cast()), ty: Self::TYPE }
    }

    /// The inverse of `__erase`, for a value of this type or one that has its itab.
    #[doc(hidden)]
    #[inline]
    unsafe fn __restore(erased: Erased) -> NonNull<Self> {
        thin(erased)
    }

    /// Takes over such a value, in memory from the global allocator.
    #[doc(hidden)]
    #[inline]
    unsafe fn __rebox(erased: Erased) -> Box<Self> {
        // SAFETY: the caller's promise.
        unsafe { Box::from_raw(Self::__restore(erased).as_ptr()) }
    }
}

/// For a type that is `Sized`, though the compiler cannot tell.
#[inline]
pub(super) fn thin<T: ?Sized>(erased: Erased) -> NonNull<T> {
    assert!(size_of::<NonNull<T>>() == size_of::<NonNull<u8>>());
    // SAFETY: both are thin pointers that are not null.
    unsafe { core::mem::transmute_copy(&erased.ptr.addr) }
}
