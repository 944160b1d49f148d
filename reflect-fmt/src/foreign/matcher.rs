//! Reads the text of a foreign `Debug` along a value, expecting what `derive(Debug)` would write.

use core::fmt::{self, Write};

use reflect_core::__printers::{PrintedType as _, PrintedValue as _, ShortText};
use reflect_core::{
    Absent, ErrorKind, Field, Kind, Node, PointerKind, Record, Scalar, Style, Type, Value, Visitor,
};

use super::cells::Ours;
use super::doubts::{Doubts, Suspects};
use super::policy::{is_any, is_shared_cell};
use super::text::{ForeignText, Want};
use super::{Budget, Outcome, marker, write_debug};
use crate::debug::{push_scalar, with_std_type};
use crate::sink::Text;

/// Shared targets that share targets in turn can make a small value's text endless. So the text
/// under this many shared pointers counts against the budget, and no other does.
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
    /// A type that has just ended. If the next bytes differ, its text may be the longer for it.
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
    /// How many values have begun up to this one, if only a prefix is checked.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Parts {
    Bare,
    Named,
    KeysAndValues,
}

#[derive(Clone, Copy, PartialEq)]
enum Skips {
    Nothing,
    /// Our `Debug` ends with `..`.
    AsDots,
    /// Any other may show the skipped fields. This many fields of a tuple have gone by.
    Shown(usize),
}

impl<'m> Matcher<'m> {
    /// A value of a type among `doubts` is expected as its own `Debug` writes it, and is not entered.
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

    /// Comes back from a part.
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
            // What it shows of its content could differ from one call to the next.
            Some(_) if is_shared_cell(ty) && value.has_own_debug() => self.blame(ty),
            Some(_) if is_shared_cell(ty) => match self.theirs.is_complete || !is_held(value) {
                true => self.expect(Want::Cell(Ours::of(value))),
                false => self.expect(Want::Held),
            },
            Some(_) => {
                self.push(ty.name());
                return self.level(" { value: ", Parts::Bare, " }");
            }
        }
        None
    }

    /// Whether its own `Debug` would start with its name, and the text here does not. Then it is the
    /// parent that hides it.
    fn is_left_out(&self, value: &Value<'_>) -> bool {
        let name = value.record().map_or("", Record::name);
        self.theirs.contradicts(name) && {
            let mut missing = Missing(name);
            write_debug(*value, &mut missing, Budget::ANY_LENGTH);
            missing.0.is_empty()
        }
    }

    /// Returns whether the value was expected as its own `Debug` writes it.
    #[inline(never)]
    fn by_own_debug(&mut self, value: &Value<'_>, is_root: bool) -> bool {
        let ty = value.ty();
        let is_whole =
            matches!(ty.kind(), Kind::Opaque | Kind::RawPointer | Kind::Func | Kind::Chan)
                || ty.has_trusted_debug()
                || ty.is_formatted()
                || (!is_root && self.suspects.is_among(ty, self.doubts));
        if !is_whole {
            if is_root || !self.is_left_out(value) {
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

/// What is yet to be written of a text's start. It stops the writer as soon as that is settled.
struct Missing<'a>(&'a str);

impl Write for Missing<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = if text.starts_with(self.0) {
            ""
        } else {
            self.0.strip_prefix(text).ok_or(fmt::Error)?
        };
        if self.0.is_empty() { Err(fmt::Error) } else { Ok(()) }
    }
}
