//! Structural diffs: the public types, and how they are shown.

mod lines;
mod options;
mod patch;
mod search;
mod text;
mod tree;

use alloc::string::{String, ToString};
use alloc::vec::{self, Vec};
use core::fmt::{self, Display};
use core::marker::PhantomData;

use anstyle::Style;
pub use patch::{Changes, changes};
use reflect_core::__printers::Sides;
use reflect_core::__private::{__Finish, __Mixed, __Start};
#[cfg(doc)]
use reflect_core::Value;
use reflect_core::{Describe, Reflect, Rules};
use search::{Limits, search};

use crate::pretty::theme;

/// The differences that `Display` lists. It counts the rest.
const MAX_SHOWN: usize = 100;

/// Two values to compare, and the options; see [`diff`].
///
/// In an option's path, `[*]` stands for any index or key, and `""` for the value itself. A path that
/// is malformed, or that the type cannot have, is listed as a [`DifferenceKind::InvalidOption`].
#[derive(Clone)]
#[must_use = "it compares nothing until it is shown or iterated"]
pub struct Diff<'a, R = Rules<'static>> {
    sides: Sides<'a>,
    // A parameter, so that only a diff with a closure that borrows is held to that borrow.
    rules: R,
    color: bool,
}

/// The differences between two values, in order.
#[derive(Clone, Debug)]
pub struct DiffIter<'a>(vec::IntoIter<Difference>, PhantomData<Sides<'a>>);

impl Iterator for DiffIter<'_> {
    type Item = Difference;

    fn next(&mut self) -> Option<Difference> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// One place where two values differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Where, as [`Value::path`] reads it: in the right value for what was added, and otherwise in
    /// the left. One that leads into a cell needs [`Value::with_path`].
    pub path: String,
    /// The key, where the path can name its entry only by position, as in `[#2]`.
    pub key: Option<String>,
    /// What differs there.
    pub change: DifferenceKind,
}

/// How two values differ at one place. Values are given as [`pretty`](crate::pretty()) shows them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// The left value, and the right one.
    Changed(String, String),
    /// An element or an entry that only the right has.
    Added(String),
    /// An element or an entry that only the left has.
    Removed(String),
    /// Text that differs by line. Each line starts with `-`, `+`, a space or, for a line number, `@`.
    Lines(Vec<String>),
    /// A redacted or masked value differs.
    Hidden,
    /// The two could not be compared, for this reason.
    Unknown(String),
    /// An option can never apply, for this reason.
    InvalidOption(String),
}

/// Lists where two values differ. Neither needs `PartialEq` or `Debug`.
///
/// ```
/// let (before, after) = ((1, vec!["a", "c"]), (2, vec!["a", "b", "c"]));
/// assert_eq!(reflect_fmt::diff(&before, &after).to_string(), "0: 1 -> 2\n1[1]: added \"b\"");
/// ```
pub fn diff<'a, T: Reflect + ?Sized>(left: &'a T, right: &'a T) -> Diff<'a> {
    Diff::of(Sides::new(left, right))
}

impl<'a> Diff<'a> {
    fn of(sides: Sides<'a>) -> Self {
        Diff { sides, rules: Rules::new(), color: false }
    }
}

impl<'a> Diff<'a, Rules<'_>> {
    /// Turns colour on or off. It starts off.
    pub fn color(self, color: bool) -> Self {
        Diff { color, ..self }
    }

    /// The differences, in order.
    pub fn iter(&self) -> DiffIter<'a> {
        DiffIter(self.first(usize::MAX).0.into_iter(), PhantomData)
    }

    /// Up to `limit` differences, and how many there are in all.
    fn first(&self, limit: usize) -> (Vec<Difference>, usize) {
        let report =
            search(self.sides, &self.rules, Limits { counted: usize::MAX, described: limit });
        let mistakes = self.rules.mistakes(self.sides);
        let len = mistakes.len() + report.len;
        let changes =
            mistakes.iter().map(|mistake| DifferenceKind::InvalidOption(mistake.to_string()));
        let first = changes.map(|change| Difference { path: String::new(), key: None, change });
        (first.chain(report.into_differences()).collect(), len)
    }

    /// Whether the two are known to be equal.
    pub fn is_empty(&self) -> bool {
        self.rules.mistakes(self.sides).is_empty()
            && search(self.sides, &self.rules, Limits { counted: 1, described: 0 }).len == 0
    }

    /// Panics with the differences, if there are any.
    #[track_caller]
    pub fn assert_empty(&self) {
        self.assert(&|f| f.write_str("left and right differ"));
    }

    /// The values are compared once, since another thread may change them.
    #[track_caller]
    fn assert(&self, message: &dyn Fn(&mut fmt::Formatter<'_>) -> fmt::Result) {
        let (shown, len) = self.first(MAX_SHOWN);
        let text = fmt::from_fn(|f| write_all(&shown, len, self.color, f));
        assert!(len == 0, "assertion failed: {}\n{text}", fmt::from_fn(message));
    }
}

impl<'a> IntoIterator for Diff<'a, Rules<'_>> {
    type Item = Difference;
    type IntoIter = DiffIter<'a>;

    fn into_iter(self) -> DiffIter<'a> {
        self.iter()
    }
}

impl<'a> IntoIterator for &Diff<'a, Rules<'_>> {
    type Item = Difference;
    type IntoIter = DiffIter<'a>;

    fn into_iter(self) -> DiffIter<'a> {
        self.iter()
    }
}

/// One difference to a line, and nothing if there is none.
impl Display for Diff<'_, Rules<'_>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, len) = self.first(MAX_SHOWN);
        write_all(&shown, len, self.color, f)
    }
}

/// `len` counts those that are not shown too.
fn write_all(
    shown: &[Difference],
    len: usize,
    color: bool,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    for (index, difference) in shown.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { "\n" })?;
        difference.write(color, f)?;
    }
    match len.saturating_sub(shown.len()) {
        0 => Ok(()),
        more => write!(f, "\n… {more} more"),
    }
}

impl fmt::Debug for Diff<'_, Rules<'_>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Difference {
    fn write(&self, color: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paint = |style: Style| if color { style } else { theme::PLAIN };
        let (place, old, new) = (paint(theme::FIELD), paint(theme::OLD), paint(theme::NEW));
        if !self.path.is_empty() {
            write!(f, "{place}{}{place:#}", self.path)?;
            self.key.iter().try_for_each(|key| write!(f, " (key {key})"))?;
            f.write_str(": ")?;
        }
        match &self.change {
            DifferenceKind::Changed(left, right) => {
                write!(f, "{old}{left}{old:#} -> {new}{right}{new:#}")
            }
            DifferenceKind::Added(value) => write!(f, "added {new}{value}{new:#}"),
            DifferenceKind::Removed(value) => write!(f, "removed {old}{value}{old:#}"),
            DifferenceKind::Hidden => f.write_str("differs, and is hidden"),
            DifferenceKind::Unknown(why) => write!(f, "cannot be compared: {why}"),
            DifferenceKind::InvalidOption(why) => f.write_str(why),
            DifferenceKind::Lines(lines) => {
                f.write_str("lines differ")?;
                lines.iter().try_for_each(|line| {
                    let style = match line.chars().next() {
                        Some('-') => old,
                        Some('+') => new,
                        _ => paint(theme::NOTE),
                    };
                    write!(f, "\n    {style}{line}{style:#}")
                })
            }
        }
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(false, f)
    }
}

/// Panics with the [`diff`](crate::diff()) of two values, if they differ or cannot be compared. Their type must reflect or
/// have `Debug`, and needs no `PartialEq`. Like `assert_eq!`, it takes a message with arguments after them.
///
/// ```
/// reflect_fmt::assert_equal!(vec![(1, "one")], vec![(1, "one")]);
/// ```
#[macro_export]
macro_rules! assert_equal {
    ($left:expr, $right:expr $(,)?) => {
        $crate::assert_equal!($left, $right, "left and right differ")
    };
    ($left:expr, $right:expr, $($message:tt)+) => {
        $crate::__private::__assert_equal($crate::__private::__diff(&$left, &$right, $crate::__private::__search!()), &|f| f.write_fmt(::core::format_args!($($message)+)))
    };
}

/// Like [`diff`], for any type that a search can describe.
pub fn __diff<'a, T: ?Sized, End: __Finish<Description: Describe<T>>>(
    left: &'a T,
    right: &'a T,
    _: impl FnOnce(__Start<T, __Mixed>) -> End,
) -> Diff<'a> {
    Diff::of(Sides::described::<End::Description, T>(left, right))
}

/// Panics if there is a difference.
#[track_caller]
pub fn __assert_equal(diff: Diff<'_>, message: &dyn Fn(&mut fmt::Formatter<'_>) -> fmt::Result) {
    diff.assert(message);
}
