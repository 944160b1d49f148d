//! The `dbg!` macro and the code that it expands to.

use alloc::format;
use alloc::string::String;
use core::fmt::Debug;

use reflect_core::Reflect;

use super::document::push_printable;
use super::{pretty, theme};

/// Prints an expression and its value to standard error, and returns the value.
///
/// This works like std's `dbg!`, but formats the value with [`pretty`](crate::pretty()). A value
/// that implements only `Debug` is formatted with `{:#?}`, as in std.
///
/// ```
/// use reflect_fmt::dbg;
///
/// let doubled = dbg!(vec![1, 2]).len() * 2; // [src/main.rs:3:15] vec![1, 2] = [1, 2]
/// assert_eq!(doubled, 4);
/// ```
#[macro_export]
macro_rules! dbg {
    () => {
        $crate::__private::__dbg_here(::core::concat!(::core::file!(), ":", ::core::line!(), ":", ::core::column!()))
    };
    ($value:expr $(,)?) => {
        // A `match` keeps the temporaries of the expression alive, as std's does.
        match $value {
            value => {
                use $crate::__private::{__DbgByDebug as _, __DbgByTable as _};
                (&&$crate::__private::__Dbg(&value)).__print(
                    ::core::concat!(::core::file!(), ":", ::core::line!(), ":", ::core::column!()),
                    ::core::stringify!($value),
                );
                value
            }
        }
    };
    ($($value:expr),+ $(,)?) => { ($($crate::dbg!($value)),+,) };
}

/// Wraps the argument of `dbg!`. Method resolution prefers `Reflect` and falls back to `Debug`.
pub struct __Dbg<'a, T>(pub &'a T);

/// The first choice for [`__Dbg`], which pretty-prints the value by reflection.
pub trait __DbgByTable {
    /// Prints the line.
    fn __print(&self, location: &str, expression: &str);
}

impl<T: Reflect> __DbgByTable for &__Dbg<'_, T> {
    fn __print(&self, location: &str, expression: &str) {
        print(location, expression, &|column, color, line| {
            _ = pretty(self.0).color(color).write_from(column, line)
        });
    }
}

/// The fallback for [`__Dbg`], which prints the value with its `Debug`.
pub trait __DbgByDebug {
    /// Prints the line.
    fn __print(&self, location: &str, expression: &str);
}

impl<T: Debug> __DbgByDebug for __Dbg<'_, T> {
    fn __print(&self, location: &str, expression: &str) {
        print(location, expression, &|_, _, out| {
            for (index, line) in format!("{:#?}", self.0).split('\n').enumerate() {
                out.push_str(if index == 0 { "" } else { "\n" });
                push_printable(out, line);
            }
        });
    }
}

/// Prints only the source location, for a `dbg!()` without arguments.
pub fn __dbg_here(location: &str) {
    std::eprintln!("[{location}]");
}

fn print(location: &str, expression: &str, value: &dyn Fn(usize, bool, &mut String)) {
    let color = theme::is_wanted(None, &std::io::stderr());
    let note = if color { theme::NOTE } else { theme::PLAIN };
    let mut line = format!("{note}[{location}]{note:#} {expression} = ");
    value(location.len() + expression.len() + "[]  = ".len(), color, &mut line);
    std::eprintln!("{line}");
}
