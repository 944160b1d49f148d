//! Building values from nothing and from text, and the builders for a type's parts.

use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{Cause, Error, Op, Snippet};
use crate::raw::{Builder, Integer, marks};
use crate::types::table::{Record, Shape};
use crate::{Kind, Owned, Reflect, Type, Value, Variant, value_of};

/// A zero value nests no deeper than its type, unless the type is a `Box` of itself.
const MAX_ZERO_DEPTH: usize = 128;

impl Value<'_> {
    /// The right to build values of this one's type. The value must be exported, and the handle
    /// not borrowed.
    pub fn builder(self) -> Result<Builder, Error> {
        self.place().deny(&"builder", marks::PRIVATE | marks::BORROWED)?;
        Ok(Builder::within(self.ty(), self.place().mark()))
    }
}

impl Owned<'static> {
    /// Go's `Zero` and `New`: the value that [`Builder::zero`] gives for `T`.
    pub fn zero<T: Reflect + 'static>() -> Result<Owned<'static>, Error> {
        Builder::of::<T>().zero()
    }
}

impl Builder {
    /// The builder for the field at `index` of `record`, which is this type's or a variant's.
    #[inline]
    pub(crate) fn part(self, op: Op, record: Record, index: usize) -> Result<Builder, Error> {
        let Some(field) = record.fields.get(index) else {
            return Err(self.error(op, Cause::Range { index, len: record.fields.len() }));
        };
        let first = match self.ty().shape {
            Shape::Enum(table) => table.fields.element_offset(&record.fields[0]).unwrap_or(0),
            _ => 0,
        };
        let mark = self.mark().entering(self.ty(), first + index, field.row.marks());
        if mark.has(marks::UNEXPORTED) {
            return Err(Error::new(op, field.ty, Cause::Denied(marks::UNEXPORTED)).marked(mark));
        }
        Ok(Builder::within(field.ty, mark))
    }

    /// The builder for an exported field of a struct or a tuple.
    pub fn field(self, index: usize) -> Result<Builder, Error> {
        self.part(&"field", self.ty().record(&"field")?, index)
    }

    /// The builder for a field of the named variant.
    pub fn variant_field(self, variant: &str, index: usize) -> Result<Builder, Error> {
        self.part(&"variant_field", self.ty().variant_by_name(variant)?.record(), index)
    }

    /// The builder for what [`Type::elem`] gives.
    #[inline]
    pub fn elem(self) -> Result<Builder, Error> {
        Ok(Builder::within(self.ty().elem()?, self.mark()))
    }

    /// The builder for the key of a map.
    pub fn key(self) -> Result<Builder, Error> {
        Ok(Builder::within(self.ty().key()?, self.mark()))
    }

    /// The type's `Default`. Without one: zero, an empty string or container, `None`, or a struct,
    /// array, pointer or cell of such values, if it may be built from its parts.
    pub fn zero(self) -> Result<Owned<'static>, Error> {
        self.zero_within(MAX_ZERO_DEPTH)
    }

    fn zero_within(self, depth: usize) -> Result<Owned<'static>, Error> {
        let (ty, op) = (self.ty(), &"zero");
        let ready = self.zero_scalar().or_else(|| self.own_default()).or_else(|| self.nil());
        if let Some(zero) = ready.or_else(|| self.empty_list()).or_else(|| self.empty_map()) {
            return Ok(zero);
        }
        let none = || {
            self.error(
                op,
                Cause::Plain(
                    &"it has no zero value; give it, or the field that holds it, a `Default`",
                ),
            )
        };
        let depth = depth.checked_sub(1).ok_or_else(none)?;
        match (ty.unsized_target().kind(), ty.shape) {
            (Kind::String, _) => self.text(op, ""),
            (_, Shape::Record(record)) => self.zero_fields(op, None, record, depth),
            (_, Shape::Array { len, .. }) => {
                let zeros = (0..len).map(|_| self.elem()?.zero_within(depth));
                self.from_elements(zeros.collect::<Result<Vec<_>, _>>()?)
            }
            (Kind::Slice, _) => self.from_elements([]),
            (Kind::Pointer | Kind::Cell, _) => self.wrap(self.elem()?.zero_within(depth)?),
            _ => Err(none()),
        }
    }

    fn zero_fields(
        self,
        op: Op,
        variant: Option<Variant>,
        record: Record,
        depth: usize,
    ) -> Result<Owned<'static>, Error> {
        self.check_buildable(op, record)?;
        let zeros =
            (0..record.fields.len()).map(|index| self.part(op, record, index)?.zero_within(depth));
        self.assemble(op, variant.map(Variant::index), &mut zeros.collect::<Result<_, _>>()?, 0)
    }

    pub(super) fn zero_variant(self, name: &str) -> Result<Owned<'static>, Error> {
        match (self.ty().kind(), name) {
            (Kind::Option, "None") => self.zero(),
            (Kind::Option, "Some") => self.wrap(self.elem()?.zero()?),
            (Kind::Option, _) => {
                Err(self.error(&"set_variant", Cause::NoVariant(Snippet::new(name))))
            }
            _ => {
                let variant = self.variant(name)?;
                self.zero_fields(&"set_variant", Some(variant), variant.record(), MAX_ZERO_DEPTH)
            }
        }
    }

    fn variant(self, name: &str) -> Result<Variant, Error> {
        self.ty().variant_by_name(name).map_err(|error| error.marked(self.mark()))
    }

    /// A `String`, or a pointer that owns a `str`.
    #[inline]
    pub(crate) fn text(self, op: Op, text: &str) -> Result<Owned<'static>, Error> {
        match self.ty().kind() {
            Kind::String if self.ty().is_sized() => {
                Ok(Owned::new(String::from(text)).hidden_as(self.mark()))
            }
            Kind::String => Err(self.error(
                op,
                Cause::Plain(&"a `str` cannot change its length; set the pointer to it"),
            )),
            _ => self
                .copy_bytes(op, value_of(text).place())?
                .ok_or_else(|| self.error(op, Cause::Kind(&"a string"))),
        }
    }

    pub(crate) fn bytes(self, op: Op, bytes: &[u8]) -> Result<Owned<'static>, Error> {
        if self.ty().is::<Vec<u8>>() {
            return self.from_value(bytes.to_vec());
        }
        match self.ty().unsized_target().elem() {
            Ok(elem) if elem.is::<u8>() => {
                self.collect(op, &mut bytes.iter().map(|&byte| Owned::new(byte)))
            }
            _ => Err(self.error(op, Cause::Kind(&"an array or a slice of `u8`"))),
        }
    }

    /// A map from its keys and values.
    pub fn from_entries<'p>(
        self,
        entries: impl IntoIterator<Item = (Owned<'p>, Owned<'p>)>,
    ) -> Result<Owned<'static>, Error> {
        self.key()?;
        let mut map = self.zero()?;
        for (key, value) in entries {
            map.hide_if(key.bits() | value.bits());
            map.value_mut().set_map_index_owned(key, value)?;
        }
        Ok(map)
    }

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
        self.parse_within(text, MAX_ZERO_DEPTH)
    }

    fn parse_within(self, text: &str, depth: usize) -> Result<Owned<'static>, Error> {
        let (ty, op) = (self.ty(), &"parse");
        let trimmed = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let invalid = || self.error(op, Cause::Unparsable(Snippet::new(text)));
        let depth = depth.checked_sub(1).ok_or_else(invalid)?;
        let parsed = match ty.unsized_target().kind() {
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
            Kind::Struct if ty.style() == Some(crate::Style::Tuple) && ty.num_field()? == 1 => {
                return self.from_fields([self.field(0)?.parse_within(text, depth)?]);
            }
            _ => {
                let as_typed = self.own_parse(text).ok_or_else(|| {
                    self.error(op, Cause::Kind(&"a scalar, a string, an enum or an option"))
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
            return Err(self.error(op, Cause::Unparsable(Snippet::new(text))));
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
        self.integer(op, number.ok_or_else(|| self.error(op, Cause::Overflow(Snippet::new(text))))?)
    }

    fn parse_variant(self, name: &str) -> Result<Owned<'static>, Error> {
        let variant = self.variant(name).or_else(|error| {
            let mut alike =
                self.ty().variants()?.filter(|variant| variant.name().eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none()).ok_or(error)
        })?;
        if variant.num_field() > 0 {
            return Err(self.error(
                &"parse",
                Cause::Plain(&"that variant has fields; use `set_variant`, then set them"),
            ));
        }
        self.assemble(&"parse", Some(variant.index()), &mut Vec::new(), 0)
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
