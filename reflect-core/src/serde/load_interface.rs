//! Loading a `dyn` value from `{"Name": ..}`.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as DeError, IgnoredAny, MapAccess, Visitor};

use super::content::buffer;
use super::load::Load;
use super::trail::Step;
use crate::{Any, Type};

impl Load<'_, '_> {
    fn held(&self) -> Option<&'static Type> {
        self.existing.and_then(|existing| existing.value.elem().ok()).map(|held| held.ty())
    }

    fn is_held(&self, name: &str) -> bool {
        self.held().is_some_and(|held| {
            match self.loader.codec.registry.map(|registry| registry.builder(name)) {
                Some(Ok(listed)) => listed.ty() == held,
                _ => held.listed_name() == Some(name),
            }
        })
    }

    #[inline(never)]
    pub(super) fn interface<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        self.open()?;
        self.held().inspect(|held| self.loader.expect(held));
        let is_named = self.loader.codec.names_type_of(self.builder.ty());
        match self.held() {
            None if !is_named => {
                Err(self.fail("a `dyn` value is built only by a codec that has a `Registry`"))
            }
            Some(_) if !is_named => self.merge_content(|inner| inner.deserialize(from)),
            // The value that is held may also be given without its type's name.
            Some(_) if self.loader.format.is_for_people => {
                let input = buffer(from)?;
                let is_listed = |name: &str| {
                    self.loader.codec.registry.is_some_and(|all| all.builder(name).is_ok())
                };
                let is_field = |name: &str| {
                    self.held().is_some_and(|held| self.loader.codec.has_field(held, name))
                };
                let names_type = |name: &String| {
                    self.is_held(name)
                        || ((is_listed(name) || name.starts_with(char::is_uppercase))
                            && !is_field(name))
                };
                match input
                    .as_object()
                    .is_some_and(|all| all.len() == 1 && all.keys().all(names_type))
                {
                    true => (&input).deserialize_map(Named(self)).map_err(|error| {
                        self.blame(&error);
                        self.fail("")
                    }),
                    false => self.merge_content(|inner| inner.json(&input)),
                }
            }
            _ => from.deserialize_map(Named(self)),
        }
    }
}

struct Named<'l, 'a, 'c>(&'l mut Load<'a, 'c>);

impl<'de> Visitor<'de> for Named<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one key, which names a type")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        let Some(name) = from.next_key::<String>()? else {
            return Err(A::Error::invalid_length(0, &self));
        };
        let Load { builder, existing, trail, .. } = *self.0;
        let trail = trail.then(Step::Name(&name));
        if self.0.is_held(&name) {
            self.0
                .part(builder, existing, &trail)
                .merge_content(|inner| from.next_value_seed(inner))?;
        } else {
            let (load, interface) = (&mut *self.0, builder.ty().elem().unwrap_or(builder.ty()));
            let Some(registry) = load.loader.codec.registry else {
                return Err(load.fail("another type than the one that is held is built only by a codec that has a `Registry`"));
            };
            let is_any = interface.is::<dyn Any>();
            let fits = |ty: &'static Type| is_any || ty.implements(interface);
            let listed = match registry.listed(&name) {
                Ok(listed) if fits(listed.builder.ty()) => listed,
                Ok(_) if interface.pkg_path() == <dyn Any as crate::Reflect>::TYPE.pkg_path() => {
                    return Err(load.fail(format_args!(
                        "no table says whether a type is `Send` or `Sync`, so none builds a `{interface}`; \
                         hold a `dyn` of an `#[interface]` trait with those bounds"
                    )));
                }
                Ok(listed) => {
                    let ty = listed.builder.ty();
                    return Err(load.fail(format_args!(
                        "`{ty}` does not list `{interface}` in `#[reflect(implements(..))]`"
                    )));
                }
                Err(_) => {
                    let known = registry.iter().filter(|(_, builder)| fits(builder.ty()));
                    return Err(load.unknown(
                        "type",
                        &name,
                        &known.map(|(name, _)| name).collect::<Vec<_>>(),
                    ));
                }
            };
            let concrete = listed.builder.hidden_if(builder.site().mark);
            let value = load.build(concrete, &trail, |new| from.next_value_seed(new))?;
            load.finish(match is_any {
                true if builder.ty().is::<Rc<dyn Any>>() => (listed.into_any)(value)
                    .and_then(|any| builder.from_value(Rc::<dyn Any>::from(any))),
                true if builder.ty().is::<Box<dyn Any>>() => {
                    (listed.into_any)(value).and_then(|any| builder.from_value(any))
                }
                _ => builder.wrap(value),
            })?;
        }
        match from.next_key::<IgnoredAny>()? {
            Some(_) => Err(A::Error::invalid_length(2, &self)),
            None => Ok(()),
        }
    }
}
