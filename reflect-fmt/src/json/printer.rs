//! The visitor that writes JSON. Where serde has a representation for a value, this uses the same.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use reflect_core::__printers::{PrintedType as _, ShortText};
use reflect_core::{
    Absent, ErrorKind, Field, Kind, Node, PointerKind, Record, Scalar, Style, Type, Value, Visitor,
};

use super::string::push_string;
use crate::debug::{debug, with_std_type};
use crate::digits::Float;
use crate::foreign::{
    Doubts, MAX_OWN_TEXT, Masking, Printer, displayed, marker, unless_it_reveals,
};
use crate::sink::{Sink, Text, short};

pub(super) struct JsonPrinter<'w> {
    pub out: Sink<'w>,
    masking: Masking,
    /// Whether the next value is a key, which must be a string.
    is_at_key: bool,
    /// Whether the next value is a key that may have the same text as an earlier key of its map.
    may_repeat: bool,
    /// For each open map whose keys may repeat, the number of times each key text has been written.
    keys: Vec<BTreeMap<String, usize>>,
}

pub(super) struct Level {
    parts: Parts,
    closer: ShortText,
}

#[derive(Clone, Copy, PartialEq)]
enum Parts {
    Bare,
    Named,
    /// The keys and values of a map. `may_repeat` is set if two keys may have the same text.
    Entries {
        may_repeat: bool,
    },
}

/// The level of a newtype, a `Some` or a cell, which prints only its content.
const WRAPPER: Level = Level { parts: Parts::Bare, closer: ShortText::new("") };

impl<'w> JsonPrinter<'w> {
    pub fn new(out: Sink<'w>) -> JsonPrinter<'w> {
        let masking = Masking::new(MAX_OWN_TEXT, false);
        JsonPrinter { out, masking, is_at_key: false, may_repeat: false, keys: Vec::new() }
    }

    #[inline(always)]
    fn string(&mut self, text: &str) {
        if self.may_repeat { self.unique_key(text) } else { push_string(&mut self.out, text) }
    }

    /// Writes a key, with a suffix such as ` #2` if the map already has a key with that text. A
    /// JSON parser would otherwise keep only one of the two entries.
    #[inline(never)]
    fn unique_key(&mut self, text: &str) {
        let Some(counts) = self.keys.last_mut() else { return };
        let mut key = String::from(text);
        while let count = counts.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1)
            && *count > 1
        {
            _ = write!(key, " #{count}");
        }
        push_string(&mut self.out, &key);
    }

    fn null(&mut self) -> Option<Level> {
        if self.is_at_key {
            self.string("null")
        } else {
            self.out.push("null")
        }
        None
    }

    #[inline]
    fn float(&mut self, number: Float) {
        match number.widened() {
            wide if wide.is_finite() => self.out.push(number.shortest(&mut zmij::Buffer::new())),
            wide => _ = write!(self.out, "\"{wide}\""),
        }
    }

    #[inline]
    fn bracket(&mut self, opener: ShortText, parts: Parts, closer: ShortText) -> Option<Level> {
        self.out.push_short(opener);
        Some(Level { parts, closer })
    }

    #[inline]
    fn record(&mut self, record: Record, value: &Value<'_>) -> Option<Level> {
        let is_newtype =
            record.num_field() == 1 && !record.has_skipped_fields() && value.kind() != Kind::Tuple;
        match (record.variant(), record.style()) {
            (Some(_), _) if value.ty().is_dynamic() && is_serde_json(value.ty()) => {
                if is_newtype {
                    Some(WRAPPER)
                } else {
                    self.null()
                }
            }
            (Some(variant), Style::Unit) => {
                self.string(variant.name());
                None
            }
            _ if value.ty().is_transparent() => Some(WRAPPER),
            (None, Style::Tuple) if is_newtype => Some(WRAPPER),
            (None, Style::Unit) => self.null(),
            (None, _) if value.kind() == Kind::Tuple && record.num_field() == 0 => self.null(),
            _ if self.is_at_key => self.composite_key(value),
            (None, Style::Named) => self.bracket(short!("{"), Parts::Named, short!("}")),
            (None, Style::Tuple) => self.bracket(short!("["), Parts::Bare, short!("]")),
            (Some(_), style) => {
                self.out.push_short(short!("{\""));
                self.out.push_record(record, short!("\":"));
                match style {
                    Style::Named => self.bracket(short!("{"), Parts::Named, short!("}}")),
                    _ if is_newtype => Some(Level { closer: short!("}"), ..WRAPPER }),
                    _ => self.bracket(short!("["), Parts::Bare, short!("]}")),
                }
            }
        }
    }

    #[cold]
    fn composite_key(&mut self, key: &Value<'_>) -> Option<Level> {
        self.string(&format!("{:?}", debug(key)));
        None
    }

    #[cold]
    fn rare_scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        match scalar {
            Scalar::Char(c) => self.string(c.encode_utf8(&mut [0; 4])),
            _ if self.is_at_key => _ = self.composite_key(value),
            Scalar::Complex64(parts) => self.complex(parts.map(Float::Single)),
            Scalar::Complex128(parts) => self.complex(parts.map(Float::Double)),
            _ => with_std_type(*value, &mut |number| _ = write!(self.out, "{number:?}")),
        }
    }

    fn complex(&mut self, [re, im]: [Float; 2]) {
        self.out.push("[");
        self.float(re);
        self.out.push(",");
        self.float(im);
        self.out.push("]");
    }
}

/// Whether different keys of this type always have different texts.
fn has_unique_text(key: &'static Type) -> bool {
    let is_std = key.pkg_path().is_empty() || key.pkg_path().starts_with("alloc::");
    match key.kind() {
        Kind::Pointer => is_std && key.elem().is_ok_and(|target| target.kind() == Kind::String),
        // Different NaNs have the same text, but floats lack `Eq` and so are never keys.
        kind => kind.is_basic(),
    }
}

/// Whether `ty` is `serde_json`'s `Value` or `Number`, as the `serde_json` feature describes them.
fn is_serde_json(ty: &Type) -> bool {
    ty.pkg_path() == "serde_json"
}

/// Converts bytes to a string, writing invalid UTF-8 as `\xNN`. U+FFFD would lose those bytes.
fn escape_invalid(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    }
    text
}

impl Printer for JsonPrinter<'_> {
    #[inline(never)]
    fn own(&mut self, value: Value<'_>, doubts: &mut Doubts) -> bool {
        let (ty, is_leaf) = (value.ty(), value.kind() == Kind::Opaque);
        if ty.is_formatted() && !ty.format_masks() {
            return false;
        }
        let display = || (is_leaf && !ty.is_formatted()).then(|| displayed(value)).flatten();
        let text = if is_leaf
            && let Some(text) = value.__text().map(escape_invalid).or_else(|| value.__rfc3339())
        {
            text
        } else if let Some(text) = ty.has_trusted_display().then(display).flatten() {
            if is_serde_json(ty) && !self.is_at_key {
                self.out.push(&text);
                return true;
            }
            text
        } else {
            let Some(debugged) = self.masking.judge(value, doubts) else { return false };
            // Remove the quotes from a `Debug` text that is a simple string, since JSON adds its
            // own.
            let unquoted = debugged.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
            let debugged = unquoted.filter(|text| !text.contains(['"', '\\'])).unwrap_or(debugged);
            display().map_or_else(|| debugged.into(), |text| unless_it_reveals(ty, text, debugged))
        };
        self.string(&text);
        true
    }
}

impl Visitor for JsonPrinter<'_> {
    type Level = Level;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        match scalar {
            Scalar::String(text) => self.string(text),
            _ if self.is_at_key => self.rare_scalar(scalar, value),
            Scalar::Int(number) => self.out.push_int(number),
            Scalar::Uint(number) => self.out.push_uint(number),
            Scalar::F32(number) => self.float(Float::Single(number)),
            Scalar::F64(number) => self.float(Float::Double(number)),
            Scalar::Bool(truth) => {
                self.out.push_short(if truth { short!("true") } else { short!("false") })
            }
            _ => self.rare_scalar(scalar, value),
        }
    }

    #[inline]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Level> {
        match node {
            Node::Record(record) => self.record(record, value),
            Node::Option(false) => self.null(),
            Node::List(_) | Node::Set(_) | Node::Map(_) if self.is_at_key => {
                self.composite_key(value)
            }
            Node::List(_) | Node::Set(_) => self.bracket(short!("["), Parts::Bare, short!("]")),
            Node::Map(len) => {
                let may_repeat = len > 1 && !value.ty().key().is_ok_and(has_unique_text);
                self.keys.extend(may_repeat.then(BTreeMap::new));
                self.bracket(short!("{"), Parts::Entries { may_repeat }, short!("}"))
            }
            Node::Leaf => self.null(),
            _ if value.ty().pointer_kind() != Some(PointerKind::Weak) || !value.can_addr() => {
                Some(WRAPPER)
            }
            _ if value.is_nil().unwrap_or(false) => self.null(),
            _ => {
                self.string("<weak>");
                None
            }
        }
    }

    #[inline(always)]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        match (level.parts, field) {
            // A Rust name needs no escape.
            (Parts::Named, Some(field)) => {
                let before = if index == 0 { short!("\"") } else { short!(",\"") };
                self.out.push_field(before, field, short!("\":"));
            }
            (Parts::Entries { may_repeat }, _) => {
                self.is_at_key = index.is_multiple_of(2);
                self.may_repeat = may_repeat && self.is_at_key;
                if index > 0 {
                    self.out.push_short(if self.is_at_key { short!(",") } else { short!(":") });
                }
            }
            _ if index > 0 => self.out.push_short(short!(",")),
            _ => {}
        }
        !self.out.has_failed()
    }

    #[inline]
    fn close(&mut self, level: Level, _: &Value<'_>) {
        if let Parts::Entries { may_repeat: true } = level.parts {
            self.keys.pop();
        }
        self.out.push_short(level.closer);
    }

    #[cold]
    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        match why {
            Absent::Refused(error) if error.kind() == ErrorKind::Nil => _ = self.null(),
            _ => self.string(marker(why, value)),
        }
    }
}
