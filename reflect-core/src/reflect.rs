//! The traits that give a type its table.

use alloc::boxed::Box;
use core::fmt;
use core::ptr::NonNull;

use crate::table::{Addr, Erased, Ptr, Type};

/// A type that has a [`Type`] table. Derive it; to add a container, see [`ListContainer`],
/// [`MapContainer`] and [`container!`](crate::container).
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

    /// A table that only printers use. It lacks the functions that build, change or search a value, so a
    /// program that only prints does not compile them.
    #[doc(hidden)]
    const __PRINTED: &'static Type = Self::TYPE;

    /// For a slice, gives its address and length without naming a table.
    #[doc(hidden)]
    const __SLICE: Option<fn(*mut Self) -> Ptr> = None;

    /// Whether this is a `dyn` interface. A pointer asks, and cannot ask `TYPE`, which may recurse.
    #[doc(hidden)]
    const __IS_DYN: bool = false;

    /// A `Debug` that was written for the `dyn` type itself.
    #[doc(hidden)]
    const __DYN_DEBUG: Option<fn(&Self, &mut fmt::Formatter<'_>) -> fmt::Result> = None;

    /// The address and concrete table of a live value.
    #[doc(hidden)]
    #[inline]
    unsafe fn __erase(this: *mut Self) -> Erased {
        Erased { ptr: Ptr::thin(this as Addr), ty: Self::TYPE }
    }

    /// The inverse of `__erase`, for a value of this type or one that has its itab.
    #[doc(hidden)]
    #[inline]
    unsafe fn __restore(erased: Erased) -> *mut Self {
        thin(erased)
    }

    /// Takes over such a value, in memory from the global allocator.
    #[doc(hidden)]
    #[inline]
    unsafe fn __rebox(erased: Erased) -> Box<Self> {
        // SAFETY: the caller gives up a value that is allocated as a `Box` would be.
        unsafe { Box::from_raw(Self::__restore(erased)) }
    }
}

/// Gives the table of a `T` from outside. `#[reflect(remote = T)]` implements it, and
/// `#[reflect(with = ..)]` uses it.
///
/// # Safety
/// As for [`Reflect`], with `T` in place of `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe `{T}`",
    note = "a description derives `Reflect` with `#[reflect(remote = ..)]`"
)]
pub unsafe trait Describe<T: ?Sized> {
    /// The table.
    const TYPE: &'static Type;

    /// The table, for a link that may lead round in a circle. The rest are as in [`Reflect`].
    #[doc(hidden)]
    const __LINK: fn() -> &'static Type = || Self::TYPE;

    #[doc(hidden)]
    const __PRINTED: &'static Type = Self::TYPE;

    /// False if `TYPE` is only for printers. A container around such a part is only for printers too.
    #[doc(hidden)]
    const __WRITES: bool = true;

    #[doc(hidden)]
    const __SLICE: Option<fn(*mut T) -> Ptr> = None;

    #[doc(hidden)]
    const __IS_DYN: bool = false;

    #[doc(hidden)]
    const __DYN_DEBUG: Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> = None;

    #[doc(hidden)]
    #[inline]
    unsafe fn __erase(this: *mut T) -> Erased {
        Erased { ptr: Ptr::thin(this as Addr), ty: Self::TYPE }
    }

    #[doc(hidden)]
    #[inline]
    unsafe fn __rebox(erased: Erased) -> Box<T> {
        // SAFETY: the caller gives up a value that is allocated as a `Box` would be.
        unsafe { Box::from_raw(thin(erased)) }
    }
}

/// Describes a type that reflects, by its own table.
#[derive(Debug)]
pub enum Own {}

// SAFETY: `Reflect` promises the same.
unsafe impl<T: Reflect + ?Sized> Describe<T> for Own {
    const TYPE: &'static Type = T::TYPE;
    const __LINK: fn() -> &'static Type = type_of::<T>;
    const __PRINTED: &'static Type = T::__PRINTED;
    const __SLICE: Option<fn(*mut T) -> Ptr> = T::__SLICE;
    const __IS_DYN: bool = T::__IS_DYN;
    const __DYN_DEBUG: Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> = T::__DYN_DEBUG;

    #[inline]
    unsafe fn __erase(this: *mut T) -> Erased {
        // SAFETY: the caller's promise.
        unsafe { T::__erase(this) }
    }

    #[inline]
    unsafe fn __rebox(erased: Erased) -> Box<T> {
        // SAFETY: the caller's promise.
        unsafe { T::__rebox(erased) }
    }
}

/// Describes a type by the table for printers that goes with the description `D`.
pub struct Printing<D>(core::marker::PhantomData<D>);

// SAFETY: `D` promises the same of both of its tables.
unsafe impl<T: ?Sized, D: Describe<T>> Describe<T> for Printing<D> {
    const TYPE: &'static Type = D::__PRINTED;
    const __WRITES: bool = false;
    const __SLICE: Option<fn(*mut T) -> Ptr> = D::__SLICE;
    const __IS_DYN: bool = D::__IS_DYN;
    const __DYN_DEBUG: Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> = D::__DYN_DEBUG;

    #[inline]
    unsafe fn __erase(this: *mut T) -> Erased {
        // The conditions are constants, so the full table is compiled only if the last arm is taken.
        if const { size_of::<*mut T>() == size_of::<Addr>() } {
            Erased { ptr: Ptr::thin(this as Addr), ty: D::__PRINTED }
        } else if const { D::__SLICE.is_some() } {
            Erased { ptr: D::__SLICE.expect("it is a slice")(this), ty: D::__PRINTED }
        } else {
            // SAFETY: the caller's promise.
            unsafe { D::__erase(this) }
        }
    }

    unsafe fn __rebox(_: Erased) -> Box<T> {
        printed_only()
    }
}

/// Stands for a function that a table for printers lacks.
#[cold]
pub(crate) fn printed_only() -> ! {
    panic!("this table is only for printing")
}

/// For a type that is `Sized`, though the compiler cannot tell.
#[inline]
fn thin<T: ?Sized>(erased: Erased) -> *mut T {
    assert!(size_of::<*mut T>() == size_of::<Addr>());
    // SAFETY: both are thin raw pointers.
    unsafe { core::mem::transmute_copy(&erased.ptr.addr) }
}

/// The table of `T`.
#[inline]
pub const fn type_of<T: Reflect + ?Sized>() -> &'static Type {
    T::TYPE
}

/// Tells a `dyn` value's concrete type. Every interface has it as a supertrait.
///
/// # Safety
/// The table is that of `Self`, or of the value at the address that comes with it, which `Self` owns.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not reflect, so it cannot implement an interface",
    label = "this needs `Reflect`",
    note = "add `#[derive(Reflect)]` to the type"
)]
pub unsafe trait Dynamic {
    #[doc(hidden)]
    fn __concrete_type(&self) -> (&'static Type, Option<NonNull<u8>>);
}

#[diagnostic::do_not_recommend]
// SAFETY: `Reflect` promises the same.
unsafe impl<T: Reflect> Dynamic for T {
    fn __concrete_type(&self) -> (&'static Type, Option<NonNull<u8>>) {
        (T::TYPE, None)
    }
}

/// Go's `any`: as `Box<dyn Any>`, it holds any value that reflects, and `elem` gives it back.
///
/// ```
/// use reflect_core::{Any, value_of};
///
/// let mixed: Vec<Box<dyn Any>> = vec![Box::new(1u8), Box::new("two")];
/// assert_eq!(value_of(&mixed).index(1)?.elem()?.string()?, "two");
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub trait Any: Dynamic {}

impl<T: Reflect> Any for T {}
