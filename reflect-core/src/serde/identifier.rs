//! Reading the name of a field or a variant, which a format may give as a number.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as DeError, Visitor};

use super::plan::Names;

/// An error whose cause the loader has already kept.
pub(super) type Failed = serde::de::value::Error;

#[derive(Clone, Copy)]
pub(super) enum Name<'n> {
    Text(&'n str),
    Number(usize),
}

impl<'n> Name<'n> {
    #[inline]
    pub fn text(self, names: &Names) -> Cow<'n, str> {
        match self {
            Name::Text(text) => text.into(),
            Name::Number(number) => names
                .all
                .get(number)
                .map_or_else(|| format!("#{number}").into(), |&name| name.into()),
        }
    }
}

/// Reads a field's or a variant's name, or its number, and hands that on.
pub(super) struct Identifier<F> {
    /// Whether a number is a map's key, and so stands for its digits.
    pub is_text: bool,
    pub then: F,
}

impl<'de, T, F: FnOnce(Name<'_>) -> Result<T, Failed>> DeserializeSeed<'de> for Identifier<F> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl<T, F: FnOnce(Name<'_>) -> Result<T, Failed>> Visitor<'_> for Identifier<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline]
    fn visit_str<E: DeError>(self, name: &str) -> Result<T, E> {
        (self.then)(Name::Text(name)).map_err(E::custom)
    }

    fn visit_bytes<E: DeError>(self, name: &[u8]) -> Result<T, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }

    fn visit_u64<E: DeError>(self, number: u64) -> Result<T, E> {
        match usize::try_from(number) {
            Ok(number) if !self.is_text => (self.then)(Name::Number(number)).map_err(E::custom),
            _ => self.visit_str(&format!("{number}")),
        }
    }
}
