//! The state of a [`Comparison`], and the methods that inspect and steer it. The walk itself is in
//! `pairs.rs`. A *pair* is a left value and the corresponding right value, and a *frame* is a saved
//! position inside a pair.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use super::{Halt, Level, Mismatch, Part, Seen, StackBase, Targets};
use crate::error::Op;
use crate::ptr::{EntryPairs, Guards, Pair, Ref, Sides};
use crate::value::Value;

/// An iterator over the mismatches between two values, in order, by the rules of
/// [`deep_equal`](crate::deep_equal). Start one with [`Comparison::run`].
///
/// A mismatch behind shared pointers is reported once, however many paths lead to it. List elements
/// are compared by index. To detect insertions and removals, or to set options, use
/// [`Differences`](crate::Differences).
///
/// ```
/// use reflect_core::{Comparison, Mismatch, Part, value_of};
///
/// let (left, right) = ((1, [2, 3]), (1, [2, 4]));
/// Comparison::run(value_of(&left), value_of(&right), |comparison| {
///     let Some(Mismatch::Differ(old, new)) = comparison.next() else { panic!() };
///     assert_eq!((old.int()?, new.int()?), (3, 4));
///     assert!(matches!(comparison.level(1).part, Part::Element(Some(1), Some(1))));
///     assert!(comparison.next().is_none());
///     Ok::<(), reflect_core::Error>(())
/// })?;
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Comparison<'g> {
    pub(crate) root: Pair<'g>,
    /// A pair to compare before any saved frame is resumed.
    pub(super) start: Option<Pair<'g>>,
    /// The pairs that contain the current position, outermost first.
    pub(super) frames: Vec<Frame<'g>>,
    /// The length of the path prefix that this halt shares with the previous one.
    pub(super) common_depth: usize,
    pub(crate) seen: Seen,
    pub(super) found: Option<Halt<'g>>,
    pub(crate) goal: Goal,
    pub(crate) stops: Stops<'g>,
    /// The stack address at which the current call to `next_halt` began.
    pub(super) base: StackBase,
}

/// The places, other than mismatches, at which a comparison returns a [`Halt`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Stops<'g> {
    /// Halt at values of these types, which the caller compares by itself.
    pub types: &'g [TypeId],
    /// Halt at each pair of locks, except the root pair.
    pub locks: bool,
    /// Halt at pointers whose targets were reached before. The comparison then also enters a target
    /// that both sides share, so that it reaches every pointer.
    pub repeats: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// Find every mismatch, and the path to it.
    All,
    /// Find only whether there is a mismatch.
    DeepEqual,
    /// Find only whether there is a mismatch, by the rules of Go's `==`.
    Equal,
}

/// The index of an element on the left and on the right, or `None` on a side that lacks it.
pub(crate) type Positions = (Option<usize>, Option<usize>);

pub(super) struct Frame<'g> {
    pub pair: Pair<'g>,
    pub state: State<'g>,
}

/// The part of its pair that a frame is comparing.
pub(super) enum State<'g> {
    Field(usize),
    /// The current elements. The iterator, if present, replaces pairing by index for the rest.
    Element(Positions, Option<Box<dyn Iterator<Item = Positions> + 'g>>),
    /// The remaining entries, and the current entry's key and position.
    Entry(Box<(EntryPairs<'g>, Ref<'g>, usize)>),
    Content {
        /// Whether to forget the targets once they are compared; see `Comparison::compare_again`.
        is_repeated: bool,
    },
}

impl<'a> Sides<'a> {
    /// Pairs two handles for a comparison. Values of different types are unequal.
    #[inline]
    pub fn of_values(left: Value<'a>, right: Value<'a>) -> Sides<'a> {
        Sides::of_places(left.0, right.0)
    }
}

impl<'g> Comparison<'g> {
    /// Compares two values, and calls `then` with an iterator over their mismatches. Each cell or
    /// lock that the comparison reads stays borrowed until `then` returns.
    pub fn run<T>(
        left: Value<'_>,
        right: Value<'_>,
        then: impl FnOnce(&mut Comparison<'_>) -> T,
    ) -> T {
        then(&mut Comparison::new(&Guards::default(), Sides::of_values(left, right)))
    }

    /// Creates a comparison. `guards` keeps the guard of each cell or lock that it reads.
    #[doc(hidden)]
    #[inline]
    pub fn new<'a>(guards: &'g Guards<'a>, sides: Sides<'a>) -> Self {
        Comparison::of(Pair::new(guards, sides))
    }

    #[inline]
    pub(crate) fn of(root: Pair<'g>) -> Self {
        Comparison {
            root,
            start: Some(root),
            frames: Vec::new(),
            common_depth: 0,
            seen: Seen::default(),
            found: None,
            goal: Goal::All,
            stops: Stops::default(),
            base: StackBase(0),
        }
    }

    /// The length of the path to the last mismatch, which is the number of [levels](Self::level)
    /// that contain it.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// The length of the path prefix that the last mismatch shares with the previous one. The level
    /// at this depth has the same two values as before, but a later part.
    pub(crate) fn common_depth(&self) -> usize {
        self.common_depth
    }

    /// Returns one step of the path to the last mismatch. The root is at depth zero.
    ///
    /// # Panics
    /// Panics if `depth` is not less than [`depth()`](Self::depth).
    pub fn level(&self, depth: usize) -> Level<'g> {
        let Frame { pair, state } = &self.frames[depth];
        let part = match state {
            State::Field(index) => {
                pair.left().record().map_or(Part::Content, |record| Part::Field(record.at(*index)))
            }
            State::Element((left, right), _) => Part::Element(*left, *right),
            State::Entry(entry) => Part::Entry(Value(entry.1), entry.2),
            State::Content { .. } => Part::Content,
        };
        Level { left: Value(pair.left()), right: Value(pair.right()), part }
    }

    /// Skips the remaining parts of the two values at this depth. The comparison continues after
    /// them.
    pub fn abandon(&mut self, depth: usize) {
        for frame in self.frames.split_off(depth.min(self.frames.len())) {
            self.forget(&frame);
        }
    }

    /// Marks the shared targets on the current path to be compared again if another path reaches
    /// them later. A caller needs this after ignoring a mismatch because of its path, since the
    /// same mismatch may count on another path.
    pub(crate) fn compare_again(&mut self) {
        for frame in &mut self.frames {
            if let State::Content { is_repeated } = &mut frame.state {
                *is_repeated = true;
            }
        }
    }

    pub(super) fn forget(&mut self, frame: &Frame<'g>) {
        if let Some(targets) = self.shared_targets(frame) {
            self.seen.pairs.remove(&targets);
        }
    }

    fn shared_targets(&self, Frame { pair, .. }: &Frame<'g>) -> Option<Targets> {
        let targets = pair.left().ty().shares_target().then(|| pair.contents(self.op()));
        Some(targets?.ok()?.ok()?.identities())
    }

    /// The targets of the pair at this depth, if it is a pair of shared pointers.
    pub(crate) fn shared_targets_at(&self, depth: usize) -> Option<Targets> {
        self.shared_targets(self.frames.get(depth)?)
    }

    pub(crate) fn pair_at(&self, depth: usize) -> Pair<'g> {
        self.frames[depth].pair
    }

    /// Moves the record of visited targets out, for a nested comparison to use and then put back.
    pub(crate) fn take_seen(&mut self) -> Seen {
        self.seen.root.get_or_insert(self.root.identities());
        core::mem::take(&mut self.seen)
    }

    /// Sets which elements of the lists at this depth are compared after the current ones. If one
    /// side's index is `None`, the other side's element is reported as added or removed.
    pub(crate) fn pair_elements(
        &mut self,
        depth: usize,
        pairs: impl Iterator<Item = (Option<usize>, Option<usize>)> + 'g,
    ) {
        if let Some(Frame { state: State::Element(_, rest), .. }) = self.frames.get_mut(depth) {
            *rest = Some(Box::new(pairs));
        }
    }

    /// Makes a new comparison of two lists compare only these elements.
    pub(crate) fn start_with(&mut self, pairs: impl Iterator<Item = Positions> + 'g) {
        let state = State::Element((None, None), Some(Box::new(pairs)));
        self.frames.extend(self.start.take().map(|pair| Frame { pair, state }));
    }

    pub(super) fn op(&self) -> Op {
        if self.goal == Goal::Equal { &"equal" } else { &"deep_equal" }
    }
}

impl<'g> Iterator for Comparison<'g> {
    type Item = Mismatch<'g>;

    #[inline]
    fn next(&mut self) -> Option<Mismatch<'g>> {
        match self.next_halt()? {
            Halt::Mismatch(mismatch) => Some(mismatch),
            _ => unreachable!("no stop was asked for"),
        }
    }
}

impl fmt::Debug for Comparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison").field("depth", &self.depth()).finish_non_exhaustive()
    }
}
