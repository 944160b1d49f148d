//! Values from text, as a person types it.

use alloc::vec::Vec;

use super::MAX_DEPTH;
use crate::error::{Cause, Error, ErrorKind, Site, Snippet};
use crate::ptr::{Builder, Integer, Owned};
use crate::table::{Kind, Mark, Signature, Type};
use crate::value::ValueMut;

impl ValueMut<'_> {
    /// Sets the value that [`Builder::parse`] reads from `text`.
    ///
    /// ```
    /// let mut port = Some(80u16);
    /// let mut handle = reflect_core::value_of_mut(&mut port);
    /// handle.parse("8080")?;
    /// assert_eq!(handle.parse("70000").unwrap_err().to_string(), "`parse` on `u16`: 70000 does not fit u16");
    /// assert_eq!(port, Some(8080));
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn parse(&mut self, text: &str) -> Result<(), Error> {
        self.0.rebuild(&"parse", |builder| builder.parse(text))
    }
}

impl Signature {
    /// Reads the argument at `index` from text, as [`Builder::parse`] does, if it is a scalar or a
    /// string. A signature gives no right to build any other type, which may be private.
    pub fn parse_argument(&self, index: usize, text: &str) -> Result<Owned<'static>, Error> {
        let (op, len) = (&"parse_argument", self.params.len());
        let ty = match self.params.last() {
            Some(last) if self.variadic && index >= len - 1 => last.ty.elem()?,
            _ => {
                self.params.get(index).ok_or(self.result.error(op, Cause::Range { index, len }))?.ty
            }
        };
        match Builder::of_std(Site { ty, mark: Mark::NONE }) {
            _ if ty.kind() == Kind::String => Builder::of::<alloc::string::String>().parse(text),
            Some(builder) if ty.kind().is_scalar() => builder.parse(text),
            _ => Err(ty.wrong_kind(op, "a scalar or a string")),
        }
    }
}

impl Builder {
    /// Reads a value from text as a person types it:
    ///
    /// - a string is the text itself, and so is a `char`;
    /// - an integer may have a sign, `_` between digits, and a `0x`, `0o` or `0b` prefix;
    /// - a `bool` is `true`, `yes`, `on` or `1`, or their opposites, in any case;
    /// - an enum is the name of a variant without fields, in any case if that is not ambiguous;
    /// - an `Option` is `None` for no text at all, and otherwise holds the value;
    /// - a pointer, a cell or a one-field tuple struct holds the value;
    /// - an opaque type goes through its `FromStr`.
    ///
    /// Space around anything but a string or a `char` is ignored.
    pub fn parse(self, text: &str) -> Result<Owned<'static>, Error> {
        self.parse_within(text, MAX_DEPTH)
    }

    fn parse_within(self, text: &str, depth: usize) -> Result<Owned<'static>, Error> {
        let (ty, op) = (self.ty(), &"parse");
        let trimmed = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let invalid = || self.site().error(op, Cause::Unparsable(Snippet::new(text)));
        let depth = depth.checked_sub(1).ok_or_else(invalid)?;
        let parsed = match ty.unsized_target().kind() {
            _ if ty.has_frank_debug()
                && let Some(as_typed) = self.own_parse(text) =>
            {
                as_typed.or_else(|| self.own_parse(trimmed)?)
            }
            Kind::String => return self.text(op, text),
            kind if kind.is_int() || kind.is_uint() => return self.parse_integer(trimmed),
            Kind::F32 => trimmed
                .parse::<f32>()
                .ok()
                .filter(|n| n.is_finite() || !has_digit(text))
                .map(Owned::new),
            Kind::F64 => trimmed
                .parse::<f64>()
                .ok()
                .filter(|n| n.is_finite() || !has_digit(text))
                .map(Owned::new),
            Kind::Bool => parse_bool(trimmed).map(Owned::new),
            Kind::Char => text.parse::<char>().or_else(|_| trimmed.parse()).ok().map(Owned::new),
            Kind::Enum => return self.parse_variant(trimmed),
            Kind::Option if text.is_empty() || (trimmed.is_empty() && !is_text(ty)) => {
                return self.zero();
            }
            Kind::Option | Kind::Pointer | Kind::Cell => {
                return self.wrap(self.elem()?.parse_within(text, depth)?);
            }
            Kind::Struct if ty.record().is_some_and(|record| record.is_newtype()) => {
                return self.from_fields([self.field(0)?.parse_within(text, depth)?]);
            }
            _ => {
                let as_typed = self.own_parse(text).ok_or_else(|| {
                    self.site().error(op, Cause::Kind("a scalar, a string, an enum or an option"))
                })?;
                as_typed.or_else(|| self.own_parse(trimmed)?)
            }
        };
        self.accept(op, parsed.ok_or_else(invalid)?)
    }

    fn parse_integer(self, text: &str) -> Result<Owned<'static>, Error> {
        let op = &"parse";
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (radix, digits) = match unsigned.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
            [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
            [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
            _ => (10, unsigned),
        };
        if !digits
            .split('_')
            .all(|group| !group.is_empty() && group.chars().all(|c| c.is_digit(radix)))
        {
            return Err(self.site().error(op, Cause::Unparsable(Snippet::new(text))));
        }
        let mut digits = digits.chars().filter_map(|c| c.to_digit(radix));
        let magnitude = digits
            .try_fold(0u128, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()));
        let number = match text.starts_with('-') {
            true => magnitude
                .and_then(|magnitude| 0i128.checked_sub_unsigned(magnitude))
                .map(Integer::Signed),
            false => magnitude.map(Integer::Unsigned),
        };
        self.integer(
            op,
            number.ok_or_else(|| self.site().error(op, Cause::Overflow(Snippet::new(text))))?,
        )
    }

    fn parse_variant(self, name: &str) -> Result<Owned<'static>, Error> {
        let variant = self.variant(name).or_else(|error| {
            let mut alike =
                self.ty().variants()?.filter(|variant| variant.name().eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none()).ok_or(error)
        })?;
        if variant.num_field() > 0 {
            return Err(self.site().error(
                &"parse",
                Cause::Other(
                    ErrorKind::NotBuildable,
                    "that variant has fields; use `set_variant`, then set them",
                ),
            ));
        }
        self.assemble(&"parse", variant.record(), &mut Vec::new(), 0)
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn is_text(ty: &'static Type) -> bool {
    matches!(ty.pointee().kind(), Kind::String | Kind::Char)
}

fn parse_bool(text: &str) -> Option<bool> {
    let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if among(["true", "yes", "on", "1"]) {
        Some(true)
    } else {
        among(["false", "no", "off", "0"]).then_some(false)
    }
}
