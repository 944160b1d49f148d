//! Typed paths, as a tree, so that paths with a common start share it.

use alloc::rc::Rc;
use alloc::vec::Vec;

use crate::ptr::Owned;
use crate::table::Record;

/// A path in some [`Ways`]. One is greater than each path that it extends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way(pub usize);

impl Way {
    pub const ROOT: Way = Way(0);
}

/// One step of a way.
pub(crate) enum Turn {
    /// A field of this struct or variant.
    Field(Record, usize),
    /// The position of an element before a patch, and after it.
    Element([usize; 2]),
    Key(Rc<Owned<'static>>),
    /// What a pointer, an option or a cell holds.
    Content,
}

/// For each way but the root: the one that it extends, its length and its last turn.
#[derive(Default)]
pub(crate) struct Ways(Vec<(Way, usize, Turn)>);

impl Ways {
    pub fn add(&mut self, outer: Way, turn: Turn) -> Way {
        self.0.push((outer, self.depth(outer) + 1, turn));
        Way(self.0.len())
    }

    pub fn depth(&self, way: Way) -> usize {
        way.0.checked_sub(1).map_or(0, |index| self.0[index].1)
    }

    /// The way without its last turn, and that turn.
    pub fn split(&self, way: Way) -> Option<(Way, &Turn)> {
        way.0.checked_sub(1).map(|index| (self.0[index].0, &self.0[index].2))
    }

    /// The way and each one that it extends, without the root.
    pub fn upward(&self, way: Way) -> impl Iterator<Item = (Way, &Turn)> {
        let mut next = way;
        core::iter::from_fn(move || {
            let (outer, turn) = self.split(next)?;
            Some((core::mem::replace(&mut next, outer), turn))
        })
    }
}
