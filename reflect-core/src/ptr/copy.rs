//! Copies that need no walk: clones, and [plain](super::plain) values.

use alloc::string::String;

use super::plain::{self, LEVELS};
use super::{Buffer, Mut, Owned, Ref};
use crate::error::{Error, Op};
use crate::table::{Kind, PointerKind, Ptr, Type, flags, marks};

impl Type {
    /// Whether the type is `Copy` by its kind alone.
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
    /// Overwrites a settable, aligned scalar or `String` with one of the same type. Anything else is a mistake
    /// in this crate.
    #[inline]
    pub fn copy_basic(&mut self, from: Ref<'_>) {
        let ty = self.ty;
        assert!(ty == from.ty && ty.kind.is_basic() && ty.is_sized());
        assert!(!self.has(marks::UNSETTABLE | marks::UNALIGNED) && !from.has(marks::UNALIGNED));
        // SAFETY: both are valid and aligned, and the target is exclusive, so they do not overlap. A type of this kind
        // is `String`, or is plain bytes (T4).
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
    /// A copy of an exported value that is plain, is `Copy` by its kind, or has a `Clone` in its table.
    pub fn copy_whole(self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        let (ty, builder) = (self.ty, self.builder(op)?);
        // Scalars and strings are copied by kind, which trusts no identity.
        self.site().deny(op, if ty.kind.is_basic() { 0 } else { marks::BORROWED })?;
        // SAFETY: the value is valid and `'static`, and is read as more than bytes only if it is aligned.
        // One that is `Copy` owns nothing.
        unsafe {
            if ty.is_copy_by_kind()
                || (!self.is_unaligned() && plain::can_copy(self.addr, ty, LEVELS))
            {
                let value = Ptr { addr: self.addr, len: 1 };
                return Ok(Some(builder.fill(0, |to| plain::copy(value, ty, to))));
            }
        }
        // A derived type's `Clone` is in its table only for what its fields cannot give.
        if ty.records().len() > 0 && !ty.has_trusted_debug() {
            Ok(None)
        } else {
            self.own_clone(op)
        }
    }

    /// A copy of an exported value by the `Clone` in its table.
    pub fn own_clone(self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        let builder = self.builder(op)?;
        self.site().deny(op, marks::BORROWED)?;
        let clone = self.ty.traits().clone.filter(|_| !self.is_unaligned());
        // SAFETY: the value is valid, aligned and `'static`, and only a sized type has the function.
        Ok(clone.map(|clone| unsafe { builder.fill(0, |to| clone(self.addr, to)) }))
    }

    /// A copy of the elements of an exported list, if they are plain and lie in one run.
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
