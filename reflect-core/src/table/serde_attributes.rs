//! Reads the `#[serde(..)]` attributes and the `json` tag of a type, a variant or a field.
//!
//! An *item* is one key with its value, such as `rename = "id"`. Nothing here allocates.

use super::{Record, Type, Variant};

/// Serializing or deserializing, for which serde's attributes can differ.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    Write,
    Load,
}

/// The items on one type, variant or field that apply in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    owner: &'static Type,
    /// The numbers of the variant and of the field. They count from one, and zero means none.
    place: [usize; 2],
    direction: Direction,
}

/// Returns every item in a type as its variant and field numbers, its key and its value.
pub(crate) fn items(ty: &Type) -> impl Iterator<Item = ([usize; 2], &'static str, &'static str)> {
    #[cfg(feature = "serde")]
    let text = ty.traits().serde.map_or("", |notes| notes.attributes);
    #[cfg(not(feature = "serde"))]
    let (text, _) = ("", ty);
    let mut words = text.split('\0');
    core::iter::from_fn(move || {
        let place = [words.next()?.parse().ok()?, words.next()?.parse().ok()?];
        Some((place, words.next()?, words.next()?))
    })
}

impl Attributes {
    pub fn of_type(owner: &'static Type, direction: Direction) -> Attributes {
        Attributes { owner, place: [0, 0], direction }
    }

    /// Returns the attributes of a variant, or the type's attributes if `record` is a struct.
    pub fn of_record(record: Record, direction: Direction) -> Attributes {
        let number = record.variant().map_or(0, |variant| variant.index() + 1);
        Attributes { owner: record.owner(), place: [number, 0], direction }
    }

    pub fn of_field(record: Record, index: usize, direction: Direction) -> Attributes {
        let outer = Attributes::of_record(record, direction);
        Attributes { place: [outer.place[0], index + 1], ..outer }
    }

    /// Returns the values of all items with the key `wanted`. The keys `skip` and `with` also match
    /// their forms for this direction, such as `skip_serializing`.
    pub fn all(self, wanted: &'static str) -> impl Iterator<Item = &'static str> {
        let (suffix, skip, with) = match self.direction {
            Direction::Write => (".serialize", "skip_serializing", "serialize_with"),
            Direction::Load => (".deserialize", "skip_deserializing", "deserialize_with"),
        };
        let plain = move |key: &'static str| match key {
            _ if key == skip => "skip",
            _ if key == with => "with",
            _ => key.strip_suffix(suffix).unwrap_or(key),
        };
        let own = items(self.owner).filter(move |item| item.0 == self.place);
        own.filter(move |item| plain(item.1) == wanted).map(|item| item.2)
    }

    pub fn get(self, key: &'static str) -> Option<&'static str> {
        self.all(key).next()
    }

    pub fn has(self, key: &'static str) -> bool {
        self.get(key).is_some()
    }
}

/// Returns a field's serialized name, after `rename`, `rename_all` and `rename_all_fields`.
pub(crate) fn field_name(
    record: Record,
    index: usize,
    direction: Direction,
) -> impl Iterator<Item = char> {
    let of_enum = || Attributes::of_type(record.owner(), direction).get("rename_all_fields");
    let rule = Attributes::of_record(record, direction).get("rename_all").or_else(of_enum);
    match Attributes::of_field(record, index, direction).get("rename") {
        Some(given) => renamed(given, "", false),
        None => renamed(record.at(index).name(), rule.unwrap_or(""), false),
    }
}

/// Returns a variant's serialized name, after `rename` and `rename_all`.
pub(crate) fn variant_name(record: Record, direction: Direction) -> impl Iterator<Item = char> {
    let rule = Attributes::of_type(record.owner(), direction).get("rename_all");
    match Attributes::of_record(record, direction).get("rename") {
        Some(given) => renamed(given, "", true),
        None => renamed(record.name(), rule.unwrap_or(""), true),
    }
}

/// Applies a `rename_all` rule. serde takes a variant's name to be in `PascalCase` and a field's in
/// `snake_case`, and changes only ASCII letters.
fn renamed(name: &'static str, rule: &'static str, is_variant: bool) -> impl Iterator<Item = char> {
    let separator = if rule.contains('-') { '-' } else { '_' };
    let (has_separators, is_camel) = (rule.contains(separator), rule == "camelCase");
    let drops_separators = !is_variant && (is_camel || rule == "PascalCase");
    let is_upper = rule == "UPPERCASE" || rule.starts_with("SCREAMING");
    let is_lower = is_variant && !is_upper && (has_separators || rule == "lowercase");
    let (mut is_first, mut starts_word) = (true, true);
    name.chars()
        .flat_map(move |c| {
            if drops_separators && c == '_' {
                starts_word = true;
                return [None, None];
            }
            let before = (is_variant && has_separators && !is_first && c.is_uppercase())
                .then_some(separator);
            let changed = match c {
                '_' if has_separators => separator,
                _ if is_lower || (is_camel && is_first) => c.to_ascii_lowercase(),
                _ if is_upper || (drops_separators && starts_word) => c.to_ascii_uppercase(),
                _ => c,
            };
            (is_first, starts_word) = (false, false);
            [before, Some(changed)]
        })
        .flatten()
}

/// Returns the name in a `json` tag, if the tag has one.
fn tagged_name(tag: Option<&'static str>) -> Option<&'static str> {
    tag.filter(|&tag| tag != "-")?.split(',').next().map(str::trim).filter(|name| !name.is_empty())
}

impl Record {
    /// Whether `name` is the `json` tag name, serde name or an alias of the field at `index`.
    pub(crate) fn is_serialized_as(self, index: usize, name: &str) -> bool {
        tagged_name(self.at(index).tag("json")) == Some(name)
            || field_name(self, index, Direction::Load).eq(name.chars())
            || Attributes::of_field(self, index, Direction::Load)
                .all("alias")
                .any(|alias| alias == name)
    }

    /// Whether the field at `index` has serde's `flatten`, or is a map that is marked `embed`.
    pub(crate) fn is_flattened(self, index: usize) -> bool {
        let field = self.at(index);
        (field.is_embedded() && field.ty().kind() == super::Kind::Map)
            || Attributes::of_field(self, index, Direction::Load).has("flatten")
    }
}

impl Variant {
    /// Whether `name` is the variant's `json` tag name, serde name or an alias. `is_same` compares
    /// two characters.
    pub(crate) fn is_serialized_as(self, name: &str, is_same: fn(&char, &char) -> bool) -> bool {
        let matches = |own: &mut dyn Iterator<Item = char>| {
            name.chars().all(|c| own.next().is_some_and(|own| is_same(&own, &c)))
                && own.next().is_none()
        };
        let aliases = Attributes::of_record(self.record(), Direction::Load).all("alias");
        matches(&mut variant_name(self.record(), Direction::Load))
            || tagged_name(self.tag("json"))
                .into_iter()
                .chain(aliases)
                .any(|own| matches(&mut own.chars()))
    }
}

/// Returns the functions that a field's serde attributes name, or the struct's if `field` is
/// `None`.
#[cfg(feature = "serde")]
pub(crate) fn functions(record: Record, field: Option<usize>) -> Option<&'static super::Functions> {
    let variant = Attributes::of_record(record, Direction::Load).place[0];
    let place = [variant, field.map_or(0, |index| index + 1)];
    record.owner().traits().serde?.functions.iter().find(|functions| functions.place == place)
}
