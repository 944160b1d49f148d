//! The API of the two handles, in safe code over `raw`'s places.

mod build;
mod call;
mod convert;
mod copy;
mod equal;
mod get;
mod navigate;
mod no_setters;
mod set;
mod view;

pub use call::{BoundMethod, BoundMethodMut};
pub use equal::deep_equal;
pub use view::{Elements, Entries, Fields, View};
