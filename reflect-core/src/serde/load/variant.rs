//! Finds the variant that the input names, in each of serde's enum representations, and builds it.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{LOAD, Loader};
use crate::erased::{Event, Failure, Hint, Input, Outcome};
use crate::ptr::{Destination, PendingValue};
use crate::serde::content::Content;
use crate::serde::wire::{Alternative, Alternatives, Layout, Tagging};
use crate::{Builder, Owned};

/// A variant, and its content unless the input has none.
pub(super) type Selection<'c> = (&'static Alternative, Option<Cow<'c, Content>>);

impl Alternatives {
    #[inline]
    fn named(&'static self, name: &Event<'_, '_>) -> Outcome<&'static Alternative> {
        match name.text().and_then(|name| self.names.find(name)).map(|index| self.get(index)) {
            Some(found) if found.refusal.is_none() => Ok(found),
            _ => self.named_by(&Content::of_leaf(name)),
        }
    }

    #[inline(never)]
    fn named_by(&'static self, name: &Content) -> Outcome<&'static Alternative> {
        let text = name.key_text();
        // A format may give the variant's index, which also distinguishes two variants with the
        // same name.
        let number = text.parse::<usize>().ok().filter(|_| name.text().is_none());
        let by_number =
            number.and_then(|number| self.iter().find(|it| it.variant().index() == number));
        match by_number.or(self.names.find(&text).map(|index| self.get(index))) {
            Some(Alternative { refusal: Some(why), .. }) if by_number.is_none() => {
                Err(Failure::ours(why))
            }
            found => found
                .or(self.fallback())
                .ok_or_else(|| Failure::unknown("variant", &text, &self.names.usable())),
        }
    }

    /// Returns the variant that the tag in buffered input names, with its content. If an internal
    /// or adjacent tag is missing, this falls back to `active`, the variant of the existing value.
    pub(super) fn select<'c>(
        &'static self,
        input: &'c Content,
        active: Option<&'static Alternative>,
    ) -> Outcome<Selection<'c>> {
        let tagged = |key: &str| match (input.get(key), active) {
            (Some(name), _) if name.text().is_some() => self.named_by(name),
            (Some(name), _) if matches!(self.tagging, Tagging::Adjacent(..)) => self.named_by(name),
            (Some(_), _) => {
                Err(Failure::ours(format_args!("the key `{key}` must have the name of a variant")))
            }
            (None, Some(active)) if active.tagging() != Tagging::Untagged => Ok(active),
            (None, _) => Err(Failure::missing_key(key)),
        };
        Ok(match (self.tagging, input.bare()) {
            (Tagging::External, name @ Content::Text(_)) => (self.named_by(name)?, None),
            (Tagging::External, Content::Map(entries)) if let [(name, content)] = &entries[..] => {
                (self.named_by(name)?, Some(Cow::Borrowed(content)))
            }
            (Tagging::Internal(key), Content::Map(entries)) => {
                let rest =
                    entries.iter().filter(|entry| entry.0.text() != Some(key)).cloned().collect();
                (tagged(key)?, Some(Cow::Owned(Content::Map(rest))))
            }
            (Tagging::Adjacent(key, content), Content::Map(_)) => {
                (tagged(key)?, input.get(content).map(Cow::Borrowed))
            }
            // A format that writes no names gives the tag first.
            (Tagging::Internal(_), Content::List(all)) if let [name, rest @ ..] = &all[..] => {
                (self.named_by(name)?, Some(Cow::Owned(Content::List(rest.to_vec()))))
            }
            (Tagging::Adjacent(..), Content::List(all)) if let [name, rest @ ..] = &all[..] => {
                (self.named_by(name)?, rest.first().map(Cow::Borrowed))
            }
            _ => {
                return Err(Failure::ours(format_args!(
                    "data did not match any variant of `{}`",
                    self.name
                )));
            }
        })
    }
}

impl Loader<'_> {
    /// Reads the name of an externally tagged variant, and calls `then` to read its content.
    #[inline]
    pub(super) fn streamed_variant(
        &mut self,
        all: &'static Alternatives,
        input: &mut dyn Input<'_>,
        then: impl FnOnce(&mut Self, &'static Alternative, &mut dyn Input<'_>) -> Outcome,
    ) -> Outcome {
        input.with(Hint::Enum(all.name, &all.names.all), &"a variant", |event| {
            let Event::Enum(items) = event else { return Err(event.mismatch(&"a variant")) };
            let variant = items.next_with(|name| {
                name.with(Hint::Identifier, &"a name", |name| all.named(&name))
            })?;
            let variant = variant.ok_or_else(|| Failure::ours("the variant has no name"))?;
            items
                .value_with(|content| then(self, variant, content))
                .map_err(|it| it.at_name(variant.name()))
        })
    }

    /// Rejects unknown keys next to the tag of an adjacently tagged variant, or of an internally
    /// tagged unit variant. No body reads those keys, so nothing else would check them.
    pub(super) fn check_beside_tag(&self, variant: &Alternative, input: &Content) -> Outcome {
        let known = match variant.tagging() {
            Tagging::Adjacent(tag, content) => &[tag, content][..],
            Tagging::Internal(tag)
                if variant.body().layout == Layout::Unit && !variant.is_fallback =>
            {
                &[tag]
            }
            _ => return Ok(()),
        };
        let mut keys = input.entries().into_iter().flatten().map(|entry| entry.0.key_text());
        let unknown = keys.find(|key| !(known.contains(&&**key) || self.codec.allow_unknown_keys));
        unknown.map_or(Ok(()), |key| Err(Failure::unknown("key", &key, known)))
    }

    #[inline(never)]
    pub(super) fn build_variant(
        &mut self,
        builder: Builder,
        all: &'static Alternatives,
        to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        match all.is_streamed() {
            true => self.streamed_variant(all, input, |this, variant, content| {
                this.build_content_of(builder, variant, to, content, true)
            }),
            false => self.build_buffered(builder, all, to, input),
        }
    }

    #[inline]
    pub(super) fn build_content_of(
        &mut self,
        builder: Builder,
        variant: &'static Alternative,
        to: Destination<'_>,
        content: &mut dyn Input<'_>,
        is_streamed: bool,
    ) -> Outcome {
        if variant.is_whole {
            return Err(Failure::ours(
                "only the enum's own `Deserialize` can load this variant, and the table cannot reach it",
            ));
        }
        self.build_record(builder, variant.body(), to, content, is_streamed)
    }

    #[inline(never)]
    fn build_buffered(
        &mut self,
        builder: Builder,
        all: &'static Alternatives,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let input = &Content::read(input)?;
        let mut attempt =
            |variant: &'static Alternative, content: Option<&Content>| -> Outcome<Owned<'static>> {
                self.check_beside_tag(variant, input)?;
                let is_empty = matches!(variant.tagging(), Tagging::Internal(_))
                    && variant.body().layout == Layout::Unit;
                let content = &mut content
                    .filter(|_| !is_empty)
                    .unwrap_or(&Content::Null)
                    .reader(self.format.is_human_readable);
                let mut new = PendingValue::new(builder);
                self.build_content_of(builder, variant, new.destination(), content, false)
                    .map_err(|it| it.at_name(variant.name()))?;
                Ok(new.take().expect("it was built"))
            };
        let tagged = all
            .select(input, None)
            .and_then(|(variant, content)| attempt(variant, content.as_deref()));
        let untagged: Vec<_> = all.iter().filter(|it| it.tagging() == Tagging::Untagged).collect();
        let built = tagged.or_else(|failure| {
            untagged.into_iter().find_map(|it| attempt(it, Some(input)).ok()).ok_or(failure)
        });
        Ok(to.put(LOAD, built?)?)
    }
}
