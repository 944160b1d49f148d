//! serde's traits as trait objects, so that a table can hold a type's `Serialize` and `Deserialize`.
//!
//! The erased-serde crate does not fit. A writer must learn the address and the type of each part that
//! an impl passes on, to tell which field it is. A reader must not allocate for each value.
//!
//! | Direction | What a type's impl is given | What it talks to | What leads to a format |
//! |---|---|---|---|
//! | reading | [`Source`] | [`Input`] | [`FromFormat`] |
//! | writing | [`Sink`] | [`Output`] | [`ToFormat`] |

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

/// Calls `$then!` with each of serde's fixed-size types and the methods for it.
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

/// Why reading or writing failed. Each level adds its step to the path as the failure passes it.
#[derive(Debug)]
pub struct Failure(pub(crate) Box<Details>);

#[derive(Debug, Default)]
pub(crate) struct Details {
    pub cause: String,
    /// The same cause without any input. It is `None` for a message that is not ours.
    pub without_input: Option<String>,
    /// Whether the only input in the cause is a number.
    pub quotes_number: bool,
    /// The text of each step, innermost first, and whether that text comes from the input.
    pub steps: Vec<(String, bool)>,
    pub line: Option<usize>,
    /// Where in the input TOML places the failure, in bytes. It comes last in the `Debug` text, as in TOML's own errors.
    pub span: Option<usize>,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// For a message that is not ours, and so may quote the input.
    #[cold]
    pub(crate) fn foreign(cause: &dyn fmt::Display) -> Failure {
        Failure(Box::new(Details { cause: cause.to_string(), ..Details::default() }))
    }

    /// For a format's error. `inner` is the failure that made a visitor return that error, if one did.
    #[cold]
    pub(crate) fn of_format<E: fmt::Display + fmt::Debug>(
        error: &E,
        inner: Option<Failure>,
    ) -> Failure {
        let message = error.to_string();
        let mut failure = inner.unwrap_or_else(|| Failure::foreign(&message));
        // serde's errors have no position, but formats put theirs in words: first in TOML's, otherwise last.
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

    /// TOML gives its innermost error a span, and only its outermost error the input to count lines in.
    /// No generic code can pass the one on to the other, so both are read from their `Debug` text.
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
            // The real failure is kept elsewhere, and takes its line from this text.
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
