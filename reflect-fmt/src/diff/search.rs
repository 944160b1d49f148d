//! Collects the differences that `reflect_core` finds into a [`Tree`], without revealing secrets.
//!
//! Each pair of values on the path to a difference is checked for a `Debug` that masks it (see
//! `crate::foreign`). If there is one, the difference is reported at that pair instead of inside
//! it.

use alloc::vec::Vec;

use reflect_core::__printers::{Guards, PrintedValue as _, Sides};
use reflect_core::{CellKind, Differences, Error, Level, Mismatch, Part, Rules, Value};

use super::tree::{Finding, Report, Tree};
use crate::foreign::{Doubts, MAX_OWN_TEXT, Masking, Shown, inside};

/// The number of differences to count before stopping, and the number to format.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub counted: usize,
    pub described: usize,
}

pub(super) fn search(sides: Sides<'_>, rules: &Rules<'_>, limits: Limits) -> Report {
    let guards = Guards::default();
    let differences = &mut Differences::new(&guards, sides, rules).stop_at_locks();
    report(differences, &mut Masking::new(MAX_OWN_TEXT, false), limits)
}

fn report(differences: &mut Differences<'_>, masking: &mut Masking, limits: Limits) -> Report {
    // `open` has an entry for each pair of values on the current path whose parts may be shown:
    // its tree node, and the types inside it that still need a check for masks.
    let (mut tree, mut open) = (Tree::new(), Vec::<(usize, Doubts)>::new());
    // If only a prefix of some pair's text was checked, the pair's depth and the parts in that
    // prefix.
    let mut prefix: Option<(usize, Shown)> = None;
    while tree.len() < limits.counted
        && let Some(mismatch) = differences.next()
    {
        open.truncate(differences.depth().min(differences.common_depth() + 1));
        // If the checked prefix does not cover this mismatch, check again from the prefix's depth.
        if let Some((depth, _)) = prefix.take_if(|(depth, shown)| {
            *depth >= open.len() || !is_shown(mismatch, differences, *depth, shown)
        }) {
            open.truncate(depth);
        }
        let (node, finding) = loop {
            let depth = open.len();
            let (node, mut doubts) = match open.last() {
                Some(&(outer, doubts)) => (tree.add(outer, differences.level(depth - 1)), doubts),
                None => (Tree::ROOT, Doubts::ALL),
            };
            if depth == differences.depth() {
                break (node, finding(mismatch, differences, masking, limits));
            }
            let level = differences.level(depth);
            if prefix.is_none()
                && let Some((shown, left)) =
                    masking.judge_prefixes([level.left, level.right], doubts)
                && is_shown(mismatch, differences, depth, &shown)
            {
                (prefix, doubts) = (Some((depth, shown)), inside(level.left.ty(), left));
            } else if !may_open(level, masking, &mut doubts) {
                let finding = match first_mismatch(mismatch, differences) {
                    Err(error) => Finding::Unknown(error, None),
                    Ok(()) => Finding::Masked(level.left, level.right),
                };
                differences.abandon(depth);
                break (node, Some(finding));
            }
            open.push((node, doubts));
        };
        tree.record(node, finding);
    }
    tree.report(limits.described)
}

fn finding<'g>(
    mismatch: Mismatch<'g>,
    differences: &mut Differences<'g>,
    masking: &mut Masking,
    limits: Limits,
) -> Option<Finding<'g>> {
    match mismatch {
        Mismatch::Differ(left, right) => Some(Finding::Changed(left, right)),
        Mismatch::Removed(value) => Some(Finding::Removed(value)),
        Mismatch::Added(value) => Some(Finding::Added(value)),
        Mismatch::Unknown(left, right, error) => Some(Finding::Unknown(error, Some([left, right]))),
        // Another thread may have made the contents equal since they were first compared.
        Mismatch::Locks(_, right) => differences
            .inside_locks(|inner| report(inner, masking, limits))
            .filter(|inner| inner.len > 0)
            .map(|inner| Finding::Inside(inner, right)),
        _ => None,
    }
}

/// Returns `Ok` if the mismatch is a real difference, or the error that prevented the comparison.
fn first_mismatch(mismatch: Mismatch<'_>, differences: &mut Differences<'_>) -> Result<(), Error> {
    match mismatch {
        Mismatch::Unknown(.., error) => Err(error),
        Mismatch::Locks(..) => differences
            .inside_locks(|inner| inner.next().map_or(Ok(()), |first| first_mismatch(first, inner)))
            .unwrap_or(Ok(())),
        _ => Ok(()),
    }
}

/// Whether the checked prefixes cover this mismatch. It must lie in a pair of values that are both
/// in `shown`, and every map key on the path to that pair must be in `shown` too. Only the pairs at
/// `depth` or deeper are considered.
fn is_shown(
    mismatch: Mismatch<'_>,
    differences: &Differences<'_>,
    depth: usize,
    shown: &Shown,
) -> bool {
    let has = |value: Value<'_>| shown.contains(&value.identity());
    for Level { left, right, part, .. } in
        (depth..differences.depth()).map(|at| differences.level(at))
    {
        // A `Cell` or a misaligned field is read from a copy, whose address identifies nothing.
        let is_copied = left.ty().cell_kind() == Some(CellKind::Cell) || !left.can_addr();
        if has(left) && has(right) {
            return true;
        } else if is_copied || matches!(part, Part::Entry(key, _) if !has(key)) {
            return false;
        }
    }
    matches!(mismatch, Mismatch::Differ(left, right) | Mismatch::Unknown(left, right, _) | Mismatch::Locks(left, right)
        if has(left) && has(right))
}

/// Whether the parts of both values may be shown.
fn may_open(
    Level { left, right, .. }: Level<'_>,
    masking: &mut Masking,
    doubts: &mut Doubts,
) -> bool {
    let mut of_right = *doubts;
    if left.is_hidden()
        || right.is_hidden()
        || masking.judge(left, doubts).is_some()
        || masking.judge(right, &mut of_right).is_some()
    {
        return false;
    }
    *doubts = inside(left.ty(), doubts.with(of_right));
    true
}
