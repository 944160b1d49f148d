//! What a walk tells its visitor.

use alloc::vec::Vec;

use super::Cycle;
use crate::error::Error;
use crate::ptr::Scalar;
use crate::table::{Field, Record};
use crate::value::Value;

/// Receives each value of a [walk](Value::walk), parents before their parts.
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
    /// What it keeps for a value whose parts are being visited.
    type Level;

    /// Whether it is shown what is redacted, in place of [`Absent::Redacted`].
    const SEES_REDACTED: bool = false;

    /// Whether a pointer is opened as [`Node::Pointer`]. If not, its target takes its place.
    const OPENS_POINTERS: bool = false;

    /// Whether a cycle through a `Mutex` goes round until the lock stops it, as in std's `Debug`.
    const LOCKS_END_CYCLES: bool = false;

    /// Whether it [takes over](Visitor::takes_over) each field whose `format` is a mask. Then a part of
    /// one, which only a handle can have led to, is [`Absent::Hidden`].
    const SHOWS_FORMATS: bool = false;

    /// A number, a `bool`, a `char` or a string.
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>);

    /// Sees each other value first, pointers included, and a scalar in a field that has a `format`.
    /// Returns true if it has dealt with it.
    #[inline]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        false
    }

    /// Starts a value. With `None`, its parts are left out and it is not closed.
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Self::Level>;

    /// May choose the parts of a map or a set that was just opened, and their order.
    #[inline]
    fn choose<'v>(&mut self, map: Value<'v>) -> Option<Vec<Value<'v>>> {
        None
    }

    /// Comes before each part, and returns false to leave out the rest. A map's parts are its keys
    /// and values in turn.
    #[inline]
    fn part(&mut self, level: &mut Self::Level, index: usize, field: Option<Field>) -> bool {
        true
    }

    /// Ends a value that was opened.
    #[inline]
    fn close(&mut self, level: Self::Level, value: &Value<'_>) {}

    /// Stands for a value that is not visited. With [`Absent::Refused`], that is the content of `value`.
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
    /// A cell, a lock, a `Weak` or a misaligned field. Its one part is what [`Value::borrow`] gives.
    Guarded,
    /// An opaque leaf, a raw pointer, a function or a channel. It has no parts.
    Leaf,
}

/// Why a value is not visited.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Absent {
    /// It lies under a field that is marked `redact`.
    Redacted,
    /// Its type is `without(Debug)`, and so may have one that hides any field.
    Hidden,
    /// It is being visited already.
    Cycle(Cycle),
    /// [`Value::borrow`] gave this error.
    Refused(Error),
}
