//! Calls to the traits that a table recorded.

use core::fmt;

use super::{Builder, Owned, Ref};
use crate::table::{Addr, FormatFn, Ptr, Shape, marks};

/// A value behind one of its own formatting traits. The function is for the place, which is aligned.
struct Formatted<'a>(Ref<'a>, FormatFn);

impl fmt::Display for Formatted<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the function is for this value, which is valid and aligned.
        unsafe { self.1(self.0.receiver(&mut self.0.erased().ptr), f) }
    }
}

impl fmt::Debug for Formatted<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'a> Ref<'a> {
    /// What a trait's function takes for this value, whose `ptr` that is.
    #[inline]
    fn receiver(&self, ptr: &mut Ptr) -> Addr {
        if self.ty.is_sized() { self.addr } else { core::ptr::from_mut(ptr).cast() }
    }

    #[inline]
    fn formatted(self, format: Option<FormatFn>) -> Option<Formatted<'a>> {
        format
            .filter(|_| !self.is_unaligned() && !self.has(marks::REDACTED))
            .map(|format| Formatted(self, format))
    }

    #[inline]
    pub fn own_debug(self) -> Option<impl fmt::Debug + use<'a>> {
        self.formatted(self.ty.traits?.debug)
    }

    #[inline]
    pub fn own_display(self) -> Option<impl fmt::Display + use<'a>> {
        self.formatted(self.ty.traits?.display)
    }

    /// # Safety
    /// If both have one id, they have the same lifetimes.
    pub(super) unsafe fn own_eq(self, other: Ref<'_>) -> Option<bool> {
        let eq = self.ty.traits().eq.or(other.ty.traits().eq)?;
        let comparable = self.ty == other.ty && !self.is_unaligned() && !other.is_unaligned();
        let (mut ours, mut theirs) = (self.erased().ptr, other.erased().ptr);
        // SAFETY: they have one id, and so one type, for which the function is (T6).
        comparable.then(|| unsafe { eq(self.receiver(&mut ours), other.receiver(&mut theirs)) })
    }

    #[cfg(feature = "serde")]
    pub fn own_serialize(self) -> Option<&'a dyn erased_serde::Serialize> {
        let serialize = self.ty.traits().serialize.filter(|_| !self.is_unaligned())?;
        // SAFETY: only a sized type has the function. The value is aligned, and valid for `'a`.
        Some(unsafe { &*serialize(self.addr) })
    }

    /// The address that a function pointer or a raw pointer holds.
    pub fn held_address(self) -> Option<usize> {
        let address = match self.ty.shape {
            Shape::Address(address) => address,
            Shape::Func(func) => func.address,
            _ => return None,
        };
        // SAFETY: the value is valid, and the function reads it aligned or not.
        Some(unsafe { address(self.addr) }.addr())
    }
}

impl Builder {
    /// `None` if the type has no `FromStr`, and `Some(None)` if that refuses the text.
    pub(crate) fn own_parse(self, text: &str) -> Option<Option<Owned<'static>>> {
        let parse = self.ty.traits().parse?;
        // SAFETY: only a sized type has the function, and a builder's is `'static`. It says whether it wrote.
        Some(unsafe { Owned::fill(self.ty, self.site().mark.bits(), |to| parse(text, to)) })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn own_deserialize(
        self,
        from: &mut dyn erased_serde::Deserializer<'_>,
    ) -> Option<Result<Owned<'static>, erased_serde::Error>> {
        let (deserialize, mut failure) = (self.ty.traits().deserialize?.load, None);
        // SAFETY: only a sized type has the function, and a builder's is `'static`. It writes a value unless it fails.
        let value = unsafe {
            Owned::fill(self.ty, self.site().mark.bits(), |to| {
                deserialize(from, to).map_err(|error| failure = Some(error)).is_ok()
            })
        };
        value.map(Ok).or(failure.map(Err))
    }
}
