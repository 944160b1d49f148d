//! Loading scalars, strings and opaque values.

use core::fmt;

use serde::de::{Deserializer, Error as DeError, Unexpected, Visitor};

use super::load::{LOAD, Load};
use crate::ptr::Integer;
use crate::{Kind, Owned};

impl Load<'_, '_> {
    #[inline]
    pub(super) fn leaf<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        match self.builder.ty().kind() {
            _ if self.loader.reads_text => self.quoted(from),
            Kind::I8 => from.deserialize_i8(Leaf(self)),
            Kind::I16 => from.deserialize_i16(Leaf(self)),
            Kind::I32 => from.deserialize_i32(Leaf(self)),
            Kind::I64 | Kind::Isize => from.deserialize_i64(Leaf(self)),
            Kind::I128 => from.deserialize_i128(Leaf(self)),
            Kind::U8 => from.deserialize_u8(Leaf(self)),
            Kind::U16 => from.deserialize_u16(Leaf(self)),
            Kind::U32 => from.deserialize_u32(Leaf(self)),
            Kind::U64 | Kind::Usize => from.deserialize_u64(Leaf(self)),
            Kind::U128 => from.deserialize_u128(Leaf(self)),
            Kind::F32 => from.deserialize_f32(Leaf(self)),
            Kind::F64 => from.deserialize_f64(Leaf(self)),
            Kind::Bool => from.deserialize_bool(Leaf(self)),
            Kind::Char => from.deserialize_char(Leaf(self)),
            Kind::Complex64 | Kind::Complex128 => self.opaque(from),
            _ => from.deserialize_string(Leaf(self)),
        }
    }

    /// Go's `string`: a number or a `bool` as text, or as itself.
    #[inline(never)]
    fn quoted<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(Leaf(self))
    }

    /// Builds the value by its own `Deserialize`.
    #[inline(never)]
    pub(super) fn opaque<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let value = self.own(from)?;
        self.finish(Ok(value))
    }

    pub(super) fn own<'de, D: Deserializer<'de>>(
        &mut self,
        from: D,
    ) -> Result<Owned<'static>, D::Error> {
        let (ty, mut track) = (self.builder.ty(), serde_path_to_error::Track::new());
        let from = serde_path_to_error::Deserializer::new(from, &mut track);
        let loaded =
            self.builder.own_deserialize(&mut <dyn erased_serde::Deserializer>::erase(from));
        match loaded {
            Some(Ok(value)) => Ok(value),
            Some(Err(error)) => {
                self.blame_input(&track.path(), &error);
                Err(self.fail(""))
            }
            None => Err(self.fail(format_args!(
                "`{ty}` neither reflects nor has `Deserialize`; tag its field `-`"
            ))),
        }
    }
}

struct Leaf<'l, 'a, 'c>(&'l mut Load<'a, 'c>);

impl Leaf<'_, '_, '_> {
    #[inline]
    fn kind(&self) -> Kind {
        self.0.builder.ty().kind()
    }

    #[inline]
    fn integer<E: DeError>(
        self,
        number: Integer,
        as_float: impl FnOnce() -> (f32, f64),
    ) -> Result<(), E> {
        match self.kind() {
            _ if self.0.to.as_mut().is_some_and(|to| to.put_integer(number)) => Ok(()),
            Kind::F32 => self.put(as_float().0),
            Kind::F64 => self.put(as_float().1),
            _ => self.unplaced_integer(number),
        }
    }

    /// One that is merged, or that does not fit.
    #[inline(never)]
    fn unplaced_integer<E: DeError>(self, number: Integer) -> Result<(), E> {
        if self.kind().is_int() || self.kind().is_uint() {
            return self.0.finish(self.0.builder.integer(LOAD, number));
        }
        Err(E::invalid_type(Unexpected::Other(&alloc::format!("integer `{number}`")), &self))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put<T: 'static, E: DeError>(self, value: T) -> Result<(), E> {
        let unplaced = match &mut self.0.to {
            Some(to) => to.put_value(value),
            None => Err(value),
        };
        unplaced.or_else(|value| self.0.finish(self.0.builder.from_value(value)))
    }

    #[inline]
    fn exactly<T: 'static, E: DeError>(
        self,
        kind: Kind,
        value: T,
        found: Unexpected<'_>,
    ) -> Result<(), E> {
        if self.kind() == kind { self.put(value) } else { Err(E::invalid_type(found, &self)) }
    }
}

macro_rules! integers {
    ($($visit:ident $ty:ty as $wide:ident),*) => {$(
        #[inline]
        fn $visit<E: DeError>(self, number: $ty) -> Result<(), E> {
            self.integer(Integer::$wide(number.into()), || (number as f32, number as f64))
        }
    )*};
}

impl Visitor<'_> for Leaf<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind().is_scalar() {
            write!(f, "{}", self.0.builder.ty())
        } else {
            f.write_str("a string")
        }
    }

    integers!(visit_i64 i64 as Signed, visit_u64 u64 as Unsigned, visit_i128 i128 as Signed, visit_u128 u128 as Unsigned);

    #[inline]
    fn visit_bool<E: DeError>(self, value: bool) -> Result<(), E> {
        self.exactly(Kind::Bool, value, Unexpected::Bool(value))
    }

    #[inline]
    fn visit_f64<E: DeError>(self, number: f64) -> Result<(), E> {
        match self.0.builder.ty().overflow_float(number) {
            Ok(true) => Err(self.0.fail("the number does not fit f32")),
            Ok(false) if self.kind() == Kind::F32 => self.put(number as f32),
            _ => self.exactly(Kind::F64, number, Unexpected::Float(number)),
        }
    }

    #[inline]
    fn visit_str<E: DeError>(self, text: &str) -> Result<(), E> {
        if self.kind() == Kind::String && self.0.builder.ty().is_sized() {
            return self.put(alloc::string::String::from(text));
        } else if !self.kind().is_scalar() {
            return self.0.finish(self.0.builder.text(LOAD, text));
        } else if self.0.loader.reads_text && self.kind() != Kind::Char {
            return self.0.finish(self.0.builder.parse(text));
        }
        match text.parse::<char>() {
            Ok(only) => self.exactly(Kind::Char, only, Unexpected::Str(text)),
            Err(_) => Err(E::invalid_type(Unexpected::Str(text), &self)),
        }
    }

    fn visit_bytes<E: DeError>(self, bytes: &[u8]) -> Result<(), E> {
        match str::from_utf8(bytes) {
            Ok(text) => self.visit_str(text),
            Err(_) => Err(E::invalid_value(Unexpected::Bytes(bytes), &self)),
        }
    }
}
