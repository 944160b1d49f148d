//! Entering cells, locks, `Weak`s and misaligned fields, without ever blocking.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;

use super::holder::Room;
use super::{Erased, Holder, Mark, Place, Ptr, Value, ValueMut, Visited, marks};
use crate::Type;
use crate::error::{Cause, Error, Op};
use crate::types::table::{Addr, Follow, PointerTable, Shape, traits};

/// What a cell answers when it is entered.
pub(crate) enum Entered {
    /// A guard, and the content that is valid while it lives.
    Guarded(Holder<'static>, Addr),
    Copied(Holder<'static>),
    Busy,
    Empty,
    /// It has no guard for writing.
    Refused,
}

/// Keeps a cell or a lock entered for reading, or holds a copy of what has no guard.
pub struct Guard<'a> {
    holder: Holder<'a>,
    /// `None` where the holder has the content itself.
    content: Option<Ptr>,
    ty: &'static Type,
    mark: Mark,
}

/// Keeps a cell or a lock entered for writing.
#[derive(Debug)]
pub struct GuardMut<'a>(Guard<'a>);

impl Guard<'_> {
    fn place(&self) -> Place<'_> {
        let ptr = self.content.unwrap_or(Ptr::thin(self.holder.addr()));
        // SAFETY: the content is valid while the holder lives, and marked shared unless it is locked
        // for writing.
        unsafe { Place::new(ptr, self.ty, self.mark) }
    }

    /// A handle to the content.
    pub fn value(&self) -> Value<'_> {
        Value::new(self.place())
    }
}

impl GuardMut<'_> {
    /// A handle to read the content.
    pub fn value(&self) -> Value<'_> {
        self.0.value()
    }

    /// A handle to change the content.
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        ValueMut::new(self.0.place())
    }
}

impl fmt::Debug for Guard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guard({})", self.ty)
    }
}

impl<'a> Place<'a> {
    pub(super) fn enter(self, op: Op, write: bool) -> Result<Guard<'a>, Error> {
        let mark =
            if write { self.mark.without(marks::SHARED) } else { self.mark.with(marks::SHARED) };
        if self.is_unaligned() && !write {
            return self.aligned_copy(op, mark);
        }
        let addr = self.aligned(op)?;
        let (holder, content, ty) = match self.ty.shape {
            // SAFETY: T1 and P1. The guard borrows the cell, and is given its lifetime.
            Shape::Cell(cell) => match unsafe { (cell.enter)(addr, write) } {
                Entered::Guarded(guard, content) => {
                    (guard, Some(Ptr::thin(content)), cell.elem.get())
                }
                Entered::Copied(copy) => (copy, None, cell.elem.get()),
                Entered::Busy => {
                    return Err(self.error(op, Cause::Busy(&"it is borrowed or locked")));
                }
                Entered::Empty => return Err(self.error(op, Cause::Nil)),
                Entered::Refused => {
                    let why =
                        &"it has no guard for writing; use `elem` on a `ValueMut`, or `interface`";
                    return Err(self.error(op, Cause::Plain(why)));
                }
            },
            Shape::Pointer(PointerTable { follow: Follow::Weak(upgrade), .. }) if !write => {
                // SAFETY: T1 and P1. The strong pointer keeps the target alive.
                let upgraded = unsafe { upgrade(addr) };
                let (strong, Erased { ptr, ty }) = upgraded.ok_or(self.error(op, Cause::Nil))?;
                (strong, Some(ptr), ty)
            }
            _ => return Err(self.wrong_kind(op, &"a cell or a lock")),
        };
        let is_dyn = self.ty.elem().is_ok_and(|elem| matches!(elem.shape, Shape::Interface(_)));
        let mark = if is_dyn { mark.unnamed(ty) } else { mark };
        let veiled = if self.ty.has(traits::KEEPS_SECRETS) { marks::REDACTED } else { 0 };
        Ok(Guard { holder, content, ty, mark: mark.with(veiled) })
    }

    fn aligned_copy(self, op: Op, mark: Mark) -> Result<Guard<'a>, Error> {
        if !mark.has(marks::COPYABLE) {
            return Err(self.error(op, Cause::Plain(&"it is misaligned, and not `Copy`")));
        }
        let room = Room::new(&self.ty.footprint);
        // SAFETY: T2: the value is, or lies directly in, a field that is `Copy`.
        let holder = unsafe {
            self.ptr.addr.copy_to_nonoverlapping(room.addr(), self.ty.size());
            room.assume_init()
        };
        let mark = mark.without(marks::UNALIGNED | marks::COPYABLE);
        Ok(Guard { holder, content: None, ty: self.ty, mark })
    }

    /// Enters for reading, and keeps the guard where it cannot move.
    ///
    /// # Safety
    /// The place that is returned is not used after the holder is dropped.
    pub(super) unsafe fn enter_detached(self, op: Op) -> Result<(Holder<'a, 1>, Place<'a>), Error> {
        const { assert!(size_of::<Guard<'_>>() > 16, "a guard must live on the heap") };
        let holder = Holder::new(self.enter(op, false)?);
        // SAFETY: the holder has a guard, on the heap.
        let content = unsafe { holder.addr().cast::<Guard<'a>>().as_ref() }.place();
        Ok((holder, content))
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
        self.place().enter(&"borrow", false)
    }

    /// Enters an exported `RefCell` or lock for writing, as its own `&self` methods could. It never
    /// blocks.
    pub fn borrow_mut(self) -> Result<GuardMut<'a>, Error> {
        let op = &"borrow_mut";
        self.place().deny(op, marks::PRIVATE | marks::FROZEN)?;
        self.place().enter(op, true).map(GuardMut)
    }

    /// Whether this is a lock whose holder panicked.
    pub fn is_poisoned(self) -> bool {
        match (self.place().ty.shape, self.place().aligned(&"")) {
            // SAFETY: T1 and P1.
            (Shape::Cell(cell), Ok(addr)) => unsafe { (cell.is_poisoned)(addr) },
            _ => false,
        }
    }
}

/// Guards that stay entered until a whole walk ends. A lock that is met again gives the same content.
#[derive(Default)]
pub(crate) struct Held<'a> {
    guards: RefCell<Vec<(Holder<'a, 1>, Place<'a>)>>,
    positions: RefCell<Visited>,
}

impl<'a> Held<'a> {
    /// `place` lasts for `'a`, or came from this function.
    pub fn enter<'h>(&'h self, op: Op, place: Place<'h>) -> Result<Place<'h>, Error> {
        let key = [place.identity(); 2];
        if let Some(position) = self.positions.borrow().get(key) {
            let content = self.guards.borrow()[position].1;
            return Ok(content.with(place.mark.bits() & !(marks::UNALIGNED | marks::COPYABLE)));
        }
        // SAFETY: the place is valid until `self` drops the guard that it came from, which is after
        // the one made here. What is returned borrows `self`.
        let (guard, content) =
            unsafe { Place::<'a>::new(place.ptr, place.ty, place.mark).enter_detached(op)? };
        self.positions.borrow_mut().insert(key, self.guards.borrow().len());
        self.guards.borrow_mut().push((guard, content));
        Ok(content)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // Inner guards first. Should one panic, the rest leak.
        let mut guards = core::mem::ManuallyDrop::new(self.guards.take());
        while guards.pop().is_some() {}
        drop(core::mem::ManuallyDrop::into_inner(guards));
    }
}
