//! Finding cycles. Only a shared pointer can close one, so only the root and the targets of such
//! pointers are remembered.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::ptr::{Identity, Ref};
use crate::table::{CellKind, Type};

/// So many of the outermost targets are searched one by one.
const SCANNED: usize = 24;

/// Where a cycle leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// How many values were open when the walk last met this one.
    pub depth: usize,
    /// Whether a `Mutex` was locked since then, so that going round again would end there.
    pub crosses_lock: bool,
}

#[derive(Clone, Copy)]
struct Ancestor {
    value: Identity,
    depth: usize,
    /// How many mutexes were held when it was met.
    locks: usize,
    /// The position in `deep` that it took the place of.
    earlier: Option<usize>,
}

pub(super) struct Ancestors {
    root: Identity,
    locks: usize,
    /// Made when the first is met, which most walks never do.
    targets: Option<alloc::boxed::Box<Targets>>,
}

#[derive(Default)]
struct Targets {
    all: Vec<Ancestor>,
    /// The latest position of each that is not scanned. A walk that goes round a cycle meets one again.
    deep: BTreeMap<Identity, usize>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    targets: usize,
    locks: usize,
}

impl Ancestors {
    #[inline(always)]
    pub fn new(root: &Ref<'_>) -> Ancestors {
        Ancestors { root: root.identity(), locks: 0, targets: None }
    }

    /// Moves the state out, for a walk that goes on elsewhere.
    pub fn take(&mut self) -> Ancestors {
        Ancestors { targets: self.targets.take(), ..*self }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            targets: self.targets.as_ref().map_or(0, |targets| targets.all.len()),
            locks: self.locks,
        }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        self.locks = checkpoint.locks;
        let Some(targets) = &mut self.targets else { return };
        while targets.all.len() > checkpoint.targets.max(SCANNED)
            && let Some(last) = targets.all.pop()
        {
            match last.earlier {
                Some(at) => targets.deep.insert(last.value, at),
                None => targets.deep.remove(&last.value),
            };
        }
        targets.all.truncate(checkpoint.targets);
    }

    /// Notes the step from a value of type `parent` to its only part, under `depth` open values.
    pub fn step(&mut self, parent: &Type, part: &Ref<'_>, depth: usize) -> Option<Cycle> {
        self.locks += usize::from(parent.cell_kind() == Some(CellKind::Mutex));
        if !parent.shares_target() || part.ty().kind().is_basic() {
            return None;
        }
        let (value, Targets { all, deep }) =
            (part.identity(), &mut **self.targets.get_or_insert_default());
        let earlier = (all.len() >= SCANNED).then(|| deep.insert(value, all.len())).flatten();
        let new = Ancestor { value, depth, locks: self.locks, earlier };
        let root = Ancestor { value: self.root, depth: 0, locks: 0, earlier: None };
        let scanned = all[..all.len().min(SCANNED)].iter().rev().chain([&root]);
        let found =
            earlier.map(|at| all[at]).or_else(|| scanned.copied().find(|old| old.value == value));
        all.push(new);
        found.map(|old| Cycle { depth: old.depth, crosses_lock: old.locks < new.locks })
    }
}
