//! All-or-nothing edits. Patches, setting by path, `assign_from` and serde's merges all use an
//! [`Editor`]. The value being edited is the *target*, and the editor's *position* is the part of
//! the target that it is working on.
//!
//! An editor changes the target in place, and logs how to undo each change. It keeps every lock
//! that it takes until the edit ends, so no other thread can see or disturb a partial edit. If the
//! edit fails or panics, the log is replayed in reverse. Old values are dropped last, after the
//! locks are released.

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

/// One move from a value to a direct part of it. Unlike a [`Step`](crate::Step) of a path, it is
/// already resolved, and never passes implicitly through a pointer, an option or a cell.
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
    /// The actions that undo the edit. They are run from last to first.
    log: Vec<Action>,
    /// The values that are outside the target: old ones, and new ones that are not yet placed.
    slots: Vec<Option<Owned<'static>>>,
    /// Caches the results of the `may_share` method, keyed by the address of the type's table.
    may_share: BTreeMap<*const Type, bool>,
    op: Op,
}

/// Calls `change` with an editor for `target`, and undoes all of its changes unless it returns
/// `Ok`. The edit waits for locks that other threads hold until `wait` has elapsed.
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
    // A user's `Drop`, `Hash` or `Ord` may also panic during the undo, which is then resumed once.
    let undone = log::catch(|| editor.undo());
    if undone.is_err() && log::catch(|| editor.undo()).is_err() {
        // The target is still partly changed. Leave the editor to be dropped during unwinding,
        // which poisons the locks.
        editor.log.clear();
    } else {
        drop(editor);
    }
    log::resume(undone);
    log::resume(outcome)
}

/// The error for a value that is not in the state that the edit expects.
pub(crate) fn conflict(op: Op, site: Site) -> Error {
    let why = "the value has changed since this edit was computed; compute the edit again from the current value";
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
    /// Moves down to a part. A missing part is a [`conflict`], and an empty pointer, option or cell
    /// is an `ErrorKind::Nil` error.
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

    /// The number of steps from the root to the current position.
    #[inline]
    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// Moves to a part. A shared cell or lock is borrowed for writing until the edit ends.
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
            // If nothing was logged since the move down, the two moves cancel out.
            if self.log.pop_if(|last| matches!(last, Action::Up)).is_none() {
                self.log.push(Action::Down(access));
            }
        }
    }

    /// Whether the current value equals `other`. NaN equals NaN here, and a held lock is an error.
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

    /// Whether the position is inside a shared cell. That is the only case in which two paths can
    /// lead to the same writable value.
    pub fn is_in_shared_cell(&self) -> bool {
        self.descent.is_in_shared_cell()
    }

    /// Replaces the current value. Where the old and the new value have a shared cell at the same
    /// path, the old cell is kept and receives the new content, so its other owners see the change.
    pub fn set(&mut self, mut value: Owned<'static>) -> Result<(), Error> {
        if self.write_through_shared_cells(&mut value)? {
            return Ok(());
        }
        let slot = self.keep(value);
        self.swap(slot)
    }

    /// Exchanges the current value with the value in a slot. Unlike `set`, this also replaces
    /// pointers to shared cells.
    pub fn swap(&mut self, slot: Slot) -> Result<(), Error> {
        self.change(Action::Swap(slot))
    }

    /// Returns the current value for writing directly. Such a write is not logged, so it must be
    /// the last step of the edit.
    fn writable(&mut self) -> Result<Mut<'_>, Error> {
        self.make_writable()?;
        let place = self.descent.last_mut();
        place.site().deny(self.op, marks::UNSETTABLE).map(|()| place)
    }
}
