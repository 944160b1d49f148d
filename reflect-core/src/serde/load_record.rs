//! Loading the fields of a struct, a tuple or a variant.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, Error as DeError, IgnoredAny, MapAccess, SeqAccess, Unexpected,
    Visitor,
};

use super::attributes::Direction;
use super::identifier::{Failed, Identifier, Name};
use super::load::{Existing, LOAD, Load};
use super::plan::Plan;
use super::trail::{Step, Trail};
use crate::error::{Snippet, Suggestion};
use crate::ptr::{Bits, Partial};
use crate::table::same;
use crate::{Builder, Identity, Kind, Record, Style};

impl Load<'_, '_> {
    #[inline(never)]
    pub(super) fn record<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let ty = self.builder.ty();
        let record = ty.record().expect("a struct or a tuple has one");
        let plan = self.plan(record)?;
        let fields = &mut Fields::new(self, record, plan);
        let (name, names) = (fields.plan.names.of_type, &fields.plan.names.all);
        match fields.record.style() {
            _ if fields.plan.is_transparent => fields.deserialize(from),
            _ if fields.plan.is_newtype => from.deserialize_newtype_struct(name, fields),
            Style::Named if fields.is_flattened() => from.deserialize_map(fields),
            Style::Named => from.deserialize_struct(name, names, fields),
            Style::Unit => from.deserialize_unit_struct(name, fields),
            _ if ty.kind() == Kind::Tuple && names.is_empty() => from.deserialize_unit(fields),
            _ if ty.kind() == Kind::Tuple => from.deserialize_tuple(names.len(), fields),
            Style::Tuple => from.deserialize_tuple_struct(name, names.len(), fields),
        }
    }

    #[inline(never)]
    pub(super) fn plan<E: DeError>(&mut self, record: Record) -> Result<&'static Plan, E> {
        let plan = self.loader.codec.plan(record, Direction::Load).map_err(|why| self.fail(why))?;
        if record.num_field() > 0 {
            self.open()?;
        }
        Ok(plan)
    }

    /// A name that is far from every known one may be a secret that has slipped.
    #[cold]
    pub(super) fn unknown<E: DeError>(&mut self, what: &str, name: &str, known: &[&str]) -> E {
        let suggestion = Suggestion { typed: Snippet::new(name), names: known };
        match self.loader.is_discreet() && suggestion.nearest().is_none() {
            true => self.fail(format_args!("unknown {what}{suggestion}")),
            false => self.fail(format_args!("unknown {what} `{}`{suggestion}", suggestion.typed)),
        }
    }

    /// Refuses a key that names no slot, unless such keys are allowed.
    #[cold]
    pub(super) fn check_unknown_key<E: DeError>(
        &mut self,
        key: &str,
        plan: &Plan,
    ) -> Result<(), E> {
        match plan.unwritten.iter().find(|slot| slot.name == key && !slot.field.is_exported()) {
            _ if self.loader.codec.allow_unknown_keys => Ok(()),
            Some(slot) => Err(self.fail(format_args!(
                "the field `{}` is not exported, so it cannot be loaded",
                slot.name
            ))),
            None => Err(self.unknown("key", key, &plan.names.usable())),
        }
    }

    /// The builder for the field at the end of a route.
    pub(super) fn builder_at(
        &self,
        record: Record,
        route: &[usize],
    ) -> Result<Builder, crate::Error> {
        let first = self.builder.part(LOAD, record, route[0])?;
        route[1..].iter().try_fold(first, |outer, &index| outer.pointee()?.field(index))
    }
}

/// Reads the fields of one record.
pub(super) struct Fields<'l, 'a, 'c> {
    pub load: &'l mut Load<'a, 'c>,
    pub record: Record,
    pub plan: &'static Plan,
    /// The value to merge into, if it is in this variant.
    pub existing: Option<&'a Existing<'a>>,
    /// The new record, if its plan lets it be built in place. Otherwise its fields wait in `unusual`.
    pub partial: Option<Partial<'a>>,
    /// The slots that were read, and the one that is likely to come next.
    seen: Bits,
    next: usize,
    pub unusual: Option<Box<Unusual>>,
}

/// What few records need.
#[derive(Default)]
pub(super) struct Unusual {
    /// The new fields, each with the number of its slot.
    pub given: Vec<(usize, crate::Owned<'static>)>,
    /// The key that was read last, if it is for the embedded map.
    key: String,
    /// That map, while it is new; or else those of its values that were merged into.
    pub rest: Option<crate::Owned<'static>>,
    merged: BTreeSet<Identity>,
}

/// What a key stands for.
#[derive(Clone, Copy)]
enum Key {
    Slot(usize),
    Rest,
    Ignored,
}

impl<'l, 'a, 'c> Fields<'l, 'a, 'c> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(load: &'l mut Load<'a, 'c>, record: Record, plan: &'static Plan) -> Self {
        let existing =
            load.existing.filter(|it| it.value.record().is_some_and(|found| found.is_same(record)));
        let partial = match &plan.blueprint {
            Some(blueprint) => load.to.take().map(|to| Partial::new(to, blueprint)),
            None => None,
        };
        Fields {
            load,
            record,
            plan,
            existing,
            partial,
            seen: Bits::default(),
            next: 0,
            unusual: None,
        }
    }

    pub fn is_flattened(&self) -> bool {
        self.plan.rest.is_some() && self.load.loader.format.names_fields
    }

    /// Loads one slot.
    #[inline]
    fn read<'de, D: Deserializer<'de>>(&mut self, number: usize, from: D) -> Result<(), D::Error> {
        let (slot, outer) = (&self.plan.slots[number], self.load.trail);
        let trail = match self.plan.is_newtype {
            true if self.load.builder.ty().kind() == Kind::Enum => *outer,
            true => outer.then(Step::Silent),
            false => outer.then(Step::Name(slot.name)),
        };
        match &mut self.partial {
            Some(partial) if self.plan.is_plain => {
                let (builder, to) = partial.field(self.load.builder, number);
                self.load.part_in(builder, to, &trail).deserialize(from)
            }
            _ => self.read_unusual(number, &trail, from),
        }
    }

    /// The builder for a slot, and what to merge it into.
    #[inline(never)]
    fn locate<E: DeError>(&mut self, number: usize) -> Result<(Builder, Option<Existing<'a>>), E> {
        let route = &self.plan.slots[number].route;
        let builder = self.load.check(self.load.builder_at(self.record, route))?;
        let reached = self.existing.map(|&existing| self.load.loader.reach(existing, route));
        Ok((builder, self.load.check(reached.transpose())?.flatten()))
    }

    #[inline(never)]
    fn read_unusual<'de, D: Deserializer<'de>>(
        &mut self,
        number: usize,
        trail: &Trail<'_>,
        from: D,
    ) -> Result<(), D::Error> {
        let (slot, (builder, existing)) = (&self.plan.slots[number], self.locate(number)?);
        if self.load.loader.codec.goes_by_owner(self.record.owner(), slot) {
            return self.read_by_owner(number, existing, trail, from);
        }
        let may_be_null = self.prepare(slot);
        let read = |load: &mut Load<'_, '_>| match may_be_null {
            true => from.deserialize_option(UnlessNull(load)),
            false => load.deserialize(from),
        };
        if let Some(partial) = &mut self.partial {
            read(&mut self.load.part_in(
                builder,
                partial.field(self.load.builder, number).1,
                trail,
            ))?;
        } else {
            self.load.merge_or_build((builder, existing.as_ref()), trail, read, |_, new| {
                self.unusual.get_or_insert_default().given.push((number, new));
                Ok(())
            })?;
        }
        self.load.loader.reads_text = false;
        Ok(())
    }

    /// Says whether `null` stands for a value that was not written, as it does where there is no name
    /// to leave out.
    fn prepare(&mut self, slot: &super::slot::Slot) -> bool {
        let is_for_people = self.load.loader.format.is_for_people;
        self.load.loader.reads_text = slot.is_quoted && is_for_people;
        let is_positional = self.record.style() == Style::Tuple || self.plan.is_newtype;
        let may_be_omitted = slot.may_be_omitted() && slot.field.ty().kind() != Kind::Option;
        is_for_people && is_positional && (slot.is_secret || may_be_omitted)
    }

    /// Loads the value of a key that belongs to the embedded map.
    #[inline(never)]
    fn read_rest<'de, A: MapAccess<'de>>(&mut self, from: &mut A) -> Result<(), A::Error> {
        let (builder, existing) = self.locate(self.plan.rest.expect("the key is for it"))?;
        let (unusual, trail) = (self.unusual.get_or_insert_default(), self.load.trail);
        let mut map = self.load.part(builder, existing.as_ref(), trail);
        let keys = map.check(builder.key())?;
        let key = map.key_from_text(keys, &unusual.key)?;
        if existing.is_some_and(|map| map.value.can_addr()) {
            return map.merge_entry(&mut unusual.merged, key, |value| from.next_value_seed(value));
        }
        let rest = unusual.rest.take().map_or_else(|| map.check(builder.zero()), Ok)?;
        map.add_entry(unusual.rest.insert(rest), key, |value| from.next_value_seed(value))
    }

    #[inline(never)]
    fn next_key<'de, A: MapAccess<'de>>(&mut self, from: &mut A) -> Result<Option<Key>, A::Error> {
        let (names, is_text) = (&self.plan.names, self.is_flattened());
        from.next_key_seed(Identifier {
            is_text,
            then: |key: Name<'_>| self.key::<Failed>(&key.text(names)),
        })
    }

    #[inline]
    fn key<E: DeError>(&mut self, key: &str) -> Result<Key, E> {
        let names = &self.plan.names;
        let is_next = self.plan.is_direct
            && self.plan.rest.is_none()
            && names.all.get(self.next).is_some_and(|next| same(next.as_bytes(), key.as_bytes()));
        match if is_next { Some(self.next) } else { names.find(key) } {
            Some(number) if !self.seen.insert(number) => {
                Err(self.load.fail(format_args!("the key `{}` is given twice", names.all[number])))
            }
            Some(number) => {
                self.next = number + 1;
                Ok(Key::Slot(number))
            }
            None if self.is_flattened() && !self.is_withheld(key) => {
                self.unusual.get_or_insert_default().key = key.into();
                Ok(Key::Rest)
            }
            None => self.load.check_unknown_key(key, self.plan).map(|()| Key::Ignored),
        }
    }

    /// Whether serde's derive would take the key for a field that we may not load.
    fn is_withheld(&self, key: &str) -> bool {
        self.load.loader.codec.follows_serde(self.record.owner())
            && self.plan.unwritten.iter().any(|slot| slot.name == key)
    }
}

/// One slot, as a seed.
struct Slot<'f, 'l, 'a, 'c>(&'f mut Fields<'l, 'a, 'c>, usize);

impl<'de> DeserializeSeed<'de> for Slot<'_, '_, '_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.read(self.1, from)
    }
}

/// Loads a value, unless the input has `null` in its place.
struct UnlessNull<'l, 'a, 'c>(&'l mut Load<'a, 'c>);

impl<'de> Visitor<'de> for UnlessNull<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.builder.ty())
    }

    fn visit_none<E: DeError>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.deserialize(from)
    }
}

impl<'de> Visitor<'de> for &mut Fields<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.record.style() {
            Style::Named => write!(f, "the fields of {}", self.load.builder.ty()),
            _ => write!(f, "{} with {} elements", self.load.builder.ty(), self.plan.slots.len()),
        }
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        if self.record.style() == Style::Named || !self.plan.slots.is_empty() {
            return Err(E::invalid_type(Unexpected::Unit, &self));
        }
        self.complete()
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        for number in 0..self.plan.slots.len() {
            if from.next_element_seed(Slot(self, number))?.is_none() {
                return Err(A::Error::invalid_length(number, &self));
            }
        }
        self.complete()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        while let Some(key) = self.next_key(&mut from)? {
            match key {
                Key::Slot(number) => from.next_value_seed(Slot(self, number)),
                Key::Rest => self.read_rest(&mut from),
                Key::Ignored => from.next_value::<IgnoredAny>().map(drop),
            }?;
        }
        self.complete()
    }
}

/// The content of a newtype, or of a variant that embeds a map.
impl<'de> DeserializeSeed<'de> for &mut Fields<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if !self.plan.is_newtype {
            return from.deserialize_map(self);
        }
        self.read(0, from)?;
        self.complete()
    }
}
