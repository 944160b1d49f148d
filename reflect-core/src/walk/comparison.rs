//! Where a walk over two values stands, and how its caller reads and steers it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use super::{Halt, Level, Mismatch, Part, Seen, StackBase, Targets};
use crate::error::Op;
use crate::ptr::{EntryPairs, Guards, Pair, Ref, Sides};
use crate::value::Value;

/// The places where two values do not match, in order, by the rules of
/// [`deep_equal`](crate::deep_equal). What differs in a shared target comes once. Elements are
/// paired by position; [`Differences`](crate::Differences) aligns them, and takes options.
///
/// ```
/// use reflect_core::{Comparison, Guards, Mismatch, Part, Sides};
///
/// let (left, right, guards) = ((1, [2, 3]), (1, [2, 4]), Guards::default());
/// let mut comparison = Comparison::new(&guards, Sides::new(&left, &right));
/// let Some(Mismatch::Differ(old, new)) = comparison.next() else { panic!() };
/// assert_eq!((old.int()?, new.int()?), (3, 4));
/// assert!(matches!(comparison.level(1).part, Part::Element(Some(1), Some(1))));
/// assert!(comparison.next().is_none());
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Comparison<'g> {
    pub(crate) root: Pair<'g>,
    /// The pair to compare before the frames go on.
    pub(super) start: Option<Pair<'g>>,
    /// The pairs that are open, outermost first.
    pub(super) frames: Vec<Frame<'g>>,
    /// How many of them have not moved since the mismatch before this one.
    pub(super) common_depth: usize,
    pub(crate) seen: Seen,
    pub(super) found: Option<Halt<'g>>,
    pub(crate) goal: Goal,
    pub(crate) stops: Stops<'g>,
    /// Of the call to `next` that is running.
    pub(super) base: StackBase,
}

/// Where a comparison gives a [`Halt`] that is no mismatch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stops<'g> {
    pub types: &'g [TypeId],
    /// Other than the outermost pair.
    pub locks: bool,
    /// Then it also goes into a target that both sides share, to meet every pointer.
    pub repeats: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// Each mismatch, with the way to it.
    All,
    /// Only whether there is one.
    DeepEqual,
    /// The same, by the rules of Go's `==`.
    Equal,
}

/// The position of an element on each side.
pub(crate) type Positions = (Option<usize>, Option<usize>);

pub(super) struct Frame<'g> {
    pub pair: Pair<'g>,
    pub state: State<'g>,
}

/// The part that a frame is at.
pub(super) enum State<'g> {
    Field(usize),
    /// With the pairs to come, once the elements are not paired by position.
    Element(Positions, Option<Box<dyn Iterator<Item = Positions> + 'g>>),
    Entry(Box<(EntryPairs<'g>, Ref<'g>, usize)>),
    Content {
        is_repeated: bool,
    },
}

impl<'a> Sides<'a> {
    /// Two handles. Values of different types differ.
    #[inline]
    pub fn of_values(left: Value<'a>, right: Value<'a>) -> Sides<'a> {
        Sides::of_places(left.0, right.0)
    }
}

impl<'g> Comparison<'g> {
    /// Compares two values, and gives `then` an iterator over their mismatches. The cells that the comparison
    /// enters stay entered until `then` returns.
    ///
    /// ```
    /// use reflect_core::{Comparison, value_of};
    ///
    /// let count = Comparison::run(value_of(&[1, 2, 3]), value_of(&[1, 0, 0]), |mismatches| mismatches.count());
    /// assert_eq!(count, 2);
    /// ```
    pub fn run<T>(
        left: Value<'_>,
        right: Value<'_>,
        then: impl FnOnce(&mut Comparison<'_>) -> T,
    ) -> T {
        then(&mut Comparison::new(&Guards::default(), Sides::of_values(left, right)))
    }

    /// Starts before the first mismatch. The cells that it enters stay entered in `guards`.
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

    /// How many pairs the last mismatch lies inside of.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// How many of those, from the outermost, were at the same part for the mismatch before it. The
    /// next one is the same pair as it was then, at a later part.
    pub(crate) fn common_depth(&self) -> usize {
        self.common_depth
    }

    /// One of those pairs; the outermost is at depth zero. Panics if there is none so deep.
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

    /// Leaves out what is left of the pair at this depth, and goes on after it.
    pub fn abandon(&mut self, depth: usize) {
        for frame in self.frames.split_off(depth.min(self.frames.len())) {
            self.forget(&frame);
        }
    }

    /// Has each shared target that is open now compared again, where another way leads to it after
    /// it has ended. That suits a caller that has passed over a mismatch because of the way to it.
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

    /// The targets of the pair at this depth, if it is of shared pointers.
    pub(crate) fn shared_targets_at(&self, depth: usize) -> Option<Targets> {
        self.shared_targets(self.frames.get(depth)?)
    }

    pub(crate) fn pair_at(&self, depth: usize) -> Pair<'g> {
        self.frames[depth].pair
    }

    /// Hands what it has seen to a comparison of some pair under this one.
    pub(crate) fn lend_seen(&mut self) -> Seen {
        self.seen.root.get_or_insert(self.root.identities());
        core::mem::take(&mut self.seen)
    }

    /// Says which elements to compare next in the lists at this depth, after the part that they are
    /// at. `None` on one side makes the other element added or removed.
    pub(crate) fn pair_elements(
        &mut self,
        depth: usize,
        pairs: impl Iterator<Item = (Option<usize>, Option<usize>)> + 'g,
    ) {
        if let Some(Frame { state: State::Element(_, rest), .. }) = self.frames.get_mut(depth) {
            *rest = Some(Box::new(pairs));
        }
    }

    /// Starts with these elements of the outermost pair, which is of lists.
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
