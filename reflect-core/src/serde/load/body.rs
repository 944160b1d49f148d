//! Matches the input for a struct, a tuple or a variant to its properties. Building and merging
//! both use this. The parent module defines *body*, *property*, *inlined* and *flattened*.

use alloc::vec::Vec;
use core::fmt;

use serde::de::{Error as _, Expected};

use super::{LOAD, Loader};
use crate::erased::{Event, Failure, Hint, Input, Items, Once, Outcome, Receiver};
use crate::ptr::Bits;
use crate::serde::content::Content;
use crate::serde::wire::{Body, Form, Layout, Property, Tagging};
use crate::table::same;
use crate::{Builder, Kind, Owned, Type};

pub(super) type Entries = Vec<(Content, Content)>;

/// What a key in the input refers to.
enum Key {
    Property(usize),
    /// A key for a flattened property, or the name of an inlined struct. Its value is buffered.
    Other(Content),
    Ignored,
}

/// Receives one key of a record. The result is stored through `number` and `other`, because
/// returning a large value through every stack frame is slow.
struct Keys<'k> {
    loader: &'k Loader<'k>,
    body: &'static Body,
    is_map: bool,
    /// The number of the last property that was read. Keys usually arrive in order, so the property
    /// after it is tried first.
    number: &'k mut usize,
    /// Set if the last key was not the name of a property.
    other: &'k mut Option<Key>,
}

impl<'de> Receiver<'de> for Keys<'_> {
    fn receive(&mut self, key: Event<'_, 'de>) -> Outcome {
        let (names, next) = (&self.body.names, self.number.wrapping_add(1));
        let is_next = |text: &str| {
            self.body.is_plain
                && names.all.get(next).is_some_and(|it| same(it.as_bytes(), text.as_bytes()))
        };
        match key.text().and_then(|text| if is_next(text) { Some(next) } else { names.find(text) })
        {
            Some(number) => *self.number = number,
            None => {
                *self.other = Some(self.loader.classify_other_key(self.body, self.is_map, key)?)
            }
        }
        Ok(())
    }

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }
}

impl Expected for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layout {
            Layout::Named => write!(f, "the fields of {}", self.record.owner()),
            _ => write!(f, "{} with {} elements", self.record.owner(), self.properties.len()),
        }
    }
}

impl Loader<'_> {
    /// Calls `read` with the number and the input of each property that the input contains. A
    /// flattened property is read once, from a map of its entries, and only if it has any.
    ///
    /// `is_variant` is true if `input` is the content of an `Event::Enum`.
    #[inline]
    pub(super) fn each_property(
        &mut self,
        body: &'static Body,
        input: &mut dyn Input<'_>,
        is_variant: bool,
        read: &mut impl FnMut(&mut Self, usize, &mut dyn Input<'_>) -> Outcome,
    ) -> Outcome {
        let (name, len, is_map) =
            (body.name, body.properties.len(), body.is_map(self.format.names_fields));
        let is_anonymous = is_variant
            || body.record.variant().is_some()
            || body.record.owner().kind() == Kind::Tuple;
        let hint = match body.layout {
            Layout::Transparent => return self.nest(|this| read(this, 0, input)),
            Layout::Newtype => Hint::Newtype(name),
            Layout::Unit if is_anonymous => Hint::Unit,
            Layout::Unit => Hint::UnitStruct(name),
            Layout::Tuple if is_anonymous => Hint::Tuple(len),
            Layout::Tuple => Hint::TupleStruct(name, len),
            Layout::Named if is_map && is_variant => Hint::Newtype(name),
            Layout::Named if is_map => Hint::Map,
            Layout::Named => Hint::Struct(name, &body.names.all),
        };
        input.with(hint, body, |event| match (event, body.layout) {
            (Event::Unit | Event::None, Layout::Unit | Layout::Tuple) if len == 0 => Ok(()),
            (Event::Newtype(inner), Layout::Newtype) => self.nest(|this| read(this, 0, inner)),
            (Event::Newtype(inner), Layout::Named) => self.each_property(body, inner, false, read),
            (Event::Map(items), Layout::Named) => {
                self.nest(|this| this.by_keys(body, is_map, items, read))
            }
            (Event::Seq(items), _) => self.nest(|this| {
                (0..len).try_for_each(|number| {
                    let at_name = |failure: Failure| failure.at_name(body.properties[number].name);
                    let is_given =
                        items.next(&mut |input| read(this, number, input).map_err(at_name))?;
                    if is_given { Ok(()) } else { Err(Failure::invalid_length(number, body)) }
                })?;
                // TOML leaves this check to the caller.
                if this.format.ends_lists {
                    items.next(&mut |_| {
                        Err(Failure::ours(format_args!(
                            "too many elements, expected {}",
                            body as &dyn Expected
                        )))
                    })?;
                }
                Ok(())
            }),
            (other, _) => Err(other.mismatch(body)),
        })
    }

    #[inline]
    fn by_keys(
        &mut self,
        body: &'static Body,
        is_map: bool,
        items: &mut dyn Items<'_>,
        read: &mut impl FnMut(&mut Self, usize, &mut dyn Input<'_>) -> Outcome,
    ) -> Outcome {
        let (mut seen, mut rest) = (Bits::default(), Entries::new());
        let (mut number, mut other) = (usize::MAX, None);
        // RON reads a map's key as a string, and a struct's as a bare name.
        let hint = if is_map { Hint::Any } else { Hint::Identifier };
        while items.read_next(
            hint,
            &mut Keys { loader: self, body, is_map, number: &mut number, other: &mut other },
        )? {
            match if other.is_none() {
                Key::Property(number)
            } else {
                other.take().expect("it is there")
            } {
                Key::Property(number) if seen.insert(number) => {
                    items
                        .value(&mut |input| read(self, number, input))
                        .map_err(|it| it.at_name(body.names.all[number]))?;
                }
                Key::Property(number) => {
                    return Err(Failure::ours(format_args!(
                        "the key `{}` is given twice",
                        body.names.all[number]
                    )));
                }
                Key::Other(key) => rest.push((key, items.value_with(Content::read)?)),
                Key::Ignored => {
                    items.value(&mut |input| input.with(Hint::Ignored, &"any value", ignore))?
                }
            }
        }
        if rest.is_empty() { Ok(()) } else { self.by_flattened(body, rest, seen, read) }
    }

    /// Classifies a key that is not the name of a property.
    #[inline(never)]
    fn classify_other_key(&self, body: &Body, is_map: bool, key: Event<'_, '_>) -> Outcome<Key> {
        let key = Content::read(&mut Once::new(key))?;
        let text = key.key_text();
        // A format may give a field's number in place of its name.
        let number = text
            .parse()
            .ok()
            .filter(|&it| !is_map && key.text().is_none() && it < body.properties.len());
        Ok(match number {
            Some(number) => Key::Property(number),
            None if body.is_tolerated(&text) => Key::Ignored,
            None if is_map && !body.flattened.is_empty() => Key::Other(key),
            None if body.inlined.iter().any(|it| it.name == text && !body.follows_serde) => {
                Key::Other(key)
            }
            None => self.check_unknown_key(body, &text).map(|()| Key::Ignored)?,
        })
    }

    /// Returns the error for a key that names no property, unless the codec allows unknown keys.
    #[cold]
    pub fn check_unknown_key(&self, body: &Body, key: &str) -> Outcome {
        if self.codec.allow_unknown_keys { Ok(()) } else { Err(unknown_key(body, key)) }
    }

    /// Reads the buffered entries in `rest`, whose keys matched no property. `seen` contains the
    /// numbers of the properties that were already read.
    #[inline(never)]
    fn by_flattened(
        &mut self,
        body: &'static Body,
        rest: Entries,
        mut seen: Bits,
        read: &mut dyn FnMut(&mut Self, usize, &mut dyn Input<'_>) -> Outcome,
    ) -> Outcome {
        let (mut others, is_human_readable) = (Entries::new(), self.format.is_human_readable);
        for (key, value) in rest {
            // An embedded struct may also be nested under its field name, which is how a type's own
            // `Serialize` writes it.
            let inlined =
                body.inlined.iter().find(|it| it.name == key.key_text() && !body.follows_serde);
            let Some((inlined, entries)) = inlined.zip(value.entries()) else {
                others.push((key, value));
                continue;
            };
            for (key, value) in entries {
                match body
                    .names
                    .find(&key.key_text())
                    .filter(|&it| body.properties[it].route.starts_with(&inlined.route))
                {
                    Some(number) if seen.insert(number) => {
                        read(self, number, &mut value.reader(is_human_readable)).map_err(|it| {
                            it.at_name(body.names.all[number]).at_name(inlined.name)
                        })?
                    }
                    _ => self.check_unknown_key(body, &key.key_text())?,
                }
            }
        }
        for (number, entries) in self.distribute(body, others)? {
            if !seen.insert(number) {
                let name = body.names.all[number];
                return Err(Failure::ours(format_args!(
                    "the key `{name}` is given beside the entries of its map"
                )));
            }
            read(self, number, &mut entries.reader(is_human_readable))?;
        }
        Ok(())
    }

    /// Divides `rest` among the flattened properties, and returns the number of each property that
    /// received entries, with a map of those entries.
    pub(super) fn distribute(&self, body: &Body, rest: Entries) -> Outcome<Vec<(usize, Content)>> {
        let mut shares: Vec<_> =
            body.flattened.iter().map(|&number| (number, Entries::new())).collect();
        let rest = Content::Map(rest);
        // An enum tag in the input rules out the keys of other variants. Collect the entries that
        // could be tags first, so that a long map is not searched again for each key.
        let tags = Content::Map(
            rest.entries()
                .into_iter()
                .flatten()
                .filter(|it| {
                    it.1.text().is_some()
                        && body.flattened.iter().any(|&number| {
                            self.has_key(
                                body.properties[number].field.ty(),
                                &it.0.key_text(),
                                &Content::Null,
                                0,
                            ) == Some(true)
                        })
                })
                .cloned()
                .collect(),
        );
        for entry in rest.entries().into_iter().flatten() {
            let key = entry.0.key_text();
            let mut owners = self.flattened_for_key(body, &key, &tags);
            // A merge patch that changes the variant sets the old variant's keys to `null`, so look
            // the key up again in all variants.
            if owners.is_empty() && matches!(entry.1, Content::Null) {
                owners = self.flattened_for_key(body, &key, &Content::Null);
            }
            if owners.is_empty() && !body.has_unknown_keys {
                self.check_unknown_key(body, &key)?;
            }
            shares
                .iter_mut()
                .filter(|share| owners.contains(&share.0))
                .for_each(|share| share.1.push(entry.clone()));
        }
        Ok(shares
            .into_iter()
            .filter(|share| !share.1.is_empty())
            .map(|(number, entries)| (number, Content::Map(entries)))
            .collect())
    }

    /// Returns the numbers of the flattened properties that declare `key`. If none does, returns
    /// those that accept any key. `tags` is a map that contains the input's enum tags.
    pub fn flattened_for_key(&self, body: &Body, key: &str, tags: &Content) -> Vec<usize> {
        let has = |number: usize| {
            let property = &body.properties[number];
            if property.has_loader { None } else { self.has_key(property.field.ty(), key, tags, 0) }
        };
        let with =
            |answer| body.flattened.iter().copied().filter(move |&number| has(number) == answer);
        let owners: Vec<_> = with(Some(true)).collect();
        if owners.is_empty() { with(None).collect() } else { owners }
    }

    /// Returns whether the data of `ty` can contain `key`, or `None` if the type may accept any
    /// key. An internal tag in the map `tags` limits the search to the variant that it names.
    pub(super) fn has_key(
        &self,
        ty: &'static Type,
        key: &str,
        tags: &Content,
        depth: usize,
    ) -> Option<bool> {
        let any = |answers: &mut dyn Iterator<Item = Option<bool>>| {
            let answers: Vec<_> = answers.collect();
            if answers.contains(&Some(true)) {
                Some(true)
            } else {
                (!answers.contains(&None)).then_some(false)
            }
        };
        let in_body = |body: &Body| {
            let inner =
                body.flattened.iter().map(|&number| &body.properties[number]).chain(body.only());
            let own = body.layout == Layout::Named
                && (body.names.find(key).is_some() || body.is_tolerated(key));
            any(&mut inner
                .map(|it| self.has_key(it.field.ty(), key, tags, depth + 1))
                .chain([Some(own)]))
        };
        match self.describe(ty).form() {
            // Only a type that flattens itself gets this deep.
            _ if depth > 16 => Some(false),
            Form::Optional(inner) | Form::Transparent(inner) => {
                self.has_key(inner, key, tags, depth + 1)
            }
            Form::Struct(body) => in_body(body),
            Form::Enum(all) => any(&mut all.iter().map(|it| match it.tagging() {
                Tagging::External => Some(all.names.find(key).is_some()),
                Tagging::Adjacent(tag, content) => Some(key == tag || key == content),
                Tagging::Internal(tag) if key == tag => Some(true),
                Tagging::Internal(tag)
                    if tags
                        .get(tag)
                        .is_some_and(|name| it.names().all(|it| name.text() != Some(it))) =>
                {
                    Some(false)
                }
                _ => in_body(it.body()),
            })),
            Form::Scalar | Form::List(_) => Some(false),
            _ => None,
        }
    }

    /// Returns the builders for the record that declares a property's field, and for the field.
    /// `outer` is the builder for the type that `body` belongs to.
    pub(super) fn builder_of(
        &self,
        outer: Builder,
        body: &Body,
        property: &Property,
    ) -> Outcome<(Builder, Builder)> {
        let (mut owner, mut record) = (outer, body.record);
        for &index in &property.route[..property.route.len() - 1] {
            owner = owner.part(LOAD, record, index)?.pointee()?;
            record = owner.ty().record().expect("only a struct is inlined");
        }
        Ok((owner, owner.part(LOAD, record, property.position())?))
    }

    /// Builds the value of a property. Returns `None` if the input is a `null` placeholder.
    pub(super) fn build_property(
        &mut self,
        outer: Builder,
        body: &Body,
        property: &Property,
        input: &mut dyn Input<'_>,
    ) -> Outcome<Option<Owned<'static>>> {
        let (owner, builder) = self.builder_of(outer, body, property)?;
        self.unless_placeholder(body, property, input, |this, input| match property.has_loader {
            true => this
                .build_by_function(owner, property, input)
                .map_err(|it| super::attribute_failure(it, builder)),
            false => this.build(builder, input),
        })
    }

    /// Calls `read` on the input for a property, or returns `None` if that input is a placeholder.
    ///
    /// A tuple or a newtype has no key to leave out. In a human-readable format, `null` therefore
    /// stands in for a secret, or for a field with `omitempty` or `omitzero`.
    pub(super) fn unless_placeholder<T>(
        &mut self,
        body: &Body,
        property: &Property,
        input: &mut dyn Input<'_>,
        read: impl FnOnce(&mut Self, &mut dyn Input<'_>) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        let is_human_readable = self.format.is_human_readable;
        let may_be_omitted = (property.omits_empty || property.omits_zero)
            && property.field.ty().kind() != Kind::Option;
        self.reads_text = property.is_quoted && is_human_readable;
        let is_hidden = property.is_secret && !self.codec.reveals_secrets;
        let outcome = match is_human_readable
            && body.layout != Layout::Named
            && (is_hidden || may_be_omitted)
        {
            true => unless_null(input, |input| read(self, input)),
            false => read(self, input).map(Some),
        };
        self.reads_text = false;
        outcome
    }
}

/// Calls `read` on the input, or returns `None` if the input is `null`.
pub(super) fn unless_null<T>(
    input: &mut dyn Input<'_>,
    read: impl FnOnce(&mut dyn Input<'_>) -> Outcome<T>,
) -> Outcome<Option<T>> {
    input.with(Hint::Option, &"a value or null", |event| match event {
        Event::None | Event::Unit => Ok(None),
        Event::Some(inner) => read(inner).map(Some),
        other => read(&mut Once::new(other)).map(Some),
    })
}

fn ignore(event: Event<'_, '_>) -> Outcome {
    Content::read(&mut Once::new(event)).map(drop)
}

pub(in crate::serde) fn not_exported(property: &Property) -> Failure {
    Failure::ours(format_args!(
        "the field `{}` is not exported, so it cannot be loaded",
        property.name
    ))
}

pub(in crate::serde) fn unknown_key(body: &Body, key: &str) -> Failure {
    let private = body.unloaded.iter().find(|it| it.name == key && !it.field.is_exported());
    private.map_or_else(|| Failure::unknown("key", key, &body.names.usable()), not_exported)
}
