//! The pretty-printer's options and entry points.
//!
//! Printing has three stages. `printer` walks the value, `document` collects its single-line text
//! with marks where lines may break, and `page` chooses the line breaks.

pub(crate) mod dbg;
mod document;
mod hex_dump;
mod page;
mod printer;
pub(crate) mod theme;
mod zeros;

use core::fmt;

use reflect_core::{Reflect, Value, value_of_borrowed};

use crate::foreign::calls::must_print_fields;
use crate::sink::Sink;

/// How [`pretty`] names structs and variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeNames {
    /// `{ x: 1 }` and `Red`
    Omitted,
    /// `Point { x: 1 }` and `Red`
    Short,
    /// `geometry::Point { x: 1 }` and `paint::Color::Red`
    Full,
}

#[derive(Clone, Copy)]
pub(crate) struct Options {
    width: usize,
    indent: usize,
    depth: usize,
    items: usize,
    string_length: usize,
    bytes: usize,
    values: usize,
    type_names: TypeNames,
    omit_zero: bool,
    color: Option<bool>,
    by_fields: bool,
}

/// A wrapper that pretty-prints a value, returned by [`pretty`]. Set options with its methods, and
/// then format it with `{}` or call [`print`](Pretty::print).
#[derive(Clone, Copy)]
#[must_use = "it prints nothing until it is formatted"]
pub struct Pretty<'a> {
    value: Value<'a>,
    options: Options,
}

/// Formats a value in a human-readable layout. Given a [`Value`], this prints the value that the
/// handle refers to.
///
/// A value that fits the width stays on one line, hash maps are sorted, and bytes appear as a hex
/// dump. Large values are truncated by default, with a note of how much was left out. See
/// [`Pretty`] for the limits and other options.
///
/// ```
/// let rows = vec![vec![1, 2, 3], vec![40, 50, 60]];
/// assert_eq!(reflect_fmt::pretty(&rows).to_string(), "[[1, 2, 3], [40, 50, 60]]");
/// assert_eq!(reflect_fmt::pretty(&rows).width(20).to_string(), "[\n    [1, 2, 3],\n    [40, 50, 60],\n]");
/// ```
pub fn pretty<T: Reflect + ?Sized>(value: &T) -> Pretty<'_> {
    Pretty::new(value_of_borrowed(value))
}

macro_rules! options {
    ($($(#[$doc:meta])* $name:ident: $ty:ty;)*) => {$(
        $(#[$doc])*
        pub const fn $name(mut self, $name: $ty) -> Self {
            self.options.$name = $name;
            self
        }
    )*};
}

impl<'a> Pretty<'a> {
    pub(crate) fn new(value: Value<'a>) -> Pretty<'a> {
        let options = Options {
            width: 80,
            indent: 4,
            depth: 24,
            items: 100,
            string_length: 1000,
            bytes: 256,
            values: 10_000,
            type_names: TypeNames::Short,
            omit_zero: false,
            color: None,
            by_fields: false,
        };
        Pretty { value, options }
    }

    options! {
        /// Sets the preferred line width, in terminal columns. The default is 80.
        width: usize;
        /// Sets the number of spaces for each level of indentation. The default is 4.
        indent: usize;
        /// Sets how many levels of nesting to show. The default is 24.
        depth: usize;
        /// Sets how many elements or entries of each container to show. The default is 100.
        items: usize;
        /// Sets how many characters of each string to show. The default is 1,000.
        string_length: usize;
        /// Sets how many bytes of each hex dump to show. The default is 256.
        bytes: usize;
        /// Sets how many fields, elements and entries to show in total. The default is 10,000.
        values: usize;
        /// Sets how type names are written. The default is [`TypeNames::Short`].
        type_names: TypeNames;
        /// Sets whether to omit named fields that are `None`, empty or zero. A struct with omitted
        /// fields ends with `..`. The default is false.
        omit_zero: bool;
    }

    /// Removes the limits on depth, items, strings, bytes and values. Cycles are still detected.
    pub const fn unlimited(self) -> Self {
        const ALL: usize = usize::MAX;
        self.depth(ALL).items(ALL).string_length(ALL).bytes(ALL).values(ALL)
    }

    /// Turns colour on or off. By default, colour is used only when [`print`](Pretty::print) or
    /// [`eprint`](Pretty::eprint) writes to a terminal. The environment variables `NO_COLOR` and
    /// `CLICOLOR_FORCE` override that default.
    pub const fn color(mut self, color: bool) -> Self {
        self.options.color = Some(color);
        self
    }

    /// Prints the value's fields without consulting its own `Debug`. Use this inside a hand-written
    /// `Debug` impl, as `pretty(self).by_fields()`.
    pub const fn by_fields(mut self) -> Self {
        self.options.by_fields = true;
        self
    }

    /// Prints to standard output, with a newline.
    pub fn print(self) {
        std::println!("{}", self.color(theme::is_wanted(self.options.color, &std::io::stdout())));
    }

    /// Prints to standard error, with a newline.
    pub fn eprint(self) {
        std::eprintln!("{}", self.color(theme::is_wanted(self.options.color, &std::io::stderr())));
    }

    /// Writes the value, assuming that `column` columns of the first line are already used.
    pub(crate) fn write_from(&self, column: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut options = self.options;
        options.by_fields = must_print_fields(&self.value, options.by_fields);
        let mut storage = Sink::ROOM;
        let page =
            page::Page::new(Sink::new(&mut storage, out), options.width, options.indent, column);
        let mut printer = printer::PrettyPrinter::new(page, options);
        crate::foreign::print(self.value, &mut printer);
        printer.document.finish()
    }
}

impl fmt::Display for Pretty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_from(0, f)
    }
}

impl fmt::Debug for Pretty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_from(0, f)
    }
}
