//! Making a whole record of the fields that the input gave.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use serde::de::Error as DeError;

use super::attributes::{Attributes, Direction};
use super::load::{Existing, LOAD, Loader};
use super::load_record::Fields;
use super::plan::Plan;
use crate::patch::{Edit, Turn, Way};
use crate::ptr::Partial;
use crate::{Builder, Error, Kind, Owned, Record};

/// What the input gave for a field: all of it, or some fields of the struct that it embeds.
enum Given {
    Whole(Owned<'static>),
    Fields(Givens),
}

type Givens = BTreeMap<usize, Given>;

impl Fields<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn complete<E: DeError>(&mut self) -> Result<(), E> {
        if self.partial.as_mut().is_some_and(Partial::finish) {
            return Ok(());
        } else if self.partial.is_some() {
            return self.complete_in_place().map_err(|cause| self.load.fail(cause));
        }
        match self.complete_from_some() {
            Ok(built) => built.map_or(Ok(()), |built| self.load.finish(Ok(built))),
            Err(cause) => Err(self.load.fail(cause)),
        }
    }

    /// Adds the fields that the input left out.
    #[inline(never)]
    fn complete_in_place(&mut self) -> Result<(), String> {
        let (builder, record, plan) = (self.load.builder, self.record, self.plan);
        let partial = self.partial.as_mut().expect("the caller has one");
        if let Some(default) = plan.uses_default.then(|| builder.empty(true)).flatten() {
            return partial.finish_over(LOAD, default).map_err(explain);
        }
        for (index, slot) in plan.slots.iter().enumerate() {
            if partial.has(index) {
                continue;
            }
            let (part, mut to) = partial.field(builder, index);
            if !(part.ty().kind() == Kind::Option && !slot.has_default && to.put_empty(false)) {
                let filler = &mut Filler { loader: self.load.loader, plan, route: vec![index] };
                to.put(LOAD, filler.missing(part, record, index)?).map_err(explain)?;
            }
        }
        assert!(partial.finish(), "each field was filled");
        Ok(())
    }

    /// Gives the new record, unless there is one to merge into.
    #[inline(never)]
    fn complete_from_some(&mut self) -> Result<Option<Owned<'static>>, String> {
        let (loader, plan, mut givens) = (&mut *self.load.loader, self.plan, Givens::new());
        let (given, rest) = self.unusual.take().map(|it| (it.given, it.rest)).unwrap_or_default();
        for (number, value) in given.into_iter().chain(plan.rest.zip(rest)) {
            if !give(&mut givens, &plan.slots[number].route, value) {
                return Err(format!(
                    "the key `{}` is given beside the entries of its map",
                    plan.slots[number].name
                ));
            }
        }
        let filler = &mut Filler { loader, plan, route: Vec::new() };
        match self.existing {
            Some(&existing) => filler.edit(existing, givens).map(|()| None),
            None => filler.fill(self.load.builder, self.record, givens).map(Some),
        }
    }
}

/// Returns false if the field has a value already.
fn give(givens: &mut Givens, route: &[usize], value: Owned<'static>) -> bool {
    if route.len() == 1 {
        return givens.insert(route[0], Given::Whole(value)).is_none();
    }
    match givens.entry(route[0]).or_insert(Given::Fields(Givens::new())) {
        Given::Fields(inner) => give(inner, &route[1..], value),
        Given::Whole(_) => false,
    }
}

impl Loader<'_> {
    /// Follows a route in an existing value. `None` where an embedded option holds nothing.
    pub(super) fn reach<'v>(
        &mut self,
        mut at: Existing<'v>,
        route: &[usize],
    ) -> Result<Option<Existing<'v>>, Error> {
        for &index in route {
            while matches!(at.value.kind(), Kind::Option | Kind::Pointer) {
                if at.value.is_nil()? {
                    return Ok(None);
                }
                at = self.under(at.way, Turn::Content, at.value.elem()?);
            }
            let record = at.value.0.fields(LOAD)?.record();
            at = self.under(at.way, Turn::Field(record, index), at.value.field(index)?);
        }
        Ok(Some(at))
    }
}

/// The cause alone, for a message that gives the path itself.
pub(super) fn explain(error: Error) -> String {
    error.cause().to_string()
}

struct Filler<'f, 'c> {
    loader: &'f mut Loader<'c>,
    /// Of the outermost record, and the route from there to the one at hand.
    plan: &'static Plan,
    route: Vec<usize>,
}

impl Filler<'_, '_> {
    fn within<T>(&mut self, index: usize, then: impl FnOnce(&mut Self) -> T) -> T {
        self.route.push(index);
        let result = then(self);
        self.route.pop();
        result
    }

    /// Adds the edits that put `givens` into a record, or into the one that it points to.
    fn edit(&mut self, existing: Existing<'_>, givens: Givens) -> Result<(), String> {
        for (index, given) in givens {
            let field = self
                .loader
                .reach(existing, &[index])
                .map_err(explain)?
                .expect("the caller saw a value");
            let value = match given {
                Given::Whole(value) => value,
                Given::Fields(inner) if field.value.0.pointee(LOAD).is_ok() => {
                    self.within(index, |this| this.edit(field, inner))?;
                    continue;
                }
                Given::Fields(inner) => {
                    let builder = field.value.builder().map_err(explain)?;
                    self.within(index, |this| this.fill_embedded(builder, inner))?
                }
            };
            self.loader.edits.push((field.way, Edit::Set(value)));
        }
        Ok(())
    }

    /// A new record: its `Default` with `givens` put in, or else `givens` and what may be left out.
    fn fill(
        &mut self,
        builder: Builder,
        record: Record,
        mut givens: Givens,
    ) -> Result<Owned<'static>, String> {
        let is_whole = givens.len() == record.num_field()
            && record.raw().form.buildable
            && givens.values().all(|given| matches!(given, Given::Whole(_)));
        let uses_default = !is_whole && self.loader.codec.uses_default(record);
        if let Some(mut default) = uses_default.then(|| builder.empty(true)).flatten() {
            let first = self.loader.edits.len();
            self.edit(Existing { value: default.value(), way: Way::ROOT }, givens)?;
            return self.loader.commit_from(first, &mut default).map(|()| default).map_err(explain);
        }
        builder.check_buildable(LOAD, record).map_err(|error| {
            format!("{}, or give `{}` a `Default`", explain(error), builder.ty())
        })?;
        let mut parts = Vec::new();
        for index in 0..record.num_field() {
            let part = builder.part(LOAD, record, index).map_err(explain)?;
            parts.push(self.within(index, |this| match givens.remove(&index) {
                Some(Given::Whole(value)) => Ok(value),
                Some(Given::Fields(inner)) => this.fill_embedded(part, inner),
                None => this.missing(part, record, index),
            })?);
        }
        builder.assemble(LOAD, record, &mut parts, 0).map_err(explain)
    }

    /// The value of a field that the input left out.
    fn missing(
        &mut self,
        part: Builder,
        record: Record,
        index: usize,
    ) -> Result<Owned<'static>, String> {
        let default = Attributes::of_field(record, index, Direction::Load)
            .get("default")
            .filter(|_| self.loader.codec.follows_serde(record.owner()));
        let slot = self.plan.slots.iter().find(|slot| slot.route.starts_with(&self.route));
        let is_optional = default == Some("") || part.ty().holds_option();
        match slot {
            _ if default.is_some_and(|function| !function.is_empty()) => Err(format!(
                "the key `{}` is missing, and its default is its author's code",
                slot.map_or("", |slot| slot.name)
            )),
            Some(slot) if !is_optional && slot.route != self.route => {
                self.fill_embedded(part, Givens::new())
            }
            Some(slot)
                if !(is_optional
                    || slot.is_rest
                    || (slot.may_be_omitted() && !slot.may_be_skipped)) =>
            {
                Err(format!("the key `{}` is missing", slot.name))
            }
            _ => part.zero().map_err(explain),
        }
    }

    fn fill_embedded(
        &mut self,
        builder: Builder,
        givens: Givens,
    ) -> Result<Owned<'static>, String> {
        match builder.ty().record() {
            Some(record) => self.fill(builder, record, givens),
            None => builder
                .wrap(self.fill_embedded(builder.elem().map_err(explain)?, givens)?)
                .map_err(explain),
        }
    }
}
