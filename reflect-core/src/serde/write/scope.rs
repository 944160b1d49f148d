//! Lists the parts of a value, and classifies what its own `Serialize` passes to the serializer.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::Range;

use super::Writer;
use crate::erased::{Part, ToFormat};
use crate::serde::content::Content;
use crate::serde::wire::{Form, Tagging};
use crate::table::serde_attributes::{Attributes, Direction, field_name, variant_name};
use crate::{Kind, Record, Value, Variant};

/// How many levels below a value its parts are listed. An implementation may write nested fields
/// directly, as it does for `flatten`.
const MAX_REACH: usize = 6;

/// The parts of one value that its `Serialize` may pass to the serializer.
pub(super) struct Scope<'a> {
    pub writer: &'a Writer<'a>,
    /// Whether the value may contain a hidden part. If so, data that matches no field is an error.
    pub has_hidden: bool,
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
    pub has_inline_secret: bool,
    /// The number of unrecognized parts that enclose the value's own keys.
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
pub(super) enum Verdict<'a> {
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
    pub fn of(writer: &'a Writer<'a>, value: Value<'a>, has_hidden: bool) -> Scope<'a> {
        let (parts, by_function, skipped, keys, tags) = Default::default();
        let variant = value.variant().ok();
        // For these variants, serde's derive wraps the fields in a helper value, so their keys
        // appear one level deeper.
        let is_wrapped = match (&writer.codec.describe(value.ty()).declared, variant) {
            (Form::Enum(all), Some(active)) => match all.get(active.index()).tagging() {
                Tagging::Adjacent(..) => true,
                Tagging::External => all.get(active.index()).body().is_map(true),
                _ => false,
            },
            _ => false,
        };
        let mut scope = Scope {
            writer,
            has_hidden,
            parts,
            by_function,
            skipped,
            has_skipped_secret: false,
            flattened: BTreeMap::new(),
            has_inline_secret: false,
            body_level: usize::from(is_wrapped),
            keys,
            variant,
            tags,
        };
        scope.add_parts(value, MAX_REACH, true);
        scope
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
                    if has_function && self.has_hidden && !is_hidden && !writer.hides_nothing(part)
                    {
                        // The function may write the elements in any order or form of list.
                        self.add_elements(part, reach);
                    }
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
                            _ if !writer.hides_nothing(part) => Computed::FromPartlyHidden,
                            _ if attributes.has("getter") => Computed::ByGetter,
                            _ => Computed::FromVisible,
                        };
                        self.by_function.push((property.written_name, computed));
                    }
                    if self.has_hidden
                        && is_inline
                        && !is_hidden
                        && writer.hides_nothing(part)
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
            _ if is_own_level => self.add_elements(value, reach),
            _ => {}
        }
    }

    /// Records the elements of a list, or the keys and values of a map.
    fn add_elements(&mut self, value: Value<'a>, reach: usize) {
        match value.kind() {
            Kind::Map => {
                for (key, it) in value.map_range().into_iter().flatten() {
                    if self.has_hidden
                        && self.writer.hides_nothing(key)
                        && let Ok(key) = self.writer.content(key)
                    {
                        self.keys.insert(key.canonical());
                    }
                    self.add(it, false, reach, false);
                }
            }
            Kind::Array | Kind::Slice => {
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

    pub fn allows_key(&self, key: &Content) -> bool {
        self.keys.contains(&key.canonical())
    }

    /// Whether `name` is the Rust name or the serialized name of the value's active variant.
    pub fn is_own_variant(&self, name: &str) -> bool {
        self.variant.is_some_and(|it| {
            it.name() == name || variant_name(it.record(), Direction::Write).eq(name.chars())
        })
    }

    /// Classifies a part that is written under `key`. `name` is the same key if it is a field name,
    /// and `None` if it is a key stored in a map.
    pub fn judge(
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
                && (is_hidden || !self.writer.hides_nothing(part))
        })
    }
}
