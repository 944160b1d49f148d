//! Values that reflection owns.

use core::any::type_name;
use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::holder::Room;
use super::{Mark, Place, Ptr, Value, ValueMut, marks};
use crate::error::{Cause, Error, Op};
use crate::types::table::{Addr, traits};
use crate::{Kind, PointerKind, Reflect, Type};

/// A value of any type, owned. One of up to 32 bytes needs no allocation.
///
/// `'a` is `'static` unless it is the result of a call, which may borrow from the arguments.
///
/// ```
/// use reflect_core::Owned;
///
/// let mut pair = Owned::zero::<(u8, String)>()?;
/// pair.value_mut().field(1)?.set_string("one")?;
/// assert_eq!(pair.take::<(u8, String)>()?, (0, "one".to_string()));
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Owned<'a> {
    // O1: the room has a value of `ty` that is valid for `'a`, and `bits` are as P3 wants them.
    room: Room,
    ty: &'static Type,
    bits: u8,
    life: PhantomData<(&'a (), *mut ())>,
}

impl Owned<'static> {
    /// Takes `value`.
    #[inline]
    pub fn new<T: Reflect + 'static>(value: T) -> Owned<'static> {
        // SAFETY: it writes a `'static` `T`.
        unsafe { Owned::fill(T::TYPE, 0, |to| to.cast().write(value)) }
    }
}

impl<'a> Owned<'a> {
    pub(crate) fn borrowing<T: Reflect + 'a>(value: T) -> Owned<'a> {
        // SAFETY: it writes a `T`, which outlives `'a`.
        unsafe { Owned::fill(T::TYPE, marks::BORROWED, |to| to.cast().write(value)) }
    }

    /// # Safety
    /// `ty` is sized. `write` either fails, or writes a `ty` that is valid for `'a` and returns its
    /// marks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn try_fill<E>(
        ty: &'static Type,
        write: impl FnOnce(Addr) -> Result<u8, E>,
    ) -> Result<Owned<'a>, E> {
        let room = Room::new(&ty.footprint);
        let bits = write(room.addr())? & (marks::BORROWED | marks::REDACTED | marks::PRIVATE_TYPE);
        Ok(Owned { room, ty, bits, life: PhantomData })
    }

    /// # Safety
    /// `ty` is sized, and `write` writes a `ty` that is valid for `'a` and fits `bits`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn fill(ty: &'static Type, bits: u8, write: impl FnOnce(Addr)) -> Owned<'a> {
        let write = |addr| {
            write(addr);
            Ok::<_, core::convert::Infallible>(bits)
        };
        // SAFETY: the caller's promise.
        let Ok(owned) = unsafe { Owned::try_fill(ty, write) };
        owned
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn place(&self) -> Place<'_> {
        let mark = Mark::root(self.bits & !marks::PRIVATE_TYPE);
        let mark = if self.bits & marks::PRIVATE_TYPE == 0 { mark } else { mark.unnamed(self.ty) };
        // SAFETY: O1 gives P1 and P3. Only `value_mut` lets the place be written (P2).
        unsafe { Place::new(Ptr::thin(self.room.addr()), self.ty, mark) }
    }

    /// The value's table.
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// A handle to read the value.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value::new(self.place())
    }

    /// A handle to change the value.
    #[inline]
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        ValueMut::new(self.place())
    }

    /// The value as a `T`. If it is not one, or may borrow, it is dropped.
    #[inline]
    pub fn take<T: 'static>(self) -> Result<T, Error> {
        let op = &"take";
        self.place().deny(op, marks::BORROWED)?;
        if !self.ty.is::<T>() {
            return Err(self.place().error(op, Cause::Wanted(type_name::<T>)));
        }
        // SAFETY: O1: both types are `'static` and have one id, so the value is a `T`.
        Ok(unsafe { self.release().addr().cast::<T>().read() })
    }

    /// What is built from a hidden part is hidden as a whole.
    pub(crate) fn hide_if(&mut self, bits: u8) {
        self.bits |= bits & marks::REDACTED;
    }

    /// For a copy, which is hidden exactly where its original is.
    pub(crate) fn hidden_as(mut self, original: Mark) -> Self {
        self.bits = (self.bits & !marks::REDACTED) | (original.bits() & marks::REDACTED);
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bits(&self) -> u8 {
        self.bits
    }

    /// Gives up the value without dropping it, so that the caller can move it out.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn release(self) -> Room {
        // SAFETY: the room is read once, and the original is never dropped.
        unsafe { core::ptr::read(&ManuallyDrop::new(self).room) }
    }

    /// Refuses a value that may not go into a `'static` slot of type `slot`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check_fits(&self, op: Op, slot: &'static Type, mark: Mark) -> Result<(), Error> {
        if self.ty != slot {
            return Err(Error::new(op, slot, Cause::Given(self.ty)).marked(mark));
        }
        self.place().deny(op, marks::BORROWED | marks::PRIVATE_TYPE)
    }

    /// # Safety
    /// `to` has room for the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn move_to(self, to: Addr) {
        let size = self.ty.size();
        // SAFETY: the released bytes are copied once, and never dropped.
        unsafe { self.release().addr().copy_to_nonoverlapping(to, size) }
    }
}

impl Drop for Owned<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        // SAFETY: O1, and this is the value's one drop.
        unsafe { self.ty.drop_value(self.room.addr()) }
    }
}

impl Place<'_> {
    /// Whether the type is `Copy` by its kind alone.
    pub fn is_plain(&self) -> bool {
        match self.ty.kind {
            Kind::Func | Kind::RawPointer => true,
            Kind::Pointer => {
                self.ty.pointer_kind() == Some(PointerKind::Shared)
                    && self.ty.has(traits::REFERENCE)
            }
            kind => kind.is_scalar(),
        }
    }

    /// A copy of a plain value, or a clone where the table has one.
    pub fn duplicate(&self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        self.deny(op, marks::PRIVATE | if self.ty.kind.is_scalar() { 0 } else { marks::BORROWED })?;
        let (ty, bits, from) = (self.ty, self.mark.bits() & marks::REDACTED, self.ptr.addr);
        // SAFETY: T1 and P3: the type is sized, `'static`, and `Copy` or cloned by its own function.
        Ok(unsafe {
            if self.is_plain() {
                Some(Owned::fill(ty, bits, |to| from.copy_to_nonoverlapping(to, ty.size())))
            } else if let Some(clone) = ty.caps().clone {
                let from = self.aligned(op)?;
                Some(Owned::fill(ty, bits, |to| clone(from, to)))
            } else {
                None
            }
        })
    }
}

/// The type alone, since the content may be secret.
impl fmt::Debug for Owned<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Owned({})", self.ty)
    }
}
