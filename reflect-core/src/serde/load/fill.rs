//! Builds a record from the properties in the input, and uses defaults for the missing ones. The
//! parent module defines *record*, *property* and *route*.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{LOAD, Loader};
use crate::copy::{Copier, CopyMode};
use crate::edit::{Access, Editor, edit};
use crate::erased::{Failure, Input, Outcome};
use crate::ptr::{Destination, Partial};
use crate::serde::content::Content;
use crate::serde::wire::{Body, Missing, Property};
use crate::table::serde_attributes::{Attributes, Direction};
use crate::{Builder, Kind, Owned, Record};

/// Field values that were built from the input and are not yet stored, keyed by their routes.
pub(super) type Given = BTreeMap<&'static [usize], Owned<'static>>;

impl Loader<'_> {
    #[inline(never)]
    pub(super) fn build_record(
        &mut self,
        builder: Builder,
        body: &'static Body,
        to: Destination<'_>,
        input: &mut dyn Input<'_>,
        is_variant: bool,
    ) -> Outcome {
        let Some(blueprint) = &body.blueprint else {
            return self.build_and_assemble(builder, body, to, input, is_variant);
        };
        let partial = &mut Partial::new(to, blueprint);
        self.each_property(body, input, is_variant, &mut |this, number, input| {
            let (field, to) = partial.field(builder, number);
            match body.is_plain || body.properties[number].is_plain() {
                true => this.build_in(field, to, input),
                false => this.build_special_field(builder, body, number, to, input),
            }
        })?;
        if partial.finish() { Ok(()) } else { self.complete(builder, body, partial) }
    }

    /// Builds a field that needs special handling, such as a secret or a field with tag options.
    #[inline(never)]
    fn build_special_field(
        &mut self,
        builder: Builder,
        body: &Body,
        number: usize,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let value = self.build_property(builder, body, &body.properties[number], input)?;
        Ok(value.map_or(Ok(()), |value| to.put(LOAD, value))?)
    }

    /// Adds the fields that the input left out.
    #[inline(never)]
    fn complete(&mut self, builder: Builder, body: &Body, partial: &mut Partial<'_>) -> Outcome {
        let default = self.default_of(builder, body.record)?;
        for (index, property) in body.properties.iter().enumerate() {
            if !partial.has(index) && (default.is_none() || property.has_own_default()) {
                let (field, mut to) = partial.field(builder, index);
                if !(property.missing == Missing::Zero
                    && field.ty().kind() == Kind::Option
                    && to.put_empty(false))
                {
                    to.put(LOAD, self.missing(builder, property)?)?;
                }
            }
        }
        match default {
            Some(default) => Ok(partial.finish_over(LOAD, default)?),
            None => {
                assert!(partial.finish(), "each field was filled");
                Ok(())
            }
        }
    }

    /// Builds the properties as separate values and then assembles the record. This is the fallback
    /// for a record that cannot be built in place, for example because it inlines or skips a field.
    #[inline(never)]
    fn build_and_assemble(
        &mut self,
        builder: Builder,
        body: &'static Body,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
        is_variant: bool,
    ) -> Outcome {
        let given = &mut Given::new();
        self.each_property(body, input, is_variant, &mut |this, number, input| {
            let property = &body.properties[number];
            given.extend(
                this.build_property(builder, body, property, input)?
                    .map(|value| (&property.route[..], value)),
            );
            Ok(())
        })?;
        Ok(to.put(LOAD, self.fill(builder, body, &[], given)?)?)
    }

    /// Returns the struct's default value, if missing fields should be taken from one.
    fn default_of(&self, builder: Builder, record: Record) -> Outcome<Option<Owned<'static>>> {
        if !self.codec.dialect.has_default(record) {
            return Ok(None);
        }
        let function = Attributes::of_type(builder.ty(), Direction::Load).get("default");
        let default = match function.filter(|_| self.codec.dialect.follows_serde(builder.ty())) {
            None | Some("") => builder.empty(true),
            Some(_) => builder.named_default(record, None),
        };
        default.map(Some).ok_or_else(|| out_of_reach(builder.ty()))
    }

    /// Returns the value for a missing property, without considering its struct's default. `owner`
    /// is the builder for the record that declares the field.
    fn missing(&mut self, owner: Builder, property: &Property) -> Outcome<Owned<'static>> {
        let field = owner.part(LOAD, property.record, property.position())?;
        match property.missing {
            _ if property.is_flattened && property.is_loaded => {
                let empty = Content::Map(Vec::new());
                self.build(field, &mut empty.reader(true)).or_else(|failure| {
                    match field.ty().holds_option() {
                        true => Ok(field.zero()?),
                        false => Err(failure),
                    }
                })
            }
            Missing::Required => Err(Failure::missing_key(property.name)),
            Missing::Function => owner
                .named_default(property.record, Some(property.position()))
                .ok_or_else(|| out_of_reach(owner.ty())),
            Missing::Default if let Some(default) = field.empty(true) => Ok(default),
            Missing::Zero | Missing::Default => Ok(field.zero()?),
        }
    }

    /// Returns the value that a build would give a property whose key is missing. The field's own
    /// `#[serde(default)]` takes precedence over the defaults of the structs around it.
    pub fn value_without_key(
        &mut self,
        outer: Builder,
        body: &Body,
        property: &Property,
    ) -> Outcome<Owned<'static>> {
        let (mut owner, mut record) = (outer, body.record);
        for (depth, &index) in
            property.route.iter().enumerate().filter(|_| !property.has_own_default())
        {
            if let Some(default) = self.default_of(owner, record)?
                && let Ok(field) = default.value().field_by_index(&property.route[depth..])
            {
                return Ok(Copier::new(CopyMode::Sharing).copy(field)?);
            } else if depth + 1 < property.route.len() {
                owner = owner.part(LOAD, record, index)?.pointee()?;
                record = owner.ty().record().expect("only a struct is inlined");
            }
        }
        self.missing(self.builder_of(outer, body, property)?.0, property)
    }

    /// Builds the record at `route` from the values in `given` and from defaults. If `builder` is
    /// for a pointer or an option, the record is wrapped in it.
    fn fill(
        &mut self,
        builder: Builder,
        body: &Body,
        route: &[usize],
        given: &mut Given,
    ) -> Outcome<Owned<'static>> {
        let Some(record) =
            (if route.is_empty() { Some(body.record) } else { builder.ty().record() })
        else {
            return Ok(builder.wrap(self.fill(builder.elem()?, body, route, given)?)?);
        };
        let routes: Vec<_> =
            (0..record.num_field()).map(|index| [route, &[index]].concat()).collect();
        let is_complete =
            record.raw().form.buildable && routes.iter().all(|it| given.contains_key(&it[..]));
        if !is_complete && let Some(mut default) = self.default_of(builder, record)? {
            let own = body
                .properties
                .iter()
                .filter(|it| it.has_own_default() && routes.contains(&it.route));
            let own: Vec<_> = own.filter(|it| !given.contains_key(&it.route[..])).collect();
            edit(LOAD, default.as_mut(), self.codec.wait, |editor| {
                for property in own {
                    editor.down(Access::Field(record, property.position()))?;
                    editor.set(self.missing(builder, property)?)?;
                    editor.up_to(0);
                }
                self.place(editor, body, route, given)
            })?;
            return Ok(default);
        }
        builder.check_buildable(LOAD, record).map_err(|error| {
            Failure::ours(format_args!("{}, or give `{}` a `Default`", error.cause(), builder.ty()))
        })?;
        let mut parts = Vec::new();
        for (index, route) in routes.iter().enumerate() {
            let field = builder.part(LOAD, record, index)?;
            let mut properties = body.properties.iter().chain(&body.unloaded);
            let has_parts = given.keys().any(|it| it.starts_with(route));
            parts.push(
                match (given.remove(&route[..]), properties.find(|it| it.route == *route)) {
                    (Some(value), _) => value,
                    (None, Some(property)) => self.missing(builder, property)?,
                    _ if has_parts
                        || (!field.ty().holds_option()
                            && body.inlined.iter().any(|it| it.route == *route)) =>
                    {
                        self.fill(field, body, route, given)?
                    }
                    _ => field.zero()?,
                },
            );
        }
        Ok(builder.assemble(LOAD, record, &mut parts, 0)?)
    }

    /// Stores the values in `given` whose routes start with `route`, which is the editor's
    /// position. If a route passes through an embedded `None`, the struct inside that option is
    /// built.
    pub(super) fn place(
        &mut self,
        editor: &mut Editor<'_>,
        body: &Body,
        route: &[usize],
        given: &mut Given,
    ) -> Outcome {
        let depth = editor.depth();
        while let Some(&full) = given.keys().find(|it| it.starts_with(route)) {
            let reached = route.len() + descend(editor, &full[route.len()..])?;
            let value = match given.remove(&full[..reached]) {
                Some(value) => value,
                None => self.fill(editor.value().builder()?, body, &full[..reached], given)?,
            };
            editor.set(value)?;
            editor.up_to(depth);
        }
        Ok(())
    }
}

/// Moves the editor along a route, and returns the number of indices that it followed. It stops
/// early at an embedded `None`.
pub(in crate::serde) fn descend(editor: &mut Editor<'_>, route: &[usize]) -> Outcome<usize> {
    for (passed, &index) in route.iter().enumerate() {
        let record = loop {
            match editor.value().record() {
                Some(record) => break record,
                None if editor.value().is_nil()? => return Ok(passed),
                None => editor.down(Access::Content)?,
            }
        };
        editor.down(Access::Field(record, index))?;
    }
    Ok(route.len())
}

fn out_of_reach(ty: &crate::Type) -> Failure {
    Failure::ours(format_args!(
        "a key is missing, and the table of `{ty}` cannot reach its default; give all of its keys"
    ))
}
