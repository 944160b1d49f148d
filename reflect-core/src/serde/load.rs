//! Loading: what to ask a format for, by kind, and what to say when that fails.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use serde::de::{DeserializeSeed, Deserializer, Error as DeError};
use serde_path_to_error::Segment;

use super::author::{By, Inside};
use super::format::Format;
use super::load_content::Optional;
use super::load_list::List;
use super::load_map::Map;
use super::trail::{Trail, line_in, without_input};
use super::{Choices, LoadError, MAX_DEPTH};
use crate::patch::{Edit, Transaction, Turn, Way, Ways};
use crate::ptr::{Unbuilt, Vacancy};
use crate::{Builder, CellKind, Error, ErrorKind, Kind, Owned, Registry, Value};

pub(super) const LOAD: crate::error::Op = &"load";

pub(super) struct Loader<'c> {
    pub codec: Choices<'c>,
    pub format: Format,
    pub ways: Ways,
    pub edits: Vec<(Way, Edit)>,
    /// Whether the scalar that comes next may be given as text.
    pub reads_text: bool,
    /// Whether the input for a field is all of it, as in a patch, and is not merged with what is there.
    pub is_complete: bool,
    /// Of the outermost type. If that has a secret, a slip may have moved it anywhere in the input.
    inside: Inside,
    /// The innermost failure, before any format has added its own words or quoted the input.
    failure: Option<LoadError>,
}

/// A value to merge into.
#[derive(Clone, Copy)]
pub(super) struct Existing<'a> {
    pub value: Value<'a>,
    pub way: Way,
}

impl<'c> Loader<'c> {
    pub fn new(codec: Choices<'c>, root: &'static crate::Type, format: Format) -> Self {
        let (ways, edits) = Default::default();
        let mut loader = Loader {
            codec,
            format,
            ways,
            edits,
            reads_text: false,
            is_complete: false,
            inside: codec.author(root).inside,
            failure: None,
        };
        for (_, listed) in
            codec.registry.filter(|_| loader.inside.unknown).into_iter().flat_map(Registry::iter)
        {
            loader.expect(listed.ty());
        }
        loader
    }

    /// Notes a type that a `dyn` in the outermost one may hold, since its secrets count too.
    pub fn expect(&mut self, ty: &'static crate::Type) {
        let theirs = self.codec.author(ty).inside;
        self.inside.secret |= theirs.secret;
        self.inside.secret_number |= theirs.secret_number;
    }

    /// Whether no error may quote the input.
    pub fn is_discreet(&self) -> bool {
        self.inside.secret
    }

    /// Runs a load that has no parent.
    pub fn run<T, E: Display>(
        &mut self,
        builder: Builder,
        existing: Option<Existing<'_>>,
        load: impl FnOnce(&mut Load<'_, 'c>) -> Result<T, E>,
    ) -> Result<T, LoadError> {
        let mut root = Load {
            loader: self,
            builder,
            existing: existing.as_ref(),
            to: None,
            trail: &Trail::ROOT,
        };
        let loaded = load(&mut root).inspect_err(|error| root.blame(error));
        loaded.map_err(|error| LoadError {
            line: line_in(&error.to_string()),
            ..self.failure.take().expect("the error was blamed")
        })
    }

    /// Runs a load that may fail without ending this one.
    pub fn attempt<T, E>(
        &mut self,
        load: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, Option<LoadError>> {
        load(self).map_err(|_| self.failure.take())
    }

    pub fn restore(&mut self, failure: Option<LoadError>) {
        self.failure = failure;
    }

    /// Makes the edits from this one on, whose ways start at a new value.
    pub fn commit_from(&mut self, first: usize, value: &mut Owned<'_>) -> Result<(), Error> {
        Transaction::new(LOAD, value.as_mut(), self.codec.patience)?
            .commit(&self.ways, self.edits.split_off(first))
    }

    /// A part of an existing value.
    pub fn under<'v>(&mut self, outer: Way, turn: Turn, value: Value<'v>) -> Existing<'v> {
        Existing { value, way: self.ways.add(outer, turn) }
    }
}

/// Reads one value. It adds edits to the `existing` one, or else builds a new one in `to`.
pub(super) struct Load<'a, 'c> {
    pub loader: &'a mut Loader<'c>,
    pub builder: Builder,
    pub existing: Option<&'a Existing<'a>>,
    pub to: Option<Vacancy<'a>>,
    pub trail: &'a Trail<'a>,
}

/// It is passed by reference, since a format moves a seed through several frames.
impl<'de> DeserializeSeed<'de> for &mut Load<'_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let loaded = if self.builder.ty().kind().is_basic() {
            self.leaf(from)
        } else {
            self.composite(from)
        };
        if let Err(error) = &loaded {
            self.blame(error);
        }
        loaded
    }
}

/// How a value that is no scalar is read.
enum Manner {
    Own,
    Whole,
    Leaf,
    Record,
    Variant,
    Optional,
    Array,
    List,
    Map,
    Content,
    Interface,
}

impl<'c> Load<'_, 'c> {
    /// The load of a part that is merged into, or that is only named in an error.
    #[inline]
    pub fn part<'p>(
        &'p mut self,
        builder: Builder,
        existing: Option<&'p Existing<'p>>,
        trail: &'p Trail<'p>,
    ) -> Load<'p, 'c> {
        Load { loader: self.loader, builder, existing, to: None, trail }
    }

    /// The load of a new part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part_in<'p>(
        &'p mut self,
        builder: Builder,
        to: Vacancy<'p>,
        trail: &'p Trail<'p>,
    ) -> Load<'p, 'c> {
        Load { loader: self.loader, builder, existing: None, to: Some(to), trail }
    }

    /// Has `read` merge into a part that exists, or else build it and hand it to `keep`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn merge_or_build<E>(
        &mut self,
        (builder, existing): (Builder, Option<&Existing<'_>>),
        trail: &Trail<'_>,
        read: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
        keep: impl FnOnce(&mut Self, Owned<'static>) -> Result<(), E>,
    ) -> Result<(), E> {
        match existing {
            Some(_) => read(&mut self.part(builder, existing, trail)),
            None => self.build_apart(builder, trail, read, keep),
        }
    }

    /// The room for the part is not in the frames of a merge.
    #[inline(never)]
    fn build_apart<E>(
        &mut self,
        builder: Builder,
        trail: &Trail<'_>,
        read: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
        keep: impl FnOnce(&mut Self, Owned<'static>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut new = Unbuilt::new(builder);
        read(&mut self.part_in(builder, new.vacancy(), trail))?;
        new.take().map_or(Ok(()), |new| keep(self, new))
    }

    /// Has `read` build a part that has no place yet.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn build<E>(
        &mut self,
        builder: Builder,
        trail: &Trail<'_>,
        read: impl FnOnce(&mut Load<'_, 'c>) -> Result<(), E>,
    ) -> Result<Owned<'static>, E> {
        let mut new = Unbuilt::new(builder);
        read(&mut self.part_in(builder, new.vacancy(), trail))?;
        Ok(new.take().expect("a load that ends well leaves a value"))
    }

    /// Keeps a cause that is not in our words, and so may quote the input.
    #[cold]
    pub fn blame(&mut self, cause: &dyn Display) {
        self.blame_under("", cause);
    }

    /// The same, for what a type's own impl said of a place under this one.
    #[cold]
    pub fn blame_input(&mut self, below: &serde_path_to_error::Path, cause: &dyn Display) {
        let is_discreet = self.loader.is_discreet();
        let mut path = String::new();
        for segment in below {
            match segment {
                Segment::Seq { index } => path += &format!("[{index}]"),
                Segment::Map { key: name } | Segment::Enum { variant: name }
                    if !is_discreet || self.loader.codec.knows_name(self.builder.ty(), name) =>
                {
                    path += &format!("{}{name}", if path.is_empty() { "" } else { "." });
                }
                _ => path += "[..]",
            }
        }
        self.blame_under(&path, cause);
    }

    fn blame_under(&mut self, below: &str, cause: &dyn Display) {
        if self.loader.failure.is_none() {
            let cause = cause.to_string();
            let is_discreet = self.loader.is_discreet();
            self.keep(
                below,
                &if is_discreet { without_input(&cause, self.builder.ty()) } else { cause },
            );
        }
    }

    fn keep(&mut self, below: &str, cause: &dyn Display) {
        self.loader.failure.get_or_insert_with(|| match self.builder.is_redacted() {
            true => self
                .trail
                .error(&format_args!("the hidden value is not a valid {}", self.builder.ty())),
            false => self.trail.error_under(below, cause),
        });
    }

    /// Fails with a cause that quotes no input.
    #[cold]
    pub fn fail<E: DeError>(&mut self, cause: impl Display) -> E {
        self.keep("", &cause);
        E::custom("the load failed")
    }

    #[cold]
    fn refuse<E: DeError>(&mut self, error: &Error) -> E {
        let inside = self.loader.inside;
        let is_discreet = if error.kind() == ErrorKind::Overflow && !self.loader.reads_text {
            inside.secret_number
        } else {
            inside.secret
        };
        self.fail(if is_discreet { error.discreet() } else { *error }.cause())
    }

    #[inline]
    pub fn check<T, E: DeError>(&mut self, result: Result<T, Error>) -> Result<T, E> {
        match result {
            Ok(value) => Ok(value),
            Err(ref error) => Err(self.refuse(error)),
        }
    }

    /// Comes before a record, a list or a map.
    #[inline]
    pub fn open<E: DeError>(&mut self) -> Result<(), E> {
        if !self.trail.reaches(MAX_DEPTH + 2) {
            return Ok(());
        }
        self.loader.failure.get_or_insert_with(|| self.trail.too_deep());
        Err(self.fail(""))
    }

    /// Ends the load with a whole new value.
    #[inline]
    pub fn finish<E: DeError>(&mut self, value: Result<Owned<'static>, Error>) -> Result<(), E> {
        let value = self.check(value)?;
        if let Some(to) = &mut self.to {
            let put = to.put(LOAD, value);
            return self.check(put);
        }
        let existing = self.existing.expect("a load has room or a value");
        self.loader.edits.push((existing.way, Edit::Set(value)));
        Ok(())
    }

    #[inline(never)]
    fn manner(&mut self) -> Result<Manner, &'static str> {
        let ty = self.builder.ty();
        if ty.traits.is_some_and(|traits| traits.deserialize.is_some() || traits.serde.is_some()) {
            let author = self.loader.codec.author(ty);
            match &author.builds {
                By::OwnImpl
                    if ty.is_dynamic()
                        && self.existing.is_some()
                        && self.loader.format.is_for_people =>
                {
                    return Ok(Manner::Whole);
                }
                By::Refused(why) => return Err(why),
                By::OwnImpl
                    if self.existing.is_none()
                        || ty.records().len() == 0
                        || ty.has_frank_debug() =>
                {
                    return Ok(Manner::Own);
                }
                By::OwnImpl if !author.is_open => return Ok(Manner::Whole),
                _ => {}
            }
        }
        Ok(match ty.unsized_target().kind() {
            Kind::Interface => Manner::Interface,
            kind if kind.is_basic() => Manner::Leaf,
            Kind::Struct | Kind::Tuple => Manner::Record,
            Kind::Enum => Manner::Variant,
            Kind::Option => Manner::Optional,
            Kind::Cell if ty.cell_kind() == Some(CellKind::Once) => Manner::Optional,
            Kind::Array => Manner::Array,
            Kind::Slice | Kind::Set => Manner::List,
            Kind::Map => Manner::Map,
            Kind::Pointer | Kind::Cell if ty.pointer_kind() != Some(crate::PointerKind::Weak) => {
                Manner::Content
            }
            _ => Manner::Own,
        })
    }

    #[inline(never)]
    fn composite<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        match self.manner() {
            Ok(Manner::Own) => self.opaque(from),
            Ok(Manner::Whole) => self.whole(from),
            Ok(Manner::Leaf) => self.leaf(from),
            Ok(Manner::Record) => self.record(from),
            Ok(Manner::Variant) => self.variant(from),
            Ok(Manner::Optional) => from.deserialize_option(Optional(self)),
            Ok(Manner::Array) => from.deserialize_tuple(self.array_len(), List(self)),
            Ok(Manner::List) => from.deserialize_seq(List(self)),
            Ok(Manner::Map) => from.deserialize_map(Map(self)),
            Ok(Manner::Content) => self.content(from),
            Ok(Manner::Interface) => self.interface(from),
            Err(why) => Err(self.fail(why)),
        }
    }

    fn array_len(&self) -> usize {
        self.builder.ty().len().unwrap_or(0)
    }
}
