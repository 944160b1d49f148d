//! Pairing the elements of two lists whose order does not count.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::vec;
use alloc::vec::Vec;

use super::align::Likeness;
use super::digest::Digest;
use super::lists::Lists;
use crate::path::Path;
use crate::walk::Positions;

/// How many elements are tried for a match, once the lists are known to differ.
const TRIES: usize = 16;

impl<'g> Lists<'_, 'g> {
    /// The elements that have no equal on the other side. Those with one key, or else those most
    /// alike, are paired.
    pub fn in_any_order(mut self, key: Option<&'g Path>) -> Vec<Positions> {
        let counts = |at: &usize| self.scope_of(*at).is_some();
        let mut free = self.lens().map(|len| (0..len).filter(counts).collect::<BTreeSet<_>>());
        let must_be_sure = free[0].len() == free[1].len();
        self.take_equals(&mut free, must_be_sure);

        let mut partners = BTreeMap::new();
        if self.differences.is_trial {
            // Only the verdict counts.
        } else if key.is_some() {
            self.key = key;
            partners = self.take_equals(&mut free, false);
        } else if !self.is_scalar() {
            let [left, right] = &free;
            let mut alike =
                self.likenesses([&mut left.iter().copied(), &mut right.iter().copied()]);
            alike.sort_by_key(|likeness| core::cmp::Reverse(likeness.score));
            for Likeness { pair: [left, right], .. } in alike {
                if free[0].contains(&left) && free[1].remove(&right) && free[0].remove(&left) {
                    partners.insert(right, left);
                }
            }
        }
        let paired = partners.into_iter().map(|(right, left)| (Some(left), Some(right)));
        let mut positions: Vec<_> =
            paired.chain(free[0].iter().map(|&at| (Some(at), None))).collect();
        positions.sort_unstable();
        positions.extend(free[1].iter().map(|&at| (None, Some(at))));
        positions
    }

    /// Takes equal elements out of `free` in pairs, and gives the left for each right. With
    /// `must_be_sure`, it leaves some only if no pairing takes all, whatever the digests say.
    fn take_equals(
        &mut self,
        free: &mut [BTreeSet<usize>; 2],
        mut must_be_sure: bool,
    ) -> BTreeMap<usize, usize> {
        let digests = [0, 1].map(|side| {
            let mut digests = vec![Digest::default(); self.lens()[side]];
            free[side].iter().for_each(|&at| digests[at] = self.digest(side, at));
            digests
        });
        let (mut partners, tolerance) = (BTreeMap::new(), self.differences.rules.tolerance);
        let exact = Shelf::new(&digests, |digest| (digest.exact, [0.0; 2]), 0.0);
        let loose = Shelf::new(&digests, |digest| (digest.hash, digest.floats), tolerance);
        let is_partial = digests[0].iter().any(|digest| digest.is_partial);
        let judged = !self.differences.rules.judged.is_empty();

        for shelf in [judged.then_some(&exact), Some(&loose)].into_iter().flatten() {
            let is_last = core::ptr::eq(shelf, &loose);
            let mut stock = shelf.stock(free[1].iter().copied());
            for left in shelf.in_order(&free[0]) {
                let tries = if must_be_sure && is_last { usize::MAX } else { TRIES };
                let mut right =
                    shelf.near(&stock, left).take(tries).find(|&at| self.is_equal(left, at));
                if right.is_none() && must_be_sure && is_last {
                    // The digests of equal leaves may differ, and a tolerance is not transitive.
                    right = free[1].iter().copied().find(|&at| self.is_equal(left, at));
                    if right.is_none() && is_partial {
                        right = self.make_room(left, shelf, &free[1], &mut partners);
                    }
                    must_be_sure = right.is_some();
                }
                if let Some(right) = right {
                    partners.entry(right).or_insert(left);
                    stock.remove(&shelf.entry(1, right));
                    _ = (free[0].remove(&left), free[1].remove(&right));
                }
            }
        }
        partners
    }

    /// Moves paired elements on to other equals until `left` has one too, by a search for an augmenting
    /// path. It gives the free element that this takes.
    fn make_room(
        &mut self,
        left: usize,
        shelf: &Shelf<'_>,
        free: &BTreeSet<usize>,
        partners: &mut BTreeMap<usize, usize>,
    ) -> Option<usize> {
        let mut unvisited = shelf.stock(free.iter().chain(partners.keys()).copied());
        // For each right, the left that would take it, and the right that this one would give up.
        let (mut takers, mut waiting) = (BTreeMap::new(), VecDeque::from([(left, None)]));
        while let Some((left, given_up)) = waiting.pop_front() {
            let equals: Vec<_> =
                shelf.near(&unvisited, left).filter(|&at| self.is_equal(left, at)).collect();
            for right in equals {
                unvisited.remove(&shelf.entry(1, right));
                takers.insert(right, (left, given_up));
                if let Some(&partner) = partners.get(&right) {
                    waiting.push_back((partner, Some(right)));
                    continue;
                }
                let moved = core::iter::successors(Some(right), |right| takers[right].1);
                partners.extend(moved.map(|right| (right, takers[&right].0)));
                return Some(right);
            }
        }
        None
    }
}

/// A hash, a float as bits that sort as it does, and a position.
type Entry = (u64, i64, usize);

/// An order of the elements in which those that may be equal are neighbours.
struct Shelf<'s> {
    digests: &'s [Vec<Digest>; 2],
    label: fn(&Digest) -> (u64, [f64; 2]),
    tolerance: f64,
}

impl<'s> Shelf<'s> {
    fn new(
        digests: &'s [Vec<Digest>; 2],
        label: fn(&Digest) -> (u64, [f64; 2]),
        tolerance: f64,
    ) -> Self {
        Shelf { digests, label, tolerance }
    }

    /// The hash and the sum, moved to the bottom or the top of its tolerance by a `sign` that is not zero.
    fn shifted(&self, side: usize, at: usize, sign: f64) -> (u64, i64) {
        let (hash, [sum, weight]) = (self.label)(&self.digests[side][at]);
        let shift = sign * (self.tolerance * weight + sum.abs() * f64::EPSILON) * 1.001;
        let bits = (sum + if shift.is_nan() { 0.0 } else { shift } + 0.0).to_bits() as i64;
        (hash, if bits < 0 { bits ^ i64::MAX } else { bits })
    }

    fn entry(&self, side: usize, at: usize) -> Entry {
        let (hash, float) = self.shifted(side, at, 0.0);
        (hash, float, at)
    }

    fn stock(&self, rights: impl Iterator<Item = usize>) -> BTreeSet<Entry> {
        rights.map(|at| self.entry(1, at)).collect()
    }

    fn in_order(&self, lefts: &BTreeSet<usize>) -> Vec<usize> {
        let mut entries: Vec<_> = lefts.iter().map(|&at| self.entry(0, at)).collect();
        entries.sort_unstable();
        entries.into_iter().map(|entry| entry.2).collect()
    }

    /// The rights in `stock` that may equal this left.
    fn near<'n>(
        &self,
        stock: &'n BTreeSet<Entry>,
        left: usize,
    ) -> impl Iterator<Item = usize> + use<'n> {
        let [(hash, least), (_, most)] = [-1.0, 1.0].map(|sign| self.shifted(0, left, sign));
        stock.range((hash, least, 0)..=(hash, most.max(least), usize::MAX)).map(|entry| entry.2)
    }
}
