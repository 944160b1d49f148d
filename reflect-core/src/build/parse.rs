//! Parsing values from human-written text, such as a command-line argument.

use alloc::string::String;
use alloc::vec::Vec;

use super::MAX_DEPTH;
use super::zero::Filler;
use crate::error::{Cause, Error, ErrorKind, Site, Snippet};
#[cfg(feature = "std")]
use crate::ptr::Ref;
use crate::ptr::{Builder, Integer, Owned};
use crate::table::serde_attributes::items;
use crate::table::{Kind, Mark, Signature, Type, Variant};

impl Signature {
    /// Parses the scalar or string argument at `index` from text, as [`Builder::parse`] does.
    ///
    /// A signature alone cannot build other types, because they may be private. Use
    /// [`BoundMethod::parameter`](crate::BoundMethod::parameter) for those.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is out of range, [`ErrorKind::WrongKind`] if the
    /// parameter is not a scalar or a string, and the errors of [`Builder::parse`].
    pub fn parse_argument(&self, index: usize, text: &str) -> Result<Owned<'static>, Error> {
        let (op, len) = (&"parse_argument", self.params.len());
        let ty =
            self.argument_type(index).ok_or(self.result.error(op, Cause::Range { index, len }))?;
        match Builder::of_std(Site { ty, mark: Mark::NONE }) {
            _ if ty.kind() == Kind::String => Builder::of::<String>().parse(text),
            Some(builder) if ty.kind().is_scalar() => builder.parse(text),
            _ => Err(ty.wrong_kind(op, "a scalar or a string")),
        }
    }
}

impl Builder {
    /// Parses a value from human-written text. The syntax depends on the type:
    ///
    /// - A type that implements `FromStr` is parsed only by that implementation.
    /// - A type with serde's `from` or `try_from` attribute is parsed only by its `Deserialize`.
    /// - A string or a `char` is the text itself.
    /// - A number may have `_` between digits. An integer may have a `0x`, `0o` or `0b` prefix.
    /// - A `bool` is `true`, `yes`, `on` or `1`, or `false`, `no`, `off` or `0`, ignoring case.
    /// - A `Duration` is written like `30s`, `1m30s` or `1.5h`.
    /// - An enum is the name of a variant without fields. The name may come from Rust, the `json`
    ///   tag or serde's attributes. Case is ignored unless that would be ambiguous.
    /// - A list, an array or a set is a comma-separated list of elements, as in `a, b`.
    /// - A map is a comma-separated list of entries, as in `a=1, b=2`.
    /// - An `Option` is `None` if the text is empty, and otherwise `Some` of the parsed value.
    /// - A pointer, a cell or a one-field tuple struct is parsed as its content. A generic struct
    ///   is refused, because it might have a `FromStr` that cannot be detected. The exception is a
    ///   struct that implements `FromStr` and is directly the type of a field.
    ///
    /// Surrounding whitespace is ignored, except for a string or a `char`.
    ///
    /// # Errors
    /// - [`ErrorKind::Syntax`] if the text is not valid for the type, and [`ErrorKind::Overflow`]
    ///   if an integer or a duration does not fit.
    /// - [`ErrorKind::NotFound`] or [`ErrorKind::Ambiguous`] if the text names no variant, or
    ///   several.
    /// - [`ErrorKind::NotBuildable`] for a variant with fields, a generic struct or a reference.
    /// - [`ErrorKind::WrongKind`] if the type has no text syntax.
    /// - The errors of [`from_fields`](Self::from_fields), [`from_elements`](Self::from_elements)
    ///   and [`from_entries`](Self::from_entries), such as [`ErrorKind::WrongType`] for an array of
    ///   the wrong length.
    pub fn parse(self, text: &str) -> Result<Owned<'static>, Error> {
        self.parse_within(text, MAX_DEPTH)
    }

    /// Like `parse`, but also accepts the name of a variant that has fields, and fills those fields
    /// with their [initial](Self::initial) values.
    pub(crate) fn parse_or_switch(self, text: &str) -> Result<Owned<'static>, Error> {
        self.parse(text).or_else(|error| match variants_named(self.ty().pointee(), text.trim())[..]
        {
            [_] if error.kind() == ErrorKind::NotBuildable && self.ty().pointee() != self.ty() => {
                self.wrap(self.elem()?.parse_or_switch(text)?)
            }
            [only] if error.kind() == ErrorKind::NotBuildable => {
                self.zero_record(only.record(), Filler::SerdeDefault)
            }
            _ => Err(error),
        })
    }

    fn parse_within(self, text: &str, depth: usize) -> Result<Owned<'static>, Error> {
        let (ty, op) = (self.ty(), &"parse");
        let trimmed = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let invalid = || self.site().error(op, Cause::Unparsable(Snippet::new(text)));
        let depth = depth.checked_sub(1).ok_or_else(invalid)?;
        let parsed = match ty.unsized_target().kind() {
            _ if let Some(as_typed) = self.own_parse(text) => {
                let parsed = as_typed.or_else(|| self.own_parse(trimmed)?);
                let reason = || (ty.traits().parse_error?)(trimmed);
                Some(parsed.ok_or_else(|| self.rejection(text, reason()))?)
            }
            #[cfg(feature = "serde")]
            _ if let Some(converted) = self.own_conversion(text, trimmed) => {
                Some(converted.map_err(|reason| self.rejection(text, Some(reason)))?)
            }
            #[cfg(feature = "std")]
            Kind::Opaque if ty.is::<core::time::Duration>() => {
                Some(Owned::new(parse_duration(trimmed).map_err(|why| self.site().error(op, why))?))
            }
            #[cfg(feature = "std")]
            Kind::Opaque
                if let Some(path) =
                    self.point_to_copy(op, Ref::new(std::path::Path::new(text))) =>
            {
                Some(path?)
            }
            Kind::String => return self.text(op, text),
            kind if kind.is_int() || kind.is_uint() => return self.parse_integer(trimmed),
            Kind::F32 => parse_float(trimmed, f32::is_finite).map(Owned::new),
            Kind::F64 => parse_float(trimmed, f64::is_finite).map(Owned::new),
            Kind::Bool => parse_bool(trimmed).map(Owned::new),
            Kind::Char => text.parse::<char>().or_else(|_| trimmed.parse()).ok().map(Owned::new),
            Kind::Enum => return self.parse_variant(trimmed),
            Kind::Array | Kind::Slice | Kind::Set => return self.parse_list(trimmed, depth),
            Kind::Map => return self.parse_map(trimmed, depth),
            Kind::Option if text.is_empty() || (trimmed.is_empty() && !is_text(ty)) => {
                return self.zero();
            }
            Kind::Option | Kind::Pointer | Kind::Cell => {
                return self.wrap(self.elem()?.parse_within(text, depth)?);
            }
            Kind::Struct if ty.record().is_some_and(|record| record.is_newtype()) => {
                if ty.is_generic() {
                    let why = "Rust hides whether this form of a generic type has `FromStr`; \
                               set its field `.0`, or wrap it in a type that is not generic";
                    return Err(self.site().refuse(op, ErrorKind::NotBuildable, why));
                }
                return self.from_fields([self.field(0)?.parse_within(text, depth)?]);
            }
            _ => {
                return Err(self.site().error(
                    op,
                    Cause::Kind(
                        "a scalar, a string, an enum, a list, a map, an option, or a type with `FromStr`",
                    ),
                ));
            }
        };
        self.accept(op, parsed.ok_or_else(invalid)?)
    }

    /// The error for text that the type's own parser rejected. The parser's reason is omitted for a
    /// redacted value, because it could quote the text.
    fn rejection(self, text: &str, reason: Option<String>) -> Error {
        let cause = match reason.filter(|_| !self.is_marked_redact()) {
            #[cfg(feature = "std")]
            Some(reason) => Cause::Rejected(crate::error::Reason::keep(text, &reason)),
            _ => Cause::Unparsable(Snippet::new(text)),
        };
        self.site().error(&"parse", cause)
    }

    /// Parses a type that has serde's `from` or `try_from` attribute. Its `Deserialize` is offered
    /// the text as a string, and then as a number or a `bool`. Returns `None` for other types.
    #[cfg(feature = "serde")]
    fn own_conversion(self, text: &str, trimmed: &str) -> Option<Result<Owned<'static>, String>> {
        use crate::erased::{Atom, Event, Once};
        use crate::table::serde_attributes::{Attributes, Direction};

        let attributes = Attributes::of_type(self.ty(), Direction::Load);
        (attributes.has("try_from") || attributes.has("from")).then_some(())?;
        let integer = Builder::of::<i64>().parse(trimmed).and_then(Owned::take).ok().map(Atom::I64);
        let scalar = integer.or(trimmed.parse().ok().map(Atom::U64));
        let scalar =
            scalar.or(trimmed.parse().ok().map(Atom::Bool)).or(trimmed.parse().ok().map(Atom::F64));
        let mut reason = String::new();
        for reading in [text, trimmed].map(Event::Str).into_iter().chain(scalar.map(Event::Atom)) {
            match self.own_deserialize(&mut Once::new(reading))? {
                Ok(value) => return Some(Ok(value)),
                // Prefer the error from an attempt whose input had the type that was expected.
                Err(failure) if reason.is_empty() || reason.starts_with("invalid type") => {
                    reason = failure.0.cause
                }
                Err(_) => {}
            }
        }
        Some(Err(reason))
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

    fn parse_list(self, text: &str, depth: usize) -> Result<Owned<'static>, Error> {
        let (op, element) = (&"parse", self.element()?);
        let ambiguous = |why| Err(self.site().error(op, Cause::Other(ErrorKind::Syntax, why)));
        let kind = element.ty().pointee().kind();
        let is_number = kind.is_int() || kind.is_uint() || kind.is_float();
        let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let bare = bare.filter(|bare| !bare.contains(['[', ']']));
        if bare.is_some() && !(is_number || matches!(kind, Kind::Bool | Kind::Enum)) {
            return ambiguous(
                "the brackets may be part of the text; leave them out, or set each by its index",
            );
        }
        let words = bare.unwrap_or(text).trim().split_terminator(',');
        if matches!(kind, Kind::Array | Kind::Slice | Kind::Set | Kind::Map)
            && element.ty().traits().parse.is_none()
        {
            return ambiguous(
                "commas cannot tell where the lists in a list end; set each by its index",
            );
        } else if is_number
            && words
                .clone()
                .skip(1)
                .any(|word| matches!(word.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9', ..]))
        {
            return ambiguous(
                "the comma could separate elements or thousands; write `1, 0` or `1_000`",
            );
        }
        self.collect(op, &mut words.map(|word| element.parse_within(word.trim(), depth)))
    }

    fn parse_map(self, text: &str, depth: usize) -> Result<Owned<'static>, Error> {
        let (op, keys, values) = (&"parse", self.key()?, self.elem()?);
        let refuse = |why| self.site().error(op, Cause::Other(ErrorKind::Syntax, why));
        let mut map = self.from_entries([])?;
        for entry in text.split_terminator(',') {
            let no_key = "each entry of a map is `key=value`, and no value can hold a comma; set that one by its key";
            let (key, value) = entry.split_once('=').ok_or_else(|| refuse(no_key))?;
            let key = keys.parse_within(key.trim(), depth)?;
            if map.value().map_index(key.value()).is_ok() {
                return Err(refuse("a key is given twice"));
            }
            map.as_mut().insert_entry(op, key, values.parse_within(value.trim(), depth)?)?;
        }
        Ok(map)
    }

    fn parse_variant(self, name: &str) -> Result<Owned<'static>, Error> {
        let variant = match variants_named(self.ty(), name)[..] {
            [only] => only,
            [] => self.variant(name)?,
            _ => {
                let why = "two variants match that name; rename one";
                return Err(self.site().refuse(&"parse", ErrorKind::Ambiguous, why));
            }
        };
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

/// The variants whose Rust name or serialized name is exactly `name`. If there are none, returns
/// those that match when case is ignored.
pub(crate) fn variants_named(ty: &'static Type, name: &str) -> Vec<Variant> {
    // Fast path: without tags or serde attributes, the variant with this Rust name is the match.
    let only = ty.variant_position(name).and_then(|index| ty.variant(index).ok());
    if let Some(only) = only.filter(|only| only.tags().is_empty() && items(ty).next().is_none()) {
        return alloc::vec![only];
    }
    let variants = || ty.variants().into_iter().flatten();
    let is_exact = |it: &Variant| it.name() == name || it.is_serialized_as(name, char::eq);
    let is_near = |it: &Variant| {
        it.name().eq_ignore_ascii_case(name)
            || it.is_serialized_as(name, char::eq_ignore_ascii_case)
    };
    let exact: Vec<_> = variants().filter(is_exact).collect();
    if exact.is_empty() { variants().filter(is_near).collect() } else { exact }
}

#[cfg(feature = "std")]
fn parse_duration(mut rest: &str) -> Result<core::time::Duration, Cause> {
    let too_long = Cause::Overflow(Snippet::new(rest));
    let mut total = core::time::Duration::ZERO;
    // humantime can panic as it adds the terms up, so it gets one at a time.
    loop {
        let unit = rest.find(char::is_alphabetic).unwrap_or(rest.len());
        let end =
            rest[unit..].find(|c: char| c.is_ascii_digit()).map_or(rest.len(), |at| unit + at);
        let term = humantime::parse_duration(&rest[..end]).map_err(|error| match error {
            humantime::DurationError::NumberOverflow => too_long,
            _ if rest.starts_with('-') => {
                Cause::Other(ErrorKind::Syntax, "a duration cannot be negative")
            }
            _ => Cause::Other(ErrorKind::Syntax, "a duration has units, as in `30s` or `1m30s`"),
        })?;
        (total, rest) = (total.checked_add(term).ok_or(too_long)?, &rest[end..]);
        if rest.is_empty() {
            return Ok(total);
        }
    }
}

/// Parses a float that may have `_` between digits. A number that is too large is rejected instead
/// of becoming infinite.
fn parse_float<F: core::str::FromStr + Copy>(text: &str, is_finite: fn(F) -> bool) -> Option<F> {
    let is_digit = |c: char| c.is_ascii_digit();
    let in_digits =
        |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    let number = match text.contains('_') {
        true => {
            text.match_indices('_').all(in_digits).then(|| text.replace('_', "").parse().ok())?
        }
        false => text.parse().ok(),
    };
    number.filter(|&number| is_finite(number) || !text.contains(is_digit))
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
