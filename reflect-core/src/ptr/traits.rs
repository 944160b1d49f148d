//! Calls to the traits that a table recorded.

use core::fmt;
use core::marker::PhantomData;

use super::{Builder, Owned, Ref};
use crate::table::{Addr, FormatFn, Ptr, Shape, flags, marks};

/// A value behind one of its own formatting traits. The function is for the value, which is aligned
/// and valid for `'a`.
struct Formatted<'a> {
    addr: Addr,
    format: FormatFn,
    /// Of an unsized value.
    len: Option<usize>,
    life: PhantomData<Ref<'a>>,
}

impl fmt::Display for Formatted<'_> {
    #[inline(always)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ptr = Ptr { addr: self.addr, len: 0 };
        // SAFETY: the invariant.
        unsafe { (self.format)(receiver(&mut ptr, self.len), f) }
    }
}

/// What a trait's function takes: the value's address, or that of its pointer if it has a length.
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

    /// Not one that prints what the table says.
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

    /// # Safety
    /// If both have one id, they have the same lifetimes.
    pub(super) unsafe fn own_eq(self, other: Ref<'_>) -> Option<bool> {
        let eq = self.ty.traits().eq.or(other.ty.traits().eq)?;
        let comparable = self.ty == other.ty && !self.is_unaligned() && !other.is_unaligned();
        let (mut ours, mut theirs) = (self.erased().ptr, other.erased().ptr);
        // SAFETY: they have one id, and so one type, for which the function is (T6).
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
}
