//! The [`Editor`] methods that only serde's merges and patches use.

use super::Editor;
use super::log::Action;
use crate::value::Value;

/// Read access to the cells that an editor holds. The trait erases the editor's lifetime parameter.
pub(crate) trait HeldCells {
    /// The content of a cell that the edit holds. Borrowing the cell again would fail.
    fn content_of<'s>(&'s self, cell: Value<'_>) -> Option<Value<'s>>;

    /// Whether two values are known to be equal. They may contain cells that the edit holds.
    fn are_equal(&self, a: Value<'_>, b: Value<'_>) -> bool;
}

impl HeldCells for Editor<'_> {
    fn content_of<'s>(&'s self, cell: Value<'_>) -> Option<Value<'s>> {
        self.descent.content(cell.0).map(Value)
    }

    fn are_equal(&self, a: Value<'_>, b: Value<'_>) -> bool {
        self.compare(a, b).unwrap_or(false)
    }
}

impl Editor<'_> {
    /// Runs a change, and undoes only that change if it fails.
    pub fn attempt<T, E>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        // Log a no-op, so that `up_to` cannot cancel a log entry from before the attempt.
        let barrier = Action::Discard(self.new_slot(None));
        self.log.push(barrier);
        let mark = self.log.len();
        change(self).inspect_err(|_| self.undo_to(mark))
    }

    /// Calls `read` with the editor at the struct or variant that contains the current field, and
    /// then moves back to the field.
    pub fn at_parent<T>(&mut self, read: impl FnOnce(&Self) -> T) -> T {
        let field = self.path.last().expect("a field has a parent").clone();
        self.up_to(self.depth() - 1);
        let found = read(self);
        self.down(field).expect("nothing has changed");
        found
    }
}
