//! The flags of a `Formatter`, and how to give them to a leaf on a writer of ours.

use core::fmt::{self, Alignment, Write};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Spec {
    pub alternate: bool,
    /// `None` for `{:?}` and `{:#?}`.
    pub flags: Option<Flags>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Flags {
    fill: char,
    align: Option<Alignment>,
    plus: bool,
    zero: bool,
    width: Option<usize>,
    precision: Option<usize>,
    /// Bit 0 is `x?`, and bit 1 `X?`.
    hex: u32,
}

/// A noncharacter, which `Debug` escapes in data. A format string cannot take its fill at run time,
/// so it has this one, and the writer replaces it.
const FILL: char = '\u{fdd0}';

impl Spec {
    pub const PLAIN: Spec = Spec { alternate: false, flags: None };

    #[inline]
    pub fn of(f: &fmt::Formatter<'_>) -> Spec {
        #[expect(deprecated, reason = "nothing else tells `x?` from `?`")]
        let hex = f.flags() >> 4 & 3;
        let (plus, width, precision) = (f.sign_plus(), f.width(), f.precision());
        let has_flags = hex != 0 || plus || width.is_some() || precision.is_some();
        let flags = has_flags.then(|| Flags {
            fill: f.fill(),
            align: f.align(),
            plus,
            zero: f.sign_aware_zero_pad(),
            width,
            precision,
            hex,
        });
        Spec { alternate: f.alternate(), flags }
    }

    pub fn write(&self, leaf: &dyn fmt::Debug, out: &mut dyn Write) -> fmt::Result {
        let Some(Flags { fill, align, plus, zero, width, precision, hex }) = self.flags else {
            return if self.alternate { write!(out, "{leaf:#?}") } else { write!(out, "{leaf:?}") };
        };
        let out: &mut dyn Write = if align.is_some() { &mut Refill(out, fill) } else { out };
        let (alternate, width) = (self.alternate, width.unwrap_or(0));
        // Stable Rust can make a `Formatter` only from a literal, so this picks among all of them.
        macro_rules! choose {
            ([$($chosen:literal)*]) => {
                match precision {
                    None => out.write_fmt(format_args!(choose!(@[$($chosen)*] ""), leaf, width)),
                    Some(precision) => out.write_fmt(format_args!(choose!(@[$($chosen)*] ".2$"), leaf, width, precision)),
                }
            };
            (@[$hex:literal $($chosen:literal)*] $precision:literal) => { concat!("{0:", $($chosen,)* "1$", $precision, $hex, "?}") };
            ($chosen:tt $on:ident { $($case:pat => $text:literal),* } $($rest:tt)*) => {
                choose!(@match $chosen $on { $($case => $text),* } [$($rest)*])
            };
            (@match $chosen:tt $on:ident { $($case:pat => $text:literal),* } $rest:tt) => {
                match $on { $($case => choose!(@then $chosen $text $rest),)* }
            };
            (@then [$($chosen:literal)*] $text:literal [$($rest:tt)*]) => { choose!([$($chosen)* $text] $($rest)*) };
        }
        choose!([]
            hex { 0 => "", 1 => "x", _ => "X" }
            align { None => "", Some(Alignment::Left) => "\u{fdd0}<", Some(Alignment::Center) => "\u{fdd0}^", Some(Alignment::Right) => "\u{fdd0}>" }
            plus { false => "", true => "+" }
            alternate { false => "", true => "#" }
            zero { false => "", true => "0" })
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
