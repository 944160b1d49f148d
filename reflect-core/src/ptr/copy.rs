//! Copies that need no walk over the value: clones, and copies of [plain](super::plain) values.

use alloc::string::String;

use super::plain::{self, LEVELS};
use super::{Buffer, Mut, Owned, Ref};
use crate::error::{Error, Op};
use crate::table::{Kind, PointerKind, Ptr, Type, flags, marks};

impl Type {
    /// Returns whether the type's kind alone proves that it is `Copy`.
    pub(crate) fn is_copy_by_kind(&self) -> bool {
        match self.kind {
            Kind::Func => !self.has(flags::CLOSURE),
            Kind::RawPointer => true,
            Kind::Pointer => {
                self.pointer_kind() == Some(PointerKind::Shared) && self.has(flags::REFERENCE)
            }
            kind => kind.is_scalar(),
        }
    }
}

impl Mut<'_> {
    /// Overwrites a settable, aligned scalar or `String` with a copy of another of the same type.
    /// Panics on any other input, which would be a bug in this crate.
    #[inline]
    pub fn copy_basic(&mut self, from: Ref<'_>) {
        let ty = self.ty;
        assert!(ty == from.ty && ty.kind.is_basic() && ty.is_sized());
        assert!(!self.has(marks::UNSETTABLE | marks::UNALIGNED) && !from.has(marks::UNALIGNED));
        // SAFETY: both values are valid and aligned. The target is exclusive, so they do not
        // overlap. A sized type of a basic kind is either `String` or a scalar, which is `Copy`
        // (T4).
        unsafe {
            match (ty.kind, ty.size()) {
                (Kind::String, _) => (*self.addr.cast::<String>()).clone_from(&*from.addr.cast()),
                (_, 8) => from.addr.copy_to_nonoverlapping(self.addr, 8),
                (_, size) => from.addr.copy_to_nonoverlapping(self.addr, size),
            }
        }
    }
}

impl Ref<'_> {
    /// Copies an exported value in one step, if it is plain, is `Copy` by its kind, or has a
    /// `Clone` in its table. Returns `None` if the value must be copied part by part.
    pub fn copy_whole(self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        let (ty, builder) = (self.ty, self.builder(op)?);
        // Copying a scalar or a string does not rely on a `TypeId`, so `BORROWED` does not matter.
        self.site().deny(op, if ty.kind.is_basic() { 0 } else { marks::BORROWED })?;
        // SAFETY: the value is valid and `'static`. An unaligned value is only copied as bytes, and
        // only if it is `Copy`, so that it owns nothing.
        unsafe {
            if ty.is_copy_by_kind()
                || (!self.is_unaligned() && plain::can_copy(self.addr, ty, LEVELS))
            {
                let value = Ptr { addr: self.addr, len: 1 };
                return Ok(Some(builder.fill(0, |to| plain::copy(value, ty, to))));
            }
        }
        // A derived type is copied field by field. The `Clone` in its table is only a fallback.
        if ty.records().len() > 0 && !ty.has_trusted_debug() {
            Ok(None)
        } else {
            self.own_clone(op)
        }
    }

    /// Clones an exported value. Returns `None` if it is unaligned or its table has no `Clone`.
    pub fn own_clone(self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        let builder = self.builder(op)?;
        self.site().deny(op, marks::BORROWED)?;
        let clone = self.ty.traits().clone.filter(|_| !self.is_unaligned());
        // SAFETY: the value is valid, aligned and `'static`, and only a sized type has the
        // function.
        Ok(clone.map(|clone| unsafe { builder.fill(0, |to| clone(self.addr, to)) }))
    }

    /// Copies the elements of an exported list, if they are plain and contiguous.
    pub fn copy_elements(self) -> Option<Buffer> {
        let list = self
            .open_list()
            .filter(|_| !self.has(marks::PRIVATE | marks::BORROWED | marks::UNALIGNED))?;
        let (run, elem) = (Ptr { addr: list.front.addr, len: list.front.len }, list.elem());
        // SAFETY: the elements are valid, aligned and `'static`.
        unsafe {
            (list.back.len == 0 && plain::can_copy_all(run, elem, LEVELS))
                .then(|| plain::copy_to_buffer(run, elem))
        }
    }
}
