//! Adds and removes list elements and map entries. A batch takes one pass over the container.
//!
//! Several elements are removed by first swapping them to the end, where each removal is cheap.
//! They are inserted by appending them and then making the same swaps in reverse.

use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::log::Action;
use super::{Editor, Slot, conflict};
use crate::error::Error;
use crate::ptr::Owned;

/// Returns the swaps that move the items at ascending `positions` to the end of a list, and keep
/// the other items in order. If `to_end` is false, it returns the same swaps in reverse.
pub(super) fn swaps(
    positions: &[usize],
    len: usize,
    to_end: bool,
) -> impl Iterator<Item = (usize, usize)> {
    let mut indices = positions.first().map_or(0..0, |&first| first..len);
    // The number of `positions` before the current index. The items from those positions form a
    // contiguous block just before that index.
    let mut passed = if to_end { 0 } else { positions.len() };
    core::iter::from_fn(move || {
        loop {
            let index = if to_end { indices.next() } else { indices.next_back() }?;
            match to_end {
                true if positions.get(passed) == Some(&index) => passed += 1,
                false if positions[passed - 1] == index => passed -= 1,
                _ => return Some((index - passed, index)),
            }
        }
    })
}

/// Puts `items`, each given with its position, into the order in which `swaps` leaves them at the
/// end of the list.
fn order_at_end<T>(items: Vec<(usize, T)>, len: usize) -> VecDeque<T> {
    let ends: Vec<_> = items.iter().skip(1).map(|item| item.0).chain([len]).collect();
    let mut waiting = VecDeque::with_capacity(items.len());
    for ((position, item), end) in items.into_iter().zip(ends) {
        waiting.push_back(item);
        // Each swap moves the first item of the block to the block's end.
        waiting.rotate_left((end - position - 1) % waiting.len());
    }
    waiting
}

fn positions_of<T>(items: &[(usize, T)]) -> Rc<[usize]> {
    items.iter().map(|item| item.0).collect()
}

/// An entry that is to be added to a map.
pub(crate) struct NewEntry {
    /// The key that the undo log keeps, to look the entry up.
    pub key: Rc<Owned<'static>>,
    /// An equal key, which is moved into the map.
    pub stored: Owned<'static>,
    pub value: Slot,
}

impl Editor<'_> {
    /// Inserts an element into the current list.
    pub fn insert(&mut self, index: usize, element: Slot) -> Result<(), Error> {
        self.change(Action::Insert(index, element))
    }

    /// Takes an element out of the current list.
    pub fn remove(&mut self, index: usize) -> Result<Slot, Error> {
        let slot = self.new_slot(None);
        self.change(Action::Remove(index, slot)).map(|()| slot)
    }

    /// Inserts elements, each given with its final index. The indices must ascend and be in range.
    pub fn insert_all(&mut self, elements: Vec<(usize, Slot)>) -> Result<(), Error> {
        if let [(index, element)] = elements[..] {
            return self.insert(index, element);
        }
        self.append_and_place(elements, &mut |editor, element, len| editor.insert(len, element))
    }

    /// Removes the elements at these positions, which ascend and are in range.
    pub fn remove_all(&mut self, positions: &[usize]) -> Result<(), Error> {
        if let [index] = *positions {
            return self.remove(index).map(drop);
        }
        let len = self.value().len()?;
        self.move_all(positions.into(), true)?;
        (len - positions.len()..len).rev().try_for_each(|last| self.remove(last).map(drop))
    }

    fn append_and_place<T>(
        &mut self,
        items: Vec<(usize, T)>,
        append: &mut dyn FnMut(&mut Self, T, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (positions, len) = (positions_of(&items), self.value().len()?);
        for (count, item) in order_at_end(items, len + positions.len()).into_iter().enumerate() {
            append(self, item, len + count)?;
        }
        self.move_all(positions, false)
    }

    /// Moves the items at `positions` to the end, or back. It does nothing if those are already the
    /// last positions, because some maps need a full pass for any move.
    fn move_all(&mut self, positions: Rc<[usize]>, to_end: bool) -> Result<(), Error> {
        let len = self.value().len()?;
        let is_needed = positions.first().is_some_and(|first| first + positions.len() < len);
        if is_needed { self.change(Action::Move { positions, to_end }) } else { Ok(()) }
    }

    /// Adds an entry to the current map or set. It is a conflict if the key is already present.
    pub fn add_entry(&mut self, NewEntry { key, stored, value }: NewEntry) -> Result<(), Error> {
        let map = self.descent.last().map(self.op)?;
        if map.get(self.op, Owned::as_ref(&key))?.is_some() {
            return Err(conflict(self.op, self.descent.last().site()));
        }
        let is_first = map.len() == 0 && self.is_just_kept(value);
        let stored = self.new_slot(Some(stored));
        self.change(Action::AddEntry(key, stored, value))?;
        if is_first {
            self.log.pop();
            self.log.push(Action::Clear);
        }
        Ok(())
    }

    /// Adds entries, each given with a position. The positions must ascend. A map that keeps
    /// insertion order puts each entry at its position, or at the end if the position is too large.
    pub fn add_entries(&mut self, mut entries: Vec<(usize, NewEntry)>) -> Result<(), Error> {
        let op = self.op;
        if self.descent.last_mut().positions(op, core::iter::empty())?.is_none() {
            return entries.into_iter().try_for_each(|(_, entry)| self.add_entry(entry));
        }
        for (last_free, entry) in (self.value().len()?..).zip(&mut entries) {
            entry.0 = entry.0.min(last_free);
        }
        self.append_and_place(entries, &mut |editor, entry, _| editor.add_entry(entry))
    }

    /// Removes entries from the current map or set, and returns the slot of the value that was
    /// removed last. It is a conflict if a key is missing or is listed twice.
    pub fn remove_entries(&mut self, keys: Vec<Rc<Owned<'static>>>) -> Result<Option<Slot>, Error> {
        let (op, site, len) = (self.op, self.descent.last().site(), self.value().len()?);
        let found =
            self.descent.last_mut().positions(op, keys.iter().map(|key| Owned::as_ref(key)))?;
        let mut keys = VecDeque::from(keys);
        if let Some(positions) = found {
            let count = keys.len();
            let mut placed: Vec<_> = positions.into_iter().zip(keys).collect();
            placed.sort_unstable_by_key(|item| item.0);
            placed.dedup_by_key(|item| item.0);
            if placed.len() != count {
                return Err(conflict(op, site));
            }
            self.move_all(positions_of(&placed), true)?;
            keys = order_at_end(placed, len);
        }
        keys.into_iter().rev().try_fold(None, |_, key| {
            let (stored, value) = (self.new_slot(None), self.new_slot(None));
            self.change(Action::RemoveEntry(key, stored, value)).map(|()| Some(value))
        })
    }
}
