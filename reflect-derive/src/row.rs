// How a row of a table describes its name. The derive writes rows and `reflect-core` reads them, so
// both compile this file: the latter through `row_format!`.

/// A span of the type's block of names, the row's links in a hash table, and its attributes.
///
/// A span costs no relocation, and the hash table lives in the rows themselves: row `i` heads
/// bucket `i`. One literal for all of it is the cheapest thing for the compiler to check.
#[derive(Clone, Copy)]
pub struct Row(#[doc(hidden)] pub u128);

#[allow(dead_code, reason = "each crate uses one half")]
impl Row {
    /// Ends a chain. The derive refuses a type with this many rows.
    pub(crate) const END: usize = 0xffff;

    pub(crate) const UNEXPORTED: u8 = 1 << 2;
    pub(crate) const REDACTED: u8 = 1 << 4;

    pub(crate) const fn new(start: usize, len: usize, head: usize, next: usize) -> Row {
        Row(start as u128 | (len as u128) << 32 | (head as u128) << 48 | (next as u128) << 64)
    }

    pub(crate) const fn with(self, notes: usize, marks: u8, embedded: bool) -> Row {
        Row(self.0 | (notes as u128) << 80 | (marks as u128) << 96 | (embedded as u128) << 104)
    }

    #[inline]
    pub(crate) const fn start(&self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub(crate) const fn len(&self) -> usize {
        (self.0 >> 32) as u16 as usize
    }

    /// The first row of the bucket that has this row's index.
    #[inline]
    pub(crate) const fn head(&self) -> usize {
        (self.0 >> 48) as u16 as usize
    }

    /// The next row in this row's own bucket.
    #[inline]
    pub(crate) const fn next(&self) -> usize {
        (self.0 >> 64) as u16 as usize
    }

    /// One more than the index of the row's tags and doc comment, or zero.
    #[inline]
    pub(crate) const fn notes(&self) -> usize {
        (self.0 >> 80) as u16 as usize
    }

    /// What a handle gains by stepping into this field.
    #[inline]
    pub(crate) const fn marks(&self) -> u8 {
        (self.0 >> 96) as u8
    }

    #[inline]
    pub(crate) const fn is_embedded(&self) -> bool {
        (self.0 >> 104) as u8 != 0
    }
}

/// The bytes that [`ends`] covers.
const SHORT: usize = 16;

/// All of a short name, or the ends of a longer one, as two words.
#[cfg_attr(not(debug_assertions), inline(always))]
const fn ends(name: &[u8]) -> (u64, u64) {
    if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        return (u64::from_le_bytes(*first), u64::from_le_bytes(*last));
    }
    if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        return (u32::from_le_bytes(*first) as u64, u32::from_le_bytes(*last) as u64);
    }
    match *name {
        [first, .., last] => (first as u64 | (name[1] as u64) << 8, last as u64),
        [only] => (only as u64, 0),
        [] => (0, 0),
    }
}

/// The bucket of a name, among so many rows.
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
