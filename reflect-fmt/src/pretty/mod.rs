//! The pretty-printer: its options and entry points.

pub(crate) mod dbg;
mod document;
mod hex_dump;
mod page;
mod printer;
pub(crate) mod theme;
mod zeros;

use core::fmt;

use reflect_core::{Reflect, Value, value_of_borrowed};

use crate::foreign::calls::goes_by_fields;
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

/// A value with the options to show it by; see [`pretty`].
#[derive(Clone, Copy)]
#[must_use = "it prints nothing until it is formatted"]
pub struct Pretty<'a> {
    value: Value<'a>,
    options: Options,
}

/// Shows any value that reflects, or what a [`Value`] is on, for people to read.
///
/// What fits the width stays on one line, hash maps are sorted, and bytes are a hex dump. Each limit
/// has a default that bounds the output, and each cut says how much it left out.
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
        /// The display columns that a line should keep to. The default is 80.
        width: usize;
        /// The spaces for each level. The default is 4.
        indent: usize;
        /// The levels to open. The default is 24.
        depth: usize;
        /// The elements or entries to show of each container. The default is 100.
        items: usize;
        /// The characters to show of each string. The default is 1,000.
        string_length: usize;
        /// The bytes to show of each hex dump. The default is 256.
        bytes: usize;
        /// The fields, elements and entries to show in all. The default is 10,000.
        values: usize;
        /// How to name types. The default is [`TypeNames::Short`].
        type_names: TypeNames;
        /// Whether to leave out named fields that are `None`, empty or zero, and end with `..` in
        /// their place. The default is false.
        omit_zero: bool;
    }

    /// Lifts the limits on depth, items, strings, bytes and values. Cycles are still marked.
    pub const fn unlimited(self) -> Self {
        const ALL: usize = usize::MAX;
        self.depth(ALL).items(ALL).string_length(ALL).bytes(ALL).values(ALL)
    }

    /// Turns colour on or off. Left alone, it is on only where [`print`](Pretty::print) or
    /// [`eprint`](Pretty::eprint) finds a terminal, under `NO_COLOR` and `CLICOLOR_FORCE`.
    pub const fn color(mut self, color: bool) -> Self {
        self.options.color = Some(color);
        self
    }

    /// Prints the value's fields without asking its own `Debug`, for use inside that very impl.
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

    /// Writes as if the line already had `column` columns.
    pub(crate) fn write_from(&self, column: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut options = self.options;
        options.by_fields = goes_by_fields(&self.value, options.by_fields);
        let mut room = Sink::ROOM;
        let page =
            page::Page::new(Sink::new(&mut room, out), options.width, options.indent, column);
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
