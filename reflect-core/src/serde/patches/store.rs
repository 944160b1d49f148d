//! Turning a changed document into edits of the value that it came from.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Editor;
use super::document::{Document, Spot, State};
use super::shape::{Member, Parts, Shape};
use crate::copy::{Copier, Manner};
use crate::patch::{Edit, Source, Turn, Way};
use crate::serde::LoadError;
use crate::serde::attributes::{Attributes, Direction};
use crate::serde::complete::explain;
use crate::serde::content::Json;
use crate::serde::load::{Existing, Load};
use crate::serde::slot::Slot;
use crate::serde::trail::{Step, Trail};
use crate::{Builder, Owned};

type Outcome<T = ()> = Result<T, LoadError>;

/// The error of a load from memory, whose cause the loader has kept.
type Failed = serde_json::Error;

fn at<T>(trail: &Trail<'_>, result: Result<T, String>) -> Outcome<T> {
    result.map_err(|cause| trail.error(&cause))
}

impl Editor<'_, '_> {
    /// Runs a load on the value at a way.
    fn load<T>(
        &mut self,
        way: Way,
        trail: &Trail<'_>,
        load: impl FnOnce(&mut Load<'_, '_>) -> Result<T, Failed>,
    ) -> Outcome<T> {
        let value = at(trail, self.transaction.visit(&self.loader.ways, way).map_err(explain))?;
        let (builder, existing) =
            (at(trail, value.builder().map_err(explain))?, Existing { value, way });
        self.loader.run(builder, None, |root| load(&mut root.part(builder, Some(&existing), trail)))
    }

    pub(super) fn store(
        &mut self,
        mut document: Document,
        spot: Spot,
        trail: &Trail<'_>,
    ) -> Outcome {
        if let Some(origin) = document.origin.filter(|&origin| origin != spot) {
            if at(trail, self.has_unwritten_part(origin))? && !spot.is_body {
                let builder =
                    at(trail, self.visit(spot.way).and_then(|it| it.builder().map_err(explain)))?;
                let value = self.build(&document, builder, trail)?;
                self.loader.edits.push((spot.way, Edit::Set(value)));
                return Ok(());
            }
            document = Document::plain(at(trail, self.json(&document, true))?);
        }
        if matches!(document.state, State::Live | State::Secret)
            || self.is_unchanged(&document, trail)?
        {
            return Ok(());
        }
        let shape = at(trail, self.shape(spot))?;
        document.split();
        match (&mut document.state, &shape.parts) {
            (State::Object(new), Parts::Members(old)) => self.store_members(
                core::mem::take(new),
                document.is_opened,
                (shape.inner, old),
                trail,
            ),
            (State::Object(new), Parts::Tagged(name, old))
                if new.len() == 1 && new.contains_key(name) =>
            {
                let body = new.remove(name).expect("it has the key");
                self.store(
                    body,
                    old.origin.expect("a shape's parts are live"),
                    &trail.then(Step::Name(name)),
                )
            }
            (State::Array(new), Parts::Elements(old, is_list))
                if *is_list || is_in_place(new, old) =>
            {
                self.store_elements(core::mem::take(new), (shape.inner.way, old, *is_list), trail)
            }
            _ => {
                // A variant that is left for another takes its private parts with it.
                document.origin.take_if(|_| matches!(shape.parts, Parts::Tagged(..)));
                let json = at(trail, self.json(&document, true))?;
                self.store_whole(json, &shape, trail)
            }
        }
    }

    fn is_unchanged(&mut self, document: &Document, trail: &Trail<'_>) -> Outcome<bool> {
        document
            .before
            .as_ref()
            .map_or(Ok(false), |before| Ok(**before == at(trail, self.json(document, false))?))
    }

    fn store_whole(&mut self, mut json: Json, shape: &Shape, trail: &Trail<'_>) -> Outcome {
        let way = shape.option.filter(|_| json.is_null()).unwrap_or(shape.inner.way);
        self.load(way, trail, |load| {
            let (old, codec) = (load.existing.expect("it was visited").value, load.loader.codec);
            if let (true, Ok(variant)) = (shape.inner.is_body, old.variant()) {
                let name = codec.variants(old.ty(), Direction::Load).names.all[variant.index()];
                json = Json::Object([(name.into(), json)].into_iter().collect());
            }
            // A secret in a newtype is `null` when it is written, and that keeps it.
            if json.is_null() && old.record().is_some() && codec.author(old.ty()).is_open {
                return load.json(&json);
            }
            let new = load.build(load.builder, trail, |new| new.json::<Failed>(&json))?;
            if codec.author(old.ty()).is_open {
                load.finish(Ok(new))
            } else {
                load.replace(old, new, None)
            }
        })
    }

    /// A new value. One that comes whole from a place of its own type keeps what JSON does not show.
    fn build(
        &mut self,
        document: &Document,
        builder: Builder,
        trail: &Trail<'_>,
    ) -> Outcome<Owned<'static>> {
        if let (State::Live, Some(Spot { way, is_body: false })) =
            (&document.state, document.origin)
        {
            let source = at(trail, self.visit(way))?;
            let mut copier =
                Copier::new(if document.is_copy { Manner::Patch } else { Manner::Sharing });
            if let Some(Ok(copy)) = (source.ty() == builder.ty()).then(|| copier.copy(source)) {
                return Ok(copy);
            }
        }
        let json = at(trail, self.json(document, true))?;
        self.loader
            .run(builder, None, |root| root.build(builder, trail, |new| new.json::<Failed>(&json)))
    }

    fn store_elements(
        &mut self,
        new: Vec<Document>,
        (list, old, is_list): (Way, &[Document], bool),
        trail: &Trail<'_>,
    ) -> Outcome {
        let mut positions: BTreeMap<_, _> =
            old.iter().filter_map(|element| element.origin).zip(0..).collect();
        let mut sources = Vec::new();
        for (index, element) in new.into_iter().enumerate() {
            let trail = &trail.then(Step::Index(index));
            let kept = element
                .origin
                .filter(|_| !element.is_copy)
                .and_then(|origin| positions.remove(&origin));
            match if is_list { kept } else { Some(index) } {
                Some(position) => {
                    self.store(
                        element,
                        old[position].origin.expect("a shape's parts are live"),
                        trail,
                    )?;
                    sources.push(Source::Kept(position));
                }
                None => {
                    let builder = at(
                        trail,
                        self.visit(list)
                            .and_then(|it| it.builder().and_then(Builder::elem).map_err(explain)),
                    )?;
                    sources.push(Source::New(self.build(&element, builder, trail)?));
                }
            }
        }
        let from = sources
            .iter()
            .zip(0..)
            .take_while(|(source, at)| matches!(source, Source::Kept(kept) if kept == at))
            .count();
        if from < old.len().max(sources.len()) {
            self.loader
                .edits
                .push((list, Edit::Splice { len: old.len(), from, rest: sources.split_off(from) }));
        }
        Ok(())
    }

    fn store_members(
        &mut self,
        mut new: BTreeMap<String, Document>,
        is_opened: bool,
        (owner, old): (Spot, &BTreeMap<String, Member>),
        trail: &Trail<'_>,
    ) -> Outcome {
        let (mut others, is_secret) =
            (serde_json::Map::new(), at(trail, self.visit(owner.way))?.is_redacted());
        for (key, member) in old {
            let is_hidden = is_secret && member.slot.is_none();
            let trail = &trail.then(if is_hidden { Step::HiddenKey } else { Step::Name(key) });
            match (new.remove(key), &member.document) {
                (Some(document), _) if !member.goes_by_owner => {
                    self.store(document, Spot::of(member.way), trail)?
                }
                (Some(Document { state: State::Live | State::Secret, origin, .. }), _)
                    if origin == Some(Spot::of(member.way)) => {}
                (Some(document), before) => {
                    let json = at(trail, self.json(&document, true))?;
                    if before.as_ref().and_then(|it| it.before.as_deref()) != Some(&json) {
                        others.insert(member.slot.map_or(&**key, |slot| slot.name).into(), json);
                    }
                }
                (None, None) => {}
                // Whoever replaces a struct cannot know its secrets, so leaving one out keeps it.
                (None, Some(Document { state: State::Secret, .. }))
                    if !is_opened && member.slot.is_some() => {}
                (None, Some(_)) => self.remove_member(owner.way, member, trail)?,
            }
        }
        let is_map = at(trail, self.visit(owner.way))?.kind() == crate::Kind::Map;
        for (key, document) in new {
            match document.origin.filter(|_| is_map) {
                Some(_) => self.put(owner.way, &key, &document, trail)?,
                None => _ = others.insert(key, at(trail, self.json(&document, true))?),
            }
        }
        if others.is_empty() {
            return Ok(());
        }
        self.load(owner.way, trail, |load| {
            match (owner.is_body, load.existing.and_then(|it| it.value.variant().ok())) {
                (true, Some(variant)) => {
                    let name =
                        load.loader.codec.variants(load.builder.ty(), Direction::Load).names.all
                            [variant.index()];
                    load.json(&Json::Object([(name.into(), others.into())].into_iter().collect()))
                }
                _ => load.json(&others.into()),
            }
        })
    }

    /// Gives a map a value that was moved or copied.
    fn put(&mut self, map: Way, key: &str, document: &Document, trail: &Trail<'_>) -> Outcome {
        let (key, values) = self.load(map, trail, |load| {
            let [keys, values] =
                [load.builder.key(), load.builder.elem()].map(|it| load.check::<_, Failed>(it));
            Ok((load.key_from_text::<Failed>(keys?, key)?, values?))
        })?;
        let value = self.build(document, values, trail)?;
        self.loader.edits.push((map, Edit::Put(key, value)));
        Ok(())
    }

    fn remove_member(&mut self, owner: Way, member: &Member, trail: &Trail<'_>) -> Outcome {
        let Some(slot) = member.slot else {
            let Some((map, Turn::Key(key))) = self.loader.ways.split(member.way) else {
                unreachable!("it is an entry")
            };
            let key = Copier::new(Manner::Sharing).copy(key.value())?;
            self.loader.edits.push((map, Edit::Remove(key)));
            return Ok(());
        };
        self.load(owner, trail, |load| load.reset(slot, member.way))
    }
}

/// Whether each element of a tuple or an array is where it was, or is new.
fn is_in_place(new: &[Document], old: &[Document]) -> bool {
    let is_moved =
        |(new, old): (&Document, &Document)| new.origin.is_some() && new.origin != old.origin;
    new.len() == old.len() && !new.iter().zip(old).any(is_moved)
}

impl Load<'_, '_> {
    /// Gives a field of the existing record what a load without its key would.
    fn reset(&mut self, slot: &Slot, field: Way) -> Result<(), Failed> {
        let (owner, codec) = (self.existing.expect("it was visited").value, self.loader.codec);
        let record = owner.record().expect("it has a field");
        let has_default = |ty| Attributes::of_type(ty, Direction::Load).has("default");
        let is_own = codec.follows_serde(owner.ty());
        let needs_code =
            slot.needs_code || slot.has_default || slot.route.len() > 1 || has_default(owner.ty());
        if is_own && needs_code && record.variant().is_none() {
            return self.set_by_owner(slot.name, &slot.route, field, None);
        }
        let part = self.check::<_, Failed>(self.builder_at(record, &slot.route))?;
        let default =
            (!is_own && record.variant().is_none()).then(|| self.builder.empty(true)).flatten();
        let value = match default {
            _ if part.ty().holds_option() => part.zero(),
            Some(default) => default
                .value()
                .field_by_index(&slot.route)
                .and_then(|it| Copier::new(Manner::Sharing).copy(it)),
            None if slot.may_be_omitted() => part.zero(),
            None => {
                return Err(
                    self.fail(format!("`{}` needs it, so it cannot be removed", owner.ty()))
                );
            }
        };
        let value = self.check::<_, Failed>(value)?;
        self.loader.edits.push((field, Edit::Set(value)));
        Ok(())
    }
}
