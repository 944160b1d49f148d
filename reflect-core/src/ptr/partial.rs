//! Builds a struct or a variant in place, from fields that arrive one at a time and in any order.

use alloc::alloc::Layout;
use alloc::vec::Vec;

use super::builder::with_array;
use super::storage::Storage;
use super::{Builder, Destination, Owned};
use crate::error::{Error, Op};
use crate::table::{Addr, Footprint, Mark, Record, Shape, Type, marks};

/// Where each field of a record is stored while the record is being built.
pub(crate) struct RecordLayout {
    // Invariant: the record is buildable, its fields are sized, and each field has its own aligned
    // memory at its offset. A struct's offsets are the real ones. A variant's offsets are into a
    // temporary buffer with the layout `scratch`.
    record: Record,
    fields: Vec<(&'static Type, usize)>,
    scratch: Footprint,
}

impl RecordLayout {
    /// Returns `None` unless the record can be built from its fields, and all are sized and
    /// aligned.
    pub fn new(record: Record) -> Option<RecordLayout> {
        let (mut fields, mut layout) = (Vec::new(), Layout::new::<()>());
        for field in record.fields() {
            let (ty, mut offset) = (field.ty(), field.offset());
            if !ty.is_sized() || field.marks() & marks::UNALIGNED != 0 {
                return None;
            } else if record.variant().is_some() {
                (layout, offset) = layout.extend(ty.footprint.layout).ok()?;
            }
            fields.push((ty, offset));
        }
        let scratch = Footprint { layout, drop: None };
        record.raw().form.buildable.then_some(RecordLayout { record, fields, scratch })
    }
}

/// A bit set, which allocates only for numbers from 64 on.
#[derive(Default)]
pub(crate) struct Bits {
    low: u64,
    high: Vec<u64>,
}

impl Bits {
    /// Returns the word that holds the bit for `number`, and the mask of that bit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn locate(&mut self, number: usize) -> (&mut u64, u64) {
        let word = if number < 64 { &mut self.low } else { self.high_word(number / 64 - 1) };
        (word, 1 << (number % 64))
    }

    #[cold]
    fn high_word(&mut self, index: usize) -> &mut u64 {
        self.high.resize(self.high.len().max(index + 1), 0);
        &mut self.high[index]
    }

    /// Returns whether the number is new.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn insert(&mut self, number: usize) -> bool {
        let (word, bit) = self.locate(number);
        core::mem::replace(word, *word | bit) & bit == 0
    }

    /// Returns whether the number was there.
    fn remove(&mut self, number: usize) -> bool {
        let (word, bit) = self.locate(number);
        core::mem::replace(word, *word & !bit) & bit != 0
    }

    #[inline]
    pub fn contains(&self, number: usize) -> bool {
        let word = if number < 64 { Some(&self.low) } else { self.high.get(number / 64 - 1) };
        word.is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    #[inline]
    fn len(&self) -> usize {
        self.high.iter().fold(self.low.count_ones(), |sum, word| sum + word.count_ones()) as usize
    }
}

/// A record that is being built in a destination. Nothing can read it until it is complete.
/// Dropping it earlier drops the fields that were written.
pub(crate) struct Partial<'a> {
    // Invariant: `layout` is for the destination's type, and the destination is marked as empty
    // while `filled` is not empty. Each field in `filled` has a value at its offset from `base()`.
    to: Destination<'a>,
    layout: &'static RecordLayout,
    filled: Bits,
    scratch: Storage<4>,
}

impl<'a> Partial<'a> {
    /// Panics if `layout` is for another type, which would be a bug in this crate.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(mut to: Destination<'a>, layout: &'static RecordLayout) -> Partial<'a> {
        assert!(core::ptr::eq(layout.record.owner(), to.ty));
        to.forget();
        Partial { to, layout, filled: Bits::default(), scratch: Storage::new(&layout.scratch) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn base(&self) -> Addr {
        if let Shape::Enum(_) = self.to.ty.shape { self.scratch.addr() } else { self.to.addr }
    }

    /// Returns the builder and the destination for the field at `index`. `outer` is the record's
    /// builder. Panics if there is no such field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field(&mut self, outer: Builder, index: usize) -> (Builder, Destination<'_>) {
        let (ty, offset) = self.layout.fields[index];
        self.to.forget();
        let (addr, (filled, bit)) = (self.base().wrapping_add(offset), self.filled.locate(index));
        // SAFETY: the layout gives the field its own memory, which cannot move while `self` is
        // borrowed. A buildable record exports all of its fields (T2).
        let destination = unsafe { Destination::new(ty, addr, filled, bit) };
        (outer.entering(self.layout.record, index), destination)
    }

    #[inline]
    pub fn has(&self, index: usize) -> bool {
        self.filled.contains(index)
    }

    /// Fills the destination, and returns true, if no field is missing.
    #[inline]
    pub fn finish(&mut self) -> bool {
        let (RecordLayout { record, fields, .. }, base) = (self.layout, self.base());
        if self.filled.len() != fields.len() {
            return false;
        }
        self.filled = Bits::default();
        let write = |to| {
            if let (Shape::Enum(table), Some(variant)) = (record.owner().shape, record.variant()) {
                let addresses = fields.iter().map(|field| base.wrapping_add(field.1));
                // SAFETY: each address holds its field's value. `filled` was cleared, so the fields
                // are not dropped again.
                with_array(addresses, |all| unsafe {
                    (table.build)(variant.index(), all.as_ptr(), to)
                });
            }
            true
        };
        // SAFETY: a buildable record consists only of its listed fields (T2). A variant is built by
        // `write`, and a struct's fields are already in place.
        unsafe { self.to.fill(write) }
    }

    /// Fills the destination with the struct `whole`, after replacing those of its fields that have
    /// been written here. This takes the missing fields from a default value.
    pub fn finish_over(&mut self, op: Op, whole: Owned<'_>) -> Result<(), Error> {
        assert!(self.layout.record.variant().is_none());
        whole.check_fits(op, self.to.ty, Mark::NONE)?;
        for (ty, offset) in self.given() {
            let (ours, theirs) = (self.base(), whole.as_ref().addr);
            // SAFETY: both structs have this field at this offset, both are `'static`, and `whole`
            // is owned.
            unsafe {
                core::ptr::swap_nonoverlapping(ours.add(offset), theirs.add(offset), ty.size())
            }
        }
        self.clear();
        self.to.put(op, whole)
    }

    fn given(&self) -> impl Iterator<Item = (&'static Type, usize)> {
        let fields = self.layout.fields.iter().enumerate();
        fields.filter(|(index, _)| self.has(*index)).map(|(_, &field)| field)
    }

    /// Drops the fields that were written. If one panics, the rest are still dropped, as in a
    /// struct.
    #[inline(never)]
    fn clear(&mut self) {
        struct Rest<'p, 'a>(&'p mut Partial<'a>);

        impl Drop for Rest<'_, '_> {
            fn drop(&mut self) {
                self.0.drop_fields();
            }
        }

        Rest(self).0.drop_fields();
    }

    fn drop_fields(&mut self) {
        for (index, (ty, offset)) in self.layout.fields.iter().enumerate() {
            if let (true, Some(drop)) = (self.filled.remove(index), ty.footprint.drop) {
                // SAFETY: the field was written. It was just removed from `filled`, so it is
                // dropped once.
                unsafe { drop(self.base().add(*offset)) }
            }
        }
    }
}

impl Drop for Partial<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.filled.low != 0 || !self.filled.high.is_empty() {
            self.clear();
        }
    }
}
