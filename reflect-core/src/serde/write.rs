//! Writing a value in serde's data model.

use core::fmt::Display;

use serde::ser::{
    Error as _, SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant,
    SerializeTuple, SerializeTupleStruct, SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::Codec;
use super::plan::Plan;
use super::trail::{Step, Trail};
use crate::table::marks;
use crate::{
    CellKind, Elements, Entries, ErrorKind, Kind, PointerKind, Scalar, Style, Value, Variant, View,
};

type Fields<'a> = crate::ptr::Fields<'a, crate::ptr::Shared>;

pub(super) struct Root<'a> {
    pub codec: Codec,
    pub value: Value<'a>,
}

impl Serialize for Root<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.value.0.site().deny(&"serialize", marks::UNEXPORTED).map_err(S::Error::custom)?;
        if self.value.is_redacted() {
            return Err(S::Error::custom("the value is `redact`, so it is never written"));
        }
        Node { codec: &self.codec, value: self.value, trail: Trail::ROOT }.serialize(to)
    }
}

struct Node<'a> {
    codec: &'a Codec,
    value: Value<'a>,
    trail: Trail<'a>,
}

impl Serialize for Node<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.value.0.scalar() {
            // What a format cannot leave out, such as a newtype's content, is written as nothing.
            _ if self.value.is_redacted() => to.serialize_none(),
            Some(scalar) => self.scalar(scalar, to),
            None => self.composite(to),
        }
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn scalar<S: Serializer>(&self, scalar: Scalar<'_>, to: S) -> Result<S::Ok, S::Error> {
        let kind = self.value.kind();
        match scalar {
            Scalar::Int(number) => match kind {
                Kind::I8 => to.serialize_i8(number as i8),
                Kind::I16 => to.serialize_i16(number as i16),
                Kind::I32 => to.serialize_i32(number as i32),
                _ => to.serialize_i64(number),
            },
            Scalar::Uint(number) => match kind {
                Kind::U8 => to.serialize_u8(number as u8),
                Kind::U16 => to.serialize_u16(number as u16),
                Kind::U32 => to.serialize_u32(number as u32),
                _ => to.serialize_u64(number),
            },
            Scalar::Int128(number) => to.serialize_i128(number),
            Scalar::Uint128(number) => to.serialize_u128(number),
            Scalar::F32(number) => to.serialize_f32(number),
            Scalar::F64(number) => to.serialize_f64(number),
            Scalar::Complex64(parts) => parts.serialize(to),
            Scalar::Complex128(parts) => parts.serialize(to),
            Scalar::Bool(value) => to.serialize_bool(value),
            Scalar::Char(value) => to.serialize_char(value),
            Scalar::String(text) => to.serialize_str(text),
        }
    }

    #[inline]
    fn child<'c>(&'c self, value: Value<'c>, step: Step<'c>) -> Node<'c> {
        Node { codec: self.codec, value, trail: self.trail.then(step) }
    }

    /// The content of a pointer, an option or a cell, which is no level of nesting.
    fn content<'c>(&'c self, mut value: Value<'c>) -> Node<'c> {
        while value.kind() == Kind::Pointer
            && let Ok(target) = value.elem()
            && !target.is_redacted()
        {
            value = target;
        }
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

    // Each level of nesting has this frame on the stack, so the work is in functions of its own.
    #[inline(never)]
    fn composite<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.trail.is_too_deep() {
            return Err(S::Error::custom(self.trail.too_deep()));
        }
        match &self.value.view() {
            _ if self.value.ty().has_frank_debug() && self.value.0.own_serialize().is_some() => {
                self.opaque(to)
            }
            View::Struct(fields) => self.structure(to, &fields.fields),
            View::Enum(variant, fields) => self.variant(to, &fields.fields, *variant),
            View::Option(None) => to.serialize_none(),
            View::Option(Some(payload)) => to.serialize_some(&self.content(*payload)),
            View::Pointer(target) if target.is_redacted() => {
                Err(self.fail("a secret is never written, and only a field can be left out; tag the field around it `-`"))
            }
            View::Pointer(target) => self.content(*target).serialize(to),
            View::List(elements) => self.list(to, elements),
            View::Set(entries) => self.set(to, entries),
            View::Map(entries) => self.map(to, entries),
            View::Guarded => self.guarded(to),
            _ => self.opaque(to),
        }
    }

    fn opaque<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let ty = self.value.ty();
        match self.value.0.own_serialize() {
            Some(own) => own.serialize(to),
            None => Err(self.fail(format_args!(
                "`{ty}` neither reflects nor has `Serialize`; tag its field `-`"
            ))),
        }
    }

    fn list<S: Serializer>(&self, to: S, elements: &Elements<'a>) -> Result<S::Ok, S::Error> {
        if self.value.kind() != Kind::Array {
            return self.sequence(to, elements.len(), elements.clone());
        }
        let mut tuple = to.serialize_tuple(elements.len())?;
        self.each_element(elements.clone(), |element| tuple.serialize_element(element))?;
        tuple.end()
    }

    fn set<S: Serializer>(&self, to: S, entries: &Entries<'a>) -> Result<S::Ok, S::Error> {
        self.sequence(to, entries.len(), entries.iter().map(|(key, _)| key))
    }

    fn each_element<E>(
        &self,
        elements: impl Iterator<Item = Value<'a>>,
        mut write: impl FnMut(&Node<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        elements
            .enumerate()
            .try_for_each(|(at, element)| write(&self.child(element, Step::Index(at))))
    }

    fn sequence<S: Serializer>(
        &self,
        to: S,
        len: usize,
        elements: impl Iterator<Item = Value<'a>>,
    ) -> Result<S::Ok, S::Error> {
        let mut sequence = to.serialize_seq(Some(len))?;
        self.each_element(elements, |element| sequence.serialize_element(element))?;
        sequence.end()
    }

    fn map<S: Serializer>(&self, to: S, entries: &Entries<'a>) -> Result<S::Ok, S::Error> {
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
    #[inline]
    fn each_slot<E>(
        &self,
        fields: &Fields<'_>,
        plan: &Plan,
        mut visit: impl FnMut(&'static str, Option<&Node<'_>>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut fields = *fields;
        if plan.is_direct && !plan.may_omit {
            for (index, &name) in plan.names.iter().enumerate() {
                visit(name, Some(&self.child(Value(fields.at(index)), Step::Name(name))))?;
            }
            return Ok(());
        }
        for slot in &plan.slots {
            let place = match slot.route[..] {
                [index] => Some(fields.at(index)),
                _ => fields.base().field_by_index(&"", &mut slot.route.iter().copied()).ok(),
            };
            match place.map(Value).filter(|&value| slot.is_written(value)) {
                Some(value) => visit(slot.name, Some(&self.child(value, Step::Name(slot.name))))?,
                None => visit(slot.name, None)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn count_written(&self, fields: &Fields<'_>, plan: &Plan) -> usize {
        let mut omitted = 0;
        if plan.may_omit {
            _ = self.each_slot(fields, plan, |_, node| {
                omitted += usize::from(node.is_none());
                Ok::<(), ()>(())
            });
        }
        plan.slots.len() - omitted
    }

    /// The content of a one-field tuple struct or variant.
    fn newtype<'c>(&'c self, fields: &Fields<'c>) -> Option<Node<'c>> {
        fields.record().is_newtype().then(|| self.child(Value({ *fields }.at(0)), Step::Silent))
    }
}

/// Writes the slots by name, or by position. There a hidden one keeps its place, so that those after
/// it do not shift.
macro_rules! write_slots {
    ($node:expr, $fields:ident, $plan:ident, $start:expr, named) => {{
        let mut out = $start?;
        $node.each_slot($fields, $plan, |name, node| match node {
            Some(node) => out.serialize_field(name, node),
            None => out.skip_field(name),
        })?;
        out.end()
    }};
    ($node:expr, $fields:ident, $plan:ident, $start:expr, $write:ident) => {{
        let mut out = $start?;
        $node.each_slot($fields, $plan, |_, node| match node {
            Some(node) => out.$write(node),
            None => out.$write(&None::<()>),
        })?;
        out.end()
    }};
}

impl Node<'_> {
    fn structure<S: Serializer>(&self, to: S, fields: &Fields<'_>) -> Result<S::Ok, S::Error> {
        let ty = self.value.ty();
        let plan = self.codec.plan(ty, None).map_err(|cause| self.fail(cause))?;
        let (name, len) = (ty.name(), plan.slots.len());
        match ty.style() {
            Some(Style::Named) => write_slots!(
                self,
                fields,
                plan,
                to.serialize_struct(name, self.count_written(fields, plan)),
                named
            ),
            Some(Style::Unit) => to.serialize_unit_struct(name),
            _ if ty.kind() == Kind::Tuple && len == 0 => to.serialize_unit(),
            _ if ty.kind() == Kind::Tuple => {
                write_slots!(self, fields, plan, to.serialize_tuple(len), serialize_element)
            }
            _ => match self.newtype(fields) {
                Some(only) => to.serialize_newtype_struct(name, &only),
                None => write_slots!(
                    self,
                    fields,
                    plan,
                    to.serialize_tuple_struct(name, len),
                    serialize_field
                ),
            },
        }
    }

    fn variant<S: Serializer>(
        &self,
        to: S,
        fields: &Fields<'_>,
        variant: Variant,
    ) -> Result<S::Ok, S::Error> {
        let (ty, index) = (self.value.ty(), variant.index() as u32);
        let name = self
            .codec
            .variant_name(variant)
            .ok_or_else(|| self.fail("the variant is tagged `-`"))?;
        if variant.style() == Style::Unit {
            return to.serialize_unit_variant(ty.name(), index, name);
        }
        let plan = self.codec.plan(ty, Some(variant)).map_err(|cause| self.fail(cause))?;
        let within = self.child(self.value, Step::Name(name));
        match (variant.style(), within.newtype(fields)) {
            (Style::Named, _) => {
                let len = self.count_written(fields, plan);
                write_slots!(
                    within,
                    fields,
                    plan,
                    to.serialize_struct_variant(ty.name(), index, name, len),
                    named
                )
            }
            (_, Some(only)) => to.serialize_newtype_variant(ty.name(), index, name, &only),
            (_, None) => {
                write_slots!(
                    within,
                    fields,
                    plan,
                    to.serialize_tuple_variant(ty.name(), index, name, plan.slots.len()),
                    serialize_field
                )
            }
        }
    }
}
