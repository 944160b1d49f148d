//! Checks the text of locks and atomics, which may change after a foreign `Debug` has printed them.
//!
//! When the impl's text for such a cell differs from our own reading, the text is either out of
//! date or a mask. It is treated as a mask unless repeated calls show that it tracks the cell's
//! content.

use core::fmt::{self, Write};

use reflect_core::__printers::PrintedType as _;
use reflect_core::visit::Identity;
use reflect_core::{CellKind, Type, Value};

use crate::debug::debug;

/// The most times that a `Debug` is called to find out whether its text tracks a cell.
pub(super) const READINGS: usize = 40;

/// A cell's content as this crate printed it.
#[derive(Clone, Copy)]
pub(super) struct OurReading {
    identity: Identity,
    ty: &'static Type,
    text: Digest,
    number: Option<i128>,
}

/// A foreign `Debug`'s text for a cell, which differed from our reading.
#[derive(Clone, Copy)]
pub(super) struct Mismatch {
    ours: OurReading,
    text: Digest,
    number: Option<i128>,
    /// The type to blame if the text turns out to be a mask.
    pub owner: &'static Type,
}

impl OurReading {
    pub fn of(cell: &Value<'_>) -> OurReading {
        let (mut text, mut number) = (Digest::EMPTY, None);
        if cell.ty().cell_kind() == Some(CellKind::Atomic) {
            let shown = alloc::format!("{:?}", debug(cell));
            (text, number) = (Digest::of(shown.as_bytes()), parse(&shown));
        } else {
            _ = write!(text, "{:?}", debug(cell));
        }
        OurReading { identity: cell.identity(), ty: cell.ty(), text, number }
    }

    pub fn len(&self) -> usize {
        self.text.len
    }

    pub fn is(&self, theirs: &[u8]) -> bool {
        self.text == Digest::of(theirs)
    }

    /// Records that the foreign text `theirs` differs from this reading. Returns `None` if that
    /// text is not even in the format of the cell's own `Debug`, and so must be a mask.
    pub fn against(self, theirs: &str, owner: &'static Type) -> Option<Mismatch> {
        let (number, body) = (parse(theirs), theirs.strip_prefix(self.ty.name()).unwrap_or(""));
        let has_form = match self.ty.cell_kind() {
            Some(CellKind::Atomic) => number.is_some(),
            Some(CellKind::Once) => body.starts_with('('),
            _ => {
                body.starts_with(" { data: ")
                    && (!self.ty.can_be_poisoned() || body.ends_with("e, .. }"))
            }
        };
        has_form.then_some(Mismatch {
            ours: self,
            text: Digest::of(theirs.as_bytes()),
            number,
            owner,
        })
    }
}

impl Mismatch {
    pub fn cell(&self) -> Identity {
        self.ours.identity
    }

    /// Whether this mismatch and an earlier one show that the foreign text tracks the cell. An
    /// atomic's number must lie between our two readings, and a lock's text must have changed.
    pub fn tracks_cell_since(&self, earlier: &Mismatch) -> bool {
        match (earlier.ours.number, self.number, self.ours.number) {
            (Some(before), Some(theirs), Some(after)) => {
                (before.min(after)..=before.max(after)).contains(&theirs)
            }
            // A once cell soon stops changing, so a later reading of it must match exactly.
            _ => self.ours.ty.cell_kind() != Some(CellKind::Once) && self.text != earlier.text,
        }
    }
}

fn parse(atomic: &str) -> Option<i128> {
    match atomic.strip_prefix("0x") {
        Some(address) => i128::from_str_radix(address, 16).ok(),
        None => atomic.parse().ok().or_else(|| atomic.parse::<bool>().ok().map(i128::from)),
    }
}

/// The length and FNV-1a hash of a text, which are stored in place of the possibly large text.
#[derive(Clone, Copy, PartialEq)]
struct Digest {
    len: usize,
    hash: u64,
}

impl Digest {
    const EMPTY: Digest = Digest { len: 0, hash: 0xcbf2_9ce4_8422_2325 };

    fn of(text: &[u8]) -> Digest {
        Digest::EMPTY.then(text)
    }

    fn then(self, text: &[u8]) -> Digest {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Digest { len: self.len + text.len(), hash: text.iter().fold(self.hash, step) }
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        *self = self.then(text.as_bytes());
        Ok(())
    }
}
