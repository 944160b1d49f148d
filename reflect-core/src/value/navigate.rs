//! Steps from a value to its parts. Each is written once, on a place, and serves both handles.

use alloc::vec::Vec;

use crate::error::{Cause, Error, Op};
use crate::raw::{Address, Builder, EntryPlaces, Place, RecordPlace, marks};
use crate::types::table::Record;
use crate::{Field, Kind, Owned, Path, Value, ValueMut};

impl<'a> Place<'a> {
    #[inline]
    pub(crate) fn elem(self, op: Op) -> Result<Place<'a>, Error> {
        if self.ty().kind() == Kind::Enum {
            let (fields, _) = self.record(op)?;
            return match fields.get(0) {
                Some((_, only)) if fields.len() == 1 => Ok(only),
                _ => {
                    Err(self
                        .error(op, Cause::Plain(&"the variant does not have exactly one field")))
                }
            };
        }
        self.target(op)?.ok_or_else(|| self.error(op, Cause::Nil))
    }

    /// The place behind any pointers, options and cells that need no guard.
    #[inline]
    pub(crate) fn pointee(mut self, op: Op) -> Result<Place<'a>, Error> {
        loop {
            self = match self.ty().kind() {
                Kind::Pointer | Kind::Interface | Kind::Option => self.elem(op)?,
                Kind::Cell if self.is_exclusive() => self.elem(op)?,
                _ => return Ok(self),
            };
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn field(self, op: Op, index: usize) -> Result<Place<'a>, Error> {
        self.record(op)?.0.at(op, index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn field_by_name(self, op: Op, name: &str) -> Result<Place<'a>, Error> {
        let (fields, record) = self.record(op)?;
        match record.position(self.ty(), name) {
            Some(index) => fields.at(op, index),
            None => self.out_of_line(|place| {
                place.found_field(op, |record| place.ty().promote(op, record, name))
            }),
        }
    }

    fn found_field(
        self,
        op: Op,
        find: impl FnOnce(Record) -> Result<crate::PromotedField, Error>,
    ) -> Result<Place<'a>, Error> {
        let found = find(self.record(op)?.1).map_err(|error| error.marked(self.mark()))?;
        self.field_by_index(op, &mut found.index())
    }

    pub(crate) fn field_by_index(
        self,
        op: Op,
        index: &mut dyn Iterator<Item = usize>,
    ) -> Result<Place<'a>, Error> {
        let Some(first) = index.next() else { return Ok(self) };
        let mut place = self.field(op, first)?;
        for next in index {
            place = place.pointee(op)?.field(op, next)?;
        }
        Ok(place)
    }

    #[inline]
    pub(crate) fn index(self, op: Op, index: usize) -> Result<Place<'a>, Error> {
        let place = self.unsized_target();
        let list = place.indexable(op)?;
        list.get(index).ok_or_else(|| place.error(op, Cause::Range { index, len: list.len() }))
    }

    /// Looks up a key of the map's own type, or text for a key that is made of text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn map_index(self, op: Op, key: Place<'_>) -> Result<Option<Place<'a>>, Error> {
        let map = self.map(op)?;
        if key.ty() == map.key_type() {
            return map.get(op, key, false);
        }
        with_key(map.key_type(), key, |key| map.get(op, key, false))
    }

    fn entries(self, op: Op) -> Result<EntryPlaces<'a>, Error> {
        Ok(self.map(op)?.entries())
    }

    fn elements(self) -> Result<impl Iterator<Item = Place<'a>>, Error> {
        let (place, op) = (self.unsized_target(), &"iter");
        let (list, mut keys) = match place.ty().kind() {
            Kind::Set => (None, Some(place.entries(op)?)),
            _ => (Some(place.list(op)?), None),
        };
        let mut next = 0;
        Ok(core::iter::from_fn(move || match &list {
            Some(list) => list.get(next).inspect(|_| next += 1),
            None => keys.as_mut()?.next().map(|(key, _)| key),
        }))
    }
}

/// Gives `then` the key as the map's own type, where it is text of another type.
pub(super) fn with_key<T>(
    wanted: &'static crate::Type,
    key: Place<'_>,
    then: impl FnOnce(Place<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    if key.ty() == wanted {
        return then(key);
    }
    let Some(text) = key.unsized_target().as_str() else { return then(key) };
    let bits = key.mark().bits() & (marks::PRIVATE | marks::REDACTED);
    if wanted.is::<&str>() {
        return then(crate::value_of_borrowed(&text).place().with(bits));
    }
    match Builder::within(wanted, key.mark()).text(&"map_index", text) {
        Ok(key) => then(key.value().place().with(bits)),
        Err(_) => then(key),
    }
}

impl<'a> RecordPlace<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, op: Op, index: usize) -> Result<Place<'a>, Error> {
        match self.get(index) {
            Some((_, field)) => Ok(field),
            None => Err(self.base().error(op, Cause::Range { index, len: self.len() })),
        }
    }
}

macro_rules! steps {
    ($handle:ident, $place:ident, $wrap:path) => {
        impl<'a> $handle<'a> {
            /// The target of a pointer, the payload of `Some`, the concrete value of an interface or
            /// the only field of a variant. A `ValueMut` also enters a cell that is not shared.
            #[inline]
            pub fn elem(self) -> Result<$handle<'a>, Error> {
                self.$place().elem(&"elem").map($wrap)
            }

            /// The target if this is a pointer, and otherwise the value itself.
            #[inline]
            pub fn indirect(self) -> $handle<'a> {
                let place = self.$place();
                let target =
                    place.ty().pointer_kind().and_then(|_| place.target(&"indirect").ok()?);
                $wrap(target.unwrap_or(place))
            }

            /// The field at this position in a struct, a tuple or the active variant. Skipped
            /// fields do not count.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn field(self, index: usize) -> Result<$handle<'a>, Error> {
                self.$place().field(&"field", index).map($wrap)
            }

            /// The field with this name, which may be promoted from an embedded struct.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn field_by_name(self, name: &str) -> Result<$handle<'a>, Error> {
                self.$place().field_by_name(&"field_by_name", name).map($wrap)
            }

            /// The one shallowest field whose name satisfies `matches`.
            pub fn field_by_name_func(
                self,
                mut matches: impl FnMut(&str) -> bool,
            ) -> Result<$handle<'a>, Error> {
                let place = self.$place();
                place
                    .found_field(&"field_by_name_func", |record| {
                        place.ty().promote_matching(record, &mut matches)
                    })
                    .map($wrap)
            }

            /// The field at the end of a chain of indices, which passes through pointers and options.
            pub fn field_by_index(self, index: &[usize]) -> Result<$handle<'a>, Error> {
                self.$place()
                    .field_by_index(&"field_by_index", &mut index.iter().copied())
                    .map($wrap)
            }

            /// An element of an array or a slice, or a byte of a string.
            #[inline]
            pub fn index(self, index: usize) -> Result<$handle<'a>, Error> {
                self.$place().index(&"index", index).map($wrap)
            }

            /// The elements from `start` up to `end` as a `[T]`, or those bytes as a `str`.
            pub fn slice(self, start: usize, end: usize) -> Result<$handle<'a>, Error> {
                self.$place().unsized_target().slice(start, end).map($wrap)
            }

            /// The elements of an array, a slice or a set.
            #[inline]
            pub fn iter(self) -> Result<impl Iterator<Item = $handle<'a>>, Error> {
                Ok(self.$place().elements()?.map($wrap))
            }

            /// The value for `key` in a map, or `()` in a set. Any string finds a key that is text.
            #[inline]
            pub fn map_index(self, key: Value<'_>) -> Result<$handle<'a>, Error> {
                let (place, op) = (self.$place(), &"map_index");
                let found = place.map_index(op, key.place())?;
                found.map($wrap).ok_or_else(|| place.error(op, Cause::NoKey(None)))
            }

            /// The keys of a map, each with its value.
            pub fn map_range(
                self,
            ) -> Result<impl Iterator<Item = (Value<'a>, $handle<'a>)>, Error> {
                Ok(self
                    .$place()
                    .entries(&"map_range")?
                    .map(|(key, value)| (Value::new(key), $wrap(value))))
            }

            /// The value at a [`Path`] given as text, such as `friends[0].scores["math"]`.
            #[inline]
            pub fn path(self, path: &str) -> Result<$handle<'a>, Error> {
                self.$place().follow_text(path).map($wrap)
            }

            /// The value at a path that was parsed once.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn at(self, path: &Path) -> Result<$handle<'a>, Error> {
                self.$place().follow_path(path).map($wrap)
            }

            /// A pointer to this value, whose `elem` has the rights that this handle has.
            pub fn addr(self) -> Result<Owned<'a>, Error> {
                let place = self.$place();
                if place.is_unaligned() {
                    return Err(place.error(&"addr", Cause::Denied(marks::UNALIGNED)));
                }
                Ok(Owned::borrowing(Address(place)))
            }
        }
    };
}
steps!(Value, place, Value::below);
steps!(ValueMut, into_place, ValueMut::new);

impl<'a> Value<'a> {
    /// The fields of a struct, a tuple or the active variant, each with its value.
    #[inline]
    pub fn fields(self) -> Result<super::Fields<'a>, Error> {
        Ok(super::Fields::new(self.place().record(&"fields")?.0))
    }

    /// The keys of a map, or the elements of a set.
    pub fn map_keys(self) -> Result<impl Iterator<Item = Value<'a>>, Error> {
        Ok(self.place().entries(&"map_keys")?.map(|(key, _)| Value::new(key)))
    }
}

impl<'a> ValueMut<'a> {
    /// The fields of a struct, a tuple or the active variant, each with its value.
    pub fn fields(self) -> Result<impl Iterator<Item = (Field, ValueMut<'a>)>, Error> {
        let (record, _) = self.into_place().record(&"fields")?;
        let mut lazy = (0..record.len()).filter_map(move |index| record.get(index));
        // Finding a variant's field reads the whole enum, which must not happen once one is lent.
        let eager: Vec<_> = if record.base().ty().kind() == Kind::Enum {
            lazy.by_ref().collect()
        } else {
            Vec::new()
        };
        Ok(eager.into_iter().chain(lazy).map(|(field, place)| (field, ValueMut::new(place))))
    }
}
