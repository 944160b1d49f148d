//! Tables for `dyn` interfaces, and the itabs that cast a concrete type to such an interface.

use alloc::boxed::Box;
use core::fmt;
use core::ptr::NonNull;

use core::mem::MaybeUninit;

use super::thunk::{__Methods, methods};
use crate::ptr::Owned;
use crate::reflect::{Any, Dynamic, Reflect, type_of};
use crate::table::{
    Addr, Erased, InterfaceTable, Itab, Kind, Method, Ptr, SEND, SYNC, Seal, Shape, Type,
};

// SAFETY: there are no methods.
unsafe impl __Methods for dyn Any {
    const METHODS: &'static [Method] = &[];
}

macro_rules! any {
    ($($any:ty: $markers:expr),*) => {$(
        // SAFETY: the table is for `Self`. `__erase` finds the concrete value, and `__restore`
        // casts it back.
        unsafe impl Reflect for $any {
            // SAFETY: `Self` is `dyn Any` with markers.
            const TYPE: &'static Type = &unsafe { __interface::<Self, dyn Any, { $markers }>(module_path!(), "Any") };
            const __IS_DYN: bool = true;

            unsafe fn __erase(this: *mut Self) -> Erased {
                // SAFETY: the value is live.
                unsafe { __concrete(this) }
            }

            unsafe fn __restore(erased: Erased) -> *mut Self {
                // SAFETY: the value is live.
                unsafe { __cast(erased) }
            }

            unsafe fn __rebox(erased: Erased) -> Box<Self> {
                Box::new(Adopted(erased))
            }
        }

        // SAFETY: `Self` is a `dyn` interface.
        unsafe impl super::dyn_cells::__CellContent for $any {}

        /// Omits the content, as std's `Any` does. The printers in `reflect_fmt` do show the
        /// content.
        impl fmt::Debug for $any {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct("Any").finish_non_exhaustive()
            }
        }
    )*};
}
any!(dyn Any + '_: 0, dyn Any + Send + '_: SEND, dyn Any + Sync + '_: SYNC, dyn Any + Send + Sync + '_: SEND | SYNC);

/// Lets a value become a `dyn Any` when its type is known only by its table, which has no vtable.
/// It owns a `'static` value that is allocated as a `Box` would be.
struct Adopted(Erased);

// SAFETY: only `__rebox` makes an `Adopted`, and `Builder::wrapper` puts a value in a
// `dyn Any + Send` or `+ Sync` only if its type has those traits.
unsafe impl Send for Adopted {}
// SAFETY: as for `Send` above.
unsafe impl Sync for Adopted {}

impl Any for Adopted {}

// SAFETY: the table is that of the value at the address.
unsafe impl Dynamic for Adopted {
    fn __concrete_type(&self) -> (&'static Type, Option<NonNull<u8>>) {
        (self.0.ty, NonNull::new(self.0.ptr.addr))
    }
}

impl Drop for Adopted {
    fn drop(&mut self) {
        // SAFETY: this owns the value and its memory.
        drop(unsafe { Owned::from_box(self.0) });
    }
}

/// A `Debug` that was written for a `dyn` type.
pub type __DynDebug<I> = Option<fn(&I, &mut fmt::Formatter<'_>) -> fmt::Result>;

/// The table of a `dyn` type.
///
/// # Safety
/// `I` must be the `dyn` type `Plain`, plus `Send` if bit 0 of `MARKERS` is set, and plus `Sync` if
/// bit 1 is set.
pub const unsafe fn __interface<I: ?Sized, Plain: __Methods + ?Sized, const MARKERS: u8>(
    module: &'static str,
    name: &'static str,
) -> Type {
    let table = const {
        &InterfaceTable { plain: typeid::of::<Plain>, markers: MARKERS, methods: methods::<Plain> }
    };
    // SAFETY: this table is never paired with an address. A handle uses the concrete type's table.
    unsafe { Type::of_unsized::<I, u8>(Seal::new(), Kind::Interface, Shape::Interface(table)) }
        .named(module, name)
}

/// The concrete value behind a `dyn` pointer.
///
/// # Safety
/// The value is live.
pub unsafe fn __concrete<I: Dynamic + ?Sized>(this: *mut I) -> Erased {
    // SAFETY: the caller's promise.
    let (ty, elsewhere) = I::__concrete_type(unsafe { &*this });
    Erased { ty, ptr: Ptr::thin(elsewhere.map_or(this as Addr, NonNull::as_ptr)) }
}

/// Casts a value to `*mut I`. Panics if the value's type has no itab for `I`.
///
/// # Safety
/// `erased.ty` must be the table of the value at that address.
pub unsafe fn __cast<I: Reflect + ?Sized>(erased: Erased) -> *mut I {
    let itab = erased.ty.itab(I::TYPE).expect("the caller found the itab");
    let mut cast = MaybeUninit::<*mut I>::uninit();
    // SAFETY: by T5, the itab writes a pointer to the same address, with the vtable for `I`'s
    // trait. `Send` and `Sync` add nothing to a vtable, and the concrete type has those that `I`
    // has.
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

/// Makes the itab that records that a concrete type implements the interface `I`.
///
/// # Safety
/// `cast` must convert its first address to a `*mut I`, and write that to its second address.
/// `send` and `sync` may be true only if the concrete type has that trait.
pub const unsafe fn __itab<I: Interface + ?Sized>(
    [send, sync]: [bool; 2],
    cast: unsafe fn(*mut u8, *mut u8),
) -> Itab {
    Itab { interface: type_of::<I>, markers: (send as u8 * SEND) | (sync as u8 * SYNC), cast }
}
