//! Steps into the fields of a struct, a tuple or an enum's active variant.
//!
//! A struct's table lists the offsets of its fields. A variant's offsets are not available as
//! constants, so the table has a `locate` function that matches on the value. Each call writes the
//! addresses of up to four consecutive fields into an array, called a *window*.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Exclusive, Mut, Place, Ref, Shared};
use crate::error::{Cause, Error, Op};
use crate::table::{Field, FieldList, Kind, Mark, Record, Shape, Type, Variant, Window, flags};

/// A place that has fields, with the record and the window that [`Located::open`] found for it.
pub(crate) struct Fields<'a, A> {
    pub(super) base: Place<'a, A>,
    located: Located,
    window: Window,
}

/// Like [`Fields`], but borrows the place and the window. This is faster, because moving a window
/// just after it was written stalls the processor.
pub(crate) struct BorrowedFields<'l, 'a> {
    base: &'l Ref<'a>,
    list: FieldList,
    located: Located,
    window: &'l mut Window,
}

/// The initial value of a window.
pub(crate) const EMPTY_WINDOW: Window = [core::ptr::null(); _];

#[derive(Clone, Copy)]
struct Located {
    record: Record,
    /// For a variant, the window holds the addresses of the fields from index `4 * window_index`
    /// on. This is `None` for a struct, whose table has the offsets.
    window_index: Option<usize>,
}

impl Located {
    /// Finds the record of a struct, a tuple or an aligned enum's active variant. For an enum, this
    /// also fills `window` with the addresses of the first fields.
    #[inline(always)]
    fn open<A>(place: &Place<'_, A>, window: &mut Window) -> Option<Located> {
        let (record, window_index) = match place.ty.shape {
            Shape::Enum(table) if !place.is_unaligned() => {
                // SAFETY: the enum is valid and aligned.
                (place.ty.record_at(unsafe { (table.locate)(place.addr, 0, window) }), Some(0))
            }
            _ => (place.ty.record(), None),
        };
        #[expect(clippy::question_mark, reason = "unoptimised, `?` is a call")]
        let Some(record) = record else { return None };
        Some(Located { record, window_index })
    }

    /// Returns the place of the field at `index`.
    ///
    /// # Safety
    /// `self` and `window` must come from `open` on `base`, and `field` must be the record's field
    /// at `index`. If `base` is writable, no other place for this field may exist. If it is also an
    /// enum, no place for any of its fields may have been used yet, as `locate` reads the whole
    /// enum.
    #[inline(always)]
    unsafe fn field<'a, A>(
        &mut self,
        base: &Place<'a, A>,
        window: &mut Window,
        index: usize,
        field: Field,
    ) -> Place<'a, A> {
        let (raw, field) = (self.record.raw(), field.raw());
        let mut offset = field.offset;
        if let Some(window_index) = &mut self.window_index {
            if *window_index != index / 4
                && let Shape::Enum(table) = base.ty.shape
            {
                *window_index = index / 4;
                // SAFETY: the enum is valid and aligned, and the caller guarantees that it may be
                // read.
                unsafe { (table.locate)(base.addr, *window_index, window) };
            }
            offset = window[index % 4] as usize - base.addr as usize;
        }
        // The variant cannot change during `'a`, and a field's marks say if it is misaligned (T2).
        let mark = base.mark.entering(base.ty, raw.first as usize + index, field.row.marks);
        Place {
            addr: base.addr.wrapping_add(offset),
            len: 0,
            ty: field.ty,
            mark,
            life: PhantomData,
        }
    }
}

impl<'a> Ref<'a> {
    /// Like [`Place::open`], but borrows the place and uses the caller's window.
    #[inline(always)]
    pub fn borrow_fields<'l>(&'l self, window: &'l mut Window) -> Option<BorrowedFields<'l, 'a>> {
        #[expect(clippy::question_mark, reason = "unoptimised, `?` is a call")]
        let Some(located) = Located::open(self, window) else { return None };
        Some(BorrowedFields { base: self, list: located.record.list(), located, window })
    }
}

impl<'a> BorrowedFields<'_, 'a> {
    #[inline(always)]
    pub fn record(&self) -> Record {
        self.located.record
    }

    #[inline(always)]
    pub fn declared(&self, index: usize) -> Option<Field> {
        self.list.get(index)
    }

    /// Panics if the index is out of range.
    #[inline(always)]
    pub fn at(&mut self, index: usize) -> Ref<'a> {
        let Some(field) = self.list.get(index) else { panic!("the record has no such field") };
        // SAFETY: the arguments all came from one call to `open`, and a `Ref` never writes.
        unsafe { self.located.field(self.base, self.window, index, field) }
    }
}

impl Copy for Fields<'_, Shared> {}

impl Clone for Fields<'_, Shared> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, A> Place<'a, A> {
    /// The fields of a struct, a tuple or an aligned enum.
    #[inline]
    pub fn open(self) -> Option<Fields<'a, A>> {
        let mut window = EMPTY_WINDOW;
        Located::open(&self, &mut window).map(|located| Fields { base: self, located, window })
    }

    /// Returns the record of a struct, a tuple or an aligned enum's active variant.
    #[inline(always)]
    pub fn record(&self) -> Option<Record> {
        Some(Located::open(self, &mut { EMPTY_WINDOW })?.record)
    }

    #[inline]
    pub fn fields(self, op: Op) -> Result<Fields<'a, A>, Error> {
        let (site, aligned) = (self.site(), self.aligned(op));
        self.open().ok_or_else(|| match (site.ty.shape, aligned) {
            (Shape::Enum(_), Err(unaligned)) => unaligned,
            _ => site.wrong_kind(op, "a struct, a tuple or an enum"),
        })
    }

    #[inline]
    pub fn field(mut self, op: Op, index: usize) -> Result<Self, Error> {
        if self.step_into(index) { Ok(self) } else { self.by_parts().field_of_variant(op, index) }
    }

    /// Moves this place to its field at `index`. Returns false unless it is a struct or a tuple
    /// with such a field.
    #[inline(always)]
    pub fn step_into(&mut self, index: usize) -> bool {
        let Some(record) = self.ty.record().filter(|record| index < record.num_field()) else {
            return false;
        };
        // SAFETY: a struct needs no window, and the field's place replaces the struct's.
        *self = unsafe {
            Located { record, window_index: None }.field(
                self,
                &mut { EMPTY_WINDOW },
                index,
                record.at(index),
            )
        };
        true
    }

    /// Like [`step_into`](Self::step_into), but finds the field by name.
    #[inline(always)]
    pub fn step_into_named(&mut self, name: &str) -> bool {
        let index = self.ty.record().and_then(|record| record.position(name));
        index.is_some_and(|index| self.step_into(index))
    }

    /// Copies the place field by field, as the argument of a cold function. Passing the place
    /// itself would make the compiler keep it in memory, not in registers, on the hot path too.
    #[inline(always)]
    pub fn by_parts(self) -> Self {
        core::hint::cold_path();
        let Place { addr, len, ty, mark, life } = self;
        Place { addr, len, ty, mark, life }
    }

    #[inline(never)]
    fn field_of_variant(self, op: Op, index: usize) -> Result<Self, Error> {
        self.fields(op)?.into_field(op, index)
    }

    #[inline]
    pub fn variant(&self, op: Op) -> Result<Variant, Error> {
        let wrong = || self.site().wrong_kind(op, "an enum");
        let Shape::Enum(_) = self.ty.shape else { return Err(wrong()) };
        self.as_ref().fields(op)?.record().variant().ok_or_else(wrong)
    }

    /// Steps through a chain of struct fields at once. Returns `Err(self)` unless the shortcut was
    /// made from this place's own table.
    ///
    /// A table that only compares equal is not enough, because it may record traits for other
    /// lifetimes, or hide different fields.
    #[inline]
    pub fn take(self, shortcut: &Shortcut) -> Result<Self, Self> {
        // Comparing addresses is not enough, since the compiler may duplicate a constant. Only a
        // struct's own derive makes a `LIFETIME_FREE` table for it, so two such tables with the
        // same `TypeId` have the same fields.
        let is_own = |ty: &Type| ty.kind == Kind::Struct && ty.has(flags::LIFETIME_FREE);
        let from = shortcut.from;
        if !(core::ptr::eq(self.ty, from) || (is_own(self.ty) && is_own(from) && self.ty == from)) {
            return Err(self);
        }
        // SAFETY: the offset is a sum of nested fields' offsets in this very type (T2), and the
        // struct's place is consumed.
        let part: Self = unsafe { self.part(self.addr.add(shortcut.offset), shortcut.to) };
        Ok(Place { mark: self.mark.then(shortcut.mark), ..part })
    }
}

impl<'a, A> Fields<'a, A> {
    #[inline(always)]
    pub fn record(&self) -> Record {
        self.located.record
    }

    #[inline(always)]
    pub fn is_variant(&self) -> bool {
        self.located.window_index.is_some()
    }

    /// # Safety
    /// The caller must meet the conditions of [`Located::field`] about other places for the fields.
    #[inline(always)]
    unsafe fn locate(&mut self, index: usize) -> Place<'a, A> {
        // SAFETY: the record and the window came from `open`, and the caller guarantees the rest.
        unsafe {
            self.located.field(&self.base, &mut self.window, index, self.located.record.at(index))
        }
    }

    #[inline]
    pub fn into_field(mut self, op: Op, index: usize) -> Result<Place<'a, A>, Error> {
        let len = self.record().num_field();
        if index >= len {
            return Err(self.base.site().error(op, Cause::Range { index, len }));
        }
        // SAFETY: this is the only field that is taken.
        Ok(unsafe { self.locate(index) })
    }
}

impl<'a> Fields<'a, Shared> {
    #[inline]
    pub fn base(&self) -> Ref<'a> {
        self.base
    }

    /// Panics if the index is out of range.
    #[inline]
    pub fn at(&mut self, index: usize) -> Ref<'a> {
        // SAFETY: a `Ref` never writes.
        unsafe { self.locate(index) }
    }
}

/// An iterator over exclusive places for all the fields. It yields each field only once.
pub(crate) struct SplitFields<'a> {
    fields: Fields<'a, Exclusive>,
    next: usize,
    /// A variant's remaining fields, in reverse order. Locating a field reads the whole enum, so
    /// all are located before any is handed out.
    located: Vec<Mut<'a>>,
}

impl<'a> Fields<'a, Exclusive> {
    pub fn split(mut self) -> SplitFields<'a> {
        let count = if self.is_variant() { self.record().num_field() } else { 0 };
        // SAFETY: each index is used once, and no field has been handed out yet.
        let located = (0..count).rev().map(|index| unsafe { self.locate(index) }).collect();
        SplitFields { fields: self, next: 0, located }
    }
}

impl<'a> Iterator for SplitFields<'a> {
    type Item = (Field, Mut<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let field = self.fields.record().get(self.next)?;
        // SAFETY: `located` is empty here only for a struct, and each index is used once.
        let place = self.located.pop().unwrap_or_else(|| unsafe { self.fields.locate(self.next) });
        self.next += 1;
        Some((field, place))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.fields.record().num_field() - self.next;
        (left, Some(left))
    }
}

/// The combined offset and marks of a chain of struct fields, computed from the tables alone.
#[derive(Clone, Copy)]
pub(crate) struct Shortcut {
    from: &'static Type,
    to: &'static Type,
    offset: usize,
    mark: Mark,
}

impl Shortcut {
    pub fn new(from: &'static Type) -> Shortcut {
        Shortcut { from, to: from, offset: 0, mark: Mark::NONE }
    }

    pub fn then(self, name: &str) -> Option<Shortcut> {
        let record = self.to.record()?;
        let index = record.position(name)?;
        let field = record.at(index);
        let mark = self.mark.entering(self.to, index, field.marks());
        Some(Shortcut {
            from: self.from,
            to: field.ty(),
            offset: self.offset + field.offset(),
            mark,
        })
    }
}
