//! `Option`, `Result` and `Infallible`.

use core::convert::Infallible;
use core::ptr::null;

use super::reflect;
use crate::__private::{__enum_rows, __enum_table, __field, __part, __variant};
use crate::types::table::{Addr, Form, OptionTable, Shape, traits};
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
    // SAFETY: the functions are for `Option<T>`.
    unsafe { Type::of::<Option<T>>(Kind::Option, shape) }
        .named("core::option", "Option")
        .with(traits::TABLE_DEBUG)
}

reflect!([T: Reflect] Option<T> => option::<T>(T::TYPE));

const RESULT: &str = "ResultOkErr00";
const NEWTYPE: Form = Form { style: Style::Tuple, skips: false, buildable: true };

reflect!([T: Reflect, E: Reflect] Result<T, E> => Type {
    names: RESULT,
    ..Type::of::<Self>(Kind::Enum, Shape::Enum(&__enum_table(
        &__enum_rows(
            RESULT,
            "Result".len(),
            [__variant(2, 0, 1, NEWTYPE, 0), __variant(3, 1, 1, NEWTYPE, 0)],
            [__field(T::TYPE, 0, 1, true), __field(E::TYPE, 0, 1, true)],
        ),
        None,
        false,
        |result, _| match &*result.cast::<Self>() {
            Ok(ok) => (0, core::ptr::from_ref(ok).cast()),
            Err(err) => (1, core::ptr::from_ref(err).cast()),
        },
        |variant, parts, out| out.cast::<Self>().write(if variant == 0 { Ok(__part(parts, 0)) } else { Err(__part(parts, 0)) }),
    )))
    .named("core::result", "Result")
    .with(traits::TABLE_DEBUG)
});

reflect!([] Infallible => Type::of::<Self>(Kind::Enum, Shape::Enum(&__enum_table(
    &__enum_rows("", 0, [], []),
    Some(&[]),
    false,
    |never, _| match *never.cast::<Self>() {},
    |_, _, _| unreachable!(),
)))
.named("core::convert", "Infallible")
.with(traits::TABLE_DEBUG | traits::LIFETIME_FREE));
