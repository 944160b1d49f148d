//! A value as JSON, which is read only as far as it is opened.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::Editor;
use super::shape::Parts;
use crate::patch::Way;
use crate::serde::complete::explain;
use crate::serde::content::{Json, capture, to_json};
use crate::serde::write::{Mode, Root};

/// A place in the typed value. The body of a variant is what lies under its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub way: Way,
    pub is_body: bool,
}

impl Spot {
    pub fn of(way: Way) -> Spot {
        Spot { way, is_body: false }
    }
}

#[derive(Clone)]
pub(super) struct Document {
    pub state: State,
    /// Where its value lies now.
    pub origin: Option<Spot>,
    /// Whether it was opened by its parts, so that a part which it lacks has been removed.
    pub is_opened: bool,
    pub is_copy: bool,
    /// What it was, if it was read whole.
    pub before: Option<Box<Json>>,
}

#[derive(Clone)]
pub(super) enum State {
    /// As it is at its origin.
    Live,
    /// The same, and never to be read.
    Secret,
    Plain(Json),
    Object(BTreeMap<String, Document>),
    Array(Vec<Document>),
}

pub(super) const SECRET: &str = "it is `redact`, so it can only be replaced";

impl Document {
    pub fn plain(json: Json) -> Document {
        Document {
            state: State::Plain(json),
            origin: None,
            is_opened: false,
            is_copy: false,
            before: None,
        }
    }

    pub fn snapshot(json: Json) -> Document {
        Document { before: Some(json.clone().into()), ..Document::plain(json) }
    }

    pub fn live(spot: Spot, is_secret: bool) -> Document {
        let state = if is_secret { State::Secret } else { State::Live };
        Document { state, origin: Some(spot), ..Document::plain(Json::Null) }
    }

    /// Gives it a new value in its old place.
    pub fn replace(&mut self, json: Json) {
        *self = Document { origin: self.origin, is_copy: self.is_copy, ..Document::plain(json) };
    }

    /// Turns a plain object or array into one whose parts are documents.
    pub fn split(&mut self) {
        self.state = match core::mem::replace(&mut self.state, State::Live) {
            State::Plain(Json::Object(all)) => {
                State::Object(all.into_iter().map(|(key, it)| (key, Document::plain(it))).collect())
            }
            State::Plain(Json::Array(all)) => {
                State::Array(all.into_iter().map(Document::plain).collect())
            }
            other => other,
        };
    }

    /// How many values it has, with one more for each 64 bytes of text, and how deep they lie.
    pub fn measure(&self) -> [usize; 2] {
        fn total(parts: impl Iterator<Item = [usize; 2]>) -> [usize; 2] {
            parts.fold([1, 0], |[count, depth], part| [count + part[0], depth.max(part[1] + 1)])
        }
        fn of_json(json: &Json) -> [usize; 2] {
            match json {
                Json::Object(all) => {
                    total(all.iter().flat_map(|(key, it)| [[key.len() / 64, 0], of_json(it)]))
                }
                Json::Array(all) => total(all.iter().map(of_json)),
                other => [1 + other.as_str().map_or(0, |text| text.len() / 64), 0],
            }
        }
        match &self.state {
            State::Plain(json) => of_json(json),
            State::Object(all) => total(all.values().map(Document::measure)),
            State::Array(all) => total(all.iter().map(Document::measure)),
            State::Live | State::Secret => [1, 0],
        }
    }
}

impl Editor<'_, '_> {
    /// Reads one level, so that its state is an object, an array or a plain scalar.
    pub(super) fn open(&mut self, document: &mut Document) -> Result<(), String> {
        let spot = match (&document.state, document.origin) {
            (State::Secret, _) if !self.sees_hidden => return Err(SECRET.into()),
            (State::Live | State::Secret, Some(spot)) => spot,
            _ => {
                document.split();
                return Ok(());
            }
        };
        let shape = self.shape(spot)?;
        document.is_opened = true;
        document.state = match &shape.parts {
            Parts::Members(all) => State::Object(
                all.iter()
                    .filter_map(|(key, it)| Some((key.clone(), it.document.clone()?)))
                    .collect(),
            ),
            Parts::Tagged(name, body) => State::Object([(name.clone(), body.clone())].into()),
            Parts::Elements(all, _) => State::Array(all.clone()),
            Parts::None => {
                let json = self.written(shape.inner)?;
                (document.is_opened, document.before) = (false, Some(json.clone().into()));
                State::Plain(json)
            }
        };
        document.split();
        Ok(())
    }

    /// What the value at a spot writes, without what a patch may not see.
    pub(super) fn written(&mut self, spot: Spot) -> Result<Json, String> {
        let (codec, mode) =
            (self.loader.codec, if self.sees_hidden { Mode::Whole } else { Mode::Exported });
        let value = self.visit(spot.way)?;
        if value.is_redacted() && value.ty().traits().serialize.is_none() && mode == Mode::Whole {
            return Ok(Json::Null);
        }
        let json = to_json(&capture(&Root::new(codec, value, mode), true)?)?;
        match json {
            Json::Object(tagged) if spot.is_body => {
                Ok(tagged.into_iter().next().unwrap_or_default().1)
            }
            json => Ok(json),
        }
    }

    /// Whether the value at a spot may have a part that its JSON lacks.
    pub(super) fn has_unwritten_part(&mut self, spot: Spot) -> Result<bool, String> {
        let (codec, sees_hidden) = (self.loader.codec, self.sees_hidden);
        let value = self.visit(spot.way)?;
        let inside = codec.author(value.ty()).inside;
        let is_whole = sees_hidden
            && matches!(codec.author(value.ty()).writes, crate::serde::author::By::OwnImpl);
        Ok(!is_whole
            && !value.is_nil().unwrap_or(false)
            && (inside.private
                || inside.skipped
                || inside.secret
                || inside.dashed
                || (inside.unknown && codec.has_hidden_part(value).map_err(explain)?)))
    }

    /// The document as JSON. With `must_be_whole`, it is an error if that leaves anything out.
    pub(super) fn json(
        &mut self,
        document: &Document,
        must_be_whole: bool,
    ) -> Result<Json, String> {
        let is_from_value = document.is_opened
            || document.before.is_some()
            || matches!(document.state, State::Live);
        if let Some(spot) = document.origin.filter(|_| must_be_whole && is_from_value)
            && self.has_unwritten_part(spot)?
        {
            return Err(
                "it has a private, skipped or redacted part, which this change would lose".into()
            );
        }
        match (&document.state, document.origin) {
            (State::Plain(json), _) => Ok(json.clone()),
            (State::Object(all), _) => {
                let shown = all
                    .iter()
                    .filter(|(_, it)| must_be_whole || !matches!(it.state, State::Secret));
                shown
                    .map(|(key, it)| Ok((key.clone(), self.json(it, must_be_whole)?)))
                    .collect::<Result<_, _>>()
                    .map(Json::Object)
            }
            (State::Array(all), _) => all.iter().map(|it| self.json(it, must_be_whole)).collect(),
            // We may hold a lock inside one that has been opened.
            (State::Live, Some(spot)) if self.shapes.contains_key(&spot) => {
                let mut opened = document.clone();
                self.open(&mut opened).and_then(|()| self.json(&opened, false))
            }
            (State::Live, Some(spot)) => self.written(spot),
            _ => Err(SECRET.into()),
        }
    }
}
