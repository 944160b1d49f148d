//! The recursive walk over one value. When its stack budget runs out, `heap.rs` takes over.
//!
//! This code must also be fast in unoptimised builds, so its loops avoid iterator adapters and its
//! stack frames are kept small.

use super::ancestors::{Ancestors, Cycle};
use super::{Absent, Cursor, Node, StackBase, Visitor};
use crate::ptr::EMPTY_WINDOW;
use crate::table::{Kind, PointerKind, Shape, Type, flags, marks};
use crate::value::Value;

impl Value<'_> {
    /// Calls `visitor` for this value and for everything that it contains, parents first.
    ///
    /// The walk follows pointers, borrows cells and locks without blocking, and reports cycles. It
    /// handles any depth of nesting on a small stack. See [`Visitor`] for an example.
    #[inline(always)]
    pub fn walk<V: Visitor>(&self, visitor: &mut V) {
        Walk { ancestors: Ancestors::new(&self.0), base: StackBase::here() }
            .visit(visitor, self, 0);
    }
}

/// The marks (a handle's flag bits) that need extra checks before a value is passed to a visitor.
const SPECIAL: u16 = marks::UNALIGNED | marks::REDACTED | marks::FORMATTED;

/// The state of a recursive walk. In its methods, `depth` is the number of values that the visitor
/// has opened and not yet closed.
struct Walk {
    ancestors: Ancestors,
    base: StackBase,
}

/// Whether the type is a scalar, a string or a slice of those, and so cannot be part of a cycle.
#[inline(always)]
fn cannot_form_cycle(ty: &Type) -> bool {
    ty.kind().is_basic()
        || matches!(ty.shape, Shape::Slice { .. })
            && ty.elem_type().is_some_and(|elem| elem.kind().is_basic())
}

/// Handles a value whose parts are not visited: a hidden value, a scalar, or a value that the
/// visitor takes over. Returns false for any other value, which the caller must then open.
#[cold]
pub(super) fn visit_without_opening<V: Visitor>(visitor: &mut V, value: &Value<'_>) -> bool {
    let (ty, is_aligned) = (value.ty(), !value.0.is_unaligned());
    if !V::SEES_REDACTED && value.is_marked_redact() {
        visitor.absent(Absent::Redacted, value);
    } else if (!V::SEES_REDACTED && ty.has(flags::WITHOUT_DEBUG))
        || (V::SHOWS_FORMATS && value.is_masked() && !ty.is_formatted())
    {
        visitor.absent(Absent::Hidden, value);
    } else if let Some(scalar) = value.0.scalar()
        && (!ty.is_formatted() || is_aligned)
    {
        if !(ty.is_formatted() && visitor.takes_over(value)) {
            visitor.scalar(scalar, value);
        }
    } else {
        return is_aligned && visitor.takes_over(value);
    }
    true
}

/// Reports `cycle` to the visitor and returns true. Returns false if there is no cycle, or if the
/// visitor wants to follow the cycle until it reaches a held lock.
#[inline(always)]
pub(super) fn report_cycle<V: Visitor>(
    visitor: &mut V,
    cycle: Option<Cycle>,
    value: &Value<'_>,
) -> bool {
    match cycle {
        Some(cycle) if !(V::LOCKS_END_CYCLES && cycle.crosses_lock) => {
            visitor.absent(Absent::Cycle(cycle), value);
            true
        }
        _ => false,
    }
}

impl Walk {
    #[inline(always)]
    fn visit<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        if !self.scalar(visitor, value) {
            self.composite(visitor, value, depth);
        }
    }

    /// Visits `value` and returns true if it is a scalar or a string that needs no extra checks.
    #[inline(always)]
    fn scalar<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>) -> bool {
        let special = if V::SEES_REDACTED { SPECIAL & !marks::REDACTED } else { SPECIAL };
        let is_plain = value.0.ty().kind().is_basic() && !value.0.has(special);
        if is_plain && let Some(scalar) = value.0.scalar() {
            visitor.scalar(scalar, value);
        }
        is_plain
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn composite<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        if value.0.has(SPECIAL)
            || value.0.ty().has(flags::WITHOUT_DEBUG)
            || self.base.is_exhausted()
        {
            self.slow_path(visitor, value, depth);
        } else if !visitor.takes_over(value) {
            self.open(visitor, value, depth);
        }
    }

    /// The slow path, for an exhausted stack budget or a value that needs extra checks.
    #[cold]
    #[inline(never)]
    fn slow_path<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        if self.base.is_exhausted() {
            let checkpoint = self.ancestors.checkpoint();
            let mut cursor = Cursor::resume(*value, self.ancestors.take(), depth);
            while cursor.visit(visitor) {}
            self.ancestors = cursor.ancestors.take();
            self.ancestors.restore(checkpoint);
        } else if visit_without_opening(visitor, value) {
        } else if value.0.is_unaligned() {
            self.guarded(visitor, value, depth);
        } else {
            self.open(visitor, value, depth);
        }
    }

    #[inline(always)]
    fn open<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        // A chain of `if`s is faster here than the jump table that a `match` compiles to.
        let ty = value.0.ty();
        if let Shape::Enum(_) = ty.shape {
            self.variant(visitor, value, depth);
        } else if let Shape::Record(_) = ty.shape {
            self.structure(visitor, value, depth);
        } else if let Kind::Option = ty.kind {
            self.option(visitor, value, depth);
        } else if let Kind::Slice | Kind::Array = ty.kind {
            self.list(visitor, value, depth);
        } else {
            self.other(visitor, value, depth);
        }
    }

    #[inline(never)]
    fn other<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        match &value.0.ty().shape {
            Shape::Pointer(pointer)
                if !(V::OPENS_POINTERS || matches!(pointer.kind, PointerKind::Weak)) =>
            {
                self.pointer(visitor, value, pointer.kind, depth)
            }
            Shape::Map(_) => self.map(visitor, value, depth),
            Shape::Pointer(_) | Shape::Cell(_) => self.guarded(visitor, value, depth),
            _ => self.leaf(visitor, value),
        }
    }

    /// Visits a struct or a tuple. Structs and enum variants locate their fields differently, so
    /// this function and `variant` each inline their own specialised copy of `record`.
    #[inline(never)]
    fn structure<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        if let Shape::Record(_) = value.0.ty().shape {
            self.record(visitor, value, depth);
        }
    }

    #[inline(never)]
    fn variant<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        if let Shape::Enum(_) = value.0.ty().shape {
            self.record(visitor, value, depth);
        }
    }

    #[inline(always)]
    fn record<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        let mut window = EMPTY_WINDOW;
        let Some(fields) = &mut value.0.borrow_fields(&mut window) else { return };
        let (record, mut index) = (fields.record(), 0);
        let Some(mut level) = visitor.open(Node::Record(record), value) else {
            return;
        };
        while let field @ Some(_) = fields.declared(index)
            && visitor.part(&mut level, index, field)
        {
            let part = Value(fields.at(index));
            if cfg!(debug_assertions) {
                self.visit(visitor, &part, depth + 1);
            } else if !self.scalar(visitor, &{ part }) {
                // Borrowing a copy of `part` lets the optimiser keep a scalar's handle in
                // registers. Unoptimised builds avoid the copies, because each would be a call.
                self.composite(visitor, &{ part }, depth + 1);
            }
            index += 1;
        }
        visitor.close(level, value);
    }

    #[inline(never)]
    fn option<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        let payload = value.0.payload();
        let Some(mut level) = visitor.open(Node::Option(payload.is_some()), value) else {
            return;
        };
        if let Some(payload) = payload
            && visitor.part(&mut level, 0, None)
        {
            self.visit(visitor, &Value(payload), depth + 1);
        }
        visitor.close(level, value);
    }

    #[inline(never)]
    fn list<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        let (Some(elements), mut index) = (&mut value.0.open_list(), 0) else { return };
        let Some(mut level) = visitor.open(Node::List(elements.len()), value) else {
            return;
        };
        while let Some(element) = elements.next()
            && visitor.part(&mut level, index, None)
        {
            self.visit(visitor, &Value(element), depth + 1);
            index += 1;
        }
        visitor.close(level, value);
    }

    #[inline]
    fn pointer<V: Visitor>(
        &mut self,
        visitor: &mut V,
        value: &Value<'_>,
        kind: PointerKind,
        depth: usize,
    ) {
        let Some(target) = value.0.follow() else { return };
        if self.scalar(visitor, &Value(target)) {
        } else if matches!(kind, PointerKind::Unique) || cannot_form_cycle(target.ty()) {
            self.composite(visitor, &Value(target), depth);
        } else {
            self.content(visitor, value, &Value(target), depth);
        }
    }

    /// Visits the target of a pointer or the content of a cell, and checks it for a cycle.
    #[inline(never)]
    fn content<V: Visitor>(
        &mut self,
        visitor: &mut V,
        parent: &Value<'_>,
        part: &Value<'_>,
        depth: usize,
    ) {
        let checkpoint = self.ancestors.checkpoint();
        let cycle = self.ancestors.step(parent.ty(), &part.0, depth);
        self.visit_unless(visitor, cycle, part, depth);
        self.ancestors.restore(checkpoint);
    }

    #[inline(never)]
    fn visit_unless<V: Visitor>(
        &mut self,
        visitor: &mut V,
        cycle: Option<Cycle>,
        value: &Value<'_>,
        depth: usize,
    ) {
        if !report_cycle(visitor, cycle, value) {
            self.visit(visitor, value, depth);
        }
    }

    #[inline(never)]
    fn map<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        let (Ok(map), is_set) = (value.0.map(&"walk"), value.kind() == Kind::Set) else { return };
        let node = if is_set { Node::Set(map.len()) } else { Node::Map(map.len()) };
        let Some(mut level) = visitor.open(node, value) else { return };
        let (chosen, mut index) = (visitor.choose(*value), 0);
        let mut visit = |part: &Value<'_>| {
            index += 1;
            visitor.part(&mut level, index - 1, None) && {
                self.visit_unless(visitor, None, part, depth + 1);
                true
            }
        };
        _ = match chosen {
            Some(chosen) => chosen.iter().all(visit),
            None => map
                .entries()
                .all(|(key, value)| visit(&Value(key)) && (is_set || visit(&Value(value)))),
        };
        visitor.close(level, value);
    }

    /// Visits a value whose content needs a guard: a cell, a lock, a `Weak` or a misaligned field.
    /// Other pointers also come here if the visitor sets `OPENS_POINTERS`.
    #[inline(never)]
    fn guarded<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>, depth: usize) {
        let target = value.0.follow();
        let node = if target.is_some() { Node::Pointer } else { Node::Guarded };
        let Some(mut level) = visitor.open(node, value) else { return };
        if visitor.part(&mut level, 0, None) {
            match target.ok_or_else(|| value.borrow()) {
                Ok(target) => self.content(visitor, value, &Value(target), depth + 1),
                Err(Ok(guard)) => self.content(visitor, value, &guard.value(), depth + 1),
                Err(Err(error)) => visitor.absent(Absent::Refused(error), value),
            }
        }
        visitor.close(level, value);
    }

    #[inline(never)]
    fn leaf<V: Visitor>(&mut self, visitor: &mut V, value: &Value<'_>) {
        if let Some(level) = visitor.open(Node::Leaf, value) {
            visitor.close(level, value);
        }
    }
}
