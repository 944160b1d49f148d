//! The traits that connect a Rust type to its *table*, the constant [`Type`] that describes it.

use alloc::boxed::Box;
use core::fmt;
use core::ptr::NonNull;

use crate::table::{Addr, Erased, Ptr, Type};

/// A type that can be inspected at run time, through the constant [`Type`] that describes it.
///
/// Implement this with `#[derive(Reflect)]`. For a container type, see [`ListContainer`],
/// [`MapContainer`] and [`container!`](crate::container).
///
/// Deriving it exposes as much as `derive(Debug)` does: anyone with a `&Self` can read every field
/// that is not marked `skip`, including the contents of cells and locks.
///
/// # Safety
///
/// `TYPE` must have been made for `Self`, and for no other type. `Self` must be `Sized`, and the
/// hidden items must keep their defaults.
///
/// [`ListContainer`]: crate::ListContainer
/// [`MapContainer`]: crate::MapContainer
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not reflect",
    label = "this needs `Reflect`",
    note = "add `#[derive(Reflect)]` to the type; each of its type arguments needs `Reflect` and `Debug`"
)]
pub unsafe trait Reflect {
    /// The description of this type.
    const TYPE: &'static Type;

    /// A table that only printers use. It lacks the functions that build, change or search a value,
    /// so a program that only prints does not compile them.
    #[doc(hidden)]
    const __PRINTED: &'static Type = Self::TYPE;

    /// For a slice, a function that returns its address and length without referring to a table.
    #[doc(hidden)]
    const __SLICE: Option<fn(*mut Self) -> Ptr> = None;

    /// Whether this is a `dyn` interface. A pointer's table needs to know, and reading `TYPE`
    /// instead would be a cycle between constants for a recursive type.
    #[doc(hidden)]
    const __IS_DYN: bool = false;

    /// A `Debug` that was written for the `dyn` type itself.
    #[doc(hidden)]
    const __DYN_DEBUG: Option<fn(&Self, &mut fmt::Formatter<'_>) -> fmt::Result> = None;

    /// Returns the address and the concrete type's table for `this`, which must point to a live
    /// value.
    #[doc(hidden)]
    #[inline]
    unsafe fn __erase(this: *mut Self) -> Erased {
        Erased { ptr: Ptr::thin(this as Addr), ty: Self::TYPE }
    }

    /// The inverse of `__erase`. The value must have this type or, if this is a `dyn` interface, a
    /// type whose table lists that interface.
    #[doc(hidden)]
    #[inline]
    unsafe fn __restore(erased: Erased) -> *mut Self {
        thin(erased)
    }

    /// Like `__restore`, but takes ownership of a value that is allocated as a `Box` would be.
    #[doc(hidden)]
    #[inline]
    unsafe fn __rebox(erased: Erased) -> Box<Self> {
        // SAFETY: the caller gives up a value that is allocated as a `Box` would be.
        unsafe { Box::from_raw(Self::__restore(erased)) }
    }
}

/// Describes a type `T` that need not implement [`Reflect`], such as a type from another crate.
///
/// `#[reflect(remote = T)]` implements this trait, and `#[reflect(with = ..)]` uses it for a field.
///
/// # Safety
/// As for [`Reflect`], with `T` in place of `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe `{T}`",
    note = "a description derives `Reflect` with `#[reflect(remote = ..)]`"
)]
pub unsafe trait Describe<T: ?Sized> {
    /// The description of `T`.
    const TYPE: &'static Type;

    /// Returns `TYPE` lazily, so that the tables of recursive types can refer to each other. The
    /// hidden items without documentation are the same as in [`Reflect`].
    #[doc(hidden)]
    const __LINK: fn() -> &'static Type = || Self::TYPE;

    #[doc(hidden)]
    const __PRINTED: &'static Type = Self::TYPE;

    /// False if `TYPE` is a table only for printers. A container of such a type gets one too.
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

/// The [`Describe`] implementation that uses a type's own [`Reflect`] impl.
#[derive(Debug)]
pub enum Own {}

// SAFETY: every item is forwarded from `T`'s `Reflect` impl, which has the same contract.
unsafe impl<T: Reflect + ?Sized> Describe<T> for Own {
    const TYPE: &'static Type = T::TYPE;
    const __LINK: fn() -> &'static Type = type_of::<T>;
    const __PRINTED: &'static Type = T::__PRINTED;
    const __SLICE: Option<fn(*mut T) -> Ptr> = T::__SLICE;
    const __IS_DYN: bool = T::__IS_DYN;
    const __DYN_DEBUG: Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> = T::__DYN_DEBUG;

    #[inline]
    unsafe fn __erase(this: *mut T) -> Erased {
        // SAFETY: the caller guarantees that `this` points to a live value.
        unsafe { T::__erase(this) }
    }

    #[inline]
    unsafe fn __rebox(erased: Erased) -> Box<T> {
        // SAFETY: the caller gives up a value that is allocated as a `Box` would be.
        unsafe { T::__rebox(erased) }
    }
}

/// Like the description `D`, but provides the smaller table that only printers use.
pub struct Printing<D>(core::marker::PhantomData<D>);

// SAFETY: `D` guarantees that both of its tables were made for `T`.
unsafe impl<T: ?Sized, D: Describe<T>> Describe<T> for Printing<D> {
    const TYPE: &'static Type = D::__PRINTED;
    const __WRITES: bool = false;
    const __SLICE: Option<fn(*mut T) -> Ptr> = D::__SLICE;
    const __IS_DYN: bool = D::__IS_DYN;
    const __DYN_DEBUG: Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> = D::__DYN_DEBUG;

    #[inline]
    unsafe fn __erase(this: *mut T) -> Erased {
        // The conditions are constants, so the full table is compiled only if the last arm is
        // taken.
        if const { size_of::<*mut T>() == size_of::<Addr>() } {
            Erased { ptr: Ptr::thin(this as Addr), ty: D::__PRINTED }
        } else if const { D::__SLICE.is_some() } {
            Erased { ptr: D::__SLICE.expect("it is a slice")(this), ty: D::__PRINTED }
        } else {
            // SAFETY: the caller guarantees that `this` points to a live value.
            unsafe { D::__erase(this) }
        }
    }

    unsafe fn __rebox(_: Erased) -> Box<T> {
        printed_only()
    }
}

/// The placeholder for each function that a table for printers omits.
#[cold]
pub(crate) fn printed_only() -> ! {
    panic!("this table is only for printing")
}

/// Casts the address to `*mut T`, where `T` is sized but has no `Sized` bound. Panics otherwise.
#[inline]
fn thin<T: ?Sized>(erased: Erased) -> *mut T {
    assert!(size_of::<*mut T>() == size_of::<Addr>());
    // SAFETY: both are thin raw pointers.
    unsafe { core::mem::transmute_copy(&erased.ptr.addr) }
}

/// Returns the [`Type`] that describes `T`.
#[inline]
pub const fn type_of<T: Reflect + ?Sized>() -> &'static Type {
    T::TYPE
}

/// Reports the concrete type of a `dyn` value. It is implemented for every sized [`Reflect`] type,
/// and is a supertrait of every interface.
///
/// # Safety
/// The hidden method must return either the table of `Self`, or the table and the address of a
/// value that `Self` owns.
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
// SAFETY: `Reflect` guarantees that `T::TYPE` is the table of `T`.
unsafe impl<T: Reflect> Dynamic for T {
    fn __concrete_type(&self) -> (&'static Type, Option<NonNull<u8>>) {
        (T::TYPE, None)
    }
}

/// The equivalent of Go's `any`. A `Box<dyn Any>` can hold any value that implements [`Reflect`],
/// and [`Value::elem`](crate::Value::elem) steps from the box to that value.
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
