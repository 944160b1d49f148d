//! Chooses which elements of two lists are compared with each other. It uses the hashes (*digests*
//! and *features*) of `digest.rs` and the algorithms of `align.rs`. A `side` is 0 for the left list
//! and 1 for the right.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::Range;

use super::Differences;
use super::align::{self, Matches, Runs, Similarity};
use super::digest::{Digest, Digester};
use super::scope::Scope;
use crate::path::Path;
use crate::ptr::{ElementPairs, Pair};
use crate::value::Value;
use crate::walk::{Part, Positions};

/// A feature shared by more (left, right) pairs than this is too common to indicate a match.
const MAX_PAIRS_PER_FEATURE: usize = 36;

/// Lists nested deeper than this are aligned by digests alone. A trial comparison reads everything
/// inside an element, so running one at every level would take quadratic time.
const MAX_TRIAL_DEPTH: usize = 64;

pub(super) struct Lists<'d, 'g> {
    pub differences: &'d mut Differences<'g>,
    pair: Pair<'g>,
    elements: ElementPairs<'g>,
    scope: Scope<'g>,
    /// If set, elements are hashed and compared only by the key at this path.
    pub key: Option<&'g Path>,
    digester: Digester<'g, 'g>,
}

impl<'d, 'g> Lists<'d, 'g> {
    pub fn new(
        differences: &'d mut Differences<'g>,
        pair: Pair<'g>,
        scope: Scope<'g>,
    ) -> Option<Self> {
        let digester = Digester::new(differences.rules, pair);
        Some(Lists { elements: pair.elements()?, differences, pair, scope, key: None, digester })
    }

    pub fn lens(&self) -> [usize; 2] {
        self.elements.sides().map(|side| side.len())
    }

    /// The scope of the element at index `at`, or `None` if the rules ignore it.
    pub fn scope_of(&self, at: usize) -> Option<Scope<'g>> {
        let inner = self.scope.step(Value(self.pair.left()), Part::Element(Some(at), Some(at)))?;
        Some(self.key.map_or(inner, Scope::only))
    }

    fn element(&self, side: usize, at: usize) -> Option<(Value<'g>, Scope<'g>)> {
        self.elements.sides()[side].get(at).map(Value).zip(self.scope_of(at))
    }

    pub fn digest(&mut self, side: usize, at: usize) -> Digest {
        let element = self.element(side, at);
        element.map(|(value, scope)| self.digester.digest(value, &scope)).unwrap_or_default()
    }

    pub fn is_equal(&mut self, left: usize, right: usize) -> bool {
        let element = self.elements.get(left, right).zip(self.scope_of(left));
        element.is_none_or(|(pair, scope)| self.differences.is_equal(pair, scope))
    }

    pub fn similarities(
        &mut self,
        members: [&mut dyn Iterator<Item = usize>; 2],
    ) -> Vec<Similarity> {
        let mut features = [Vec::new(), Vec::new()];
        for (side, members) in members.into_iter().enumerate() {
            for at in members {
                let Some((value, scope)) = self.element(side, at) else { continue };
                let own = self.digester.features(value, &scope);
                features[side].extend(own.into_iter().map(|feature| (feature, at)));
            }
        }
        align::similarities(features, MAX_PAIRS_PER_FEATURE)
    }

    /// Pairs the elements from index `first` on, so that one insertion is one difference, and an
    /// edited element is paired with the most similar one. Returns `None` to keep pairing by index.
    pub fn in_order(mut self, first: usize, depth: usize) -> Option<Vec<Positions>> {
        let lens = self.lens();
        if lens == [first + 1; 2] {
            return None;
        }
        // With equal lengths, the elements at `first` differ, so the suffix cannot include them.
        let most = lens[0].min(lens[1]) - first - usize::from(lens[0] == lens[1]);
        let tail = match depth < MAX_TRIAL_DEPTH {
            true => self.differences.equal_tail(self.pair, self.scope.clone(), lens, most),
            false => 0,
        };
        let whole = lens.map(|len| first..len - tail);
        let mut positions = match whole.iter().any(Range::is_empty) {
            true => align::positions(&Matches::new(), &whole),
            false => self.align(&whole, depth),
        };
        // A patch must see every pointer to know what is shared, so it visits the equal suffix too.
        if self.differences.comparison.stops.repeats {
            positions.extend((whole[0].end..lens[0]).map(Some).zip((whole[1].end..).map(Some)));
        }
        Some(positions)
    }

    /// Pairs the elements in two ranges, which must start at the same index.
    fn align(&mut self, whole: &Runs, depth: usize) -> Vec<Positions> {
        let first = whole[0].start;
        let digests: [Vec<_>; 2] =
            [0, 1].map(|side| whole[side].clone().map(|at| self.digest(side, at)).collect());
        let digest = |side: usize, at: usize| &digests[side][at - first];
        let is_exact = |left, right| digest(0, left).exact == digest(1, right).exact;
        let mut is_same = |left, right| {
            let may_be =
                digest(0, left).is_partial && digest(0, left).hash == digest(1, right).hash;
            is_exact(left, right)
                || (may_be && depth < MAX_TRIAL_DEPTH && self.is_equal(left, right))
        };

        let (mut matches, rest) = align::shortest(whole.clone(), &mut is_same);
        if rest.is_some() {
            // There are too many edits for one search. Split the lists at the elements that occur
            // exactly once on each side, and search between those.
            let hashes = [0, 1]
                .map(|side| whole[side].clone().map(|at| (digest(side, at).exact, at)).collect());
            matches = align::heaviest_chain(&align::similarities(hashes, 1), &whole[1]);
            align::refine(&mut matches, whole, |runs| align_in_chunks(runs, &digest));
        }
        let (equal, is_scalar) = (matches.len(), self.is_scalar());
        align::refine(&mut matches, whole, |[mut left, right]| match left.len() + right.len() {
            3.. if !is_scalar => {
                align::heaviest_chain(&self.similarities([&mut left, &mut right.clone()]), &right)
            }
            _ => Matches::new(),
        });
        let positions = align::positions(&matches, whole);
        // Among repeated elements, a replacement may look like a removal and an insertion. Pair by
        // index unless the alignment reports fewer differences.
        let replaced = || whole[0].clone().filter(|&at| !is_exact(at, at)).count();
        let pairs_by_index =
            whole[0] == whole[1] && matches.len() == equal && replaced() <= positions.len() - equal;
        if pairs_by_index { align::positions(&Matches::new(), whole) } else { positions }
    }

    pub fn is_scalar(&self) -> bool {
        self.elements.sides()[0].elem().kind().is_scalar()
    }
}

/// Aligns long ranges by restarting `align::shortest` each time it reaches its limit on edits.
fn align_in_chunks<'d>(runs: Runs, digest: &impl Fn(usize, usize) -> &'d Digest) -> Matches {
    // Leave out the elements that the other side lacks, which would only use up the edit limit.
    let hashes = [0, 1]
        .map(|side| runs[side].clone().map(|at| digest(side, at).exact).collect::<BTreeSet<_>>());
    let kept = [0, 1].map(|side| {
        let all = runs[side].clone().map(|at| (at, digest(side, at).exact));
        all.filter(|(_, hash)| hashes[1 - side].contains(hash)).collect::<Vec<_>>()
    });
    let (mut matches, mut rest) = (Matches::new(), Some([0..kept[0].len(), 0..kept[1].len()]));
    while let Some(runs) = rest.filter(|runs| runs.iter().all(|run| !run.is_empty())) {
        let found = align::shortest(runs, &mut |left, right| kept[0][left].1 == kept[1][right].1);
        matches
            .extend(found.0.into_iter().map(|[left, right]| [kept[0][left].0, kept[1][right].0]));
        rest = found.1;
    }
    matches
}
