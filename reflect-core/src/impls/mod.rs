//! Tables for std's types, each reached through its public API. Every `unsafe impl` here promises
//! that its table is made for `Self`.

mod cells;
#[cfg(feature = "std")]
mod channels;
mod enums;
mod functions;
mod handles;
mod leaves;
mod lists;
mod maps;
mod pointers;
mod records;
mod scalars;

/// `unsafe impl Reflect`, for a table that is built from `Self`.
macro_rules! reflect {
    ([$($generics:tt)*] $ty:ty => $table:expr $(, { $($items:tt)* })?) => {
        // SAFETY: the table is made for `Self`.
        unsafe impl<$($generics)*> $crate::Reflect for $ty {
            // SAFETY: every part of the table is made for `Self`.
            const TYPE: &'static $crate::Type = &unsafe { $table };
            $($($items)*)?
        }
    };
}
use reflect;

/// All the traits that a concrete, `'static` type has.
macro_rules! probed_traits {
    ($ty:ty) => {
        const {
            #[allow(unused_imports, reason = "some types have every trait")]
            use $crate::__private::{__Fallback, __Probe};
            &$crate::table::Traits {
                rest: (),
                debug: __Probe::<$ty>::DEBUG,
                display: __Probe::<$ty>::DISPLAY,
                default: __Probe::<$ty>::DEFAULT,
                methods: None,
                eq: __Probe::<$ty>::EQ,
                clone: __Probe::<$ty>::CLONE,
                parse: __Probe::<$ty>::PARSE,
                serialize: __Probe::<$ty>::SERIALIZE,
                deserialize: __Probe::<$ty>::DESERIALIZE,
            }
        }
    };
}
use probed_traits;

/// Traits with std's `Debug` alone.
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
