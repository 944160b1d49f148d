//! Locks and atomics, which may change between a foreign `Debug`'s reading and ours.
//!
//! A text that is not ours is then either out of date or a mask. Only evidence that it follows the
//! cell counts for the first.

use core::fmt::{self, Write};

use reflect_core::__printers::PrintedType as _;
use reflect_core::visit::Identity;
use reflect_core::{CellKind, Type, Value};

use crate::debug::debug;

/// How many times a `Debug` is called for that evidence.
pub(super) const READINGS: usize = 40;

/// Our reading of a cell.
#[derive(Clone, Copy)]
pub(super) struct Ours {
    identity: Identity,
    ty: &'static Type,
    text: Digest,
    number: Option<i128>,
}

/// Their reading of a cell, which was not ours.
#[derive(Clone, Copy)]
pub(super) struct Mismatch {
    ours: Ours,
    text: Digest,
    number: Option<i128>,
    /// The type to blame if it is a mask.
    pub owner: &'static Type,
}

impl Ours {
    pub fn of(cell: &Value<'_>) -> Ours {
        let (mut text, mut number) = (Digest::EMPTY, None);
        if cell.ty().cell_kind() == Some(CellKind::Atomic) {
            let shown = alloc::format!("{:?}", debug(cell));
            (text, number) = (Digest::of(shown.as_bytes()), parse(&shown));
        } else {
            _ = write!(text, "{:?}", debug(cell));
        }
        Ours { identity: cell.identity(), ty: cell.ty(), text, number }
    }

    pub fn len(&self) -> usize {
        self.text.len
    }

    pub fn is(&self, theirs: &[u8]) -> bool {
        self.text == Digest::of(theirs)
    }

    /// `None` if their text has not even the form that the cell's own `Debug` gives.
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

    /// Whether it shows, with the reading before it, that their text follows the cell.
    pub fn follows_since(&self, earlier: &Mismatch) -> bool {
        match (earlier.ours.number, self.number, self.ours.number) {
            (Some(before), Some(theirs), Some(after)) => {
                (before.min(after)..=before.max(after)).contains(&theirs)
            }
            // A once cell soon holds still.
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

/// A text's length and FNV-1a hash, so that a large one need not be kept.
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
