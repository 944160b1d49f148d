//! The pairs of shared targets that a comparison has met. It takes one that it meets again for equal,
//! which ends cycles and visits what is shared once.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use crate::ptr::{Identity, Pair};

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
    /// The outermost pair, once there is a comparison inside its own.
    pub root: Option<Targets>,
    /// What has been added since the outermost trial began.
    added: Option<Vec<Targets>>,
}

/// A state to go back to.
pub(crate) struct Trial(Option<usize>);

impl Seen {
    /// Notes the pair, and says whether it was there.
    pub(super) fn meet(&mut self, targets: &Pair<'_>) -> bool {
        let (left, pair) = (targets.left(), targets.identities());
        let is_leaf = left.scalar().is_some();
        // Comparing a small leaf again is quicker than remembering it.
        if is_leaf && left.as_str().is_none_or(|text| text.len() < 1024) {
            return false;
        }
        let is_known = self.root == Some(pair) || !self.pairs.insert(pair);
        // An equal leaf is equal whatever becomes of the trial.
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

    /// What a failed trial met may have been equal only by a wrong assumption.
    pub fn end(&mut self, Trial(before): Trial, is_equal: bool) {
        if let (Some(added), false) = (&mut self.added, is_equal) {
            added.drain(before.unwrap_or(0)..).for_each(|pair| _ = self.pairs.remove(&pair));
        }
        self.added.take_if(|_| before.is_none());
    }
}
