//! Merges input into a struct, a tuple or an enum. The *active* variant of an enum is the variant
//! that the existing value has. The parent module defines the other terms.

use super::body::{not_exported, unless_null};
use super::fill::{Given, descend};
use super::{Loader, Mode, Target};
use crate::edit::Editor;
use crate::erased::{Input, Outcome};
use crate::ptr::{Bits, PendingValue};
use crate::serde::content::Content;
use crate::serde::wire::{Alternative, Alternatives, Body, Layout, Property, Tagging};
use crate::serde::write::Writer;
use crate::{Builder, Kind};

impl Loader<'_> {
    #[inline(never)]
    pub fn merge_record(
        &mut self,
        editor: &mut Editor<'_>,
        body: &'static Body,
        mode: Mode,
        input: &mut dyn Input<'_>,
        is_variant: bool,
    ) -> Outcome {
        let (builder, depth) = (editor.value().builder()?, editor.depth());
        // A field inside an embedded `None` cannot be set yet. Such fields are collected in
        // `given`, and the embedded struct is built at the end.
        let (given, mut seen) = (&mut Given::new(), Bits::default());
        self.each_property(body, input, is_variant, &mut |this, number, input| {
            let property = &body.properties[number];
            seen.insert(number);
            let is_reached = descend(editor, &property.route)? == property.route.len();
            let mut load = |input: &mut dyn Input<'_>| match is_reached {
                true => this.merge_property(editor, builder, body, property, mode, input),
                false => this
                    .build_property(builder, body, property, input)
                    .map(|it| given.extend(it.map(|it| (&property.route[..], it)))),
            };
            let is_null = match mode == Mode::MergePatch && body.layout == Layout::Named {
                true => unless_null(input, load).map(|it| it.is_none()),
                false => load(input).map(|()| false),
            };
            let outcome = is_null.and_then(|is_null| {
                if is_null && is_reached {
                    this.reset(editor, builder, body, property)
                } else {
                    Ok(())
                }
            });
            editor.up_to(depth);
            outcome
        })?;
        if mode == Mode::Replace {
            self.reset_omitted(editor, builder, body, &seen)?;
        }
        self.place(editor, body, &[], given)
    }

    /// Merges the input into one property. The editor must be at the property's field, and `outer`
    /// is the builder for the type that `body` belongs to.
    pub fn merge_property(
        &mut self,
        editor: &mut Editor<'_>,
        outer: Builder,
        body: &'static Body,
        property: &'static Property,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        if !editor.value().is_exported() {
            return self.check_unchanged(editor, property, input);
        }
        let merged = self.unless_placeholder(body, property, input, |this, input| {
            match property.has_loader {
                true => {
                    this.merge_whole(editor, Target::Function(outer, body, property), mode, input)
                }
                // The input is the complete secret, so no part of the old secret is kept.
                false
                    if mode == Mode::Replace
                        && property.is_secret
                        && !editor.value().ty().may_hold_cell(true) =>
                {
                    this.replace(editor, editor.value().builder()?, mode, input)
                }
                false => this.merge(editor, mode, input),
            }
        });
        merged.map(drop)
    }

    /// Checks the input for a field that is not exported. If the owner's own `Serialize` writes the
    /// field, the input may repeat the current value. Any other input is an error.
    #[inline(never)]
    fn check_unchanged(
        &self,
        editor: &Editor<'_>,
        property: &Property,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let is_shown = property.is_written
            && !property.is_secret
            && self.describe(property.record.owner()).is_written_by_own_impl();
        let written = is_shown
            .then(|| Writer::new(self.codec, self.format, Some(editor)).content(editor.value()));
        match written {
            Some(Ok(written))
                if self.format.is_human_readable && Content::read(input)?.equals(&written) =>
            {
                Ok(())
            }
            _ => Err(not_exported(property)),
        }
    }

    /// Resets the field at the editor's position to the value that a build gives it if its key is
    /// missing.
    #[inline(never)]
    fn reset(
        &mut self,
        editor: &mut Editor<'_>,
        outer: Builder,
        body: &Body,
        property: &Property,
    ) -> Outcome {
        if !editor.value().is_exported() {
            return Err(not_exported(property));
        }
        let new = self.value_without_key(outer, body, property)?;
        self.set_whole(editor, new)
    }

    /// Resets the serialized fields that the input left out, for `Mode::Replace`. An embedded
    /// option becomes `None` if the input contains none of its fields.
    #[inline(never)]
    fn reset_omitted(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        body: &Body,
        seen: &Bits,
    ) -> Outcome {
        let (depth, reveals) = (editor.depth(), self.codec.reveals_secrets);
        let is_given = |outer: &Property| {
            body.properties
                .iter()
                .enumerate()
                .any(|(at, it)| seen.contains(at) && it.route.starts_with(&outer.route))
        };
        for option in body
            .inlined
            .iter()
            .rev()
            .filter(|it| it.field.ty().kind() == Kind::Option && !is_given(it))
        {
            if descend(editor, &option.route)? == option.route.len() {
                editor.set(editor.value().builder()?.zero()?)?;
            }
            editor.up_to(depth);
        }
        for (number, property) in body.properties.iter().enumerate() {
            let is_shown = property.is_written
                && property.field.is_exported()
                && (reveals || !property.is_secret);
            if is_shown
                && !seen.contains(number)
                && descend(editor, &property.route)? == property.route.len()
            {
                self.reset(editor, builder, body, property)?;
            }
            editor.up_to(depth);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn merge_variant(
        &mut self,
        editor: &mut Editor<'_>,
        all: &'static Alternatives,
        mode: Mode,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let (builder, active) =
            (editor.value().builder()?, all.get(editor.value().variant()?.index()));
        // The input can be read without buffering only if reflection can build every variant
        // exactly as the enum's own `Deserialize` would.
        let is_simple = |it: &Alternative| {
            !it.is_whole
                && (it.body().blueprint.is_some()
                    || !self.describe(builder.ty()).is_built_by_own_impl())
        };
        if !(all.is_streamed() && mode != Mode::MergePatch && all.iter().all(is_simple)) {
            return self.merge_buffered(editor, all, active, mode, &Content::read(input)?);
        }
        self.streamed_variant(all, input, |this, variant, content| {
            if core::ptr::eq(variant, active) {
                return this.merge_record(editor, variant.body(), mode, content, true);
            }
            let mut new = PendingValue::new(builder);
            this.build_content_of(builder, variant, new.destination(), content, true)?;
            Ok(editor.set(new.take().expect("it was built"))?)
        })
    }

    /// Merges buffered input into an enum. The input is merged into the active variant if it
    /// belongs to that variant. Otherwise the enum is replaced.
    #[inline(never)]
    fn merge_buffered(
        &mut self,
        editor: &mut Editor<'_>,
        all: &'static Alternatives,
        active: &'static Alternative,
        mode: Mode,
        input: &Content,
    ) -> Outcome {
        let (builder, is_human_readable) =
            (editor.value().builder()?, self.format.is_human_readable);
        let into_active = |this: &mut Self, editor: &mut Editor<'_>, content: &Content| {
            let merged = this.merge_record(
                editor,
                active.body(),
                mode,
                &mut content.reader(is_human_readable),
                false,
            );
            merged.map_err(|it| it.at_name(active.name()))
        };
        // A merge patch may set the name of an inactive variant to `null`. There is nothing to
        // remove, so such entries are dropped.
        let is_absent = |(key, value): &&(Content, Content)| {
            matches!(value, Content::Null) && key.text() != Some(active.name())
        };
        let kept = input
            .entries()
            .filter(|_| mode == Mode::MergePatch && active.tagging() == Tagging::External);
        let kept =
            kept.map(|all| Content::Map(all.iter().filter(|it| !is_absent(it)).cloned().collect()));
        let input = match &kept {
            Some(Content::Map(all)) if all.is_empty() && active.body().layout != Layout::Unit => {
                return Ok(());
            }
            Some(Content::Map(all)) if !all.is_empty() => kept.as_ref().unwrap_or(input),
            _ => input,
        };
        let whole = &mut input.reader(is_human_readable);
        if active.tagging() == Tagging::Untagged {
            // The input is merged into an untagged variant only if it is a map, and the first
            // attempt requires all of its keys to belong to that variant.
            if input.entries().is_none()
                || active.is_whole
                || (mode == Mode::Replace && !self.builds_variant(builder, active, input))
            {
                return self.replace(editor, builder, mode, whole);
            }
            let allowed = core::mem::replace(&mut self.codec.allow_unknown_keys, false);
            let merged = editor.attempt(|editor| into_active(self, editor, input));
            self.codec.allow_unknown_keys = allowed;
            return merged.or_else(|failure| match self.build_new(builder, mode, whole) {
                Ok(new)
                    if new.value().variant()?.index() != active.variant().index()
                        && self.may_switch(editor, active, mode, input) =>
                {
                    Ok(editor.set(new)?)
                }
                _ if allowed => into_active(self, editor, input),
                _ => Err(failure),
            });
        }
        match all.select(input, (mode != Mode::Replace).then_some(active)) {
            Ok((variant, _)) if core::ptr::eq(variant, active) && active.is_whole => {
                self.merge_whole(editor, Target::Type(builder), mode, whole)
            }
            Ok((variant, content)) if core::ptr::eq(variant, active) => {
                self.check_beside_tag(active, input)?;
                let (is_unit, is_internal) = (
                    active.body().layout == Layout::Unit,
                    matches!(active.tagging(), Tagging::Internal(_)),
                );
                match content {
                    Some(content)
                        if mode == Mode::MergePatch
                            && active.tagging() == Tagging::External
                            && matches!(*content, Content::Null) =>
                    {
                        self.replace(editor, builder, mode, whole)
                    }
                    // The tag alone changes nothing.
                    Some(content)
                        if is_internal
                            && (is_unit
                                || (mode != Mode::Replace
                                    && content.entries().is_some_and(<[_]>::is_empty))) =>
                    {
                        Ok(())
                    }
                    None if is_unit => Ok(()),
                    Some(content) => into_active(self, editor, &content),
                    None if mode != Mode::Replace && active.tagging() != Tagging::External => {
                        Ok(())
                    }
                    None => self.replace(editor, builder, mode, whole),
                }
            }
            _ => self.replace(editor, builder, mode, whole),
        }
    }

    /// Returns true if input that the active untagged variant rejected may select another variant.
    /// The input must either contain a key that the active variant lacks, or contain all of the
    /// active variant's keys, so that no data is lost.
    fn may_switch(
        &self,
        editor: &Editor<'_>,
        active: &Alternative,
        mode: Mode,
        input: &Content,
    ) -> bool {
        let (body, given) =
            (active.body(), if mode == Mode::MergePatch { &input.without_nulls() } else { input });
        let is_foreign = |key: &str| match body.only() {
            Some(only) => self.has_key(only.field.ty(), key, &Content::Null, 0) == Some(false),
            None => {
                body.names.find(key).is_none()
                    && self.flattened_for_key(body, key, &Content::Null).is_empty()
            }
        };
        given.entries().into_iter().flatten().any(|entry| is_foreign(&entry.0.key_text()))
            || Writer::new(self.codec, self.format, Some(editor))
                .content(editor.value())
                .is_ok_and(|written| super::whole::covers(input, &written))
    }

    /// Returns false only if the input, loaded on its own, builds a different variant.
    fn builds_variant(&mut self, builder: Builder, variant: &Alternative, input: &Content) -> bool {
        let built = self.build(builder, &mut input.reader(self.format.is_human_readable));
        built.map_or(true, |it| {
            it.value().variant().is_ok_and(|it| it.index() == variant.variant().index())
        })
    }
}
