//! Traversals that handle cycles and any depth of nesting. `single.rs` walks one value and calls a
//! [`Visitor`]. `pairs.rs` walks two values in step to compare them.
//!
//! Both walks start with recursion, because it is fast. After using a fixed amount of stack, they
//! continue with an explicit stack on the heap.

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

/// Records the stack address at which a walk began, so that recursion can be limited by bytes. A
/// limit on depth would not work, because frames are much larger in unoptimised builds.
#[derive(Clone, Copy)]
pub(crate) struct StackBase(usize);

impl StackBase {
    /// The bytes of stack that one walk may use. Two nested walks and the calls to their visitors
    /// fit in a 128 KiB stack.
    const BUDGET: usize = 32 << 10;

    #[inline(always)]
    pub fn here() -> StackBase {
        // The local is zero-sized so that AddressSanitizer leaves it on the real stack.
        let local = ();
        StackBase((&raw const local as usize).wrapping_sub(Self::BUDGET))
    }

    /// Whether the stack has grown by more than the budget, in either direction.
    #[inline(always)]
    pub fn is_exhausted(self) -> bool {
        StackBase::here().0.wrapping_add(Self::BUDGET).wrapping_sub(self.0) > 2 * Self::BUDGET
    }
}
