//! The emit step: generates the impls of `Reflect` and `Debug` from the model.
//!
//! The modules here share these terms:
//!
//! - A *table* is the constant `Type` that describes a type. It has a *row* for each field and
//!   variant.
//! - A *leaf* is a value without reflected parts.
//! - A field is *shown* if it is not marked `skip`.
//! - A *probe* is generated code that detects at compile time whether a type implements a trait.
//! - A *projection* is an associated type of a type parameter, such as `T::Item`.
//! - A *sample* is a generic type with stand-in arguments, such as `Foo<u8>` for `Foo<T>`. A probe
//!   on a sample can find impls that a probe on the generic type cannot.

mod bounds;
pub mod debug;
mod field_checks;
pub mod field_table;
pub mod pasted;
mod reach;
pub mod reflect;
mod remote;
mod serde_functions;
mod serde_notes;
mod tables;
