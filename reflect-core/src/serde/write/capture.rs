//! Writing into a buffer, to compare the data or to read a part of it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::{Serialize, Serializer};

use super::{Extra, Node, Writer};
use crate::erased::{Atom, Group, Outcome, Output, Part, Token};
use crate::serde::content::Content;
use crate::serde::wire::{Body, Form, Method, Property, Tagging};
use crate::{Kind, Value};

/// The names under which an [`Extra`] passes through serde's API.
const SET: &str = "$reflect::Set";
const VARIANT: &str = "$reflect::Variant";
pub(super) const ADDRESS: &str = "$reflect::Address";

impl Writer<'_> {
    /// What is written for a value.
    pub fn content(&self, value: Value<'_>) -> Outcome<Content> {
        self.with(Extra::Nothing, value)
    }

    /// The same, with [marks](Content::Marked).
    pub fn marked(&self, value: Value<'_>) -> Outcome<Content> {
        self.with(Extra::Marks, value)
    }

    /// What a value's own `Serialize` writes, with a [`Content::Part`] for each field that it passes on.
    pub fn outline(&self, value: Value<'_>) -> Outcome<Content> {
        self.with(Extra::Addresses, value)
    }

    /// What the function of a property with `with` writes, unless its key is left out. Only the owner's
    /// impl can call that function.
    pub fn property_data(
        &self,
        owner: Value<'_>,
        body: &Body,
        property: &Property,
    ) -> Outcome<Option<Content>> {
        let outline = self.outline(owner)?;
        Ok(self
            .find_in_outline(&outline, owner, body, property)
            .filter(|it| !matches!(it, Content::Part(_)))
            .cloned())
    }

    /// The field of a property, if the owner writes that field as it is.
    pub fn field_as_written<'v>(
        &self,
        owner: Value<'v>,
        body: &Body,
        property: &Property,
    ) -> Outcome<Option<Value<'v>>> {
        let Ok(field) = owner.field_by_index(&property.route) else { return Ok(None) };
        let is_written = match self.codec.describe(owner.ty()).writer() {
            Method::Own => self
                .find_in_outline(&self.outline(owner)?, owner, body, property)
                .is_some_and(|it| it.is_part(field)),
            Method::Described => {
                !property.is_quoted && self.node(&owner).is_written(body, property)
            }
            Method::Refused(_) => false,
        };
        Ok(is_written.then_some(field))
    }

    /// Where an outline has a property, by the description.
    fn find_in_outline<'o>(
        &self,
        outline: &'o Content,
        owner: Value<'_>,
        body: &Body,
        property: &Property,
    ) -> Option<&'o Content> {
        let mut content = outline;
        if let (Form::Enum(all), Some(variant)) =
            (&self.codec.describe(owner.ty()).declared, body.record.variant())
        {
            content = match all.get(variant.index()).tagging() {
                Tagging::External => content.get(all.get(variant.index()).written_name())?,
                Tagging::Adjacent(_, key) => content.get(key)?,
                _ => content,
            };
        }
        match content {
            _ if body.only().is_some() => Some(content),
            Content::List(elements) => {
                elements.get(body.properties.iter().position(|it| it.route == property.route)?)
            }
            _ => content.get(property.written_name),
        }
    }

    /// A number for the variant of an enum, and for those of the enums whose keys stand among a value's own.
    fn variants_in(&self, value: Value<'_>) -> Option<u32> {
        let (record, description) =
            (value.record().filter(|_| !value.ty().is_dynamic())?, self.codec.describe(value.ty()));
        let body = description.body_of(record).filter(|_| !description.is_whole());
        let inner = body.into_iter().flat_map(|body| {
            body.flattened
                .iter()
                .map(|&it| &body.properties[it])
                .chain(body.only().filter(|_| !is_nested(&description.declared)))
        });
        let inner = inner.filter_map(|it| {
            self.variants_in(Value(
                value.field_by_index(&it.route).ok()?.0.pointee(super::WRITE).ok()?,
            ))
        });
        record
            .variant()
            .map(|it| it.index() as u32)
            .into_iter()
            .chain(inner)
            .reduce(|all, it| all.wrapping_add(1).wrapping_mul(65_599) ^ it)
    }

    fn with(&self, extra: Extra, value: Value<'_>) -> Outcome<Content> {
        let outer = self.extra.replace(extra);
        let content = self.capture(&self.node(&value));
        self.extra.set(outer);
        content
    }

    pub(super) fn capture(&self, node: &impl Serialize) -> Outcome<Content> {
        let captured = Buffer::new(self.format.is_human_readable).part(&node);
        captured.map_err(|failure| self.failure.take().unwrap_or(failure))
    }
}

impl Node<'_> {
    pub(super) fn marked<S: Serializer>(
        &self,
        data: &impl Serialize,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        match self.writer.variants_in(*self.value) {
            Some(variants) => to.serialize_newtype_variant(VARIANT, variants, "", data),
            _ if self.value.kind() == Kind::Set => to.serialize_newtype_struct(SET, data),
            _ => data.serialize(to),
        }
    }
}

struct Buffer {
    content: Content,
    /// The name of the variant whose parts are being written.
    variant: Option<&'static str>,
    is_human_readable: bool,
}

impl Buffer {
    fn new(is_human_readable: bool) -> Buffer {
        Buffer { content: Content::Null, variant: None, is_human_readable }
    }

    fn part(&self, part: Part<'_>) -> Outcome<Content> {
        let mut buffer = Buffer::new(self.is_human_readable);
        part.write_to(&mut buffer).map(|()| buffer.content)
    }

    fn add(&mut self, key: Option<Content>, value: Content) -> Outcome {
        match (&mut self.content, key) {
            (Content::List(elements), _) => elements.push(value),
            (Content::Map(entries), Some(key)) => entries.push((key, value)),
            (Content::Map(entries), None) => entries.last_mut().map_or((), |last| last.1 = value),
            _ => {}
        }
        Ok(())
    }
}

impl Output for Buffer {
    fn write(&mut self, token: &Token<'_>) -> Outcome {
        self.content = match *token {
            Token::Atom(atom) => Content::Atom(atom),
            Token::Text(text) | Token::UnitVariant((.., text)) => text.into(),
            Token::Bytes(bytes) => {
                Content::List(bytes.iter().map(|&it| Content::Atom(Atom::U8(it))).collect())
            }
            Token::None | Token::Unit | Token::UnitStruct(_) => Content::Null,
            Token::Newtype(ADDRESS, part) => {
                Content::Part(self.part(part)?.key_text().parse().unwrap_or(0))
            }
            Token::Newtype(SET, part) => Content::Marked(None, Box::new(self.part(part)?)),
            Token::NewtypeVariant((VARIANT, index, _), part) => {
                Content::Marked(Some(index), Box::new(self.part(part)?))
            }
            Token::Some(part) | Token::Newtype(_, part) => self.part(part)?,
            Token::NewtypeVariant((.., name), part) => Content::object([(name, self.part(part)?)]),
            Token::Begin(group, _) => {
                if let Group::TupleVariant((.., name)) | Group::StructVariant((.., name)) = group {
                    self.variant = Some(name);
                }
                let has_keys =
                    matches!(group, Group::Map | Group::Struct(_) | Group::StructVariant(_));
                if has_keys { Content::Map(Vec::new()) } else { Content::List(Vec::new()) }
            }
            Token::Element(part) | Token::Value(part) => return self.add(None, self.part(part)?),
            Token::Field(name, part) => return self.add(Some(name.into()), self.part(part)?),
            Token::Key(key) => return self.add(Some(self.part(key)?), Content::Null),
            Token::Entry(key, value) => return self.add(Some(self.part(key)?), self.part(value)?),
            Token::End => {
                match (core::mem::replace(&mut self.content, Content::Null), self.variant) {
                    (parts, Some(name)) => Content::object([(name, parts)]),
                    (Content::Map(entries), None) => Content::of_entries(entries),
                    (parts, None) => parts,
                }
            }
        };
        Ok(())
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

/// Whether the content of a type stands under a key of its own.
fn is_nested(form: &Form) -> bool {
    matches!(form, Form::Enum(all) if matches!(all.tagging, Tagging::External | Tagging::Adjacent(..)))
}
