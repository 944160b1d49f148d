//! Calls to the traits that a table recorded.

use core::fmt;

use super::{Builder, Owned, Place, Ptr, Value, marks};
use crate::types::table::{FormatFn, Shape, traits};

/// A value behind one of its own formatting traits.
struct Formatted<'a> {
    ptr: Ptr,
    format: FormatFn,
    life: core::marker::PhantomData<&'a ()>,
}

impl fmt::Display for Formatted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: T1 and P1: the function is for this value, which is aligned and lives for `'a`.
        unsafe { (self.format)(self.ptr, f) }
    }
}

impl fmt::Debug for Formatted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'a> Place<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn formatted(&self, format: Option<FormatFn>) -> Option<Formatted<'a>> {
        let format = format.filter(|_| !self.is_unaligned() && !self.mark.has(marks::REDACTED))?;
        Some(Formatted { ptr: self.ptr, format, life: self.life })
    }

    /// What the type's own `PartialEq` says, where the table has it.
    pub fn own_eq(&self, other: &Place<'_>) -> Option<bool> {
        let eq = self.ty.caps().eq.and(other.ty.caps().eq)?;
        let comparable = self.ty == other.ty && !self.is_unaligned() && !other.is_unaligned();
        // SAFETY: T6 and P1: both tables have `eq`, so both types are `'static`, and they have one id.
        comparable.then(|| unsafe { eq(self.ptr, other.ptr) })
    }

    #[cfg(feature = "serde")]
    pub fn own_serialize(&self) -> Option<&'a dyn erased_serde::Serialize> {
        let serialize = self.ty.caps().serialize.filter(|_| !self.is_unaligned())?;
        // SAFETY: T1 and P1: the reference is given the place's lifetime.
        Some(unsafe { &*serialize(self.ptr) })
    }

    /// The address that a function pointer or a raw pointer holds.
    pub fn held_address(&self) -> Option<*const ()> {
        let address = match self.ty.shape {
            Shape::Address(address) => address,
            Shape::Func(func) => func.address,
            _ => return None,
        };
        // SAFETY: T1 and P1. The function reads unaligned.
        Some(unsafe { address(self.ptr.addr) })
    }
}

impl<'a> Value<'a> {
    /// The type's own `Debug`, unless that is `reflect_fmt`'s derive or std's for a container, both
    /// of which print what the table says. A redacted or misaligned value gives `None`.
    #[inline]
    pub fn own_debug(self) -> Option<impl fmt::Debug + use<'a>> {
        let (ty, debug) = (self.ty(), self.ty().caps?.debug?);
        let needed = !ty.has(traits::TABLE_DEBUG) || ty.holds_unreachable_debug();
        self.place().formatted(needed.then_some(debug))
    }

    /// The `Display` of a derived or opaque type. A redacted or misaligned value gives `None`.
    #[inline]
    pub fn own_display(self) -> Option<impl fmt::Display + use<'a>> {
        self.place().formatted(self.ty().caps?.display)
    }
}

impl Builder {
    pub(crate) fn own_default(self) -> Option<Owned<'static>> {
        let default = self.ty().caps().default?;
        // SAFETY: T1: only a sized type has the function, which writes a value.
        Some(unsafe { self.fill(0, |to| default(to)) })
    }

    /// `None` if the type has no `FromStr`, and `Some(None)` if that refuses the text.
    pub(crate) fn own_parse(self, text: &str) -> Option<Option<Owned<'static>>> {
        let parse = self.ty().caps().parse?;
        // SAFETY: T1: only a sized type has the function, which says whether it wrote.
        Some(unsafe { self.try_fill(|to| parse(text, to)) })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn own_deserialize(
        self,
        from: &mut dyn erased_serde::Deserializer<'_>,
    ) -> Option<Result<Owned<'static>, erased_serde::Error>> {
        let deserialize = self.ty().caps().deserialize?;
        // SAFETY: T1: only a sized type has the function, which writes a value unless it fails.
        Some(unsafe {
            Owned::try_fill(self.ty(), |to| deserialize(from, to).map(|()| self.mark().bits()))
        })
    }
}
