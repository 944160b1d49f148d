//! A fast path that compares and copies maps with scalar or string keys and [plain](super::plain)
//! values.
//!
//! Every function here requires a *known map*: an aligned map that has the given table, and whose
//! type has the `KNOWN_MAP` flag. That flag means that this crate wrote the table's functions.

use super::plain::{SHORT, are_equal, can_copy, copy};
use super::storage::{Holder, Storage};
use crate::table::{Addr, MapEdit, MapTable, Ptr, Type};

/// Iterates over the addresses of each key and its value.
///
/// # Safety
/// `addr` must hold a known map, which must not change until the iterator is dropped.
unsafe fn entries(addr: Addr, map: &MapTable) -> impl Iterator<Item = (Addr, Addr)> + use<> {
    // SAFETY: the caller guarantees a known map, which yields exactly as many entries as its
    // length.
    unsafe {
        let (iterator, next) = (map.iter)(addr, false);
        let iterator = Holder::<'static, 5>::adopt(iterator);
        (0..(map.len)(addr)).map(move |_| next(iterator.addr()))
    }
}

/// Returns true if two short maps have plain and equal entries. It searches linearly, which is
/// faster than hashing for so few keys.
///
/// # Safety
/// Both addresses must hold known maps.
#[inline(never)]
pub(super) unsafe fn have_equal_entries(a: Addr, b: Addr, map: &MapTable, levels: u8) -> bool {
    let (key, value) = (map.key.get(), map.value.get());
    // SAFETY: the caller guarantees known maps. Their entries have the types `key` and `value`.
    unsafe {
        let len = (map.len)(a);
        if !key.kind.is_basic() || len > SHORT || len != (map.len)(b) {
            return false;
        }
        let mut theirs = [(a, a); SHORT];
        entries(b, map).zip(&mut theirs).for_each(|(entry, slot)| *slot = entry);
        // A map's keys are distinct, so no two keys in `a` match the same key in `b`. The search
        // starts at the same position, where the match usually is.
        entries(a, map).enumerate().all(|(index, ours)| {
            let mut candidates = theirs[index..len].iter().chain(&theirs[..index]);
            let found = candidates.find(|other| are_equal(ours.0, other.0, key, 0));
            found.is_some_and(|other| are_equal(ours.1, other.1, value, levels))
        })
    }
}

/// Returns whether every entry is plain and the table can create an empty map. The table can do so
/// only for a hasher that it knows, so inserting into the copy runs no user code.
///
/// # Safety
/// `addr` must hold a known map.
#[inline(never)]
pub(super) unsafe fn can_copy_map(
    addr: Addr,
    ty: &'static Type,
    map: &MapTable,
    levels: u8,
) -> bool {
    let (value, storage) = (map.value.get(), Storage::<4>::new(&ty.footprint));
    // SAFETY: the caller guarantees a known map. The storage is for the map's type, and goes into a
    // `Holder`, which drops the trial map, only if `edit` created one.
    unsafe {
        let is_made = map.key.get().kind.is_basic() && (map.edit)(storage.addr(), MapEdit::Create);
        is_made.then(|| Holder::new(storage)).is_some()
            && entries(addr, map).all(|entry| can_copy(entry.1, value, levels))
    }
}

/// Replaces a bitwise copy of a map with a new map that has copies of the entries.
///
/// # Safety
/// `bytes` must be an aligned, bitwise copy of a live, `'static` map for which [`can_copy_map`] is
/// true.
#[inline(never)]
pub(super) unsafe fn clone_entries(bytes: Addr, ty: &'static Type, map: &MapTable) {
    let types = [map.key.get(), map.value.get()];
    let (new, [key, value]) =
        (Storage::<4>::new(&ty.footprint), types.map(|ty| Storage::<2>::new(&ty.footprint)));
    // SAFETY: a map is movable, so its bitwise copy can be read. Each insertion moves the copied
    // key and value out of their storage, and cannot panic. The new map then overwrites the bitwise
    // copy, which owns nothing.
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
