//! Tables for std's types and other crates' types, built on their public APIs. Every `unsafe impl`
//! here promises that its table is made for `Self`.

mod cells;
#[cfg(feature = "std")]
mod channels;
mod crates;
mod dates;
mod enums;
mod functions;
mod handles;
mod leaves;
mod lists;
mod maps;
mod pointers;
mod records;
mod scalars;
mod versions;

use versions::each_version;

/// Implements `Reflect` with the given table, which must be made for `Self`.
macro_rules! reflect {
    ([$($generics:tt)*] $ty:ty $(where [$($bounds:tt)*])? => $table:expr $(, { $($items:tt)* })?) => {
        // SAFETY: the table is made for `Self`.
        unsafe impl<$($generics)*> $crate::Reflect for $ty where $($($bounds)*)? {
            // SAFETY: every part of the table is made for `Self`.
            const TYPE: &'static $crate::Type = &unsafe { $table };
            $($($items)*)?
        }
    };
}
use reflect;

/// Expands to a `Traits` that holds only the `Debug` impl of `Self`.
macro_rules! debug_traits {
    () => {
        const {
            &$crate::table::Traits {
                debug: Some($crate::describe::shims::debug::<Self>()),
                ..$crate::table::Traits::NONE
            }
        }
    };
}
use debug_traits;
