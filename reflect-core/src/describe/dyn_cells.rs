//! `Reflect` for a `RefCell`, a `Mutex` or an `RwLock` that holds a sized type or a `dyn`
//! interface.
//!
//! A cell of a `dyn` value is unsized, and the value's concrete type can be read only after the
//! cell is locked or borrowed. So a `Ptr` to such a cell stores the vtable in its `len` field.

#![allow(missing_docs, reason = "only generated code names these")]

use core::cell::RefCell;
use core::fmt::{self, Debug, Formatter};
use core::ops::{Deref, DerefMut};
use core::ptr::{from_ref, with_exposed_provenance};
#[cfg(feature = "std")]
use std::sync::{Mutex, PoisonError, RwLock, TryLockError, TryLockResult};

use super::Around;
use super::dynamic::__DynDebug;
use super::holders::stashed;
use crate::reflect::{Own, Reflect};
use crate::table::{
    Addr, CellKind, CellTable, Content, Entered, Erased, Kind, Link, Ptr, Seal, Shape, Type, flags,
};

/// Splits a pointer into its address and its vtable, if it has one. Rust does not define the order
/// of those two words, so this asserts it.
fn split<C: ?Sized>(cell: *mut C) -> Ptr {
    if size_of::<*mut C>() == size_of::<Addr>() {
        return Ptr::thin(cell.cast());
    }
    // SAFETY: `transmute_copy` checks the size, and a `dyn` pointer is two initialized pointers.
    let [addr, vtable]: [Addr; 2] = unsafe { core::mem::transmute_copy(&cell) };
    assert!(addr == cell.cast() && size_of::<*mut C>() == size_of::<[Addr; 2]>());
    Ptr { addr, len: vtable.expose_provenance() }
}

/// # Safety
/// `cell` must be the result of [`split`] for a `C`.
unsafe fn join<C: ?Sized>(cell: Ptr) -> *mut C {
    // SAFETY: these are the words that `split` read. A thin pointer uses only the first.
    unsafe {
        core::mem::transmute_copy(&[
            cell.addr.cast_const(),
            with_exposed_provenance::<u8>(cell.len),
        ])
    }
}

/// # Safety
/// The value is live.
unsafe fn content<I: Reflect + ?Sized>(value: *mut I) -> Content {
    // SAFETY: the caller's promise.
    let Erased { ptr, ty } = unsafe { I::__erase(value) };
    (ptr.addr, Some(ty))
}

fn reading<I: Reflect + ?Sized>(guard: Option<impl Deref<Target = I>>) -> Entered {
    // SAFETY: a reference is live.
    stashed(guard, |guard| unsafe { content(from_ref::<I>(guard).cast_mut()) })
}

fn writing<I: Reflect + ?Sized>(guard: Option<impl DerefMut<Target = I>>) -> Entered {
    // SAFETY: a reference is live.
    stashed(guard, |guard| unsafe { content::<I>(&mut **guard) })
}

/// Returns the guard from a `try_lock`, even if the lock is poisoned, or `None` if it is busy.
#[cfg(feature = "std")]
pub(crate) fn ignore_poison<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// The `Debug` impls of the cells around `I`. They are present if the `dyn` type `I` has a
/// hand-written `Debug`, which may hide a field.
pub type __CellDebug<I> = Option<CellDebug<I>>;

macro_rules! cells {
    ($($(#[$cfg:meta])* $cell:ident $table:ident $printed:ident $debug:ident in $module:literal,
       |$this:ident| read: $read:expr, write: $write:expr, get_mut: $get_mut:expr, is_poisoned: $is_poisoned:expr;)*) => {
        pub struct CellDebug<I: ?Sized> {
            $($(#[$cfg])* $debug: fn(&$cell<I>, &mut Formatter<'_>) -> fmt::Result,)*
        }

        impl<I: Debug + ?Sized> CellDebug<I> {
            pub(super) const NEW: Self = CellDebug { $($(#[$cfg])* $debug: Debug::fmt,)* };
        }

        /// A type that a cell may hold. It provides the tables of the cells around it. The defaults
        /// are for a `dyn` interface, and the impl for sized types overrides them.
        ///
        /// # Safety
        /// `Self` is a `dyn` interface, and the tables keep their defaults.
        #[diagnostic::on_unimplemented(message = "`{Self}` does not reflect", label = "this needs `Reflect`")]
        pub unsafe trait __CellContent: Reflect {
            const DEBUG: __CellDebug<Self> = None;
            $($(#[$cfg])*
            // SAFETY: each function receives the result of `split` for a live cell, and only
            // `get_mut` borrows that cell mutably (T1). An unsized cell is never built.
            const $table: &'static Type = &unsafe {
                Type::of_unsized::<$cell<Self>, u8>(Seal::new(), Kind::Cell, Shape::Cell(&CellTable {
                    elem: Link(crate::type_of::<Self>),
                    kind: CellKind::$cell,
                    enter: |cell, write, _| {
                        let $this = &*join::<$cell<Self>>(cell);
                        if write { writing($write) } else { reading($read) }
                    },
                    get_mut: |cell| {
                        let $this = &mut *join::<$cell<Self>>(cell);
                        Some(content::<Self>($get_mut))
                    },
                    is_poisoned: $is_poisoned,
                    build: |_, _| unreachable!("an unsized cell is not built"),
                }))
            }
            .named($module, stringify!($cell))
            .with(flags::TABLE_DEBUG | flags::OWNING);
            $(#[$cfg])* const $printed: &'static Type = Self::$table;)*
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: each table is replaced by the one for the cell of a sized type.
        unsafe impl<T: Reflect> __CellContent for T {
            $($(#[$cfg])* const $table: &'static Type = <$cell<T> as Around<(Own,)>>::TYPE;
            $(#[$cfg])* const $printed: &'static Type = <$cell<T> as Around<(Own,)>>::__PRINTED;)*
        }

        $($(#[$cfg])*
        // SAFETY: the table is made for `Self`, and `__erase` and `__restore` preserve the vtable.
        unsafe impl<T: __CellContent + ?Sized> Reflect for $cell<T> {
            const TYPE: &'static Type = T::$table;
            const __PRINTED: &'static Type = T::$printed;
            const __DYN_DEBUG: __DynDebug<Self> = if let Some(all) = &T::DEBUG { Some(all.$debug) } else { None };

            #[inline]
            unsafe fn __erase(this: *mut Self) -> Erased {
                Erased { ptr: split(this), ty: Self::TYPE }
            }

            #[inline]
            unsafe fn __restore(erased: Erased) -> *mut Self {
                // SAFETY: `erased` came from `__erase`, which calls `split`.
                unsafe { join(erased.ptr) }
            }
        })*
    };
}

cells! {
    RefCell REF_CELL PRINTED_REF_CELL ref_cell in "core::cell", |cell|
        read: cell.try_borrow().ok(), write: cell.try_borrow_mut().ok(), get_mut: cell.get_mut(), is_poisoned: None;
    #[cfg(feature = "std")]
    Mutex MUTEX PRINTED_MUTEX mutex in "std::sync", |lock|
        read: ignore_poison(lock.try_lock()), write: ignore_poison(lock.try_lock()),
        get_mut: lock.get_mut().unwrap_or_else(PoisonError::into_inner),
        is_poisoned: Some(|lock| (*join::<Mutex<Self>>(lock)).is_poisoned());
    #[cfg(feature = "std")]
    RwLock RW_LOCK PRINTED_RW_LOCK rw_lock in "std::sync", |lock|
        read: ignore_poison(lock.try_read()), write: ignore_poison(lock.try_write()),
        get_mut: lock.get_mut().unwrap_or_else(PoisonError::into_inner),
        is_poisoned: Some(|lock| (*join::<RwLock<Self>>(lock)).is_poisoned());
}
