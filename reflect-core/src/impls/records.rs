//! Tuples, and std's structs whose fields are all public.

use core::fmt::Debug;
use core::marker::PhantomData;
use core::mem::offset_of;
use core::ops::{Range, RangeFrom, RangeTo, RangeToInclusive};

use super::{debug_caps, reflect};
use crate::types::names::Row;
use crate::types::table::{Form, RawField, Record, Shape, traits};
use crate::{Kind, Reflect, Style, Type};

/// Gives the fields their rows, where `lens` are the lengths of the type's name and then of theirs.
const fn listed<const N: usize>(mut fields: [RawField; N], lens: &[usize]) -> [RawField; N] {
    let (mut index, mut start) = (0, lens[0]);
    while index < N {
        fields[index].row = Row::listed(index, start, lens[index + 1]);
        start += lens[index + 1];
        index += 1;
    }
    fields
}

macro_rules! record {
    ($kind:ident $style:ident $module:literal $name:expr; $($field:tt: $ty:ident),*) => {
        Type {
            names: concat!($name, $(stringify!($field)),*),
            ..Type::of::<Self>(Kind::$kind, Shape::Record(Record {
                fields: &listed(
                    [$(RawField { ty: $ty::TYPE, offset: offset_of!(Self, $field), row: Row(0) }),*],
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
        reflect!([$($ty: Reflect),*] ($($ty,)*) => record!(Tuple Tuple "" ""; $($index: $ty),*).with(traits::TABLE_DEBUG));
        tuples!(@ [$($index $ty)*] $($next_index $next $($rest)*)?);
    };
    (@ [$($done:tt)*] $index:tt $ty:ident $($rest:tt)*) => { tuples!([$($done)* $index $ty] $($rest)*); };
    (@ [$($done:tt)*]) => {};
}
tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);

macro_rules! ranges {
    ($($range:ident { $($field:ident),* })*) => {$(
        reflect!([T: Reflect + Debug] $range<T> =>
            record!(Struct Named "core::ops" stringify!($range); $($field: T),*).with_caps(debug_caps!()));
    )*};
}
ranges!(Range { start, end } RangeFrom { start } RangeTo { end } RangeToInclusive { end });

reflect!([T: ?Sized] PhantomData<T> => record!(Struct Unit "core::marker" "PhantomData";).with_caps(debug_caps!()));
