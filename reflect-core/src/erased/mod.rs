//! Object-safe versions of serde's traits. They let a table (the constant `Type` that describes a
//! type) store the type's `Serialize` and `Deserialize` as non-generic functions.
//!
//! The erased-serde crate does not meet two needs. The serializer must learn the address and the
//! type of each value that a `Serialize` impl passes to it, to identify the field. The deserializer
//! must not allocate for each value.
//!
//! | Direction | Passed to the type's impl | Object-safe trait | Adapter to a format |
//! |---|---|---|---|
//! | reading | [`Source`] | [`Input`] | [`FromFormat`] |
//! | writing | [`Sink`] | [`Output`] | [`ToFormat`] |
//!
//! A *format* is a real `Serializer` or `Deserializer`, such as that of serde_json.

#![allow(missing_docs, reason = "these items are public only because tables name them")]

mod from_format;
mod input;
mod once;
mod output;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

pub(crate) use from_format::{FromFormat, Watch};
pub use input::{Event, Hint, Input, Items, Receiver, Source, Then};
pub(crate) use once::Once;
pub(crate) use output::ToFormat;
pub use output::{Case, Group, Output, Part, Sink, Token, WriteTo};

/// Calls `$then!` with a row for each [`Atom`] variant: its name, its type and serde's methods for
/// it.
macro_rules! with_atoms {
    ($then:ident) => {
        $then! {
            Bool bool, visit_bool deserialize_bool serialize_bool;
            I8 i8, visit_i8 deserialize_i8 serialize_i8;
            I16 i16, visit_i16 deserialize_i16 serialize_i16;
            I32 i32, visit_i32 deserialize_i32 serialize_i32;
            I64 i64, visit_i64 deserialize_i64 serialize_i64;
            I128 i128, visit_i128 deserialize_i128 serialize_i128;
            U8 u8, visit_u8 deserialize_u8 serialize_u8;
            U16 u16, visit_u16 deserialize_u16 serialize_u16;
            U32 u32, visit_u32 deserialize_u32 serialize_u32;
            U64 u64, visit_u64 deserialize_u64 serialize_u64;
            U128 u128, visit_u128 deserialize_u128 serialize_u128;
            F32 f32, visit_f32 deserialize_f32 serialize_f32;
            F64 f64, visit_f64 deserialize_f64 serialize_f64;
            Char char, visit_char deserialize_char serialize_char;
        }
    };
}
use with_atoms;

macro_rules! atom {
    ($($name:ident $ty:ty, $visit:ident $deserialize:ident $serialize:ident;)*) => {
        /// A number, a `bool` or a `char`, with its exact type.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Atom {
            $($name($ty),)*
        }

        /// The type of an [`Atom`].
        #[derive(Clone, Copy, PartialEq)]
        pub enum AtomKind {
            $($name,)*
        }

        impl Atom {
            #[inline]
            fn visit<'de, V: serde::de::Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
                match self {
                    $(Atom::$name(value) => visitor.$visit(value),)*
                }
            }

            pub(crate) fn parse(kind: AtomKind, text: &str) -> Option<Atom> {
                match kind {
                    $(AtomKind::$name => text.parse().ok().map(Atom::$name),)*
                }
            }
        }

        impl serde::Serialize for Atom {
            #[inline]
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                match *self {
                    $(Atom::$name(value) => to.$serialize(value),)*
                }
            }
        }

        impl fmt::Display for Atom {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Atom::$name(value) => value.fmt(f),)*
                }
            }
        }
    };
}
with_atoms!(atom);

/// An error from reading or writing. As the error propagates, each enclosing value adds a step to
/// its path.
#[derive(Debug)]
pub struct Failure(pub(crate) Box<Details>);

#[derive(Debug, Default)]
pub(crate) struct Details {
    pub cause: String,
    /// The cause with all quoted input removed, for use when the input may contain a secret. This
    /// starts as `None` for a message from a format or from a type's own impl.
    pub without_input: Option<String>,
    /// Whether the only input in the cause is a number.
    pub quotes_number: bool,
    /// The text of each step, innermost first, and whether that text comes from the input.
    pub steps: Vec<(String, bool)>,
    pub line: Option<usize>,
    /// The byte offset of the failure in TOML input. This must be the last field, because
    /// `locate_in_toml` looks for the last `span` in the `Debug` text, as it does for TOML's own
    /// errors.
    pub span: Option<usize>,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// Creates a failure from a message that may quote the input, such as a message from another
    /// crate.
    #[cold]
    pub(crate) fn foreign(cause: &dyn fmt::Display) -> Failure {
        Failure(Box::new(Details { cause: cause.to_string(), ..Details::default() }))
    }

    /// Converts a format's error, and extracts its line number. If one of our visitors caused the
    /// error, `inner` is the original failure, and is returned in its place.
    #[cold]
    pub(crate) fn of_format<E: fmt::Display + fmt::Debug>(
        error: &E,
        inner: Option<Failure>,
    ) -> Failure {
        let message = error.to_string();
        let mut failure = inner.unwrap_or_else(|| Failure::foreign(&message));
        // serde has no API for an error's position, so parse it from the message. TOML puts the
        // line at the start, and other formats put it at the end.
        let rest = message.strip_prefix("TOML parse error at line ");
        let rest = rest.or(message.rsplit_once(" at line ").map(|split| split.1));
        let line =
            rest.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let name = core::any::type_name::<E>();
        if name.starts_with("toml") || name == core::any::type_name::<Failure>() {
            failure.locate_in_toml(&alloc::format!("{error:?}"));
        }
        failure.0.line = failure.0.line.or(line.filter(|&line| line > 0));
        failure
    }

    /// Computes the line number from the `Debug` text of a TOML error.
    ///
    /// TOML attaches a span to the innermost error, but attaches the input only to the outermost
    /// error. Generic code cannot access either, so both are parsed from the `Debug` text.
    fn locate_in_toml(&mut self, debug: &str) {
        let span = debug
            .rsplit_once("span: Some(")
            .and_then(|it| it.1.split(['.', ')']).next()?.parse().ok());
        self.0.span = self.0.span.or(span);
        let input =
            ["input: Some(\"", "raw: Some(\""].iter().find_map(|start| debug.split_once(start));
        let (Some(mut left), Some((_, input))) = (self.0.span, input) else { return };
        let (mut letters, mut line) = (input.chars(), 1);
        while left > 0
            && let Some(mut letter) = letters.next()
        {
            match (letter == '\\').then(|| letters.next()).flatten() {
                Some('n') => line += 1,
                Some('u') => {
                    let code = letters
                        .by_ref()
                        .skip(1)
                        .map_while(|it| it.to_digit(16))
                        .fold(0, |all, it| all * 16 + it);
                    letter = char::from_u32(code).unwrap_or(letter);
                }
                _ => {}
            }
            left = left.saturating_sub(letter.len_utf8());
        }
        self.0.line = self.0.line.or(Some(line));
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.line.filter(|_| self.0.cause.is_empty()) {
            // An empty cause marks a placeholder for a failure that `from_format` has stored.
            // `of_format` copies the line from this text to the stored failure.
            Some(line) => write!(f, " at line {line}"),
            None => f.write_str(&self.0.cause),
        }
    }
}

impl core::error::Error for Failure {}

impl serde::de::Error for Failure {
    fn custom<T: fmt::Display>(cause: T) -> Failure {
        Failure::foreign(&cause)
    }
}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(cause: T) -> Failure {
        Failure::foreign(&cause)
    }
}
