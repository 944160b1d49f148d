//! Telling a `Deserialize` that serde's derive wrote from one that may check or convert its input.

use core::any::{TypeId, type_name};
use core::cell::Cell;

use serde::de::value::Error;
use serde::de::{Deserialize, Deserializer, Error as _, Visitor};

/// The derive hands the input straight to a `__Visitor` that makes the type itself. Were that name to
/// change, every impl would count as hand-written, which is the safe side.
pub(super) fn is_derived<T: Deserialize<'static>>() -> bool {
    let asked = Cell::new(None);
    drop(T::deserialize(Spy(&asked)));
    asked
        .get()
        .is_some_and(|(made, visitor)| made == typeid::of::<T>() && visitor.contains("::__Visitor"))
}

/// Notes what its first visitor makes, and that visitor's name.
struct Spy<'s>(&'s Cell<Option<(TypeId, &'static str)>>);

impl<'de> Deserializer<'de> for Spy<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        self.0.set(Some((typeid::of::<V::Value>(), type_name::<V>())));
        Err(Error::custom(""))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
