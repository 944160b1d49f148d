//! Copies the flags of a `Formatter`, and applies them when writing a value to another writer.

use core::fmt::{self, Alignment, Debug, Formatter, Write};

use crate::sink::Text;

/// A placeholder for the fill character. A format string cannot take its fill at run time, so the
/// strings below use this one and [`Refill`] replaces it. It is a Unicode noncharacter, which
/// `Debug` escapes in data, so data is not mistaken for padding.
const FILL: char = '\u{fdd0}';

/// Returns the formatter's hex flags: bit 0 is set for `{:x?}` and bit 1 for `{:X?}`.
#[inline]
fn hex(f: &Formatter<'_>) -> u32 {
    #[expect(deprecated, reason = "nothing else tells `x?` from `?`")]
    (f.flags() >> 4 & 3)
}

/// Whether the format has a hex flag, a `+`, a width or a precision.
#[inline]
pub(super) fn has_flags(f: &Formatter<'_>) -> bool {
    hex(f) != 0 || f.sign_plus() || f.width().is_some() || f.precision().is_some()
}

#[derive(Clone, Copy)]
pub(super) struct Flags {
    /// See [`has_flags`].
    pub any: bool,
    pub alternate: bool,
    fill: char,
    align: Option<Alignment>,
    plus: bool,
    zero: bool,
    width: Option<usize>,
    precision: Option<usize>,
    hex: u32,
}

impl Flags {
    pub fn of(f: &Formatter<'_>) -> Flags {
        Flags {
            any: has_flags(f),
            alternate: f.alternate(),
            fill: f.fill(),
            align: f.align(),
            plus: f.sign_plus(),
            zero: f.sign_aware_zero_pad(),
            width: f.width(),
            precision: f.precision(),
            hex: hex(f),
        }
    }

    /// Writes a leaf with these flags.
    pub fn write(&self, leaf: &dyn Debug, out: &mut dyn Write) -> fmt::Result {
        match (self.any, self.alternate) {
            (false, false) => write!(out, "{leaf:?}"),
            (false, true) => write!(out, "{leaf:#?}"),
            _ => self.write_flagged(leaf, out),
        }
    }

    #[inline(never)]
    fn write_flagged(self, leaf: &dyn Debug, out: &mut dyn Write) -> fmt::Result {
        let Flags { alternate, fill, align, plus, zero, width, precision, hex, .. } = self;
        let out: &mut dyn Write = if align.is_some() { &mut Refill(out, fill) } else { out };
        // Stable Rust can set flags only through a literal format string, so this macro generates
        // one for every combination of flags and selects among them.
        macro_rules! choose {
            ([$($chosen:literal)*] $(; $width:ident)?) => {
                match precision {
                    None => out.write_fmt(format_args!(choose!(@[$($chosen)*] $($width)? ""), leaf $(, width = $width)?)),
                    Some(precision) => out.write_fmt(format_args!(choose!(@[$($chosen)*] $($width)? ".1$"), leaf, precision $(, width = $width)?)),
                }
            };
            (@[$hex:literal $($chosen:literal)*] $($width:ident)? $precision:literal) => {
                concat!("{0:", $($chosen,)* $(stringify!($width), "$",)? $precision, $hex, "?}")
            };
            ($chosen:tt $on:ident { $($case:pat => $text:literal),* } $($rest:tt)*) => {
                choose!(@match $chosen $on { $($case => $text),* } [$($rest)*])
            };
            (@match $chosen:tt $on:ident { $($case:pat => $text:literal),* } $rest:tt) => {
                match $on { $($case => choose!(@then $chosen $text $rest),)* }
            };
            (@then [$($chosen:literal)*] $text:literal [$($rest:tt)*]) => { choose!([$($chosen)* $text] $($rest)*) };
        }
        // An absent width is not the same as a width of zero. With `#` and no width, a pointer pads
        // itself with zeros.
        let Some(width) = width else {
            return choose!([]
                hex { 0 => "", 1 => "x", _ => "X" }
                plus { false => "", true => "+" }
                alternate { false => "", true => "#" });
        };
        choose!([]
            hex { 0 => "", 1 => "x", _ => "X" }
            align { None => "", Some(Alignment::Left) => "\u{fdd0}<", Some(Alignment::Center) => "\u{fdd0}^", Some(Alignment::Right) => "\u{fdd0}>" }
            plus { false => "", true => "+" }
            alternate { false => "", true => "#" }
            zero { false => "", true => "0" }; width)
    }
}

/// A writer that replaces each [`FILL`] with the real fill character.
struct Refill<'w>(&'w mut dyn Write, char);

impl Write for Refill<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut pieces = text.split(FILL);
        self.0.write_str(pieces.next().unwrap_or(""))?;
        pieces
            .try_for_each(|piece| self.0.write_char(self.1).and_then(|()| self.0.write_str(piece)))
    }
}

/// A writer that indents each line after the first by the given number of spaces.
pub(super) struct Indented<'w, T>(pub &'w mut T, pub usize);

impl<T: Text> Write for Indented<'_, T> {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        while let Some(end) = text.bytes().position(|byte| byte == b'\n') {
            self.0.push(&text[..=end]);
            self.0.push_spaces(self.1);
            text = &text[end + 1..];
        }
        self.0.write_str(text)
    }
}
