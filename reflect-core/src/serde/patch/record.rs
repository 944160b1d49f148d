//! Follows a change into the properties of a struct or a variant. The parent module defines the terms.

use alloc::string::String;

use super::Patcher;
use super::change::{Change, Position};
use super::pointer::{self, no_key};
use super::read::property_at;
use super::unfinished::Unfinished;
use crate::edit::Editor;
use crate::erased::Outcome;
use crate::serde::content::Content;
use crate::serde::load::{Mode, Target, descend, not_exported};
use crate::serde::wire::{Body, Form, Layout, Property, Tagging};
use crate::{Builder, Kind};

impl Patcher<'_, '_> {
    /// Continues the change in a property of a struct or of the active variant. `rest` is the
    /// remainder of the path, after any token that selects the variant's content.
    pub(super) fn in_body(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        body: &'static Body,
        at: Position<'_>,
        rest: &[String],
        how: &mut Change<'_>,
    ) -> Outcome {
        let token = rest.first().map_or("", |it| &**it);
        let by_name = || {
            body.names
                .find(token)
                .filter(|_| body.layout == Layout::Named)
                .map(|number| (&body.properties[number], &rest[1..]))
        };
        let flattened = || {
            self.loader
                .flattened_for_key(body, token, &Content::Null)
                .first()
                .map(|&number| (&body.properties[number], rest))
        };
        let is_resized = rest.len() == 1 && matches!(how, Change::Add(_) | Change::Remove { .. });
        let is_removal = is_resized && how.payload().is_none();
        let is_in_option = |property: &Property| {
            body.inlined
                .iter()
                .any(|it| it.field.ty().holds_option() && property.route.starts_with(&it.route))
        };
        let (property, rest) = match property_at(body, rest).or_else(by_name).or_else(flattened) {
            _ if body.layout == Layout::Tuple && is_resized => {
                return self.defer(editor, Target::Type(builder), false, at, how);
            }
            // Changing this key may select another variant of a flattened enum, or turn an embedded
            // option into `None`. Edit the data of the whole record and load it later.
            Some((property, _))
                if !matches!(how, Change::Finish { .. })
                    && (property.is_flattened
                        && (is_resized || self.may_switch(property, at))
                        && property.field.ty().pointee().kind() != Kind::Map
                        || is_removal && is_in_option(property)) =>
            {
                return self.defer(editor, Target::Type(builder), true, at, how);
            }
            Some(found) => found,
            None if self.loader.codec.allow_unknown_keys
                && is_resized
                && how.payload().is_some() =>
            {
                return Ok(());
            }
            None => return Err(crate::serde::load::unknown_key(body, token)),
        };
        let (depth, inner) = (editor.depth(), at.then(rest));
        let outcome = match descend(editor, &property.route)? == property.route.len() {
            true => self.at_property(editor, builder, body, property, inner, how),
            false => {
                let (Change::Add(payload), []) = (how, rest) else {
                    return Err(no_key(token, format_args!("`{}`", builder.ty())));
                };
                editor.up_to(depth);
                let input = Content::object([(property.name, payload.data()?.clone())]);
                return self.loader.merge_record(
                    editor,
                    body,
                    Mode::Merge,
                    &mut input.reader(true),
                    false,
                );
            }
        };
        outcome.map_err(|it| {
            if body.only().is_some() || property.is_flattened {
                it
            } else {
                it.at_name(property.name)
            }
        })
    }

    /// Continues the change at a property. The editor must be at the property's field.
    fn at_property(
        &mut self,
        editor: &mut Editor<'_>,
        outer: Builder,
        body: &'static Body,
        property: &'static Property,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        let (has_arrived, target) = (at.has_arrived(how), Target::Function(outer, body, property));
        match how {
            _ if !editor.value().is_exported() => Err(not_exported(property)),
            Change::Remove { slot, .. } if has_arrived => {
                match self.loader.value_without_key(outer, body, property) {
                    Err(failure) => {
                        let (path, has_moved) = (at.path.to_vec(), slot.is_some());
                        self.unfinished.push(Unfinished {
                            path,
                            steps: 0,
                            data: Err(failure),
                            has_moved,
                            omits_hidden: false,
                            is_readable: false,
                        });
                        Ok(())
                    }
                    // Swap the value out, so that the default is not written into its shared cells.
                    Ok(new) if let Some(moved) = slot => {
                        *moved = editor.keep(new);
                        self.loader.swap_whole(editor, *moved)
                    }
                    Ok(new) => self.loader.set_whole(editor, new),
                }
            }
            Change::Add(payload) | Change::Replace(payload)
                if has_arrived
                    && (property.has_loader
                        || property.is_quoted
                        || (property.is_secret && payload.value.is_none())) =>
            {
                self.loader.merge_property(
                    editor,
                    outer,
                    body,
                    property,
                    Mode::Replace,
                    &mut payload.data()?.reader(true),
                )
            }
            _ if !property.has_loader => self.follow(editor, at, how),
            _ if has_arrived => self.put(editor, target, how),
            _ if property.is_secret && !self.loader.codec.reveals_secrets => {
                Err(no_key("", "a `redact` field"))
            }
            _ => self.defer(editor, target, false, at, how),
        }
    }

    /// Returns true if any operation of the patch writes the tag of the enum at this position.
    pub(super) fn writes_tag(&self, tagging: Tagging, at: Position<'_>) -> bool {
        let (Tagging::Internal(tag) | Tagging::Adjacent(tag, _)) = tagging else { return false };
        self.written
            .contains(&*(pointer::print(&at.path[..at.used]) + &pointer::print(&[tag.into()])))
    }

    /// Returns true if replacing one key of a flattened property may change more than that key's
    /// field, for example by selecting another variant.
    fn may_switch(&self, property: &Property, at: Position<'_>) -> bool {
        let description = self.loader.describe(property.field.ty().pointee());
        description.is_whole()
            || property.has_loader
            || !matches!(&description.declared, Form::Enum(all) if !self.writes_tag(all.tagging, at))
    }
}
