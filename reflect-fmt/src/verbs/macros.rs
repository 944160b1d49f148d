//! The macros, and the writers that they print to.

use alloc::string::String;
use core::fmt;

use reflect_core::Value;

use super::pieces::{__Piece, write_pieces};

/// Go's `Sprintf`. The format is checked at compile time. The arguments are borrowed, and each must
/// reflect or have `Debug`.
///
/// ```
/// use reflect_fmt::sprintf;
///
/// assert_eq!(sprintf!("%-5s|%6.2f|%#x|%v", "pi", 3.14159, 255, vec![1, 2]), "pi   |  3.14|0xff|[1 2]");
/// ```
///
/// For a format that is known only at run time, call the function [`sprintf`](fn@crate::sprintf).
#[macro_export]
macro_rules! sprintf {
    ($format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__formatted!([$crate::__private::__sprintf] $format; []; 0; $($argument,)*)
    };
}

/// Go's `Printf`. Like `print!`, it panics if standard output fails.
#[cfg(feature = "std")]
#[macro_export]
macro_rules! printf {
    ($format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__formatted!([$crate::__private::__printf] $format; []; 0; $($argument,)*)
    };
}

/// Like [`printf!`], to standard error.
#[cfg(feature = "std")]
#[macro_export]
macro_rules! eprintf {
    ($format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__formatted!([$crate::__private::__eprintf] $format; []; 0; $($argument,)*)
    };
}

/// Go's `Fprintf`, to an `io::Write` or a `fmt::Write`, whose result it returns. As with `write!`,
/// that trait must be in scope.
///
/// ```
/// use std::io::Write;
///
/// let mut bytes = Vec::new();
/// reflect_fmt::fprintf!(bytes, "%03d", 7)?;
/// assert_eq!(bytes, b"007");
/// # Ok::<(), std::io::Error>(())
/// ```
#[macro_export]
macro_rules! fprintf {
    ($writer:expr, $format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__formatted!([write $writer] $format; []; 0; $($argument,)*)
    };
}

/// Go's `Sprint`: each argument with `%v`, and a space between two of which neither is a string.
#[macro_export]
macro_rules! sprint {
    ($($argument:expr),* $(,)?) => { $crate::sprint(&[$($crate::__private::__argument(&$argument, $crate::__private::__search!()).0),*]) };
}

/// Go's `Sprintln`: each argument with `%v`, spaces between them, and a newline.
#[macro_export]
macro_rules! sprintln {
    ($($argument:expr),* $(,)?) => { $crate::sprintln(&[$($crate::__private::__argument(&$argument, $crate::__private::__search!()).0),*]) };
}

/// Numbers the arguments, checks and parses the format, and hands both on.
#[doc(hidden)]
#[macro_export]
macro_rules! __formatted {
    (@wraps [wrapping]) => { true };
    (@wraps $then:tt) => { false };
    (@ [wrapping] $format:expr, $arguments:expr) => { $crate::__private::__sprintf($format, $arguments) };
    (@ [write $writer:expr] $format:expr, $arguments:expr) => {
        $writer.write_fmt(::core::format_args!("{}", $crate::__private::__Formatted($format, $arguments)))
    };
    (@ [$function:path] $format:expr, $arguments:expr) => { $function($format, $arguments) };
    ($then:tt $format:expr; [$($done:tt)*]; $count:expr; $next:expr, $($rest:tt)*) => {
        $crate::__formatted!($then $format; [$($done)* ($next, $count)]; $count + 1; $($rest)*)
    };
    ($then:tt $format:expr; [$(($argument:expr, $position:expr))*]; $count:expr;) => {{
        use $crate::__private::__Unchecked as _;
        struct __Literal;
        impl $crate::__private::__Format for __Literal {
            const TEXT: &'static ::core::primitive::str = $format;
            const NUM_ARGS: ::core::primitive::usize = $count;
        }
        $crate::__formatted!(@ $then
            &const {
                $crate::__private::__pieces::<
                    __Literal,
                    { $crate::__private::__check_format(<__Literal as $crate::__private::__Format>::TEXT, $count, $crate::__formatted!(@wraps $then)) },
                >()
            },
            &[$($crate::__private::__argument(&$argument, $crate::__private::__search!()).__value::<__Literal, { $position }>()),*])
    }};
}

/// A format with its arguments.
pub struct __Formatted<'a>(pub &'a [__Piece], pub &'a [Value<'a>]);

impl fmt::Display for __Formatted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_pieces(self.0, self.1, f)
    }
}

/// Prints to a new string.
pub fn __sprintf(format: &[__Piece], arguments: &[Value<'_>]) -> String {
    let mut text = String::new();
    _ = write_pieces(format, arguments, &mut text);
    text
}

/// Prints through `print!`, which a test harness captures.
#[cfg(feature = "std")]
pub fn __printf(format: &[__Piece], arguments: &[Value<'_>]) {
    std::print!("{}", __Formatted(format, arguments));
}

/// Prints through `eprint!`.
#[cfg(feature = "std")]
pub fn __eprintf(format: &[__Piece], arguments: &[Value<'_>]) {
    std::eprint!("{}", __Formatted(format, arguments));
}
