//! Merging into a value that only its author's code can load.
//!
//! What the value writes now is laid under the input, and its own `Deserialize` reads the two together.
//! So its checks run, and what the input leaves out stays as it is.

use alloc::string::{String, ToString};

use serde::de::{DeserializeSeed, Deserializer, Error as DeError};

use super::attributes::{self, Attributes, Direction};
use super::content::{Json, buffer, capture, to_json};
use super::load::{Existing, Load};
use super::load_record::Fields;
use super::trail::Trail;
use super::{Choices, LoadError};
use crate::copy::{Copier, Manner};
use crate::{Owned, Style, Value};

impl Choices<'_> {
    /// All that a value's own `Serialize` writes.
    pub(super) fn own_json(&self, value: Value<'_>) -> Result<Json, String> {
        if value.ty().traits().serialize.is_none() {
            return Err("it has no `Serialize`".into());
        }
        to_json(&capture(&self.unpruned(value), true)?)
    }
}

fn lay_over(below: &mut Json, above: Json) {
    match (below, above) {
        (Json::Object(below), Json::Object(above)) => {
            above
                .into_iter()
                .for_each(|(key, value)| lay_over(below.entry(key).or_insert(Json::Null), value));
        }
        (below, above) => *below = above,
    }
}

impl Load<'_, '_> {
    /// Loads from data that is held in memory.
    pub(super) fn json<E: DeError>(&mut self, json: &Json) -> Result<(), E> {
        self.deserialize(json).map_err(|_| self.fail(""))
    }

    /// Builds a value by its own impl. A failure leaves this load to go on.
    fn attempt_own(&mut self, json: &Json) -> Result<Owned<'static>, Option<LoadError>> {
        let Load { builder, trail, .. } = *self;
        self.loader.attempt(|loader| Load { loader, builder, existing: None, trail }.own(json))
    }

    fn give_up<E: DeError>(&mut self, failure: Option<LoadError>) -> E {
        self.loader.restore(failure);
        self.fail("")
    }

    #[inline(never)]
    pub(super) fn whole<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let old = self.existing.expect("only a merge has parts to keep").value;
        if !self.loader.format.is_for_people
            || !old.ty().reachable(|ty| !ty.has_frank_debug()).iter().any(|&ty| has_keys(ty))
        {
            let new = self.own(from)?;
            return self.replace(old, new, None);
        }
        let input = buffer(from)?;
        let alone = self.attempt_own(&input);
        let is_other_variant =
            |new: &Owned<'_>| new.value().variant_name().ok() != old.variant_name().ok();
        let below = self
            .loader
            .codec
            .own_json(old)
            .ok()
            .filter(|below| below.is_object() && input.is_object());
        let Some(mut both) = below.filter(|_| !alone.as_ref().is_ok_and(is_other_variant)) else {
            let new = alone.map_err(|failure| self.give_up(failure))?;
            return self.replace(old, new, Some(&input));
        };
        lay_over(&mut both, input.clone());
        match (self.attempt_own(&both), alone) {
            (Ok(new), _) => self.replace(old, new, None),
            // An alias in the input is a second key for its field.
            (Err(Some(failure)), Ok(new)) if failure.cause.starts_with("duplicate field") => {
                self.replace(old, new, Some(&input))
            }
            (Err(failure), _) => Err(self.give_up(failure)),
        }
    }

    /// Sets a new value, unless that would lose a part of the old one. `input` is all that it was made of.
    pub(super) fn replace<E: DeError>(
        &mut self,
        old: Value<'_>,
        new: Owned<'static>,
        input: Option<&Json>,
    ) -> Result<(), E> {
        let is_same = |record: &crate::Record| {
            new.value().record().is_some_and(|other| other.is_same(*record))
        };
        let Some(record) = old.record().filter(is_same) else { return self.finish(Ok(new)) };
        for (index, (field, before)) in old.fields().into_iter().flatten().enumerate() {
            let own = Attributes::of_field(record, index, Direction::Load);
            let mut names =
                own.all("alias").chain([attributes::field_name(record, index, Direction::Load)]);
            let is_absent = input
                .is_some_and(|input| input.is_object() && !names.any(|name| has_key(input, name)));
            let is_unwritten = input.is_none()
                && Attributes::of_field(record, index, Direction::Write).has("skip");
            let is_left_out = own.has("skip")
                || (record.style() == Style::Named
                    && field.is_exported()
                    && !own.has("flatten")
                    && (is_absent || is_unwritten));
            let is_kept = || {
                new.value().field(index).and_then(|after| after.deep_equal(before)).unwrap_or(false)
            };
            let why = match () {
                () if is_left_out && !is_kept() => "be reset",
                () if holds_shared_cell(before) => "be cut off from its other owners",
                () => continue,
            };
            let (ty, name) = (old.ty(), field.name());
            return Err(self.fail(format_args!(
                "only its own `Deserialize` can load a `{ty}`, and its field `{name}` would {why}"
            )));
        }
        self.finish(Ok(new))
    }
}

/// Whether input for a value of this type can leave something out.
fn has_keys(ty: &'static crate::Type) -> bool {
    !ty.has_frank_debug() && ty.records().any(|record| record.style() == Style::Named)
}

/// Whether an object has this key, itself or in the one that a variant's tag leads to.
fn has_key(input: &Json, key: &str) -> bool {
    input.get(key).is_some()
        || input
            .as_object()
            .is_some_and(|all| all.len() <= 2 && all.values().any(|inner| inner.get(key).is_some()))
}

fn holds_shared_cell(value: Value<'_>) -> bool {
    let is_container =
        |ty: &crate::Type| matches!(ty.kind(), crate::Kind::Slice | crate::Kind::Map);
    let types = value.ty().reachable(|ty| !is_container(ty));
    !value.is_nil().unwrap_or(false)
        && types.iter().any(|ty| ty.shares_target() && ty.may_hold_cell(true))
}

impl Fields<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn read_by_owner<'de, D: Deserializer<'de>>(
        &mut self,
        number: usize,
        field: Option<Existing<'_>>,
        trail: &Trail<'_>,
        from: D,
    ) -> Result<(), D::Error> {
        let (slot, builder) = (&self.plan.slots[number], self.load.builder);
        let mut load = self.load.part(builder, self.existing, trail);
        match field.filter(|_| load.loader.format.is_for_people) {
            Some(field) => load.set_by_owner(slot.name, &slot.route, field.way, Some(buffer(from)?)),
            None => Err(load.fail("it is loaded by its author's function, which only its struct's `Deserialize` can call")),
        }
    }
}

impl Load<'_, '_> {
    /// Sets one field of the existing struct to what its own `Deserialize` makes of this input, or of none.
    pub(super) fn set_by_owner<E: DeError>(
        &mut self,
        key: &str,
        route: &[usize],
        field: crate::patch::Way,
        input: Option<Json>,
    ) -> Result<(), E> {
        let owner = self.existing.expect("a field was found in it").value;
        let written = self.loader.codec.own_json(owner).and_then(|json| match json {
            Json::Object(members) => Ok(members),
            _ => Err("it is not written as its fields".to_string()),
        });
        let mut members = written.map_err(|why| {
            self.fail(format_args!(
                "it is loaded by its author's function, which needs all of `{}`, and {why}",
                owner.ty()
            ))
        })?;
        match input {
            Some(input) => members.insert(key.into(), input),
            None => members.remove(key),
        };
        let (builder, trail) = (self.builder, self.trail.outer());
        let new = self
            .part(builder, None, trail)
            .own(&Json::Object(members))
            .map_err(|_| self.fail(""))?;
        let copy = new
            .value()
            .field_by_index(route)
            .and_then(|value| Copier::new(Manner::Sharing).copy(value));
        let copy = self.check(copy)?;
        self.loader.edits.push((field, crate::patch::Edit::Set(copy)));
        Ok(())
    }
}
