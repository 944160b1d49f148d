//! Which parts of two containers to compare with each other.

use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::time::Duration;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::time::Instant;

use reflect_core::{Kind, Value};
use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};

use crate::order::{Reach, SortedKeys, fingerprint};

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

/// Pairs the elements so that one insertion is one difference. `None` pairs them by position.
pub(super) fn elements(left: Value<'_>, right: Value<'_>) -> Option<Vec<Pair>> {
    let (left_len, right_len) = (left.len().ok()?, right.len().ok()?);
    if left.kind() == Kind::Array || (left_len == right_len && left_len <= 2) {
        return None;
    }
    let (left, right) = (hashes(left), hashes(right));
    let mut pairs = Vec::with_capacity(left_len.max(right_len));
    let mut changed = 0;
    for (tag, mut old, mut new) in edits(&left, &right).iter().map(DiffOp::as_tag_tuple) {
        let len = old.len().max(new.len());
        changed += if tag == DiffTag::Equal { 0 } else { len };
        pairs.extend((0..len).map(|_| (old.next(), new.next())));
    }
    let in_place =
        left_len == right_len && left.iter().zip(&right).filter(|(a, b)| a != b).count() <= changed;
    (!in_place).then_some(pairs)
}

fn hashes(list: Value<'_>) -> Vec<u64> {
    let mut bytes = Vec::new();
    let each = |element| {
        bytes.clear();
        fingerprint(element, LIKENESS, &mut bytes);
        hash(&bytes)
    };
    list.iter().into_iter().flatten().map(each).collect()
}

/// Pairs the entries that have the same key, in the order of the keys.
pub(super) fn entries(left: Value<'_>, right: Value<'_>) -> Vec<Pair> {
    let sorted = |map: Value<'_>| SortedKeys::new(map.map_keys().into_iter().flatten(), usize::MAX);
    let (left, right) = (sorted(left), sorted(right));
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    let mut pairs = Vec::new();
    loop {
        let keys = [left.peek(), right.peek()].map(|next| next.map(|&(key, _)| key));
        let Some(least) = keys.into_iter().flatten().min() else { return pairs };
        let [ours, theirs] = [&mut left, &mut right]
            .map(|side| side.next_if(|&(key, _)| key == least).map(|(_, position)| position));
        pairs.push((ours, theirs));
    }
}
