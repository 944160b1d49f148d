//! The changes that an edit is made of, and their undoing.

use alloc::rc::Rc;

use super::{Access, Editor, conflict};
use crate::copy::{Copier, CopyMode};
use crate::error::Error;
use crate::ptr::Owned;
use crate::table::Kind;

/// Where an [`Editor`] keeps a value that is outside its target.
#[derive(Clone, Copy)]
pub(crate) struct Slot(usize);

/// A move of the position, or a change to the value there. A change only moves values between the
/// target and slots, so it drops nothing and has an exact inverse.
#[derive(Clone)]
pub(super) enum Action {
    Up,
    Down(Access),
    Swap(Slot),
    Insert(usize, Slot),
    Remove(usize, Slot),
    /// With a key to look the entry up by, the slot of the key that the map stores, and that of the value.
    AddEntry(Rc<Owned<'static>>, Slot, Slot),
    RemoveEntry(Rc<Owned<'static>>, Slot, Slot),
    /// Moves the elements or entries at these ascending positions to the end, or from the end to there.
    Move {
        positions: Rc<[usize]>,
        to_end: bool,
    },
    /// Only in the log: empties a map that was empty. That runs no `Hash` or `Ord`, which matters
    /// because a map takes its first key without comparing it.
    Clear,
    /// Only in the log: drops a new value that was taken out again. It may hold a clone of an `Rc`
    /// whose target an earlier change wrote, and must write again, as its only owner.
    Discard(Slot),
}

impl Editor<'_> {
    /// Takes a new value, to be placed later.
    pub fn keep(&mut self, value: Owned<'static>) -> Slot {
        let slot = self.new_slot(Some(value));
        self.log.push(Action::Discard(slot));
        slot
    }

    pub(super) fn new_slot(&mut self, value: Option<Owned<'static>>) -> Slot {
        self.slots.push(value);
        Slot(self.slots.len() - 1)
    }

    /// The value in a slot. It panics if the slot is empty.
    #[cfg(feature = "serde")]
    pub fn kept(&self, slot: Slot) -> &Owned<'static> {
        self.slots[slot.0].as_ref().expect("the slot has a value")
    }

    /// Makes a change at the current position, and logs its inverse.
    pub(super) fn change(&mut self, action: Action) -> Result<(), Error> {
        self.make_writable()?;
        self.perform(&action)?;
        self.log.push(match action {
            Action::Insert(at, slot) => Action::Remove(at, slot),
            Action::Remove(at, slot) => Action::Insert(at, slot),
            Action::AddEntry(key, stored, value) => Action::RemoveEntry(key, stored, value),
            Action::RemoveEntry(key, stored, value) => Action::AddEntry(key, stored, value),
            Action::Move { positions, to_end } => Action::Move { positions, to_end: !to_end },
            own_inverse => own_inverse,
        });
        Ok(())
    }

    /// Whether the slot got its value in the last entry of the log, and so not from the target.
    pub(super) fn is_just_kept(&self, slot: Slot) -> bool {
        matches!(self.log.last(), Some(Action::Discard(last)) if last.0 == slot.0)
    }

    /// On an error or a panic, the target is as it was.
    fn perform(&mut self, action: &Action) -> Result<(), Error> {
        let (op, mut place, slots) = (self.op, self.descent.last_mut(), &mut self.slots);
        match action {
            Action::Up => {
                self.path.pop();
                self.descent.up();
            }
            Action::Down(access) => self.step(access.clone())?,
            Action::Swap(slot) => {
                place.exchange(op, slots[slot.0].as_mut().expect("it is filled"))?
            }
            Action::Insert(at, slot) => place.insert(op, Some(*at), &mut slots[slot.0])?,
            Action::Remove(at, slot) => slots[slot.0] = Some(place.remove(*at)?),
            Action::AddEntry(key, stored, value) => {
                // The stored key is gone if an earlier attempt panicked.
                let copy = || Copier::new(CopyMode::Sharing).copy(key.value());
                let stored = slots[stored.0].take().map_or_else(copy, Ok)?;
                place.move_entry_in(op, &mut Some(stored), &mut slots[value.0])?;
            }
            Action::RemoveEntry(key, stored, value) => {
                let removed = place.remove_entry(op, Owned::as_ref(key))?;
                [slots[stored.0], slots[value.0]] =
                    removed.ok_or_else(|| conflict(op, place.site()))?.map(Some);
            }
            Action::Move { positions, to_end } => {
                let len = crate::value::Value(place.as_ref()).len()?;
                let swaps = &mut super::collections::swaps(positions, len, *to_end);
                match place.ty().kind() {
                    Kind::Map | Kind::Set => place.swap_entries(op, swaps)?,
                    _ => place.swap(op, swaps)?,
                }
            }
            Action::Clear => place.clear_map(op)?,
            Action::Discard(slot) => drop(slots[slot.0].take()),
        }
        Ok(())
    }

    /// An action leaves the log only once it is done, so this can go on after a panic.
    pub(super) fn undo(&mut self) {
        self.undo_to(0);
    }

    pub(super) fn undo_to(&mut self, len: usize) {
        while let Some(action) = self.log.last().cloned().filter(|_| self.log.len() > len) {
            // Only a key whose `Hash` or `Ord` is inconsistent can fail here. The position is then
            // wrong for the rest of the log.
            if self.perform(&action).is_err() {
                self.log.clear();
            }
            self.log.pop();
        }
    }
}

/// Only a panic without `std` leaves anything in the log.
impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.undo();
    }
}

/// Holds a panic back until the edit is undone and its locks are released, so that they are not
/// poisoned. Without `std`, the editor is dropped while the panic unwinds, with the same effect.
#[cfg(feature = "std")]
pub(super) fn catch<T>(run: impl FnOnce() -> T) -> std::thread::Result<T> {
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(run))
}

#[cfg(feature = "std")]
pub(super) fn resume<T>(outcome: std::thread::Result<T>) -> T {
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(not(feature = "std"))]
pub(super) fn catch<T>(run: impl FnOnce() -> T) -> Result<T, core::convert::Infallible> {
    Ok(run())
}

#[cfg(not(feature = "std"))]
pub(super) fn resume<T>(outcome: Result<T, core::convert::Infallible>) -> T {
    let Ok(value) = outcome;
    value
}
