//! Pairs the elements of two lists whose order is ignored. Digests (see `digest.rs`) suggest
//! candidates, and a real comparison confirms each. An element is *free* until it has a partner.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::vec;
use alloc::vec::Vec;

use super::align::Similarity;
use super::digest::Digest;
use super::lists::Lists;
use crate::path::Path;
use crate::walk::Positions;

/// The most candidates to try for each element, once the lists are known to differ.
const TRIES: usize = 16;

impl<'g> Lists<'_, 'g> {
    /// Returns the elements that have no equal on the other side. Among those, it pairs the
    /// elements whose keys are equal or, if there is no `key`, the most similar ones.
    pub fn in_any_order(mut self, key: Option<&'g Path>) -> Vec<Positions> {
        let counts = |at: &usize| self.scope_of(*at).is_some();
        let mut free = self.lens().map(|len| (0..len).filter(counts).collect::<BTreeSet<_>>());
        let must_be_sure = free[0].len() == free[1].len();
        self.take_equals(&mut free, must_be_sure);

        let mut partners = BTreeMap::new();
        if self.differences.is_trial {
            // The caller only asks whether the lists are equal, so the rest need no partners.
        } else if key.is_some() {
            self.key = key;
            partners = self.take_equals(&mut free, false);
        } else if !self.is_scalar() {
            let [left, right] = &free;
            let mut alike =
                self.similarities([&mut left.iter().copied(), &mut right.iter().copied()]);
            alike.sort_by_key(|similarity| core::cmp::Reverse(similarity.score));
            for Similarity { pair: [left, right], .. } in alike {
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

    /// Removes pairs of equal elements from `free`, and returns a map from right index to left
    /// index. If `must_be_sure` is set, it finds a pairing of all the elements whenever one exists,
    /// even if the digests are misleading.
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
        let exact = DigestOrder::new(&digests, |digest| (digest.exact, [0.0; 2]), 0.0);
        let loose = DigestOrder::new(&digests, |digest| (digest.hash, digest.floats), tolerance);
        let is_partial = digests[0].iter().any(|digest| digest.is_partial);
        let has_custom = !self.differences.rules.custom_types.is_empty();

        for order in [has_custom.then_some(&exact), Some(&loose)].into_iter().flatten() {
            let is_last = core::ptr::eq(order, &loose);
            let mut candidates = order.candidates(free[1].iter().copied());
            for left in order.in_order(&free[0]) {
                let tries = if must_be_sure && is_last { usize::MAX } else { TRIES };
                let mut right =
                    order.near(&candidates, left).take(tries).find(|&at| self.is_equal(left, at));
                if right.is_none() && must_be_sure && is_last {
                    // The digests of equal leaves may differ, and a tolerance is not transitive.
                    right = free[1].iter().copied().find(|&at| self.is_equal(left, at));
                    if right.is_none() && is_partial {
                        right = self.augment(left, order, &free[1], &mut partners);
                    }
                    must_be_sure = right.is_some();
                }
                if let Some(right) = right {
                    partners.entry(right).or_insert(left);
                    candidates.remove(&order.entry(1, right));
                    _ = (free[0].remove(&left), free[1].remove(&right));
                }
            }
        }
        partners
    }

    /// Finds a partner for `left` by moving paired elements to other equal partners. This is the
    /// search for an augmenting path in bipartite matching. Returns the free right element that it
    /// uses.
    fn augment(
        &mut self,
        left: usize,
        order: &DigestOrder<'_>,
        free: &BTreeSet<usize>,
        partners: &mut BTreeMap<usize, usize>,
    ) -> Option<usize> {
        let mut unvisited = order.candidates(free.iter().chain(partners.keys()).copied());
        // `takers` maps each right element to the left element that would take it, and to the
        // partner which that left element would give up.
        let (mut takers, mut waiting) = (BTreeMap::new(), VecDeque::from([(left, None)]));
        while let Some((left, given_up)) = waiting.pop_front() {
            let equals: Vec<_> =
                order.near(&unvisited, left).filter(|&at| self.is_equal(left, at)).collect();
            for right in equals {
                unvisited.remove(&order.entry(1, right));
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

/// A sort key: a hash, a sum of floats encoded as an integer with the same order, and a list index.
type Entry = (u64, i64, usize);

/// Sorts elements by their digests, so that elements which may be equal are adjacent.
struct DigestOrder<'s> {
    digests: &'s [Vec<Digest>; 2],
    label: fn(&Digest) -> (u64, [f64; 2]),
    tolerance: f64,
}

impl<'s> DigestOrder<'s> {
    fn new(
        digests: &'s [Vec<Digest>; 2],
        label: fn(&Digest) -> (u64, [f64; 2]),
        tolerance: f64,
    ) -> Self {
        DigestOrder { digests, label, tolerance }
    }

    /// Returns an element's hash and encoded sum of floats. A `sign` of -1 or 1 moves the sum to
    /// the lowest or highest value that the tolerance allows.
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

    fn candidates(&self, rights: impl Iterator<Item = usize>) -> BTreeSet<Entry> {
        rights.map(|at| self.entry(1, at)).collect()
    }

    fn in_order(&self, lefts: &BTreeSet<usize>) -> Vec<usize> {
        let mut entries: Vec<_> = lefts.iter().map(|&at| self.entry(0, at)).collect();
        entries.sort_unstable();
        entries.into_iter().map(|entry| entry.2).collect()
    }

    /// The right elements among `candidates` that may equal the element `left`.
    fn near<'n>(
        &self,
        candidates: &'n BTreeSet<Entry>,
        left: usize,
    ) -> impl Iterator<Item = usize> + use<'n> {
        let [(hash, least), (_, most)] = [-1.0, 1.0].map(|sign| self.shifted(0, left, sign));
        candidates
            .range((hash, least, 0)..=(hash, most.max(least), usize::MAX))
            .map(|entry| entry.2)
    }
}
