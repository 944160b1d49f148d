//! Suggests the closest known name for a misspelled one.

use alloc::vec::Vec;
use core::fmt;

use super::Snippet;

/// Displays "; did you mean ..?", or lists the available names if none is similar.
pub(crate) struct Suggestion<'a> {
    pub typed: Snippet,
    pub names: &'a [&'a str],
}

const MAX_LISTED: usize = 8;

impl<'a> Suggestion<'a> {
    /// The name that was most likely meant, if any is near.
    pub fn nearest(&self) -> Option<&'a str> {
        let (typed, allowed) = (self.typed.as_str(), self.typed.as_str().len().div_ceil(3));
        // If the typed text was truncated, compare it with an equally long prefix of each name.
        let kept = if self.typed.is_cut() { typed.len() } else { usize::MAX };
        let starts = self.names.iter().map(|name| (&name[..name.floor_char_boundary(kept)], name));
        let near_in_length =
            starts.filter(|(start, _)| start.len().abs_diff(typed.len()) <= allowed);
        let nearest =
            near_in_length.map(|(start, name)| (distance(typed, start), name)).min_by_key(|n| n.0);
        nearest.filter(|&(distance, _)| distance <= allowed).map(|(_, &name)| name)
    }
}

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.nearest() {
            return write!(f, "; did you mean `{name}`?");
        }
        for (index, name) in self.names.iter().take(MAX_LISTED).enumerate() {
            write!(f, "{}`{name}`", if index == 0 { "; there is " } else { ", " })?;
        }
        match self.names.len().saturating_sub(MAX_LISTED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// The edit distance between two names. It ignores ASCII case, and counts swapping two adjacent
/// bytes as one edit. The crates that implement this need std.
fn distance(a: &str, b: &str) -> usize {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    let width = b.len() + 1;
    let mut cost: Vec<usize> = (0..width).collect();
    for i in 1..=a.len() {
        cost.push(i);
        for j in 1..width {
            let at = i * width + j;
            let replace = cost[at - width - 1] + usize::from(!same(i, j));
            let swapped = i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j);
            let swap = if swapped { cost[at - 2 * width - 2] + 1 } else { replace };
            cost.push(replace.min(swap).min(cost[at - 1] + 1).min(cost[at - width] + 1));
        }
    }
    cost[cost.len() - 1]
}
