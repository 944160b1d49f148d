//! Computes the decimal digits of a float, using std or `zmij`, a fast float-formatting crate.

use alloc::string::String;
use core::fmt::Write;

/// An `f32` or an `f64`. They stay distinct because widening an `f32` changes its shortest digits.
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

    /// Returns the shortest text that parses back to this number, which must be finite.
    #[inline]
    pub fn shortest(self, buffer: &mut zmij::Buffer) -> &str {
        match self {
            Float::Single(number) => buffer.format_finite(number),
            Float::Double(number) => buffer.format_finite(number),
        }
    }

    /// Whether Go rounds this number up when it lies halfway between two shortest decimal forms.
    ///
    /// Go usually rounds to even, as `zmij` does. For a small `f32` that is a power of two, it
    /// rounds up, as std does.
    #[inline]
    pub fn rounds_up_in_go(self) -> bool {
        matches!(self, Float::Single(number) if number.abs() < 1e-3 && self.decode().0.is_power_of_two())
    }

    /// Returns the absolute value as `(mantissa, exponent)`, meaning `mantissa * 2^exponent`. The
    /// mantissa has the precision of the original type and includes the implicit leading bit.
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

/// An absolute value in the form `0.digits * 10^point`. `digits` has no leading or trailing zeros,
/// so it is empty for zero.
#[derive(Default)]
pub(crate) struct Digits {
    pub digits: String,
    pub point: i32,
}

/// An upper bound on both the significant digits and the decimal places of an exact `f64`.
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

    /// Stores `number` rounded to `count` significant digits. `count` must be at least one.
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
