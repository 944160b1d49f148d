//! std's `Debug` format, byte for byte.

pub(crate) mod derived;
mod flags;
mod printer;
mod scalar;

use core::fmt;

pub(crate) use printer::{Foreign, print};
use reflect_core::__private::__printed;
use reflect_core::{Reflect, Value};
pub(crate) use scalar::{needs_no_escape, push_scalar, with_std_type};

use crate::foreign::calls::goes_by_fields;

/// A value that formats as `derive(Debug)` would format it; see [`debug`].
#[derive(Clone, Copy)]
pub struct Debugged<'a> {
    value: Value<'a>,
    by_fields: bool,
}

/// Shows any value that reflects, or what a [`Value`] is on, as `derive(Debug)` would.
///
/// `{}` and `{:?}` give the same text, and both take every flag.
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
    /// Prints the value's fields without calling its own `Debug`, for use inside that very impl.
    /// With the `std` feature, such a call is noticed without this.
    pub fn by_fields(self) -> Self {
        Debugged { by_fields: true, ..self }
    }
}

impl fmt::Debug for Debugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by_fields = goes_by_fields(&self.value, self.by_fields);
        print(&self.value, Foreign { by_fields, is_fenced: true }, f)
    }
}

impl fmt::Display for Debugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
