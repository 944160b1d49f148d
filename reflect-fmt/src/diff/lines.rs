//! Compares two strings, line by line if either has several lines.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use reflect_core::__printers::{Guards, Sides};
use reflect_core::{Differences, Part, Rules};

use super::DifferenceKind;
use super::text::{quoted, shown_from};

/// How many unchanged lines to show before and after a change.
const CONTEXT: usize = 2;
const MAX_LINES: usize = 200;

/// The ranges of old and new lines that a run of consecutive changes covers.
type Hunk = [Range<usize>; 2];

fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let (guards, rules, mut hunks) = (Guards::default(), Rules::new(), Vec::<Hunk>::new());
    let mut differences = Differences::new(&guards, Sides::new(old, new), &rules);
    while differences.next().is_some() {
        let Part::Element(left, right) = differences.level(0).part else { continue };
        let ends = hunks.last().map_or([0, 0], |[old, new]| [old.end, new.end]);
        let equal = left.map_or_else(|| right.unwrap_or(0) - ends[1], |at| at - ends[0]);
        if equal > 0 || hunks.is_empty() {
            hunks.push(ends.map(|end| end + equal..end + equal));
        }
        let runs = hunks.last_mut().into_iter().flatten();
        runs.zip([left, right]).for_each(|(run, line)| run.end += usize::from(line.is_some()));
    }
    hunks
}

pub(super) fn strings(left: &str, right: &str) -> DifferenceKind {
    let [old, new] = [left, right].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old.len() <= 1 && new.len() <= 1 {
        let from = shown_from(left, right);
        return DifferenceKind::Changed(quoted(left, from), quoted(right, from));
    }
    let (mut lines, mut more) = (Vec::new(), 0);
    let mut add = |line: &dyn Fn() -> String| {
        if lines.len() < MAX_LINES { lines.push(line()) } else { more += 1 }
    };
    for group in hunks(&old, &new).chunk_by(|a, b| b[0].start - a[0].end <= 2 * CONTEXT) {
        let mut next = group[0][0].start.saturating_sub(CONTEXT);
        add(&|| format!("@ line {}", next + 1));
        let end = old.len().min(group[group.len() - 1][0].end + CONTEXT);
        for [removed, added] in group.iter().cloned().chain([[end..end, 0..0]]) {
            old[next..removed.start]
                .iter()
                .for_each(|line| add(&|| format!("  {}", quoted(line, 0))));
            next = removed.end;
            let (removed, added) = (&old[removed], &new[added]);
            for (sign, ours, theirs) in [('-', removed, added), ('+', added, removed)] {
                for (index, line) in ours.iter().enumerate() {
                    let from = || theirs.get(index).map_or(0, |other| shown_from(line, other));
                    add(&|| format!("{sign} {}", quoted(line, from())));
                }
            }
        }
    }
    lines.extend((more > 0).then(|| format!("  … {more} more lines")));
    DifferenceKind::Lines(lines)
}
