//! Sorts values of any type by their content, so that maps and sets print in a stable order.
//!
//! Each value is encoded as a *fingerprint*, a byte string that sorts in the value's order.
//! Fingerprints include redacted fields, but are never printed.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use reflect_core::{Field, Kind, Node, Scalar, Value, View, Visitor};

use crate::foreign::{Budget, write_debug};

/// The most parts that a fingerprint covers. Keys that differ only in later parts sort as equal.
const MAX_VALUES: usize = 1 << 20;

/// A visitor that appends a value's fingerprint to `out`. The order is that of Go's printed map
/// keys and of `derive(Ord)`.
struct Fingerprint<'a> {
    out: &'a mut Vec<u8>,
    values_left: usize,
}

impl Visitor for Fingerprint<'_> {
    type Level = ();

    const SEES_REDACTED: bool = true;

    fn scalar(&mut self, scalar: Scalar<'_>, _: &Value<'_>) {
        let out = &mut *self.out;
        match scalar {
            Scalar::Int(number) => out.extend((number as u64 ^ 1 << 63).to_be_bytes()),
            Scalar::Int128(number) => out.extend((number as u128 ^ 1 << 127).to_be_bytes()),
            Scalar::Uint(number) => out.extend(number.to_be_bytes()),
            Scalar::Uint128(number) => out.extend(number.to_be_bytes()),
            Scalar::F32(number) => out.extend(float(number.into())),
            Scalar::F64(number) => out.extend(float(number)),
            Scalar::Complex64(parts) => {
                out.extend(parts.into_iter().flat_map(|part| float(part.into())))
            }
            Scalar::Complex128(parts) => out.extend(parts.into_iter().flat_map(float)),
            Scalar::Bool(value) => out.push(value.into()),
            Scalar::Char(value) => out.extend(u32::from(value).to_be_bytes()),
            Scalar::String(text) => {
                _ = Text(out).write_str(text);
                out.push(0);
            }
            _ => {}
        }
    }

    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<()> {
        match node {
            Node::Leaf => _ = write_debug(*value, &mut Text(self.out), Budget::bytes(1 << 20)),
            Node::Record(record) if let Some(variant) = record.variant() => {
                self.out.extend((variant.index() as u32).to_be_bytes());
            }
            // A hash map iterates in arbitrary order, so only its length is encoded.
            Node::Map(len) | Node::Set(len) if !value.ty().is_ordered() => {
                self.out.extend(len.to_be_bytes());
                return None;
            }
            _ => {}
        }
        Some(())
    }

    fn part(&mut self, (): &mut (), _: usize, _: Option<Field>) -> bool {
        self.out.push(1);
        self.values_left.checked_sub(1).map(|left| self.values_left = left).is_some()
    }

    fn close(&mut self, (): (), _: &Value<'_>) {
        self.out.push(0);
    }
}

/// Encodes a float as bytes that sort numerically. NaN sorts before every number, as in Go.
fn float(number: f64) -> [u8; 8] {
    let bits = (number + 0.0).to_bits();
    let ordered = if bits >> 63 == 0 { bits | 1 << 63 } else { !bits };
    if number.is_nan() { [0; 8] } else { ordered.to_be_bytes() }
}

/// A writer that adds one to each byte, so that a zero byte can terminate the text. This cannot
/// overflow, because UTF-8 never contains `0xff`.
struct Text<'a>(&'a mut Vec<u8>);

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend(text.bytes().map(|byte| byte + 1));
        Ok(())
    }
}

/// Sorts by the fingerprint of each item's key.
pub(crate) fn sorted<'a, T: Copy>(
    items: &[T],
    key: impl Fn(T) -> Value<'a>,
) -> impl Iterator<Item = T> {
    let mut bytes = Vec::new();
    let span = |&item: &T| {
        let start = bytes.len();
        key(item).walk(&mut Fingerprint { out: &mut bytes, values_left: MAX_VALUES });
        (start, bytes.len(), item)
    };
    let mut spans: Vec<_> = items.iter().map(span).collect();
    spans.sort_unstable_by(|a, b| bytes[a.0..a.1].cmp(&bytes[b.0..b.1]));
    spans.into_iter().map(|(.., item)| item)
}

/// Returns a map's keys and values alternately, or a set's elements, sorted by key and limited to
/// `limit` entries. Returns `None` if the container is known to iterate in sorted order already.
pub(crate) fn sorted_parts(map: Value<'_>, limit: usize) -> Option<Vec<Value<'_>>> {
    let (View::Map(entries) | View::Set(entries)) = map.view() else { return None };
    let keys = || entries.iter().map(|(key, _)| SimpleKey::of(key));
    let is_simple = || keys().next().flatten().is_some();
    if entries.len() <= 1 || (map.ty().is_ordered() && is_simple() && keys().is_sorted()) {
        return None;
    }
    let mut entries: Vec<_> =
        entries.iter().map(|(key, value)| (SimpleKey::of(key), [key, value])).collect();
    let width = if map.kind() == Kind::Map { 2 } else { 1 };
    let mut parts = Vec::with_capacity(entries.len().min(limit) * width);
    if is_simple() {
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.iter().take(limit).for_each(|entry| parts.extend(&entry.1[..width]));
    } else {
        let entries: Vec<_> = entries.iter().map(|entry| &entry.1).collect();
        sorted(&entries, |entry| entry[0])
            .take(limit)
            .for_each(|entry| parts.extend(&entry[..width]));
    }
    Some(parts)
}

/// A key that can be compared without a fingerprint. In one map, all keys are simple or none is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SimpleKey<'a> {
    Int(i64),
    Uint(u64),
    /// A string, preceded by its first eight bytes as a number, which decides most comparisons.
    Text(u64, &'a str),
}

impl<'a> SimpleKey<'a> {
    #[inline]
    fn of(key: Value<'a>) -> Option<SimpleKey<'a>> {
        Some(match key.scalar()? {
            Scalar::Int(number) => SimpleKey::Int(number),
            Scalar::Uint(number) => SimpleKey::Uint(number),
            Scalar::String(text) => {
                let mut start = [0; 8];
                start.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
                SimpleKey::Text(u64::from_be_bytes(start), text)
            }
            _ => return None,
        })
    }
}
