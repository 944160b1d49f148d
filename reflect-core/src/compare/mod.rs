//! Differences as data: the walk over a pair, with options and with its lists aligned.
//!
//! The walk alone gives each verdict. Lists are compared by position until they are found to differ,
//! so digests can only choose how a difference is told.

mod align;
mod digest;
mod lists;
mod mistakes;
mod rules;
mod scope;
mod unordered;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use lists::Lists;
pub use mistakes::RuleError;
pub use rules::Rules;
use scope::Scope;

use crate::ptr::{Guards, Pair, Sides};
use crate::table::Kind;
use crate::value::Value;
use crate::walk::{Comparison, Halt, Level, Mismatch, Part, Seen, Stops, Targets};

/// How many locks inside one another are given as [`Mismatch::Locks`]. Each takes some stack.
const MAX_NESTED_LOCKS: usize = 6;

/// A longer list of bytes differs as a whole, as a string does.
const MAX_BYTES_LISTED: usize = 64;

/// The places where two values differ under some [`Rules`], in order. It is a [`Comparison`] that
/// aligns lists, so that one insertion is one difference. A list of over 64 bytes differs as a whole.
///
/// ```
/// use reflect_core::{Differences, Guards, Mismatch, Rules, Sides};
///
/// let (left, right) = ((1, vec!['a', 'c']), (2, vec!['a', 'b', 'c']));
/// let (guards, rules) = (Guards::default(), Rules::new().ignore("0"));
/// let mut differences = Differences::new(&guards, Sides::new(&left, &right), &rules);
/// let Some(Mismatch::Added(added)) = differences.next() else { panic!() };
/// assert_eq!(added.char()?, 'b');
/// assert!(differences.next().is_none());
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Differences<'g> {
    comparison: Comparison<'g>,
    rules: &'g Rules<'g>,
    /// `None` if all is ignored.
    root: Option<Scope<'g>>,
    /// The scope of each pair that the comparison is inside of.
    open: Vec<Scope<'g>>,
    /// How many of those pairs have had a difference, and so have their lists aligned.
    settled: usize,
    common_depth: usize,
    /// Whether only the verdict counts.
    is_trial: bool,
    /// The locks that were given last, and how many lie around them.
    locks: Option<(Pair<'g>, Scope<'g>)>,
    nesting: usize,
    /// The shared targets in which something differs, each with the depth of its pointers then.
    differing: BTreeMap<Targets, usize>,
}

impl<'g> Differences<'g> {
    /// Compares two values under `rules`, and gives `then` an iterator over their differences. The cells that
    /// the comparison enters stay entered until `then` returns.
    ///
    /// ```
    /// use reflect_core::{Differences, Rules, value_of};
    ///
    /// let (old, new) = (vec![1, 2, 3], vec![0, 1, 2, 3]);
    /// assert_eq!(Differences::run(value_of(&old), value_of(&new), &Rules::new(), |found| found.count()), 1);
    /// ```
    pub fn run<T>(
        left: Value<'_>,
        right: Value<'_>,
        rules: &Rules<'_>,
        then: impl FnOnce(&mut Differences<'_>) -> T,
    ) -> T {
        then(&mut Differences::new(&Guards::default(), Sides::of_values(left, right), rules))
    }

    /// Starts before the first difference. The cells that it enters stay entered in `guards`.
    #[doc(hidden)]
    pub fn new<'a>(guards: &'g Guards<'a>, sides: Sides<'a>, rules: &'g Rules<'g>) -> Self {
        Differences::of(Pair::new(guards, sides), rules, Scope::root(rules))
    }

    fn of(pair: Pair<'g>, rules: &'g Rules<'g>, root: Option<Scope<'g>>) -> Self {
        let mut comparison = Comparison::of(pair);
        comparison.stops = Stops { types: &rules.judged, ..Stops::default() };
        let (open, differing) = Default::default();
        let (settled, common_depth, nesting) = (0, 0, 0);
        Differences {
            comparison,
            rules,
            root,
            open,
            settled,
            common_depth,
            is_trial: false,
            locks: None,
            nesting,
            differing,
        }
    }

    /// Whether the two are equal under the rules. What cannot be compared is not.
    pub(crate) fn are_equal(pair: Pair<'_>, rules: &Rules<'_>) -> bool {
        Differences::first(pair, rules).is_none()
    }

    /// The first mismatch, without aligning any list.
    pub(crate) fn first(pair: Pair<'g>, rules: &'g Rules<'g>) -> Option<Mismatch<'g>> {
        Differences { is_trial: true, ..Differences::of(pair, rules, Scope::root(rules)) }.next()
    }

    /// Gives two locks that differ as [`Mismatch::Locks`], and holds none between differences. That lets
    /// a caller run users' code, which might wait for a lock that was still entered.
    #[doc(hidden)]
    pub fn stop_at_locks(mut self) -> Self {
        self.comparison.stops.locks = true;
        self
    }

    /// Gives `then` the differences of the locks that came last, and holds those while it runs.
    #[doc(hidden)]
    pub fn inside_locks<T>(&mut self, then: impl FnOnce(&mut Differences<'_>) -> T) -> Option<T> {
        let (pair, scope) = self.locks.take()?;
        let nesting = self.nesting + 1;
        Some(self.nested(pair, scope, |inner| {
            (inner.nesting, inner.comparison.stops.locks) = (nesting, nesting < MAX_NESTED_LOCKS);
            then(inner)
        }))
    }

    /// Also gives each later way to shared targets that differ, as a difference of the two pointers.
    pub(crate) fn by_every_way(mut self) -> Self {
        self.comparison.stops.repeats = true;
        self
    }

    pub(crate) fn root(&self) -> Pair<'g> {
        self.comparison.root
    }

    pub(crate) fn seen(&self) -> &Seen {
        &self.comparison.seen
    }

    /// The targets of the pair at this depth, if it is of shared pointers.
    pub(crate) fn shared_targets_at(&self, depth: usize) -> Option<Targets> {
        self.comparison.shared_targets_at(depth)
    }

    /// How many pairs the last difference lies inside of.
    pub fn depth(&self) -> usize {
        self.comparison.depth()
    }

    /// How many of those, from the outermost, were at the same part for the difference before it. The
    /// next one is the same pair as it was then, at a later part.
    #[doc(hidden)]
    pub fn common_depth(&self) -> usize {
        self.common_depth
    }

    /// One of those pairs; the outermost is at depth zero. Panics if there is none so deep.
    pub fn level(&self, depth: usize) -> Level<'g> {
        self.comparison.level(depth)
    }

    /// Leaves out what is left of the pair at this depth, and goes on after it.
    pub fn abandon(&mut self, depth: usize) {
        self.comparison.abandon(depth);
    }

    fn nested<T>(
        &mut self,
        pair: Pair<'g>,
        scope: Scope<'g>,
        then: impl FnOnce(&mut Differences<'_>) -> T,
    ) -> T {
        let (rules, comparison) = (self.rules, &mut self.comparison);
        if !scope.is_empty() {
            comparison.compare_again();
        }
        pair.nested(|pair| {
            let mut inner = Differences::of(pair, rules, Some(scope));
            inner.comparison.seen = comparison.lend_seen();
            let result = then(&mut inner);
            inner.abandon(0);
            comparison.seen = core::mem::take(&mut inner.comparison.seen);
            result
        })
    }

    /// A trial: compares a pair under the current one, and leaves no trace if it differs.
    fn is_equal(&mut self, pair: Pair<'g>, scope: Scope<'g>) -> bool {
        let trial = self.comparison.seen.begin();
        let is_equal = self.nested(pair, scope, |inner| {
            inner.is_trial = true;
            inner.next().is_none()
        });
        self.comparison.seen.end(trial, is_equal);
        is_equal
    }

    /// How many elements at the ends of two lists are equal, up to `most`.
    fn equal_tail(
        &mut self,
        lists: Pair<'g>,
        scope: Scope<'g>,
        lens: [usize; 2],
        most: usize,
    ) -> usize {
        let trial = self.comparison.seen.begin();
        let tail = self.nested(lists, scope, |inner| {
            inner.is_trial = true;
            inner.comparison.start_with(
                (1..=most).map(move |back| (Some(lens[0] - back), Some(lens[1] - back))),
            );
            match inner.next().map(|_| inner.level(0).part) {
                Some(Part::Element(Some(at), _)) => lens[0] - at - 1,
                _ => most,
            }
        });
        self.comparison.seen.end(trial, false);
        tail
    }

    /// The scope at the halt. With `None` the halt does not count, as a pair on the way to it is
    /// ignored or has had its elements paired anew.
    fn descend(&mut self) -> Option<Scope<'g>> {
        loop {
            let depth = self.open.len();
            let scope = match self.open.last() {
                None => self.root.clone(),
                Some(outer) if outer.is_empty() => Some(Scope::default()),
                Some(outer) => {
                    let Level { left, part, .. } = self.level(depth - 1);
                    outer.step(left, part)
                }
            };
            let Some(scope) = scope else {
                // Another way to a shared target may not be ignored.
                self.comparison.compare_again();
                self.abandon(depth);
                return None;
            };
            if depth == self.depth() {
                return Some(scope);
            }
            self.open.push(scope.clone());
            if let (Some(key), Part::Element(..)) = (scope.unordered(), self.level(depth).part) {
                self.abandon(depth + 1);
                self.comparison.compare_again();
                let lists = Lists::new(self, self.comparison.pair_at(depth), scope)?;
                let positions = lists.in_any_order(key);
                self.comparison.pair_elements(depth, positions.into_iter());
                return None;
            }
        }
    }

    /// `None` if the rules excuse it.
    fn weigh(&mut self, halt: Halt<'g>, scope: Scope<'g>) -> Option<Mismatch<'g>> {
        let values = |pair: Pair<'g>| (Value(pair.left()), Value(pair.right()));
        match halt {
            Halt::Mismatch(Mismatch::Differ(left, right)) if self.rules.excuses(left, right) => {
                None
            }
            Halt::Mismatch(Mismatch::Differ(left, right) | Mismatch::Unknown(left, right, _))
                if self.comparison.stops.repeats && left.0.is(&right.0) =>
            {
                None
            }
            Halt::Mismatch(mismatch) => Some(mismatch),
            Halt::Judged(pair) => {
                let (left, right) = values(pair);
                let aligned = pair.aligned(&"with").map(values);
                match aligned.and_then(|(left, right)| self.rules.verdict(left, right)) {
                    Ok(is_equal) => (!is_equal).then_some(Mismatch::Differ(left, right)),
                    Err(error) => Some(Mismatch::Unknown(left, right, error)),
                }
            }
            Halt::Locks(pair) => {
                let (left, right) = values(pair);
                self.locks = (!self.is_equal(pair, scope.clone())).then_some((pair, scope));
                self.locks.is_some().then_some(Mismatch::Locks(left, right))
            }
            Halt::Again(pair) => {
                let (targets, (left, right)) =
                    (pair.contents(&"").ok()?.ok()?.identities(), values(pair));
                let is_cycle =
                    self.shared_targets_at(*self.differing.get(&targets)?) == Some(targets);
                (!is_cycle).then_some(Mismatch::Differ(left, right))
            }
        }
    }

    /// Aligns the lists on the way to a difference, and gives it unless that has paired it away.
    fn settle(&mut self, mismatch: Mismatch<'g>) -> Option<Mismatch<'g>> {
        let (first_new, mut found) = (self.settled, Some(mismatch));
        while self.settled < self.depth() {
            let depth = self.settled;
            self.settled += 1;
            let (Level { left, right, part }, scope) =
                (self.level(depth), self.open[depth].clone());
            let Part::Element(ours, theirs) = part else { continue };
            let is_long = |side: Value<'_>| side.len().is_ok_and(|len| len > MAX_BYTES_LISTED);
            if left.ty().elem().is_ok_and(|elem| elem.is::<u8>())
                && (is_long(left) || is_long(right))
                && scope.is_empty()
                && !matches!(mismatch, Mismatch::Unknown(..))
            {
                found = Some(Mismatch::Differ(left, right));
                self.abandon(depth);
            } else if let Some(first) = theirs.and(ours)
                && left.kind() != Kind::Array
                && scope.unordered().is_none()
                && let Some(lists) = Lists::new(self, self.comparison.pair_at(depth), scope)
                && let Some(positions) = lists.in_order(first, depth)
            {
                let mut positions = positions.into_iter().peekable();
                if positions.next_if_eq(&(ours, theirs)).is_none() {
                    found = None;
                    self.abandon(depth + 1);
                }
                self.comparison.pair_elements(depth, positions);
            }
        }
        self.note_differing(first_new);
        found
    }

    fn note_differing(&mut self, from: usize) {
        for depth in (from..self.settled).filter(|_| self.comparison.stops.repeats) {
            self.differing
                .extend(self.comparison.shared_targets_at(depth).map(|targets| (targets, depth)));
        }
    }
}

impl<'g> Iterator for Differences<'g> {
    type Item = Mismatch<'g>;

    fn next(&mut self) -> Option<Mismatch<'g>> {
        (self.common_depth, self.locks) = (self.depth(), None);
        loop {
            let halt = self.comparison.next_halt()?;
            self.common_depth = self.common_depth.min(self.comparison.common_depth());
            self.open.truncate(self.depth().min(self.comparison.common_depth() + 1));
            self.settled = self.settled.min(self.open.len());
            if let Some(scope) = self.descend()
                && let Some(mismatch) = self.weigh(halt, scope)
                && let Some(mismatch) =
                    if self.is_trial { Some(mismatch) } else { self.settle(mismatch) }
            {
                return Some(mismatch);
            }
        }
    }
}

impl fmt::Debug for Differences<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Differences").field("depth", &self.depth()).finish_non_exhaustive()
    }
}
