//! Records the pairs of shared pointers' targets that a comparison has reached. A pair that is
//! reached again is assumed to be equal. This ends cycles, and compares shared data only once.
//!
//! A *trial* is a nested comparison that only asks whether two values are equal. If they are not,
//! the pairs that it recorded are removed again.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::ptr::{Identity, Pair};

/// The identities of the targets of two shared pointers, left and right.
pub(crate) type Targets = [Identity; 2];

impl Pair<'_> {
    #[inline]
    pub(crate) fn identities(&self) -> Targets {
        [self.left().identity(), self.right().identity()]
    }
}

#[derive(Default)]
pub(crate) struct Seen {
    pub pairs: BTreeSet<Targets>,
    /// The root pair of the outermost comparison. It is set when a nested comparison starts.
    pub root: Option<Targets>,
    /// The pairs recorded since the outermost trial began, or `None` outside a trial.
    added: Option<Vec<Targets>>,
}

/// The length of `Seen::added` when a trial began, or `None` for the outermost trial.
pub(crate) struct Trial(Option<usize>);

impl Seen {
    /// Records the pair, and returns whether it had been recorded before.
    pub(super) fn meet(&mut self, targets: &Pair<'_>) -> bool {
        let (left, pair) = (targets.left(), targets.identities());
        let is_leaf = left.scalar().is_some();
        // Comparing a small leaf again is quicker than remembering it.
        if is_leaf && left.as_str().is_none_or(|text| text.len() < 1024) {
            return false;
        }
        let is_known = self.root == Some(pair) || !self.pairs.insert(pair);
        // Comparing leaves needs no assumptions, so they stay recorded even if the trial fails.
        if let (Some(added), false) = (&mut self.added, is_known || is_leaf) {
            added.push(pair);
        }
        is_known
    }

    pub fn begin(&mut self) -> Trial {
        let trial = Trial(self.added.as_ref().map(Vec::len));
        self.added.get_or_insert_default();
        trial
    }

    /// Ends a trial. If it failed, its pairs are forgotten, because they may have seemed equal only
    /// under the assumption that an enclosing pair was equal.
    pub fn end(&mut self, Trial(before): Trial, is_equal: bool) {
        if let (Some(added), false) = (&mut self.added, is_equal) {
            added.drain(before.unwrap_or(0)..).for_each(|pair| _ = self.pairs.remove(&pair));
        }
        self.added.take_if(|_| before.is_none());
    }
}
