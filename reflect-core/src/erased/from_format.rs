//! Implements [`Input`] on top of a format's `Deserializer`.
//!
//! A format's error type cannot carry a [`Failure`]. Each adapter therefore stores the failure in a
//! local variable, returns an empty placeholder error to the format, and retrieves the failure when
//! the format returns.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as DeError, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::{
    Atom, AtomKind, Event, Failure, Hint, Input, Items, Outcome, Receiver, Then, with_atoms,
};

/// Observes everything that is read from a format, and can stop the read by returning an error.
pub(crate) trait Watch {
    /// The state that is saved while one list, map or enum is open.
    type Frame;

    /// Called before a value is skipped with `deserialize_ignored_any`.
    fn ignore(&mut self) -> Outcome;
    /// Called for each value that has no parts, such as a number or a string.
    fn leaf(&mut self, event: &Event<'_, '_>);
    /// Called at the start of a list, a map or an enum. `has_keys` is false only for a list.
    fn open(&mut self, hint: &Hint, has_keys: bool) -> Outcome<Self::Frame>;
    /// Called before each element or key. It is also called before each map value, with `is_value`
    /// set.
    fn before(&mut self, frame: &mut Self::Frame, is_value: bool);
    /// Called when reading an element, a key or a value fails, to add a step to the failure's path.
    fn failed(&mut self, frame: &Self::Frame, is_value: bool, failure: Failure) -> Failure;
    fn close(&mut self, frame: Self::Frame);
}

/// Watches nothing.
impl Watch for () {
    type Frame = ();

    fn ignore(&mut self) -> Outcome {
        Ok(())
    }

    fn leaf(&mut self, _: &Event<'_, '_>) {}

    fn open(&mut self, _: &Hint, _: bool) -> Outcome {
        Ok(())
    }

    fn before(&mut self, (): &mut (), _: bool) {}

    fn failed(&mut self, (): &(), _: bool, failure: Failure) -> Failure {
        failure
    }

    fn close(&mut self, (): ()) {}
}

pub(crate) struct FromFormat<'w, D, W> {
    from: Option<D>,
    watch: &'w mut W,
    is_human_readable: bool,
}

impl<'w, 'de, D: Deserializer<'de>, W> FromFormat<'w, D, W> {
    #[inline]
    pub fn new(from: D, watch: &'w mut W) -> Self {
        FromFormat { is_human_readable: from.is_human_readable(), from: Some(from), watch }
    }
}

/// Calls into the format. `run` receives the variable in which callbacks store their failure.
#[inline(always)]
fn call<T, E: DeError>(run: impl FnOnce(&mut Option<Failure>) -> Result<T, E>) -> Outcome<T> {
    let mut failure = None;
    run(&mut failure).map_err(|error| Failure::of_format(&error, failure))
}

/// Stores a failure in `kept`, and returns a placeholder error of the format's type.
#[inline(always)]
fn keep<E: DeError>(outcome: Outcome, kept: &mut Option<Failure>) -> Result<(), E> {
    outcome.map_err(|failure| {
        *kept = Some(failure);
        E::custom("")
    })
}

impl<'de, D: Deserializer<'de>, W: Watch> Input<'de> for FromFormat<'_, D, W> {
    fn read(&mut self, hint: Hint, to: &mut dyn Receiver<'de>) -> Outcome {
        let from = self.from.take().expect("a value is read once");
        if let Hint::Ignored = hint {
            self.watch.ignore()?;
        }
        call(|failure| {
            let relay = Relay {
                to,
                hint: &hint,
                watch: self.watch,
                failure,
                is_human_readable: self.is_human_readable,
            };
            macro_rules! ask {
                ($($name:ident $ty:ty, $visit:ident $deserialize:ident $serialize:ident;)*) => {
                    match hint {
                        $(Hint::Atom(AtomKind::$name) => from.$deserialize(relay),)*
                        Hint::Any => from.deserialize_any(relay),
                        Hint::Str => from.deserialize_str(relay),
                        Hint::String => from.deserialize_string(relay),
                        Hint::Bytes => from.deserialize_bytes(relay),
                        Hint::ByteBuf => from.deserialize_byte_buf(relay),
                        Hint::Option => from.deserialize_option(relay),
                        Hint::Unit => from.deserialize_unit(relay),
                        Hint::UnitStruct(name) => from.deserialize_unit_struct(name, relay),
                        Hint::Newtype(name) => from.deserialize_newtype_struct(name, relay),
                        Hint::Seq => from.deserialize_seq(relay),
                        Hint::Tuple(len) => from.deserialize_tuple(len, relay),
                        Hint::TupleStruct(name, len) => from.deserialize_tuple_struct(name, len, relay),
                        Hint::Map => from.deserialize_map(relay),
                        Hint::Struct(name, keys) => from.deserialize_struct(name, keys, relay),
                        Hint::Enum(name, variants) => from.deserialize_enum(name, variants, relay),
                        Hint::Identifier => from.deserialize_identifier(relay),
                        Hint::Ignored => from.deserialize_ignored_any(relay),
                    }
                };
            }
            with_atoms!(ask)
        })
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

/// Implements `Visitor` by forwarding each call to a [`Receiver`].
struct Relay<'r, 'de, W> {
    to: &'r mut dyn Receiver<'de>,
    hint: &'r Hint,
    watch: &'r mut W,
    failure: &'r mut Option<Failure>,
    is_human_readable: bool,
}

impl<'de, W: Watch> Relay<'_, 'de, W> {
    #[inline(always)]
    fn leaf<E: DeError>(self, event: Event<'_, 'de>) -> Result<(), E> {
        self.watch.leaf(&event);
        keep(self.to.receive(event), self.failure)
    }

    #[inline(always)]
    fn group<P: Parts<'de>, E: DeError>(
        self,
        parts: P,
        event: for<'a> fn(&'a mut (dyn Items<'de> + 'a)) -> Event<'a, 'de>,
    ) -> Result<(), E> {
        let outcome = self.watch.open(self.hint, P::HAS_KEYS).and_then(|frame| {
            let mut items = Watched { parts, watch: self.watch, frame };
            let outcome = self.to.receive(event(&mut items));
            items.watch.close(items.frame);
            outcome
        });
        keep(outcome, self.failure)
    }
}

macro_rules! leaves {
    ($($visit:ident($($value:ident: $ty:ty)?) $event:expr;)*) => {$(
        #[inline]
        fn $visit<E: DeError>(self, $($value: $ty)?) -> Result<(), E> {
            self.leaf($event)
        }
    )*};
    ($($name:ident $ty:ty, $visit:ident $deserialize:ident $serialize:ident;)*) => {
        leaves!($($visit(value: $ty) Event::Atom(Atom::$name(value));)*);
    };
}

impl<'de, W: Watch> Visitor<'de> for Relay<'_, 'de, W> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to.expecting(f)
    }

    with_atoms!(leaves);
    leaves! {
        visit_str(text: &str) Event::Str(text);
        visit_borrowed_str(text: &'de str) Event::BorrowedStr(text);
        visit_string(text: String) Event::String(text);
        visit_bytes(bytes: &[u8]) Event::Bytes(bytes);
        visit_borrowed_bytes(bytes: &'de [u8]) Event::BorrowedBytes(bytes);
        visit_byte_buf(bytes: Vec<u8>) Event::ByteBuf(bytes);
        visit_none() Event::None;
        visit_unit() Event::Unit;
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        keep(self.to.receive(Event::Some(&mut FromFormat::new(from, self.watch))), self.failure)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        keep(self.to.receive(Event::Newtype(&mut FromFormat::new(from, self.watch))), self.failure)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, from: A) -> Result<(), A::Error> {
        self.group(Elements(from), |items| Event::Seq(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, from: A) -> Result<(), A::Error> {
        self.group(Entries(from), |items| Event::Map(items))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, from: A) -> Result<(), A::Error> {
        let is_human_readable = self.is_human_readable;
        self.group(Variant { name: Some(from), content: None, is_human_readable }, |items| {
            Event::Enum(items)
        })
    }
}

/// A callback that reads the next element, key or map value from a format.
trait Next<'de> {
    fn run<D: Deserializer<'de>, W: Watch>(self, input: &mut FromFormat<'_, D, W>) -> Outcome;
}

impl<'de> Next<'de> for Then<'_, 'de> {
    #[inline(always)]
    fn run<D: Deserializer<'de>, W: Watch>(self, input: &mut FromFormat<'_, D, W>) -> Outcome {
        self(input)
    }
}

impl<'de> Next<'de> for (Hint, &mut dyn Receiver<'de>) {
    #[inline(always)]
    fn run<D: Deserializer<'de>, W: Watch>(self, input: &mut FromFormat<'_, D, W>) -> Outcome {
        input.read(self.0, self.1)
    }
}

struct Seed<'s, N, W>(N, &'s mut W, &'s mut Option<Failure>);

impl<'de, N: Next<'de>, W: Watch> DeserializeSeed<'de> for Seed<'_, N, W> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        keep(self.0.run(&mut FromFormat::new(from, self.1)), self.2)
    }
}

/// A common interface to a format's `SeqAccess`, `MapAccess` and `EnumAccess`.
trait Parts<'de> {
    const HAS_KEYS: bool = true;

    fn next<W: Watch>(&mut self, then: impl Next<'de>, watch: &mut W) -> Outcome<bool>;
    fn value<W: Watch>(&mut self, then: Then<'_, 'de>, watch: &mut W) -> Outcome;

    fn size_hint(&self) -> Option<usize> {
        None
    }
}

struct Watched<'w, P, W: Watch> {
    parts: P,
    watch: &'w mut W,
    frame: W::Frame,
}

impl<'de, P: Parts<'de>, W: Watch> Items<'de> for Watched<'_, P, W> {
    fn next(&mut self, then: Then<'_, 'de>) -> Outcome<bool> {
        self.watch.before(&mut self.frame, false);
        self.parts.next(then, self.watch).map_err(|it| self.watch.failed(&self.frame, false, it))
    }

    fn value(&mut self, then: Then<'_, 'de>) -> Outcome {
        self.watch.before(&mut self.frame, true);
        self.parts.value(then, self.watch).map_err(|it| self.watch.failed(&self.frame, true, it))
    }

    fn read_next(&mut self, hint: Hint, to: &mut dyn Receiver<'de>) -> Outcome<bool> {
        self.watch.before(&mut self.frame, false);
        self.parts
            .next((hint, to), self.watch)
            .map_err(|it| self.watch.failed(&self.frame, false, it))
    }

    fn size_hint(&self) -> Option<usize> {
        self.parts.size_hint()
    }
}

struct Elements<A>(A);

impl<'de, A: SeqAccess<'de>> Parts<'de> for Elements<A> {
    const HAS_KEYS: bool = false;

    #[inline]
    fn next<W: Watch>(&mut self, then: impl Next<'de>, watch: &mut W) -> Outcome<bool> {
        call(|failure| self.0.next_element_seed(Seed(then, watch, failure)))
            .map(|read| read.is_some())
    }

    fn value<W: Watch>(&mut self, _: Then<'_, 'de>, _: &mut W) -> Outcome {
        unreachable!("a list has no keys")
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

struct Entries<A>(A);

impl<'de, A: MapAccess<'de>> Parts<'de> for Entries<A> {
    #[inline]
    fn next<W: Watch>(&mut self, then: impl Next<'de>, watch: &mut W) -> Outcome<bool> {
        call(|failure| self.0.next_key_seed(Seed(then, watch, failure))).map(|read| read.is_some())
    }

    #[inline]
    fn value<W: Watch>(&mut self, then: Then<'_, 'de>, watch: &mut W) -> Outcome {
        call(|failure| self.0.next_value_seed(Seed(then, watch, failure)))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

struct Variant<A, V> {
    name: Option<A>,
    content: Option<V>,
    is_human_readable: bool,
}

impl<'de, A: EnumAccess<'de>> Parts<'de> for Variant<A, A::Variant> {
    fn next<W: Watch>(&mut self, then: impl Next<'de>, watch: &mut W) -> Outcome<bool> {
        let Some(name) = self.name.take() else { return Ok(false) };
        self.content = Some(call(|failure| name.variant_seed(Seed(then, watch, failure)))?.1);
        Ok(true)
    }

    fn value<W: Watch>(&mut self, then: Then<'_, 'de>, watch: &mut W) -> Outcome {
        let is_human_readable = self.is_human_readable;
        then(&mut VariantContent(FromFormat {
            from: self.content.take(),
            watch,
            is_human_readable,
        }))
    }
}

struct VariantContent<'w, V, W>(FromFormat<'w, V, W>);

impl<'de, V: VariantAccess<'de>, W: Watch> Input<'de> for VariantContent<'_, V, W> {
    fn read(&mut self, hint: Hint, to: &mut dyn Receiver<'de>) -> Outcome {
        let FromFormat { ref mut from, ref mut watch, is_human_readable } = self.0;
        let (from, watch) = (from.take().expect("the name is read first"), &mut **watch);
        call(|failure| {
            let relay = Relay { to, hint: &hint, watch, failure, is_human_readable };
            match hint {
                Hint::Unit => from.unit_variant().and_then(|()| relay.visit_unit()),
                Hint::Tuple(len) => from.tuple_variant(len, relay),
                Hint::Struct(_, keys) => from.struct_variant(keys, relay),
                _ => from.newtype_variant_seed(relay),
            }
        })
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable
    }
}

/// Reads the content of a newtype variant, and passes it on as an `Event::Newtype`.
impl<'de, W: Watch> DeserializeSeed<'de> for Relay<'_, 'de, W> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.visit_newtype_struct(from)
    }
}
