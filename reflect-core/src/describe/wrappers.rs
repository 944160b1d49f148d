//! Table constructors for `Option`, slices, `Vec` and `Box`, given any description of their
//! content.
//!
//! Their functions are compiled for many types, so each is as small as it can be.

use alloc::vec::Vec;
use core::ptr::null;

use super::shims::erase;
use crate::reflect::{Describe, printed_only};
use crate::table::{
    Addr, Erased, Kind, Link, ListEditor, ListTable, OptionTable, Ptr, Runs, Seal, Shape, Type,
    flags,
};

/// The flags of a std container that owns its parts.
pub(crate) const PLAIN: u32 = flags::TABLE_DEBUG | flags::COVARIANT | flags::OWNING;

fn no_build(_: Addr, _: Addr) {
    printed_only()
}

const NO_EDITOR: ListEditor = ListEditor::Custom(|_, _| printed_only());

pub(crate) const fn option<T, D: Describe<T>>(seal: Seal) -> Type {
    fn locate<T, D: Describe<T>>(option: &Option<T>) -> (*const u8, &'static Type) {
        (
            if let Some(payload) = option { payload as *const T as *const u8 } else { null() },
            D::TYPE,
        )
    }
    unsafe fn build<T>(payload: Addr, out: Addr) {
        // SAFETY: a non-null payload is a `T` that the caller gives up, and `out` is valid for
        // writing the option (T1).
        unsafe {
            (out as *mut Option<T>).write(if payload as usize == 0 {
                None
            } else {
                Some((payload as *mut T).read())
            })
        }
    }
    // SAFETY: an `Option` is sized.
    let locate =
        unsafe { erase::<fn(&Option<T>) -> (*const u8, &'static Type), _>(locate::<T, D>) };
    Type::of::<Option<T>>(
        seal,
        Kind::Option,
        Shape::Option(OptionTable {
            elem: Link(D::__LINK),
            locate,
            build: if D::__WRITES { build::<T> } else { no_build },
        }),
    )
    .named("core::option", "Option")
    .with(PLAIN)
}

pub(crate) const fn slice<T>(seal: Seal, elem: Link) -> Type {
    Type::of_unsized::<[T], T>(seal, Kind::Slice, Shape::Slice { elem }).with(PLAIN)
}

pub(crate) const fn vec<T>(seal: Seal, slice: &'static Type, writes: bool) -> Type {
    unsafe fn shared_runs<T>(vec: Addr, exclusive: bool) -> Runs {
        // SAFETY: this is a `Vec<T>` (T1).
        let vec = unsafe { &*(vec as *const Vec<T>) };
        if exclusive {
            printed_only()
        } else {
            Runs::one(Ptr { addr: vec.as_ptr() as Addr, len: vec.len() }, 0)
        }
    }
    unsafe fn runs<T>(vec: Addr, exclusive: bool) -> Runs {
        let vec = vec as *mut Vec<T>;
        // SAFETY: this is a `Vec<T>`, borrowed mutably only when it is exclusive (T1).
        unsafe {
            let (len, capacity) = ((*vec).len(), (*vec).capacity());
            let addr =
                if exclusive { (*vec).as_mut_ptr() as Addr } else { (*vec).as_ptr() as Addr };
            Runs::one(Ptr { addr, len }, capacity)
        }
    }
    unsafe fn assemble<T>(vec: Addr, buffer: Ptr, capacity: usize) {
        // SAFETY: these are the raw parts of a `Vec<T>`, and the old `Vec` is not dropped (T1).
        unsafe {
            (vec as *mut Vec<T>).write(Vec::from_raw_parts(
                buffer.addr as *mut T,
                buffer.len,
                capacity,
            ))
        }
    }
    let Shape::Slice { elem } = slice.shape else { unreachable!() };
    let table = ListTable {
        elem,
        slice: Some(slice),
        runs: if writes { runs::<T> } else { shared_runs::<T> },
        editor: if writes { ListEditor::Vec(assemble::<T>) } else { NO_EDITOR },
    };
    Type::of::<Vec<T>>(seal, Kind::Slice, Shape::List(table)).named("alloc::vec", "Vec").with(PLAIN)
}

/// Writes a `Box` of any sized type. Such a box is just its target's address.
pub(crate) unsafe fn adopt_thin(target: Erased, out: Addr) {
    // SAFETY: `out` is valid for writing such a box (T1).
    unsafe { out.cast::<Addr>().write(target.ptr.addr) }
}
