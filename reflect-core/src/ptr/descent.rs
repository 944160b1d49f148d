//! The position of an edit inside its target value.
//!
//! A [`Descent`] is a stack of [`Place`]s, called *levels*, from the root to the current position.
//! A *shared cell* is a cell or lock that is reached without exclusive access. A descent keeps the
//! guard of each one that it enters, so that undoing an edit never has to take a lock.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::guard::{Holds, Pinned};
use super::{Guard, Guards, Identity, Mut, Owned, Pair, Place, Ref, Sides};
use crate::error::{Error, ErrorKind, Op};
use crate::table::{Erased, Kind, Mark, Owners, PointerKind, flags, marks};

/// A position that can move down to a part of a value and back up. The invariants are:
///
/// 1. Each level is a part of the one before it, and only the last level is ever written.
/// 2. A cell whose guard is in `holds` stays valid and does not move until the descent is dropped,
///    even if the values around it are replaced. Its level's [`KeepAlive`] says what ensures this.
/// 3. The content of such a cell is on at most one level.
pub(crate) struct Descent<'a> {
    levels: Vec<Level<'a>>,
    /// Guards and cloned pointers, oldest first. Each may point into what an earlier one keeps
    /// alive.
    holds: Vec<Hold<'a>>,
    /// For each cell that has a guard, its content and whether that content is currently a level.
    entered: BTreeMap<Identity, (Ref<'a>, bool)>,
    /// The number of levels that are the content of a cell in `entered`.
    cells: usize,
}

struct Level<'a> {
    place: Mut<'a>,
    keep_alive: KeepAlive,
    /// If this level is the content of a shared cell, that cell's key in `entered`.
    cell: Option<Identity>,
}

/// How a level's value can be kept alive, at the same address, after the descent has left it.
#[derive(Clone, Copy)]
enum KeepAlive {
    /// It cannot be kept, because an edit of an outer level may move or drop it.
    None,
    /// It outlives the descent already. It lies in a shared root, behind a reference, behind an
    /// upgraded `Weak`, or in a cell whose read guard is held.
    Lasting,
    /// It lies behind the `Rc` or `Arc` at this depth, so a clone of that pointer keeps it.
    Counted(usize),
}

#[expect(dead_code, reason = "they are kept for their drop")]
enum Hold<'a> {
    Guard(Pinned<'a>),
    Pointer(Owned<'a>),
}

/// A callback that acquires the guard of a shared cell. It is generic over the lifetime, so the
/// guard can borrow only from that cell.
pub(crate) type Acquire<'f> = dyn for<'c> FnMut(Ref<'c>) -> Result<Guard<'c>, Error> + 'f;

impl<'a, A> Place<'a, A> {
    /// Copies the place with an unbounded lifetime.
    ///
    /// # Safety
    /// The result must be used only while invariants P1 to P3 of [`Place`] hold for it.
    unsafe fn detach<'d, B>(&self) -> Place<'d, B> {
        let Place { addr, len, ty, mark, .. } = *self;
        Place { addr, len, ty, mark, life: PhantomData }
    }

    /// Returns who owns the target, if this is an aligned `Rc` or `Arc`.
    fn owners(&self, exclusive: bool) -> Option<Owners> {
        let owners = self.ty.traits().owners.filter(|_| !self.is_unaligned())?;
        // SAFETY: the pointer is valid and aligned, and is borrowed mutably only if it is
        // exclusive.
        Some(unsafe { owners(self.addr, exclusive && self.is_exclusive()) })
    }

    /// Returns whether this is an `Rc` or an `Arc` that shares its target with a strong or weak
    /// pointer.
    pub fn has_other_owners(&self) -> bool {
        matches!(self.owners(false), Some(Owners::Several | Owners::Watched))
    }

    /// Returns whether this is an `Rc` or an `Arc` whose target also has a `Weak` pointing to it.
    pub fn has_weak_owners(&self) -> bool {
        matches!(self.owners(false), Some(Owners::Watched))
    }
}

impl<'a> Descent<'a> {
    pub fn new(root: Mut<'a>) -> Descent<'a> {
        let keep_alive = if root.has(marks::SHARED) { KeepAlive::Lasting } else { KeepAlive::None };
        let mut levels = Vec::with_capacity(8);
        levels.push(Level { place: root, keep_alive, cell: None });
        Descent { levels, holds: Vec::new(), entered: BTreeMap::new(), cells: 0 }
    }

    /// Returns the number of steps from the root to the last level.
    #[inline]
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    /// Returns whether the level at `depth` is exclusive, so that it can be written when it is
    /// last.
    pub fn is_exclusive(&self, depth: usize) -> bool {
        self.levels[depth].place.is_exclusive()
    }

    /// Returns whether the last level is behind a shared pointer, with no write guard in between.
    pub fn is_shared(&self) -> bool {
        self.levels[self.depth()].place.has(marks::SHARED)
    }

    #[inline]
    pub fn last(&self) -> Ref<'_> {
        self.levels[self.depth()].place.as_ref()
    }

    #[inline]
    pub fn last_mut(&mut self) -> Mut<'_> {
        self.levels.last_mut().expect("the root stays").place.reborrow()
    }

    /// Leaves the last level, unless that is the root.
    pub fn up(&mut self) {
        let is_root = self.depth() == 0;
        if let Some(cell) = self.levels.pop_if(|_| !is_root).and_then(|level| level.cell) {
            self.entered.entry(cell).and_modify(|entered| entered.1 = false);
            self.cells -= 1;
        }
    }

    /// Steps to a field, an element or a map's value.
    pub fn down(
        &mut self,
        step: impl for<'p> FnOnce(Mut<'p>) -> Result<Mut<'p>, Error>,
    ) -> Result<(), Error> {
        // SAFETY: `step` is generic over the lifetime, so it cannot keep the place. The parent is
        // not written until the new level is left (invariant 1).
        let place: Mut<'a> = unsafe { step(self.last_mut())?.detach() };
        let keep_alive = if place.has(marks::SHARED) {
            self.levels[self.depth()].keep_alive
        } else {
            KeepAlive::None
        };
        self.levels.push(Level { place, keep_alive, cell: None });
        Ok(())
    }

    /// Steps to the content of a pointer, an option or a cell. The target of an `Rc` or an `Arc` is
    /// exclusive if no other pointer shares it. `acquire` is called once for each shared cell.
    pub fn enter(&mut self, op: Op, acquire: &mut Acquire<'_>) -> Result<(), Error> {
        let (depth, keep_alive) = (self.depth(), self.levels[self.depth()].keep_alive);
        // SAFETY: the last level stays on the stack, and this call only pushes a part of it
        // (invariant 1).
        let outer: Mut<'a> = unsafe { self.last_mut().detach() };
        let (ty, mark, is_writable) = (outer.ty, outer.mark, !outer.has(marks::UNSETTABLE));
        let (place, keep_alive) = match outer.owners(is_writable) {
            Some(Owners::One(Erased { ptr, ty: target })) if is_writable => {
                let mark = if ty.kind == Kind::Interface { mark.unnamed(target) } else { mark };
                let place =
                    Place { addr: ptr.addr, len: ptr.len, ty: target, mark, life: PhantomData };
                (place, KeepAlive::None)
            }
            Some(_) => (outer.elem(op)?, KeepAlive::Counted(depth)),
            None if ty.kind == Kind::Cell && !outer.is_exclusive() => {
                return self.enter_shared(op, outer.into_ref(), acquire);
            }
            None if ty.pointer_kind() == Some(PointerKind::Weak) => {
                // SAFETY: the upgraded pointer owns its target, and no level is used after `holds`
                // is dropped.
                let (guard, target) = unsafe { Pinned::enter(op, outer.into_ref()) }?;
                self.holds.push(Hold::Guard(guard));
                (target.into_mut(), KeepAlive::Lasting)
            }
            // A reference's target outlives the descent, as every lifetime in the root's type
            // outlives `'a`.
            None if ty.has(flags::REFERENCE) => (outer.elem(op)?, KeepAlive::Lasting),
            None => (outer.elem(op)?, keep_alive),
        };
        self.levels.push(Level { place, keep_alive, cell: None });
        Ok(())
    }

    /// Steps into `cell`, which is the last level. Reuses its guard if it was entered before.
    fn enter_shared(
        &mut self,
        op: Op,
        cell: Ref<'a>,
        acquire: &mut Acquire<'_>,
    ) -> Result<(), Error> {
        let (site, keep_alive) = (cell.site(), self.levels[self.depth()].keep_alive);
        let content = match self.entered.get(&cell.identity()) {
            Some((_, true)) => {
                return Err(site.refuse(op, ErrorKind::Cycle, "the path leads through it twice"));
            }
            Some(&(content, false)) => content,
            None => {
                self.keep_alive(op, keep_alive)?;
                // SAFETY: the cell outlives the guard (invariant 2), and no level is used after
                // `holds` is dropped.
                let (guard, content): (_, Ref<'a>) = unsafe { Pinned::new(acquire(cell)?) };
                self.holds.push(Hold::Guard(guard));
                Ref { mark: Mark::root(content.mark.bits() & marks::SHARED), ..content }
            }
        };
        self.entered.insert(cell.identity(), (content, true));
        self.cells += 1;
        // The content is writable only under a write guard, and this is its only level (invariant
        // 3).
        let place = content.reached_through(Ref { mark: cell.mark.without(marks::SHARED), ..cell });
        let keep_alive =
            if place.has(marks::SHARED) { KeepAlive::Lasting } else { KeepAlive::None };
        self.levels.push(Level {
            place: place.into_mut(),
            keep_alive,
            cell: Some(cell.identity()),
        });
        Ok(())
    }

    /// Ensures that the last level's value stays valid and does not move until the descent is
    /// dropped.
    fn keep_alive(&mut self, op: Op, keep_alive: KeepAlive) -> Result<(), Error> {
        let pointer = match keep_alive {
            KeepAlive::Lasting => return Ok(()),
            KeepAlive::Counted(depth) => &self.levels[depth].place,
            KeepAlive::None => {
                let site = self.last().site();
                site.deny(op, marks::PRIVATE | marks::FROZEN)?;
                let why = "it lies behind a pointer that cannot be cloned to keep it alive; use `Rc` or `Arc`";
                return Err(site.refuse(op, ErrorKind::NotSettable, why));
            }
        };
        let clone = pointer.ty.traits().clone.expect("`Rc` and `Arc` have it");
        // SAFETY: the pointer is valid and aligned, and std's `Clone` is implemented for every
        // lifetime. The clone is marked `BORROWED`, and is dropped within `'a`.
        let kept = unsafe {
            Owned::fill(pointer.ty, marks::BORROWED, |to| (clone(pointer.addr, to), true).1)
        };
        self.holds.extend(kept.map(Hold::Pointer));
        Ok(())
    }

    /// Whether any level is the content of a shared cell.
    pub fn is_in_shared_cell(&self) -> bool {
        self.cells > 0
    }

    /// The content of `cell`, if this descent has entered it.
    #[cfg(feature = "serde")]
    pub fn content<'s>(&'s self, cell: Ref<'_>) -> Option<Ref<'s>> {
        self.content_of(cell.identity()).map(|content| content.reached_through(cell))
    }

    /// Calls `then` with `a` and `b` as a [`Pair`] for comparing. The pair reuses this descent's
    /// guards, so it can read cells that the edit has locked.
    pub fn pair<T>(&self, a: Ref<'_>, b: Ref<'_>, then: impl FnOnce(Pair<'_>) -> T) -> T {
        then(Pair::new(&Guards::within(self), Sides::of_places(a, b)))
    }
}

impl Holds for Descent<'_> {
    fn content_of(&self, cell: Identity) -> Option<Ref<'_>> {
        self.entered.get(&cell).map(|entered| entered.0.with(marks::SHARED))
    }
}

impl Drop for Descent<'_> {
    fn drop(&mut self) {
        // Drop the newest guards first. If one panics, the rest are leaked.
        let mut holds = core::mem::ManuallyDrop::new(core::mem::take(&mut self.holds));
        while holds.pop().is_some() {}
        drop(core::mem::ManuallyDrop::into_inner(holds));
    }
}
