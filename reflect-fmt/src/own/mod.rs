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
