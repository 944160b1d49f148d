//! Table constructors, compile-time detection of a type's traits, and the support code that the
//! derive's output calls.
//!
//! - A *description* is a type that implements `Describe<T>`, and so provides a table for `T`, even
//!   if `T` does not implement `Reflect`.
//! - A *probe* is a compile-time test of whether a type implements a trait.
//! - A type has a full table and a *print-only* table. The second omits the functions that build,
//!   change or search a value, so a program that only prints does not compile them.
//!
//! Each function that goes into a table is called only as T1 in `docs/safety.md` describes.

mod around;
mod containers;
mod declare;
#[cfg(feature = "serde")]
mod derived;
pub(crate) mod dyn_cells;
mod dynamic;
mod format;
mod generics;
mod header;
pub(crate) mod holders;
mod leaf;
mod probe;
mod refine;
mod search;
#[cfg(feature = "serde")]
mod serde_support;
pub(crate) mod shims;
pub(crate) mod thunk;
pub(crate) mod wrappers;

pub(crate) use around::Of;
pub use around::{Around, Container};
pub use containers::{ListContainer, MapContainer};
pub use holders::{CellContainer, PointerContainer};
pub use leaf::{TraitsOf, opaque};

/// The items that generated code uses. That code imports them with a glob, so each name starts with
/// two underscores to avoid clashing with the user's names.
pub mod support {
    pub use super::declare::*;
    pub use super::dyn_cells::{__CellContent, __CellDebug};
    pub use super::dynamic::{__DynDebug, __cast, __concrete, __interface, __itab};
    pub use super::format::*;
    pub use super::generics::*;
    pub use super::leaf::__traits_of;
    pub use super::probe::{
        __Fallback, __Generic, __Probe, __TableDebug, __check_form, __check_redact, __table,
    };
    pub use super::refine::__refined;
    pub use super::search::{
        __Argument, __BeginSearch, __Mixed, __NoAnswer, __Passed, __Start, __StartAtLeaf, __Static,
        __check_found, __found, __found_leaf, __found_with, __never, Finish as __Finish,
    };
    #[cfg(feature = "serde")]
    pub use super::serde_support::*;
    pub use super::thunk::{
        __Exactly, __Methods, __as_written, __borrows_nothing, __check_result, __give, __is_given,
        __left_out, __lend, __lend_mut, __method, __outlived, __param, __restorer, __signature,
        __take,
    };
    pub use crate::reflect::{Dynamic as __Dynamic, Printing as __Printing};
    pub use crate::table::flags::{
        HAS_REDACTED_FIELD as __HAS_SECRET, PRIVATE as __IS_PRIVATE, REMOTE as __IS_REMOTE,
        TABLE_DEBUG as __OUR_DEBUG, TRANSPARENT as __IS_TRANSPARENT,
        WITHOUT_DEBUG as __HIDES_DEBUG,
    };
    pub use crate::table::marks::{
        DECLARED_READONLY as __READONLY, EMBEDDED as __EMBEDDED, FORMATTED as __FORMATTED,
        IN_PRIVATE_TYPE as __IN_PRIVATE_TYPE, REDACTED as __REDACTED, UNEXPORTED as __UNEXPORTED,
    };
    pub use crate::table::{
        EnumTable as __EnumTable, Erased as __Erased, Extras as __Extras, Form as __Form,
        Itab as __Itab, Notes as __Notes, RawField as __Field, RawRecord as __Record,
        Receiver as __Receiver, Row as __Row, Thunk as __Thunk,
    };
    pub use crate::value::{__identified, __printed};
    pub use crate::{__if_docs, __if_serde, __search};

    // These are aliases, because the compiler would use a renamed import in its messages about the
    // user's own code.
    #[allow(missing_docs)]
    pub type __Passing = crate::table::Passing;
    #[allow(missing_docs)]
    pub type __Style = crate::table::Style;

    /// std's types under their own names.
    pub mod __std {
        pub use alloc::boxed::Box;
        pub use alloc::string::String;
        pub use alloc::vec::Vec;
        pub use core::marker::PhantomData;
        pub use core::option::Option::{self, None, Some};
    }

    // A user's crate can rename another crate to `core`, so generated code takes the items that
    // tables rely on from here.

    pub use core::mem::{align_of as __align_of, offset_of as __offset_of};
    pub use core::{
        concat as __concat, format_args as __format_args, module_path as __module_path,
    };
}

/// Keeps the first of two expressions with the `docs` feature, and the second without.
#[cfg(feature = "docs")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_docs {
    ({ $($with:tt)* } $without:tt) => { $($with)* };
}

#[cfg(not(feature = "docs"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_docs {
    ($with:tt { $($without:tt)* }) => { $($without)* };
}

/// Keeps the first of two expressions with the `serde` feature, and the second without.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ({ $($with:tt)* } $without:tt) => { $($with)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($with:tt { $($without:tt)* }) => { $($without)* };
}

/// Expands to a search closure (see `describe/search.rs`) for a macro argument whose type is not
/// written out. Eight steps and three leaves are enough for typical arguments.
#[doc(hidden)]
#[macro_export]
macro_rules! __search {
    () => {
        |search| {
            use $crate::__private::__NoAnswer as _;
            let search = search
                .__step()
                .__step()
                .__step()
                .__step()
                .__step()
                .__step()
                .__step()
                .__step()
                .__stop();
            search.__display().__eq().__next().__display().__eq().__next().__display().__eq()
        }
    };
}
