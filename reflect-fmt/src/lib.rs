//! Go's `fmt` for Rust: printers that work from the tables of [`reflect_core`].
//!
//! ```
//! use reflect_core::Reflect;
//! use reflect_fmt::{Debug, sprintf};
//!
//! #[derive(Reflect, Debug)]
//! struct Login {
//!     user: String,
//!     #[reflect(redact)]
//!     password: String,
//! }
//!
//! let login = Login { user: "ada".into(), password: "hunter2".into() };
//! assert_eq!(format!("{login:?}"), r#"Login { user: "ada", password: <redacted> }"#);
//! assert_eq!(sprintf!("%+v", login), "{user:ada password:<redacted>}");
//! ```
//!
//! Import `Debug` and `dbg` by name. Through a glob they would clash with the prelude's.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod debug;
#[cfg(feature = "diff")]
mod diff;
mod digits;
mod foreign;
mod json;
mod layout;
mod order;
#[cfg(feature = "pretty")]
mod pretty;
mod printable;
mod sink;
mod verbs;

pub use debug::{Debugged, debug};
#[cfg(feature = "diff")]
pub use diff::{Changes, Diff, DiffIter, Difference, DifferenceKind, changes, diff};
pub use json::{Json, json};
pub use layout::{Layout, layout};
#[cfg(feature = "pretty")]
pub use pretty::{Pretty, TypeNames, pretty};
pub use reflect_derive::Debug;
pub use verbs::error::FormattedError;
pub use verbs::{sprint, sprintf, sprintln};

// The trait alone: `core::fmt::Debug` also names std's derive, which the import above shadows here.
#[doc(no_inline)]
pub use self::std_debug::*;

mod std_debug {
    pub use core::fmt::Debug;
}

/// What generated code uses. It imports all of it, so no name here can shadow a user's type.
#[doc(hidden)]
pub mod __private {
    pub use reflect_core::__private::{
        __HasOurDebug, __Marked, __NoAnswer, __Style, __TableDebug, __format_args, __search,
    };

    pub use crate::debug::derived::*;
    #[cfg(feature = "diff")]
    pub use crate::diff::{__assert_equal, __diff};
    #[cfg(feature = "pretty")]
    pub use crate::pretty::dbg::*;
    pub use crate::verbs::check::*;
    pub use crate::verbs::error::{__Borrowing, __Holds, __Owning, __error};
    pub use crate::verbs::macros::*;
    pub use crate::verbs::pieces::{__Piece, __pieces};
}
