//! One growable buffer for every element type. It also edits every `Vec`, through its raw parts.

use alloc::alloc::{Layout, alloc, realloc};
use alloc::boxed::Box;
use core::ops::Range;
use core::ptr::NonNull;

use super::drop::drop_each;
use super::holder::free;
use super::{Mark, Owned, Ptr, Runs};
use crate::error::{Error, Op};
use crate::types::table::{Addr, ListEdit, ListEditor, ListTable};
use crate::{Type, type_of};

/// A `Vec` of any element type: `run.len` valid elements in memory for `capacity`.
pub(super) struct Buffer {
    pub run: Ptr,
    capacity: usize,
    elem: &'static Type,
    pub bits: u8,
}

impl Buffer {
    pub fn new(elem: &'static Type) -> Buffer {
        let capacity = if elem.size() == 0 { usize::MAX } else { 0 };
        Buffer { run: Ptr::thin(elem.footprint.layout.dangling_ptr()), capacity, elem, bits: 0 }
    }

    pub fn with_capacity(elem: &'static Type, capacity: usize) -> Buffer {
        let mut buffer = Buffer::new(elem);
        assert!(buffer.set_capacity(capacity), "out of memory");
        buffer
    }

    /// # Safety
    /// These are a `Vec`'s parts. Only one of the two may be dropped.
    pub unsafe fn of_vec(runs: Runs, elem: &'static Type) -> Buffer {
        Buffer { run: runs.front, capacity: runs.capacity, elem, bits: 0 }
    }

    pub fn of_bytes(bytes: &[u8], bits: u8) -> Buffer {
        let run = Ptr::of_slice(NonNull::from(Box::leak(Box::<[u8]>::from(bytes))));
        Buffer { run, capacity: run.len, elem: type_of::<u8>(), bits }
    }

    fn layout(&self, capacity: usize) -> Option<Layout> {
        Layout::from_size_align(self.elem.size().checked_mul(capacity)?, self.elem.align()).ok()
    }

    fn at(&self, index: usize) -> *mut u8 {
        self.run.addr.as_ptr().wrapping_add(index * self.elem.size())
    }

    /// Returns false, having changed nothing, if there is no memory or the elements do not fit.
    fn set_capacity(&mut self, capacity: usize) -> bool {
        let (Some(old), Some(new)) = (self.layout(self.capacity), self.layout(capacity)) else {
            return false;
        };
        if capacity < self.run.len || old == new {
            return old == new;
        }
        // SAFETY: the memory has the old layout, and no call asks for zero bytes.
        let moved = unsafe {
            match (old.size(), new.size()) {
                (0, _) => alloc(new),
                (_, 0) => {
                    free(self.run.addr, old);
                    new.dangling_ptr().as_ptr()
                }
                _ => realloc(self.run.addr.as_ptr(), old, new.size()),
            }
        };
        NonNull::new(moved).map(|addr| (self.run.addr, self.capacity) = (addr, capacity)).is_some()
    }

    pub fn shrink(&mut self) {
        assert!(self.set_capacity(self.run.len), "out of memory");
    }

    /// # Safety
    /// `at` is at most the length, and `from` is an element that the caller gives up.
    unsafe fn insert(&mut self, at: usize, from: Addr) -> bool {
        let (len, size) = (self.run.len, self.elem.size());
        if len == self.capacity && (size == 0 || !self.set_capacity(len.saturating_mul(2).max(4))) {
            return false;
        }
        // SAFETY: there is room for one more.
        unsafe {
            self.at(at).copy_to(self.at(at + 1), (len - at) * size);
            self.at(at).copy_from_nonoverlapping(from.as_ptr(), size);
        }
        self.run.len += 1;
        true
    }

    pub fn push(&mut self, op: Op, element: Owned<'_>) -> Result<(), Error> {
        element.check_fits(op, self.elem, Mark::NONE)?;
        self.bits |= element.bits();
        // SAFETY: the element has the buffer's type, and is released.
        assert!(unsafe { self.insert(self.run.len, element.release().addr()) }, "out of memory");
        Ok(())
    }

    /// # Safety
    /// `to` has room for the elements.
    pub unsafe fn move_to(mut self, to: Addr) {
        let len = core::mem::take(&mut self.run.len);
        // SAFETY: the buffer no longer counts them.
        unsafe { self.run.addr.copy_to_nonoverlapping(to, len * self.elem.size()) }
    }

    /// # Safety
    /// The elements in `range` are valid, and nothing counts them any more.
    unsafe fn drop_elements(&self, range: Range<usize>) {
        if self.elem.needs_drop() {
            // SAFETY: the caller's promise.
            unsafe {
                drop_each(
                    &mut range
                        .map(|index| (self.elem, self.run.addr.add(index * self.elem.size()))),
                )
            }
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        /// Frees the memory also if an element's drop panics.
        struct Memory(Addr, Layout);

        impl Drop for Memory {
            fn drop(&mut self) {
                // SAFETY: the buffer owned this memory.
                unsafe { free(self.0, self.1) }
            }
        }

        let _memory = Memory(self.run.addr, self.layout(self.capacity).expect("it was allocated"));
        // SAFETY: the buffer owns its elements.
        unsafe { self.drop_elements(0..self.run.len) }
    }
}

impl ListTable {
    /// # Safety
    /// `list` is this table's list, or room for one if `edit` creates it, and may be written.
    pub(super) unsafe fn edit(&self, list: Addr, edit: ListEdit) -> bool {
        let assemble = match self.editor {
            // SAFETY: the caller's promise.
            ListEditor::Custom(custom) => return unsafe { custom(list, edit) },
            ListEditor::Vec(assemble) => assemble,
        };

        // SAFETY: a `Vec`'s parts are what `Buffer` holds, and `from_raw_parts` takes them back.
        // Nothing can panic between the two, and elements are dropped once the `Vec` has let go.
        unsafe {
            let mut buffer = core::mem::ManuallyDrop::new(match edit {
                ListEdit::Create => Buffer::new(self.elem.get()),
                _ => Buffer::of_vec((self.runs)(list, true), self.elem.get()),
            });
            let (len, size) = (buffer.run.len, buffer.elem.size());
            let done = match edit {
                ListEdit::Create => true,
                ListEdit::Insert { at, from } => buffer.insert(at, from),
                ListEdit::SetCapacity(capacity) => buffer.set_capacity(capacity),
                ListEdit::Remove { at, to } => {
                    buffer.at(at).copy_to_nonoverlapping(to.as_ptr(), size);
                    buffer.at(at).copy_from(buffer.at(at + 1), (len - at - 1) * size);
                    buffer.run.len -= 1;
                    true
                }
                ListEdit::Truncate(shorter) => {
                    buffer.run.len = shorter;
                    true
                }
            };
            assemble(list, buffer.run, buffer.capacity);
            if let ListEdit::Truncate(shorter) = edit {
                buffer.drop_elements(shorter..len);
            }
            done
        }
    }
}
