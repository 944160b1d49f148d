//! The step into a field of a struct, a tuple or the active variant.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Exclusive, Mut, Place, Ref, Shared};
use crate::error::{Cause, Error, Op};
use crate::table::{Field, FieldList, Kind, Mark, Record, Shape, Type, Variant, Window, flags};

/// A place that has fields, with what [`Located::open`] gave for it.
pub(crate) struct Fields<'a, A> {
    pub(super) base: Place<'a, A>,
    located: Located,
    window: Window,
}

/// The same by reference. Moving a window that was just written stalls the processor.
pub(crate) struct BorrowedFields<'l, 'a> {
    base: &'l Ref<'a>,
    list: FieldList,
    located: Located,
    window: &'l mut Window,
}

/// Room for the addresses of a variant's fields.
pub(crate) const EMPTY_WINDOW: Window = [core::ptr::null(); _];

#[derive(Clone, Copy)]
struct Located {
    record: Record,
    /// For a variant, the window has the addresses of its fields from `4 * number` on. A struct has
    /// none, since its table gives the offsets.
    number: Option<usize>,
}

impl Located {
    /// The record of a struct, a tuple or an aligned enum's active variant.
    #[inline(always)]
    fn open<A>(place: &Place<'_, A>, window: &mut Window) -> Option<Located> {
        let (record, number) = match place.ty.shape {
            Shape::Enum(table) if !place.is_unaligned() => {
                // SAFETY: the enum is valid and aligned.
                (place.ty.record_at(unsafe { (table.locate)(place.addr, 0, window) }), Some(0))
            }
            _ => (place.ty.record(), None),
        };
        #[expect(clippy::question_mark, reason = "unoptimised, `?` is a call")]
        let Some(record) = record else { return None };
        Some(Located { record, number })
    }

    /// # Safety
    /// `open` gave this and the window for `base`, and `field` is the record's at `index`. If `base` may
    /// write, no other place for this field exists, and in a variant none for any field has been used yet.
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
        if let Some(number) = &mut self.number {
            if *number != index / 4
                && let Shape::Enum(table) = base.ty.shape
            {
                *number = index / 4;
                // SAFETY: the enum is valid and aligned, and by the caller's promise may be read.
                unsafe { (table.locate)(base.addr, *number, window) };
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
    /// Like [`Place::open`].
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
        // SAFETY: all came from one `open`, and a `Ref` never writes.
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

    /// What [`Place::open`] would give the fields of.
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

    /// Becomes a field, if this is a struct or a tuple that has it.
    #[inline(always)]
    pub fn step_into(&mut self, index: usize) -> bool {
        let Some(record) = self.ty.record().filter(|record| index < record.num_field()) else {
            return false;
        };
        // SAFETY: a struct needs no `open`, and its place is overwritten.
        *self = unsafe {
            Located { record, number: None }.field(
                self,
                &mut { EMPTY_WINDOW },
                index,
                record.at(index),
            )
        };
        true
    }

    /// The same, by name.
    #[inline(always)]
    pub fn step_into_named(&mut self, name: &str) -> bool {
        let index = self.ty.record().and_then(|record| record.position(name));
        index.is_some_and(|index| self.step_into(index))
    }

    /// A copy for a rare call. Were the place itself passed, the common way would keep it in memory too.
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

    /// Several steps into struct fields at once, if the shortcut was made from this place's own table.
    ///
    /// An equal table is not enough: it may hold traits for other lifetimes, or hide other fields.
    #[inline]
    pub fn take(self, shortcut: &Shortcut) -> Result<Self, Self> {
        // The compiler may emit one constant at several addresses. Only a type's own derive makes a
        // struct's table `LIFETIME_FREE`, so two such tables with one id have the same rows.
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
        self.located.number.is_some()
    }

    /// # Safety
    /// As for [`Located::field`], of other places.
    #[inline(always)]
    unsafe fn locate(&mut self, index: usize) -> Place<'a, A> {
        // SAFETY: the caller's promise.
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

/// Gives each field once.
pub(crate) struct SplitFields<'a> {
    fields: Fields<'a, Exclusive>,
    next: usize,
    /// A variant's fields, last first. Finding one reads the whole enum, so all are found at once.
    located: Vec<Mut<'a>>,
}

impl<'a> Fields<'a, Exclusive> {
    pub fn split(mut self) -> SplitFields<'a> {
        let count = if self.is_variant() { self.record().num_field() } else { 0 };
        // SAFETY: each index comes once, and no field is handed out yet.
        let located = (0..count).rev().map(|index| unsafe { self.locate(index) }).collect();
        SplitFields { fields: self, next: 0, located }
    }
}

impl<'a> Iterator for SplitFields<'a> {
    type Item = (Field, Mut<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let field = self.fields.record().get(self.next)?;
        // SAFETY: only a struct's field is missing from `located`, and each index comes once.
        let place = self.located.pop().unwrap_or_else(|| unsafe { self.fields.locate(self.next) });
        self.next += 1;
        Some((field, place))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.fields.record().num_field() - self.next;
        (left, Some(left))
    }
}

/// A chain of struct fields, worked out from the tables alone.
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
