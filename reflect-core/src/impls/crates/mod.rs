//! Other crates' types, each behind a feature named for its crate. Apart from a few flags, these
//! impls use only the public API, as those crates could. Their hash maps are in `impls/maps.rs`.

#![allow(unused_macros, unused_imports, reason = "each macro is used only by some features")]

mod glam;
#[cfg(feature = "serde_json")]
mod json;
mod leaves;
mod lists;
mod locks;
mod wrappers;

/// Implements `Reflect` from a `remote` description, and adds the type's own trait impls.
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
