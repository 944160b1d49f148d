//! `#[reflect(format)]`: the field gets a copy of its type's table, whose `Debug` is the format.

use core::fmt::{self, Formatter};

use crate::table::{Addr, Seal, Traits, Type, flags};

/// The traits of `base`, with `print` as their `Debug`.
///
/// # Safety
/// `base` is a table for the `T` that `print` reads.
pub const unsafe fn __printed_by(
    base: &'static Type,
    print: unsafe fn(Addr, &mut Formatter<'_>) -> fmt::Result,
) -> Traits {
    Traits { debug: Some(print), ..*base.traits() }
}

/// With `is_whole`, the format leaves out nothing of a scalar.
///
/// # Safety
/// `traits` are what [`__printed_by`] gave for `base`.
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
