//! The step into a field of a struct, a tuple or the active variant, and the names of fields.

use alloc::string::String;

use super::scalar::scalar_eq;
use super::{Mark, Place, Ptr, marks};
use crate::error::{Error, Op};
use crate::types::names::Row;
use crate::types::table::{EnumTable, RawField, Record, Shape};
use crate::{Field, Kind, Type, Variant};

/// A place that has fields.
#[derive(Clone, Copy)]
pub(crate) struct RecordPlace<'a> {
    base: Place<'a>,
    fields: &'static [RawField],
    /// In an enum, the table and where the active variant's fields start in it.
    within: Option<(&'static EnumTable, u32)>,
}

impl<'a> Place<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn variant(&self, op: Op) -> Result<Variant, Error> {
        let Shape::Enum(table) = self.ty.shape else { return Err(self.wrong_kind(op, &"an enum")) };
        // SAFETY: T1 and P1: the function is for this type, and the value is live.
        let (index, _) = unsafe { (table.locate)(self.aligned(op)?.as_ptr(), 0) };
        Ok(Variant { owner: self.ty, table, index })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn struct_fields(self) -> Option<(RecordPlace<'a>, &'static Record)> {
        let Shape::Record(record) = &self.ty.shape else { return None };
        Some((RecordPlace { base: self, fields: record.fields, within: None }, record))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn variant_fields(self, op: Op) -> Result<(RecordPlace<'a>, Variant), Error> {
        let variant = self.variant(op)?;
        let within = Some((variant.table, variant.table.variants[variant.index].first_field));
        Ok((RecordPlace { base: self, fields: variant.record().fields, within }, variant))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record(self, op: Op) -> Result<(RecordPlace<'a>, Record), Error> {
        match (self.struct_fields(), &self.ty.shape) {
            (Some((fields, record)), _) => Ok((fields, *record)),
            (None, Shape::Enum(_)) => {
                core::hint::cold_path();
                self.variant_fields(op).map(|(fields, v)| (fields, v.record()))
            }
            _ => Err(self.wrong_kind(op, &"a struct, a tuple or an enum")),
        }
    }

    /// Several steps into struct fields at once, if the shortcut starts from this type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(self, shortcut: &Shortcut) -> Option<Place<'a>> {
        // A field marked `opaque` has the same identity, and no fields.
        (self.ty == shortcut.from && self.ty.kind == shortcut.from.kind).then(|| {
            // SAFETY: T2: the offset is a sum of nested fields' offsets in this very type, and the
            // marks are those that each step would add.
            unsafe {
                let ptr = Ptr::thin(self.ptr.addr.add(shortcut.offset));
                Place::new(ptr, shortcut.to, self.mark.then(shortcut.mark))
            }
        })
    }
}

impl<'a> RecordPlace<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn base(&self) -> Place<'a> {
        self.base
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field(&self, index: usize) -> Option<Field> {
        self.fields.get(index).map(|raw| Field { owner: self.base.ty, raw })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, index: usize) -> Option<(Field, Place<'a>)> {
        let (base, field) = (&self.base, self.field(index)?);
        // SAFETY: T2: the field lies at its offset, or where `locate` says for the variant that was
        // found active and cannot change during `'a`; `variant` checked the alignment. The field's
        // marks include `UNALIGNED` where it is.
        let place = unsafe {
            let (addr, first) = match self.within {
                None => (base.ptr.addr.add(field.raw.offset), 0),
                Some((table, first)) => {
                    (base.rebase((table.locate)(base.ptr.addr.as_ptr(), index).1), first as usize)
                }
            };
            let mark = base.mark.entering(base.ty, first + index, field.raw.row.marks());
            Place::new(Ptr::thin(addr), field.raw.ty, mark)
        };
        Some((field, place))
    }

    /// Passes the fields from `index` on that are equal scalars or strings in two structs of one
    /// table. It gives the index of the first other field, or `None` at one that differs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip_equal(&self, other: &RecordPlace<'_>, mut index: usize) -> Option<usize> {
        let is_aligned = !self.base.mark.with(other.base.mark.bits()).has(marks::UNALIGNED);
        if self.within.or(other.within).is_some()
            || !core::ptr::eq(self.fields, other.fields)
            || !is_aligned
        {
            return Some(index);
        }
        while let Some(field) = self.fields.get(index) {
            // SAFETY: T2 and T4: both structs have this row, and a field of the string kind is a `String`.
            let equal = unsafe {
                let (a, b) =
                    (self.base.ptr.addr.add(field.offset), other.base.ptr.addr.add(field.offset));
                match field.ty.kind {
                    Kind::String if field.row.marks() & marks::UNALIGNED == 0 => {
                        a.cast::<String>().as_ref() == b.cast::<String>().as_ref()
                    }
                    kind => match scalar_eq(kind, a, b) {
                        Some(equal) => equal,
                        None => break,
                    },
                }
            };
            index = equal.then_some(index + 1)?;
        }
        Some(index)
    }
}

/// A chain of struct fields, worked out from the tables alone.
#[derive(Clone, Copy)]
pub(crate) struct Shortcut {
    from: &'static Type,
    to: &'static Type,
    offset: usize,
    mark: Mark,
}

impl Shortcut {
    pub fn new(from: &'static Type) -> Shortcut {
        Shortcut { from, to: from, offset: 0, mark: Mark::NONE }
    }

    pub fn then(self, name: &str) -> Option<Shortcut> {
        let Shape::Record(record) = self.to.shape else { return None };
        let index = record.position(self.to, name)?;
        let field = &record.fields[index];
        let mark = self.mark.entering(self.to, index, field.row.marks());
        Some(Shortcut { from: self.from, to: field.ty, offset: self.offset + field.offset, mark })
    }
}

impl Type {
    /// `row` is one of this type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn text(&self, row: &Row) -> &'static str {
        debug_assert!(row.start() + row.len() <= self.names.len());
        // SAFETY: T3: each row's span is a whole name within its type's block.
        unsafe {
            let start = self.names.as_ptr().add(row.start());
            str::from_utf8_unchecked(core::slice::from_raw_parts(start, row.len()))
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn own_name(&self) -> &'static str {
        self.text(&Row::new(0, self.name_len as usize, 0, 0))
    }
}
