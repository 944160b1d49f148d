//! Room for a value in the place where it will stay, so that a load need not move each part.

use core::marker::PhantomData;

use super::storage::Storage;
use super::{Buffer, Builder, Integer, Owned};
use crate::error::{Error, Op};
use crate::table::{Addr, Mark, Type, marks};

/// Room for one value, whose owner learns whether it was filled. To fill it twice leaks the first value.
pub(crate) struct Destination<'a> {
    // The invariant: for `'a`, `addr` is aligned room for a `ty` that only this reaches, and a builder for
    // `ty` was had. While `filled` has `bit`, the room holds a `'static` value, which the owner drops.
    pub(super) ty: &'static Type,
    pub(super) addr: Addr,
    filled: &'a mut u64,
    bit: u64,
}

impl<'a> Destination<'a> {
    /// # Safety
    /// The invariant holds. Whatever the room held is forgotten.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn new(ty: &'static Type, addr: Addr, filled: &'a mut u64, bit: u64) -> Self {
        *filled &= !bit;
        Destination { ty, addr, filled, bit }
    }

    /// # Safety
    /// `write` returns true only if it has written a `'static` value of the type.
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

    /// The value is then as hidden as its place is.
    #[inline]
    pub fn put(&mut self, op: Op, value: Owned<'_>) -> Result<(), Error> {
        value.check_fits(op, self.ty, Mark::NONE)?;
        let (size, room) = (self.ty.size(), value.release());
        // SAFETY: the value has the type and is `'static`, and it is released.
        unsafe { self.fill(|to| (room.addr().copy_to_nonoverlapping(to, size), true).1) };
        Ok(())
    }

    /// Gives the value back if the room is for another type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_value<T: 'static>(&mut self, value: T) -> Result<(), T> {
        if !self.ty.is::<T>() {
            return Err(value);
        }
        // SAFETY: the type is `T`, which is `'static`.
        unsafe { self.fill(|to| (to.cast::<T>().write(value), true).1) };
        Ok(())
    }

    /// Returns false unless the type is an integer that holds this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_integer(&mut self, value: Integer) -> bool {
        let ty = self.ty;
        // SAFETY: `store` writes only to an integer type, and says whether it did.
        unsafe { self.fill(|to| value.store(ty, to)) }
    }

    /// Puts what [`Builder::empty`] gives, and returns whether there is such a value.
    #[inline]
    pub fn put_empty(&mut self, uses_default: bool) -> bool {
        let ty = self.ty;
        // SAFETY: the room is for the type, and `write_empty` says whether it wrote.
        unsafe { self.fill(|to| ty.write_empty(uses_default, to)) }
    }

    /// Puts what [`Builder::wrap`] gives, and takes the content. Without one of the inner type, it panics.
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
        // SAFETY: the wrapper is for this type and this content, whose room now counts as empty.
        unsafe { self.fill(|to| (wrapper.wrap(ty, &mut content.room, to), true).1) };
        Ok(())
    }
}

/// A value that may not be there yet, in room of its own.
pub(crate) struct PendingValue {
    // The invariant: if `filled` is 1, the room was made for the builder's type and has such a value.
    room: Storage,
    builder: Builder,
    filled: u64,
    not_send: PhantomData<*mut ()>,
}

impl PendingValue {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(builder: Builder) -> PendingValue {
        PendingValue {
            room: Storage::new(&builder.ty.footprint),
            builder,
            filled: 0,
            not_send: PhantomData,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn destination(&mut self) -> Destination<'_> {
        assert!(self.room.is_for(&self.builder.ty.footprint));
        // SAFETY: the room is for the type, and cannot move while it is borrowed.
        unsafe { Destination::new(self.builder.ty, self.room.addr(), &mut self.filled, 1) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(self) -> Option<Owned<'static>> {
        if self.filled == 0 {
            return None;
        }
        let this = core::mem::ManuallyDrop::new(self);
        let bits = if this.builder.is_marked_redact() { marks::REDACTED } else { 0 };
        // SAFETY: the room has the value, and is read once from what is never dropped.
        Some(unsafe { Owned::in_room(core::ptr::read(&this.room), this.builder.ty, bits) })
    }
}

impl Drop for PendingValue {
    #[inline]
    fn drop(&mut self) {
        if let (1, Some(drop)) = (self.filled, self.builder.ty.footprint.drop) {
            // SAFETY: the value is there, and this is its one drop.
            unsafe { drop(self.room.addr()) }
        }
    }
}

impl Buffer {
    /// Adds the element that `fill` puts in the room at the end, if it puts one. The builder is the
    /// elements'.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_with<R>(&mut self, builder: Builder, fill: impl FnOnce(Destination<'_>) -> R) -> R {
        assert!(core::ptr::eq(builder.ty, self.elem));
        assert!(self.reserve_one(), "out of memory");
        let mut filled = 0;
        // SAFETY: there is room for one more, which the length counts once it is filled.
        let result =
            fill(unsafe { Destination::new(self.elem, self.at(self.len), &mut filled, 1) });
        self.len += filled as usize;
        result
    }
}
