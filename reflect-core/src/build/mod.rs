//! Building new values with a [`Builder`]: from their parts, as zero values, and from text.

mod assemble;
mod parse;
mod zero;

pub(crate) use assemble::Collector;
pub(crate) use parse::variants_named;
pub(crate) use zero::Filler;

use crate::error::Error;
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::ptr::Builder;
use crate::table::{Variant, marks};
use crate::value::Value;

/// Limits the recursion of `zero` and `parse`. They recurse on the type, so in practice only a type
/// that contains a `Box` of itself reaches the limit.
const MAX_DEPTH: usize = 128;

impl Value<'_> {
    /// Returns a [`Builder`] for new values of this value's type.
    ///
    /// # Errors
    /// [`ErrorKind::Unexported`] if the value is not exported, and [`ErrorKind::Borrowed`] if the
    /// handle is borrowed.
    pub fn builder(self) -> Result<Builder, Error> {
        self.0.site().deny(&"builder", marks::PRIVATE | marks::BORROWED)?;
        self.0.builder(&"builder")
    }
}

impl Builder {
    /// The builder for an exported field of a struct or a tuple.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type, [`ErrorKind::NotFound`] if `index` is out of
    /// range, and [`ErrorKind::Unexported`] if the field is not exported.
    pub fn field(self, index: usize) -> Result<Builder, Error> {
        self.part(&"field", self.ty().struct_record(&"field")?, index)
    }

    /// The builder for a field of the named variant.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not an enum, [`ErrorKind::NotFound`] if there is no
    /// such variant or field, and [`ErrorKind::Unexported`] if the field is not exported.
    pub fn variant_field(self, variant: &str, index: usize) -> Result<Builder, Error> {
        self.part(&"variant_field", self.variant(variant)?.record(), index)
    }

    fn variant(self, name: &str) -> Result<Variant, Error> {
        self.ty().variant_by_name(name).map_err(|error| error.marked(self.site().mark))
    }

    /// The builder for the type that remains after removing any pointers and options around it.
    #[cfg(feature = "serde")]
    pub(crate) fn pointee(self) -> Result<Builder, Error> {
        if self.ty().pointee() == self.ty() { Ok(self) } else { self.elem()?.pointee() }
    }

    /// The builder for the elements of a list or a set, or of the slice that a pointer holds.
    pub(crate) fn element(self) -> Result<Builder, Error> {
        if self.ty().unsized_target() == self.ty() { self.elem() } else { self.elem()?.elem() }
    }
}
