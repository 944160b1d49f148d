//! [`Owned`], a type-erased value that is owned rather than borrowed.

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

/// An owned value of any type. Values of up to 32 bytes are normally stored without allocating.
///
/// `'a` is `'static` unless the value is the result of a call, which may borrow from the arguments.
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
    // Invariant (O1): `holder` contains one fully initialized value of `ty`, which is `'static`
    // unless `bits` contains `BORROWED`.
    holder: Holder<'a>,
    ty: &'static Type,
    bits: u16,
}

/// The marks that stay on a value when it is moved.
const KEPT: u16 = marks::BORROWED | marks::REDACTED | marks::PRIVATE_TYPE;

impl Owned<'static> {
    /// Takes ownership of `value` and erases its type. [`take`](Self::take) gets it back.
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
    /// `ty` must be a table of `T`. `T` must be valid for `'a`, and must be `'static` unless `bits`
    /// contains `BORROWED`.
    #[inline]
    pub(super) unsafe fn typed<T>(ty: &'static Type, bits: u16, value: T) -> Owned<'a> {
        let storage = Storage::new(&ty.footprint);
        // SAFETY: the storage was made for a `T`.
        unsafe {
            storage.addr().cast::<T>().write(value);
            Owned::from_storage(storage, ty, bits)
        }
    }

    /// # Safety
    /// `storage` must have been made for `ty`, and must hold a value of it. The value must be valid
    /// for `'a`, and must be `'static` unless `bits` contains `BORROWED`.
    #[inline]
    pub(super) unsafe fn from_storage(storage: Storage, ty: &'static Type, bits: u16) -> Owned<'a> {
        // SAFETY: the caller guarantees that the storage holds a value that is valid for `'a`.
        Owned { holder: unsafe { Holder::new(storage) }, ty, bits: bits & KEPT }
    }

    /// Creates a value by letting `write` initialize new storage. Returns `None` if `write` fails.
    ///
    /// # Safety
    /// `ty` must be sized. `write` must return true only if it has written a value that meets the
    /// conditions of `from_storage`.
    #[inline]
    pub(super) unsafe fn fill(
        ty: &'static Type,
        bits: u16,
        write: impl FnOnce(Addr) -> bool,
    ) -> Option<Owned<'a>> {
        let storage = Storage::new(&ty.footprint);
        // SAFETY: the caller guarantees that `write` initialized the storage if it returned true.
        write(storage.addr()).then(|| unsafe { Owned::from_storage(storage, ty, bits) })
    }

    /// # Safety
    /// The value must be `'static` and allocated as a `Box` would allocate it. The caller gives it
    /// up.
    pub(crate) unsafe fn from_box(Erased { ptr, ty }: Erased) -> Owned<'a> {
        // SAFETY: the caller gave up the allocation. The value is moved out before it is freed.
        unsafe {
            let (memory, storage) =
                (Memory::adopt(ptr.addr, ty.footprint.layout), Storage::new(&ty.footprint));
            memory.addr.copy_to_nonoverlapping(storage.addr(), ty.size());
            Owned::from_storage(storage, ty, 0)
        }
    }

    /// Extends the lifetime to `'static`, so that the result of a call can outlive the call's
    /// receiver and arguments.
    ///
    /// # Errors
    /// Returns `self` unchanged if the value may borrow, such as a `&str` that a method returned.
    pub fn into_static(self) -> Result<Owned<'static>, Owned<'a>> {
        if self.bits & marks::BORROWED != 0 && !self.ty.is_static() {
            return Err(self);
        }
        let (ty, bits) = (self.ty, self.bits & !marks::BORROWED);
        // SAFETY: O1 or the table proves that the value is `'static`, and it is released.
        Ok(unsafe { Owned::from_storage(self.release(), ty, bits) })
    }

    /// Moves the fields out of a struct, a tuple, an enum or an `Option`, in declaration order.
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
    /// On any error, the value is dropped.
    ///
    /// - [`ErrorKind::WrongKind`] if the value is of any other kind.
    /// - [`ErrorKind::Unexported`] if a field is not exported, or the value has a private type that
    ///   was reached through a `dyn`.
    /// - [`ErrorKind::NotBuildable`] if a field is skipped, or the type implements `Drop`.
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
        // SAFETY: the type has no `Drop` impl, and consists only of these fields. Each is copied
        // once and the whole value is then released, with no panic in between. A field is valid for
        // as long as the whole value.
        let take = |part: &Ref<'_>| unsafe {
            let storage = Storage::new(&part.ty.footprint);
            part.addr.copy_to_nonoverlapping(storage.addr(), part.ty.size());
            Owned::from_storage(storage, part.ty, part.mark.bits())
        };
        let fields = parts.iter().map(take).collect();
        drop(self.release());
        Ok(fields)
    }

    /// Moves the value into a `Box<dyn Any>`, without naming its type.
    ///
    /// # Errors
    /// On any error, the value is dropped.
    ///
    /// - [`ErrorKind::NotBuildable`] if the value is redacted, which a `Box` cannot record.
    /// - [`ErrorKind::Borrowed`] if it may borrow.
    /// - [`ErrorKind::Unexported`] if it has a private type that was reached through a `dyn`.
    pub fn into_any(self) -> Result<Box<dyn Any>, Error> {
        if self.bits & marks::REDACTED != 0 {
            let why = "it is redacted, and a `Box` would show it; keep it as an `Owned`";
            return Err(self.as_ref().site().refuse(&"into_any", ErrorKind::NotBuildable, why));
        }
        Builder::of::<Box<dyn Any>>().wrap(self).map_err(|error| error.during(&"into_any"))?.take()
    }

    /// Returns the value's type.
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

    /// Returns the raw pointer and the table, with marks that allow exclusive access.
    pub(crate) fn erased(&self) -> (Erased, Mark) {
        let place = self.place::<()>();
        (place.erased(), place.mark)
    }

    /// Moves the value out as a `T`.
    ///
    /// # Errors
    /// [`ErrorKind::Borrowed`] if the value may borrow, and [`ErrorKind::WrongType`] if it is not a
    /// `T`. In both cases the value is dropped.
    #[inline]
    pub fn take<T: 'static>(self) -> Result<T, Error> {
        let (op, site) = (&"take", self.as_ref().site());
        site.deny(op, marks::BORROWED)?;
        if !self.ty.is::<T>() {
            return Err(site.error(op, Cause::Wanted(type_name::<T>)));
        }
        // SAFETY: both types are `'static` and have the same `TypeId`, so the value is a `T`. It is
        // released.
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

    /// Copies the `FORMATTED` mark, so that a copy from a field with a `format` attribute is
    /// printed like the original.
    pub(crate) fn formatted_like(mut self, original: Mark) -> Self {
        self.bits |= original.bits() & marks::FORMATTED;
        self
    }

    /// Marks the whole value as redacted if `bits`, the marks of one of its parts, contain
    /// `REDACTED`.
    pub(crate) fn hide_if(&mut self, bits: u16) {
        self.bits |= bits & marks::REDACTED;
    }

    /// # Safety
    /// `ty` must be a table of the value, which must be `'static` unless `bits` contains
    /// `BORROWED`.
    pub(super) unsafe fn relabel(&mut self, ty: &'static Type, bits: u16) {
        (self.ty, self.bits) = (ty, bits & KEPT);
    }

    /// Gives up the value without dropping it, so that the caller can move it out.
    #[inline]
    pub(super) fn release(self) -> Storage {
        self.holder.release()
    }

    /// Checks that the value may be stored in a `'static` location of type `slot`. It must have
    /// that type, must not borrow, and must not be marked `PRIVATE_TYPE`.
    #[inline]
    pub(crate) fn check_fits(&self, op: Op, slot: &'static Type, mark: Mark) -> Result<(), Error> {
        if self.ty != slot {
            return Err(slot.error(op, Cause::Given(self.ty)).marked(mark));
        }
        self.as_ref().site().deny(op, marks::BORROWED | marks::PRIVATE_TYPE)
    }

    /// Calls `take`, which may move the value out of the given address. Returns the value if `take`
    /// returns false, and leaks it if `take` panics.
    ///
    /// # Safety
    /// `take` must return false only if it left the value in place.
    #[inline]
    pub(super) unsafe fn offer(self, take: impl FnOnce(Addr) -> bool) -> Option<Self> {
        let (ty, bits, storage) = (self.ty, self.bits, self.release());
        // SAFETY: the caller guarantees that the value is still there if `take` returned false.
        (!take(storage.addr())).then(|| unsafe { Owned::from_storage(storage, ty, bits) })
    }
}

/// Prints only the type, since the value may be secret.
impl fmt::Debug for Owned<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Owned({})", self.ty)
    }
}
