//! Serializes records (structs, tuples and enum variants) by reflection, following their `Body`. A
//! record whose output would load back as a different value is an error.

use alloc::vec::Vec;

use serde::ser::{
    Error, SerializeMap, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleStruct, SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::{Node, WRITE};
use crate::ptr::EMPTY_WINDOW;
use crate::serde::content::Content;
use crate::serde::wire::{Alternatives, Body, Layout, Method, Property, Tagging};
use crate::{Builder, Kind, Record, Value, View};

pub(super) const NAME_THE_FIELDS: &str =
    "use a format that writes field names, and if this one does, say so with `Codec::field_names`";

/// A field to serialize. The property is `None` if the field has no options to apply.
struct FieldNode<'a>(Node<'a>, Option<&'a Property>);

impl Serialize for FieldNode<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            None => self.0.serialize(to),
            Some(property) => self.by_property(property, to),
        }
    }
}

impl FieldNode<'_> {
    #[inline(never)]
    fn by_property<S: Serializer>(&self, property: &Property, to: S) -> Result<S::Ok, S::Error> {
        let (node, writer) = (&self.0, self.0.writer);
        match node.value.view() {
            _ if node.withholds(property) => writer.placeholder(to),
            _ if !property.is_quoted || !writer.format.is_human_readable => node.serialize(to),
            _ if node.value.is_marked_redact() && node.value.kind().is_basic() => {
                match writer.capture(node) {
                    Ok(revealed) => to.serialize_str(&revealed.key_text()),
                    Err(failure) => Err(writer.abort(failure)),
                }
            }
            View::Option(Some(inner)) => to.serialize_some(&FieldNode(writer.node(&inner), self.1)),
            View::Pointer(inner) => FieldNode(writer.node(&inner), self.1).serialize(to),
            View::Bool(truth) => to.collect_str(&truth),
            View::F32(number) => to.collect_str(&format_args!("{number:?}")),
            View::F64(number) => to.collect_str(&format_args!("{number:?}")),
            _ => match node.value.integer() {
                Some(number) => to.collect_str(&number),
                None => node.serialize(to),
            },
        }
    }
}

/// Calls `$start` to begin a struct or a tuple, writes each field with `$write`, and ends it. The
/// work runs in a closure, so that it has its own stack frame in debug builds.
macro_rules! write_all {
    ($node:expr, $body:ident, $start:expr, |$out:ident, $name:pat_param, $value:ident| $write:expr) => {
        $node.writer.nest(|| {
            let mut $out = $start?;
            $node.each_field($body, |$name, $value| $write)?;
            $out.end()
        })
    };
}

/// Runs `work` in a separate stack frame in debug builds. Its temporaries then do not enlarge the
/// frame of a recursive caller.
#[cfg_attr(not(debug_assertions), inline(always))]
fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
    work()
}

impl<'a> Node<'a> {
    /// Returns the field that these indices lead to, or `None` if an embedded option along the path
    /// is `None`.
    #[inline(never)]
    fn at(&self, route: &[usize]) -> Option<Value<'a>> {
        self.value.0.field_by_index(WRITE, &mut route.iter().copied()).ok().map(Value)
    }

    /// Whether the field's data must not be written, because it is secret, skipped or unexported.
    fn withholds(&self, property: &Property) -> bool {
        (property.is_secret && !self.writer.codec.reveals_secrets)
            || !(property.is_written && property.field.is_exported())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_field<E>(
        &self,
        body: &Body,
        mut write: impl FnMut(&'static str, &FieldNode<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut window, writer) = (EMPTY_WINDOW, self.writer);
        let window = &mut window;
        let fields =
            &mut in_own_frame(move || self.value.0.borrow_fields(window)).expect("it is a record");
        for (index, property) in body.properties.iter().enumerate() {
            // Each branch calls `write` itself for speed. A value that could come from either
            // branch would be copied through memory.
            let written = if body.is_plain || (body.is_direct && property.is_plain()) {
                write(
                    property.name,
                    &FieldNode(writer.node(&in_own_frame(|| Value(fields.at(index)))), None),
                )
            } else if let Some(value) = self.value_to_write(body, property) {
                write(property.name, &FieldNode(writer.node(&value), Some(property)))
            } else {
                continue;
            };
            written.map_err(|error| writer.add_step(error, |it| it.at_name(property.name)))?;
        }
        Ok(())
    }

    /// Returns the value of a property, or `None` if the output omits it. A flattened property
    /// counts as omitted if the format writes names, because `AsMap` writes its entries.
    fn value_to_write(&self, body: &Body, property: &Property) -> Option<Value<'a>> {
        let is_omitted = |value: Value<'_>| {
            let is_blank = (property.omits_empty && is_empty(value))
                || (property.omits_zero && value.is_zero());
            property.is_flattened || (is_blank && self.loads_zero(property))
        };
        self.at(&property.route).filter(|&value| {
            body.layout != Layout::Named
                || !(self.withholds(property)
                    || (self.writer.format.names_fields && is_omitted(value)))
        })
    }

    pub(super) fn is_written(&self, body: &Body, property: &Property) -> bool {
        !self.withholds(property) && self.value_to_write(body, property).is_some()
    }

    fn loads_zero(&self, property: &Property) -> bool {
        property.loads_zero.get_or_init(|| is_zero_by_default(*self.value, &property.route))
    }

    /// Checks that the record can be written, and returns the number of fields to write.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn prepare<E: Error>(&self, body: &Body) -> Result<usize, E> {
        if body.is_plain && self.writer.format.has_null {
            return Ok(body.properties.len());
        }
        self.check(body)?;
        let is_written = |it: &&Property| {
            (body.is_direct && it.is_plain()) || self.value_to_write(body, it).is_some()
        };
        Ok(body.properties.iter().filter(is_written).count())
    }

    /// Returns an error if writing the record in this format would lose data.
    #[inline(never)]
    fn check<E: Error>(&self, body: &Body) -> Result<(), E> {
        let (writer, format) = (self.writer, &self.writer.format);
        let may_lose = body.layout == Layout::Named && !(format.names_fields && format.has_null);
        let is_none = |value: Value<'_>| writer.is_null(value, false);
        let refuse = |property: &Property, why: &str, fix: &str| {
            Err(writer.add_step(writer.fail(format_args!("{why}; {fix}")), |it| {
                it.at_name(property.name)
            }))
        };
        for property in body.properties.iter().filter(|_| may_lose) {
            match self.at(&property.route) {
                _ if self.withholds(property) && !format.names_columns => {
                    let why = "a secret is never written, and the fields after it would shift";
                    return refuse(property, why, NAME_THE_FIELDS);
                }
                None if !format.names_fields => {
                    let why = "it lies in an embedded `None`, and the fields after it would shift";
                    return refuse(property, why, NAME_THE_FIELDS);
                }
                Some(value)
                    if !(format.has_null || self.withholds(property))
                        && is_none(value)
                        && !self.loads_zero(property) =>
                {
                    let why = "this format leaves `None` out, so it would load as its default";
                    return refuse(property, why, "use an enum of your own");
                }
                _ => {}
            }
        }
        for (inlined, value) in body.inlined.iter().filter_map(|it| Some((it, self.at(&it.route)?)))
        {
            let is_kept = |it: &Property| {
                it.route.starts_with(&inlined.route)
                    && self
                        .value_to_write(body, it)
                        .is_some_and(|it| format.has_null || !is_none(it))
            };
            let loads_as_it_is = match value.0.pointee(WRITE) {
                Err(_) => self.loads_zero(inlined),
                Ok(inner) if !self.writes_fields_as_they_are(Value(inner)) => {
                    return Err(writer.fail(format_args!(
                        "the `Serialize` of `{}` does not write its fields as they are, so it cannot be embedded; name the field with a tag",
                        inner.ty()
                    )));
                }
                Ok(_) => !value.ty().holds_option() || body.properties.iter().any(is_kept),
            };
            if !loads_as_it_is {
                return Err(writer.fail("no key would tell whether its embedded option is `Some`; name that field with a tag"));
            }
        }
        let is_lost = |it: &&Property| {
            self.at(&it.route).is_some_and(|value| {
                !(self.withholds(it) || (value.is_zero() && self.loads_zero(it)))
            })
        };
        body.shadowed.iter().find(is_lost).map_or(Ok(()), |property| {
            refuse(
                property,
                "an embedded field has this name too, and would be lost",
                "rename it with a tag, or tag it `-`",
            )
        })
    }

    /// Whether an embedded struct can be written field by field. If it has its own `Serialize`,
    /// that implementation must write each field unchanged under the field's key.
    fn writes_fields_as_they_are(&self, value: Value<'_>) -> bool {
        let description = self.writer.codec.describe(value.ty());
        let (Method::Own, Some(body)) =
            (description.writer(), value.record().and_then(|it| description.body_of(it)))
        else {
            return !matches!(description.writer(), Method::Refused(_))
                || description.ty().traits().serde.is_none_or(|it| !it.may_serialize);
        };
        let Ok(outline) = self.writer.outline(value) else { return false };
        body.properties.iter().filter(|it| !self.withholds(it) && !it.is_flattened).all(
            |property| match (
                outline.get(property.written_name),
                value.field_by_index(&property.route),
            ) {
                (Some(written), Ok(field)) => written.is_part(field),
                _ => property.may_be_omitted(),
            },
        )
    }

    /// Calls `write` with the only field of a newtype or transparent record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn only<T, E: Error>(
        &self,
        property: &Property,
        write: impl FnOnce(&FieldNode<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let only = Value(
            self.value
                .0
                .borrow_fields(&mut { EMPTY_WINDOW })
                .expect("it is a record")
                .at(property.route[0]),
        );
        self.writer.nest(|| {
            write(&FieldNode(self.writer.node(&only), (!property.is_plain()).then_some(property)))
        })
    }

    #[inline(never)]
    pub(super) fn structure<S: Serializer>(&self, body: &Body, to: S) -> Result<S::Ok, S::Error> {
        let (name, len, is_tuple) =
            (body.name, self.prepare(body)?, self.value.kind() == Kind::Tuple);
        match body.layout {
            Layout::Unit if is_tuple => to.serialize_unit(),
            Layout::Unit => to.serialize_unit_struct(name),
            Layout::Transparent => self.only(&body.properties[0], |only| only.serialize(to)),
            Layout::Newtype => {
                self.only(&body.properties[0], |only| to.serialize_newtype_struct(name, only))
            }
            Layout::Named if self.is_map(body) => {
                AsMap(*self, body, body.tag.map(|key| (key, name))).serialize(to)
            }
            Layout::Named => {
                write_all!(self, body, to.serialize_struct(name, len), |out, name, value| out
                    .serialize_field(name, value))
            }
            Layout::Tuple if is_tuple => {
                write_all!(self, body, to.serialize_tuple(len), |out, _, value| out
                    .serialize_element(value))
            }
            Layout::Tuple => {
                write_all!(self, body, to.serialize_tuple_struct(name, len), |out, _, value| out
                    .serialize_field(value))
            }
        }
    }

    fn is_map(&self, body: &Body) -> bool {
        body.is_map(self.writer.format.names_fields) || body.tag.is_some()
    }

    #[inline(never)]
    pub(super) fn variant<S: Serializer>(
        &self,
        all: &Alternatives,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let index =
            self.value.0.record().and_then(Record::variant).expect("it is an aligned enum").index();
        let (variant, index) = (all.get(index), index as u32);
        let (owner, name, body) = (all.name, variant.name(), variant.body());
        if let Some(why) = &variant.refusal {
            return Err(self.writer.fail(why));
        }
        let written = match (variant.tagging(), body.layout) {
            (Tagging::External, Layout::Unit) => to.serialize_unit_variant(owner, index, name),
            (Tagging::External, _) => self.external(body, (owner, index, name), to),
            (Tagging::Untagged, _) => Bare(*self, body).serialize(to),
            (Tagging::Internal(key), _) => AsMap(*self, body, Some((key, name))).serialize(to),
            (Tagging::Adjacent(key, content), _) => self.writer.nest(|| {
                let has_content = body.layout != Layout::Unit;
                let mut out = to.serialize_struct(owner, 1 + usize::from(has_content))?;
                out.serialize_field(key, name)?;
                has_content
                    .then(|| out.serialize_field(content, &Bare(*self, body)))
                    .transpose()?;
                SerializeStruct::end(out)
            }),
        };
        written.map_err(|error| self.writer.add_step(error, |it| it.at_name(name)))
    }

    #[inline]
    fn external<S: Serializer>(
        &self,
        body: &Body,
        (owner, index, name): crate::erased::Case,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let len = self.prepare(body)?;
        if let Some(property) = body.only() {
            return self
                .only(property, |only| to.serialize_newtype_variant(owner, index, name, only));
        }
        self.writer.nest(|| match body.layout {
            _ if self.is_map(body) => {
                to.serialize_newtype_variant(owner, index, name, &AsMap(*self, body, None))
            }
            Layout::Named => write_all!(
                self,
                body,
                to.serialize_struct_variant(owner, index, name, len),
                |out, name, value| out.serialize_field(name, value)
            ),
            _ => write_all!(
                self,
                body,
                to.serialize_tuple_variant(owner, index, name, len),
                |out, _, value| out.serialize_field(value)
            ),
        })
    }
}

/// The content of a variant, without its name.
struct Bare<'a>(Node<'a>, &'a Body);

impl Serialize for Bare<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Bare(node, body) = *self;
        match (body.layout, body.only()) {
            (_, Some(property)) => node.only(property, |only| only.serialize(to)),
            (Layout::Unit, _) => to.serialize_unit(),
            (Layout::Tuple, _) => write_all!(
                node,
                body,
                to.serialize_tuple(body.properties.len()),
                |out, _, value| out.serialize_element(value)
            ),
            _ => node.structure(body, to),
        }
    }
}

/// Serializes a record as a map, which is needed for flattened fields and internal tagging. The
/// last field is the key and the value of the entry that `#[serde(tag = "..")]` adds.
struct AsMap<'a>(Node<'a>, &'a Body, Option<(&'static str, &'static str)>);

impl Serialize for AsMap<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (&AsMap(node, body, tag), writer) = (self, self.0.writer);
        let (mut len, mut maps, mut spliced) = (usize::from(tag.is_some()), Vec::new(), Vec::new());
        let inner =
            body.flattened.iter().map(|&number| &body.properties[number]).chain(body.only());
        for value in inner.filter(|it| !node.withholds(it)).filter_map(|it| node.at(&it.route)) {
            if value.kind() == Kind::Map {
                maps.extend(value.map_range().into_iter().flatten());
                continue;
            }
            match writer.capture(&writer.node(&value)).map_err(|it| writer.abort(it))?.bare() {
                Content::Map(entries) => spliced.extend_from_slice(entries),
                Content::Text(variant) if value.kind() == Kind::Enum => {
                    spliced.push((variant.as_str().into(), Content::Null))
                }
                Content::Null => {}
                _ => {
                    return Err(writer.fail(format_args!(
                        "`{}` has no keys, so it cannot stand among its parent's",
                        value.ty()
                    )));
                }
            }
        }
        len += if body.layout == Layout::Named { node.prepare(body)? } else { 0 };
        writer.nest(|| {
            let mut map = to.serialize_map(Some(len + maps.len() + spliced.len()))?;
            tag.map(|(key, name)| map.serialize_entry(key, name)).transpose()?;
            if body.layout == Layout::Named {
                node.each_field(body, |name, value| map.serialize_entry(name, value))?;
            }
            for (key, value) in &maps {
                let text = writer.capture(&writer.node(key)).map_err(|it| writer.abort(it))?;
                if let Some(taken) =
                    body.names.find(&text.key_text()).filter(|_| body.layout == Layout::Named)
                {
                    let name = body.names.all[taken];
                    return Err(writer.fail(format_args!(
                        "its embedded map has the key `{name}`, which names a field"
                    )));
                }
                node.entry(&mut map, key, value)?;
            }
            spliced.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
            map.end()
        })
    }
}

/// Whether the field at `route` is zero or absent in the `Default` of every struct along the path.
/// If so, omitting the field's key loads it as zero.
pub(in crate::serde) fn is_zero_by_default(owner: Value<'_>, route: &[usize]) -> bool {
    let (mut builder, mut record) = (owner.0.builder(WRITE).ok(), owner.record());
    for (at, &index) in route.iter().enumerate() {
        let (Some(outer), Some(fields)) = (builder, record) else { return false };
        let default = outer.empty(true).filter(|_| fields.variant().is_none());
        if default.is_some_and(|it| {
            it.value().field_by_index(&route[at..]).is_ok_and(|field| !field.is_zero())
        }) {
            return false;
        }
        builder = outer.part(WRITE, fields, index).and_then(Builder::pointee).ok();
        record = builder.and_then(|inner| inner.ty().record());
    }
    true
}

fn is_empty(value: Value<'_>) -> bool {
    match value.kind() {
        Kind::Struct | Kind::Tuple | Kind::Enum | Kind::Opaque | Kind::Cell => false,
        _ => value.is_empty().unwrap_or_else(|_| value.is_zero()),
    }
}
