//! Formats integers under Go's verbs.

use core::fmt::Write;

use reflect_core::__printers::ShortText;

use super::pen::Pen;
use super::text::push_escaped;
use crate::printable::is_printable;
use crate::sink::{Sink, Text};

#[derive(Clone, Copy)]
pub(super) struct Integer {
    negative: bool,
    magnitude: u128,
    signed: bool,
}

impl Integer {
    #[inline]
    pub fn signed(number: impl Into<i128>) -> Integer {
        let number = number.into();
        Integer { negative: number < 0, magnitude: number.unsigned_abs(), signed: true }
    }

    #[inline]
    pub fn unsigned(number: impl Into<u128>) -> Integer {
        Integer { negative: false, magnitude: number.into(), signed: false }
    }

    fn as_char(self) -> Option<char> {
        u32::try_from(self.magnitude).ok().filter(|_| !self.negative).and_then(char::from_u32)
    }
}

impl Pen<'_> {
    /// Writes an integer. `verb` must be valid for integers.
    pub(super) fn integer(&mut self, number: Integer, verb: char) {
        let (c, flags) = (number.as_char().unwrap_or(char::REPLACEMENT_CHARACTER), self.verb.flags);
        match verb {
            'v' if self.verb.source && !number.signed => self.in_base(number, 'x', true),
            'c' => self.pad(c.encode_utf8(&mut [0; 4]), true),
            'q' => self.pad_composed(true, |text| {
                text.push('\'');
                push_escaped(text, c, '\'', flags.plus);
                text.push('\'');
            }),
            'U' => self.code_point(number),
            _ => self.in_base(number, verb, flags.sharp),
        }
    }

    pub(super) fn in_base(&mut self, number: Integer, verb: char, prefixed: bool) {
        let (magnitude, sign) = (number.magnitude, self.sign(number.negative));
        if magnitude == 0 && self.verb.precision == Some(0) {
            return self.pad("", false);
        }
        let (mut decimal, bits) = (
            itoa::Buffer::new(),
            match verb {
                'b' => 1,
                'o' | 'O' => 3,
                'x' | 'X' => 4,
                _ => 0,
            },
        );
        let digits = match (bits, u64::try_from(magnitude)) {
            (0, Ok(small)) => decimal.format(small),
            (0, Err(_)) => decimal.format(magnitude),
            _ => "",
        };
        let len = magnitude
            .checked_ilog2()
            .unwrap_or(0)
            .checked_div(bits)
            .map_or(digits.len(), |places| places as usize + 1);
        // With the `0` flag, the width includes the sign but not a prefix such as `0x`.
        let by_width =
            if self.verb.flags.zero { self.verb.width.saturating_sub(sign.len()) } else { 0 };
        let mut zeros = self.verb.precision.unwrap_or(by_width).saturating_sub(len);
        if prefixed && matches!(verb, 'o' | 'O') && magnitude != 0 {
            zeros = zeros.max(1);
        }
        let prefix = match verb {
            'O' => "0o",
            'b' if prefixed => "0b",
            'x' if prefixed => "0x",
            'X' if prefixed => "0X",
            _ => "",
        };
        self.padded(sign.len() + prefix.len() + zeros + len, false, |sink| {
            sink.push(sign);
            sink.push(prefix);
            sink.push_zeros(zeros);
            if bits == 0 {
                sink.push(digits)
            } else {
                push_by_bits(sink, magnitude, bits, len as u32, verb == 'X')
            }
        });
    }

    fn code_point(&mut self, number: Integer) {
        // Go shows a negative number as 64 bits of two's complement.
        let code = match (number.negative, number.magnitude <= 1 << 63) {
            (false, _) => number.magnitude,
            (true, true) => (number.magnitude as u64).wrapping_neg().into(),
            (true, false) => number.magnitude.wrapping_neg(),
        };
        let digits = code.checked_ilog2().unwrap_or(0) as usize / 4 + 1;
        let zeros = self.verb.precision.unwrap_or(0).max(4).saturating_sub(digits);
        let shown = number.as_char().filter(|&c| self.verb.flags.sharp && is_printable(c));
        self.pad_composed(false, |text| {
            text.push_str("U+");
            text.extend(core::iter::repeat_n('0', zeros));
            _ = write!(text, "{code:X}");
            text.extend(shown.into_iter().flat_map(|c| [' ', '\'', c, '\'']));
        });
    }
}

/// Pushes the lowest `len` digits of `number` in base `2^bits`.
#[inline]
fn push_by_bits(sink: &mut Sink<'_>, number: u128, bits: u32, len: u32, is_upper: bool) {
    const fn digits(mut all: &str) -> [ShortText; 16] {
        let mut digits = [ShortText::new(""); 16];
        while let Some((rest, last)) = all.split_at_checked(all.len().wrapping_sub(1)) {
            (digits[rest.len()], all) = (ShortText::new(last), rest);
        }
        digits
    }
    let digits = if is_upper {
        const { &digits("0123456789ABCDEF") }
    } else {
        const { &digits("0123456789abcdef") }
    };
    for place in (0..len).rev() {
        sink.push_short(digits[(number >> (place * bits)) as usize & ((1 << bits) - 1)]);
    }
}
