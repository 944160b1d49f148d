//! Follows the steps of a path through a value.

use alloc::borrow::Cow;
use alloc::string::ToString;

use super::parse::Steps;
use super::{Found, PATH, Path, Step};
use crate::build::variants_named;
use crate::error::{Cause, Error, ErrorKind, Op, PathCall, Site, Snippet};
use crate::ptr::{Builder, Mut, Owned, Ref};
use crate::table::{Kind, marks};
use crate::value::{MAX_HOPS, Value, ValueMut, View};

macro_rules! followers {
    ($handle:ident, $narrow:ident) => {
        impl<'a> $handle<'a> {
            /// Returns the part at a [`Path`] that is given as text, such as
            /// `friends[0].scores["math"]`.
            ///
            /// # Errors
            /// [`ErrorKind::Syntax`] if the path is malformed, and the errors of [`at`](Self::at).
            #[inline]
            pub fn path(self, path: &str) -> Result<$handle<'a>, Error> {
                self.0.into_mut().follow_text(path).map(|place| $handle(place.$narrow()))
            }

            /// Returns the part at a parsed [`Path`].
            ///
            /// # Errors
            /// [`Error::position`] identifies the step that failed.
            ///
            /// - [`ErrorKind::NotFound`] if a field, an index or a key does not exist, or a named
            ///   variant is not active.
            /// - [`ErrorKind::Ambiguous`] if several embedded structs have the field at the same
            ///   depth.
            /// - [`ErrorKind::WrongKind`] if a step does not apply to the value. This includes a
            ///   shared cell, and a `Weak` returns [`ErrorKind::Guarded`]. Use
            ///   [`with_path`](Self::with_path) for both.
            /// - [`ErrorKind::Nil`] if the path passes through `None`.
            /// - [`ErrorKind::Syntax`] or [`ErrorKind::Overflow`] if an index or a key is not valid
            ///   for its type.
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
                    .map_err(|error| error.during_path(PathCall::At))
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
    fn any_step(mut self, step: &Step<'_>) -> Result<Mut<'a>, Error> {
        for _ in 0..MAX_HOPS {
            self = self.pointee(PATH)?;
            let Some(record) = self.record() else { return self.step_in_container(step) };
            self = match record.find_step(PATH, step).map_err(|error| error.marked(self.mark()))? {
                Found::Field(index) => return self.field(PATH, index),
                Found::Inside(index) => self.field(PATH, index)?,
                Found::Variant(variant) if variant.record().is_same(record) => return Ok(self),
                Found::Variant(_) => {
                    return Err(self.site().refuse(
                        PATH,
                        ErrorKind::NotFound,
                        "another variant is active",
                    ));
                }
            };
        }
        Err(self.site().too_many_hops(PATH))
    }

    fn step_in_container(self, step: &Step<'_>) -> Result<Mut<'a>, Error> {
        let kind = self.ty().kind();
        match step {
            Step::Entry(position) => self.entry(PATH, *position),
            Step::Field(_) if kind != Kind::Map => {
                Err(self.ty().has_no_fields(PATH).marked(self.mark()))
            }
            Step::Index(_) | Step::Key(_) if !matches!(kind, Kind::Map | Kind::Set) => {
                self.as_ref().unsized_target().indexable(PATH)?;
                self.index(PATH, step.index(PATH)?)
            }
            Step::Index(index) => self.lookup(Snippet::of(format_args!("{index}")).as_str(), None),
            // Most maps have `String` keys, so passing the step's own `String` avoids a copy.
            Step::Key(Cow::Owned(key)) | Step::Text(Cow::Owned(key)) => {
                self.lookup(key, Some(Ref::new(key)))
            }
            Step::Field(key) | Step::Key(key) | Step::Text(key) => self.lookup(key, None),
            Step::Char(key) => self.lookup(key.encode_utf8(&mut [0; 4]), None),
        }
    }

    /// Finds the value for the key that `text` denotes. `as_string` is the same text as a `String`,
    /// if the caller has one.
    fn lookup(self, text: &str, as_string: Option<Ref<'_>>) -> Result<Mut<'a>, Error> {
        let (site, wanted) = (self.site(), self.as_ref().map(PATH)?.key_type());
        let found = if wanted.ignores_lifetimes() && wanted.unsized_target().kind() == Kind::String
        {
            self.map_index(PATH, as_string.unwrap_or(Ref::new(text)))?
        } else {
            match self.as_ref().find_key(PATH, text)? {
                Key::Built(key) => self.map(PATH)?.get(PATH, key.as_ref())?,
                Key::Position(position) => {
                    self.map(PATH)?.entries().nth(position).map(|entry| entry.1)
                }
                Key::Missing => None,
            }
        };
        found.ok_or_else(|| site.error(PATH, Cause::NoKey(Some(Snippet::new(text)))))
    }

    /// The value of the map entry at position `index`, or the set element at that position.
    pub(crate) fn entry(self, op: Op, index: usize) -> Result<Mut<'a>, Error> {
        let (site, map) = (self.site(), self.map(op)?);
        let len = map.len();
        let (key, value) =
            map.entries().nth(index).ok_or_else(|| site.error(op, Cause::Range { index, len }))?;
        Ok(if site.ty.kind() == Kind::Set { key.into_mut() } else { value })
    }
}

/// How to find the map entry that a step's text denotes.
pub(crate) enum Key {
    /// Look up this key, which may be absent from the map.
    Built(Owned<'static>),
    Position(usize),
    Missing,
}

impl Ref<'_> {
    /// Builds a map key from `text` if that is allowed and possible. Otherwise searches the
    /// existing keys.
    pub(crate) fn find_key(self, op: Op, text: &str) -> Result<Key, Error> {
        let (site, map) = (self.site(), self.map(op)?);
        let wanted = map.key_type();
        // A key that is built is `'static`, so keys that may borrow are searched instead.
        let fits = wanted.is_static() || wanted.ignores_lifetimes() || !self.has(marks::BORROWED);
        // Untrusted text must not reach the `FromStr` or `Drop` of a private type. An enum key is
        // matched by its variant's name, because callers may not be allowed to build the enum.
        let own = || self.builder(op).and_then(Builder::key).ok();
        let builder = Builder::of_std(Site { ty: wanted, ..site }).or_else(own);
        match builder.filter(|_| fits && wanted.kind() != Kind::Enum).map(|key| key.parse(text)) {
            Some(Ok(key)) => return Ok(Key::Built(key)),
            Some(Err(error)) if matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Overflow) => {
                return Err(error);
            }
            _ => {}
        }
        let position = map.entries().position(|(key, _)| reads_as(Value(key), text));
        Ok(position.map_or(Key::Missing, Key::Position))
    }
}

/// Whether parsing `text` would produce `key`. This never builds a user-defined type. An opaque key
/// matches if its `Display` output equals the text.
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
            // Ignore zero-sized fields, such as the `PhantomData` in a typed id.
            View::Struct(fields) if !key.ty().has_skipped_fields() => {
                let mut filled = fields.map(|field| field.1).filter(|field| field.ty().size() > 0);
                match (filled.next(), filled.next()) {
                    (Some(only), None) => only,
                    _ => return displays_as(key, text),
                }
            }
            _ if let Some(builder) = Builder::of_std(key.0.site()) => {
                return builder
                    .parse(text)
                    .is_ok_and(|parsed| key.deep_equal(parsed.value()).unwrap_or(false));
            }
            _ => return displays_as(key, text),
        };
    }
    false
}

fn displays_as(key: Value<'_>, text: &str) -> bool {
    key.own_display().is_some_and(|shown| shown.to_string() == text)
}
