//! Making tables: the [`Reflect`] trait, and the small generic functions that restore a type from
//! an address. Each such function is called only as T1 in `docs/safety.md` describes.

mod containers;
mod declare;
mod dynamic;
pub(crate) mod header;
pub(crate) mod pointers;
mod probe;
mod refine;
mod reflect;
mod shims;
mod thunk;

pub use containers::{ListContainer, MapContainer};
pub use dynamic::Any;
pub use reflect::Reflect;
pub(crate) use shims::{DeserializeFn, SerializeFn};
pub(crate) use shims::{clone, debug};

/// What generated code uses. It imports all of it, so no name here can shadow a user's type.
pub mod support {
    pub use super::declare::*;
    pub use super::dynamic::{
        __DynDebug, __cast, __concrete, __interface, __itab, Dynamic as __Dynamic,
    };
    pub use super::probe::{
        __Bare, __Fallback, __FindDebug, __FoundDebug, __Generic, __NoSample, __Probe,
        __TableDebug, __check_redact, __table,
    };
    pub use super::refine::*;
    pub use super::thunk::*;
    pub use crate::__if_docs;
    pub use crate::raw::Erased as __Erased;
    pub use crate::types::names::Row as __Row;
    pub use crate::types::table::{
        Caps as __Caps, EnumTable as __EnumTable, Extras as __Extras, Form as __Form,
        Itab as __Itab, Notes as __Notes, RawField as __Field, RawVariant as __Variant,
        Thunk as __Thunk,
    };
    pub use crate::{Method as __Method, Passing as __Passing, Style as __Style, Type as __Type};
    pub use alloc::string::String as __String;
    pub use core::option::Option::{None as __None, Some as __Some};
    // A user's crate can give the name `core` to another, so what tables trust comes through us.
    pub use core::any::TypeId as __TypeId;
    pub use core::mem::{align_of as __align_of, offset_of as __offset_of};
    pub use core::{concat as __concat, module_path as __module_path};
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
