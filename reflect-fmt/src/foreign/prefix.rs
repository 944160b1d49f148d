//! Lets a diff check only the start of a `Debug` text that repeats shared targets many times.
//!
//! A `Debug` prints the target of an `Rc` or another shared pointer once for each pointer, so its
//! text can be quadratic in the size of the value. A matching prefix proves nothing about the rest
//! of the text, but it does prove that the parts printed wholly within it are not masked. That is
//! enough to show a difference in those parts.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use reflect_core::visit::Identity;
use reflect_core::{Field, Node, PointerKind, Scalar, Value, Visitor};

/// The parts of a value that its `Debug` has been seen to print in full.
pub(crate) type Shown = BTreeSet<Identity>;

/// The state of a check that stops early.
#[derive(Default)]
pub(super) struct Prefix {
    /// How many bytes of text to read.
    pub len: usize,
    /// The values whose text has begun and not yet ended, outermost first.
    pub begun: Vec<Identity>,
    pub shown: Shown,
}

/// Returns how many bytes of the value's `Debug` text to check, or `None` unless most of that text
/// would be repeats.
pub(super) fn prefix_len(value: Value<'_>) -> Option<usize> {
    let mut size = TextSize::default();
    value.walk(&mut size);
    let len = size.distinct.saturating_mul(4).max(32 << 10);
    (size.repeated / 4 > len).then_some(len)
}

/// Estimates the length of a value's `Debug` text, visiting each shared target only once.
#[derive(Default)]
struct TextSize {
    distinct: usize,
    repeated: usize,
    targets: BTreeMap<Identity, usize>,
}

impl TextSize {
    fn total(&self) -> usize {
        self.distinct.saturating_add(self.repeated)
    }
}

impl Visitor for TextSize {
    /// For a shared pointer, its target and the total length before that target was entered.
    type Level = Option<(Identity, usize)>;

    const OPENS_POINTERS: bool = true;

    fn scalar(&mut self, scalar: Scalar<'_>, _: &Value<'_>) {
        if let Scalar::String(text) = scalar {
            self.distinct += text.len();
        }
    }

    fn open(&mut self, _: Node, value: &Value<'_>) -> Option<Self::Level> {
        let target = match value.ty().pointer_kind() {
            Some(PointerKind::Weak) => return None,
            Some(PointerKind::Shared) => value.elem().ok()?,
            _ => return Some(None),
        };
        if target.string().is_ok_and(|text| text.len() < 256) {
            return Some(None);
        }
        let Some(&size) = self.targets.get(&target.identity()) else {
            return Some(Some((target.identity(), self.total())));
        };
        self.repeated = self.repeated.saturating_add(size);
        None
    }

    fn part(&mut self, _: &mut Self::Level, _: usize, field: Option<Field>) -> bool {
        self.distinct += 16 + field.map_or(0, |field| field.name().len());
        true
    }

    fn close(&mut self, level: Self::Level, _: &Value<'_>) {
        let total = self.total();
        self.targets.extend(level.map(|(target, before)| (target, total - before)));
    }
}
