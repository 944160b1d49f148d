//! Go's `reflect` for Rust: read, set, build and compare values whose types your code does not know.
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
//! // `note` is not `pub`, so it can be read but not set.
//! assert_eq!(value_of(&student).path("note")?.string()?, "shy");
//! assert!(value_of_mut(&mut student).path("note")?.set_string("loud").is_err());
//! # Ok::<(), reflect_core::Error>(())
//! ```
//!
//! # The model
//!
//! - A **table** is the constant description of a type: a [`Type`] with its [`Kind`], its
//!   [`Field`]s and its [`Variant`]s. [`derive(Reflect)`](macro@Reflect) emits the table for your
//!   type, and this crate has the tables for std's types.
//! - A **handle** is a reference to a value, together with the value's table. A [`Value`] reads, and
//!   a [`ValueMut`] also writes. Stepping to a field or an element gives another handle.
//! - A **leaf** is a value without parts, such as a number. A field whose type has only `Debug` is
//!   an *opaque* leaf. It can be printed and replaced, but not entered.
//! - A field is **exported** if it is `pub`. Any other field can be read, but never set or taken,
//!   so reflection cannot break a type's invariants. The structs of a binary often have no `pub`
//!   fields. Mark such a struct `#[reflect(export)]` to make its fields settable.
//!
//! Where Go panics, this crate returns an [`Error`]. A write that fails changes nothing.
//!
//! # Tasks
//!
//! | To | Use |
//! |---|---|
//! | list a type's fields, variants and tags | [`type_of`], [`Type`] |
//! | read a value | [`value_of`], then [`Value::path`], [`Value::fields`] or [`Value::view`] |
//! | set a value | [`value_of_mut`], then a setter of [`ValueMut`] |
//! | apply `--set db.port=5432` | [`ValueMut::parse_at`] |
//! | load or merge a configuration file | `serde::Codec`, with the `serde` feature |
//! | make a new value | [`Builder`], which gives an [`Owned`] |
//! | copy a value | [`Value::deep_copy`], or [`ValueMut::assign_from`] between two types |
//! | compare two values | [`deep_equal`], or [`comparing`] for each difference |
//! | record a change and undo it | [`Patch`] |
//! | call a method by name | [`calls`] |
//! | find a type by name | [`Registry`] |
//! | visit a deep or cyclic value | [`visit`] |
//! | reflect a type that has a lifetime | [`value_of_borrowed`] |
//! | make your own container reflect | [`extend`] |
//! | print a value or a diff | the `reflect-fmt` crate |
//!
//! # Cargo features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `std` | yes | Hash maps, locks, file paths and channels. Without it, the crate needs only `alloc`. |
//! | `methods` | yes | The `#[methods]` and `#[interface]` attributes |
//! | `docs` | no | Doc comments in the tables, for [`Type::doc`] and [`Field::doc`] |
//! | `serde` | no | The `serde` module, which writes and loads values in any serde format |
//! | `uuid`, `chrono`, `indexmap` and others | no | Tables for that crate's types; `docs/other-crates.md` lists them |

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
