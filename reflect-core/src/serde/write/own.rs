//! Calls a type's own `Serialize`, and filters the *hidden* parts out of its output. A part is
//! hidden if it is a secret or a field tagged `-`.
//!
//! An implementation passes each field to the serializer by reference, so the address and the type
//! of that reference identify the field. A [`Scope`] lists the fields of the value, and a
//! [`Filter`] sits between the implementation and the format and looks up each part. If the value
//! has a hidden part, then data that matches no field is an error, because it could have been
//! computed from a secret.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::Cell;
use core::ops::Range;

use serde::{Serialize, Serializer};

use super::capture::ADDRESS;
use super::record::NAME_THE_FIELDS;
use super::{Extra, Node, Writer};
use crate::erased::{Failure, Group, Outcome, Output, Part, Sink, ToFormat, Token, WriteTo};
use crate::serde::content::Content;
use crate::serde::wire::{Form, Layout, Method, Tagging};
use crate::table::serde_attributes::{Attributes, Direction, field_name, variant_name};
use crate::{Kind, Record, Value, Variant};

/// How many levels below a value its parts are listed. An implementation may write nested fields
/// directly, as it does for `flatten`.
const MAX_REACH: usize = 6;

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
                let mut scope = Scope::new(writer, has_hidden);
                scope.add_parts(value, MAX_REACH, true);
                scope.variant = value.variant().ok();
                if scope.has_inline_secret {
                    return Err(writer.fail(WOULD_LEAK));
                }
                // For these variants, serde's derive wraps the fields in a helper value, so their
                // keys appear one level deeper.
                scope.body_level = usize::from(matches!(&description.declared, Form::Enum(all) if value.variant().is_ok_and(|it| {
                    let variant = all.get(it.index());
                    matches!(variant.tagging(), Tagging::Adjacent(..)) || (variant.tagging() == Tagging::External && variant.body().is_map(true))
                })));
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

/// The parts of one value that its `Serialize` may pass to the serializer.
struct Scope<'a> {
    writer: &'a Writer<'a>,
    has_hidden: bool,
    /// Each part by its address and type, and whether it is hidden.
    parts: BTreeMap<(usize, TypeId), (Value<'a>, bool)>,
    /// The keys whose data is computed from one field by a `with` or `getter` function.
    by_function: Vec<(&'static str, Computed)>,
    /// The address ranges of the structs that have fields which reflection skips.
    skipped: Vec<Range<usize>>,
    /// Whether a field that reflection skips may contain a secret.
    has_skipped_secret: bool,
    /// The entries that the value's flattened fields are expected to write. Fields that contain
    /// hidden parts are not included.
    flattened: BTreeMap<String, Content>,
    /// The map keys that the implementation may write: the names of fields and variants, and the
    /// keys of the value's flattened maps. Any other key could have been computed from a secret.
    /// Each is stored as its [`Content::canonical`] text.
    keys: BTreeSet<String>,
    /// The value's active variant, whose name the implementation may write.
    variant: Option<Variant>,
    /// Whether a hidden field has no key of its own, so that its data cannot be separated from the
    /// rest of the output.
    has_inline_secret: bool,
    /// The [level](Filtered::level) at which the value's own keys are written.
    body_level: usize,
    /// The keys that `#[serde(tag = "..")]` adds.
    tags: Vec<&'static str>,
}

/// What a field's function receives. If several fields have one key, the greatest value applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Computed {
    /// A `getter` reads a field without hidden parts.
    ByGetter,
    /// A `with` function receives a field without hidden parts.
    FromVisible,
    /// The field is visible, but contains a hidden part.
    FromPartlyHidden,
    FromHidden,
}

/// The classification of a part that an implementation passes to the serializer.
enum Verdict<'a> {
    /// The part must be omitted, or replaced by a placeholder.
    Hidden,
    /// The part is this visible value, which is checked in turn for hidden parts of its own.
    Known(Value<'a>),
    /// The part is not a reflected value, but is known to reveal nothing hidden.
    Harmless,
    /// The part is not recognized, so its own parts are classified in turn.
    Unknown,
}

impl<'a> Scope<'a> {
    fn new(writer: &'a Writer<'a>, has_hidden: bool) -> Scope<'a> {
        let (parts, by_function, skipped, keys, tags) = Default::default();
        Scope {
            writer,
            has_hidden,
            parts,
            by_function,
            skipped,
            has_skipped_secret: false,
            flattened: BTreeMap::new(),
            has_inline_secret: false,
            body_level: 0,
            keys,
            variant: None,
            tags,
        }
    }

    fn add(&mut self, part: Value<'a>, is_hidden: bool, reach: usize, is_own_level: bool) {
        let is_hidden = is_hidden || self.writer.hides(&part);
        self.parts.insert((part.identity().addr, part.ty().id()), (part, is_hidden));
        if reach > 0 && !is_hidden {
            self.add_parts(part, reach - 1, is_own_level);
        }
    }

    /// Records the parts of `value`, descending at most `reach` more levels. `is_own_level` is true
    /// if `value` is the scope's top value or is flattened into it.
    fn add_parts(&mut self, value: Value<'a>, reach: usize, is_own_level: bool) {
        let (ty, writer) = (value.ty(), self.writer);
        let hides_nothing = |part: Value<'_>| matches!(writer.has_hidden_part(part), Ok(false));
        match (value.record(), value.kind()) {
            (Some(record), _) if !ty.has_trusted_debug() => {
                let own = Attributes::of_type(ty, Direction::Write);
                self.tags.extend(own.get("tag").filter(|_| is_own_level));
                let description = writer.codec.describe(ty);
                if record.has_skipped_fields()
                    && ty.traits().serde.is_some_and(|it| !it.skipped.is_empty())
                {
                    self.has_skipped_secret |= writer.has_skipped_secret(ty);
                    self.skipped
                        .push(value.identity().addr..value.identity().addr + ty.size().max(1));
                }
                if self.has_hidden {
                    self.add_names(record);
                }
                for (index, field) in record.fields().enumerate() {
                    let Ok(part) = value.field(index) else { continue };
                    let attributes = Attributes::of_field(record, index, Direction::Write);
                    let is_hidden = writer.has_skip_tag(field)
                        || writer.hides(&part)
                        || (part.ty().is_secret() && !writer.codec.reveals_secrets);
                    let is_inline = attributes.has("flatten")
                        || (record.num_field() == 1
                            && (own.has("tag") || own.has("untagged") || own.has("transparent")));
                    let is_inline = is_inline && is_own_level;
                    let has_key = record.style() == crate::Style::Named
                        && !own.has("transparent")
                        && !attributes.has("flatten");
                    self.has_inline_secret |= is_inline
                        && is_hidden
                        && !(has_key || own.has("content") || attributes.has("skip"));
                    let has_function = attributes.has("with") || attributes.has("getter");
                    let mut properties = description
                        .body_of(record)
                        .into_iter()
                        .flat_map(|it| it.properties.iter().chain(&it.unloaded));
                    if has_function
                        && is_own_level
                        && let Some(property) = properties.find(|it| it.route == [index])
                    {
                        let computed = match () {
                            _ if is_hidden => Computed::FromHidden,
                            _ if !hides_nothing(part) => Computed::FromPartlyHidden,
                            _ if attributes.has("getter") => Computed::ByGetter,
                            _ => Computed::FromVisible,
                        };
                        self.by_function.push((property.written_name, computed));
                    }
                    if self.has_hidden
                        && is_inline
                        && !is_hidden
                        && hides_nothing(part)
                        && let Ok(data) = writer.content(part)
                    {
                        let entries = data.entries().into_iter().flatten();
                        self.keys.extend(entries.clone().map(|(key, _)| key.canonical()));
                        self.flattened.extend(
                            entries.map(|(key, value)| (key.key_text().into(), value.clone())),
                        );
                    }
                    self.add(part, is_hidden, reach, is_inline && !has_key && !own.has("content"));
                }
            }
            (_, Kind::Pointer | Kind::Option) => {
                value.elem().map_or((), |it| self.add(it, false, reach, is_own_level))
            }
            (_, Kind::Map) if is_own_level => {
                for (key, it) in value.map_range().into_iter().flatten() {
                    if self.has_hidden
                        && hides_nothing(key)
                        && let Ok(key) = writer.content(key)
                    {
                        self.keys.insert(key.canonical());
                    }
                    self.add(it, false, reach, false);
                }
            }
            (_, Kind::Array | Kind::Slice) if is_own_level => {
                value.iter().into_iter().flatten().for_each(|it| self.add(it, false, reach, false));
            }
            _ => {}
        }
    }

    /// Allows a record's tag, and the Rust and serialized names of it and its fields, as map keys.
    fn add_names(&mut self, record: Record) {
        let fields = record.fields().enumerate().flat_map(|(index, field)| {
            [field.name().into(), field_name(record, index, Direction::Write).collect()]
        });
        let own = [record.name().into(), variant_name(record, Direction::Write).collect()];
        let tag =
            Attributes::of_type(record.owner(), Direction::Write).get("tag").map(String::from);
        self.keys.extend(fields.chain(own).chain(tag).map(|name| Content::Text(name).canonical()));
    }

    /// Whether `name` is the Rust name or the serialized name of the value's active variant.
    fn is_own_variant(&self, name: &str) -> bool {
        self.variant.is_some_and(|it| {
            it.name() == name || variant_name(it.record(), Direction::Write).eq(name.chars())
        })
    }

    /// Classifies a part that is written under `key`. `name` is the same key if it is a field name,
    /// and `None` if it is a key stored in a map.
    fn judge(
        &self,
        level: usize,
        key: Option<&str>,
        name: Option<&str>,
        part: Part<'_>,
    ) -> Verdict<'a> {
        let origin = part.origin();
        let by_function = self
            .by_function
            .iter()
            .filter(|it| Some(it.0) == name && level == self.body_level)
            .map(|it| it.1)
            .max();
        match (origin.and_then(|it| self.parts.get(&it)), by_function) {
            (Some((_, true)), _) | (None, Some(Computed::FromHidden)) => Verdict::Hidden,
            (Some(&(value, false)), _) => Verdict::Known(value),
            (None, Some(Computed::ByGetter)) => Verdict::Harmless,
            // `with` may be there for a derived `Deserialize` alone, so the part must also be the
            // wrapper through which a derived `Serialize` calls the function.
            (None, Some(Computed::FromVisible)) if part.type_name().contains("__SerializeWith") => {
                Verdict::Harmless
            }
            _ if level == 0 && name.is_some_and(|name| self.tags.contains(&name)) => {
                Verdict::Harmless
            }
            _ if origin.is_some_and(|(at, _)| {
                self.skipped.iter().any(|it| it.contains(&at)) && !self.is_in_hidden_part(at)
            }) && !self.has_skipped_secret =>
            {
                Verdict::Harmless
            }
            _ if self.is_flattened(key, part) => Verdict::Harmless,
            _ => Verdict::Unknown,
        }
    }

    /// Whether `part` equals the data that a flattened field is expected to write under `key`.
    fn is_flattened(&self, key: Option<&str>, part: Part<'_>) -> bool {
        let expected = key.and_then(|key| self.flattened.get(key));
        expected.is_some_and(|it| {
            self.writer.capture(&ToFormat(part)).is_ok_and(|data| data.equals(it))
        })
    }

    /// Whether an address lies within a part that is hidden or contains a hidden part.
    fn is_in_hidden_part(&self, address: usize) -> bool {
        self.parts.values().any(|&(part, is_hidden)| {
            (part.identity().addr..part.identity().addr + part.ty().size()).contains(&address)
                && (is_hidden || !matches!(self.writer.has_hidden_part(part), Ok(false)))
        })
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
                let is_allowed =
                    key_data.as_ref().is_some_and(|it| scope.keys.contains(&it.canonical()));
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
