//! Building structs, variants and collections from their parts.

#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Error, Op};
use crate::ptr::{Buffer, Builder, Owned, Ref};
use crate::table::Kind;
use crate::value::ValueMut;

/// A list, a set or a map under construction. Each part is moved directly into its final storage.
pub(crate) enum Collector {
    /// The elements are gathered in a buffer, which becomes an array, a `Vec` or a boxed slice.
    Run(Builder, Buffer),
    /// The parts are inserted into the collection itself. The second field holds a map key until
    /// its value arrives.
    Into(Owned<'static>, Option<Owned<'static>>),
}

impl Collector {
    /// Starts an empty collection. `len` is only a capacity hint.
    pub fn new(op: Op, builder: Builder, len: usize) -> Result<Collector, Error> {
        match builder.ty().kind() {
            _ if builder.is_one_run() => {
                Ok(Collector::Run(builder, Buffer::new(builder.element()?.ty(), len)))
            }
            Kind::Slice | Kind::Set | Kind::Map if builder.ty().is_sized() => {
                Ok(Collector::Into(builder.empty(false).map_or_else(|| builder.zero(), Ok)?, None))
            }
            _ => Err(builder.site().wrong_kind(op, "an array, a slice or a set")),
        }
    }

    /// Adds an element. For a map, calls alternate between a key and its value.
    pub fn push(&mut self, op: Op, part: Owned<'_>) -> Result<(), Error> {
        let (whole, key) = match self {
            Collector::Run(_, buffer) => return buffer.push(op, part),
            Collector::Into(whole, key) => (whole, key),
        };
        whole.hide_if(part.bits());
        match (whole.ty().kind(), key.take()) {
            (Kind::Set, _) => whole.value_mut().set_map_index_owned(part, Owned::new(())),
            (Kind::Map, Some(key)) => whole.value_mut().set_map_index_owned(key, part),
            (Kind::Map, None) => {
                whole.value().builder()?.key()?.accept(op, part).map(|part| *key = Some(part))
            }
            _ => whole.value_mut().push_owned(part),
        }
    }

    pub fn finish(self, op: Op) -> Result<Owned<'static>, Error> {
        match self {
            Collector::Run(builder, buffer) => builder.from_buffer(op, buffer),
            Collector::Into(whole, _) => Ok(whole),
        }
    }
}

impl Builder {
    /// Builds a struct or a tuple from all of its fields, in declaration order.
    ///
    /// # Errors
    /// - [`ErrorKind::WrongKind`] if the type is not a struct or a tuple.
    /// - [`ErrorKind::WrongType`] if the number or the types of the fields are wrong.
    /// - [`ErrorKind::Unexported`] if a field is not exported.
    /// - [`ErrorKind::NotBuildable`] if the type has a skipped field, or is `non_exhaustive` or
    ///   `readonly`.
    /// - [`ErrorKind::Borrowed`] if one of the values may borrow.
    pub fn from_fields<'p>(
        self,
        fields: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        let op = &"from_fields";
        self.assemble(op, self.ty().struct_record(op)?, &mut fields.into_iter().collect(), 0)
    }

    /// Builds the named variant of an enum from all of its fields. Marking the enum itself
    /// `non_exhaustive` does not prevent this.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not an enum, and [`ErrorKind::NotFound`] if it has
    /// no such variant. The fields are checked as in [`from_fields`](Self::from_fields).
    pub fn from_variant<'p>(
        self,
        name: &str,
        fields: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        self.assemble(
            &"from_variant",
            self.variant(name)?.record(),
            &mut fields.into_iter().collect(),
            0,
        )
    }

    /// Builds the fieldless variant with this [discriminant](crate::Variant::discriminant).
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if no variant has the discriminant. Otherwise this fails like
    /// [`from_variant`](Self::from_variant) with no fields.
    pub fn from_discriminant(self, discriminant: i128) -> Result<Owned<'static>, Error> {
        let op = &"from_discriminant";
        let variant = self.ty().variant_by_discriminant(discriminant);
        let variant = variant.map_err(|error| error.marked(self.site().mark).during(op))?;
        self.assemble(op, variant.record(), &mut alloc::vec::Vec::new(), 0)
    }

    /// Builds an array, a list, a set or a pointer such as `Box<[T]>` from its elements.
    ///
    /// # Errors
    /// - [`ErrorKind::WrongKind`] for any other type.
    /// - [`ErrorKind::WrongType`] if an element has the wrong type, or an array gets the wrong
    ///   number of elements.
    /// - [`ErrorKind::NoRoom`] if the list cannot hold all of the elements.
    /// - [`ErrorKind::NotBuildable`] for a pointer that cannot own them, such as `&[T]`.
    /// - [`ErrorKind::Borrowed`] if an element may borrow.
    /// - [`ErrorKind::NoZero`] if an empty set cannot be created; see
    ///   [`from_entries`](Self::from_entries).
    pub fn from_elements<'p>(
        self,
        elements: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        let op = &"from_elements";
        if self.ty().kind() == Kind::Map {
            return Err(self.site().wrong_kind(op, "an array, a slice or a set"));
        }
        self.collect(op, &mut elements.into_iter().map(Ok))
    }

    /// Builds a map from its keys and values.
    ///
    /// A map with a custom hasher, whose keys and values implement `Reflect`, can be built only if
    /// it is directly the type of a field in a derived type. Only there can the derive detect the
    /// hasher's `Default`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not a map or a set, [`ErrorKind::WrongType`] if a
    /// key or a value has the wrong type, [`ErrorKind::Borrowed`] if one may borrow, and
    /// [`ErrorKind::NoZero`] if the hasher cannot be created.
    pub fn from_entries<'p>(
        self,
        entries: impl IntoIterator<Item = (Owned<'p>, Owned<'p>)>,
    ) -> Result<Owned<'static>, Error> {
        self.key()?;
        let parts = if self.ty().kind() == Kind::Map { 2 } else { 1 };
        let each = |entry| <[_; 2]>::from(entry).into_iter().take(parts).map(Ok);
        self.collect(&"from_entries", &mut entries.into_iter().flat_map(each))
    }

    pub(crate) fn collect(
        self,
        op: Op,
        parts: &mut dyn Iterator<Item = Result<Owned<'_>, Error>>,
    ) -> Result<Owned<'static>, Error> {
        let mut collector = Collector::new(op, self, parts.size_hint().0)?;
        for part in parts {
            collector.push(op, part?)?;
        }
        collector.finish(op)
    }

    pub(crate) fn bytes(self, op: Op, bytes: &[u8]) -> Result<Owned<'static>, Error> {
        let is_list =
            matches!(self.ty().unsized_target().kind(), Kind::Array | Kind::Slice | Kind::Set);
        match Ref::new(bytes).copy_elements() {
            _ if !is_list || !self.element()?.ty().is::<u8>() => {
                Err(self.site().wrong_kind(op, "an array or a slice of `u8`"))
            }
            Some(copy) if self.is_one_run() => self.from_buffer(op, copy),
            _ => self.collect(op, &mut bytes.iter().map(|&byte| Ok(Owned::new(byte)))),
        }
    }
}

impl ValueMut<'_> {
    /// Replaces a list or an array of `u8` with a copy of `value`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type, [`ErrorKind::WrongType`] if an array has a
    /// different length, [`ErrorKind::NotBuildable`] for a `&[u8]`, [`ErrorKind::NoRoom`] if the
    /// list cannot hold the bytes, or a [setter error](Self#setter-errors).
    pub fn set_bytes(&mut self, value: &[u8]) -> Result<(), Error> {
        self.0.rebuild(&"set_bytes", |builder| builder.bytes(&"set_bytes", value))
    }
}
