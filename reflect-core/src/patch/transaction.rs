//! The one engine for edits, which land together or not at all.
//!
//! A first pass goes to each edit, takes every lock on the way and keeps it, and checks all that could
//! fail. Only then does a second pass make the edits.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::{Patience, Turn, Way, Ways};
use crate::compare::{Differences, Rules};
use crate::copy::{Copier, Manner};
use crate::error::{Error, ErrorKind, Op, Site};
use crate::ptr::{Descent, Identity, Mut, Owned, Resize};
use crate::table::{Owners, marks};
use crate::value::Value;

/// A change to the value at a way. No later edit's way may lead through what it replaces or moves.
pub(crate) enum Edit {
    Set(Owned<'static>),
    /// Gives a list of `len` elements others from position `from` on.
    Splice {
        len: usize,
        from: usize,
        rest: Vec<Source>,
    },
    /// Gives a map or a set this key and value.
    Put(Owned<'static>, Owned<'static>),
    /// Takes this key out of a map or a set.
    Remove(Owned<'static>),
}

pub(crate) enum Source {
    /// The element that was at this position.
    Kept(usize),
    New(Owned<'static>),
}

pub(crate) struct Transaction<'a> {
    descent: Descent<'a>,
    /// The way to each level of the descent under the root.
    trail: Vec<Way>,
    op: Op,
    patience: Patience,
    /// Which of an element's two positions counts.
    pub side: usize,
    /// The shared targets on the ways so far.
    passed: BTreeSet<Identity>,
    /// Each pointer that was given a target of its own, with the one that it replaced.
    unshared: Vec<(Way, Owned<'static>)>,
    /// Dropped last, so that no user's `Drop` runs under a lock or between two edits.
    old: Vec<Owned<'static>>,
}

impl<'a> Transaction<'a> {
    pub fn new(op: Op, target: Mut<'a>, patience: Patience) -> Result<Self, Error> {
        let (descent, (trail, passed, unshared, old)) =
            (Descent::new(op, target)?, Default::default());
        Ok(Transaction { descent, trail, op, patience, side: 0, passed, unshared, old })
    }

    pub fn conflict(&self, site: Site) -> Error {
        let why = "it is not as it was when the change was worked out; work it out again";
        site.refuse(self.op, ErrorKind::Conflict, why)
    }

    /// The value at a way. Every lock on the way stays held until the transaction ends.
    pub fn visit(&mut self, ways: &Ways, way: Way) -> Result<Value<'_>, Error> {
        self.go(ways, way).map(|_| Value(self.descent.last()))
    }

    /// Visits what a pointer, an option or a cell holds, and says whether that is anything.
    #[cfg(feature = "serde")]
    pub fn visit_content(&mut self, ways: &Ways, way: Way) -> Result<bool, Error> {
        match self.go(ways, way) {
            Err(error) if error.kind() == ErrorKind::Conflict => Ok(false),
            entered => entered.map(|_| true),
        }
    }

    /// Whether a way that was visited has passed through a pointer to this target.
    pub fn has_passed(&self, target: Identity) -> bool {
        self.passed.contains(&target)
    }

    /// Whether the value that was visited last equals this one.
    pub fn finds(&self, expected: Value<'_>) -> bool {
        self.descent
            .beside(expected.0, |pair| Differences::are_equal(pair, &Rules::new().equate_nan()))
    }

    /// Returns the depth down to which the descent has stayed as it was.
    fn go(&mut self, ways: &Ways, way: Way) -> Result<usize, Error> {
        let is_new = |&(way, _): &(Way, &Turn)| self.trail.get(ways.depth(way) - 1) != Some(&way);
        let turns: Vec<_> = ways.upward(way).take_while(is_new).collect();
        let common = ways.depth(way) - turns.len();
        self.rise_to(common);
        turns.into_iter().rev().try_for_each(|(way, turn)| self.turn(way, turn)).map(|()| common)
    }

    fn rise_to(&mut self, depth: usize) {
        self.trail.truncate(depth);
        self.descent.rise_to(depth);
    }

    fn turn(&mut self, way: Way, turn: &Turn) -> Result<(), Error> {
        let (op, side, place) = (self.op, self.side, self.descent.last());
        let (gone, is_shared) = (self.conflict(place.site()), place.ty().shares_target());
        match turn {
            Turn::Field(record, index) => {
                place.record().filter(|found| found.is_same(*record)).ok_or(gone)?;
                self.descent.step(|place| place.field(op, *index))
            }
            Turn::Element(at) => {
                self.descent.step(|place| place.elements(op)?.nth(at[side]).ok_or(gone))
            }
            Turn::Key(key) => self
                .descent
                .step(|place| place.map(op)?.get(op, key.as_ref().as_ref())?.ok_or(gone)),
            Turn::Content => (self.patience.retry(|| self.descent.enter(op)))
                .map_err(|error| if error.kind() == ErrorKind::Nil { gone } else { error }),
        }?;
        self.trail.push(way);
        self.passed.extend(is_shared.then(|| self.descent.last().identity()));
        Ok(())
    }

    /// Makes all of the edits in turn, or none.
    pub fn commit(mut self, ways: &Ways, edits: Vec<(Way, Edit)>) -> Result<(), Error> {
        self.rise_to(0);
        let mut edited = BTreeMap::new();
        let prepared =
            (0..edits.len()).try_for_each(|at| self.prepare(ways, &edits, at, &mut edited));
        if let Err(error) = prepared {
            while let Some((way, pointer)) = self.unshared.pop() {
                self.make(ways, way, Edit::Set(pointer))?;
            }
            return Err(error);
        }
        edits.into_iter().try_for_each(|(way, edit)| self.make(ways, way, edit))
    }

    /// `edited` has the edit that replaces or moves each place, where two ways may lead to one.
    fn prepare(
        &mut self,
        ways: &Ways,
        edits: &[(Way, Edit)],
        number: usize,
        edited: &mut BTreeMap<Identity, usize>,
    ) -> Result<(), Error> {
        let ((way, edit), op) = (&edits[number], self.op);
        let common = self.go(ways, *way)?;
        self.take_ownership(ways)?;
        let site = self.descent.last_mut().site();
        site.deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        let (place, depth) = (self.descent.last(), self.descent.depth());

        let mut touched = Some(place);
        match edit {
            Edit::Set(value) => value.check_fits(op, site.ty, site.mark)?,
            Edit::Put(key, _) | Edit::Remove(key) => {
                key.check_fits(op, site.ty.key()?, site.mark)?;
                touched = place.map(op)?.get(op, key.as_ref())?;
            }
            Edit::Splice { len, .. } if *len != Value(place).len()? => {
                return Err(self.conflict(site));
            }
            Edit::Splice { rest, .. } => rest.iter().try_for_each(|source| match source {
                Source::New(value) => value.check_fits(op, site.ty.elem()?, site.mark),
                Source::Kept(_) => Ok(()),
            })?,
        }
        if self.descent.has_leases() {
            let passed = (common + 1..=depth).map(|depth| self.descent.at(depth)).chain(touched);
            let agrees = |(_, earlier): &(Way, Edit)| match (earlier, edit) {
                (Edit::Set(a), Edit::Set(b)) => a.value().deep_equal(b.value()).unwrap_or(false),
                _ => false,
            };
            if passed
                .filter_map(|place| edited.get(&place.identity()))
                .any(|&at| !agrees(&edits[at]))
            {
                let why = "two ways lead to it, and their edits contradict each other";
                return Err(site.refuse(op, ErrorKind::Conflict, why));
            }
            edited
                .extend(touched.filter(|it| it.ty().size() > 0).map(|it| (it.identity(), number)));
        }
        match edit {
            Edit::Splice { from, rest, .. } => {
                let capacity = place.capacity(op)?.max(from + rest.len());
                self.descent.last_mut().resize(op, Resize::Capacity(capacity))
            }
            _ => Ok(()),
        }
    }

    /// Gives each `Rc` or `Arc` between the last level and the cell above it a target of its own, as
    /// `make_mut` does.
    fn take_ownership(&mut self, ways: &Ways) -> Result<(), Error> {
        self.descent.last().site().deny(self.op, marks::PRIVATE)?;
        let depth = self.descent.depth();
        let owned = (0..=depth).rfind(|&depth| self.descent.is_exclusive(depth)).unwrap_or(depth);
        let rest = self.trail.split_off(owned);
        self.rise_to(owned);
        for way in rest {
            let (outer, turn) = ways.split(way).expect("the trail has no root");
            if let Some(copy) = self.unshared_copy()? {
                self.unshared.push((outer, self.descent.last_mut().replace(self.op, copy)?));
            }
            self.turn(way, turn)?;
        }
        Ok(())
    }

    /// A pointer to a copy of the target, if the last level is a pointer that shares one.
    fn unshared_copy(&mut self) -> Result<Option<Owned<'static>>, Error> {
        let is_watched = match self.descent.last_mut().owners() {
            None | Some(Owners::One(_)) => return Ok(None),
            Some(others) => matches!(others, Owners::Watched),
        };
        let pointer = Value(self.descent.last());
        let (target, builder, mut copier) =
            (pointer.elem()?, pointer.builder()?, Copier::new(Manner::Sharing));
        if is_watched || target.ty().may_hold_cell(false) {
            let why = "others share its target, and would be cut off from a changed copy; \
                       put the part that changes in a cell or a lock";
            return Err(pointer.0.site().refuse(self.op, ErrorKind::NotSettable, why));
        }
        let copy = match target.ty().is_sized() {
            true => copier.copy(target).and_then(|copy| builder.wrap(copy)),
            false => builder.collect(self.op, &mut target.iter()?.map(|part| copier.copy(part))),
        };
        copy.map(Some).map_err(|error| error.during(self.op))
    }

    fn make(&mut self, ways: &Ways, way: Way, edit: Edit) -> Result<(), Error> {
        self.go(ways, way)?;
        let (mut place, op) = (self.descent.last_mut(), self.op);
        match edit {
            Edit::Set(value) => self.old.push(place.replace(op, value)?),
            Edit::Put(key, value) => place.insert_entry(op, key, value)?,
            Edit::Remove(key) => self.old.extend(place.remove_entry(op, key.as_ref())?),
            Edit::Splice { len, from, rest } => {
                let taken = (from..len).rev().map(|at| place.remove(at).map(Some));
                let mut taken = taken.collect::<Result<Vec<_>, _>>()?;
                for source in rest {
                    let element = match source {
                        Source::Kept(at) => {
                            taken[len - 1 - at].take().expect("an element is kept once")
                        }
                        Source::New(element) => element,
                    };
                    place.insert(op, None, element)?;
                }
                self.old.extend(taken.into_iter().flatten());
            }
        }
        Ok(())
    }
}
