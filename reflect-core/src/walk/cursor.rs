//! A walk that its caller moves, with its stack on the heap.

use alloc::vec::Vec;
use core::fmt;

use super::ancestors::{Ancestors, Checkpoint, Cycle};
use crate::error::{Error, Op};
use crate::ptr::Stack;
use crate::table::{Field, Type};
use crate::value::Value;

/// A position in a value, for a walk that must pause, or keep in step with something else.
/// [`Value::walk`] is quicker, and simpler to use.
///
/// A stack of [`Value`]s cannot hold the guards of the cells that it has entered. A cursor holds
/// both, finds cycles, and keeps a state `S` of yours for each level.
///
/// ```
/// use reflect_core::{Cursor, value_of};
/// # use std::cell::RefCell;
///
/// let data = (1, vec![RefCell::new(2), RefCell::new(3)], Box::new(4));
/// let mut cursor = Cursor::new(value_of(&data));
/// let mut sum = 0;
/// 'walk: loop {
///     while cursor.follow() {}
///     match cursor.value().int() {
///         Ok(number) => sum += number,
///         Err(_) if cursor.cycle().is_none() => cursor.enter(())?,
///         Err(_) => {}
///     }
///     while !cursor.advance() {
///         if cursor.leave().is_none() {
///             break 'walk;
///         }
///     }
/// }
/// assert_eq!(sum, 10);
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Cursor<'a, S = ()> {
    stack: Stack<'a, (S, &'static Type, Checkpoint)>,
    pub(super) ancestors: Ancestors,
    pub(super) cycle: Option<Cycle>,
    /// The values that were open before the cursor took over.
    base: usize,
}

impl<'a, S> Cursor<'a, S> {
    /// A cursor on `root`, at depth zero.
    pub fn new(root: Value<'a>) -> Self {
        Cursor::resume(root, Ancestors::new(&root.0), 0)
    }

    pub(super) fn resume(value: Value<'a>, ancestors: Ancestors, base: usize) -> Self {
        Cursor { stack: Stack::new(value.0), ancestors, cycle: None, base }
    }

    /// The value under the cursor.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.stack.current())
    }

    /// The number of values that have been entered and not left.
    #[inline]
    pub fn depth(&self) -> usize {
        self.base + self.stack.depth()
    }

    /// The state of the innermost level.
    #[inline]
    pub fn state(&mut self) -> Option<&mut S> {
        self.stack.state().map(|(state, ..)| state)
    }

    /// The position of the current child among its siblings, and its field if it is one.
    #[inline]
    pub fn position(&self) -> Option<(usize, Option<Field>)> {
        self.stack.position()
    }

    /// Moves from a pointer or an interface to its target, adding no level. Returns false on
    /// anything else, a `Weak` included, and at a cycle.
    pub fn follow(&mut self) -> bool {
        let (pointer, depth) = (self.value().ty(), self.depth());
        let moved = self.cycle.is_none() && self.stack.follow();
        if moved {
            self.cycle = self.ancestors.step(pointer, &self.stack.current(), depth);
        }
        moved
    }

    /// Whether a shared pointer has led back to the root, or to the target of one that the cursor is
    /// still inside of. A value that was merely seen before is shared, and is no cycle.
    #[inline]
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    /// Adds a level for the children of the value under the cursor; [`advance`](Cursor::advance)
    /// moves to the first. They are its fields, its elements, its keys and values in turn, or what
    /// `elem` or `borrow` gives. It fails on a leaf, and where `borrow` does.
    pub fn enter(&mut self, state: S) -> Result<(), Error> {
        self.try_enter(&"enter", state).map_err(|(error, _)| error)
    }

    pub(super) fn try_enter(&mut self, op: Op, state: S) -> Result<(), (Error, S)> {
        let level = (state, self.value().ty(), self.ancestors.checkpoint());
        self.stack.enter(op, level).map_err(|(error, (state, ..))| (error, state))
    }

    /// Like [`enter`](Cursor::enter), with the children that `choose` picks, in its order.
    pub fn enter_with(
        &mut self,
        state: S,
        choose: impl for<'v> FnOnce(Value<'v>) -> Vec<Value<'v>>,
    ) {
        self.stack.enter_empty((state, self.value().ty(), self.ancestors.checkpoint()));
        self.choose(|parent| Some(choose(parent)));
    }

    pub(super) fn choose(
        &mut self,
        choose: impl for<'v> FnOnce(Value<'v>) -> Option<Vec<Value<'v>>>,
    ) {
        self.stack
            .choose(|parent| Some(choose(Value(parent))?.into_iter().map(|part| part.0).collect()));
    }

    /// Moves to the next child of the innermost level. Returns false after the last.
    pub fn advance(&mut self) -> bool {
        let (moved, depth) = (self.stack.advance(), self.depth());
        if moved && let Some(&mut (_, parent, checkpoint)) = self.stack.state() {
            self.ancestors.restore(checkpoint);
            self.cycle = self.ancestors.step(parent, &self.stack.current(), depth);
        }
        moved
    }

    /// Makes the child at `index` the one that [`advance`](Cursor::advance) moves to. The entries of
    /// a map or a set come only in order, unless [`enter_with`](Cursor::enter_with) chose them.
    pub fn skip_to(&mut self, index: usize) {
        self.stack.skip_to(index);
    }

    /// Drops the innermost level and returns its state. The cursor is back on the value that was
    /// entered.
    pub fn leave(&mut self) -> Option<S> {
        let (state, _, checkpoint) = self.stack.leave()?;
        self.ancestors.restore(checkpoint);
        self.cycle = None;
        Some(state)
    }
}

impl<S> fmt::Debug for Cursor<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor")
            .field("value", &self.value())
            .field("depth", &self.depth())
            .finish()
    }
}
