//! Edits behind an `Rc` or an `Arc` that has other owners.
//!
//! The other owners must see every change to a cell or a lock, and no change to anything else. So
//! data without cells is copied before it is changed, as by `Rc::make_mut`. A pointer that leads to
//! a cell is never replaced by a copy, because that would disconnect it from the other owners.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::{Access, Editor, contradiction};
use crate::copy::{Copier, CopyMode};
use crate::error::{Error, ErrorKind, Op};
use crate::ptr::{Descent, Identity, Owned, Scalar};
use crate::table::{CellKind, Kind, PointerKind, Type, marks};
use crate::value::Value;
use crate::walk::{Node, Visitor};

impl Type {
    /// Whether this type may contain a cell, through which its other owners would see a change.
    ///
    /// An opaque leaf or a type with `skip` fields might hide a cell. It is assumed not to if it
    /// implements `Clone`, except when `self` is the opaque leaf.
    fn may_have_shared_state(&'static self) -> bool {
        let is_hidden =
            |ty: &Type| (ty.kind == Kind::Opaque && !ty.is_cell_free()) || ty.has_skipped_fields();
        let hides_cell = |ty: &&Type| is_hidden(ty) && ty.traits().clone.is_none();
        (self.kind == Kind::Opaque && is_hidden(self))
            || self.may_hold_cell(false)
            || self.reachable(|ty| !ty.shares_target()).iter().any(hides_cell)
    }
}

impl Value<'_> {
    /// Whether this is an `Rc` or an `Arc` whose other owners could see its target change.
    /// If `is_shared`, the pointer is inside shared data, so it is shared even with a count of 1.
    fn shares_state(self, is_shared: bool) -> bool {
        (self.0.has_other_owners() || (is_shared && self.ty().traits().owners.is_some()))
            && self.elem().is_ok_and(|target| target.ty().may_have_shared_state())
    }

    /// The error for an edit that would disconnect this pointer from its other owners.
    fn refusal_to_unshare(self, op: Op) -> Error {
        let why = match self.indirect().kind() {
            Kind::Opaque => {
                "the value is shared, and is an opaque leaf that might contain a cell, so its other owners \
                 might not see a new value; make the type reflect, or set the pointer itself with `set`"
            }
            _ => {
                "the value is shared, so the edit would change a copy, and the copy would no longer share \
                 a cell or a `Weak` with the other owners; put the part that changes in an exported cell or lock"
            }
        };
        self.0.site().refuse(op, ErrorKind::NotSettable, why)
    }

    /// Fails if this pointer's target has other owners and is an opaque value that might contain a
    /// cell.
    pub(crate) fn check_replaceable(self, op: Op, is_shared: bool) -> Result<(), Error> {
        let is_refused = self.indirect().kind() == Kind::Opaque && self.shares_state(is_shared);
        if is_refused { Err(self.refusal_to_unshare(op)) } else { Ok(()) }
    }
}

/// Calls `found` with each shared pointer and each `Weak` in these values. Each target is searched
/// once.
pub(crate) fn each_shared_pointer(values: &[Value<'_>], found: &mut dyn FnMut(Value<'_>)) {
    struct Search<'f>(&'f mut dyn FnMut(Value<'_>), BTreeSet<Identity>);

    impl Visitor for Search<'_> {
        type Level = ();

        const SEES_REDACTED: bool = true;
        const OPENS_POINTERS: bool = true;

        fn scalar(&mut self, _: Scalar<'_>, _: &Value<'_>) {}

        fn open(&mut self, _: Node, value: &Value<'_>) -> Option<()> {
            if !value.ty().shares_target() {
                return Some(());
            }
            self.0(*value);
            self.1.insert(value.elem().ok()?.identity()).then_some(())
        }
    }

    let mut search = Search(found, BTreeSet::new());
    values.iter().for_each(|value| value.walk(&mut search));
}

/// The targets of the shared pointers in these values.
pub(crate) fn shared_targets(values: &[Value<'_>]) -> BTreeSet<Identity> {
    let mut targets = BTreeSet::new();
    each_shared_pointer(values, &mut |pointer| targets.extend(pointer.elem().map(Value::identity)));
    targets
}

/// A pair of an old and a new value whose parts are being visited.
struct Frame {
    parts: Box<dyn Iterator<Item = Access>>,
    /// Whether the old parts must stay in place. True from a pointer with shared state down to the
    /// next writable cell, whose content can be replaced.
    keeps_parts: bool,
}

impl Editor<'_> {
    /// Whether the current value is behind a shared pointer, with no write guard in between.
    pub fn is_shared(&self) -> bool {
        self.descent.is_shared()
    }

    /// Makes the current value writable, by copying the target of each shared `Rc` or `Arc` between
    /// the value and the nearest enclosing cell or the root.
    #[inline]
    pub(super) fn make_writable(&mut self) -> Result<(), Error> {
        if self.descent.is_exclusive(self.depth()) { Ok(()) } else { self.unshare() }
    }

    fn unshare(&mut self) -> Result<(), Error> {
        let (op, site) = (self.op, self.descent.last().site());
        site.deny(op, marks::PRIVATE | marks::FROZEN)?;
        let owned = (0..self.depth()).rfind(|&depth| self.descent.is_exclusive(depth));
        let Some(owned) = owned else { return site.deny(op, marks::UNSETTABLE) };
        let rest = self.path[owned..].to_vec();
        self.up_to(owned);
        for access in rest {
            let pointer = self.value();
            if pointer.0.has_other_owners() {
                if pointer.0.has_weak_owners() || pointer.shares_state(false) {
                    return Err(pointer.refusal_to_unshare(op));
                }
                let copy = copy_of_target(op, pointer).map_err(|error| error.during(op))?;
                let slot = self.keep(copy);
                self.swap(slot)?;
            }
            self.down(access)?;
            if !self.descent.is_exclusive(self.depth()) {
                return site.deny(op, marks::UNSETTABLE);
            }
        }
        Ok(())
    }

    /// Whether a value of this type may share a cell with other owners.
    fn may_share(&mut self, ty: &'static Type) -> bool {
        let shares = |ty: &&'static Type| match ty.elem_type() {
            _ if ty.kind == Kind::Interface => true,
            Some(target) if ty.traits().owners.is_some() => target.may_have_shared_state(),
            _ => false,
        };
        !(ty.kind.is_basic() || ty.kind == Kind::Opaque)
            && *self
                .may_share
                .entry(ty)
                .or_insert_with(|| ty.reachable(|_| true).iter().any(shares))
    }

    /// Prepares to replace the current value with `new` without disconnecting any shared cell.
    ///
    /// Where both values have a shared cell at the same path, this writes the new content into the
    /// old cell, and puts the old pointer into `new`. Returns true if the current value then equals
    /// `new` and must be kept instead of replaced.
    pub(super) fn write_through_shared_cells(
        &mut self,
        new: &mut Owned<'_>,
    ) -> Result<bool, Error> {
        let (op, ty) = (self.op, self.value().ty());
        let keeps_old = !self.descent.is_exclusive(self.depth()) && ty.may_hold_cell(false);
        // A variant without fields holds no cell, so the other variants need not be searched.
        let is_empty = ty.kind == Kind::Enum && self.value().num_field().is_ok_and(|len| len == 0);
        if !keeps_old && (is_empty || !self.may_share(ty)) {
            return Ok(false);
        }
        new.check_fits(op, ty, self.descent.last().mark())?;
        let (moved, mut written) = (shared_targets(&[new.value()]), BTreeSet::new());
        let mut new = Descent::new(new.as_mut());
        let Some(root) = self.open_pair(Value(new.last()), keeps_old, &moved)? else {
            return Ok(keeps_old);
        };
        let (keeps_root, mut frames) = (keeps_old || root.keeps_parts, alloc::vec![root]);
        while let Some(frame) = frames.last_mut() {
            let keeps_parts = frame.keeps_parts;
            let moves_up = if let Some(access) = frame.parts.next() {
                new.take_step(op, &access, &mut |cell| cell.enter(op, false))?;
                self.down(access)?;
                let inner = self.open_pair(Value(new.last()), keeps_parts, &moved)?;
                inner.map(|inner| frames.push(inner)).is_none()
            } else {
                frames.pop();
                let keeps_old = frames.last().map_or(keeps_old, |outer| outer.keeps_parts);
                match (keeps_old, keeps_parts) {
                    // Leaving a shared pointer: make `new` point to the old target.
                    (false, true) => {
                        let pointer = self
                            .descent
                            .last()
                            .own_clone(op)?
                            .expect("a shared pointer can be cloned");
                        new.last_mut().replace(op, pointer)?;
                    }
                    // Leaving a shared cell: write the new content into the old cell.
                    (true, false) => {
                        let is_first = written.insert(self.value().identity());
                        self.write_content(&mut new, is_first)?
                    }
                    _ => {}
                }
                !frames.is_empty()
            };
            if moves_up {
                new.up();
                self.up_to(self.depth() - 1);
            }
        }
        Ok(keeps_root)
    }

    /// Copies the content of the cell at `new` into the cell at the current position. Unless
    /// `is_first` is set, another path has already written this cell, and the two contents must be
    /// equal.
    fn write_content(&mut self, new: &mut Descent<'_>, is_first: bool) -> Result<(), Error> {
        let (op, depth) = (self.op, self.depth());
        let content = new.last().enter(op, false)?;
        let copy = Copier::new(CopyMode::Sharing).copy(Value(content.as_ref()));
        self.down(Access::Content)?;
        if !is_first && !self.try_equals(Value(content.as_ref()))? {
            return Err(contradiction(op, self.descent.last().site()));
        }
        let slot = self.keep(copy.map_err(|error| error.during(op))?);
        self.swap(slot)?;
        self.up_to(depth);
        Ok(())
    }

    /// Returns the parts to visit in the current value and `new`, if any may lead to a shared cell.
    ///
    /// `keeps_old` says that the current value cannot be replaced, so it must equal `new` outside
    /// its cells. `moved` holds the targets of all shared pointers in the whole new value.
    fn open_pair(
        &mut self,
        new: Value<'_>,
        keeps_old: bool,
        moved: &BTreeSet<Identity>,
    ) -> Result<Option<Frame>, Error> {
        let (op, ty) = (self.op, self.value().ty());
        let may_reach_cell = self.may_share(ty) || (keeps_old && ty.may_hold_cell(false));
        let (old, is_shared) = (self.value(), self.is_shared());
        // Do not write through a pointer if the new one already has other owners, or if the old
        // target also occurs in the new value. In both cases the caller chose that sharing.
        let is_moved =
            ty.shares_target() && old.elem().is_ok_and(|it| moved.contains(&it.identity()));
        let parts =
            match may_reach_cell && old.is_exported() && !new.0.has_other_owners() && !is_moved {
                true => common_parts(old, new, keeps_old)?,
                false => None,
            };
        let Some(parts) = parts else {
            let mut is_cut_off = keeps_old && !self.try_equals(new)?;
            if may_reach_cell && !keeps_old && !old.is_exported() {
                each_shared_pointer(&[old], &mut |pointer| {
                    is_cut_off |= pointer.shares_state(is_shared)
                });
            }
            return if is_cut_off { Err(old.refusal_to_unshare(op)) } else { Ok(None) };
        };
        let is_written = ty.cell_kind().is_some_and(|kind| kind != CellKind::Once);
        let keeps_parts = !is_written && (keeps_old || old.shares_state(is_shared));
        Ok(Some(Frame { parts, keeps_parts }))
    }
}

/// Returns the steps to the parts that both values have. If `must_match` is set, it returns `None`
/// unless the two have exactly the same parts.
fn common_parts(
    old: Value<'_>,
    new: Value<'_>,
    must_match: bool,
) -> Result<Option<Box<dyn Iterator<Item = Access>>>, Error> {
    let has_content = |value: Value<'_>| value.can_addr() && !value.is_nil().unwrap_or(false);
    let is_owning =
        old.ty().pointer_kind() != Some(PointerKind::Weak) && old.ty().is_edited_in_place();
    Ok(Some(match (old.kind(), old.record(), new.record()) {
        _ if old.ty() != new.ty() || (must_match && old.len().ok() != new.len().ok()) => {
            return Ok(None);
        }
        (_, Some(record), Some(other)) if record.is_same(other) => {
            if must_match && record.has_skipped_fields() {
                return Ok(None);
            }
            Box::new((0..record.num_field()).map(move |index| Access::Field(record, index)))
        }
        (Kind::Array | Kind::Slice, ..) => {
            Box::new((0..old.len()?.min(new.len()?)).map(Access::Element))
        }
        (Kind::Map, ..) => {
            let (mut copier, mut keys) = (Copier::new(CopyMode::Sharing), Vec::new());
            for key in new.map_keys()?.filter(|&key| old.map_index(key).is_ok()) {
                keys.push(Access::Key(Rc::new(copier.copy(key)?)));
            }
            if must_match && keys.len() != old.len()? {
                return Ok(None);
            }
            Box::new(keys.into_iter())
        }
        (Kind::Pointer | Kind::Interface | Kind::Option | Kind::Cell, ..)
            if is_owning && has_content(old) && has_content(new) =>
        {
            Box::new([Access::Content].into_iter())
        }
        _ => return Ok(None),
    }))
}

/// Returns a new pointer to a copy of the target. Shared pointers inside the copy keep their
/// targets.
fn copy_of_target(op: Op, pointer: Value<'_>) -> Result<Owned<'static>, Error> {
    let (target, builder) = (pointer.elem()?, pointer.builder()?);
    let mut copier = Copier::new(CopyMode::Sharing);
    match target.ty().is_sized() {
        true => builder.wrap(copier.copy(target)?),
        false => builder.collect(op, &mut target.iter()?.map(|part| copier.copy(part))),
    }
}
