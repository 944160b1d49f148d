//! Values from their parts.

use crate::error::{Error, Op};
use crate::ptr::{Buffer, Builder, Owned, Ref};
use crate::table::Kind;
use crate::value::ValueMut;

/// A list, a set or a map that is being built. Each part goes straight to its place.
pub(crate) enum Collector {
    Run(Builder, Buffer),
    /// With the key that waits for its value.
    Into(Owned<'static>, Option<Owned<'static>>),
}

impl Collector {
    /// `len` is only a hint.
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

    /// Takes an element, or a map's keys and values in turn.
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
    /// A struct or a tuple from all of its fields. Every field must be exported and none skipped,
    /// and the type must not be `non_exhaustive`. That attribute on an enum closes none of its variants.
    pub fn from_fields<'p>(
        self,
        fields: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        let op = &"from_fields";
        self.assemble(op, self.ty().struct_record(op)?, &mut fields.into_iter().collect(), 0)
    }

    /// The named variant of an enum from all of its fields.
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

    /// The variant with this [discriminant](crate::Variant::discriminant), which must have no fields.
    pub fn from_discriminant(self, discriminant: i128) -> Result<Owned<'static>, Error> {
        let op = &"from_discriminant";
        let variant = self.ty().variant_by_discriminant(discriminant);
        let variant = variant.map_err(|error| error.marked(self.site().mark).during(op))?;
        self.assemble(op, variant.record(), &mut alloc::vec::Vec::new(), 0)
    }

    /// An array, a list or a set from its elements, or a pointer such as `Box<[T]>` to them.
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

    /// A map from its keys and values.
    ///
    /// One whose hasher is not std's, and whose keys and values reflect, can be built only as a direct
    /// field of a derived type: nowhere else can a table see the hasher's `Default`.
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
    /// Sets a list of `u8`, or an array of as many.
    pub fn set_bytes(&mut self, value: &[u8]) -> Result<(), Error> {
        self.0.rebuild(&"set_bytes", |builder| builder.bytes(&"set_bytes", value))
    }
}
