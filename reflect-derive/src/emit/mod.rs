//! Generates the impls of `Reflect` and `Debug` from a model.

mod bounds;
pub mod debug;
pub mod field_table;
pub mod pasted;
mod reach;
pub mod reflect;
mod remote;
mod serde_functions;
mod serde_notes;
mod tables;
