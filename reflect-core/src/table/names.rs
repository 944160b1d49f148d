//! Finding a field, a variant or a method by its name.

use super::{Row, Shape, Type};

impl Type {
    /// Returns the name in `row`, which must be one of this type's own rows.
    #[inline(always)]
    #[expect(unsafe_code, reason = "a checked slice would double the cost of printing a name")]
    pub(super) const fn text(&self, row: &Row) -> &'static str {
        // SAFETY: a row spans a whole name in its type's `names` (T3), and the code in `table/`
        // pairs rows only with their own types.
        unsafe {
            let start = (self.names as *const str as *const u8).wrapping_add(row.start as usize);
            &*(core::ptr::slice_from_raw_parts(start, row.len as usize) as *const str)
        }
    }

    /// Returns the index of the row with this name, using the hash table in `Row::links`.
    #[inline(always)]
    pub(super) fn find<T>(
        &self,
        rows: &[T],
        row: impl Fn(&T) -> &Row,
        name: &str,
    ) -> Option<usize> {
        let mut link = row(rows.get(bucket(name, rows.len()))?).links >> 16;
        while let Some(found) = rows.get((link as usize).wrapping_sub(1)).map(&row) {
            if same(self.text(found).as_bytes(), name.as_bytes()) {
                return Some(link as usize - 1);
            }
            link = found.links & 0xffff;
        }
        self.scan(rows, &row, name)
    }

    pub(crate) fn variant_position(&self, name: &str) -> Option<usize> {
        let Shape::Enum(table) = self.shape else { return None };
        self.find(table.variants, |variant| &variant.row, name)
    }

    /// Searches linearly, because a short table that the derive did not make, such as a tuple's,
    /// has no hash links.
    #[inline(never)]
    fn scan<T>(&self, rows: &[T], row: &impl Fn(&T) -> &Row, name: &str) -> Option<usize> {
        let mut rows = rows.iter().take(SCANNED);
        rows.position(|it| same(self.text(row(it)).as_bytes(), name.as_bytes()))
    }
}

/// Returns the hash bucket of a name. The derive has a copy of this function and of `hash`, because
/// a proc-macro crate cannot export them. The copies must agree.
#[inline(always)]
fn bucket(name: &str, rows: usize) -> usize {
    (((hash(name) >> 32) * rows as u64) >> 32) as usize
}

#[inline(always)]
pub(crate) fn hash(name: &str) -> u64 {
    let bytes = name.as_bytes();
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    if let Some(&last) = bytes.last_chunk() {
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        mix(words.fold(0, mix), u64::from_le_bytes(last))
    } else if let (Some(&a), Some(&z)) = (bytes.first_chunk(), bytes.last_chunk()) {
        mix(0, u64::from(u32::from_le_bytes(a)) << 32 | u64::from(u32::from_le_bytes(z)))
    } else {
        mix(0, bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }
}

/// The most names that are searched linearly. This is fast because most names differ in length.
pub(super) const SCANNED: usize = 24;

/// Compares bytes inline, because calling `memcmp` would cost more than comparing a short name.
#[inline]
pub(crate) const fn same(mut a: &[u8], mut b: &[u8]) -> bool {
    macro_rules! by_ends {
        ($word:ty) => {
            if let (Some(a0), Some(a1), Some(b0), Some(b1)) =
                (a.first_chunk(), a.last_chunk(), b.first_chunk(), b.last_chunk())
            {
                return <$word>::from_ne_bytes(*a0) == <$word>::from_ne_bytes(*b0)
                    && <$word>::from_ne_bytes(*a1) == <$word>::from_ne_bytes(*b1);
            }
        };
    }
    if a.len() != b.len() {
        return false;
    } else if a.len() < 8 {
        by_ends!(u32);
        by_ends!(u16);
        by_ends!(u8);
        return true;
    }
    while let (17.., Some((ours, a_rest)), Some((theirs, b_rest))) =
        (a.len(), a.split_first_chunk(), b.split_first_chunk())
    {
        if u64::from_ne_bytes(*ours) != u64::from_ne_bytes(*theirs) {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    by_ends!(u64);
    true
}
