//! Elements of arrays, slices and lists, and changes to a list's length.

use core::ptr::NonNull;

use super::buffer::Buffer;
use super::{Builder, Owned, Place, Ptr, ValueMut, bytes_at, marks};
use crate::error::{Cause, Error, Op};
use crate::types::table::{ListEdit, ListTable, Shape, traits};
use crate::{Kind, Type, type_of};

/// A list's elements, which a ring buffer keeps in two runs.
#[derive(Clone, Copy)]
pub(crate) struct Runs {
    pub front: Ptr,
    pub back: Ptr,
    pub capacity: usize,
}

impl Runs {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn one(front: Ptr, capacity: usize) -> Runs {
        Runs { front, back: Ptr::thin(front.addr), capacity }
    }
}

/// A place that has elements. Its runs satisfy P1 to P3 for `elem` and `mark`.
#[derive(Clone, Copy)]
pub(crate) struct ListPlace<'a> {
    front: Place<'a>,
    back: Ptr,
}

impl<'a> Place<'a> {
    /// The elements, and the capacity.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn list_with_capacity(&self, op: Op) -> Result<(ListPlace<'a>, usize), Error> {
        let (runs, elem) = match self.ty.shape {
            Shape::List(ref list) => {
                // SAFETY: T1, P1 and P2.
                (unsafe { (list.runs)(self.aligned(op)?, self.is_exclusive()) }, list.elem.get())
            }
            Shape::Array { elem, len, .. } => {
                (Runs::one(Ptr { addr: self.ptr.addr, len }, len), elem)
            }
            Shape::Slice { elem } => (Runs::one(self.ptr, self.ptr.len), elem.get()),
            _ => return Err(self.wrong_kind(op, &"an array or a slice")),
        };
        let front = Place { ptr: runs.front, ty: elem, ..*self };
        Ok((ListPlace { front, back: runs.back }, runs.capacity))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn list(&self, op: Op) -> Result<ListPlace<'a>, Error> {
        self.list_with_capacity(op).map(|(list, _)| list)
    }

    /// The elements of a list, or the bytes of a string, which are never settable.
    #[inline]
    pub fn indexable(&self, op: Op) -> Result<ListPlace<'a>, Error> {
        if self.ty.kind != Kind::String {
            return self.list(op);
        }
        let ptr = Ptr::of_slice(NonNull::from(self.str(op)?.as_bytes()));
        let front = Place { ptr, ty: type_of::<u8>(), ..self.with(marks::SHARED) };
        Ok(ListPlace { front, back: Ptr::thin(ptr.addr) })
    }

    /// Part of a list as a `[T]`, or of a string as a `str`.
    pub fn slice(&self, start: usize, end: usize) -> Result<Place<'a>, Error> {
        let op = &"slice";
        self.aligned(op)?;
        let list = self.indexable(op)?;
        let ty = match self.ty.shape {
            Shape::Array { slice, .. } | Shape::List(ListTable { slice: Some(slice), .. }) => slice,
            Shape::Slice { .. } => self.ty,
            Shape::Leaf => type_of::<str>(),
            _ => return Err(self.error(op, Cause::Plain(&"its elements are not in one run"))),
        };
        if start > end {
            return Err(self.error(op, Cause::Plain(&"the range ends before it starts")));
        } else if end > list.len() {
            return Err(self.error(op, Cause::Range { index: end, len: list.len() }));
        } else if self.as_str().is_some_and(|text| text.get(start..end).is_none()) {
            return Err(self.error(op, Cause::Plain(&"the range splits a character")));
        }
        // SAFETY: the range lies within the one run, and on character boundaries.
        let addr = unsafe { list.front.ptr.addr.add(start * list.front.ty.size()) };
        Ok(Place { ptr: Ptr { addr, len: end - start }, ty, ..list.front })
    }
}

impl<'a> ListPlace<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn len(&self) -> usize {
        self.front.ptr.len + self.back.len
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn elem(&self) -> &'static Type {
        self.front.ty
    }

    pub fn start(&self) -> *const () {
        self.front.address()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, index: usize) -> Option<Place<'a>> {
        let (run, index) = match index.checked_sub(self.front.ptr.len) {
            None => (self.front.ptr.addr, index),
            Some(index) if index < self.back.len => (self.back.addr, index),
            Some(_) => return None,
        };
        // SAFETY: the index is within the run.
        Some(unsafe { self.front.child(run.add(index * self.elem().size()), self.elem(), 0) })
    }

    /// The memory of a list of integers, `bool`s or `char`s that lies in one run.
    #[inline]
    pub fn memory(&self) -> Option<&'a [u8]> {
        let kind = self.elem().kind;
        let whole =
            kind.is_scalar() && !kind.is_float() && !kind.is_complex() && self.back.len == 0;
        let ptr = Ptr { addr: self.front.ptr.addr, len: self.front.ptr.len * self.elem().size() };
        // SAFETY: T4 and P1: these kinds have no padding and no interior mutability.
        whole.then(|| unsafe { bytes_at(ptr) })
    }
}

impl ValueMut<'_> {
    /// Swaps two elements of an array or a slice.
    pub fn swap(&mut self, a: usize, b: usize) -> Result<(), Error> {
        let (place, op) = (self.0.unsized_target(), &"swap");
        place.deny(op, marks::UNSETTABLE)?;
        let list = place.list(op)?;
        let get =
            |index| list.get(index).ok_or(place.error(op, Cause::Range { index, len: list.len() }));
        let (first, second) = (get(a)?.ptr.addr.as_ptr(), get(b)?.ptr.addr.as_ptr());
        if a != b {
            // SAFETY: P2: two distinct elements of one list.
            unsafe { core::ptr::swap_nonoverlapping(first, second, list.elem().size()) }
        }
        Ok(())
    }

    /// The list's table, element type and length, if it may be edited.
    fn editable(
        &self,
        op: Op,
        denied: u8,
    ) -> Result<(&'static ListTable, &'static Type, usize), Error> {
        let Shape::List(table) = &self.0.ty.shape else {
            return Err(self.0.wrong_kind(op, &"a list that can grow, such as `Vec`"));
        };
        self.0.deny(op, marks::UNSETTABLE | denied)?;
        let list = self.0.list(op)?;
        Ok((table, list.elem(), list.len()))
    }

    /// Inserts an element into a list, before the one at `index`.
    pub fn insert_owned(&mut self, index: usize, element: Owned<'_>) -> Result<(), Error> {
        self.insert_at(&"insert", Some(index), element)
    }

    /// Appends an element to a list.
    pub fn push_owned(&mut self, element: Owned<'_>) -> Result<(), Error> {
        self.insert_at(&"push", None, element)
    }

    fn insert_at(&mut self, op: Op, at: Option<usize>, element: Owned<'_>) -> Result<(), Error> {
        let (table, elem, len) = self.editable(op, marks::BORROWED)?;
        element.check_fits(op, elem, self.0.mark)?;
        let at = at.unwrap_or(len);
        if at > len {
            return Err(self.0.error(op, Cause::Range { index: at, len }));
        }
        // SAFETY: P2 and P3: the element has the list's type, and the position is in range. If
        // memory runs out, the element leaks.
        unsafe { self.edit(op, table, ListEdit::Insert { at, from: element.release().addr() }) }
    }

    /// Takes the element at `index` out of a list.
    pub fn remove(&mut self, index: usize) -> Result<Owned<'static>, Error> {
        let op = &"remove";
        let (table, elem, len) = self.editable(op, marks::BORROWED)?;
        if index >= len {
            return Err(self.0.error(op, Cause::Range { index, len }));
        }
        let bits = self.0.mark.bits();
        // SAFETY: P2 and P3: the position is in range, and the edit writes the `'static` element.
        unsafe {
            Owned::try_fill(elem, |to| {
                self.edit(op, table, ListEdit::Remove { at: index, to }).map(|()| bits)
            })
        }
    }

    /// Shortens a list, dropping its last elements. Unlike Go's, it never lengthens one.
    pub fn set_len(&mut self, len: usize) -> Result<(), Error> {
        let op = &"set_len";
        let (table, _, current) = self.editable(op, 0)?;
        if len > current {
            return Err(self
                .0
                .error(op, Cause::Plain(&"it can only shorten; use `push` to lengthen")));
        }
        // SAFETY: P2, and the length is in range.
        unsafe { self.edit(op, table, ListEdit::Truncate(len)) }
    }

    /// Grows or shrinks a list's capacity, to no less than its length.
    pub fn set_cap(&mut self, capacity: usize) -> Result<(), Error> {
        let op = &"set_cap";
        let (table, _, len) = self.editable(op, 0)?;
        if capacity < len {
            return Err(self.0.error(op, Cause::Plain(&"the capacity is less than the length")));
        }
        // SAFETY: P2, and the capacity holds the elements.
        unsafe { self.edit(op, table, ListEdit::SetCapacity(capacity)) }
    }

    /// # Safety
    /// `editable` gave `table`, and `edit` is valid for the list.
    unsafe fn edit(&mut self, op: Op, table: &ListTable, edit: ListEdit) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        if unsafe { table.edit(self.0.ptr.addr, edit) } {
            Ok(())
        } else {
            Err(self.0.error(op, Cause::Plain(&"there is not enough memory")))
        }
    }
}

impl Builder {
    pub(crate) fn empty_list(self) -> Option<Owned<'static>> {
        let Shape::List(table) = &self.ty().shape else { return None };
        // SAFETY: T1: `Create` writes an empty list.
        Some(unsafe { self.fill(0, |to| _ = table.edit(to, ListEdit::Create)) })
    }

    /// A `Box<[T]>` or the like, or a `Box<str>` from UTF-8, that takes over `buffer`.
    pub(super) fn adopt_run(
        self,
        op: Op,
        target: &'static Type,
        mut buffer: Buffer,
    ) -> Result<Owned<'static>, Error> {
        let adopt = self.adopter(op)?;
        buffer.shrink();
        let buffer = core::mem::ManuallyDrop::new(buffer);
        // SAFETY: T1: the run is a valid target, allocated as a `Box` would be, and given up.
        Ok(unsafe {
            self.fill(buffer.bits, |to| adopt(super::Erased { ptr: buffer.run, ty: target }, to))
        })
    }

    /// A pointer to a copy of `source`, if that is a string or is made of bytes.
    pub(crate) fn copy_bytes(
        self,
        op: Op,
        source: Place<'_>,
    ) -> Result<Option<Owned<'static>>, Error> {
        if !source.ty.has(traits::BYTES) || self.ty().elem().ok() != Some(source.ty) {
            return Ok(None);
        }
        // SAFETY: T4 and P1: the value is its bytes.
        let buffer = Buffer::of_bytes(unsafe { bytes_at(source.ptr) }, source.mark.bits());
        self.adopt_run(op, source.ty, buffer).map(Some)
    }
}
