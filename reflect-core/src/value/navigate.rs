//! Navigation from a value to its parts. Each step is implemented once on `Place` (an address with
//! its type and marks), and both `Value` and `ValueMut` wrap that implementation.

use super::{Fields, FieldsMut, Value, ValueMut};
use crate::error::{Cause, Error, ErrorKind, Op, Site};
use crate::ptr::{Builder, Mut, Owned, Place, Ref};
use crate::table::{Kind, PointerKind, PromotedField, Record, Type, marks};

/// The most pointers and options in a row that one step follows. In practice only a cycle of
/// pointers, such as `static A: &dyn Any = &A`, reaches this limit.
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

/// The pointer that `addr` returns. The type of its target is known only at run time.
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

    /// Follows pointers, options and exclusively borrowed cells until it reaches any other value.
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

    /// Follows pointers, options and cells to the first value whose type lists `interface`. If no
    /// type lists it, returns the last value reached.
    pub(crate) fn implementor(mut self, interface: &Type) -> Self {
        for _ in 0..MAX_HOPS {
            if self.ty().itab(interface).is_some() || !self.has_target() {
                break;
            }
            self = self.elem(&"").expect("it has a target");
        }
        self
    }

    /// Whether this is a pointer, an option or a cell on which `elem` succeeds.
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

    /// Looks up a key of the map's own key type. If the keys are strings, any string type works.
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

/// Calls `then` with `key`. If `key` is a string of a different type than `wanted`, it is first
/// converted to `wanted` where possible.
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
            /// Returns the value inside this one: the target of a pointer, the payload of `Some`,
            /// the concrete value of an interface, or the only field of a variant. A `ValueMut` can
            /// also enter a cell that is not shared.
            ///
            /// # Errors
            /// - [`ErrorKind::Nil`] for `None` or an empty once cell.
            /// - [`ErrorKind::Guarded`] for a `Weak`. Use [`Value::borrow`] instead.
            /// - [`ErrorKind::WrongKind`] for anything else, including a shared cell and a variant
            ///   that does not have exactly one field.
            #[inline]
            pub fn elem(self) -> Result<$handle<'a>, Error> {
                self.0.elem(&"elem").map($handle)
            }

            /// Returns the target if this is a pointer, and otherwise the value itself. A `Weak` or
            /// a misaligned pointer is not followed.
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
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value, and [`ErrorKind::NotFound`] if
            /// `index` is out of range.
            #[inline]
            pub fn field(self, index: usize) -> Result<$handle<'a>, Error> {
                self.0.field(&"field", index).map($handle)
            }

            /// The field with this name. As in Go, the fields of an embedded struct are found too,
            /// and the least deeply nested match wins.
            ///
            /// # Errors
            /// - [`ErrorKind::WrongKind`] if the value is not a struct, a tuple or an enum.
            /// - [`ErrorKind::NotFound`] if no field matches, and [`ErrorKind::Ambiguous`] if
            ///   several match at the same depth.
            /// - [`ErrorKind::Nil`] if the field belongs to an embedded `Option` that is `None`.
            #[inline(always)]
            pub fn field_by_name(self, name: &str) -> Result<$handle<'a>, Error> {
                self.0.field_by_name(&"field_by_name", name).map($handle)
            }

            /// Like [`field_by_name`](Self::field_by_name), but finds the field whose name
            /// satisfies `matches`.
            ///
            /// # Errors
            /// The same as for [`field_by_name`](Self::field_by_name).
            pub fn field_by_name_func(
                self,
                mut matches: impl FnMut(&str) -> bool,
            ) -> Result<$handle<'a>, Error> {
                let find = &mut |record: Record| record.promoted_matching(&mut matches);
                self.0.found_field(&"field_by_name_func", find).map($handle)
            }

            /// Returns a nested field by calling [`field`](Self::field) with each index in turn.
            /// Pointers and options between the fields are followed.
            ///
            /// # Errors
            /// Those of [`field`](Self::field), and those of [`elem`](Self::elem) for a pointer or
            /// an option that cannot be followed.
            pub fn field_by_index(self, index: &[usize]) -> Result<$handle<'a>, Error> {
                self.0.field_by_index(&"field_by_index", &mut index.iter().copied()).map($handle)
            }

            /// An element of an array or a slice, or a byte of a string.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value, and [`ErrorKind::NotFound`] if
            /// `index` is out of range.
            #[inline]
            pub fn index(self, index: usize) -> Result<$handle<'a>, Error> {
                self.0.index(&"index", index).map($handle)
            }

            /// Returns the range `start..end` of a list as a `[T]`, or of a string as a `str`.
            ///
            /// # Errors
            /// - [`ErrorKind::WrongKind`] if the value is not an array, a list or a string.
            /// - [`ErrorKind::NotContiguous`] for a list that cannot be sliced, such as a
            ///   `VecDeque`.
            /// - [`ErrorKind::InvalidRange`] if `start > end`, and [`ErrorKind::NotFound`] if `end`
            ///   is out of range.
            /// - [`ErrorKind::InvalidText`] if the range splits a character.
            pub fn slice(self, start: usize, end: usize) -> Result<$handle<'a>, Error> {
                self.0.unsized_target().slice(start, end).map($handle)
            }

            /// Iterates over the elements of an array, a slice or a set.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value. For a map, use
            /// [`map_range`](Self::map_range).
            #[inline]
            pub fn iter(self) -> Result<impl Iterator<Item = $handle<'a>>, Error> {
                Ok(self.0.members()?.map(|member| $handle(member.$narrow())))
            }

            /// The value for `key` in a map, or `()` if a set contains `key`. If the keys are
            /// strings, `key` may be any string type. Looking up a `String` key by a `&str` costs
            /// one allocation.
            ///
            /// # Errors
            /// - [`ErrorKind::WrongKind`] if the value is not a map or a set.
            /// - [`ErrorKind::WrongType`] if the key has the wrong type, and
            ///   [`ErrorKind::NotFound`] if it is absent.
            /// - [`ErrorKind::Borrowed`] if either handle is borrowed and the key's lifetimes may
            ///   not match the map's.
            #[inline]
            pub fn map_index(self, key: Value<'_>) -> Result<$handle<'a>, Error> {
                let (site, op) = (self.0.site(), &"map_index");
                self.0
                    .map_index(op, key.0)?
                    .map($handle)
                    .ok_or_else(|| site.error(op, Cause::NoKey(None)))
            }

            /// Iterates over the keys and values of a map or a set.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value.
            pub fn map_range(self) -> Result<super::$entries<'a>, Error> {
                Ok(super::$entries(self.0.map(&"map_range")?.entries()))
            }

            /// Returns a pointer to this value. Calling `elem` on the pointer allows the same
            /// access as this handle.
            ///
            /// # Errors
            /// [`ErrorKind::Unaligned`] if the value is a misaligned field of a packed struct.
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
    /// Iterates over the fields of a struct, a tuple or the active variant.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other kind of value.
    #[inline]
    pub fn fields(self) -> Result<Fields<'a>, Error> {
        self.0.fields(&"fields").map(Fields::new)
    }

    /// The declaration of the struct, the tuple or the active variant. Returns `None` for other
    /// kinds of value.
    #[inline(always)]
    pub fn record(&self) -> Option<Record> {
        self.0.record()
    }

    /// The keys of a map, or the elements of a set.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other kind of value.
    pub fn map_keys(self) -> Result<impl Iterator<Item = Value<'a>>, Error> {
        Ok(self.0.map(&"map_keys")?.entries().map(|(key, _)| Value(key)))
    }
}

impl<'a> ValueMut<'a> {
    /// Iterates over the fields of a struct, a tuple or the active variant.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other kind of value.
    pub fn fields(self) -> Result<FieldsMut<'a>, Error> {
        Ok(FieldsMut(self.0.fields(&"fields")?.split()))
    }
}
