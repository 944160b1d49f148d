//! The mismatches that a comparison finds, and the types that describe the path to each one.

use crate::error::Error;
use crate::ptr::Pair;
use crate::table::Field;
use crate::value::Value;

/// How two values fail to match at one place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Mismatch<'g> {
    /// The left and the right value differ. They are unequal leaves, such as numbers, or they have
    /// different types or variants, or only one of them is empty, as with `Some` and `None`.
    Differ(Value<'g>, Value<'g>),
    /// An element, or a map's value, that only the left has.
    Removed(Value<'g>),
    /// An element, or a map's value, that only the right has.
    Added(Value<'g>),
    /// The left and the right value cannot be compared. The error says why.
    Unknown(Value<'g>, Value<'g>, Error),
    /// Two locks whose contents differ. Only `reflect-fmt` asks for this. Other callers get the
    /// differences inside the locks.
    Locks(Value<'g>, Value<'g>),
}

/// One step of the path to a mismatch: two values that contain the mismatch, and the part of them
/// that leads to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Level<'g> {
    /// The left value.
    pub left: Value<'g>,
    /// The right value.
    pub right: Value<'g>,
    /// The part of the two values that contains the mismatch.
    pub part: Part<'g>,
}

/// Identifies a part of the two values in a [`Level`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Part<'g> {
    /// A field that both values have.
    Field(Field),
    /// A list element, with its index on the left and on the right. An index is `None` if that side
    /// lacks the element.
    Element(Option<usize>, Option<usize>),
    /// An entry of a map or a set, with its key and its position in iteration order. The position
    /// is in the left container, unless only the right one has the key.
    Entry(Value<'g>, usize),
    /// What a pointer, an option or a cell holds.
    Content,
}

/// Why a comparison has stopped. The last three variants occur only if `Stops` asks for them.
pub(crate) enum Halt<'g> {
    Mismatch(Mismatch<'g>),
    /// Two values of a type that the caller compares by itself.
    Custom(Pair<'g>),
    /// Two locks that were not entered.
    Locks(Pair<'g>),
    /// Two pointers whose targets have already been compared, or are still being compared.
    Again(Pair<'g>),
}
