//! The options of a [`Diff`] that change which values count as equal.

use alloc::string::{String, ToString};

use reflect_core::{Absent, ErrorKind, Node, Rules, Scalar, Value, Visitor};

use super::Diff;
use crate::debug;

impl<'a, 'r> Diff<'a, Rules<'r>> {
    fn with_rule(self, add: impl FnOnce(Rules<'r>) -> Rules<'r>) -> Self {
        Diff { rules: add(self.rules), ..self }
    }

    /// Ignores the value at `path` and everything inside it.
    pub fn ignore(self, path: &str) -> Self {
        self.with_rule(|rules| rules.ignore(path))
    }

    /// Ignores the order of the list at `path`. Each element must still occur equally often.
    ///
    /// ```
    /// reflect_fmt::diff(&vec![1, 2, 2], &vec![2, 1, 2]).unordered("").assert_empty();
    /// ```
    pub fn unordered(self, path: &str) -> Self {
        self.with_rule(|rules| rules.unordered(path))
    }

    /// Ignores the order of the list at `path`, and pairs up the elements that have the same key.
    /// `key` is the path from an element to its key, such as the name of an ID field.
    ///
    /// ```
    /// let (old, new) = (vec![("a", 1), ("b", 2)], vec![("b", 1), ("a", 1)]);
    /// assert_eq!(reflect_fmt::diff(&old, &new).key("", "0").to_string(), "[1].1: 2 -> 1");
    /// ```
    pub fn key(self, path: &str, key: &str) -> Self {
        self.with_rule(|rules| rules.key(path, key))
    }

    /// Treats two floats as equal if they differ by at most `tolerance`.
    pub fn tolerance(self, tolerance: f64) -> Self {
        self.with_rule(|rules| rules.tolerance(tolerance))
    }

    /// Treats NaN as equal to NaN.
    pub fn equate_nan(self) -> Self {
        self.with_rule(Rules::equate_nan)
    }

    /// Compares every value of type `T` with `is_equal`. See [`Rules::with`] for when the function
    /// is allowed to see a private field.
    ///
    /// ```
    /// let (old, new) = (vec!["Ada".to_string()], vec!["ADA".to_string()]);
    /// reflect_fmt::diff(&old, &new).with::<String>(|a, b| a.eq_ignore_ascii_case(b)).assert_empty();
    /// ```
    pub fn with<T: 'static>(self, is_equal: impl Fn(&T, &T) -> bool + 'r) -> Self {
        self.with_rule(|rules| rules.with(is_equal))
    }

    /// Treats two values of type `T` as equal if their `Debug` texts are equal. A value that
    /// contains a redacted part or a held lock has an incomplete text, so it cannot be compared
    /// this way.
    pub fn by_debug<T: ?Sized + 'static>(self) -> Self {
        self.with_rule(|rules| {
            rules.with_values::<T>(|left, right| Some(text(left)? == text(right)?))
        })
    }
}

fn text(value: Value<'_>) -> Option<String> {
    let (text, mut gaps) = (debug(&value).to_string(), Gaps(false));
    value.walk(&mut gaps);
    (!gaps.0).then_some(text)
}

/// A visitor that detects whether a printer would replace some part with a placeholder. Cycles and
/// empty once cells do not count.
struct Gaps(bool);

impl Visitor for Gaps {
    type Level = ();

    fn scalar(&mut self, _: Scalar<'_>, _: &Value<'_>) {}

    fn open(&mut self, _: Node, _: &Value<'_>) -> Option<()> {
        (!self.0).then_some(())
    }

    fn absent(&mut self, why: Absent, _: &Value<'_>) {
        self.0 |= match why {
            Absent::Refused(error) => error.kind() != ErrorKind::Nil,
            _ => !matches!(why, Absent::Cycle(_)),
        };
    }
}
