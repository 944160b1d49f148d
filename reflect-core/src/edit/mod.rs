//! The one engine for edits. Patches, setting by path and serde's merges all run on an [`Editor`].
//!
//! An editor changes the value in place and logs how to undo each change. It keeps every lock that it
//! enters until the edit ends, so no other thread sees or disturbs a half-made edit. If the edit fails
//! or panics, the log is played backwards. Old values are dropped last, after the locks are released.

mod assign;
mod collections;
#[cfg(feature = "serde")]
mod loading;
mod log;
mod set_path;
mod sharing;
mod wait;

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::time::Duration;

pub(crate) use collections::NewEntry;
#[cfg(feature = "serde")]
pub(crate) use loading::HeldCells;
use log::Action;
pub(crate) use log::Slot;
pub(crate) use sharing::{each_shared_pointer, shared_targets};
pub(crate) use wait::Waiter;

use crate::compare::{Differences, Rules};
use crate::error::{Error, ErrorKind, Op, Site};
use crate::ptr::{Acquire, Descent, Mut, Owned};
use crate::table::{Record, Type, marks};
use crate::value::Value;
use crate::walk::Mismatch;

/// One step from a value to a part. Unlike a [`Step`](crate::Step) of a path, it needs no parsing,
/// and passes through nothing.
#[derive(Clone)]
pub(crate) enum Access {
    /// A field of this struct or variant.
    Field(Record, usize),
    Element(usize),
    Key(Rc<Owned<'static>>),
    /// The value of a map's entry at this position, for a key that cannot be built.
    Entry(usize),
    /// What a pointer, an option or a cell holds.
    Content,
}

/// A position in a value that is being edited; see [`edit`].
pub(crate) struct Editor<'a> {
    // The fields drop in this order, so the locks are released before any value's `Drop` runs.
    descent: Descent<'a>,
    waiter: Waiter,
    /// The steps from the root to the current position.
    path: Vec<Access>,
    /// The actions that undo the edit, last first.
    log: Vec<Action>,
    /// The values that are outside the target: old ones, and new ones that are not yet placed.
    slots: Vec<Option<Owned<'static>>>,
    /// For each table, by its address, whether its values may share a cell with other owners.
    may_share: BTreeMap<*const Type, bool>,
    op: Op,
}

/// Lets `change` edit the target, and undoes all that it did unless it returns `Ok`. A lock that
/// another thread holds is waited for until `wait` has passed.
pub(crate) fn edit<'a, T, E>(
    op: Op,
    target: Mut<'a>,
    wait: Duration,
    change: impl FnOnce(&mut Editor<'a>) -> Result<T, E>,
) -> Result<T, E> {
    let (descent, waiter) = (Descent::new(target), Waiter::new(wait));
    let (path, log, slots, may_share) = Default::default();
    let mut editor = Editor { descent, waiter, path, log, slots, may_share, op };
    let outcome = log::catch(|| change(&mut editor));
    if let Ok(Ok(_)) = outcome {
        editor.log.clear();
    }
    // A user's `Drop`, `Hash` or `Ord` may panic here too. The undoing then goes on once more.
    let undone = log::catch(|| editor.undo());
    if undone.is_err() && log::catch(|| editor.undo()).is_err() {
        // The value is half changed, so the editor is dropped while unwinding, which poisons the locks.
        editor.log.clear();
    } else {
        drop(editor);
    }
    log::resume(undone);
    log::resume(outcome)
}

/// The error for a value that is not as an edit expects it.
pub(crate) fn conflict(op: Op, site: Site) -> Error {
    let why = "it is not as it was when the change was worked out; work it out again";
    site.refuse(op, ErrorKind::Conflict, why)
}

/// The error for a shared cell that an edit would give two different values.
pub(crate) fn contradiction(op: Op, site: Site) -> Error {
    site.refuse(
        op,
        ErrorKind::Conflict,
        "two paths lead to it, and their changes contradict each other",
    )
}

impl Descent<'_> {
    /// A part that is not there is a [`conflict`], and an empty pointer, option or cell is `Nil`.
    fn take_step(
        &mut self,
        op: Op,
        access: &Access,
        acquire: &mut Acquire<'_>,
    ) -> Result<(), Error> {
        let site = self.last().site();
        let found = |part: Option<_>| part.ok_or_else(|| conflict(op, site));
        match access {
            Access::Field(record, index) => {
                found(self.last().record().filter(|active| active.is_same(*record)).map(drop))?;
                self.down(|place| place.field(op, *index))
            }
            Access::Element(index) => {
                self.down(|place| place.elements(op)?.nth(*index).ok_or_else(|| conflict(op, site)))
            }
            Access::Key(key) => self.down(|place| {
                place.map(op)?.get(op, Owned::as_ref(key))?.ok_or_else(|| conflict(op, site))
            }),
            Access::Entry(position) => self.down(|place| place.entry(op, *position)),
            Access::Content => self.enter(op, acquire),
        }
    }
}

impl<'a> Editor<'a> {
    /// The value at the current position.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.descent.last())
    }

    /// How many steps the current position lies under the root.
    #[inline]
    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// Moves to a part. A shared cell or lock is entered for writing, and stays so until the edit ends.
    pub fn down(&mut self, access: Access) -> Result<(), Error> {
        self.step(access)?;
        self.log.push(Action::Up);
        Ok(())
    }

    fn step(&mut self, access: Access) -> Result<(), Error> {
        let (op, waiter) = (self.op, &mut self.waiter);
        self.descent.take_step(op, &access, &mut |cell| waiter.hold(op, cell))?;
        self.path.push(access);
        Ok(())
    }

    /// Moves up until the position has this depth.
    pub fn up_to(&mut self, depth: usize) {
        while self.depth() > depth {
            let access = self.path.pop().expect("the depth is not zero");
            self.descent.up();
            // A visit that changed nothing leaves nothing in the log.
            if self.log.pop_if(|last| matches!(last, Action::Up)).is_none() {
                self.log.push(Action::Down(access));
            }
        }
    }

    /// Whether the current value equals this one. Here NaN equals NaN, and a held lock is an error.
    pub fn try_equals(&self, other: Value<'_>) -> Result<bool, Error> {
        self.compare(self.value(), other)
    }

    fn compare(&self, a: Value<'_>, b: Value<'_>) -> Result<bool, Error> {
        let rules = Rules::new().equate_nan();
        self.descent.pair(a.0, b.0, |pair| match Differences::first(pair, &rules) {
            Some(Mismatch::Unknown(.., error)) if error.kind() == ErrorKind::WouldBlock => {
                Err(error.during(self.op))
            }
            mismatch => Ok(mismatch.is_none()),
        })
    }

    /// Whether the position lies in a shared cell. Only there can two paths lead to one place that
    /// may be written.
    pub fn is_in_shared_cell(&self) -> bool {
        self.descent.is_in_shared_cell()
    }

    /// Replaces the current value. A shared cell that the old and the new value have at the same path
    /// stays the same cell, and gets the new content.
    pub fn set(&mut self, mut value: Owned<'static>) -> Result<(), Error> {
        if self.write_through_shared_cells(&mut value)? {
            return Ok(());
        }
        let slot = self.keep(value);
        self.swap(slot)
    }

    /// Exchanges the current value with the one in a slot, pointers and all.
    pub fn swap(&mut self, slot: Slot) -> Result<(), Error> {
        self.change(Action::Swap(slot))
    }

    /// The current place, for a last change that needs no undoing.
    fn writable(&mut self) -> Result<Mut<'_>, Error> {
        self.make_writable()?;
        let place = self.descent.last_mut();
        place.site().deny(self.op, marks::UNSETTABLE).map(|()| place)
    }
}
