//! Calls a type's own `Debug` or `Display`, and decides which parts of a value a printer may show.
//!
//! Printers read values through their tables (the constant `Type` that describes each type), so
//! they could reveal a field that a hand-written `Debug` hides. This module prevents that. Its
//! files share these terms:
//!
//! - A *foreign* impl is a type's own `Debug` or `Display`, as opposed to this crate's derived
//!   `Debug`, which prints from the table. It is arbitrary code, so it may hide fields or never
//!   end.
//! - A `Debug` *masks* a value if its text differs from what `derive(Debug)` would write. A printer
//!   then shows only that text.
//! - To *open* a value is to print its parts by reflection instead of with its foreign impl.
//! - A *leaf* is a value without reflected parts.
//!
//! Start with `policy`, which printers call, and `masking`, which detects masks.

pub(crate) mod calls;
mod cells;
mod doubts;
mod fence;
mod masking;
mod matcher;
mod policy;
#[cfg_attr(not(feature = "diff"), expect(dead_code, reason = "only a diff stops early"))]
mod prefix;
mod text;

use alloc::string::String;

pub(crate) use doubts::Doubts;
pub(crate) use fence::{Budget, CUT, MAX_OWN_TEXT, Outcome, fenced};
pub(crate) use masking::{Masking, unless_it_reveals};
#[cfg(feature = "diff")]
pub(crate) use policy::inside;
pub(crate) use policy::{Printer, REDACTED, has_hidden_part, marker, print};
#[cfg(feature = "diff")]
pub(crate) use prefix::Shown;
use reflect_core::Value;

/// Returns the text of the value's own `Display`, or `None` if it has none. If the impl fails or is
/// stopped, the text ends with a note that says so.
pub(crate) fn displayed(value: Value<'_>) -> Option<String> {
    let (display, mut text) = (value.own_display()?, String::new());
    match fenced(value, &mut text, Budget::ANY_LENGTH, &|out| write!(out, "{display}")) {
        Outcome::Whole => {}
        Outcome::Cut => text.push_str(CUT),
        Outcome::Failed => text.push_str("%!(ERROR in Display)"),
    }
    Some(text)
}

/// Writes the value with its own `Debug`, within the limits of [`fenced`]. Writes nothing if the
/// value has no `Debug` of its own.
pub(crate) fn write_debug(
    value: Value<'_>,
    out: &mut (impl core::fmt::Write + ?Sized),
    budget: Budget,
) -> Outcome {
    fenced(value, out, budget, &|out| {
        value.own_debug().map_or(Ok(()), |own| write!(out, "{own:?}"))
    })
}
