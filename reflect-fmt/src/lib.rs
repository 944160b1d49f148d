//! Go's `fmt` for Rust: a drop-in `Debug`, `printf`-style formatting, a pretty-printer, JSON for
//! logs and structural diffs, all driven by reflection.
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
//! # How it works
//!
//! `#[derive(Reflect)]`, from [`reflect_core`], describes a type in a constant *table* that lists
//! its fields and variants. The printers in this crate read that table at run time, so one derive
//! gives a type every output format, and the printers can detect cycles and handle deeply nested
//! values. A field whose type has only `Debug` is printed with that impl.
//!
//! Functions such as [`debug()`] and [`json()`] borrow a value and return a wrapper that implements
//! `Display`. Nothing is printed until you format the wrapper. They also accept a
//! [`Value`](reflect_core::Value), which is a handle to a value of any type, and print the value
//! that it refers to.
//!
//! # Which item to use
//!
//! | To do this | Use |
//! |---|---|
//! | Derive a `Debug` that can hide fields and detect cycles | [`Debug`](derive@Debug) |
//! | Get `{:?}` output for a type that has no `Debug` | [`debug()`] |
//! | Format a string with Go's verbs, such as `%v` and `%6.2f` | [`sprintf!`] |
//! | Do the same with a format that is known only at run time | [`sprintf()`] |
//! | Print to a stream or a writer with Go's verbs | [`printf!`], [`eprintf!`], [`fprintf!`] |
//! | Join values without a format | [`sprint!`], [`sprintln!`] |
//! | Create an error that has a message and a source | [`errorf!`] |
//! | Show a large value to a person | [`pretty()`], [`dbg!`] |
//! | Log a value as one line of JSON | [`json()`] |
//! | Find where two values differ | [`diff()`], [`assert_equal!`] |
//! | Show what a [`Patch`](reflect_core::Patch) changes | [`changes()`] |
//! | See a type's field offsets and padding | [`layout()`] |
//!
//! Import `Debug` and `dbg` by name. A glob import would clash with the prelude's items.
//!
//! # Hiding secrets
//!
//! Printers show private fields. To hide a field, mark it `#[reflect(redact)]`, which prints
//! `<redacted>` in its place, or `#[reflect(skip)]`, which leaves it out.
//!
//! A hand-written `Debug` that hides data is respected too. Before a printer shows the fields of a
//! type that has its own `Debug`, it checks that the impl writes the same text as std's derive
//! would. If the text differs, the impl is said to *mask* the value, and the printer shows that
//! text instead of the fields.
//!
//! There are two exceptions. Go's verbs call the `Display` of an argument, unless its type has a
//! redacted field. The verbs and `json` also print the message of a `dyn Error`, unless its `Debug`
//! text looks as if it hides something.
//!
//! # Cargo features
//!
//! All three features are on by default. Without them, the crate is `no_std` and needs `alloc`.
//!
//! | Feature | Provides | Also enables |
//! |---|---|---|
//! | `std` | `printf!`, `eprintf!`, and detection of cycles through another `Debug` impl | |
//! | `pretty` | `pretty` and `dbg!` | `std` |
//! | `diff` | `diff`, `changes` and `assert_equal!` | `pretty` |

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

// Re-exports only the `Debug` trait. `core::fmt::Debug` also names std's derive macro, but the
// explicit export of our derive above shadows that name in this glob.
#[doc(no_inline)]
pub use self::std_debug::*;

mod std_debug {
    pub use core::fmt::Debug;
}

/// Items for macro-generated code. That code imports them with a glob, so a name here should start
/// with `__` to avoid shadowing a user's type.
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
