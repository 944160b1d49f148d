//! The walk that compares two values in step. A *pair* is a left value and the corresponding right
//! value.
//!
//! The walk recurses until it finds a mismatch or uses up its stack budget. Each call then saves
//! its position as a `Frame` on the heap while it returns, and `next_halt` later resumes from those
//! frames. So the path to a mismatch is only built when there is a mismatch.

use alloc::boxed::Box;

use super::comparison::{Comparison, Frame, Goal, Positions, State};
use super::{Halt, Mismatch, StackBase};
use crate::error::{Error, ErrorKind};
use crate::ptr::{EMPTY_WINDOW, ElementPairs, EntryPair, EntryPairs, Pair};
use crate::table::{CellKind, Kind, Shape};
use crate::value::Value;

/// Signals that the walk has halted or used up its stack budget. Each caller must save its frame.
struct Paused;

type Flow = Result<(), Paused>;

impl<'g> Comparison<'g> {
    #[cold]
    fn report(&mut self, mismatch: Mismatch<'g>) -> Flow {
        self.halt(Halt::Mismatch(mismatch))
    }

    #[cold]
    fn halt(&mut self, halt: Halt<'g>) -> Flow {
        self.found = Some(halt);
        Err(Paused)
    }

    #[inline]
    fn verdict(&mut self, pair: &Pair<'g>, equal: bool) -> Flow {
        if equal {
            Ok(())
        } else {
            self.report(Mismatch::Differ(Value(pair.left()), Value(pair.right())))
        }
    }

    #[cold]
    fn unknown(&mut self, pair: &Pair<'g>, error: Error) -> Flow {
        self.report(Mismatch::Unknown(Value(pair.left()), Value(pair.right()), error))
    }

    #[cold]
    fn refuse(&mut self, pair: &Pair<'g>, why: &'static str) -> Flow {
        self.unknown(pair, pair.left().site().refuse(self.op(), ErrorKind::NotComparable, why))
    }

    /// Saves a frame while the recursion unwinds. A frame with no parts left (`is_finished`) is
    /// saved only if the caller wants the paths to mismatches.
    #[cold]
    fn save(&mut self, pair: &Pair<'g>, state: State<'g>, is_finished: bool) -> Flow {
        if self.goal == Goal::All || !is_finished {
            self.frames.push(Frame { pair: *pair, state });
        }
        Err(Paused)
    }

    /// Whether parts may be skipped when the fast comparison in `ptr/plain.rs` finds them equal.
    /// They may not if some type has a custom comparison, or for Go's `==`, which does not look
    /// inside a box or a list.
    #[inline]
    fn skips_plain(&self) -> bool {
        self.stops.types.is_empty() && self.goal != Goal::Equal
    }

    /// Compares two values of one type.
    fn compare(&mut self, pair: &Pair<'g>) -> Flow {
        let (left, right) = (pair.left(), pair.right());
        if self.base.is_exhausted() {
            self.start = Some(*pair);
            return Err(Paused);
        } else if !self.stops.types.is_empty() && self.stops.types.contains(&left.ty().id()) {
            return self.halt(Halt::Custom(*pair));
        } else if left.is_unaligned()
            || right.is_unaligned()
            || left.ty().kind() != right.ty().kind()
        {
            return self.irregular(pair);
        }
        let trusts_own_eq = left.ty().has_trusted_debug() && self.stops.types.is_empty();
        if trusts_own_eq && self.goal != Goal::Equal && pair.own_eq() == Some(true) {
            return Ok(());
        }
        match left.ty().shape {
            Shape::Record(_) | Shape::Enum(_) => self.fields(pair, 0),
            Shape::Option(_) => self.contents(pair),
            Shape::Array { .. } => self.list(pair),
            Shape::Leaf | Shape::Address(_) => self.leaves(pair),
            _ => self.container(pair),
        }
    }

    /// Compares a pair in which a side is misaligned, or whose sides have different kinds.
    #[cold]
    fn irregular(&mut self, pair: &Pair<'g>) -> Flow {
        if let Some(equal) = pair.equal_scalars() {
            return self.verdict(pair, equal);
        } else if pair.left().ty().kind() != pair.right().ty().kind() {
            // A type can have two tables, of which only one describes the type's parts.
            return self.refuse(pair, "only one side reflects");
        }
        match pair.aligned(self.op()) {
            Ok(aligned) => self.compare(&aligned),
            Err(error) => self.unknown(pair, error),
        }
    }

    fn leaves(&mut self, pair: &Pair<'g>) -> Flow {
        let (left, right) = (pair.left(), pair.right());
        let by_address = || Some(left.held_address()? == right.held_address()?);
        match pair.equal_scalars().or_else(|| pair.own_eq()).or_else(by_address) {
            Some(equal) => self.verdict(pair, equal),
            None => self.refuse(pair, "it is a leaf without `PartialEq`"),
        }
    }

    #[inline(never)]
    fn container(&mut self, pair: &Pair<'g>) -> Flow {
        let (left, right, is_shallow) = (pair.left(), pair.right(), self.goal == Goal::Equal);
        match left.ty().kind() {
            Kind::Pointer if is_shallow && left.ty().unsized_target().kind() != Kind::String => {
                self.verdict(pair, Value(left).pointer().ok() == Value(right).pointer().ok())
            }
            Kind::Pointer | Kind::Interface => self.contents(pair),
            _ if is_shallow => self.refuse(pair, "it is not comparable; use `deep_equal`"),
            Kind::Func => self.verdict(pair, false),
            _ if left.is(&right) && !self.stops.repeats => Ok(()),
            Kind::Slice => self.list(pair),
            Kind::Map | Kind::Set => self.map(pair),
            Kind::Cell
                if self.stops.locks
                    && matches!(
                        left.ty().cell_kind(),
                        Some(CellKind::Mutex | CellKind::RwLock)
                    )
                    && !left.is(&self.root.left()) =>
            {
                self.halt(Halt::Locks(*pair))
            }
            Kind::Cell => self.contents(pair),
            _ => self.refuse(pair, "channels cannot be compared"),
        }
    }

    #[inline(never)]
    fn fields(&mut self, pair: &Pair<'g>, mut index: usize) -> Flow {
        let mut windows = [EMPTY_WINDOW; 2];
        let Some(fields) = &mut pair.fields(&mut windows) else {
            return self.mismatched_records(pair);
        };
        let len = fields.record().num_field();
        loop {
            index = if self.skips_plain() { fields.skip_equal(index) } else { index };
            if index == len {
                return Ok(());
            } else if self.compare(&fields.at(index)).is_err() {
                return self.save(pair, State::Field(index), index + 1 == len);
            }
            index += 1;
        }
    }

    /// Handles two records whose fields cannot be paired, usually because the variants differ.
    #[cold]
    fn mismatched_records(&mut self, pair: &Pair<'g>) -> Flow {
        let [ours, theirs] = [pair.left(), pair.right()]
            .map(|side| side.variant(self.op()).ok().map(|variant| variant.name()));
        if ours == theirs {
            self.refuse(pair, "the two sides are described differently")
        } else {
            self.verdict(pair, false)
        }
    }

    #[inline(never)]
    fn list(&mut self, pair: &Pair<'g>) -> Flow {
        let Some(lists) = pair.elements() else { return self.verdict(pair, false) };
        let [left, right] = lists.sides();
        match left.memory().zip(right.memory()) {
            Some((left, right)) if left == right => Ok(()),
            memory if self.goal != Goal::All && (memory.is_some() || left.len() != right.len()) => {
                self.verdict(pair, false)
            }
            _ => self.by_position(pair, &lists, 0),
        }
    }

    fn by_position(&mut self, pair: &Pair<'g>, lists: &ElementPairs<'g>, first: usize) -> Flow {
        let [left, right] = lists.sides().map(|side| side.len());
        let (mut index, is_plain) = (first, self.skips_plain());
        loop {
            index = if is_plain { lists.skip_equal(index) } else { index };
            if index >= left.max(right) {
                return Ok(());
            }
            let positions = ((index < left).then_some(index), (index < right).then_some(index));
            if self.element(lists, positions).is_err() {
                return self.save(pair, State::Element(positions, None), index + 1 == left);
            }
            index += 1;
        }
    }

    #[inline]
    fn element(&mut self, lists: &ElementPairs<'g>, (left, right): Positions) -> Flow {
        if let Some(pair) = left.zip(right).and_then(|(left, right)| lists.get(left, right)) {
            return self.compare(&pair);
        }
        let [ours, theirs] = lists.sides();
        match (left.and_then(|at| ours.get(at)), right.and_then(|at| theirs.get(at))) {
            (Some(removed), _) => self.report(Mismatch::Removed(Value(removed))),
            (_, Some(added)) => self.report(Mismatch::Added(Value(added))),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn map(&mut self, pair: &Pair<'g>) -> Flow {
        match pair.entries(self.op()) {
            Ok(entries) if self.goal != Goal::All && entries.lens()[0] != entries.lens()[1] => {
                self.verdict(pair, false)
            }
            Ok(entries) => self.entries(pair, entries),
            Err(error) => self.unknown(pair, error),
        }
    }

    fn entries(&mut self, pair: &Pair<'g>, mut entries: EntryPairs<'g>) -> Flow {
        loop {
            let (key, position, entry) = match entries.next(self.op()) {
                Ok(Some(next)) => next,
                Ok(None) => return Ok(()),
                Err(error) => return self.unknown(pair, error),
            };
            let flow = match entry {
                EntryPair::Both(values) => self.compare(&values),
                EntryPair::Left(value) => self.report(Mismatch::Removed(Value(value))),
                EntryPair::Right(value) => self.report(Mismatch::Added(Value(value))),
            };
            if flow.is_err() {
                return self.save(pair, State::Entry(Box::new((entries, key, position))), false);
            }
        }
    }

    #[inline(never)]
    fn contents(&mut self, pair: &Pair<'g>) -> Flow {
        let targets = match pair.contents(self.op()) {
            Ok(Ok(targets)) => targets,
            Ok(Err(both_are_nil)) => return self.verdict(pair, both_are_nil),
            Err(error) => return self.unknown(pair, error),
        };
        let (left, right) = (targets.left(), targets.right());
        let ty = pair.left().ty();
        if self.goal != Goal::Equal
            && ty.kind() != Kind::Option
            && left.is(&right)
            && !self.stops.repeats
        {
            return Ok(());
        } else if ty.shares_target()
            && (targets.identities() == self.root.identities() || self.seen.meet(&targets))
        {
            return if self.stops.repeats { self.halt(Halt::Again(*pair)) } else { Ok(()) };
        }
        let flow = if left.ty() == right.ty() {
            self.compare(&targets)
        } else {
            self.verdict(&targets, false)
        };
        flow.or_else(|Paused| self.save(pair, State::Content { is_repeated: false }, true))
    }

    /// Continues a saved frame, starting after the part at which it was saved.
    fn resume(&mut self, Frame { pair, state }: Frame<'g>) -> Flow {
        match (state, pair.elements()) {
            (State::Field(index), _) => self.fields(&pair, index + 1),
            (State::Element((left, right), None), Some(lists)) => {
                self.by_position(&pair, &lists, left.or(right).map_or(0, |index| index + 1))
            }
            (State::Element(_, Some(mut rest)), Some(lists)) => {
                match rest.find(|&positions| self.element(&lists, positions).is_err()) {
                    Some(positions) => {
                        self.save(&pair, State::Element(positions, Some(rest)), false)
                    }
                    None => Ok(()),
                }
            }
            (State::Entry(entry), _) => self.entries(&pair, entry.0),
            (state @ State::Content { is_repeated: true }, _) => {
                self.forget(&Frame { pair, state });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Runs the comparison until it next halts. Returns `None` when everything has been compared.
    pub(crate) fn next_halt(&mut self) -> Option<Halt<'g>> {
        (self.common_depth, self.base) = (self.frames.len(), StackBase::here());
        while self.found.is_none() {
            let (start, outer) = (self.start.take(), self.frames.len());
            let (outer, _) = match start {
                Some(pair) if pair.left().ty() != pair.right().ty() => {
                    (outer, self.verdict(&pair, false))
                }
                Some(pair) => (outer, self.compare(&pair)),
                None => self.frames.pop().map(|frame| (outer - 1, self.resume(frame)))?,
            };
            // The frames saved themselves innermost first.
            self.frames[outer..].reverse();
            self.common_depth = self.common_depth.min(outer);
        }
        self.found.take()
    }
}
