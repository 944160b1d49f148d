//! The punctuation of std's `Debug` builders.

use core::fmt::{self, Debug, Formatter, Write};

use reflect_core::{
    Absent, CellKind, Field, Kind, Node, PointerKind, Record, Scalar, Style, TextBuffer, Value,
    Visitor,
};

use super::flags::{Indented, has_flags, with_flags_of};
use super::scalar::{push_scalar, with_std_type};
use crate::foreign::calls::Running;
use crate::foreign::{Budget, CUT, Outcome, fenced, hides_content, marker};
use crate::sink::{Text, short};

/// How a printer treats the foreign `Debug`s that it meets.
#[derive(Clone, Copy)]
pub(crate) struct Foreign {
    pub calls: Calls,
    /// Whether one that runs away is stopped.
    pub is_fenced: bool,
    /// Whether a `dyn Any` shows as its own `Debug` shows it, so that the texts can be compared.
    pub imitates_any: bool,
}

/// Whose own `Debug` is called.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calls {
    All,
    /// For a root that has one.
    AllButRoot,
    /// Only that of a type whose table has no parts.
    Opaque,
}

#[inline]
pub(crate) fn print(root: &Value<'_>, foreign: Foreign, f: &mut Formatter<'_>) -> fmt::Result {
    if f.alternate() {
        print_as::<true>(root, foreign, f)
    } else {
        print_as::<false>(root, foreign, f)
    }
}

fn print_as<const ALTERNATE: bool>(
    root: &Value<'_>,
    foreign: Foreign,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let (mut room, has_flags) = (TextBuffer::<Formatter<'_>>::ROOM, has_flags(f));
    let out = TextBuffer::new(&mut room, f);
    let mut printer =
        DebugPrinter::<ALTERNATE> { out, root, foreign, has_flags, depth: 0, mutexes: 0 };
    root.walk(&mut printer);
    printer.out.flush()
}

struct DebugPrinter<'p, 'f, const ALTERNATE: bool> {
    out: TextBuffer<'p, Formatter<'f>>,
    root: &'p Value<'p>,
    foreign: Foreign,
    has_flags: bool,
    /// Levels of indentation.
    depth: usize,
    /// How many are entered.
    mutexes: usize,
}

/// What ends a value. It has at least one part, or it would not have been opened.
#[derive(Clone, Copy)]
enum Level {
    Struct,
    /// One with a skipped field.
    PartialStruct,
    Tuple,
    PartialTuple,
    /// A tuple of one, with no name.
    Single,
    List,
    Set,
    Map,
    /// A struct whose one part is named `value`.
    Cell,
    /// A struct whose one part is named `data`, followed by whether it is poisoned.
    Lock,
    /// No punctuation.
    Transparent,
}

impl<const ALTERNATE: bool> DebugPrinter<'_, '_, ALTERNATE> {
    /// Pushes the indentation of a line that has just begun.
    #[inline]
    fn indent(&mut self) {
        self.out.push_spaces(self.depth * 4);
    }

    /// Follows an opening bracket.
    #[inline(always)]
    fn begin(&mut self, level: Level) -> Option<Level> {
        if ALTERNATE {
            self.depth += 1;
            self.out.push_short(short!("\n"));
            self.indent();
        }
        Some(level)
    }

    #[inline(always)]
    fn begin_struct(&mut self, level: Level) -> Option<Level> {
        self.out.push_short(if ALTERNATE { short!(" {") } else { short!(" { ") });
        self.begin(level)
    }

    #[inline(always)]
    fn separate(&mut self) {
        self.out.push_short(if ALTERNATE { short!(",\n") } else { short!(", ") });
        if ALTERNATE {
            self.indent();
        }
    }

    /// Gives a leaf the caller's flags, and indents its lines as std's builders would.
    #[inline(never)]
    fn leaf(&mut self, leaf: &dyn Debug) {
        let depth = self.depth;
        self.out.bypass(|f| match ALTERNATE && depth > 0 {
            true => with_flags_of(f, leaf, |out, write| Indented::write(out, depth, write)),
            false => leaf.fmt(f),
        });
    }

    #[inline(never)]
    fn flagged(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        with_std_type(scalar, value.kind(), &mut |leaf| self.leaf(leaf));
    }

    /// Returns whether the value's own `Debug` printed it.
    #[inline(never)]
    fn by_own_debug(&mut self, value: &Value<'_>) -> bool {
        let is_leaf =
            matches!(value.kind(), Kind::Opaque | Kind::RawPointer | Kind::Func | Kind::Chan);
        let is_called = is_leaf || self.foreign.calls == Calls::All;
        if self.foreign.calls == Calls::AllButRoot {
            self.foreign.calls = Calls::All;
        }
        let (Some(own), true) = (value.own_debug(), is_called) else { return false };
        if self.foreign.is_fenced {
            self.leaf(&Fenced(value, &own));
        } else {
            let _running = Running::new(value, (self.mutexes == 0).then_some(self.root));
            self.leaf(&own);
        }
        true
    }

    #[inline(always)]
    fn open_record(&mut self, record: Record) -> Option<Level> {
        let (name, len, skips) = (record.name(), record.num_field(), record.has_skipped_fields());
        self.out.push(name);
        if len == 0 {
            if skips || name.is_empty() {
                self.no_fields(record);
            }
            None
        } else if let Style::Named = record.style() {
            self.begin_struct(if skips { Level::PartialStruct } else { Level::Struct })
        } else {
            self.out.push_short(short!("("));
            let is_single = len == 1 && name.is_empty();
            self.begin(if skips {
                Level::PartialTuple
            } else if is_single {
                Level::Single
            } else {
                Level::Tuple
            })
        }
    }

    #[cold]
    fn no_fields(&mut self, record: Record) {
        match record.style() {
            _ if !record.has_skipped_fields() => self.leaf(&()),
            Style::Named => self.out.push(" { .. }"),
            _ => self.out.push("(..)"),
        }
    }

    #[inline(never)]
    fn open_guarded(&mut self, value: &Value<'_>) -> Option<Level> {
        let (ty, is_aligned) = (value.ty(), value.can_addr());
        let (level, label) = match ty.cell_kind().filter(|_| is_aligned) {
            None if is_aligned && ty.pointer_kind() == Some(PointerKind::Weak) => {
                self.out.push("(Weak)");
                return None;
            }
            Some(CellKind::Cell | CellKind::RefCell) => (Level::Cell, "value: "),
            Some(CellKind::Mutex | CellKind::RwLock) => (Level::Lock, "data: "),
            Some(CellKind::Once) => {
                _ = write!(self.out, "{}(", ty.name());
                return self.begin(Level::Tuple);
            }
            _ => return Some(Level::Transparent),
        };
        self.mutexes += usize::from(ty.cell_kind() == Some(CellKind::Mutex));
        self.out.push(ty.name());
        self.begin_struct(level);
        self.out.push(label);
        Some(level)
    }

    /// Ends a value with `..`.
    #[inline(never)]
    fn close_partial(&mut self, level: Level, value: &Value<'_>) {
        if let Level::Lock = level {
            self.mutexes -= usize::from(value.ty().cell_kind() == Some(CellKind::Mutex));
            self.separate();
            self.out.push("poisoned: ");
            self.leaf(&value.is_poisoned());
        }
        self.separate();
        self.out.push(if ALTERNATE { "..\n" } else { ".." });
        if ALTERNATE {
            self.depth -= 1;
            self.indent();
        }
        self.out.push(match level {
            Level::PartialTuple => ")",
            _ if ALTERNATE => "}",
            _ => " }",
        });
    }
}

impl<const ALTERNATE: bool> Visitor for DebugPrinter<'_, '_, ALTERNATE> {
    type Level = Level;

    const LOCKS_END_CYCLES: bool = true;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        if self.has_flags || !push_scalar(&mut self.out, scalar) {
            self.flagged(scalar, value);
        }
    }

    #[inline(always)]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        if value.has_own_debug() {
            return self.by_own_debug(value);
        }
        let is_any = self.foreign.imitates_any
            && value.kind() == Kind::Interface
            && hides_content(value.ty());
        if is_any {
            self.out.push("Any { .. }");
        }
        is_any
    }

    #[inline(always)]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Level> {
        let (opener, level) = match node {
            Node::Record(record) => return self.open_record(record),
            Node::Option(true) => (short!("Some("), Some(Level::Tuple)),
            Node::Option(false) => (short!("None"), None),
            Node::List(0) => (short!("[]"), None),
            Node::List(_) => (short!("["), Some(Level::List)),
            Node::Map(0) | Node::Set(0) => (short!("{}"), None),
            Node::Map(_) => (short!("{"), Some(Level::Map)),
            Node::Set(_) => (short!("{"), Some(Level::Set)),
            Node::Guarded => return self.open_guarded(value),
            _ => return None,
        };
        self.out.push_short(opener);
        match level {
            Some(level) => self.begin(level),
            None => None,
        }
    }

    #[inline(always)]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        if let (Level::Map, 1) = (*level, index % 2) {
            self.out.push_short(short!(": "));
        } else if index > 0 {
            self.separate();
        }
        if let (Level::Struct | Level::PartialStruct, Some(field)) = (*level, field) {
            self.out.push(field.name());
            self.out.push_short(short!(": "));
        }
        !self.out.has_failed()
    }

    #[inline(always)]
    fn close(&mut self, level: Level, value: &Value<'_>) {
        let closer = match level {
            Level::Struct | Level::Cell if !ALTERNATE => short!(" }"),
            Level::Single if !ALTERNATE => short!(",)"),
            Level::Tuple | Level::Single => short!(")"),
            Level::List => short!("]"),
            Level::Struct | Level::Cell | Level::Set | Level::Map => short!("}"),
            Level::PartialStruct | Level::PartialTuple | Level::Lock => {
                return self.close_partial(level, value);
            }
            Level::Transparent => return,
        };
        if ALTERNATE {
            self.depth -= 1;
            self.separate();
        }
        self.out.push_short(closer);
    }

    #[cold]
    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        match (why, value.ty().cell_kind()) {
            // std shows this one as a string.
            (Absent::Refused(_), Some(CellKind::Mutex)) if value.can_addr() => {
                self.leaf(&marker(why, value))
            }
            _ => self.out.push(marker(why, value)),
        }
    }
}

/// A foreign `Debug` that is stopped if it runs away.
struct Fenced<'a>(&'a Value<'a>, &'a dyn Debug);

impl Debug for Fenced<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        with_flags_of(f, self.1, |out, write| {
            match fenced(*self.0, out, Budget::ANY_LENGTH, write) {
                Outcome::Whole => Ok(()),
                Outcome::Cut => out.write_str(CUT),
                Outcome::Failed => Err(fmt::Error),
            }
        })
    }
}
