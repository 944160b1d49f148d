//! How a typed value looks as JSON, one level deep.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Editor;
use super::document::{Document, Spot};
use crate::copy::{Copier, Manner};
use crate::patch::{Turn, Way};
use crate::serde::attributes::Direction;
use crate::serde::author::By;
use crate::serde::complete::explain;
use crate::serde::content::{Json, capture};
use crate::serde::load::Existing;
use crate::serde::prune::key_text;
use crate::serde::slot::Slot;
use crate::{Kind, Record, Style, Value};

pub(super) struct Shape {
    /// What lies behind the pointers, options, cells and newtypes, which JSON does not show.
    pub inner: Spot,
    /// The outermost of those that `null` empties.
    pub option: Option<Way>,
    pub parts: Parts,
}

pub(super) enum Parts {
    /// It is only read and loaded whole.
    None,
    /// The fields of a struct, or the entries of a map.
    Members(BTreeMap<String, Member>),
    /// The one key of an enum or a `dyn` value.
    Tagged(String, Document),
    /// With whether their number can change.
    Elements(Vec<Document>, bool),
}

pub(super) struct Member {
    /// `None` if it is left out of what is written.
    pub document: Option<Document>,
    pub way: Way,
    /// `None` for an entry.
    pub slot: Option<&'static Slot>,
    /// Whether it is set through its struct, and not by itself.
    pub goes_by_owner: bool,
}

impl Editor<'_, '_> {
    pub(super) fn visit(&mut self, way: Way) -> Result<Value<'_>, String> {
        self.transaction.visit(&self.loader.ways, way).map_err(explain)
    }

    pub(super) fn shape(&mut self, spot: Spot) -> Result<Rc<Shape>, String> {
        if let Some(known) = self.shapes.get(&spot) {
            return Ok(known.clone());
        }
        let (mut inner, mut option) = (spot, None);
        for _ in 0..crate::value::MAX_HOPS {
            let value = self.visit(inner.way)?;
            let is_option = value.kind() == Kind::Option;
            if let (Kind::Interface, Ok(held)) = (value.kind(), value.elem().map(|it| it.ty())) {
                self.loader.expect(held);
            }
            option = option.or(is_option.then_some(inner.way));
            let Some(content) = self.content(inner)? else { break };
            inner = Spot::of(content);
        }
        let shape = Rc::new(Shape { parts: self.parts(inner)?, inner, option });
        self.shapes.insert(spot, shape.clone());
        Ok(shape)
    }

    /// The way to what a wrapper holds, if that can be edited by itself.
    fn content(&mut self, Spot { way, is_body }: Spot) -> Result<Option<Way>, String> {
        let codec = self.loader.codec;
        let value = self.visit(way)?;
        let (ty, record) = (value.ty(), value.record());
        let turn = match (ty.kind(), record) {
            _ if !value.can_addr() || ty.is_secret() || !codec.author(ty).is_open => {
                return Ok(None);
            }
            (Kind::Struct | Kind::Enum, Some(record)) if is_body || ty.kind() == Kind::Struct => {
                let plan = codec.plan(record, Direction::Load)?;
                let is_written = matches!(codec.author(ty).writes, By::Tables)
                    || matches!(codec.author(ty).builds, By::OwnImpl);
                if !(plan.is_newtype && plan.is_plain && is_written) {
                    return Ok(None);
                }
                Turn::Field(record, plan.slots[0].route[0])
            }
            (Kind::Interface, _) if codec.names_type_of(ty) => return Ok(None),
            (Kind::Pointer, _) if !ty.elem().is_ok_and(|elem| elem.is_sized()) => return Ok(None),
            (Kind::Pointer, _) if !ty.is_edited_in_place() && !ty.may_hold_cell(true) => {
                return Ok(None);
            }
            (Kind::Option | Kind::Pointer | Kind::Cell | Kind::Interface, _) => Turn::Content,
            _ => return Ok(None),
        };
        let content = self.loader.ways.add(way, turn);
        Ok(self
            .transaction
            .visit_content(&self.loader.ways, content)
            .map_err(explain)?
            .then_some(content))
    }

    fn parts(&mut self, spot: Spot) -> Result<Parts, String> {
        let codec = self.loader.codec;
        let value = self.transaction.visit(&self.loader.ways, spot.way).map_err(explain)?;
        let (ty, ways) = (value.ty(), &mut self.loader.ways);
        let live = |way, value: Value<'_>| {
            Document::live(Spot::of(way), value.is_redacted() || value.ty().is_secret())
        };
        Ok(match (ty.kind(), value.record()) {
            _ if !value.can_addr() || !codec.author(ty).is_open => Parts::None,
            (Kind::Enum, Some(record)) if !spot.is_body && record.style() != Style::Unit => {
                let index = record.variant().map_or(0, |variant| variant.index());
                let name = codec.variants(ty, Direction::Write).names.all[index];
                Parts::Tagged(
                    name.into(),
                    Document::live(Spot { is_body: true, ..spot }, value.is_redacted()),
                )
            }
            (_, Some(record)) => return self.fields(spot, record),
            (Kind::Interface, _) => {
                let held = value.elem().map_err(explain)?;
                let name = codec.name_of(held.ty());
                name.map_or(Parts::None, |name| {
                    Parts::Tagged(name.into(), live(ways.add(spot.way, Turn::Content), held))
                })
            }
            (Kind::Slice | Kind::Array, _) => {
                let elements = value.iter().map_err(explain)?.enumerate();
                let elements = elements
                    .map(|(at, element)| live(ways.add(spot.way, Turn::Element([at; 2])), element));
                Parts::Elements(elements.collect(), ty.kind() == Kind::Slice)
            }
            (Kind::Map, _) => {
                let mut members = BTreeMap::new();
                self.entries(spot.way, &mut members)?;
                Parts::Members(members)
            }
            _ => Parts::None,
        })
    }

    fn entries(&mut self, map: Way, members: &mut BTreeMap<String, Member>) -> Result<(), String> {
        let (codec, mut copier) = (self.loader.codec, Copier::new(Manner::Sharing));
        for (key, value) in self
            .transaction
            .visit(&self.loader.ways, map)
            .and_then(Value::map_range)
            .map_err(explain)?
        {
            let text = match key.string() {
                Ok(text) => text.into(),
                Err(_) => key_text(&capture(&codec.unpruned(key), true)?).unwrap_or_default(),
            };
            let way =
                self.loader.ways.add(map, Turn::Key(Rc::new(copier.copy(key).map_err(explain)?)));
            let document =
                Some(Document::live(Spot::of(way), value.is_redacted() || value.ty().is_secret()));
            members.insert(text, Member { document, way, slot: None, goes_by_owner: false });
        }
        Ok(())
    }

    fn fields(&mut self, spot: Spot, record: Record) -> Result<Parts, String> {
        let codec = self.loader.codec;
        let [writes, loads] =
            [Direction::Write, Direction::Load].map(|direction| codec.plan(record, direction));
        let (writes, loads, author) = (writes?, loads?, codec.author(record.owner()));
        if record.style() == Style::Unit || loads.is_newtype || record.num_field() == 0 {
            return Ok(Parts::None);
        }
        // Only the type's own impl knows which fields it writes, and how.
        let is_foreseen = matches!(author.builds, By::OwnImpl)
            && !writes
                .slots
                .iter()
                .any(|it| codec.goes_by_owner(record.owner(), it) || it.may_be_skipped);
        let mut written = match author.writes {
            By::OwnImpl if !is_foreseen => Some(self.written(spot)?),
            _ => None,
        };

        let value = self.transaction.visit(&self.loader.ways, spot.way).map_err(explain)?;
        let (mut members, mut rest) = (Vec::new(), None);
        for slot in &writes.slots {
            let Some(field) = self
                .loader
                .reach(Existing { value, way: spot.way }, &slot.route)
                .map_err(explain)?
            else {
                continue;
            };
            let data = written
                .as_mut()
                .map(|all| all.as_object_mut().and_then(|all| all.remove(slot.name)));
            let needs_code = codec.goes_by_owner(record.owner(), slot);
            let is_secret = slot.is_secret || field.value.is_redacted();
            let document = match data {
                _ if slot.is_rest && !is_secret => {
                    rest = Some(field.way);
                    continue;
                }
                _ if is_secret => Some(Document::live(Spot::of(field.way), true)),
                Some(data) if needs_code => data.map(Document::snapshot),
                Some(None) if record.style() == Style::Named => None,
                None if record.style() == Style::Named && slot.omits(field.value, value) => None,
                _ if slot.is_quoted => Some(Document::snapshot(quoted(field.value))),
                _ => Some(Document::live(Spot::of(field.way), false)),
            };
            let loaded = loads.slots.iter().find(|loaded| loaded.route == slot.route);
            let goes_by_owner =
                needs_code || slot.is_quoted || loaded.is_none_or(|it| it.needs_code);
            members.push((
                slot.name.to_string(),
                Member { document, way: field.way, slot: loaded.or(Some(slot)), goes_by_owner },
            ));
        }
        if record.style() == Style::Tuple {
            let is_regular =
                written.is_none() && members.iter().all(|(_, member)| !member.goes_by_owner);
            let elements =
                members.into_iter().map(|(_, member)| member.document.filter(|_| is_regular));
            return Ok(elements
                .collect::<Option<_>>()
                .map_or(Parts::None, |all| Parts::Elements(all, false)));
        } else if written.is_some_and(|left| {
            left.as_object().is_none_or(|left| !left.is_empty() && rest.is_none())
        }) {
            return Ok(Parts::None);
        }
        let mut members = members.into_iter().collect();
        rest.map_or(Ok(()), |map| self.entries(map, &mut members))?;
        Ok(Parts::Members(members))
    }
}

pub(super) fn quoted(value: Value<'_>) -> Json {
    let Ok(inner) = value.0.pointee(&"").map(Value) else { return Json::Null };
    let text = inner
        .integer()
        .map(|number| number.to_string())
        .or_else(|| inner.bool().ok().map(|truth| truth.to_string()));
    text.or_else(|| inner.float().ok().map(|number| alloc::format!("{number:?}"))).into()
}
