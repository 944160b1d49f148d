//! Formats a `Patch` in the same way as a diff.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;

use reflect_core::__printers::Sides;
use reflect_core::{Patch, Reflect, Value, value_of};

use super::text::{changed, shown};
use super::{Diff, Difference, DifferenceKind, MAX_SHOWN, write_all};
use crate::pretty::Pretty;

/// A wrapper that formats a patch as a list of differences, returned by [`changes`].
#[derive(Clone, Copy)]
#[must_use = "it prints nothing until it is formatted"]
pub struct Changes<'a> {
    patch: &'a Patch,
    value: Option<Value<'a>>,
    color: bool,
}

/// Formats a patch in the same way as [`diff`](super::diff()), with secrets hidden.
///
/// A patch holds only the parts that changed, which is not enough to check whether an enclosing
/// type's `Debug` hides them. So for a change inside a type whose `Debug` was not derived by this
/// crate, only the path is shown. Call [`beside`](Changes::beside) to show the values too.
///
/// ```
/// let patch = reflect_core::Patch::between(&(1, vec![None]), &(2, vec![Some('a')]))?;
/// assert_eq!(reflect_fmt::changes(&patch).to_string(), "0: 1 -> 2\n1[0]: None -> Some('a')");
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub fn changes(patch: &Patch) -> Changes<'_> {
    Changes { patch, value: None, color: false }
}

impl<'a> Changes<'a> {
    /// Supplies the whole value, from either before or after the patch, so that changes can be
    /// shown wherever no `Debug` hides them.
    ///
    /// The patch, or its inverse, is applied to a copy of `value`, and the two are compared. If
    /// neither can be applied, this option has no effect.
    pub fn beside<T: Reflect + 'static>(self, value: &'a T) -> Self {
        Changes { value: Some(value_of(value)), ..self }
    }

    /// Turns colour on or off. It is off by default.
    pub fn color(self, color: bool) -> Self {
        Changes { color, ..self }
    }
}

fn describe(change: reflect_core::Change<'_>) -> Difference {
    if let Some(path) = change.hidden_at() {
        return Difference { path: path.to_string(), key: None, change: DifferenceKind::Hidden };
    }
    Difference {
        path: change.path().to_string(),
        key: change.key().map(|key| Pretty::new(key).width(usize::MAX).to_string()),
        change: match (change.before(), change.after()) {
            (Some(old), Some(new)) => changed(old, new),
            (Some(old), None) => DifferenceKind::Removed(shown(old)),
            (None, new) => {
                new.map_or(DifferenceKind::Hidden, |new| DifferenceKind::Added(shown(new)))
            }
        },
    }
}

impl fmt::Display for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut show =
            |old, new| Diff::of(Sides::of_values(old, new)).equate_nan().color(self.color).fmt(f);
        let [before, after] = [self.patch.inverse(), self.patch.clone()]
            .map(|patch| patch.applied_to_copy(self.value?).ok());
        match (self.value, &before, &after) {
            (Some(old), _, Some(new)) => return show(old, new.value()),
            (Some(new), Some(old), _) => return show(old.value(), new),
            _ => {}
        }
        let mut shown: Vec<_> = self.patch.changes().take(MAX_SHOWN).map(describe).collect();
        let more = self.patch.len() - shown.len();
        shown.dedup_by(|a, b| a == b && a.change == DifferenceKind::Hidden);
        write_all(&shown, shown.len() + more, self.color, f)
    }
}

impl fmt::Debug for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
