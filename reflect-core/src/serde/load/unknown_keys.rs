//! Finds unknown keys after a type's own `Deserialize` has run.
//!
//! serde's derive buffers the input for `flatten` and for tagged and untagged enums, and silently
//! drops unknown keys from that buffer. This file compares a copy of the input with the built
//! value.

use super::Loader;
use super::body::Entries;
use crate::erased::Outcome;
use crate::serde::content::Content;
use crate::serde::wire::{Body, Form, Layout, Property, Tagging};
use crate::{Kind, Value};

impl Loader<'_> {
    /// Fails if `input` contains an unknown key at any depth. `value` was built from `input`, so it
    /// shows which enum variant each part of the input belongs to.
    pub(super) fn check_keys(&mut self, value: Value<'_>, input: &Content) -> Outcome {
        match (self.describe(value.ty()).form(), input) {
            (Form::Optional(_) | Form::Transparent(_), _) => match value.elem() {
                Ok(inner) => self.check_keys(inner, input),
                Err(_) => {
                    value.borrow().map_or(Ok(()), |guard| self.check_keys(guard.value(), input))
                }
            },
            (Form::List(_), Content::List(elements)) if value.kind() != Kind::Set => {
                let mut pairs =
                    value.indirect().iter().into_iter().flatten().zip(elements).enumerate();
                pairs.try_for_each(|(at, (value, input))| {
                    self.check_keys(value, input).map_err(|it| it.at_index(at))
                })
            }
            (Form::Map(_, values), Content::Map(entries))
                if self.describe(values).inside().keys =>
            {
                let Ok(keys) = value.builder().and_then(crate::Builder::key) else { return Ok(()) };
                entries.iter().try_for_each(|(key, input)| {
                    let Ok(key) = self.build(keys, &mut key.key_reader()) else { return Ok(()) };
                    let Ok(entry) = value.map_index(key.value()) else { return Ok(()) };
                    self.check_keys(entry, input).map_err(|it| it.at_key(key.value(), true))
                })
            }
            (Form::Struct(body), _) => self.check_body(value, body, input),
            (Form::Enum(all), _) => {
                let Some(active) =
                    value.variant().ok().map(|it| all.get(it.index())).filter(|it| !it.is_whole)
                else {
                    return Ok(());
                };
                let outcome = match all.select(input, Some(active)) {
                    _ if active.tagging() == Tagging::Untagged => {
                        self.check_body(value, active.body(), input)
                    }
                    _ if let Tagging::Adjacent(_, key) = active.tagging()
                        && let Some(content) = input.get(key) =>
                    {
                        self.check_body(value, active.body(), content)
                    }
                    Ok((_, Some(content))) => self.check_body(value, active.body(), &content),
                    _ => Ok(()),
                };
                self.check_beside_tag(active, input)
                    .and(outcome.map_err(|it| it.at_name(active.name())))
            }
            _ => Ok(()),
        }
    }

    fn check_body(&mut self, value: Value<'_>, body: &Body, input: &Content) -> Outcome {
        let check = |this: &mut Self, property: &Property, input: &Content| match value
            .field_by_index(&property.route)
        {
            Ok(field) if !property.has_loader => this.check_keys(field, input),
            _ => Ok(()),
        };
        let mut rest = Entries::new();
        match (body.only(), input) {
            (Some(only), _) => check(self, only, input)?,
            (_, Content::List(elements)) => {
                let mut pairs = body.properties.iter().zip(elements);
                pairs.try_for_each(|(property, input)| {
                    check(self, property, input).map_err(|it| it.at_name(property.name))
                })?;
            }
            (_, Content::Map(entries)) if body.layout == Layout::Named => {
                for entry in entries.iter().filter(|entry| !body.is_tolerated(&entry.0.key_text()))
                {
                    match body
                        .names
                        .find(&entry.0.key_text())
                        .map(|number| &body.properties[number])
                    {
                        Some(property) => check(self, property, &entry.1)
                            .map_err(|it| it.at_name(property.name))?,
                        None => rest.push(entry.clone()),
                    }
                }
            }
            _ => {}
        }
        self.distribute(body, rest)?
            .iter()
            .try_for_each(|(number, input)| check(self, &body.properties[*number], input))
    }
}
