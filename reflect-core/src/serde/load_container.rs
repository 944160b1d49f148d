//! Loading options, pointers, cells, lists and maps.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, Error as DeError, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::content::Json;
use super::load::{Existing, LOAD, Load};
use super::trail::{Step, Trail};
use crate::build::Collector;
use crate::patch::{Edit, Turn, Way};
use crate::ptr::Unbuilt;
use crate::{Builder, ErrorKind, Guard, Identity, Kind, Owned, Value};

/// What an existing option, pointer or cell holds, while that is loaded.
struct Inner<'a> {
    held: Held<'a>,
    way: Way,
    builder: Builder,
    first_edit: usize,
}

enum Held<'a> {
    Nothing,
    Target(Value<'a>),
    Guarded(Guard<'a>),
    /// A `Cow` or a pinned box cannot lend its target, so a changed copy takes its place.
    Copy(Owned<'static>),
}

impl Inner<'_> {
    fn existing(&self) -> Option<Existing<'_>> {
        let value = match &self.held {
            Held::Nothing => return None,
            Held::Target(target) => *target,
            Held::Guarded(guard) => guard.value(),
            Held::Copy(copy) => copy.value(),
        };
        Some(Existing { value, way: self.way })
    }
}

impl<'a, 'c> Load<'a, 'c> {
    /// Loads what an option, a pointer or a cell holds.
    #[inline(never)]
    pub(super) fn content<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        if self.existing.is_some() {
            return self.merge_content(|inner| inner.deserialize(from));
        }
        let (elem, trail) = (self.elem()?, self.trail);
        let mut content = Unbuilt::new(elem);
        self.part_in(elem, content.vacancy(), trail).deserialize(from)?;
        self.wrap(&mut content)
    }

    #[inline(never)]
    fn elem<E: DeError>(&mut self) -> Result<Builder, E> {
        self.check(self.builder.elem())
    }

    #[inline(never)]
    fn wrap<E: DeError>(&mut self, content: &mut Unbuilt) -> Result<(), E> {
        let put =
            self.to.as_mut().expect("a new value has room").put_wrapped(self.builder, content);
        self.check(put)
    }

    /// Has `load` merge into what the existing value holds, or build that if it holds nothing.
    #[inline(never)]
    pub(super) fn merge_content<E: DeError>(
        &mut self,
        load: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (inner, trail) = (self.enter()?, self.trail);
        match self.merge_or_build((inner.builder, inner.existing().as_ref()), trail, load)? {
            Some(content) => self.finish(self.builder.wrap(content)),
            None => self.leave(inner),
        }
    }

    #[inline(never)]
    fn enter<E: DeError>(&mut self) -> Result<Box<Inner<'a>>, E> {
        let (outer, ty) = (*self.existing.expect("the caller has one"), self.builder.ty());
        let is_cell = ty.kind() == Kind::Cell && outer.value.can_addr();
        let held =
            match is_cell.then(|| self.loader.codec.patience.retry(|| outer.value.borrow())) {
                Some(Ok(guard)) => Held::Guarded(guard),
                Some(Err(error)) if error.kind() != ErrorKind::Nil => {
                    return Err(self
                        .fail(format_args!("{}; `Codec::wait` waits for a lock", error.cause())));
                }
                _ => match outer.value.elem().ok().filter(|inner| inner.ty().is_sized()) {
                    Some(inner) if ty.is_edited_in_place() || inner.ty().may_hold_cell(true) => {
                        Held::Target(inner)
                    }
                    Some(inner) => Held::Copy(self.check(inner.deep_copy())?),
                    None => Held::Nothing,
                },
            };
        let way = match held {
            Held::Guarded(_) | Held::Target(_) => self.loader.ways.add(outer.way, Turn::Content),
            _ => Way::ROOT,
        };
        let mut inner = Box::new(Inner {
            held,
            way,
            builder: self.builder,
            first_edit: self.loader.edits.len(),
        });
        inner.builder = self
            .check(inner.existing().map_or_else(|| self.builder.elem(), |it| it.value.builder()))?;
        Ok(inner)
    }

    #[inline(never)]
    #[expect(clippy::boxed_local, reason = "the caller's frame stays small")]
    fn leave<E: DeError>(&mut self, inner: Box<Inner<'_>>) -> Result<(), E> {
        let (ty, edits) = (self.builder.ty(), &mut self.loader.edits);
        match inner.held {
            Held::Copy(mut copy) => {
                let made = self.loader.commit_from(inner.first_edit, &mut copy);
                self.finish(made.and_then(|()| self.builder.wrap(copy)))
            }
            // A shared target that is replaced whole needs no copy first.
            Held::Target(target)
                if ty.shares_target()
                    && ty.kind() == Kind::Pointer
                    && target.kind() != Kind::Cell =>
            {
                match edits.pop_if(|(way, edit)| *way == inner.way && matches!(edit, Edit::Set(_)))
                {
                    Some((_, Edit::Set(target))) => self.finish(self.builder.wrap(target)),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// Reads a map's key from the text that names its entry.
    pub(super) fn key_from_text<E: DeError>(
        &mut self,
        keys: Builder,
        text: &str,
    ) -> Result<Owned<'static>, E> {
        // JSON knows how to read any key from its text.
        let object = Json::Object([(text.into(), Json::Null)].into_iter().collect());
        let trail = &self.trail.then(Step::Silent);
        self.build(keys, trail, |key| (&object).deserialize_map(Key(key)))
            .map_err(|_| self.fail(""))
    }
}

/// Loads the one key of an object.
struct Key<'l, 'a, 'c>(&'l mut Load<'a, 'c>);

impl<'de> Visitor<'de> for Key<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        from.next_entry_seed(self.0, core::marker::PhantomData::<()>).map(drop)
    }
}

pub(super) struct Container<'l, 'a, 'c>(pub &'l mut Load<'a, 'c>);

impl Container<'_, '_, '_> {
    fn is_optional(&self) -> bool {
        matches!(self.0.builder.ty().kind(), Kind::Option | Kind::Cell)
    }
}

impl<'de> Visitor<'de> for Container<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0.builder.ty().kind() {
            Kind::Map => "a map",
            Kind::Option | Kind::Cell => "an optional value",
            _ => "a list",
        })
    }

    fn visit_none<E: DeError>(self) -> Result<(), E> {
        if self.is_optional() && self.0.to.as_mut().is_some_and(|to| to.put_empty(false)) {
            return Ok(());
        }
        match self.0.builder.empty(false).filter(|_| self.is_optional()) {
            Some(nil) => self.0.finish(Ok(nil)),
            None => Err(E::invalid_type(Unexpected::Unit, &self)),
        }
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        self.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        match self.is_optional() {
            true => self.0.content(from),
            false => Err(D::Error::invalid_type(Unexpected::Option, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        let (collector, elem) = self.0.start_list()?;
        let mut elements = Elements { load: self.0, collector, elem, index: 0 };
        while from.next_element_seed(&mut elements)?.is_some() {
            elements.index += 1;
        }
        elements.load.finish(elements.collector.finish(LOAD))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        if self.0.builder.ty().kind() != Kind::Map {
            return Err(A::Error::invalid_type(Unexpected::Map, &self));
        }
        let (load, mut merged) = (self.0, BTreeSet::new());
        let (mut new, keys, trail) =
            (load.start_map()?, load.check(load.builder.key())?, load.trail);
        loop {
            let (mut key, silent) = (Unbuilt::new(keys), trail.then(Step::Silent));
            from.next_key_seed(&mut load.part_in(keys, key.vacancy(), &silent))?;
            let Some(key) = key.take() else { break };
            match &mut new {
                Some(map) => load.add_entry(map, key, |value| from.next_value_seed(value)),
                None => load.merge_entry(&mut merged, key, |value| from.next_value_seed(value)),
            }?;
        }
        new.map_or(Ok(()), |map| load.finish(Ok(map)))
    }
}

/// Loads the next element of a list or a set.
struct Elements<'l, 'a, 'c> {
    load: &'l mut Load<'a, 'c>,
    collector: Collector,
    elem: Builder,
    index: usize,
}

impl<'de> DeserializeSeed<'de> for &mut Elements<'_, '_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let Elements { load, collector, elem, index } = self;
        let trail = &load.trail.then(Step::Index(*index));
        match collector {
            Collector::Run(_, buffer) => {
                buffer.push_with(*elem, |to| load.part_in(*elem, to, trail).deserialize(from))
            }
            _ => self.insert(trail, from),
        }
    }
}

impl Elements<'_, '_, '_> {
    #[inline(never)]
    fn insert<'de, D: Deserializer<'de>>(
        &mut self,
        trail: &Trail<'_>,
        from: D,
    ) -> Result<(), D::Error> {
        let element = self.load.build(self.elem, trail, |new| new.deserialize(from))?;
        let pushed = self.collector.push(LOAD, element);
        self.load.check(pushed)
    }
}

/// An entry whose value is being loaded.
struct Entry<'a> {
    key: Rc<Owned<'static>>,
    values: Builder,
    old: Option<Existing<'a>>,
}

/// The work around the recursion is in functions of its own, to keep each level's frames small.
impl<'a, 'c> Load<'a, 'c> {
    #[inline(never)]
    fn start_list<E: DeError>(&mut self) -> Result<(Collector, Builder), E> {
        self.open()?;
        if self.builder.ty().kind() == Kind::Map {
            return Err(E::invalid_type(Unexpected::Seq, &"a map"));
        }
        let collector = self.check(Collector::new(LOAD, self.builder, 0))?;
        Ok((collector, self.check(self.builder.element())?))
    }

    /// The new map, unless there is one to merge into.
    #[inline(never)]
    pub(super) fn start_map<E: DeError>(&mut self) -> Result<Option<Owned<'static>>, E> {
        self.open()?;
        if self.existing.is_some_and(|map| map.value.can_addr()) {
            return Ok(None);
        }
        self.check(self.builder.empty(false).map_or_else(|| self.builder.zero(), Ok)).map(Some)
    }

    /// Loads the value for a key of a new map.
    #[inline]
    pub(super) fn add_entry<E: DeError>(
        &mut self,
        map: &mut Owned<'static>,
        key: Owned<'static>,
        read: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (values, shown) = (self.elem()?, key.value());
        let step = if self.loader.is_discreet() { Step::HiddenKey } else { Step::Key(&shown) };
        let value = self.build(values, &self.trail.then(step), read)?;
        let inserted = map.as_mut().insert_entry(LOAD, key, value);
        self.check(inserted)
    }

    /// The same for the existing map. `merged` has those of its values that were met.
    #[inline(never)]
    pub(super) fn merge_entry<E: DeError>(
        &mut self,
        merged: &mut BTreeSet<Identity>,
        key: Owned<'static>,
        read: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (entry, trail) = (self.start_entry(merged, key)?, self.trail);
        let key = entry.key.value();
        let step = if entry.old.is_none() && self.loader.is_discreet() {
            Step::HiddenKey
        } else {
            Step::Key(&key)
        };
        let new =
            self.merge_or_build((entry.values, entry.old.as_ref()), &trail.then(step), read)?;
        // The way to an old entry keeps its key.
        if let (Some(map), Some(key), Some(value)) = (self.existing, Rc::into_inner(entry.key), new)
        {
            self.loader.edits.push((map.way, Edit::Put(key, value)));
        }
        Ok(())
    }

    #[inline(never)]
    fn start_entry<E: DeError>(
        &mut self,
        merged: &mut BTreeSet<Identity>,
        key: Owned<'static>,
    ) -> Result<Box<Entry<'a>>, E> {
        let (key, values) = (Rc::new(key), self.elem()?);
        let old =
            self.existing.and_then(|map| Some((map.way, map.value.map_index(key.value()).ok()?)));
        if old.is_some_and(|(_, old)| old.ty().size() > 0 && !merged.insert(old.identity())) {
            let (shown, trail) = (key.value(), self.trail);
            return Err(self
                .part(values, None, &trail.then(Step::Key(&shown)))
                .fail("the key is given twice"));
        }
        let old = old.map(|(map, old)| self.loader.under(map, Turn::Key(key.clone()), old));
        Ok(Box::new(Entry { key, values, old }))
    }
}
