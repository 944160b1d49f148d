//! A patch, shown as a diff is.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;

use reflect_core::__printers::Sides;
use reflect_core::{Patch, Reflect, Value, value_of};

use super::text::{changed, shown};
use super::{Diff, Difference, DifferenceKind, MAX_SHOWN, write_all};
use crate::pretty::Pretty;

/// A patch that formats as a diff does; see [`changes`].
#[derive(Clone, Copy)]
#[must_use = "it prints nothing until it is formatted"]
pub struct Changes<'a> {
    patch: &'a Patch,
    value: Option<Value<'a>>,
    color: bool,
}

/// Shows a patch as [`diff`](super::diff()) shows two values, with secrets hidden.
///
/// A patch holds only what changed, so it cannot prove that a `Debug` around a change masks nothing.
/// Inside a type whose `Debug` is not this crate's, it shows the path alone unless it is printed
/// [`beside`](Changes::beside) the value.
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
    /// Gives the value, as it is before the patch or after. The patch is then made on a copy of it,
    /// and every `Debug` is checked for masks. It has no effect where that fails.
    pub fn beside<T: Reflect + 'static>(self, value: &'a T) -> Self {
        Changes { value: Some(value_of(value)), ..self }
    }

    /// Turns colour on or off. It starts off.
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
