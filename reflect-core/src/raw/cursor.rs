//! A walk that keeps its stack on the heap, guards included.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use super::{EntryPlaces, Holder, ListPlace, Place, RecordPlace, Value, Visited};
use crate::error::Error;
use crate::{CellKind, Field, Kind, PointerKind};

/// A position in a value, for walks that must survive cycles and any depth.
///
/// Recursion cannot do that, and a stack of [`Value`]s cannot hold the guards of the cells that it
/// has entered. A cursor holds both, and keeps a state `S` of yours for each level.
///
/// ```
/// use reflect_core::{Cursor, value_of};
/// # use std::cell::RefCell;
///
/// let data = (1, vec![RefCell::new(2), RefCell::new(3)], Box::new(4));
/// let mut cursor = Cursor::new(value_of(&data));
/// let mut sum = 0;
/// 'walk: loop {
///     while cursor.follow() {}
///     match cursor.value().int() {
///         Ok(number) => sum += number,
///         Err(_) if cursor.cycle().is_none() => cursor.enter(())?,
///         Err(_) => {}
///     }
///     while !cursor.advance() {
///         if cursor.leave().is_none() {
///             break 'walk;
///         }
///     }
/// }
/// assert_eq!(sum, 10);
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct Cursor<'a, S = ()> {
    // Each place here is valid while the levels that lie outside it are kept. None is handed out
    // for longer than a borrow of the cursor, and levels go innermost first.
    current: Place<'a>,
    /// Whether a shared pointer led to `current`, so that it may be its own ancestor.
    shared: bool,
    levels: ManuallyDrop<Vec<Level<'a, S>>>,
    lists: Option<Box<Lists>>,
}

/// What few walks need.
#[derive(Default)]
struct Lists {
    /// The depth at which each shared value deeper than [`SCANNED`] was last entered.
    deep: Visited,
    /// The depths of the mutexes that are held.
    locks: Vec<usize>,
}

/// So many of the outermost levels are searched for a cycle one by one.
const SCANNED: usize = 24;

struct Level<'a, S> {
    children: Children<'a>,
    next: usize,
    is_lock: bool,
    state: S,
}

#[repr(u8)]
enum Children<'a> {
    Fields(RecordPlace<'a>),
    Elements(Place<'a>, ListPlace<'a>),
    Only(Place<'a>, Option<Place<'a>>),
    Other(Box<(Place<'a>, Rare<'a>)>),
}

enum Rare<'a> {
    Entries(EntryPlaces<'a>, Option<Place<'a>>),
    Chosen(Vec<Value<'a>>),
    Guarded(Place<'a>, #[expect(dead_code, reason = "kept for its drop")] Holder<'a, 1>),
}

/// Where a cycle leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The [depth](Cursor::depth) at which the walk first met the value.
    pub depth: usize,
    /// Whether a `Mutex` was locked since then, so that going round again would end there.
    pub crosses_lock: bool,
}

impl<'a, S> Level<'a, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn parent(&self) -> Place<'a> {
        match &self.children {
            Children::Fields(record) => record.base(),
            Children::Elements(parent, _) | Children::Only(parent, _) => *parent,
            Children::Other(other) => other.0,
        }
    }
}

impl<'a, S> Cursor<'a, S> {
    /// A cursor on `root`, at depth zero.
    #[inline]
    pub fn new(root: Value<'a>) -> Self {
        Cursor {
            current: root.place(),
            shared: false,
            levels: ManuallyDrop::new(Vec::new()),
            lists: None,
        }
    }

    /// The value under the cursor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(&self) -> Value<'_> {
        Value::below(self.current)
    }

    /// The number of values that have been entered and not left.
    #[inline]
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// The state of the innermost level.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn state(&mut self) -> Option<&mut S> {
        self.levels.last_mut().map(|level| &mut level.state)
    }

    /// The position of the current child among its siblings, and its field if it is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn position(&self) -> Option<(usize, Option<Field>)> {
        let level = self.levels.last()?;
        let index = level.next.checked_sub(1)?;
        Some(match &level.children {
            Children::Fields(record) => (index, record.field(index)),
            _ => (index, None),
        })
    }

    /// Moves from a pointer or an interface to its target, adding no level. Returns false on
    /// anything else, a `Weak` included.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn follow(&mut self) -> bool {
        let Some(kind) = self.current.ty.pointer_kind() else { return false };
        let Ok(Some(target)) = self.current.target(&"follow") else { return false };
        self.current = target;
        self.shared |= kind != PointerKind::Unique;
        true
    }

    /// Whether the value under the cursor has been entered and not left. A value that was merely
    /// seen before is shared, and is no cycle.
    #[inline]
    pub fn cycle(&self) -> Option<Cycle> {
        if self.shared { self.find_ancestor() } else { None }
    }

    fn find_ancestor(&self) -> Option<Cycle> {
        let is_ancestor = |&depth: &usize| {
            self.levels.get(depth).is_some_and(|level| level.parent().is(&self.current))
        };
        let deep =
            || self.lists.as_ref()?.deep.get([self.current.identity(); 2]).filter(is_ancestor);
        let depth = (0..SCANNED.min(self.levels.len())).find(is_ancestor).or_else(deep)?;
        let last_lock = self.lists.as_ref().and_then(|lists| lists.locks.last());
        Some(Cycle { depth, crosses_lock: last_lock.is_some_and(|&lock| lock >= depth) })
    }

    /// Adds a level for the children of the value under the cursor; [`advance`](Cursor::advance)
    /// moves to the first. They are its fields, its elements, its keys and values in turn, or what
    /// `elem` or `borrow` gives. It fails on a leaf, and where `borrow` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&mut self, state: S) -> Result<(), Error> {
        let (parent, op) = (self.current, &"enter");
        // Each arm pushes for itself, so that its level is written in place.
        match (parent.ty.kind, parent.is_unaligned()) {
            (Kind::Struct | Kind::Tuple, false) => {
                self.push(Children::Fields(parent.record(op)?.0), state)
            }
            (Kind::Enum, false) => self.push(Children::Fields(parent.variant_fields(op)?.0), state),
            (Kind::Array | Kind::Slice, false) => {
                self.push(Children::Elements(parent, parent.list(op)?), state)
            }
            (Kind::Option, false) => self.push(Children::Only(parent, parent.target(op)?), state),
            _ => self.push(rare_children(self.current)?, state),
        }
        Ok(())
    }

    /// Like [`enter`](Cursor::enter), with the children that `choose` picks, in its order.
    pub fn enter_with(
        &mut self,
        state: S,
        choose: impl for<'v> FnOnce(Value<'v>) -> Vec<Value<'v>>,
    ) {
        // `choose` works for every lifetime, so it cannot keep the value that it is lent.
        let chosen = choose(Value::below(self.current));
        self.push(Children::Other(Box::new((self.current, Rare::Chosen(chosen)))), state);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, children: Children<'a>, state: S) {
        let is_lock = (self.shared || self.current.ty.kind == Kind::Cell) && self.list_current();
        if self.levels.len() == self.levels.capacity() {
            self.levels.reserve(8);
        }
        self.levels.push(Level { children, next: 0, is_lock, state });
    }

    /// Returns whether it is a mutex.
    fn list_current(&mut self) -> bool {
        let depth = self.depth();
        let is_lock = self.current.ty.cell_kind() == Some(CellKind::Mutex);
        let is_deep = self.shared && depth >= SCANNED;
        if is_lock {
            self.lists.get_or_insert_default().locks.push(depth);
        }
        if is_deep {
            self.lists.get_or_insert_default().deep.insert([self.current.identity(); 2], depth);
        }
        is_lock
    }

    /// Moves to the next child of the innermost level. Returns false after the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self) -> bool {
        let Some(level) = self.levels.last_mut() else { return false };
        let index = level.next;
        self.shared = false;
        let child = match &mut level.children {
            Children::Fields(record) => record.get(index).map(|(_, place)| place),
            Children::Elements(_, list) => list.get(index),
            Children::Only(parent, only) => {
                self.shared = parent.ty.pointer_kind() == Some(PointerKind::Shared);
                only.filter(|_| index == 0)
            }
            Children::Other(other) => {
                self.shared = other.0.ty.pointer_kind().is_some();
                other.1.get(index, other.0.ty.kind)
            }
        };
        let Some(child) = child else { return false };
        self.current = child;
        level.next += 1;
        true
    }

    /// Makes the child at `index` the one that [`advance`](Cursor::advance) moves to. The entries of
    /// a map or a set come only in order, unless [`enter_with`](Cursor::enter_with) chose them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip_to(&mut self, index: usize) {
        if let Some(level) = self.levels.last_mut()
            && !matches!(&level.children, Children::Other(other) if matches!(other.1, Rare::Entries(..)))
        {
            level.next = index;
        }
    }

    /// Drops the innermost level and returns its state. The cursor is back on the value that was
    /// entered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(&mut self) -> Option<S> {
        self.current = self.levels.last()?.parent();
        self.shared = false;
        let level = self.levels.pop()?;
        if level.is_lock
            && let Some(lists) = &mut self.lists
        {
            lists.locks.pop();
        }
        Some(level.state)
    }
}

/// Not generic, so that it is compiled once.
fn rare_children<'a>(parent: Place<'a>) -> Result<Children<'a>, Error> {
    let op = &"enter";
    let rare = match (parent.ty.kind, parent.ty.pointer_kind()) {
        (Kind::Map | Kind::Set, _) if !parent.is_unaligned() => {
            Rare::Entries(parent.map(op)?.entries(), None)
        }
        (_, Some(PointerKind::Unique | PointerKind::Shared)) if !parent.is_unaligned() => {
            return Ok(Children::Only(parent, parent.target(op)?));
        }
        _ => {
            // SAFETY: the level keeps the guard, and `leave` moves the cursor out from under it.
            let (guard, content) = unsafe { parent.enter_detached(op)? };
            Rare::Guarded(content, guard)
        }
    };
    Ok(Children::Other(Box::new((parent, rare))))
}

impl<'a> Rare<'a> {
    fn get(&mut self, index: usize, kind: Kind) -> Option<Place<'a>> {
        match self {
            Rare::Entries(entries, pending) => pending.take().or_else(|| {
                let (key, value) = entries.next()?;
                *pending = (kind == Kind::Map).then_some(value);
                Some(key)
            }),
            Rare::Chosen(chosen) => chosen.get(index).map(|value| value.place()),
            Rare::Guarded(content, _) => (index == 0).then_some(*content),
        }
    }
}

impl<S> Drop for Cursor<'_, S> {
    #[inline]
    fn drop(&mut self) {
        // Innermost first. Should one panic, the rest leak.
        while self.levels.pop().is_some() {}
        drop(core::mem::take(&mut *self.levels));
    }
}
