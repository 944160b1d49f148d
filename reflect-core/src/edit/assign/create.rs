//! The new values that an assignment needs: elements, entries, variants and converted numbers.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use super::{
    ASSIGN, Assignment, Name, can_hold, is_none, is_whole, may_take, payload, refusal, unwrapped,
    wraps,
};
use crate::edit::edit;
use crate::error::{Cause, Error, ErrorKind};
use crate::ptr::{Builder, Owned};
use crate::table::{Kind, Record, Type};
use crate::value::{Value, value_of};

impl Assignment {
    /// A new value that holds the source, or `None` if the source is left out.
    pub(super) fn create(
        &mut self,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<Option<Owned<'static>>, Error> {
        match source.is_exported() {
            true => self.open(source, builder.ty(), &mut |this, source| {
                this.create_opened(builder, source)
            }),
            false => Ok(None),
        }
    }

    pub(super) fn create_opened(
        &mut self,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<Option<Owned<'static>>, Error> {
        let ty = builder.ty();
        let is_number =
            |ty: &Type| ty.kind().is_scalar() && !matches!(ty.kind(), Kind::Bool | Kind::Char);
        let is_text = ty.unsized_target().kind() == Kind::String;
        let created = match (ty.unsized_target().kind(), ty.record()) {
            _ if !source.is_exported() || !may_take(builder, source) => return Ok(None),
            _ if is_text && let Ok(text) = source.string() => builder.text(ASSIGN, text),
            _ if source.ty() == ty && ty.is_sized() && is_copied_whole(source) => {
                source.deep_copy()
            }
            _ if is_number(ty) && is_number(source.ty()) => convert_number(builder, source),
            (Kind::Option, _) if is_none(source) => builder.zero(),
            (Kind::Interface, _) if can_hold(ty, source) => match source.string() {
                Ok(text) => builder
                    .wrap(Builder::of::<String>().hidden_if(source.0.mark()).text(ASSIGN, text)?),
                Err(_) => builder.wrap(source.deep_copy()?),
            },
            (Kind::Option | Kind::Pointer | Kind::Cell, _) => {
                let source = if ty.kind() == Kind::Option { payload(source) } else { source };
                return self
                    .create(builder.elem()?, source)?
                    .map(|content| builder.wrap(content))
                    .transpose();
            }
            (_, Some(record)) if wraps(record, source) => {
                let content = self.create(builder.field(0)?, source)?;
                return content.map(|content| builder.from_fields([content])).transpose();
            }
            _ if is_none(source) => return Ok(None),
            _ if let Some(inner) = unwrapped(source, ty) => return self.create(builder, inner),
            (Kind::Array | Kind::Slice | Kind::Set, _) if source.iter().is_ok() => {
                self.create_list(builder, source)
            }
            (Kind::Enum, _) if source.kind() == Kind::Enum => {
                let variant = ty
                    .variant_by_name(source.variant_name()?)
                    .map_err(|error| error.marked(source.0.mark()))?;
                self.create_record(builder, variant.record(), source)
            }
            (_, Some(record)) => self.create_record(builder, record, source),
            (Kind::Map, _) => self.complete(builder.from_entries([])?, source, &|_| false),
            _ => Err(builder.site().error(ASSIGN, Cause::Given(source.ty()))),
        };
        builder.accept(ASSIGN, created?).map(Some)
    }

    /// An element cannot be left out without moving the others, so that is an error.
    fn create_list(
        &mut self,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<Owned<'static>, Error> {
        let (element, mut elements) = (builder.element()?, Vec::new());
        for (index, part) in source.iter()?.enumerate() {
            self.visit(Name::Index(index), |this| {
                elements.push(this.create(element, part)?.ok_or_else(|| refusal(element))?);
                Ok(true)
            })?;
        }
        builder.from_elements(elements)
    }

    /// Starts from the type's `Default` if it has one. Otherwise each field that the source names is built from
    /// that part, so it needs no zero.
    fn create_record(
        &mut self,
        builder: Builder,
        record: Record,
        source: Value<'_>,
    ) -> Result<Owned<'static>, Error> {
        if let Some(default) = record.variant().is_none().then(|| builder.empty(true)).flatten() {
            return self.complete(default, source, &|_| false);
        }
        builder.check_buildable(ASSIGN, record)?;
        let (mut parts, mut done) = (Vec::new(), Vec::new());
        for (index, field) in record.fields().enumerate() {
            let (slot, name) = (builder.part(ASSIGN, record, index)?, field.name());
            let given = match source.record() {
                Some(own) => own.position(name).and_then(|position| source.field(position).ok()),
                None => source.map_index(value_of(name)).ok(),
            };
            if let Some(given) = given {
                done.push(name);
                self.visit(Name::Field { name, is_embedded: false }, |this| {
                    parts.extend(this.create(slot, given)?);
                    Ok(parts.len() > index)
                })?;
            }
            if parts.len() == index {
                parts.push(slot.zero().or_else(|error| {
                    // The source may name the fields of an embedded struct. `complete` reports the other names.
                    let (len, is_embedded) = (self.unmatched.len(), field.is_embedded());
                    let embedded = if is_embedded { self.create(slot, source)? } else { None };
                    self.unmatched.truncate(len);
                    embedded.ok_or(error)
                })?);
            }
        }
        let built = builder.assemble(ASSIGN, record, &mut parts, 0)?;
        match source.num_field() {
            Ok(count) if count == done.len() => Ok(built),
            _ => self.complete(built, source, &|name| done.contains(&name)),
        }
    }

    /// Assigns the source's parts to a new value.
    fn complete(
        &mut self,
        mut value: Owned<'static>,
        source: Value<'_>,
        is_done: &dyn Fn(&str) -> bool,
    ) -> Result<Owned<'static>, Error> {
        edit(ASSIGN, value.as_mut(), Duration::ZERO, |editor| {
            self.assign_parts(editor, source, is_done, None)
        })?;
        Ok(value)
    }
}

/// Whether a value of the same type is copied whole. If it has private fields beside exported ones, it is built
/// by name where that is possible, which leaves those out.
fn is_copied_whole(source: Value<'_>) -> bool {
    let ty = source.ty();
    match source.record() {
        Some(record) if !record.raw().form.buildable => {
            is_whole(ty, source) || ty.traits().default.is_none()
        }
        None if ty.elem_type().is_none() || ty.is_copy_by_kind() => true,
        _ => ty.has_trusted_debug() || ty.is_plain_data(&mut Vec::new()),
    }
}

/// Like [`Builder::convert_checked`], and an `f32` does not round either.
fn convert_number(builder: Builder, source: Value<'_>) -> Result<Owned<'static>, Error> {
    let converted = builder.convert_checked(source)?;
    let parts =
        |value: Value<'_>| value.float().map(|real| (real, 0.0)).or_else(|_| value.complex());
    let is_same = |a: f64, b: f64| a == b || a.is_nan();
    match (parts(source), parts(converted.value())) {
        (Ok(before), Ok(after)) if !(is_same(before.0, after.0) && is_same(before.1, after.1)) => {
            Err(builder.site().refuse(ASSIGN, ErrorKind::Overflow, "the number would be rounded"))
        }
        _ => Ok(converted),
    }
}
