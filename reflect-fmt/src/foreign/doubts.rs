//! Which types have a `Debug` that is yet to be checked, inside a value that was checked.

use alloc::vec::Vec;

use reflect_core::Type;

/// A set of types, by their place in a [`Suspects`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Doubts(u64);

impl Doubts {
    pub const NONE: Doubts = Doubts(0);
    /// Where nothing is known.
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
        doubts != Doubts::NONE && doubts.with(self.only(ty)) == doubts
    }

    pub fn add(&mut self, ty: &'static Type, doubts: Doubts) -> Doubts {
        if self.0.len() < LAST && !self.0.contains(&ty) {
            self.0.push(ty);
        }
        doubts.with(self.only(ty))
    }

    fn only(&self, ty: &Type) -> Doubts {
        Doubts(1 << self.0.iter().position(|suspect| *suspect == ty).unwrap_or(LAST))
    }
}

/// The place that all other types share.
const LAST: usize = u64::BITS as usize - 1;
