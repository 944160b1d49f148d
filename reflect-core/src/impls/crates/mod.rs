//! Other crates' types, each behind a feature with its crate's name. Apart from a few flags, they
//! use only the public API, as those crates could. Their hash maps are in `impls/maps.rs`, beside std's.

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "serde_json")]
mod json;
mod leaves;
mod lists;
mod locks;
mod wrappers;

/// Makes a type reflect as its `remote` description says, with its own traits.
#[cfg(any(feature = "glam", feature = "serde_json", feature = "ordered-float"))]
macro_rules! described {
    ($($ty:ty => $description:ty),* $(,)?) => {$(
        // SAFETY: the table is made for `Self`.
        unsafe impl $crate::Reflect for $ty {
            // SAFETY: as above.
            const TYPE: &'static $crate::Type = &unsafe { $crate::Type::described::<Self, $description>().with_traits($crate::traits_of!(Self)) };
        }
    )*};
}
#[cfg(any(feature = "glam", feature = "serde_json", feature = "ordered-float"))]
use described;
