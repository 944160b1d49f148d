//! Cycle detection for the walk over one value.
//!
//! An *ancestor* is a value on the path from the root to the current value. Only a shared pointer
//! can lead back to an ancestor, so only the root and the targets of shared pointers are recorded.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::ptr::{Identity, Ref};
use crate::table::{CellKind, Type};

/// The number of outermost ancestors that are searched linearly. Deeper ones are indexed in a map.
const SCANNED: usize = 24;

/// Describes a pointer that leads back to a value which the walk is still inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The number of values that were open when the walk last reached the pointer's target.
    pub depth: usize,
    /// Whether the walk has locked a `Mutex` since then. If so, following the cycle again would
    /// stop at that lock.
    pub crosses_lock: bool,
}

#[derive(Clone, Copy)]
struct Ancestor {
    value: Identity,
    depth: usize,
    /// The number of mutexes that the walk held when it reached this value.
    locks: usize,
    /// The entry of `Targets::deep` that this ancestor replaced, to be put back when it is popped.
    earlier: Option<usize>,
}

pub(super) struct Ancestors {
    root: Identity,
    locks: usize,
    /// Allocated at the first shared pointer, because most walks never reach one.
    targets: Option<alloc::boxed::Box<Targets>>,
}

#[derive(Default)]
struct Targets {
    all: Vec<Ancestor>,
    /// The latest index in `all` of each ancestor after the first `SCANNED`. A value can be in
    /// `all` more than once if the walk follows a cycle.
    deep: BTreeMap<Identity, usize>,
}

/// A saved state that `Ancestors::restore` returns to.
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

    /// Moves the state out, to pass it between the recursive walk and a `Cursor`.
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

    /// Records a step from a value of type `parent` to `part`, while `depth` values are open.
    /// Returns the cycle if `parent` is a shared pointer and `part` is already an ancestor.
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
