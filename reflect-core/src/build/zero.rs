//! Zero values, which generalize `Default` in the way that Go's zero values do.

use super::MAX_DEPTH;
use crate::error::{Cause, Error, ErrorKind, Op, Snippet};
use crate::ptr::{Builder, Mut, Owned};
use crate::reflect::Reflect;
use crate::table::{Kind, Record, Shape, marks};
use crate::value::ValueMut;

/// What a field gets when the caller gives it no value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filler {
    Zero,
    /// The result of serde's `default = ".."` function if there is one, and otherwise zero.
    SerdeDefault,
}

impl Owned<'static> {
    /// Returns the [zero value](Builder::zero) of `T`, like Go's `Zero` and `New`.
    ///
    /// # Errors
    /// The same as for [`Builder::zero`].
    pub fn zero<T: Reflect + 'static>() -> Result<Owned<'static>, Error> {
        Builder::of::<T>().zero()
    }
}

impl ValueMut<'_> {
    /// Replaces the value with the [zero value](Builder::zero) of its type.
    ///
    /// # Errors
    /// Those of [`Builder::zero`], or a [setter error](Self#setter-errors).
    pub fn set_zero(&mut self) -> Result<(), Error> {
        self.0.rebuild(&"set_zero", Builder::zero)
    }

    /// Switches an enum to the named variant, or an `Option` to `Some` or `None`. Each field of the
    /// new variant gets its [zero value](Builder::zero). If the variant is already active, nothing
    /// changes.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not an enum or an `Option`, [`ErrorKind::NotFound`] if
    /// there is no such variant, the errors of [`Builder::zero`] for its fields, or a
    /// [setter error](Self#setter-errors).
    pub fn set_variant(&mut self, name: &str) -> Result<(), Error> {
        let op = &"set_variant";
        self.0.site().deny(op, marks::UNSETTABLE)?;
        if self.variant_name().is_ok_and(|active| active == name) {
            return Ok(());
        }
        self.0.rebuild(op, |builder| match (builder.ty().kind(), name) {
            (Kind::Option, "None") => builder.zero(),
            (Kind::Option, "Some") => builder.wrap(builder.elem()?.zero()?),
            (Kind::Option, _) => {
                Err(builder.site().error(op, Cause::NoVariant(Snippet::new(name))))
            }
            _ => builder.zero_record(builder.variant(name)?.record(), Filler::Zero),
        })
    }
}

impl Mut<'_> {
    /// Calls [`apply_serde_default`](Self::apply_serde_default) for the selected fields. The fields
    /// of a flattened struct count as fields of this record.
    pub(crate) fn apply_serde_defaults(&mut self, selects: &dyn Fn(usize) -> bool) {
        let Some(record) = self.as_ref().record() else { return };
        for index in (0..record.num_field()).filter(|&index| selects(index)) {
            if !self.apply_serde_default(index)
                && is_inlined(record, index)
                && let Ok(mut inner) = self.reborrow().field(&"zero", index)
            {
                inner.apply_serde_defaults(&|_| true);
            }
        }
    }

    /// Sets a field to the result of its `#[serde(default = "..")]` function. Returns false if it
    /// has no such function or cannot be set.
    pub(crate) fn apply_serde_default(&mut self, index: usize) -> bool {
        let (op, place) = (&"zero", self.as_ref());
        let (Ok(builder), Some(record)) = (place.builder(op), place.record()) else { return false };
        builder.serde_default(record, Some(index)).is_some_and(|default| {
            self.reborrow().field(op, index).and_then(|mut it| it.overwrite(op, default)).is_ok()
        })
    }
}

/// Whether a field's keys are serialized among those of its parent.
fn is_inlined(record: Record, index: usize) -> bool {
    record.is_flattened(index) || record.at(index).is_embedded()
}

impl Builder {
    /// Builds the type's zero value, which is its `Default` if it has one.
    ///
    /// Otherwise the zero value is the number zero, an empty string or container, or `None`. A
    /// struct, an array, a pointer or a cell is built from the zero values of its parts.
    ///
    /// # Errors
    /// [`ErrorKind::NoZero`] if the type or one of its parts has no zero value, such as an enum
    /// without `Default`. [`ErrorKind::Unexported`] or [`ErrorKind::NotBuildable`] if a type
    /// without `Default` cannot be built from its parts; see [`from_fields`](Self::from_fields).
    pub fn zero(self) -> Result<Owned<'static>, Error> {
        self.zero_within(Filler::Zero, MAX_DEPTH)
    }

    /// Like [`zero`](Self::zero), but parts without a `Default` use serde's `default = ".."`.
    pub(crate) fn initial(self) -> Result<Owned<'static>, Error> {
        self.zero_within(Filler::SerdeDefault, MAX_DEPTH)
    }

    /// Returns the value that a field of a new struct or variant starts with: the result of its
    /// `#[serde(default = "..")]` function, or else its zero value.
    pub(crate) fn initial_field(
        self,
        op: Op,
        record: Record,
        index: usize,
    ) -> Result<Owned<'static>, Error> {
        self.zero_field(op, record, index, Filler::SerdeDefault, MAX_DEPTH)
    }

    /// Returns the type's `Default`, its empty value, or what its `default = ".."` function gives.
    pub(crate) fn own_default(self, filler: Filler) -> Option<Owned<'static>> {
        let record = self.ty().record().filter(|_| filler == Filler::SerdeDefault);
        // Skip arrays, because `empty` would allocate the whole array before it returned `None`.
        record
            .and_then(|record| self.serde_default(record, None))
            .or_else(|| (self.ty().kind() != Kind::Array).then(|| self.empty(true)).flatten())
    }

    pub(crate) fn serde_default(
        self,
        record: Record,
        field: Option<usize>,
    ) -> Option<Owned<'static>> {
        core::cfg_select! {
            feature = "serde" => self.named_default(record, field),
            _ => { let _ = (record, field); None }
        }
    }

    fn zero_within(self, filler: Filler, depth: usize) -> Result<Owned<'static>, Error> {
        let (ty, op) = (self.ty(), &"zero");
        if let Some(zero) = self.own_default(filler) {
            return Ok(zero);
        }
        let why = match ty.traits() {
            traits if traits.is_unprobed => {
                "the derive could not see whether it has a `Default`; spell the field's type out, with full paths and no alias"
            }
            traits if ty.is_generic() && !traits.is_concrete => {
                "it has no zero value, and the table of a generic type sees only a `Default` that its bounds allow; \
                 set a value instead, or add the bounds of that impl with `#[reflect(bound = \"..\")]`"
            }
            _ => {
                "it has no zero value; give it a value first, or implement `Default` for it or for the struct that contains it"
            }
        };
        let none = || self.site().refuse(op, ErrorKind::NoZero, why);
        let depth = depth.checked_sub(1).ok_or_else(none)?;
        match (ty.unsized_target().kind(), ty.record(), &ty.shape) {
            (Kind::String, ..) => self.text(op, ""),
            (_, Some(record), _) => self.zero_fields(op, record, filler, depth),
            (.., &Shape::Array { len, .. }) => {
                self.collect(op, &mut (0..len).map(|_| self.elem()?.zero_within(filler, depth)))
            }
            (Kind::Slice, ..) => self.from_elements([]),
            (Kind::Pointer | Kind::Cell, ..) => self.wrap(self.elem()?.zero_within(filler, depth)?),
            _ => Err(none()),
        }
    }

    /// Builds this struct or variant, and fills each of its fields.
    pub(crate) fn zero_record(
        self,
        record: Record,
        filler: Filler,
    ) -> Result<Owned<'static>, Error> {
        self.zero_fields(&"zero", record, filler, MAX_DEPTH)
    }

    fn zero_fields(
        self,
        op: Op,
        record: Record,
        filler: Filler,
        depth: usize,
    ) -> Result<Owned<'static>, Error> {
        self.check_buildable(op, record)?;
        let zeros =
            (0..record.num_field()).map(|index| self.zero_field(op, record, index, filler, depth));
        self.assemble(op, record, &mut zeros.collect::<Result<_, _>>()?, 0)
    }

    fn zero_field(
        self,
        op: Op,
        record: Record,
        index: usize,
        filler: Filler,
        depth: usize,
    ) -> Result<Owned<'static>, Error> {
        match filler {
            Filler::SerdeDefault if let Some(default) = self.serde_default(record, Some(index)) => {
                Ok(default)
            }
            _ => {
                let mut zero = self.part(op, record, index)?.zero_within(filler, depth)?;
                if filler == Filler::SerdeDefault && is_inlined(record, index) {
                    zero.as_mut().apply_serde_defaults(&|_| true);
                }
                Ok(zero)
            }
        }
    }
}
