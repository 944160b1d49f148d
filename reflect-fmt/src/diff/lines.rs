//! Differences between two strings.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use similar::{DiffTag, group_diff_ops};

use super::Change;
use super::align::{edits, hash};
use crate::pretty;

/// The equal lines shown around a change.
const CONTEXT: usize = 2;
const MAX_LINES: usize = 200;
/// The equal bytes shown before the first difference in a long line.
const LEAD: usize = 60;

pub(super) fn strings(left: &str, right: &str) -> Change {
    let [old, new] = [left, right].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old.len() <= 1 && new.len() <= 1 {
        let from = shown_from(left, right);
        return Change::Changed(quoted(left, from), quoted(right, from));
    }
    let (mut lines, mut more) = (Vec::new(), 0);
    let mut add = |line: &dyn Fn() -> String| {
        if lines.len() < MAX_LINES { lines.push(line()) } else { more += 1 }
    };
    let hashes =
        |lines: &[&str]| lines.iter().map(|line| hash(line.as_bytes())).collect::<Vec<_>>();
    for group in group_diff_ops(edits(&hashes(&old), &hashes(&new)), CONTEXT) {
        add(&|| format!("@ line {}", group[0].old_range().start + 1));
        for (tag, removed, added) in group.iter().map(|edit| edit.as_tag_tuple()) {
            let (removed, added) = (&old[removed], &new[added]);
            if tag == DiffTag::Equal {
                removed.iter().for_each(|line| add(&|| format!("  {}", quoted(line, 0))));
                continue;
            }
            for (sign, ours, theirs) in [('-', removed, added), ('+', added, removed)] {
                for (index, line) in ours.iter().enumerate() {
                    add(&|| {
                        format!(
                            "{sign} {}",
                            quoted(
                                line,
                                theirs.get(index).map_or(0, |other| shown_from(line, other))
                            )
                        )
                    });
                }
            }
        }
    }
    lines.extend((more > 0).then(|| format!("  … {more} more lines")));
    Change::Lines(lines)
}

/// Where to start showing two lines, so that the limit on length does not hide their difference.
fn shown_from(left: &str, right: &str) -> usize {
    let same = left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count();
    if same > 2 * LEAD { left.floor_char_boundary(same - LEAD) } else { 0 }
}

/// In quotes, so that line endings and trailing spaces show.
fn quoted(text: &str, from: usize) -> String {
    let rest = pretty(&text[from..]).string_length(4 * LEAD).to_string();
    if from == 0 { rest } else { format!("({from} bytes) …{rest}") }
}
