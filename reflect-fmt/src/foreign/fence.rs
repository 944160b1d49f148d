//! Stops a foreign `Debug` or `Display` that would overflow the stack or never end.
//!
//! The impl writes to a [`Fence`], a writer that returns an error once the impl exceeds a limit on
//! stack, indentation or length. A call that was stopped in this way is said to be *cut*.

use core::fmt::{self, Write};

use reflect_core::Value;

use super::calls::Running;

/// The marker that ends the text of an impl that was stopped.
pub(crate) const CUT: &str = "<cut: a cycle, or too much to print>";

/// The stack space that foreign code may use, which is a quarter of a new thread's default stack.
const MAX_STACK: usize = 512 << 10;

/// The most text of one foreign `Debug` that is held in memory.
pub(crate) const MAX_OWN_TEXT: Budget = Budget::bytes(64 << 20);

/// The most levels that `{:#?}` may indent. std's running time is cubic in this depth.
const MAX_INDENTS: usize = 400;

/// The most bytes that one foreign call may write.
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

    /// Returns the smaller budget to use after a value has exceeded this one, so that many
    /// oversized values cost little more than one does.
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

/// The state of the thread's current fenced call, which nested fenced calls inherit.
#[derive(Clone, Copy)]
struct Call {
    stack_base: usize,
    /// Once a call is cut, so is every later call inside the same outermost call. Otherwise a cycle
    /// with several branches would take exponential time, as each branch ran to the stack limit.
    is_cut: bool,
}

#[cfg(feature = "std")]
fn replace_call(call: Option<Call>) -> Option<Call> {
    std::thread_local!(static CALL: core::cell::Cell<Option<Call>> = const { core::cell::Cell::new(None) });
    CALL.replace(call)
}

/// Without thread-locals no state is shared, and only the outer call's writer stops a nested call.
#[cfg(not(feature = "std"))]
fn replace_call(_: Option<Call>) -> Option<Call> {
    None
}

/// Restores the outer call's state when dropped, including during a panic.
struct Restore(Option<Call>);

impl Drop for Restore {
    fn drop(&mut self) {
        let is_cut = replace_call(None).is_some_and(|inner| inner.is_cut);
        replace_call(self.0.map(|outer| Call { is_cut: outer.is_cut || is_cut, ..outer }));
    }
}

#[inline(always)]
fn stack_position() -> usize {
    // The local is zero-sized so that an address sanitizer leaves it on the real stack.
    let here = ();
    (&raw const here).addr()
}

/// Runs `print`, which calls a foreign impl of `value`, and stops it if it exceeds a limit.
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
    // The empty write checks the stack, in case the impl recurses to here without writing.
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
    /// The number of consecutive writes of four spaces, which is how std indents one level.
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
