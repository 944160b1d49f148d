//! What the walk over a pair finds, and the way to it.

use crate::error::Error;
use crate::ptr::Pair;
use crate::table::Field;
use crate::value::Value;

/// How two values fail to match at one place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Mismatch<'g> {
    /// Two leaves differ, or two values differ in their type, their variant or in holding anything.
    Differ(Value<'g>, Value<'g>),
    /// An element, or a map's value, that only the left has.
    Removed(Value<'g>),
    /// An element, or a map's value, that only the right has.
    Added(Value<'g>),
    /// The two cannot be compared, for this reason.
    Unknown(Value<'g>, Value<'g>, Error),
    /// Two locks whose contents differ; see [`Differences::stop_at_locks`](crate::Differences::stop_at_locks).
    Locks(Value<'g>, Value<'g>),
}

/// A pair that a mismatch lies inside of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Level<'g> {
    /// The left value.
    pub left: Value<'g>,
    /// The right value.
    pub right: Value<'g>,
    /// Where in them the mismatch lies.
    pub part: Part<'g>,
}

/// The step from a pair to a part of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Part<'g> {
    /// A field of both.
    Field(Field),
    /// The position of an element on the left and on the right, where it has one.
    Element(Option<usize>, Option<usize>),
    /// A key, with the position of its entry: on the left, unless only the right has it.
    Entry(Value<'g>, usize),
    /// What a pointer, an option or a cell holds.
    Content,
}

/// Why a comparison has stopped. It stops for the last three only where it is told to.
pub(crate) enum Halt<'g> {
    Mismatch(Mismatch<'g>),
    /// Two values of a type that the caller compares by itself.
    Judged(Pair<'g>),
    /// Two locks that were not entered.
    Locks(Pair<'g>),
    /// Two pointers whose targets were compared before, or still are.
    Again(Pair<'g>),
}
