//! Walks two values in step, with a cursor on each.

use alloc::string::{String, ToString};
use alloc::vec::{self, Vec};
use core::any::TypeId;
use std::collections::HashSet;

use reflect_core::{Cursor, ErrorKind, Kind, PointerKind, Value, View};

use super::align::{self, Pair};
use super::{Change, Difference, lines, paths};
use crate::order::{WHOLE, fingerprint};
use crate::own::{Masking, Verdict};
use crate::pretty::{MAX_OWN_TEXT, Pretty};
use crate::traverse::is_veiled;

type Identity = (usize, usize, TypeId);

/// The differences between two values, in order. It holds the cells that it is inside of.
pub struct Differences<'a> {
    sides: [Side<'a>; 2],
    levels: Vec<Level>,
    ignored: Vec<String>,
    masking: Masking,
    /// Pairs of shared targets that have been met. What differs in one is listed once.
    seen: HashSet<[Identity; 2]>,
    /// Whether the cursors are on a pair that has not been compared.
    is_pending: bool,
    trusted: bool,
    /// Whether differences are only being counted, and need no text.
    is_quiet: bool,
}

struct Side<'a> {
    cursor: Cursor<'a>,
    path: String,
}

struct Level {
    steps: Steps,
    /// `None` pairs the parts by position.
    pairs: Option<vec::IntoIter<Pair>>,
    path_lens: [usize; 2],
    trusted: bool,
    /// The key of the current entry, if the path could not spell it.
    key: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Steps {
    Fields,
    Elements,
    Entries,
    Members,
    Silent,
}

enum Finding {
    Same,
    /// The two are shown whole.
    Changed,
    Other(Change),
    Parts(Steps, Option<Vec<Pair>>),
    Targets,
}

impl<'a> Differences<'a> {
    pub(super) fn new(left: Value<'a>, right: Value<'a>, ignored: Vec<String>) -> Differences<'a> {
        Differences {
            sides: [left, right]
                .map(|value| Side { cursor: Cursor::new(value), path: String::new() }),
            levels: Vec::new(),
            ignored,
            masking: Masking::new(MAX_OWN_TEXT),
            seen: HashSet::new(),
            is_pending: true,
            trusted: false,
            is_quiet: false,
        }
    }

    fn report(&self, side: usize, change: impl FnOnce(&Self) -> Change) -> Difference {
        if self.is_quiet {
            return Difference { path: String::new(), key: None, change: Change::Hidden };
        }
        let key = self.levels.iter().rev().find_map(|level| level.key.clone());
        Difference { path: self.sides[side].path.clone(), key, change: change(self) }
    }

    fn shown(&self, side: usize) -> String {
        Pretty::new(self.sides[side].cursor.value()).to_string()
    }

    /// Compares the pair under the cursors, or enters it.
    fn compare(&mut self) -> Option<Difference> {
        loop {
            match self.examine() {
                Finding::Same => return None,
                Finding::Targets => self.sides.iter_mut().for_each(|side| _ = side.cursor.follow()),
                Finding::Parts(steps, pairs) => return self.enter(steps, pairs),
                Finding::Other(change) => return Some(self.report(0, |_| change)),
                Finding::Changed => return Some(self.report(0, Self::changed)),
            }
        }
    }

    fn changed(&self) -> Change {
        let [left, right] = [0, 1].map(|side| self.sides[side].cursor.value());
        if left.ty() != right.ty() {
            let typed =
                |side, value: Value<'_>| alloc::format!("{} ({})", self.shown(side), value.ty());
            return Change::Changed(typed(0, left), typed(1, right));
        }
        match (left.string(), right.string()) {
            (Ok(left), Ok(right)) => lines::strings(left, right),
            _ => match (self.shown(0), self.shown(1)) {
                (old, new) if old == new && !left.kind().is_scalar() => Change::Hidden,
                (old, new) => Change::Changed(old, new),
            },
        }
    }

    fn examine(&mut self) -> Finding {
        let [left, right] = self.sides.each_ref().map(|side| side.cursor.value());
        let whole = |finding| if is_same(left, right) { Finding::Same } else { finding };
        if left.is_redacted() || right.is_redacted() || left.ty().has_unreachable_debug() {
            return whole(Finding::Other(Change::Hidden));
        } else if left.ty() != right.ty() || left.kind() != right.kind() || left.kind().is_basic() {
            return whole(Finding::Changed);
        } else if !left.can_addr() && !right.can_addr() {
            return Finding::Parts(Steps::Silent, None);
        }
        if !self.trusted && (left.own_debug().is_some() || right.own_debug().is_some()) {
            if is_same(left, right) {
                return Finding::Same;
            }
            let mut trusted = true;
            for value in [left, right] {
                match self.masking.judge(value, false) {
                    Verdict::Transparent => {}
                    Verdict::AskParts => trusted = false,
                    Verdict::Shows(_) => return Finding::Changed,
                }
            }
            self.trusted = trusted;
        }
        self.trusted &= !is_veiled(left.ty());
        let is_shared =
            matches!(left.ty().pointer_kind(), Some(PointerKind::Shared | PointerKind::Weak));
        // A cycle may lead back to the root, which no pointer led to.
        if self.levels.is_empty() && !is_shared {
            self.seen.insert([left.identity(), right.identity()]);
        }
        let mut is_settled = |a: Value<'_>, b: Value<'_>| {
            let may_recur = is_shared && !a.kind().is_basic();
            a.identity() == b.identity()
                || (may_recur && !self.seen.insert([a.identity(), b.identity()]))
        };
        match (left.view(), right.view()) {
            (View::Pointer(a), View::Pointer(b)) => {
                if is_settled(a, b) {
                    Finding::Same
                } else {
                    Finding::Targets
                }
            }
            (View::Struct(_), _) => Finding::Parts(Steps::Fields, None),
            (View::Enum(a, _), View::Enum(b, _)) if a.index() == b.index() => {
                Finding::Parts(Steps::Fields, None)
            }
            (View::Option(Some(_)), View::Option(Some(_))) => Finding::Parts(Steps::Silent, None),
            (View::Option(None), View::Option(None)) => Finding::Same,
            (View::Enum(..) | View::Option(_), _) => Finding::Changed,
            (View::Opaque, _) => whole(Finding::Changed),
            _ if left.identity() == right.identity() => Finding::Same,
            (View::List(elements), _)
                if elements.elem().kind().is_basic() && is_same(left, right) =>
            {
                Finding::Same
            }
            (View::List(_), _) => Finding::Parts(Steps::Elements, align::elements(left, right)),
            (View::Map(_), _) => Finding::Parts(Steps::Entries, Some(align::entries(left, right))),
            (View::Set(_), _) => Finding::Parts(Steps::Members, Some(align::entries(left, right))),
            _ => match (left.borrow(), right.borrow()) {
                (Ok(a), Ok(b)) if is_shared && is_settled(a.value(), b.value()) => Finding::Same,
                (Ok(_), Ok(_)) => Finding::Parts(Steps::Silent, None),
                (Err(error), _) | (_, Err(error)) if error.kind() != ErrorKind::Nil => {
                    Finding::Other(Change::Unknown(error.to_string()))
                }
                (Err(_), Err(_)) => Finding::Same,
                _ => Finding::Changed,
            },
        }
    }

    fn enter(&mut self, steps: Steps, pairs: Option<Vec<Pair>>) -> Option<Difference> {
        for side in 0..2 {
            let cursor = &mut self.sides[side].cursor;
            if let Steps::Entries | Steps::Members = steps {
                cursor.enter_with((), |map| {
                    map.map_range().into_iter().flatten().flat_map(<[_; 2]>::from).collect()
                });
            } else if let Err(error) = cursor.enter(()) {
                self.sides[..side].iter_mut().for_each(|entered| _ = entered.cursor.leave());
                return Some(self.report(0, |_| Change::Unknown(error.to_string())));
            }
        }
        let path_lens = self.sides.each_ref().map(|side| side.path.len());
        self.levels.push(Level {
            steps,
            pairs: pairs.map(Vec::into_iter),
            path_lens,
            trusted: self.trusted,
            key: None,
        });
        None
    }

    /// Moves to the next pair of the innermost level, and says which sides have a part in it.
    fn advance(&mut self) -> Option<[bool; 2]> {
        let level = self.levels.last_mut()?;
        let pair = match &mut level.pairs {
            Some(pairs) => Some(<[_; 2]>::from(pairs.next()?)),
            None => None,
        };
        (self.trusted, level.key) = (level.trusted, None);
        let mut present = [false; 2];
        for (number, Side { cursor, path }) in self.sides.iter_mut().enumerate() {
            path.truncate(level.path_lens[number]);
            let stride = if let Steps::Entries | Steps::Members = level.steps { 2 } else { 1 };
            present[number] = match pair {
                Some(pair) => pair[number].is_some_and(|index| {
                    cursor.skip_to(index * stride);
                    cursor.advance()
                }),
                None => cursor.advance(),
            };
            let Some((index, field)) = cursor.position().filter(|_| present[number]) else {
                continue;
            };
            match (level.steps, field) {
                (_, Some(field)) => paths::push_field(path, field.name()),
                (Steps::Elements, _) => paths::push_index(path, index),
                (Steps::Members, _) => {
                    _ = core::fmt::Write::write_fmt(path, format_args!("[#{}]", index / 2))
                }
                (Steps::Entries, _) => {
                    if !paths::push_key(path, cursor.value(), index / 2) {
                        level.key = Some(Pretty::new(cursor.value()).width(usize::MAX).to_string());
                    }
                    cursor.advance();
                }
                _ => {}
            }
        }
        present.contains(&true).then_some(present)
    }
}

impl Iterator for Differences<'_> {
    type Item = Difference;

    fn next(&mut self) -> Option<Difference> {
        loop {
            if core::mem::take(&mut self.is_pending)
                && let Some(difference) = self.compare()
            {
                return Some(difference);
            }
            let Some(present) = self.advance() else {
                self.levels.pop()?;
                self.sides.iter_mut().for_each(|side| _ = side.cursor.leave());
                continue;
            };
            let path = &self.sides[usize::from(!present[0])].path;
            match present {
                _ if self.ignored.iter().any(|pattern| paths::matches(pattern, path)) => {}
                [true, true] => self.is_pending = true,
                [true, false] => {
                    return Some(self.report(0, |this| Change::Removed(this.shown(0))));
                }
                _ => return Some(self.report(1, |this| Change::Added(this.shown(1)))),
            }
        }
    }

    fn count(mut self) -> usize {
        self.is_quiet = true;
        self.fold(0, |count, _| count + 1)
    }
}

/// By `deep_equal`. Where that cannot tell, and for functions, by what `Debug` shows of the leaves.
fn is_same(left: Value<'_>, right: Value<'_>) -> bool {
    let by_fingerprint = || {
        let [mut ours, mut theirs] = [Vec::new(), Vec::new()];
        fingerprint(left, WHOLE, &mut ours);
        fingerprint(right, WHOLE, &mut theirs);
        left.ty() == right.ty() && ours == theirs
    };
    if left.kind() == Kind::Func {
        by_fingerprint()
    } else {
        left.deep_equal(right).unwrap_or_else(|_| by_fingerprint())
    }
}
