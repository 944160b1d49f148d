//! Calls a type's own `Serialize`, and filters the *hidden* parts out of its output. A part is
//! hidden if it is a secret or a field tagged `-`.
//!
//! An implementation passes each field to the serializer by reference, so the address and the type
//! of that reference identify the field. A [`Scope`] lists the fields of the value, and a
//! [`Filter`] sits between the implementation and the format and looks up each part. If the value
//! has a hidden part, then data that matches no field is an error, because it could have been
//! computed from a secret.

use core::any::TypeId;
use core::cell::Cell;

use serde::{Serialize, Serializer};

use super::capture::ADDRESS;
use super::record::NAME_THE_FIELDS;
use super::scope::{Scope, Verdict};
use super::{Extra, Node};
use crate::Kind;
use crate::erased::{Failure, Group, Outcome, Output, Part, Sink, ToFormat, Token, WriteTo};
use crate::serde::content::Content;
use crate::serde::wire::{Form, Layout, Method};

const WOULD_LEAK: &str = "its own `Serialize` would write a hidden field, or data that may come from one; \
    pass only unchanged fields to the serializer, or use `Codec::by_tables`";

impl Node<'_> {
    #[inline(never)]
    pub(super) fn by_own_impl<S: Serializer>(
        &self,
        own: Part<'_>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let (writer, value) = (self.writer, *self.value);
        let has_hidden = writer.has_hidden_part(value).map_err(|it| writer.abort(it))?;
        let description = writer.codec.describe(value.ty());
        match &description.declared {
            _ if !has_hidden && writer.extra.get() == Extra::Nothing => ToFormat(own).serialize(to),
            Form::Unknown | Form::Scalar if !has_hidden => ToFormat(own).serialize(to),
            Form::Struct(body)
                if body.layout == Layout::Transparent
                    && body.properties[0].is_secret
                    && !writer.codec.reveals_secrets =>
            {
                writer.placeholder(to)
            }
            // Reflection writes a container in the same form as serde, and can check each element.
            Form::Optional(_) | Form::Transparent(_) | Form::List(_) | Form::Map(..)
                if self.has_writable_parts() =>
            {
                self.container(to)
            }
            _ => writer.nest(|| {
                let scope = Scope::of(writer, value, has_hidden);
                if scope.has_inline_secret {
                    return Err(writer.fail(WOULD_LEAK));
                }
                ToFormat(&Filtered { part: own, scope: &scope, level: 0 }).serialize(to)
            }),
        }
    }

    fn has_writable_parts(&self) -> bool {
        let mut types = self
            .value
            .ty()
            .reachable(|ty| !matches!(ty.kind(), Kind::Struct | Kind::Enum))
            .into_iter();
        types.all(|ty| !matches!(self.writer.codec.describe(ty).writer(), Method::Refused(_)))
    }
}

/// The top value or an unrecognized part, which is written through a [`Filter`].
struct Filtered<'a> {
    part: Part<'a>,
    scope: &'a Scope<'a>,
    /// The number of `Filtered` parts that enclose this one.
    level: usize,
}

impl WriteTo for Filtered<'_> {
    fn write_to(&self, to: &mut dyn Output) -> Outcome {
        let dropped = Cell::new(0);
        if self.scope.has_hidden {
            // A format may need the number of fields in advance, so a first pass counts the fields
            // that will be dropped. This pass writes nothing, so an error is the implementation's.
            let is_human_readable = to.is_human_readable();
            let counter =
                &mut Filter { outer: self, to: None, is_human_readable, dropped: &dropped };
            self.part.write_to(counter).map_err(|_| {
                self.scope.writer.fail::<Failure>(
                    "its own `Serialize` failed, with a message that could quote a hidden field",
                )
            })?;
        }
        self.part.write_to(&mut Filter {
            outer: self,
            is_human_readable: to.is_human_readable(),
            to: Some(to),
            dropped: &dropped,
        })
    }
}

struct Filter<'a, 'o> {
    outer: &'a Filtered<'a>,
    /// The destination. It is `None` in the first pass, which only counts the dropped fields.
    to: Option<&'o mut dyn Output>,
    is_human_readable: bool,
    dropped: &'a Cell<usize>,
}

/// A part that is written according to its [`Verdict`].
struct Judged<'a>(Part<'a>, Verdict<'a>, &'a Filtered<'a>);

impl WriteTo for Judged<'_> {
    fn write_to(&self, to: &mut dyn Output) -> Outcome {
        let (part, writer) = (self.0, self.2.scope.writer);
        match &self.1 {
            Verdict::Hidden => writer.placeholder(Sink(to)),
            Verdict::Harmless => part.write_to(to),
            Verdict::Unknown => {
                Filtered { part, level: self.2.level + 1, scope: self.2.scope }.write_to(to)
            }
            Verdict::Known(value) => match writer.extra.get() {
                Extra::Addresses => {
                    Sink(to).serialize_newtype_struct(ADDRESS, &value.identity().addr)
                }
                Extra::Marks => {
                    writer.node(value).marked(&ByOwnImpl(writer.node(value), part), Sink(to))
                }
                Extra::Nothing => writer.node(value).by_own_impl(part, Sink(to)),
            },
        }
    }
}

struct ByOwnImpl<'a>(Node<'a>, Part<'a>);

impl Serialize for ByOwnImpl<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.by_own_impl(self.1, to)
    }
}

impl Output for Filter<'_, '_> {
    fn write(&mut self, token: &Token<'_>) -> Outcome {
        let (outer, scope, writer) = (self.outer, self.outer.scope, self.outer.scope.writer);
        let has_name = !matches!(token, Token::Entry(key, _) if key.origin().is_none_or(|it| it.1 != TypeId::of::<str>()));
        let verdict = |key: Option<&str>, part: Part<'_>| {
            scope.judge(outer.level, key, key.filter(|_| has_name), part)
        };
        let judge = |key, part| Judged(part, verdict(key, part), outer);
        let refuse = |cause: &str| Err(writer.abort::<Failure>(Failure::ours(cause)));
        let key_data = match *token {
            Token::Entry(key, _) => Some(writer.capture(&ToFormat(key))?),
            _ => None,
        };
        let key_text = key_data.as_ref().map(Content::key_text);
        let is_dropped = match *token {
            Token::Field(name, part) => matches!(verdict(Some(name), part), Verdict::Hidden),
            Token::Entry(_, part) => {
                matches!(verdict(key_text.as_deref(), part), Verdict::Hidden)
            }
            _ => false,
        };
        let Some(to) = &mut self.to else {
            self.dropped.set(self.dropped.get() + usize::from(is_dropped));
            return Ok(());
        };
        match *token {
            _ if is_dropped && writer.format.names_columns => Ok(()),
            _ if is_dropped => refuse(&alloc::format!(
                "a secret is never written, and the fields after it would shift; {NAME_THE_FIELDS}"
            )),
            Token::Atom(_) | Token::Text(_) | Token::Bytes(_) if scope.has_hidden => {
                refuse(WOULD_LEAK)
            }
            Token::UnitVariant((.., name))
                if scope.has_hidden && !(outer.level == 0 && scope.is_own_variant(name)) =>
            {
                refuse(WOULD_LEAK)
            }
            Token::Begin(
                group @ (Group::Map | Group::Struct(_) | Group::StructVariant(_)),
                len,
            ) => to
                .write(&Token::Begin(group, len.map(|len| len.saturating_sub(self.dropped.get())))),
            Token::Some(part) => to.write(&Token::Some(&judge(None, part))),
            Token::Newtype(name, part) => to.write(&Token::Newtype(name, &judge(None, part))),
            Token::NewtypeVariant(case, part) => {
                to.write(&Token::NewtypeVariant(case, &judge(None, part)))
            }
            Token::Element(part) => to.write(&Token::Element(&judge(None, part))),
            Token::Value(part) => to.write(&Token::Value(&judge(None, part))),
            Token::Field(name, part) => to
                .write(&Token::Field(name, &judge(Some(name), part)))
                .map_err(|error| writer.add_step(error, |it| it.at_name(name))),
            Token::Entry(key, part) => {
                let is_allowed = key_data.as_ref().is_some_and(|it| scope.allows_key(it));
                let key = if is_allowed {
                    Judged(key, Verdict::Harmless, outer)
                } else {
                    judge(None, key)
                };
                to.write(&Token::Entry(&key, &judge(key_text.as_deref(), part)))
            }
            Token::Key(key) => to.write(&Token::Key(&judge(None, key))),
            _ => to.write(token),
        }
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}
