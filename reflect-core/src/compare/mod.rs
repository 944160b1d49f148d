//! [`Differences`], which adds options ([`Rules`]) and list alignment to a [`Comparison`].
//!
//! To *align* two lists is to choose which elements are compared with each other, so that one
//! insertion is reported as one difference. Lists are compared by index until they are found to
//! differ, and only then aligned. So the hashes that guide an alignment affect how a difference is
//! reported, but never whether two values are equal.
//!
//! A *pair* is a left value and the corresponding right value. A *trial* is a nested comparison
//! that only asks whether a pair is equal. A *scope* holds the path rules that apply within a pair.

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

/// The number of nested locks that are reported as [`Mismatch::Locks`]. Each level uses some stack.
const MAX_NESTED_LOCKS: usize = 6;

/// A list of bytes longer than this is reported as one difference, like a string.
const MAX_BYTES_LISTED: usize = 64;

/// An iterator over the differences between two values under some [`Rules`], in order. Start one
/// with [`Differences::run`].
///
/// Unlike a [`Comparison`], it matches up the elements of lists, so that one insertion is one
/// difference. Lists of more than 64 bytes are reported as a single difference.
///
/// ```
/// use reflect_core::{Differences, Mismatch, Rules, value_of};
///
/// let (left, right) = ((1, vec!['a', 'c']), (2, vec!['a', 'b', 'c']));
/// let rules = Rules::new().ignore("0");
/// Differences::run(value_of(&left), value_of(&right), &rules, |differences| {
///     let Some(Mismatch::Added(added)) = differences.next() else { panic!() };
///     assert_eq!(added.char().unwrap(), 'b');
///     assert!(differences.next().is_none());
/// })?;
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Differences<'g> {
    comparison: Comparison<'g>,
    rules: &'g Rules<'g>,
    /// The scope of the root pair, or `None` if the rules ignore the whole value.
    root: Option<Scope<'g>>,
    /// The scope of each pair on the current path, outermost first.
    open: Vec<Scope<'g>>,
    /// The number of outermost pairs on the path that are known to differ, and so are aligned.
    aligned_depth: usize,
    common_depth: usize,
    /// Whether the caller only asks if the values are equal, so that lists need no alignment.
    is_trial: bool,
    /// The locks that were just reported as `Mismatch::Locks`, with their scope.
    locks: Option<(Pair<'g>, Scope<'g>)>,
    /// The number of calls to `inside_locks` that enclose this comparison.
    nesting: usize,
    /// The shared targets that contain a difference, each with the depth at which its pointers were
    /// found.
    differing: BTreeMap<Targets, usize>,
}

impl<'g> Differences<'g> {
    /// Compares two values under `rules`, and calls `then` with an iterator over their differences.
    /// Each cell or lock that the comparison reads stays borrowed until `then` returns.
    ///
    /// # Errors
    /// If a rule can never apply, for example because its path has a typo. `then` is not called.
    pub fn run<T>(
        left: Value<'_>,
        right: Value<'_>,
        rules: &Rules<'_>,
        then: impl FnOnce(&mut Differences<'_>) -> T,
    ) -> Result<T, crate::Error> {
        let sides = Sides::of_values(left, right);
        match rules.mistakes(sides).first() {
            Some(mistake) => Err(mistake.error()),
            None => Ok(then(&mut Differences::new(&Guards::default(), sides, rules))),
        }
    }

    /// Creates the iterator. `guards` keeps the guard of each cell or lock that it reads.
    #[doc(hidden)]
    pub fn new<'a>(guards: &'g Guards<'a>, sides: Sides<'a>, rules: &'g Rules<'g>) -> Self {
        Differences::of(Pair::new(guards, sides), rules, Scope::root(rules))
    }

    fn of(pair: Pair<'g>, rules: &'g Rules<'g>, root: Option<Scope<'g>>) -> Self {
        let mut comparison = Comparison::of(pair);
        comparison.stops = Stops { types: &rules.custom_types, ..Stops::default() };
        let (open, differing) = Default::default();
        let (aligned_depth, common_depth, nesting) = (0, 0, 0);
        Differences {
            comparison,
            rules,
            root,
            open,
            aligned_depth,
            common_depth,
            is_trial: false,
            locks: None,
            nesting,
            differing,
        }
    }

    /// Whether the pair is equal under the rules. Values that cannot be compared count as unequal.
    pub(crate) fn are_equal(pair: Pair<'_>, rules: &Rules<'_>) -> bool {
        Differences::first(pair, rules).is_none()
    }

    /// The first mismatch, without aligning any list.
    pub(crate) fn first(pair: Pair<'g>, rules: &'g Rules<'g>) -> Option<Mismatch<'g>> {
        Differences { is_trial: true, ..Differences::of(pair, rules, Scope::root(rules)) }.next()
    }

    /// Makes the iterator report two locks whose contents differ as [`Mismatch::Locks`], and hold
    /// no lock between differences. The caller can then run user code that might take those locks.
    #[doc(hidden)]
    pub fn stop_at_locks(mut self) -> Self {
        self.comparison.stops.locks = true;
        self
    }

    /// Calls `then` with the differences inside the locks that were just reported, and holds the
    /// locks while it runs. Returns `None` if the last difference was not [`Mismatch::Locks`].
    #[doc(hidden)]
    pub fn inside_locks<T>(&mut self, then: impl FnOnce(&mut Differences<'_>) -> T) -> Option<T> {
        let (pair, scope) = self.locks.take()?;
        let nesting = self.nesting + 1;
        Some(self.nested(pair, scope, |inner| {
            (inner.nesting, inner.comparison.stops.locks) = (nesting, nesting < MAX_NESTED_LOCKS);
            then(inner)
        }))
    }

    /// Makes the iterator report every path to shared targets that differ. The first path reports
    /// the differences inside the targets, and each later path reports the two pointers as
    /// different.
    pub(crate) fn report_every_path(mut self) -> Self {
        self.comparison.stops.repeats = true;
        self
    }

    pub(crate) fn root(&self) -> Pair<'g> {
        self.comparison.root
    }

    pub(crate) fn seen(&self) -> &Seen {
        &self.comparison.seen
    }

    /// The targets of the pair at this depth, if it is a pair of shared pointers.
    pub(crate) fn shared_targets_at(&self, depth: usize) -> Option<Targets> {
        self.comparison.shared_targets_at(depth)
    }

    /// The length of the path to the last difference, which is the number of [levels](Self::level)
    /// that contain it.
    pub fn depth(&self) -> usize {
        self.comparison.depth()
    }

    /// The length of the path prefix that the last difference shares with the previous one. The
    /// level at this depth has the same two values as before, but a later part.
    #[doc(hidden)]
    pub fn common_depth(&self) -> usize {
        self.common_depth
    }

    /// Returns one step of the path to the last difference. The root is at depth zero.
    ///
    /// # Panics
    /// Panics if `depth` is not less than [`depth()`](Self::depth).
    pub fn level(&self, depth: usize) -> Level<'g> {
        self.comparison.level(depth)
    }

    /// Skips the remaining parts of the two values at this depth. The comparison continues after
    /// them.
    pub fn abandon(&mut self, depth: usize) {
        self.comparison.abandon(depth);
    }

    /// Calls `then` with a nested comparison of `pair`, which shares the record of visited targets.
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
            inner.comparison.seen = comparison.take_seen();
            let result = then(&mut inner);
            inner.abandon(0);
            comparison.seen = core::mem::take(&mut inner.comparison.seen);
            result
        })
    }

    /// Runs a trial on a pair inside the current one. If the pair differs, the shared targets that
    /// the trial visited are forgotten.
    fn is_equal(&mut self, pair: Pair<'g>, scope: Scope<'g>) -> bool {
        let trial = self.comparison.seen.begin();
        let is_equal = self.nested(pair, scope, |inner| {
            inner.is_trial = true;
            inner.next().is_none()
        });
        self.comparison.seen.end(trial, is_equal);
        is_equal
    }

    /// The length of the common suffix of two lists, up to `most` elements.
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

    /// Computes the scopes along the path to the current halt, and returns the innermost. Returns
    /// `None` if the halt must be discarded, because the path is ignored or passes through an
    /// unordered list whose elements have only now been paired.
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
                // A shared target on this path may also be reachable by a path that is not ignored.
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

    /// Turns a halt into a mismatch, or returns `None` if the rules treat the values as equal.
    fn apply_rules(&mut self, halt: Halt<'g>, scope: Scope<'g>) -> Option<Mismatch<'g>> {
        let values = |pair: Pair<'g>| (Value(pair.left()), Value(pair.right()));
        match halt {
            Halt::Mismatch(Mismatch::Differ(left, right)) if self.rules.tolerates(left, right) => {
                None
            }
            Halt::Mismatch(Mismatch::Differ(left, right) | Mismatch::Unknown(left, right, _))
                if self.comparison.stops.repeats && left.0.is(&right.0) =>
            {
                None
            }
            Halt::Mismatch(mismatch) => Some(mismatch),
            Halt::Custom(pair) => {
                let (left, right) = values(pair);
                let aligned = pair.aligned(&"with").map(values);
                match aligned.and_then(|(left, right)| self.rules.compare_custom(left, right)) {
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

    /// Aligns the lists on the path to a mismatch. Returns the mismatch, or `None` if it came from
    /// comparing two elements that the alignment does not pair.
    fn align_lists(&mut self, mismatch: Mismatch<'g>) -> Option<Mismatch<'g>> {
        let (first_new, mut found) = (self.aligned_depth, Some(mismatch));
        while self.aligned_depth < self.depth() {
            let depth = self.aligned_depth;
            self.aligned_depth += 1;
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
        for depth in (from..self.aligned_depth).filter(|_| self.comparison.stops.repeats) {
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
            self.aligned_depth = self.aligned_depth.min(self.open.len());
            if let Some(scope) = self.descend()
                && let Some(mismatch) = self.apply_rules(halt, scope)
                && let Some(mismatch) =
                    if self.is_trial { Some(mismatch) } else { self.align_lists(mismatch) }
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
