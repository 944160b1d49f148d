//! The public types of structural diffs, and their text format.
//!
//! `reflect_core` compares the values. `search` collects the differences that may be shown, `tree`
//! orders them and builds their paths, and `text` and `lines` describe each one.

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

/// The most differences that `Display` lists. Any others are only counted.
const MAX_SHOWN: usize = 100;

/// A comparison of two values, returned by [`diff`]. Set options with its methods, and then format
/// it with `{}`, iterate over it, or call [`assert_empty`](Diff::assert_empty).
///
/// Some options take a path, such as `"hosts[*].id"`. `[*]` matches any index or key, and `""` is
/// the root value. A path that is malformed or does not exist in the type is reported as a
/// [`DifferenceKind::InvalidOption`].
#[derive(Clone)]
#[must_use = "it compares nothing until it is shown or iterated"]
pub struct Diff<'a, R = Rules<'static>> {
    sides: Sides<'a>,
    // The rules are a type parameter so that their lifetime restricts only a diff whose `with`
    // closure borrows something.
    rules: R,
    color: bool,
}

/// An iterator over the differences between two values, returned by [`Diff::iter`].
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
    /// The path to the difference, in the syntax of [`Value::path`]. It refers to the right value
    /// for an addition, and to the left value otherwise. To follow a path that leads into a cell or
    /// a lock, use [`Value::with_path`].
    pub path: String,
    /// The text of the map key, if the path can identify the entry only by position, as in `[#2]`.
    pub key: Option<String>,
    /// How the values differ at that path.
    pub change: DifferenceKind,
}

/// How two values differ at one path. Values are formatted by [`pretty`](crate::pretty()).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// The value changed. The fields are the left value and the right value.
    Changed(String, String),
    /// An element or an entry that only the right value contains.
    Added(String),
    /// An element or an entry that only the left value contains.
    Removed(String),
    /// A line-by-line diff of two strings. Each line starts with `-` if it was removed, `+` if it
    /// was added, a space if it is context, or `@` if it gives a line number.
    Lines(Vec<String>),
    /// The values differ, but they are redacted or hidden by a hand-written `Debug`.
    Hidden,
    /// The values could not be compared, for example because a lock is held. The field says why.
    Unknown(String),
    /// An option of the [`Diff`] can never apply to this type. The field says why.
    InvalidOption(String),
}

/// Lists where two values differ. Their type does not need `PartialEq` or `Debug`.
///
/// The result formats as one line per difference, starting with its path. Lists are aligned first,
/// so inserting one element is one difference. See [`Diff`] for the options.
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
    /// Turns colour on or off. It is off by default.
    pub fn color(self, color: bool) -> Self {
        Diff { color, ..self }
    }

    /// Compares the values and returns all the differences. `Display` shows only the first 100.
    pub fn iter(&self) -> DiffIter<'a> {
        DiffIter(self.first(usize::MAX).0.into_iter(), PhantomData)
    }

    /// Returns any invalid options followed by up to `limit` differences, and the total number.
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

    /// Returns true if the values are equal. Returns false if they differ, if some part cannot be
    /// compared, or if an option is invalid.
    pub fn is_empty(&self) -> bool {
        self.rules.mistakes(self.sides).is_empty()
            && search(self.sides, &self.rules, Limits { counted: 1, described: 0 }).len == 0
    }

    /// Asserts that the values are equal.
    ///
    /// # Panics
    ///
    /// Panics with the list of differences unless the diff [is empty](Diff::is_empty).
    #[track_caller]
    pub fn assert_empty(&self) {
        self.assert(&|f| f.write_str("left and right differ"));
    }

    /// Panics if there are differences. One comparison gives both the result and the message,
    /// because another thread could change the values between two comparisons.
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

/// Writes each difference on its own line, and nothing if the values are equal.
impl Display for Diff<'_, Rules<'_>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, len) = self.first(MAX_SHOWN);
        write_all(&shown, len, self.color, f)
    }
}

/// Writes the differences in `shown`, and then how many of the `len` in total were left out.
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

/// Asserts that two values are equal, and panics with their [`diff`](crate::diff()) if they differ
/// or cannot be compared.
///
/// The type must implement `Reflect` or `Debug`. Reflected parts do not need `PartialEq`. As with
/// `assert_eq!`, a format string and its arguments may follow the two values.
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

/// Like [`diff`], but accepts any type for which `__search!` finds a table.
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
