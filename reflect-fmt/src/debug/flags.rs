//! The flags of a `Formatter`, and how to give them to a leaf on a writer of ours.

use core::fmt::{self, Alignment, Debug, Formatter, Write};

use crate::sink::Text;

/// A noncharacter, which `Debug` escapes in data. A format string cannot take its fill at run time,
/// so it has this one, and the writer replaces it.
const FILL: char = '\u{fdd0}';

/// Bit 0 is `x?`, and bit 1 `X?`.
#[inline]
fn hex(f: &Formatter<'_>) -> u32 {
    #[expect(deprecated, reason = "nothing else tells `x?` from `?`")]
    (f.flags() >> 4 & 3)
}

/// Whether the format is more than `{:?}` or `{:#?}`.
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
        // Stable Rust can make a `Formatter` only from a literal, so this picks among all of them.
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
        // No width differs from a width of zero: with `#` and none, a pointer pads itself.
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

struct Refill<'w>(&'w mut dyn Write, char);

impl Write for Refill<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut pieces = text.split(FILL);
        self.0.write_str(pieces.next().unwrap_or(""))?;
        pieces
            .try_for_each(|piece| self.0.write_char(self.1).and_then(|()| self.0.write_str(piece)))
    }
}

/// Indents each line after the first by so many spaces.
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
