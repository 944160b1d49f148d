//! The walk over one value.
//!
//! Unoptimised builds run this too, so its loops use no iterator adapter and its frames stay small.

use super::ancestors::{Ancestors, Cycle};
use super::{Absent, Cursor, Node, StackBase, Visitor};
use crate::error::Error;
use crate::ptr::Located;
use crate::table::{Kind, PointerKind, Shape, Type, flags, marks};
use crate::value::Value;

impl Value<'_> {
    /// Shows `visitor` this value and all that it holds. It follows pointers, enters cells without
    /// blocking, reports cycles, and takes any depth on a small stack.
    #[inline(always)]
    pub fn walk<V: Visitor>(&self, visitor: &mut V) {
        let (ancestors, base) = (Ancestors::new(&self.0), StackBase::here());
        Walk { visitor, ancestors, base, is_on_heap: false, waiting: None }.visit(self, 0);
    }
}

impl<S> Cursor<'_, S> {
    /// Takes one step of a [walk](Value::walk): shows `visitor` the value under the cursor, and moves
    /// to the next. Returns false when the walk has ended.
    pub fn visit<V: Visitor<Level = S>>(&mut self, visitor: &mut V) -> bool {
        let (ancestors, base) = (Ancestors::new(&self.value().0), StackBase::here());
        Walk { visitor, ancestors, base, is_on_heap: true, waiting: None }.step(self)
    }
}

/// The marks of a value that a visitor may not simply be shown.
const SPECIAL: u16 = marks::UNALIGNED | marks::REDACTED | marks::FORMATTED;

/// Each `depth` below is the number of values that the visitor has open.
struct Walk<'v, V: Visitor> {
    visitor: &'v mut V,
    ancestors: Ancestors,
    base: StackBase,
    is_on_heap: bool,
    /// What is left to do for the last value, while the walk is on the heap.
    waiting: Option<Waiting<V::Level>>,
}

enum Waiting<L> {
    Target,
    Parts(L),
}

/// A scalar, a string or a slice of them, which can close no cycle.
#[inline(always)]
fn leads_nowhere(ty: &Type) -> bool {
    ty.kind().is_basic()
        || matches!(ty.shape, Shape::Slice { .. })
            && ty.elem_type().is_some_and(|elem| elem.kind().is_basic())
}

impl<V: Visitor> Walk<'_, V> {
    #[inline(always)]
    fn visit(&mut self, value: &Value<'_>, depth: usize) {
        if !self.scalar(value) {
            self.composite(value, depth);
        }
    }

    #[inline(always)]
    fn scalar(&mut self, value: &Value<'_>) -> bool {
        let special = if V::SEES_REDACTED { marks::UNALIGNED } else { SPECIAL };
        let is_plain = value.0.ty().kind().is_basic() && !value.0.has(special);
        if is_plain && let Some(scalar) = value.0.scalar() {
            self.visitor.scalar(scalar, value);
        }
        is_plain
    }

    fn composite(&mut self, value: &Value<'_>, depth: usize) {
        let (place, ty) = (&value.0, value.0.ty());
        if (place.has(SPECIAL) || ty.has(flags::LOST_DEBUG)) && self.is_special(value, depth) {
            return;
        } else if self.base.is_far() && !self.is_on_heap {
            return self.on_heap(value, depth);
        } else if self.visitor.takes_over(value) {
            return;
        }
        // Tests in a row are predicted better than one jump by a table.
        if let Shape::Record(_) | Shape::Enum(_) = ty.shape {
            self.record(value, depth);
        } else if let Shape::Option(_) = ty.shape {
            self.option(value, depth);
        } else if let Shape::Pointer(pointer) = &ty.shape
            && !(V::OPENS_POINTERS || matches!(pointer.kind, PointerKind::Weak))
        {
            self.pointer(value, pointer.kind, depth);
        } else {
            self.container(value, depth);
        }
    }

    #[inline(never)]
    fn container(&mut self, value: &Value<'_>, depth: usize) {
        match &value.0.ty().shape {
            Shape::Array { .. } | Shape::Slice { .. } | Shape::List(_) => self.list(value, depth),
            Shape::Map(_) => self.map(value, depth),
            Shape::Pointer(_) | Shape::Cell(_) => self.guarded(value, depth),
            _ => self.leaf(value),
        }
    }

    /// Deals with a value that is hidden, misaligned or a formatted scalar, if it is.
    #[cold]
    fn is_special(&mut self, value: &Value<'_>, depth: usize) -> bool {
        if !V::SEES_REDACTED && value.is_redacted() {
            self.visitor.absent(Absent::Redacted, value);
        } else if (!V::SEES_REDACTED && value.ty().has(flags::LOST_DEBUG))
            || (V::SHOWS_FORMATS && value.is_masked() && !value.ty().is_formatted())
        {
            self.visitor.absent(Absent::Hidden, value);
        } else if let Some(scalar) = value.0.scalar()
            && (!value.ty().is_formatted() || !value.0.is_unaligned())
        {
            if !(value.ty().is_formatted() && self.visitor.takes_over(value)) {
                self.visitor.scalar(scalar, value);
            }
        } else if value.0.is_unaligned() {
            self.guarded(value, depth);
        } else {
            return false;
        }
        true
    }

    /// Opens a value, and gives its level unless its parts are left out or left to the heap.
    #[inline(always)]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<V::Level> {
        match self.visitor.open(node, value) {
            Some(level) if self.is_on_heap => self.wait(level),
            level => level,
        }
    }

    #[cold]
    fn wait(&mut self, level: V::Level) -> Option<V::Level> {
        self.waiting = Some(Waiting::Parts(level));
        None
    }

    #[inline]
    fn record(&mut self, value: &Value<'_>, depth: usize) {
        let mut located = Located::NONE;
        let Some(fields) = &mut value.0.lend_fields(&mut located) else { return };
        let (record, mut index) = (fields.record(), 0);
        let Some(mut level) = self.open(Node::Record(record), value) else {
            return;
        };
        while index < record.num_field()
            && self.visitor.part(&mut level, index, Some(record.at(index)))
        {
            // The copy keeps a scalar's handle out of memory.
            let part = Value(fields.at(index));
            if !self.scalar(&{ part }) {
                self.composite(&{ part }, depth + 1);
            }
            index += 1;
        }
        self.visitor.close(level, value);
    }

    #[inline(never)]
    fn option(&mut self, value: &Value<'_>, depth: usize) {
        let payload = value.0.payload();
        let Some(mut level) = self.open(Node::Option(payload.is_some()), value) else {
            return;
        };
        if let Some(payload) = payload
            && self.visitor.part(&mut level, 0, None)
        {
            self.visit(&Value(payload), depth + 1);
        }
        self.visitor.close(level, value);
    }

    #[inline(never)]
    fn list(&mut self, value: &Value<'_>, depth: usize) {
        let (Some(elements), mut index) = (&mut value.0.open_list(), 0) else { return };
        let Some(mut level) = self.open(Node::List(elements.len()), value) else {
            return;
        };
        while let Some(element) = elements.next()
            && self.visitor.part(&mut level, index, None)
        {
            self.visit(&Value(element), depth + 1);
            index += 1;
        }
        self.visitor.close(level, value);
    }

    #[inline(never)]
    fn pointer(&mut self, value: &Value<'_>, kind: PointerKind, depth: usize) {
        if self.is_on_heap {
            return self.waiting = Some(Waiting::Target);
        }
        let Some(target) = value.0.follow() else { return };
        if matches!(kind, PointerKind::Unique) || leads_nowhere(target.ty()) {
            self.visit(&Value(target), depth);
        } else {
            self.content(value, &Value(target), depth);
        }
    }

    /// Visits the one part of a value that may close a cycle, or hold a lock.
    #[inline(never)]
    fn content(&mut self, parent: &Value<'_>, part: &Value<'_>, depth: usize) {
        let checkpoint = self.ancestors.checkpoint();
        let cycle = self.ancestors.step(parent.ty(), &part.0, depth);
        self.visit_unless(cycle, part, depth);
        self.ancestors.restore(checkpoint);
    }

    #[inline(never)]
    fn visit_unless(&mut self, cycle: Option<Cycle>, value: &Value<'_>, depth: usize) {
        match cycle {
            Some(cycle) if !(V::LOCKS_END_CYCLES && cycle.crosses_lock) => {
                self.visitor.absent(Absent::Cycle(cycle), value)
            }
            _ => self.visit(value, depth),
        }
    }

    #[inline(never)]
    fn map(&mut self, value: &Value<'_>, depth: usize) {
        let (Ok(map), is_set) = (value.0.map(&"walk"), value.kind() == Kind::Set) else { return };
        let node = if is_set { Node::Set(map.len()) } else { Node::Map(map.len()) };
        let Some(mut level) = self.open(node, value) else { return };
        let (chosen, mut index) = (self.visitor.choose(*value), 0);
        let mut visit = |part: &Value<'_>| {
            index += 1;
            self.visitor.part(&mut level, index - 1, None) && {
                self.visit_unless(None, part, depth + 1);
                true
            }
        };
        _ = match chosen {
            Some(chosen) => chosen.iter().all(visit),
            None => map
                .entries()
                .all(|(key, value)| visit(&Value(key)) && (is_set || visit(&Value(value)))),
        };
        self.visitor.close(level, value);
    }

    /// Also opens a pointer, for a visitor that wants it.
    #[inline(never)]
    fn guarded(&mut self, value: &Value<'_>, depth: usize) {
        let target = value.0.follow();
        let node = if target.is_some() { Node::Pointer } else { Node::Guarded };
        let Some(mut level) = self.open(node, value) else { return };
        if self.visitor.part(&mut level, 0, None) {
            match target.ok_or_else(|| value.borrow()) {
                Ok(target) => self.content(value, &Value(target), depth + 1),
                Err(Ok(guard)) => self.content(value, &guard.value(), depth + 1),
                Err(Err(error)) => self.visitor.absent(Absent::Refused(error), value),
            }
        }
        self.visitor.close(level, value);
    }

    #[inline(never)]
    fn leaf(&mut self, value: &Value<'_>) {
        if let Some(level) = self.visitor.open(Node::Leaf, value) {
            self.visitor.close(level, value);
        }
    }

    /// Walks all of a value with a cursor. The functions above still tell the visitor of each value,
    /// and leave its parts to this loop.
    #[cold]
    fn on_heap(&mut self, root: &Value<'_>, depth: usize) {
        let checkpoint = self.ancestors.checkpoint();
        let mut cursor = Cursor::resume(*root, self.ancestors.take(), depth);
        self.is_on_heap = true;
        while self.step(&mut cursor) {}
        (self.ancestors, self.is_on_heap) = (cursor.ancestors.take(), false);
        self.ancestors.restore(checkpoint);
    }

    fn step(&mut self, cursor: &mut Cursor<'_, V::Level>) -> bool {
        self.visit_unless(cursor.cycle.take(), &cursor.value(), cursor.depth());
        match self.waiting.take() {
            Some(Waiting::Target) if cursor.follow() => return true,
            Some(Waiting::Parts(level)) => self.enter(cursor, level),
            _ => {}
        }
        self.advance(cursor)
    }

    fn enter(&mut self, cursor: &mut Cursor<'_, V::Level>, level: V::Level) {
        let is_map =
            matches!(cursor.value().kind(), Kind::Map | Kind::Set) && cursor.value().can_addr();
        match cursor.try_enter(level) {
            Ok(()) if is_map => cursor.choose(|map| self.visitor.choose(map)),
            Ok(()) => {}
            Err((error, level)) => self.refused(error, level, &cursor.value()),
        }
    }

    fn refused(&mut self, error: Error, mut level: V::Level, value: &Value<'_>) {
        if self.visitor.part(&mut level, 0, None) {
            self.visitor.absent(Absent::Refused(error), value);
        }
        self.visitor.close(level, value);
    }

    /// Moves to the next value that the visitor wants, closing each that has ended.
    fn advance(&mut self, cursor: &mut Cursor<'_, V::Level>) -> bool {
        loop {
            if cursor.advance()
                && let Some((index, field)) = cursor.position()
                && let Some(level) = cursor.state()
                && self.visitor.part(level, index, field)
            {
                return true;
            }
            let Some(level) = cursor.leave() else { return false };
            self.visitor.close(level, &cursor.value());
        }
    }
}
