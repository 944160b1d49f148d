//! Entering cells, locks, `Weak`s and misaligned fields, without ever blocking.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::room::{Holder, Room};
use super::{Identity, Mut, Place, Ref};
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::table::{
    CellTable, Entered, Follow, Mark, PointerTable, Ptr, Shape, Type, flags, marks,
};

/// Keeps a cell entered, or holds a copy of what has no guard. While it lives, the content satisfies
/// the invariants of a place with these marks.
pub(crate) struct Guard<'a> {
    holder: Holder<'a>,
    /// `None` where the holder has the content itself.
    content: Option<Ptr>,
    ty: &'static Type,
    mark: Mark,
}

impl Guard<'_> {
    #[inline]
    fn content<'p, A>(&self) -> Place<'p, A> {
        let Ptr { addr, len } = self.content.unwrap_or(Ptr::thin(self.holder.addr()));
        Place { addr, len, ty: self.ty, mark: self.mark, life: PhantomData }
    }

    #[inline]
    pub fn as_ref(&self) -> Ref<'_> {
        self.content().with(marks::SHARED)
    }

    #[inline]
    pub fn as_mut(&mut self) -> Mut<'_> {
        self.content()
    }
}

impl<'a> Ref<'a> {
    /// With `write`, enters an exported cell as its own `&self` methods could.
    pub fn enter(self, op: Op, write: bool) -> Result<Guard<'a>, Error> {
        let site = self.site();
        if write {
            site.deny(op, marks::PRIVATE | marks::FROZEN)?;
        } else if self.is_unaligned() {
            return self.aligned_copy(op);
        }
        let (addr, mut mark) = (self.aligned(op)?, self.mark);
        // SAFETY: the value is valid and aligned. A guard borrows the cell and is given its lifetime,
        // and a strong pointer keeps its target alive.
        let (holder, content, ty) = unsafe {
            match self.ty.shape {
                Shape::Cell(cell) => match (cell.enter)(addr, write) {
                    Entered::Guarded(guard, content) => {
                        (Holder::adopt(guard), Some(Ptr::thin(content)), cell.elem.get())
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
                    Entered::Refused => {
                        let why = "it has no guard for writing; use `elem` on a `ValueMut`, or `interface`";
                        return Err(site.refuse(op, ErrorKind::Guarded, why));
                    }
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
        let room = Room::new(&self.ty.footprint);
        // SAFETY: the value is, or lies directly in, a field that is `Copy` (T2).
        let holder = unsafe {
            self.addr.copy_to_nonoverlapping(room.addr(), self.ty.size());
            Holder::new(room)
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
            unsafe { is_poisoned(self.addr) },
            _ => false,
        }
    }
}

/// A guard for reading that stays where it is, so that a place in its content can be kept beside it.
/// A `Box` would claim to be the only way to its content each time that it moved.
pub(super) struct Pinned<'a>(*mut Guard<'a>);

impl<'a> Pinned<'a> {
    /// # Safety
    /// The place is not used after the guard is dropped.
    pub unsafe fn enter(op: Op, cell: Ref<'a>) -> Result<(Pinned<'a>, Ref<'a>), Error> {
        let guard = Box::into_raw(Box::new(cell.enter(op, false)?));
        // SAFETY: the box was just made.
        Ok((Pinned(guard), unsafe { &*guard }.content()))
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        // SAFETY: `enter` made the box, and this is its one owner.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

/// The cells that a [`Comparison`](crate::Comparison) has entered. They stay entered until this is
/// dropped, so the handles into them can be kept, and a lock that is met again gives the same content.
#[derive(Default)]
pub struct Guards<'a>(RefCell<Held<'a>>);

#[derive(Default)]
struct Held<'a> {
    /// In the order of entry, since a cell may lie in the content of an earlier one.
    guards: ManuallyDrop<Vec<(Pinned<'a>, Ref<'a>)>>,
    positions: BTreeMap<Identity, usize>,
}

impl<'a> Guards<'a> {
    /// # Safety
    /// `cell` is valid for `'a`, or until `self` drops a guard that it came from.
    pub(super) unsafe fn enter<'g>(&'g self, op: Op, cell: Ref<'g>) -> Result<Ref<'g>, Error> {
        let held = &mut *self.0.borrow_mut();
        let position = *held.positions.entry(cell.identity()).or_insert(held.guards.len());
        if position == held.guards.len() {
            // Another way to the cell may have other marks, so the content gets only those that are its own.
            let mark = Mark::root(
                cell.mark.bits()
                    & (marks::SHARED | marks::BORROWED | marks::UNALIGNED | marks::COPYABLE),
            );
            // SAFETY: by the caller's promise the cell outlives the guard made here, since the later
            // guards are dropped first. What is returned borrows `self`.
            let entered = unsafe { Pinned::enter(op, Place { mark, life: PhantomData, ..cell }) };
            held.guards.push(entered.map_err(|error| {
                held.positions.remove(&cell.identity());
                error.marked(cell.mark)
            })?);
        }
        let (content, way) =
            (held.guards[position].1, cell.mark.without(marks::UNALIGNED | marks::COPYABLE));
        let mark = if content.has(marks::PRIVATE) {
            way.then(content.mark)
        } else {
            way.with(content.mark.bits())
        };
        Ok(Place { mark, ..content })
    }
}

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        // Inner guards first. Should one panic, the rest leak.
        while self.guards.pop().is_some() {}
        drop(core::mem::take(&mut *self.guards));
    }
}

impl fmt::Debug for Guards<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guards({})", self.0.borrow().guards.len())
    }
}
