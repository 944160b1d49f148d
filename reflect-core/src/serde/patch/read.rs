//! Finds the part of a value at a JSON Pointer. The search follows the value by reflection as far
//! as it can, and serializes only the part that it reaches.

use alloc::string::String;

use super::index_in;
use super::pointer::{self, no_key};
use crate::erased::{Failure, Outcome};
use crate::serde::content::Content;
use crate::serde::format::Format;
use crate::serde::load::Loader;
use crate::serde::wire::{Body, Form, Layout, Property, Tagging};
use crate::serde::write::Writer;
use crate::{Kind, Value};

/// What a JSON Pointer leads to.
#[derive(Clone, Copy)]
pub(super) enum Found<'f> {
    /// A value. If the value is a field, this also contains its owner and its property.
    Value(Value<'f>, Option<(Value<'f>, &'static Property)>),
    /// A part of serialized data that could not be traced to a value.
    Data(&'f Content),
}

pub(super) type Then<'t, T> = &'t mut dyn FnMut(&Writer<'_>, Found<'_>) -> Outcome<T>;

impl<'f> Found<'f> {
    pub fn data(self, writer: &Writer<'_>) -> Outcome<Content> {
        match self {
            Found::Value(value, _) => writer.content(value),
            Found::Data(data) => Ok(data.clone()),
        }
    }

    /// Returns the value, unless only serialized data was found.
    pub fn plain_value(self) -> Option<Value<'f>> {
        if let Found::Value(value, _) = self { Some(value) } else { None }
    }
}

pub(in crate::serde) fn read_at(
    writer: &Writer<'_>,
    root: Value<'_>,
    pointer: &str,
) -> Outcome<Content> {
    find(writer, root, &pointer::parse(pointer)?, &mut |writer, found| found.data(writer))
}

pub(super) fn find<T>(
    writer: &Writer<'_>,
    value: Value<'_>,
    path: &[String],
    then: Then<'_, T>,
) -> Outcome<T> {
    let Some((token, rest)) = path.split_first() else {
        return then(writer, Found::Value(value, None));
    };
    let (ty, description) = (value.ty(), writer.codec.describe(value.ty()));
    match (&description.declared, value.record().and_then(|it| description.body_of(it))) {
        _ if writer.hides(&value) => return Err(secret()),
        (Form::Optional(_) | Form::Transparent(_), _) => {
            let mut inside = |inner: Option<Value<'_>>| {
                find(writer, inner.ok_or_else(|| no_key(token, "`null`"))?, path, then)
            };
            return if ty.kind() == Kind::Cell || ty.shares_target() && value.elem().is_err() {
                writer.enter(value, inside)?
            } else {
                inside(value.elem().ok())
            };
        }
        (Form::List(_), _) if ty.kind() == Kind::Set && !ty.is_ordered() => return Err(unordered()),
        (Form::List(_), _) if ty.kind() != Kind::Set => {
            let index = index_in(token, value.len()?, false)?;
            return find(writer, value.index(index)?, rest, then).map_err(|it| it.at_index(index));
        }
        (Form::Map(..), _)
            if let Ok(keys) = value.builder().and_then(crate::Builder::key)
                && !writer.codec.describe(keys.ty()).inside().secrets.any =>
        {
            let key = Loader::new(writer.codec, keys, Format::json())
                .build(keys, &mut Content::from(&**token).key_reader());
            let found = key.ok().and_then(|key| Some((value.map_index(key.value()).ok()?, key)));
            let (entry, key) = found.ok_or_else(|| no_key(token, "the map"))?;
            return find(writer, entry, rest, then).map_err(|it| it.at_key(key.value(), false));
        }
        (form, Some(body))
            if let Some(rest) = inside_variant(form, body, path)
                && let Some((property, rest)) = property_at(body, rest) =>
        {
            if property.is_secret && !writer.codec.reveals_secrets {
                return Err(secret().at_name(property.name));
            } else if let Some(field) = writer.field_as_written(value, body, property)? {
                let found = if rest.is_empty() {
                    then(writer, Found::Value(field, Some((value, property))))
                } else {
                    find(writer, field, rest, then)
                };
                return found.map_err(|it| {
                    if body.only().is_some() { it } else { it.at_name(property.name) }
                });
            }
        }
        _ => {}
    }
    then(writer, Found::Data(pointer::find(&writer.content(value)?, path)?))
}

fn secret() -> Failure {
    Failure::ours("the field is `redact`, so a patch can only replace or remove it")
}

pub(super) fn unordered() -> Failure {
    Failure::ours("a set without an order has no positions; replace all of it, or add to `-`")
}

/// Strips the token, if any, that leads into the content of the active variant. Returns `None` if
/// the path leads elsewhere, such as to the tag. The path into a struct is returned unchanged.
pub(super) fn inside_variant<'p>(
    form: &Form,
    body: &Body,
    path: &'p [String],
) -> Option<&'p [String]> {
    let (Form::Enum(all), Some(variant)) = (form, body.record.variant()) else { return Some(path) };
    let (variant, (token, rest)) = (all.get(variant.index()), path.split_first()?);
    match variant.tagging() {
        Tagging::External => (token == variant.written_name()).then_some(rest),
        Tagging::Adjacent(_, key) => (token == key).then_some(rest),
        Tagging::Internal(key) => (token != key).then_some(path),
        Tagging::Untagged => Some(path),
    }
}

/// Returns the property that a path starts with, and the rest of the path.
pub(super) fn property_at<'p>(
    body: &'static Body,
    path: &'p [String],
) -> Option<(&'static Property, &'p [String])> {
    if let Some(only) = body.only() {
        return Some((only, path));
    }
    let (token, rest) = path.split_first()?;
    let number = match body.layout {
        Layout::Named => {
            body.properties.iter().position(|it| it.written_name == token && !it.is_flattened)?
        }
        _ => index_in(token, body.properties.len(), false).ok()?,
    };
    Some((&body.properties[number], rest))
}
