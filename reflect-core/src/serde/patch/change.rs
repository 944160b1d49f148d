//! Adds, replaces or removes the part at a JSON Pointer. The parent module defines the terms.

use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::pointer::{self, no_key};
use super::read::{inside_variant, unordered};
use super::unfinished::Unfinished;
use super::{Patcher, index_in};
use crate::copy::{Copier, CopyMode};
use crate::edit::{Access, Editor, Slot};
use crate::erased::{Failure, Outcome};
use crate::serde::content::Content;
use crate::serde::load::{Mode, Target, add_entry};
use crate::serde::wire::Form;
use crate::{Builder, Kind};

/// What an `add`, a `replace`, a `copy` or a `move` stores at its destination.
pub(super) struct Payload {
    pub data: Content,
    /// The source value of a `copy` or a `move`, if it is available as a value and not only as
    /// data.
    pub value: Option<Slot>,
    /// False for a `move` whose data does not load back as an equal value.
    pub is_lossless: bool,
}

impl Payload {
    pub fn of_data(data: Content) -> Payload {
        Payload { data, value: None, is_lossless: true }
    }

    /// Returns the data, for a destination that cannot take the value itself. Fails if using the
    /// data would lose part of a moved value.
    pub(super) fn data(&self) -> Outcome<&Content> {
        let why = "what the value writes does not load back equal, so it can move only to a place of its own type";
        if self.is_lossless { Ok(&self.data) } else { Err(Failure::ours(why)) }
    }
}

pub(super) enum Change<'c> {
    Add(Payload),
    Replace(Payload),
    /// Removes a part, and stores the removed value in `slot`. `more` yields the last token of each
    /// `remove` operation that directly follows and has the same parent. A map removes those keys
    /// in the same pass, and sets `taken` to their number.
    Remove {
        more: &'c mut dyn Iterator<Item = String>,
        taken: &'c mut usize,
        slot: &'c mut Option<Slot>,
    },
    /// Loads the data of an [`Unfinished`] part.
    Finish {
        data: Content,
        steps: usize,
        omits_hidden: bool,
    },
}

impl Change<'_> {
    pub fn payload(&self) -> Option<&Payload> {
        if let Change::Add(payload) | Change::Replace(payload) = self {
            Some(payload)
        } else {
            None
        }
    }
}

/// How far a change has progressed along its path.
#[derive(Clone, Copy)]
pub(super) struct Position<'p> {
    pub path: &'p [String],
    /// The number of tokens that have been consumed.
    pub used: usize,
    /// The number of steps since the last token was consumed. Entering a pointer, an option or a
    /// newtype is a step that consumes no token.
    pub steps: usize,
}

impl<'p> Position<'p> {
    pub fn start(path: &'p [String]) -> Position<'p> {
        Position { path, used: 0, steps: 0 }
    }

    pub(super) fn rest(self) -> &'p [String] {
        &self.path[self.used..]
    }

    /// Returns the position one step further on, where `rest` is the remainder of the path.
    pub(super) fn then(self, rest: &[String]) -> Position<'p> {
        let used = self.path.len() - rest.len();
        Position { used, steps: if used == self.used { self.steps + 1 } else { 0 }, ..self }
    }

    /// Returns true if the change applies to the part at this position, and not to a part inside
    /// it.
    pub(super) fn has_arrived(self, how: &Change<'_>) -> bool {
        self.rest().is_empty()
            && !matches!(how, Change::Finish { steps, .. } if *steps > self.steps)
    }
}

impl Patcher<'_, '_> {
    /// Applies a change at `path`. Unfinished parts that the change overwrites are discarded, and
    /// those that it may shift or depend on are loaded first.
    pub(super) fn change(
        &mut self,
        editor: &mut Editor<'_>,
        path: &[String],
        how: &mut Change<'_>,
    ) -> Outcome {
        // An insertion or a removal in a list shifts the elements after it.
        let shifts = !matches!(how, Change::Replace(_))
            && path.last().is_some_and(|last| last.parse::<usize>().is_ok());
        let is_inserted = shifts && matches!(how, Change::Add(_));
        let is_overwritten = |it: &mut Unfinished| match it.data {
            Err(_) if it.path == path => matches!(how, Change::Add(_)),
            _ => it.path.starts_with(path) && !is_inserted,
        };
        self.overwrites_moved =
            self.unfinished.extract_if(.., is_overwritten).filter(|it| it.has_moved).count() > 0;
        let above = &path[..path.len() - usize::from(shifts)];
        let must_load_first = |it: &Unfinished| {
            (it.path.starts_with(above) && it.path.len() >= path.len())
                || (it.data.is_err() && path.starts_with(&it.path))
        };
        self.finish(editor, Position::start(&[]), must_load_first)?;
        self.loader.depth = path.len();
        match self.unfinished.iter_mut().find(|it| path.starts_with(&it.path)) {
            Some(Unfinished { path: start, data: Ok(data), .. }) => {
                how.payload().map(Payload::data).transpose()?;
                pointer::change(data, &path[start.len()..], how)
            }
            _ => self.follow(editor, Position::start(path), how),
        }
    }

    /// Follows the rest of the path from the editor's position, applies the change there, and
    /// restores the editor's position.
    pub(super) fn follow(
        &mut self,
        editor: &mut Editor<'_>,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        let (builder, depth) = (editor.value().builder()?, editor.depth());
        let outcome = self.follow_form(editor, builder, at, how);
        editor.up_to(depth);
        outcome
            .map_err(|it| if builder.is_marked_redact() { it.in_secret(builder.ty()) } else { it })
    }

    fn follow_form(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        let (ty, description, target) =
            (builder.ty(), self.loader.describe(builder.ty()), Target::Type(builder));
        if at.has_arrived(how) {
            return editor
                .attempt(|editor| self.put(editor, target, how))
                .or_else(|failure| self.put_later(at, how, failure));
        } else if builder.is_marked_redact() && !self.loader.codec.reveals_secrets {
            // The success or failure of the operation would reveal what the secret contains.
            return Err(Failure::ours(
                "the field is `redact`, so a patch can only replace or remove all of it",
            ));
        }
        let (token, rest) =
            at.rest().split_first().map_or(("", at.rest()), |split| (split.0, split.1));
        let is_resized = rest.is_empty() && matches!(how, Change::Add(_) | Change::Remove { .. });
        match (
            &description.declared,
            editor.value().record().and_then(|it| description.body_of(it)),
        ) {
            _ if description.is_whole() => self.defer(editor, target, false, at, how),
            (Form::Optional(_), _) if editor.value().is_nil().unwrap_or(false) => {
                Err(no_key(token, "`null`"))
            }
            (Form::Optional(_) | Form::Transparent(_), _) => {
                self.enter(editor, at.then(at.rest()), how)
            }
            (Form::Interface, _) if !self.loader.codec.names_type_of(ty) => {
                self.enter(editor, at.then(at.rest()), how)
            }
            (Form::Interface, _)
                if !is_resized
                    && self.loader.codec.name_of(editor.value().elem()?.ty()) == Some(token) =>
            {
                self.enter(editor, at.then(rest), how)
            }
            (Form::Interface, _) => self.defer(editor, target, true, at, how),
            (Form::List(_), _) if ty.kind() == Kind::Set && !ty.is_ordered() && token != "-" => {
                Err(unordered())
            }
            (Form::List(_), _)
                if ty.kind() == Kind::Set
                    || (is_resized && !(ty.kind() == Kind::Slice && ty.is_sized())) =>
            {
                self.defer(editor, target, false, at, how)
            }
            (Form::List(_), _)
                if editor.value().elem().is_ok_and(|_| ty.kind() == Kind::Pointer) =>
            {
                self.defer(editor, target, false, at, how)
            }
            (Form::List(_), _) => {
                let index =
                    index_in(token, editor.value().len()?, is_resized && how.payload().is_some())?;
                let outcome =
                    self.at_element(editor, builder, index, is_resized, at.then(rest), how);
                outcome
                    .map_err(|it| it.at_index(index))
                    .or_else(|failure| self.add_later(editor, target, at, how, failure))
            }
            (Form::Map(..), _) => self
                .at_key(editor, builder, token, at.then(rest), how)
                .or_else(|failure| self.add_later(editor, target, at, how, failure)),
            // The patch may set the keys of a new variant before it sets the tag, so defer loading.
            (Form::Enum(all), _)
                if !matches!(how, Change::Finish { .. }) && self.writes_tag(all.tagging, at) =>
            {
                self.defer(editor, target, true, at, how)
            }
            (form, Some(body)) => match inside_variant(form, body, at.rest())
                .or(at.rest().is_empty().then_some(at.rest()))
            {
                Some(rest)
                    if rest.is_empty()
                        && !at.rest().is_empty()
                        && body.only().is_none()
                        && let Some(payload) = how.payload() =>
                {
                    self.loader.merge_record(
                        editor,
                        body,
                        Mode::Replace,
                        &mut payload.data()?.reader(true),
                        false,
                    )
                }
                Some(rest) if !(rest.is_empty() && matches!(how, Change::Remove { .. })) => {
                    self.in_body(editor, builder, body, at, rest, how)
                }
                _ => self.defer(editor, target, true, at, how),
            },
            _ => Err(no_key(token, format_args!("`{ty}`"))),
        }
    }

    /// Continues the change inside a pointer, an option or a cell.
    fn enter(
        &mut self,
        editor: &mut Editor<'_>,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        // A patch computed from serialized data repeats a change for each pointer to a shared cell.
        // Repeating an insertion or a removal would give the wrong result.
        let resizes = at.rest().last().is_some_and(|it| it == "-" || it.parse::<usize>().is_ok())
            && matches!(how, Change::Add(_) | Change::Remove { .. });
        if resizes && editor.value().kind() == Kind::Cell && editor.is_shared() {
            let path_to_cell = &at.path[..at.used];
            if self
                .resized
                .entry(editor.value().identity())
                .or_insert_with(|| path_to_cell.to_vec())
                != path_to_cell
            {
                return Err(Failure::ours(
                    "the patch adds or removes elements in one shared cell through two paths; use one of them",
                ));
            }
        }
        crate::serde::load::within_content(editor, self.loader.codec.wait, |editor| {
            self.follow(editor, at, how)
        })
    }

    fn at_element(
        &mut self,
        editor: &mut Editor<'_>,
        list: Builder,
        index: usize,
        is_resized: bool,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        match how {
            Change::Add(payload) if is_resized => {
                let element = self.new_part(editor, list.element()?, payload)?;
                Ok(editor.insert(index, element)?)
            }
            Change::Remove { slot, .. } if is_resized => {
                **slot = Some(editor.remove(index)?);
                Ok(())
            }
            _ => editor
                .down(Access::Element(index))
                .map_err(Failure::from)
                .and_then(|()| self.follow(editor, at, how)),
        }
    }

    fn at_key(
        &mut self,
        editor: &mut Editor<'_>,
        map: Builder,
        token: &str,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        let keys = map.key()?;
        let mut key_for = |token: &str| {
            self.loader.build(keys, &mut Content::from(token).key_reader()).map(Rc::new)
        };
        let key = key_for(token)?;
        let found = editor.value().map_index(key.value()).ok().map(|_| key.clone());
        let outcome = match (found, how) {
            (None, Change::Add(payload)) if at.rest().is_empty() => self
                .new_part(editor, map.elem()?, payload)
                .and_then(|value| add_entry(editor, key.clone(), value)),
            (None, _) => return Err(no_key(token, "the map")),
            (Some(first), Change::Remove { more, taken, slot }) if at.rest().is_empty() => {
                let (mut tokens, map) = (BTreeSet::from([String::from(token)]), editor.value());
                let more = more.map_while(|it| {
                    key_for(&it)
                        .ok()
                        .filter(|key| tokens.insert(it) && map.map_index(key.value()).is_ok())
                });
                let keys: Vec<_> = core::iter::once(first)
                    .chain(more.take(if self.unfinished.is_empty() { usize::MAX } else { 0 }))
                    .collect();
                **taken = keys.len() - 1;
                editor.remove_entries(keys).map(|removed| **slot = removed).map_err(Failure::from)
            }
            (Some(key), how) => editor
                .down(Access::Key(key))
                .map_err(Failure::from)
                .and_then(|()| self.follow(editor, at, how)),
        };
        outcome.map_err(|it| it.at_key(key.value(), true))
    }

    /// Replaces the value at the editor's position.
    pub(super) fn put(
        &mut self,
        editor: &mut Editor<'_>,
        target: Target,
        how: &mut Change<'_>,
    ) -> Outcome {
        match (how, target) {
            (Change::Remove { .. }, _) => Err(Failure::ours("the whole value cannot be removed")),
            (Change::Finish { data, omits_hidden: true, .. }, _) => {
                self.loader.merge(editor, Mode::Replace, &mut data.reader(true))
            }
            (Change::Finish { data, .. }, _) => {
                let new = self.loader.build_target(target, &mut data.reader(true))?;
                self.loader.set_whole(editor, new)
            }
            (Change::Add(payload) | Change::Replace(payload), _) => {
                match value_of_type(editor, editor.value().builder()?, payload) {
                    Some(value) => self.loader.swap_whole(editor, value),
                    // The old value was moved elsewhere and may share its cells with this field, so
                    // a merge in place would change the moved value too.
                    None if self.overwrites_moved => {
                        let new =
                            self.loader.build_target(target, &mut payload.data()?.reader(true))?;
                        let new = editor.keep(new);
                        self.loader.swap_whole(editor, new)
                    }
                    None => {
                        self.loader.merge(editor, Mode::Replace, &mut payload.data()?.reader(true))
                    }
                }
            }
        }
    }

    fn new_part(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        payload: &Payload,
    ) -> Outcome<Slot> {
        match value_of_type(editor, builder, payload) {
            Some(value) => Ok(value),
            None => Ok(editor.keep(self.loader.build(builder, &mut payload.data()?.reader(true))?)),
        }
    }
}

/// Returns the payload's value if it has the builder's type, or can be converted to that type by
/// adding or removing a `Some`.
fn value_of_type(editor: &mut Editor<'_>, builder: Builder, payload: &Payload) -> Option<Slot> {
    let slot = payload.value?;
    let (ty, value) = (builder.ty(), editor.kept(slot).value());
    let copy = |value| Copier::new(CopyMode::Sharing).copy(value).ok();
    let converted = match () {
        _ if value.ty() == ty => return Some(slot),
        _ if ty.kind() == Kind::Option && ty.elem_type() == Some(value.ty()) => {
            copy(value).and_then(|it| builder.wrap(it).ok())
        }
        _ => value
            .elem()
            .ok()
            .filter(|it| value.kind() == Kind::Option && it.ty() == ty)
            .and_then(copy),
    };
    converted.map(|it| editor.keep(it))
}
