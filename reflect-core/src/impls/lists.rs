//! Arrays, slices, `Vec` and `VecDeque`.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::reflect;
use crate::container;
use crate::describe::wrappers::{PLAIN, slice, vec};
use crate::describe::{Container, ListContainer, Of};
use crate::reflect::{Describe, Own, Printing, Reflect, type_of};
use crate::table::{Erased, Kind, Link, Ptr, Seal, Shape, Type};

reflect!([T: Reflect] [T] => slice::<T>(Seal::new(), Link(type_of::<T>)), {
    const __PRINTED: &'static Type = <Of<(Own,)> as Describe<[T]>>::__PRINTED;
    const __SLICE: Option<fn(*mut [T]) -> Ptr> = Some(|slice| Ptr::of_slice(slice));

    #[inline]
    unsafe fn __erase(this: *mut Self) -> Erased {
        Erased { ptr: Ptr::of_slice(this), ty: Self::TYPE }
    }

    #[inline]
    unsafe fn __restore(erased: Erased) -> *mut Self {
        core::ptr::slice_from_raw_parts_mut(erased.ptr.addr.cast(), erased.ptr.len)
    }
});

impl<T> Container for [T] {
    type Parts = (T,);
}

// SAFETY: as for `Reflect` above.
unsafe impl<T, D: Describe<T>> Describe<[T]> for Of<(D,)> {
    // SAFETY: the link is to the elements' table.
    const TYPE: &'static Type = &slice::<T>(unsafe { Seal::new() }, Link(D::__LINK));
    const __PRINTED: &'static Type = <Of<(Printing<D>,)> as Describe<[T]>>::TYPE;
    const __WRITES: bool = D::__WRITES;
    const __SLICE: Option<fn(*mut [T]) -> Ptr> = Some(|slice| Ptr::of_slice(slice));

    unsafe fn __erase(this: *mut [T]) -> Erased {
        Erased { ptr: Ptr::of_slice(this), ty: <Self as Describe<[T]>>::TYPE }
    }

    unsafe fn __rebox(erased: Erased) -> Box<[T]> {
        // SAFETY: the caller gives up a slice that is allocated as a `Box` would be.
        unsafe {
            Box::from_raw(core::ptr::slice_from_raw_parts_mut(
                erased.ptr.addr.cast(),
                erased.ptr.len,
            ))
        }
    }
}

container! {
    unsafe impl[const N: usize] (T: D) [T; N] where [] = {
        let (elem, slice) = (<D as Describe<T>>::TYPE, <Of<(D,)> as Describe<[T]>>::TYPE);
        Type::of::<Self>(Seal::new(), Kind::Array, Shape::Array { elem, len: N, slice }).with(PLAIN)
    };
    unsafe impl[] (T: D) Vec<T> where [] = vec::<T>(Seal::new(), <Of<(D,)> as Describe<[T]>>::TYPE, <D as Describe<T>>::__WRITES);
    unsafe impl[] (T: D) VecDeque<T> where [] = Type::list_of::<Self, D>("alloc::collections", "VecDeque").with(PLAIN);
}

impl<T> ListContainer for VecDeque<T> {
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
