//! Merges input into a whole part, which only its author's code can load.
//!
//! Such a part can only be replaced. To keep what the input leaves out, the part is serialized, the
//! input is laid over that data, and the result is loaded. This is correct only if the part
//! *round-trips*, which means that loading its serialized data gives an equal value. Otherwise the
//! input alone is loaded, and the merge fails if that would change a field that the input does not
//! name.

use alloc::vec::Vec;

use super::{Loader, Mode, Target, attribute_failure};
use crate::edit::{Editor, HeldCells, Slot};
use crate::erased::{Failure, Input, Outcome};
use crate::serde::Codec;
use crate::serde::content::Content;
use crate::serde::format::Format;
use crate::serde::wire::{Layout, Property};
use crate::serde::write::Writer;
use crate::table::marks;
use crate::{Kind, Owned, Value};

impl Loader<'_> {
    pub fn build_target(
        &mut self,
        target: Target,
        input: &mut dyn Input<'_>,
    ) -> Outcome<Owned<'static>> {
        match target {
            Target::Type(builder) => self.build(builder, input),
            Target::Function(outer, body, property) => {
                let (owner, field) = self.builder_of(outer, body, property)?;
                self.build_by_function(owner, property, input)
                    .map_err(|it| attribute_failure(it, field))
            }
        }
    }

    /// Serializes the part at the editor's position, including its secrets. Returns `None` if the
    /// part cannot be serialized.
    fn current_data(&self, editor: &mut Editor<'_>, target: Target) -> Option<Content> {
        let (codec, format) = (
            Codec { reveals_secrets: true, ..self.codec },
            Format::buffer(self.format.is_human_readable),
        );
        match target {
            Target::Function(_, _, property) if property.has_writer => editor.at_parent(|editor| {
                let owner = editor.value();
                let body = self.describe(owner.ty()).body_of(property.record)?;
                let property =
                    body.properties.iter().find(|it| it.route == [property.position()])?;
                Writer::new(codec, format, Some(editor))
                    .property_data(owner, body, property)
                    .ok()?
            }),
            _ => Writer::new(codec, format, Some(editor)).marked(editor.value()).ok(),
        }
    }

    /// Returns the part's serialized data, or an error if the part does not round-trip. Editing the
    /// data is equivalent to editing the part only if it round-trips.
    pub fn round_trip_data(&mut self, editor: &mut Editor<'_>, target: Target) -> Outcome<Content> {
        let written = self.current_data(editor, target);
        written
            .filter(|it| self.loads_back(editor, target, it))
            .ok_or_else(|| refusal(editor.value()))
    }

    fn loads_back(&mut self, editor: &Editor<'_>, target: Target, written: &Content) -> bool {
        let allowed = core::mem::replace(&mut self.codec.allow_unknown_keys, true);
        let loaded = self.build_target(target, &mut written.reader(self.format.is_human_readable));
        self.codec.allow_unknown_keys = allowed;
        loaded.is_ok_and(|it| editor.are_equal(editor.value(), it.value()))
    }

    #[inline(never)]
    pub(super) fn merge_whole(
        &mut self,
        editor: &mut Editor<'_>,
        target: Target,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let is_human_readable = self.format.is_human_readable;
        let may_have_keys = mode != Mode::Replace && self.format.describes_itself;
        let written = may_have_keys.then(|| self.current_data(editor, target)).flatten();
        let has_keys = match &written {
            Some(written) => written.entries().is_some() || mode == Mode::MergePatch,
            None => {
                may_have_keys
                    && innermost(editor.value())
                        .record()
                        .is_some_and(|it| it.style() == crate::Style::Named)
            }
        };
        if !has_keys {
            let new = self.build_target(target, input)?;
            return self.set_whole(editor, new);
        }
        let input = Content::read(input)?;
        let alone = if mode == Mode::MergePatch { input.without_nulls() } else { input.clone() };
        let replacement = self.build_target(target, &mut alone.reader(is_human_readable));
        let variant_of = |value: Value<'_>| {
            value.variant().ok().filter(|_| !value.ty().is_dynamic()).map(|it| it.index())
        };
        let new = match (replacement, written) {
            (new, _) if input.entries().is_none() => new?,
            (Ok(new), _) if variant_of(new.value()) != variant_of(editor.value()) => new,
            (replacement, Some(written)) if self.loads_back(editor, target, &written) => {
                self.build_overlaid(editor, target, &written, &input, mode).or_else(|failure| {
                    // The input may use an alias for a key, so that the combined data contains the
                    // field twice. Fall back to the input alone.
                    replacement
                        .ok()
                        .filter(|new| {
                            self.changes_only_named(editor, new.value(), Some(&written), &input)
                        })
                        .ok_or(failure)
                })?
            }
            (Ok(new), written)
                if self.changes_only_named(editor, new.value(), written.as_ref(), &input) =>
            {
                new
            }
            (Err(failure), None) => return Err(failure),
            (Err(failure), Some(written)) if covers(&input, &written) => return Err(failure),
            _ => return Err(refusal(editor.value())),
        };
        self.set_whole(editor, new)
    }

    /// Builds a value from the input laid over `written`, the part's serialized data. An enum that
    /// changes its variant must keep no old data. If the first result shows such a change, the
    /// value is therefore built again without that data.
    fn build_overlaid(
        &mut self,
        editor: &Editor<'_>,
        target: Target,
        written: &Content,
        input: &Content,
        mode: Mode,
    ) -> Outcome<Owned<'static>> {
        let is_human_readable = self.format.is_human_readable;
        let mut load = |result| {
            self.build_target(
                target,
                &mut overlay(written, input, mode, result).reader(is_human_readable),
            )
        };
        let first = load(None)?;
        let codec = Codec { reveals_secrets: true, ..self.codec };
        let result = Writer::new(codec, Format::buffer(is_human_readable), Some(editor))
            .marked(first.value());
        match result {
            Ok(result)
                if matches!(target, Target::Type(_)) && has_other_variant(written, &result) =>
            {
                self.build_target(
                    target,
                    &mut overlay(written, input, mode, Some(&result)).reader(is_human_readable),
                )
            }
            _ => Ok(first),
        }
    }

    /// Returns true if `new` differs from the current value only in fields that the input names.
    fn changes_only_named(
        &self,
        editor: &Editor<'_>,
        new: Value<'_>,
        written: Option<&Content>,
        input: &Content,
    ) -> bool {
        let (old, new) = (innermost(editor.value()), innermost(new));
        let body = old
            .record()
            .and_then(|it| self.describe(old.ty()).body_of(it))
            .filter(|it| it.layout == Layout::Named);
        let Some(body) = body else { return written.is_none_or(|written| covers(input, written)) };
        let keys = || input.entries().into_iter().flatten().map(|entry| entry.0.key_text());
        let is_named_or_unchanged = |property: &Property| {
            let given = keys()
                .find(|key| *key == property.name || property.aliases().contains(&&**key))
                .and_then(|key| input.get(&key));
            let is_named = given.is_some_and(|given| {
                written
                    .and_then(|it| it.get(property.written_name))
                    .is_none_or(|it| covers(given, it))
            });
            let pair = old
                .field_by_index(&property.route)
                .and_then(|old| Ok((old, new.field_by_index(&property.route)?)));
            is_named || !pair.is_ok_and(|(old, new)| !editor.are_equal(old, new))
        };
        // A hand-written impl may use keys that differ from its field names. Nothing shows which
        // field such a key sets, so that key names no field.
        !body.record.has_skipped_fields()
            && body.properties.iter().chain(&body.unloaded).all(is_named_or_unchanged)
    }

    /// Replaces the current value, or fails if that would change a field that `check_privacy`
    /// protects.
    pub fn set_whole(&mut self, editor: &mut Editor<'_>, new: Owned<'static>) -> Outcome {
        check_privacy(editor, editor.value(), new.value())?;
        Ok(editor.set(new)?)
    }

    /// Exchanges the current value with the value in a slot, after the same check as `set_whole`.
    /// Unlike `set_whole`, this does not write into the shared cells of the old value.
    pub fn swap_whole(&mut self, editor: &mut Editor<'_>, new: Slot) -> Outcome {
        check_privacy(editor, editor.value(), editor.kept(new).value())?;
        Ok(editor.swap(new)?)
    }
}

/// Returns the value inside any newtype structs.
fn innermost(value: Value<'_>) -> Value<'_> {
    let is_wrapper =
        value.kind() == Kind::Struct && value.record().is_some_and(|it| it.is_newtype());
    value.field(0).ok().filter(|_| is_wrapper).map_or(value, innermost)
}

fn refusal(value: Value<'_>) -> Failure {
    Failure::ours(format_args!(
        "`{}` is loaded only as a whole, and what it writes does not load back equal, so a part that the input leaves out \
         would be reset; give all of it",
        value.ty()
    ))
}

/// Fails if `old` and `new` differ in a `readonly` field, or in a private field of a record that
/// also has exported fields.
fn check_privacy(editor: &Editor<'_>, old: Value<'_>, new: Value<'_>) -> Outcome {
    if old.kind() == Kind::Pointer
        && let (Ok(old), Ok(new)) = (old.elem(), new.elem())
    {
        return check_privacy(editor, old, new);
    }
    let Some(record) = old.record().filter(|it| new.record().is_some_and(|new| new.is_same(*it)))
    else {
        return Ok(());
    };
    let exports_some = record.fields().any(crate::Field::is_exported);
    for (index, field) in record.fields().enumerate().filter(|_| !old.ty().has_trusted_debug()) {
        let (old, new) = (old.field(index)?, new.field(index)?);
        if field.is_exported() || !(exports_some || field.marks() & marks::DECLARED_READONLY != 0) {
            check_privacy(editor, old, new).map_err(|it| it.at_name(field.name()))?;
        } else if !editor.are_equal(old, new) {
            return Err(Failure::ours(format_args!(
                "the field `{}` is not exported, so a load cannot change it",
                field.name()
            )));
        }
    }
    Ok(())
}

/// Returns true if `input` contains every key of `written`, recursively wherever both are maps.
pub(super) fn covers(input: &Content, written: &Content) -> bool {
    let given = input.by_key();
    let has = |(key, value): &(Content, Content)| {
        given.get(&key.key_text()).is_some_and(|it| covers(it, value))
    };
    input.entries().is_none() || written.entries().is_none_or(|all| all.iter().all(has))
}

fn variant_in(content: &Content) -> Option<u32> {
    if let Content::Marked(variant, _) = content { *variant } else { None }
}

/// Returns true if some enum has a different variant in `new` than in `old`.
fn has_other_variant(old: &Content, new: &Content) -> bool {
    let theirs = new.by_key();
    variant_in(old) != variant_in(new)
        || old.entries().into_iter().flatten().any(|(key, old)| {
            theirs.get(&key.key_text()).is_some_and(|new| has_other_variant(old, new))
        })
}

/// Returns `written` with `input` laid over it, merging maps key by key. `result` is the serialized
/// result of a first attempt, if there was one. It shows where the input changes an enum's variant.
fn overlay(written: &Content, input: &Content, mode: Mode, result: Option<&Content>) -> Content {
    let alone = || if mode == Mode::MergePatch { input.without_nulls() } else { input.clone() };
    let (Some(old), Some(new)) = (written.entries(), input.entries()) else { return alone() };
    let is_other_name = variant_in(written).is_some()
        && matches!((old, new), ([(a, old)], [(b, _)]) if !a.equals(b) && old.text().is_none());
    if is_other_name || result.is_some_and(|it| variant_in(it) != variant_in(written)) {
        return alone();
    }
    let (known, given, results) =
        (written.by_key(), input.by_key(), result.map(Content::by_key).unwrap_or_default());
    let added = new
        .iter()
        .filter(|entry| !known.contains_key(&entry.0.key_text()))
        .map(|(key, _)| (key, &Content::Null));
    let merged =
        old.iter().map(|(key, value)| (key, value)).chain(added).filter_map(|(key, old)| {
            let value = match given.get(&key.key_text()) {
                None => old.clone(),
                Some(Content::Null) if mode == Mode::MergePatch => return None,
                Some(new) => overlay(old, new, mode, results.get(&key.key_text()).copied()),
            };
            Some((key.clone(), value))
        });
    Content::Map(merged.collect::<Vec<_>>())
}
