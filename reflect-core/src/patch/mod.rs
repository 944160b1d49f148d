//! [`Patch`], which stores the differences between two values so that they can be applied and
//! undone.
//!
//! A *side* is 0 for the old value and 1 for the new one. Each *item* of a patch is one change, and
//! the paths to the items form a tree of *nodes*.

mod apply;
mod between;
mod change;
mod send;

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

pub use change::Change;
pub use send::SendPatch;

use crate::copy::{Copier, CopyMode};
use crate::edit::Access;
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::ptr::{Owned, Sides};
use crate::reflect::Reflect;
use crate::table::{Type, marks};
use crate::value::{Value, ValueMut, value_of};

const APPLY: Op = &"apply";

/// The changes that turn one value into another. Each change has a path, and copies of the old and
/// the new value at that path.
///
/// ```
/// use reflect_core::{Patch, value_of_mut};
///
/// let (mut list, goal) = (vec!["a", "c"], vec!["a", "b", "c"]);
/// let patch = Patch::between(&list, &goal)?;
/// assert_eq!(patch.to_string(), r#"[1]: added "b""#);
///
/// patch.apply(value_of_mut(&mut list))?;
/// assert_eq!(list, goal);
/// patch.inverse().apply(value_of_mut(&mut list))?;
/// assert_eq!(list, ["a", "c"]);
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Patch {
    ty: &'static Type,
    content: Rc<Content>,
    /// The side that the patch is applied to: 0, or 1 for an inverse.
    from: usize,
}

struct Content {
    /// The paths of the items, as a tree. Each node comes after its parent.
    nodes: Vec<Node>,
    items: Vec<Item>,
    /// For the node of each list that gains or loses an element, its length on each side.
    lists: BTreeMap<usize, [usize; 2]>,
}

/// The index of the node for the whole value. That node's `access` is unused.
const ROOT: usize = 0;

/// The last step of a path, with facts about the value that the step starts from.
#[derive(Clone)]
struct Node {
    outer: usize,
    depth: usize,
    access: Access,
    /// The position of an element or an entry on each side.
    positions: [usize; 2],
    is_in_set: bool,
    /// Whether the step starts from a pointer that does not own its target.
    leaves_owned_data: bool,
    is_hidden: bool,
    /// Whether the step starts from a value with a custom `Debug`, or leads to a field with a
    /// `format`, that may hide data.
    may_be_masked: bool,
}

impl Node {
    fn access_on(&self, side: usize) -> Access {
        match &self.access {
            Access::Element(_) => Access::Element(self.positions[side]),
            access => access.clone(),
        }
    }
}

struct Item {
    node: usize,
    what: What,
}

enum What {
    Replaced {
        values: [Owned<'static>; 2],
        /// Whether this is a second pointer to a target whose cells are written by earlier items.
        is_alias: bool,
    },
    /// An element or an entry that only one side has.
    Only { side: usize, value: Owned<'static> },
}

impl Patch {
    /// Returns the patch that turns `old` into `new`. NaN counts as equal to NaN, and a function as
    /// equal to itself.
    ///
    /// The patch copies each value that is added, removed or replaced. A value that has private
    /// fields is copied by its own `Clone`.
    ///
    /// As with `Clone`, a copied `Rc` or `Arc` points to the same target as the original. So it is
    /// still connected to its other owners after a reordering or an undo. Where `old` and `new` do
    /// not share their cells in the same way, the patch replaces the pointers to those cells.
    ///
    /// # Errors
    /// - [`ErrorKind::Unexported`] if the values differ inside a private field.
    /// - [`ErrorKind::NotComparable`] if a part cannot be compared.
    /// - [`ErrorKind::WouldBlock`] if a cell or a lock is held.
    /// - [`ErrorKind::NotCopyable`] if a changed part cannot be copied.
    /// - [`ErrorKind::Cycle`] if a changed part cannot be copied because of a cycle, or contains a
    ///   `Weak` that points back into `old` or `new`.
    /// - [`ErrorKind::NotSettable`] if the patch would replace a shared pointer to an opaque value
    ///   that might contain a cell.
    /// - [`ErrorKind::Unsized`] if `T` is unsized.
    pub fn between<T: Reflect + ?Sized + 'static>(old: &T, new: &T) -> Result<Patch, Error> {
        Patch::between_values(value_of(old), value_of(new))
    }

    /// Returns the patch that turns `old` into `new`, given handles to two values of the same type.
    ///
    /// # Errors
    /// Returns the errors of [`between`](Self::between), [`ErrorKind::WrongType`] if the types
    /// differ, and [`ErrorKind::Borrowed`] if either value may contain non-`'static` borrows.
    pub fn between_values(old: Value<'_>, new: Value<'_>) -> Result<Patch, Error> {
        let (op, ty) = (&"between", old.ty());
        [old, new].iter().try_for_each(|side| side.0.site().deny(op, marks::BORROWED))?;
        if ty != new.ty() {
            return Err(old.0.site().error(op, Cause::Given(new.ty())));
        } else if !ty.is_sized() {
            let why = "it is unsized; compare the lists or the pointers that own the two";
            return Err(old.0.site().refuse(op, ErrorKind::Unsized, why));
        }
        Ok(Patch { ty, content: Rc::new(between::content(Sides::of_values(old, new))?), from: 0 })
    }

    /// Returns the patch that undoes this one. This is cheap, because the two share their data.
    pub fn inverse(&self) -> Patch {
        Patch { from: 1 - self.from, ..self.clone() }
    }

    /// The number of changes.
    pub fn len(&self) -> usize {
        self.content.items.len()
    }

    /// Whether the patch has no changes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The changes, in the order of the value's parts.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'_>> + Clone {
        self.content.items.iter().map(|item| Change { patch: self, item })
    }

    /// Applies the patch to `target`. Either every change is made or none is, even if a key's
    /// `Hash` or `Ord` panics.
    ///
    /// A shared cell, lock or atomic is written in place, so all of its owners see the change. Any
    /// other part behind an `Rc` or an `Arc` that has other owners is changed in a copy, as by
    /// `make_mut`. An atomic has no lock, so another thread may write to it between the check and
    /// the change.
    ///
    /// # Errors
    /// - [`ErrorKind::Conflict`] unless each old value is still there, each new key is absent, and
    ///   each list that gains or loses an element has its old length.
    /// - [`ErrorKind::WouldBlock`] if a cell or a lock on the path to a change is held.
    /// - [`ErrorKind::NotSettable`] if copying a shared target would disconnect another owner from
    ///   a cell or a `Weak`.
    /// - [`ErrorKind::WrongType`] if the patch was made for another type.
    /// - [`ErrorKind::Unexported`] if a change would write inside a private field.
    /// - [`ErrorKind::Borrowed`] if `target` may contain non-`'static` borrows.
    pub fn apply(&self, target: ValueMut<'_>) -> Result<(), Error> {
        self.apply_with(target, CopyMode::Sharing)
    }

    /// Applies the patch to a deep copy of `value`, and returns the copy. The copy shares no cell
    /// with `value`, which is unchanged.
    ///
    /// # Errors
    /// Returns the errors of [`Value::deep_copy`] and [`apply`](Self::apply), and
    /// [`ErrorKind::NotCopyable`] if a change is behind a reference or a `Weak`.
    pub fn applied_to_copy(&self, value: Value<'_>) -> Result<Owned<'static>, Error> {
        if self.leaves_owned_data() {
            let why = "a copy would lead to the same cells, through a reference or a `Weak`";
            return Err(value.0.site().refuse(APPLY, ErrorKind::NotCopyable, why));
        }
        let mut copy = Copier::new(CopyMode::Deep).copy(value)?;
        self.apply_with(copy.value_mut(), CopyMode::Deep).map(|()| copy)
    }

    fn leaves_owned_data(&self) -> bool {
        self.content.nodes.iter().any(|node| node.leaves_owned_data)
    }
}
