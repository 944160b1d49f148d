//! [`Cursor`], a walk that the caller advances one step at a time. Its stack is on the heap.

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
/// A plain stack of [`Value`]s cannot also own the guards of the cells that those values borrow
/// from. A cursor holds both, and detects cycles. Each value that you [enter](Cursor::enter) adds a
/// *level*, which stores a state `S` of your choice.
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
    /// The number of values that the recursive walk had open when this cursor took over.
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

    /// Moves from a pointer or an interface to its target, without adding a level. Returns false
    /// and does not move if the value is anything else, is a `Weak`, or closes a cycle.
    pub fn follow(&mut self) -> bool {
        let (pointer, depth) = (self.value().ty(), self.depth());
        let moved = self.cycle.is_none() && self.stack.follow();
        if moved {
            self.cycle = self.ancestors.step(pointer, &self.stack.current(), depth);
        }
        moved
    }

    /// Returns the cycle if a shared pointer has just led back to the root, or to the target of
    /// another shared pointer that the cursor is still inside. A value that was visited and left
    /// earlier is only shared, and does not count as a cycle.
    #[inline]
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    /// Adds a level for the children of the value under the cursor. Call
    /// [`advance`](Cursor::advance) to move to the first child.
    ///
    /// The children are the value's fields, its elements, its keys and values alternating, or the
    /// content that [`Value::elem`] or [`Value::borrow`] returns.
    ///
    /// # Errors
    /// Fails if the value is a leaf, such as a number, and wherever [`Value::borrow`] fails: with
    /// [`WouldBlock`](crate::ErrorKind::WouldBlock) for a cell or a lock that is held, and with
    /// [`Nil`](crate::ErrorKind::Nil) for a dead `Weak` or an empty once cell.
    pub fn enter(&mut self, state: S) -> Result<(), Error> {
        self.try_enter(&"enter", state).map_err(|(error, _)| error)
    }

    pub(super) fn try_enter(&mut self, op: Op, state: S) -> Result<(), (Error, S)> {
        let level = (state, self.value().ty(), self.ancestors.checkpoint());
        self.stack.enter(op, level).map_err(|(error, (state, ..))| (error, state))
    }

    /// Adds a level like [`enter`](Cursor::enter), but the children are the values that `choose`
    /// returns, in that order.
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

    /// Makes the next [`advance`](Cursor::advance) move to the child at `index`. This has no effect
    /// in a map or a set, unless [`enter_with`](Cursor::enter_with) chose the children.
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
