//! Making a value from another: deep copies, conversions, and the setters that copy.

mod convert;
mod deep;

use alloc::vec::Vec;

pub(crate) use deep::{Copier, CopyMode};

#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Cause, Error, Op};
use crate::ptr::Owned;
use crate::table::marks;
use crate::value::{Value, ValueMut};

impl ValueMut<'_> {
    /// Replaces the value with a [deep copy](Value::deep_copy) of `value`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongType`] if the types differ, the errors of [`Value::deep_copy`], or a
    /// [setter error](Self#setter-errors).
    pub fn set_value(&mut self, value: Value<'_>) -> Result<(), Error> {
        let (op, site) = (&"set_value", self.0.site());
        site.deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        if value.ty() != self.ty() {
            return Err(site.error(op, Cause::Given(value.ty())));
        }
        value.deep_copy().and_then(|copy| self.set_owned(copy)).map_err(|error| error.during(op))
    }

    /// Appends [deep copies](Value::deep_copy) of another list's elements.
    ///
    /// # Errors
    /// The list is left unchanged on an error.
    ///
    /// - [`ErrorKind::WrongKind`] if this is not a growable list or `from` is not a list or an
    ///   array.
    /// - [`ErrorKind::WrongType`] if the element types differ, and [`ErrorKind::NoRoom`] if the
    ///   list cannot grow.
    /// - An error of [`Value::deep_copy`], or a [setter error](Self#setter-errors).
    pub fn append_slice(&mut self, from: Value<'_>) -> Result<(), Error> {
        let (copies, len) = (self.copies_of(&"append_slice", from, usize::MAX)?, self.len()?);
        let pushed = copies.into_iter().try_for_each(|copy| self.push_owned(copy));
        pushed.inspect_err(|_| _ = self.set_len(len)).map_err(|error| error.during(&"append_slice"))
    }

    /// Overwrites the first elements of this list with [deep copies](Value::deep_copy) of the
    /// elements of `from`, like Go's `Copy`. Returns the number copied, which is the length of the
    /// shorter list.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if either value is not a list or an array, [`ErrorKind::WrongType`]
    /// if the element types differ, the errors of [`Value::deep_copy`], or a
    /// [setter error](Self#setter-errors).
    pub fn copy_from(&mut self, from: Value<'_>) -> Result<usize, Error> {
        let copies = self.copies_of(&"copy_from", from, self.len()?)?;
        let count = copies.len();
        self.reborrow()
            .iter()?
            .zip(copies)
            .try_for_each(|(mut slot, copy)| slot.set_owned(copy))?;
        Ok(count)
    }

    /// Copies up to `most` elements of `from`. All copies are made before any is stored, so that a
    /// failed copy leaves this list unchanged.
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
