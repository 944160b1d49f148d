//! Which elements of two lists to compare with each other.

use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::ops::Range;
use core::time::Duration;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::time::Instant;

use reflect_core::{Kind, Value};
use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};

use crate::order::{Reach, fingerprint};

/// The position of a part on the left and on the right, where it has one.
pub(super) type Pair = (Option<usize>, Option<usize>);

/// `similar` bounds its own search. Past this it gives a longer diff, which is still right.
const PATIENCE: Duration = Duration::from_secs(2);

/// Elements that are alike this far are taken for the same one, and then compared in full. Without
/// a bound, nested lists would be read once for each level above them.
const LIKENESS: Reach = Reach { depth: 8, values: 1 << 14 };

/// Compares hashes, so that `similar` is compiled for one type.
pub(super) fn edits(left: &[u64], right: &[u64]) -> Vec<DiffOp> {
    let (mut capture, deadline) = (Replace::new(Capture::new()), Some(Instant::now() + PATIENCE));
    let Ok(()) =
        myers::diff_deadline(&mut capture, left, 0..left.len(), right, 0..right.len(), deadline);
    capture.into_inner().into_ops()
}

pub(super) fn hash(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

/// Pairs the elements from `first` on, so that one insertion is one difference. `None` pairs them by
/// position.
pub(super) fn elements(
    left: Value<'_>,
    right: Value<'_>,
    first: usize,
) -> Option<impl Iterator<Item = Pair> + use<>> {
    let (left_len, right_len) = (left.len().ok()?, right.len().ok()?);
    if left.kind() == Kind::Array || (left_len == right_len && left_len <= 2) {
        return None;
    }
    let mut bytes = Vec::new();
    let mut hash_at = |list: Value<'_>, index| {
        bytes.clear();
        list.index(index).iter().for_each(|&element| fingerprint(element, LIKENESS, &mut bytes));
        hash(&bytes)
    };
    let is_alike =
        |&back: &usize| hash_at(left, left_len - back) == hash_at(right, right_len - back);
    let tail = (1..=left_len.min(right_len) - first).take_while(is_alike).count();
    let (left_end, right_end) = (left_len - tail, right_len - tail);
    let [old, new] = [(left, left_end), (right, right_end)]
        .map(|(list, end)| (first..end).map(|index| hash_at(list, index)).collect::<Vec<_>>());

    let edits: Vec<_> = edits(&old, &new).iter().map(DiffOp::as_tag_tuple).collect();
    let changed = edits
        .iter()
        .filter(|edit| edit.0 != DiffTag::Equal)
        .map(|(_, old, new)| old.len().max(new.len()));
    if left_len == right_len
        && old.iter().zip(&new).filter(|(a, b)| a != b).count() <= changed.sum()
    {
        return None;
    }
    let shift = move |run: Range<usize>| first + run.start..first + run.end;
    let runs = edits.into_iter().map(move |(_, old, new)| (shift(old), shift(new)));
    let pairs = |(mut old, mut new): (Range<usize>, Range<usize>)| {
        (0..old.len().max(new.len())).map(move |_| (old.next(), new.next()))
    };
    Some(runs.chain([(left_end..left_len, right_end..right_len)]).flat_map(pairs))
}
