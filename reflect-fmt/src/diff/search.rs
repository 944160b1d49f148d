//! Steers core's comparison: past what is ignored, around what is masked, and along aligned lists.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use reflect_core::{
    Comparison, Error, ErrorKind, Guards, Kind, Level, Mismatch, Part, Path, Sides, Step, Value,
};

use super::align;
use super::tree::{Finding, Tree, step};
use crate::foreign::{Masking, Verdict, hides_content, write_debug};
use crate::pretty::MAX_OWN_TEXT;

/// Finds up to `limit` differences.
pub(super) fn search<'g, 'a>(
    guards: &'g Guards<'a>,
    sides: Sides<'a>,
    ignored: &[Path],
    limit: usize,
) -> Tree<'g> {
    let comparison = Comparison::new(guards, sides);
    let mut search = Search {
        comparison,
        tree: Tree::new(),
        open: Vec::new(),
        ignored,
        masking: Masking::new(MAX_OWN_TEXT),
    };
    while search.tree.len() < limit
        && let Some(mismatch) = search.comparison.next()
    {
        search.open.truncate(search.comparison.depth().min(search.comparison.unmoved() + 1));
        if let Some(finding) = finding(mismatch) {
            search.place(finding);
        }
    }
    search.tree
}

struct Search<'g, 'p> {
    comparison: Comparison<'g>,
    tree: Tree<'g>,
    /// The pairs that the comparison is still inside of, and that may be opened.
    open: Vec<Open<'p>>,
    ignored: &'p [Path],
    masking: Masking,
}

struct Open<'p> {
    node: usize,
    /// Whether a foreign `Debug` has shown that nothing in the parts is masked.
    trusted: bool,
    /// What is left of each ignored path that leads through here.
    ignored: Vec<&'p [Step<'static>]>,
}

impl<'g, 'p> Search<'g, 'p> {
    /// Goes down to the mismatch from the last pair that is known, and records it unless a pair on
    /// the way stands in for it.
    fn place(&mut self, finding: Finding<'g>) {
        loop {
            let depth = self.open.len();
            let Some(mut open) = self.step_to(depth) else {
                // Another way to a shared target may not be ignored.
                self.comparison.compare_again(0);
                return self.comparison.abandon(depth);
            };
            if depth == self.comparison.depth() {
                return self.tree.record(open.node, finding);
            }
            let level = self.comparison.level(depth);
            if !self.may_open(level, &mut open.trusted) {
                let is_unknown = matches!(finding, Finding::Unknown(_));
                self.tree.record(
                    open.node,
                    if is_unknown { finding } else { Finding::Changed(level.left, level.right) },
                );
                return self.comparison.abandon(depth);
            }
            self.open.push(open);
            if !self.keeps_pairing(depth, level) {
                return self.comparison.abandon(depth + 1);
            }
        }
    }

    /// The pair at this depth, or `None` if it is ignored.
    fn step_to(&mut self, depth: usize) -> Option<Open<'p>> {
        let Some(outer) = self.open.last() else {
            return Some(Open {
                node: Tree::ROOT,
                trusted: false,
                ignored: self.ignored.iter().map(Path::steps).collect(),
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
        Some(Open { node: self.tree.add(outer.node, level), trusted: outer.trusted, ignored })
    }

    /// Whether the parts of both values may be shown.
    fn may_open(&mut self, Level { left, right, .. }: Level<'g>, trusted: &mut bool) -> bool {
        if left.is_hidden() || right.is_hidden() {
            return false;
        }
        let mut is_transparent = true;
        for value in [left, right] {
            match self.masking.judge(value, *trusted) {
                Verdict::Transparent => {}
                Verdict::AskParts => is_transparent = false,
                Verdict::Shows(_) => return false,
            }
        }
        *trusted = (*trusted || is_transparent) && !hides_content(left.ty());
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
