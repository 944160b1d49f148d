//! Merges input into an existing value. A merge follows the type's description down to the smallest
//! parts that the input names, and changes only those parts.

use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::body::unless_null;
use super::{LOAD, Loader, attribute_failure};
use crate::copy::{Copier, CopyMode};
use crate::edit::{Access, Editor, NewEntry, Slot, edit};
use crate::erased::{Atom, Failure, Input, Outcome};
use crate::serde::content::Content;
use crate::serde::wire::{Body, Form, Property};
use crate::serde::write::Writer;
use crate::{Builder, Kind, Owned, Type, Value};

/// How input is combined with the existing value.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::serde) enum Mode {
    /// Fields and map entries that the input leaves out keep their values.
    Merge,
    /// Like `Merge`, but a key whose value is `null` is removed (RFC 7396).
    MergePatch,
    /// The input is the complete new data, so a field that it leaves out is reset. Only fields that
    /// are never serialized keep their values.
    Replace,
}

/// How to build a replacement for the value at the editor's position.
#[derive(Clone, Copy)]
pub(in crate::serde) enum Target {
    Type(Builder),
    /// Calls the field's `with` or `deserialize_with` function. The builder is for the type that
    /// the body belongs to.
    Function(Builder, &'static Body, &'static Property),
}

impl Loader<'_> {
    /// Merges the input into the value at the editor's position, and restores that position
    /// afterwards.
    pub fn merge(
        &mut self,
        editor: &mut Editor<'_>,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let (builder, depth) = (editor.value().builder()?, editor.depth());
        let outcome = match mode == Mode::Replace && self.may_hide_parts(builder) {
            true => self.replace_if_changed(editor, builder, input),
            false => self.merge_by_form(editor, builder, mode, input),
        };
        editor.up_to(depth);
        outcome.map_err(|failure| attribute_failure(failure, builder))
    }

    /// Returns true for a list, a map or a whole type that may contain more than its serialized
    /// data shows, such as private fields or secrets. Replacing such a value would lose those
    /// parts.
    fn may_hide_parts(&self, builder: Builder) -> bool {
        let description = self.describe(builder.ty());
        !(builder.is_marked_redact() || builder.ty().is_dynamic())
            && match description.declared {
                Form::List(part) | Form::Map(_, part) => {
                    self.describe(part).inside().keys
                        || self.describe(part).inside().secrets.any
                        || part.records().len() > 0
                }
                _ => description.is_whole(),
            }
    }

    /// Replaces the value, unless the input equals its serialized data. An unchanged value
    /// therefore keeps the parts that are not serialized.
    #[inline(never)]
    fn replace_if_changed(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let input = Content::read(input)?;
        let has_order = |written: &Content| {
            written
                .entries()
                .into_iter()
                .flatten()
                .zip(input.entries().into_iter().flatten())
                .all(|(a, b)| a.0.key_text() == b.0.key_text())
        };
        let write = |this: &Self, value: Value<'_>| {
            Writer::new(this.codec, this.format, Some(editor)).content(value)
        };
        let is_float = |atom| matches!(atom, Atom::F32(_) | Atom::F64(_));
        let is_exactly =
            |a: &Content, b: &Content| a.equals_where(b, &|a, b| is_float(a) == is_float(b));
        let is_unchanged = write(self, editor.value()).is_ok_and(|written| {
            // `1` and `1.0` load as the same float, but may select different untagged variants.
            let mut loads_differently = || {
                let new = self.build(builder, &mut input.reader(true));
                new.and_then(|new| write(self, new.value()))
                    .is_ok_and(|new| !is_exactly(&written, &new))
            };
            written.equals(&input)
                && (!builder.ty().is_ordered() || has_order(&written))
                && (is_exactly(&written, &input) || !loads_differently())
        });
        match is_unchanged {
            true => Ok(()),
            false => self.merge_by_form(editor, builder, Mode::Replace, &mut input.reader(true)),
        }
    }

    fn merge_by_form(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let description = self.describe(builder.ty());
        match &description.declared {
            _ if description.is_whole() => {
                self.merge_whole(editor, Target::Type(builder), mode, input)
            }
            Form::Struct(body) => self.merge_record(editor, body, mode, input, false),
            _ if !editor.value().can_addr() => self.replace(editor, builder, mode, input),
            Form::Enum(all) => self.merge_variant(editor, all, mode, input),
            Form::Map(..) if mode != Mode::Replace => self.merge_map(editor, builder, mode, input),
            Form::Optional(_) if !editor.value().is_nil().unwrap_or(false) => {
                let merged =
                    unless_null(input, |input| self.merge_content(editor, builder, mode, input))?;
                merged.map_or_else(
                    || Ok(editor.set(builder.empty(false).expect("it may hold nothing"))?),
                    Ok,
                )
            }
            Form::Transparent(inner) if builder.ty().kind() == Kind::Pointer => {
                match self.innermost(inner) {
                    // Editing through a shared pointer would first copy its target. That copy is
                    // wasted if the target is then replaced, so replace the pointer instead.
                    Form::Scalar | Form::List(_) if editor.value().0.has_other_owners() => {
                        self.replace(editor, builder, mode, input)
                    }
                    Form::Unknown if editor.value().0.has_other_owners() => {
                        editor.value().check_replaceable(LOAD, editor.is_shared())?;
                        self.merge_whole(editor, Target::Type(builder), mode, input)
                    }
                    _ => self.merge_content(editor, builder, mode, input),
                }
            }
            Form::Transparent(_) => self.merge_content(editor, builder, mode, input),
            Form::Interface => self.merge_interface(editor, builder, mode, input),
            _ => self.replace(editor, builder, mode, input),
        }
    }

    /// Returns the form of `ty` after following any pointers.
    fn innermost(&self, ty: &'static Type) -> &'static Form {
        match &self.describe(ty).declared {
            Form::Transparent(inner) if ty.kind() == Kind::Pointer => self.innermost(inner),
            form => form,
        }
    }

    #[inline(never)]
    pub(super) fn replace(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        Ok(editor.set(self.build_new(builder, mode, input)?)?)
    }

    /// Builds a new part from the input alone. A `null` in a merge patch has nothing to remove from
    /// a new part, so such keys are dropped.
    pub(super) fn build_new(
        &mut self,
        builder: Builder,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome<Owned<'static>> {
        let description = self.describe(builder.ty());
        match mode == Mode::MergePatch
            && description.inside().keys
            && !matches!(description.declared, Form::List(_))
        {
            true => self.build(
                builder,
                &mut Content::read(input)?.without_nulls().reader(self.format.is_human_readable),
            ),
            false => self.build(builder, input),
        }
    }

    #[inline(never)]
    fn merge_content(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        match builder.ty().elem_type().map(|inner| self.innermost(inner)) {
            Some(Form::Scalar | Form::List(_)) if !builder.ty().is_edited_in_place() => {
                self.replace(editor, builder, mode, input)
            }
            _ => within_content(editor, self.codec.wait, |editor| self.merge(editor, mode, input)),
        }
    }

    #[inline(never)]
    fn merge_map(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        // Duplicate keys are detected by the address of their entry. Insertions and removals could
        // move entries, so they are done last.
        let (depth, mut merged, mut added, mut removed) =
            (editor.depth(), BTreeSet::new(), Vec::new(), Vec::new());
        self.each_entry(builder, input, |this, key, items| {
            let (old, key) = (editor.value().map_index(key.value()).ok(), Rc::new(key));
            let exists = old.is_some();
            if old.is_some_and(|old| old.ty().size() > 0 && !merged.insert(old.identity())) {
                return Err(Failure::ours("the key is given twice").at_key(key.value(), false));
            }
            let mut load = |input: &mut dyn Input<'_>| match exists {
                true => editor
                    .down(Access::Key(key.clone()))
                    .map_err(Failure::from)
                    .and_then(|()| this.merge(editor, mode, input)),
                false => this
                    .build_new(builder.elem()?, mode, input)
                    .map(|value| added.push((key.clone(), value))),
            };
            let is_given = items.value_with(|input| match mode {
                Mode::MergePatch => unless_null(input, load).map(|it| it.is_some()),
                _ => load(input).map(|()| true),
            });
            editor.up_to(depth);
            if !is_given.map_err(|it| it.at_key(key.value(), !exists))? && exists {
                removed.push(key);
            }
            Ok(())
        })?;
        if !removed.is_empty() {
            editor.remove_entries(removed)?;
        }
        added.into_iter().try_for_each(|(key, value)| {
            if editor.value().map_index(key.value()).is_ok() {
                return Err(Failure::ours("the key is given twice").at_key(key.value(), true));
            }
            let value = editor.keep(value);
            add_entry(editor, key, value)
        })
    }

    /// Merges into the value behind a `dyn` pointer, or replaces it if the input names another
    /// type.
    #[inline(never)]
    fn merge_interface(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let held = editor.value().elem()?.ty();
        self.expect(held);
        let registry = self.codec.registry;
        let listed = |name: &str| registry.and_then(|all| all.builder(name).ok());
        let is_held = |name: &str| {
            listed(name).map_or(held.listed_name() == Some(name), |it| it.ty() == held)
        };
        let into_held = |this: &mut Self, editor: &mut Editor<'_>, input: &mut dyn Input<'_>| {
            this.nest(|this| {
                within_content(editor, this.codec.wait, |editor| this.merge(editor, mode, input))
            })
        };
        let by_name = |this: &mut Self, editor: &mut Editor<'_>, input: &mut dyn Input<'_>| {
            this.named(input, |this, name, input| match is_held(name) {
                true => into_held(this, editor, input).map_err(|it| it.at_name(name)),
                false => Ok(editor.set(this.build_registered(builder, name, input)?)?),
            })
        };
        if !self.codec.names_type_of(builder.ty()) {
            return into_held(self, editor, input);
        } else if !self.format.is_human_readable {
            return by_name(self, editor, input);
        }
        // The input may leave out the type name, and is then merged into the current value.
        let mut input = Content::read(input)?;
        let removes_held = |entry: &(Content, Content)| {
            is_held(&entry.0.key_text()) && matches!(entry.1, Content::Null)
        };
        if mode == Mode::MergePatch
            && input.entries().is_some_and(|all| all.len() == 2 && all.iter().any(removes_held))
        {
            input = input.without_nulls();
        }
        let names_type = |name: &str| {
            is_held(name)
                || ((listed(name).is_some() || name.starts_with(char::is_uppercase))
                    && self.has_key(held, name, &Content::Null, 0) != Some(true))
        };
        match input.entries() {
            Some([(name, _)]) if names_type(&name.key_text()) => {
                by_name(self, editor, &mut input.reader(true))
            }
            _ => into_held(self, editor, &mut input.reader(true)),
        }
    }
}

/// Adds an entry to the map at the editor's position.
pub(in crate::serde) fn add_entry(
    editor: &mut Editor<'_>,
    key: Rc<Owned<'static>>,
    value: Slot,
) -> Outcome {
    let stored = Copier::new(CopyMode::Sharing).copy(key.value())?;
    Ok(editor.add_entry(NewEntry { key, stored, value })?)
}

/// Runs `change` on the content of a pointer, an option or a cell. The target of a `Cow` or a
/// pinned box cannot be borrowed mutably, so a copy is changed and then replaces the original.
pub(in crate::serde) fn within_content(
    editor: &mut Editor<'_>,
    wait: core::time::Duration,
    change: impl FnOnce(&mut Editor<'_>) -> Outcome,
) -> Outcome {
    let outer = editor.value();
    let Some(inner) = outer
        .elem()
        .ok()
        .filter(|it| !(outer.ty().is_edited_in_place() || it.ty().may_hold_cell(true)))
    else {
        editor.down(Access::Content)?;
        return change(editor);
    };
    let (builder, mut copy) = (outer.builder()?, Copier::new(CopyMode::Sharing).copy(inner)?);
    edit(LOAD, copy.as_mut(), wait, change)?;
    Ok(editor.set(builder.wrap(copy)?)?)
}
