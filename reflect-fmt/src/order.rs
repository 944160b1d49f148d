//! An order for any value, by content. It sees what is hidden, and never shows it.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use reflect_core::{Field, Kind, Node, Scalar, Value, View, Visitor};

use crate::foreign::{Budget, write_debug};

/// How many values a fingerprint looks at. Keys that differ only beyond them get the same one.
const MAX_VALUES: usize = 1 << 20;

/// Appends bytes that sort as Go sorts map keys, and as `derive(Ord)` would.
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
            // The entries of a hash map come in no order, so only their number counts.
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

/// The keys and values of a map in turn, or the elements of a set, for the smallest `limit` keys. `None` if
/// the map's own order is known to be right.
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

/// A key that needs no fingerprint. Either every key of a map is one, or none is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SimpleKey<'a> {
    Int(i64),
    Uint(u64),
    /// With its first bytes as a number, which decide most comparisons.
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
