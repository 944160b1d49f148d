//! [`Content`], an in-memory tree of serialized data, similar to `serde_json::Value`. It preserves
//! the order of keys and the exact type of each number.
//!
//! It buffers input that must be read more than once, and output that is compared or searched. An
//! `Atom` is a number, a `bool` or a `char`. An *outline* is buffered output in which the data of
//! each field is replaced by the field's address; see `Writer::outline`.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Serialize, Serializer};

use super::MAX_DEPTH;
use crate::erased::{Atom, AtomKind, Event, Failure, Hint, Input, Items, Outcome, Receiver, Then};

/// With its `arbitrary_precision` feature, serde_json passes a number as a map with only this key.
pub(super) const DECIMAL: &str = "$serde_json::private::Number";

/// Buffered data, represented as in JSON. An option is its content or `Null`. An enum variant is
/// its name, or a map with one entry from its name to its content.
#[derive(Clone)]
pub(super) enum Content {
    Null,
    Atom(Atom),
    /// The digits of a number that came with arbitrary precision.
    Decimal(String),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Content>),
    Map(Vec<(Content, Content)>),
    /// Data annotated for a comparison by `Writer::marked`. `None` marks a list as a set, and
    /// `Some` holds a number that identifies the active enum variant.
    Marked(Option<u32>, Box<Content>),
    /// The address of a field, which replaces the field's data in an outline.
    Part(usize),
}

impl From<&str> for Content {
    fn from(text: &str) -> Content {
        Content::Text(text.into())
    }
}

impl Content {
    pub fn object<'k>(entries: impl IntoIterator<Item = (&'k str, Content)>) -> Content {
        Content::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Creates a map, or a `Decimal` if the entries are serde_json's encoding of a number.
    pub fn of_entries(mut entries: Vec<(Content, Content)>) -> Content {
        match &mut entries[..] {
            [(Content::Text(key), Content::Text(digits))] if key == DECIMAL => {
                Content::Decimal(core::mem::take(digits))
            }
            _ => Content::Map(entries),
        }
    }

    /// Converts an event that has no nested data.
    pub fn of_leaf(event: &Event<'_, '_>) -> Content {
        match event {
            Event::Atom(atom) => Content::Atom(*atom),
            Event::Bytes(bytes) | Event::BorrowedBytes(bytes) => Content::Bytes(bytes.to_vec()),
            Event::ByteBuf(bytes) => Content::Bytes(bytes.clone()),
            _ => event.text().map_or(Content::Null, Content::from),
        }
    }

    /// Reads one value from a self-describing format.
    pub fn read(input: &mut dyn Input<'_>) -> Outcome<Content> {
        Content::read_within(input, Hint::Any, MAX_DEPTH + 2)
    }

    fn read_within(input: &mut dyn Input<'_>, hint: Hint, depth: usize) -> Outcome<Content> {
        let depth = depth.checked_sub(1).ok_or_else(Failure::too_deep)?;
        let any = |input: &mut dyn Input<'_>| Content::read_within(input, Hint::Any, depth);
        input.with(hint, &"any value", |event| {
            let (items, value_hint) = match event {
                Event::Some(inner) | Event::Newtype(inner) => return any(inner),
                Event::Seq(items) => {
                    let elements = core::iter::from_fn(|| items.next_with(any).transpose());
                    return elements.collect::<Outcome<_>>().map(Content::List);
                }
                Event::Map(items) => (items, Hint::Any),
                Event::Enum(items) => (items, Hint::Newtype("")),
                leaf => return Ok(Content::of_leaf(&leaf)),
            };
            let mut entries = Vec::new();
            while let Some(key) = items.next_with(any)? {
                entries.push((
                    key,
                    items.value_with(|it| Content::read_within(it, value_hint, depth))?,
                ));
            }
            Ok(Content::of_entries(entries))
        })
    }

    /// Returns the data inside any `Marked` wrappers.
    pub fn bare(&self) -> &Content {
        if let Content::Marked(_, inner) = self { inner.bare() } else { self }
    }

    /// Whether this is the `Part` that represents `field` in an outline.
    pub fn is_part(&self, field: crate::Value<'_>) -> bool {
        matches!(self, Content::Part(address) if *address == field.identity().addr)
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = self.bare() { Some(text) } else { None }
    }

    /// Returns the text of this value as a JSON object key, or `""` if it cannot be a key.
    pub fn key_text(&self) -> Cow<'_, str> {
        match self.bare() {
            Content::Text(text) | Content::Decimal(text) => text.into(),
            Content::Bytes(bytes) => String::from_utf8_lossy(bytes),
            Content::Atom(atom) => atom.to_string().into(),
            _ => "".into(),
        }
    }

    pub fn entries(&self) -> Option<&[(Content, Content)]> {
        if let Content::Map(entries) = self.bare() { Some(entries) } else { None }
    }

    /// Looks up a key, if this is a map.
    pub fn get(&self, key: &str) -> Option<&Content> {
        self.entries()?.iter().find(|entry| entry.0.key_text() == key).map(|entry| &entry.1)
    }

    /// Indexes a map's values by key, which is faster than many calls of `get`.
    pub fn by_key(&self) -> BTreeMap<Cow<'_, str>, &Content> {
        self.entries().into_iter().flatten().map(|(key, value)| (key.key_text(), value)).collect()
    }

    /// Returns the number of values in the tree and its depth. Every 64 bytes of a string count as
    /// one more value.
    pub fn measure(&self) -> (usize, usize) {
        let add = |(count, depth): (usize, usize), part: &Content| {
            let (more, below) = part.measure();
            (count + more, depth.max(below + 1))
        };
        match self.bare() {
            Content::Text(text) | Content::Decimal(text) => (1 + text.len() / 64, 0),
            Content::Bytes(bytes) => (1 + bytes.len() / 64, 0),
            Content::List(elements) => elements.iter().fold((1, 1), add),
            Content::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).fold((1, 1), add)
            }
            _ => (1, 0),
        }
    }

    /// Compares data by the rules of RFC 6902: the order of keys is ignored, and `1` equals `1.0`.
    pub fn equals(&self, other: &Content) -> bool {
        self.equals_where(other, &|_, _| true)
    }

    /// Like [`equals`](Self::equals), but each pair of equal atoms must also satisfy `accepts`.
    pub fn equals_where(&self, other: &Content, accepts: &dyn Fn(Atom, Atom) -> bool) -> bool {
        match (self.bare(), other.bare()) {
            (Content::Null, Content::Null) => true,
            (Content::Bytes(a), Content::Bytes(b)) => a == b,
            (Content::List(a), Content::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.equals_where(b, accepts))
            }
            (Content::Map(a), Content::Map(b)) => {
                let theirs = other.by_key();
                let has = |(key, value): &(Content, Content)| {
                    theirs.get(&key.key_text()).is_some_and(|it| value.equals_where(it, accepts))
                };
                a.len() == b.len() && a.iter().all(has)
            }
            (
                a @ (Content::Text(_) | Content::Atom(Atom::Char(_))),
                b @ (Content::Text(_) | Content::Atom(Atom::Char(_))),
            ) => a.key_text() == b.key_text(),
            (a, b) => a.atom().zip(b.atom()).is_some_and(|(a, b)| are_equal(a, b) && accepts(a, b)),
        }
    }

    /// Returns the data as an atom. A `Decimal` is parsed as the first of `u64`, `i64`, `u128`,
    /// `i128` and `f64` that can hold it.
    fn atom(&self) -> Option<Atom> {
        use AtomKind::{F64, I64, I128, U64, U128};
        match self {
            Content::Atom(atom) => Some(*atom),
            Content::Decimal(digits) => {
                [U64, I64, U128, I128, F64].into_iter().find_map(|kind| Atom::parse(kind, digits))
            }
            _ => None,
        }
    }

    /// Returns a copy without the map entries whose values are `null`. This is the result of
    /// applying the data as a merge patch to an empty target.
    pub fn without_nulls(&self) -> Content {
        let Some(entries) = self.entries() else { return self.clone() };
        let kept = entries.iter().filter(|entry| !matches!(entry.1.bare(), Content::Null));
        Content::Map(kept.map(|(key, value)| (key.clone(), value.without_nulls())).collect())
    }

    /// Returns a copy that keeps the keys of nested maps, and replaces every other value with a
    /// placeholder that equals nothing.
    pub fn blanked(&self) -> Content {
        let blank = |(key, value): &(Content, Content)| (key.clone(), value.blanked());
        self.entries().map_or(Content::Part(0), |all| Content::Map(all.iter().map(blank).collect()))
    }

    /// Returns a string that is the same for equal data, regardless of the order in its sets and
    /// maps.
    pub fn canonical(&self) -> String {
        let (mut parts, is_sorted): (Vec<_>, _) = match (self, self.bare()) {
            (_, Content::Map(all)) => (
                all.iter().map(|(key, value)| key.canonical() + &value.canonical()).collect(),
                true,
            ),
            (_, Content::List(all)) => (
                all.iter().map(Content::canonical).collect(),
                matches!(self, Content::Marked(None, _)),
            ),
            (_, Content::Text(text)) => return alloc::format!("{text:?}"),
            (_, other) => return alloc::format!("<{}>", other.key_text()),
        };
        if is_sorted {
            parts.sort_unstable();
        }
        alloc::format!("[{}]", parts.join(","))
    }

    pub fn key_reader(&self) -> Reader<'_> {
        Reader { is_key: true, ..self.reader(true) }
    }

    pub fn reader(&self, is_human_readable: bool) -> Reader<'_> {
        Reader { content: self.bare(), is_key: false, is_human_readable }
    }
}

/// Compares atoms by value. An `f32` equals any `f64` that rounds to it, so `0.1f32` equals the
/// `0.1` that is parsed from JSON.
fn are_equal(a: Atom, b: Atom) -> bool {
    let exact = |atom: Atom| match atom {
        Atom::F32(number) => alloc::format!("{:.0}", number + 0.0),
        Atom::F64(number) => alloc::format!("{:.0}", number + 0.0),
        _ => atom.to_string(),
    };
    let is_whole = |atom| {
        !matches!(atom, Atom::F32(it) if it % 1.0 != 0.0)
            && !matches!(atom, Atom::F64(it) if it % 1.0 != 0.0)
    };
    match (a, b) {
        (Atom::F32(a), Atom::F32(b)) => a == b || (a.is_nan() && b.is_nan()),
        (Atom::F64(a), Atom::F64(b)) => a == b || (a.is_nan() && b.is_nan()),
        (Atom::F32(narrow), Atom::F64(wide)) | (Atom::F64(wide), Atom::F32(narrow)) => {
            narrow == wide as f32
        }
        (Atom::Char(_), _) | (_, Atom::Char(_)) => false,
        _ => a == b || (is_whole(a) && is_whole(b) && exact(a) == exact(b)),
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Content::Null | Content::Part(_) => to.serialize_none(),
            Content::Atom(atom) => atom.serialize(to),
            Content::Decimal(digits) => {
                let mut number = to.serialize_struct(DECIMAL, 1)?;
                serde::ser::SerializeStruct::serialize_field(&mut number, DECIMAL, digits)?;
                serde::ser::SerializeStruct::end(number)
            }
            Content::Text(text) => to.serialize_str(text),
            Content::Bytes(bytes) => to.serialize_bytes(bytes),
            Content::List(elements) => to.collect_seq(elements),
            Content::Map(entries) => {
                to.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Content::Marked(_, inner) => inner.serialize(to),
        }
    }
}

/// An `Input` that reads from buffered data.
#[derive(Clone, Copy)]
pub(super) struct Reader<'c> {
    content: &'c Content,
    /// Whether the content is a map key. As in JSON, a string key can be read as a number or a
    /// `bool`.
    is_key: bool,
    is_human_readable: bool,
}

impl<'c> Input<'c> for Reader<'c> {
    fn read(&mut self, hint: Hint, to: &mut dyn Receiver<'c>) -> Outcome {
        let (content, is_human_readable) = (self.content, self.is_human_readable);
        let mut parts =
            Parts { elements: &[], entries: &[], value: &Content::Null, is_human_readable };
        match (hint, content) {
            (Hint::Option, Content::Null) => to.receive(Event::None),
            (Hint::Option, _) => to.receive(Event::Some(self)),
            (Hint::Newtype(_), _) => to.receive(Event::Newtype(self)),
            (Hint::Ignored, _) | (_, Content::Null | Content::Part(_) | Content::Marked(..)) => {
                to.receive(Event::Unit)
            }
            (Hint::Enum(..), Content::Text(_) | Content::Atom(_))
                if content.text().is_some() || !is_human_readable =>
            {
                to.receive(Event::Enum(&mut Parts {
                    elements: core::slice::from_ref(content),
                    ..parts
                }))
            }
            (Hint::Enum(..), Content::Map(entries)) if entries.len() == 1 => {
                to.receive(Event::Enum(&mut Parts { entries, ..parts }))
            }
            (Hint::Identifier, Content::Atom(atom)) if is_human_readable && !self.is_key => {
                Err(Event::Atom(*atom).mismatch(&"a name"))
            }
            (Hint::Atom(kind), Content::Text(text) | Content::Decimal(text))
                if (self.is_key || matches!(content, Content::Decimal(_)))
                    && let Some(atom) = Atom::parse(kind, text) =>
            {
                to.receive(Event::Atom(atom))
            }
            (Hint::Any, Content::Decimal(digits))
                if content.atom().is_none_or(|it| it.to_string() != *digits) =>
            {
                to.receive(Event::Map(&mut DecimalMap(Some(DECIMAL), digits)))
            }
            (_, Content::Atom(_) | Content::Decimal(_)) => {
                to.receive(content.atom().map_or(Event::Unit, Event::Atom))
            }
            (_, Content::Text(text)) => to.receive(Event::BorrowedStr(text)),
            (_, Content::Bytes(bytes)) => to.receive(Event::BorrowedBytes(bytes)),
            (_, Content::Map(entries)) => to.receive(Event::Map(&mut Parts { entries, ..parts })),
            (_, Content::List(elements)) => {
                parts.elements = elements;
                to.receive(Event::Seq(&mut parts))?;
                let too_long = || {
                    Failure::ours(format_args!("a list of {} elements is too long", elements.len()))
                };
                if parts.elements.is_empty() { Ok(()) } else { Err(too_long()) }
            }
        }
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

/// The unread elements of a list, or the unread entries of a map.
struct Parts<'c> {
    elements: &'c [Content],
    entries: &'c [(Content, Content)],
    value: &'c Content,
    is_human_readable: bool,
}

impl<'c> Items<'c> for Parts<'c> {
    fn next(&mut self, then: Then<'_, 'c>) -> Outcome<bool> {
        if let Some(element) = self.elements.split_off_first() {
            then(&mut element.reader(self.is_human_readable))?;
        } else if let Some((key, value)) = self.entries.split_off_first() {
            self.value = value;
            then(&mut Reader { is_key: true, ..key.reader(self.is_human_readable) })?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn value(&mut self, then: Then<'_, 'c>) -> Outcome {
        then(&mut self.value.reader(self.is_human_readable))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.len() + self.entries.len())
    }
}

/// Presents a `Decimal` as the one-entry map that serde_json uses for it. The fields are the key,
/// until that has been read, and the digits.
struct DecimalMap<'c>(Option<&'static str>, &'c str);

impl<'c> Items<'c> for DecimalMap<'c> {
    fn next(&mut self, then: Then<'_, 'c>) -> Outcome<bool> {
        let Some(key) = self.0.take() else { return Ok(false) };
        then(&mut crate::erased::Once::new(Event::BorrowedStr(key))).map(|()| true)
    }

    fn value(&mut self, then: Then<'_, 'c>) -> Outcome {
        then(&mut crate::erased::Once::new(Event::BorrowedStr(self.1)))
    }
}
