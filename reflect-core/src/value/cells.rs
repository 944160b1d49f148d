//! Access to the content of cells and locks through guards. Nothing here waits for a lock.

use core::fmt;

use super::{Value, ValueMut};
use crate::error::{Error, ErrorKind};
use crate::ptr;
use crate::table::CellKind;

/// Read access to the content of a cell, a lock or a `Weak`, returned by [`Value::borrow`].
/// Dropping the guard releases the borrow or the lock.
///
/// For a `Cell`, an atomic or a misaligned field, the guard holds a copy of the content.
pub struct Guard<'a>(ptr::Guard<'a>);

/// Write access to the content of a `RefCell` or a lock, returned by [`Value::borrow_mut`].
/// Dropping the guard releases the borrow or the lock.
#[derive(Debug)]
pub struct GuardMut<'a>(Guard<'a>);

impl Guard<'_> {
    /// A handle to the content.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.0.as_ref())
    }
}

impl GuardMut<'_> {
    /// A handle to read the content.
    pub fn value(&self) -> Value<'_> {
        self.0.value()
    }

    /// A handle to change the content.
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        ValueMut(self.0.0.as_mut())
    }
}

impl fmt::Debug for Guard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guard({})", self.value().ty())
    }
}

impl<'a> Value<'a> {
    /// Borrows a cell or acquires a lock for reading. This also upgrades a `Weak`, and makes an
    /// aligned copy of a misaligned field. It never blocks, and it ignores poisoning.
    ///
    /// ```
    /// # use std::cell::RefCell;
    /// let cell = RefCell::new(7);
    /// assert_eq!(reflect_core::value_of(&cell).borrow()?.value().int()?, 7);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`ErrorKind::WouldBlock`] if a conflicting borrow or lock is held.
    /// - [`ErrorKind::Nil`] for an empty once cell, or a `Weak` whose target was dropped.
    /// - [`ErrorKind::Unaligned`] for a misaligned field that is not `Copy`.
    /// - [`ErrorKind::WrongKind`] for any other kind of value.
    pub fn borrow(self) -> Result<Guard<'a>, Error> {
        self.0.enter(&"borrow", false).map(Guard)
    }

    /// Borrows a `RefCell` or acquires a lock for writing. A shared handle is enough, just as
    /// `RefCell::borrow_mut` takes `&self`. This never blocks.
    ///
    /// # Errors
    /// - [`ErrorKind::WouldBlock`] if the value is already borrowed or locked.
    /// - [`ErrorKind::Guarded`] for a `Cell`, an atomic or a once cell, which have no write guard.
    /// - [`ErrorKind::Unexported`] if the value is not exported, and [`ErrorKind::NotSettable`] if
    ///   it is pinned or part of a key.
    /// - [`ErrorKind::WrongKind`] if the value is not a cell or a lock.
    pub fn borrow_mut(self) -> Result<GuardMut<'a>, Error> {
        let op = &"borrow_mut";
        if let (Some(CellKind::Cell | CellKind::Atomic), true) =
            (self.ty().cell_kind(), self.is_exported())
        {
            return Err(self.0.site().refuse(op, ErrorKind::Guarded, ptr::NO_GUARD));
        }
        self.0.enter(op, true).map(|guard| GuardMut(Guard(guard)))
    }

    /// Whether this is a lock whose holder panicked.
    pub fn is_poisoned(self) -> bool {
        self.0.is_poisoned()
    }
}
