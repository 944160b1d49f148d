//! A read-only position in a value, for walking it without recursion.
//!
//! The path from the root is kept on the heap. It has one *level* for each value that was entered,
//! which holds that value's children and any guard that they need.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use super::guard::Pinned;
use super::{Elements, Entries, Fields, Ref, Shared};
use crate::error::{Error, Op};
use crate::table::{Field, Kind, PointerKind};

/// The current position and the levels above it. `S` is state that the caller stores for each
/// level.
///
/// Each place here is valid only while the levels outside it exist. So no place is handed out for
/// longer than a borrow of the stack, and the levels are dropped innermost first.
pub(crate) struct Stack<'a, S> {
    current: Ref<'a>,
    levels: ManuallyDrop<Vec<Level<'a, S>>>,
}

struct Level<'a, S> {
    children: Children<'a>,
    next: usize,
    state: S,
}

enum Children<'a> {
    Fields(Fields<'a, Shared>),
    Elements(Ref<'a>, Elements<'a, Shared>),
    Only(Ref<'a>, Option<Ref<'a>>),
    Guarded(Ref<'a>, Ref<'a>, #[expect(dead_code, reason = "kept for its drop")] Pinned<'a>),
    Chosen(Ref<'a>, Vec<Ref<'a>>),
    /// A map's iterator, and the value to yield next if its key was just yielded.
    Entries(Ref<'a>, Box<(Entries<'a, Shared>, Option<Ref<'a>>)>),
}

impl<'a> Children<'a> {
    fn of(op: Op, parent: Ref<'a>) -> Result<Children<'a>, Error> {
        Ok(match (parent.ty.kind, parent.ty.pointer_kind(), parent.is_unaligned()) {
            (Kind::Struct | Kind::Tuple | Kind::Enum, _, false) => {
                Children::Fields(parent.fields(op)?)
            }
            (Kind::Array | Kind::Slice, _, false) => {
                Children::Elements(parent, parent.elements(op)?)
            }
            (Kind::Map | Kind::Set, _, false) => {
                Children::Entries(parent, Box::new((parent.map(op)?.entries(), None)))
            }
            (Kind::Option, _, false)
            | (_, Some(PointerKind::Unique | PointerKind::Shared), false) => {
                Children::Only(parent, parent.target(op)?)
            }
            _ => {
                // SAFETY: the level owns the guard, and `leave` moves `current` out of the content
                // before the guard is dropped.
                let (guard, content) = unsafe { Pinned::enter(op, parent)? };
                Children::Guarded(parent, content, guard)
            }
        })
    }

    fn parent(&self) -> Ref<'a> {
        match self {
            Children::Fields(fields) => fields.base(),
            Children::Elements(parent, _)
            | Children::Only(parent, _)
            | Children::Guarded(parent, ..)
            | Children::Chosen(parent, _)
            | Children::Entries(parent, _) => *parent,
        }
    }

    fn get(&mut self, index: usize) -> Option<Ref<'a>> {
        match self {
            Children::Fields(fields) => {
                (index < fields.record().num_field()).then(|| fields.at(index))
            }
            Children::Elements(_, elements) => elements.get(index),
            Children::Only(_, only) => only.filter(|_| index == 0),
            Children::Guarded(_, content, _) => (index == 0).then_some(*content),
            Children::Chosen(_, chosen) => chosen.get(index).copied(),
            Children::Entries(parent, state) => state.1.take().or_else(|| {
                let (key, value) = state.0.next()?;
                state.1 = (parent.ty.kind == Kind::Map).then_some(value);
                Some(key)
            }),
        }
    }
}

impl<'a, S> Stack<'a, S> {
    pub fn new(root: Ref<'a>) -> Self {
        Stack { current: root, levels: ManuallyDrop::new(Vec::new()) }
    }

    #[inline]
    pub fn current(&self) -> Ref<'_> {
        self.current
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    #[inline]
    pub fn state(&mut self) -> Option<&mut S> {
        self.levels.last_mut().map(|level| &mut level.state)
    }

    /// The position of the current child among its siblings, and its field if it is one.
    #[inline]
    pub fn position(&self) -> Option<(usize, Option<Field>)> {
        let level = self.levels.last()?;
        let index = level.next.checked_sub(1)?;
        Some(match &level.children {
            Children::Fields(fields) => (index, fields.record().get(index)),
            _ => (index, None),
        })
    }

    /// Moves from a pointer to its target, adding no level.
    pub fn follow(&mut self) -> bool {
        self.current.follow().map(|target| self.current = target).is_some()
    }

    /// Adds a level for the current value's children. On an error, `state` is returned too.
    pub fn enter(&mut self, op: Op, state: S) -> Result<(), (Error, S)> {
        match Children::of(op, self.current) {
            Ok(children) => self.levels.push(Level { children, next: 0, state }),
            Err(error) => return Err((error, state)),
        }
        Ok(())
    }

    /// Replaces the children of the level that was just entered with those that `choose` returns.
    /// `choose` is generic over the lifetime, so it cannot keep the parent that it borrows.
    pub fn choose(&mut self, choose: impl for<'v> FnOnce(Ref<'v>) -> Option<Vec<Ref<'v>>>) {
        if let Some(level) = self.levels.last_mut()
            && let (parent, Some(chosen)) =
                (level.children.parent(), choose(level.children.parent()))
        {
            // `current` must not point into the content of a guard that is dropped here.
            self.current = parent;
            (level.children, level.next) = (Children::Chosen(parent, chosen), 0);
        }
    }

    /// Adds a level with no children.
    pub fn enter_empty(&mut self, state: S) {
        self.levels.push(Level { children: Children::Only(self.current, None), next: 0, state });
    }

    /// Moves to the next child of the innermost level. Returns false after the last.
    pub fn advance(&mut self) -> bool {
        let Some(level) = self.levels.last_mut() else { return false };
        let Some(child) = level.children.get(level.next) else { return false };
        self.current = child;
        level.next += 1;
        true
    }

    /// Makes `advance` move to the child at `index` next. This does nothing while a level uses a
    /// map's own iterator, which cannot seek.
    pub fn skip_to(&mut self, index: usize) {
        if let Some(level) =
            self.levels.last_mut().filter(|level| !matches!(level.children, Children::Entries(..)))
        {
            level.next = index;
        }
    }

    /// Drops the innermost level, moves back to the value that was entered, and returns the state.
    pub fn leave(&mut self) -> Option<S> {
        self.current = self.levels.last()?.children.parent();
        self.levels.pop().map(|level| level.state)
    }
}

impl<S> Drop for Stack<'_, S> {
    fn drop(&mut self) {
        // Drop the innermost levels first. If one panics, the rest are leaked.
        while self.levels.pop().is_some() {}
        drop(core::mem::take(&mut *self.levels));
    }
}
