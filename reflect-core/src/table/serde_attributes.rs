//! What `#[serde(..)]` says of a type, a variant or a field.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Kind, Record, Type};

/// serde's attributes may say one thing for writing and another for loading.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Write,
    Load,
}

/// The items on one type, variant or field that hold in one direction.
#[derive(Default)]
pub(crate) struct Attributes(Vec<(&'static str, &'static str)>);

/// Each item of a type, with the numbers of its variant and its field.
fn items(ty: &Type) -> impl Iterator<Item = ([usize; 2], &'static str, &'static str)> {
    let mut words = ty.traits().serde.map_or("", |notes| notes.attributes).split('\0');
    core::iter::from_fn(move || {
        let place = [words.next()?.parse().ok()?, words.next()?.parse().ok()?];
        Some((place, words.next()?, words.next()?))
    })
}

pub(crate) fn has_any(ty: &Type) -> bool {
    items(ty).next().is_some()
}

/// Whether any variant or field has one of these keys, in either direction.
pub(crate) fn any_part_has(ty: &Type, keys: &[&str]) -> bool {
    items(ty).any(|(place, key, _)| place != [0, 0] && keys.contains(&key))
}

impl Attributes {
    fn at(ty: &Type, wanted: [usize; 2], direction: Direction) -> Attributes {
        let (suffix, skip, with) = match direction {
            Direction::Write => (".serialize", "skip_serializing", "serialize_with"),
            Direction::Load => (".deserialize", "skip_deserializing", "deserialize_with"),
        };
        let plain = |key: &'static str| match key {
            _ if key == skip => "skip",
            _ if key == with => "with",
            _ => key.strip_suffix(suffix).unwrap_or(key),
        };
        let own = items(ty).filter(|item| item.0 == wanted);
        Attributes(own.map(|(_, key, value)| (plain(key), value)).collect())
    }

    pub fn of_type(ty: &Type, direction: Direction) -> Attributes {
        Attributes::at(ty, [0, 0], direction)
    }

    /// Those of a variant, or else of the struct.
    pub fn of_record(record: Record, direction: Direction) -> Attributes {
        Attributes::at(record.owner(), [number(record), 0], direction)
    }

    pub fn of_field(record: Record, index: usize, direction: Direction) -> Attributes {
        Attributes::at(record.owner(), [number(record), index + 1], direction)
    }

    pub fn all(&self, key: &'static str) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(move |item| item.0 == key).map(|item| item.1)
    }

    pub fn get(&self, key: &'static str) -> Option<&'static str> {
        self.all(key).next()
    }

    pub fn has(&self, key: &'static str) -> bool {
        self.get(key).is_some()
    }
}

fn number(record: Record) -> usize {
    record.variant().map_or(0, |variant| variant.index() + 1)
}

/// The name of a field in serde's data.
pub(crate) fn field_name(record: Record, index: usize, direction: Direction) -> Cow<'static, str> {
    let of_enum = || {
        let is_enum = record.owner().kind() == Kind::Enum;
        Attributes::of_type(record.owner(), direction).get("rename_all_fields").filter(|_| is_enum)
    };
    let (name, given) =
        (record.at(index).name(), Attributes::of_field(record, index, direction).get("rename"));
    match (given, Attributes::of_record(record, direction).get("rename_all").or_else(of_enum)) {
        (Some(given), _) => given.into(),
        (_, None | Some("lowercase" | "snake_case")) => name.into(),
        (_, Some(rule)) => in_case(rule, name.split('_')).into(),
    }
}

/// The same for a variant.
pub(crate) fn variant_name(record: Record, direction: Direction) -> Cow<'static, str> {
    let (name, given) = (record.name(), Attributes::of_record(record, direction).get("rename"));
    match (given, Attributes::of_type(record.owner(), direction).get("rename_all")) {
        (Some(given), _) => given.into(),
        (_, None | Some("PascalCase")) => name.into(),
        (_, Some("lowercase")) => name.to_ascii_lowercase().into(),
        (_, Some(rule @ ("UPPERCASE" | "camelCase"))) => in_case(rule, [name].into_iter()).into(),
        (_, Some(rule)) => {
            let starts = name.char_indices().filter(|&(at, c)| at == 0 || c.is_uppercase());
            let starts: Vec<_> = starts.map(|(at, _)| at).chain([name.len()]).collect();
            in_case(rule, starts.windows(2).map(|word| &name[word[0]..word[1]])).into()
        }
    }
}

fn in_case(rule: &str, words: impl Iterator<Item = &'static str>) -> String {
    let with_first = |word: &str, change: fn(&mut str)| {
        let mut word = String::from(word);
        word.get_mut(..1).map(change);
        word
    };
    let (joint, change): (_, &dyn Fn(&str) -> String) = match rule {
        "PascalCase" | "camelCase" => ("", &|word| with_first(word, str::make_ascii_uppercase)),
        "snake_case" => ("_", &str::to_ascii_lowercase),
        "kebab-case" => ("-", &str::to_ascii_lowercase),
        "SCREAMING-KEBAB-CASE" => ("-", &str::to_ascii_uppercase),
        _ => ("_", &str::to_ascii_uppercase),
    };
    let name = words.map(change).collect::<Vec<_>>().join(joint);
    if rule == "camelCase" { with_first(&name, str::make_ascii_lowercase) } else { name }
}
