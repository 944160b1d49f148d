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

pub use call::{Arg, BoundMethod, BoundMethodMut, Function};
pub use compare::{Differences, Mistake, Rules};
#[doc(hidden)]
pub use describe::support as __private;
pub use describe::{
    Around, CellContainer, Container, ListContainer, MapContainer, PointerContainer, TraitsOf,
    opaque,
};
pub use error::{Error, ErrorKind};
pub use patch::{Change, Patch, SendPatch};
pub use path::{Path, Step};
pub use ptr::{Builder, Guards, Identity, Owned, Scalar, Short, Sides, TextBuffer};
pub use reflect::{Any, Describe, Own, Reflect, type_of};
pub use reflect_derive::Reflect;
#[cfg(feature = "methods")]
pub use reflect_derive::{interface, methods};
pub use registry::{Registry, RegistryError};
pub use table::{
    CellKind, ChanDir, Field, Kind, Method, Param, Passing, PointerFamily, PointerKind,
    PromotedField, Record, Signature, Style, Type, Variant,
};
pub use value::{
    Elements, ElementsMut, Entries, EntriesIter, EntriesMut, Fields, FieldsMut, Guard, GuardMut,
    SendError, Value, ValueMut, View, ViewMut, value_described, value_of, value_of_borrowed,
    value_of_borrowed_mut, value_of_mut,
};
pub use walk::{
    Absent, Comparison, Cursor, Cycle, Level, Mismatch, Node, Part, Visitor, deep_equal,
};
