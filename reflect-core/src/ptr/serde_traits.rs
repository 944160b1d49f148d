//! The `unsafe` calls that serde support needs, chiefly to the impls and functions in a table.

use core::mem::{ManuallyDrop, transmute_copy};

use serde::Serializer;

use super::{Builder, Owned, Ref};
use crate::erased::{Input, Outcome, Output, Part, Sink, WriteTo};
use crate::table::serde_attributes::functions;
use crate::table::{LoadFn, Record, SerializeFn};

/// Serializes a value with its own `Serialize` impl. Invariant: the function is from the value's
/// table, and the value is aligned.
struct Own<'a>(Ref<'a>, SerializeFn);

impl WriteTo for Own<'_> {
    fn write_to(&self, to: &mut dyn Output) -> Outcome {
        // SAFETY: the function is for this aligned value. Only sized types have such a function, so
        // the address is enough.
        unsafe { self.1(self.0.addr, to) }
    }
}

impl<'a> Ref<'a> {
    pub fn own_serialize(self) -> Option<impl WriteTo + use<'a>> {
        Some(Own(self, self.ty.traits().serialize.filter(|_| !self.is_unaligned())?))
    }
}

/// Writes `part` directly to the [`Output`] of `to`, if `S` is [`Sink`]. Otherwise returns `to`.
#[inline]
pub(crate) fn write_if_sink<S: Serializer>(
    part: Part<'_>,
    to: S,
) -> Result<Result<S::Ok, S::Error>, S> {
    if typeid::of::<S>() != typeid::of::<Sink<'_>>() {
        return Err(to);
    }
    // SAFETY: the two types differ at most in a lifetime, so `S` is `Sink<'x>` for some `'x` that
    // outlives this call. Safe code may shorten its `&'x mut (dyn Output + 'x)` in the same way. The
    // copy replaces `to`, and is used only within this call.
    let Sink(output) = unsafe { transmute_copy::<S, Sink<'_>>(&ManuallyDrop::new(to)) };
    let written = ManuallyDrop::new(part.write_to(output));
    // SAFETY: the only `Serializer` impl of `Sink` has `Ok = ()` and `Error = Failure`, which have
    // no lifetimes, so this is the same type. The original is not dropped.
    Ok(unsafe { transmute_copy::<Outcome, Result<S::Ok, S::Error>>(&written) })
}

impl Builder {
    /// # Safety
    /// `load` must deserialize a value of this builder's type.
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

    /// Deserializes an exported field of this type with its `with` or `deserialize_with` function.
    /// Returns `None` if the table records no such function.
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

    /// Calls the function that `#[serde(default = "..")]` names for an exported field of this type
    /// or, if `field` is `None`, for the struct itself.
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
