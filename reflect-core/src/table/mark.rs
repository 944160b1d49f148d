//! Marks: the flag bits that a handle collects along the path from the root to a value.
//!
//! The marks decide what the handle may do, such as write to the value or print it.

use super::{Field, Type};

/// The individual marks. A step into a part keeps the parent's marks, and may add more.
pub mod marks {
    /// Reached through a shared reference.
    pub const SHARED: u16 = 1;
    /// Inside a map key or a pinned value, where not even the content of a cell may be changed.
    pub const FROZEN: u16 = 1 << 1;
    /// Under a field that is not exported.
    pub const UNEXPORTED: u16 = 1 << 2;
    /// The type may have lifetimes other than `'static`.
    pub const BORROWED: u16 = 1 << 3;
    /// Under a field that is marked `redact`.
    pub const REDACTED: u16 = 1 << 4;
    /// Possibly misaligned, because it is in a packed struct. An aligned copy loses this mark.
    pub const UNALIGNED: u16 = 1 << 5;
    /// Possibly misaligned, but `Copy`, so it can be read by making an aligned copy.
    pub const COPYABLE: u16 = 1 << 6;
    /// Reached through a `dyn` whose concrete type is not `pub`.
    pub const PRIVATE_TYPE: u16 = 1 << 7;
    /// Under an exported field of a type that is not `pub`. It matters only with `PRIVATE_TYPE`,
    /// which naming the current value's type can then no longer remove.
    pub const IN_PRIVATE_TYPE: u16 = 1 << 8;
    /// The field is marked `embed`. This bit is read only from the field's row, not from handles.
    pub const EMBEDDED: u16 = 1 << 9;
    /// Under a field that has a `format`. A walk does not use its fast path for such a scalar.
    pub const FORMATTED: u16 = 1 << 10;
    /// The field is marked `readonly`. This bit is read only from the field's row.
    pub const DECLARED_READONLY: u16 = 1 << 11;

    pub const READ_ONLY: u16 = SHARED | FROZEN;
    /// The marks of a private value, which can only be read.
    pub const PRIVATE: u16 = UNEXPORTED | PRIVATE_TYPE;
    pub const UNSETTABLE: u16 = READ_ONLY | PRIVATE;
    /// The marks that rule out a mutable borrow. `PRIVATE_TYPE` is not among them, because the
    /// `&mut self` methods of a private type can still be called.
    pub const NOT_EXCLUSIVE: u16 = READ_ONLY | UNEXPORTED;
}

/// A handle's marks, together with the field or type that an error message should name. That is the
/// first unexported field or private type on the path, or else the last field.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub owner: Option<&'static Type>,
    /// The low 16 bits are the marks. The bits above are the field's position among all fields of
    /// `owner`. They share one word to avoid padding: a copy that loads more bytes than were just
    /// stored stalls the processor.
    pub word: usize,
}

impl Mark {
    pub const NONE: Mark = Mark::root(0);
    /// The position that means `owner` itself, not a field. The derive refuses a type with this
    /// many fields.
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

    /// Returns the mark after a step into the field of `owner` at `position`, which adds `bits`.
    #[inline(always)]
    pub const fn entering(self, owner: &'static Type, position: usize, bits: u16) -> Mark {
        // The marks are computed separately, so that the rest is optimized out of a caller that
        // reads only the marks.
        let bits = (self.word as u16 | bits) as usize;
        let is_kept = self.word & marks::PRIVATE as usize != 0;
        let position = if is_kept { self.word >> 16 } else { position };
        Mark { owner: if is_kept { self.owner } else { Some(owner) }, word: position << 16 | bits }
    }

    /// Joins the marks of two consecutive paths, and keeps the field that errors should name.
    #[inline]
    pub const fn then(self, later: Mark) -> Mark {
        if self.has(marks::PRIVATE) { self.with(later.bits()) } else { later.with(self.bits()) }
    }

    /// Returns the mark for a value whose type `ty` the caller did not name, as behind a `dyn`. It
    /// gains `PRIVATE_TYPE` if `ty` is private.
    #[inline]
    pub fn unnamed(self, ty: &'static Type) -> Mark {
        match ty.private_part() {
            Some(private) if !self.has(marks::PRIVATE_TYPE) => self
                .without(marks::IN_PRIVATE_TYPE)
                .entering(private, Mark::NO_FIELD, marks::PRIVATE_TYPE),
            _ => self,
        }
    }

    /// Returns the private type that restricts access, unless an unexported field precedes it.
    pub fn private_type(self) -> Option<&'static Type> {
        self.owner.filter(|_| self.word >> 16 == Mark::NO_FIELD)
    }

    pub fn field(self) -> Option<Field> {
        self.owner?.records().flat_map(|record| record.fields()).nth(self.word >> 16)
    }
}
