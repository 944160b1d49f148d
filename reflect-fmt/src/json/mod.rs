//! Prints a value as one line of JSON, for logs.

mod printer;
mod string;

use core::fmt;

use reflect_core::__private::__printed;
use reflect_core::{Reflect, Value};

use crate::sink::Sink;

/// A wrapper that formats a value as JSON, returned by [`json`].
#[derive(Clone, Copy)]
#[must_use = "it prints nothing until it is formatted"]
pub struct Json<'a>(Value<'a>);

/// Formats a value as one line of valid JSON. Given a [`Value`], this prints the value that the
/// handle refers to.
///
/// The output is meant for logs. It includes private fields, and no value causes an error: a
/// redacted field, a held lock or a cycle becomes a string such as `"<redacted>"`. To write JSON
/// that can be loaded again, use the serde module of `reflect_core` instead.
///
/// ```
/// use reflect_core::Reflect;
///
/// #[derive(Reflect)]
/// struct Login { user: &'static str, #[reflect(redact)] password: String, load: f32 }
///
/// let login = Login { user: "ada", password: "hunter2".into(), load: f32::NAN };
/// assert_eq!(
///     reflect_fmt::json(&login).to_string(),
///     r#"{"user":"ada","password":"<redacted>","load":"NaN"}"#,
/// );
/// ```
pub fn json<T: Reflect + ?Sized>(value: &T) -> Json<'_> {
    Json(__printed(value))
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut storage = Sink::ROOM;
        let mut printer = printer::JsonPrinter::new(Sink::new(&mut storage, f));
        crate::foreign::print(self.0, &mut printer);
        printer.out.flush()
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
