//! Cells and locks, which are entered through a guard and never waited for.

use core::fmt;

use super::{Value, ValueMut};
use crate::error::{Error, ErrorKind};
use crate::ptr;
use crate::table::CellKind;

/// Keeps a cell or a lock entered for reading, or holds a copy of what has no guard.
pub struct Guard<'a>(ptr::Guard<'a>);

/// Keeps a cell or a lock entered for writing.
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
    /// Enters a cell or a lock for reading, upgrades a `Weak`, or copies a misaligned field. It
    /// never blocks: what is held gives an error. A poisoned lock is entered.
    ///
    /// ```
    /// # use std::cell::RefCell;
    /// let cell = RefCell::new(7);
    /// assert_eq!(reflect_core::value_of(&cell).borrow()?.value().int()?, 7);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn borrow(self) -> Result<Guard<'a>, Error> {
        self.0.enter(&"borrow", false).map(Guard)
    }

    /// Enters an exported `RefCell` or lock for writing, as its own `&self` methods could. It never
    /// blocks.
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
