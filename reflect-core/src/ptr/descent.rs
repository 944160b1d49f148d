//! A position in a value that can move down and up, and that keeps each cell it has entered.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::guard::{Holds, Pinned};
use super::{Guard, Guards, Identity, Mut, Owned, Pair, Place, Ref, Sides};
use crate::error::{Error, ErrorKind, Op};
use crate::table::{Erased, Kind, Mark, Owners, PointerKind, flags, marks};

/// The invariants:
///
/// 1. Each level is a part of the one before it, and only the last level is ever written.
/// 2. A cell whose guard is in `holds` stays valid and in place until the descent is dropped, whatever
///    becomes of the levels above it. Its [`KeepAlive`] says why.
/// 3. The content of such a cell is on at most one level.
pub(crate) struct Descent<'a> {
    levels: Vec<Level<'a>>,
    /// In the order of entry, since each may lie in what an earlier one keeps alive.
    holds: Vec<Hold<'a>>,
    /// The content of each cell that has a guard, and whether a level is on it.
    entered: BTreeMap<Identity, (Ref<'a>, bool)>,
    /// How many levels are on such content.
    cells: usize,
}

struct Level<'a> {
    place: Mut<'a>,
    anchor: KeepAlive,
    /// The entry in `entered` whose content this is.
    cell: Option<Identity>,
}

/// What can keep a level alive and common_depth after the descent has left it.
#[derive(Clone, Copy)]
enum KeepAlive {
    /// Nothing: an edit of an outer level may move or drop it.
    None,
    /// It lies in a shared root, behind a reference, or behind a `Weak` that is held.
    Lasting,
    /// It lies behind the `Rc` or `Arc` at this depth, so a clone of that pointer keeps it.
    Counted(usize),
}

#[expect(dead_code, reason = "they are kept for their drop")]
enum Hold<'a> {
    Guard(Pinned<'a>),
    Pointer(Owned<'a>),
}

/// Enters a shared cell. It works for every lifetime, so its guard borrows only that cell.
pub(crate) type Acquire<'f> = dyn for<'c> FnMut(Ref<'c>) -> Result<Guard<'c>, Error> + 'f;

impl<'a, A> Place<'a, A> {
    /// # Safety
    /// The result is used only while the invariants of a place hold for it.
    unsafe fn detach<'d, B>(&self) -> Place<'d, B> {
        let Place { addr, len, ty, mark, .. } = *self;
        Place { addr, len, ty, mark, life: PhantomData }
    }

    /// Who has the target, if this is an `Rc` or an `Arc`.
    fn owners(&self, exclusive: bool) -> Option<Owners> {
        let owners = self.ty.traits().owners.filter(|_| !self.is_unaligned())?;
        // SAFETY: the pointer is valid and aligned, and is borrowed mutably only if it is exclusive.
        Some(unsafe { owners(self.addr, exclusive && self.is_exclusive()) })
    }

    /// Whether this is an `Rc` or an `Arc` whose target another pointer leads to.
    pub fn has_other_owners(&self) -> bool {
        matches!(self.owners(false), Some(Owners::Several | Owners::Watched))
    }

    /// Whether this is an `Rc` or an `Arc` whose target a `Weak` leads to.
    pub fn has_weak_owners(&self) -> bool {
        matches!(self.owners(false), Some(Owners::Watched))
    }
}

impl<'a> Descent<'a> {
    pub fn new(root: Mut<'a>) -> Descent<'a> {
        let anchor = if root.has(marks::SHARED) { KeepAlive::Lasting } else { KeepAlive::None };
        let mut levels = Vec::with_capacity(8);
        levels.push(Level { place: root, anchor, cell: None });
        Descent { levels, holds: Vec::new(), entered: BTreeMap::new(), cells: 0 }
    }

    /// How many steps the last level lies under the root.
    #[inline]
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    /// Whether the place at this depth may be written, once it is the last.
    pub fn is_exclusive(&self, depth: usize) -> bool {
        self.levels[depth].place.is_exclusive()
    }

    /// Whether the last level was reached through a shared pointer, and through no cell since.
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
        // SAFETY: the step holds for any lifetime, and its parent is not written before it is left (1).
        let place: Mut<'a> = unsafe { step(self.last_mut())?.detach() };
        let anchor = if place.has(marks::SHARED) {
            self.levels[self.depth()].anchor
        } else {
            KeepAlive::None
        };
        self.levels.push(Level { place, anchor, cell: None });
        Ok(())
    }

    /// Steps to what a pointer, an option or a cell holds. The target of an `Rc` or an `Arc` is
    /// exclusive if no other pointer has it. `acquire` is called once for each shared cell.
    pub fn enter(&mut self, op: Op, acquire: &mut Acquire<'_>) -> Result<(), Error> {
        let (depth, anchor) = (self.depth(), self.levels[self.depth()].anchor);
        // SAFETY: the level stays until this call has pushed a part of it (1).
        let outer: Mut<'a> = unsafe { self.last_mut().detach() };
        let (ty, mark, is_writable) = (outer.ty, outer.mark, !outer.has(marks::UNSETTABLE));
        let (place, anchor) = match outer.owners(is_writable) {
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
                // SAFETY: the upgraded pointer owns its target, and no level outlives a hold.
                let (guard, target) = unsafe { Pinned::enter(op, outer.into_ref()) }?;
                self.holds.push(Hold::Guard(guard));
                (target.into_mut(), KeepAlive::Lasting)
            }
            // Every lifetime in the root's type outlives `'a`.
            None if ty.has(flags::REFERENCE) => (outer.elem(op)?, KeepAlive::Lasting),
            None => (outer.elem(op)?, anchor),
        };
        self.levels.push(Level { place, anchor, cell: None });
        Ok(())
    }

    /// `cell` is the last level.
    fn enter_shared(
        &mut self,
        op: Op,
        cell: Ref<'a>,
        acquire: &mut Acquire<'_>,
    ) -> Result<(), Error> {
        let (site, anchor) = (cell.site(), self.levels[self.depth()].anchor);
        let content = match self.entered.get(&cell.identity()) {
            Some((_, true)) => {
                return Err(site.refuse(op, ErrorKind::Cycle, "the path leads through it twice"));
            }
            Some(&(content, false)) => content,
            None => {
                self.keep_alive(op, anchor)?;
                // SAFETY: the cell outlives the guard (2), and no level outlives a hold.
                let (guard, content): (_, Ref<'a>) = unsafe { Pinned::new(acquire(cell)?) };
                self.holds.push(Hold::Guard(guard));
                Ref { mark: Mark::root(content.mark.bits() & marks::SHARED), ..content }
            }
        };
        self.entered.insert(cell.identity(), (content, true));
        self.cells += 1;
        // The content lacks `SHARED` only if its guard is for writing, and this is its one level (3).
        let place = content.reached_through(Ref { mark: cell.mark.without(marks::SHARED), ..cell });
        let anchor = if place.has(marks::SHARED) { KeepAlive::Lasting } else { KeepAlive::None };
        self.levels.push(Level { place: place.into_mut(), anchor, cell: Some(cell.identity()) });
        Ok(())
    }

    /// Makes the last level stay valid and in place until the descent is dropped.
    fn keep_alive(&mut self, op: Op, anchor: KeepAlive) -> Result<(), Error> {
        let pointer = match anchor {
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
        // SAFETY: the pointer is valid and aligned, and std's `Clone` holds for every lifetime. The clone
        // is marked as borrowed, and is dropped within `'a`.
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

    /// Two values side by side. The pair can read the cells that were entered.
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
        // Inner guards first. Should one panic, the rest leak.
        let mut holds = core::mem::ManuallyDrop::new(core::mem::take(&mut self.holds));
        while holds.pop().is_some() {}
        drop(core::mem::ManuallyDrop::into_inner(holds));
    }
}
