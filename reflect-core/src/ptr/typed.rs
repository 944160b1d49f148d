//! Downcasting a place to a concrete type or a `dyn` interface, and replacing its whole value.

use core::any::type_name;

use super::{Mut, Owned, Place, Ref};
use crate::error::{Cause, Error, Op};
use crate::reflect::Reflect;
use crate::table::{Shape, marks};

const UNTAKEABLE: u16 = marks::PRIVATE | marks::BORROWED;

impl<A> Place<'_, A> {
    /// Returns whether a downcast to the value's own type would succeed.
    pub fn can_be_named(&self) -> bool {
        self.named_site().deny(&"", UNTAKEABLE).is_ok()
            && !self.is_unaligned()
            && self.ty.is_sized()
    }

    /// Returns a pointer to the value, after checking that it is an aligned, accessible `T`.
    /// Comparing `TypeId`s is enough, because both types are `'static` (P3).
    #[inline]
    fn typed<T: 'static>(&self, op: Op, denied: u16) -> Result<*mut T, Error> {
        self.named_site().deny(op, UNTAKEABLE | denied)?;
        if !self.ty.is::<T>() {
            return Err(self.site().error(op, Cause::Wanted(type_name::<T>)));
        }
        Ok(self.aligned(op)?.cast())
    }

    /// Returns a `dyn` pointer to the value, after checking that it is aligned, accessible and
    /// `'static`, and that its type lists the interface `I`.
    fn as_dyn<I: Reflect + ?Sized + 'static>(&self, op: Op, denied: u16) -> Result<*mut I, Error> {
        if !matches!(I::TYPE.shape, Shape::Interface(_)) {
            return Err(I::TYPE.wrong_kind(op, "a `dyn` interface"));
        } else if self.ty.itab(I::TYPE).is_none() {
            return Err(self.site().error(op, Cause::NotImplemented(I::TYPE)));
        }
        self.named_site().deny(op, UNTAKEABLE | denied)?;
        self.aligned(op)?;
        // SAFETY: the type has the itab that `__restore` needs (T5).
        Ok(unsafe { I::__restore(self.erased()) })
    }
}

impl<'a> Ref<'a> {
    #[inline]
    pub fn downcast<T: 'static>(self, op: Op) -> Result<&'a T, Error> {
        // SAFETY: `typed` returns an aligned `T`, and the place is valid for `'a`.
        self.typed(op, 0).map(|typed| unsafe { &*typed })
    }

    /// Like [`downcast`](Self::downcast), but also accepts a private value whose type is plain
    /// data. That grants nothing new, since the caller could read all of it and build an equal
    /// value.
    pub fn lend<T: 'static>(self, op: Op) -> Result<&'a T, Error> {
        let lifts = self.has(marks::PRIVATE) && self.ty.is_plain_data(&mut alloc::vec::Vec::new());
        let mark = self.mark.without(if lifts { marks::PRIVATE } else { 0 });
        Place { mark, ..self }.downcast(op)
    }

    /// The `Path` of an exported `PathBuf` or string, with the same marks.
    #[cfg(feature = "std")]
    pub fn as_path(self, op: Op) -> Option<Ref<'a>> {
        use std::path::{Path, PathBuf};
        let path = self
            .as_str()
            .map(Path::new)
            .or_else(|| Some(self.downcast::<PathBuf>(op).ok()?.as_path()))?;
        Some(Place { mark: self.mark, ..Ref::new(path) })
    }

    pub fn cast<I: Reflect + ?Sized + 'static>(self, op: Op) -> Result<&'a I, Error> {
        // SAFETY: `as_dyn` returns an aligned `I`, and the place is valid for `'a`.
        self.as_dyn(op, 0).map(|cast| unsafe { &*cast })
    }

    /// Returns whether this is `None` or a variant without fields. Those are valid for every
    /// lifetime.
    fn holds_nothing(self) -> bool {
        match (self.ty.shape, self.open().map(|fields| fields.record())) {
            (Shape::Option(_), _) => self.payload().is_none(),
            (Shape::Enum(_), Some(record)) => {
                record.num_field() == 0 && !record.has_skipped_fields()
            }
            _ => false,
        }
    }
}

impl<'a> Mut<'a> {
    #[inline]
    pub fn downcast<T: 'static>(self, op: Op) -> Result<&'a mut T, Error> {
        // SAFETY: `typed` returns an aligned, exclusive `T`, and the place is consumed.
        self.typed(op, marks::READ_ONLY).map(|typed| unsafe { &mut *typed })
    }

    pub fn cast<I: Reflect + ?Sized + 'static>(self, op: Op) -> Result<&'a mut I, Error> {
        // SAFETY: `as_dyn` returns an aligned, exclusive `I`, and the place is consumed.
        self.as_dyn(op, marks::READ_ONLY).map(|cast| unsafe { &mut *cast })
    }

    /// Replaces the value with a `T`, and returns the old value.
    #[inline]
    pub fn set<T: 'static>(&mut self, op: Op, value: T) -> Result<T, Error> {
        self.named_site().deny(op, UNTAKEABLE | marks::READ_ONLY)?;
        if !self.ty.is::<T>() {
            return Err(self.site().error(op, Cause::GivenNamed(type_name::<T>)));
        }
        let slot = self.addr.cast::<T>();
        // SAFETY: the slot is exclusive. It holds a `T`, since both types are `'static` and have
        // the same `TypeId`. Nothing can panic between the read and the write.
        unsafe {
            let old = slot.read_unaligned();
            slot.write_unaligned(value);
            Ok(old)
        }
    }

    /// Replaces the value with an owned one, and returns the old value.
    pub fn replace(&mut self, op: Op, mut value: Owned<'_>) -> Result<Owned<'static>, Error> {
        self.exchange(op, &mut value)?;
        let bits = value.bits();
        // SAFETY: `exchange` took the value from a `'static` slot of this type.
        Ok(unsafe { Owned::from_storage(value.release(), self.ty, bits) })
    }

    /// Swaps the value with an owned one. On an error, neither changes.
    pub fn exchange(&mut self, op: Op, value: &mut Owned<'_>) -> Result<(), Error> {
        self.site().deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        // SAFETY: the slot is exclusive and `'static`.
        unsafe { self.exchange_unchecked(op, value) }
    }

    /// Like [`replace`](Self::replace), but drops the old value. This also works on a place marked
    /// `BORROWED`, if the type is covariant or the new value is valid for every lifetime.
    pub fn overwrite(&mut self, op: Op, mut value: Owned<'_>) -> Result<(), Error> {
        let fits_any = self.ty.is_covariant() || value.as_ref().holds_nothing();
        self.site().deny(op, marks::UNSETTABLE | if fits_any { 0 } else { marks::BORROWED })?;
        // SAFETY: the slot is exclusive and accepts a `'static` value. The old value is dropped
        // here.
        unsafe { self.exchange_unchecked(op, &mut value) }
    }

    /// # Safety
    /// The place must be exclusive, and a `'static` value must be valid in it. The old value, which
    /// ends up in `value`, must not be kept beyond its real lifetime.
    unsafe fn exchange_unchecked(&mut self, op: Op, value: &mut Owned<'_>) -> Result<(), Error> {
        value.check_fits(op, self.ty, self.mark)?;
        // SAFETY: both values have the same type, and the new one is `'static`. `value` receives
        // the slot's table and marks along with the old value.
        unsafe {
            core::ptr::swap_nonoverlapping(self.addr, value.as_mut().addr, self.ty.size());
            value.relabel(self.ty, self.mark.bits());
        }
        Ok(())
    }
}
