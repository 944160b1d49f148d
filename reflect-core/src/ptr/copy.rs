//! Copies that need no walk: clones, and values that hold only scalars and strings.

use alloc::string::String;

use super::{Buffer, Owned, Ref};
use crate::error::{Error, Op};
use crate::table::{Addr, Kind, PointerKind, Shape, Type, flags, marks};

impl Type {
    /// Whether this is a scalar, a `String`, or an array or a record of such that anyone may build.
    fn is_flat(&self) -> bool {
        match self.shape {
            Shape::Record(record) => {
                let is_flat = |field: &crate::table::RawField| {
                    field.row.marks & marks::UNALIGNED == 0 && field.ty.is_flat()
                };
                record.form.buildable && record.fields.iter().all(is_flat)
            }
            Shape::Array { elem, .. } => elem.is_flat(),
            _ => self.kind.is_basic() && self.is_sized(),
        }
    }

    /// Whether the type is `Copy` by its kind alone.
    pub(crate) fn is_plain(&self) -> bool {
        match self.kind {
            Kind::Func | Kind::RawPointer => true,
            Kind::Pointer => {
                self.pointer_kind() == Some(PointerKind::Shared) && self.has(flags::REFERENCE)
            }
            kind => kind.is_scalar(),
        }
    }

    /// Turns a copy of the bytes of `count` neighbouring values into values of their own.
    ///
    /// # Safety
    /// The type is flat, and `copy` is an aligned copy of the bytes of live values.
    unsafe fn clone_strings(&self, copy: Addr, count: usize) {
        let count = if self.footprint.drop.is_some() { count } else { 0 };
        for copy in (0..count).map(|index| copy.wrapping_add(index * self.size())) {
            // SAFETY: only a `String` owns anything. The one that is read is the original's, and is
            // not dropped. Running out of memory aborts, so no half-made copy is left.
            unsafe {
                match self.shape {
                    Shape::Record(record) => {
                        record
                            .fields
                            .iter()
                            .for_each(|field| field.ty.clone_strings(copy.add(field.offset), 1));
                    }
                    Shape::Array { elem, len, .. } => elem.clone_strings(copy, len),
                    _ => copy.cast::<String>().write(String::clone(&*copy.cast())),
                }
            }
        }
    }
}

impl Ref<'_> {
    /// A copy of an exported value that is flat, is `Copy` by its kind, or has a `Clone` in its table.
    pub fn copy_whole(self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        let (ty, builder) = (self.ty, self.builder(op)?);
        // Scalars and strings are copied by kind, which trusts no identity.
        self.site().deny(op, if ty.kind.is_basic() { 0 } else { marks::BORROWED })?;
        let (is_flat, aligned) = (ty.is_flat(), !self.is_unaligned());
        if ty.is_plain() || (is_flat && aligned) {
            // SAFETY: the value is valid and `'static`, and its bytes and its strings are all of it.
            return Ok(Some(unsafe {
                builder.fill(0, |to| {
                    self.addr.copy_to_nonoverlapping(to, ty.size());
                    ty.clone_strings(to, usize::from(is_flat));
                })
            }));
        }
        // A derived type's `Clone` is in its table only for what its fields cannot give.
        if ty.records().len() > 0 && !ty.has_frank_debug() { Ok(None) } else { self.own_clone(op) }
    }

    /// A copy of an exported value by the `Clone` in its table.
    pub fn own_clone(self, op: Op) -> Result<Option<Owned<'static>>, Error> {
        let builder = self.builder(op)?;
        self.site().deny(op, marks::BORROWED)?;
        let clone = self.ty.traits().clone.filter(|_| !self.is_unaligned());
        // SAFETY: the value is valid, aligned and `'static`, and only a sized type has the function.
        Ok(clone.map(|clone| unsafe { builder.fill(0, |to| clone(self.addr, to)) }))
    }

    /// A copy of the elements of an exported list, if they are flat and lie in one run.
    pub fn copy_elements(self) -> Option<Buffer> {
        let list = self
            .open_list()
            .filter(|_| !self.has(marks::PRIVATE | marks::BORROWED | marks::UNALIGNED))?;
        let (elem, len) = (list.elem(), list.len());
        if !elem.is_flat() || list.back.len > 0 {
            return None;
        }
        let mut buffer = Buffer::new(elem, 0);
        assert!(buffer.set_capacity(len), "out of memory");
        // SAFETY: the buffer has room for the elements, which are valid, aligned, `'static` and flat.
        unsafe {
            list.front.addr.copy_to_nonoverlapping(buffer.at(0), len * elem.size());
            elem.clone_strings(buffer.at(0), len);
        }
        buffer.len = len;
        Some(buffer)
    }
}
