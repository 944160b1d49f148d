//! Entries of maps and sets.

use super::{Builder, Holder, Owned, Place, ValueMut, marks};
use crate::Type;
use crate::error::{Cause, Error, Op};
use crate::types::table::{Addr, MapEdit, MapTable, Shape};

/// A container's own iterator, with the function that advances it.
pub(crate) struct EntryIter<'a> {
    pub state: Holder<'a, 5>,
    pub next: unsafe fn(state: Addr) -> Option<(Addr, Addr)>,
}

/// An aligned place that has entries.
#[derive(Clone, Copy)]
pub(crate) struct MapPlace<'a> {
    base: Place<'a>,
    table: &'static MapTable,
}

pub(crate) struct EntryPlaces<'a> {
    iter: EntryIter<'a>,
    base: Place<'a>,
    key: &'static Type,
    value: &'static Type,
}

impl<'a> Place<'a> {
    #[inline]
    pub fn map(self, op: Op) -> Result<MapPlace<'a>, Error> {
        let Shape::Map(table) = self.ty.shape else {
            return Err(self.wrong_kind(op, &"a map or a set"));
        };
        self.aligned(op)?;
        Ok(MapPlace { base: self, table })
    }
}

impl<'a> MapPlace<'a> {
    pub fn len(&self) -> usize {
        // SAFETY: T1 and P1.
        unsafe { (self.table.len)(self.base.ptr.addr) }
    }

    #[inline]
    pub fn key_type(&self) -> &'static Type {
        self.table.key.get()
    }

    pub fn entries(self) -> EntryPlaces<'a> {
        // SAFETY: T1, P1 and P2. The iterator borrows the map, and is given its lifetime.
        let iter = unsafe { (self.table.iter)(self.base.ptr.addr, self.base.is_exclusive()) };
        EntryPlaces { iter, base: self.base, key: self.key_type(), value: self.table.value.get() }
    }

    /// The value for `key`. `twin` promises that the key comes from a map of the very same type,
    /// lifetimes included.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(self, op: Op, key: Place<'_>, twin: bool) -> Result<Option<Place<'a>>, Error> {
        let (base, key_addr) = (self.base, self.check_key(op, key, twin)?);
        // SAFETY: T1, P1 and P2, and the key has the map's type. What a private or hidden key finds
        // is private or hidden too.
        Ok(unsafe {
            let bits = key.mark.bits() & (marks::PRIVATE | marks::REDACTED);
            let exclusive = base.with(bits).is_exclusive();
            (self.table.get)(base.ptr.addr, key_addr, exclusive)
                .map(|addr| base.child(addr, self.table.value.get(), bits))
        })
    }

    /// The key's `Eq` sees it beside the map's own keys, and could swap borrows between them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_key(&self, op: Op, key: Place<'_>, twin: bool) -> Result<Addr, Error> {
        let wanted = self.key_type();
        if key.ty != wanted {
            return Err(Error::new(op, wanted, Cause::Given(key.ty)).marked(self.base.mark));
        }
        if !twin && !wanted.is_lifetime_free() && !wanted.is::<&str>() {
            self.base.deny(op, marks::BORROWED)?;
            key.deny(op, marks::BORROWED)?;
        }
        key.aligned(op)
    }
}

impl<'a> Iterator for EntryPlaces<'a> {
    type Item = (Place<'a>, Place<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: T1: `next` is for this state, and gives each entry once, as `iter` was asked to.
        unsafe {
            let (key, value) = (self.iter.next)(self.iter.state.addr())?;
            Some((
                self.base.child(key, self.key, marks::READ_ONLY),
                self.base.child(value, self.value, 0),
            ))
        }
    }
}

impl ValueMut<'_> {
    fn editable_map(&self, op: Op, denied: u8) -> Result<MapPlace<'_>, Error> {
        let map = self.0.map(op)?;
        self.0.deny(op, marks::UNSETTABLE | denied)?;
        Ok(map)
    }

    /// Inserts or replaces an entry. For a set, the value is `()`.
    pub fn set_map_index_owned(&mut self, key: Owned<'_>, value: Owned<'_>) -> Result<(), Error> {
        let op = &"set_map_index";
        let map = self.editable_map(op, marks::BORROWED)?;
        key.check_fits(op, map.key_type(), map.base.mark)?;
        value.check_fits(op, map.table.value.get(), map.base.mark)?;
        let (key, value) = (key.release(), value.release());
        // SAFETY: P2 and P3: both have the map's types, and the edit takes them before it can panic.
        unsafe {
            (map.table.edit)(
                map.base.ptr.addr,
                MapEdit::Insert { key: key.addr(), value: value.addr() },
            )
        };
        Ok(())
    }

    pub(crate) fn remove_entry(
        &mut self,
        op: Op,
        key: Place<'_>,
    ) -> Result<Option<Owned<'static>>, Error> {
        let map = self.editable_map(op, marks::BORROWED)?;
        key.deny(op, marks::PRIVATE)?;
        let (key, base) = (map.check_key(op, key, false)?, map.base);
        // SAFETY: P2 and P3: the key has the map's type, and the edit says whether it wrote a value.
        Ok(unsafe {
            Owned::try_fill(map.table.value.get(), |to| {
                (map.table.edit)(base.ptr.addr, MapEdit::Remove { key, to })
                    .then_some(base.mark.bits())
                    .ok_or(())
            })
            .ok()
        })
    }

    pub(crate) fn clear_map(&mut self, op: Op) -> Result<(), Error> {
        let map = self.editable_map(op, 0)?;
        // SAFETY: T1 and P2.
        unsafe { (map.table.edit)(map.base.ptr.addr, MapEdit::Clear) };
        Ok(())
    }
}

impl Builder {
    /// `None` where the table cannot make the hasher.
    pub(crate) fn empty_map(self) -> Option<Owned<'static>> {
        let Shape::Map(table) = self.ty().shape else { return None };
        // SAFETY: T1: the edit says whether it wrote a map.
        unsafe { self.try_fill(|to| (table.edit)(to, MapEdit::Create)) }
    }
}
