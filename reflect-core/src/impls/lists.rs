//! Arrays, slices, `Vec` and `VecDeque`.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::reflect;
use crate::describe::ListContainer;
use crate::describe::wrappers::{PLAIN, slice, vec};
use crate::reflect::{Reflect, type_of};
use crate::table::{Erased, Kind, Link, Ptr, Seal, Shape, Type};

reflect!([T: Reflect] [T] => slice::<T>(Seal::new(), Link::Lazy(type_of::<T>)), {
    #[inline]
    unsafe fn __erase(this: *mut Self) -> Erased {
        Erased { ptr: Ptr::of_slice(this), ty: Self::TYPE }
    }

    #[inline]
    unsafe fn __restore(erased: Erased) -> *mut Self {
        core::ptr::slice_from_raw_parts_mut(erased.ptr.addr.cast(), erased.ptr.len)
    }
});

reflect!([T: Reflect, const N: usize] [T; N] =>
    Type::of::<Self>(Seal::new(), Kind::Array, Shape::Array { elem: T::TYPE, len: N, slice: <[T]>::TYPE }).with(PLAIN));
reflect!([T: Reflect] Vec<T> => vec::<T>(Seal::new(), <[T]>::TYPE));
reflect!([T: Reflect] VecDeque<T> => Type::list::<Self>("alloc::collections", "VecDeque").with(PLAIN));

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
