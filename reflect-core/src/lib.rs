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

// `erase` turns typed operations into table entries, `raw` runs them on addresses, and `impls`
// vouches for std's tables. No other module may hold `unsafe`.
#[allow(unsafe_code)]
mod erase;
#[allow(unsafe_code)]
mod impls;
#[allow(unsafe_code)]
mod raw;

mod error;
mod path;
#[cfg(feature = "serde")]
pub mod serde;
mod types;
mod value;

#[doc(hidden)]
pub use erase::support as __private;
pub use erase::{Any, ListContainer, MapContainer, Reflect};
pub use error::{Error, ErrorKind};
pub use path::Path;
pub use raw::{
    Arg, Builder, Cursor, Cycle, Guard, GuardMut, Owned, SendError, Thin, Value, ValueMut,
    value_of, value_of_borrowed, value_of_borrowed_mut, value_of_mut,
};
pub use reflect_derive::Reflect;
#[cfg(feature = "methods")]
pub use reflect_derive::{interface, methods};
pub use types::{
    CellKind, ChanDir, Field, Kind, Method, Param, Passing, PointerKind, PromotedField, Signature,
    Style, Type, Variant, type_of,
};
pub use value::{BoundMethod, BoundMethodMut, Elements, Entries, Fields, View, deep_equal};
