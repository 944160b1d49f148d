//! A type's own `Debug` and `Display`: calling them without being taken down, and learning whether
//! a `Debug` masks anything.

mod fence;
mod masking;

pub(crate) use fence::{Budget, CUT, Outcome, fenced, is_being_printed};
pub(crate) use masking::{Masking, Verdict};
use reflect_core::Value;

/// Writes `{:?}` of a value that has its own `Debug`.
pub(crate) fn write_debug(
    value: Value<'_>,
    out: &mut dyn core::fmt::Write,
    budget: Budget,
) -> Outcome {
    fenced(value, out, budget, &|out| {
        value.own_debug().map_or(Ok(()), |own| write!(out, "{own:?}"))
    })
}

/// Whether a terminal would show `c` as a mark of its own. It follows the Unicode version of std.
pub(crate) fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    // After another character, std escapes exactly what is not printable.
    let mut text = [b'a'; 5];
    let len = 1 + c.encode_utf8(&mut text[1..]).len();
    str::from_utf8(&text[..len]).is_ok_and(|text| text.escape_debug().nth(1) == Some(c))
}
