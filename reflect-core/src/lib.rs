//! Go's `reflect` for Rust.
//!
//! [`derive(Reflect)`](macro@Reflect) emits a constant [`Type`] table. A [`Value`] reads any value
//! through its table, and a [`ValueMut`] changes it. A field that is not `pub` can be read, but
//! never set or taken.
//!
//! ```
//! use reflect_core::{Reflect, value_of, value_of_mut};
//!
//! #[derive(Reflect)]
//! struct Student {
//!     pub age: u8,
//!     note: String,
//! }
//!
//! let mut student = Student { age: 19, note: "shy".into() };
//! value_of_mut(&mut student).field_by_name("age")?.set_uint(20)?;
//! assert_eq!(student.age, 20);
//!
//! assert_eq!(value_of(&student).path("note")?.string()?, "shy");
//! assert!(value_of_mut(&mut student).path("note")?.set_string("loud").is_err());
//! # Ok::<(), reflect_core::Error>(())
//! ```

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module uses only those above it. `unsafe` is allowed where it is marked, in two lines of
// `table`, and for the `Send` impl in `patch/send.rs`.
#[cfg(feature = "serde")]
mod erased;

mod table;

mod error;

mod inspect;

#[allow(unsafe_code)]
mod reflect;

#[allow(unsafe_code)]
mod ptr;

mod value;

mod build;

mod walk;

mod copy;

mod call;

mod path;

mod compare;

mod edit;

mod patch;

mod registry;

#[cfg(feature = "serde")]
pub mod serde;

#[allow(unsafe_code)]
mod describe;

#[allow(unsafe_code)]
mod impls;

#[doc(hidden)]
#[path = "printer_support.rs"]
pub mod __printers;
#[doc(hidden)]
pub use describe::support as __private;

pub use describe::opaque;
pub use error::{Error, ErrorKind};
pub use patch::{Change, Patch, SendPatch};
pub use path::{Path, Step};
pub use ptr::{Builder, Owned};
pub use reflect::{Any, Reflect, type_of};
pub use reflect_derive::Reflect;
#[cfg(feature = "methods")]
pub use reflect_derive::{interface, methods};
pub use registry::{Registry, RegistryError};
pub use table::{Field, Kind, Type, Variant};
pub use value::{
    Value, ValueMut, View, ViewMut, value_of, value_of_borrowed, value_of_borrowed_mut,
    value_of_mut,
};
pub use walk::deep_equal;

#[doc(no_inline)]
pub use self::{
    calls::{Arg, BoundMethod, BoundMethodMut, Function, Method, Param, Passing, Signature},
    comparing::{Comparison, Differences, Level, Mismatch, Part, Rules},
    extend::{
        Around, CellContainer, Container, Describe, ListContainer, MapContainer, Own,
        PointerContainer, value_described,
    },
    parts::SendError,
    types::{CellKind, ChanDir, PointerFamily, PointerKind, PromotedField, Record, Style},
    visit::{Absent, Cursor, Node, Scalar, Visitor},
};

/// Calling methods, associated functions and closures by name.
///
/// Mark an impl block with [`#[methods]`](macro@crate::methods). Then [`Value::method_by_name`] gives a
/// [`BoundMethod`], and [`Builder::function`] gives a [`Function`].
pub mod calls {
    pub use crate::call::{Arg, BoundMethod, BoundMethodMut, Function};
    pub use crate::table::{Method, Param, Passing, Signature};
}

/// Stepping through the differences between two values.
///
/// For a yes or no, use [`deep_equal`]. For a report that people read, use `reflect_fmt::diff`. For changes that
/// can be applied and undone, use [`Patch`]. The types here are for building another such tool.
pub mod comparing {
    pub use crate::compare::{Differences, Rules};
    pub use crate::walk::{Comparison, Level, Mismatch, Part};
}

/// Making your own containers, and other crates' types, reflect.
///
/// Most types only need `#[derive(Reflect)]`. A list, a map, a pointer or a lock implements one of the traits
/// here instead, so that it has the same [`Kind`] as std's.
pub mod extend {
    pub use crate::describe::{
        Around, CellContainer, Container, ListContainer, MapContainer, PointerContainer, TraitsOf,
    };
    pub use crate::reflect::{Describe, Own};
    pub use crate::value::value_described;
}

/// The iterators, guards and errors that the methods of [`Value`] and [`ValueMut`] return.
pub mod parts {
    pub use crate::value::{
        Elements, ElementsMut, Entries, EntriesIter, EntriesMut, Fields, FieldsMut, Guard,
        GuardMut, SendError,
    };
}

/// The details that a [`Type`] gives about itself.
pub mod types {
    pub use crate::table::{
        CellKind, ChanDir, PointerFamily, PointerKind, PromotedField, Record, Style,
    };
}

/// Visiting every part of a value, however deep or cyclic it is.
///
/// Implement [`Visitor`] and pass it to [`Value::walk`], or move a [`Cursor`] yourself. For a small value without
/// cycles, it is simpler to recurse on [`Value::view`].
pub mod visit {
    pub use crate::ptr::{Identity, Scalar};
    pub use crate::walk::{Absent, Cursor, Cycle, Node, Visitor};
}
