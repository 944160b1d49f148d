//! [`View`] and [`ViewMut`], which let callers `match` on a value's kind, and the iterators that
//! they contain.

use core::fmt;

use super::{Value, ValueMut};
use crate::ptr::{self, Exclusive, Scalar, Shared};
use crate::table::{Field, Kind, Shape, Type, Variant};

/// The content of a [`Value`], with one variant for each kind. [`Value::view`] returns it.
///
/// Match on the view and recurse into its parts. If the value may be cyclic or very deep, use
/// [`Value::walk`] instead.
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
    /// A cell, a lock, a `Weak` or a misaligned field. Call [`Value::borrow`] to read its content.
    Guarded,
    /// A value without reflected parts: an opaque type, a raw pointer, a function or a channel.
    Opaque,
}

/// The content of a [`ValueMut`], with one variant for each kind. [`ValueMut::view`] returns it.
///
/// A part is settable exactly when it would be if you navigated to it. For example, a private field
/// is included but cannot be set.
///
/// ```
/// use reflect_core::{ValueMut, ViewMut, value_of_mut};
///
/// fn double(value: ValueMut<'_>) {
///     match value.view() {
///         ViewMut::Scalar(mut leaf) => _ = leaf.as_value().int().and_then(|n| leaf.set_int(2 * n)),
///         ViewMut::Struct(fields) => fields.for_each(|(_, field)| double(field)),
///         ViewMut::List(elements) => elements.for_each(double),
///         _ => {}
///     }
/// }
/// let mut data = (1, [2, 3]);
/// double(value_of_mut(&mut data));
/// assert_eq!(data, (2, [4, 6]));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum ViewMut<'a> {
    /// A number, a `bool`, a `char` or a string.
    Scalar(ValueMut<'a>),
    /// A struct or a tuple.
    Struct(FieldsMut<'a>),
    /// The active variant of an enum.
    Enum(Variant, FieldsMut<'a>),
    /// The payload of an `Option`.
    Option(Option<ValueMut<'a>>),
    /// An array or a slice.
    List(ElementsMut<'a>),
    /// A map.
    Map(EntriesMut<'a>),
    /// A set, whose elements are the keys.
    Set(EntriesMut<'a>),
    /// The target of a pointer, or the concrete value of an interface.
    Pointer(ValueMut<'a>),
    /// A cell, a lock, a `Weak` or a misaligned field.
    Guarded(ValueMut<'a>),
    /// A value without reflected parts: an opaque type, a raw pointer, a function or a channel.
    Opaque(ValueMut<'a>),
}

/// An iterator over the fields of a value. It yields each field's declaration and value.
#[derive(Clone)]
pub struct Fields<'a> {
    pub(crate) fields: ptr::Fields<'a, Shared>,
    next: usize,
}

/// Like [`Fields`], but yields a [`ValueMut`] for each field.
pub struct FieldsMut<'a>(pub(super) ptr::SplitFields<'a>);

/// An iterator over the elements of an array or a slice.
#[derive(Clone)]
pub struct Elements<'a>(pub(crate) ptr::Elements<'a, Shared>);

/// Like [`Elements`], but yields a [`ValueMut`] for each element.
pub struct ElementsMut<'a>(ptr::Elements<'a, Exclusive>);

/// The entries of a map or a set.
#[derive(Clone, Copy)]
pub struct Entries<'a>(ptr::Map<'a, Shared>);

/// An iterator over the keys and values of a map or a set, in the container's own order.
pub struct EntriesIter<'a>(pub(super) ptr::Entries<'a, Shared>);

/// Like [`EntriesIter`], but yields a [`ValueMut`] for each value. Keys cannot be changed.
pub struct EntriesMut<'a>(pub(super) ptr::Entries<'a, Exclusive>);

impl<'a> Value<'a> {
    /// Returns the value's content as a [`View`], which you can match on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn view(self) -> View<'a> {
        match self.0.scalar() {
            Some(Scalar::Int(number)) => View::Int(number),
            Some(Scalar::Uint(number)) => View::Uint(number),
            Some(Scalar::Int128(number)) => View::Int128(number),
            Some(Scalar::Uint128(number)) => View::Uint128(number),
            Some(Scalar::F32(number)) => View::F32(number),
            Some(Scalar::F64(number)) => View::F64(number),
            Some(Scalar::Complex64(parts)) => View::Complex64(parts),
            Some(Scalar::Complex128(parts)) => View::Complex128(parts),
            Some(Scalar::Bool(value)) => View::Bool(value),
            Some(Scalar::Char(value)) => View::Char(value),
            Some(Scalar::String(text)) => View::String(text),
            None => self.view_parts().unwrap_or(View::Guarded),
        }
    }

    #[inline]
    fn view_parts(self) -> Option<View<'a>> {
        let place = self.0;
        Some(match place.ty().shape {
            Shape::Record(_) => View::Struct(Fields::new(place.open()?)),
            Shape::Array { .. } | Shape::Slice { .. } | Shape::List(_) => {
                View::List(Elements(place.open_list()?))
            }
            _ if place.is_unaligned() => return None,
            Shape::Enum(_) => {
                let fields = place.open()?;
                View::Enum(fields.record().variant()?, Fields::new(fields))
            }
            Shape::Option(_) => View::Option(place.payload().map(Value)),
            Shape::Map(_) if self.kind() == Kind::Set => {
                View::Set(Entries(place.map(&"view").ok()?))
            }
            Shape::Map(_) => View::Map(Entries(place.map(&"view").ok()?)),
            Shape::Pointer(_) | Shape::Cell(_) => View::Pointer(Value(place.follow()?)),
            _ => View::Opaque,
        })
    }
}

impl<'a> ValueMut<'a> {
    /// Returns the value's content as a [`ViewMut`], which you can match on.
    pub fn view(self) -> ViewMut<'a> {
        let (op, opens) = (&"view", "the shared view has this kind");
        match self.as_value().view() {
            _ if self.kind().is_basic() => ViewMut::Scalar(self),
            View::Struct(_) => ViewMut::Struct(self.fields().expect(opens)),
            View::Enum(variant, _) => ViewMut::Enum(variant, self.fields().expect(opens)),
            View::Option(_) => ViewMut::Option(self.0.payload().map(ValueMut)),
            View::List(_) => ViewMut::List(ElementsMut(self.0.open_list().expect(opens))),
            View::Map(_) => ViewMut::Map(EntriesMut(self.0.map(op).expect(opens).entries())),
            View::Set(_) => ViewMut::Set(EntriesMut(self.0.map(op).expect(opens).entries())),
            View::Pointer(_) => ViewMut::Pointer(self.indirect()),
            View::Guarded => ViewMut::Guarded(self),
            _ => ViewMut::Opaque(self),
        }
    }
}

impl<'a> Fields<'a> {
    #[inline]
    pub(super) fn new(fields: ptr::Fields<'a, Shared>) -> Fields<'a> {
        Fields { fields, next: 0 }
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = (Field, Value<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let field = self.fields.record().get(self.next)?;
        self.next += 1;
        Some((field, Value(self.fields.at(self.next - 1))))
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.next += skipped.min(self.len());
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.fields.record().num_field() - self.next;
        (left, Some(left))
    }
}

macro_rules! iterators {
    ($($ty:ident: $item:ty = $wrap:expr;)*) => {$(
        impl<'a> Iterator for $ty<'a> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map($wrap)
            }

            #[inline]
            fn nth(&mut self, skipped: usize) -> Option<$item> {
                self.0.nth(skipped).map($wrap)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }
    )*};
}
iterators! {
    FieldsMut: (Field, ValueMut<'a>) = |(field, part)| (field, ValueMut(part));
    Elements: Value<'a> = Value;
    ElementsMut: ValueMut<'a> = ValueMut;
    EntriesIter: (Value<'a>, Value<'a>) = |(key, value)| (Value(key), Value(value));
    EntriesMut: (Value<'a>, ValueMut<'a>) = |(key, value)| (Value(key), ValueMut(value));
}

impl ExactSizeIterator for Fields<'_> {}
impl ExactSizeIterator for FieldsMut<'_> {}
impl ExactSizeIterator for Elements<'_> {}
impl ExactSizeIterator for ElementsMut<'_> {}

impl Elements<'_> {
    /// The type of the elements.
    #[inline]
    pub fn elem(&self) -> &'static Type {
        self.0.elem()
    }
}

impl<'a> Entries<'a> {
    /// The number of entries.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Iterates over the keys and values, in the container's own order.
    pub fn iter(self) -> EntriesIter<'a> {
        EntriesIter(self.0.entries())
    }
}

impl<'a> IntoIterator for Entries<'a> {
    type Item = (Value<'a>, Value<'a>);
    type IntoIter = EntriesIter<'a>;

    fn into_iter(self) -> EntriesIter<'a> {
        self.iter()
    }
}

macro_rules! debug_by_name {
    ($($ty:ident)*) => {$(
        /// Prints only the type's name, because the content may be secret.
        impl fmt::Debug for $ty<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($ty)).finish_non_exhaustive()
            }
        }
    )*};
}
debug_by_name!(Fields FieldsMut Elements ElementsMut Entries EntriesIter EntriesMut);

/// Prints only the variant's name, because the content may be secret.
impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        macro_rules! names {
            ($($variant:ident)*) => { match self { $(View::$variant { .. } => stringify!($variant),)* } };
        }
        f.write_str(names!(Int Uint Int128 Uint128 F32 F64 Complex64 Complex128 Bool Char String Struct Enum Option List Map Set Pointer Guarded Opaque))
    }
}
