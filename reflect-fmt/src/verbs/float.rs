//! Formats floats and complex numbers under Go's verbs.

use alloc::string::String;
use core::fmt::Write;
use core::iter::repeat_n;

use super::pen::{Pen, SCRATCH_CAPACITY};
use crate::digits::{Digits, EXACT, Float};
use crate::sink::Text;

impl Pen<'_> {
    /// Writes a float under `%v` without flags.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn plain_float(&mut self, number: Float) {
        // In this range neither Go nor `zmij` uses an exponent.
        if (1.001e-4..1e6).contains(&number.widened().abs()) && !number.rounds_up_in_go() {
            let mut buffer = zmij::Buffer::new();
            let text = number.shortest(&mut buffer);
            self.sink.push(text.strip_suffix(".0").unwrap_or(text));
        } else {
            self.float(number, 'v');
        }
    }

    /// Writes a float. `verb` must be valid for floats.
    pub(super) fn float(&mut self, number: Float, verb: char) {
        let wide = number.widened();
        let sign = self.sign(wide.is_sign_negative() && !wide.is_nan());
        if !wide.is_finite() {
            let sign = if sign.is_empty() && wide.is_infinite() { "+" } else { sign };
            return self.pad_composed(false, |text| {
                text.extend([sign, if wide.is_nan() { "NaN" } else { "Inf" }])
            });
        }
        let mut text = core::mem::take(&mut self.scratch);
        text.clear();
        text.reserve(SCRATCH_CAPACITY);
        self.magnitude(number, verb, &mut text);
        let len = sign.len() + text.len();
        let zeros = if self.verb.flags.zero { self.verb.width.saturating_sub(len) } else { 0 };
        self.padded(len + zeros, false, |sink| {
            sink.push(sign);
            sink.push_zeros(zeros);
            sink.push(&text);
        });
        self.scratch = text;
    }

    pub(super) fn complex(&mut self, [re, im]: [Float; 2], verb: char) {
        self.sink.push("(");
        self.float(re, verb);
        let plus = core::mem::replace(&mut self.verb.flags.plus, true);
        self.float(im, verb);
        self.verb.flags.plus = plus;
        self.sink.push("i)");
    }

    fn magnitude(&mut self, number: Float, verb: char, text: &mut String) {
        let (digits, precision) = (&mut self.digits, self.verb.precision);
        match verb {
            'b' => {
                let (mantissa, exponent) = number.decode();
                _ = write!(text, "{mantissa}p{exponent:+}");
                return;
            }
            'x' | 'X' => hexadecimal(number, precision, text),
            'e' | 'E' => {
                digits.significant(number, precision.unwrap_or(6) + 1);
                digits.scientific(precision.unwrap_or(6), text);
            }
            'f' | 'F' => {
                let count = precision.unwrap_or(6);
                _ = write!(text, "{:.*}", count.min(EXACT), number.widened().abs());
                text.extend(repeat_n('0', count.saturating_sub(EXACT)));
            }
            _ => digits.general(number, precision, text),
        }
        if self.verb.flags.sharp {
            let is_hex = matches!(verb, 'x' | 'X');
            let wanted =
                if matches!(verb, 'v' | 'g' | 'G' | 'x') { precision.unwrap_or(6) } else { 0 };
            keep_point_and_zeros(text, if is_hex { 'p' } else { 'e' }, wanted);
        }
        if matches!(verb, 'E' | 'G' | 'X') {
            text.make_ascii_uppercase();
        }
    }
}

impl Digits {
    /// Pushes `count` digits from index `start`. An index outside the stored digits yields a zero.
    fn push_places(&self, start: i64, count: usize, text: &mut String) {
        let leading = usize::try_from(-start).unwrap_or(0).min(count);
        let own = self.digits.get(usize::try_from(start).unwrap_or(0)..).unwrap_or("");
        let own = &own[..own.len().min(count - leading)];
        text.extend(repeat_n('0', leading));
        text.push_str(own);
        text.extend(repeat_n('0', count - leading - own.len()));
    }

    fn push_decimals(&self, start: i64, count: usize, text: &mut String) {
        if count > 0 {
            text.push('.');
            self.push_places(start, count, text);
        }
    }

    fn scientific(&self, decimals: usize, text: &mut String) {
        self.push_places(0, 1, text);
        self.push_decimals(1, decimals, text);
        push_exponent('e', if self.digits.is_empty() { 0 } else { self.point - 1 }, text);
    }

    fn positional(&self, decimals: usize, text: &mut String) {
        let whole = self.point.max(1);
        self.push_places((self.point - whole).into(), whole as usize, text);
        self.push_decimals(self.point.into(), decimals, text);
    }

    /// Formats for `%g`, which drops trailing zeros and uses an exponent only if the number is very
    /// small or has more integer digits than the precision.
    fn general(&mut self, number: Float, precision: Option<usize>, text: &mut String) {
        match precision {
            Some(precision) => self.significant(number, precision.max(1)),
            None => self.shortest(number),
        }
        let (exponent, len) = (i64::from(self.point) - 1, self.digits.len());
        if exponent < -4 || exponent >= precision.unwrap_or(6).max(1) as i64 {
            self.scientific(len - 1, text);
        } else {
            self.positional(len.saturating_add_signed(-self.point as isize), text);
        }
    }
}

fn push_exponent(letter: char, exponent: i32, text: &mut String) {
    text.extend([letter, if exponent < 0 { '-' } else { '+' }]);
    text.extend((exponent.abs() < 10).then_some('0'));
    text.push_str(itoa::Buffer::new().format(exponent.unsigned_abs()));
}

fn hexadecimal(number: Float, precision: Option<usize>, text: &mut String) {
    /// The number of hex digits after the point, which is enough for any `f64`.
    const PLACES: usize = 15;
    let (mut mantissa, mut exponent) = number.decode();
    if mantissa == 0 {
        exponent = 0;
    } else {
        exponent += mantissa.ilog2() as i32;
        mantissa <<= PLACES as u32 * 4 - mantissa.ilog2();
    }
    if let Some(places) = precision.filter(|&places| places < PLACES) {
        let unit = 1u64 << ((PLACES - places) * 4);
        let rounds_up = mantissa % unit + u64::from(mantissa & unit != 0) > unit / 2;
        mantissa = (mantissa / unit + u64::from(rounds_up)) * unit;
        if mantissa >> (PLACES * 4) == 2 {
            (mantissa, exponent) = (mantissa / 2, exponent + 1);
        }
    }
    let places = precision.unwrap_or(PLACES.saturating_sub(mantissa.trailing_zeros() as usize / 4));
    _ = write!(text, "0x{mantissa:016x}");
    text.truncate("0x1".len() + places);
    text.extend(repeat_n('0', places.saturating_sub(PLACES)));
    if places > 0 {
        text.insert("0x1".len(), '.');
    }
    push_exponent('p', exponent, text);
}

/// Applies the `#` flag, which forces a decimal point and adds trailing zeros until there are
/// `wanted` significant characters.
fn keep_point_and_zeros(text: &mut String, exponent_letter: char, wanted: usize) {
    let exponent = text.split_off(text.rfind(exponent_letter).unwrap_or(text.len()));
    // As in Go, the `x` of a hexadecimal float counts, and so does a lone zero.
    let significant =
        text.trim_start_matches(['0', '.']).bytes().filter(|&byte| byte != b'.').count()
            + usize::from(text == "0");
    if !text.contains('.') {
        text.push('.');
    }
    text.extend(repeat_n('0', wanted.saturating_sub(significant)));
    text.push_str(&exponent);
}
