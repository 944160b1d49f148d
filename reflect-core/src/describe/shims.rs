//! Converts trait methods to the function pointers in a table, which take addresses, not
//! references.

use alloc::string::{String, ToString};
use core::fmt;
use core::mem::MaybeUninit;
use core::str::FromStr;

use crate::table::{Addr, FormatFn};

/// Casts a function pointer so that it takes addresses in place of thin references. This avoids
/// compiling a wrapper function.
///
/// # Safety
/// Both types must be function pointers that differ only in that respect. The documentation of `fn`
/// guarantees that such types are ABI-compatible.
pub(crate) const unsafe fn erase<Typed: Copy, Erased: Copy>(function: Typed) -> Erased {
    union Either<A: Copy, B: Copy> {
        typed: A,
        erased: B,
    }
    // SAFETY: the caller's promise.
    unsafe { Either { typed: function }.erased }
}

type Format<T> = fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result;

macro_rules! shims {
    ($($(#[$cfg:meta])* $name:ident: $erased:ty = $function:expr => $typed:ty, where T: $bound:path;)*) => {$(
        $(#[$cfg])*
        pub(crate) const fn $name<T: $bound>() -> $erased {
            // SAFETY: `T` is sized, so each reference is thin.
            unsafe { erase::<$typed, _>($function) }
        }
    )*};
}

shims! {
    debug: FormatFn = <T as fmt::Debug>::fmt => Format<T>, where T: fmt::Debug;
    display: FormatFn = <T as fmt::Display>::fmt => Format<T>, where T: fmt::Display;
    eq: unsafe fn(Addr, Addr) -> bool = <T as PartialEq>::eq => fn(&T, &T) -> bool, where T: PartialEq;
    default: unsafe fn(Addr) = write_default => fn(&mut MaybeUninit<T>), where T: Default;
    clone: unsafe fn(Addr, Addr) = write_clone => fn(&T, &mut MaybeUninit<T>), where T: Clone;
    parse: unsafe fn(&str, Addr) -> bool = write_parsed => fn(&str, &mut MaybeUninit<T>) -> bool, where T: FromStr;
}

fn write_default<T: Default>(out: &mut MaybeUninit<T>) {
    out.write(T::default());
}

fn write_clone<T: Clone>(this: &T, out: &mut MaybeUninit<T>) {
    out.write(T::clone(this));
}

fn write_parsed<T: FromStr>(text: &str, out: &mut MaybeUninit<T>) -> bool {
    let Ok(value) = T::from_str(text) else { return false };
    out.write(value);
    true
}

pub(crate) const fn parse_error<T: FromStr<Err: fmt::Display>>() -> fn(&str) -> Option<String> {
    |text| T::from_str(text).err().map(|error| error.to_string())
}

#[cfg(feature = "serde")]
pub(crate) const fn deserialize<T: serde::de::DeserializeOwned>() -> crate::table::DeserializeFn {
    use super::serde_support::{__Source, __load, __store};
    let load = __load::<T>(|from, out| __store(out, T::deserialize(__Source(from))));
    crate::table::DeserializeFn { load, derivation: super::derived::derivation::<T> }
}

#[cfg(feature = "serde")]
pub(crate) const fn serialize<T: serde::Serialize>() -> crate::table::SerializeFn {
    use crate::erased::{Outcome, Output, Sink};
    // SAFETY: `T` is sized.
    unsafe { erase::<fn(&T, &mut dyn Output) -> Outcome, _>(|this, to| this.serialize(Sink(to))) }
}

pub(crate) const fn methods<T: super::thunk::__Methods>() -> fn() -> &'static [crate::Method] {
    super::thunk::methods::<T>
}
