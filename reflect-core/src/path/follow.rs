//! Taking a path's steps in a value.

use alloc::borrow::Cow;
use alloc::string::ToString;

use super::parse::Steps;
use super::{PATH, Path, Step};
use crate::build::variants_named;
use crate::error::{Cause, Error, Site, Snippet};
use crate::ptr::{Builder, Mut, Ref};
use crate::reflect::type_of;
use crate::table::Kind;
use crate::value::{MAX_HOPS, Value, ValueMut, View};

macro_rules! followers {
    ($handle:ident, $narrow:ident) => {
        impl<'a> $handle<'a> {
            /// The value at a [`Path`] given as text, such as `friends[0].scores["math"]`.
            #[inline]
            pub fn path(self, path: &str) -> Result<$handle<'a>, Error> {
                self.0.into_mut().follow_text(path).map(|place| $handle(place.$narrow()))
            }

            /// The value at a path.
            #[inline]
            pub fn at(self, path: &Path) -> Result<$handle<'a>, Error> {
                let (place, covered) = match &path.shortcut {
                    Some((shortcut, covered)) => self
                        .0
                        .take(shortcut)
                        .map_or_else(|place| (place, 0), |place| (place, *covered)),
                    None => (self.0, 0),
                };
                if covered == path.steps.len() {
                    return Ok($handle(place));
                }
                place
                    .into_mut()
                    .follow_steps(path, covered..path.steps.len())
                    .map(|place| $handle(place.$narrow()))
            }
        }
    };
}
followers!(Value, into_ref);
followers!(ValueMut, into_mut);

impl<'a> Mut<'a> {
    #[inline]
    fn follow_text(mut self, text: &str) -> Result<Mut<'a>, Error> {
        let mut steps = Steps::new(text);
        while steps.take_plain_name(|name| self.step_into_named(name)) {}
        if steps.is_at_end() { Ok(self) } else { self.by_parts().follow_rest(steps) }
    }

    #[inline(never)]
    fn follow_rest(mut self, mut steps: Steps<'_>) -> Result<Mut<'a>, Error> {
        while let Some((position, step)) = steps.next()? {
            self = self.any_step(&step).map_err(|error| error.at(position))?;
            while steps.take_plain_name(|name| self.step_into_named(name)) {}
        }
        Ok(self)
    }

    pub(super) fn follow_steps(
        mut self,
        path: &Path,
        steps: core::ops::Range<usize>,
    ) -> Result<Mut<'a>, Error> {
        for index in steps {
            match &path.steps[index] {
                Step::Field(name) if self.step_into_named(name) => {}
                step => {
                    self = self.any_step(step).map_err(|error| error.at(path.position(index)))?
                }
            }
        }
        Ok(self)
    }

    #[inline(never)]
    fn any_step(self, step: &Step<'_>) -> Result<Mut<'a>, Error> {
        let mut place = self.pointee(PATH)?;
        let is_variant_field = matches!(step, Step::Field(name) if name == "0");
        if place.ty().is_dynamic()
            && !is_variant_field
            && place.record().is_some_and(|record| record.is_newtype())
        {
            place = place.elem(PATH)?;
        }
        let is_map = matches!(place.ty().kind(), Kind::Map | Kind::Set);
        match step {
            Step::Field(name) if place.ty().kind() == Kind::Map => place.lookup(name, None),
            Step::Field(name) => place.field_by_name(PATH, name),
            Step::Index(index) if is_map => {
                place.lookup(Snippet::of(format_args!("{index}")).as_str(), None)
            }
            Step::Index(index) => place.index(PATH, *index),
            Step::Key(key) if !is_map => match key.parse() {
                Ok(index) => place.index(PATH, index),
                Err(_) => place
                    .indexable(PATH)
                    .and(Err(type_of::<usize>().error(PATH, Cause::Unparsable(Snippet::new(key))))),
            },
            // A `String` is most often the key's own type, and then needs no copy.
            Step::Key(Cow::Owned(key)) | Step::Text(Cow::Owned(key)) => {
                place.lookup(key, Some(Ref::new(key)))
            }
            Step::Key(key) | Step::Text(key) => place.lookup(key, None),
            Step::Char(key) => place.lookup(key.encode_utf8(&mut [0; 4]), None),
            Step::Entry(index) => place.entry(*index),
        }
    }

    /// Finds the entry whose key reads as `text`.
    fn lookup(self, text: &str, as_string: Option<Ref<'_>>) -> Result<Mut<'a>, Error> {
        let (site, wanted) = (self.site(), self.as_ref().map(PATH)?.key_type());
        // Text from outside must not choose what a private type's `FromStr` and `Drop` run on. A
        // variant is matched by name, since its enum may be one that no caller may build.
        let own = || self.as_ref().builder(PATH).and_then(Builder::key).ok();
        let builder = Builder::of_std(Site { ty: wanted, ..site })
            .or_else(own)
            .filter(|_| wanted.kind() != Kind::Enum);
        // A key that is built is `'static`. Where the map's keys may borrow, they are searched instead.
        let can_look_up = wanted.is_static()
            || wanted.ignores_lifetimes()
            || !self.has(crate::table::marks::BORROWED);
        let found = match builder.filter(|_| can_look_up) {
            Some(_) if wanted.unsized_target().kind() == Kind::String => {
                self.map_index(PATH, as_string.unwrap_or(Ref::new(text)))?
            }
            Some(builder) => self.map(PATH)?.get(PATH, builder.parse(text)?.as_ref())?,
            None => self
                .map(PATH)?
                .entries()
                .find(|(key, _)| reads_as(Value(*key), text))
                .map(|(_, value)| value),
        };
        found.ok_or_else(|| site.error(PATH, Cause::NoKey(Some(Snippet::new(text)))))
    }

    fn entry(self, index: usize) -> Result<Mut<'a>, Error> {
        let (site, map) = (self.site(), self.map(PATH)?);
        let len = map.len();
        let (key, value) = map
            .entries()
            .nth(index)
            .ok_or_else(|| site.error(PATH, Cause::Range { index, len }))?;
        Ok(if site.ty.kind() == Kind::Set { key.into_mut() } else { value })
    }
}

/// Whether parsing `text` would give this key, found without building a user's type. An opaque
/// key must show as exactly that text.
pub(crate) fn reads_as(mut key: Value<'_>, text: &str) -> bool {
    for _ in 0..MAX_HOPS {
        key = match key.view() {
            View::String(key) => return key == text,
            View::Pointer(inner) | View::Option(Some(inner)) => inner,
            View::Option(None) => return text.is_empty(),
            View::Enum(_, fields) if fields.len() > 0 => return false,
            View::Enum(variant, _) => {
                return match key.ty().variant_by_name(text) {
                    Ok(named) => named.index() == variant.index(),
                    Err(_) => {
                        matches!(variants_named(key.ty(), text)[..], [only] if only.index() == variant.index())
                    }
                };
            }
            View::Struct(fields)
                if fields.fields.record().is_newtype()
                    && let Ok(only) = key.field(0) =>
            {
                only
            }
            _ if let Some(builder) = Builder::of_std(key.0.site()) => {
                return builder
                    .parse(text)
                    .is_ok_and(|parsed| key.deep_equal(parsed.value()).unwrap_or(false));
            }
            _ => return key.own_display().is_some_and(|shown| shown.to_string() == text),
        };
    }
    false
}
