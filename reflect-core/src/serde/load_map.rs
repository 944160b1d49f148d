//! Loading a new map, or merging into one.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use core::fmt;

use serde::de::{Deserializer, Error as DeError, MapAccess, Visitor};

use super::content::Json;
use super::load::{Existing, LOAD, Load};
use super::trail::Step;
use crate::patch::{Edit, Turn};
use crate::ptr::Unbuilt;
use crate::{Builder, Identity, Owned};

pub(super) struct Map<'l, 'a, 'c>(pub &'l mut Load<'a, 'c>);

impl<'de> Visitor<'de> for Map<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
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

/// An entry whose value is being loaded.
struct Entry<'a> {
    key: Rc<Owned<'static>>,
    values: Builder,
    old: Option<Existing<'a>>,
}

/// The work around the recursion is in functions of its own, to keep each level's frames small.
impl<'a, 'c> Load<'a, 'c> {
    /// The new map, unless there is one to merge into.
    #[inline(never)]
    fn start_map<E: DeError>(&mut self) -> Result<Option<Owned<'static>>, E> {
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
        let mut new = None;
        let keep = |_: &mut Self, value| {
            new = Some(value);
            Ok(())
        };
        self.merge_or_build((entry.values, entry.old.as_ref()), &trail.then(step), read, keep)?;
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
