//! Fields and variants as a table declares them. Each is made only here, from its own type's rows.

use core::fmt;

use super::{EnumTable, Shape, Style, Type, marks};

/// The name and attributes of a field or a variant.
#[derive(Clone, Copy)]
pub struct Row {
    /// Where the name starts in its type's block of names. A span costs no relocation.
    pub start: u32,
    /// The length of the name.
    pub len: u16,
    /// A hash table of the names. In row `i`, the high half links to the first row in bucket `i`, and the
    /// low half to the next row in its own bucket. A link is an index plus one, or zero.
    pub links: u32,
    /// The number of its tags and doc comment, or zero.
    pub notes: u16,
    /// What a handle gains by stepping into this field.
    pub marks: u16,
}

/// A field's entry in a table.
#[derive(Clone, Copy)]
pub struct RawField {
    /// The field's table.
    pub ty: &'static Type,
    /// Zero in a variant, whose fields are found by [`EnumTable::locate`].
    pub offset: usize,
    /// Its name and attributes.
    pub row: Row,
}

/// The entry of a struct, a tuple or a variant.
#[derive(Clone, Copy)]
pub struct RawRecord {
    /// Its name and attributes.
    pub row: Row,
    /// The fields that are not skipped.
    pub fields: &'static [RawField],
    /// How many fields the variants before it have.
    pub first: u16,
    /// How it was declared.
    pub form: Form,
}

/// How a record was declared.
#[derive(Clone, Copy)]
pub struct Form {
    /// Braces, parentheses or neither.
    pub style: Style,
    /// Whether a field is missing from the table.
    pub skips: bool,
    /// Whether anyone may build it from its fields.
    pub buildable: bool,
}

/// A field of a struct, a tuple or a variant.
#[derive(Clone, Copy)]
pub struct Field {
    pub(super) owner: &'static Type,
    pub(super) raw: &'static RawField,
}

/// How a struct, a tuple or a variant is declared.
#[derive(Clone, Copy)]
pub struct Record {
    pub(super) owner: &'static Type,
    pub(super) raw: &'static RawRecord,
}

/// A record's fields, for a loop that should not read their number from the table again.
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
    /// The name, without `r#`. A tuple's field has its position in the source as its name.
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

    /// The distance in bytes from the start of a struct or a tuple. Rust does not tell where a
    /// variant's field lies, so that gives zero.
    #[inline]
    pub const fn offset(self) -> usize {
        self.raw.offset
    }

    /// Whether reflection may set and take the field.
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

    /// All tags, as keys and values.
    pub const fn tags(self) -> &'static [(&'static str, &'static str)] {
        self.owner.notes(self.raw.row.notes).tags
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub const fn doc(self) -> &'static str {
        self.owner.notes(self.raw.row.notes).doc
    }
}

impl Record {
    /// The name of the variant, or else of the type. A tuple has none.
    #[inline(always)]
    pub const fn name(self) -> &'static str {
        self.owner.text(&self.raw.row)
    }

    /// How the fields are declared.
    #[inline(always)]
    pub const fn style(self) -> Style {
        self.raw.form.style
    }

    /// Whether a field is marked `skip`, and so missing here.
    #[inline(always)]
    pub const fn has_skipped_fields(self) -> bool {
        self.raw.form.skips
    }

    /// The number of fields.
    #[inline(always)]
    pub const fn num_field(self) -> usize {
        self.raw.fields.len()
    }

    /// The fields, as declared.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field> + Clone {
        self.raw.fields.iter().map(move |raw| Field { owner: self.owner, raw })
    }

    /// The variant, if this is one.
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

    /// The index must be in range.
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

    /// For two records of one type, whether they are the same variant with the same fields. A type
    /// that is described from outside may have tables that differ in this.
    #[inline]
    pub(crate) fn lists_the_same(self, other: Record) -> bool {
        let is_same = |a: &str, b: &str| super::same(a.as_bytes(), b.as_bytes());
        (self.owner.kind != super::Kind::Enum || is_same(self.name(), other.name()))
            && self.num_field() == other.num_field()
            && self.fields().zip(other.fields()).all(|(a, b)| is_same(a.name(), b.name()))
    }

    /// Whether the two are of one type, and list the same.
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

    /// How the variant declares its fields.
    #[inline]
    pub const fn style(self) -> Style {
        self.record.style()
    }

    /// Whether a field is marked `skip`, and so missing here.
    #[inline]
    pub const fn has_skipped_fields(self) -> bool {
        self.record.has_skipped_fields()
    }

    /// The number of fields.
    #[inline]
    pub const fn num_field(self) -> usize {
        self.record.num_field()
    }

    /// The fields, as declared.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field> + Clone {
        self.record.fields()
    }

    /// The value of the tag with this key.
    #[inline]
    pub const fn tag(self, key: &str) -> Option<&'static str> {
        self.record.owner.notes(self.record.raw.row.notes).tag(key)
    }

    /// All tags, as keys and values.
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
    /// The one record of a struct or a tuple.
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

    /// Whether this is a struct or an enum of which every value can be built from its fields.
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

    /// That record, or those of an enum's variants.
    pub(crate) fn records(&'static self) -> impl ExactSizeIterator<Item = Record> + Clone {
        let records = match &self.shape {
            Shape::Record(raw) => core::slice::from_ref(raw),
            Shape::Enum(table) => table.variants,
            _ => &[],
        };
        records.iter().map(move |raw| Record { owner: self, raw })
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
