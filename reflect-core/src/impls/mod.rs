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

pub(crate) use enums::option;
pub(crate) use lists::{slice, vec};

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

/// All the caps that a concrete, `'static` type has.
macro_rules! probed_caps {
    ($ty:ty) => {
        const {
            #[allow(unused_imports, reason = "some types have every trait")]
            use $crate::__private::{__Fallback, __Probe};
            &$crate::types::table::Caps {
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
use probed_caps;

/// Caps with std's `Debug` alone.
macro_rules! debug_caps {
    () => {
        const {
            &$crate::types::table::Caps {
                debug: Some($crate::erase::debug::<Self>),
                ..$crate::types::table::Caps::NONE
            }
        }
    };
}
use debug_caps;
