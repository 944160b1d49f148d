//! The fields and variants that a table lists.
//!
//! A *record* is anything with fields: a struct, a tuple or an enum variant. A *row* holds the name
//! and attributes of one field or record. The `Raw` types are the stored data. `Field`, `Record`
//! and `Variant` pair that data with the type that owns it. Only `table/` makes such pairs, because
//! a row's name is valid only in its own type's string of names.

use core::fmt;

use super::{EnumTable, Shape, Style, Type, marks};

/// The name and attributes of a field or a variant.
#[derive(Clone, Copy)]
pub struct Row {
    /// The offset of the name in `Type::names`. Unlike a `&str`, an offset needs no relocation when
    /// the program is loaded.
    pub start: u32,
    /// The length of the name.
    pub len: u16,
    /// This row's share of a chained hash table of names. In row `i`, the high 16 bits link to the
    /// first row in bucket `i`, and the low 16 bits to the next row in this row's own bucket. A
    /// link is an index plus one, or zero for no row.
    pub links: u32,
    /// The position of the tags and doc comment in `Extras::notes`, counted from one, or zero.
    pub notes: u16,
    /// The marks that a handle gains when it steps into this field.
    pub marks: u16,
}

/// A field's entry in a table.
#[derive(Clone, Copy)]
pub struct RawField {
    /// The field's table.
    pub ty: &'static Type,
    /// The offset in bytes. It is zero in a variant, whose fields [`EnumTable::locate`] finds.
    pub offset: usize,
    /// The field's name and attributes.
    pub row: Row,
}

/// The entry of a struct, a tuple or a variant.
#[derive(Clone, Copy)]
pub struct RawRecord {
    /// The record's name and attributes.
    pub row: Row,
    /// The fields that are not skipped.
    pub fields: &'static [RawField],
    /// The total number of fields in all earlier variants.
    pub first: u16,
    /// How the record was declared.
    pub form: Form,
}

/// How a record was declared.
#[derive(Clone, Copy)]
pub struct Form {
    /// Braces, parentheses or neither.
    pub style: Style,
    /// Whether a field is marked `skip`, and so is missing from the table.
    pub skips: bool,
    /// Whether reflection may build the record from its fields.
    pub buildable: bool,
}

/// A field of a struct, a tuple or a variant.
#[derive(Clone, Copy)]
pub struct Field {
    pub(super) owner: &'static Type,
    pub(super) raw: &'static RawField,
}

/// The declaration of a struct, a tuple or an enum variant: its name, style and fields.
#[derive(Clone, Copy)]
pub struct Record {
    pub(super) owner: &'static Type,
    pub(super) raw: &'static RawRecord,
}

/// A record's fields as a slice, so that a loop need not reload their number from the table.
#[derive(Clone, Copy)]
pub(crate) struct FieldList {
    owner: &'static Type,
    raw: &'static [RawField],
}

impl FieldList {
    #[inline(always)]
    pub const fn get(&self, index: usize) -> Option<Field> {
        if index < self.raw.len() {
            Some(Field { owner: self.owner, raw: &self.raw[index] })
        } else {
            None
        }
    }
}

/// A variant of an enum.
#[derive(Clone, Copy)]
pub struct Variant {
    pub(super) record: Record,
    pub(super) table: &'static EnumTable,
    pub(super) index: usize,
}

impl Field {
    /// The name, without `r#`. A tuple field is named by its position in the source, such as `"0"`.
    #[inline(always)]
    pub const fn name(self) -> &'static str {
        self.owner.text(&self.raw.row)
    }

    #[inline(always)]
    pub(crate) const fn owner(self) -> &'static Type {
        self.owner
    }

    #[inline(always)]
    pub(crate) const fn raw(self) -> &'static RawField {
        self.raw
    }

    #[inline(always)]
    pub(crate) const fn marks(self) -> u16 {
        self.raw.row.marks
    }

    /// The field's type.
    #[inline]
    pub const fn ty(self) -> &'static Type {
        self.raw.ty
    }

    /// The offset in bytes from the start of a struct or a tuple. It is zero for a variant's field,
    /// because stable Rust has no `offset_of!` for enums.
    #[inline]
    pub const fn offset(self) -> usize {
        self.raw.offset
    }

    /// Whether the field is `pub` or marked `export`, which lets reflection set and take it.
    #[inline]
    pub const fn is_exported(self) -> bool {
        self.raw.row.marks & marks::UNEXPORTED == 0
    }

    /// Whether the field is marked `embed`.
    #[inline]
    pub const fn is_embedded(self) -> bool {
        self.raw.row.marks & marks::EMBEDDED != 0
    }

    /// Whether the field is marked `redact`.
    #[inline]
    pub const fn is_redacted(self) -> bool {
        self.raw.row.marks & marks::REDACTED != 0
    }

    /// The value of the tag with this key.
    #[inline]
    pub const fn tag(self, key: &str) -> Option<&'static str> {
        self.owner.notes(self.raw.row.notes).tag(key)
    }

    /// All tags, as pairs of a key and a value.
    pub const fn tags(self) -> &'static [(&'static str, &'static str)] {
        self.owner.notes(self.raw.row.notes).tags
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub const fn doc(self) -> &'static str {
        self.owner.notes(self.raw.row.notes).doc
    }
}

impl Record {
    /// The name of the variant or the struct. It is empty for a tuple.
    #[inline(always)]
    pub const fn name(self) -> &'static str {
        self.owner.text(&self.raw.row)
    }

    /// How the fields are declared.
    #[inline(always)]
    pub const fn style(self) -> Style {
        self.raw.form.style
    }

    /// Whether any field is marked `skip`. Such a field is not listed by [`fields`](Self::fields).
    #[inline(always)]
    pub const fn has_skipped_fields(self) -> bool {
        self.raw.form.skips
    }

    /// The number of fields.
    #[inline(always)]
    pub const fn num_field(self) -> usize {
        self.raw.fields.len()
    }

    /// The fields, in declaration order.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field> + Clone {
        self.raw.fields.iter().map(move |raw| Field { owner: self.owner, raw })
    }

    /// Returns this record as a [`Variant`], or `None` for a struct or a tuple.
    #[inline]
    pub fn variant(self) -> Option<Variant> {
        let Shape::Enum(table) = self.owner.shape else { return None };
        Some(Variant { record: self, table, index: table.variants.element_offset(self.raw)? })
    }

    #[inline(always)]
    pub(crate) const fn owner(self) -> &'static Type {
        self.owner
    }

    #[inline(always)]
    pub(crate) const fn raw(self) -> &'static RawRecord {
        self.raw
    }

    /// Returns the field at `index`, and panics if there is none.
    #[inline(always)]
    pub(crate) const fn at(self, index: usize) -> Field {
        Field { owner: self.owner, raw: &self.raw.fields[index] }
    }

    #[inline(always)]
    pub(crate) const fn list(self) -> FieldList {
        FieldList { owner: self.owner, raw: self.raw.fields }
    }

    #[inline]
    pub(crate) const fn get(self, index: usize) -> Option<Field> {
        self.list().get(index)
    }

    #[inline]
    pub(crate) fn position(self, name: &str) -> Option<usize> {
        self.owner.find(self.raw.fields, |field| &field.row, name)
    }

    /// Whether two records of one type are the same variant and list the same field names. They may
    /// differ even for a struct, because a type can have several `remote` descriptions.
    #[inline]
    pub(crate) fn lists_the_same(self, other: Record) -> bool {
        let is_same = |a: &str, b: &str| super::same(a.as_bytes(), b.as_bytes());
        (self.owner.kind != super::Kind::Enum || is_same(self.name(), other.name()))
            && self.num_field() == other.num_field()
            && self.fields().zip(other.fields()).all(|(a, b)| is_same(a.name(), b.name()))
    }

    /// Whether both records are the same variant of the same type, and list the same fields.
    pub(crate) fn is_same(self, other: Record) -> bool {
        self.owner == other.owner
            && (core::ptr::eq(self.raw, other.raw) || self.lists_the_same(other))
    }

    /// Whether this is a tuple struct or a tuple variant with one field.
    pub(crate) fn is_newtype(self) -> bool {
        self.style() == Style::Tuple && self.num_field() == 1 && !self.has_skipped_fields()
    }
}

impl Variant {
    /// The name, without `r#`.
    #[inline]
    pub const fn name(self) -> &'static str {
        self.record.name()
    }

    /// The position among the enum's variants, in declaration order.
    #[inline]
    pub const fn index(self) -> usize {
        self.index
    }

    /// The discriminant. Returns `None` if the enum has fields but no integer `repr`, or if the
    /// discriminant is a `u128` above `i128::MAX`.
    pub fn discriminant(self) -> Option<i128> {
        let written = self.table.discriminants?;
        let before = &written[..written.partition_point(|&(index, _)| index <= self.index)];
        let (index, value) = before.last().copied().unwrap_or((0, 0));
        let value = value.wrapping_add((self.index - index) as i128);
        (value >= 0 || !self.table.unsigned).then_some(value)
    }

    /// How the variant declares its fields.
    #[inline]
    pub const fn style(self) -> Style {
        self.record.style()
    }

    /// Whether any field is marked `skip`. Such a field is not listed by [`fields`](Self::fields).
    #[inline]
    pub const fn has_skipped_fields(self) -> bool {
        self.record.has_skipped_fields()
    }

    /// The number of fields.
    #[inline]
    pub const fn num_field(self) -> usize {
        self.record.num_field()
    }

    /// The fields, in declaration order.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field> + Clone {
        self.record.fields()
    }

    /// The value of the tag with this key.
    #[inline]
    pub const fn tag(self, key: &str) -> Option<&'static str> {
        self.record.owner.notes(self.record.raw.row.notes).tag(key)
    }

    /// All tags, as pairs of a key and a value.
    pub const fn tags(self) -> &'static [(&'static str, &'static str)] {
        self.record.owner.notes(self.record.raw.row.notes).tags
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub const fn doc(self) -> &'static str {
        self.record.owner.notes(self.record.raw.row.notes).doc
    }

    #[inline(always)]
    pub(crate) const fn record(self) -> Record {
        self.record
    }

    pub(crate) fn is_default(self) -> bool {
        self.table.default.is_some_and(|default| usize::from(default) == self.index)
    }
}

impl Type {
    /// Returns the record of a struct or a tuple, or `None` for any other type.
    #[inline(always)]
    pub(crate) const fn record(&'static self) -> Option<Record> {
        match &self.shape {
            Shape::Record(raw) => Some(Record { owner: self, raw }),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) const fn variant_at(&'static self, index: usize) -> Option<Variant> {
        match self.shape {
            Shape::Enum(table) if index < table.variants.len() => Some(Variant {
                record: Record { owner: self, raw: &table.variants[index] },
                table,
                index,
            }),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) const fn record_at(&'static self, index: usize) -> Option<Record> {
        match self.shape {
            Shape::Enum(table) if index < table.variants.len() => {
                Some(Record { owner: self, raw: &table.variants[index] })
            }
            _ => None,
        }
    }

    /// Whether this is a struct, a tuple or an enum whose records can all be built from their
    /// fields.
    pub(crate) const fn is_buildable(&self) -> bool {
        let mut records = match &self.shape {
            Shape::Record(raw) => core::slice::from_ref(raw),
            Shape::Enum(table) => table.variants,
            _ => return false,
        };
        while let [first, rest @ ..] = records
            && first.form.buildable
        {
            records = rest;
        }
        records.is_empty()
    }

    /// Returns the single record of a struct or a tuple, or one record for each variant of an enum.
    pub(crate) fn records(&'static self) -> impl ExactSizeIterator<Item = Record> + Clone {
        let records = match &self.shape {
            Shape::Record(raw) => core::slice::from_ref(raw),
            Shape::Enum(table) => table.variants,
            _ => &[],
        };
        records.iter().map(move |raw| Record { owner: self, raw })
    }

    /// How a struct or a tuple declares its fields. Returns `None` for any other type.
    #[inline]
    pub const fn style(&self) -> Option<Style> {
        match &self.shape {
            Shape::Record(record) => Some(record.form.style),
            _ => None,
        }
    }

    /// Whether this is a struct with a field that is marked `skip`, which the table does not list.
    #[inline]
    pub const fn has_skipped_fields(&self) -> bool {
        matches!(&self.shape, Shape::Record(record) if record.form.skips)
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.ty())
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.fmt(f)?;
        self.variant().map_or(Ok(()), |variant| write!(f, "::{}", variant.name()))
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.record.fmt(f)
    }
}
