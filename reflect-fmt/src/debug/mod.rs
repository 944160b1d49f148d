//! Prints a value by reflection in exactly the format of std's `derive(Debug)`.

pub(crate) mod derived;
mod flags;
mod printer;
mod scalar;

use core::fmt;

pub(crate) use printer::{Foreign, print};
use reflect_core::__private::__printed;
use reflect_core::{Reflect, Value};
pub(crate) use scalar::{needs_no_escape, push_scalar, with_std_type};

use crate::foreign::calls::must_print_fields;

/// A wrapper that formats a value as `derive(Debug)` would, returned by [`debug`].
#[derive(Clone, Copy)]
pub struct Debugged<'a> {
    value: Value<'a>,
    by_fields: bool,
}

/// Formats a value as `derive(Debug)` would, even if its type does not implement `Debug`. Given a
/// [`Value`], this prints the value that the handle refers to.
///
/// `{}` and `{:?}` produce the same text, and both accept every format flag.
///
/// ```
/// use reflect_core::Reflect;
///
/// #[derive(Reflect)]
/// struct Point { x: u8, y: u8 }
///
/// let point = Point { x: 10, y: 11 };
/// assert_eq!(format!("{:02x?}", reflect_fmt::debug(&point)), "Point { x: 0a, y: 0b }");
/// ```
pub fn debug<T: Reflect + ?Sized>(value: &T) -> Debugged<'_> {
    Debugged { value: __printed(value), by_fields: false }
}

impl Debugged<'_> {
    /// Prints the value's fields instead of calling its own `Debug`. Use this inside a hand-written
    /// `Debug` impl, as `debug(self).by_fields()`, so that the impl does not call itself. With the
    /// `std` feature, that situation is also detected automatically.
    pub fn by_fields(self) -> Self {
        Debugged { by_fields: true, ..self }
    }
}

impl fmt::Debug for Debugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by_fields = must_print_fields(&self.value, self.by_fields);
        print(&self.value, Foreign { by_fields, is_fenced: true }, f)
    }
}

impl fmt::Display for Debugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
