//! Resolves a step's name to a field or a variant. A *record* is a struct, a tuple or one variant
//! of an enum.

use super::Step;
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::table::{Kind, Record, Search, Type, Variant};

/// Where a step leads in a record.
pub(crate) enum Found {
    /// To the field at this index.
    Field(usize),
    /// To something inside this field, which is embedded, flattened or a newtype's content.
    Inside(usize),
    /// To this variant of the record's enum.
    Variant(Variant),
}

impl Type {
    /// The error for a field's name on this type, which is neither a record nor a map.
    #[cold]
    pub(crate) fn has_no_fields(&'static self, op: Op) -> Error {
        let why = "a list has no fields; put an index in brackets first, as in `[0]`";
        match self.kind() {
            Kind::Array | Kind::Slice => self.error(op, Cause::Other(ErrorKind::WrongKind, why)),
            _ => self.wrong_kind(op, "a struct or a tuple"),
        }
    }

    /// The variant that a step names. Returns `None` for a dynamically typed value such as
    /// `serde_json::Value`, where a name always means a map key.
    pub(crate) fn variant_for_step(&'static self, step: &Step<'_>) -> Option<Variant> {
        let Step::Field(name) = step else { return None };
        let mut variants = self.variants().ok().filter(|_| !self.is_dynamic())?;
        let by_rust_name = self.variant_position(name).and_then(|index| self.variant_at(index));
        by_rust_name.or_else(|| variants.find(|variant| variant.is_serialized_as(name, char::eq)))
    }
}

impl Record {
    /// Resolves a step in this record. It tries the fields' Rust names, the variants' names and the
    /// fields' serialized names, in that order, and then looks inside a newtype or a flattened
    /// field.
    pub(crate) fn find_step(self, op: Op, step: &Step<'_>) -> Result<Found, Error> {
        let through = |route: &mut dyn ExactSizeIterator<Item = usize>| {
            let (is_own, first) = (route.len() == 1, route.next().expect("a route has a step"));
            if is_own { Found::Field(first) } else { Found::Inside(first) }
        };
        let has_parts = |ty: &'static Type| !(ty.kind().is_basic() || ty.kind() == Kind::Opaque);
        let content =
            (self.is_newtype() && has_parts(self.at(0).ty().pointee())).then_some(Found::Inside(0));
        let (name, missing) = match step {
            Step::Field(name) => match self.promoted(op, name) {
                Ok(field) => return Ok(through(&mut field.index())),
                Err(error) => (name, error),
            },
            Step::Text(name) if content.is_none() && !self.owner().is_dynamic() => {
                let why = "no field has that serialized name; write a Rust name without brackets";
                (name, self.owner().error(op, Cause::Other(ErrorKind::NotFound, why)))
            }
            _ => return content.ok_or_else(|| self.owner().wrong_kind(op, "an array or a slice")),
        };
        if let Some(variant) = self.owner().variant_for_step(step) {
            let is_content = variant.record().is_same(self) && self.is_newtype();
            return Ok(if is_content { Found::Field(0) } else { Found::Variant(variant) });
        }
        let renamed = self.promote(&mut |record, report| {
            // A flattened field has no key of its own.
            let has_key =
                |&at: &usize| record.is_serialized_as(at, name) && !record.is_flattened(at);
            (0..record.num_field()).filter(has_key).for_each(report)
        });
        match renamed {
            Search::Found(_, field) => Ok(through(&mut field.index())),
            _ => {
                content.or_else(|| self.flattened_field(op, step).map(Found::Inside)).ok_or(missing)
            }
        }
    }

    /// Finds a `#[serde(flatten)]` field in which the step resolves. The fallback is a flattened
    /// map, which accepts any key.
    fn flattened_field(self, op: Op, step: &Step<'_>) -> Option<usize> {
        let mut flattened = (0..self.num_field()).filter(|&at| self.is_flattened(at));
        let ty = |at: usize| self.at(at).ty().pointee();
        let has_step = |&at: &usize| {
            ty(at) != self.owner()
                && ty(at).records().any(|record| record.find_step(op, step).is_ok())
        };
        flattened
            .clone()
            .find(has_step)
            .or_else(|| flattened.find(|&at| ty(at).kind() == Kind::Map))
    }
}
