//! A value opened by its kind, for those who write walkers.

use crate::raw::{ListPlace, MapPlace, RecordPlace};
use crate::{Field, Kind, PointerKind, Type, Value, Variant};

/// A value by its kind. Match on it, and recurse.
///
/// ```
/// use reflect_core::{Value, View, value_of};
///
/// fn sum(value: Value<'_>) -> i64 {
///     match value.view() {
///         View::Int(number) => number,
///         View::Struct(fields) => fields.map(|(_, field)| sum(field)).sum(),
///         View::List(elements) => elements.map(sum).sum(),
///         _ => 0,
///     }
/// }
/// assert_eq!(sum(value_of(&(1, [2, 3], "no"))), 6);
/// ```
#[derive(Clone)]
#[non_exhaustive]
#[repr(u8)]
pub enum View<'a> {
    /// A signed integer of up to 64 bits.
    Int(i64),
    /// An unsigned integer of up to 64 bits.
    Uint(u64),
    /// An `i128`.
    Int128(i128),
    /// A `u128`.
    Uint128(u128),
    /// An `f32`, not widened, since that would change how it prints.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// The real and imaginary parts.
    Complex64([f32; 2]),
    /// The real and imaginary parts.
    Complex128([f64; 2]),
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// A `String` or a `str`.
    String(&'a str),
    /// A struct or a tuple.
    Struct(Fields<'a>),
    /// The active variant of an enum.
    Enum(Variant, Fields<'a>),
    /// The payload of an `Option`.
    Option(Option<Value<'a>>),
    /// An array or a slice.
    List(Elements<'a>),
    /// A map.
    Map(Entries<'a>),
    /// A set, whose elements are the keys.
    Set(Entries<'a>),
    /// The target of a pointer, or the concrete value of an interface.
    Pointer(Value<'a>),
    /// A cell, a lock, a `Weak` or a misaligned field, whose content [`Value::borrow`] gives.
    Guarded,
    /// An opaque leaf, a raw pointer, a function or a channel.
    Opaque,
}

/// The fields of a value, each with its declaration.
#[derive(Clone)]
pub struct Fields<'a> {
    record: RecordPlace<'a>,
    next: usize,
}

/// The elements of an array or a slice.
#[derive(Clone)]
pub struct Elements<'a> {
    list: ListPlace<'a>,
    next: usize,
}

/// The entries of a map or a set.
#[derive(Clone, Copy)]
pub struct Entries<'a>(MapPlace<'a>);

impl<'a> Value<'a> {
    /// Opens the value by its kind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn view(self) -> View<'a> {
        let place = self.place();
        place.scalar_or(
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                let opened = match place.ty().kind() {
                    Kind::String => place.as_str().map(View::String),
                    Kind::Struct | Kind::Tuple => {
                        place.struct_fields().map(|(fields, _)| View::Struct(Fields::new(fields)))
                    }
                    _ => return self.view_container(),
                };
                opened.unwrap_or(View::Guarded)
            },
        )
    }

    /// Like [`view`](Value::view) for a scalar or a string, and [`View::Opaque`] for all else. It
    /// keeps a walker's inner loop small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn basic(self) -> View<'a> {
        let place = self.place();
        place.scalar_or(|| place.as_str().map_or(View::Opaque, View::String))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn view_container(self) -> View<'a> {
        let (place, op) = (self.place(), &"view");
        let opened = match place.ty().kind() {
            Kind::Enum => place
                .variant_fields(op)
                .ok()
                .map(|(fields, variant)| View::Enum(variant, Fields::new(fields))),
            Kind::Option => {
                place.target(op).ok().map(|payload| View::Option(payload.map(Value::below)))
            }
            Kind::Array | Kind::Slice => {
                place.list(op).ok().map(|list| View::List(Elements { list, next: 0 }))
            }
            Kind::Map => place.map(op).ok().map(|map| View::Map(Entries(map))),
            Kind::Set => place.map(op).ok().map(|map| View::Set(Entries(map))),
            Kind::Pointer | Kind::Interface
                if place.ty().pointer_kind() != Some(PointerKind::Weak) =>
            {
                place.target(op).ok().flatten().map(|target| View::Pointer(Value::below(target)))
            }
            Kind::Pointer | Kind::Cell => None,
            _ => (!place.is_unaligned()).then_some(View::Opaque),
        };
        opened.unwrap_or(View::Guarded)
    }
}

impl<'a> Fields<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(record: RecordPlace<'a>) -> Fields<'a> {
        Fields { record, next: 0 }
    }

    #[cfg(feature = "serde")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn record(&self) -> &RecordPlace<'a> {
        &self.record
    }
}

macro_rules! iterator {
    ($ty:ident, $source:ident, $item:ty, $wrap:expr) => {
        impl<'a> Iterator for $ty<'a> {
            type Item = $item;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn next(&mut self) -> Option<$item> {
                let item = self.$source.get(self.next)?;
                self.next += 1;
                Some($wrap(item))
            }

            #[inline]
            fn nth(&mut self, skipped: usize) -> Option<$item> {
                self.next += skipped.min(self.len());
                self.next()
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                let left = self.$source.len() - self.next;
                (left, Some(left))
            }
        }

        impl ExactSizeIterator for $ty<'_> {}
    };
}
iterator!(Fields, record, (Field, Value<'a>), |(field, place)| (field, Value::below(place)));
iterator!(Elements, list, Value<'a>, Value::below);

impl Elements<'_> {
    /// The type of the elements.
    #[inline]
    pub fn elem(&self) -> &'static Type {
        self.list.elem()
    }
}

impl<'a> Entries<'a> {
    /// The number of entries.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Each key with its value, in the container's own order.
    pub fn iter(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        self.0.entries().map(|(key, value)| (Value::below(key), Value::below(value)))
    }
}
