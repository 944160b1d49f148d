//! The `printf` family of macros, and the functions that they expand to.

use alloc::string::String;
use core::fmt;

use reflect_core::Value;

use super::pieces::{__Piece, write_pieces};

/// Formats its arguments into a `String`, like Go's `Sprintf`.
///
/// The arguments are borrowed, and each must implement `Reflect` or `Debug`. A malformed format, a
/// wrong number of arguments, or a wrong verb for a scalar or a string is a compile error.
///
/// | Value | Verbs |
/// |---|---|
/// | any | `%v`; `%+v` adds field names, `%#v` adds type names, and `%T` prints only the type |
/// | `bool` | `%t` |
/// | integer, `char` | `%d %b %o %O %x %X %c %q %U` |
/// | float, complex | `%e %E %f %F %g %G %b %x %X` |
/// | string, path, list of `u8` | `%s %q %x %X` |
/// | pointer | `%p` |
///
/// For a struct or a container, the verb applies to each part.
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

/// Prints to standard output, like Go's `Printf`. See [`sprintf!`](crate::sprintf!) for the format.
///
/// # Panics
///
/// Panics if writing to standard output fails, as `print!` does.
#[cfg(feature = "std")]
#[macro_export]
macro_rules! printf {
    ($format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__formatted!([$crate::__private::__printf] $format; []; 0; $($argument,)*)
    };
}

/// Like [`printf!`], but prints to standard error.
#[cfg(feature = "std")]
#[macro_export]
macro_rules! eprintf {
    ($format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__formatted!([$crate::__private::__eprintf] $format; []; 0; $($argument,)*)
    };
}

/// Prints to an `io::Write` or a `fmt::Write`, like Go's `Fprintf`. As with `write!`, that trait
/// must be in scope. See [`sprintf!`](crate::sprintf!) for the format.
///
/// # Errors
///
/// Returns the writer's `io::Error` or `fmt::Error` if a write fails.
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

/// Formats each argument with `%v` and joins them into a `String`, like Go's `Sprint`. A space is
/// added between two arguments if neither is a string.
#[macro_export]
macro_rules! sprint {
    ($($argument:expr),* $(,)?) => { $crate::sprint(&[$($crate::__private::__argument(&$argument, $crate::__private::__search!()).0),*]) };
}

/// Formats each argument with `%v` and joins them into a `String`, like Go's `Sprintln`. The
/// arguments are separated by spaces and followed by a newline.
#[macro_export]
macro_rules! sprintln {
    ($($argument:expr),* $(,)?) => { $crate::sprintln(&[$($crate::__private::__argument(&$argument, $crate::__private::__search!()).0),*]) };
}

/// Numbers the arguments, checks and parses the format at compile time, and passes both to the
/// output function or writer given in the leading brackets.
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

/// A parsed format and its arguments, which `Display` prints.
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
