//! Tuples, and std's structs whose fields are all public.

use core::fmt::Debug;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::ops::{Range, RangeFrom, RangeTo, RangeToInclusive};

use super::{debug_traits, reflect};
use crate::describe::wrappers::PLAIN;
use crate::reflect::Reflect;
use crate::table::{Form, Kind, RawField, RawRecord, Row, Seal, Shape, Style, Type, flags};

/// The row of a name among so few that they need no order.
pub(super) const fn row(start: usize, len: usize) -> Row {
    Row { start: start as u32, len: len as u16, sorted: 0, notes: 0, marks: 0 }
}

/// Gives the fields their rows, where `lens` are the lengths of the type's name and then of theirs.
const fn listed<const N: usize>(mut fields: [RawField; N], lens: &[usize]) -> [RawField; N] {
    let (mut index, mut start) = (0, lens[0]);
    while index < N {
        fields[index].row = row(start, lens[index + 1]);
        start += lens[index + 1];
        index += 1;
    }
    fields
}

macro_rules! record {
    ($kind:ident $style:ident $module:literal $name:expr; $($field:tt: $ty:ident),*) => {
        Type {
            names: concat!($name, $(stringify!($field)),*),
            ..Type::of::<Self>(Seal::new(), Kind::$kind, Shape::Record(RawRecord {
                row: row(0, $name.len()),
                first: 0,
                fields: &listed(
                    [$(RawField { ty: $ty::TYPE, offset: offset_of!(Self, $field), row: row(0, 0) }),*],
                    &[$name.len(), $(stringify!($field).len()),*],
                ),
                form: Form { style: Style::$style, skips: false, buildable: true },
            }))
            .named($module, $name)
        }
    };
}

macro_rules! tuples {
    ([$($index:tt $ty:ident)*] $($next_index:tt $next:ident $($rest:tt)*)?) => {
        reflect!([$($ty: Reflect),*] ($($ty,)*) => record!(Tuple Tuple "" ""; $($index: $ty),*).with(PLAIN));
        tuples!(@ [$($index $ty)*] $($next_index $next $($rest)*)?);
    };
    (@ [$($done:tt)*] $index:tt $ty:ident $($rest:tt)*) => { tuples!([$($done)* $index $ty] $($rest)*); };
    (@ [$($done:tt)*]) => {};
}
tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);

macro_rules! ranges {
    ($($range:ident { $($field:ident),* })*) => {$(
        reflect!([T: Reflect + Debug] $range<T> =>
            record!(Struct Named "core::ops" stringify!($range); $($field: T),*).with(flags::COVARIANT | flags::OWNING).with_traits(debug_traits!()));
    )*};
}
ranges!(Range { start, end } RangeFrom { start } RangeTo { end } RangeToInclusive { end });

reflect!([T: ?Sized] PhantomData<T> => record!(Struct Unit "core::marker" "PhantomData";).with_traits(debug_traits!()));
