//! Builds the new values that `assign_from` needs: elements, entries, variants and converted
//! numbers.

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
    /// Builds a value of the builder's type from `source`. Returns `None` if the source must be
    /// skipped, for example because it is not exported.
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

    /// Does the work of `create`, after `open` has looked through the source's pointers and cells.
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

    /// Builds a list, an array or a set. An element that must be skipped is an error, because
    /// omitting it would shift the later elements.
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

    /// Builds a struct, a tuple or a variant. A struct or a tuple starts from its `Default` if it
    /// has one. Otherwise each field is built from the source's part of the same name, so only the
    /// fields that the source lacks need a zero value.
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
                    // The source may directly contain the fields of an embedded struct. Discard the
                    // unmatched names from this attempt, because `complete` reports them.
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

    /// Assigns the source's parts to a new value, except those whose names `is_done` accepts.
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

/// Whether a source of the target's own type is deep-copied instead of being built part by part. A
/// type with both private and exported fields is built by name where possible, so that its private
/// fields are not copied.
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

/// Converts a number like [`Builder::convert_checked`], but also rejects rounding to an `f32`.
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
