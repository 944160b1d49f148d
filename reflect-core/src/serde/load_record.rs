//! Loading structs, tuples and variants.

use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as DeError, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::edits::Edit;
use super::load::{LOAD, Load};
use super::plan::Plan;
use super::trail::{Step, Trail};
use crate::error::{Snippet, Suggestion};
use crate::{Builder, Kind, Record, Style, Value, Variant};

impl Load<'_> {
    fn plan<E: DeError>(&mut self, variant: Option<Variant>) -> Result<&'static Plan, E> {
        self.loader.codec.plan(self.builder.ty(), variant).map_err(|cause| self.fail(cause))
    }

    pub(super) fn record<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let ty = self.builder.ty();
        let record = self.check(ty.struct_record(LOAD))?;
        let fields = Fields::new(self, record, None)?;
        let names = &fields.plan.names;
        match record.style() {
            Style::Named => from.deserialize_struct(ty.name(), names, fields),
            Style::Unit => from.deserialize_unit_struct(ty.name(), fields),
            Style::Tuple if ty.kind() == Kind::Tuple && names.is_empty() => {
                from.deserialize_unit(fields)
            }
            Style::Tuple if ty.kind() == Kind::Tuple => from.deserialize_tuple(names.len(), fields),
            Style::Tuple if fields.record.is_newtype() => {
                from.deserialize_newtype_struct(ty.name(), fields)
            }
            Style::Tuple => from.deserialize_tuple_struct(ty.name(), names.len(), fields),
        }
    }

    pub(super) fn variant<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let plan = self.plan(None)?;
        from.deserialize_enum(self.builder.ty().name(), &plan.names, Variants(self, plan))
    }
}

/// Reads the fields of one record.
pub(super) struct Fields<'l, 'a> {
    pub load: &'l mut Load<'a>,
    pub record: Record,
    pub plan: &'static Plan,
    /// The value to merge into, if it is in this variant.
    pub existing: Option<&'a Value<'a>>,
    /// Where this record's entries start in the loader's `parts` and `slots`.
    pub first_part: usize,
    pub first_slot: usize,
    /// How many slots have come in order from the first.
    pub in_order: usize,
    /// Which slots were read, once one has come out of order.
    seen: Vec<bool>,
}

impl<'l, 'a> Fields<'l, 'a> {
    #[inline]
    fn new<E: DeError>(
        load: &'l mut Load<'a>,
        record: Record,
        variant: Option<Variant>,
    ) -> Result<Self, E> {
        let (plan, first_part, first_slot) =
            (load.plan(variant)?, load.loader.parts.len(), load.loader.slots.len());
        let in_variant = |value: &&Value<'_>| {
            variant.is_none_or(|wanted| value.variant().is_ok_and(|v| v.index() == wanted.index()))
        };
        let existing = load.existing.filter(in_variant);
        Ok(Fields {
            load,
            record,
            plan,
            existing,
            first_part,
            first_slot,
            in_order: 0,
            seen: Vec::new(),
        })
    }

    #[inline]
    fn is_repeated(&mut self, number: usize) -> bool {
        if number == self.in_order && self.seen.is_empty() {
            self.in_order += 1;
            return false;
        }
        self.seen.resize(self.plan.slots.len(), false);
        number < self.in_order || core::mem::replace(&mut self.seen[number], true)
    }

    /// Loads one slot with `read`, which says whether the input had a value for it.
    #[inline]
    fn read<E: DeError>(
        &mut self,
        number: usize,
        read: impl FnOnce(Load<'_>) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let (slot, outer) = (&self.plan.slots[number], self.load.trail);
        let trail =
            outer.then(if self.record.is_newtype() { Step::Silent } else { Step::Name(slot.name) });
        if self.existing.is_some() || slot.route.len() > 1 {
            return self.read_by_route(number, &trail, read);
        }
        let builder = self.load.builder.part(LOAD, self.record, slot.route[0]);
        let builder = self.load.check(builder)?;
        self.load.loader.slots.push(number);
        read(self.load.part(builder, None, &trail))
    }

    #[inline(never)]
    fn read_by_route<E: DeError>(
        &mut self,
        number: usize,
        trail: &Trail<'_>,
        read: impl FnOnce(Load<'_>) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let route = &self.plan.slots[number].route;
        let builder = self.builder_at(route);
        let builder = self.load.check(builder)?;
        let first_edit = self.load.loader.edits.len();
        let reached = self
            .existing
            .map(|&existing| super::complete::reach(existing, route, &mut self.load.loader.edits));
        let existing = self.load.check(reached.transpose())?.flatten();
        if existing.is_none() {
            self.load.loader.edits.truncate(first_edit);
            self.load.loader.slots.push(number);
        }
        let entered = self.load.loader.edits.len() - first_edit;
        let given = read(self.load.part(builder, existing.as_ref(), trail))?;
        self.load.loader.edits.extend((0..entered).map(|_| Edit::Leave));
        Ok(given)
    }

    fn builder_at(&self, route: &[usize]) -> Result<Builder, crate::Error> {
        let first = self.load.builder.part(LOAD, self.record, route[0])?;
        route[1..].iter().try_fold(first, |mut outer, &index| {
            while outer.ty().record().is_none() {
                outer = outer.elem()?;
            }
            outer.field(index)
        })
    }

    /// The slot that a key names, or `None` if it is to be ignored.
    #[inline]
    fn slot_named<E: DeError>(&mut self, key: &str) -> Result<Option<usize>, E> {
        let is_next = self
            .plan
            .names
            .get(self.in_order)
            .is_some_and(|next| crate::table::same(next.as_bytes(), key.as_bytes()));
        match if is_next { Some(self.in_order) } else { self.plan.find(key) } {
            Some(number) if self.is_repeated(number) => {
                Err(self.load.fail(format_args!("the key `{key}` is given twice")))
            }
            None if !self.load.loader.codec.allow_unknown_keys => Err(self.unknown(key)),
            found => Ok(found),
        }
    }

    #[cold]
    fn unknown<E: DeError>(&mut self, key: &str) -> E {
        let is_private =
            self.record.fields().any(|field| field.name() == key && !field.is_exported());
        match is_private {
            true => self
                .load
                .fail(format_args!("the field `{key}` is not exported, so it cannot be loaded")),
            false => self.load.fail(unknown("key", key, self.plan)),
        }
    }
}

fn unknown(what: &str, name: &str, plan: &Plan) -> alloc::string::String {
    let name = Snippet::new(name);
    alloc::format!("unknown {what} `{name}`{}", Suggestion { typed: name, names: &plan.names })
}

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.record.style() {
            Style::Named => write!(f, "the fields of {}", self.load.builder.ty()),
            _ => write!(f, "{} with {} elements", self.load.builder.ty(), self.plan.slots.len()),
        }
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        if self.record.style() == Style::Named || !self.plan.slots.is_empty() {
            return Err(E::invalid_type(serde::de::Unexpected::Unit, &self));
        }
        self.complete()
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut from: A) -> Result<(), A::Error> {
        while self.in_order < self.plan.slots.len() {
            if !self.read(self.in_order, |load| Ok(from.next_element_seed(load)?.is_some()))? {
                return Err(A::Error::invalid_length(self.in_order, &self));
            }
            self.in_order += 1;
        }
        self.complete()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut from: A) -> Result<(), A::Error> {
        while let Some(found) =
            from.next_key_seed(Identifier(self.plan, |key: &str| self.slot_named::<Failed>(key)))?
        {
            match found {
                Some(number) => {
                    _ = self.read(number, |load| from.next_value_seed(load).map(|()| true))?
                }
                None => _ = from.next_value::<IgnoredAny>()?,
            }
        }
        self.complete()
    }
}

/// The content of a newtype.
impl<'de> DeserializeSeed<'de> for Fields<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, from: D) -> Result<(), D::Error> {
        if self.plan.slots.len() != 1 {
            return Err(self.load.fail("it does not have exactly one field to load"));
        }
        self.read(0, |load| load.deserialize(from).map(|()| true))?;
        self.in_order = 1;
        self.complete()
    }
}

/// An error whose cause the loader has already kept.
type Failed = serde::de::value::Error;

/// Reads a field's or a variant's name, or its number in the plan, and hands the name on.
struct Identifier<F>(&'static Plan, F);

impl<'de, T, F: FnOnce(&str) -> Result<T, Failed>> DeserializeSeed<'de> for Identifier<F> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl<T, F: FnOnce(&str) -> Result<T, Failed>> Visitor<'_> for Identifier<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline]
    fn visit_str<E: DeError>(self, name: &str) -> Result<T, E> {
        self.1(name).map_err(E::custom)
    }

    fn visit_bytes<E: DeError>(self, name: &[u8]) -> Result<T, E> {
        self.visit_str(&alloc::string::String::from_utf8_lossy(name))
    }

    fn visit_u64<E: DeError>(self, number: u64) -> Result<T, E> {
        match usize::try_from(number).ok().and_then(|number| self.0.names.get(number)) {
            Some(name) => self.visit_str(name),
            None => self.visit_str(&alloc::format!("#{number}")),
        }
    }
}

struct Variants<'l, 'a>(&'l mut Load<'a>, &'static Plan);

impl<'de> Visitor<'de> for Variants<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a variant of {}", self.0.builder.ty())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, from: A) -> Result<(), A::Error> {
        let Variants(load, plan) = self;
        let Load { builder, existing, trail, .. } = *load;
        let (variant, content) = from.variant_seed(Identifier(plan, |name: &str| {
            let found = plan.find(name).and_then(|index| builder.ty().variant(index).ok());
            found
                .filter(|&variant| load.loader.codec.variant_name(variant).is_some())
                .ok_or_else(|| load.fail(unknown("variant", name, plan)))
        }))?;
        let trail = trail.then(Step::Name(plan.names[variant.index()]));
        let mut load = load.part(builder, existing, &trail);
        let fields = Fields::new(&mut load, variant.record(), Some(variant))?;
        match variant.style() {
            Style::Unit => content.unit_variant().and_then(|()| fields.complete()),
            Style::Named => content.struct_variant(&fields.plan.names, fields),
            Style::Tuple if fields.record.is_newtype() => content.newtype_variant_seed(fields),
            Style::Tuple => content.tuple_variant(fields.plan.names.len(), fields),
        }
    }
}
