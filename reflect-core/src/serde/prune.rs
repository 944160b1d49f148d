//! Taking hidden fields out of what a type's own `Serialize` wrote.
//!
//! The data is read along the value. Wherever a hidden part lies below, the data must have the layout
//! that serde's derive would give. Anything else could have put the secret anywhere, and is refused.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_content::{Data, Value as Datum};

use super::Choices;
use super::attributes::{Attributes, Direction};
use super::author::Tagging;
use super::content::{Content, capture, to_json};
use super::format::Format;
use super::slot::Slot;
use crate::{Record, Style, Value, View};

#[derive(Clone, Copy)]
pub(super) struct Pruner<'p> {
    pub codec: &'p Choices<'p>,
    pub format: Format,
    /// Whether named fields that are not exported go too.
    pub hides_private: bool,
    /// Whether the value lies in a cell, and so may have changed since it was written.
    pub is_live: bool,
}

/// The data is not what the value's tables lead one to expect.
struct Unlike;

type Outcome = Result<(), Unlike>;

fn require(holds: bool) -> Outcome {
    holds.then_some(()).ok_or(Unlike)
}

/// What to do with a named field.
enum Fate<'v> {
    Dropped,
    Kept,
    Pruned(Value<'v>),
}

impl Pruner<'_> {
    pub fn prune(&self, data: &mut Content, value: Value<'_>) -> Result<(), String> {
        self.checked(data, value).map_err(|Unlike| {
            let mend = match self.format.names_columns {
                true => "mark the field that holds it `#[serde(skip)]`, or use `Codec::by_tables`",
                false => super::write::NAME_THE_FIELDS,
            };
            format!("the `Serialize` of `{}` would write a hidden field that cannot be left out; {mend}", value.ty())
        })
    }

    fn checked(&self, data: &mut Content, value: Value<'_>) -> Outcome {
        let inside = self.codec.author(value.ty()).inside;
        if !(inside.secret
            || inside.dashed
            || inside.unknown
            || (inside.private && self.hides_private))
        {
            // A hand-written impl could have put a secret in the place of this text.
            return require(
                self.is_live
                    || value
                        .string()
                        .ok()
                        .is_none_or(|text| !matches!(data, Datum::String(other) if other != text)),
            );
        }
        let may_have_had = (self.is_live || inside.lock) && (inside.secret || inside.dashed);
        let has_none = || !may_have_had && self.codec.has_hidden_part(value).is_ok_and(|has| !has);
        self.parts(data, value).or_else(|Unlike| require(has_none()))
    }

    fn parts(&self, data: &mut Content, value: Value<'_>) -> Outcome {
        require(!value.is_redacted())?;
        match (value.view(), data) {
            (_, Datum::Option(None) | Datum::Unit) => Ok(()),
            (View::Option(Some(inner)), Datum::Option(Some(data))) => self.checked(data, inner),
            // Flattened, an option leaves no trace.
            (View::Option(Some(inner)) | View::Pointer(inner), data) => self.checked(data, inner),
            (View::Guarded, data) => {
                let guard = self.codec.patience.retry(|| value.borrow()).map_err(|_| Unlike)?;
                let inner = Pruner { is_live: true, ..*self };
                match data {
                    Datum::Option(Some(data)) if value.ty().shares_target() => {
                        inner.checked(data, guard.value())
                    }
                    data => inner.checked(data, guard.value()),
                }
            }
            (View::List(elements), Datum::Seq(all) | Datum::Tuple(all))
                if elements.len() == all.len() =>
            {
                all.iter_mut()
                    .zip(elements)
                    .try_for_each(|(data, element)| self.checked(data, element))
            }
            (View::Set(entries), Datum::Seq(all)) if entries.len() == all.len() => {
                all.iter_mut().zip(entries).try_for_each(|(data, (key, _))| self.checked(data, key))
            }
            (View::Map(entries), Datum::Map(all)) if entries.len() == all.len() => {
                all.iter_mut().zip(entries).try_for_each(|(data, (key, inner))| {
                    self.checked(&mut data.0, key).and_then(|()| self.checked(&mut data.1, inner))
                })
            }
            (View::Struct(_) | View::Enum(..), data) => {
                self.record(data, value, value.record().ok_or(Unlike)?)
            }
            _ => Err(Unlike),
        }
    }

    fn record(&self, data: &mut Content, value: Value<'_>, record: Record) -> Outcome {
        let own = Attributes::of_type(value.ty(), Direction::Write);
        require(!own.has("into") && !Attributes::of_record(record, Direction::Write).has("with"))?;
        let tag = own.get("tag");
        if record.num_field() == 0 && !record.has_skipped_fields() && !self.is_live {
            return Ok(());
        }
        match (Tagging::of(record), data) {
            (Tagging::Adjacent(key), Datum::Struct(outer)) => {
                let Data::Struct { fields } = &mut outer.data else { return Err(Unlike) };
                let mut rest = fields.iter_mut().filter(|field| Some(&*field.0) != tag);
                rest.try_for_each(|field| {
                    require(field.0 == key)
                        .and_then(|()| self.body(&mut field.1, value, record, None))
                })
            }
            (Tagging::External, Datum::Enum(inner)) if record.variant().is_some() => {
                self.data(&mut inner.data, value, record, None)
            }
            (Tagging::External, _) if record.variant().is_some() => Err(Unlike),
            (_, data) => self.body(data, value, record, tag),
        }
    }

    /// The fields of a record, without what says which variant it is. `tag` may stand among them.
    fn body(
        &self,
        data: &mut Content,
        value: Value<'_>,
        record: Record,
        tag: Option<&str>,
    ) -> Outcome {
        let is_transparent = Attributes::of_type(value.ty(), Direction::Write).has("transparent");
        let slots = self.codec.derived_slots(record);
        match (data, slots) {
            (data, [only])
                if is_transparent || (record.variant().is_some() && record.is_newtype()) =>
            {
                // An internal tag stands among the fields of a newtype's content.
                let taken = tag.and_then(|tag| take_first(data, tag));
                let outcome = self.position(data, value, only);
                taken.into_iter().for_each(|entry| put_first(data, entry));
                outcome
            }
            (Datum::Struct(inner), _) => self.data(&mut inner.data, value, record, tag),
            (Datum::Tuple(values), _) => self.positions(values, value, record),
            (Datum::Map(entries), _) => self.fields(
                entries,
                &|key| key_text(key).unwrap_or_default().into(),
                value,
                record,
                tag,
            ),
            _ => Err(Unlike),
        }
    }

    fn data(
        &self,
        data: &mut Data<'static>,
        value: Value<'_>,
        record: Record,
        tag: Option<&str>,
    ) -> Outcome {
        match data {
            Data::Unit => Ok(()),
            Data::NewType { value: inner } if record.is_newtype() => {
                self.positions(core::slice::from_mut(inner), value, record)
            }
            Data::NewType { value: inner } => self.body(inner, value, record, tag),
            Data::Tuple { values } => self.positions(values, value, record),
            Data::Struct { fields } => self.fields(fields, &Cow::clone, value, record, tag),
        }
    }

    fn positions(&self, all: &mut [Content], value: Value<'_>, record: Record) -> Outcome {
        let slots = self.codec.derived_slots(record);
        require(record.style() == Style::Tuple && slots.len() == all.len())?;
        all.iter_mut().zip(slots).try_for_each(|(data, slot)| self.position(data, value, slot))
    }

    /// A hidden field keeps its place, so that those after it do not shift.
    fn position(&self, data: &mut Content, owner: Value<'_>, slot: &Slot) -> Outcome {
        match self.fate(owner, slot, false)? {
            Fate::Dropped => {
                require(self.format.is_for_people).map(|()| *data = Datum::Option(None))
            }
            Fate::Kept => Ok(()),
            Fate::Pruned(part) => self.checked(data, part),
        }
    }

    fn fate<'v>(&self, owner: Value<'v>, slot: &Slot, is_named: bool) -> Result<Fate<'v>, Unlike> {
        let part = owner.field(slot.route[0]).map_err(|_| Unlike)?;
        let is_private = is_named && self.hides_private && !slot.field.is_exported();
        Ok(match slot.is_secret || is_private || self.codec.is_dashed(slot.field) {
            true => Fate::Dropped,
            false if slot.needs_code => {
                require(self.codec.has_hidden_part(part).is_ok_and(|has| !has))
                    .map(|()| Fate::Kept)?
            }
            false => Fate::Pruned(part),
        })
    }

    fn fields<K>(
        &self,
        entries: &mut Vec<(K, Content)>,
        name: &dyn Fn(&K) -> Cow<'static, str>,
        value: Value<'_>,
        record: Record,
        tag: Option<&str>,
    ) -> Outcome {
        require(record.style() == Style::Named)?;
        // A flattened field is written again by itself, to learn its keys and what is left of them.
        let (slots, mut flattened) = (self.codec.derived_slots(record), BTreeMap::new());
        for slot in slots.iter().filter(|slot| slot.is_flattened) {
            let part = value.field(slot.route[0]).map_err(|_| Unlike)?;
            let whole = capture(&self.codec.unpruned(part), self.format.is_for_people)
                .map_err(|_| Unlike)?;
            let mut kept = whole.clone();
            match self.fate(value, slot, true)? {
                Fate::Dropped => kept = Datum::Unit,
                Fate::Kept => {}
                Fate::Pruned(part) => self.checked(&mut kept, part)?,
            }
            flattened.extend(members(whole).into_iter().map(|(key, _)| (key, None)));
            flattened.extend(members(kept).into_iter().map(|(key, data)| (key, Some(data))));
        }
        let mut outcome = Ok(());
        entries.retain_mut(|(key, data)| {
            let key = name(key);
            let stays = match slots.iter().find(|slot| slot.name == key && !slot.is_flattened) {
                Some(slot) => self.fate(value, slot, true).and_then(|fate| match fate {
                    Fate::Dropped => require(self.format.names_columns).map(|()| false),
                    Fate::Kept => Ok(true),
                    Fate::Pruned(part) => self.checked(data, part).map(|()| true),
                }),
                None if let Some(kept) = flattened.remove(&key) => {
                    Ok(kept.map(|kept| *data = kept).is_some())
                }
                None if tag == Some(&key) => Ok(true),
                // It is a field that the tables skip.
                None if self.hides_private || self.codec.skips_secret(value.ty()) => {
                    require(record.has_skipped_fields() && self.format.names_columns)
                        .map(|()| false)
                }
                None => require(record.has_skipped_fields()).map(|()| true),
            };
            stays.unwrap_or_else(|Unlike| {
                outcome = Err(Unlike);
                true
            })
        });
        outcome
    }
}

/// The entries that some data gives when it is flattened.
fn members(data: Content) -> Vec<(Cow<'static, str>, Content)> {
    match data {
        Datum::Option(Some(inner)) => members(*inner),
        Datum::Struct(inner) => match inner.data {
            Data::Struct { fields } => fields,
            Data::NewType { value } => members(value),
            _ => Vec::new(),
        },
        Datum::Enum(inner) => {
            let data = match inner.data {
                Data::NewType { value } => value,
                data => Datum::Struct(
                    serde_content::Struct { name: Cow::Owned(String::new()), data }.into(),
                ),
            };
            alloc::vec![(inner.variant, data)]
        }
        Datum::Map(entries) => entries
            .into_iter()
            .filter_map(|(key, data)| Some((key_text(&key)?.into(), data)))
            .collect(),
        _ => Vec::new(),
    }
}

/// A key as JSON spells it.
pub(super) fn key_text(key: &Content) -> Option<String> {
    to_json(key).ok().map(|json| json.as_str().map_or_else(|| json.to_string(), String::from))
}

/// Takes the first entry of a struct or a map, if it has this key.
fn take_first(data: &mut Content, key: &str) -> Option<(Cow<'static, str>, Content)> {
    match data {
        Datum::Struct(inner) => match &mut inner.data {
            Data::Struct { fields } if fields.first()?.0 == key => Some(fields.remove(0)),
            _ => None,
        },
        Datum::Map(entries) if key_text(&entries.first()?.0)? == key => {
            Some((String::from(key).into(), entries.remove(0).1))
        }
        _ => None,
    }
}

fn put_first(data: &mut Content, (key, value): (Cow<'static, str>, Content)) {
    match data {
        Datum::Struct(inner) => {
            if let Data::Struct { fields } = &mut inner.data {
                fields.insert(0, (key, value));
            }
        }
        Datum::Map(entries) => entries.insert(0, (Datum::String(key), value)),
        _ => {}
    }
}
