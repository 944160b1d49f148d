//! Fields and variants as a table declares them.

use core::fmt;

use super::table::{EnumTable, RawField, RawVariant, Record, Shape};
use super::{Style, Type};
use crate::error::{Cause, Error, Op, Snippet};
use crate::raw::marks;

/// A field of a struct, a tuple or a variant.
#[derive(Clone, Copy)]
pub struct Field {
    pub(crate) owner: &'static Type,
    pub(crate) raw: &'static RawField,
}

impl Field {
    /// The name, without `r#`. A tuple's field has its position in the source as its name.
    #[inline]
    pub const fn name(self) -> &'static str {
        self.owner.text(&self.raw.row)
    }

    /// The field's type.
    #[inline]
    pub const fn ty(self) -> &'static Type {
        self.raw.ty
    }

    /// The distance in bytes from the start of a struct or a tuple. Rust does not tell where a
    /// variant's field lies, so that gives zero.
    #[inline]
    pub const fn offset(self) -> usize {
        self.raw.offset
    }

    /// Whether reflection may set and take the field.
    #[inline]
    pub const fn is_exported(self) -> bool {
        self.raw.row.marks() & marks::UNEXPORTED == 0
    }

    /// Whether the field is marked `embed`.
    #[inline]
    pub const fn is_embedded(self) -> bool {
        self.raw.row.is_embedded()
    }

    /// Whether the field is marked `redact`.
    #[inline]
    pub const fn is_redacted(self) -> bool {
        self.raw.row.marks() & marks::REDACTED != 0
    }

    /// The value of the tag with this key.
    #[inline]
    pub const fn tag(self, key: &str) -> Option<&'static str> {
        self.owner.notes(self.raw.row.notes()).tag(key)
    }

    /// All tags, as keys and values.
    pub const fn tags(self) -> &'static [(&'static str, &'static str)] {
        self.owner.notes(self.raw.row.notes()).tags
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub const fn doc(self) -> &'static str {
        self.owner.notes(self.raw.row.notes()).doc
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.ty())
    }
}

/// A variant of an enum.
#[derive(Clone, Copy)]
pub struct Variant {
    pub(crate) owner: &'static Type,
    pub(crate) table: &'static EnumTable,
    pub(crate) index: usize,
}

impl Variant {
    #[inline]
    const fn raw(self) -> &'static RawVariant {
        &self.table.variants[self.index]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn record(self) -> Record {
        let raw = self.raw();
        let from_first = self.table.fields.split_at(raw.first_field as usize).1;
        Record { fields: from_first.split_at(raw.num_field as usize).0, form: raw.form }
    }

    /// The name, without `r#`.
    #[inline]
    pub const fn name(self) -> &'static str {
        self.owner.text(&self.raw().row)
    }

    /// The position among the variants, as declared.
    #[inline]
    pub const fn index(self) -> usize {
        self.index
    }

    /// The discriminant. An enum has them if no variant has fields, or if it has an integer
    /// `repr`. A `u128` above `i128::MAX` gives `None`.
    pub fn discriminant(self) -> Option<i128> {
        let written = self.table.discriminants?;
        let before = &written[..written.partition_point(|&(index, _)| index <= self.index)];
        let (index, value) = before.last().copied().unwrap_or((0, 0));
        let value = value.wrapping_add((self.index - index) as i128);
        (value >= 0 || !self.table.unsigned).then_some(value)
    }

    pub(crate) fn is_default(self) -> bool {
        self.table.default.is_some_and(|default| usize::from(default) == self.index)
    }

    /// How the variant declares its fields.
    #[inline]
    pub const fn style(self) -> Style {
        self.raw().form.style
    }

    /// Whether a field is marked `skip`, and so missing here.
    #[inline]
    pub const fn has_skipped_fields(self) -> bool {
        self.raw().form.skips
    }

    /// The number of fields.
    #[inline]
    pub const fn num_field(self) -> usize {
        self.raw().num_field as usize
    }

    /// The field at this position.
    pub const fn field(self, index: usize) -> Result<Field, Error> {
        self.record().field(self.owner, index)
    }

    /// The fields, as declared.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field> + Clone {
        self.record().iter(self.owner)
    }

    /// The value of the tag with this key.
    #[inline]
    pub const fn tag(self, key: &str) -> Option<&'static str> {
        self.owner.notes(self.raw().row.notes()).tag(key)
    }

    /// All tags, as keys and values.
    pub const fn tags(self) -> &'static [(&'static str, &'static str)] {
        self.owner.notes(self.raw().row.notes()).tags
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub const fn doc(self) -> &'static str {
        self.owner.notes(self.raw().row.notes()).doc
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.owner, self.name())
    }
}

impl Record {
    const fn field(self, owner: &'static Type, index: usize) -> Result<Field, Error> {
        if index < self.fields.len() {
            Ok(Field { owner, raw: &self.fields[index] })
        } else {
            Err(Error::new(&"field", owner, Cause::Range { index, len: self.fields.len() }))
        }
    }

    pub(crate) fn iter(self, owner: &'static Type) -> impl ExactSizeIterator<Item = Field> + Clone {
        self.fields.iter().map(move |raw| Field { owner, raw })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn position(&self, owner: &Type, name: &str) -> Option<usize> {
        owner.find(self.fields, |field| &field.row, name.as_bytes())
    }
}

impl Type {
    #[inline]
    pub(crate) const fn record(&'static self, op: Op) -> Result<Record, Error> {
        match self.shape {
            Shape::Record(record) => Ok(record),
            _ => Err(self.wrong_kind(op, &"a struct or a tuple")),
        }
    }

    /// The number of fields of a struct or a tuple. Skipped fields do not count.
    #[inline]
    pub const fn num_field(&'static self) -> Result<usize, Error> {
        match self.record(&"num_field") {
            Ok(record) => Ok(record.fields.len()),
            Err(error) => Err(error),
        }
    }

    /// The field at this position, counting those that are not skipped.
    #[inline]
    pub const fn field(&'static self, index: usize) -> Result<Field, Error> {
        match self.record(&"field") {
            Ok(record) => record.field(self, index),
            Err(error) => Err(error),
        }
    }

    /// The fields of a struct or a tuple, as declared.
    pub fn fields(&'static self) -> Result<impl ExactSizeIterator<Item = Field> + Clone, Error> {
        Ok(self.record(&"fields")?.iter(self))
    }

    /// How a struct or a tuple declares its fields.
    #[inline]
    pub const fn style(&self) -> Option<Style> {
        match &self.shape {
            Shape::Record(record) => Some(record.form.style),
            _ => None,
        }
    }

    /// Whether a struct has a field that is marked `skip`, and so missing from the table.
    #[inline]
    pub const fn has_skipped_fields(&self) -> bool {
        matches!(&self.shape, Shape::Record(record) if record.form.skips)
    }

    const fn enum_table(&'static self, op: Op) -> Result<&'static EnumTable, Error> {
        match self.shape {
            Shape::Enum(table) => Ok(table),
            _ => Err(self.wrong_kind(op, &"an enum")),
        }
    }

    /// The variant at this position.
    pub const fn variant(&'static self, index: usize) -> Result<Variant, Error> {
        match self.enum_table(&"variant") {
            Ok(table) if index < table.variants.len() => Ok(Variant { owner: self, table, index }),
            Ok(table) => {
                Err(Error::new(&"variant", self, Cause::Range { index, len: table.variants.len() }))
            }
            Err(error) => Err(error),
        }
    }

    /// The variants of an enum, as declared.
    pub fn variants(
        &'static self,
    ) -> Result<impl ExactSizeIterator<Item = Variant> + Clone, Error> {
        let table = self.enum_table(&"variants")?;
        Ok((0..table.variants.len()).map(move |index| Variant { owner: self, table, index }))
    }

    /// The variant with this name.
    pub fn variant_by_name(&'static self, name: &str) -> Result<Variant, Error> {
        let op = &"variant_by_name";
        let table = self.enum_table(op)?;
        match self.find(table.variants, |variant| &variant.row, name.as_bytes()) {
            Some(index) => Ok(Variant { owner: self, table, index }),
            None => Err(Error::new(op, self, Cause::NoVariant(Snippet::new(name)))),
        }
    }
}
