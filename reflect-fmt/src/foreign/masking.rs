//! Telling a derived `Debug` from one that masks.
//!
//! No macro can, but a printer can: a `Debug` whose whole text for a value equals what the tables
//! give has hidden nothing of that value. An equal prefix would prove nothing.

use alloc::string::String;
use core::fmt::{self, Write};

use reflect_core::{Value, View};

use super::{Budget, CUT, Outcome, write_debug};
use crate::debug::{Calls, Foreign, print};

pub(crate) enum Verdict<'a> {
    /// Nothing in the value is masked.
    Transparent,
    /// It has no `Debug` of its own, or that shows each part as the part's own `Debug` does.
    AskParts,
    /// Only this text may be shown.
    Shows(&'a str),
}

pub(crate) struct Masking {
    text: String,
    budget: Budget,
}

impl Masking {
    pub fn new(budget: Budget) -> Masking {
        Masking { text: String::new(), budget }
    }

    /// `trusted` says that a value around this one was found transparent.
    pub fn judge(&mut self, value: Value<'_>, trusted: bool) -> Verdict<'_> {
        let is_opaque = matches!(value.view(), View::Opaque);
        if !is_opaque && (trusted || !value.has_own_debug() || value.ty().has_frank_debug()) {
            return Verdict::AskParts;
        }
        self.text.clear();
        if write_debug(value, &mut self.text, self.budget) != Outcome::Whole {
            // Thousands of turns of a cycle tell no more than the first few.
            self.text.truncate(self.text.floor_char_boundary(600));
            self.text.push_str(CUT);
            self.budget = self.budget.after_overrun();
        } else if !is_opaque && self.tables_give_it(value, Calls::Opaque) {
            return Verdict::Transparent;
        } else if !is_opaque && self.tables_give_it(value, Calls::AllButRoot) {
            return Verdict::AskParts;
        }
        Verdict::Shows(&self.text)
    }

    fn tables_give_it(&self, value: Value<'_>, calls: Calls) -> bool {
        let by_tables = fmt::from_fn(|f| {
            print(&value, Foreign { calls, is_fenced: true, imitates_any: true }, f)
        });
        let mut expected = Expected(&self.text);
        write!(expected, "{by_tables}").is_ok() && expected.0.is_empty()
    }
}

/// Fails at the first text that is not what comes next.
struct Expected<'a>(&'a str);

impl Write for Expected<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.strip_prefix(text).ok_or(fmt::Error)?;
        Ok(())
    }
}
