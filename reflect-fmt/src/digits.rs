//! A float's decimal digits, taken from `zmij` or std.

use alloc::string::String;
use core::fmt::Write;

/// Either float type, since widening an `f32` would change its shortest digits.
#[derive(Clone, Copy)]
pub(crate) enum Float {
    Single(f32),
    Double(f64),
}

impl Float {
    #[inline]
    pub fn widened(self) -> f64 {
        match self {
            Float::Single(number) => number.into(),
            Float::Double(number) => number,
        }
    }

    /// The shortest text that reads back as this finite number.
    #[inline]
    pub fn shortest(self, buffer: &mut zmij::Buffer) -> &str {
        match self {
            Float::Single(number) => buffer.format_finite(number),
            Float::Double(number) => buffer.format_finite(number),
        }
    }

    /// Halfway between two shortest forms, Go takes the even one as `zmij` does, except that it
    /// rounds a small `f32` power of two up, as std does.
    #[inline]
    pub fn rounds_up_in_go(self) -> bool {
        matches!(self, Float::Single(number) if number.abs() < 1e-3 && self.decode().0.is_power_of_two())
    }

    /// The magnitude as `mantissa * 2^exponent`, with the mantissa as its own type stores it.
    #[inline]
    pub fn decode(self) -> (u64, i32) {
        let (bits, fraction_bits, bias) = match self {
            Float::Single(number) => (u64::from(number.abs().to_bits()), 23, 127),
            Float::Double(number) => (number.abs().to_bits(), 52, 1023),
        };
        let (fraction, biased) =
            (bits & ((1 << fraction_bits) - 1), (bits >> fraction_bits) as i32);
        (fraction | u64::from(biased > 0) << fraction_bits, biased.max(1) - bias - fraction_bits)
    }
}

/// A magnitude as `0.digits * 10^point`, with no zero at either end. Zero has no digits.
#[derive(Default)]
pub(crate) struct Digits {
    pub digits: String,
    pub point: i32,
}

/// An `f64` has no more significant digits, and no more decimals.
pub(crate) const EXACT: usize = 1100;

impl Digits {
    pub fn shortest(&mut self, number: Float) {
        self.digits.clear();
        match number {
            Float::Single(single) if number.rounds_up_in_go() => {
                _ = write!(self.digits, "{:e}", single.abs())
            }
            _ => self
                .digits
                .push_str(number.shortest(&mut zmij::Buffer::new()).trim_start_matches('-')),
        }
        self.normalise();
    }

    /// Rounded to `count` significant digits, which is at least one.
    pub fn significant(&mut self, number: Float, count: usize) {
        self.digits.clear();
        _ = write!(self.digits, "{:.*e}", count.min(EXACT) - 1, number.widened().abs());
        self.normalise();
    }

    /// Turns text such as `12.50e-3` into digits and a point.
    fn normalise(&mut self) {
        let text = &mut self.digits;
        let mut exponent = 0;
        if let Some(e) = text.bytes().rposition(|byte| byte == b'e') {
            exponent = text[e + 1..].parse().expect("an exponent is a number");
            text.truncate(e);
        }
        let whole = text.bytes().position(|byte| byte == b'.').unwrap_or(text.len());
        if whole < text.len() {
            text.remove(whole);
        }
        text.truncate(text.bytes().rposition(|byte| byte != b'0').map_or(0, |last| last + 1));
        let zeros = text.bytes().take_while(|&byte| byte == b'0').count();
        text.drain(..zeros);
        self.point = if text.is_empty() { 0 } else { whole as i32 - zeros as i32 + exponent };
    }
}
