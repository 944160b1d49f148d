//! Entering cells, locks, `Weak`s and misaligned fields, without ever blocking.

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
    /// # Safety
    /// The place is used only while the guard lives and stays where it is, and is the only one that writes.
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
    /// With `write`, enters an exported cell as its own `&self` methods could. A `Cell` or an atomic
    /// then gives a copy, which is stored when the guard is dropped.
    #[inline]
    pub fn enter(self, op: Op, write: bool) -> Result<Guard<'a>, Error> {
        self.enter_within(op, write, Duration::ZERO)
    }

    /// The same, and a lock that has a timed acquire waits for up to `timeout`.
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
        // SAFETY: the value is valid and aligned. A guard borrows the cell and is given its lifetime,
        // and a strong pointer keeps its target alive.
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
        let room = Storage::new(&self.ty.footprint);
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
            unsafe { is_poisoned(self.erased().ptr) },
            _ => false,
        }
    }
}

/// A guard that stays where it is, so that a place in its content can be kept beside it.
/// A `Box` would claim to be the only way to its content each time that it moved.
pub(super) struct Pinned<'a>(*mut Guard<'a>);

impl<'a> Pinned<'a> {
    /// # Safety
    /// The place is not used after the guard is dropped.
    pub unsafe fn enter(op: Op, cell: Ref<'a>) -> Result<(Pinned<'a>, Ref<'a>), Error> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Pinned::new(cell.enter(op, false)?) })
    }

    /// # Safety
    /// As above.
    pub unsafe fn new<A>(guard: Guard<'a>) -> (Pinned<'a>, Place<'a, A>) {
        let guard = Box::into_raw(Box::new(guard));
        // SAFETY: the box was just made, and the caller promises not to outlive it.
        (Pinned(guard), unsafe { (*guard).content() })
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
pub struct Guards<'a> {
    held: RefCell<Held<'a>>,
    /// What was entered before, and stays entered for longer.
    outer: Option<&'a dyn Holds>,
}

#[derive(Default)]
struct Held<'a> {
    /// In the order of entry, since a cell may lie in the content of an earlier one.
    guards: ManuallyDrop<Vec<Pinned<'a>>>,
    contents: BTreeMap<Identity, Ref<'a>>,
}

/// Keeps cells entered for as long as it is borrowed.
pub(super) trait Holds {
    /// The content of such a cell, with only the marks that are its own.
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

    /// # Safety
    /// `cell` is valid for `'a`, or until `self` drops a guard that it came from.
    pub(super) unsafe fn enter<'g>(&'g self, op: Op, cell: Ref<'g>) -> Result<Ref<'g>, Error> {
        if let Some(content) = self.content_of(cell.identity()) {
            return Ok(content.reached_through(cell));
        }
        // Another way to the cell may have other marks, so the content gets only those that are its own.
        let own = marks::SHARED | marks::BORROWED | marks::UNALIGNED | marks::COPYABLE;
        let bare = Place { mark: Mark::root(cell.mark.bits() & own), life: PhantomData, ..cell };
        // SAFETY: by the caller's promise the cell outlives the guard made here, since the later
        // guards are dropped first. What is returned borrows `self`.
        let (guard, content) =
            unsafe { Pinned::enter(op, bare) }.map_err(|error| error.marked(cell.mark))?;
        let held = &mut *self.held.borrow_mut();
        held.guards.push(guard);
        held.contents.insert(cell.identity(), content);
        Ok(content.reached_through(cell))
    }
}

impl Ref<'_> {
    /// Content that was found earlier, with the marks and the table that `cell` gives it. The earlier
    /// handle may have had the same cell at a longer lifetime, and so with more traits.
    pub(super) fn reached_through(self, cell: Ref<'_>) -> Self {
        let outer = cell.mark.without(marks::UNALIGNED | marks::COPYABLE);
        let mark = if self.has(marks::PRIVATE) {
            outer.then(self.mark)
        } else {
            outer.with(self.mark.bits())
        };
        let declared = if cell.is_unaligned() { Some(cell.ty) } else { cell.ty.elem_type() };
        // Behind a `dyn`, the value itself gave its table, and that has another id.
        Place { mark, ty: declared.filter(|&ty| ty == self.ty).unwrap_or(self.ty), ..self }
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
        write!(f, "Guards({})", self.held.borrow().guards.len())
    }
}
