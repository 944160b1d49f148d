//! Other crates' types, each behind a feature named for its crate. Apart from a few flags, they
//! use only the public API, as those crates could. Their hash maps are in `impls/maps.rs`, beside std's.

#![allow(unused_macros, unused_imports, reason = "each macro is used only by some features")]

mod glam;
#[cfg(feature = "serde_json")]
mod json;
mod leaves;
mod lists;
mod locks;
mod wrappers;

/// Makes a type reflect as its `remote` description says, with its own traits.
macro_rules! described {
    ($($ty:ty => $description:ty),* $(,)?) => {$(
        // SAFETY: the table is made for `Self`.
        unsafe impl $crate::Reflect for $ty {
            // SAFETY: as above.
            const TYPE: &'static $crate::Type = &unsafe { $crate::Type::described::<Self, $description>().with_traits($crate::traits_of!(Self)) };
        }
    )*};
}
use described;
