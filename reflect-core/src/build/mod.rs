//! Building values: from their parts, from nothing and from text.

mod assemble;
mod parse;
mod zero;

pub(crate) use assemble::Collector;
pub(crate) use parse::variants_named;

use crate::error::Error;
use crate::ptr::Builder;
use crate::table::{Variant, marks};
use crate::value::Value;

/// A value that is built from nothing nests no deeper than its type, unless that is a `Box` of itself.
const MAX_DEPTH: usize = 128;

impl Value<'_> {
    /// The right to build values of this one's type. The value must be exported, and the handle
    /// not borrowed.
    pub fn builder(self) -> Result<Builder, Error> {
        self.0.site().deny(&"builder", marks::PRIVATE | marks::BORROWED)?;
        self.0.builder(&"builder")
    }
}

impl Builder {
    /// The builder for an exported field of a struct or a tuple.
    pub fn field(self, index: usize) -> Result<Builder, Error> {
        self.part(&"field", self.ty().struct_record(&"field")?, index)
    }

    /// The builder for a field of the named variant.
    pub fn variant_field(self, variant: &str, index: usize) -> Result<Builder, Error> {
        self.part(&"variant_field", self.variant(variant)?.record(), index)
    }

    fn variant(self, name: &str) -> Result<Variant, Error> {
        self.ty().variant_by_name(name).map_err(|error| error.marked(self.site().mark))
    }

    /// The builder for what lies behind any pointers and options.
    #[cfg(feature = "serde")]
    pub(crate) fn pointee(self) -> Result<Builder, Error> {
        if self.ty().pointee() == self.ty() { Ok(self) } else { self.elem()?.pointee() }
    }

    /// The builder for the elements of a list or a set, or of the slice that a pointer holds.
    pub(crate) fn element(self) -> Result<Builder, Error> {
        if self.ty().unsized_target() == self.ty() { self.elem() } else { self.elem()?.elem() }
    }
}
