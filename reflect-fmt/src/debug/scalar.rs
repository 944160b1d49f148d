//! Fast formatting of scalars and strings, with the same output as std's `Debug`.

use core::fmt::{self, Write};

use reflect_core::{Kind, Scalar, Value, View};

use crate::digits::Float;
use crate::printable::is_plain;
use crate::sink::{IS_OPTIMISED, Text, short};

/// Pushes a scalar as `{:?}` would. For a complex number, this pushes nothing and returns false,
/// and the caller must use [`with_std_type`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn push_scalar(sink: &mut impl Text, scalar: Scalar<'_>) -> bool {
    match scalar {
        Scalar::Int(number) => sink.push_int(number),
        Scalar::Uint(number) => sink.push_uint(number),
        Scalar::F32(number) => push_float(sink, Float::Single(number)),
        Scalar::F64(number) => push_float(sink, Float::Double(number)),
        Scalar::Bool(truth) => {
            sink.push_short(if truth { short!("true") } else { short!("false") })
        }
        Scalar::String(text) if IS_OPTIMISED => push_string(sink, text),
        Scalar::String(text) => by_std(sink, &text),
        Scalar::Char(c) => push_char(sink, c),
        Scalar::Int128(number) => by_std(sink, &number),
        Scalar::Uint128(number) => by_std(sink, &number),
        _ => return false,
    }
    true
}

#[inline(never)]
fn push_char(sink: &mut impl Text, c: char) {
    if c == '\'' || c == '\\' || !is_plain(c) {
        return by_std(sink, &c);
    }
    sink.push_short(short!("'"));
    sink.push(c.encode_utf8(&mut [0; 4]));
    sink.push_short(short!("'"));
}

#[inline(never)]
fn push_string(sink: &mut impl Text, text: &str) {
    sink.push_short(short!("\""));
    if needs_no_escape(text.as_bytes()) {
        sink.push(text)
    } else {
        push_escaped(sink, text)
    }
    sink.push_short(short!("\""));
}

#[inline(never)]
fn by_std(sink: &mut dyn Write, value: &dyn fmt::Debug) {
    _ = write!(sink, "{value:?}");
}

/// Pushes a string with escapes. Runs of characters that need no escape are copied in one piece.
#[inline(never)]
fn push_escaped(sink: &mut impl Text, text: &str) {
    let (mut start, mut at) = (0, 0);
    while let Some(offset) = text.as_bytes()[at..].iter().position(|&byte| !is_plain_ascii(byte))
        && let Some(c) = text[at + offset..].chars().next()
    {
        let end = at + offset;
        at = end + c.len_utf8();
        if c.is_ascii() || !is_plain(c) {
            sink.push(&text[start..end]);
            start = at;
            match c {
                '\n' => sink.push_short(short!("\\n")),
                '"' => sink.push_short(short!("\\\"")),
                _ => c.escape_debug().for_each(|c| sink.push(c.encode_utf8(&mut [0; 4]))),
            }
        }
    }
    sink.push(&text[start..]);
}

#[inline]
fn is_plain_ascii(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
}

#[inline(always)]
pub(crate) fn needs_no_escape(text: &[u8]) -> bool {
    /// Tests eight bytes at once. The result is nonzero if any of them fails `is_plain_ascii`.
    #[inline(always)]
    fn special_bytes(word: u64) -> u64 {
        const ONES: u64 = u64::MAX / 255;
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit));
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        (word | word.wrapping_add(ONES) | below(word, b' ') | equal(b'"') | equal(b'\\'))
            & ONES << 7
    }
    if let Some(&last) = text.last_chunk() {
        let mut words = text.as_chunks().0.iter();
        special_bytes(u64::from_ne_bytes(last)) == 0
            && words.all(|&word| special_bytes(u64::from_ne_bytes(word)) == 0)
    } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        special_bytes(
            u64::from(u32::from_ne_bytes(first)) << 32 | u64::from(u32::from_ne_bytes(last)),
        ) == 0
    } else {
        text.iter().all(|&byte| is_plain_ascii(byte))
    }
}

#[inline(never)]
fn push_float(sink: &mut impl Text, number: Float) {
    if !IS_OPTIMISED || !push_shortest(sink, number) {
        match number {
            Float::Single(number) => by_std(sink, &number),
            Float::Double(number) => by_std(sink, &number),
        }
    }
}

/// Pushes `zmij`'s text for the number if std is certain to write the same. Otherwise this pushes
/// nothing and returns false.
#[inline]
fn push_shortest(sink: &mut impl Text, number: Float) -> bool {
    let (magnitude, smallest) =
        (number.widened().abs(), if let Float::Single(_) = number { 1e-4f32.into() } else { 1e-4 });
    if !magnitude.is_finite() {
        return false;
    }
    let mut buffer = zmij::Buffer::new();
    let text = number.shortest(&mut buffer);
    let (mantissa, exponent) = number.decode();
    let lowest_bit = exponent + mantissa.trailing_zeros() as i32;
    // For a number halfway between two shortest forms, std rounds up and `zmij` rounds to even.
    // Such a tie needs the exact value to end in a 5 one place after the last printed digit. A
    // float whose lowest set bit is `2^-n` has exactly `n` decimals, so that bit reveals a tie.
    if magnitude == 0.0 || (smallest..1e7).contains(&magnitude) {
        let point = text.len() as i32 + lowest_bit;
        let may_tie =
            lowest_bit < 0 && point >= 0 && text.as_bytes().get(point as usize) == Some(&b'.');
        if !may_tie {
            sink.push(text);
        }
        return !may_tie;
    }
    push_large_or_tiny(sink, text, lowest_bit, !(smallest..1e16).contains(&magnitude))
}

/// Continues [`push_shortest`] for very large or very small numbers, where std and `zmij` may also
/// disagree about whether to use an exponent.
#[inline(never)]
fn push_large_or_tiny(
    sink: &mut impl Text,
    text: &str,
    lowest_bit: i32,
    wants_exponent: bool,
) -> bool {
    let (digits, exponent) =
        text.split_once('e').map_or((text, ""), |(digits, e)| (digits, e.trim_start_matches('+')));
    let (whole, decimals) = digits
        .strip_suffix(".0")
        .unwrap_or(digits)
        .split_once('.')
        .unwrap_or((digits.trim_end_matches(".0"), ""));
    let zeros =
        if decimals.is_empty() { whole.len() - whole.trim_end_matches('0').len() } else { 0 };
    let last_digit = exponent.parse().unwrap_or(0) - decimals.len() as i32 + zeros as i32;
    if wants_exponent == exponent.is_empty() || lowest_bit == last_digit - 1 {
        return false;
    }
    [digits, if wants_exponent { "e" } else { "" }, exponent]
        .into_iter()
        .for_each(|piece| sink.push(piece));
    true
}

/// Calls `then` with the scalar as a std type that formats like the original. The width of a signed
/// integer matters because `{:x?}` prints `-1i8` and `-1i64` differently.
#[inline(never)]
pub(crate) fn with_std_type(value: Value<'_>, then: &mut dyn FnMut(&dyn fmt::Debug)) {
    match (value.view(), value.kind()) {
        (View::Int(number), Kind::I8) => then(&(number as i8)),
        (View::Int(number), Kind::I16) => then(&(number as i16)),
        (View::Int(number), Kind::I32) => then(&(number as i32)),
        (View::Int(number), Kind::Isize) => then(&(number as isize)),
        (View::Int(number), _) => then(&number),
        (View::Uint(number), _) => then(&number),
        (View::Int128(number), _) => then(&number),
        (View::Uint128(number), _) => then(&number),
        (View::F32(number), _) => then(&number),
        (View::F64(number), _) => then(&number),
        (View::Bool(value), _) => then(&value),
        (View::Char(value), _) => then(&value),
        (View::String(text), _) => then(&text),
        (View::Complex64(parts), _) => then(&complex(parts)),
        (View::Complex128(parts), _) => then(&complex(parts)),
        _ => {}
    }
}

/// Formats a complex number as `num_complex` does. The parts are copied because the original value
/// may be misaligned.
fn complex([re, im]: [impl fmt::Debug; 2]) -> impl fmt::Debug {
    fmt::from_fn(move |f| f.debug_struct("Complex").field("re", &re).field("im", &im).finish())
}
