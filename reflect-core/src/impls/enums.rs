//! `Option`, `Result` and `Infallible`.

use core::convert::Infallible;
use core::ptr::null;

use super::reflect;
use crate::__private::__part;
use crate::types::names::Row;
use crate::types::table::{
    Addr, EnumTable, Form, OptionTable, RawField, RawVariant, Shape, traits,
};
use crate::{Kind, Reflect, Style, Type};

/// # Safety
/// `elem` is a table of `T`.
pub(crate) const unsafe fn option<T>(elem: &'static Type) -> Type {
    unsafe fn locate<T>(option: Addr) -> *const u8 {
        // SAFETY: T1.
        match unsafe { &*(option.as_ptr() as *const Option<T>) } {
            Some(payload) => payload as *const T as *const u8,
            None => null(),
        }
    }
    #[expect(clippy::manual_map, reason = "a closure would be compiled for every `T`")]
    unsafe fn build<T>(payload: Option<Addr>, out: Addr) {
        // SAFETY: T1.
        unsafe {
            (out.as_ptr() as *mut Option<T>).write(match payload {
                Some(payload) => Some((payload.as_ptr() as *mut T).read()),
                None => None,
            });
        }
    }
    let shape = Shape::Option(OptionTable { elem, locate: locate::<T>, build: build::<T> });
    // SAFETY: the functions are for `Option<T>`, which owns its payload and nothing else.
    unsafe { Type::of::<Option<T>>(Kind::Option, shape).dropped_by_parts() }
        .named("core::option", "Option")
        .with(traits::TABLE_DEBUG)
}

reflect!([T: Reflect] Option<T> => option::<T>(T::TYPE));

const NEWTYPE: Form = Form { style: Style::Tuple, skips: false, buildable: true };

reflect!([T: Reflect, E: Reflect] Result<T, E> => Type {
    names: "ResultOkErr0",
    ..Type::of::<Self>(Kind::Enum, Shape::Enum(&EnumTable {
        variants: &[
            RawVariant { row: Row::listed(0, 6, 2), first_field: 0, num_field: 1, form: NEWTYPE },
            RawVariant { row: Row::listed(1, 8, 3), first_field: 1, num_field: 1, form: NEWTYPE },
        ],
        fields: &[
            RawField { ty: T::TYPE, offset: 0, row: Row::listed(0, 11, 1) },
            RawField { ty: E::TYPE, offset: 0, row: Row::listed(0, 11, 1) },
        ],
        discriminants: None,
        unsigned: false,
        default: None,
        locate: |result, _| match &*result.cast::<Self>() {
            Ok(ok) => (0, core::ptr::from_ref(ok).cast()),
            Err(err) => (1, core::ptr::from_ref(err).cast()),
        },
        build: |variant, parts, out| {
            out.cast::<Self>().write(if variant == 0 { Ok(__part(parts, 0)) } else { Err(__part(parts, 0)) })
        },
    }))
    .named("core::result", "Result")
    .with(traits::TABLE_DEBUG)
});

reflect!([] Infallible => Type::of::<Self>(Kind::Enum, Shape::Enum(&EnumTable {
    variants: &[],
    fields: &[],
    discriminants: Some(&[]),
    unsigned: false,
        default: None,
    locate: |never, _| match *never.cast::<Self>() {},
    build: |_, _, _| unreachable!(),
}))
.named("core::convert", "Infallible")
.with(traits::TABLE_DEBUG | traits::LIFETIME_FREE));
