//! What the derive's output calls to put serde's functions into a table.

#![allow(missing_docs, reason = "only the derive's output names these")]

use core::mem::MaybeUninit;

use super::shims::erase;
pub use crate::erased::Source as __Source;
use crate::erased::{Input, Outcome};
use crate::table::{Addr, Derivation, LoadFn};
pub use crate::table::{Functions as __Functions, SerdeNotes as __SerdeNotes};

pub type __Load<T> = fn(&mut dyn Input<'_>, &mut MaybeUninit<T>) -> Outcome;

pub type __Make<T> = fn(&mut MaybeUninit<T>);

pub const fn __load<T>(load: __Load<T>) -> LoadFn {
    // SAFETY: `T` is sized. The code that puts the result into a table guarantees that `load`
    // writes a value when it succeeds.
    unsafe { erase(load) }
}

pub const fn __default<T>(make: __Make<T>) -> unsafe fn(Addr) {
    // SAFETY: as above.
    unsafe { erase(make) }
}

#[inline]
pub fn __store<T>(out: &mut MaybeUninit<T>, loaded: Outcome<T>) -> Outcome {
    out.write(loaded?);
    Ok(())
}

/// The fallbacks that name resolution finds when a `#[serde(with)]` module or type has no
/// `deserialize` function.
pub mod __no_function {
    use super::{__Source, Outcome};

    pub fn deserialize<T>(_: __Source<'_, '_>) -> Outcome<T> {
        Err(serde::de::Error::custom("its `#[serde(with)]` has no `deserialize` function"))
    }

    pub trait __NoFunction {
        fn deserialize<T>(from: __Source<'_, '_>) -> Outcome<T> {
            deserialize(from)
        }
    }

    impl<T: ?Sized> __NoFunction for T {}
}

pub const fn __first(answers: &[Option<fn() -> Derivation>]) -> Option<fn() -> Derivation> {
    match answers {
        [None, rest @ ..] => __first(rest),
        [first, ..] => *first,
        [] => None,
    }
}
