//! Guards, which give access to the content of cells, locks, `Weak`s and misaligned fields.
//!
//! To *enter* such a value is to borrow, lock, upgrade or copy it. Entering never blocks, except
//! for the timeout given to [`Ref::enter_within`].

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::time::Duration;

use super::storage::{Holder, Storage};
use super::{Identity, Mut, Place, Ref};
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::table::{
    CellKind, CellTable, Entered, Follow, Mark, PointerTable, Ptr, Shape, Type, flags, marks,
};

pub(crate) const NO_GUARD: &str =
    "it has no guard for writing; use `elem` on a `ValueMut`, or `interface`";

/// Holds a borrow, a lock or an upgraded `Weak`, or else a copy of content that cannot be borrowed.
/// While the guard lives, the content satisfies P1 to P3 with the marks in `mark`.
pub(crate) struct Guard<'a> {
    holder: Holder<'a>,
    /// The address of the content, or `None` if `holder` contains a copy of it.
    content: Option<Ptr>,
    ty: &'static Type,
    mark: Mark,
}

impl Guard<'_> {
    /// # Safety
    /// The place must not be used after the guard is moved or dropped. No other place may write to
    /// the content meanwhile.
    #[inline]
    unsafe fn content<'p, A>(&self) -> Place<'p, A> {
        let Ptr { addr, len } = self.content.unwrap_or(Ptr::thin(self.holder.addr()));
        Place { addr, len, ty: self.ty, mark: self.mark, life: PhantomData }
    }

    #[inline]
    pub fn as_ref(&self) -> Ref<'_> {
        // SAFETY: the place borrows the guard, and does not write.
        unsafe { self.content() }.with(marks::SHARED)
    }

    #[inline]
    pub fn as_mut(&mut self) -> Mut<'_> {
        // SAFETY: the place borrows the guard exclusively.
        unsafe { self.content() }
    }
}

impl<'a> Ref<'a> {
    /// Enters a cell, a `Weak` or a misaligned value. With `write`, the cell must be exported, and
    /// can be changed as its own `&self` methods allow. For a `Cell` or an atomic, such a guard
    /// holds a copy, which is stored back when the guard is dropped.
    #[inline]
    pub fn enter(self, op: Op, write: bool) -> Result<Guard<'a>, Error> {
        self.enter_within(op, write, Duration::ZERO)
    }

    /// Like [`enter`](Self::enter), but waits for up to `timeout` if the lock supports timeouts.
    pub fn enter_within(self, op: Op, write: bool, timeout: Duration) -> Result<Guard<'a>, Error> {
        let site = self.site();
        if write {
            site.deny(op, marks::PRIVATE | marks::FROZEN)?;
            if self.ty.cell_kind() == Some(CellKind::Once) {
                return Err(site.refuse(op, ErrorKind::Guarded, NO_GUARD));
            }
        } else if self.is_unaligned() {
            return self.aligned_copy(op);
        }
        let (addr, mut mark) = (self.aligned(op)?, self.mark);
        // SAFETY: the value is valid and aligned. A guard borrows the cell and is given its
        // lifetime, and a strong pointer keeps its target alive.
        let (holder, content, ty) = unsafe {
            match self.ty.shape {
                Shape::Cell(cell) => match (cell.enter)(self.erased().ptr, write, timeout) {
                    Entered::Guarded(guard, (content, concrete)) => {
                        mark = concrete.map_or(mark, |ty| mark.unnamed(ty));
                        (
                            Holder::adopt(guard),
                            Some(Ptr::thin(content)),
                            concrete.unwrap_or_else(cell.elem.0),
                        )
                    }
                    Entered::Copied(copy) => (Holder::adopt(copy), None, cell.elem.get()),
                    Entered::Busy => {
                        return Err(site.refuse(
                            op,
                            ErrorKind::WouldBlock,
                            "it is borrowed or locked",
                        ));
                    }
                    Entered::Empty => return Err(site.error(op, Cause::Nil)),
                },
                Shape::Pointer(PointerTable { follow: Follow::Weak(upgrade), elem, .. })
                    if !write =>
                {
                    let (strong, target) =
                        upgrade(addr).ok_or_else(|| site.error(op, Cause::Nil))?;
                    if let Shape::Interface(_) = elem.get().shape {
                        mark = mark.unnamed(target.ty);
                    }
                    (Holder::adopt(strong), Some(target.ptr), target.ty)
                }
                _ => return Err(site.wrong_kind(op, "a cell or a lock")),
            }
        };
        let mark = mark.with(if self.ty.has(flags::SECRET_TARGET) { marks::REDACTED } else { 0 });
        Ok(Guard { holder, content, ty, mark: mark.without(if write { marks::SHARED } else { 0 }) })
    }

    fn aligned_copy(self, op: Op) -> Result<Guard<'a>, Error> {
        if !self.has(marks::COPYABLE) {
            return Err(self.site().refuse(
                op,
                ErrorKind::Unaligned,
                "it is misaligned, and not `Copy`",
            ));
        }
        let storage = Storage::new(&self.ty.footprint);
        // SAFETY: the value is, or lies directly in, a field that is `Copy` (T2).
        let holder = unsafe {
            self.addr.copy_to_nonoverlapping(storage.addr(), self.ty.size());
            Holder::new(storage)
        };
        let mark = self.mark.without(marks::UNALIGNED | marks::COPYABLE);
        Ok(Guard { holder, content: None, ty: self.ty, mark })
    }

    /// Whether this is a lock whose holder panicked.
    pub fn is_poisoned(self) -> bool {
        match self.ty.shape {
            Shape::Cell(CellTable { is_poisoned: Some(is_poisoned), .. })
                if !self.is_unaligned() =>
            // SAFETY: the cell is valid and aligned.
            unsafe { is_poisoned(self.erased().ptr) },
            _ => false,
        }
    }
}

/// A guard at a fixed heap address, so that a place in its content can be stored next to it. This
/// is a raw pointer because moving a `Box` asserts unique access, which would invalidate that
/// place.
pub(super) struct Pinned<'a>(*mut Guard<'a>);

impl<'a> Pinned<'a> {
    /// Enters `cell` for reading, and returns the guard and the content.
    ///
    /// # Safety
    /// The returned place must not be used after the guard is dropped.
    pub unsafe fn enter(op: Op, cell: Ref<'a>) -> Result<(Pinned<'a>, Ref<'a>), Error> {
        // SAFETY: `new` has the same contract as this function.
        Ok(unsafe { Pinned::new(cell.enter(op, false)?) })
    }

    /// # Safety
    /// The returned place must not be used after the guard is dropped.
    pub unsafe fn new<A>(guard: Guard<'a>) -> (Pinned<'a>, Place<'a, A>) {
        let guard = Box::into_raw(Box::new(guard));
        // SAFETY: the boxed guard never moves, and the caller does not use the place after dropping
        // it.
        (Pinned(guard), unsafe { (*guard).content() })
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` made the box, and this is its only owner.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

/// The guards of the cells and locks that a [`Comparison`](crate::Comparison) has entered.
///
/// They are held until this is dropped. So handles into the cells stay valid, and a lock that is
/// reached a second time is not locked again.
#[derive(Default)]
pub struct Guards<'a> {
    held: RefCell<Held<'a>>,
    /// The guards of an enclosing comparison or edit, which outlive these.
    outer: Option<&'a dyn Holds>,
}

#[derive(Default)]
struct Held<'a> {
    /// In the order of entry, since a cell may lie in the content of an earlier one.
    guards: ManuallyDrop<Vec<Pinned<'a>>>,
    contents: BTreeMap<Identity, Ref<'a>>,
}

/// A collection of guards that are held for as long as it is borrowed.
pub(super) trait Holds {
    /// Returns the content of `cell` if its guard is held. The content lacks the marks of the path
    /// to the cell, which [`Ref::reached_through`] adds.
    fn content_of(&self, cell: Identity) -> Option<Ref<'_>>;
}

impl Holds for Guards<'_> {
    fn content_of(&self, cell: Identity) -> Option<Ref<'_>> {
        self.held.borrow().contents.get(&cell).copied().or_else(|| self.outer?.content_of(cell))
    }
}

impl<'a> Guards<'a> {
    pub(super) fn within(outer: &'a dyn Holds) -> Guards<'a> {
        Guards { held: RefCell::default(), outer: Some(outer) }
    }

    /// Enters `cell` for reading, or reuses the guard that is already held for it.
    ///
    /// # Safety
    /// `cell` must be valid for `'a`, or must lie in content that one of these guards keeps valid.
    pub(super) unsafe fn enter<'g>(&'g self, op: Op, cell: Ref<'g>) -> Result<Ref<'g>, Error> {
        if let Some(content) = self.content_of(cell.identity()) {
            return Ok(content.reached_through(cell));
        }
        // Another path to the cell may have other marks, so store only those that do not depend on
        // it.
        let own = marks::SHARED | marks::BORROWED | marks::UNALIGNED | marks::COPYABLE;
        let bare = Place { mark: Mark::root(cell.mark.bits() & own), life: PhantomData, ..cell };
        // SAFETY: the caller guarantees that the cell outlives the new guard, given that later
        // guards are dropped first. The returned place borrows `self`.
        let (guard, content) =
            unsafe { Pinned::enter(op, bare) }.map_err(|error| error.marked(cell.mark))?;
        let held = &mut *self.held.borrow_mut();
        held.guards.push(guard);
        held.contents.insert(cell.identity(), content);
        Ok(content.reached_through(cell))
    }
}

impl Ref<'_> {
    /// Gives the stored content of a cell the marks and the table that it has when reached through
    /// `cell`. The stored table cannot be reused: the first handle may have seen the cell with a
    /// longer lifetime, for which the table records more traits.
    pub(super) fn reached_through(self, cell: Ref<'_>) -> Self {
        let outer = cell.mark.without(marks::UNALIGNED | marks::COPYABLE);
        let mark = if self.has(marks::PRIVATE) {
            outer.then(self.mark)
        } else {
            outer.with(self.mark.bits())
        };
        let declared = if cell.is_unaligned() { Some(cell.ty) } else { cell.ty.elem_type() };
        // The content of a `dyn` cell keeps its concrete table, which differs from the declared
        // one.
        Place { mark, ty: declared.filter(|&ty| ty == self.ty).unwrap_or(self.ty), ..self }
    }
}

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        // Drop the newest guards first. If one panics, the rest are leaked.
        while self.guards.pop().is_some() {}
        drop(core::mem::take(&mut *self.guards));
    }
}

impl fmt::Debug for Guards<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guards({})", self.held.borrow().guards.len())
    }
}
