//! Loading: what to ask a format for, by kind, and containers.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use serde::de::{DeserializeSeed, Deserializer, Error as DeError, MapAccess, SeqAccess, Visitor};

use super::edits::{Edit, apply};
use super::trail::{Step, Trail};
use super::{Codec, LoadError};
use crate::{Builder, CellKind, Error, Kind, Owned, PointerKind, Value};

pub(super) const LOAD: crate::error::Op = &"load";

pub(super) struct Loader {
    pub codec: Codec,
    /// Finished values that wait for their parent.
    pub parts: Vec<Owned<'static>>,
    /// For each part that is a field, which slot of its record it fills.
    pub slots: Vec<usize>,
    pub edits: Vec<Edit>,
    /// The innermost failure, before any format has added its own words or quoted the input.
    failure: Option<LoadError>,
}

impl Loader {
    pub fn new(codec: Codec) -> Loader {
        Loader { codec, parts: Vec::new(), slots: Vec::new(), edits: Vec::new(), failure: None }
    }

    pub fn load_root<'de, D: Deserializer<'de>>(
        &mut self,
        builder: Builder,
        existing: Option<Value<'_>>,
        from: D,
    ) -> Result<(), LoadError> {
        let loaded =
            Load { loader: self, builder, existing: existing.as_ref(), trail: &Trail::ROOT }
                .deserialize(from);
        loaded.map_err(|error| self.failure.take().unwrap_or_else(|| Trail::ROOT.error(&error)))
    }

    #[inline]
    pub fn pop(&mut self) -> Owned<'static> {
        self.parts.pop().expect("a load that ends well leaves a value")
    }
}

/// Reads one value. With `existing` it adds edits to that, and otherwise it adds one part.
pub(super) struct Load<'a> {
    pub loader: &'a mut Loader,
    pub builder: Builder,
    pub existing: Option<&'a Value<'a>>,
    pub trail: &'a Trail<'a>,
}

impl<'de> DeserializeSeed<'de> for Load<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(mut self, from: D) -> Result<(), D::Error> {
        let loaded = if self.builder.ty().kind().is_basic() {
            self.leaf(from)
        } else {
            self.composite(from)
        };
        loaded.inspect_err(|error| self.blame(error))
    }
}

impl<'a> Load<'a> {
    /// The load of a part of this value, which does not merge unless it is told to.
    #[inline]
    pub fn part<'p>(
        &'p mut self,
        builder: Builder,
        existing: Option<&'p Value<'p>>,
        trail: &'p Trail<'p>,
    ) -> Load<'p> {
        Load { loader: self.loader, builder, existing, trail }
    }

    #[cold]
    fn blame(&mut self, cause: &dyn Display) {
        let hidden = self.builder.is_redacted();
        self.loader.failure.get_or_insert_with(|| match hidden {
            true => self
                .trail
                .error(&format_args!("the hidden value is not a valid {}", self.builder.ty())),
            false => self.trail.error(cause),
        });
    }

    #[cold]
    pub fn fail<E: DeError>(&mut self, cause: impl Display) -> E {
        self.blame(&cause);
        E::custom("the load failed")
    }

    #[inline]
    pub fn check<T, E: DeError>(&mut self, result: Result<T, Error>) -> Result<T, E> {
        result.map_err(|error| self.fail(error.cause()))
    }

    /// Ends the load with a whole new value.
    #[inline]
    pub fn finish<E: DeError>(&mut self, value: Result<Owned<'static>, Error>) -> Result<(), E> {
        let value = self.check(value)?;
        match self.existing {
            None => self.loader.parts.push(value),
            Some(_) => self.loader.edits.push(Edit::Set(value)),
        }
        Ok(())
    }

    #[inline(never)]
    fn composite<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        if self.trail.is_too_deep() {
            self.loader.failure.get_or_insert_with(|| self.trail.too_deep());
            return Err(self.fail(""));
        }
        let ty = self.builder.ty();
        match ty.unsized_target().kind() {
            _ if ty.has_frank_debug() && ty.traits().deserialize.is_some() => self.opaque(from),
            Kind::String => self.leaf(from),
            Kind::Struct | Kind::Tuple => self.record(from),
            Kind::Enum => self.variant(from),
            Kind::Option => from.deserialize_option(Container(self)),
            Kind::Cell if ty.cell_kind() == Some(CellKind::Once) => {
                from.deserialize_option(Container(self))
            }
            Kind::Array => from.deserialize_tuple(ty.len().unwrap_or(0), Container(self)),
            Kind::Slice | Kind::Set => from.deserialize_seq(Container(self)),
            Kind::Map => from.deserialize_map(Container(self)),
            Kind::Pointer | Kind::Cell | Kind::Interface
                if ty.pointer_kind() != Some(PointerKind::Weak) =>
            {
                self.content(from)
            }
            _ => self.opaque(from),
        }
    }

    /// Loads what an option, a pointer or a cell holds.
    fn content<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let (trail, existing) =
            (self.trail, self.existing.copied().filter(|existing| existing.can_addr()));
        let guard = existing
            .filter(|existing| existing.kind() == Kind::Cell)
            .and_then(|cell| cell.borrow().ok());
        let inner = guard.as_ref().map(|guard| guard.value()).or_else(|| existing?.elem().ok());
        let inner = inner.filter(|inner| {
            inner.ty().is_sized() && (merges(*inner) || self.builder.ty().kind() == Kind::Interface)
        });
        let Some(inner) = inner else {
            if self.builder.ty().kind() == Kind::Interface {
                return Err(
                    self.fail("an interface can be loaded only into a value that it already holds")
                );
            }
            let elem = self.check(self.builder.elem())?;
            self.part(elem, None, trail).deserialize(from)?;
            let content = self.loader.pop();
            return self.finish(self.builder.wrap(content));
        };

        let builder = self.check(inner.builder())?;
        if self.builder.ty().is_edited_in_place() && !self.builder.ty().shares_target() {
            self.loader.edits.push(Edit::EnterElem);
            self.part(builder, Some(&inner), trail).deserialize(from)?;
            self.loader.edits.push(Edit::Leave);
            return Ok(());
        }
        // Others may share the target, so a changed copy takes its place.
        let (mut copy, first) = (self.check(inner.deep_copy())?, self.loader.edits.len());
        self.part(builder, Some(&copy.value()), trail).deserialize(from)?;
        let applied = apply(copy.value_mut(), self.loader.edits.split_off(first));
        self.finish(applied.and_then(|()| self.builder.wrap(copy)))
    }
}

/// Whether loading into the value keeps any of it.
fn merges(value: Value<'_>) -> bool {
    !matches!(
        value.ty().unsized_target().kind(),
        Kind::Array | Kind::Slice | Kind::Set | Kind::Opaque
    ) && !value.kind().is_basic()
}

struct Container<'l, 'a>(&'l mut Load<'a>);

impl Container<'_, '_> {
    fn is_optional(&self) -> bool {
        matches!(self.0.builder.ty().kind(), Kind::Option | Kind::Cell)
    }
}

impl<'de> Visitor<'de> for Container<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = self.0.builder.ty();
        f.write_str(match ty.kind() {
            Kind::Map => "a map",
            Kind::Option | Kind::Cell => "an optional value",
            _ => "a list",
        })
    }

    fn visit_none<E: DeError>(self) -> Result<(), E> {
        match self.0.builder.empty(false).filter(|_| self.is_optional()) {
            Some(nil) => self.0.finish(Ok(nil)),
            None => Err(E::invalid_type(serde::de::Unexpected::Unit, &self)),
        }
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        self.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        match self.is_optional() {
            true => self.0.content(from),
            false => Err(D::Error::invalid_type(serde::de::Unexpected::Option, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        let (load, mut failed, mut index) = (self.0, None, 0);
        let (builder, trail) = (load.builder, load.trail);
        let elem = load.check(builder.element())?;
        let mut next = || {
            let read =
                from.next_element_seed(load.part(elem, None, &trail.then(Step::Index(index))));
            index += 1;
            read.unwrap_or_else(|error| failed.replace(error).and(None))
                .map(|()| Ok(load.loader.pop()))
        };
        let list = builder.collect(LOAD, &mut core::iter::from_fn(&mut next));
        failed.map_or_else(|| load.finish(list), Err)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        let (builder, trail) = (self.0.builder, self.0.trail);
        if builder.ty().kind() != Kind::Map {
            return Err(A::Error::invalid_type(serde::de::Unexpected::Map, &self));
        }
        let (load, mut merged) = (self.0, BTreeSet::new());
        let (keys, values) = (load.check(builder.key())?, load.check(builder.elem())?);
        let existing = load.existing.copied().filter(|map| map.can_addr());
        let mut fresh = if existing.is_none() { Some(load.check(builder.zero())?) } else { None };
        while from.next_key_seed(load.part(keys, None, &trail.then(Step::Silent)))?.is_some() {
            let key = load.loader.pop();
            let (shown, at) = (key.value(), load.loader.edits.len());
            let old = existing.and_then(|map| map.map_index(shown).ok());
            if old.is_some_and(|old| old.ty().size() > 0 && !merged.insert(old.identity())) {
                return Err(load
                    .part(values, None, &trail.then(Step::Key(&shown)))
                    .fail("the key is given twice"));
            }
            // Its `EnterKey` waits here until the key is no longer needed for errors.
            load.loader.edits.extend(old.map(|_| Edit::Leave));
            from.next_value_seed(load.part(values, old.as_ref(), &trail.then(Step::Key(&shown))))?;
            if old.is_some() {
                let leave = core::mem::replace(&mut load.loader.edits[at], Edit::EnterKey(key));
                load.loader.edits.push(leave);
                continue;
            }
            let value = load.loader.pop();
            match &mut fresh {
                Some(map) => load.check(map.value_mut().set_map_index_owned(key, value))?,
                None => load.loader.edits.push(Edit::Insert(key, value)),
            }
        }
        fresh.map_or(Ok(()), |map| load.finish(Ok(map)))
    }
}
