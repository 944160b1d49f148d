//! A walk that keeps its stack on the heap, guards included.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use super::{EntryPlaces, Holder, Identity, ListPlace, Place, RecordPlace, Value};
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
    innermost: Option<Level<'a, S>>,
    outer: ManuallyDrop<Vec<Level<'a, S>>>,
    /// The depths of shared values that lie deeper than [`SCANNED`].
    deep: BTreeMap<Identity, usize>,
    /// The depths of the mutexes that are held.
    locks: Vec<usize>,
}

/// So many of the outermost levels are searched for a cycle one by one.
const SCANNED: usize = 24;

struct Level<'a, S> {
    children: Children<'a>,
    next: usize,
    /// Whether `deep` or `locks` has an entry for it.
    listed: bool,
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
    #[inline]
    fn parent(&self) -> Place<'a> {
        match &self.children {
            Children::Fields(record) => record.base(),
            Children::Elements(parent, _) | Children::Only(parent, _) => *parent,
            Children::Other(other) => other.0,
        }
    }
}

impl<'a, S> Cursor<'a, S> {
    /// A cursor on `root`, at depth zero. It allocates only from depth two.
    #[inline]
    pub fn new(root: Value<'a>) -> Self {
        let outer = ManuallyDrop::new(Vec::new());
        Cursor {
            current: root.place(),
            shared: false,
            innermost: None,
            outer,
            deep: BTreeMap::new(),
            locks: Vec::new(),
        }
    }

    /// The value under the cursor.
    #[inline(always)]
    pub fn value(&self) -> Value<'_> {
        Value::below(self.current)
    }

    /// The number of values that have been entered and not left.
    #[inline]
    pub fn depth(&self) -> usize {
        self.outer.len() + usize::from(self.innermost.is_some())
    }

    /// The state of the innermost level.
    #[inline(always)]
    pub fn state(&mut self) -> Option<&mut S> {
        self.innermost.as_mut().map(|level| &mut level.state)
    }

    /// The position of the current child among its siblings, and its field if it is one.
    #[inline(always)]
    pub fn position(&self) -> Option<(usize, Option<Field>)> {
        let level = self.innermost.as_ref()?;
        let index = level.next.checked_sub(1)?;
        Some(match &level.children {
            Children::Fields(record) => (index, record.field(index)),
            _ => (index, None),
        })
    }

    /// Moves from a pointer or an interface to its target, adding no level. Returns false on
    /// anything else, a `Weak` included.
    #[inline]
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
        let mut near = self.outer.iter().chain(&self.innermost).take(SCANNED);
        let depth = match near.position(|level| level.parent().is(&self.current)) {
            Some(depth) => depth,
            None if self.deep.is_empty() => return None,
            None => *self.deep.get(&self.current.identity())?,
        };
        Some(Cycle { depth, crosses_lock: self.locks.last().is_some_and(|&lock| lock >= depth) })
    }

    /// Adds a level for the children of the value under the cursor; [`advance`](Cursor::advance)
    /// moves to the first. They are its fields, its elements, its keys and values in turn, or what
    /// `elem` or `borrow` gives. It fails on a leaf, and where `borrow` does.
    #[inline(always)]
    pub fn enter(&mut self, state: S) -> Result<(), Error> {
        let (parent, op) = (self.current, &"enter");
        let children = match parent.ty.kind {
            _ if parent.is_unaligned() => self.rare_children()?,
            Kind::Struct | Kind::Tuple | Kind::Enum => Children::Fields(parent.record(op)?.0),
            Kind::Array | Kind::Slice => Children::Elements(parent, parent.list(op)?),
            Kind::Option => Children::Only(parent, parent.target(op)?),
            _ => self.rare_children()?,
        };
        self.push(children, state);
        Ok(())
    }

    fn rare_children(&self) -> Result<Children<'a>, Error> {
        let (parent, op) = (self.current, &"enter");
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

    #[inline(always)]
    fn push(&mut self, children: Children<'a>, state: S) {
        let listed = (self.shared || self.current.ty.kind == Kind::Cell) && self.list_current();
        if let Some(outer) = self.innermost.replace(Level { children, next: 0, listed, state }) {
            self.outer.push(outer);
        }
    }

    fn list_current(&mut self) -> bool {
        let depth = self.depth();
        let is_lock = self.current.ty.cell_kind() == Some(CellKind::Mutex);
        let is_deep = self.shared && depth >= SCANNED;
        if is_lock {
            self.locks.push(depth);
        }
        if is_deep {
            self.deep.entry(self.current.identity()).or_insert(depth);
        }
        is_lock || is_deep
    }

    /// Moves to the next child of the innermost level. Returns false after the last.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        let Some(level) = &mut self.innermost else { return false };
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

    /// Moves to the child at `index`, if there is one. The entries of a map or a set can be reached
    /// only in order, unless [`enter_with`](Cursor::enter_with) chose them.
    pub fn seek(&mut self, index: usize) -> bool {
        let Some(level) = &mut self.innermost else { return false };
        if matches!(&level.children, Children::Other(other) if matches!(other.1, Rare::Entries(..)))
            && index != level.next
        {
            return false;
        }
        level.next = index;
        self.advance()
    }

    /// Drops the innermost level and returns its state. The cursor is back on the value that was
    /// entered.
    #[inline(always)]
    pub fn leave(&mut self) -> Option<S> {
        self.current = self.innermost.as_ref()?.parent();
        self.shared = false;
        let level = core::mem::replace(&mut self.innermost, self.outer.pop())?;
        if level.listed {
            self.unlist_current();
        }
        Some(level.state)
    }

    fn unlist_current(&mut self) {
        let (depth, identity) = (self.depth(), self.current.identity());
        self.locks.pop_if(|lock| *lock == depth);
        if self.deep.get(&identity) == Some(&depth) {
            self.deep.remove(&identity);
        }
    }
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
        self.innermost = None;
        while self.outer.pop().is_some() {}
        drop(core::mem::take(&mut *self.outer));
    }
}
