//! Calls a type's own `Debug`, `Display`, `PartialEq` and `FromStr`, where its table records them.

use core::fmt;
use core::marker::PhantomData;

use super::{Builder, Owned, Ref};
use crate::table::{Addr, FormatFn, Ptr, Shape, flags, marks};

/// Formats a value with its own `Debug` or `Display`. Invariant: `format` is from the value's
/// table, and the value is aligned and valid for `'a`.
struct Formatted<'a> {
    addr: Addr,
    format: FormatFn,
    /// The length, if the value is unsized.
    len: Option<usize>,
    life: PhantomData<Ref<'a>>,
}

impl fmt::Display for Formatted<'_> {
    #[inline(always)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ptr = Ptr { addr: self.addr, len: 0 };
        // SAFETY: by the struct's invariant, the function is for this valid, aligned value.
        unsafe { (self.format)(receiver(&mut ptr, self.len), f) }
    }
}

/// Returns the `self` argument for a trait function in a table. That is the address of a sized
/// value, or the address of a [`Ptr`] to an unsized one.
#[inline(always)]
fn receiver(ptr: &mut Ptr, len: Option<usize>) -> Addr {
    let Some(len) = len else { return ptr.addr };
    ptr.len = len;
    ptr as *mut Ptr as Addr
}

impl fmt::Debug for Formatted<'_> {
    #[inline(always)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'a> Ref<'a> {
    #[inline(always)]
    fn unsized_len(&self) -> Option<usize> {
        if self.ty.is_sized() { None } else { Some(self.len) }
    }

    #[inline(always)]
    fn formatted(&self, format: Option<FormatFn>) -> Option<Formatted<'a>> {
        match format {
            Some(format) if !self.is_unaligned() && !self.has(marks::REDACTED) => Some(Formatted {
                addr: self.addr,
                format,
                len: self.unsized_len(),
                life: PhantomData,
            }),
            _ => None,
        }
    }

    /// Returns a wrapper that calls the value's own `Debug`. Returns `None` if the value is
    /// redacted or misaligned, if the table has no `Debug`, or if that impl only prints what the
    /// table describes.
    #[inline(always)]
    pub fn own_debug(&self) -> Option<impl fmt::Debug + use<'a>> {
        match self.ty.traits {
            Some(traits) if !self.ty.has(flags::TABLE_DEBUG) => self.formatted(traits.debug),
            _ => None,
        }
    }

    #[inline]
    pub fn own_display(&self) -> Option<impl fmt::Display + use<'a>> {
        self.formatted(self.ty.traits?.display)
    }

    /// Compares two values with their own `PartialEq`, if either table records it.
    ///
    /// # Safety
    /// If both values have the same `TypeId`, they must also have the same lifetimes.
    pub(super) unsafe fn own_eq(self, other: Ref<'_>) -> Option<bool> {
        let eq = self.ty.traits().eq.or(other.ty.traits().eq)?;
        let comparable = self.ty == other.ty && !self.is_unaligned() && !other.is_unaligned();
        let (mut ours, mut theirs) = (self.erased().ptr, other.erased().ptr);
        // SAFETY: the ids and the lifetimes are equal, so both values have the type that `eq` is
        // for (T6).
        comparable.then(|| unsafe {
            eq(receiver(&mut ours, self.unsized_len()), receiver(&mut theirs, other.unsized_len()))
        })
    }

    /// The address that a function pointer or a raw pointer holds.
    pub fn held_address(self) -> Option<usize> {
        let address = match self.ty.shape {
            Shape::Address(address) => address,
            Shape::Func(func) => func.address,
            _ => return None,
        };
        // SAFETY: the value is valid, and the function does not require alignment.
        Some(unsafe { address(self.addr) }.addr())
    }
}

impl Builder {
    /// Parses `text` with the type's own `FromStr`. Returns `None` if the table has no such impl,
    /// and `Some(None)` if parsing fails.
    pub(crate) fn own_parse(self, text: &str) -> Option<Option<Owned<'static>>> {
        let parse = self.ty.traits().parse?;
        // SAFETY: only a sized type has the function, and a builder's type is `'static`. The
        // function returns whether it wrote a value.
        Some(unsafe { Owned::fill(self.ty, self.site().mark.bits(), |to| parse(text, to)) })
    }
}
