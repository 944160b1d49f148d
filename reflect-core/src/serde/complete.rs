//! Making a whole record of the fields that the input gave.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::de::Error as DeError;

use super::Codec;
use super::edits::{Edit, apply};
use super::load::LOAD;
use super::load_record::Fields;
use crate::{Builder, Error, ErrorKind, Kind, Owned, Record, Value};

/// What the input gave for a field: all of it, or some fields of the struct that it embeds.
enum Given {
    Whole(Owned<'static>),
    Fields(Givens),
}

type Givens = BTreeMap<usize, Given>;

impl Fields<'_, '_> {
    #[inline]
    pub(super) fn complete<E: DeError>(self) -> Result<(), E> {
        let loader = &mut *self.load.loader;
        if self.plan.is_direct
            && self.in_order == self.plan.slots.len()
            && self.record.raw().form.buildable
            && self.existing.is_none()
        {
            loader.slots.truncate(self.first_slot);
            let built =
                self.load.builder.assemble(LOAD, self.record, &mut loader.parts, self.first_part);
            return self.load.finish(built);
        }
        self.complete_from_some()
    }

    #[inline(never)]
    fn complete_from_some<E: DeError>(self) -> Result<(), E> {
        let (loader, mut givens) = (&mut *self.load.loader, Givens::new());
        for (number, value) in
            loader.slots.drain(self.first_slot..).zip(loader.parts.drain(self.first_part..))
        {
            give(&mut givens, &self.plan.slots[number].route, value);
        }
        let codec = loader.codec;
        match self.existing {
            Some(&existing) => codec
                .edit(existing, givens, &mut loader.edits)
                .map_err(|cause| self.load.fail(cause)),
            None => match codec.fill(self.load.builder, self.record, givens) {
                Ok(built) => self.load.finish(Ok(built)),
                Err(cause) => Err(self.load.fail(cause)),
            },
        }
    }
}

fn give(givens: &mut Givens, route: &[usize], value: Owned<'static>) {
    if route.len() == 1 {
        givens.insert(route[0], Given::Whole(value));
    } else if let Given::Fields(inner) =
        givens.entry(route[0]).or_insert(Given::Fields(Givens::new()))
    {
        give(inner, &route[1..], value);
    }
}

/// Follows a route in an existing value, and adds the edits that lead there. `None` where an
/// embedded option holds nothing.
pub(super) fn reach<'v>(
    mut value: Value<'v>,
    route: &[usize],
    edits: &mut Vec<Edit>,
) -> Result<Option<Value<'v>>, Error> {
    for &index in route {
        while matches!(value.kind(), Kind::Option | Kind::Pointer) {
            if !value.ty().is_edited_in_place() {
                let why = "an embedded struct behind a shared pointer cannot be merged";
                return Err(value.0.site().refuse(LOAD, ErrorKind::NotSettable, why));
            } else if value.is_nil()? {
                return Ok(None);
            }
            value = value.elem()?;
            edits.push(Edit::EnterElem);
        }
        value = value.field(index)?;
        edits.push(Edit::EnterField(index));
    }
    Ok(Some(value))
}

fn explain(error: Error) -> String {
    error.cause().to_string()
}

impl Codec {
    /// Adds the edits that put `givens` into a record, or into the one that it points to.
    fn edit(
        self,
        existing: Value<'_>,
        givens: Givens,
        edits: &mut Vec<Edit>,
    ) -> Result<(), String> {
        for (index, given) in givens {
            let first = edits.len();
            let field =
                reach(existing, &[index], edits).map_err(explain)?.expect("the caller saw a value");
            let entered = edits.len() - first;
            match given {
                Given::Whole(value) => edits.push(Edit::Set(value)),
                Given::Fields(inner) if field.0.pointee(LOAD).is_ok() => {
                    self.edit(field, inner, edits)?
                }
                Given::Fields(inner) => edits
                    .push(Edit::Set(self.fill_embedded(field.builder().map_err(explain)?, inner)?)),
            }
            edits.extend((0..entered).map(|_| Edit::Leave));
        }
        Ok(())
    }

    /// A new record: its `Default` with `givens` put in, or else `givens` and what may be left out.
    fn fill(
        self,
        builder: Builder,
        record: Record,
        mut givens: Givens,
    ) -> Result<Owned<'static>, String> {
        if record.variant().is_none()
            && let Some(mut default) = builder.empty(true)
        {
            let mut edits = Vec::new();
            self.edit(default.value(), givens, &mut edits)?;
            return apply(default.value_mut(), edits).map(|()| default).map_err(explain);
        }
        builder.check_buildable(LOAD, record).map_err(|error| {
            format!("{}, or give `{}` a `Default`", explain(error), builder.ty())
        })?;
        let mut parts = Vec::new();
        for (index, field) in record.fields().enumerate() {
            let part = builder.part(LOAD, record, index).map_err(explain)?;
            parts.push(match (givens.remove(&index), self.slot(field)) {
                (Some(Given::Whole(value)), _) => value,
                (Some(Given::Fields(inner)), _) => self.fill_embedded(part, inner)?,
                (None, Some(slot)) if !slot.omit_empty && field.ty().kind() != Kind::Option => {
                    match slot.flattens() {
                        true => self.fill_embedded(part, Givens::new())?,
                        false => return Err(format!("the key `{}` is missing", slot.name)),
                    }
                }
                (None, _) => part.zero().map_err(explain)?,
            });
        }
        builder.assemble(LOAD, record, &mut parts, 0).map_err(explain)
    }

    fn fill_embedded(self, builder: Builder, givens: Givens) -> Result<Owned<'static>, String> {
        match builder.ty().record() {
            Some(record) => self.fill(builder, record, givens),
            None => builder
                .wrap(self.fill_embedded(builder.elem().map_err(explain)?, givens)?)
                .map_err(explain),
        }
    }
}
