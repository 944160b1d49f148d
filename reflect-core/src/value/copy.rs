//! Deep copies, built from the leaves up.

use alloc::vec::Vec;

use crate::error::{Cause, Error, Op};
use crate::raw::{Builder, Identity, Mark, Visited, marks};
use crate::{Cursor, Kind, Owned, PointerKind, Type, Value, View};

const COPY: Op = &"deep_copy";

impl Value<'_> {
    /// A copy that shares nothing that the value owns.
    ///
    /// Every field must be exported, and none skipped. An opaque leaf needs `Clone`. Two `Rc`s or
    /// `Arc`s to one target become two to one new target; a cycle of them is an error. A `&T` or a
    /// `Weak` owns nothing, so its copy points where it does.
    ///
    /// ```
    /// let original = vec![Some(Box::new("one".to_string()))];
    /// let copy = reflect_core::value_of(&original).deep_copy()?;
    /// assert_eq!(copy.take::<Vec<Option<Box<String>>>>()?, original);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn deep_copy(self) -> Result<Owned<'static>, Error> {
        let mut copier =
            Copier { parts: Vec::new(), shared: Vec::new(), positions: Visited::default() };
        if let Some(leaf) = copier.leaf(self)? {
            return Ok(leaf.hidden_as(self.place().mark()));
        }
        let mut cursor = Cursor::new(self);
        enter(&mut cursor, 0)?;
        loop {
            if !cursor.advance() {
                let first = cursor.leave().expect("a level was entered");
                let built = copier
                    .assemble(cursor.value(), first)?
                    .hidden_as(cursor.value().place().mark());
                if cursor.depth() == 0 {
                    return Ok(built);
                }
                copier.parts.push(built);
            } else if cursor.cycle().is_some() {
                return Err(cursor
                    .value()
                    .place()
                    .error(COPY, Cause::Plain(&"it is part of a cycle")));
            } else if let Some(leaf) = copier.leaf(cursor.value())? {
                copier.parts.push(leaf);
            } else {
                enter(&mut cursor, copier.parts.len())?;
            }
        }
    }
}

/// A slice cannot be owned, so its elements count as the children of the pointer to it.
fn enter(cursor: &mut Cursor<'_, usize>, first: usize) -> Result<(), Error> {
    let value = cursor.value();
    if value.kind() == Kind::Pointer && value.place().unsized_target().ty().kind() == Kind::Slice {
        cursor.enter_with(first, |pointer| pointer.iter().into_iter().flatten().collect());
        return Ok(());
    }
    cursor.enter(first).map_err(|error| error.during(COPY))
}

struct Copier {
    /// The finished children of every level that is open.
    parts: Vec<Owned<'static>>,
    /// The copy of each counted pointer, and where it is by its [`key`].
    shared: Vec<Owned<'static>>,
    positions: Visited,
}

fn key(pointer: &Type, original_target: Value<'_>) -> [Identity; 2] {
    [original_target.identity(), (0, 0, pointer.id())]
}

impl Copier {
    /// The copy, if it needs no copies of children.
    fn leaf(&mut self, value: Value<'_>) -> Result<Option<Owned<'static>>, Error> {
        let (place, ty) = (value.place(), value.ty());
        // Scalars and strings are copied by kind, which trusts no identity.
        place
            .deny(COPY, marks::PRIVATE | if ty.kind().is_basic() { 0 } else { marks::BORROWED })?;
        let builder = Builder::within(ty, place.mark());
        if let Some(copy) = place.copy_flat() {
            return Ok(Some(copy));
        } else if place.is_plain() || ty.pointer_kind() == Some(PointerKind::Weak) {
            return place.duplicate(COPY);
        }
        Ok(Some(match value.view() {
            _ if !ty.is_sized() => {
                return Err(
                    place.error(COPY, Cause::Plain(&"it is unsized; copy the pointer to it"))
                );
            }
            View::String(text) => builder.text(COPY, text)?,
            View::Struct(_) | View::Enum(..) => {
                return builder.check_buildable(COPY, place.record(COPY)?.1).map(|()| None);
            }

            View::Pointer(target) => match self.positions.get(key(ty, target)) {
                Some(position) => return self.shared[position].place().duplicate(COPY),
                None if target.ty().is_sized() || target.kind() == Kind::Slice => return Ok(None),
                None => match builder.copy_bytes(COPY, target.place())? {
                    Some(copy) => self.remember(copy, target)?,
                    None => return Ok(None),
                },
            },
            View::Guarded if ty.cell_kind().is_some() && value.is_nil().unwrap_or(false) => {
                builder.zero()?
            }
            View::Opaque => {
                let cloned = place.duplicate(COPY)?;
                cloned.ok_or_else(|| {
                    place.error(COPY, Cause::Plain(&"it is a leaf without `Clone`"))
                })?
            }
            _ => return Ok(None),
        }))
    }

    fn remember(
        &mut self,
        pointer: Owned<'static>,
        original_target: Value<'_>,
    ) -> Result<Owned<'static>, Error> {
        if let Some(again) = pointer.place().duplicate(COPY)? {
            self.positions.insert(key(pointer.ty(), original_target), self.shared.len());
            self.shared.push(again);
        }
        Ok(pointer)
    }

    /// The copy of `value`, from the parts at `first` and after.
    fn assemble(&mut self, value: Value<'_>, first: usize) -> Result<Owned<'static>, Error> {
        let (ty, parts) = (value.ty(), &mut self.parts);
        let builder = Builder::within(ty, Mark::NONE);
        let only = |parts: &mut Vec<_>| parts.pop().expect("the child was copied");
        match value.view() {
            _ if value.place().is_unaligned() => Ok(only(parts)),
            View::Struct(_) => builder.assemble(COPY, None, parts, first),
            View::Enum(variant, _) => builder.assemble(COPY, Some(variant.index()), parts, first),
            View::Option(None) => builder.zero(),
            View::List(_) | View::Set(_) => builder.collect(COPY, &mut parts.drain(first..)),
            View::Map(_) => {
                let mut drained = parts.drain(first..);
                builder.from_entries(core::iter::from_fn(|| drained.next().zip(drained.next())))
            }
            View::Pointer(target) => {
                let copy = match target.ty().is_sized() {
                    true => builder.wrap(only(parts))?,
                    false => builder.collect(COPY, &mut parts.drain(first..))?,
                };
                self.remember(copy, target)
            }
            _ => builder.wrap(only(parts)),
        }
    }
}
