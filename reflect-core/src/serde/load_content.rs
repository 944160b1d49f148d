//! Loading what an option, a pointer or a cell holds.

use alloc::boxed::Box;
use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as DeError, Visitor};

use super::load::{Existing, Load};
use crate::patch::{Edit, Turn, Way};
use crate::ptr::Unbuilt;
use crate::{Builder, ErrorKind, Guard, Kind, Owned, Value};

/// What an existing option, pointer or cell holds, while that is loaded.
struct Inner<'a> {
    held: Held<'a>,
    way: Way,
    builder: Builder,
    first_edit: usize,
}

enum Held<'a> {
    Nothing,
    Target(Value<'a>),
    Guarded(Guard<'a>),
    /// A `Cow` or a pinned box cannot lend its target, so a changed copy takes its place.
    Copy(Owned<'static>),
}

impl Inner<'_> {
    fn existing(&self) -> Option<Existing<'_>> {
        let value = match &self.held {
            Held::Nothing => return None,
            Held::Target(target) => *target,
            Held::Guarded(guard) => guard.value(),
            Held::Copy(copy) => copy.value(),
        };
        Some(Existing { value, way: self.way })
    }
}

impl<'a, 'c> Load<'a, 'c> {
    #[inline(never)]
    pub(super) fn content<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        if self.existing.is_some() {
            return self.merge_content(|inner| inner.deserialize(from));
        }
        let (elem, trail) = (self.elem()?, self.trail);
        let mut content = Unbuilt::new(elem);
        self.part_in(elem, content.vacancy(), trail).deserialize(from)?;
        self.wrap(&mut content)
    }

    #[inline(never)]
    pub(super) fn elem<E: DeError>(&mut self) -> Result<Builder, E> {
        self.check(self.builder.elem())
    }

    #[inline(never)]
    fn wrap<E: DeError>(&mut self, content: &mut Unbuilt) -> Result<(), E> {
        let put =
            self.to.as_mut().expect("a new value has room").put_wrapped(self.builder, content);
        self.check(put)
    }

    /// Has `load` merge into what the existing value holds, or build that if it holds nothing.
    #[inline(never)]
    pub(super) fn merge_content<E: DeError>(
        &mut self,
        load: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (inner, trail) = (self.enter()?, self.trail);
        let wrap = |this: &mut Self, content| this.finish(this.builder.wrap(content));
        self.merge_or_build((inner.builder, inner.existing().as_ref()), trail, load, wrap)?;
        self.leave(inner)
    }

    #[inline(never)]
    fn enter<E: DeError>(&mut self) -> Result<Box<Inner<'a>>, E> {
        let (outer, ty) = (*self.existing.expect("the caller has one"), self.builder.ty());
        let is_cell = ty.kind() == Kind::Cell && outer.value.can_addr();
        let held =
            match is_cell.then(|| self.loader.codec.patience.retry(|| outer.value.borrow())) {
                Some(Ok(guard)) => Held::Guarded(guard),
                Some(Err(error)) if error.kind() != ErrorKind::Nil => {
                    return Err(self
                        .fail(format_args!("{}; `Codec::wait` waits for a lock", error.cause())));
                }
                _ => match outer.value.elem().ok().filter(|inner| inner.ty().is_sized()) {
                    Some(inner) if ty.is_edited_in_place() || inner.ty().may_hold_cell(true) => {
                        Held::Target(inner)
                    }
                    Some(inner) => Held::Copy(self.check(inner.deep_copy())?),
                    None => Held::Nothing,
                },
            };
        let way = match held {
            Held::Guarded(_) | Held::Target(_) => self.loader.ways.add(outer.way, Turn::Content),
            _ => Way::ROOT,
        };
        let mut inner = Box::new(Inner {
            held,
            way,
            builder: self.builder,
            first_edit: self.loader.edits.len(),
        });
        inner.builder = self
            .check(inner.existing().map_or_else(|| self.builder.elem(), |it| it.value.builder()))?;
        Ok(inner)
    }

    #[inline(never)]
    #[expect(clippy::boxed_local, reason = "the caller's frame stays small")]
    fn leave<E: DeError>(&mut self, inner: Box<Inner<'_>>) -> Result<(), E> {
        let (ty, edits) = (self.builder.ty(), &mut self.loader.edits);
        match inner.held {
            Held::Copy(mut copy) => {
                let made = self.loader.commit_from(inner.first_edit, &mut copy);
                self.finish(made.and_then(|()| self.builder.wrap(copy)))
            }
            // A shared target that is replaced whole needs no copy first.
            Held::Target(target)
                if ty.shares_target()
                    && ty.kind() == Kind::Pointer
                    && target.kind() != Kind::Cell =>
            {
                match edits.pop_if(|(way, edit)| *way == inner.way && matches!(edit, Edit::Set(_)))
                {
                    Some((_, Edit::Set(target))) => self.finish(self.builder.wrap(target)),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }
}

/// Reads an option or a once cell.
pub(super) struct Optional<'l, 'a, 'c>(pub &'l mut Load<'a, 'c>);

impl<'de> Visitor<'de> for Optional<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an optional value")
    }

    fn visit_none<E: DeError>(self) -> Result<(), E> {
        if self.0.to.as_mut().is_some_and(|to| to.put_empty(false)) {
            return Ok(());
        }
        self.0.finish(Ok(self.0.builder.empty(false).expect("it may hold nothing")))
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        self.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.content(from)
    }
}
