//! Dropping a value by its table. A pointer to the compiler's drop glue would be compiled for every
//! type, so structs, options and `Vec`s have one only where a walk cannot do its job.

use super::buffer::Buffer;
use crate::Type;
use crate::types::table::{Addr, Shape, traits};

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
        // SAFETY: T8: the value owns these parts and nothing else, and they are aligned.
        unsafe {
            match self.shape {
                Shape::Record(record) => drop_each(
                    &mut record.fields.iter().map(|field| (field.ty, addr.add(field.offset))),
                ),
                Shape::Option(option) => {
                    let payload = (option.locate)(addr);
                    if !payload.is_null() {
                        option.elem.drop_value(
                            addr.with_addr(payload.addr().try_into().expect("it is not null")),
                        );
                    }
                }
                Shape::List(list) => drop(Buffer::of_vec((list.runs)(addr, true), list.elem.get())),
                _ => unreachable!("no other kind drops by its parts"),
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
