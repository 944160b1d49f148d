//! Builds a new value by following the description of its type.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserialize;

use super::{LOAD, Loader, attribute_failure};
use crate::build::Collector;
use crate::erased::{Event, Failure, Hint, Input, Items, Outcome, Source};
use crate::ptr::{Destination, PendingValue};
use crate::serde::wire::{Form, Method};
use crate::{Builder, Kind, Owned};

impl Loader<'_> {
    #[inline]
    pub fn build(
        &mut self,
        builder: Builder,
        input: &mut dyn Input<'_>,
    ) -> Outcome<Owned<'static>> {
        let mut new = PendingValue::new(builder);
        self.build_in(builder, new.destination(), input)?;
        Ok(new.take().expect("a load that succeeds leaves a value"))
    }

    /// Builds a value directly in the uninitialized memory of `to`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn build_in(
        &mut self,
        builder: Builder,
        to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let kind = builder.ty().kind();
        let is_scalar = kind.is_basic() && !kind.is_complex();
        let outcome = if is_scalar {
            self.scalar(builder, to, input)
        } else {
            self.composite(builder, to, input)
        };
        outcome.map_err(|failure| attribute_failure(failure, builder))
    }

    // This frame is on the stack once for each level of nesting. The cases are separate functions
    // to keep it small.
    #[inline(never)]
    fn composite(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let description = self.describe(builder.ty());
        match (description.builder(), &description.declared) {
            (Method::Refused(why), _) => self.path_or_refusal(builder, to, input, why),
            (Method::Own, _) if !self.reads_text => self.build_by_own_impl_in(builder, to, input),
            (_, Form::Struct(body)) => self.build_record(builder, body, to, input, false),
            (_, Form::Enum(all)) => self.build_variant(builder, all, to, input),
            (_, Form::Optional(_)) => {
                input.with(Hint::Option, &"an optional value", |event| match event {
                    Event::Some(inner) => self.build_content(builder, to, inner),
                    Event::None | Event::Unit if to.put_empty(false) => {
                        self.reads_text = false;
                        Ok(())
                    }
                    other => Err(other.mismatch(&"an optional value")),
                })
            }
            (_, Form::Transparent(_)) => self.build_content(builder, to, input),
            (_, Form::List(_)) => self.build_list(builder, to, input),
            (_, Form::Map(..)) => self.build_map(builder, to, input),
            (_, Form::Interface) => self.build_interface(builder, to, input),
            (_, Form::Scalar | Form::Unknown) => self.scalar(builder, to, input),
        }
    }

    /// Fails with the message `why`, unless the type is a pointer to a `Path`. The table of a type
    /// such as `Box<Path>` has no `Deserialize`, so the path is parsed from a string.
    #[inline(never)]
    fn path_or_refusal(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
        why: &str,
    ) -> Outcome {
        let target = builder.ty().unsized_target();
        if target.is_sized() || target.pkg_path() != "std::path" {
            return Err(Failure::ours(why));
        }
        let text = self.build(Builder::of::<String>().hidden_if(builder.site().mark), input)?;
        Ok(to.put(LOAD, builder.parse(text.value().string()?)?)?)
    }

    #[inline(never)]
    fn build_by_own_impl_in(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        Ok(to.put(LOAD, self.build_by_own_impl(builder, Source(input))?)?)
    }

    /// Builds the content of a pointer, an option or a cell, and wraps it.
    #[inline(never)]
    fn build_content(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let elem = builder.elem()?;
        let mut content = PendingValue::new(elem);
        self.build_in(elem, content.destination(), input)?;
        Ok(to.put_wrapped(builder, &mut content)?)
    }

    #[inline(never)]
    fn build_list(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let array_len = builder.ty().len().ok().filter(|_| builder.ty().kind() == Kind::Array);
        let (mut collector, elem) = (Collector::new(LOAD, builder, 0)?, builder.element()?);
        input.with(array_len.map_or(Hint::Seq, Hint::Tuple), &"a list", |event| {
            let Event::Seq(items) = event else { return Err(event.mismatch(&"a list")) };
            self.nest(|this| {
                let (mut index, end) = (0, array_len.filter(|_| !this.format.ends_lists));
                let mut push = |input: &mut dyn Input<'_>| match &mut collector {
                    Collector::Run(_, buffer) => {
                        buffer.push_with(elem, |to| this.build_in(elem, to, input))
                    }
                    other => this.collect(other, elem, input),
                };
                while Some(index) != end
                    && items.next(&mut |input| push(input).map_err(|it| it.at_index(index)))?
                {
                    index += 1;
                }
                Ok(())
            })
        })?;
        Ok(to.put(LOAD, collector.finish(LOAD)?)?)
    }

    #[inline(never)]
    fn collect(
        &mut self,
        collector: &mut Collector,
        elem: Builder,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        Ok(collector.push(LOAD, self.build(elem, input)?)?)
    }

    /// Builds each key of a map, and calls `value` to read the value for that key.
    #[inline]
    pub(super) fn each_entry<'de>(
        &mut self,
        map: Builder,
        input: &mut dyn Input<'de>,
        mut value: impl FnMut(&mut Self, Owned<'static>, &mut dyn Items<'de>) -> Outcome,
    ) -> Outcome {
        let keys = map.key()?;
        input.with(Hint::Map, &"a map", |event| {
            let Event::Map(items) = event else { return Err(event.mismatch(&"a map")) };
            self.nest(|this| {
                while let Some(key) = items.next_with(|input| this.build(keys, input))? {
                    value(this, key, items)?;
                }
                Ok(())
            })
        })
    }

    #[inline(never)]
    fn build_map(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let (mut map, values) =
            (builder.empty(false).map_or_else(|| builder.zero(), Ok)?, builder.elem()?);
        self.each_entry(builder, input, |this, key, items| {
            let value = items
                .value_with(|input| this.build(values, input))
                .map_err(|it| it.at_key(key.value(), true))?;
            Ok(map.as_mut().insert_entry(LOAD, key, value)?)
        })?;
        Ok(to.put(LOAD, map)?)
    }

    /// Reads `{"Name": data}`, the form of a `dyn` value, and calls `then` with the name and the
    /// data.
    pub(super) fn named<T>(
        &mut self,
        input: &mut dyn Input<'_>,
        then: impl FnOnce(&mut Self, &str, &mut dyn Input<'_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let expected = &"one key, which names a type";
        input.with(Hint::Map, expected, |event| {
            let Event::Map(items) = event else { return Err(event.mismatch(expected)) };
            let wrong_length = |len| <Failure as serde::de::Error>::invalid_length(len, expected);
            let name = items
                .next_with(|key| String::deserialize(Source(key)))?
                .ok_or_else(|| wrong_length(0))?;
            let done = self.nest(|this| items.value_with(|input| then(this, &name, input)))?;
            items.next(&mut |_| Err(wrong_length(2))).map(|_| done)
        })
    }

    #[inline(never)]
    fn build_interface(
        &mut self,
        builder: Builder,
        mut to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        if !self.codec.names_type_of(builder.ty()) {
            return Err(Failure::ours(
                "a `dyn` value is built only by a codec that has a `Registry`",
            ));
        }
        Ok(to.put(
            LOAD,
            self.named(input, |this, name, input| this.build_registered(builder, name, input))?,
        )?)
    }

    /// Builds a value of the type that is registered as `name`, and wraps it in the `dyn` pointer
    /// that `builder` is for.
    pub(super) fn build_registered(
        &mut self,
        builder: Builder,
        name: &str,
        input: &mut dyn Input<'_>,
    ) -> Outcome<Owned<'static>> {
        let (ty, interface) = (builder.ty(), builder.ty().elem().unwrap_or(builder.ty()));
        let Some(registry) = self.codec.registry else {
            return Err(Failure::ours(
                "another type than the one that is held is built only by a codec that has a `Registry`",
            ));
        };
        let listed = match registry.builder(name) {
            Ok(listed) if listed.ty().implements(interface) => listed,
            Ok(listed) => {
                let ty = listed.ty();
                return Err(Failure::ours(format_args!(
                    "`{ty}` does not list `{interface}` in `#[reflect(implements(..))]`"
                )));
            }
            Err(_) => {
                let known: Vec<_> = self.codec.implementors(ty).collect();
                return Err(Failure::unknown(
                    "type",
                    name,
                    &known.iter().map(|it| &*it.0).collect::<Vec<_>>(),
                ));
            }
        };
        let value = self
            .build(listed.hidden_if(builder.site().mark), input)
            .map_err(|it| it.at_name(name))?;
        Ok(builder.wrap(value)?)
    }
}
