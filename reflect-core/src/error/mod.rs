//! The one error type. It is plain data, so a miss allocates nothing.

mod message;
mod nearest;
#[cfg(feature = "std")]
mod reasons;
mod snippet;

pub(crate) use nearest::Suggestion;
#[cfg(feature = "std")]
pub(crate) use reasons::Reason;
pub(crate) use snippet::Snippet;
#[cfg(any(feature = "std", feature = "serde"))]
pub(crate) use snippet::tidy;

use crate::table::{Mark, Method, Param, Signature, Type, marks};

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
    origin: Origin,
    ty: &'static Type,
    /// Half of a `Mark`. The other half is in `origin`, where it fills padding.
    owner: Option<&'static Type>,
    cause: Cause,
}

#[derive(Clone, Copy)]
#[repr(u32)]
enum Origin {
    Call { word: u32, op: Op },
    Argument { word: u32, param: &'static Param },
    Path { word: u32, position: u32, call: PathCall },
}

/// The public call that was following a path. It is smaller than an [`Op`], which keeps an error at 64 bytes.
#[derive(Clone, Copy)]
pub(crate) enum PathCall {
    Path,
    At,
    WithPath,
    ParseAt,
    BuildAt,
}

impl PathCall {
    fn name(self) -> Op {
        match self {
            PathCall::Path => &"path",
            PathCall::At => &"at",
            PathCall::WithPath => &"with_path",
            PathCall::ParseAt => &"parse_at",
            PathCall::BuildAt => &"build_at",
        }
    }
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// A range, a length or a capacity is not one that the value can have.
    InvalidRange,
    /// Bytes are not UTF-8, or a range splits a character.
    InvalidText,
    /// A list's elements do not lie in one run.
    NotContiguous,
    /// A list cannot grow so far.
    NoRoom,
    /// The value is unsized, so only the pointer to it can be set or copied.
    Unsized,
    /// The type cannot be put together from parts.
    NotBuildable,
    /// The type has neither a `Default` nor a zero.
    NoZero,
    /// An opaque leaf has no `Clone`.
    NotCopyable,
    /// The two values cannot be compared.
    NotComparable,
    /// The value is entered through a guard, or has no guard of the sort that was asked for.
    Guarded,
    /// A receiver or an argument is not lent in the way that the method takes it.
    WrongPassing,
    /// The operation belongs to the other end of the channel.
    WrongDirection,
    /// The value is part of a cycle.
    Cycle,
    /// A limit on nesting was passed.
    TooDeep,
    /// A value is not as a patch expects it, or two edits of one shared value contradict each other.
    Conflict,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Kind(&'static str),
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
    /// With the index of the variant that was searched, or one past the last for all of them.
    NoField(Snippet, u16),
    NoVariant(Snippet),
    NoDiscriminant([u8; 16]),
    NoMethod(Snippet),
    NoFunction(Snippet),
    /// The name is that of a row which is left out, or is of the other sort: a method, or an associated function.
    NotCallable(&'static Method),
    NoKey(Option<Snippet>),
    Ambiguous(Snippet),
    Nil,
    /// The marks that stood in the way.
    Denied(u16),
    Overflow(Snippet),
    Unparsable(Snippet),
    /// The same, with the reason that the type's own parser gave.
    #[cfg(feature = "std")]
    Rejected(Reason),
    /// A 128-bit number, whose digits would not fit a snippet, with whether it is signed.
    WideOverflow([u8; 16], bool),
    NoConversion(&'static Type),
    NotImplemented(&'static Type),
    /// Any other cause, in fixed words.
    Other(ErrorKind, &'static str),
}

impl Type {
    #[inline]
    pub(crate) const fn error(&'static self, op: Op, cause: Cause) -> Error {
        Error { origin: Origin::Call { op, word: 0 }, ty: self, owner: None, cause }
    }

    #[inline]
    pub(crate) const fn wrong_kind(&'static self, op: Op, wanted: &'static str) -> Error {
        self.error(op, Cause::Kind(wanted))
    }
}

/// A type, and the way by which it was reached: all that an error says of a value.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub ty: &'static Type,
    pub mark: Mark,
}

impl Site {
    #[inline]
    pub fn error(self, op: Op, cause: Cause) -> Error {
        core::hint::cold_path();
        self.ty.error(op, cause).marked(self.mark)
    }

    #[inline]
    pub fn refuse(self, op: Op, kind: ErrorKind, why: &'static str) -> Error {
        self.error(op, Cause::Other(kind, why))
    }

    #[inline]
    pub fn wrong_kind(self, op: Op, wanted: &'static str) -> Error {
        self.error(op, Cause::Kind(wanted))
    }

    /// Refuses a value that has any of these marks. A type that has no lifetime is never borrowed.
    #[inline]
    pub fn deny(self, op: Op, bits: u16) -> Result<(), Error> {
        match self.mark.bits() & bits {
            0 => Ok(()),
            marks::BORROWED if self.ty.is_static() => Ok(()),
            denied => Err(self.error(op, Cause::Denied(denied))),
        }
    }
}

impl Error {
    #[inline]
    pub(crate) fn marked(mut self, mark: Mark) -> Error {
        let (Origin::Call { word, .. } | Origin::Argument { word, .. } | Origin::Path { word, .. }) =
            &mut self.origin;
        (*word, self.owner) = (mark.word as u32, mark.owner);
        self
    }

    /// The same error, with no word of the value that it was given.
    #[cfg(feature = "serde")]
    pub(crate) fn without_input(self) -> Error {
        self.marked(self.mark().with(marks::REDACTED))
    }

    fn mark(&self) -> Mark {
        let (Origin::Call { word, .. } | Origin::Argument { word, .. } | Origin::Path { word, .. }) =
            self.origin;
        Mark { owner: self.owner, word: word as usize }
    }

    pub(crate) fn during(self, op: Op) -> Error {
        Error { origin: Origin::Call { op, word: self.mark().word as u32 }, ..self }
    }

    pub(crate) fn at(self, position: usize) -> Error {
        let (word, position) = (self.mark().word as u32, position.try_into().unwrap_or(u32::MAX));
        Error { origin: Origin::Path { word, position, call: PathCall::Path }, ..self }
    }

    /// Names the call that the user made. An error in a step keeps its position.
    pub(crate) fn during_path(self, call: PathCall) -> Error {
        match self.origin {
            Origin::Path { word, position, .. } => {
                Error { origin: Origin::Path { word, position, call }, ..self }
            }
            _ => self.during(call.name()),
        }
    }

    pub(crate) fn passing(self, param: &'static Param) -> Error {
        Error { origin: Origin::Argument { param, word: self.mark().word as u32 }, ..self }
    }

    /// The cause, to match on.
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
            | Cause::NoDiscriminant(_)
            | Cause::NoMethod(_)
            | Cause::NoFunction(_)
            | Cause::NotCallable(_)
            | Cause::NoKey(_) => ErrorKind::NotFound,
            Cause::Ambiguous(_) => ErrorKind::Ambiguous,
            Cause::Nil => ErrorKind::Nil,
            Cause::Denied(denied) if denied & marks::PRIVATE != 0 => ErrorKind::Unexported,
            Cause::Denied(denied) if denied & marks::READ_ONLY != 0 => ErrorKind::NotSettable,
            Cause::Denied(denied) if denied & marks::BORROWED != 0 => ErrorKind::Borrowed,
            Cause::Denied(_) => ErrorKind::Unaligned,
            Cause::Overflow(_) | Cause::WideOverflow(..) => ErrorKind::Overflow,
            Cause::Unparsable(_) => ErrorKind::Syntax,
            #[cfg(feature = "std")]
            Cause::Rejected(_) => ErrorKind::Syntax,
            Cause::Other(kind, _) => kind,
        }
    }

    /// For an error in a path, the byte offset of the step that failed.
    pub fn position(&self) -> Option<usize> {
        if let Origin::Path { position, .. } = self.origin { Some(position as usize) } else { None }
    }
}

impl core::error::Error for Error {}
