//! Lists that keep their elements inline, and a buffer of bytes.

#[cfg(any(feature = "smallvec", feature = "arrayvec"))]
macro_rules! as_a_vec {
    () => {
        type Element = T;

        fn empty() -> Self {
            Self::new()
        }

        fn runs(&self) -> (&[T], &[T]) {
            (self, &[])
        }

        fn runs_mut(&mut self) -> (&mut [T], &mut [T]) {
            (self, &mut [])
        }

        fn insert(&mut self, index: usize, element: T) {
            self.insert(index, element);
        }

        fn remove(&mut self, index: usize) -> T {
            self.remove(index)
        }

        fn truncate(&mut self, len: usize) {
            self.truncate(len);
        }

        fn capacity(&self) -> usize {
            self.capacity()
        }
    };
}

#[cfg(feature = "smallvec")]
const _: () = {
    use smallvec::{Array, SmallVec};

    impl<T, const N: usize> crate::ListContainer for SmallVec<[T; N]>
    where
        [T; N]: Array<Item = T>,
    {
        as_a_vec!();

        fn set_capacity(&mut self, capacity: usize) -> bool {
            self.try_grow(capacity).is_ok()
        }
    }

    crate::container! {
        unsafe impl[const N: usize] (T: D) SmallVec<[T; N]> where [[T; N]: Array<Item = T>] =
            crate::Type::list_of::<Self, D>("smallvec", "SmallVec");
    }
};

#[cfg(feature = "arrayvec")]
const _: () = {
    use arrayvec::ArrayVec;

    impl<T, const N: usize> crate::ListContainer for ArrayVec<T, N> {
        as_a_vec!();

        fn has_room(&self) -> bool {
            !self.is_full()
        }

        fn set_capacity(&mut self, capacity: usize) -> bool {
            capacity <= N
        }
    }

    crate::container! {
        unsafe impl[const N: usize] (T: D) ArrayVec<T, N> where [] = crate::Type::list_of::<Self, D>("arrayvec", "ArrayVec");
    }
};

// `Bytes` is shared, as an `Arc<[u8]>` is, so it is read as a list and set as a whole.
#[cfg(feature = "bytes")]
const _: () = {
    use bytes::{Bytes, BytesMut};

    use crate::{ListContainer, PointerContainer, Reflect, Type, traits_of};

    impl ListContainer for BytesMut {
        type Element = u8;

        fn empty() -> Self {
            Self::new()
        }

        fn runs(&self) -> (&[u8], &[u8]) {
            (self, &[])
        }

        fn runs_mut(&mut self) -> (&mut [u8], &mut [u8]) {
            (self, &mut [])
        }

        fn insert(&mut self, index: usize, byte: u8) {
            self.extend_from_slice(&[byte]);
            self[index..].rotate_right(1);
        }

        fn remove(&mut self, index: usize) -> u8 {
            let byte = self[index];
            self.copy_within(index + 1.., index);
            self.truncate(self.len() - 1);
            byte
        }

        fn truncate(&mut self, len: usize) {
            self.truncate(len);
        }
    }

    impl PointerContainer for Bytes {
        type Target = [u8];
        const NEW: Option<fn(alloc::boxed::Box<[u8]>) -> Self> = Some(Self::from);

        fn target(&self) -> &[u8] {
            self
        }
    }

    // SAFETY: the table is made for `Self`.
    unsafe impl Reflect for BytesMut {
        // SAFETY: any bytes are valid.
        const TYPE: &'static Type =
            &unsafe { Type::list::<Self>("bytes", "BytesMut").with_traits(traits_of!(Self)) };
    }

    // SAFETY: the table is made for `Self`.
    unsafe impl Reflect for Bytes {
        // SAFETY: the target is never written.
        const TYPE: &'static Type =
            &unsafe { Type::pointer::<Self>("bytes", "Bytes").with_traits(traits_of!(Self)) };
    }
};
