//! Calls to the serde impls and functions that a table recorded.

use super::{Builder, Owned, Ref};
use crate::erased::{Input, Outcome, Output, WriteTo};
use crate::table::serde_attributes::functions;
use crate::table::{LoadFn, Record, SerializeFn};

/// A value behind its own `Serialize`. The function is for the value, which is aligned.
struct Own<'a>(Ref<'a>, SerializeFn);

impl WriteTo for Own<'_> {
    fn write_to(&self, to: &mut dyn Output) -> Outcome {
        // SAFETY: the invariant. Only a sized type has the function.
        unsafe { self.1(self.0.addr, to) }
    }
}

impl<'a> Ref<'a> {
    pub fn own_serialize(self) -> Option<impl WriteTo + use<'a>> {
        Some(Own(self, self.ty.traits().serialize.filter(|_| !self.is_unaligned())?))
    }
}

impl Builder {
    /// # Safety
    /// `load` is for this builder's type.
    unsafe fn load_with(self, load: LoadFn, from: &mut dyn Input<'_>) -> Outcome<Owned<'static>> {
        let mut outcome = Ok(());
        // SAFETY: the type is sized and `'static`, and the function writes a value unless it fails.
        let value = unsafe {
            Owned::fill(self.ty, self.site().mark.bits(), |to| {
                outcome = load(from, to);
                outcome.is_ok()
            })
        };
        outcome.map(|()| value.expect("it was written"))
    }

    pub(crate) fn own_deserialize(
        self,
        from: &mut dyn Input<'_>,
    ) -> Option<Outcome<Owned<'static>>> {
        // SAFETY: the function is from this type's table.
        self.ty.traits().deserialize.map(|own| unsafe { self.load_with(own.load, from) })
    }

    /// Loads an exported field of this type by its `with` or `deserialize_with`, if the table has that.
    pub(crate) fn load_field(
        self,
        record: Record,
        index: usize,
        from: &mut dyn Input<'_>,
    ) -> Option<Outcome<Owned<'static>>> {
        let (field, load) =
            (self.part(&"", record, index).ok()?, functions(record, Some(index))?.load?);
        // SAFETY: the function is for that field's type.
        Some(unsafe { field.load_with(load, from) })
    }

    /// What `default = ".."` gives for an exported field of this type, or without one for the struct.
    pub(crate) fn named_default(
        self,
        record: Record,
        field: Option<usize>,
    ) -> Option<Owned<'static>> {
        assert!(core::ptr::eq(record.owner(), self.ty));
        let builder = field.map_or(Some(self), |index| self.part(&"", record, index).ok())?;
        let default = functions(record, field)?.default?;
        // SAFETY: the function writes a value of that field's or struct's type, which is `'static`.
        Some(unsafe { builder.fill(0, |to| default(to)) })
    }
}
