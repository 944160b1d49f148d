//! The object-safe serializer, [`Output`]. [`Sink`] turns an `Output` into a serde `Serializer`,
//! and [`ToFormat`] forwards the tokens of an `Output` to a format's `Serializer`.

use core::any::TypeId;

use serde::ser::{
    Error as _, SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant,
    SerializeTuple, SerializeTupleStruct, SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::{Atom, Failure, Outcome, with_atoms};

/// The name of an enum, and the index and the name of a variant.
pub type Case = (&'static str, u32, &'static str);

/// The kind of compound value that a [`Token::Begin`] starts.
#[derive(Clone, Copy)]
pub enum Group {
    Seq,
    Tuple,
    TupleStruct(&'static str),
    TupleVariant(Case),
    Map,
    Struct(&'static str),
    StructVariant(Case),
}

/// One call to a `Serializer`, or to a compound serializer such as `SerializeSeq`, with its
/// arguments.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    Atom(Atom),
    Text(&'a str),
    Bytes(&'a [u8]),
    None,
    Unit,
    UnitStruct(&'static str),
    UnitVariant(Case),
    Some(Part<'a>),
    Newtype(&'static str, Part<'a>),
    NewtypeVariant(Case, Part<'a>),
    Begin(Group, Option<usize>),
    Element(Part<'a>),
    Field(&'static str, Part<'a>),
    Key(Part<'a>),
    Value(Part<'a>),
    Entry(Part<'a>, Part<'a>),
    End,
}

/// Receives one value, either as a single token or as the tokens from `Begin` to `End`.
pub trait Output {
    fn write(&mut self, token: &Token<'_>) -> Outcome;
    fn is_human_readable(&self) -> bool;
}

/// The object-safe counterpart of `Serialize`.
pub trait WriteTo {
    fn write_to(&self, to: &mut dyn Output) -> Outcome;

    /// Returns the address and the type of the value, if a `Serialize` impl passed it to a
    /// [`Sink`].
    fn origin(&self) -> Option<(usize, TypeId)> {
        None
    }

    /// Returns the name of the value's type, under the same condition as [`origin`](Self::origin).
    fn type_name(&self) -> &'static str {
        ""
    }
}

pub type Part<'a> = &'a dyn WriteTo;

impl<T: Serialize + ?Sized> WriteTo for &T {
    fn write_to(&self, to: &mut dyn Output) -> Outcome {
        T::serialize(self, Sink(to))
    }

    fn origin(&self) -> Option<(usize, TypeId)> {
        Some((core::ptr::from_ref::<T>(self).addr(), typeid::of::<T>()))
    }

    fn type_name(&self) -> &'static str {
        core::any::type_name::<T>()
    }
}

/// Implements `Serializer` on top of an [`Output`].
pub struct Sink<'a>(pub &'a mut dyn Output);

macro_rules! tokens {
    ($($method:ident $(<$part:ident>)? ($($argument:ident: $ty:ty),*) $token:expr;)*) => {$(
        #[inline]
        fn $method $(<$part: Serialize + ?Sized>)? (self, $($argument: $ty),*) -> Outcome {
            self.0.write(&$token)
        }
    )*};
    ($($name:ident $ty:ty, $visit:ident $deserialize:ident $serialize:ident;)*) => {
        tokens!($($serialize(value: $ty) Token::Atom(Atom::$name(value));)*);
    };
}

macro_rules! groups {
    ($($group:ident $method:ident($($argument:ident: $ty:ty),*) $kind:expr, $len:expr;)*) => {$(
        type $group = Self;

        #[inline]
        fn $method(self, $($argument: $ty),*) -> Outcome<Self> {
            self.0.write(&Token::Begin($kind, $len))?;
            Ok(self)
        }
    )*};
}

type Name = &'static str;

impl Serializer for Sink<'_> {
    type Ok = ();
    type Error = Failure;

    with_atoms!(tokens);
    tokens! {
        serialize_str(text: &str) Token::Text(text);
        serialize_bytes(bytes: &[u8]) Token::Bytes(bytes);
        serialize_none() Token::None;
        serialize_unit() Token::Unit;
        serialize_unit_struct(name: Name) Token::UnitStruct(name);
        serialize_unit_variant(owner: Name, index: u32, name: Name) Token::UnitVariant((owner, index, name));
        serialize_some<T>(part: &T) Token::Some(&part);
        serialize_newtype_struct<T>(name: Name, part: &T) Token::Newtype(name, &part);
        serialize_newtype_variant<T>(owner: Name, index: u32, name: Name, part: &T)
            Token::NewtypeVariant((owner, index, name), &part);
    }
    groups! {
        SerializeSeq serialize_seq(len: Option<usize>) Group::Seq, len;
        SerializeTuple serialize_tuple(len: usize) Group::Tuple, Some(len);
        SerializeTupleStruct serialize_tuple_struct(name: Name, len: usize) Group::TupleStruct(name), Some(len);
        SerializeTupleVariant serialize_tuple_variant(owner: Name, index: u32, name: Name, len: usize)
            Group::TupleVariant((owner, index, name)), Some(len);
        SerializeMap serialize_map(len: Option<usize>) Group::Map, len;
        SerializeStruct serialize_struct(name: Name, len: usize) Group::Struct(name), Some(len);
        SerializeStructVariant serialize_struct_variant(owner: Name, index: u32, name: Name, len: usize)
            Group::StructVariant((owner, index, name)), Some(len);
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }
}

macro_rules! parts {
    ($($group:ident { $($method:ident<$($part:ident),*>($($argument:ident: $ty:ty),*) $token:expr;)* })*) => {$(
        impl $group for Sink<'_> {
            type Ok = ();
            type Error = Failure;

            $(#[inline]
            fn $method<$($part: Serialize + ?Sized),*>(&mut self, $($argument: $ty),*) -> Outcome {
                self.0.write(&$token)
            })*

            #[inline]
            fn end(self) -> Outcome {
                self.0.write(&Token::End)
            }
        }
    )*};
}
parts! {
    SerializeSeq { serialize_element<T>(part: &T) Token::Element(&part); }
    SerializeTuple { serialize_element<T>(part: &T) Token::Element(&part); }
    SerializeTupleStruct { serialize_field<T>(part: &T) Token::Element(&part); }
    SerializeTupleVariant { serialize_field<T>(part: &T) Token::Element(&part); }
    SerializeStruct { serialize_field<T>(name: Name, part: &T) Token::Field(name, &part); }
    SerializeStructVariant { serialize_field<T>(name: Name, part: &T) Token::Field(name, &part); }
    SerializeMap {
        serialize_key<T>(key: &T) Token::Key(&key);
        serialize_value<T>(value: &T) Token::Value(&value);
        serialize_entry<K, V>(key: &K, value: &V) Token::Entry(&key, &value);
    }
}

/// Implements `Serialize` on top of a [`WriteTo`].
pub(crate) struct ToFormat<'a>(pub Part<'a>);

impl Serialize for ToFormat<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // Wrapping a `Sink` would add an adapter at each level of nesting. Every token would pass
        // through all of them, so time and stack would grow with the square of the depth.
        let to = match crate::ptr::write_if_sink(self.0, to) {
            Ok(written) => return written,
            Err(other) => other,
        };
        let mut output =
            Format { is_human_readable: to.is_human_readable(), state: State::Ready(to) };
        match (self.0.write_to(&mut output), output.state) {
            (_, State::Failed(error)) => Err(error),
            (Ok(()), State::Done(done)) => Ok(done),
            (Ok(()), _) => Err(S::Error::custom("a `Serialize` impl wrote no value")),
            (Err(failure), _) => Err(S::Error::custom(failure)),
        }
    }
}

/// Implements [`Output`] on top of a format's `Serializer`.
struct Format<S: Serializer> {
    state: State<S>,
    is_human_readable: bool,
}

enum State<S: Serializer> {
    Ready(S),
    Seq(S::SerializeSeq),
    Tuple(S::SerializeTuple),
    TupleStruct(S::SerializeTupleStruct),
    TupleVariant(S::SerializeTupleVariant),
    Map(S::SerializeMap),
    Struct(S::SerializeStruct),
    StructVariant(S::SerializeStructVariant),
    Done(S::Ok),
    Failed(S::Error),
    Busy,
}

impl<S: Serializer> Format<S> {
    /// Handles a token that starts a compound value, ends one, or is a complete value.
    #[inline]
    fn advance(&mut self, token: &Token<'_>) -> Result<(), S::Error> {
        let done = match (core::mem::replace(&mut self.state, State::Busy), *token) {
            (State::Ready(to), Token::Begin(group, len)) => {
                let count = len.unwrap_or(0);
                self.state = match group {
                    Group::Seq => State::Seq(to.serialize_seq(len)?),
                    Group::Tuple => State::Tuple(to.serialize_tuple(count)?),
                    Group::TupleStruct(name) => {
                        State::TupleStruct(to.serialize_tuple_struct(name, count)?)
                    }
                    Group::TupleVariant((owner, index, name)) => {
                        State::TupleVariant(to.serialize_tuple_variant(owner, index, name, count)?)
                    }
                    Group::Map => State::Map(to.serialize_map(len)?),
                    Group::Struct(name) => State::Struct(to.serialize_struct(name, count)?),
                    Group::StructVariant((owner, index, name)) => State::StructVariant(
                        to.serialize_struct_variant(owner, index, name, count)?,
                    ),
                };
                return Ok(());
            }
            (State::Ready(to), Token::Atom(atom)) => atom.serialize(to),
            (State::Ready(to), Token::Text(text)) => to.serialize_str(text),
            (State::Ready(to), Token::Bytes(bytes)) => to.serialize_bytes(bytes),
            (State::Ready(to), Token::None) => to.serialize_none(),
            (State::Ready(to), Token::Unit) => to.serialize_unit(),
            (State::Ready(to), Token::UnitStruct(name)) => to.serialize_unit_struct(name),
            (State::Ready(to), Token::UnitVariant((owner, index, name))) => {
                to.serialize_unit_variant(owner, index, name)
            }
            (State::Ready(to), Token::Some(part)) => to.serialize_some(&ToFormat(part)),
            (State::Ready(to), Token::Newtype(name, part)) => {
                to.serialize_newtype_struct(name, &ToFormat(part))
            }
            (State::Ready(to), Token::NewtypeVariant((owner, index, name), part)) => {
                to.serialize_newtype_variant(owner, index, name, &ToFormat(part))
            }
            (State::Seq(to), Token::End) => to.end(),
            (State::Tuple(to), Token::End) => to.end(),
            (State::TupleStruct(to), Token::End) => to.end(),
            (State::TupleVariant(to), Token::End) => to.end(),
            (State::Map(to), Token::End) => to.end(),
            (State::Struct(to), Token::End) => to.end(),
            (State::StructVariant(to), Token::End) => to.end(),
            (State::Failed(error), _) => Err(error),
            _ => Err(S::Error::custom("a `Serialize` impl wrote out of order")),
        };
        self.state = State::Done(done?);
        Ok(())
    }
}

impl<S: Serializer> Output for Format<S> {
    fn write(&mut self, token: &Token<'_>) -> Outcome {
        let written = match (&mut self.state, token) {
            (State::Struct(to), &Token::Field(name, part)) => {
                to.serialize_field(name, &ToFormat(part))
            }
            (State::StructVariant(to), &Token::Field(name, part)) => {
                to.serialize_field(name, &ToFormat(part))
            }
            (State::Seq(to), &Token::Element(part)) => to.serialize_element(&ToFormat(part)),
            (State::Tuple(to), &Token::Element(part)) => to.serialize_element(&ToFormat(part)),
            (State::TupleStruct(to), &Token::Element(part)) => to.serialize_field(&ToFormat(part)),
            (State::TupleVariant(to), &Token::Element(part)) => to.serialize_field(&ToFormat(part)),
            (State::Map(to), &Token::Key(key)) => to.serialize_key(&ToFormat(key)),
            (State::Map(to), &Token::Value(value)) => to.serialize_value(&ToFormat(value)),
            (State::Map(to), &Token::Entry(key, value)) => {
                to.serialize_entry(&ToFormat(key), &ToFormat(value))
            }
            _ => self.advance(token),
        };
        written.map_err(|error| {
            let failure = Failure::foreign(&error);
            self.state = State::Failed(error);
            failure
        })
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}
