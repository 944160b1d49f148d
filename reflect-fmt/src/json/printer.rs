//! JSON's form for each kind of value. Where serde has one, it is the same.

use alloc::format;
use core::fmt::Write;

use reflect_core::{
    Absent, ErrorKind, Field, Kind, Node, PointerKind, Record, Scalar, Short, Style, Value, Visitor,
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
}

pub(super) struct Level {
    parts: Parts,
    closer: Short,
}

#[derive(Clone, Copy, PartialEq)]
enum Parts {
    Bare,
    Named,
    KeysAndValues,
}

/// A newtype, `Some` or a cell, which shows only its content.
const WRAPPER: Level = Level { parts: Parts::Bare, closer: Short::new("") };

impl<'w> JsonPrinter<'w> {
    pub fn new(out: Sink<'w>) -> JsonPrinter<'w> {
        JsonPrinter { out, masking: Masking::new(MAX_OWN_TEXT, false), is_at_key: false }
    }

    fn null(&mut self) -> Option<Level> {
        self.out.push(if self.is_at_key { "\"null\"" } else { "null" });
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
    fn bracket(&mut self, opener: Short, parts: Parts, closer: Short) -> Option<Level> {
        self.out.push_short(opener);
        Some(Level { parts, closer })
    }

    #[inline]
    fn record(&mut self, record: Record, value: &Value<'_>) -> Option<Level> {
        let is_newtype =
            record.num_field() == 1 && !record.has_skipped_fields() && value.kind() != Kind::Tuple;
        match (record.variant(), record.style()) {
            (Some(variant), Style::Unit) => {
                push_string(&mut self.out, variant.name());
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
        push_string(&mut self.out, &format!("{:?}", debug(key)));
        None
    }

    #[cold]
    fn rare_scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        match scalar {
            Scalar::Char(c) => push_string(&mut self.out, c.encode_utf8(&mut [0; 4])),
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

impl Printer for JsonPrinter<'_> {
    #[inline(never)]
    fn own(&mut self, value: Value<'_>, doubts: &mut Doubts) -> bool {
        if value.ty().is_formatted() && !value.ty().format_masks() {
            return false;
        }
        let display = || displayed(value).filter(|_| !value.ty().is_formatted());
        if value.ty().has_frank_display()
            && let Some(text) = display()
        {
            push_string(&mut self.out, &text);
            return true;
        }
        let Some(debugged) = self.masking.judge(value, doubts) else { return false };
        // A path, say, quotes itself.
        let unquoted = debugged.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let debugged = unquoted.filter(|text| !text.contains(['"', '\\'])).unwrap_or(debugged);
        match display().filter(|_| value.kind() == Kind::Opaque) {
            Some(text) => push_string(&mut self.out, &unless_it_reveals(text, debugged)),
            None => push_string(&mut self.out, debugged),
        }
        true
    }
}

impl Visitor for JsonPrinter<'_> {
    type Level = Level;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        match scalar {
            Scalar::String(text) => push_string(&mut self.out, text),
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
            Node::Map(_) => self.bracket(short!("{"), Parts::KeysAndValues, short!("}")),
            Node::Leaf => self.null(),
            _ if value.ty().pointer_kind() != Some(PointerKind::Weak) || !value.can_addr() => {
                Some(WRAPPER)
            }
            _ if value.is_nil().unwrap_or(false) => self.null(),
            _ => {
                push_string(&mut self.out, "<weak>");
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
            (Parts::KeysAndValues, _) => {
                self.is_at_key = index.is_multiple_of(2);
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
        self.out.push_short(level.closer);
    }

    #[cold]
    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        match why {
            Absent::Refused(error) if error.kind() == ErrorKind::Nil => _ = self.null(),
            _ => push_string(&mut self.out, marker(why, value)),
        }
    }
}
