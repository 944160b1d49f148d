//! What a handle has passed on its way to a value.

use super::{Field, Type};

/// A step may add marks, and keeps those of its parent.
pub mod marks {
    /// Reached through a shared reference.
    pub const SHARED: u16 = 1;
    /// A key, or pinned: not even a cell under it may be changed.
    pub const FROZEN: u16 = 1 << 1;
    /// Under a field that is not exported.
    pub const UNEXPORTED: u16 = 1 << 2;
    /// The type may have lifetimes other than `'static`.
    pub const BORROWED: u16 = 1 << 3;
    /// Under a field that is marked `redact`.
    pub const REDACTED: u16 = 1 << 4;
    /// In a packed struct. It ends at an aligned copy.
    pub const UNALIGNED: u16 = 1 << 5;
    /// Unaligned, but `Copy`.
    pub const COPYABLE: u16 = 1 << 6;
    /// Reached through a `dyn` whose concrete type is not `pub`.
    pub const PRIVATE_TYPE: u16 = 1 << 7;
    /// Under a field of a type that is not `pub`. It matters only after `PRIVATE_TYPE`.
    pub const IN_PRIVATE_TYPE: u16 = 1 << 8;
    /// Under a field that is marked `embed`. It matters only in the field's own row.
    pub const EMBEDDED: u16 = 1 << 9;
    /// Under a field that has a `format`. It takes a walk off its quick path for scalars.
    pub const FORMATTED: u16 = 1 << 10;
    /// Under a field that is marked `readonly`. It matters only in the field's own row.
    pub const DECLARED_READONLY: u16 = 1 << 11;

    pub const READ_ONLY: u16 = SHARED | FROZEN;
    /// What can be read, and nothing else.
    pub const PRIVATE: u16 = UNEXPORTED | PRIVATE_TYPE;
    pub const UNSETTABLE: u16 = READ_ONLY | PRIVATE;
    /// A value of a private type is still borrowed mutably, for its `&mut self` methods.
    pub const NOT_EXCLUSIVE: u16 = READ_ONLY | UNEXPORTED;
}

/// The marks, and what errors name: the first unexported field or private type, or else the last
/// field.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub owner: Option<&'static Type>,
    /// The marks, and above them the field's position among all of its owner's.
    /// It has no padding beside it, since a copy that reads more than was just stored stalls the processor.
    pub word: usize,
}

impl Mark {
    pub const NONE: Mark = Mark::root(0);
    /// Stands for the owner itself. The derive refuses a type with so many fields.
    const NO_FIELD: usize = 0xffff;

    #[inline(always)]
    pub const fn root(bits: u16) -> Mark {
        Mark { owner: None, word: bits as usize }
    }

    #[inline(always)]
    pub const fn bits(self) -> u16 {
        self.word as u16
    }

    #[inline(always)]
    pub const fn has(self, bits: u16) -> bool {
        self.word & bits as usize != 0
    }

    #[inline(always)]
    pub const fn with(self, bits: u16) -> Mark {
        Mark { owner: self.owner, word: self.word | bits as usize }
    }

    #[inline]
    pub const fn without(self, bits: u16) -> Mark {
        Mark { owner: self.owner, word: self.word & !(bits as usize) }
    }

    #[inline(always)]
    pub const fn entering(self, owner: &'static Type, position: usize, bits: u16) -> Mark {
        // The marks are apart from the rest, so that a caller that reads only them computes only them.
        let bits = (self.word as u16 | bits) as usize;
        let is_kept = self.word & marks::PRIVATE as usize != 0;
        let position = if is_kept { self.word >> 16 } else { position };
        Mark { owner: if is_kept { self.owner } else { Some(owner) }, word: position << 16 | bits }
    }

    /// The marks of both, with the field that errors should name.
    #[inline]
    pub const fn then(self, later: Mark) -> Mark {
        if self.has(marks::PRIVATE) { self.with(later.bits()) } else { later.with(self.bits()) }
    }

    /// The mark for a value of type `ty` that no caller has named.
    #[inline]
    pub fn unnamed(self, ty: &'static Type) -> Mark {
        match ty.private_part() {
            Some(private) if !self.has(marks::PRIVATE_TYPE) => self
                .without(marks::IN_PRIVATE_TYPE)
                .entering(private, Mark::NO_FIELD, marks::PRIVATE_TYPE),
            _ => self,
        }
    }

    /// The private type that stands in the way, unless an unexported field came first.
    pub fn private_type(self) -> Option<&'static Type> {
        self.owner.filter(|_| self.word >> 16 == Mark::NO_FIELD)
    }

    pub fn field(self) -> Option<Field> {
        self.owner?.records().flat_map(|record| record.fields()).nth(self.word >> 16)
    }
}
