//! Waiting for locks that other threads hold.
//!
//! An edit does not know in advance which locks its input will lead to, and it cannot restart after
//! reading from a stream. So two edits could deadlock, each holding a lock that the other waits
//! for. To prevent that, an edit with time left to wait takes a process-wide token, the *turn*,
//! together with its first lock, and keeps it until the edit ends.

use core::time::Duration;

use crate::error::{Error, Op};
use crate::ptr::{Guard, Ref};
use crate::table::CellKind;

/// Borrows cells and takes locks, waiting for the locks until a time limit has passed.
pub(crate) struct Waiter {
    /// The start time and the time limit, or `None` if this waiter never waits.
    #[cfg(feature = "std")]
    time: Option<(std::time::Instant, Duration)>,
    #[cfg(feature = "std")]
    turn: Option<Turn>,
}

impl Waiter {
    /// Whether there is time left to wait for this cell.
    #[cfg(feature = "serde")]
    pub fn may_wait_for(&self, cell: Ref<'_>) -> bool {
        self.remaining_for(cell) > Duration::ZERO
    }

    /// Borrows a cell or takes a lock for an edit, which will keep the guard while it takes others.
    pub fn hold<'c>(&mut self, op: Op, cell: Ref<'c>) -> Result<Guard<'c>, Error> {
        #[cfg(feature = "std")]
        while self.turn.is_none() && self.remaining_for(cell) > Duration::ZERO {
            // The turn is released while waiting for the first lock, so that a slow lock does not
            // delay other edits. If another edit takes the turn meanwhile, unlock and try again.
            let turn = Turn::take(self.remaining_for(cell));
            if let Ok(guard) = cell.enter(op, true) {
                self.turn = turn;
                return Ok(guard);
            }
            drop(turn);
            let guard = self.enter(op, cell, true)?;
            self.turn = Turn::take(Duration::ZERO);
            if self.turn.is_some() {
                return Ok(guard);
            }
        }
        self.enter(op, cell, cell.ty().cell_kind() != Some(CellKind::Once))
    }
}

#[cfg(not(feature = "std"))]
impl Waiter {
    pub fn new(_: Duration) -> Waiter {
        Waiter {}
    }

    #[cfg(feature = "serde")]
    fn remaining_for(&self, _: Ref<'_>) -> Duration {
        Duration::ZERO
    }

    pub fn enter<'c>(&self, op: Op, cell: Ref<'c>, write: bool) -> Result<Guard<'c>, Error> {
        cell.enter(op, write)
    }
}

#[cfg(feature = "std")]
impl Waiter {
    /// Creates a waiter whose time limit starts now.
    pub fn new(limit: Duration) -> Waiter {
        Waiter { time: (!limit.is_zero()).then(|| (std::time::Instant::now(), limit)), turn: None }
    }

    /// The time left to wait for `cell`. It is zero unless the cell is a lock, because no other
    /// thread can release a `RefCell`.
    fn remaining_for(&self, cell: Ref<'_>) -> Duration {
        let is_lock = matches!(cell.ty().cell_kind(), Some(CellKind::Mutex | CellKind::RwLock));
        let time = self.time.filter(|_| is_lock);
        time.map_or(Duration::ZERO, |(start, limit)| limit.saturating_sub(start.elapsed()))
    }

    /// Borrows a cell or takes a lock within the time limit. It uses the lock's own timed acquire
    /// if there is one, and otherwise polls.
    pub fn enter<'c>(&self, op: Op, cell: Ref<'c>, write: bool) -> Result<Guard<'c>, Error> {
        let mut pause = Duration::from_micros(10);
        loop {
            let remaining = self.remaining_for(cell);
            match cell.enter_within(op, write, remaining) {
                Err(error)
                    if error.kind() == crate::ErrorKind::WouldBlock && !remaining.is_zero() =>
                {
                    std::thread::sleep(pause.min(self.remaining_for(cell)));
                    pause = Duration::from_millis(1).min(pause * 2);
                }
                entered => return entered,
            }
        }
    }
}

/// A token that lets a thread wait for a lock while holding another. One thread owns it at a time.
#[cfg(feature = "std")]
struct Turn {
    /// False for an edit inside another edit on the same thread, which has the turn already.
    is_outermost: bool,
}

#[cfg(feature = "std")]
const _: () = {
    use std::sync::{Condvar, Mutex, PoisonError};
    use std::thread::{ThreadId, current};

    static OWNER: Mutex<Option<ThreadId>> = Mutex::new(None);
    static RELEASED: Condvar = Condvar::new();

    impl Turn {
        fn take(timeout: Duration) -> Option<Turn> {
            let (us, owner) =
                (current().id(), OWNER.lock().unwrap_or_else(PoisonError::into_inner));
            let is_taken = |owner: &mut Option<ThreadId>| owner.is_some_and(|owner| owner != us);
            let waited = RELEASED.wait_timeout_while(owner, timeout, is_taken);
            let (mut owner, _) = waited.unwrap_or_else(PoisonError::into_inner);
            (!is_taken(&mut owner)).then(|| Turn { is_outermost: owner.replace(us).is_none() })
        }
    }

    impl Drop for Turn {
        fn drop(&mut self) {
            if self.is_outermost {
                *OWNER.lock().unwrap_or_else(PoisonError::into_inner) = None;
                RELEASED.notify_all();
            }
        }
    }
};

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::edit::{Access, edit};
    use crate::{Owned, value_of_mut};

    #[test]
    fn edits_that_wait_for_locks_in_opposite_orders_both_land() {
        let locks = [0, 0].map(|count: u64| Arc::new(Mutex::new(count)));
        let count_in = |order: [usize; 2]| {
            let mut locks = locks.clone();
            edit(&"count", value_of_mut(&mut locks).0, Duration::from_secs(60), |editor| {
                order.into_iter().try_for_each(|index| {
                    let path = [Access::Element(index), Access::Content, Access::Content];
                    path.into_iter().try_for_each(|access| editor.down(access))?;
                    editor.set(Owned::new(editor.value().uint()? + 1))?;
                    editor.up_to(0);
                    std::thread::sleep(Duration::from_millis(1));
                    Ok::<(), Error>(())
                })
            })
        };
        std::thread::scope(|scope| {
            for order in [[0, 1], [1, 0]] {
                scope.spawn(move || (0..20).for_each(|_| count_in(order).unwrap()));
            }
        });
        assert_eq!(locks.map(|lock| *lock.lock().unwrap()), [40, 40]);
    }
}
