//! Arrays, slices, `Vec` and `VecDeque`.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ptr::NonNull;

use super::reflect;
use crate::raw::{Erased, Ptr, Runs};
use crate::types::table::{Addr, Link, ListEditor, ListTable, Shape, traits};
use crate::{Kind, ListContainer, Reflect, Type, type_of};

/// # Safety
/// `elem` is a table of `T`.
pub(crate) const unsafe fn slice<T>(elem: Link) -> Type {
    // SAFETY: the caller's promise.
    unsafe { Type::of_unsized::<[T], T>(Kind::Slice, Shape::Slice { elem }) }
        .with(traits::TABLE_DEBUG)
}

/// # Safety
/// `slice` is a table of `[T]`.
pub(crate) const unsafe fn vec<T>(slice: &'static Type) -> Type {
    unsafe fn runs<T>(vec: Addr, exclusive: bool) -> Runs {
        let vec = vec.as_ptr() as *mut Vec<T>;
        // SAFETY: T1, and a `Vec`'s pointer is never null.
        unsafe {
            let (len, capacity) = ((*vec).len(), (*vec).capacity());
            let start =
                if exclusive { (*vec).as_mut_ptr() as *mut u8 } else { (*vec).as_ptr() as *mut u8 };
            Runs::one(Ptr { addr: NonNull::new_unchecked(start), len }, capacity)
        }
    }
    unsafe fn assemble<T>(vec: Addr, buffer: Ptr, capacity: usize) {
        // SAFETY: T1: the parts are a `Vec<T>`'s, and the old one is not dropped.
        unsafe {
            (vec.as_ptr() as *mut Vec<T>).write(Vec::from_raw_parts(
                buffer.addr.as_ptr() as *mut T,
                buffer.len,
                capacity,
            ))
        }
    }
    let Shape::Slice { elem } = slice.shape else { unreachable!() };
    let table = ListTable {
        elem,
        slice: Some(slice),
        runs: runs::<T>,
        editor: ListEditor::Vec(assemble::<T>),
    };
    // SAFETY: the functions are for `Vec<T>`, which owns its raw parts and nothing else.
    unsafe { Type::of::<Vec<T>>(Kind::Slice, Shape::List(table)).dropped_by_parts() }
        .named("alloc::vec", "Vec")
        .with(traits::TABLE_DEBUG)
}

reflect!([T: Reflect] [T] => slice::<T>(Link::Lazy(type_of::<T>)), {
    #[inline]
    unsafe fn __erase(this: NonNull<Self>) -> Erased {
        Erased { ptr: Ptr::of_slice(this), ty: Self::TYPE }
    }

    #[inline]
    unsafe fn __restore(erased: Erased) -> NonNull<Self> {
        NonNull::slice_from_raw_parts(erased.ptr.addr.cast(), erased.ptr.len)
    }
});

reflect!([T: Reflect, const N: usize] [T; N] =>
    Type::of::<Self>(Kind::Array, Shape::Array { elem: T::TYPE, len: N, slice: <[T]>::TYPE }).with(traits::TABLE_DEBUG));
reflect!([T: Reflect] Vec<T> => vec::<T>(<[T]>::TYPE));
reflect!([T: Reflect] VecDeque<T> => Type::list::<Self>("alloc::collections", "VecDeque"));

impl<T: Reflect> ListContainer for VecDeque<T> {
    type Element = T;

    fn empty() -> Self {
        VecDeque::new()
    }

    fn runs(&self) -> (&[T], &[T]) {
        self.as_slices()
    }

    fn runs_mut(&mut self) -> (&mut [T], &mut [T]) {
        self.as_mut_slices()
    }

    fn insert(&mut self, index: usize, element: T) {
        self.insert(index, element);
    }

    fn remove(&mut self, index: usize) -> T {
        self.remove(index).expect("the index is in range")
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }

    fn capacity(&self) -> usize {
        self.capacity()
    }

    fn set_capacity(&mut self, capacity: usize) -> bool {
        self.shrink_to(capacity);
        self.try_reserve_exact(capacity - self.len()).is_ok()
    }
}
