//! The walk over one value, with its stack on the heap. It makes the same calls to the visitor as
//! the recursive walk in `single.rs`.

use super::single::{report_cycle, visit_without_opening};
use super::{Absent, Cursor, Node, Visitor};
use crate::value::{Value, View};

fn node(value: Value<'_>) -> Node {
    match (value.view(), value.record()) {
        _ if !value.can_addr() => Node::Guarded,
        (_, Some(record)) => Node::Record(record),
        (View::Option(payload), _) => Node::Option(payload.is_some()),
        (View::List(elements), _) => Node::List(elements.len()),
        (View::Map(entries), _) => Node::Map(entries.len()),
        (View::Set(entries), _) => Node::Set(entries.len()),
        (View::Pointer(_), _) => Node::Pointer,
        (View::Guarded, _) => Node::Guarded,
        _ => Node::Leaf,
    }
}

impl<S> Cursor<'_, S> {
    /// Takes one step of a [walk](Value::walk): passes the value under the cursor to `visitor`, and
    /// moves to the next value. Returns false when the walk has ended.
    #[inline(never)]
    pub fn visit<V: Visitor<Level = S>>(&mut self, visitor: &mut V) -> bool {
        let cycle = self.cycle.take();
        if !report_cycle(visitor, cycle, &self.value())
            && !visit_without_opening(visitor, &self.value())
        {
            match node(self.value()) {
                Node::Pointer if !V::OPENS_POINTERS && self.follow() => return true,
                node => self.open(node, visitor),
            }
        }
        self.next_wanted(visitor)
    }

    fn open<V: Visitor<Level = S>>(&mut self, node: Node, visitor: &mut V) {
        let Some(level) = visitor.open(node, &self.value()) else { return };
        if let Node::Leaf = node {
            return visitor.close(level, &self.value());
        }
        match (self.try_enter(&"borrow", level), node) {
            (Ok(()), Node::Map(_) | Node::Set(_)) => self.choose(|map| visitor.choose(map)),
            (Ok(()), _) => {}
            (Err((error, mut level)), _) => {
                if visitor.part(&mut level, 0, None) {
                    visitor.absent(Absent::Refused(error), &self.value());
                }
                visitor.close(level, &self.value());
            }
        }
    }

    /// Moves to the next value that the visitor wants, and closes each parent that has no parts
    /// left.
    fn next_wanted<V: Visitor<Level = S>>(&mut self, visitor: &mut V) -> bool {
        loop {
            if self.advance()
                && let Some((index, field)) = self.position()
                && let Some(level) = self.state()
                && visitor.part(level, index, field)
            {
                return true;
            }
            let Some(level) = self.leave() else { return false };
            visitor.close(level, &self.value());
        }
    }
}
