//! The object-safe deserializer, [`Input`], and [`Source`], which turns it into a serde
//! `Deserializer`.
//!
//! The caller passes a [`Hint`] that says what it expects. The input then calls a [`Receiver`] with
//! an [`Event`] that contains what it found.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor,
};

use super::{Atom, AtomKind, Failure, Outcome, with_atoms};

/// One `deserialize_*` method of a `Deserializer`, with its arguments.
#[derive(Clone, Copy)]
pub enum Hint {
    Any,
    Atom(AtomKind),
    Str,
    String,
    Bytes,
    ByteBuf,
    Option,
    Unit,
    UnitStruct(&'static str),
    Newtype(&'static str),
    Seq,
    Tuple(usize),
    TupleStruct(&'static str, usize),
    Map,
    Struct(&'static str, &'static [&'static str]),
    Enum(&'static str, &'static [&'static str]),
    Identifier,
    Ignored,
}

/// One `visit_*` method of a `Visitor`, with its argument.
pub enum Event<'a, 'de> {
    Atom(Atom),
    Str(&'a str),
    BorrowedStr(&'de str),
    String(String),
    Bytes(&'a [u8]),
    BorrowedBytes(&'de [u8]),
    ByteBuf(Vec<u8>),
    None,
    Unit,
    Some(&'a mut dyn Input<'de>),
    Newtype(&'a mut dyn Input<'de>),
    Seq(&'a mut dyn Items<'de>),
    Map(&'a mut dyn Items<'de>),
    /// An enum, presented as one map entry from the variant's name to its content. Read the content
    /// with `Hint::Unit`, `Newtype`, `Tuple` or `Struct`, according to the kind of variant.
    Enum(&'a mut dyn Items<'de>),
}

/// The object-safe counterpart of `Deserializer`. It contains one value, which can be read once.
pub trait Input<'de> {
    fn read(&mut self, hint: Hint, to: &mut dyn Receiver<'de>) -> Outcome;
    fn is_human_readable(&self) -> bool;
}

/// The object-safe counterpart of `Visitor`. It stores its result instead of returning it.
pub trait Receiver<'de> {
    fn receive(&mut self, event: Event<'_, 'de>) -> Outcome;
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// A callback that reads one element, key or map value.
pub type Then<'t, 'de> = &'t mut dyn FnMut(&mut dyn Input<'de>) -> Outcome;

/// The elements of a list, or the entries of a map.
pub trait Items<'de> {
    /// Reads an element or a key. Returns false after the last.
    fn next(&mut self, then: Then<'_, 'de>) -> Outcome<bool>;
    /// Reads the value for the last key.
    fn value(&mut self, then: Then<'_, 'de>) -> Outcome;

    /// [`next`](Self::next) and [`Input::read`] in one call.
    fn read_next(&mut self, hint: Hint, to: &mut dyn Receiver<'de>) -> Outcome<bool> {
        self.next(&mut |input| input.read(hint, to))
    }

    fn size_hint(&self) -> Option<usize> {
        None
    }
}

impl Event<'_, '_> {
    #[inline]
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Event::Str(text) | Event::BorrowedStr(text) => Some(text),
            Event::String(text) => Some(text),
            Event::Bytes(bytes) | Event::BorrowedBytes(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// Returns the "invalid type" failure for this event.
    pub(crate) fn mismatch(&self, expected: &dyn Expected) -> Failure {
        let found = match self {
            Event::Atom(atom) => &alloc::format!("`{atom}`"),
            Event::None | Event::Unit => "null",
            Event::Seq(_) => "sequence",
            Event::Map(_) => "map",
            _ => self.text().map_or("another form of value", |_| "string"),
        };
        Failure::invalid_type(Unexpected::Other(found), expected)
    }
}

impl<'de> dyn Input<'de> + '_ {
    /// Calls [`Input::read`] with a closure as the receiver, and returns the closure's result.
    pub(crate) fn with<T>(
        &mut self,
        hint: Hint,
        expected: &dyn Expected,
        receive: impl FnOnce(Event<'_, 'de>) -> Outcome<T>,
    ) -> Outcome<T> {
        struct Closure<'e, F, T>(Option<F>, Option<T>, &'e dyn Expected);

        impl<'de, F: FnOnce(Event<'_, 'de>) -> Outcome<T>, T> Receiver<'de> for Closure<'_, F, T> {
            fn receive(&mut self, event: Event<'_, 'de>) -> Outcome {
                self.1 = Some(self.0.take().expect("a value is read once")(event)?);
                Ok(())
            }

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.2.fmt(f)
            }
        }

        let mut closure = Closure(Some(receive), None, expected);
        self.read(hint, &mut closure)?;
        closure.1.ok_or_else(nothing_read)
    }
}

impl<'de> dyn Items<'de> + '_ {
    /// Calls [`Items::next`] and returns the closure's result, or `None` after the last item.
    #[inline]
    pub(crate) fn next_with<T>(
        &mut self,
        then: impl FnOnce(&mut dyn Input<'de>) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        let (mut then, mut result) = (Some(then), None);
        self.next(&mut |input| {
            result = Some(then.take().expect("an item is read once")(input)?);
            Ok(())
        })?;
        Ok(result)
    }

    /// Calls [`Items::value`] and returns the closure's result.
    #[inline]
    pub(crate) fn value_with<T>(
        &mut self,
        then: impl FnOnce(&mut dyn Input<'de>) -> Outcome<T>,
    ) -> Outcome<T> {
        let (mut then, mut result) = (Some(then), None);
        self.value(&mut |input| {
            result = Some(then.take().expect("a value is read once")(input)?);
            Ok(())
        })?;
        result.ok_or_else(nothing_read)
    }
}

#[cold]
fn nothing_read() -> Failure {
    Failure::foreign(&"the format gave no value")
}

/// Implements `Deserializer` on top of an `Input`.
pub struct Source<'a, 'de>(pub &'a mut dyn Input<'de>);

/// Implements [`Receiver`] for a `Visitor`. It holds the visitor before the event and the result
/// after.
struct Visiting<V, T>(Option<V>, Option<T>);

impl<'de, V: Visitor<'de>> Receiver<'de> for Visiting<V, V::Value> {
    fn receive(&mut self, event: Event<'_, 'de>) -> Outcome {
        let visitor = self.0.take().expect("a value is read once");
        self.1 = Some(match event {
            Event::Atom(atom) => atom.visit(visitor),
            Event::Str(text) => visitor.visit_str(text),
            Event::BorrowedStr(text) => visitor.visit_borrowed_str(text),
            Event::String(text) => visitor.visit_string(text),
            Event::Bytes(bytes) => visitor.visit_bytes(bytes),
            Event::BorrowedBytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Event::ByteBuf(bytes) => visitor.visit_byte_buf(bytes),
            Event::None => visitor.visit_none(),
            Event::Unit => visitor.visit_unit(),
            Event::Some(input) => visitor.visit_some(Source(input)),
            Event::Newtype(input) => visitor.visit_newtype_struct(Source(input)),
            Event::Seq(items) => visitor.visit_seq(Access(items)),
            Event::Map(items) => visitor.visit_map(Access(items)),
            Event::Enum(items) => visitor.visit_enum(Access(items)),
        }?);
        Ok(())
    }

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |visitor| visitor.expecting(f))
    }
}

impl<'de> Source<'_, 'de> {
    #[inline]
    fn ask<V: Visitor<'de>>(self, hint: Hint, visitor: V) -> Outcome<V::Value> {
        let mut visiting = Visiting(Some(visitor), None);
        self.0.read(hint, &mut visiting)?;
        visiting.1.ok_or_else(nothing_read)
    }
}

macro_rules! hints {
    ($($method:ident($($argument:ident: $ty:ty),*) $hint:expr;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Outcome<V::Value> {
            self.ask($hint, visitor)
        }
    )*};
    ($($name:ident $ty:ty, $visit:ident $deserialize:ident $serialize:ident;)*) => {
        hints!($($deserialize() Hint::Atom(AtomKind::$name);)*);
    };
}

impl<'de> Deserializer<'de> for Source<'_, 'de> {
    type Error = Failure;

    with_atoms!(hints);
    hints! {
        deserialize_any() Hint::Any;
        deserialize_str() Hint::Str;
        deserialize_string() Hint::String;
        deserialize_bytes() Hint::Bytes;
        deserialize_byte_buf() Hint::ByteBuf;
        deserialize_option() Hint::Option;
        deserialize_unit() Hint::Unit;
        deserialize_unit_struct(name: &'static str) Hint::UnitStruct(name);
        deserialize_newtype_struct(name: &'static str) Hint::Newtype(name);
        deserialize_seq() Hint::Seq;
        deserialize_tuple(len: usize) Hint::Tuple(len);
        deserialize_tuple_struct(name: &'static str, len: usize) Hint::TupleStruct(name, len);
        deserialize_map() Hint::Map;
        deserialize_struct(name: &'static str, keys: &'static [&'static str]) Hint::Struct(name, keys);
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) Hint::Enum(name, variants);
        deserialize_identifier() Hint::Identifier;
        deserialize_ignored_any() Hint::Ignored;
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

/// Implements serde's `SeqAccess`, `MapAccess`, `EnumAccess` and `VariantAccess` on top of
/// [`Items`].
struct Access<'a, 'de>(&'a mut dyn Items<'de>);

impl<'de> SeqAccess<'de> for Access<'_, 'de> {
    type Error = Failure;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.0.next_with(|input| seed.deserialize(Source(input)))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

impl<'de> MapAccess<'de> for Access<'_, 'de> {
    type Error = Failure;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        self.0.value_with(|input| seed.deserialize(Source(input)))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

impl<'de> EnumAccess<'de> for Access<'_, 'de> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Outcome<(S::Value, Self)> {
        Ok((self.next_element_seed(seed)?.ok_or_else(nothing_read)?, self))
    }
}

impl<'de> VariantAccess<'de> for Access<'_, 'de> {
    type Error = Failure;

    fn unit_variant(self) -> Outcome {
        self.0.value_with(|input| serde::Deserialize::deserialize(Source(input)))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        self.0.value_with(|input| {
            input.with(Hint::Newtype(""), &"a value", |event| match event {
                Event::Newtype(content) => seed.deserialize(Source(content)),
                other => Err(other.mismatch(&"a value")),
            })
        })
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Outcome<V::Value> {
        self.0.value_with(|input| Source(input).ask(Hint::Tuple(len), visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        self.0.value_with(|input| Source(input).ask(Hint::Struct("", keys), visitor))
    }
}
