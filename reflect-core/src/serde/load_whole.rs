//! Merging into a value that only its author's code can load.
//!
//! What the value writes now is laid under the input, and its own `Deserialize` reads the two together.
//! So its checks run, and what the input leaves out stays as it is.

use alloc::string::{String, ToString};

use serde::de::{DeserializeSeed, Deserializer, Error as DeError};

use super::author::Tagging;
use super::content::{Json, buffer, capture, to_json};
use super::load::{Existing, Load};
use super::load_record::Fields;
use super::loss::{has_keys, left_out};
use super::trail::Trail;
use super::{Choices, LoadError};
use crate::copy::{Copier, Manner};
use crate::{Owned, Value};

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
        self.loader
            .attempt(|loader| Load { loader, builder, existing: None, to: None, trail }.own(json))
    }

    fn give_up<E: DeError>(&mut self, failure: Option<LoadError>) -> E {
        self.loader.restore(failure);
        self.fail("")
    }

    #[inline(never)]
    pub(super) fn whole<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let (old, format) =
            (self.existing.expect("only a merge has parts to keep").value, self.loader.format);
        if !(has_keys(old.ty()) || old.ty().is_dynamic())
            || !(format.is_for_people || format.names_fields)
        {
            let new = self.own(from)?;
            return self.replace(old, new, None);
        } else if !format.is_for_people {
            let ty = old.ty();
            return Err(self.fail(format_args!("only its own `Deserialize` can load a `{ty}`, which in a binary format could reset what is left out")));
        }
        let input = buffer(from)?;
        let alone = self.attempt_own(&input);
        let variant = |value: Value<'_>| value.variant_name().ok();
        let is_other = alone.as_ref().is_ok_and(|new| variant(new.value()) != variant(old));
        let is_untagged =
            old.record().is_some_and(|record| Tagging::of(record) == Tagging::Untagged);
        let below = match old.ty().traits().serialize.is_some()
            && input.is_object()
            && (is_untagged || !is_other)
        {
            true => Some(self.loader.codec.own_json(old).map_err(|why| self.fail(why))?)
                .filter(Json::is_object),
            false => None,
        };
        // Without a tag, the variant stays if it takes every key.
        let takes_all = |this: &Self, new: &Owned<'_>| {
            let written = this.loader.codec.own_json(new.value()).unwrap_or_default();
            input
                .as_object()
                .into_iter()
                .flatten()
                .all(|(key, value)| value.is_null() || written.get(key).is_some())
        };
        match (below.map(|below| self.attempt_over(below, &input)), alone) {
            (Some(Ok(new)), _) if !is_other || takes_all(self, &new) => {
                self.replace(old, new, None)
            }
            (Some(Err(failure)), _) if !is_other => Err(self.give_up(failure)),
            (_, Ok(new)) => self.replace(old, new, Some(&input)),
            (_, Err(failure)) => Err(self.give_up(failure)),
        }
    }

    fn attempt_over(
        &mut self,
        mut below: Json,
        input: &Json,
    ) -> Result<Owned<'static>, Option<LoadError>> {
        loop {
            let mut both = below.clone();
            lay_over(&mut both, input.clone());
            let failure = match self.attempt_own(&both) {
                Err(Some(failure)) => failure,
                other => return other,
            };
            // An alias in the input is a second key for its field.
            let twice = failure
                .cause
                .strip_prefix("duplicate field `")
                .and_then(|rest| rest.split('`').next());
            let is_here = failure.path == self.trail.error(&"").path;
            twice
                .filter(|_| is_here)
                .and_then(|key| below.as_object_mut()?.remove(key))
                .ok_or(failure)?;
        }
    }

    /// Sets a new value, unless that would lose a part of the old one. `input` is all that it was made
    /// of, if the old one had no share in it.
    pub(super) fn replace<E: DeError>(
        &mut self,
        old: Value<'_>,
        new: Owned<'static>,
        input: Option<&Json>,
    ) -> Result<(), E> {
        if old.record().zip(new.value().record()).is_some_and(|(a, b)| a.is_same(b)) {
            let codec = self.loader.codec;
            let reloaded = has_keys(old.ty())
                .then(|| codec.own_json(old).ok())
                .flatten()
                .and_then(|json| self.attempt_own(&json).ok());
            let lost = input.and_then(|input| left_out(old, new.value(), input));
            let lost =
                lost.or_else(|| codec.loss(old, reloaded.as_ref().map(Owned::value), new.value()));
            if let Some(why) = lost {
                return Err(self.fail(format_args!(
                    "only its own `Deserialize` can load a `{}`, and {why}",
                    old.ty()
                )));
            }
        }
        self.finish(Ok(new))
    }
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
        let (builder, trail, before) =
            (self.builder, self.trail.outer(), Json::Object(members.clone()));
        match input {
            Some(input) if self.loader.is_complete => _ = members.insert(key.into(), input),
            Some(input) => lay_over(members.entry(key).or_insert(Json::Null), input),
            None => _ = members.remove(key),
        }
        let mut whole = self.part(builder, None, trail);
        let reloaded = whole.attempt_own(&before).ok();
        let new = whole.own(&Json::Object(members)).map_err(|_| self.fail(""))?;
        let (old, after) = (
            self.check(owner.field_by_index(route))?,
            self.check(new.value().field_by_index(route))?,
        );
        // A function may round what it writes, which is no loss in a value that is replaced whole.
        let reloaded = reloaded
            .as_ref()
            .filter(|_| has_keys(old.ty()))
            .and_then(|it| it.value().field_by_index(route).ok());
        if let Some(why) = self.loader.codec.loss(old, reloaded, after) {
            return Err(self.fail(format_args!("it is loaded by its author's code, and {why}")));
        }
        let copy = self.check(Copier::new(Manner::Sharing).copy(after))?;
        self.loader.edits.push((field, crate::patch::Edit::Set(copy)));
        Ok(())
    }
}
