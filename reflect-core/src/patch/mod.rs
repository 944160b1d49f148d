//! Differences that can be applied and undone, and the engine that makes edits.

mod between;
mod change;
mod patience;
mod transaction;
mod ways;

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

pub use change::Change;
pub(crate) use patience::Patience;
pub(crate) use transaction::{Edit, Source, Transaction};
pub(crate) use ways::{Turn, Way, Ways};

use crate::copy::{Copier, Manner};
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
    pub(crate) ty: &'static Type,
    pub(crate) content: Rc<Content>,
    /// The side that it starts from: 0, or 1 for an inverse.
    pub(crate) from: usize,
}

#[derive(Default)]
pub(crate) struct Content {
    pub ways: Ways,
    /// One for each way.
    pub notes: Vec<Note>,
    pub items: Vec<Item>,
    /// The length on each side of each list that gains or loses an element.
    pub lists: BTreeMap<Way, [usize; 2]>,
}

/// What is kept of the value that a way's last turn is taken from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Note {
    /// `None` for the root, which has no turn.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub ty: Option<&'static Type>,
    /// Of a map's entry.
    pub position: usize,
    pub is_in_set: bool,
    /// Whether it is an empty list or map, on each side.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub is_empty: [bool; 2],
    /// Whether it is a pointer that does not own its target.
    pub is_lent: bool,
    pub is_hidden: bool,
    /// Whether it has a `Debug` that is not ours.
    pub may_be_masked: bool,
}

pub(crate) struct Item {
    pub way: Way,
    pub what: What,
}

pub(crate) enum What {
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
    /// by its own `Clone`, if it holds no cell.
    ///
    /// Where the two do not share their cells in the same way, as when two pointers to one cell must get
    /// different values, the patch replaces those pointers.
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

    /// Makes every change, or none.
    ///
    /// Each old value must still be there, each new key must be absent, and a list that gains or loses
    /// an element must have its old length. Otherwise the error is [`ErrorKind::Conflict`].
    ///
    /// A shared cell, lock or atomic is written in place, so all of its owners see the change. Any other part
    /// behind an `Rc` or an `Arc` that has other owners is changed in a copy, as by `make_mut`. That is
    /// refused where it would cut another owner off from a cell or a `Weak`. An atomic has no lock,
    /// so another thread may write to it between the check and the change.
    pub fn apply(&self, target: ValueMut<'_>) -> Result<(), Error> {
        if target.ty() != self.ty {
            return Err(target.0.site().error(APPLY, Cause::Given(self.ty)));
        }
        let mut transaction = Transaction::new(APPLY, target.0, Patience::NONE)?;
        transaction.side = self.from;
        let edits = self.edits(&mut transaction)?;
        transaction.commit(&self.content.ways, edits)
    }

    /// A changed copy of `value`, which shares no cell with it.
    pub fn applied_to_copy(&self, value: Value<'_>) -> Result<Owned<'static>, Error> {
        if self.content.notes.iter().any(|note| note.is_lent) {
            let why = "a copy would lead to the same cells, through a reference or a `Weak`";
            return Err(value.0.site().refuse(APPLY, ErrorKind::NotCopyable, why));
        }
        let mut copy = Copier::new(Manner::Patch).copy(value)?;
        self.apply(copy.value_mut()).map(|()| copy)
    }

    /// Checks the old values, and copies the new ones.
    fn edits(&self, transaction: &mut Transaction<'_>) -> Result<Vec<(Way, Edit)>, Error> {
        let (Content { ways, items, lists, .. }, from) = (&*self.content, self.from);
        let (mut copier, mut edits) = (Copier::new(Manner::Patch), Vec::new());
        let mut copy = |value: &Owned<'_>| copier.copy(value.value());
        // For each list, the positions that it loses and the elements that it gains.
        let mut splices = BTreeMap::<_, (Vec<usize>, Vec<_>)>::new();
        for Item { way, what } in items {
            let (old, new) = match what {
                What::Replaced { values, is_echo } => {
                    let target = between::target(transaction.visit(ways, *way)?);
                    if *is_echo && target.is_some_and(|target| transaction.has_passed(target)) {
                        continue;
                    }
                    (Some(&values[from]), Some(&values[1 - from]))
                }
                What::Only { side, value } => {
                    ((*side == from).then_some(value), (*side != from).then_some(value))
                }
            };
            if let Some(old) = old {
                let site = transaction.visit(ways, *way)?.0.site();
                transaction.finds(old.value()).then_some(()).ok_or(transaction.conflict(site))?;
            }
            match (old, new.map(&mut copy).transpose()?, ways.split(*way)) {
                (Some(_), Some(new), _) => edits.push((*way, Edit::Set(new))),
                (_, None, Some((map, Turn::Key(key)))) => {
                    edits.push((map, Edit::Remove(copy(key)?)))
                }
                (_, Some(new), Some((map, Turn::Key(key)))) => {
                    let found = transaction.visit(ways, map)?;
                    let (site, is_there) = (found.0.site(), found.map_index(key.value()).is_ok());
                    (!is_there).then_some(()).ok_or(transaction.conflict(site))?;
                    edits.push((map, Edit::Put(copy(key)?, new)));
                }
                (_, new, Some((list, Turn::Element(at)))) => {
                    let (lost, gained) = splices.entry(list).or_default();
                    match new {
                        Some(new) => gained.push((at[1 - from], new)),
                        None => lost.push(at[from]),
                    }
                }
                _ => unreachable!("only a list or a map has a part on one side"),
            }
        }
        // Inner lists first, while the positions on the ways to them still hold.
        let splices = splices.into_iter().rev();
        edits.extend(
            splices.map(|(list, (lost, gained))| (list, splice(lists[&list][from], &lost, gained))),
        );
        Ok(edits)
    }
}

/// Both lists of positions ascend.
fn splice(len: usize, lost: &[usize], gained: Vec<(usize, Owned<'static>)>) -> Edit {
    let from =
        lost.first().copied().into_iter().chain(gained.first().map(|it| it.0)).min().unwrap_or(len);
    let mut kept = (from..len).filter(|at| lost.binary_search(at).is_err()).map(Source::Kept);
    let mut rest = Vec::new();
    for (at, element) in gained {
        rest.extend(kept.by_ref().take(at - from - rest.len()));
        rest.push(Source::New(element));
    }
    rest.extend(kept);
    Edit::Splice { len, from, rest }
}
