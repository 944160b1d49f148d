//! Taking a value as its own type, and replacing it whole.

use core::any::type_name;
use core::ptr::NonNull;

use super::{Builder, Erased, Owned, Place, Value, ValueMut, marks};
use crate::Reflect;
use crate::error::{Cause, Error, Op};
use crate::types::table::Addr;

const UNTAKEABLE: u8 = marks::PRIVATE | marks::BORROWED;

impl Place<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn typed<T: 'static>(&self, op: Op, denied: u8) -> Result<NonNull<T>, Error> {
        self.as_named().deny(op, denied)?;
        if !self.ty.is::<T>() {
            return Err(self.error(op, Cause::Wanted(type_name::<T>)));
        }
        Ok(self.aligned(op)?.cast())
    }

    fn as_dyn<I: Reflect + ?Sized + 'static>(
        self,
        op: Op,
        denied: u8,
    ) -> Result<NonNull<I>, Error> {
        if !matches!(I::TYPE.shape, crate::types::table::Shape::Interface(_)) {
            return Err(I::TYPE.wrong_kind(op, &"a `dyn` interface"));
        }
        let mut place = self;
        while place.ty.itab(I::TYPE).is_none() {
            match place.target(op) {
                Ok(Some(target)) => place = target,
                _ => return Err(place.error(op, Cause::NotImplemented(I::TYPE))),
            }
        }
        place.as_named().deny(op, denied)?;
        place.aligned(op)?;
        // SAFETY: T5: the type has the itab that `__restore` needs.
        Ok(unsafe { I::__restore(Erased { ptr: place.ptr, ty: place.ty }) })
    }
}

impl<'a> Value<'a> {
    /// The value as a `&T`: Go's `Interface().(T)`. `T` need not reflect.
    ///
    /// It is refused under an unexported field, since a shared reference to a `Cell` is already
    /// the right to write.
    #[inline]
    pub fn interface<T: 'static>(self) -> Result<&'a T, Error> {
        let typed = self.place().typed::<T>(&"interface", UNTAKEABLE)?;
        // SAFETY: P1 and P3: both types are `'static` and have one id.
        Ok(unsafe { typed.as_ref() })
    }

    /// The value as a `&dyn Trait`, where its type lists the trait in `implements`. It passes
    /// through pointers, so it also casts one interface to another.
    pub fn cast<I: Reflect + ?Sized + 'static>(self) -> Result<&'a I, Error> {
        let cast = self.place().as_dyn::<I>(&"cast", UNTAKEABLE)?;
        // SAFETY: P1 and P3: the concrete value is live and `'static`.
        Ok(unsafe { cast.as_ref() })
    }
}

impl<'a> ValueMut<'a> {
    /// The value as a `&mut T`. `T` need not reflect.
    #[inline]
    pub fn interface_mut<T: 'static>(self) -> Result<&'a mut T, Error> {
        let mut typed = self.0.typed::<T>(&"interface_mut", UNTAKEABLE | marks::READ_ONLY)?;
        // SAFETY: P1 to P3: it is a `T`, and the one handle to it is consumed.
        Ok(unsafe { typed.as_mut() })
    }

    /// The value as a `&mut dyn Trait`; see [`Value::cast`].
    pub fn cast_mut<I: Reflect + ?Sized + 'static>(self) -> Result<&'a mut I, Error> {
        let mut cast = self.0.as_dyn::<I>(&"cast_mut", UNTAKEABLE | marks::READ_ONLY)?;
        // SAFETY: P1 to P3: the concrete value is `'static`, and the one handle to it is consumed.
        Ok(unsafe { cast.as_mut() })
    }

    /// Replaces the value with one of exactly its type, which need not reflect. The old value is
    /// dropped after the new one is in place.
    #[inline]
    pub fn set<T: 'static>(&mut self, value: T) -> Result<(), Error> {
        let (place, op) = (self.0.as_named(), &"set");
        place.deny(op, UNTAKEABLE | marks::READ_ONLY)?;
        if !place.ty.is::<T>() {
            return Err(place.error(op, Cause::GivenNamed(type_name::<T>)));
        }
        let slot = place.ptr.addr.cast::<T>();
        // SAFETY: P1 to P3: the slot holds a `T`, and nothing can panic between the read and write.
        let _old = unsafe {
            let old = slot.read_unaligned();
            slot.write_unaligned(value);
            old
        };
        Ok(())
    }

    /// Replaces the value with an owned one of exactly its type, and returns the old one.
    pub fn replace(&mut self, value: Owned<'_>) -> Result<Owned<'static>, Error> {
        let (place, op) = (self.0, &"replace");
        place.deny(op, UNTAKEABLE | marks::READ_ONLY)?;
        value.check_fits(op, place.ty, place.mark)?;
        // SAFETY: P2 and P3: both are the same `'static` type.
        Ok(unsafe { exchange(place, value) })
    }

    /// Replaces the value with one that `build` makes from nothing. That trusts no type identity,
    /// so a borrowed handle may do it; `build` must not let what it builds escape.
    pub(crate) fn rebuild(
        &mut self,
        op: Op,
        build: impl FnOnce(Builder) -> Result<Owned<'static>, Error>,
    ) -> Result<(), Error> {
        let place = self.0;
        place.deny(op, marks::UNSETTABLE)?;
        let value =
            build(Builder::within(place.ty, place.mark)).map_err(|error| error.during(op))?;
        value.check_fits(op, place.ty, place.mark)?;
        // SAFETY: P2, and T1: the slot's own table built the value, from no borrow. The old value is
        // dropped at once.
        drop(unsafe { exchange(place, value) });
        Ok(())
    }
}

/// # Safety
/// `place` may be written with `value`, and the result is dropped while the old value is valid.
unsafe fn exchange(place: Place<'_>, value: Owned<'_>) -> Owned<'static> {
    let slot: Addr = place.ptr.addr;
    // SAFETY: the old bytes move out once the room for them exists, and nothing can panic before
    // the new ones are in.
    unsafe {
        let old = Owned::fill(place.ty, place.mark.bits(), |to| {
            slot.copy_to_nonoverlapping(to, place.ty.size())
        });
        value.move_to(slot);
        old
    }
}
