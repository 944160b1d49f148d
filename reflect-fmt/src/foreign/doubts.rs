//! Tracks which types still need their `Debug` checked for masks.
//!
//! Checking a value also checks most of its parts, so a printer need not check those again. The
//! exceptions are parts whose `Debug` did not write the derived text. Their types are *doubted*:
//! each value of such a type gets a check of its own when the printer reaches it.

use alloc::vec::Vec;

use reflect_core::Type;

/// A set of doubted types. Each bit stands for the type at that index in [`Suspects`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Doubts(u64);

impl Doubts {
    pub const NONE: Doubts = Doubts(0);
    /// Every type, for a value that no earlier check has covered.
    pub const ALL: Doubts = Doubts(u64::MAX);

    pub fn with(self, other: Doubts) -> Doubts {
        Doubts(self.0 | other.0)
    }
}

/// The types that one printer has doubted so far.
#[derive(Default)]
pub(super) struct Suspects(Vec<&'static Type>);

impl Suspects {
    #[inline]
    pub fn is_among(&self, ty: &Type, doubts: Doubts) -> bool {
        doubts != Doubts::NONE && doubts.with(self.bit_of(ty)) == doubts
    }

    pub fn add(&mut self, ty: &'static Type, doubts: Doubts) -> Doubts {
        if self.0.len() < LAST && !self.0.contains(&ty) {
            self.0.push(ty);
        }
        doubts.with(self.bit_of(ty))
    }

    fn bit_of(&self, ty: &Type) -> Doubts {
        Doubts(1 << self.0.iter().position(|suspect| *suspect == ty).unwrap_or(LAST))
    }
}

/// The bit shared by all types that are not in [`Suspects`], which holds at most this many.
const LAST: usize = u64::BITS as usize - 1;
