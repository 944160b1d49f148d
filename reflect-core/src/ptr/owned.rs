//! The owning pointer.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt;
use core::marker::PhantomData;

use super::storage::{Holder, Memory, Storage};
use super::{Builder, Mut, Place, Ref};
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::reflect::{Any, Reflect};
use crate::table::{Addr, Erased, Kind, Mark, Type, flags, marks};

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
    // The invariant: the holder has one whole value of `ty`, which is `'static` unless `bits` has
    // `BORROWED`.
    holder: Holder<'a>,
    ty: &'static Type,
    bits: u16,
}

/// The marks that stay on a value when it is moved.
const KEPT: u16 = marks::BORROWED | marks::REDACTED | marks::PRIVATE_TYPE;

impl Owned<'static> {
    /// Takes `value`.
    #[inline]
    pub fn new<T: Reflect + 'static>(value: T) -> Owned<'static> {
        Owned { bits: 0, ..Owned::borrowing(value) }
    }
}

impl<'a> Owned<'a> {
    #[inline]
    pub(crate) fn borrowing<T: Reflect + 'a>(value: T) -> Owned<'a> {
        // SAFETY: the table is `T`'s, and the mark claims no `'static` type.
        unsafe { Owned::typed(T::TYPE, marks::BORROWED, value) }
    }

    /// # Safety
    /// `ty` is a table of `T`, which is valid for `'a`, and `'static` unless `bits` say otherwise.
    #[inline]
    pub(super) unsafe fn typed<T>(ty: &'static Type, bits: u16, value: T) -> Owned<'a> {
        let room = Storage::new(&ty.footprint);
        // SAFETY: the room was made for a `T`.
        unsafe {
            room.addr().cast::<T>().write(value);
            Owned::in_room(room, ty, bits)
        }
    }

    /// # Safety
    /// The room was made for `ty`, and has such a value, valid for `'a` and `'static` unless `bits`
    /// say otherwise.
    #[inline]
    pub(super) unsafe fn in_room(room: Storage, ty: &'static Type, bits: u16) -> Owned<'a> {
        // SAFETY: the caller's promise.
        Owned { holder: unsafe { Holder::new(room) }, ty, bits: bits & KEPT }
    }

    /// # Safety
    /// `ty` is sized, and `write` returns true only if it has written a value as for `in_room`.
    #[inline]
    pub(super) unsafe fn fill(
        ty: &'static Type,
        bits: u16,
        write: impl FnOnce(Addr) -> bool,
    ) -> Option<Owned<'a>> {
        let room = Storage::new(&ty.footprint);
        // SAFETY: the caller's promise.
        write(room.addr()).then(|| unsafe { Owned::in_room(room, ty, bits) })
    }

    /// # Safety
    /// The value is `'static`, is allocated as a `Box` would be, and is given up.
    pub(crate) unsafe fn from_box(Erased { ptr, ty }: Erased) -> Owned<'a> {
        // SAFETY: the caller's promise. The value is moved out of its memory, which is then freed.
        unsafe {
            let (memory, room) =
                (Memory::adopt(ptr.addr, ty.footprint.layout), Storage::new(&ty.footprint));
            memory.addr.copy_to_nonoverlapping(room.addr(), ty.size());
            Owned::in_room(room, ty, 0)
        }
    }

    /// Frees the result of a call from the lifetime of the receiver and the arguments, so that it can be kept.
    ///
    /// # Errors
    /// Gives the value back if it may borrow, as a `&str` that a method returned does.
    pub fn into_static(self) -> Result<Owned<'static>, Owned<'a>> {
        if self.bits & marks::BORROWED != 0 && !self.ty.is_static() {
            return Err(self);
        }
        let (ty, bits) = (self.ty, self.bits & !marks::BORROWED);
        // SAFETY: the value is `'static`, by the invariant or by its table, and is released.
        Ok(unsafe { Owned::in_room(self.release(), ty, bits) })
    }

    /// Takes a struct, a tuple, a variant or an `Option` apart. The fields come in their declared order.
    ///
    /// ```
    /// use reflect_core::Owned;
    ///
    /// let result = Owned::new(Ok::<u8, String>(7));
    /// assert_eq!(result.value().variant_name()?, "Ok");
    /// assert_eq!(result.into_fields()?.remove(0).take::<u8>()?, 7);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// The value is dropped if it has another kind, if a field is skipped or not exported, or if its type
    /// implements `Drop`.
    pub fn into_fields(self) -> Result<Vec<Owned<'a>>, Error> {
        let (op, whole) = (&"into_fields", self.as_ref());
        whole.site().deny(op, marks::PRIVATE)?;
        let parts: Vec<Ref<'_>> = if self.ty.kind == Kind::Option {
            whole.payload().into_iter().collect()
        } else {
            let mut fields = whole.fields(op)?;
            if fields.record().has_skipped_fields() || self.ty.has(flags::HAS_DROP) {
                let why = "it has a skipped field or implements `Drop`, so its fields cannot be moved out; copy them";
                return Err(whole.site().refuse(op, ErrorKind::NotBuildable, why));
            }
            (0..fields.record().num_field()).map(|index| fields.at(index)).collect()
        };
        parts.iter().try_for_each(|part| part.site().deny(op, marks::PRIVATE))?;
        // SAFETY: the value has no `Drop` of its own, and holds nothing but these fields. Each is copied
        // once, nothing can panic meanwhile, and the whole is then released. A field lives as long as the whole.
        let take = |part: &Ref<'_>| unsafe {
            let room = Storage::new(&part.ty.footprint);
            part.addr.copy_to_nonoverlapping(room.addr(), part.ty.size());
            Owned::in_room(room, part.ty, part.mark.bits())
        };
        let fields = parts.iter().map(take).collect();
        drop(self.release());
        Ok(fields)
    }

    /// Moves the value behind a `dyn Any`, without naming its type.
    ///
    /// # Errors
    /// The value is dropped if it may borrow, is of a private type, or is redacted, which a `Box` cannot record.
    pub fn into_any(self) -> Result<Box<dyn Any>, Error> {
        if self.bits & marks::REDACTED != 0 {
            let why = "it is redacted, and a `Box` would show it; keep it as an `Owned`";
            return Err(self.as_ref().site().refuse(&"into_any", ErrorKind::NotBuildable, why));
        }
        Builder::of::<Box<dyn Any>>().wrap(self).map_err(|error| error.during(&"into_any"))?.take()
    }

    /// The value's table.
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    #[inline]
    fn place<A>(&self) -> Place<'_, A> {
        let mark = Mark::root(self.bits & !marks::PRIVATE_TYPE);
        let mark = if self.bits & marks::PRIVATE_TYPE == 0 { mark } else { mark.unnamed(self.ty) };
        Place { addr: self.holder.addr(), len: 0, ty: self.ty, mark, life: PhantomData }
    }

    #[inline]
    pub(crate) fn as_ref(&self) -> Ref<'_> {
        self.place().with(marks::SHARED)
    }

    #[inline]
    pub(crate) fn as_mut(&mut self) -> Mut<'_> {
        self.place()
    }

    /// The bare parts, with the rights of the owner.
    pub(crate) fn erased(&self) -> (Erased, Mark) {
        let place = self.place::<()>();
        (place.erased(), place.mark)
    }

    /// The value as a `T`. If it is not one, or may borrow, it is dropped.
    #[inline]
    pub fn take<T: 'static>(self) -> Result<T, Error> {
        let (op, site) = (&"take", self.as_ref().site());
        site.deny(op, marks::BORROWED)?;
        if !self.ty.is::<T>() {
            return Err(site.error(op, Cause::Wanted(type_name::<T>)));
        }
        // SAFETY: both types are `'static` and have one id, so the value is a `T`. It is released.
        Ok(unsafe { self.release().addr().cast::<T>().read() })
    }

    #[inline]
    pub(crate) fn bits(&self) -> u16 {
        self.bits
    }

    /// Sets whether the whole value counts as redacted.
    #[inline]
    pub(crate) fn redacted(mut self, is_redacted: bool) -> Self {
        self.bits = self.bits & !marks::REDACTED | if is_redacted { marks::REDACTED } else { 0 };
        self
    }

    /// A copy of a field that has a `format`, or of a part of one, is shown as its original is.
    pub(crate) fn formatted_like(mut self, original: Mark) -> Self {
        self.bits |= original.bits() & marks::FORMATTED;
        self
    }

    /// What is built from a hidden part is hidden as a whole.
    pub(crate) fn hide_if(&mut self, bits: u16) {
        self.bits |= bits & marks::REDACTED;
    }

    /// # Safety
    /// `ty` is a table of the value, which is `'static` unless `bits` say otherwise.
    pub(super) unsafe fn relabel(&mut self, ty: &'static Type, bits: u16) {
        (self.ty, self.bits) = (ty, bits & KEPT);
    }

    /// Gives up the value without dropping it, so that the caller can move it out.
    #[inline]
    pub(super) fn release(self) -> Storage {
        self.holder.release()
    }

    /// Refuses a value that may not go into a `'static` slot of type `slot`.
    #[inline]
    pub(crate) fn check_fits(&self, op: Op, slot: &'static Type, mark: Mark) -> Result<(), Error> {
        if self.ty != slot {
            return Err(slot.error(op, Cause::Given(self.ty)).marked(mark));
        }
        self.as_ref().site().deny(op, marks::BORROWED | marks::PRIVATE_TYPE)
    }

    /// Lets `take` move the value out, and gives it back if that does not. It leaks if `take` panics.
    ///
    /// # Safety
    /// `take` returns false only if the value is still there.
    #[inline]
    pub(super) unsafe fn offer(self, take: impl FnOnce(Addr) -> bool) -> Option<Self> {
        let (ty, bits, room) = (self.ty, self.bits, self.release());
        // SAFETY: the caller's promise.
        (!take(room.addr())).then(|| unsafe { Owned::in_room(room, ty, bits) })
    }
}

/// The type alone, since the content may be secret.
impl fmt::Debug for Owned<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Owned({})", self.ty)
    }
}
