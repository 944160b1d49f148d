//! The foreign calls that this thread is in, for a printer of ours that one of them calls in turn.
//! Without `std` there are no thread-locals, and none is known.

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
    /// The root of the printer that made the call, if to meet it again is to be in a cycle.
    root: Option<Identity>,
}

const NEAR: usize = 8;

/// A stack with no destructor, which makes a thread-local quick. `far` is freed when it empties.
struct Calls {
    len: Cell<usize>,
    /// How many printers have passed over their root's own `Debug`.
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
    fn standing(&self, value: &Value<'_>) -> Standing {
        let (identity, len) = (value.identity(), self.len.get());
        if value.has_own_debug() && self.get(len - 1).callee == Some(identity) {
            return Standing::InOwnDebug;
        }
        let mut index = len;
        while index > 0
            && let Some(root) = self.get(index - 1).root
        {
            if root == identity {
                return Standing::InCycle;
            }
            index -= 1;
        }
        Standing::New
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

/// What the running calls say of a value that is about to be printed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    New,
    /// Its own `Debug` is what called the printer.
    InOwnDebug,
    /// A printer further out is printing it.
    InCycle,
}

#[inline(always)]
pub(crate) fn standing(value: &Value<'_>) -> Standing {
    with_calls(|calls| if calls.len.get() == 0 { Standing::New } else { calls.standing(value) })
}

/// Whether a printer must pass over its root's own `Debug`, as it `was_asked` to or as that called it.
pub(crate) fn goes_by_fields(root: &Value<'_>, was_asked: bool) -> bool {
    let by_fields = root.has_own_debug() && (was_asked || standing(root) == Standing::InOwnDebug);
    if by_fields {
        with_calls(|calls| calls.by_fields.update(|count| count.wrapping_add(1)));
    }
    by_fields
}

/// A count that each such printer on this thread raises.
pub(super) fn printers_by_fields() -> usize {
    with_calls(|calls| calls.by_fields.get())
}

/// Notes a call for as long as it lives.
pub(crate) struct Running {
    /// How many calls it lies inside of.
    pub depth: usize,
}

impl Running {
    /// A printer that holds a `Mutex` gives no root: a cycle ends at that lock, as it does in std.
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
