//! Walks a value and checks that a foreign `Debug`'s text is what `derive(Debug)` would write.
//!
//! [`Matcher`] works like a printer, except that it compares each piece of text with
//! [`ForeignText`] instead of writing it. A mismatch is blamed on the *owner*, which is the
//! innermost enclosing type that has its own `Debug`.

use core::fmt::{self, Write};

use reflect_core::__printers::{PrintedType as _, PrintedValue as _, ShortText};
use reflect_core::{
    Absent, ErrorKind, Field, Kind, Node, PointerKind, Record, Scalar, Style, Type, Value, Visitor,
};

use super::cells::OurReading;
use super::doubts::{Doubts, Suspects};
use super::policy::{is_any, is_shared_cell};
use super::text::{ForeignText, Want};
use super::{Budget, Outcome, marker, write_debug};
use crate::debug::{push_scalar, with_std_type};
use crate::sink::Text;

/// Text counts against the budget only when it is nested under at least this many shared pointers.
/// Nested sharing can make the text of a small value exponentially long.
const DEEPLY_SHARED: u32 = 4;

pub(super) struct Matcher<'m> {
    pub theirs: &'m mut ForeignText,
    suspects: &'m Suspects,
    doubts: Doubts,
    root: &'static Type,
    is_at_root: bool,
    pub budget: Budget,
    deeply_shared_bytes: usize,
    within: Within,
    /// The owner whose text has just ended. It is blamed if the very next bytes differ, because its
    /// `Debug` may have written something extra at the end.
    ended: Option<&'static Type>,
}

#[derive(Clone, Copy)]
struct Within {
    /// The innermost type that has a `Debug` of its own.
    owner: &'static Type,
    shared_pointers: u32,
}

pub(super) struct Level {
    within: Within,
    closer: &'static str,
    parts: Parts,
    skips: Skips,
    /// When only a prefix is checked, the length of `Prefix::begun` once this value was opened.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Parts {
    Bare,
    Named,
    KeysAndValues,
}

/// How a record's `#[reflect(skip)]` fields appear in the text.
#[derive(Clone, Copy, PartialEq)]
enum Skips {
    Nothing,
    /// This crate's derived `Debug` writes a final `..` in their place.
    AsDots,
    /// A foreign `Debug` may show them. For a tuple, the number is the position of the next field.
    Shown(usize),
}

impl<'m> Matcher<'m> {
    /// Creates a matcher. It does not enter a value whose type is in `doubts`, but expects the text
    /// that the value's own `Debug` writes.
    pub fn new(
        theirs: &'m mut ForeignText,
        root: &'static Type,
        suspects: &'m Suspects,
        doubts: Doubts,
        budget: Budget,
    ) -> Matcher<'m> {
        let within = Within { owner: root, shared_pointers: 0 };
        Matcher {
            theirs,
            suspects,
            doubts,
            root,
            is_at_root: true,
            budget,
            deeply_shared_bytes: 0,
            within,
            ended: None,
        }
    }

    fn expect(&mut self, want: Want<'_>) {
        self.theirs.expect(want, self.within.owner);
    }

    fn blame(&mut self, ty: &'static Type) {
        self.theirs.culprit.get_or_insert(ty);
    }

    /// Restores the state of `level` after one of its parts has been matched.
    #[inline]
    fn resume(&mut self, level: &Level) {
        self.theirs.end(level.depth);
        let part = core::mem::replace(&mut self.within, level.within).owner;
        if !core::ptr::eq(part, level.within.owner) && part != self.root {
            self.ended.get_or_insert(part);
        }
    }

    fn level(&mut self, opener: &str, parts: Parts, closer: &'static str) -> Option<Level> {
        self.push(opener);
        let depth = self.theirs.prefix.as_ref().map_or(0, |prefix| prefix.begun.len());
        Some(Level { within: self.within, closer, parts, skips: Skips::Nothing, depth })
    }

    fn record(&mut self, record: Record, value: &Value<'_>) -> Option<Level> {
        let (len, name) = (record.num_field(), record.name());
        if value.ty().is_transparent() {
            return self.level("", Parts::Bare, "");
        }
        let skips = match record.has_skipped_fields() {
            true if value.has_own_debug() => Skips::Shown(0),
            true => Skips::AsDots,
            false => Skips::Nothing,
        };
        self.push(name);
        let level = match record.style() {
            _ if len == 0 && skips == Skips::Nothing && !name.is_empty() => None,
            Style::Named => self.level(" { ", Parts::Named, " }"),
            _ => self.level("(", Parts::Bare, if len == 1 && name.is_empty() { ",)" } else { ")" }),
        };
        level.map(|level| Level { skips, ..level })
    }

    #[inline(never)]
    fn guarded(&mut self, value: &Value<'_>) -> Option<Level> {
        let ty = value.ty();
        match ty.cell_kind() {
            _ if !value.can_addr() => return self.level("", Parts::Bare, ""),
            None => self.push("(Weak)"),
            // A shared cell with its own `Debug` cannot be checked, because the text may differ
            // from one call to the next.
            Some(_) if is_shared_cell(ty) && value.has_own_debug() => self.blame(ty),
            Some(_) if is_shared_cell(ty) => match self.theirs.is_complete || !is_held(value) {
                true => self.expect(Want::Cell(OurReading::of(value))),
                false => self.expect(Want::Held),
            },
            Some(_) => {
                self.push(ty.name());
                return self.level(" { value: ", Parts::Bare, " }");
            }
        }
        None
    }

    /// Whether the value's own `Debug` starts with the value's name, but the text being checked
    /// does not. In that case the parent's `Debug` hid the value, so the parent is to blame.
    fn is_hidden_by_parent(&self, value: &Value<'_>) -> bool {
        let name = value.record().map_or("", Record::name);
        self.theirs.contradicts(name) && {
            let mut starts_with = StartsWith(name);
            write_debug(*value, &mut starts_with, Budget::ANY_LENGTH);
            starts_with.0.is_empty()
        }
    }

    /// Handles a value that has its own `Debug`. For a leaf, a trusted type or a doubted type, this
    /// expects that impl's text and returns true. Otherwise it returns false, and the walk
    /// continues into the value.
    #[inline(never)]
    fn by_own_debug(&mut self, value: &Value<'_>, is_root: bool) -> bool {
        let ty = value.ty();
        let is_whole =
            matches!(ty.kind(), Kind::Opaque | Kind::RawPointer | Kind::Func | Kind::Chan)
                || ty.has_trusted_debug()
                || ty.is_formatted()
                || (!is_root && self.suspects.is_among(ty, self.doubts));
        if !is_whole {
            if is_root || !self.is_hidden_by_parent(value) {
                self.within.owner = ty;
            }
        } else if let budget = self.budget
            && write_debug(*value, self, budget) != Outcome::Whole
        {
            self.blame(self.within.owner);
        }
        is_whole
    }
}

impl Visitor for Matcher<'_> {
    type Level = Level;

    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        self.theirs.begin(value);
        if !push_scalar(self, scalar) {
            with_std_type(*value, &mut |leaf| _ = write!(self, "{leaf:?}"));
        }
    }

    #[inline]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        let is_root = core::mem::take(&mut self.is_at_root);
        self.theirs.begin(value);
        if value.ty().pointer_kind() == Some(PointerKind::Shared) {
            self.within.shared_pointers = self.within.shared_pointers.saturating_add(1);
        }
        if value.has_own_debug() {
            return self.by_own_debug(value, is_root);
        }
        let is_any = is_any(value.ty());
        if is_any {
            self.push("Any { .. }");
        }
        is_any
    }

    #[inline]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Level> {
        match node {
            Node::Record(record) => self.record(record, value),
            Node::Option(true) => self.level("Some(", Parts::Bare, ")"),
            Node::Option(false) => self.level("None", Parts::Bare, ""),
            Node::List(_) => self.level("[", Parts::Bare, "]"),
            Node::Set(_) => self.level("{", Parts::Bare, "}"),
            Node::Map(_) => self.level("{", Parts::KeysAndValues, "}"),
            Node::Guarded => self.guarded(value),
            _ => None,
        }
    }

    #[inline]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        self.resume(level);
        if index > 0 {
            self.push(if level.parts == Parts::KeysAndValues && index % 2 == 1 {
                ": "
            } else {
                ", "
            });
        }
        let name = field.map_or("", Field::name);
        match &mut level.skips {
            Skips::Shown(_) if level.parts == Parts::Named => self.expect(Want::Field(name)),
            Skips::Shown(passed) => {
                let position = name.parse().unwrap_or(*passed);
                (*passed..position).for_each(|_| self.expect(Want::Skipped));
                *passed = position + 1;
            }
            _ => {}
        }
        if level.parts == Parts::Named {
            self.push(name);
            self.push(": ");
        }
        self.theirs.culprit.is_none()
    }

    #[inline]
    fn close(&mut self, level: Level, value: &Value<'_>) {
        self.resume(&level);
        match level.skips {
            Skips::Nothing => {}
            Skips::AsDots if value.record().is_some_and(|record| record.num_field() == 0) => {
                self.push("..")
            }
            Skips::AsDots => self.push(", .."),
            Skips::Shown(_) => self.expect(Want::Rest),
        }
        self.push(level.closer);
    }

    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        self.push(marker(why, value));
    }
}

impl Text for Matcher<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.theirs.expect_text(text, self.ended.take().unwrap_or(self.within.owner));
        if self.within.shared_pointers >= DEEPLY_SHARED {
            self.deeply_shared_bytes += text.len();
            if !self.budget.allows(self.deeply_shared_bytes) {
                self.blame(self.root);
            }
        }
    }

    #[inline]
    fn push_short(&mut self, text: ShortText) {
        self.push(text.as_str());
    }
}

impl Write for Matcher<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        if self.theirs.culprit.is_none() { Ok(()) } else { Err(fmt::Error) }
    }
}

fn is_held(cell: &Value<'_>) -> bool {
    cell.borrow().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

/// A writer that checks whether a text starts with a given prefix. It holds the part of the prefix
/// not yet seen, and returns an error to stop the `Debug` as soon as the answer is known.
struct StartsWith<'a>(&'a str);

impl Write for StartsWith<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = if text.starts_with(self.0) {
            ""
        } else {
            self.0.strip_prefix(text).ok_or(fmt::Error)?
        };
        if self.0.is_empty() { Err(fmt::Error) } else { Ok(()) }
    }
}
