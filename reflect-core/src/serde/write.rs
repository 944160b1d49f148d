//! Writing a value in serde's data model.

use core::fmt::Display;

use serde::ser::{Error as _, SerializeMap, SerializeSeq, SerializeTuple};
use serde::{Serialize, Serializer};

use super::Choices;
use super::author::By;
use super::content::capture;
use super::format::Format;
use super::prune::Pruner;
use super::trail::{Step, Trail};
use crate::ptr::Ref;
use crate::table::{Shape, marks};
use crate::{Any, CellKind, ErrorKind, Kind, PointerKind, Scalar, Value, View};

pub(super) const NAME_THE_FIELDS: &str =
    "use a format that writes field names, and if this one does, say so with `Codec::field_names`";

/// A value to write, before its format is known.
pub(super) struct Root<'r, 'v> {
    codec: Choices<'r>,
    value: Value<'v>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Public,
    /// Also without the private fields that a type's own impl writes.
    Exported,
    /// All that own impls write, secrets included, for use inside this module.
    Whole,
    /// As `Whole`, but the outermost type goes by its tables.
    ByParts,
}

impl<'r, 'v> Root<'r, 'v> {
    pub fn new(codec: Choices<'r>, value: Value<'v>, mode: Mode) -> Self {
        Root { codec, value, mode }
    }
}

impl<'r> Choices<'r> {
    pub(super) fn unpruned<'v>(self, value: Value<'v>) -> Root<'r, 'v> {
        Root::new(self, value, Mode::Whole)
    }
}

impl Serialize for Root<'_, '_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if let Mode::Public | Mode::Exported = self.mode {
            self.value.0.site().deny(&"serialize", marks::UNEXPORTED).map_err(S::Error::custom)?;
            if self.value.is_redacted() {
                return Err(S::Error::custom("the value is `redact`, so it is never written"));
            }
        }
        let codec = self.codec.started();
        let writer = &Writer {
            format: Format::of::<S::Error>(&codec, to.is_human_readable()),
            codec,
            mode: self.mode,
        };
        let node = Node { writer, value: &self.value, trail: &Trail::ROOT };
        if self.mode == Mode::ByParts { node.parts(to) } else { node.serialize(to) }
    }
}

pub(super) struct Writer<'a> {
    pub codec: Choices<'a>,
    pub format: Format,
    mode: Mode,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub writer: &'a Writer<'a>,
    /// By reference, since to copy a handle that was just written stalls the processor.
    pub value: &'a Value<'a>,
    pub trail: &'a Trail<'a>,
}

impl Serialize for Node<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.value.0.scalar() {
            _ if self.value.is_redacted() => self.placeholder(to),
            Some(scalar) => self.scalar(scalar, to),
            None => self.composite(to),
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
                Err(self.fail("this format has no NaN or infinity; tag the field `string`"))
            }
            Scalar::Complex64(parts) => parts.serialize(to),
            Scalar::Complex128(parts) => parts.serialize(to),
            Scalar::Bool(value) => to.serialize_bool(value),
            Scalar::Char(value) => to.serialize_char(value),
            Scalar::String(text) => to.serialize_str(text),
        }
    }

    /// Stands for a secret that has a position, such as a newtype's content.
    #[cold]
    pub fn placeholder<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.writer.format.is_for_people {
            true => to.serialize_none(),
            false => Err(self.fail("a secret is never written, and this format cannot leave out a part that has no name")),
        }
    }

    #[inline]
    pub fn part<'c>(&'c self, value: &'c Value<'c>, trail: &'c Trail<'c>) -> Node<'c> {
        Node { writer: self.writer, value, trail }
    }

    #[cold]
    pub fn fail<E: serde::ser::Error>(&self, cause: impl Display) -> E {
        E::custom(self.trail.error(&cause))
    }

    /// Comes before a record, a list or a map.
    #[inline]
    pub fn open<E: serde::ser::Error>(&self) -> Result<(), E> {
        if self.trail.reaches(self.writer.format.max_depth) {
            Err(E::custom(self.trail.too_deep()))
        } else {
            Ok(())
        }
    }

    // Each level of nesting has this frame on the stack, so the work is in functions of its own.
    #[inline(never)]
    fn composite<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let ty = self.value.ty();
        if ty.traits.is_none_or(|traits| traits.serialize.is_none() && traits.serde.is_none())
            || !self.value.can_addr()
        {
            return self.parts(to);
        }
        match &self.writer.codec.author(ty).writes {
            By::Tables => self.parts(to),
            By::OwnImpl => self.own(to),
            By::Refused(why) => Err(self.fail(why)),
        }
    }

    #[inline]
    fn parts<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.value.ty().shape {
            Shape::Record(_) => self.structure(to),
            Shape::Array { .. } | Shape::Slice { .. } => self.list(to),
            _ if !self.value.can_addr() => self.guarded(to),
            Shape::Enum(_) => self.variant(to),
            Shape::Option(_) => match payload(self.value) {
                Some(payload) => self.some(to, payload),
                None => to.serialize_none(),
            },
            Shape::List(_) => self.list(to),
            Shape::Map(_) => self.map(to),
            Shape::Pointer(_) | Shape::Cell(_) => self.pointer(to),
            _ => Err(self.unwritable()),
        }
    }

    #[cold]
    fn unwritable<E: serde::ser::Error>(&self) -> E {
        let ty = self.value.ty();
        self.fail(format_args!("`{ty}` neither reflects nor has `Serialize`; tag its field `-`"))
    }

    #[inline]
    fn pointer<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match target(self.value) {
            None => self.guarded(to),
            Some(target) if target.is_redacted() => Err(self.fail(
                "a secret is never written, and only a field can be left out; tag the field around it `-`",
            )),
            Some(target) if self.value.kind() == Kind::Interface => self.interface(to, target),
            Some(target) => self.part(&content(target), self.trail).serialize(to),
        }
    }

    /// By the type's own `Serialize`, and without what must stay hidden.
    #[inline(never)]
    fn own<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Writer { codec, format, mode } = self.writer;
        let own = self.value.0.own_serialize().expect("an aligned value has its table's impl");
        let (inside, hides_private) =
            (codec.author(self.value.ty()).inside, *mode == Mode::Exported);
        let has_hidden =
            codec.has_hidden_part(*self.value).map_err(|error| self.fail(error.cause()))?;
        let may_hide = has_hidden || (inside.lock && (inside.secret || inside.dashed));
        if !matches!(mode, Mode::Public | Mode::Exported)
            || !(may_hide || (hides_private && inside.private))
        {
            return own.serialize(to);
        }
        let mut data = capture(own, format.is_for_people).map_err(|why| self.fail(why))?;
        let pruner = Pruner { codec, format: *format, hides_private, is_live: false };
        pruner.prune(&mut data, *self.value).map_err(|why| self.fail(why))?;
        data.serialize(to)
    }

    #[inline]
    fn some<S: Serializer>(&self, to: S, payload: Value<'_>) -> Result<S::Ok, S::Error> {
        if !payload.kind().is_basic()
            && !self.writer.format.nests_options
            && is_null(payload, self.writer)
        {
            return Err(self.fail(
                "this format writes `Some` of nothing as it writes `None`; use an enum of your own",
            ));
        }
        to.serialize_some(&self.part(&content(payload), self.trail))
    }

    /// The concrete value, under the name of its type.
    #[inline(never)]
    fn interface<S: Serializer>(&self, to: S, target: Value<'_>) -> Result<S::Ok, S::Error> {
        self.open()?;
        let (codec, ty) = (&self.writer.codec, target.ty());
        if !codec.names_type_of(self.value.ty()) {
            return self.part(&target, &self.trail.then(Step::Silent)).serialize(to);
        }
        let Some(name) = codec.name_of(ty) else {
            return Err(self.fail(format_args!(
                "`{ty}` could not be loaded by name; add it to the codec's `Registry`"
            )));
        };
        let mut map = to.serialize_map(Some(1))?;
        map.serialize_entry(name, &self.part(&target, &self.trail.then(Step::Name(name))))?;
        map.end()
    }

    #[inline(never)]
    fn list<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.open()?;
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
            write(&self.part(&Value(element), &self.trail.then(Step::Index(at))))?;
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
        self.open()?;
        let entries = self.value.0.map(&"serialize").expect("it is an aligned map or set");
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
    pub fn entry<M: SerializeMap>(
        &self,
        map: &mut M,
        key: &Value<'_>,
        value: &Value<'_>,
    ) -> Result<(), M::Error> {
        let (silent, keyed) = (self.trail.then(Step::Silent), self.trail.then(Step::Key(key)));
        if !self.writer.format.has_null
            && value.kind() == Kind::Option
            && is_null(*value, self.writer)
        {
            return Err(self
                .part(value, &keyed)
                .fail("this format would leave out an entry that is `None`"));
        }
        map.serialize_entry(&self.part(key, &silent), &self.part(value, &keyed))
    }

    #[inline(never)]
    fn guarded<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (ty, aligned) = (self.value.ty(), self.value.can_addr());
        let optional = aligned
            && (ty.pointer_kind() == Some(PointerKind::Weak)
                || ty.cell_kind() == Some(CellKind::Once));
        match self.writer.codec.patience.retry(|| self.value.borrow()) {
            Ok(guard) if optional => self.some(to, guard.value()),
            Ok(guard) => self.part(&content(guard.value()), self.trail).serialize(to),
            Err(error) if error.kind() == ErrorKind::Nil => to.serialize_none(),
            Err(error) => Err(self.fail(format_args!(
                "{}, or is part of a cycle; `Codec::wait` waits for a lock",
                error.cause()
            ))),
        }
    }
}

// These three are functions so that, unoptimised, their locals are in no frame that recurses.
#[cfg_attr(not(debug_assertions), inline(always))]
fn payload<'v>(option: &Value<'v>) -> Option<Value<'v>> {
    option.0.payload().map(Value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn target<'v>(pointer: &Value<'v>) -> Option<Value<'v>> {
    pointer.0.follow().map(Value)
}

/// What is behind any pointers, which are no level of nesting.
#[cfg_attr(not(debug_assertions), inline(always))]
fn content(mut value: Value<'_>) -> Value<'_> {
    while value.kind() == Kind::Pointer
        && let Some(target) = target(&value)
        && !target.is_redacted()
    {
        value = target;
    }
    value
}

impl<'r> Choices<'r> {
    /// The name that a type is written under, if a load could find it by one.
    pub(super) fn name_of(&self, ty: &'static crate::Type) -> Option<&'r str> {
        self.registry.map_or(ty.listed_name(), |registry| registry.name_of(ty))
    }

    /// Whether the value behind this `dyn` pointer is written under its type's name.
    pub(super) fn names_type_of(&self, pointer: &'static crate::Type) -> bool {
        let is_handle = pointer.pkg_path() == "reflect_core";
        let is_any = || {
            pointer
                .elem()
                .is_ok_and(|elem| elem.pkg_path() == <dyn Any as crate::Reflect>::TYPE.pkg_path())
        };
        !is_handle && (self.registry.is_some() || !(self.by_tables || is_any()))
    }
}

/// Whether the tables write the value as `None` or as a unit.
pub(super) fn is_null(value: Value<'_>, writer: &Writer<'_>) -> bool {
    match value.view() {
        View::Option(None) => true,
        View::Pointer(target) if value.kind() == Kind::Pointer => is_null(target, writer),
        View::Struct(mut fields)
            if value.ty().traits().serialize.is_none() || writer.codec.by_tables =>
        {
            let record = fields.fields.record();
            let is_unit = record.style() == crate::Style::Unit || value.ty().is::<()>();
            let is_wrapper = record.is_newtype() && value.kind() == Kind::Struct;
            is_unit
                || (is_wrapper
                    && fields.any(|(_, only)| !only.is_redacted() && is_null(only, writer)))
        }
        View::Guarded => value
            .borrow()
            .map_or_else(|error| error.kind() == ErrorKind::Nil, |it| is_null(it.value(), writer)),
        _ => false,
    }
}
