//! Looking up, iterating over and changing the entries of maps and sets.

use alloc::vec::Vec;

use super::storage::{Holder, Storage};
use super::{Mut, Owned, Place, Ref, Shared};
use crate::error::{Cause, Error, Op};
use crate::table::{Addr, MapEdit, MapTable, NextEntry, Shape, Type, marks};

/// A place that is known to be an aligned map or set.
pub(crate) struct Map<'a, A> {
    pub(super) base: Place<'a, A>,
    table: &'static MapTable,
}

impl Copy for Map<'_, Shared> {}

impl Clone for Map<'_, Shared> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Wraps the container's own iterator, which yields each entry once.
pub(crate) struct Entries<'a, A> {
    iterator: Holder<'a, 5>,
    next: NextEntry,
    base: Place<'a, A>,
    key: &'static Type,
    value: &'static Type,
}

impl<'a, A> Place<'a, A> {
    #[inline]
    pub fn map(self, op: Op) -> Result<Map<'a, A>, Error> {
        let Shape::Map(table) = self.ty.shape else {
            return Err(self.site().wrong_kind(op, "a map or a set"));
        };
        self.aligned(op)?;
        Ok(Map { base: self, table })
    }
}

impl<'a, A> Map<'a, A> {
    #[inline]
    pub fn len(&self) -> usize {
        // SAFETY: the map is valid and aligned.
        unsafe { (self.table.len)(self.base.addr) }
    }

    #[inline]
    pub fn key_type(&self) -> &'static Type {
        self.table.key.get()
    }

    #[inline]
    pub fn entries(self) -> Entries<'a, A> {
        let (key, value) = (self.key_type(), self.table.value.get());
        // SAFETY: the map is valid and aligned, and is borrowed mutably only if exclusive. The
        // iterator borrows it, and is given its lifetime.
        unsafe {
            let (iterator, next) = (self.table.iter)(self.base.addr, self.base.is_exclusive());
            Entries { iterator: Holder::adopt(iterator), next, base: self.base, key, value }
        }
    }

    /// The value for `key`.
    #[inline]
    pub fn get(self, op: Op, key: Ref<'_>) -> Result<Option<Place<'a, A>>, Error> {
        self.check_lifetimes(op, key)?;
        // SAFETY: `check_lifetimes` has checked the key's lifetimes.
        unsafe { self.get_unchecked(op, key) }
    }

    /// Checks that the map's `Hash`, `Eq` or `Ord` may read `key` as the map's own key type,
    /// lifetimes included. That is sound if the key is `'static` and can be coerced to that type,
    /// or if no impl for the type can depend on a lifetime.
    #[inline]
    fn check_lifetimes(&self, op: Op, key: Ref<'_>) -> Result<(), Error> {
        let (both, wanted) = (self.base.mark.with(key.mark.bits()), self.key_type());
        if !both.has(marks::BORROWED) || key.ty != wanted || key.ty.ignores_lifetimes() {
            return Ok(());
        }
        let unless = |is_proved: bool| if is_proved { 0 } else { marks::BORROWED };
        key.site().deny(op, unless(key.ty.is_static()))?;
        self.base.site().deny(op, unless(wanted.is_covariant()))
    }

    #[inline]
    fn key_address(&self, op: Op, key: Ref<'_>) -> Result<Addr, Error> {
        match self.key_type() {
            wanted if key.ty == wanted => key.aligned(op),
            wanted => Err(wanted.error(op, Cause::Given(key.ty)).marked(self.base.mark)),
        }
    }

    /// # Safety
    /// If `key` has the same `TypeId` as the map's key type, it must be a subtype of that type, or
    /// `ignores_lifetimes` must be true for it.
    #[inline]
    pub(super) unsafe fn get_unchecked(
        self,
        op: Op,
        key: Ref<'_>,
    ) -> Result<Option<Place<'a, A>>, Error> {
        let key_addr = self.key_address(op, key)?;
        // A private or redacted key passes that mark on to the value, which could reveal the key.
        let private = if key.has(marks::PRIVATE) { marks::UNEXPORTED } else { 0 };
        let base = self.base.with(private | key.mark.bits() & marks::REDACTED);
        // SAFETY: the map and the key are valid and aligned, and the key has the map's key type.
        // The value is borrowed mutably only if the map is exclusive, and the map's place is
        // consumed.
        Ok(unsafe {
            let found = (self.table.get)(base.addr, key_addr, base.is_exclusive());
            (!found.is_null()).then(|| base.part(found, self.table.value.get()))
        })
    }
}

impl<'a, A> Iterator for Entries<'a, A> {
    type Item = (Ref<'a>, Place<'a, A>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: `next` belongs to this iterator, which yields each entry once, with the access
        // that it was created for. Keys are marked `READ_ONLY`, so they are never written.
        unsafe {
            let (key, value) = (self.next)(self.iterator.addr());
            if key.is_null() {
                return None;
            }
            Some((
                self.base.part(key, self.key).with(marks::READ_ONLY),
                self.base.part(value, self.value),
            ))
        }
    }
}

impl Mut<'_> {
    fn editable_map(&self, op: Op, denied: u16) -> Result<Map<'_, Shared>, Error> {
        let map = self.as_ref().map(op)?;
        self.site().deny(op, marks::UNSETTABLE | denied).map(|()| map)
    }

    pub fn insert_entry(&mut self, op: Op, key: Owned<'_>, value: Owned<'_>) -> Result<(), Error> {
        self.move_entry_in(op, &mut Some(key), &mut Some(value))
    }

    /// Inserts or replaces an entry, taking the key and the value out of their options. On an
    /// error, both stay. If the key's `Hash` or `Ord` panics, the value stays. Panics if either is
    /// `None`.
    pub fn move_entry_in(
        &mut self,
        op: Op,
        key: &mut Option<Owned<'_>>,
        value: &mut Option<Owned<'_>>,
    ) -> Result<(), Error> {
        let table = self.editable_map(op, marks::BORROWED)?.table;
        key.as_ref().expect("a key is given").check_fits(op, table.key.get(), self.mark)?;
        value.as_ref().expect("a value is given").check_fits(op, table.value.get(), self.mark)?;
        let (key, mut storage) = (key.take().expect("it was checked").release(), None);
        let value =
            &mut || storage.insert(value.take().expect("it is taken once").release()).addr();
        // SAFETY: the map is exclusive and `'static`, and the key and the value have its types.
        // `edit` moves each out of its storage as soon as it has the address.
        unsafe { (table.edit)(self.addr, MapEdit::Insert { key: key.addr(), value }) };
        Ok(())
    }

    /// Removes the entry for `key`, and returns the stored key and its value.
    pub fn remove_entry(
        &mut self,
        op: Op,
        key: Ref<'_>,
    ) -> Result<Option<[Owned<'static>; 2]>, Error> {
        let map = self.editable_map(op, marks::BORROWED)?;
        key.site().deny(op, marks::PRIVATE)?;
        map.check_lifetimes(op, key)?;
        let (key, table) = (map.key_address(op, key)?, map.table);
        let parts =
            [table.key.get(), table.value.get()].map(|ty| (ty, Storage::new(&ty.footprint)));
        let to = parts.each_ref().map(|(_, storage)| storage.addr());
        // SAFETY: the map is exclusive and `'static`, and the key has its key type. `edit` returns
        // whether it wrote the removed key and value to `to`.
        Ok(unsafe {
            (table.edit)(self.addr, MapEdit::Remove { key, to }).then(|| {
                parts.map(|(ty, storage)| Owned::from_storage(storage, ty, self.mark.bits()))
            })
        })
    }

    /// Returns the position of each of `keys` that the map contains, or `None` if the map does not
    /// keep insertion order.
    pub fn positions<'k>(
        &self,
        op: Op,
        keys: impl Iterator<Item = Ref<'k>>,
    ) -> Result<Option<Vec<usize>>, Error> {
        let (map, mut found) = (self.as_ref().map(op)?, None);
        let address = |key| map.check_lifetimes(op, key).and_then(|()| map.key_address(op, key));
        let keys = keys.map(address).collect::<Result<Vec<_>, _>>()?;
        // SAFETY: the map is valid and aligned, each key has its type, and this edit only reads.
        unsafe { (map.table.edit)(self.addr, MapEdit::Positions(&keys, &mut found)) };
        Ok(found)
    }

    /// Swaps the entries at each pair of positions, in a map that keeps the order of insertion.
    pub fn swap_entries(
        &mut self,
        op: Op,
        swaps: &mut dyn Iterator<Item = (usize, usize)>,
    ) -> Result<(), Error> {
        let table = self.editable_map(op, 0)?.table;
        // SAFETY: the map is exclusive and aligned, and its own safe code checks the positions.
        unsafe { (table.edit)(self.addr, MapEdit::Swap(swaps)) };
        Ok(())
    }

    pub fn clear_map(&mut self, op: Op) -> Result<(), Error> {
        let table = self.editable_map(op, 0)?.table;
        // SAFETY: the map is exclusive and aligned.
        unsafe { (table.edit)(self.addr, MapEdit::Clear) };
        Ok(())
    }
}
