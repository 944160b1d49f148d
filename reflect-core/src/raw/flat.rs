//! Copying values that hold only scalars and strings, straight into their new place.

use alloc::string::String;

use super::buffer::Buffer;
use super::{Builder, Owned, Place, marks};
use crate::types::table::{Addr, ListEditor, ListTable, Shape};
use crate::{Kind, Type};

impl Type {
    /// Whether this is a scalar, a `String`, or a record of such that anyone may build.
    fn is_flat(&self) -> bool {
        match self.shape {
            Shape::Record(record) => {
                record.form.buildable
                    && record.fields.iter().all(|field| {
                        field.row.marks() & marks::UNALIGNED == 0 && field.ty.is_flat()
                    })
            }
            _ => self.kind.is_basic() && self.is_sized(),
        }
    }

    /// Turns a copy of the bytes into a value of its own.
    ///
    /// # Safety
    /// The type is flat, and `copy` is an aligned copy of the bytes of a live value.
    unsafe fn clone_strings(&self, copy: Addr) {
        // SAFETY: T2 and T4: only a `String` owns anything. The one that is read is the original's, and
        // is not dropped. Running out of memory aborts, so no half-made copy is left.
        unsafe {
            match self.shape {
                Shape::Record(record) => {
                    let owning = record.fields.iter().filter(|field| field.ty.needs_drop());
                    owning.for_each(|field| field.ty.clone_strings(copy.add(field.offset)));
                }
                _ if self.kind == Kind::String => {
                    copy.cast().write(String::clone(copy.cast().as_ref()))
                }
                _ => {}
            }
        }
    }
}

impl Place<'_> {
    /// A copy of an exported, `'static` record or `Vec`, if its parts are flat.
    pub fn copy_flat(&self) -> Option<Owned<'static>> {
        if self.mark.has(marks::PRIVATE | marks::BORROWED | marks::UNALIGNED) {
            return None;
        }
        let (ty, builder) = (self.ty, Builder::within(self.ty, self.mark));
        match ty.shape {
            // SAFETY: P1 and P3: the type is flat, so its bytes and its strings are all of it.
            Shape::Record(_) if ty.is_flat() => Some(unsafe {
                builder.fill(0, |to| {
                    self.ptr.addr.copy_to_nonoverlapping(to, ty.size());
                    ty.clone_strings(to);
                })
            }),
            Shape::List(ListTable { elem, runs, editor: ListEditor::Vec(assemble), .. })
                if elem.get().is_flat() =>
            {
                // SAFETY: as above for each element. The buffer has room for them, counts none, and is
                // given up to the `Vec`.
                unsafe {
                    let (elem, from) = (elem.get(), runs(self.ptr.addr, false).front);
                    let buffer =
                        core::mem::ManuallyDrop::new(Buffer::with_capacity(elem, from.len));
                    let to = super::Ptr { addr: buffer.run.addr, len: from.len };
                    from.addr.copy_to_nonoverlapping(to.addr, from.len * elem.size());
                    if elem.needs_drop() {
                        (0..to.len)
                            .for_each(|index| elem.clone_strings(to.addr.add(index * elem.size())));
                    }
                    Some(builder.fill(0, |out| assemble(out, to, to.len)))
                }
            }
            _ => None,
        }
    }
}
