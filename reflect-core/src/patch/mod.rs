//! Differences that can be applied and undone.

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

/// What turns one value into another: typed paths, each with a copy of its old and its new value.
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
    /// The side that it starts from: 0, or 1 for an inverse.
    from: usize,
}

struct Content {
    /// The paths of the items, as a tree. Each node comes after the one that it extends.
    nodes: Vec<Node>,
    items: Vec<Item>,
    /// For the node of each list that gains or loses an element, its length on each side.
    lists: BTreeMap<usize, [usize; 2]>,
}

/// The first node stands for the value itself, and its step means nothing.
const ROOT: usize = 0;

/// The last step of a path, with what is known of the value that the step starts from.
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
    /// Whether it starts from a value whose `Debug` is not ours.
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
        /// Whether this is a second pointer to a target whose cells earlier items write.
        is_echo: bool,
    },
    /// An element or an entry that only one side has.
    Only { side: usize, value: Owned<'static> },
}

impl Patch {
    /// The patch that turns `old` into `new`. Here NaN equals NaN, and a function itself.
    ///
    /// It is an error if the two differ under a private field, if a part cannot be compared, or if
    /// what is added, removed or replaced cannot be copied. A value that has private fields is copied
    /// by its own `Clone`.
    ///
    /// As with `Clone`, an `Rc` or an `Arc` in what is added, removed or moved keeps its target. So after
    /// a reordering or an undo, its other owners are still connected. Where the two values do not share
    /// their cells in the same way, the patch replaces those pointers.
    pub fn between<T: Reflect + ?Sized + 'static>(old: &T, new: &T) -> Result<Patch, Error> {
        Patch::between_values(value_of(old), value_of(new))
    }

    /// The same, for two handles on values of one type.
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

    /// The patch that undoes this one. The two share their values.
    pub fn inverse(&self) -> Patch {
        Patch { from: 1 - self.from, ..self.clone() }
    }

    /// The number of changes.
    pub fn len(&self) -> usize {
        self.content.items.len()
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The changes, in the order of the value's parts.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'_>> + Clone {
        self.content.items.iter().map(|item| Change { patch: self, item })
    }

    /// Makes every change, or none, even if a key's `Hash` or `Ord` panics.
    ///
    /// A shared cell, lock or atomic is written in place, so all of its owners see the change. Any other part
    /// behind an `Rc` or an `Arc` that has other owners is changed in a copy, as by `make_mut`. An atomic
    /// has no lock, so another thread may write to it between the check and the change.
    ///
    /// # Errors
    /// - [`ErrorKind::Conflict`] unless each old value is still there, each new key is absent, and each
    ///   list that gains or loses an element has its old length.
    /// - [`ErrorKind::WouldBlock`] if a lock on the way is held.
    /// - [`ErrorKind::NotSettable`] if a copy would cut another owner off from a cell or a `Weak`.
    pub fn apply(&self, target: ValueMut<'_>) -> Result<(), Error> {
        self.apply_with(target, CopyMode::Sharing)
    }

    /// A changed copy of `value`, which shares no cell with it.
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
