//! The [`Visitor`] trait, and the types that a walk passes to it.

use alloc::vec::Vec;

use super::Cycle;
use crate::error::Error;
use crate::ptr::Scalar;
use crate::table::{Field, Record};
use crate::value::Value;

/// Receives each value of a [walk](Value::walk), parents before their parts.
///
/// A scalar goes to [`scalar`](Visitor::scalar). For any other value, the walk calls
/// [`open`](Visitor::open), then [`part`](Visitor::part) before it visits each field, element or
/// other part, and finally [`close`](Visitor::close).
///
/// ```
/// use reflect_core::{Node, Scalar, Value, Visitor, value_of};
/// # use std::cell::RefCell;
///
/// struct Sum(i64);
///
/// impl Visitor for Sum {
///     type Level = ();
///
///     fn scalar(&mut self, scalar: Scalar<'_>, _: &Value<'_>) {
///         if let Scalar::Int(number) = scalar {
///             self.0 += number;
///         }
///     }
///
///     fn open(&mut self, _: Node, _: &Value<'_>) -> Option<()> {
///         Some(())
///     }
/// }
///
/// let mut sum = Sum(0);
/// value_of(&(1, vec![RefCell::new(2), RefCell::new(3)], Box::new(4))).walk(&mut sum);
/// assert_eq!(sum.0, 10);
/// ```
#[expect(unused_variables, reason = "the names of the parameters document them")]
pub trait Visitor {
    /// The state that the visitor keeps for an open value. `open` creates it, and `part` and
    /// `close` receive it.
    type Level;

    /// Whether redacted and hidden values are visited like any others. By default they are reported
    /// as [`Absent::Redacted`] and [`Absent::Hidden`].
    const SEES_REDACTED: bool = false;

    /// Whether a pointer is opened as [`Node::Pointer`]. By default the walk goes straight to the
    /// pointer's target.
    const OPENS_POINTERS: bool = false;

    /// Whether a cycle through a `Mutex` is followed until the walk reaches the lock that it
    /// already holds, as std's `Debug` does. By default it is reported as [`Absent::Cycle`].
    const LOCKS_END_CYCLES: bool = false;

    /// Whether the visitor [takes over](Visitor::takes_over) each field whose `format` attribute
    /// may hide some of its value. If so, a walk that starts inside such a field reports
    /// [`Absent::Hidden`], so that it cannot reveal what the format hides.
    const SHOWS_FORMATS: bool = false;

    /// Visits a number, a `bool`, a `char` or a string.
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>);

    /// Lets the visitor handle a whole value by itself. If this returns true, the walk skips the
    /// value and its parts.
    ///
    /// It is called before any value other than a scalar is opened or followed, including a
    /// pointer. It is also called for a scalar in a field that has a `format` attribute.
    #[inline]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        false
    }

    /// Starts visiting a value that is not a scalar. If this returns `None`, the walk skips the
    /// value's parts and does not call [`close`](Visitor::close).
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Self::Level>;

    /// Chooses which parts of a newly opened map or set are visited, and in which order. The
    /// default, `None`, visits them all in the container's own order.
    #[inline]
    fn choose<'v>(&mut self, map: Value<'v>) -> Option<Vec<Value<'v>>> {
        None
    }

    /// Called before each part of an open value. Returning false skips this part and all later
    /// ones. The parts of a map are its keys and values, alternating.
    #[inline]
    fn part(&mut self, level: &mut Self::Level, index: usize, field: Option<Field>) -> bool {
        true
    }

    /// Ends a value that was opened.
    #[inline]
    fn close(&mut self, level: Self::Level, value: &Value<'_>) {}

    /// Called instead of visiting `value`, with the reason. For [`Absent::Refused`], `value` was
    /// opened and only its content is skipped.
    fn absent(&mut self, why: Absent, value: &Value<'_>) {}
}

/// What sort of value is being opened.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Node {
    /// A struct, a tuple or a variant.
    Record(Record),
    /// An `Option`, with whether it is `Some`.
    Option(bool),
    /// An array or a slice, with its length.
    List(usize),
    /// A map, with its length.
    Map(usize),
    /// A set, with its length.
    Set(usize),
    /// A pointer; see [`Visitor::OPENS_POINTERS`].
    Pointer,
    /// A cell, a lock, a `Weak` or a misaligned field. Its only part is the content that
    /// [`Value::borrow`] returns.
    Guarded,
    /// An opaque leaf, a raw pointer, a function or a channel. It has no parts.
    Leaf,
}

/// Why a value is not visited.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Absent {
    /// The value is, or is inside, a field that is marked `redact`.
    Redacted,
    /// The value's type is marked `without(Debug)`, so it may have a custom `Debug` that hides
    /// fields. See also [`Visitor::SHOWS_FORMATS`].
    Hidden,
    /// The value is one of its own ancestors in the walk.
    Cycle(Cycle),
    /// [`Value::borrow`] failed with this error, for example because a lock is held.
    Refused(Error),
}
