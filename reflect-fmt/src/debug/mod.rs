//! std's `Debug` format, byte for byte.

pub(crate) mod derived;
mod printer;
mod scalar;
mod spec;

use core::fmt;

pub(crate) use printer::{Calls, print};
use reflect_core::{Reflect, Value, value_of_borrowed};
#[cfg(feature = "pretty")]
pub(crate) use scalar::{push_basic, with_std_type};
pub(crate) use spec::Spec;

use crate::own;

/// A value that formats as `derive(Debug)` would format it; see [`debug`].
#[derive(Clone, Copy)]
pub struct Debugged<'a> {
    value: Value<'a>,
    calls: Calls,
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
    Debugged { value: value_of_borrowed(value), calls: Calls::All }
}

impl Debugged<'_> {
    /// Prints the value's fields without calling its own `Debug`, for use inside that very impl.
    /// With the `std` feature, such a call is noticed without this.
    pub fn by_fields(self) -> Self {
        Debugged { calls: Calls::AllButRoot, ..self }
    }
}

impl fmt::Debug for Debugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_reentered = self.value.own_debug().is_some() && own::is_being_printed(self.value);
        print(
            self.value,
            Spec::of(f),
            if is_reentered { Calls::AllButRoot } else { self.calls },
            false,
            f,
        )
    }
}

impl fmt::Display for Debugged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
