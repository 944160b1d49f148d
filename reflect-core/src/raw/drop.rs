//! Dropping a value by its table. A pointer to the compiler's drop glue would be compiled for every
//! type, so structs, options and `Vec`s have one only where a walk cannot do its job.

use alloc::vec::Vec;
use core::ops::Range;
use core::{mem, slice};

use super::buffer::Buffer;
use crate::Type;
use crate::types::table::{Addr, RawField, Shape, traits};

impl Type {
    #[inline]
    pub(crate) const fn needs_drop(&self) -> bool {
        self.footprint.drop.is_some() || self.has(traits::DROPS_PARTS)
    }

    /// # Safety
    /// An aligned value of this type lies at `addr`, and is not used again.
    #[inline]
    pub(super) unsafe fn drop_value(&'static self, addr: Addr) {
        // SAFETY: T1 and the caller's promise.
        unsafe {
            match self.footprint.drop {
                Some(glue) => glue(addr.as_ptr()),
                None if self.has(traits::DROPS_PARTS) => self.drop_parts(addr),
                None => {}
            }
        }
    }

    unsafe fn drop_parts(&'static self, addr: Addr) {
        // SAFETY: the caller's promise. By T8, dropping the leaves in order drops the value.
        unsafe { drop_each(&mut Leaves { inner: Parts::of(self, addr), outer: Vec::new() }) }
    }
}

/// The parts of one value that are yet to be dropped.
enum Parts {
    Fields(slice::Iter<'static, RawField>, Addr),
    Payload(Option<(&'static Type, Addr)>),
    /// The buffer counts as empty, and only frees the memory.
    Elements(Buffer, &'static Type, Range<usize>),
}

impl Parts {
    /// # Safety
    /// As for [`Type::drop_value`], and the type drops by its parts.
    unsafe fn of(ty: &'static Type, addr: Addr) -> Parts {
        match ty.shape {
            Shape::Record(record) => Parts::Fields(record.fields.iter(), addr),
            Shape::Option(option) => {
                // SAFETY: T1: the function is for this type, and the value is live.
                let payload = unsafe { (option.locate)(addr) }.addr().try_into().ok();
                Parts::Payload(payload.map(|payload| (option.elem, addr.with_addr(payload))))
            }
            Shape::List(list) => {
                let elem = list.elem.get();
                // SAFETY: T8: a list that drops by its parts is a `Vec`, which is not used again.
                let mut buffer = unsafe { Buffer::of_vec((list.runs)(addr, true), elem) };
                let len = mem::take(&mut buffer.run.len);
                Parts::Elements(buffer, elem, 0..if elem.needs_drop() { len } else { 0 })
            }
            _ => unreachable!("no other kind drops by its parts"),
        }
    }

    fn next(&mut self) -> Option<(&'static Type, Addr)> {
        let (ty, base, offset) = match self {
            Parts::Fields(fields, base) => fields.next().map(|f| (f.ty, *base, f.offset))?,
            Parts::Payload(payload) => return payload.take(),
            Parts::Elements(buffer, elem, rest) => {
                (*elem, buffer.run.addr, rest.next()? * elem.size())
            }
        };
        // SAFETY: T2 and T8: the part lies inside the value or its buffer.
        Some((ty, unsafe { base.add(offset) }))
    }
}

/// The parts that have drop glue, in the compiler's order. Its stack is on the heap, since a type
/// can hold itself through a `Vec`.
struct Leaves {
    inner: Parts,
    outer: Vec<Parts>,
}

impl Iterator for Leaves {
    type Item = (&'static Type, Addr);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.inner.next() {
                None => self.inner = self.outer.pop()?,
                Some((ty, addr)) if ty.has(traits::DROPS_PARTS) => {
                    // SAFETY: T8: the part is owned and aligned, and is met once.
                    let parts = unsafe { Parts::of(ty, addr) };
                    self.outer.push(mem::replace(&mut self.inner, parts));
                }
                Some((ty, _)) if !ty.needs_drop() => {}
                leaf => return leaf,
            }
        }
    }
}

/// Drops values in order, and goes on after a panic as the compiler's glue does.
///
/// # Safety
/// As for [`Type::drop_value`], for each.
pub(super) unsafe fn drop_each(values: &mut dyn Iterator<Item = (&'static Type, Addr)>) {
    struct Rest<'v>(&'v mut dyn Iterator<Item = (&'static Type, Addr)>);

    impl Rest<'_> {
        fn drop_all(&mut self) {
            for (ty, addr) in &mut *self.0 {
                // SAFETY: the caller's promise, and each value has left the iterator.
                unsafe { ty.drop_value(addr) }
            }
        }
    }

    impl Drop for Rest<'_> {
        fn drop(&mut self) {
            self.drop_all();
        }
    }

    Rest(values).drop_all();
}
