//! A type's own `Debug` and `Display`, which we call *foreign*: calling them, and the one policy for
//! what a printer may show beside them.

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

/// The text of a value's own `Display`.
pub(crate) fn displayed(value: Value<'_>) -> Option<String> {
    let (display, mut text) = (value.own_display()?, String::new());
    match fenced(value, &mut text, Budget::ANY_LENGTH, &|out| write!(out, "{display}")) {
        Outcome::Whole => {}
        Outcome::Cut => text.push_str(CUT),
        Outcome::Failed => text.push_str("%!(ERROR in Display)"),
    }
    Some(text)
}

/// Writes `{:?}` of a value that has its own `Debug`.
pub(crate) fn write_debug(
    value: Value<'_>,
    out: &mut (impl core::fmt::Write + ?Sized),
    budget: Budget,
) -> Outcome {
    fenced(value, out, budget, &|out| {
        value.own_debug().map_or(Ok(()), |own| write!(out, "{own:?}"))
    })
}
