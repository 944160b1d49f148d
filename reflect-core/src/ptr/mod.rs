//! Type-erased pointers, which contain all of the crate's work on raw addresses.
//!
//! [`Ref`] is a shared pointer, [`Mut`] an exclusive one, and [`Owned`] owns its value. Their
//! fields are private to this module, and no safe function here has a precondition. So safe code in
//! the rest of the crate can neither cause undefined behaviour nor change private data.
//!
//! The files in this module use these terms:
//!
//! - A *table* is the constant [`Type`](crate::Type) that describes a type.
//! - A *place* is an address, a table and a set of marks. `Ref` and `Mut` are places, and the
//!   public *handles*, `Value` and `ValueMut`, wrap them.
//! - *Marks* are flag bits that a place collects on the path from its root, such as `SHARED`,
//!   `UNEXPORTED` or `REDACTED`. Parameters named `bits` hold marks.
//! - A field is *exported* if it is `pub` or has `#[reflect(export)]`. A value is exported if it
//!   was reached only through exported fields, and not through a `dyn` of a private type.
//! - A *leaf* is a value without reflected parts.
//! - A *record* is the list of fields of a struct, a tuple or one enum variant.
//! - A *cell* is a type with interior mutability, such as a `RefCell`, a lock or an atomic.
//! - An *itab* connects a concrete type to a `dyn` trait that it implements, as in Go.
//! - An owned value is *released* when it is given up without being dropped, so that its bytes can
//!   be moved elsewhere.
//!
//! The `SAFETY` comments cite the invariants in `docs/safety.md`: T1 to T10 for tables, P1 to P4 for
//! places, and O1 for owned values. Nearly all rely on T1, which says that **each function in a
//! table is for the table's type**.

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
#[cfg(feature = "serde")]
pub(crate) use serde_traits::write_if_sink;
pub(crate) use stack::Stack;
pub(crate) use storage::{stash, stash_with};
pub use text::{ShortText, TextBuffer};
