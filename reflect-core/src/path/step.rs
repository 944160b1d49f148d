//! One step of a path, and how it is written.

use alloc::borrow::Cow;
use alloc::string::ToString;
use core::fmt;

use super::parse::Steps;
use crate::error::{Cause, Error, Op, Snippet};
use crate::ptr::Integer;
use crate::reflect::type_of;
use crate::value::{Value, View};

/// One step of a [`Path`](super::Path). Its `Display` output parses back to the same step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step<'a> {
    /// `.name` or `.0`: a field of a struct, a tuple or the active variant, or a map's value for
    /// that key. A name may contain `-`.
    Field(Cow<'a, str>),
    /// `[3]`: an element, or a map's value for that number.
    Index(usize),
    /// `[-7]`, `[true]` or `[Red]`: a map's value for the key that this text parses to.
    Key(Cow<'a, str>),
    /// `["text"]`: a map's value for a quoted key, which may contain any text, or the field that has
    /// this serialized name.
    Text(Cow<'a, str>),
    /// `['c']`: a map's value for a key that is one character.
    Char(char),
    /// `[#2]`: the value of a map's third entry, or a set's third element.
    Entry(usize),
}

impl<'a> Step<'a> {
    /// Returns the step that looks up `key` in a map. Returns `None` if the key is redacted, or is
    /// not a string, an integer, a `bool`, a `char` or a variant without fields.
    pub fn for_key(key: Value<'a>) -> Option<Step<'a>> {
        Some(match (key.view(), key.string(), key.integer()) {
            _ if Value(key.0.unsized_target()).is_marked_redact() => return None,
            (_, Ok(text), _) => Step::Text(text.into()),
            (.., Some(number)) => Integer::to(number)
                .map_or_else(|| Step::Key(number.to_string().into()), Step::Index),
            (View::Bool(truth), ..) => Step::Key(if truth { "true" } else { "false" }.into()),
            (View::Char(c), ..) => Step::Char(c),
            (View::Enum(variant, fields), ..) if fields.len() == 0 => {
                Step::Key(variant.name().into())
            }
            _ => return None,
        })
    }

    /// The same step, with a copy of any text that it borrows.
    pub fn into_owned(self) -> Step<'static> {
        match self {
            Step::Field(name) => Step::Field(name.into_owned().into()),
            Step::Index(index) => Step::Index(index),
            Step::Key(key) => Step::Key(key.into_owned().into()),
            Step::Text(key) => Step::Text(key.into_owned().into()),
            Step::Char(key) => Step::Char(key),
            Step::Entry(position) => Step::Entry(position),
        }
    }

    /// The text of the key that this step names in a map.
    pub(crate) fn key_text(&self) -> Option<Cow<'_, str>> {
        match self {
            Step::Field(text) | Step::Key(text) | Step::Text(text) => Some(Cow::Borrowed(text)),
            Step::Index(number) => Some(number.to_string().into()),
            Step::Char(c) => Some(c.to_string().into()),
            Step::Entry(_) => None,
        }
    }

    /// The position that this step names in a list.
    pub(crate) fn index(&self, op: Op) -> Result<usize, Error> {
        let invalid =
            |text: &str| type_of::<usize>().error(op, Cause::Unparsable(Snippet::new(text)));
        match self {
            Step::Index(index) => Ok(*index),
            Step::Key(key) => key.parse().map_err(|_| invalid(key)),
            _ => Err(invalid(&self.to_string())),
        }
    }

    /// Writes the step. A field is written without its dot if it is the first step of a path.
    pub(super) fn write(&self, is_first: bool, f: &mut dyn fmt::Write) -> fmt::Result {
        match self {
            Step::Field(name) => {
                write!(f, "{}{}", if is_first { "" } else { "." }, printable(name))
            }
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Key(key) if self.round_trips_unquoted(key) => write!(f, "[{key}]"),
            Step::Key(key) | Step::Text(key) => write!(f, "[{key:?}]"),
            Step::Char(key) => write!(f, "[{key:?}]"),
            Step::Entry(position) => write!(f, "[#{position}]"),
        }
    }

    /// Whether `key` parses back to this step when it is written without quotes.
    fn round_trips_unquoted(&self, key: &str) -> bool {
        let text = alloc::format!("[{key}]");
        !key.contains(char::is_control)
            && matches!(Steps::new(&text).next(), Ok(Some((_, step))) if step == *self)
    }
}

/// Escapes a name that contains control characters, as a name from a tag can.
fn printable(name: &str) -> Cow<'_, str> {
    if name.contains(char::is_control) {
        name.escape_debug().to_string().into()
    } else {
        name.into()
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(false, f)
    }
}
