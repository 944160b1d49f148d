//! Access to the elements of arrays, slices and lists, and changes to a list's length.
//!
//! A *run* is a contiguous sequence of elements. Most lists have one, and a `VecDeque` can have
//! two.

use core::marker::PhantomData;

use super::{Mut, Owned, Place, Ref, Shared};
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::reflect::type_of;
use crate::table::{Addr, Kind, ListEdit, ListTable, Ptr, Runs, Shape, Type, marks};

/// An iterator over the remaining elements of a list. `front` is the place of the next element,
/// except that its `len` is the length of the first run. `back` is the second run. P1 to P3 hold
/// for every element, with the marks of `front`.
pub(crate) struct Elements<'a, A> {
    pub(super) front: Place<'a, A>,
    pub(super) back: Ptr,
    size: usize,
}

impl Copy for Elements<'_, Shared> {}

impl Clone for Elements<'_, Shared> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, A> Place<'a, A> {
    #[inline(always)]
    fn runs(&self) -> Option<(Runs, &'static Type)> {
        Some(match &self.ty.shape {
            Shape::List(list) if !self.is_unaligned() => {
                // SAFETY: the list is valid and aligned, and is borrowed mutably only if exclusive.
                (unsafe { (list.runs)(self.addr, self.is_exclusive()) }, list.elem.get())
            }
            Shape::Array { elem, len, .. } => {
                (Runs::one(Ptr { addr: self.addr, len: *len }, *len), elem)
            }
            Shape::Slice { elem } => {
                (Runs::one(Ptr { addr: self.addr, len: self.len }, self.len), elem.get())
            }
            _ => return None,
        })
    }

    /// The elements of an array, a slice or an aligned list.
    #[inline(always)]
    pub fn open_list(self) -> Option<Elements<'a, A>> {
        let (Runs { front, back, .. }, ty) = self.runs()?;
        let front =
            Place { addr: front.addr, len: front.len, ty, mark: self.mark, life: PhantomData };
        Some(Elements { front, back, size: ty.size() })
    }

    #[inline]
    pub fn elements(self, op: Op) -> Result<Elements<'a, A>, Error> {
        let (site, aligned) = (self.site(), self.aligned(op));
        self.open_list().ok_or_else(|| match (site.ty.kind, aligned) {
            (Kind::Slice, Err(unaligned)) => unaligned,
            _ => site.wrong_kind(op, "an array or a slice"),
        })
    }

    /// The elements of a list, or the bytes of a string, which are never settable.
    #[inline]
    pub fn indexable(self, op: Op) -> Result<Elements<'a, A>, Error> {
        if self.ty.kind != Kind::String {
            return self.elements(op);
        }
        let text = self.into_ref();
        let Ptr { addr, len } = Ptr::of_slice(text.str(op)?.as_bytes());
        let front = Place { addr, len, ty: type_of::<u8>(), mark: text.mark, life: PhantomData };
        Ok(Elements { front, back: Ptr::thin(addr), size: 1 })
    }

    /// Part of a list as a `[T]`, or of a string as a `str`.
    pub fn slice(self, start: usize, end: usize) -> Result<Self, Error> {
        let (op, site) = (&"slice", self.site());
        self.aligned(op)?;
        let splits = self.as_ref().as_str().is_some_and(|text| text.get(start..end).is_none());
        let list = self.indexable(op)?;
        let ty = match site.ty.shape {
            Shape::Array { slice, .. } | Shape::List(ListTable { slice: Some(slice), .. }) => slice,
            Shape::Slice { .. } => site.ty,
            Shape::Leaf => type_of::<str>(),
            _ => {
                return Err(site.refuse(
                    op,
                    ErrorKind::NotContiguous,
                    "its elements are not contiguous in memory",
                ));
            }
        };
        if start > end {
            return Err(site.refuse(
                op,
                ErrorKind::InvalidRange,
                "the range ends before it starts",
            ));
        } else if end > list.front.len {
            return Err(site.error(op, Cause::Range { index: end, len: list.len() }));
        } else if splits {
            return Err(site.refuse(op, ErrorKind::InvalidText, "the range splits a character"));
        }
        Ok(Place {
            addr: list.front.addr.wrapping_add(start * list.size),
            len: end - start,
            ty,
            ..list.front
        })
    }
}

impl Ref<'_> {
    pub fn capacity(self, op: Op) -> Result<usize, Error> {
        let addr = self.aligned(op);
        match (self.ty.kind, self.ty.shape) {
            (Kind::String, _) if !self.ty.is_sized() => Ok(self.len),
            // SAFETY: a sized type of this kind is `String` (T4), and the value is valid and
            // aligned.
            (Kind::String, _) => Ok(unsafe { &*addr?.cast::<alloc::string::String>() }.capacity()),
            // SAFETY: the map is valid and aligned.
            (_, Shape::Map(map)) => unsafe { (map.capacity)(addr?) }.ok_or_else(|| {
                self.site().refuse(op, ErrorKind::WrongKind, "it has no capacity; use `len`")
            }),
            _ => self.elements(op).map(|_| self.runs().map_or(0, |(runs, _)| runs.capacity)),
        }
    }
}

impl<'a, A> Elements<'a, A> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.front.len + self.back.len
    }

    #[inline(always)]
    pub fn elem(&self) -> &'static Type {
        self.front.ty
    }

    /// Returns the address of the first element, for printing.
    pub fn start(&self) -> usize {
        self.front.addr.addr()
    }

    #[inline(always)]
    fn address(&self, index: usize) -> Addr {
        match index < self.front.len {
            true => self.front.addr.wrapping_add(index * self.size),
            false => self.back.addr.wrapping_add((index - self.front.len) * self.size),
        }
    }

    /// Skips `count` elements, or all of them if there are fewer.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        let in_front = count.min(self.front.len);
        let in_back = (count - in_front).min(self.back.len);
        self.front.addr = self.front.addr.wrapping_add(in_front * self.size);
        self.back.addr = self.back.addr.wrapping_add(in_back * self.size);
        (self.front.len, self.back.len) = (self.front.len - in_front, self.back.len - in_back);
    }
}

impl<'a, A> Iterator for Elements<'a, A> {
    type Item = Place<'a, A>;

    #[inline(always)]
    fn next(&mut self) -> Option<Place<'a, A>> {
        if self.front.len == 0 {
            if self.back.len == 0 {
                return None;
            }
            (self.front.addr, self.front.len, self.back.len) = (self.back.addr, self.back.len, 0);
        }
        // SAFETY: the run is not empty. The element is removed from it below, so it is yielded only
        // once.
        let element = unsafe { self.front.part(self.front.addr, self.front.ty) };
        self.front.addr = self.front.addr.wrapping_add(self.size);
        self.front.len -= 1;
        Some(element)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Place<'a, A>> {
        self.advance(skipped);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len(), Some(self.len()))
    }
}

impl<'a> Elements<'a, Shared> {
    #[inline]
    pub fn get(mut self, index: usize) -> Option<Ref<'a>> {
        self.nth(index)
    }

    /// Returns the raw bytes of the elements, if they are contiguous integers, `bool`s or `char`s.
    #[inline]
    pub fn memory(&self) -> Option<&'a [u8]> {
        let kind = self.elem().kind;
        let whole =
            kind.is_scalar() && !kind.is_float() && !kind.is_complex() && self.back.len == 0;
        // SAFETY: these kinds have no padding and no interior mutability (T4), and are valid for
        // `'a`.
        whole.then(|| unsafe {
            core::slice::from_raw_parts(self.front.addr, self.front.len * self.size)
        })
    }
}

pub(crate) enum Resize {
    Len(usize),
    Capacity(usize),
}

impl Mut<'_> {
    /// Swaps the elements at each pair of positions, up to the first pair that is out of range.
    pub fn swap(
        &mut self,
        op: Op,
        swaps: impl Iterator<Item = (usize, usize)>,
    ) -> Result<(), Error> {
        let place = self.reborrow().unsized_target();
        let site = place.site();
        site.deny(op, marks::UNSETTABLE)?;
        let list = place.elements(op)?;
        for (a, b) in swaps {
            if let Some(index) = [a, b].into_iter().find(|&index| index >= list.len()) {
                return Err(site.error(op, Cause::Range { index, len: list.len() }));
            } else if a != b {
                // SAFETY: these are two distinct elements of one exclusive list.
                unsafe {
                    core::ptr::swap_nonoverlapping(list.address(a), list.address(b), list.size)
                }
            }
        }
        Ok(())
    }

    /// Returns the list's table and length, if it is aligned, settable and has no `denied` mark.
    fn editable(&self, op: Op, denied: u16) -> Result<(&'static ListTable, usize), Error> {
        let Shape::List(table) = &self.ty.shape else {
            return Err(self.site().wrong_kind(op, "a list that can grow, such as `Vec`"));
        };
        self.site().deny(op, marks::UNSETTABLE | denied)?;
        Ok((table, self.as_ref().elements(op)?.len()))
    }

    /// Inserts `element` at index `at`, or at the end if `at` is `None`. The element is taken out
    /// of its option only on success. Panics if `element` is `None`.
    pub fn insert(
        &mut self,
        op: Op,
        at: Option<usize>,
        element: &mut Option<Owned<'_>>,
    ) -> Result<(), Error> {
        let (table, len) = self.editable(op, marks::BORROWED)?;
        element.as_ref().expect("an element is given").check_fits(
            op,
            table.elem.get(),
            self.mark,
        )?;
        let at = at.unwrap_or(len);
        if at > len {
            return Err(self.site().error(op, Cause::Range { index: at, len }));
        }
        // SAFETY: the list is exclusive and `'static`, the element has the list's element type, and
        // the index is in range. `edit` returns whether it took the element.
        *element = element.take().and_then(|element| unsafe {
            element.offer(|from| table.edit(self.addr, ListEdit::Insert { at, from }))
        });
        self.check_capacity(op, element.is_none())
    }

    pub fn remove(&mut self, index: usize) -> Result<Owned<'static>, Error> {
        let op = &"remove";
        let (table, len) = self.editable(op, marks::BORROWED)?;
        // SAFETY: the list is exclusive and `'static`. With a position in range, the edit writes an
        // element.
        let removed = unsafe {
            Owned::fill(table.elem.get(), self.mark.bits(), |to| {
                index < len && table.edit(self.addr, ListEdit::Remove { at: index, to })
            })
        };
        removed.ok_or_else(|| self.site().error(op, Cause::Range { index, len }))
    }

    pub fn resize(&mut self, op: Op, to: Resize) -> Result<(), Error> {
        let (table, current) = self.editable(op, 0)?;
        let edit = match to {
            Resize::Len(len) if len <= current => Ok(ListEdit::Truncate(len)),
            Resize::Len(_) => Err("it can only shorten; use `push` to lengthen"),
            Resize::Capacity(capacity) if capacity >= current => {
                Ok(ListEdit::SetCapacity(capacity))
            }
            Resize::Capacity(_) => Err("the capacity is less than the length"),
        };
        let edit = edit.map_err(|why| self.site().refuse(op, ErrorKind::InvalidRange, why))?;
        // SAFETY: the list is exclusive, and the edit is in range and moves no element in or out.
        self.check_capacity(op, unsafe { table.edit(self.addr, edit) })
    }

    fn check_capacity(&self, op: Op, fits: bool) -> Result<(), Error> {
        match fits {
            true => Ok(()),
            false => Err(self.site().refuse(
                op,
                ErrorKind::NoRoom,
                "it is full, or there is not enough memory",
            )),
        }
    }
}
