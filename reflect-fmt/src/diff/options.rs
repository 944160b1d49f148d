//! What a diff takes for equal.

use alloc::string::{String, ToString};

use reflect_core::{Absent, ErrorKind, Node, Rules, Scalar, Value, Visitor};

use super::Diff;
use crate::debug;

impl<'a, 'r> Diff<'a, Rules<'r>> {
    fn ruled(self, add: impl FnOnce(Rules<'r>) -> Rules<'r>) -> Self {
        Diff { rules: add(self.rules), ..self }
    }

    /// Leaves out a path and all under it.
    pub fn ignore(self, path: &str) -> Self {
        self.ruled(|rules| rules.ignore(path))
    }

    /// Compares the list at a path whatever its order. How often an element comes still counts.
    ///
    /// ```
    /// reflect_fmt::diff(&vec![1, 2, 2], &vec![2, 1, 2]).unordered("").assert_empty();
    /// ```
    pub fn unordered(self, path: &str) -> Self {
        self.ruled(|rules| rules.unordered(path))
    }

    /// Like [`unordered`](Self::unordered), and compares the elements that are equal at the path `key`.
    ///
    /// ```
    /// let (old, new) = (vec![("a", 1), ("b", 2)], vec![("b", 1), ("a", 1)]);
    /// assert_eq!(reflect_fmt::diff(&old, &new).key("", "0").to_string(), "[1].1: 2 -> 1");
    /// ```
    pub fn key(self, path: &str, key: &str) -> Self {
        self.ruled(|rules| rules.key(path, key))
    }

    /// Takes two floats for equal if they are no further apart than this.
    pub fn tolerance(self, tolerance: f64) -> Self {
        self.ruled(|rules| rules.tolerance(tolerance))
    }

    /// Takes NaN for equal to NaN.
    pub fn equate_nan(self) -> Self {
        self.ruled(Rules::equate_nan)
    }

    /// Compares each `T` with this function. [`Rules::with`] says when it may see a private field.
    ///
    /// ```
    /// let (old, new) = (vec!["Ada".to_string()], vec!["ADA".to_string()]);
    /// reflect_fmt::diff(&old, &new).with::<String>(|a, b| a.eq_ignore_ascii_case(b)).assert_empty();
    /// ```
    pub fn with<T: 'static>(self, is_equal: impl Fn(&T, &T) -> bool + 'r) -> Self {
        self.ruled(|rules| rules.with(is_equal))
    }

    /// Takes two `T`s for equal if their `Debug` texts are. One that has a redacted part or a held lock
    /// has no whole text, and so cannot be compared in this way.
    pub fn by_debug<T: ?Sized + 'static>(self) -> Self {
        self.ruled(|rules| rules.with_values::<T>(|left, right| Some(text(left)? == text(right)?)))
    }
}

fn text(value: Value<'_>) -> Option<String> {
    let (text, mut gaps) = (debug(&value).to_string(), Gaps(false));
    value.walk(&mut gaps);
    (!gaps.0).then_some(text)
}

/// Whether a printer would put a marker in place of some part.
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
