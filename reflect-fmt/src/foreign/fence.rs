//! Stops a foreign `Debug` that would overflow the stack or never end, by failing its writer.

use core::fmt::{self, Write};

use reflect_core::Value;

use super::calls::Running;

/// What ends the text of a `Debug` that was stopped.
pub(crate) const CUT: &str = "<cut: a cycle, or too much to print>";

/// The stack that foreign code may take: a quarter of a new thread's.
const MAX_STACK: usize = 512 << 10;

/// The most text of one foreign `Debug` that is held in memory.
pub(crate) const MAX_OWN_TEXT: Budget = Budget::bytes(64 << 20);

/// The levels that `{:#?}` may indent. std takes cubic time in this.
const MAX_INDENTS: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub const ANY_LENGTH: Budget = Budget(usize::MAX);

    pub const fn bytes(count: usize) -> Budget {
        Budget(count)
    }

    pub fn allows(self, bytes: usize) -> bool {
        bytes <= self.0
    }

    /// What is left for the next value once one has run over, so that many such cost little more.
    pub fn after_overrun(self) -> Budget {
        if self.0 == usize::MAX { self } else { Budget((self.0 / 16).max(64 << 10)) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Whole,
    Cut,
    /// The writer failed, or the impl did.
    Failed,
}

/// The fenced call that this thread is in, for one of our printers that it calls in turn.
#[derive(Clone, Copy)]
struct Call {
    stack_base: usize,
    /// Once one is cut, so is every other within the outermost, or a branching cycle would not end.
    is_cut: bool,
}

#[cfg(feature = "std")]
fn replace_call(call: Option<Call>) -> Option<Call> {
    std::thread_local!(static CALL: core::cell::Cell<Option<Call>> = const { core::cell::Cell::new(None) });
    CALL.replace(call)
}

/// Without thread-locals, a nested printer is stopped by the writer that it was handed.
#[cfg(not(feature = "std"))]
fn replace_call(_: Option<Call>) -> Option<Call> {
    None
}

/// Puts the outer call back, also after a panic.
struct Restore(Option<Call>);

impl Drop for Restore {
    fn drop(&mut self) {
        let is_cut = replace_call(None).is_some_and(|inner| inner.is_cut);
        replace_call(self.0.map(|outer| Call { is_cut: outer.is_cut || is_cut, ..outer }));
    }
}

#[inline(always)]
fn stack_position() -> usize {
    // An empty local, which an address sanitizer leaves on the real stack.
    let here = ();
    (&raw const here).addr()
}

/// Runs `print`, which calls foreign code for `value`.
pub(crate) fn fenced<W: Write + ?Sized>(
    value: Value<'_>,
    out: &mut W,
    budget: Budget,
    print: &dyn Fn(&mut dyn Write) -> fmt::Result,
) -> Outcome {
    let outer = Restore(replace_call(None));
    let (stack_base, is_cut) =
        outer.0.map_or((stack_position(), false), |outer| (outer.stack_base, outer.is_cut));
    let call = Call { stack_base, is_cut };
    let _running = Running::new(&value, None);
    replace_call(Some(call));
    let mut fence = Fence { out, stack_base, bytes_left: budget.0, indents: 0, is_cut };
    // The empty write stops an impl that recurses before it writes anything.
    let result = fence.write_str("").and_then(|()| print(&mut fence));
    if fence.is_cut {
        replace_call(Some(Call { is_cut: true, ..call }));
        return Outcome::Cut;
    }
    if result.is_ok() { Outcome::Whole } else { Outcome::Failed }
}

struct Fence<'w, W: ?Sized> {
    out: &'w mut W,
    stack_base: usize,
    bytes_left: usize,
    /// How many of std's indentation steps have come in a row.
    indents: usize,
    is_cut: bool,
}

impl<W: Write + ?Sized> Write for Fence<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.indents = if text == "    " { self.indents + 1 } else { 0 };
        let is_too_much = (text.len() > self.bytes_left) | (self.indents > MAX_INDENTS);
        if self.is_cut | is_too_much | (stack_position().abs_diff(self.stack_base) > MAX_STACK) {
            self.is_cut = true;
            return Err(fmt::Error);
        }
        self.bytes_left -= text.len();
        self.out.write_str(text)
    }
}
