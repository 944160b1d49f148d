//! The verb in force, scalars under it, and padding.

use alloc::string::String;

use reflect_core::{Scalar, Value};

use super::class::Class;
use super::integer::Integer;
use super::parse::Flags;
use crate::digits::{Digits, Float};
use crate::sink::{Sink, Text, short};

#[derive(Clone, Copy)]
pub(super) struct Verb {
    pub verb: char,
    pub flags: Flags,
    pub width: usize,
    pub precision: Option<usize>,
    /// `%+v`, where the flag asks for names and not for signs.
    pub names: bool,
    /// `%#v`, where the flag asks for source form and not for prefixes.
    pub source: bool,
    /// The verb, or `!` if a flag or a count changes how a scalar looks.
    pub plain: char,
}

impl Verb {
    pub const PLAIN: Verb = Verb::new(
        'v',
        Flags { plus: false, minus: false, sharp: false, space: false, zero: false },
        None,
        None,
    );

    #[inline]
    pub const fn new(
        verb: char,
        mut flags: Flags,
        width: Option<usize>,
        precision: Option<usize>,
    ) -> Verb {
        let width = if let Some(width) = width { width } else { 0 };
        // Go reads the flags of `%w` as those of `%v`, before it refuses the verb.
        let is_v = verb == 'v' || verb == 'w';
        let (names, source) = (is_v && flags.plus, is_v && flags.sharp);
        flags.plus &= !is_v;
        flags.sharp &= !is_v;
        flags.zero &= !flags.minus;
        let is_plain = !(source || flags.space || flags.plus || flags.sharp)
            && width == 0
            && precision.is_none();
        Verb {
            verb,
            flags,
            width,
            precision,
            names,
            source,
            plain: if is_plain { verb } else { '!' },
        }
    }
}

/// Most scratch text is shorter, and so is allocated once.
pub(super) const ROOM: usize = 64;

/// Writes scalars under a verb.
pub(super) struct Pen<'w> {
    pub verb: Verb,
    /// Text that must be measured before it is padded.
    pub scratch: String,
    pub digits: Digits,
    pub sink: Sink<'w>,
}

impl<'w> Pen<'w> {
    #[inline]
    pub fn new(sink: Sink<'w>) -> Pen<'w> {
        Pen { verb: Verb::PLAIN, scratch: String::new(), digits: Digits::default(), sink }
    }

    /// Returns false, having written nothing, unless the verb is a scalar's usual one, without flags.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plain(&mut self, scalar: Scalar<'_>) -> bool {
        match (self.verb.plain, scalar) {
            ('v' | 'd', Scalar::Int(number)) => self.sink.push_int(number),
            ('v' | 'd', Scalar::Uint(number)) => self.sink.push_uint(number),
            ('v' | 'g', Scalar::F32(number)) => self.plain_float(Float::Single(number)),
            ('v' | 'g', Scalar::F64(number)) => self.plain_float(Float::Double(number)),
            ('v' | 't', Scalar::Bool(truth)) => {
                self.sink.push_short(if truth { short!("true") } else { short!("false") })
            }
            ('v' | 's', Scalar::String(text)) => self.sink.push(text),
            _ => return false,
        }
        true
    }

    /// Returns false, having written nothing, if the value is no scalar that fits the verb.
    #[inline(never)]
    pub fn flagged(&mut self, value: &Value<'_>) -> bool {
        let (Some(scalar), verb) = (value.scalar(), self.verb.verb) else { return false };
        match scalar {
            _ if !Class::of(scalar).takes(verb) => return false,
            Scalar::Int(number) => self.integer(Integer::signed(number), verb),
            Scalar::Int128(number) => self.integer(Integer::signed(number), verb),
            Scalar::Char(c) => self.integer(Integer::signed(u32::from(c)), verb),
            Scalar::Uint(number) => self.integer(Integer::unsigned(number), verb),
            Scalar::Uint128(number) => self.integer(Integer::unsigned(number), verb),
            Scalar::F32(number) => self.float(Float::Single(number), verb),
            Scalar::F64(number) => self.float(Float::Double(number), verb),
            Scalar::Complex64(parts) => self.complex(parts.map(Float::Single), verb),
            Scalar::Complex128(parts) => self.complex(parts.map(Float::Double), verb),
            Scalar::Bool(truth) => self.pad(if truth { "true" } else { "false" }, true),
            Scalar::String(text) => self.string(text, verb),
            _ => return false,
        }
        true
    }

    /// Pads what `write` writes, which is `len` characters long.
    #[inline]
    pub fn padded(&mut self, len: usize, may_zero: bool, write: impl FnOnce(&mut Sink<'w>)) {
        let (padding, Flags { minus, zero, .. }) =
            (self.verb.width.saturating_sub(len), self.verb.flags);
        if !minus && padding > 0 {
            if zero && may_zero {
                self.sink.push_zeros(padding)
            } else {
                self.sink.push_spaces(padding)
            }
        }
        write(&mut self.sink);
        if minus {
            self.sink.push_spaces(padding);
        }
    }

    pub fn pad(&mut self, text: &str, may_zero: bool) {
        let len = if self.verb.width == 0 { 0 } else { text.chars().count() };
        self.padded(len, may_zero, |sink| sink.push(text));
    }

    /// Pads what `compose` writes.
    pub fn pad_composed(&mut self, may_zero: bool, compose: impl FnOnce(&mut String)) {
        let mut text = core::mem::take(&mut self.scratch);
        text.clear();
        text.reserve(ROOM);
        compose(&mut text);
        self.pad(&text, may_zero);
        self.scratch = text;
    }

    pub fn sign(&self, negative: bool) -> &'static str {
        match self.verb.flags {
            _ if negative => "-",
            Flags { plus: true, .. } => "+",
            Flags { space: true, .. } => " ",
            _ => "",
        }
    }
}
