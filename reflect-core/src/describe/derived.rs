//! Distinguishes a derived `Deserialize` from a hand-written one, which may validate or convert its
//! input.
//!
//! The only evidence is the type name of the impl's visitor. If serde changed that name, every impl
//! would count as hand-written, which is the safe default.

use alloc::string::ToString;
use core::any::type_name;
use core::cell::Cell;

use serde::de::value::Error;
use serde::de::{Deserialize, Deserializer, Error as _, Visitor};

use crate::table::Derivation;

/// Classifies `T`'s impl by running it on a deserializer that fails at once, so no value is built.
pub(super) fn derivation<T: Deserialize<'static>>() -> Derivation {
    let visitor = Cell::new("");
    drop(T::deserialize(Spy(&visitor)));
    match of_names(type_name::<T>(), visitor.get()) {
        Derivation::Untagged if !is_untagged_itself::<T>() => Derivation::Unknown,
        found => found,
    }
}

/// Whether `T` itself is the untagged enum, and does not just deserialize another one and validate
/// it. This passes bytes that are not text, which no variant should accept, and checks that the
/// error names `T`.
fn is_untagged_itself<T: Deserialize<'static>>() -> bool {
    let name = type_name::<T>().split('<').next().and_then(|path| path.rsplit("::").next());
    let loaded = T::deserialize(serde::de::value::BytesDeserializer::<Error>::new(&[0xff]));
    loaded
        .is_err_and(|error| error.to_string().rsplit_once("untagged enum ").map(|it| it.1) == name)
}

/// Classifies an impl by the names of the type and its visitor.
///
/// serde's derive declares its visitor in `_::<impl Deserialize for T>::deserialize`, whereas the
/// visitor of a `remote` helper is in an inherent impl of the helper. An internally tagged enum
/// first uses one of serde's own visitors, whose type argument is declared in the derived impl.
fn of_names(ty: &str, visitor: &str) -> Derivation {
    fn base(name: &str) -> Option<&str> {
        name.split(['<', '>']).next()
    }
    let is_own = |(outer, inner): (&str, &str)| {
        let items = [">::deserialize::__Visitor", ">::deserialize::__Field"];
        let subject =
            inner.strip_prefix("serde").and_then(|rest| Some(rest.split_once(" for ")?.1));
        outer.ends_with("::_::")
            && !inner.contains("<impl ")
            && subject.is_some_and(|rest| {
                base(rest) == base(ty) && items.iter().any(|it| rest.contains(it))
            })
    };
    match visitor.split_once("<impl ").is_some_and(is_own) {
        true => Derivation::Derived,
        false if visitor.starts_with("serde") && visitor.contains("::ContentVisitor") => {
            Derivation::Untagged
        }
        false => Derivation::Unknown,
    }
}

/// A deserializer that records the type name of the visitor that it receives, and then fails.
struct Spy<'s>(&'s Cell<&'static str>);

impl<'de> Deserializer<'de> for Spy<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        self.0.set(type_name::<V>());
        Err(Error::custom(""))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
