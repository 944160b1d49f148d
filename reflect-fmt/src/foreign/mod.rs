//! A type's own `Debug` and `Display`, which we call *foreign*: calling them, and the one policy for
//! what a printer may show beside them.

pub(crate) mod calls;
mod fence;
mod masking;
mod policy;

pub(crate) use fence::{Budget, CUT, Outcome, fenced};
pub(crate) use masking::{Masking, Verdict};
pub(crate) use policy::{Own, Printer, REDACTED, hides_content, marker, print};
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
