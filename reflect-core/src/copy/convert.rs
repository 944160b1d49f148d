//! Conversions between types, following the rules of Go's `Value.Convert`.

use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{Cause, Error, ErrorKind, Op, Snippet};
use crate::ptr::{Builder, Integer, Owned, Scalar};
use crate::reflect::Reflect;
use crate::table::{Field, Kind, Type, marks};
use crate::value::Value;

const CONVERT: Op = &"convert";

/// One of Go's rules of conversion, in Rust's terms.
#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    Copy,
    Number,
    Complex,
    CodePoint,
    Text,
    TextToList,
    ListToText,
    List,
    /// Between structs whose fields have the same names and types.
    Fields,
    /// Into a one-field tuple struct, which corresponds to a named type in Go.
    Wrap,
    /// Out of a one-field tuple struct.
    Unwrap,
}

impl Type {
    /// Whether [`Value::convert`](crate::Value::convert) has a rule from this type to `other`.
    pub fn convertible_to(&'static self, other: &'static Type) -> bool {
        self.conversion(other).is_some()
    }

    fn conversion(&'static self, to: &'static Type) -> Option<Conversion> {
        let whole = |ty: &Type| ty.kind.is_int() || ty.kind.is_uint() || ty.kind == Kind::Char;
        let real = |ty: &Type| whole(ty) || ty.kind.is_float();
        let text = |ty: &'static Type| ty.unsized_target().kind == Kind::String;
        let list_elem = |ty: &'static Type| {
            let list = ty.unsized_target();
            list.elem().ok().filter(|_| matches!(list.kind, Kind::Slice | Kind::Array))
        };
        let textual = |ty| list_elem(ty).is_some_and(|elem| elem.is::<u8>() || elem.is::<char>());
        Some(match () {
            () if self == to => Conversion::Copy,
            () if real(self) && real(to) => Conversion::Number,
            () if self.kind.is_complex() && to.kind.is_complex() => Conversion::Complex,
            () if whole(self) && text(to) => Conversion::CodePoint,
            () if text(self) && text(to) => Conversion::Text,
            () if text(self) && textual(to) && to.kind != Kind::Array => Conversion::TextToList,
            () if textual(self) && text(to) => Conversion::ListToText,
            () if list_elem(self).is_some() && list_elem(self) == list_elem(to) => Conversion::List,
            () if self.has_fields_of(to) => Conversion::Fields,
            () if self.newtype().is_some_and(|inner| inner.convertible_to(to)) => {
                Conversion::Unwrap
            }
            () if to.newtype().is_some_and(|inner| self.convertible_to(inner)) => Conversion::Wrap,
            () => return None,
        })
    }

    fn has_fields_of(&'static self, other: &'static Type) -> bool {
        let (Ok(ours), Ok(theirs)) = (self.fields(), other.fields()) else { return false };
        let describe = |field: Field| (field.name(), field.ty());
        !self.has_skipped_fields() && ours.map(describe).eq(theirs.map(describe))
    }

    fn newtype(&'static self) -> Option<&'static Type> {
        let is_named = self.kind == Kind::Struct;
        let record = self
            .record()
            .filter(|record| is_named && record.is_newtype() && record.raw().form.buildable)?;
        Some(record.at(0).ty())
    }
}

impl Value<'_> {
    /// Converts the value to a `T`, by the rules of [`Builder::convert`].
    ///
    /// ```
    /// use reflect_core::value_of;
    ///
    /// assert_eq!(value_of(&300).convert::<u8>()?, 44);
    /// assert_eq!(value_of("hi").convert::<Vec<u8>>()?, b"hi");
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Builder::convert`].
    pub fn convert<T: Reflect + 'static>(self) -> Result<T, Error> {
        Builder::of::<T>().convert(self)?.take()
    }

    /// Converts the value to a `T` without losing information, by the rules of
    /// [`Builder::convert_checked`].
    ///
    /// ```
    /// use reflect_core::value_of;
    ///
    /// assert_eq!(value_of(&30.0).convert_checked::<u8>()?, 30);
    /// assert!(value_of(&300).convert_checked::<u8>().is_err());
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Builder::convert_checked`].
    pub fn convert_checked<T: Reflect + 'static>(self) -> Result<T, Error> {
        Builder::of::<T>().convert_checked(self)?.take()
    }

    /// Whether [`convert`](Value::convert) would succeed.
    pub fn can_convert<T: Reflect + 'static>(self) -> bool {
        Builder::of::<T>().convert(self).is_ok()
    }
}

impl Builder {
    /// Converts `value` to this builder's type, as Go does. These conversions are supported:
    ///
    /// - between numbers and `char`, like an `as` cast, so integers wrap;
    /// - from an integer or a `char` to a string that contains that character;
    /// - between strings, and between a string and a list of `u8` or `char`;
    /// - between lists and arrays of the same element type, truncating a list to fit an array;
    /// - between structs with the same field names and types;
    /// - into and out of a one-field tuple struct, which corresponds to a named type in Go.
    ///
    /// A number that is not a valid character becomes U+FFFD.
    ///
    /// # Errors
    /// - [`ErrorKind::WrongType`] if no rule applies, or if a list is too short for an array.
    /// - [`ErrorKind::Unexported`] if `value` is not exported, unless it is a scalar.
    /// - [`ErrorKind::InvalidText`] if bytes that are converted to a string are not UTF-8.
    /// - [`ErrorKind::Overflow`] if the result is zero and the type is a `NonZero`.
    /// - The errors of [`Value::deep_copy`] and of building the result, as in
    ///   [`from_fields`](Self::from_fields).
    pub fn convert(self, value: Value<'_>) -> Result<Owned<'static>, Error> {
        self.converted(value, false)
    }

    /// Like [`convert`](Self::convert), but fails instead of losing information. The only loss that
    /// it allows is rounding a float to an `f32`.
    ///
    /// # Errors
    /// Those of [`convert`](Self::convert), and also:
    ///
    /// - [`ErrorKind::Overflow`] if a number does not fit, or would lose its fraction.
    /// - [`ErrorKind::WrongType`] if a list is too long for an array, or if an integer is converted
    ///   to a string.
    pub fn convert_checked(self, value: Value<'_>) -> Result<Owned<'static>, Error> {
        self.converted(value, true)
    }

    fn converted(self, value: Value<'_>, is_checked: bool) -> Result<Owned<'static>, Error> {
        let value = Value(value.0.readable_scalar());
        value.0.site().deny(CONVERT, marks::PRIVATE)?;
        let (from, to) = (value.ty(), self.ty());
        let rule = from
            .conversion(to)
            .ok_or_else(|| value.0.site().error(CONVERT, Cause::NoConversion(to)))?;
        let builder = self.hidden_if(value.0.mark());
        builder
            .apply(rule, value, is_checked)
            .and_then(|converted| {
                if is_checked { builder.check(rule, value, converted) } else { Ok(converted) }
            })
            .and_then(|converted| builder.accept(CONVERT, converted))
            .map_err(|error| error.during(CONVERT))
    }

    fn check(
        self,
        rule: Conversion,
        value: Value<'_>,
        converted: Owned<'static>,
    ) -> Result<Owned<'static>, Error> {
        let (site, result) = (self.site(), converted.value());
        match rule {
            Conversion::Number if !is_same_number(value, result) => Err(site.error(
                CONVERT,
                match whole(value) {
                    Some(number) => number.overflow(),
                    None => Cause::Overflow(Snippet::of(format_args!("{:?}", value.float()?))),
                },
            )),
            Conversion::Complex
                if value.complex().and_then(|(re, im)| self.ty().overflow_complex(re, im))? =>
            {
                Err(site.refuse(CONVERT, ErrorKind::Overflow, "a part of the number does not fit"))
            }
            Conversion::CodePoint if value.kind() != Kind::Char => {
                Err(value.0.site().error(CONVERT, Cause::NoConversion(self.ty())))
            }
            Conversion::List if value.len()? != result.len()? => {
                Err(site
                    .error(CONVERT, Cause::Arity { given: value.len()?, wanted: result.len()? }))
            }
            _ => Ok(converted),
        }
    }

    fn apply(
        self,
        rule: Conversion,
        value: Value<'_>,
        is_checked: bool,
    ) -> Result<Owned<'static>, Error> {
        match rule {
            Conversion::Copy => value.deep_copy(),
            Conversion::Number => self.number(value),
            Conversion::Complex => {
                let ((re, im), mut converted) = (value.complex()?, self.zero()?);
                converted.as_mut().write_scalar(CONVERT, Scalar::Complex128([re, im]), "")?;
                Ok(converted)
            }
            Conversion::CodePoint => self.text(CONVERT, character(value).encode_utf8(&mut [0; 4])),
            Conversion::Text => self.text(CONVERT, value.string()?),
            Conversion::TextToList if self.ty().unsized_target().elem()?.is::<u8>() => {
                self.bytes(CONVERT, value.string()?.as_bytes())
            }
            Conversion::TextToList => self.from_elements(value.string()?.chars().map(Owned::new)),
            Conversion::ListToText => {
                let text = match value.ty().unsized_target().elem()?.kind() {
                    Kind::Char => value.iter()?.map(Value::char).collect::<Result<String, _>>()?,
                    _ => String::from_utf8(
                        value.iter()?.flat_map(Value::uint).map(|byte| byte as u8).collect(),
                    )
                    .map_err(|_| {
                        value.0.site().refuse(
                            CONVERT,
                            ErrorKind::InvalidText,
                            "the bytes are not UTF-8",
                        )
                    })?,
                };
                self.text(CONVERT, &text)
            }
            Conversion::List => {
                let elements = value
                    .0
                    .unsized_target()
                    .elements(CONVERT)?
                    .take(self.ty().len().unwrap_or(usize::MAX));
                self.collect(CONVERT, &mut elements.map(|element| Value(element).deep_copy()))
            }
            Conversion::Fields => {
                let copies = value.fields()?.map(|(_, field)| field.deep_copy());
                self.from_fields(copies.collect::<Result<Vec<_>, _>>()?)
            }
            Conversion::Wrap => self.from_fields([self.field(0)?.converted(value, is_checked)?]),
            Conversion::Unwrap => self.converted(value.field(0)?, is_checked),
        }
    }

    fn number(self, value: Value<'_>) -> Result<Owned<'static>, Error> {
        macro_rules! cast {
            ($number:expr) => {
                cast!($number; I8 i8, I16 i16, I32 i32, I64 i64, Isize isize, I128 i128; U8 u8, U16 u16, U32 u32, U64 u64, Usize usize, U128 u128)
            };
            ($number:expr; $($signed:ident $int:ty),*; $($unsigned:ident $uint:ty),*) => {
                match self.ty().kind() {
                    $(Kind::$signed => Integer::Signed($number as $int as i128),)*
                    $(Kind::$unsigned => Integer::Unsigned($number as $uint as u128),)*
                    Kind::F32 => return Ok(Owned::new($number as f32)),
                    Kind::F64 => return Ok(Owned::new($number as f64)),
                    _ => return Ok(Owned::new(character(value))),
                }
            };
        }
        let integer = match whole(value) {
            Some(Integer::Signed(number)) => cast!(number),
            Some(Integer::Unsigned(number)) => cast!(number),
            None => cast!(value.float()?),
        };
        self.integer(CONVERT, integer)
    }
}

fn whole(value: Value<'_>) -> Option<Integer> {
    value.integer().or_else(|| Some(Integer::Unsigned(value.char().ok()?.into())))
}

fn is_same_number(before: Value<'_>, after: Value<'_>) -> bool {
    // Compare as sign and magnitude, which represent any integer and any whole float below 2^128.
    let exact = |value: Value<'_>| match (whole(value), value.float()) {
        (Some(Integer::Signed(number)), _) => Some((number < 0, number.unsigned_abs())),
        (Some(Integer::Unsigned(number)), _) => Some((false, number)),
        (None, float) => {
            let is_whole = |float: &f64| {
                float.abs() < u128::MAX as f64 && float.abs() as u128 as f64 == float.abs()
            };
            float.ok().filter(is_whole).map(|float| (float < 0.0, float.abs() as u128))
        }
    };
    match (before.float(), after.float()) {
        (Ok(before), Ok(after)) => before.is_finite() == after.is_finite(),
        _ => exact(before).is_some() && exact(before) == exact(after),
    }
}

fn character(value: Value<'_>) -> char {
    let code = whole(value).or_else(|| Some(Integer::Signed(value.float().ok()? as i128)));
    code.and_then(Integer::to::<u32>)
        .and_then(char::from_u32)
        .unwrap_or(char::REPLACEMENT_CHARACTER)
}
