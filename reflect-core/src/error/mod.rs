//! The one error type. It is plain data, so a miss allocates nothing.

mod message;
mod nearest;
mod snippet;

#[cfg(feature = "serde")]
pub(crate) use nearest::Suggestion;
pub(crate) use snippet::Snippet;

use crate::raw::{Mark, marks};
use crate::types::table::RawField;
use crate::{Param, Signature, Type};

/// The name of the call that failed. The extra reference keeps it one word wide.
pub(crate) type Op = &'static &'static str;

/// Why a reflective operation was refused. Its message gives the operation, the type and field,
/// the cause and, where there is one, the mend.
///
/// ```
/// use reflect_core::{ErrorKind, value_of};
///
/// let error = value_of(&1.5f32).int().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::WrongKind);
/// assert_eq!(error.to_string(), "`int` on `f32`: found kind f32, wanted a signed integer");
/// ```
#[derive(Clone, Copy)]
pub struct Error {
    op: Op,
    ty: &'static Type,
    mark: Mark,
    cause: Cause,
    /// Where in a path's text it happened.
    position: Option<u32>,
    param: Option<&'static Param>,
}

/// The broad reason for an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operation does not apply to this kind.
    WrongKind,
    /// A value has another type than the one wanted, or a call has the wrong number of arguments.
    WrongType,
    /// No field, variant, method, key or position matches.
    NotFound,
    /// Two embedded types offer the name at the same depth.
    Ambiguous,
    /// The value is `None`, a dead `Weak` or an empty once cell.
    Nil,
    /// The value is, or lies under, a field that is not exported, or a private type behind a `dyn`.
    Unexported,
    /// The value lies behind a shared pointer or a `Pin`, or is a key.
    NotSettable,
    /// The handle is borrowed, and the operation would trust type identity.
    Borrowed,
    /// The value is a misaligned field of a packed struct.
    Unaligned,
    /// A number does not fit.
    Overflow,
    /// A path or the text for a value is malformed.
    Syntax,
    /// A cell or a lock is held, or a channel is full or empty.
    WouldBlock,
    /// The other end of a channel is gone.
    Closed,
    /// The type does not allow it.
    Unsupported,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Kind(&'static &'static str),
    /// The name of the type that was wanted.
    Wanted(fn() -> &'static str),
    Given(&'static Type),
    GivenNamed(fn() -> &'static str),
    Arity {
        given: usize,
        wanted: usize,
    },
    Arguments(usize, &'static Signature),
    Range {
        index: usize,
        len: usize,
    },
    NoField(Snippet, &'static [RawField]),
    NoVariant(Snippet),
    NoMethod(Snippet),
    NoKey(Option<Snippet>),
    Ambiguous(Snippet),
    Nil,
    /// The marks that stood in the way.
    Denied(u8),
    Overflow(Snippet),
    Unparsable(Snippet),
    Syntax(&'static &'static str),
    Busy(&'static &'static str),
    Closed,
    NoConversion(&'static Type),
    NotImplemented(&'static Type),
    Plain(&'static &'static str),
}

impl Error {
    #[inline]
    pub(crate) const fn new(op: Op, ty: &'static Type, cause: Cause) -> Error {
        Error { op, ty, mark: Mark::NONE, cause, position: None, param: None }
    }

    #[inline]
    pub(crate) fn marked(self, mark: Mark) -> Error {
        Error { mark, ..self }
    }

    pub(crate) fn during(self, op: Op) -> Error {
        Error { op, ..self }
    }

    pub(crate) fn at(self, position: usize) -> Error {
        Error { op: &"path", position: u32::try_from(position).ok(), ..self }
    }

    pub(crate) fn passing(self, param: &'static Param) -> Error {
        Error { op: &"call", param: Some(param), ..self }
    }

    /// The broad reason.
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::Kind(_) => ErrorKind::WrongKind,
            Cause::Wanted(_)
            | Cause::Given(_)
            | Cause::GivenNamed(_)
            | Cause::Arity { .. }
            | Cause::Arguments(..)
            | Cause::NoConversion(_)
            | Cause::NotImplemented(_) => ErrorKind::WrongType,
            Cause::Range { .. }
            | Cause::NoField(..)
            | Cause::NoVariant(_)
            | Cause::NoMethod(_)
            | Cause::NoKey(_) => ErrorKind::NotFound,
            Cause::Ambiguous(_) => ErrorKind::Ambiguous,
            Cause::Nil => ErrorKind::Nil,
            Cause::Denied(denied) if denied & marks::PRIVATE != 0 => ErrorKind::Unexported,
            Cause::Denied(denied) if denied & marks::READ_ONLY != 0 => ErrorKind::NotSettable,
            Cause::Denied(denied) if denied & marks::BORROWED != 0 => ErrorKind::Borrowed,
            Cause::Denied(_) => ErrorKind::Unaligned,
            Cause::Overflow(_) => ErrorKind::Overflow,
            Cause::Unparsable(_) | Cause::Syntax(_) => ErrorKind::Syntax,
            Cause::Busy(_) => ErrorKind::WouldBlock,
            Cause::Closed => ErrorKind::Closed,
            Cause::Plain(_) => ErrorKind::Unsupported,
        }
    }

    /// For an error in a path, the byte offset of the step that failed.
    pub fn position(&self) -> Option<usize> {
        self.position.map(|position| position as usize)
    }
}

impl core::error::Error for Error {}
