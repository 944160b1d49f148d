//! Names as spans of one string per type, chained into a hash table at compile time.
//!
//! A span costs no relocation, and the table lives in the rows themselves: row `i` heads bucket `i`.

/// A span of a type's name block, with its links in the hash table.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub start: u32,
    pub len: u16,
    /// The first row of the bucket that has this row's index.
    pub head: u16,
    /// The next row in this row's own bucket.
    pub next: u16,
}

/// Ends a chain. The derive refuses a type with this many rows.
const END: u16 = u16::MAX;

impl Name {
    pub const fn unplaced(len: u16) -> Name {
        Name { start: 0, len, head: END, next: END }
    }
}

/// All of a short name, or the ends of a longer one, as two words.
#[cfg_attr(not(debug_assertions), inline(always))]
const fn ends(name: &[u8]) -> (u64, u64) {
    match *name {
        [a, b, c, d, e, f, g, h, ..] => {
            let [.., s, t, u, v, w, x, y, z] = *name else { unreachable!() };
            (
                u64::from_le_bytes([a, b, c, d, e, f, g, h]),
                u64::from_le_bytes([s, t, u, v, w, x, y, z]),
            )
        }
        [a, b, c, d, ..] => {
            let [.., w, x, y, z] = *name else { unreachable!() };
            (u32::from_le_bytes([a, b, c, d]) as u64, u32::from_le_bytes([w, x, y, z]) as u64)
        }
        [a, b, c] => (a as u64 | (b as u64) << 8, c as u64),
        [a, b] => (a as u64, b as u64),
        [a] => (a as u64, 0),
        [] => (0, 0),
    }
}

/// Bytes that [`ends`] covers.
const SHORT: usize = 16;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) const fn bucket(name: &[u8], rows: usize) -> usize {
    const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
    let (first, last) = ends(name);
    let mut hash = first ^ last.rotate_left(29);
    let mut at = SHORT / 2;
    while at + SHORT / 2 < name.len() {
        hash = hash.wrapping_mul(MIX) ^ ends(name.split_at(at).1).0;
        at += SHORT / 2;
    }
    (((hash.wrapping_mul(MIX) >> 32) * rows as u64) >> 32) as usize
}

/// Equality without a call, which would cost more than comparing a name does.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) const fn same(mut a: &[u8], mut b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    loop {
        let (ours, theirs) = (ends(a), ends(b));
        if ours.0 != theirs.0 || ours.1 != theirs.1 {
            return false;
        }
        if a.len() <= SHORT {
            return true;
        }
        (a, b) = (a.split_at(SHORT / 2).1, b.split_at(SHORT / 2).1);
    }
}

/// Places the names of `$rows[$first..$first + $count]` at `$at` onwards in `$block`, and chains
/// them. A macro, because a `const fn` cannot be generic over the row type.
macro_rules! chain {
    ($rows:ident[$first:expr, $count:expr], $block:expr, $at:ident) => {
        let (first, count) = ($first, $count);
        let mut index = 0;
        while index < count {
            let len = $rows[first + index].name.len as usize;
            let text = $crate::raw::span($block, $at, len);
            let bucket = first + $crate::types::names::bucket(text, count);
            $rows[first + index].name.start = $at as u32;
            $rows[first + index].name.next = $rows[bucket].name.head;
            $rows[bucket].name.head = index as u16;
            $at += len;
            index += 1;
        }
    };
}
pub(crate) use chain;

/// The index of the row in `$rows` that is named `$wanted`.
macro_rules! find {
    ($rows:expr, $owner:expr, $wanted:expr) => {{
        let (rows, wanted) = ($rows, $wanted.as_bytes());
        let bucket = $crate::types::names::bucket(wanted, rows.len());
        let mut index = if bucket < rows.len() { rows[bucket].name.head as usize } else { 0 };
        loop {
            if index >= rows.len() {
                break None;
            }
            let name = &rows[index].name;
            if $crate::types::names::same($owner.text(name).as_bytes(), wanted) {
                break Some(index);
            }
            index = name.next as usize;
        }
    }};
}
pub(crate) use find;
