//! Serializes a value into a [`Content`] buffer, so that the data can be compared or searched.
//!
//! An *outline* is the output of a type's own `Serialize`, with the data of each field replaced by
//! the field's address. It shows which fields the implementation writes unchanged, and where.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::{Serialize, Serializer};

use super::{Extra, Node, Writer};
use crate::erased::{Atom, Failure, Group, Outcome, Output, Part, Token};
use crate::serde::content::Content;
use crate::serde::wire::{Body, Form, Method, Property, Tagging};
use crate::{Kind, Value};

/// The reserved newtype names that carry [`Extra`] information through serde's API to the buffer.
const SET: &str = "$reflect::Set";
const VARIANT: &str = "$reflect::Variant";
pub(super) const ADDRESS: &str = "$reflect::Address";

impl Writer<'_> {
    /// Returns the serialized data of a value.
    pub fn content(&self, value: Value<'_>) -> Outcome<Content> {
        self.with(Extra::Nothing, value)
    }

    /// Returns the serialized data of a value, with its sets and enums
    /// [annotated](Content::Marked).
    pub fn marked(&self, value: Value<'_>) -> Outcome<Content> {
        self.with(Extra::Marks, value)
    }

    /// Returns the outline of a value, in which each field that its own `Serialize` writes
    /// unchanged is a [`Content::Part`].
    pub fn outline(&self, value: Value<'_>) -> Outcome<Content> {
        self.with(Extra::Addresses, value)
    }

    /// Returns the data that a field's `with` or `serialize_with` function writes, or `None` if the
    /// key is omitted. Only the owner's `Serialize` can call that function, so the data is taken
    /// from the owner's outline.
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

    /// Returns the property's field if `owner` writes that field unchanged.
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

    /// Finds a property's data in an outline, at the position that the description predicts.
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

    /// Returns a hash of the active variant of `value`, and of the variants of any enums that are
    /// flattened into it. Returns `None` if there is no such enum.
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
    /// Writes `data`, wrapped in an annotation if this node is a set or has an enum variant.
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
    /// Whether a part failed, so that the content is incomplete even if the error was ignored.
    has_failed: bool,
}

impl Buffer {
    fn new(is_human_readable: bool) -> Buffer {
        Buffer { content: Content::Null, variant: None, is_human_readable, has_failed: false }
    }

    fn part(&mut self, part: Part<'_>) -> Outcome<Content> {
        let mut buffer = Buffer::new(self.is_human_readable);
        let written = part.write_to(&mut buffer).and_then(|()| match buffer.has_failed {
            true => Err(Failure::ours("a `Serialize` impl ignored the error of one of its parts")),
            false => Ok(buffer.content),
        });
        self.has_failed |= written.is_err();
        written
    }

    fn add(&mut self, key: Option<Content>, value: Part<'_>) -> Outcome {
        let value = self.part(value)?;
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
            Token::Element(part) | Token::Value(part) => return self.add(None, part),
            Token::Field(name, part) => return self.add(Some(name.into()), part),
            Token::Key(key) => return self.part(key).and_then(|key| self.add(Some(key), &&())),
            Token::Entry(key, value) => {
                return self.part(key).and_then(|key| self.add(Some(key), value));
            }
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

/// Whether this is an enum whose content is nested under a key, as with external or adjacent
/// tagging.
fn is_nested(form: &Form) -> bool {
    matches!(form, Form::Enum(all) if matches!(all.tagging, Tagging::External | Tagging::Adjacent(..)))
}
