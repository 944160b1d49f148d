//! Uninitialized memory that deserialization fills in place, so that it need not move each part.

use core::marker::PhantomData;

use super::storage::Storage;
use super::{Buffer, Builder, Integer, Owned};
use crate::error::{Error, Op};
use crate::table::{Addr, Mark, Type, marks};

/// Uninitialized memory for one value. A flag tells the memory's owner whether it was filled.
/// Filling it twice leaks the first value.
pub(crate) struct Destination<'a> {
    // Invariant: for `'a`, `addr` is aligned memory for a `ty` that nothing else can access, and
    // the creator had a `Builder` for `ty`. While `bit` is set in `filled`, the memory holds a
    // `'static` value, which the owner must drop.
    pub(super) ty: &'static Type,
    pub(super) addr: Addr,
    filled: &'a mut u64,
    bit: u64,
}

impl<'a> Destination<'a> {
    /// Creates an empty destination. Any value that the memory held is leaked.
    ///
    /// # Safety
    /// The arguments must satisfy the struct's invariant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn new(ty: &'static Type, addr: Addr, filled: &'a mut u64, bit: u64) -> Self {
        *filled &= !bit;
        Destination { ty, addr, filled, bit }
    }

    /// # Safety
    /// `write` must return true only if it has written a `'static` value of the type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn fill(&mut self, write: impl FnOnce(Addr) -> bool) -> bool {
        self.forget();
        let is_written = write(self.addr);
        *self.filled |= if is_written { self.bit } else { 0 };
        is_written
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn forget(&mut self) {
        *self.filled &= !self.bit;
    }

    /// Moves `value` in. Its marks are discarded, so it is redacted only if the destination is.
    #[inline]
    pub fn put(&mut self, op: Op, value: Owned<'_>) -> Result<(), Error> {
        value.check_fits(op, self.ty, Mark::NONE)?;
        let (size, storage) = (self.ty.size(), value.release());
        // SAFETY: the value has the type and is `'static`, and it is released.
        unsafe { self.fill(|to| (storage.addr().copy_to_nonoverlapping(to, size), true).1) };
        Ok(())
    }

    /// Moves `value` in, or returns it if the destination is for another type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_value<T: 'static>(&mut self, value: T) -> Result<(), T> {
        if !self.ty.is::<T>() {
            return Err(value);
        }
        // SAFETY: the type is `T`, which is `'static`.
        unsafe { self.fill(|to| (to.cast::<T>().write(value), true).1) };
        Ok(())
    }

    /// Writes `value`. Returns false unless the type is an integer type that can represent it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_integer(&mut self, value: Integer) -> bool {
        let ty = self.ty;
        // SAFETY: `store` writes only to an integer type, and returns whether it wrote.
        unsafe { self.fill(|to| value.store(ty, to)) }
    }

    /// Writes the value that [`Builder::empty`] describes, or returns false if there is none.
    #[inline]
    pub fn put_empty(&mut self, uses_default: bool) -> bool {
        let ty = self.ty;
        // SAFETY: `to` is memory for this type, and `write_empty` returns whether it wrote.
        unsafe { self.fill(|to| ty.write_empty(uses_default, to)) }
    }

    /// Takes the value out of `content` and writes it wrapped, as by [`Builder::wrap`]. Panics
    /// unless `content` holds a value of the inner type.
    #[inline]
    pub fn put_wrapped(
        &mut self,
        builder: Builder,
        content: &mut PendingValue,
    ) -> Result<(), Error> {
        let ty = content.builder.ty;
        let (wrapper, inner) = builder.wrapper(ty)?;
        assert!(core::ptr::eq(builder.ty, self.ty) && ty == inner && content.filled == 1);
        content.filled = 0;
        // SAFETY: the wrapper is for this type and this content, whose storage is marked as empty.
        unsafe { self.fill(|to| (wrapper.wrap(ty, &mut content.storage, to), true).1) };
        Ok(())
    }
}

/// Storage for a value that may not have been written yet.
pub(crate) struct PendingValue {
    // Invariant: if `filled` is 1, `storage` was made for the builder's type and holds such a
    // value.
    storage: Storage,
    builder: Builder,
    filled: u64,
    not_send: PhantomData<*mut ()>,
}

impl PendingValue {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(builder: Builder) -> PendingValue {
        PendingValue {
            storage: Storage::new(&builder.ty.footprint),
            builder,
            filled: 0,
            not_send: PhantomData,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn destination(&mut self) -> Destination<'_> {
        assert!(self.storage.is_for(&self.builder.ty.footprint));
        // SAFETY: the storage is for this type, and cannot move while it is borrowed.
        unsafe { Destination::new(self.builder.ty, self.storage.addr(), &mut self.filled, 1) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(self) -> Option<Owned<'static>> {
        if self.filled == 0 {
            return None;
        }
        let this = core::mem::ManuallyDrop::new(self);
        let bits = if this.builder.is_marked_redact() { marks::REDACTED } else { 0 };
        // SAFETY: the storage holds the value. It is read only once, and `this` is never dropped.
        Some(unsafe { Owned::from_storage(core::ptr::read(&this.storage), this.builder.ty, bits) })
    }
}

impl Drop for PendingValue {
    #[inline]
    fn drop(&mut self) {
        if let (1, Some(drop)) = (self.filled, self.builder.ty.footprint.drop) {
            // SAFETY: the storage holds a value, which nothing else drops.
            unsafe { drop(self.storage.addr()) }
        }
    }
}

impl Buffer {
    /// Lets `fill` write a new last element in place. The buffer grows only if `fill` writes one.
    /// `builder` must be for the element type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_with<R>(&mut self, builder: Builder, fill: impl FnOnce(Destination<'_>) -> R) -> R {
        assert!(core::ptr::eq(builder.ty, self.elem));
        assert!(self.reserve_one(), "out of memory");
        let mut filled = 0;
        // SAFETY: there is space for one more element, and `len` includes it only once it is
        // written.
        let result =
            fill(unsafe { Destination::new(self.elem, self.at(self.len), &mut filled, 1) });
        self.len += filled as usize;
        result
    }
}
