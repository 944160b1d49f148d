//! An order and a hash for any value, by content. They see what is hidden, and never show it.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use reflect_core::{Cursor, Kind, Value, View};

use crate::own;

/// How far a fingerprint looks. Values that differ only beyond it get the same one.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub depth: usize,
    pub values: usize,
}

pub(crate) const WHOLE: Reach = Reach { depth: usize::MAX, values: 1 << 20 };

/// Appends bytes that sort as Go sorts map keys, and as `derive(Ord)` would.
pub(crate) fn fingerprint(root: Value<'_>, reach: Reach, out: &mut Vec<u8>) {
    let mut cursor = Cursor::new(root);
    for _ in 0..reach.values {
        while cursor.follow() {}
        let value = cursor.value();
        if leaf(value, out) && cursor.depth() < reach.depth && cursor.cycle().is_none() {
            // The entries of a hash map come in no order, so only their number counts.
            let unordered =
                matches!(value.kind(), Kind::Map | Kind::Set) && !value.ty().is_ordered();
            if unordered {
                out.extend(value.len().unwrap_or(0).to_be_bytes());
            } else {
                _ = cursor.enter(());
            }
        }
        while !cursor.advance() {
            if cursor.leave().is_none() {
                return;
            }
            out.push(0);
        }
        out.push(1);
    }
}

/// Appends what the value itself adds, and returns whether it has parts.
fn leaf(value: Value<'_>, out: &mut Vec<u8>) -> bool {
    match value.view() {
        View::Int(number) => out.extend((number as u64 ^ 1 << 63).to_be_bytes()),
        View::Int128(number) => out.extend((number as u128 ^ 1 << 127).to_be_bytes()),
        View::Uint(number) => out.extend(number.to_be_bytes()),
        View::Uint128(number) => out.extend(number.to_be_bytes()),
        View::F32(number) => out.extend(float(number.into())),
        View::F64(number) => out.extend(float(number)),
        View::Complex64(parts) => out.extend(parts.into_iter().flat_map(|part| float(part.into()))),
        View::Complex128(parts) => out.extend(parts.into_iter().flat_map(float)),
        View::Bool(value) => out.push(value.into()),
        View::Char(value) => out.extend(u32::from(value).to_be_bytes()),
        View::String(text) => {
            _ = Text(out).write_str(text);
            out.push(0);
        }
        View::Opaque => {
            _ = own::write_debug(value, &mut Text(out), own::Budget::bytes(1 << 20));
            out.push(0);
        }
        View::Enum(variant, _) => {
            out.extend((variant.index() as u32).to_be_bytes());
            return true;
        }
        _ => return true,
    }
    false
}

/// NaN comes first, as in Go.
fn float(number: f64) -> [u8; 8] {
    let bits = (number + 0.0).to_bits();
    let ordered = if bits >> 63 == 0 { bits | 1 << 63 } else { !bits };
    if number.is_nan() { [0; 8] } else { ordered.to_be_bytes() }
}

/// Shifts each byte up by one, which UTF-8 has room for, so that zero can end the text.
struct Text<'a>(&'a mut Vec<u8>);

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend(text.bytes().map(|byte| byte + 1));
        Ok(())
    }
}

/// The keys of a map or a set, in order.
pub(crate) struct SortedKeys {
    bytes: Vec<u8>,
    /// Where each key's fingerprint starts and ends, and the entry's position in the map.
    keys: Vec<(usize, usize, usize)>,
}

impl SortedKeys {
    /// The smallest `limit` keys.
    pub fn new<'a>(keys: impl Iterator<Item = Value<'a>>, limit: usize) -> SortedKeys {
        let mut bytes = Vec::new();
        let mut keys: Vec<_> = (keys.enumerate())
            .map(|(position, key)| {
                let start = bytes.len();
                fingerprint(key, WHOLE, &mut bytes);
                (start, bytes.len(), position)
            })
            .collect();
        keys.sort_unstable_by(|a, b| bytes[a.0..a.1].cmp(&bytes[b.0..b.1]));
        keys.truncate(limit);
        SortedKeys { bytes, keys }
    }

    /// Each fingerprint with its entry's position.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], usize)> {
        self.keys.iter().map(|&(start, end, position)| (&self.bytes[start..end], position))
    }
}

/// The keys and values of a map in turn, or the elements of a set, for the smallest `limit` keys.
pub(crate) fn sorted_parts(map: Value<'_>, limit: usize) -> Vec<Value<'_>> {
    let entries: Vec<_> = map.map_range().into_iter().flatten().collect();
    let sorted = SortedKeys::new(entries.iter().map(|entry| entry.0), limit);
    let parts = if map.kind() == Kind::Map { 2 } else { 1 };
    sorted
        .iter()
        .flat_map(|(_, position)| <[_; 2]>::from(entries[position]).into_iter().take(parts))
        .collect()
}
