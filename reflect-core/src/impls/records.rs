//! Tuples, and std's structs whose fields are all public.

use core::fmt::Debug;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::ops::{Range, RangeFrom, RangeTo, RangeToInclusive};

use super::{debug_traits, reflect};
use crate::describe::wrappers::PLAIN;
use crate::reflect::{Describe, Reflect};
use crate::table::{Form, Kind, RawField, RawRecord, Row, Seal, Shape, Style, Type, flags};

/// Makes a row without hash links, for a record that is short enough to search linearly.
pub(super) const fn row(start: usize, len: usize) -> Row {
    Row { start: start as u32, len: len as u16, links: 0, notes: 0, marks: 0 }
}

/// Fills in each field's row. `lens` holds the length of the type's name, then of each field's
/// name.
const fn with_rows<const N: usize>(mut fields: [RawField; N], lens: &[usize]) -> [RawField; N] {
    let (mut index, mut start) = (0, lens[0]);
    while index < N {
        fields[index].row = row(start, lens[index + 1]);
        start += lens[index + 1];
        index += 1;
    }
    fields
}

macro_rules! record {
    ($kind:ident $style:ident $module:literal $name:expr; $($field:tt: $table:expr),*) => {
        Type {
            names: concat!($name, $(stringify!($field)),*),
            ..Type::of::<Self>(Seal::new(), Kind::$kind, Shape::Record(RawRecord {
                row: row(0, $name.len()),
                first: 0,
                fields: &with_rows(
                    [$(RawField { ty: $table, offset: offset_of!(Self, $field), row: row(0, 0) }),*],
                    &[$name.len(), $(stringify!($field).len()),*],
                ),
                form: Form { style: Style::$style, skips: false, buildable: true },
            }))
            .named($module, $name)
        }
    };
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $index:tt $ty:ident $description:ident $($rest:tt)*) => {
        tuples!(@ $($done)* $index $ty $description);
        tuples!([$($done)* $index $ty $description] $($rest)*);
    };
    (@ $($index:tt $ty:ident $description:ident)*) => {
        crate::container! {
            unsafe impl[] ($($ty: $description),*) ($($ty,)*) where [] =
                record!(Tuple Tuple "" ""; $($index: <$description as Describe<$ty>>::TYPE),*).with(PLAIN);
        }
    };
}
tuples!([] 0 A DA 1 B DB 2 C DC 3 D DD 4 E DE 5 F DF 6 G DG 7 H DH 8 I DI 9 J DJ 10 K DK 11 L DL);
reflect!([] () => record!(Tuple Tuple "" "";).with(PLAIN));

macro_rules! ranges {
    ($($range:ident { $($field:ident),* })*) => {$(
        reflect!([T: Reflect + Debug] $range<T> =>
            record!(Struct Named "core::ops" stringify!($range); $($field: T::TYPE),*).with(flags::COVARIANT | flags::OWNING).with_all(debug_traits!()));
    )*};
}
ranges!(Range { start, end } RangeFrom { start } RangeTo { end } RangeToInclusive { end });

reflect!([T: ?Sized] PhantomData<T> => record!(Struct Unit "core::marker" "PhantomData";).with_all(debug_traits!()));
