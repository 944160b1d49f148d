//! Making a value from another: deep copies, conversions, and the setters that copy.

mod convert;
mod deep;

use alloc::vec::Vec;

pub(crate) use deep::{Copier, CopyMode};

use crate::error::{Cause, Error, Op};
use crate::ptr::Owned;
use crate::table::marks;
use crate::value::{Value, ValueMut};

impl ValueMut<'_> {
    /// Sets a [deep copy](Value::deep_copy) of a value of exactly this type.
    pub fn set_value(&mut self, value: Value<'_>) -> Result<(), Error> {
        let (op, site) = (&"set_value", self.0.site());
        site.deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        if value.ty() != self.ty() {
            return Err(site.error(op, Cause::Given(value.ty())));
        }
        value.deep_copy().and_then(|copy| self.set_owned(copy)).map_err(|error| error.during(op))
    }

    /// Appends [deep copies](Value::deep_copy) of another list's elements.
    pub fn append_slice(&mut self, from: Value<'_>) -> Result<(), Error> {
        let (copies, len) = (self.copies_of(&"append_slice", from, usize::MAX)?, self.len()?);
        let pushed = copies.into_iter().try_for_each(|copy| self.push_owned(copy));
        pushed.inspect_err(|_| _ = self.set_len(len))
    }

    /// Go's `Copy`: sets the first elements to [deep copies](Value::deep_copy) of another list's, as
    /// many as the shorter list has, and returns that number.
    pub fn copy_from(&mut self, from: Value<'_>) -> Result<usize, Error> {
        let copies = self.copies_of(&"copy_from", from, self.len()?)?;
        let count = copies.len();
        self.reborrow()
            .iter()?
            .zip(copies)
            .try_for_each(|(mut slot, copy)| slot.set_owned(copy))?;
        Ok(count)
    }

    /// All are made before any is stored, so that a failure changes nothing.
    fn copies_of(
        &self,
        op: Op,
        from: Value<'_>,
        most: usize,
    ) -> Result<Vec<Owned<'static>>, Error> {
        self.0.site().deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        let (ours, theirs) =
            (self.0.as_ref().unsized_target().elements(op)?, from.0.unsized_target().elements(op)?);
        if ours.elem() != theirs.elem() {
            return Err(ours.elem().error(op, Cause::Given(theirs.elem())));
        }
        theirs
            .take(most)
            .map(|element| Value(element).deep_copy().map_err(|error| error.during(op)))
            .collect()
    }
}
