//! The foreign calls that this thread is in, for a printer of ours that one of them calls in turn.
//! Without `std` there are no thread-locals, and none is known.

use alloc::vec::Vec;
use core::any::TypeId;

use reflect_core::Value;

type Identity = (usize, usize, TypeId);

struct Call {
    /// The value whose own impl is running.
    callee: Identity,
    /// The root of the printer that made the call, if to meet it again is to be in a cycle.
    root: Option<Identity>,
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

#[cfg(feature = "std")]
#[inline]
fn with_calls<T>(then: impl FnOnce(&mut Vec<Call>) -> T) -> Option<T> {
    use core::cell::RefCell;
    std::thread_local!(static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) });
    CALLS.try_with(|calls| then(&mut calls.borrow_mut())).ok()
}

#[cfg(not(feature = "std"))]
fn with_calls<T>(_: impl FnOnce(&mut Vec<Call>) -> T) -> Option<T> {
    None
}

#[cfg(feature = "std")]
std::thread_local! {
    /// Whether any call is running. It has no destructor, and so is quicker to read than the list.
    static ANY: core::cell::Cell<bool> = const { core::cell::Cell::new(false) };
}

#[inline]
pub(crate) fn standing(value: &Value<'_>) -> Standing {
    #[cfg(feature = "std")]
    if !ANY.get() {
        return Standing::New;
    }
    standing_within_calls(value)
}

#[inline(never)]
fn standing_within_calls(value: &Value<'_>) -> Standing {
    let identity = value.identity();
    let standing = with_calls(|calls| match calls.last() {
        Some(call) if call.callee == identity && value.own_debug().is_some() => {
            Standing::InOwnDebug
        }
        _ if calls.iter().rev().map_while(|call| call.root).any(|root| root == identity) => {
            Standing::InCycle
        }
        _ => Standing::New,
    });
    standing.unwrap_or(Standing::New)
}

/// Notes a call for as long as it lives.
pub(crate) struct Running(());

impl Running {
    /// A printer that holds a `Mutex` gives no root: a cycle ends at that lock, as it does in std.
    #[inline]
    pub fn new(callee: &Value<'_>, root: Option<&Value<'_>>) -> Running {
        let call = Call { callee: callee.identity(), root: root.map(|root| root.identity()) };
        with_calls(|calls| calls.push(call));
        #[cfg(feature = "std")]
        ANY.set(true);
        Running(())
    }
}

impl Drop for Running {
    #[inline]
    fn drop(&mut self) {
        let _any = with_calls(|calls| calls.pop().is_some() && !calls.is_empty());
        #[cfg(feature = "std")]
        ANY.set(_any == Some(true));
    }
}
