//! What `derive(Debug)` calls.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use reflect_core::__printers::TextBuffer;
use reflect_core::__private::__printed;
use reflect_core::__private::{__Finish, __Mixed, __Start};
use reflect_core::{Describe, Reflect, Style, Value, value_described};

use super::{Foreign, print};
use crate::foreign::calls::{Standing, standing};
use crate::sink::short;

/// A type that derives `Reflect` beside our `Debug`.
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
    if let Standing::InCycle = standing(value) {
        return f.write_str("<cycle>");
    }
    print(value, Foreign { by_fields: false, is_fenced: false }, f)
}

/// Prints a struct.
#[inline(always)]
pub fn __print<T: __HasTable>(value: &T, f: &mut Formatter<'_>) -> fmt::Result {
    print_value(&__printed(value), f)
}

/// Prints an enum. A unit variant is one write, which needs no printer set up.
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

/// Asks whether `T` reflects, which it does not if its last field is unsized.
pub struct __Reach<T: ?Sized>(PhantomData<T>);

impl<T: Reflect> __Reach<T> {
    /// Yes.
    pub const REFLECTS: bool = true;

    /// Prints from the table.
    #[inline(always)]
    pub fn fmt(value: &T, f: &mut Formatter<'_>) -> fmt::Result {
        print_value(&__printed(value), f)
    }
}

/// The answers where it does not.
pub trait __Unreachable<T: ?Sized> {
    /// No.
    const REFLECTS: bool = false;

    /// Never called.
    fn fmt(_: &T, _: &mut Formatter<'_>) -> fmt::Result {
        unreachable!("only a type that reflects prints from its table")
    }
}

impl<T: ?Sized> __Unreachable<T> for __Reach<T> {}

/// Prints a record with std's builders.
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

/// Makes one write for each field, where std's builders make three.
fn build_on_one_line(
    f: &mut Formatter<'_>,
    name: &str,
    style: Style,
    fields: &[(&str, &dyn Debug)],
) -> fmt::Result {
    let (mut room, is_named) = (TextBuffer::<Formatter<'_>>::ROOM, matches!(style, Style::Named));
    let (mut out, mut before) =
        (TextBuffer::new(&mut room, f), if is_named { short!(" { ") } else { short!("(") });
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

/// Stands for a field that is marked `redact`.
pub struct __Redacted;

impl Debug for __Redacted {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(crate::foreign::REDACTED)
    }
}

/// A field for [`__build`]. Method lookup tries `Debug`, then `Reflect`; `derive(Reflect)` reports a
/// field that has neither.
pub struct __Shown<'a, T: ?Sized>(pub &'a T);

/// Through the field's `Debug`.
pub trait __ByDebug {
    /// The field.
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug;
}

impl<T: Debug + ?Sized> __ByDebug for &&__Shown<'_, T> {
    #[inline]
    fn __debug<Owner: ?Sized>(&self) -> &dyn Debug {
        &self.0
    }
}

/// Through the field's table.
pub trait __ByTable {
    /// The field.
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

/// For a field that has neither, which is no mistake in a type that prints from its table.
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

/// A field of a generic type, through its `Debug`.
pub trait __OwnDebug<'a, T: ?Sized> {
    /// The field.
    fn __or_found<With, End>(&self, search: impl FnOnce(__Start<T, __Mixed, With>) -> End)
    -> &'a T;
}

impl<'a, T: Debug + ?Sized> __OwnDebug<'a, T> for &__Shown<'a, T> {
    #[inline]
    fn __or_found<With, End>(&self, _: impl FnOnce(__Start<T, __Mixed, With>) -> End) -> &'a T {
        self.0
    }
}

/// Through the table that a search finds. A field without one does not compile.
pub trait __FoundTable<'a, T: ?Sized> {
    /// The field.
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

/// Prints what a handle is on.
pub struct __ByValue<'a>(Value<'a>);

impl Debug for __ByValue<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print_value(&self.0, f)
    }
}
