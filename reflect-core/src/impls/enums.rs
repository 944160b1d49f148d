//! `Option`, `Result` and `Infallible`.

use core::convert::Infallible;
use core::ptr::from_ref;

use super::records::row;
use super::reflect;
use crate::__private::__part;
use crate::container;
use crate::describe::wrappers::{PLAIN, option};
use crate::reflect::Describe;
use crate::table::{EnumTable, Form, Kind, RawField, RawRecord, Seal, Shape, Style, Type, flags};

container! {
    unsafe impl[] (T: D) Option<T> where [] = option::<T, D>(Seal::new());
}

const NEWTYPE: Form = Form { style: Style::Tuple, skips: false, buildable: true };

container!(unsafe impl[] (T: OfOk, E: OfErr) Result<T, E> where [] = Type {
    names: "ResultOkErr0",
    ..Type::of::<Self>(Seal::new(), Kind::Enum, Shape::Enum(const { &EnumTable {
        variants: &[
            RawRecord { row: row(6, 2), fields: &[RawField { ty: <OfOk as Describe<T>>::TYPE, offset: 0, row: row(11, 1) }], first: 0, form: NEWTYPE },
            RawRecord { row: row(8, 3), fields: &[RawField { ty: <OfErr as Describe<E>>::TYPE, offset: 0, row: row(11, 1) }], first: 1, form: NEWTYPE },
        ],
        discriminants: None,
        unsigned: false,
        default: None,
        locate: |result, _, window| {
            let result = &*result.cast::<Self>();
            window[0] = match result {
                Ok(ok) => from_ref(ok).cast(),
                Err(err) => from_ref(err).cast(),
            };
            result.is_err().into()
        },
        build: if !<OfOk as Describe<T>>::__WRITES { |_, _, _| crate::reflect::printed_only() } else { |variant, parts, out| {
            out.cast::<Self>().write(if variant == 0 { Ok(__part(parts, 0)) } else { Err(__part(parts, 0)) })
        } },
    } }))
    .named("core::result", "Result")
    .with(PLAIN)
};);

reflect!([] Infallible => Type::of::<Self>(Seal::new(), Kind::Enum, Shape::Enum(&EnumTable {
    variants: &[],
    discriminants: Some(&[]),
    unsigned: false,
    default: None,
    locate: |never, _, _| match *never.cast::<Self>() {},
    build: |_, _, _| unreachable!(),
}))
.named("core::convert", "Infallible")
.with(flags::TABLE_DEBUG | flags::LIFETIME_FREE));
