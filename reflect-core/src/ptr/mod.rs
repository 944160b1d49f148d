//! Typed pointers: all of the crate's work on addresses.
//!
//! [`Ref`] is shared, [`Mut`] is exclusive and [`Owned`] owns. Their fields are private to this
//! folder, and nothing that it exports has a precondition: whatever the rest of the crate does with
//! them, memory stays sound, and what is private stays unchanged.
//!
//! The `SAFETY` comments argue from the invariants of [`Place`] and [`Owned`], and from this one of
//! tables: **each function in a table is for the table's type** (T1 in `docs/safety.md`).

mod buffer;
mod builder;
mod call;
mod chan;
mod closure;
mod copy;
mod descent;
#[cfg(feature = "serde")]
mod destination;
mod fields;
mod guard;
mod list;
mod map;
mod owned;
mod pair;
#[cfg(feature = "serde")]
mod partial;
mod place;
mod plain;
mod plain_maps;
mod scalar;
#[cfg(feature = "serde")]
mod serde_traits;
mod stack;
mod storage;
mod text;
mod traits;
mod typed;

pub(crate) use buffer::Buffer;
pub use builder::Builder;
pub(crate) use call::{Argument, Callee, MAX_PARAMS};
pub(crate) use descent::{Acquire, Descent};
#[cfg(feature = "serde")]
pub(crate) use destination::{Destination, PendingValue};
pub(crate) use fields::{EMPTY_WINDOW, Fields, Shortcut, SplitFields};
pub use guard::Guards;
pub(crate) use guard::{Guard, NO_GUARD};
pub(crate) use list::{Elements, Resize};
pub(crate) use map::{Entries, Map};
pub use owned::Owned;
pub use pair::Sides;
pub(crate) use pair::{ElementPairs, EntryPair, EntryPairs, Pair};
#[cfg(feature = "serde")]
pub(crate) use partial::{Bits, Partial, RecordLayout};
pub use place::Identity;
pub(crate) use place::{Exclusive, Mut, Place, Ref, Shared};
pub(crate) use scalar::Integer;
pub use scalar::Scalar;
pub(crate) use stack::Stack;
pub(crate) use storage::{stash, stash_with};
pub use text::{ShortText, TextBuffer};
