//! Steers core's comparison: past what is ignored, around what is masked, and along aligned lists.

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use reflect_core::{
    Comparison, Error, ErrorKind, Guards, Identity, Kind, Level, Mismatch, Part, Path, Sides, Step,
    Value,
};

use super::align;
use super::tree::{Finding, Report, Tree, step};
use crate::foreign::{Doubts, MAX_OWN_TEXT, Masking, inside, write_debug};

/// Each pair of locks has a search of its own, so that they are held only while it runs. Past this
/// depth, one search keeps all the rest entered.
const MAX_NESTED: usize = 6;

/// How much of a diff is wanted.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub counted: usize,
    pub described: usize,
}

pub(super) fn search(sides: Sides<'_>, ignored: &[Path], limits: Limits) -> Report {
    let shared =
        &mut Shared { masking: Masking::new(MAX_OWN_TEXT, false), locks: BTreeSet::new(), limits };
    search_under(&[], sides, ignored.iter().map(Path::steps).collect(), shared)
}

struct Shared {
    masking: Masking,
    /// The pairs that are being compared, or were.
    locks: BTreeSet<[Identity; 2]>,
    limits: Limits,
}

/// A lock that a search further out has entered, with its content.
type Held<'h> = (Identity, Value<'h>);

fn search_under(
    held: &[Held<'_>],
    sides: Sides<'_>,
    ignored: Vec<&[Step<'static>]>,
    shared: &mut Shared,
) -> Report {
    let (guards, limits) = (Guards::default(), shared.limits);
    let comparison = Comparison::new(&guards, sides);
    let comparison =
        if held.len() < 2 * MAX_NESTED { comparison.stop_at_locks() } else { comparison };
    let mut search =
        Search { comparison, tree: Tree::new(), open: Vec::new(), ignored, held, shared };
    while search.tree.len() < limits.counted
        && let Some(mismatch) = search.comparison.next()
    {
        search.open.truncate(search.comparison.depth().min(search.comparison.unmoved() + 1));
        match mismatch {
            Mismatch::Locks(left, right) | Mismatch::Unknown(left, right, _)
                if search.shared.locks.contains(&[left.identity(), right.identity()]) => {}
            Mismatch::Locks(left, right) => search.place(Err([left, right])),
            _ => finding(mismatch).into_iter().for_each(|finding| search.place(Ok(finding))),
        }
    }
    search.tree.report(limits.described)
}

struct Search<'g, 'p> {
    comparison: Comparison<'g>,
    tree: Tree<'g>,
    /// The pairs that the comparison is still inside of, and that may be opened.
    open: Vec<Open<'p>>,
    ignored: Vec<&'p [Step<'static>]>,
    held: &'p [Held<'p>],
    shared: &'p mut Shared,
}

struct Open<'p> {
    node: usize,
    /// What may mask in the parts.
    doubts: Doubts,
    /// What is left of each ignored path that leads through here.
    ignored: Vec<&'p [Step<'static>]>,
}

impl<'g, 'p> Search<'g, 'p> {
    /// Goes down to a finding, or to two locks, from the last pair that is known. A pair on the way may
    /// stand in for it.
    fn place(&mut self, found: Result<Finding<'g>, [Value<'g>; 2]>) {
        loop {
            let depth = self.open.len();
            let Some(mut open) = self.step_to(depth) else {
                // Another way to a shared target may not be ignored.
                self.comparison.compare_again();
                return self.comparison.abandon(depth);
            };
            if depth == self.comparison.depth() {
                let finding = found.map_or_else(|locks| self.enter(locks, open.ignored), Some);
                return self.tree.record(open.node, finding);
            }
            let level = self.comparison.level(depth);
            if !self.may_open(level, &mut open.doubts) {
                let finding = match found {
                    Ok(Finding::Unknown(_)) | Err(_) => as_a_whole(level.left, level.right),
                    Ok(_) => Some(Finding::Changed(level.left, level.right)),
                };
                self.tree.record(open.node, finding);
                return self.comparison.abandon(depth);
            }
            self.open.push(open);
            if !self.keeps_pairing(depth, level) {
                return self.comparison.abandon(depth + 1);
            }
        }
    }

    fn enter(
        &mut self,
        locks: [Value<'g>; 2],
        ignored: Vec<&[Step<'static>]>,
    ) -> Option<Finding<'g>> {
        if locks[0].is_hidden() || locks[1].is_hidden() {
            return as_a_whole(locks[0], locks[1]);
        }
        let (identities, guards) = (locks.map(Value::identity), locks.map(Value::borrow));
        let mut held = self.held.to_vec();
        for (identity, guard) in identities.into_iter().zip(&guards) {
            held.push(match (self.held.iter().find(|held| held.0 == identity), guard) {
                (_, Ok(guard)) => (identity, guard.value()),
                (Some(&already), _) => already,
                (None, Err(error)) => return Some(Finding::Unknown(error.to_string())),
            });
        }
        let (sides, is_repeated) =
            (Sides::of_values(held[held.len() - 2].1, held[held.len() - 1].1), !ignored.is_empty());
        self.shared.locks.insert(identities);
        let report = search_under(&held, sides, ignored, self.shared);
        if is_repeated {
            self.shared.locks.remove(&identities);
        }
        (report.len > 0).then_some(Finding::Inside(report))
    }

    /// The pair at this depth, or `None` if it is ignored.
    fn step_to(&mut self, depth: usize) -> Option<Open<'p>> {
        let Some(outer) = self.open.last() else {
            return Some(Open {
                node: Tree::ROOT,
                doubts: Doubts::ALL,
                ignored: self.ignored.clone(),
            });
        };
        let level = self.comparison.level(depth - 1);
        let mut ignored = outer.ignored.clone();
        if !ignored.is_empty()
            && let Some(taken) = step(level, false)
        {
            ignored.retain_mut(|rest| {
                rest.split_off_first().is_some_and(|wanted| matches(wanted, &taken))
            });
            if ignored.iter().any(|rest| rest.is_empty()) {
                return None;
            }
        }
        Some(Open { node: self.tree.add(outer.node, level), doubts: outer.doubts, ignored })
    }

    /// Whether the parts of both values may be shown.
    fn may_open(&mut self, Level { left, right, .. }: Level<'g>, doubts: &mut Doubts) -> bool {
        if left.is_hidden() || right.is_hidden() {
            return false;
        }
        let (masking, mut of_right) = (&mut self.shared.masking, *doubts);
        if masking.judge(left, doubts).is_some() || masking.judge(right, &mut of_right).is_some() {
            return false;
        }
        *doubts = inside(left.ty(), doubts.with(of_right));
        true
    }

    /// Aligns two lists from their first mismatch on, and says whether that one still stands.
    fn keeps_pairing(&mut self, depth: usize, level: Level<'g>) -> bool {
        let Part::Element(Some(first), Some(_)) = level.part else { return true };
        let Some(pairs) = align::elements(level.left, level.right, first) else { return true };
        let mut pairs = pairs.peekable();
        let stands = pairs.next_if_eq(&(Some(first), Some(first))).is_some();
        self.comparison.pair_elements(depth, pairs);
        stands
    }
}

fn matches(wanted: &Step<'_>, taken: &Step<'_>) -> bool {
    wanted == taken || (*wanted == Step::Key("*".into()) && !matches!(taken, Step::Field(_)))
}

/// Whether two values differ anywhere, for those whose parts may not be shown.
fn as_a_whole<'g>(left: Value<'g>, right: Value<'g>) -> Option<Finding<'g>> {
    let (guards, mut unknown) = (Guards::default(), None);
    for finding in Comparison::new(&guards, Sides::of_values(left, right)).filter_map(finding) {
        let Finding::Unknown(why) = finding else { return Some(Finding::Changed(left, right)) };
        unknown.get_or_insert(why);
    }
    unknown.map(Finding::Unknown)
}

/// `None` where a diff, unlike `deep_equal`, sees no difference.
fn finding(mismatch: Mismatch<'_>) -> Option<Finding<'_>> {
    match mismatch {
        Mismatch::Differ(left, right) if left.kind() == Kind::Func && left.ty() == right.ty() => {
            (left.pointer().ok() != right.pointer().ok()).then_some(Finding::Changed(left, right))
        }
        Mismatch::Differ(left, right) => Some(Finding::Changed(left, right)),
        Mismatch::Removed(value) => Some(Finding::Removed(value)),
        Mismatch::Added(value) => Some(Finding::Added(value)),
        Mismatch::Unknown(left, right, error) => by_text(left, right, error),
        _ => None,
    }
}

/// Compares two leaves that have no `PartialEq` by what their `Debug` shows.
fn by_text<'g>(left: Value<'g>, right: Value<'g>, error: Error) -> Option<Finding<'g>> {
    if error.kind() != ErrorKind::NotComparable || !left.has_own_debug() || !right.has_own_debug() {
        return Some(Finding::Unknown(error.to_string()));
    }
    let [ours, theirs] = [left, right].map(|value| {
        let mut text = String::new();
        write_debug(value, &mut text, MAX_OWN_TEXT);
        text
    });
    (ours != theirs).then_some(Finding::Changed(left, right))
}
