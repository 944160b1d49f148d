//! One line of JSON, for logs.

mod printer;
mod string;

use core::fmt;

use reflect_core::__private::__printed;
use reflect_core::{Reflect, Value};

use crate::sink::Sink;

/// A value that formats as JSON; see [`json`].
#[derive(Clone, Copy)]
#[must_use = "it prints nothing until it is formatted"]
pub struct Json<'a>(Value<'a>);

/// Shows any value that reflects, or what a [`Value`] is on, as one line of valid JSON.
///
/// It is for logs, and never fails: private fields are shown, and what is hidden, held or cyclic is a
/// string that says so. It is not meant to be loaded back; `reflect_core`'s serde module is.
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
        let mut room = Sink::ROOM;
        let mut printer = printer::JsonPrinter::new(Sink::new(&mut room, f));
        crate::foreign::print(self.0, &mut printer);
        printer.out.flush()
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
