//! Defines [`Pen`], which holds the current verb and writes scalars with its flags and padding.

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
    /// Set for `%+v`, where `+` asks for field names instead of signs.
    pub names: bool,
    /// Set for `%#v`, where `#` asks for source-like syntax instead of prefixes such as `0x`.
    pub source: bool,
    /// The verb to match in [`Pen::plain`], or `!` if a flag, width or precision rules that out.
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
        // Go treats the flags of `%w` like those of `%v`, even when it then rejects the verb.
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

/// The initial capacity of the scratch buffer. Most texts fit, so it is usually allocated once.
pub(super) const SCRATCH_CAPACITY: usize = 64;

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

    /// The fast path, which writes a scalar under its default verb without flags. In any other
    /// case, this writes nothing and returns false.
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

    /// Writes a scalar under any verb and flags. If the value is not a scalar that the verb
    /// accepts, this writes nothing and returns false.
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

    /// Lets `compose` build a text in the scratch buffer, and then writes that text with padding.
    pub fn pad_composed(&mut self, may_zero: bool, compose: impl FnOnce(&mut String)) {
        let mut text = core::mem::take(&mut self.scratch);
        text.clear();
        text.reserve(SCRATCH_CAPACITY);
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
