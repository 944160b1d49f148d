//! A type-erased `Vec`. It also implements the edits of every real `Vec`, through the raw parts.

use alloc::alloc::Layout;
use core::mem::{self, ManuallyDrop};
use core::ops::Range;

use super::Owned;
use super::storage::Memory;
use crate::error::{Error, Op};
use crate::table::{Addr, ListEdit, ListEditor, ListTable, Mark, Ptr, Type, marks};

/// A `Vec` of any sized, `'static` element type. `memory` has space for `capacity` elements, and
/// the first `len` are initialized.
pub(crate) struct Buffer {
    memory: Memory,
    pub(super) len: usize,
    capacity: usize,
    pub(super) elem: &'static Type,
    /// Contains `REDACTED` if any element was redacted.
    pub(super) bits: u16,
}

fn layout(elem: &Type, capacity: usize) -> Option<Layout> {
    Layout::from_size_align(elem.size().checked_mul(capacity)?, elem.align()).ok()
}

impl Buffer {
    /// Creates an empty buffer. `capacity` is only a hint, so a failure to allocate it is ignored.
    pub fn new(elem: &'static Type, capacity: usize) -> Buffer {
        let (memory, none) =
            (Memory::empty(elem.footprint.layout), if elem.size() == 0 { usize::MAX } else { 0 });
        let mut buffer = Buffer { memory, len: 0, capacity: none, elem, bits: 0 };
        buffer.set_capacity(capacity);
        buffer
    }

    /// Creates an empty buffer with exactly this capacity, and aborts if the allocation fails.
    #[inline]
    pub(super) fn exact(elem: &'static Type, capacity: usize) -> Buffer {
        let memory = Memory::new(layout(elem, capacity).expect("so many exist already"));
        let capacity = if elem.size() == 0 { usize::MAX } else { capacity };
        Buffer { memory, len: 0, capacity, elem, bits: 0 }
    }

    pub(super) fn run(&self) -> Ptr {
        Ptr { addr: self.memory.addr, len: self.len }
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> Addr {
        self.memory.addr.wrapping_add(index * self.elem.size())
    }

    /// Reallocates. Returns false, and changes nothing, if that fails or the elements would not
    /// fit.
    pub(super) fn set_capacity(&mut self, capacity: usize) -> bool {
        if self.elem.size() == 0 {
            return true;
        }
        let fits = capacity >= self.len
            && layout(self.elem, capacity).is_some_and(|new| self.memory.resize(new));
        self.capacity = if fits { capacity } else { self.capacity };
        fits
    }

    /// Makes space for one more element. Returns false if the allocation fails.
    #[inline]
    pub(super) fn reserve_one(&mut self) -> bool {
        self.len < self.capacity
            || (self.elem.size() > 0 && self.set_capacity(self.len.saturating_mul(2).max(4)))
    }

    /// Moves the element at `from` to index `at`. Returns false if the allocation fails.
    ///
    /// # Safety
    /// `at` must be at most the length. `from` must point to a value of the element type, which the
    /// caller gives up on success.
    unsafe fn insert(&mut self, at: usize, from: Addr) -> bool {
        let (len, size) = (self.len, self.elem.size());
        if !self.reserve_one() {
            return false;
        }
        // SAFETY: `reserve_one` made space for one more element, and `at` is at most the length.
        unsafe {
            self.at(at).copy_to(self.at(at + 1), (len - at) * size);
            self.at(at).copy_from_nonoverlapping(from, size);
        }
        self.len += 1;
        true
    }

    pub fn push(&mut self, op: Op, element: Owned<'_>) -> Result<(), Error> {
        element.check_fits(op, self.elem, Mark::NONE)?;
        self.bits |= element.bits() & marks::REDACTED;
        // SAFETY: the element has the buffer's type and is `'static`, and it is released.
        assert!(unsafe { self.insert(self.len, element.release().addr()) }, "out of memory");
        Ok(())
    }

    /// Returns the allocation and its capacity. The caller becomes the owner of the elements.
    /// Unless `may_have_spare` is set, the allocation is first shrunk to fit them.
    pub(super) fn into_memory(mut self, may_have_spare: bool) -> (Memory, usize) {
        assert!(may_have_spare || self.set_capacity(self.len), "out of memory");
        self.len = 0;
        (mem::replace(&mut self.memory, Memory::empty(self.elem.footprint.layout)), self.capacity)
    }

    /// Drops the elements in `range`. If one panics, the rest are still dropped, as in a `Vec`.
    ///
    /// # Safety
    /// The elements must be valid, and must not be used or dropped again.
    unsafe fn drop_elements(&self, range: Range<usize>) {
        struct Rest<'b>(&'b Buffer, unsafe fn(Addr), Range<usize>);

        impl Rest<'_> {
            fn drop_all(&mut self) {
                for index in &mut self.2 {
                    // SAFETY: the caller guarantees that the element is valid. The iterator has
                    // already passed it, so it is not dropped again after a panic.
                    unsafe { self.1(self.0.at(index)) }
                }
            }
        }

        impl Drop for Rest<'_> {
            fn drop(&mut self) {
                self.drop_all();
            }
        }

        if let Some(drop) = self.elem.footprint.drop {
            Rest(self, drop, range).drop_all();
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the buffer owns its elements.
        unsafe { self.drop_elements(0..self.len) }
    }
}

impl ListTable {
    /// Applies `edit` to a list, and returns whether it succeeded.
    ///
    /// # Safety
    /// `list` must be writable, and point to a list of this table's type or, for `Create`, to
    /// uninitialized memory for one. The edit's indices must be in range, and its addresses must be
    /// valid for the element type.
    pub(super) unsafe fn edit(&self, list: Addr, edit: ListEdit) -> bool {
        let elem = self.elem.get();
        // SAFETY: a `Buffer` holds the same raw parts as a `Vec`, and `assemble` passes them back
        // to `from_raw_parts`. Nothing can panic in between. Truncated elements are dropped only
        // after the `Vec` has its new length.
        unsafe {
            let assemble = match self.editor {
                ListEditor::Custom(custom) => return custom(list, edit),
                ListEditor::Vec(assemble) => assemble,
            };
            let mut buffer = ManuallyDrop::new(Buffer::new(elem, 0));
            if !matches!(edit, ListEdit::Create) {
                let runs = (self.runs)(list, true);
                let layout = layout(elem, runs.capacity).expect("it was allocated");
                buffer.memory = Memory::adopt(runs.front.addr, layout);
                (buffer.len, buffer.capacity) = (runs.front.len, runs.capacity);
            }
            let (len, size, mut done) = (buffer.len, elem.size(), true);
            match edit {
                ListEdit::Create => {}
                ListEdit::Insert { at, from } => done = buffer.insert(at, from),
                ListEdit::SetCapacity(capacity) => done = buffer.set_capacity(capacity),
                ListEdit::Truncate(shorter) => buffer.len = shorter,
                ListEdit::Remove { at, to } => {
                    buffer.at(at).copy_to_nonoverlapping(to, size);
                    buffer.at(at).copy_from(buffer.at(at + 1), (len - at - 1) * size);
                    buffer.len -= 1;
                }
            }
            assemble(list, buffer.run(), buffer.capacity);
            if let ListEdit::Truncate(shorter) = edit {
                buffer.drop_elements(shorter..len);
            }
            done
        }
    }
}
