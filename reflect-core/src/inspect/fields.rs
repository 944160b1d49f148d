//! A type's fields and variants, by position and by name.

use alloc::vec::Vec;

use crate::error::{Cause, Error, ErrorKind, Op, Snippet};
use crate::table::{Field, PromotedField, Record, Search, Shape, Type, Variant};

impl Record {
    /// The field at this position.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is out of range.
    #[inline]
    pub const fn field(self, index: usize) -> Result<Field, Error> {
        match self.get(index) {
            Some(field) => Ok(field),
            None => {
                Err(self.owner().error(&"field", Cause::Range { index, len: self.num_field() }))
            }
        }
    }

    /// Finds the field with this name in this record or in a struct that it embeds.
    pub(crate) fn promoted(self, op: Op, name: &str) -> Result<PromotedField, Error> {
        let found =
            self.promote(&mut |record, report| record.position(name).into_iter().for_each(report));
        self.search_result(op, found, name)
    }

    pub(crate) fn promoted_matching(
        self,
        matches: &mut dyn FnMut(&str) -> bool,
    ) -> Result<PromotedField, Error> {
        let found = self.promote(&mut |record, report| {
            let matching = record.fields().enumerate().filter(|(_, field)| matches(field.name()));
            matching.for_each(|(index, _)| report(index));
        });
        self.search_result(&"field_by_name_func", found, "")
    }

    fn search_result(
        self,
        op: Op,
        found: Search<PromotedField>,
        name: &str,
    ) -> Result<PromotedField, Error> {
        let variant = self.variant().map_or(0, |variant| variant.index() as u16);
        let cause = match found {
            Search::Found(_, field) => return Ok(field),
            Search::Missing => Cause::NoField(Snippet::new(name), variant),
            Search::Ambiguous => Cause::Ambiguous(Snippet::new(name)),
        };
        Err(self.owner().error(op, cause))
    }
}

impl Variant {
    /// The field at this position.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is out of range.
    pub const fn field(self, index: usize) -> Result<Field, Error> {
        self.record().field(index)
    }
}

impl Type {
    #[inline]
    pub(crate) const fn struct_record(&'static self, op: Op) -> Result<Record, Error> {
        match self.record() {
            Some(record) => Ok(record),
            None => Err(self.wrong_kind(op, "a struct or a tuple")),
        }
    }

    /// The number of fields of a struct or a tuple. Skipped fields do not count.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    #[inline]
    pub const fn num_field(&'static self) -> Result<usize, Error> {
        match self.struct_record(&"num_field") {
            Ok(record) => Ok(record.num_field()),
            Err(error) => Err(error),
        }
    }

    /// The field of a struct or a tuple at this position. Skipped fields do not count.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type, and [`ErrorKind::NotFound`] if `index` is out
    /// of range.
    #[inline]
    pub const fn field(&'static self, index: usize) -> Result<Field, Error> {
        match self.struct_record(&"field") {
            Ok(record) => record.field(index),
            Err(error) => Err(error),
        }
    }

    /// The fields of a struct or a tuple, in declaration order.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn fields(&'static self) -> Result<impl ExactSizeIterator<Item = Field> + Clone, Error> {
        self.struct_record(&"fields").map(Record::fields)
    }

    /// The field with this name, in this struct or in a struct that it embeds. The least deeply
    /// nested match wins.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not a struct or a tuple, [`ErrorKind::NotFound`] if
    /// no field matches, and [`ErrorKind::Ambiguous`] if several match at the same depth.
    pub fn field_by_name(&'static self, name: &str) -> Result<PromotedField, Error> {
        let op = &"field_by_name";
        self.struct_record(op)?.promoted(op, name)
    }

    /// Like [`Type::field_by_name`], for the field whose name satisfies `matches`.
    ///
    /// # Errors
    /// The same as for [`Type::field_by_name`].
    pub fn field_by_name_func(
        &'static self,
        mut matches: impl FnMut(&str) -> bool,
    ) -> Result<PromotedField, Error> {
        self.struct_record(&"field_by_name_func")?.promoted_matching(&mut matches)
    }

    /// Returns a nested field by calling [`Type::field`] with each index in turn. Pointers and
    /// options between the fields are followed.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is empty, and the errors of [`Type::field`].
    pub fn field_by_index(&'static self, index: &[usize]) -> Result<Field, Error> {
        let Some((&first, rest)) = index.split_first() else {
            let empty = Cause::Other(ErrorKind::NotFound, "the index is empty");
            return Err(self.error(&"field_by_index", empty));
        };
        rest.iter().try_fold(self.field(first)?, |field, &next| field.ty().pointee().field(next))
    }

    /// Every field that [`Type::field_by_name`] can find. The fields of an embedded struct come
    /// directly after the field that embeds it.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not a struct or a tuple.
    pub fn visible_fields(&'static self) -> Result<Vec<PromotedField>, Error> {
        let mut visible = Vec::new();
        self.each_embedded(Some(self.struct_record(&"visible_fields")?), &mut |_, record| {
            for field in record.into_iter().flat_map(Record::fields) {
                visible.extend(self.field_by_name(field.name()));
            }
        });
        visible.sort_unstable_by_key(|field| field.route);
        visible.dedup_by_key(|field| field.route);
        Ok(visible)
    }

    const fn num_variant(&'static self, op: Op) -> Result<usize, Error> {
        match self.shape {
            Shape::Enum(table) => Ok(table.variants.len()),
            _ => Err(self.wrong_kind(op, "an enum")),
        }
    }

    /// The variant at this position.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not an enum, and [`ErrorKind::NotFound`] if `index`
    /// is out of range.
    pub const fn variant(&'static self, index: usize) -> Result<Variant, Error> {
        match (self.variant_at(index), self.num_variant(&"variant")) {
            (Some(variant), _) => Ok(variant),
            (_, Ok(len)) => Err(self.error(&"variant", Cause::Range { index, len })),
            (_, Err(error)) => Err(error),
        }
    }

    /// The variants of an enum, in declaration order.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not an enum.
    pub fn variants(
        &'static self,
    ) -> Result<impl ExactSizeIterator<Item = Variant> + Clone, Error> {
        let indices = 0..self.num_variant(&"variants")?;
        Ok(indices.map(|index| self.variant_at(index).expect("the index is in range")))
    }

    /// The variant with this [discriminant](Variant::discriminant).
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not an enum, and [`ErrorKind::NotFound`] if no
    /// variant matches.
    pub fn variant_by_discriminant(&'static self, discriminant: i128) -> Result<Variant, Error> {
        let op = &"variant_by_discriminant";
        self.num_variant(op)?;
        let found = self.variants()?.find(|variant| variant.discriminant() == Some(discriminant));
        found.ok_or_else(|| self.error(op, Cause::NoDiscriminant(discriminant.to_ne_bytes())))
    }

    /// The variant with this name.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not an enum, and [`ErrorKind::NotFound`] if no
    /// variant matches.
    pub fn variant_by_name(&'static self, name: &str) -> Result<Variant, Error> {
        let op = &"variant_by_name";
        self.num_variant(op)?;
        let found = self.variant_position(name).and_then(|index| self.variant_at(index));
        found.ok_or_else(|| self.error(op, Cause::NoVariant(Snippet::new(name))))
    }
}
