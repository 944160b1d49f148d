//! Steps from a value to its parts. Each is written once, on a place, and serves both handles.

use super::{Fields, FieldsMut, Value, ValueMut};
use crate::error::{Cause, Error, ErrorKind, Op, Site};
use crate::ptr::{Builder, Mut, Owned, Place, Ref};
use crate::table::{Kind, PointerKind, PromotedField, Record, Type, marks};

/// How many pointers and options one step passes through. Only a ring, as in
/// `static A: &dyn Any = &A`, has so many with nothing between them.
pub(crate) const MAX_HOPS: usize = 256;

impl Site {
    pub(crate) fn too_many_hops(self, op: Op) -> Error {
        self.refuse(
            op,
            ErrorKind::Cycle,
            "it leads only to itself, or through more than 256 pointers",
        )
    }
}

/// What `addr` gives: a pointer whose target's type is known only at run time.
pub(crate) struct AddressOf<'a>(pub Mut<'a>);

impl<'a, A> Place<'a, A> {
    #[inline]
    pub(crate) fn elem(self, op: Op) -> Result<Self, Error> {
        let site = self.site();
        if site.ty.kind() != Kind::Enum {
            return self.target(op)?.ok_or_else(|| site.error(op, Cause::Nil));
        }
        match self.fields(op)? {
            fields if fields.record().num_field() == 1 => fields.into_field(op, 0),
            _ => Err(site.refuse(
                op,
                ErrorKind::WrongKind,
                "the variant does not have exactly one field",
            )),
        }
    }

    /// The place behind any pointers, options and cells that need no guard.
    #[inline]
    pub(crate) fn pointee(mut self, op: Op) -> Result<Self, Error> {
        for _ in 0..MAX_HOPS {
            self = match self.ty().kind() {
                Kind::Pointer | Kind::Interface | Kind::Option => self.elem(op)?,
                Kind::Cell if self.is_exclusive() => self.elem(op)?,
                _ => return Ok(self),
            };
        }
        Err(self.site().too_many_hops(op))
    }

    /// The first place whose type lists the interface, among this one and what it leads to. Without
    /// one, the last of them.
    pub(crate) fn implementor(mut self, interface: &Type) -> Self {
        for _ in 0..MAX_HOPS {
            if self.ty().itab(interface).is_some() || !self.has_target() {
                break;
            }
            self = self.elem(&"").expect("it has a target");
        }
        self
    }

    /// Whether `elem` passes from here through a pointer, an option or a cell.
    pub(crate) fn has_target(&self) -> bool {
        match self.ty().kind() {
            Kind::Cell => {
                self.is_exclusive()
                    && self.as_ref().enter(&"", false).is_ok()
                    && !self.is_unaligned()
            }
            _ => matches!(self.as_ref().target(&""), Ok(Some(_))),
        }
    }

    #[inline(always)]
    pub(crate) fn field_by_name(mut self, op: Op, name: &str) -> Result<Self, Error> {
        if self.step_into_named(name) {
            return Ok(self);
        }
        self.by_parts().found_field(op, &mut move |record| record.promoted(op, name))
    }

    #[inline(never)]
    fn found_field(
        self,
        op: Op,
        find: &mut dyn FnMut(Record) -> Result<PromotedField, Error>,
    ) -> Result<Self, Error> {
        let found =
            find(self.as_ref().fields(op)?.record()).map_err(|error| error.marked(self.mark()))?;
        self.field_by_index(op, &mut found.index())
    }

    pub(crate) fn field_by_index(
        self,
        op: Op,
        index: &mut dyn Iterator<Item = usize>,
    ) -> Result<Self, Error> {
        let Some(first) = index.next() else { return Ok(self) };
        let mut place = self.field(op, first)?;
        for next in index {
            place = place.pointee(op)?.field(op, next)?;
        }
        Ok(place)
    }

    #[inline]
    pub(crate) fn index(self, op: Op, index: usize) -> Result<Self, Error> {
        let place = self.unsized_target();
        let (site, mut list) = (place.site(), place.indexable(op)?);
        let len = list.len();
        list.nth(index).ok_or_else(|| site.error(op, Cause::Range { index, len }))
    }

    /// Looks up a key of the map's own type, or text for a key that is made of text.
    #[inline]
    pub(crate) fn map_index(self, op: Op, key: Ref<'_>) -> Result<Option<Self>, Error> {
        let map = self.map(op)?;
        with_key(map.key_type(), key, |key| map.get(op, key))
    }

    /// The elements of a list or a set.
    #[inline]
    fn members(self) -> Result<impl Iterator<Item = Mut<'a>>, Error> {
        let (place, op) = (self.into_mut().unsized_target(), &"iter");
        let (mut list, mut keys) = match place.ty().kind() {
            Kind::Set => (None, Some(place.map(op)?.entries())),
            _ => (Some(place.elements(op)?), None),
        };
        Ok(core::iter::from_fn(move || match &mut list {
            Some(list) => list.next(),
            None => keys.as_mut()?.next().map(|(key, _)| key.into_mut()),
        }))
    }
}

/// Gives `then` the key as the map's own type, where it is text of another type.
#[inline]
pub(super) fn with_key<T>(
    wanted: &'static Type,
    key: Ref<'_>,
    then: impl FnOnce(Ref<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let Some(text) = (key.ty() != wanted).then(|| key.unsized_target().as_str()).flatten() else {
        return then(key);
    };
    let bits = key.mark().bits() & (marks::PRIVATE | marks::REDACTED);
    if wanted.is::<&str>() {
        return then(Ref::borrowed(&text).with(bits));
    }
    let builder = Builder::of_std(Site { ty: wanted, mark: key.mark() });
    match builder.and_then(|builder| builder.text(&"map_index", text).ok()) {
        Some(built) => then(built.as_ref().with(bits)),
        None => then(key),
    }
}

macro_rules! steps {
    ($handle:ident, $narrow:ident, $entries:ident) => {
        impl<'a> $handle<'a> {
            /// The target of a pointer, the payload of `Some`, the concrete value of an interface or
            /// the only field of a variant. A `ValueMut` also enters a cell that is not shared.
            #[inline]
            pub fn elem(self) -> Result<$handle<'a>, Error> {
                self.0.elem(&"elem").map($handle)
            }

            /// The target if this is a pointer, and otherwise the value itself.
            #[inline]
            pub fn indirect(self) -> $handle<'a> {
                match self.ty().pointer_kind() {
                    Some(PointerKind::Unique | PointerKind::Shared) if self.can_addr() => {
                        $handle(self.0.follow().expect("an aligned pointer has a target"))
                    }
                    _ => self,
                }
            }

            /// The field at this position in a struct, a tuple or the active variant. Skipped
            /// fields do not count.
            #[inline]
            pub fn field(self, index: usize) -> Result<$handle<'a>, Error> {
                self.0.field(&"field", index).map($handle)
            }

            /// The field with this name, which may be promoted from an embedded struct.
            #[inline(always)]
            pub fn field_by_name(self, name: &str) -> Result<$handle<'a>, Error> {
                self.0.field_by_name(&"field_by_name", name).map($handle)
            }

            /// The one shallowest field whose name satisfies `matches`.
            pub fn field_by_name_func(
                self,
                mut matches: impl FnMut(&str) -> bool,
            ) -> Result<$handle<'a>, Error> {
                let find = &mut |record: Record| record.promoted_matching(&mut matches);
                self.0.found_field(&"field_by_name_func", find).map($handle)
            }

            /// The field at the end of a chain of indices, which passes through pointers and options.
            pub fn field_by_index(self, index: &[usize]) -> Result<$handle<'a>, Error> {
                self.0.field_by_index(&"field_by_index", &mut index.iter().copied()).map($handle)
            }

            /// An element of an array or a slice, or a byte of a string.
            #[inline]
            pub fn index(self, index: usize) -> Result<$handle<'a>, Error> {
                self.0.index(&"index", index).map($handle)
            }

            /// The elements from `start` up to `end` as a `[T]`, or those bytes as a `str`.
            pub fn slice(self, start: usize, end: usize) -> Result<$handle<'a>, Error> {
                self.0.unsized_target().slice(start, end).map($handle)
            }

            /// The elements of an array, a slice or a set.
            #[inline]
            pub fn iter(self) -> Result<impl Iterator<Item = $handle<'a>>, Error> {
                Ok(self.0.members()?.map(|member| $handle(member.$narrow())))
            }

            /// The value for `key` in a map, or `()` in a set. Any string finds a key that is text;
            /// a `&str` for a `String` key costs one allocation.
            #[inline]
            pub fn map_index(self, key: Value<'_>) -> Result<$handle<'a>, Error> {
                let (site, op) = (self.0.site(), &"map_index");
                self.0
                    .map_index(op, key.0)?
                    .map($handle)
                    .ok_or_else(|| site.error(op, Cause::NoKey(None)))
            }

            /// The keys of a map, each with its value.
            pub fn map_range(self) -> Result<super::$entries<'a>, Error> {
                Ok(super::$entries(self.0.map(&"map_range")?.entries()))
            }

            /// A pointer to this value, whose `elem` has the rights that this handle has.
            pub fn addr(self) -> Result<Owned<'a>, Error> {
                if self.0.is_unaligned() {
                    return Err(self.0.site().error(&"addr", Cause::Denied(marks::UNALIGNED)));
                }
                Ok(Owned::borrowing(AddressOf(self.0.into_mut())))
            }
        }
    };
}
steps!(Value, into_ref, EntriesIter);
steps!(ValueMut, into_mut, EntriesMut);

impl<'a> Value<'a> {
    /// The fields of a struct, a tuple or the active variant, each with its value.
    #[inline]
    pub fn fields(self) -> Result<Fields<'a>, Error> {
        self.0.fields(&"fields").map(Fields::new)
    }

    /// How the struct, the tuple or the active variant is declared, if the value has fields.
    #[inline(always)]
    pub fn record(&self) -> Option<Record> {
        self.0.record()
    }

    /// The keys of a map, or the elements of a set.
    pub fn map_keys(self) -> Result<impl Iterator<Item = Value<'a>>, Error> {
        Ok(self.0.map(&"map_keys")?.entries().map(|(key, _)| Value(key)))
    }
}

impl<'a> ValueMut<'a> {
    /// The fields of a struct, a tuple or the active variant, each with its value.
    pub fn fields(self) -> Result<FieldsMut<'a>, Error> {
        Ok(FieldsMut(self.0.fields(&"fields")?.split()))
    }
}
