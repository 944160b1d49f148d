//! The primitive actions of an edit, and the log that undoes them.

use alloc::rc::Rc;

use super::{Access, Editor, conflict};
use crate::copy::{Copier, CopyMode};
use crate::error::Error;
use crate::ptr::Owned;
use crate::table::Kind;

/// The index at which an [`Editor`] stores a value that is outside its target: either an old value
/// that was removed, or a new value that is not yet inserted.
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
    /// Holds a key for looking the entry up, the slot of the key that the map stores, and the slot
    /// of the value. `RemoveEntry` has the same fields.
    AddEntry(Rc<Owned<'static>>, Slot, Slot),
    RemoveEntry(Rc<Owned<'static>>, Slot, Slot),
    /// Moves the elements or entries at these ascending positions to the end. If `to_end` is false,
    /// it moves the last ones back to these positions.
    Move {
        positions: Rc<[usize]>,
        to_end: bool,
    },
    /// Undoes the first insertion into an empty map. A map accepts its first key without comparing
    /// it, so that key's `Hash` or `Ord` may panic. Clearing the map calls neither.
    Clear,
    /// Drops a new value during an undo, after it has been taken out of the target. The value may
    /// hold a clone of an `Rc` whose target an earlier change wrote. Undoing that change requires
    /// the `Rc` to have a single owner again.
    Discard(Slot),
}

impl Editor<'_> {
    /// Stores a new value in a slot, to be inserted into the target later.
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

    /// Whether the last logged action was the `keep` that filled this slot. If so, the slot's value
    /// is new, and was not taken from the target.
    pub(super) fn is_just_kept(&self, slot: Slot) -> bool {
        matches!(self.log.last(), Some(Action::Discard(last)) if last.0 == slot.0)
    }

    /// Runs one action without logging it. On an error or a panic, the target is unchanged.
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

    /// Undoes the whole edit. An action is removed from the log only after it has run, so this can
    /// be called again after a panic.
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

/// Undoes the edit when a panic unwinds without `std`. In every other case the log is already
/// empty.
impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.undo();
    }
}

/// Catches a panic, so that the edit can be undone and its locks released without poisoning them.
/// Without `std` nothing is caught, and the editor's `Drop` undoes the edit during unwinding.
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
