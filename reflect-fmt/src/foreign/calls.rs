//! A thread-local stack of the foreign `Debug` and `Display` calls that are in progress.
//!
//! A foreign impl may call one of our printers in turn. That printer reads the stack to detect a
//! cycle, or to notice that its root value's own `Debug` is the caller. Without `std` there are no
//! thread-locals, so the stack always appears empty.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::mem::ManuallyDrop;

use reflect_core::__printers::PrintedValue as _;
use reflect_core::Value;
use reflect_core::visit::Identity;

#[derive(Clone, Copy)]
struct Call {
    /// The value whose own impl is running.
    callee: Option<Identity>,
    /// The root value of the printer that made the call. Meeting that value again means a cycle.
    /// This is `None` if the search for a cycle should stop at this call.
    root: Option<Identity>,
}

/// How many calls the stack holds without allocating.
const NEAR: usize = 8;

/// The stack of calls. It has no destructor, which makes access to the thread-local faster. Calls
/// beyond [`NEAR`] go in `far`, whose memory is freed whenever it becomes empty.
struct Calls {
    len: Cell<usize>,
    /// How many printers have bypassed their root value's own `Debug` to print its fields.
    by_fields: Cell<usize>,
    near: [Cell<Call>; NEAR],
    far: RefCell<ManuallyDrop<Vec<Call>>>,
}

impl Calls {
    const fn new() -> Calls {
        let near = [const { Cell::new(Call { callee: None, root: None }) }; NEAR];
        Calls {
            len: Cell::new(0),
            by_fields: Cell::new(0),
            near,
            far: RefCell::new(ManuallyDrop::new(Vec::new())),
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Call {
        if index < NEAR { self.near[index].get() } else { self.far.borrow()[index - NEAR] }
    }

    #[inline(never)]
    fn call_state(&self, value: &Value<'_>) -> CallState {
        let (identity, len) = (value.identity(), self.len.get());
        if value.has_own_debug() && self.get(len - 1).callee == Some(identity) {
            return CallState::InOwnDebug;
        }
        let mut index = len;
        while index > 0
            && let Some(root) = self.get(index - 1).root
        {
            if root == identity {
                return CallState::InCycle;
            }
            index -= 1;
        }
        CallState::New
    }

    #[cold]
    fn pop_far(&self) {
        let far = &mut **self.far.borrow_mut();
        if far.pop().is_some() && far.is_empty() {
            *far = Vec::new();
        }
    }
}

#[inline(always)]
fn with_calls<T>(then: impl FnOnce(&Calls) -> T) -> T {
    #[cfg(feature = "std")]
    {
        std::thread_local!(static CALLS: Calls = const { Calls::new() });
        CALLS.with(then)
    }
    #[cfg(not(feature = "std"))]
    then(&Calls::new())
}

/// How a value that is about to be printed relates to the calls in progress.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CallState {
    New,
    /// The value's own `Debug` called the printer.
    InOwnDebug,
    /// An enclosing printer is already printing the value.
    InCycle,
}

#[inline(always)]
pub(crate) fn call_state(value: &Value<'_>) -> CallState {
    with_calls(|calls| if calls.len.get() == 0 { CallState::New } else { calls.call_state(value) })
}

/// Whether a printer must print its root's fields instead of calling the root's own `Debug`. That
/// is so if the user asked for it with `by_fields`, or if that `Debug` is the printer's caller.
pub(crate) fn must_print_fields(root: &Value<'_>, was_asked: bool) -> bool {
    let by_fields =
        root.has_own_debug() && (was_asked || call_state(root) == CallState::InOwnDebug);
    if by_fields {
        with_calls(|calls| calls.by_fields.update(|count| count.wrapping_add(1)));
    }
    by_fields
}

/// Counts the times that [`must_print_fields`] has returned true on this thread. A caller compares
/// the count before and after a foreign `Debug` to learn whether the impl used one of our printers.
pub(super) fn printers_by_fields() -> usize {
    with_calls(|calls| calls.by_fields.get())
}

/// A guard that keeps a call on the stack until the guard is dropped.
pub(crate) struct Running {
    /// The number of enclosing calls.
    pub depth: usize,
}

impl Running {
    /// Pushes a call to `callee`'s own impl. A printer that holds a `Mutex` passes no `root`, so
    /// that a cycle ends at the held lock, as it does in std.
    #[inline(always)]
    pub fn new(callee: &Value<'_>, root: Option<&Value<'_>>) -> Running {
        let call = Call { callee: Some(callee.identity()), root: root.map(|root| root.identity()) };
        with_calls(|calls| {
            let depth = calls.len.replace(calls.len.get() + 1);
            if depth < NEAR {
                calls.near[depth].set(call)
            } else {
                calls.far.borrow_mut().push(call)
            }
            Running { depth }
        })
    }
}

impl Drop for Running {
    #[inline]
    fn drop(&mut self) {
        with_calls(|calls| {
            calls.len.set(self.depth);
            if self.depth >= NEAR {
                calls.pop_far();
            }
        });
    }
}
