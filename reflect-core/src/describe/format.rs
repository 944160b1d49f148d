//! Implements `#[reflect(format)]`. The field gets a copy of its type's table, in which `Debug` is
//! replaced by a function that applies the format.

use core::fmt::{self, Formatter};

use crate::table::{Addr, Seal, Traits, Type, flags};

/// Returns the traits of `base`, with `print` in place of `Debug`.
///
/// # Safety
/// `base` is a table for the `T` that `print` reads.
pub const unsafe fn __printed_by(
    base: &'static Type,
    print: unsafe fn(Addr, &mut Formatter<'_>) -> fmt::Result,
) -> Traits {
    Traits { debug: Some(print), ..*base.traits() }
}

/// Returns a copy of `base` that uses `traits`. `is_whole` says that the format prints all of a
/// scalar or a string.
///
/// # Safety
/// `traits` must be the result of [`__printed_by`] for `base`.
pub const unsafe fn __formatted(
    base: &'static Type,
    traits: &'static Traits,
    is_whole: bool,
) -> Type {
    let masks = if is_whole && base.kind.is_basic() { 0 } else { flags::FORMAT_MASKS };
    let flags = base.flags & !flags::TABLE_DEBUG | flags::FORMATTED | masks;
    // SAFETY: the caller's promise.
    Type { flags, traits: Some(traits), seal: unsafe { Seal::new() }, ..*base }
}
