//! A [`Patch`] as a JSON Patch.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;

use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};

use super::operations::pointer;
use crate::patch::{Turn, Way};
use crate::serde::Choices;
use crate::serde::attributes::{Attributes, Direction};
use crate::serde::author::{By, Tagging};
use crate::serde::content::{Json, capture};
use crate::serde::prune::key_text;
use crate::serde::slot::Slot;
use crate::{Change, Kind, Patch, Record, Style, Value};

pub(in crate::serde) struct Export<'r, 'p> {
    pub codec: Choices<'r>,
    pub patch: &'p Patch,
}

struct Operation<'a> {
    name: &'static str,
    path: String,
    value: Option<Operand<'a>>,
    codec: Choices<'a>,
}

enum Operand<'a> {
    Value(Value<'a>),
    Plain(Json),
}

/// Where a change lies in the JSON.
#[derive(Default)]
struct Place {
    tokens: Vec<String>,
    /// The field that the last token names.
    slot: Option<&'static Slot>,
    /// Whether it is a field whose own fields stand among its struct's.
    is_flattened: bool,
    /// The list or the map that the last token is in, if it may be missing since it is empty.
    omitted: Option<(String, Json)>,
}

impl Export<'_, '_> {
    /// `None` if the change is to something that is never written.
    fn place(&self, change: Change<'_>) -> Result<Option<Place>, String> {
        let (mut place, turns, from) = (Place::default(), change.turns(), self.patch.from);
        for (number, &(turn, note)) in turns.iter().enumerate() {
            let is_added = number + 1 == turns.len() && change.before().is_none();
            let may_be_missing =
                place.slot.is_some_and(|slot| slot.may_be_omitted() || slot.may_be_skipped);
            let empty = if matches!(turn, Turn::Key(_)) && !note.is_in_set {
                Json::Object(Default::default())
            } else {
                Json::Array(Vec::new())
            };
            place.omitted = (may_be_missing && note.is_empty[from])
                .then(|| (pointer(place.tokens.iter().map(|it| &**it)), empty));
            if note.is_hidden {
                return Err("it changes a `redact` field, which is never written".into());
            }
            let token = match turn {
                Turn::Field(record, index) => match self.field(*record, *index, &mut place)? {
                    true => continue,
                    false => return Ok(None),
                },
                Turn::Content
                    if note.ty.is_some_and(|ty| {
                        ty.kind() == Kind::Interface && self.codec.names_type_of(ty)
                    }) =>
                {
                    let held = turns
                        .get(number + 1)
                        .map_or(change.after().map(|it| it.ty()), |next| next.1.ty);
                    let name = held.and_then(|held| self.codec.name_of(held));
                    name.ok_or(
                        "it changes a `dyn` value whose type is not in the codec's `Registry`",
                    )?
                    .into()
                }
                Turn::Content => continue,
                Turn::Element(at) => at[if is_added { 1 - from } else { from }].to_string(),
                Turn::Key(_) if note.is_in_set => {
                    if is_added {
                        "-".into()
                    } else {
                        note.position.to_string()
                    }
                }
                Turn::Key(key) => key_text(&capture(&self.codec.serializable(key.value()), true)?)
                    .unwrap_or_default(),
            };
            (place.slot, place.is_flattened) = (None, false);
            place.tokens.push(token);
        }
        Ok(Some(place))
    }

    /// Adds the tokens for a field, and says whether it is written.
    fn field(&self, record: Record, index: usize, place: &mut Place) -> Result<bool, String> {
        let (codec, ty, field) = (self.codec, record.owner(), record.at(index));
        let (author, own) = (codec.author(ty), Attributes::of_type(ty, Direction::Write));
        let follows_serde = codec.follows_serde(ty);
        let tagging = if follows_serde { Tagging::of(record) } else { Tagging::External };
        let is_hand_written = !author.is_open
            && tagging == Tagging::External
            && !crate::serde::attributes::has_any(ty);
        if ty.is_dynamic() {
            return Ok(true);
        } else if matches!(author.writes, By::Refused(_))
            || (matches!(author.writes, By::OwnImpl) && (is_hand_written || own.has("into")))
        {
            return Err(format!(
                "it changes a part of a `{ty}`, which only its own `Serialize` can write"
            ));
        }
        match (record.variant(), tagging) {
            (Some(variant), Tagging::External) => place
                .tokens
                .push(codec.variants(ty, Direction::Write).names.all[variant.index()].into()),
            (Some(_), Tagging::Adjacent(content)) => place.tokens.push(content.into()),
            _ => {}
        }
        let plan = codec.plan(record, Direction::Write)?;
        let Some(number) = plan.slots.iter().position(|slot| slot.route[0] == index) else {
            return Ok(false);
        };
        let slot = &plan.slots[number];
        if slot.needs_code || field.is_redacted() || field.ty().is_secret() {
            let why = if slot.needs_code {
                "only its author's function can write"
            } else {
                "is `redact`, and so never written"
            };
            return Err(format!("it changes `{ty}.{}`, which {why}", field.name()));
        }
        let is_flattened =
            slot.route.len() > 1 || slot.is_rest || (follows_serde && slot.is_flattened);
        place.slot = (!is_flattened).then_some(slot);
        place.is_flattened = is_flattened;
        if !(is_flattened || plan.is_newtype) {
            place.tokens.push(if record.style() == Style::Named {
                slot.name.into()
            } else {
                number.to_string()
            });
        }
        Ok(true)
    }

    fn operations(&self) -> Result<Vec<Operation<'_>>, String> {
        let (codec, ways) = (self.codec, &self.patch.content.ways);
        let (mut operations, mut created) = (Vec::new(), BTreeSet::new());
        // For each list or set, its removals from the last and its additions from the first.
        let mut resizes = BTreeMap::<Reverse<Way>, [Vec<_>; 2]>::new();
        for change in self.patch.changes() {
            let Some(place) = self.place(change)? else { continue };
            let path = pointer(place.tokens.iter().map(|it| &**it));
            if place.is_flattened {
                return Err(format!(
                    "it replaces a flattened field of `{path}` whole, which no pointer can name"
                ));
            } else if let Some((path, empty)) =
                place.omitted.filter(|(path, _)| created.insert(path.clone()))
            {
                operations.push(Operation {
                    name: "add",
                    path,
                    value: Some(Operand::Plain(empty)),
                    codec,
                });
            }
            let may_be_missing =
                place.slot.is_some_and(|slot| slot.may_be_omitted() || slot.may_be_skipped);
            let name = match (change.before(), change.after()) {
                (_, None) => "remove",
                (Some(_), _) if !may_be_missing => "replace",
                _ => "add",
            };
            let is_quoted = place.slot.is_some_and(|slot| slot.is_quoted);
            let value = change.after().map(|it| {
                if is_quoted {
                    Operand::Plain(super::shape::quoted(it))
                } else {
                    Operand::Value(it)
                }
            });
            let operation = Operation { name, path, value, codec };
            let is_in_set = self.patch.content.notes[change.item.way.0].is_in_set;
            match ways.split(change.item.way) {
                Some((list, turn))
                    if change.before().zip(change.after()).is_none()
                        && (is_in_set || matches!(turn, Turn::Element(_))) =>
                {
                    resizes.entry(Reverse(list)).or_default()[usize::from(name == "add")]
                        .push(operation);
                }
                _ => operations.push(operation),
            }
        }
        // Inner lists first, while the positions on the ways to them still hold.
        for [removals, additions] in resizes.into_values() {
            operations.extend(removals.into_iter().rev().chain(additions));
        }
        Ok(operations)
    }
}

impl Serialize for Export<'_, '_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let refuse = |why| S::Error::custom(format_args!("the patch has no JSON form: {why}"));
        self.operations().map_err(refuse)?.serialize(to)
    }
}

impl Serialize for Operation<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(2 + usize::from(self.value.is_some())))?;
        map.serialize_entry("op", self.name)?;
        map.serialize_entry("path", &self.path)?;
        match &self.value {
            Some(Operand::Value(value)) => {
                map.serialize_entry("value", &self.codec.serializable(*value))?
            }
            Some(Operand::Plain(json)) => map.serialize_entry("value", json)?,
            None => {}
        }
        map.end()
    }
}
