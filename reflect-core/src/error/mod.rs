//! [`Error`], the error type of all reflective operations. It is plain data that is formatted only
//! when displayed, so a failed lookup does not allocate.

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

/// The error of a reflective operation. Its message names the operation, the type, the field and
/// the cause, and suggests a fix where there is one. Use [`kind`](Self::kind) to handle an error in
/// code.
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
    /// The `owner` of the value's `Mark`. The mark's `word` is stored in `origin`, in space that
    /// would otherwise be padding.
    owner: Option<&'static Type>,
    cause: Cause,
}

/// The operation that failed. In each variant, `word` is the `word` of the value's `Mark`.
#[derive(Clone, Copy)]
#[repr(u32)]
enum Origin {
    Call { word: u32, op: Op },
    Argument { word: u32, param: &'static Param },
    Path { word: u32, position: u32, call: PathCall },
}

/// The public method that was following a path. This is smaller than an [`Op`], which keeps an
/// error at 64 bytes.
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
    /// The operation does not apply to this kind of value, such as `int` on a string.
    WrongKind,
    /// A value has a different type than expected, or the number of arguments, fields or elements
    /// is wrong.
    WrongType,
    /// No field, variant, method, key or position matches.
    NotFound,
    /// A name matches more than once, such as in two embedded types at the same depth.
    Ambiguous,
    /// The value is `None`, a `Weak` whose target was dropped, or an empty once cell.
    Nil,
    /// The value is inside a field that is not exported, or has a private type and is behind a
    /// `dyn`. It can be read, but not changed or taken.
    Unexported,
    /// The value is read-only, because it is behind a shared pointer or a `Pin`, or is a map key or
    /// a set element.
    NotSettable,
    /// The value's type may have lifetimes other than `'static`, and the operation relies on a
    /// `TypeId`, which ignores lifetimes. See [`value_of_borrowed`](crate::value_of_borrowed).
    Borrowed,
    /// The value is a misaligned field of a packed struct.
    Unaligned,
    /// A number does not fit in the target type.
    Overflow,
    /// A path or the text for a value is malformed.
    Syntax,
    /// The operation would have to wait: a cell is borrowed, a lock is held, or a channel is full
    /// or empty.
    WouldBlock,
    /// The other end of a channel is gone.
    Closed,
    /// A range, a length or a capacity is not valid for the value.
    InvalidRange,
    /// Bytes are not UTF-8, or a range splits a character.
    InvalidText,
    /// A list's elements are not contiguous in memory, as in a `VecDeque`.
    NotContiguous,
    /// A list cannot grow, because its capacity is fixed or there is not enough memory.
    NoRoom,
    /// The value is unsized, so only the pointer to it can be set or copied.
    Unsized,
    /// The type cannot be put together from parts.
    NotBuildable,
    /// The type has no `Default` and no other [zero value](crate::Builder::zero).
    NoZero,
    /// The value cannot be deep-copied, for example because it is opaque and has no `Clone`.
    NotCopyable,
    /// The two values cannot be compared.
    NotComparable,
    /// The content can be reached only through a guard, or the cell does not offer the requested
    /// kind of guard. See [`Value::borrow`](crate::Value::borrow).
    Guarded,
    /// A receiver or an argument is not passed as the method requires: by value, by `&` or by
    /// `&mut`.
    WrongPassing,
    /// The operation belongs to the other end of the channel.
    WrongDirection,
    /// The value is part of a cycle.
    Cycle,
    /// A limit on nesting depth was exceeded.
    TooDeep,
    /// A value differs from what a patch expects, or two edits of one shared value contradict each
    /// other.
    Conflict,
}

/// What went wrong, with the details that the message needs.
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
    /// The name, and the index of the variant that was searched. An index past the last variant
    /// means that all variants were searched.
    NoField(Snippet, u16),
    NoVariant(Snippet),
    NoDiscriminant([u8; 16]),
    NoMethod(Snippet),
    NoFunction(Snippet),
    /// The function exists but cannot be called this way. Either `#[methods]` left it out, or it is
    /// a method where an associated function was wanted, or the reverse.
    NotCallable(&'static Method),
    NoKey(Option<Snippet>),
    Ambiguous(Snippet),
    Nil,
    /// The handle's marks that forbid the operation.
    Denied(u16),
    Overflow(Snippet),
    Unparsable(Snippet),
    /// Text that the type's own parser rejected, with the reason that the parser gave.
    #[cfg(feature = "std")]
    Rejected(Reason),
    /// A number that does not fit, and whether it is signed. It is stored as bytes because 128 bits
    /// have too many digits for a `Snippet`.
    WideOverflow([u8; 16], bool),
    NoConversion(&'static Type),
    NotImplemented(&'static Type),
    /// Any other cause, with a fixed message.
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

/// Everything that an error records about a value: its type, and the marks and field through which
/// it was reached.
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

    /// Returns an error if the value has any of the marks in `bits`. The `BORROWED` mark is ignored
    /// for a type that is known to be `'static`.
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

    /// Marks the error as redacted, so that its message does not quote the input.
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

    /// Records which public method was following the path. The position of a failed step is kept.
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

    /// The category of the error, for use in a `match`.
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
