//! Support code for the impls that this crate's `derive(Debug)` generates.
//!
//! Most impls print from the type's table (the constant `Type` that describes it). Impls for
//! generic or unsized types may instead pass each field to [`__build`]. Traits with a common method
//! name let method resolution choose how to print a field, depending on which traits the field
//! implements.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use reflect_core::__printers::TextBuffer;
use reflect_core::__private::__printed;
use reflect_core::__private::{__Finish, __Mixed, __Start};
use reflect_core::{Describe, Reflect, Style, Value, value_described};

use super::{Foreign, print};
use crate::foreign::calls::{CallState, call_state};
use crate::sink::short;

/// Implemented for every `Reflect` type. It exists to give a clear error when `Reflect` is missing.
#[diagnostic::on_unimplemented(
    message = "`reflect_fmt::Debug` prints from the table of `Reflect`, which `{Self}` does not have",
    label = "needs `Reflect`",
    note = "write `#[derive(Reflect, Debug)]`"
)]
pub trait __HasTable: Reflect {}

#[diagnostic::do_not_recommend]
impl<T: Reflect + ?Sized> __HasTable for T {}

#[inline(never)]
fn print_value(value: &Value<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    if let CallState::InCycle = call_state(value) {
        return f.write_str("<cycle>");
    }
    print(value, Foreign { by_fields: false, is_fenced: false }, f)
}

/// Prints a struct.
#[inline(always)]
pub fn __print<T: __HasTable>(value: &T, f: &mut Formatter<'_>) -> fmt::Result {
    print_value(&__printed(value), f)
}

/// Prints an enum. A unit variant is written directly, without setting up a printer.
#[inline(always)]
pub fn __print_enum<T: __HasTable>(value: &T, f: &mut Formatter<'_>) -> fmt::Result {
    print_variant(&__printed(value), f)
}

#[inline]
fn print_variant(value: &Value<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    match value.record() {
        Some(record) if matches!(record.style(), Style::Unit) => f.write_str(record.name()),
        _ => print_value(value, f),
    }
}

/// Detects whether `T` implements `Reflect`, which a struct with an unsized last field does not.
/// The inherent items apply if it does, and those of [`__Unreachable`] otherwise.
pub struct __Reach<T: ?Sized>(PhantomData<T>);

impl<T: Reflect> __Reach<T> {
    /// True, because `T` implements `Reflect`.
    pub const REFLECTS: bool = true;

    /// Prints from the table.
    #[inline(always)]
    pub fn fmt(value: &T, f: &mut Formatter<'_>) -> fmt::Result {
        print_value(&__printed(value), f)
    }
}

/// The fallback items of [`__Reach`], for a `T` that does not implement `Reflect`.
pub trait __Unreachable<T: ?Sized> {
    /// False, because `T` does not implement `Reflect`.
    const REFLECTS: bool = false;

    /// Never called.
    fn fmt(_: &T, _: &mut Formatter<'_>) -> fmt::Result {
        unreachable!("only a type that reflects prints from its table")
    }
}

impl<T: ?Sized> __Unreachable<T> for __Reach<T> {}

/// Prints a struct or a variant as std's builders do. If `skips` is set, the fields end with `..`.
pub fn __build(
    f: &mut Formatter<'_>,
    name: &str,
    style: Style,
    skips: bool,
    fields: &[(&str, &dyn Debug)],
) -> fmt::Result {
    if !f.alternate() && !skips && !fields.is_empty() {
        build_on_one_line(f, name, style, fields)
    } else if style == Style::Named {
        let mut builder = f.debug_struct(name);
        fields.iter().for_each(|(name, value)| _ = builder.field(name, value));
        if skips { builder.finish_non_exhaustive() } else { builder.finish() }
    } else {
        let mut builder = f.debug_tuple(name);
        fields.iter().for_each(|(_, value)| _ = builder.field(value));
        if skips { builder.finish_non_exhaustive() } else { builder.finish() }
    }
}

/// Prints the single-line format with one write before each field, where std's builders make three.
fn build_on_one_line(
    f: &mut Formatter<'_>,
    name: &str,
    style: Style,
    fields: &[(&str, &dyn Debug)],
) -> fmt::Result {
    let (mut storage, is_named) =
        (TextBuffer::<Formatter<'_>>::ROOM, matches!(style, Style::Named));
    let (mut out, mut before) =
        (TextBuffer::new(&mut storage, f), if is_named { short!(" { ") } else { short!("(") });
    out.push(name);
    for (name, value) in fields {
        out.push_short(before);
        if is_named {
            out.push(name);
            out.push_short(short!(": "));
        }
        out.bypass(|f| value.fmt(f));
        before = short!(", ");
    }
    out.bypass(|f| f.write_str(if is_named { " }" } else { ")" }));
    out.flush()
}

/// Prints `<redacted>` in place of a field that is marked `redact`.
pub struct __Redacted;

impl Debug for __Redacted {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(crate::foreign::REDACTED)
    }
}

/// Wraps a field for [`__build`]. Method resolution prefers the field's `Debug` and falls back to
/// its `Reflect`. If the field has neither, `derive(Reflect)` reports the error.
pub struct __Shown<'a, T: ?Sized>(pub &'a T);

/// The first choice for [`__Shown`], which prints the field with its own `Debug`.
pub trait __ByDebug {
    /// Returns the field in a form that implements `Debug`.
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug;
}

impl<T: Debug + ?Sized> __ByDebug for &&__Shown<'_, T> {
    #[inline]
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug {
        &self.0
    }
}

/// The second choice for [`__Shown`], which prints the field by reflection.
pub trait __ByTable {
    /// Returns the field in a form that implements `Debug`.
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug;
}

impl<T: Reflect + ?Sized> __ByTable for &__Shown<'_, T> {
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug {
        *self
    }
}

impl<T: Reflect + ?Sized> Debug for __Shown<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print_value(&__printed(self.0), f)
    }
}

/// The last choice for [`__Shown`], for a field with neither `Debug` nor `Reflect`. Such a field is
/// a compile error only if `Owner` is unsized, because a sized type prints from its table instead.
pub trait __ByNothing {
    /// Never called.
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug {
        const {
            assert!(
                size_of::<&Owner>() == size_of::<usize>(),
                "each field of an unsized type needs `Debug` or `Reflect`"
            )
        };
        unreachable!("a sized type prints from its table")
    }
}

impl<T: ?Sized> __ByNothing for __Shown<'_, T> {}

/// The first choice for a field of a generic type, which prints the field with its own `Debug`.
pub trait __OwnDebug<'a, T: ?Sized> {
    /// Returns the field in a form that implements `Debug`.
    fn __or_found<With, End>(&self, search: impl FnOnce(__Start<T, __Mixed, With>) -> End)
    -> &'a T;
}

impl<'a, T: Debug + ?Sized> __OwnDebug<'a, T> for &__Shown<'a, T> {
    #[inline]
    fn __or_found<With, End>(&self, _: impl FnOnce(__Start<T, __Mixed, With>) -> End) -> &'a T {
        self.0
    }
}

/// The second choice for a field of a generic type, which prints the field with the table that
/// `__search!` finds for its type. If there is no such table, the code does not compile.
pub trait __FoundTable<'a, T: ?Sized> {
    /// Returns the field in a form that implements `Debug`.
    fn __or_found<With, End: __Finish<Description: Describe<T>>>(
        &self,
        search: impl FnOnce(__Start<T, __Mixed, With>) -> End,
    ) -> __ByValue<'a>;
}

impl<'a, T: ?Sized> __FoundTable<'a, T> for __Shown<'a, T> {
    fn __or_found<With, End: __Finish<Description: Describe<T>>>(
        &self,
        _: impl FnOnce(__Start<T, __Mixed, With>) -> End,
    ) -> __ByValue<'a> {
        __ByValue(value_described::<End::Description, T>(self.0))
    }
}

/// Prints the value that a handle refers to.
pub struct __ByValue<'a>(Value<'a>);

impl Debug for __ByValue<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print_value(&self.0, f)
    }
}
