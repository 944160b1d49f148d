//! Deep copies. The [`Copier`] walks the original, copies the innermost values first, and then
//! assembles each parent from the copies of its children.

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
    /// Returns a copy of the value and of everything that it owns.
    ///
    /// A struct or an enum is copied field by field. An opaque type, or a type with a private or
    /// skipped field, is copied by its own `Clone` instead. An `Rc` or an `Arc` inside such a value
    /// still points to its original target.
    ///
    /// Elsewhere, two `Rc`s or `Arc`s that share a target are copied to two that share one new
    /// target. A `&T` or a `Weak` owns nothing, so its copy points to the original target.
    ///
    /// ```
    /// let original = vec![Some(Box::new("one".to_string()))];
    /// let copy = reflect_core::value_of(&original).deep_copy()?;
    /// assert_eq!(copy.take::<Vec<Option<Box<String>>>>()?, original);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`ErrorKind::NotCopyable`] if an opaque type has no `Clone`, or if a clone could share a
    ///   cell with the original. A cell inside a skipped field or an opaque type is not detected.
    /// - [`ErrorKind::Unexported`] or [`ErrorKind::NotBuildable`] if a type has no `Clone` and
    ///   cannot be built from its fields.
    /// - [`ErrorKind::Cycle`] if `Rc`s or `Arc`s form a cycle, because an `Rc` can only be made
    ///   from a finished value.
    /// - [`ErrorKind::WouldBlock`] if a cell or a lock cannot be read because it is in use.
    /// - [`ErrorKind::Unsized`] if the value is unsized. Copy the pointer to it instead.
    /// - An [access error](Value#access-errors).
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

/// Limits the nesting of cells that are read through a comparison's guards. Each such cell starts a
/// recursive walk.
const MAX_ENTERED: usize = 8;

/// Makes deep copies. If several values that one `Copier` copies share a pointer's target, their
/// copies share one new target.
pub(crate) struct Copier<'c> {
    mode: CopyMode,
    /// A comparison in progress. It may already hold the guards of some cells, so the copier reads
    /// those cells through it.
    pub pair: Option<Pair<'c>>,
    entered: usize,
    /// Finished copies whose parents have not been assembled yet.
    parts: Vec<Owned<'static>>,
    /// The lists and maps that are being built, with the innermost last.
    collectors: Vec<Collector>,
    /// The copy of each reference-counted pointer, keyed by its original target and the pointer's
    /// type.
    shared: BTreeMap<(Identity, TypeId), Owned<'static>>,
    may_share_cell: BTreeMap<TypeId, bool>,
    error: Option<Error>,
}

/// What the copier must do when the walk leaves a value that has parts.
pub(crate) enum Level {
    /// A struct or a variant, and the index in `parts` at which its fields start.
    Record(Record, usize),
    Collection,
    /// A slice cannot be owned, so its elements go to the collector of the pointer to it.
    Slice,
    SlicePointer,
    Wrapper,
    /// A misaligned field. The copy of its content is already the result.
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
        } else if let Some(copy) = self.copy_without_walk(value.0)? {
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

    /// Handles two special cases: a cell whose guard the comparison holds, and a value that this
    /// mode copies by its `Clone`. Returns `None` for any other value.
    fn copy_special_case(&mut self, place: Ref<'_>) -> Result<Option<Owned<'static>>, Error> {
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
                let needs_clone = place.record().is_some_and(|record| !record.raw().form.buildable);
                return if needs_clone {
                    Err(place.site().refuse(COPY, ErrorKind::NotCopyable, why))
                } else {
                    Ok(None)
                };
            }
            _ => true,
        };
        if is_cloned { place.own_clone(COPY) } else { Ok(None) }
    }

    /// Copies a value in one step if possible. Returns `None` if its parts have to be walked.
    fn copy_without_walk(&mut self, place: Ref<'_>) -> Result<Option<Owned<'static>>, Error> {
        let ty = place.ty();
        if let Some(copy) = self.copy_special_case(place)? {
            return Ok(Some(copy));
        }
        let (builder, target) =
            (Value(place).copy_builder()?, place.follow().filter(|_| !ty.is_copy_by_kind()));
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
        let builder = value.copy_builder()?;
        if let Some(copy) = self.copy_without_walk(value.0)? {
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

    fn finish(&mut self, (level, pending): (Level, bool), value: Value<'_>) -> Result<(), Error> {
        if pending {
            self.collect()?;
        }
        let builder = value.copy_builder()?;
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
        // The copy is redacted exactly where the original is.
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
    /// The builder for a copy of this value. Scalars and strings do not rely on a `TypeId`, so they
    /// can be copied even from a borrowed handle.
    fn copy_builder(self) -> Result<Builder, Error> {
        if self.kind().is_basic() {
            self.0.builder(COPY)
        } else {
            self.builder().map_err(|error| error.during(COPY))
        }
    }
}

impl Visitor for Copier<'_> {
    /// The flag is true if the most recently copied part still has to be moved into a collector.
    type Level = (Level, bool);

    const SEES_REDACTED: bool = true;
    const OPENS_POINTERS: bool = true;

    fn scalar(&mut self, _: Scalar<'_>, value: &Value<'_>) {
        self.attempt(|this| value.0.copy_whole(COPY).map(|copy| this.parts.extend(copy)));
    }

    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Self::Level> {
        self.attempt(|this| this.start(*value, node))?.map(|level| (level, false))
    }

    fn part(&mut self, (level, pending): &mut Self::Level, _: usize, _: Option<Field>) -> bool {
        let is_collected = matches!(level, Level::Collection | Level::Slice);
        let was_pending = core::mem::replace(pending, is_collected);
        self.attempt(|this| if was_pending { this.collect() } else { Ok(()) }).is_some()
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
