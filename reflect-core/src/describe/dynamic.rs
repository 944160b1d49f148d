//! Tables for `dyn` interfaces, and the itabs that lead to them.

use core::fmt;
use core::mem::MaybeUninit;

use super::thunk::{__Methods, methods};
use crate::reflect::{Any, Dynamic, Reflect, type_of};
use crate::table::{Addr, Erased, InterfaceTable, Itab, Kind, Method, Ptr, Seal, Shape, Type};

// SAFETY: there are no methods.
unsafe impl __Methods for dyn Any {
    const METHODS: &'static [Method] = &[];
}

macro_rules! any {
    ($($any:ty),*) => {$(
        // SAFETY: the table is for `Self`, and the two hooks find and restore the concrete value.
        unsafe impl Reflect for $any {
            // SAFETY: `Self` is `dyn Any` with markers.
            const TYPE: &'static Type = &unsafe { __interface::<Self, dyn Any>(module_path!(), "Any") };
            const __IS_DYN: bool = true;

            unsafe fn __erase(this: *mut Self) -> Erased {
                // SAFETY: the value is live.
                unsafe { __concrete(this) }
            }

            unsafe fn __restore(erased: Erased) -> *mut Self {
                // SAFETY: the value is live.
                unsafe { __cast(erased) }
            }
        }

        /// No content, like std's `Any`. `reflect_fmt`'s printers show it.
        impl fmt::Debug for $any {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct("Any").finish_non_exhaustive()
            }
        }
    )*};
}
any!(dyn Any + '_, dyn Any + Send + '_, dyn Any + Sync + '_, dyn Any + Send + Sync + '_);

/// A `Debug` that was written for a `dyn` type.
pub type __DynDebug<I> = Option<fn(&I, &mut fmt::Formatter<'_>) -> fmt::Result>;

/// The table of a `dyn` type.
///
/// # Safety
/// `I` is the `dyn` type `Plain`, with or without `Send` and `Sync`.
pub const unsafe fn __interface<I: ?Sized, Plain: __Methods + ?Sized>(
    module: &'static str,
    name: &'static str,
) -> Type {
    let table = const { &InterfaceTable { plain: typeid::of::<Plain>, methods: methods::<Plain> } };
    // SAFETY: no place has this table: each has the concrete one.
    unsafe { Type::of_unsized::<I, u8>(Seal::new(), Kind::Interface, Shape::Interface(table)) }
        .named(module, name)
}

/// The concrete value behind a `dyn` pointer.
///
/// # Safety
/// The value is live.
pub unsafe fn __concrete<I: Dynamic + ?Sized>(this: *mut I) -> Erased {
    // SAFETY: the caller's promise.
    Erased { ty: I::__concrete_type(unsafe { &*this }), ptr: Ptr::thin(this as Addr) }
}

/// The `dyn` pointer to a value whose type has the itab.
///
/// # Safety
/// The table is the value's.
pub unsafe fn __cast<I: Reflect + ?Sized>(erased: Erased) -> *mut I {
    let itab = erased.ty.itab(I::TYPE).expect("the caller found the itab");
    let mut cast = MaybeUninit::<*mut I>::uninit();
    // SAFETY: T5: the itab is for `I`, and writes a pointer to the same address.
    unsafe {
        (itab.cast)(erased.ptr.addr, cast.as_mut_ptr().cast());
        cast.assume_init()
    }
}

/// A `dyn` type that reflects.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an interface",
    label = "cannot be listed here",
    note = "mark the trait `#[reflect_core::interface]`"
)]
pub trait Interface: Reflect {}

#[diagnostic::do_not_recommend]
impl<I: Reflect + ?Sized> Interface for I {}

/// An itab.
///
/// # Safety
/// `cast` writes the `*mut I` for its first address to its second.
pub const unsafe fn __itab<I: Interface + ?Sized>(cast: unsafe fn(*mut u8, *mut u8)) -> Itab {
    Itab { interface: type_of::<I>, cast }
}
