//! The two walks that survive cycles and any depth: one over a value, and one over a pair.
//!
//! Each recurses for a fixed share of the stack, which is quick, and goes on with the heap.

mod ancestors;
mod comparison;
mod cursor;
mod equal;
mod heap;
mod mismatch;
mod pairs;
mod seen;
mod single;
mod visitor;

pub use ancestors::Cycle;
pub use comparison::Comparison;
pub(crate) use comparison::{Positions, Stops};
pub use cursor::Cursor;
pub use equal::deep_equal;
pub(crate) use mismatch::Halt;
pub use mismatch::{Level, Mismatch, Part};
pub(crate) use seen::{Seen, Targets};
pub use visitor::{Absent, Node, Visitor};

/// Where on the stack a walk began. It recurses until it has used its share, however large its frames
/// are in this build.
#[derive(Clone, Copy)]
pub(crate) struct StackBase(usize);

impl StackBase {
    /// Two walks inside one another, and the calls of their visitors, fit a 128 KiB stack.
    const SHARE: usize = 32 << 10;

    #[inline(always)]
    pub fn here() -> StackBase {
        // An empty local, which an address sanitizer leaves on the real stack.
        let local = ();
        StackBase((&raw const local as usize).wrapping_sub(Self::SHARE))
    }

    #[inline(always)]
    pub fn is_far(self) -> bool {
        StackBase::here().0.wrapping_add(Self::SHARE).wrapping_sub(self.0) > 2 * Self::SHARE
    }
}
