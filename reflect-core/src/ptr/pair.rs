//! Pairs of places that step through two values together, for comparisons.
//!
//! One map can look up another map's key only if their types agree in every lifetime, and the same
//! holds for calling `PartialEq`. Tables do not record lifetimes. So a pair remembers whether it
//! started from two references to the same `T`, and passes that on to the pairs of its parts (P4).

use core::fmt;

use super::fields::BorrowedFields;
use super::guard::Holds;
use super::plain::{LEVELS, are_equal, equal_prefix};
use super::{Elements, Entries, Guards, Map, Ref, Shared};
use crate::error::{Error, ErrorKind, Op};
use crate::reflect::{Describe, Own, Reflect};
use crate::table::{Follow, Kind, PointerKind, Record, Shape, Type, Window, marks};

/// Two places that are being compared. The invariants are:
///
/// 1. Each place is valid for the `'a` of the [`Guards`] in `proof`, or came from one of its
///    guards.
/// 2. If `proof.same_type` is set, both places have exactly the same type, lifetimes included.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'g> {
    left: Ref<'g>,
    right: Ref<'g>,
    proof: Proof<'g>,
}

#[derive(Clone, Copy)]
struct Proof<'g> {
    same_type: bool,
    guards: &'g dyn Enter,
}

/// Lets a pair refer to [`Guards`] as a trait object, which hides the lifetime parameter.
trait Enter: Holds {
    /// # Safety
    /// As for [`Guards::enter`].
    unsafe fn enter<'g>(&'g self, op: Op, cell: Ref<'g>) -> Result<Ref<'g>, Error>;
}

impl Enter for Guards<'_> {
    unsafe fn enter<'g>(&'g self, op: Op, cell: Ref<'g>) -> Result<Ref<'g>, Error> {
        // SAFETY: this method has the same contract as `Guards::enter`.
        unsafe { Guards::enter(self, op, cell) }
    }
}

/// Two values to [compare](crate::Comparison).
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    left: Ref<'a>,
    right: Ref<'a>,
    same_type: bool,
}

impl<'a> Sides<'a> {
    /// Pairs two values of the same type. Their maps can be compared even if the keys borrow.
    #[inline]
    pub fn new<T: Reflect + ?Sized>(left: &'a T, right: &'a T) -> Sides<'a> {
        Sides::described::<Own, T>(left, right)
    }

    /// Like [`new`](Self::new), for a type whose table comes from the [description](Describe) `D`.
    #[inline]
    pub fn described<D: Describe<T>, T: ?Sized>(left: &'a T, right: &'a T) -> Sides<'a> {
        // Two `dyn` values may have different concrete types and lifetimes.
        Sides {
            left: Ref::to_show::<T, D>(left),
            right: Ref::to_show::<T, D>(right),
            same_type: !D::__IS_DYN,
        }
    }

    /// Returns the type of each side. For a side that is itself a handle, this is its target's
    /// type.
    pub(crate) fn types(self) -> alloc::vec::Vec<&'static Type> {
        let is_handle = |side: &Ref<'_>| matches!(side.ty.shape, Shape::Pointer(pointer) if matches!(pointer.follow, Follow::Handle(_)));
        [self.left, self.right]
            .map(|side| side.follow().filter(|_| is_handle(&side)).unwrap_or(side).ty)
            .into()
    }

    #[inline]
    pub(crate) fn of_places(left: Ref<'a>, right: Ref<'a>) -> Sides<'a> {
        Sides { left, right, same_type: false }
    }
}

impl fmt::Debug for Sides<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sides({}, {})", self.left.ty, self.right.ty)
    }
}

impl<'g> Pair<'g> {
    #[inline]
    pub fn new<'a>(
        guards: &'g Guards<'a>,
        Sides { left, right, same_type }: Sides<'a>,
    ) -> Pair<'g> {
        Pair { left, right, proof: Proof { same_type, guards } }
    }

    #[inline(always)]
    pub fn left(&self) -> Ref<'g> {
        self.left
    }

    #[inline(always)]
    pub fn right(&self) -> Ref<'g> {
        self.right
    }

    /// Calls `then` with this pair and a new set of guards, which are released when `then` returns.
    pub fn nested<T>(&self, then: impl FnOnce(Pair<'_>) -> T) -> T {
        let guards = Guards::within(self.proof.guards);
        then(Pair { proof: Proof { guards: &guards, ..self.proof }, ..*self })
    }

    /// Calls `then` with a pair of any two places, which can read the cells that this pair has
    /// entered.
    pub fn beside<T>(&self, left: Ref<'_>, right: Ref<'_>, then: impl FnOnce(Pair<'_>) -> T) -> T {
        then(Pair::new(&Guards::within(self.proof.guards), Sides::of_places(left, right)))
    }

    /// The content of a cell that this pair's guards have entered.
    pub fn entered(&self, cell: Ref<'_>) -> Option<Ref<'g>> {
        self.proof.guards.content_of(cell.identity()).map(|content| content.reached_through(cell))
    }

    /// Compares two scalars or strings of the same kind. Returns `None` for any other pair.
    #[inline(always)]
    pub fn equal_scalars(&self) -> Option<bool> {
        let (left, right) = (&self.left, &self.right);
        if !left.ty.kind.is_basic() || left.ty.kind != right.ty.kind {
            return None;
        }
        Some(left.scalar()? == right.scalar()?)
    }

    /// Pairs the fields of two structs of the same type, or of two enums in the same variant.
    #[inline(always)]
    pub fn fields<'l>(&'l self, [ours, theirs]: &'l mut [Window; 2]) -> Option<FieldPairs<'l, 'g>> {
        let (left, right) = (self.left.borrow_fields(ours)?, self.right.borrow_fields(theirs)?);
        let (ours, theirs) = (left.record(), right.record());
        let is_one = core::ptr::eq(ours.raw(), theirs.raw())
            || (self.left.ty == self.right.ty && ours.lists_the_same(theirs));
        is_one.then_some(FieldPairs { left, right, pair: self })
    }

    /// Compares with the type's own `PartialEq`. Returns `None` unless a table records that impl,
    /// and both sides are known to have the same lifetimes.
    pub fn own_eq(&self) -> Option<bool> {
        let (left, right) = (self.left, self.right);
        let is_static = |side: Ref<'_>| !side.has(marks::BORROWED) || side.ty.is_static();
        let is_same_type = self.proof.same_type || (is_static(left) && is_static(right));
        // SAFETY: either `same_type` is set (P4), or both types are `'static`.
        is_same_type.then(|| unsafe { left.own_eq(right) })?
    }

    #[inline]
    pub fn elements(&self) -> Option<ElementPairs<'g>> {
        Some(ElementPairs {
            left: self.left.open_list()?,
            right: self.right.open_list()?,
            proof: self.proof,
        })
    }

    pub fn entries(&self, op: Op) -> Result<EntryPairs<'g>, Error> {
        let (left, right) = (self.left.map(op)?, self.right.map(op)?);
        Ok(EntryPairs {
            entries: left.entries(),
            maps: [left, right],
            on_right: false,
            position: 0,
            matched: 0,
            proof: self.proof,
        })
    }

    /// Steps into two pointers, options or cells. The inner result is the pair of their contents
    /// or, if either is empty, `Err` with whether both are empty.
    #[inline]
    pub fn contents(&self, op: Op) -> Result<Result<Pair<'g>, bool>, Error> {
        let (ty, mut proof) = (self.left.ty, self.proof);
        let open = |place: Ref<'g>| match (ty.kind, ty.pointer_kind()) {
            (Kind::Option, _) | (_, Some(PointerKind::Unique | PointerKind::Shared)) => {
                place.target(op)
            }
            _ => self.enter(op, place),
        };
        // What lies behind a `dyn` or a handle may differ in its lifetimes.
        if proof.same_type
            && let Shape::Pointer(pointer) = &ty.shape
        {
            proof.same_type = matches!(pointer.follow, Follow::Direct)
                || !matches!(pointer.elem.get().shape, Shape::Interface(_));
        }
        Ok(match (open(self.left)?, open(self.right)?) {
            (Some(left), Some(right)) => Ok(Pair { left, right, proof }),
            (left, right) => Err(left.is_none() && right.is_none()),
        })
    }

    #[inline(never)]
    fn enter(&self, op: Op, side: Ref<'g>) -> Result<Option<Ref<'g>>, Error> {
        // SAFETY: both callers pass a side of this pair, and invariant 1 is what `enter` requires.
        match unsafe { self.proof.guards.enter(op, side) } {
            Err(error) if error.kind() == ErrorKind::Nil => Ok(None),
            entered => entered.map(Some),
        }
    }

    /// Returns this pair with any misaligned side replaced by an aligned copy.
    pub fn aligned(&self, op: Op) -> Result<Pair<'g>, Error> {
        let align = |side: Ref<'g>| match side.is_unaligned() {
            true => self.enter(op, side).map(|copy| copy.unwrap_or(side)),
            false => Ok(side),
        };
        Ok(Pair { left: align(self.left)?, right: align(self.right)?, proof: self.proof })
    }
}

/// The fields of two values of the same struct or variant. The values may use different tables.
pub(crate) struct FieldPairs<'l, 'g> {
    left: BorrowedFields<'l, 'g>,
    right: BorrowedFields<'l, 'g>,
    pair: &'l Pair<'g>,
}

impl<'g> FieldPairs<'_, 'g> {
    #[inline(always)]
    pub fn record(&self) -> Record {
        self.left.record()
    }

    /// Panics if the index is out of range.
    #[inline(always)]
    pub fn at(&mut self, index: usize) -> Pair<'g> {
        Pair { left: self.left.at(index), right: self.right.at(index), proof: self.pair.proof }
    }

    /// Skips the fields from `index` on that are [plain](super::plain) and equal. Returns the index
    /// of the first other field, or the number of fields.
    #[inline(always)]
    pub fn skip_equal(&mut self, mut index: usize) -> usize {
        let (fields, Pair { left, right, .. }) = (self.record().raw().fields, self.pair);
        let is_struct = left.ty.kind != Kind::Enum;
        // SAFETY: both records list the same fields, so each field has the same sized type on both
        // sides.
        unsafe {
            if is_struct {
                return index + equal_prefix(left.addr, right.addr, &fields[index..], LEVELS);
            }
            while index < fields.len()
                && are_equal(
                    self.left.at(index).addr,
                    self.right.at(index).addr,
                    fields[index].ty,
                    LEVELS,
                )
            {
                index += 1;
            }
        }
        index
    }
}

/// The elements of two lists.
#[derive(Clone, Copy)]
pub(crate) struct ElementPairs<'g> {
    left: Elements<'g, Shared>,
    right: Elements<'g, Shared>,
    proof: Proof<'g>,
}

impl<'g> ElementPairs<'g> {
    #[inline]
    pub fn sides(&self) -> [Elements<'g, Shared>; 2] {
        [self.left, self.right]
    }

    /// Skips the elements from `index` on that are [plain](super::plain) and equal. Returns the
    /// index of the first other element, or the length of the shorter list.
    #[inline]
    pub fn skip_equal(&self, index: usize) -> usize {
        let [mut left, mut right] = self.sides();
        left.advance(index);
        right.advance(index);
        let ty = left.elem();
        if ty != right.elem() {
            return index;
        }
        // SAFETY: both addresses hold valid elements of the same type.
        index
            + left
                .zip(right)
                .take_while(|(a, b)| unsafe { are_equal(a.addr, b.addr, ty, LEVELS) })
                .count()
    }

    #[inline]
    pub fn get(&self, left: usize, right: usize) -> Option<Pair<'g>> {
        Some(Pair { left: self.left.get(left)?, right: self.right.get(right)?, proof: self.proof })
    }
}

/// Iterates over two maps: first every entry of the left map, then those that only the right has.
pub(crate) struct EntryPairs<'g> {
    maps: [Map<'g, Shared>; 2],
    entries: Entries<'g, Shared>,
    on_right: bool,
    position: usize,
    /// The number of keys so far that were found in both maps.
    matched: usize,
    proof: Proof<'g>,
}

/// The values that the two maps have for one key.
pub(crate) enum EntryPair<'g> {
    Both(Pair<'g>),
    Left(Ref<'g>),
    Right(Ref<'g>),
}

impl<'g> EntryPairs<'g> {
    pub fn lens(&self) -> [usize; 2] {
        self.maps.map(|map| map.len())
    }

    /// Returns the next key, its position in the map that it came from, and its values.
    #[inline]
    pub fn next(&mut self, op: Op) -> Result<Option<(Ref<'g>, usize, EntryPair<'g>)>, Error> {
        loop {
            let Some((key, value)) = self.entries.next() else {
                if self.on_right || self.matched >= self.maps[1].len() {
                    return Ok(None);
                }
                (self.entries, self.on_right, self.position) = (self.maps[1].entries(), true, 0);
                continue;
            };
            let other = self.maps[usize::from(!self.on_right)];
            let found = match self.proof.same_type {
                // SAFETY: the two maps have the very same type, and so do their keys.
                true => unsafe { other.get_unchecked(op, key) },
                false => other.get(op, key),
            }?;
            (self.matched, self.position) =
                (self.matched + usize::from(found.is_some()), self.position + 1);
            let entry = match (self.on_right, found) {
                (false, Some(right)) => {
                    EntryPair::Both(Pair { left: value, right, proof: self.proof })
                }
                (false, None) => EntryPair::Left(value),
                (true, None) => EntryPair::Right(value),
                (true, Some(_)) => continue,
            };
            return Ok(Some((key, self.position - 1, entry)));
        }
    }
}
