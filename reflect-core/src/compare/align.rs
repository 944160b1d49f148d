//! Pairing the elements of two lists in order, in close to linear time.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::walk::Positions;

/// Elements that are paired, in ascending order on both sides.
pub(super) type Anchors = Vec<[usize; 2]>;

pub(super) type Runs = [Range<usize>; 2];

/// The edits that one search for the shortest script tries. Its time is their square.
const MAX_EDITS: usize = 256;

/// The runs of elements around and between the anchors, where both sides have some.
pub(super) fn gaps(anchors: &Anchors, whole: &Runs) -> Vec<Runs> {
    let starts = [[whole[0].start, whole[1].start]].into_iter();
    let starts = starts.chain(anchors.iter().map(|anchor| anchor.map(|at| at + 1)));
    let ends = anchors.iter().copied().chain([[whole[0].end, whole[1].end]]);
    let runs = starts.zip(ends).map(|(start, end)| [start[0]..end[0], start[1]..end[1]]);
    runs.filter(|runs| runs.iter().all(|run| !run.is_empty())).collect()
}

/// Adds what `find` pairs in each gap.
pub(super) fn refine(anchors: &mut Anchors, whole: &Runs, find: impl FnMut(Runs) -> Anchors) {
    anchors.extend(gaps(anchors, whole).into_iter().flat_map(find).collect::<Anchors>());
    anchors.sort();
}

/// Every position: the anchors, and between them the elements as they come.
pub(super) fn positions(anchors: &Anchors, whole: &Runs) -> Vec<Positions> {
    let (mut all, mut next) = (Vec::new(), [whole[0].start, whole[1].start]);
    for &end in anchors.iter().chain([&[whole[0].end, whole[1].end]]) {
        let [mut left, mut right] = [next[0]..end[0], next[1]..end[1]];
        all.extend((0..left.len().max(right.len())).map(|_| (left.next(), right.next())));
        all.push((Some(end[0]), Some(end[1])));
        next = end.map(|at| at + 1);
    }
    all.pop();
    all
}

/// The equal elements of a shortest edit script, by Myers' greedy search. If that takes too many
/// edits, it gives the start that got furthest, with the runs that are left.
pub(super) fn shortest(
    [left, right]: Runs,
    is_same: &mut dyn FnMut(usize, usize) -> bool,
) -> (Anchors, Option<Runs>) {
    // Each round has one more edit. Its entry `i` has had `i` removals, and holds where its last run
    // of equal elements starts and ends on the left.
    let mut rounds: Vec<Vec<Option<Range<usize>>>> = Vec::new();
    let across = |at: usize, edits: usize, removed: usize| {
        right.start + (at - left.start - removed) + (edits - removed)
    };
    let start_of = |last: &[Option<Range<usize>>], removed: usize| {
        let end = |removed: usize| Some(last.get(removed)?.as_ref()?.end);
        let added = end(removed).filter(|&at| across(at, last.len(), removed) <= right.end);
        let after_removal = removed.checked_sub(1).and_then(end).filter(|&at| at < left.end);
        after_removal.map(|at| (at + 1, 1)).max(added.map(|at| (at, 0)))
    };
    let (mut removed, end) = loop {
        let edits = rounds.len();
        let mut follow = |removed| {
            let start =
                rounds.last().map_or(Some(left.start), |last| Some(start_of(last, removed)?.0))?;
            let pairs = (start..left.end).zip(across(start, edits, removed)..right.end);
            Some(start..start + pairs.take_while(|&(a, b)| is_same(a, b)).count())
        };
        let round: Vec<_> = (0..=edits).map(&mut follow).collect();
        let ends = round.iter().enumerate().filter_map(|(removed, run)| {
            run.as_ref().map(|run| (removed, [run.end, across(run.end, edits, removed)]))
        });
        let best = ends.max_by_key(|(_, end)| end[0] + end[1]).expect("an edit is always possible");
        rounds.push(round);
        if best.1 == [left.end, right.end] || edits == MAX_EDITS {
            break best;
        }
    };
    let rest = (end != [left.end, right.end]).then(|| [end[0]..left.end, end[1]..right.end]);
    let mut anchors = Anchors::new();
    while let Some(mut round) = rounds.pop() {
        let run = round.swap_remove(removed).expect("the way back is the way that was taken");
        anchors.extend(run.rev().map(|at| [at, across(at, rounds.len(), removed)]));
        removed -=
            rounds.last().and_then(|last| start_of(last, removed)).map_or(0, |start| start.1);
    }
    anchors.reverse();
    (anchors, rest)
}

/// Two elements, and how many rare features they share.
#[derive(Clone, Copy)]
pub(super) struct Likeness {
    pub pair: [usize; 2],
    pub score: usize,
}

/// The pairs that share a feature which so few elements have that it makes no more than `spread`
/// pairs, in the order of the left. Each side lists its features, with the element of each.
pub(super) fn likenesses(
    [mut left, mut right]: [Vec<(u64, usize)>; 2],
    spread: usize,
) -> Vec<Likeness> {
    left.sort_unstable();
    right.sort_unstable();
    let (mut pairs, mut rest) = (Vec::new(), &right[..]);
    for ours in left.chunk_by(|a, b| a.0 == b.0) {
        rest = &rest[rest.iter().take_while(|theirs| theirs.0 < ours[0].0).count()..];
        let theirs = &rest[..rest.iter().take_while(|theirs| theirs.0 == ours[0].0).count()];
        if ours.len() * theirs.len() <= spread {
            pairs.extend(ours.iter().flat_map(|a| theirs.iter().map(|b| [a.1, b.1])));
        }
    }
    pairs.sort_unstable();
    pairs
        .chunk_by(|a, b| a == b)
        .map(|same| Likeness { pair: same[0], score: same.len() })
        .collect()
}

/// The pairs that ascend on both sides and have the greatest score in all.
pub(super) fn heaviest_chain(candidates: &[Likeness], right: &Range<usize>) -> Anchors {
    // A Fenwick tree over the right's positions, of the best chain that ends before each.
    let mut best = vec![(0, None); right.len() + 1];
    let before = |best: &[(usize, Option<usize>)], position: usize| {
        let nodes = core::iter::successors(Some(position), |&at| (at > 0).then(|| at & (at - 1)));
        nodes.map(|at| best[at]).fold((0, None), |a, b| if b.0 > a.0 { b } else { a })
    };
    let mut links = Vec::with_capacity(candidates.len());
    for group in candidates.chunk_by(|a, b| a.pair[0] == b.pair[0]) {
        let first = links.len();
        links.extend(group.iter().map(|it| before(&best, it.pair[1] - right.start)));
        for (index, candidate) in (first..).zip(group) {
            let (chain, mut at) = (
                (links[index].0 + candidate.score, Some(index)),
                candidate.pair[1] - right.start + 1,
            );
            while let Some(node) = best.get_mut(at) {
                *node = if chain.0 > node.0 { chain } else { *node };
                at += 1 << at.trailing_zeros();
            }
        }
    }
    let chain = core::iter::successors(before(&best, right.len()).1, |&index| links[index].1);
    let mut anchors: Anchors = chain.map(|index| candidates[index].pair).collect();
    anchors.reverse();
    anchors
}
