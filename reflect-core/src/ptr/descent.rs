//! A way down into a value that can be walked back up, and that keeps every cell on it entered.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::guard::{Holds, Pinned};
use super::{Guards, Identity, Mut, Owned, Pair, Place, Ref, Sides};
use crate::error::{Error, ErrorKind, Op};
use crate::table::{CellKind, Erased, Kind, Mark, Owners, PointerKind, flags, marks};

/// The invariants:
///
/// 1. Each level is a part of the one before it, and only the last is ever written.
/// 2. An *anchored* level lies in what a hold or a `'static` reference keeps alive and unchanged, so
///    it is valid until the descent is dropped, whatever becomes of the levels above it.
/// 3. The content of a leased cell is on at most one level.
pub(crate) struct Descent<'a> {
    levels: Vec<Level<'a>>,
    /// In the order of entry, since each may lie in what an earlier one keeps.
    holds: Vec<Hold<'a>>,
    /// The content of each cell that is entered for writing, and whether a level is on it.
    leases: BTreeMap<Identity, (Ref<'a>, bool)>,
}

struct Level<'a> {
    place: Mut<'a>,
    is_anchored: bool,
    /// The cell whose content this is, if that was leased.
    cell: Option<Identity>,
}

#[expect(dead_code, reason = "only their lives matter")]
enum Hold<'a> {
    Guard(Pinned<'a>),
    Pointer(Owned<'static>),
}

impl<'a, A> Place<'a, A> {
    /// # Safety
    /// The result is used only while the invariants of a place hold for it.
    unsafe fn detach<'d, B>(&self) -> Place<'d, B> {
        let Place { addr, len, ty, mark, .. } = *self;
        Place { addr, len, ty, mark, life: PhantomData }
    }
}

impl Mut<'_> {
    /// Who has the target, if this is an `Rc` or an `Arc` that may be replaced.
    pub fn owners(&mut self) -> Option<Owners> {
        let owners = self.ty.traits().owners.filter(|_| !self.has(marks::UNSETTABLE))?;
        // SAFETY: the pointer is valid, aligned and exclusive.
        self.aligned(&"").ok().map(|pointer| unsafe { owners(pointer) })
    }
}

impl<'a> Descent<'a> {
    pub fn new(op: Op, root: Mut<'a>) -> Result<Descent<'a>, Error> {
        root.site().deny(op, marks::BORROWED)?;
        let place = Place { mark: root.mark.without(marks::BORROWED), ..root };
        let levels = alloc::vec![Level { place, is_anchored: false, cell: None }];
        Ok(Descent { levels, holds: Vec::new(), leases: BTreeMap::new() })
    }

    /// How many steps the last level lies under the root.
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn at(&self, depth: usize) -> Ref<'_> {
        self.levels[depth].place.as_ref()
    }

    /// Whether the place at this depth may be written, once it is the last.
    pub fn is_exclusive(&self, depth: usize) -> bool {
        self.levels[depth].place.is_exclusive()
    }

    pub fn last(&self) -> Ref<'_> {
        self.at(self.depth())
    }

    pub fn last_mut(&mut self) -> Mut<'_> {
        self.levels.last_mut().expect("the root stays").place.reborrow()
    }

    pub fn rise_to(&mut self, depth: usize) {
        for cell in self.levels.drain(depth + 1..).filter_map(|level| level.cell) {
            self.leases.entry(cell).and_modify(|lease| lease.1 = false);
        }
    }

    /// Takes a step that needs no guard.
    pub fn step(
        &mut self,
        step: impl for<'p> FnOnce(Mut<'p>) -> Result<Mut<'p>, Error>,
    ) -> Result<(), Error> {
        let is_anchored = self.levels[self.depth()].is_anchored;
        // SAFETY: the step holds for any lifetime, and its parent is not written before it is left (1).
        let place = unsafe { step(self.last_mut())?.detach() };
        self.levels.push(Level { place, is_anchored, cell: None });
        Ok(())
    }

    /// Steps to what a pointer, an option or a cell holds. The target of an `Rc` or an `Arc` is
    /// exclusive if no other pointer has it, and so is the content of a cell.
    pub fn enter(&mut self, op: Op) -> Result<(), Error> {
        let was_anchored = self.levels[self.depth()].is_anchored;
        // SAFETY: the level stays until this call has pushed a part of it (1).
        let mut outer: Mut<'a> = unsafe { self.last_mut().detach() };
        let (ty, site) = (outer.ty, outer.site());
        let (place, is_anchored) =
            if let Some(Owners::One(Erased { ptr, ty: target })) = outer.owners() {
                let mark =
                    if ty.kind == Kind::Interface { site.mark.unnamed(target) } else { site.mark };
                (Place { addr: ptr.addr, len: ptr.len, ty: target, mark, life: PhantomData }, false)
            } else if ty.kind == Kind::Cell && !outer.is_exclusive() && !was_anchored {
                let why = "it lies behind a pointer that cannot be kept, so it cannot be written";
                return Err(site.refuse(op, ErrorKind::NotSettable, why));
            } else if ty.pointer_kind() == Some(PointerKind::Weak)
                || (ty.cell_kind() == Some(CellKind::Once) && !outer.is_exclusive())
            {
                // SAFETY: an upgraded pointer owns its target, and the cell is anchored (2). No level
                // outlives a hold.
                let (guard, content) = unsafe { Pinned::enter(op, outer.into_ref()) }?;
                self.holds.push(Hold::Guard(guard));
                (content.into_mut(), true)
            } else if ty.kind == Kind::Cell && !outer.is_exclusive() {
                return self.lease(op, outer.into_ref());
            } else if ty.traits().owners.is_some() && !was_anchored {
                let kept = outer.as_ref().own_clone(op)?;
                self.holds.extend(kept.map(Hold::Pointer));
                (outer.elem(op)?, true)
            } else {
                let is_for_good = ty.has(flags::REFERENCE) && !outer.has(marks::BORROWED);
                (outer.elem(op)?, was_anchored || is_for_good)
            };
        self.levels.push(Level { place, is_anchored, cell: None });
        Ok(())
    }

    /// `cell` is the last level, which is anchored.
    fn lease(&mut self, op: Op, cell: Ref<'a>) -> Result<(), Error> {
        cell.site().deny(op, marks::PRIVATE | marks::FROZEN)?;
        let content = match self.leases.get(&cell.identity()) {
            Some((_, true)) => {
                return Err(cell.site().refuse(
                    op,
                    ErrorKind::Cycle,
                    "the way leads through it twice",
                ));
            }
            Some(&(content, false)) => content,
            None => {
                // SAFETY: the cell outlives the guard (2), and no level outlives a hold.
                let (guard, content) = unsafe { Pinned::new(cell.enter(op, true)?) };
                self.holds.push(Hold::Guard(guard));
                Ref { mark: Mark::root(marks::SHARED), ..content }
            }
        };
        self.leases.insert(cell.identity(), (content, true));
        // The guard is for writing, and this is the one level on its content (3).
        let place = Ref { mark: cell.mark.without(marks::SHARED), ..content }.into_mut();
        self.levels.push(Level { place, is_anchored: false, cell: Some(cell.identity()) });
        Ok(())
    }

    /// Whether any cell is leased. Only then can two ways lead to one place that may be written.
    pub fn has_leases(&self) -> bool {
        !self.leases.is_empty()
    }

    /// The last level beside another value. The pair can read the cells that are leased.
    pub fn beside<T>(&self, other: Ref<'_>, then: impl FnOnce(Pair<'_>) -> T) -> T {
        then(Pair::new(&Guards::within(self), Sides::of_places(self.last(), other)))
    }
}

impl Holds for Descent<'_> {
    fn content_of(&self, cell: Identity) -> Option<Ref<'_>> {
        self.leases.get(&cell).map(|lease| lease.0)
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
