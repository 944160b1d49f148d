//! Comparing and copying a map at once, if its keys are scalars or strings and its values are [plain](super::plain).
//!
//! Each function here requires an aligned map that has the given table, and whose type is a `KNOWN_MAP`.

use super::plain::{SHORT, are_equal, can_copy, copy};
use super::storage::{Holder, Storage};
use crate::table::{Addr, MapEdit, MapTable, Ptr, Type};

/// The addresses of each key and its value.
///
/// # Safety
/// See the module. The iterator is dropped before the map changes.
unsafe fn entries(addr: Addr, map: &MapTable) -> impl Iterator<Item = (Addr, Addr)> + use<> {
    // SAFETY: the caller's promise. A known map gives as many entries as its length says.
    unsafe {
        let (iterator, next) = (map.iter)(addr, false);
        let iterator = Holder::<'static, 5>::adopt(iterator);
        (0..(map.len)(addr)).map(move |_| next(iterator.addr()))
    }
}

/// Whether two short maps have plain and equal entries. For so few keys, comparing is quicker than hashing.
///
/// # Safety
/// See the module, for both addresses.
#[inline(never)]
pub(super) unsafe fn have_equal_entries(a: Addr, b: Addr, map: &MapTable, levels: u8) -> bool {
    let (key, value) = (map.key.get(), map.value.get());
    // SAFETY: the caller's promise. Each address is that of a key or a value of the linked type.
    unsafe {
        let len = (map.len)(a);
        if !key.kind.is_basic() || len > SHORT || len != (map.len)(b) {
            return false;
        }
        let mut theirs = [(a, a); SHORT];
        entries(b, map).zip(&mut theirs).for_each(|(entry, slot)| *slot = entry);
        // The keys of one map all differ, so each of ours has its own match. It is most often at the same position.
        entries(a, map).enumerate().all(|(index, ours)| {
            let mut candidates = theirs[index..len].iter().chain(&theirs[..index]);
            let found = candidates.find(|other| are_equal(ours.0, other.0, key, 0));
            found.is_some_and(|other| are_equal(ours.1, other.1, value, levels))
        })
    }
}

/// Whether each entry is plain, and the table can make such a map. It can only with a hasher that it knows, so
/// no code of a user's runs for an insertion.
///
/// # Safety
/// See the module.
#[inline(never)]
pub(super) unsafe fn can_copy_map(
    addr: Addr,
    ty: &'static Type,
    map: &MapTable,
    levels: u8,
) -> bool {
    let (value, room) = (map.value.get(), Storage::<4>::new(&ty.footprint));
    // SAFETY: the caller's promise. The room is for the map, and is held only if the edit filled it.
    unsafe {
        let is_made = map.key.get().kind.is_basic() && (map.edit)(room.addr(), MapEdit::Create);
        is_made.then(|| Holder::new(room)).is_some()
            && entries(addr, map).all(|entry| can_copy(entry.1, value, levels))
    }
}

/// Gives a copy of a map's bytes entries of its own.
///
/// # Safety
/// `bytes` is an aligned copy of a live, `'static` map for which [`can_copy_map`] holds.
#[inline(never)]
pub(super) unsafe fn detach_map(bytes: Addr, ty: &'static Type, map: &MapTable) {
    let types = [map.key.get(), map.value.get()];
    let (new, [key, value]) =
        (Storage::<4>::new(&ty.footprint), types.map(|ty| Storage::<2>::new(&ty.footprint)));
    // SAFETY: a map can be read wherever its bytes lie. Each insertion takes the two copies out of their rooms, and
    // cannot panic. The new map then overwrites the bytes, which own nothing.
    unsafe {
        assert!((map.edit)(new.addr(), MapEdit::Create));
        for entry in entries(bytes, map) {
            copy(Ptr { addr: entry.0, len: 1 }, types[0], key.addr());
            copy(Ptr { addr: entry.1, len: 1 }, types[1], value.addr());
            (map.edit)(
                new.addr(),
                MapEdit::Insert { key: key.addr(), value: &mut || value.addr() },
            );
        }
        new.addr().copy_to_nonoverlapping(bytes, ty.size());
    }
}
