//! `dbg!`.

use alloc::format;
use alloc::string::String;
use core::fmt::Debug;

use reflect_core::Reflect;

use super::document::push_printable;
use super::{pretty, theme};

/// std's `dbg!`, printing as [`pretty`](crate::pretty()) does. A value that has only `Debug` prints
/// as it does in std's.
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

/// The value of a `dbg!`. Method lookup tries `Reflect`, then `Debug`.
pub struct __Dbg<'a, T>(pub &'a T);

/// Through the table.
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

/// Through `Debug`.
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

/// Prints the location alone.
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
