//! Deep copies, built from the leaves up.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::TypeId;

use crate::build::Collector;
use crate::error::{Error, ErrorKind, Op};
use crate::ptr::{Builder, Identity, Owned, Pair, Ref, Scalar};
use crate::table::{Field, Kind, PointerKind, Record};
use crate::value::Value;
use crate::walk::{Absent, Node, Visitor};

const COPY: Op = &"deep_copy";

impl Value<'_> {
    /// A copy that shares nothing that the value owns.
    ///
    /// A struct or an enum is copied field by field. If a field is private or skipped, the type's own `Clone`
    /// makes the copy, as it does for an opaque leaf. An `Rc` or an `Arc` inside such a part keeps its target.
    ///
    /// Two `Rc`s or `Arc`s to one target become two to one new target. A `&T` or a `Weak` owns nothing, so its
    /// copy points where it does.
    ///
    /// # Errors
    /// - A part that needs `Clone` has none, or its table shows that a clone could share a cell with the original.
    ///   A table does not show what a skipped field or an opaque leaf holds.
    /// - `Rc`s or `Arc`s form a cycle, since an `Rc` is made only from a finished value.
    /// - The value is not exported, or the handle is borrowed.
    ///
    /// ```
    /// let original = vec![Some(Box::new("one".to_string()))];
    /// let copy = reflect_core::value_of(&original).deep_copy()?;
    /// assert_eq!(copy.take::<Vec<Option<Box<String>>>>()?, original);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn deep_copy(self) -> Result<Owned<'static>, Error> {
        Copier::new(CopyMode::Deep).copy(self).map(|copy| copy.formatted_like(self.0.mark()))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CopyMode {
    /// As [`Value::deep_copy`] does.
    Deep,
    /// As `Clone` does: an `Rc` or an `Arc` inside the value keeps its target.
    Sharing,
}

/// How many entered cells a copy may pass through. Each takes a walk of its own.
const MAX_ENTERED: usize = 8;

/// What several values share, their copies share.
pub(crate) struct Copier<'c> {
    mode: CopyMode,
    /// For the cells that a comparison has entered.
    pub pair: Option<Pair<'c>>,
    entered: usize,
    /// The finished children of every level that is open.
    parts: Vec<Owned<'static>>,
    /// The lists and maps that are open.
    collectors: Vec<Collector>,
    /// The copy of each counted pointer, by its target and its own type.
    shared: BTreeMap<(Identity, TypeId), Owned<'static>>,
    may_share_cell: BTreeMap<TypeId, bool>,
    error: Option<Error>,
}

pub(crate) enum Level {
    /// With where its fields start in `parts`.
    Record(Record, usize),
    Collection,
    /// A slice cannot be owned, so its elements go to the collector of the pointer to it.
    Slice,
    SlicePointer,
    Wrapper,
    /// An aligned copy, which is the value itself.
    Aligned,
}

impl Copier<'_> {
    pub fn new(mode: CopyMode) -> Self {
        let (parts, collectors, shared, may_share_cell) = Default::default();
        let (pair, error) = (None, None);
        Copier { mode, pair, entered: 0, parts, collectors, shared, may_share_cell, error }
    }

    pub fn copy(&mut self, value: Value<'_>) -> Result<Owned<'static>, Error> {
        if !value.ty().is_sized() {
            let why = "it is unsized; copy the pointer to it";
            return Err(value.0.site().refuse(COPY, ErrorKind::Unsized, why));
        } else if let Some(copy) = self.at_once(value.0)? {
            return Ok(copy);
        }
        let (parts, collectors) = (self.parts.len(), self.collectors.len());
        value.walk(self);
        let copy =
            self.error.take().map_or_else(|| Ok(self.parts.pop().expect("it was copied")), Err);
        self.parts.truncate(parts);
        self.collectors.truncate(collectors);
        copy
    }

    /// The copy of a cell that a comparison has entered, or one by the type's `Clone`.
    fn by_mode(&mut self, place: Ref<'_>) -> Result<Option<Owned<'static>>, Error> {
        let ty = place.ty();
        if let Some(content) =
            self.pair.filter(|_| ty.kind() == Kind::Cell).and_then(|pair| pair.entered(place))
        {
            if self.entered == MAX_ENTERED {
                return Err(place.site().refuse(COPY, ErrorKind::Cycle, "it is part of a cycle"));
            }
            self.entered += 1;
            let copy = self.copy(Value(content));
            self.entered -= 1;
            return place.builder(COPY)?.wrap(copy?).map(Some);
        }
        let is_cloned = match self.mode {
            _ if ty.traits().clone.is_none() => false,
            CopyMode::Sharing => true,
            _ if ty.records().len() == 0 => false,
            _ if *self.may_share_cell.entry(ty.id()).or_insert_with(|| ty.may_share_cell()) => {
                let why = "it has a private field, and its `Clone` could share a cell with the original; \
                           call `clone` yourself if that is wanted";
                let is_closed = place.record().is_some_and(|record| !record.raw().form.buildable);
                return if is_closed {
                    Err(place.site().refuse(COPY, ErrorKind::NotCopyable, why))
                } else {
                    Ok(None)
                };
            }
            _ => true,
        };
        if is_cloned { place.own_clone(COPY) } else { Ok(None) }
    }

    /// The copy, if it needs no walk.
    fn at_once(&mut self, place: Ref<'_>) -> Result<Option<Owned<'static>>, Error> {
        let ty = place.ty();
        if let Some(copy) = self.by_mode(place)? {
            return Ok(Some(copy));
        }
        let (builder, target) =
            (Value(place).copier()?, place.follow().filter(|_| !ty.is_copy_by_kind()));
        let Some(target) = target else {
            let whole = if builder.is_one_run() && ty.kind() != Kind::Pointer {
                place.copy_elements()
            } else {
                None
            };
            return whole.map_or_else(
                || place.copy_whole(COPY),
                |whole| builder.from_buffer(COPY, whole).map(Some),
            );
        };
        if let Some(copy) = self.shared.get(&(target.identity(), ty.id())) {
            return Ok(copy
                .as_ref()
                .copy_whole(COPY)?
                .map(|copy| copy.redacted(builder.is_marked_redact())));
        }
        let elements = || Some(builder.from_buffer(COPY, target.copy_elements()?));
        let copy = (!target.ty().is_sized())
            .then(|| builder.point_to_copy(COPY, target).or_else(elements));
        copy.flatten().map(|copy| self.remember(copy?, target)).transpose()
    }

    fn remember(
        &mut self,
        pointer: Owned<'static>,
        original_target: Ref<'_>,
    ) -> Result<Owned<'static>, Error> {
        if pointer.ty().pointer_kind() == Some(PointerKind::Shared)
            && let Some(again) = pointer.as_ref().copy_whole(COPY)?
        {
            self.shared.insert((original_target.identity(), pointer.ty().id()), again);
        }
        Ok(pointer)
    }

    fn start(&mut self, value: Value<'_>, node: Node) -> Result<Option<Level>, Error> {
        let builder = value.copier()?;
        if let Some(copy) = self.at_once(value.0)? {
            self.parts.push(copy);
            return Ok(None);
        }
        let mut collect = |len| {
            Collector::new(COPY, builder, len).map(|collector| self.collectors.push(collector))
        };
        Ok(Some(match node {
            Node::Record(record) => builder
                .check_buildable(COPY, record)
                .map(|()| Level::Record(record, self.parts.len()))?,
            Node::List(_) if !value.ty().is_sized() => Level::Slice,
            Node::List(len) | Node::Map(len) | Node::Set(len) => {
                collect(len).map(|()| Level::Collection)?
            }
            Node::Pointer if value.ty().unsized_target().kind() == Kind::Slice => {
                collect(value.len()?).map(|()| Level::SlicePointer)?
            }
            Node::Guarded if !value.can_addr() => Level::Aligned,
            Node::Option(_) | Node::Guarded if value.is_nil().unwrap_or(false) => {
                self.parts.extend(builder.empty(false));
                return Ok(None);
            }
            Node::Leaf => {
                return Err(value.0.site().refuse(
                    COPY,
                    ErrorKind::NotCopyable,
                    "it is a leaf or a boxed closure, and has no `Clone`",
                ));
            }
            _ => Level::Wrapper,
        }))
    }

    /// Moves the element that was copied last into its list or map.
    fn collect(&mut self) -> Result<(), Error> {
        match (self.collectors.last_mut(), self.parts.pop()) {
            (Some(collector), Some(part)) => collector.push(COPY, part),
            _ => unreachable!("a part of an open collection was copied"),
        }
    }

    fn finish(&mut self, (level, has_part): (Level, bool), value: Value<'_>) -> Result<(), Error> {
        if has_part {
            self.collect()?;
        }
        let builder = value.copier()?;
        let mut copy = match level {
            Level::Slice | Level::Aligned => return Ok(()),
            Level::Record(record, first) => builder.assemble(COPY, record, &mut self.parts, first),
            Level::Collection | Level::SlicePointer => {
                self.collectors.pop().expect("it was opened").finish(COPY)
            }
            Level::Wrapper => builder.wrap(self.parts.pop().expect("the content was copied")),
        }?;
        if let Some(target) = value.0.follow() {
            copy = self.remember(copy, target)?;
        }
        // A copy is hidden exactly where its original is.
        self.parts.push(copy.redacted(value.is_marked_redact()));
        Ok(())
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Error>) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        step(self).map_err(|error| self.error = Some(error.during(COPY))).ok()
    }
}

impl Value<'_> {
    /// Scalars and strings are copied by kind, which trusts no identity.
    fn copier(self) -> Result<Builder, Error> {
        if self.kind().is_basic() {
            self.0.builder(COPY)
        } else {
            self.builder().map_err(|error| error.during(COPY))
        }
    }
}

impl Visitor for Copier<'_> {
    /// With whether the part that came last waits for a collector.
    type Level = (Level, bool);

    const SEES_REDACTED: bool = true;
    const OPENS_POINTERS: bool = true;

    fn scalar(&mut self, _: Scalar<'_>, value: &Value<'_>) {
        self.attempt(|this| value.0.copy_whole(COPY).map(|copy| this.parts.extend(copy)));
    }

    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Self::Level> {
        self.attempt(|this| this.start(*value, node))?.map(|level| (level, false))
    }

    fn part(&mut self, (level, has_part): &mut Self::Level, _: usize, _: Option<Field>) -> bool {
        let is_collected = matches!(level, Level::Collection | Level::Slice);
        let waits = core::mem::replace(has_part, is_collected);
        self.attempt(|this| if waits { this.collect() } else { Ok(()) }).is_some()
    }

    fn close(&mut self, level: Self::Level, value: &Value<'_>) {
        self.attempt(|this| this.finish(level, *value));
    }

    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        self.attempt::<()>(|_| match why {
            Absent::Refused(error) => Err(error),
            _ => Err(value.0.site().refuse(COPY, ErrorKind::Cycle, "it is part of a cycle")),
        });
    }
}
