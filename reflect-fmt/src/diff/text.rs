//! Formats the two sides of one difference.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use reflect_core::__printers::{PrintedType as _, PrintedValue as _};
use reflect_core::{Error, ErrorKind, Kind, Value};

use super::{DifferenceKind, lines};
use crate::pretty::Pretty;

/// How many bytes of context to show before the first difference in a long text.
const LEAD: usize = 60;

/// How many bytes of context to show before the first difference in a list of bytes.
const LEADING_BYTES: usize = 8;

pub(super) fn shown(value: Value<'_>) -> String {
    Pretty::new(value).to_string()
}

/// Returns the offset from which to show two texts so that truncation does not hide the difference.
pub(super) fn shown_from(left: &str, right: &str) -> usize {
    let same = left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count();
    if same > 2 * LEAD { left.floor_char_boundary(same - LEAD) } else { 0 }
}

/// Formats `text` from the offset `from`, in quotes so that line endings and trailing spaces show.
pub(super) fn quoted(text: &str, from: usize) -> String {
    after(from, crate::pretty(&text[from..]).string_length(4 * LEAD).to_string())
}

fn after(skipped: usize, rest: String) -> String {
    if skipped == 0 { rest } else { format!("({skipped} bytes) …{rest}") }
}

/// Formats two values. If truncation could hide their difference, this returns an excerpt around
/// the difference instead. Returns `None` if the full texts are equal.
fn texts(left: Value<'_>, right: Value<'_>) -> Option<[String; 2]> {
    let [old, new] = [left, right].map(shown);
    let is_leaf = left.has_own_debug() && right.has_own_debug();
    if old != new && !(is_leaf && old.len().max(new.len()) > 8 * LEAD) {
        return Some([old, new]);
    }
    let whole = [left, right]
        .map(|side| Pretty::new(side).string_length(usize::MAX).width(usize::MAX).to_string());
    let from = shown_from(&whole[0], &whole[1]);
    (whole[0] != whole[1]).then(|| {
        whole.map(|text| {
            let end = text.floor_char_boundary(from + 4 * LEAD);
            after(from, format!("{}{}", &text[from..end], if end < text.len() { "…" } else { "" }))
        })
    })
}

pub(super) fn masked(left: Value<'_>, right: Value<'_>) -> DifferenceKind {
    let texts = (!left.is_hidden() && !right.is_hidden()).then(|| texts(left, right));
    texts.flatten().map_or(DifferenceKind::Hidden, |[old, new]| DifferenceKind::Changed(old, new))
}

pub(super) fn changed(left: Value<'_>, right: Value<'_>) -> DifferenceKind {
    let is_secret = |side: Value<'_>| side.is_hidden() || side.indirect().is_hidden();
    let is_own = |side: Value<'_>| side.has_own_debug() && !side.ty().has_trusted_debug();
    let [old, new] = match (left.string(), right.string()) {
        _ if is_secret(left) || is_secret(right) => return DifferenceKind::Hidden,
        _ if left.ty() != right.ty() => {
            [left, right].map(|side| format!("{} ({})", shown(side), side.ty()))
        }
        _ if is_own(left) || is_own(right) => return masked(left, right),
        (Ok(old), Ok(new)) if old != new => return lines::strings(old, new),
        _ => bytes(left, right)
            .or_else(|| texts(left, right))
            .unwrap_or_else(|| [left, right].map(shown)),
    };
    DifferenceKind::Changed(old, new)
}

/// Formats the bytes around the first difference, if both values are lists of bytes.
fn bytes(left: Value<'_>, right: Value<'_>) -> Option<[String; 2]> {
    let (left, right) = (left.indirect(), right.indirect());
    left.ty().elem().ok().filter(|elem| elem.kind() == Kind::U8 && left.kind() != Kind::Set)?;
    let pairs = left.iter().ok()?.zip(right.iter().ok()?);
    let from = pairs
        .take_while(|(a, b)| a.uint().ok() == b.uint().ok())
        .count()
        .saturating_sub(LEADING_BYTES);
    Some([left, right].map(|side| {
        let bytes = (from..from + 3 * LEADING_BYTES)
            .map_while(|at| side.index(at).and_then(Value::uint).ok());
        let hex: Vec<_> = bytes.map(|byte| format!("{byte:02x}")).collect();
        match side.len().unwrap_or(0) - from - hex.len() {
            0 => after(from, format!("[{}]", hex.join(" "))),
            more => after(from, format!("[{}]… ({more} more)", hex.join(" "))),
        }
    }))
}

/// Describes a failed comparison: the cause, a suggested fix, and the two texts if they differ.
pub(super) fn unknown(error: Error, values: Option<[Value<'_>; 2]>) -> DifferenceKind {
    let fix = match error.kind() {
        ErrorKind::WouldBlock => "release it first, or `ignore` its path",
        ErrorKind::Unexported | ErrorKind::Borrowed => {
            "or compare it with `by_debug` in place of `with`"
        }
        _ if values.is_none_or(|[left, _]| left.is_hidden()) => {
            "compare it with `diff(..).with::<T>(..)`, or `ignore` its path"
        }
        _ => {
            "compare it with `diff(..).with::<T>(..)`, or with `by_debug::<T>()` if its text is enough"
        }
    };
    let texts = values
        .filter(|_| error.kind() != ErrorKind::WouldBlock)
        .and_then(|[left, right]| texts(left, right));
    let texts = texts.map(|[old, new]| format!("\n    {old} -> {new}")).unwrap_or_default();
    DifferenceKind::Unknown(format!("{}; {fix}{texts}", error.cause()))
}
