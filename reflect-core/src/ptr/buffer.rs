//! One growable buffer for every element type. It also edits every `Vec`, through its raw parts.

use alloc::alloc::Layout;
use core::mem::{self, ManuallyDrop};
use core::ops::Range;

use super::Owned;
use super::storage::Memory;
use crate::error::{Error, Op};
use crate::table::{Addr, ListEdit, ListEditor, ListTable, Mark, Ptr, Type, marks};

/// A `Vec` of any sized, `'static` element type: `len` valid elements in memory for `capacity`.
pub(crate) struct Buffer {
    memory: Memory,
    pub(super) len: usize,
    capacity: usize,
    pub(super) elem: &'static Type,
    /// `REDACTED`, if any element was.
    pub(super) bits: u16,
}

fn layout(elem: &Type, capacity: usize) -> Option<Layout> {
    Layout::from_size_align(elem.size().checked_mul(capacity)?, elem.align()).ok()
}

impl Buffer {
    /// It grows later if there is no memory for `capacity` now.
    pub fn new(elem: &'static Type, capacity: usize) -> Buffer {
        let (memory, none) =
            (Memory::empty(elem.footprint.layout), if elem.size() == 0 { usize::MAX } else { 0 });
        let mut buffer = Buffer { memory, len: 0, capacity: none, elem, bits: 0 };
        buffer.set_capacity(capacity);
        buffer
    }

    /// With room for exactly so many elements. It aborts if there is no memory.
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

    /// Returns false, having changed nothing, if there is no memory or the elements do not fit.
    pub(super) fn set_capacity(&mut self, capacity: usize) -> bool {
        if self.elem.size() == 0 {
            return true;
        }
        let fits = capacity >= self.len
            && layout(self.elem, capacity).is_some_and(|new| self.memory.resize(new));
        self.capacity = if fits { capacity } else { self.capacity };
        fits
    }

    /// Returns false if there is no memory for one more element.
    #[inline]
    pub(super) fn reserve_one(&mut self) -> bool {
        self.len < self.capacity
            || (self.elem.size() > 0 && self.set_capacity(self.len.saturating_mul(2).max(4)))
    }

    /// # Safety
    /// `at` is at most the length, and `from` is an element that the caller gives up on success.
    unsafe fn insert(&mut self, at: usize, from: Addr) -> bool {
        let (len, size) = (self.len, self.elem.size());
        if !self.reserve_one() {
            return false;
        }
        // SAFETY: there is room for one more.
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

    /// The memory, and how many elements it has room for. The caller takes over those that are in it.
    pub(super) fn into_memory(mut self, may_have_spare: bool) -> (Memory, usize) {
        assert!(may_have_spare || self.set_capacity(self.len), "out of memory");
        self.len = 0;
        (mem::replace(&mut self.memory, Memory::empty(self.elem.footprint.layout)), self.capacity)
    }

    /// Goes on after a panic, as the compiler's glue does.
    ///
    /// # Safety
    /// The elements in `range` are valid, and nothing counts them any more.
    unsafe fn drop_elements(&self, range: Range<usize>) {
        struct Rest<'b>(&'b Buffer, unsafe fn(Addr), Range<usize>);

        impl Rest<'_> {
            fn drop_all(&mut self) {
                for index in &mut self.2 {
                    // SAFETY: the caller's promise, and the element has left the range.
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
    /// # Safety
    /// `list` is this table's list, or room for one if `edit` creates it, and may be written. The
    /// edit's positions are in range, and its addresses are for the list's element type.
    pub(super) unsafe fn edit(&self, list: Addr, edit: ListEdit) -> bool {
        let elem = self.elem.get();
        // SAFETY: a `Vec`'s parts are what `Buffer` holds, and `from_raw_parts` takes them back.
        // Nothing can panic between the two, and elements are dropped once the `Vec` has let go.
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
