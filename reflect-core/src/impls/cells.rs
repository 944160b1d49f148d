//! Cells, locks and atomics.

use alloc::boxed::Box;
use core::cell::{Cell, OnceCell, RefCell};
use core::ops::{Deref, DerefMut};
use core::ptr::from_mut;
use core::sync::atomic::{self, Ordering};

use super::reflect;
use crate::describe::holders::{reading, writing};
use crate::ptr::stash;
use crate::reflect::{Describe, type_of};
use crate::table::{CellKind, CellTable, Entered, Kind, Link, Seal, Shape, Type, flags};

/// Makes the table of a cell, and for the forms that start with `<T>`, its impls too. `$enter`
/// takes `&Self` and whether to write. `$get_mut` takes `&mut Self`, and `$build` an `Option` of
/// the content.
macro_rules! cell {
    (@) => { None };
    (@ $is_poisoned:expr) => { Some(|cell| $is_poisoned(&*cell.addr.cast::<Self>())) };
    // `dyn_cells.rs` has the impl of `Reflect`, which also covers `dyn` content.
    (<T: ?Sized> $ty:ty, $($rest:tt)*) => {
        impl<T> crate::Container for $ty {
            type Parts = (T,);
        }
        // SAFETY: the table is made for `Self`.
        unsafe impl<T, D: Describe<T>> crate::Around<(D,)> for $ty {
            // SAFETY: as above.
            const TYPE: &'static Type = &unsafe { cell!(T, <D as Describe<T>>::__LINK, $($rest)*) };
            const __PRINTED: &'static Type = <Self as crate::Around<(crate::reflect::Printing<D>,)>>::TYPE;
        }
    };
    (<T $(: $bound:ident)?> $ty:ty, $($rest:tt)*) => {
        crate::container!(unsafe impl[] (T: D) $ty where [$(T: $bound)?] = cell!(T, <D as Describe<T>>::__LINK, $($rest)*););
    };
    ($elem:ty, $link:expr, $kind:ident, $module:literal, $name:expr,
     enter: $enter:expr, get_mut: $get_mut:expr, build: $build:expr $(, is_poisoned: $is_poisoned:expr)?) => {
        Type::of::<Self>(Seal::new(), Kind::Cell, Shape::Cell(&CellTable {
            elem: Link($link),
            kind: CellKind::$kind,
            enter: |cell, write, _| (($enter) as fn(&Self, bool) -> Entered)(&*cell.addr.cast(), write),
            get_mut: |cell| {
                let get_mut: fn(&mut Self) -> Option<&mut $elem> = $get_mut;
                get_mut(&mut *cell.addr.cast()).map(|content| (from_mut(content).cast(), None))
            },
            is_poisoned: cell!(@ $($is_poisoned)?),
            build: |content, out| {
                let build: fn(Option<$elem>) -> Option<Self> = $build;
                let built = build((!content.is_null()).then(|| content.cast::<$elem>().read()));
                out.cast::<Self>().write(built.expect("only a once cell is built empty"));
            },
        }))
        .named($module, $name)
        .with(flags::TABLE_DEBUG | flags::OWNING)
    };
}

/// Acts as the write guard of a `Cell` or an atomic. It holds a copy of the content, and stores
/// that copy back when it is dropped.
struct WriteBack<T: Copy, Store: Fn(T)>(Box<T>, Store);

impl<T: Copy, Store: Fn(T)> Drop for WriteBack<T, Store> {
    fn drop(&mut self) {
        self.1(*self.0);
    }
}

impl<T: Copy, Store: Fn(T)> Deref for WriteBack<T, Store> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Copy, Store: Fn(T)> DerefMut for WriteBack<T, Store> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

fn copying<T: Copy>(content: T, write: bool, store: impl Fn(T)) -> Entered {
    match write {
        true => writing(Some(WriteBack(Box::new(content), store))),
        false => Entered::Copied(stash(content)),
    }
}

cell!(<T: Copy> Cell<T>, Cell, "core::cell", "Cell",
    enter: |cell, write| copying(cell.get(), write, move |content| cell.set(content)),
    get_mut: |cell| Some(cell.get_mut()),
    build: |content| content.map(Cell::new));

cell!(<T: ?Sized> RefCell<T>, RefCell, "core::cell", "RefCell",
    enter: |cell, write| if write { writing(cell.try_borrow_mut().ok()) } else { reading(cell.try_borrow().ok()) },
    get_mut: |cell| Some(cell.get_mut()),
    build: |content| content.map(RefCell::new));

macro_rules! once {
    ($ty:ty, $module:literal, $name:literal) => {
        cell!(<T> $ty, Once, $module, $name,
            enter: |cell, write| match cell.get() {
                _ if write => unreachable!("a once cell is only read"),
                None => Entered::Empty,
                content => reading(content),
            },
            get_mut: |cell| cell.get_mut(),
            build: |content| Some(content.map_or_else(Self::new, Self::from)));
    };
}
once!(OnceCell<T>, "core::cell", "OnceCell");

#[cfg(feature = "std")]
const _: () = {
    use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

    use crate::describe::dyn_cells::ignore_poison;

    once!(OnceLock<T>, "std::sync", "OnceLock");

    cell!(<T: ?Sized> Mutex<T>, Mutex, "std::sync", "Mutex",
        enter: |lock, write| if write { writing(ignore_poison(lock.try_lock())) } else { reading(ignore_poison(lock.try_lock())) },
        get_mut: |lock| Some(lock.get_mut().unwrap_or_else(PoisonError::into_inner)),
        build: |content| content.map(Mutex::new),
        is_poisoned: Self::is_poisoned);

    cell!(<T: ?Sized> RwLock<T>, RwLock, "std::sync", "RwLock",
        enter: |lock, write| if write { writing(ignore_poison(lock.try_write())) } else { reading(ignore_poison(lock.try_read())) },
        get_mut: |lock| Some(lock.get_mut().unwrap_or_else(PoisonError::into_inner)),
        build: |content| content.map(RwLock::new),
        is_poisoned: Self::is_poisoned);
};

macro_rules! atomics {
    ($($width:literal: $($atomic:ident $elem:ty),*;)*) => {$($(
        #[cfg(target_has_atomic = $width)]
        reflect!([] atomic::$atomic => cell!($elem, type_of::<$elem>, Atomic, "core::sync::atomic", stringify!($atomic),
            enter: |cell, write| {
                let old = cell.load(Ordering::Relaxed);
                copying(old, write, move |new| if new != old { cell.store(new, Ordering::SeqCst) })
            },
            get_mut: |cell| Some(cell.get_mut()),
            build: |content| content.map(Self::new)));
    )*)*};
}
atomics! {
    "8": AtomicBool bool, AtomicI8 i8, AtomicU8 u8;
    "16": AtomicI16 i16, AtomicU16 u16;
    "32": AtomicI32 i32, AtomicU32 u32;
    "64": AtomicI64 i64, AtomicU64 u64;
    "ptr": AtomicIsize isize, AtomicUsize usize;
}
