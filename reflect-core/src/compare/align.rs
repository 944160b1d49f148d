//! Algorithms that pair the elements of two lists without reordering them, in close to linear time.
//! An *edit* is the insertion or removal of one element.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::walk::Positions;

/// The left and right indices of matched elements, in ascending order on both sides.
pub(super) type Matches = Vec<[usize; 2]>;

/// A range of indices in the left list, and one in the right list.
pub(super) type Runs = [Range<usize>; 2];

/// The most edits that one call to `shortest` tries. Its time is quadratic in this number.
const MAX_EDITS: usize = 256;

/// The unmatched ranges before, between and after the matches, where neither side is empty.
pub(super) fn gaps(matches: &Matches, whole: &Runs) -> Vec<Runs> {
    let starts = [[whole[0].start, whole[1].start]].into_iter();
    let starts = starts.chain(matches.iter().map(|pair| pair.map(|at| at + 1)));
    let ends = matches.iter().copied().chain([[whole[0].end, whole[1].end]]);
    let runs = starts.zip(ends).map(|(start, end)| [start[0]..end[0], start[1]..end[1]]);
    runs.filter(|runs| runs.iter().all(|run| !run.is_empty())).collect()
}

/// Calls `find` on each gap, and adds the matches that it returns.
pub(super) fn refine(matches: &mut Matches, whole: &Runs, find: impl FnMut(Runs) -> Matches) {
    matches.extend(gaps(matches, whole).into_iter().flat_map(find).collect::<Matches>());
    matches.sort();
}

/// Lists every element of both ranges. The elements between two matches are paired in order, and
/// any that are left over have no partner.
pub(super) fn positions(matches: &Matches, whole: &Runs) -> Vec<Positions> {
    let (mut all, mut next) = (Vec::new(), [whole[0].start, whole[1].start]);
    for &end in matches.iter().chain([&[whole[0].end, whole[1].end]]) {
        let [mut left, mut right] = [next[0]..end[0], next[1]..end[1]];
        all.extend((0..left.len().max(right.len())).map(|_| (left.next(), right.next())));
        all.push((Some(end[0]), Some(end[1])));
        next = end.map(|at| at + 1);
    }
    all.pop();
    all
}

/// Finds the matches of a shortest edit script, by Myers' greedy algorithm. If that needs more than
/// `MAX_EDITS` edits, it returns the partial script that got furthest, and the remaining ranges.
pub(super) fn shortest(
    [left, right]: Runs,
    is_same: &mut dyn FnMut(usize, usize) -> bool,
) -> (Matches, Option<Runs>) {
    // Round `n` holds the scripts with `n` edits. Its entry `i` is for the script with `i`
    // removals, and stores the left indices of that script's last run of equal elements.
    let mut rounds: Vec<Vec<Option<Range<usize>>>> = Vec::new();
    let right_index = |at: usize, edits: usize, removed: usize| {
        right.start + (at - left.start - removed) + (edits - removed)
    };
    let start_of = |last: &[Option<Range<usize>>], removed: usize| {
        let end = |removed: usize| Some(last.get(removed)?.as_ref()?.end);
        let added = end(removed).filter(|&at| right_index(at, last.len(), removed) <= right.end);
        let after_removal = removed.checked_sub(1).and_then(end).filter(|&at| at < left.end);
        after_removal.map(|at| (at + 1, 1)).max(added.map(|at| (at, 0)))
    };
    let (mut removed, end) = loop {
        let edits = rounds.len();
        let mut follow = |removed| {
            let start =
                rounds.last().map_or(Some(left.start), |last| Some(start_of(last, removed)?.0))?;
            let pairs = (start..left.end).zip(right_index(start, edits, removed)..right.end);
            Some(start..start + pairs.take_while(|&(a, b)| is_same(a, b)).count())
        };
        let round: Vec<_> = (0..=edits).map(&mut follow).collect();
        let ends = round.iter().enumerate().filter_map(|(removed, run)| {
            run.as_ref().map(|run| (removed, [run.end, right_index(run.end, edits, removed)]))
        });
        let best = ends.max_by_key(|(_, end)| end[0] + end[1]).expect("an edit is always possible");
        rounds.push(round);
        if best.1 == [left.end, right.end] || edits == MAX_EDITS {
            break best;
        }
    };
    let rest = (end != [left.end, right.end]).then(|| [end[0]..left.end, end[1]..right.end]);
    let mut matches = Matches::new();
    while let Some(mut round) = rounds.pop() {
        let run = round.swap_remove(removed).expect("the way back is the way that was taken");
        matches.extend(run.rev().map(|at| [at, right_index(at, rounds.len(), removed)]));
        removed -=
            rounds.last().and_then(|last| start_of(last, removed)).map_or(0, |start| start.1);
    }
    matches.reverse();
    (matches, rest)
}

/// A left and a right index, and the number of rare features (see `digest.rs`) that the two
/// elements share.
#[derive(Clone, Copy)]
pub(super) struct Similarity {
    pub pair: [usize; 2],
    pub score: usize,
}

/// Returns the pairs of elements that share a rare feature, sorted by left index. A feature is rare
/// if it yields at most `max_pairs` pairs. Each side's input is a list of `(feature, index)`.
pub(super) fn similarities(
    [mut left, mut right]: [Vec<(u64, usize)>; 2],
    max_pairs: usize,
) -> Vec<Similarity> {
    left.sort_unstable();
    right.sort_unstable();
    let (mut pairs, mut rest) = (Vec::new(), &right[..]);
    for ours in left.chunk_by(|a, b| a.0 == b.0) {
        rest = &rest[rest.iter().take_while(|theirs| theirs.0 < ours[0].0).count()..];
        let theirs = &rest[..rest.iter().take_while(|theirs| theirs.0 == ours[0].0).count()];
        if ours.len() * theirs.len() <= max_pairs {
            pairs.extend(ours.iter().flat_map(|a| theirs.iter().map(|b| [a.1, b.1])));
        }
    }
    pairs.sort_unstable();
    pairs
        .chunk_by(|a, b| a == b)
        .map(|same| Similarity { pair: same[0], score: same.len() })
        .collect()
}

/// Selects the candidates whose indices ascend on both sides and whose total score is highest.
pub(super) fn heaviest_chain(candidates: &[Similarity], right: &Range<usize>) -> Matches {
    // A Fenwick tree over the right indices, which finds the best chain that ends before an index.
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
    let mut matches: Matches = chain.map(|index| candidates[index].pair).collect();
    matches.reverse();
    matches
}
