//! Writing a value in serde's data model.

use core::fmt::Display;

use serde::ser::{
    Error as _, SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant,
    SerializeTuple, SerializeTupleStruct, SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::Codec;
use super::slots::{Flattened, Flattener};
use super::trail::{Step, Trail};
use crate::raw::{RecordPlace, marks};
use crate::types::table::Record;
use crate::{CellKind, ErrorKind, Kind, PointerKind, Style, Value, Variant, View};

pub(super) struct Root<'a> {
    pub codec: Codec,
    pub value: Value<'a>,
}

impl Serialize for Root<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.value.place().deny(&"serialize", marks::UNEXPORTED).map_err(S::Error::custom)?;
        if self.value.is_redacted() {
            return Err(S::Error::custom("the value is `redact`, so it is never written"));
        }
        let writer = Writer { codec: self.codec, flattener: Flattener::default() };
        Node { writer: &writer, value: self.value, trail: Trail::ROOT }.serialize(to)
    }
}

struct Writer {
    codec: Codec,
    flattener: Flattener,
}

struct Node<'a> {
    writer: &'a Writer,
    value: Value<'a>,
    trail: Trail<'a>,
}

impl Serialize for Node<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // What a format cannot leave out, such as a newtype's content, is written as nothing.
        if self.value.is_redacted() {
            return to.serialize_none();
        }
        let kind = self.value.kind();
        match self.value.scalar() {
            View::Int(number) => match kind {
                Kind::I8 => to.serialize_i8(number as i8),
                Kind::I16 => to.serialize_i16(number as i16),
                Kind::I32 => to.serialize_i32(number as i32),
                _ => to.serialize_i64(number),
            },
            View::Uint(number) => match kind {
                Kind::U8 => to.serialize_u8(number as u8),
                Kind::U16 => to.serialize_u16(number as u16),
                Kind::U32 => to.serialize_u32(number as u32),
                _ => to.serialize_u64(number),
            },
            View::Int128(number) => to.serialize_i128(number),
            View::Uint128(number) => to.serialize_u128(number),
            View::F32(number) => to.serialize_f32(number),
            View::F64(number) => to.serialize_f64(number),
            View::Complex64(parts) => parts.serialize(to),
            View::Complex128(parts) => parts.serialize(to),
            View::Bool(value) => to.serialize_bool(value),
            View::Char(value) => to.serialize_char(value),
            _ => match self.value.place().str(&"") {
                Ok(text) => to.serialize_str(text),
                Err(_) => self.composite(to),
            },
        }
    }
}

impl<'a> Node<'a> {
    #[inline(always)]
    fn child<'c>(&'c self, value: Value<'c>, step: Step<'c>) -> Node<'c> {
        Node { writer: self.writer, value, trail: self.trail.then(step) }
    }

    /// The content of a pointer, an option or a cell, which is no level of nesting.
    fn content<'c>(&'c self, value: Value<'c>) -> Node<'c> {
        // Only interfaces can form a loop with nothing else in it.
        if self.value.kind() == Kind::Interface {
            self.child(value, Step::Silent)
        } else {
            Node { value, ..*self }
        }
    }

    #[cold]
    fn fail<E: serde::ser::Error>(&self, cause: impl Display) -> E {
        E::custom(self.trail.error(&cause))
    }

    #[inline(never)]
    fn composite<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.trail.is_too_deep() {
            return Err(S::Error::custom(self.trail.too_deep()));
        }
        match self.value.view() {
            View::Struct(fields) => self.record(to, fields.record(), None),
            View::Enum(variant, fields) => self.record(to, fields.record(), Some(variant)),
            View::Option(None) => to.serialize_none(),
            View::Option(Some(payload)) => to.serialize_some(&self.content(payload)),
            View::Pointer(target) => self.content(target).serialize(to),
            View::List(elements) if self.value.kind() == Kind::Array => {
                let mut tuple = to.serialize_tuple(elements.len())?;
                elements.enumerate().try_for_each(|(at, element)| {
                    tuple.serialize_element(&self.child(element, Step::Index(at)))
                })?;
                tuple.end()
            }
            View::List(elements) => self.sequence(to, elements.len(), elements),
            View::Set(entries) => {
                self.sequence(to, entries.len(), entries.iter().map(|(key, _)| key))
            }
            View::Map(entries) => self.map(to, entries),
            View::Guarded => self.guarded(to),
            _ => match self.value.place().own_serialize() {
                Some(own) => own.serialize(to),
                None => Err(self.fail(format_args!(
                    "`{}` neither reflects nor has `Serialize`; tag its field `-`",
                    self.value.ty()
                ))),
            },
        }
    }

    fn sequence<S: Serializer>(
        &self,
        to: S,
        len: usize,
        elements: impl Iterator<Item = Value<'a>>,
    ) -> Result<S::Ok, S::Error> {
        let mut sequence = to.serialize_seq(Some(len))?;
        for (at, element) in elements.enumerate() {
            sequence.serialize_element(&self.child(element, Step::Index(at)))?;
        }
        sequence.end()
    }

    fn map<S: Serializer>(&self, to: S, entries: crate::Entries<'a>) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(entries.len()))?;
        for (key, value) in entries.iter() {
            map.serialize_entry(
                &self.child(key, Step::Silent),
                &self.child(value, Step::Key(&key)),
            )?;
        }
        map.end()
    }

    fn guarded<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (ty, aligned) = (self.value.ty(), self.value.can_addr());
        let optional = aligned
            && (ty.pointer_kind() == Some(PointerKind::Weak)
                || ty.cell_kind() == Some(CellKind::Once));
        match self.value.borrow() {
            Ok(guard) if optional => to.serialize_some(&self.content(guard.value())),
            Ok(guard) => self.content(guard.value()).serialize(to),
            Err(error) if error.kind() == ErrorKind::Nil => to.serialize_none(),
            Err(error) => Err(self.fail(format_args!("{}, or is part of a cycle", error.cause()))),
        }
    }

    /// Visits each slot, with its value if that is written.
    #[inline(always)]
    fn each_slot<E>(
        &self,
        fields: &RecordPlace<'a>,
        flattened: Option<&[Flattened]>,
        mut visit: impl FnMut(&'static str, Option<Value<'a>>) -> Result<(), E>,
    ) -> Result<(), E> {
        for index in 0..flattened.map_or(fields.len(), <[_]>::len) {
            let found = match flattened {
                None => fields
                    .get(index)
                    .and_then(|(field, place)| Some((self.writer.codec.slot(field)?, place))),
                Some(flattened) => {
                    let Flattened { slot, route } = &flattened[index];
                    fields
                        .base()
                        .field_by_index(&"", &mut route.iter().copied())
                        .ok()
                        .map(|place| (*slot, place))
                }
            };
            if let Some((slot, place)) = found {
                visit(
                    slot.name,
                    Some(Value::below(place)).filter(|&value| slot.is_written(value)),
                )?;
            }
        }
        Ok(())
    }

    fn record<S: Serializer>(
        &self,
        to: S,
        fields: RecordPlace<'a>,
        variant: Option<Variant>,
    ) -> Result<S::Ok, S::Error> {
        let (ty, Writer { codec, flattener }) = (self.value.ty(), self.writer);
        let record: Record = variant
            .map_or_else(|| ty.record(&"serialize"), |v| Ok(v.record()))
            .map_err(|e| self.fail(e))?;
        let flattened = flattener.flatten(codec, ty, record).map_err(|cause| self.fail(cause))?;
        let flattened = flattened.as_deref();
        let variant =
            match variant.map(|variant| (variant.index() as u32, codec.variant_name(variant))) {
                Some((_, None)) => return Err(self.fail("the variant is tagged `-`")),
                Some((index, Some(name))) => Some((index, name)),
                None => None,
            };

        let mut len = fields.len();
        if flattened.is_some()
            || record.fields.iter().any(|field| field.notes != 0 || field.marks != 0)
        {
            len = 0;
            self.each_slot::<S::Error>(&fields, flattened, |_, value| {
                len += usize::from(value.is_some());
                Ok(())
            })?;
        }
        let within = variant.map(|(_, name)| self.child(self.value, Step::Name(name)));
        let parent = within.as_ref().unwrap_or(self);
        macro_rules! write_with {
            ($start:expr, |$out:ident, $name:pat_param, $node:ident| $write:expr, $skip:expr) => {{
                let mut $out = $start?;
                self.each_slot(&fields, flattened, |name, value| {
                    let $name = name;
                    let Some(value) = value else { return $skip };
                    let $node = &parent.child(value, Step::Name(name));
                    $write
                })?;
                $out.end()
            }};
        }
        let only = fields
            .get(0)
            .filter(|_| fields.len() == 1 && !record.form.skips && ty.kind() != Kind::Tuple);
        let only = only.map(|(_, only)| parent.child(Value::below(only), Step::Silent));
        match (record.form.style, variant, only) {
            (Style::Named, None, _) => {
                write_with!(
                    to.serialize_struct(ty.name(), len),
                    |out, name, node| out.serialize_field(name, node),
                    out.skip_field(name)
                )
            }
            (Style::Named, Some((index, variant)), _) => write_with!(
                to.serialize_struct_variant(ty.name(), index, variant, len),
                |out, name, node| out.serialize_field(name, node),
                out.skip_field(name)
            ),
            (Style::Unit, None, _) => to.serialize_unit_struct(ty.name()),
            (Style::Unit, Some((index, variant)), _) => {
                to.serialize_unit_variant(ty.name(), index, variant)
            }
            (_, None, Some(only)) => to.serialize_newtype_struct(ty.name(), &only),
            (_, Some((index, variant)), Some(only)) => {
                to.serialize_newtype_variant(ty.name(), index, variant, &only)
            }
            (_, None, None) if ty.kind() == Kind::Tuple && len == 0 => to.serialize_unit(),
            (_, None, None) if ty.kind() == Kind::Tuple => {
                write_with!(
                    to.serialize_tuple(len),
                    |out, _, node| out.serialize_element(node),
                    Ok(())
                )
            }
            // A hidden element keeps its position, so that those after it do not shift.
            (_, None, None) => write_with!(
                to.serialize_tuple_struct(ty.name(), self.positions(&fields)),
                |out, _, node| out.serialize_field(node),
                out.serialize_field(&None::<()>)
            ),
            (_, Some((index, variant)), None) => write_with!(
                to.serialize_tuple_variant(ty.name(), index, variant, self.positions(&fields)),
                |out, _, node| out.serialize_field(node),
                out.serialize_field(&None::<()>)
            ),
        }
    }

    fn positions(&self, fields: &RecordPlace<'a>) -> usize {
        (0..fields.len()).filter_map(|index| self.writer.codec.slot(fields.field(index)?)).count()
    }
}
