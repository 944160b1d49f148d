//! All work on addresses. `docs/safety.md` lists the invariants that the `SAFETY` comments cite:
//! T for tables, P for places and O for owned values.

mod buffer;
mod build;
mod call;
mod chan;
mod cursor;
mod drop;
mod flat;
mod guard;
mod handle;
mod holder;
mod list;
mod map;
mod owned;
mod place;
mod record;
mod scalar;
mod traits;
mod visited;
mod write;

pub use build::Builder;
pub use call::Arg;
pub(crate) use call::{Callee, MAX_PARAMS};
pub use chan::SendError;
pub use cursor::{Cursor, Cycle};
pub(crate) use guard::{Entered, Held};
pub use guard::{Guard, GuardMut};
pub(crate) use handle::Address;
pub use handle::{
    Thin, Value, ValueMut, value_of, value_of_borrowed, value_of_borrowed_mut, value_of_mut,
};
pub(crate) use holder::Holder;
pub(crate) use list::{ListPlace, Runs};
pub(crate) use map::{EntryIter, EntryPlaces, MapPlace};
pub use owned::Owned;
pub use place::{Erased, Ptr};
pub(crate) use place::{Identity, Mark, Place, marks};
pub(crate) use record::{RecordPlace, Shortcut};
pub(crate) use scalar::{Integer, bytes_at};
pub(crate) use visited::Visited;
