//! Serializes a reflected value.
//!
//! A [`Writer`] holds the state of one serialization, and a [`Node`] implements `Serialize` for one
//! value. This file handles scalars, containers, pointers and cells. `record.rs` handles structs
//! and enums by reflection, and `own.rs` calls a type's own `Serialize`. Where the output would
//! reveal a secret or load back as a different value, the writer returns an error.

mod capture;
mod hidden;
mod own;
mod record;
mod scope;

use core::cell::{Cell, RefCell};
use core::fmt::Display;

pub(super) use record::is_zero_by_default;
use serde::ser::{Error, SerializeMap, SerializeSeq, SerializeTuple};
use serde::{Serialize, Serializer};

use super::Choices;
use super::format::Format;
use super::wire::{Form, Layout, Method};
use crate::edit::{HeldCells, Waiter};
use crate::erased::{Failure, Outcome};
use crate::ptr::Ref;
use crate::table::{Shape, marks};
use crate::{ErrorKind, Kind, Scalar, Value, View};

const WRITE: crate::error::Op = &"serialize";

/// The top-level value with its codec. The `Writer` is created later, once the format is known.
pub(super) struct Root<'r, 'v>(pub Choices<'r>, pub Value<'v>);

impl Choices<'_> {
    pub(super) fn check_writable(&self, root: Value<'_>) -> Outcome {
        root.0.site().deny(WRITE, marks::UNEXPORTED)?;
        match root.is_marked_redact() && !self.reveals_secrets {
            true => Err(Failure::ours("the value is `redact`, so it is never written")),
            false => Ok(()),
        }
    }
}

impl Serialize for Root<'_, '_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Root(codec, value) = self;
        let writer = &Writer::new(
            *codec,
            Format::of::<S::Error>(codec.names_fields, to.is_human_readable()),
            None,
        );
        let written = codec.check_writable(*value).map_err(|it| writer.abort(it));
        written.and_then(|()| writer.node(value).serialize(to)).map_err(|error| {
            match writer.failure.take() {
                Some(failure) => Error::custom(failure.finish(value.ty(), Default::default())),
                None => error,
            }
        })
    }
}

/// The extra information to emit. It is only used when writing into a buffer with
/// [`Writer::capture`].
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Nothing,
    /// Annotations that say which lists are sets, and which variant each enum has.
    Marks,
    /// The address of each field, in place of its data.
    Addresses,
}

pub(super) struct Writer<'a> {
    pub codec: Choices<'a>,
    format: Format,
    /// The edit in progress, if any. A cell that the edit has already locked is read through it.
    editor: Option<&'a dyn HeldCells>,
    waiter: Waiter,
    extra: Cell<Extra>,
    depth: Cell<usize>,
    /// The first failure that the writer itself raised. It is stored here because the format's
    /// error type cannot carry a `Failure` or its path.
    failure: RefCell<Option<Failure>>,
}

impl<'a> Writer<'a> {
    pub fn new(
        codec: Choices<'a>,
        format: Format,
        editor: Option<&'a dyn HeldCells>,
    ) -> Writer<'a> {
        let (waiter, extra) = (Waiter::new(codec.wait), Cell::new(Extra::Nothing));
        Writer {
            codec,
            format,
            editor,
            waiter,
            extra,
            depth: Cell::new(0),
            failure: RefCell::new(None),
        }
    }

    #[inline]
    fn node<'n>(&'n self, value: &'n Value<'n>) -> Node<'n> {
        Node { writer: self, value }
    }

    /// Stores the failure, and returns an empty error that aborts the serializer. `Root` later
    /// replaces that error with the stored failure.
    #[cold]
    fn abort<E: Error>(&self, failure: Failure) -> E {
        self.failure.borrow_mut().get_or_insert(failure);
        E::custom("")
    }

    #[cold]
    fn fail<E: Error>(&self, cause: impl Display) -> E {
        self.abort(Failure::ours(cause))
    }

    /// Adds a step to the path of the stored failure, if there is one, and returns `error`
    /// unchanged.
    #[cold]
    fn add_step<E>(&self, error: E, step: impl FnOnce(Failure) -> Failure) -> E {
        let failure = self.failure.take().map(step);
        self.failure.replace(failure);
        error
    }

    /// Runs `write` one nesting level deeper, or fails if the depth limit is reached.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nest<T, E: Error>(&self, write: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let depth = self.depth.get();
        if depth >= self.format.max_depth {
            return Err(self.abort(Failure::too_deep()));
        }
        self.depth.set(depth + 1);
        let written = write();
        self.depth.set(depth);
        written
    }

    /// Whether the value is a secret that this codec must not write.
    #[inline]
    pub fn hides(&self, value: &Value<'_>) -> bool {
        value.is_marked_redact() && !self.codec.reveals_secrets
    }

    /// Whether two values are known to be equal. This is always false outside an edit.
    pub fn are_equal(&self, a: Value<'_>, b: Value<'_>) -> bool {
        self.editor.is_some_and(|editor| editor.are_equal(a, b))
    }

    /// Calls `read` with the content of a cell, a `Weak` or a packed field, or with `None` if there
    /// is no content.
    pub fn enter<T>(
        &self,
        cell: Value<'_>,
        read: impl FnOnce(Option<Value<'_>>) -> T,
    ) -> Outcome<T> {
        if let Some(content) = self.editor.and_then(|editor| editor.content_of(cell)) {
            return Ok(read(Some(content)));
        }
        match self.waiter.enter(WRITE, cell.0, false) {
            Ok(guard) => Ok(read(Some(Value(guard.as_ref())))),
            Err(error) if error.kind() == ErrorKind::Nil => Ok(read(None)),
            Err(error) => Err(error.into()),
        }
    }

    /// Whether the value is written as `None`. If `or_unit` is true, unit values count too, since
    /// JSON also writes them as `null`.
    fn is_null(&self, value: Value<'_>, or_unit: bool) -> bool {
        match value.view() {
            View::Option(None) => true,
            View::Pointer(target) if value.kind() == Kind::Pointer => self.is_null(target, or_unit),
            View::Guarded => matches!(
                self.enter(value, |it| it.is_none_or(|it| self.is_null(it, or_unit))),
                Ok(true)
            ),
            View::Struct(_) => {
                let description = self.codec.describe(value.ty());
                let (Method::Described, Form::Struct(body)) =
                    (description.writer(), &description.declared)
                else {
                    return false;
                };
                let only = body
                    .only()
                    .and_then(|it| value.field(it.position()).ok())
                    .filter(|it| !self.hides(it));
                (or_unit && body.layout == Layout::Unit)
                    || only.is_some_and(|it| self.is_null(it, or_unit))
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
struct Node<'a> {
    writer: &'a Writer<'a>,
    /// This is a reference for speed: copying a handle just after it was stored stalls the
    /// processor.
    value: &'a Value<'a>,
}

impl Serialize for Node<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.value.0.scalar() {
            _ if self.writer.hides(self.value) => self.writer.placeholder(to),
            Some(scalar) => self.scalar(scalar, to),
            None if self.writer.extra.get() == Extra::Marks => self.marked(&Unmarked(*self), to),
            None => self.composite(to),
        }
    }
}

/// Serializes a node without the annotation of `Extra::Marks`, which the caller wraps around it.
struct Unmarked<'a>(Node<'a>);

impl Serialize for Unmarked<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.composite(to)
    }
}

impl Writer<'_> {
    /// Writes `None` in place of a secret that has no key and so cannot be omitted, such as a
    /// newtype's content. This is an error unless the format is human-readable.
    #[cold]
    fn placeholder<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.format.is_human_readable {
            true => to.serialize_none(),
            false => Err(self.fail("a secret is never written, and this format cannot leave out a part that has no name")),
        }
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn scalar<S: Serializer>(&self, scalar: Scalar<'_>, to: S) -> Result<S::Ok, S::Error> {
        let (kind, has_nan) = (self.value.kind(), self.writer.format.has_nan);
        match scalar {
            Scalar::Int(number) => match kind {
                Kind::I8 => to.serialize_i8(number as i8),
                Kind::I16 => to.serialize_i16(number as i16),
                Kind::I32 => to.serialize_i32(number as i32),
                _ => to.serialize_i64(number),
            },
            Scalar::Uint(number) => match kind {
                Kind::U8 => to.serialize_u8(number as u8),
                Kind::U16 => to.serialize_u16(number as u16),
                Kind::U32 => to.serialize_u32(number as u32),
                _ => to.serialize_u64(number),
            },
            Scalar::Int128(number) => to.serialize_i128(number),
            Scalar::Uint128(number) => to.serialize_u128(number),
            Scalar::F32(number) if has_nan || number.is_finite() => to.serialize_f32(number),
            Scalar::F64(number) if has_nan || number.is_finite() => to.serialize_f64(number),
            Scalar::F32(_) | Scalar::F64(_) => {
                Err(self.writer.fail("this format has no NaN or infinity; choose another format, or write the number as text, as the tag option `string` does for a float field"))
            }
            Scalar::Complex64(parts) => parts.serialize(to),
            Scalar::Complex128(parts) => parts.serialize(to),
            Scalar::Bool(value) => to.serialize_bool(value),
            Scalar::Char(value) => to.serialize_char(value),
            Scalar::String(text) => to.serialize_str(text),
        }
    }

    // Each nesting level puts this frame on the stack, so the work is delegated to keep it small.
    #[inline(never)]
    fn composite<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (ty, writer) = (self.value.ty(), self.writer);
        if !self.value.can_addr() && !matches!(ty.shape, Shape::Record(_) | Shape::Array { .. }) {
            return self.guarded(to);
        }
        if matches!(ty.shape, Shape::Option(_) | Shape::List(_) | Shape::Map(_))
            && ty.traits().serialize.is_none()
        {
            return self.container(to);
        }
        let description = writer.codec.describe(ty);
        match (description.writer(), &description.declared, &ty.shape) {
            (Method::Refused(why), ..) => Err(writer.fail(why)),
            (Method::Own, ..) if let Some(own) = self.value.0.own_serialize() => {
                self.by_own_impl(&own, to)
            }
            (_, Form::Struct(body), _) => self.structure(body, to),
            (_, Form::Enum(all), _) => self.variant(all, to),
            _ => self.container(to),
        }
    }

    #[inline]
    fn container<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.value.ty().shape {
            Shape::Option(_) => match payload(self.value) {
                Some(payload) => self.some(to, payload),
                None => to.serialize_none(),
            },
            Shape::Array { .. } | Shape::Slice { .. } | Shape::List(_) => self.writer.nest(|| self.list(to)),
            Shape::Map(_) => self.writer.nest(|| self.map(to)),
            _ => match target(self.value) {
                None => self.guarded(to),
                Some(target) if self.writer.hides(&target) => Err(self.writer.fail(
                    "a secret is never written, and only a field can be left out; tag the field around it `-`",
                )),
                Some(target) if self.value.kind() == Kind::Interface => self.writer.nest(|| self.interface(to, target)),
                Some(target) => self.writer.node(&content(target)).serialize(to),
            },
        }
    }

    #[inline]
    fn some<S: Serializer>(&self, to: S, payload: Value<'_>) -> Result<S::Ok, S::Error> {
        let writer = self.writer;
        if !payload.kind().is_basic()
            && !writer.format.nests_options
            && writer.is_null(payload, true)
        {
            return Err(writer.fail(
                "this format writes `Some` of nothing as it writes `None`; use an enum of your own",
            ));
        }
        to.serialize_some(&writer.node(&content(payload)))
    }

    /// Writes the target of a `dyn` pointer, under the name of its type if the codec writes such
    /// names.
    #[inline(never)]
    fn interface<S: Serializer>(&self, to: S, target: Value<'_>) -> Result<S::Ok, S::Error> {
        let (writer, ty) = (self.writer, target.ty());
        if !writer.codec.names_type_of(self.value.ty()) {
            return writer.node(&target).serialize(to);
        }
        let Some(name) = writer.codec.name_of(ty) else {
            return Err(writer.fail(format_args!(
                "`{ty}` could not be loaded by name; add it to the codec's `Registry`"
            )));
        };
        let mut map = to.serialize_map(Some(1))?;
        map.serialize_entry(name, &writer.node(&target))
            .map_err(|error| writer.add_step(error, |it| it.at_name(name)))?;
        map.end()
    }

    #[inline(never)]
    fn list<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let elements = self.value.0.open_list().expect("it is an aligned list");
        if self.value.kind() != Kind::Array {
            return self.sequence(to, elements.len(), elements);
        }
        let mut tuple = to.serialize_tuple(elements.len())?;
        self.each_element(elements, |element| tuple.serialize_element(element))?;
        tuple.end()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_element<E>(
        &self,
        elements: impl Iterator<Item = Ref<'a>>,
        mut write: impl FnMut(&Node<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        for (at, element) in elements.enumerate() {
            write(&self.writer.node(&Value(element)))
                .map_err(|error| self.writer.add_step(error, |it| it.at_index(at)))?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sequence<S: Serializer>(
        &self,
        to: S,
        len: usize,
        elements: impl Iterator<Item = Ref<'a>>,
    ) -> Result<S::Ok, S::Error> {
        let mut sequence = to.serialize_seq(Some(len))?;
        self.each_element(elements, |element| sequence.serialize_element(element))?;
        sequence.end()
    }

    #[inline(never)]
    fn map<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let entries = self.value.0.map(WRITE).expect("it is an aligned map or set");
        if self.value.kind() == Kind::Set {
            return self.sequence(to, entries.len(), entries.entries().map(|(key, _)| key));
        }
        let mut map = to.serialize_map(Some(entries.len()))?;
        for (key, value) in &mut entries.entries() {
            self.entry(&mut map, &Value(key), &Value(value))?;
        }
        map.end()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entry<M: SerializeMap>(
        &self,
        map: &mut M,
        key: &Value<'_>,
        value: &Value<'_>,
    ) -> Result<(), M::Error> {
        let writer = self.writer;
        let written = match !writer.format.has_null && writer.is_null(*value, false) {
            true => Err(writer.fail("this format would leave out an entry that is `None`")),
            false => map.serialize_entry(&writer.node(key), &writer.node(value)),
        };
        written.map_err(|error| writer.add_step(error, |it| it.at_key(*key, false)))
    }

    /// Writes the content of a cell, a `Weak` or a packed field.
    #[inline(never)]
    fn guarded<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let declared = &self.writer.codec.describe(self.value.ty()).declared;
        let written = self.writer.enter(*self.value, |inner| match inner {
            Some(inner) if self.value.can_addr() && matches!(declared, Form::Optional(_)) => {
                self.some(to, inner)
            }
            Some(inner) => self.writer.node(&content(inner)).serialize(to),
            None => to.serialize_none(),
        });
        written.unwrap_or_else(|failure| Err(self.writer.abort(failure)))
    }
}

// These three are separate functions so that, in debug builds, their locals do not enlarge the
// stack frames of the recursive callers.
#[cfg_attr(not(debug_assertions), inline(always))]
fn payload<'v>(option: &Value<'v>) -> Option<Value<'v>> {
    option.0.payload().map(Value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn target<'v>(pointer: &Value<'v>) -> Option<Value<'v>> {
    pointer.0.follow().map(Value)
}

/// Follows pointers in a loop, stopping before a secret. Pointers do not count towards the depth
/// limit, so they must not add recursion.
#[cfg_attr(not(debug_assertions), inline(always))]
fn content(mut value: Value<'_>) -> Value<'_> {
    while value.kind() == Kind::Pointer
        && let Some(target) = target(&value)
        && !target.is_marked_redact()
    {
        value = target;
    }
    value
}
