//! The visitor that reproduces the output of std's `Debug` builders, such as `debug_struct`.
//!
//! A *foreign* `Debug` is a type's own impl, as opposed to the one that this crate derives.

use core::fmt::{self, Debug, Formatter, Write};

use reflect_core::__printers::{PrintedType as _, PrintedValue as _, ShortText, TextBuffer};
use reflect_core::{
    Absent, CellKind, Field, Node, PointerKind, Record, Scalar, Style, Value, View, Visitor,
};

use super::flags::{Flags, Indented, has_flags};
use super::scalar::{push_scalar, with_std_type};
use crate::foreign::calls::Running;
use crate::foreign::{Budget, CUT, Outcome, fenced, marker};
use crate::sink::{IS_OPTIMISED, Text, short};

/// How a printer treats the foreign `Debug`s that it meets.
#[derive(Clone, Copy)]
pub(crate) struct Foreign {
    /// Whether to print the root value's fields instead of calling its own `Debug`.
    pub by_fields: bool,
    /// Whether to stop an impl that recurses too deeply; see [`fenced`].
    pub is_fenced: bool,
}

#[inline(always)]
pub(crate) fn print(root: &Value<'_>, foreign: Foreign, f: &mut Formatter<'_>) -> fmt::Result {
    match f.alternate() || has_flags(f) {
        true => print_as::<false>(root, foreign, Some(&Flags::of(f)), f),
        false => print_as::<true>(root, foreign, None, f),
    }
}

fn print_as<const PLAIN: bool>(
    root: &Value<'_>,
    foreign: Foreign,
    flags: Option<&Flags>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let (mut storage, alternate) = (TextBuffer::<Formatter<'_>>::ROOM, !PLAIN && f.alternate());
    let out = TextBuffer::new(&mut storage, f);
    let mut printer =
        DebugPrinter::<PLAIN> { out, root, foreign, flags, alternate, indentation: 0, mutexes: 0 };
    root.walk(&mut printer);
    printer.out.flush()
}

/// `PLAIN` is true for `{:?}` without flags, so that the common case compiles to faster code.
struct DebugPrinter<'p, 'f, const PLAIN: bool> {
    out: TextBuffer<'p, Formatter<'f>>,
    root: &'p Value<'p>,
    foreign: Foreign,
    flags: Option<&'p Flags>,
    alternate: bool,
    indentation: usize,
    /// The number of `Mutex`es that the printer is currently inside.
    mutexes: usize,
}

/// The state of an open value, which has at least one part.
#[derive(Clone, Copy)]
struct Level {
    /// The closing text in the single-line format.
    closer: ShortText,
    is_named: bool,
    is_map: bool,
    /// Whether the value is a lock or has a skipped field, and so may end with `..`.
    has_more: bool,
}

impl Level {
    /// The level of a value that prints its only part without any punctuation.
    const UNMARKED: Level = Level::bare(short!(""));

    #[inline(always)]
    const fn bare(closer: ShortText) -> Level {
        Level { closer, is_named: false, is_map: false, has_more: false }
    }
}

const INDENT: usize = 4;

impl<const PLAIN: bool> DebugPrinter<'_, '_, PLAIN> {
    #[inline(always)]
    fn begin(&mut self, opener: ShortText, level: Level) -> Option<Level> {
        self.out.push_short(opener);
        self.indent(level)
    }

    /// Under `{:#?}`, starts an indented line after an opening bracket.
    #[inline(always)]
    fn indent(&mut self, level: Level) -> Option<Level> {
        if !PLAIN && self.alternate {
            self.indentation += INDENT;
            self.new_line(short!("\n"));
        }
        Some(level)
    }

    #[inline]
    fn new_line(&mut self, ending: ShortText) {
        self.out.push_short(ending);
        self.out.push_spaces(self.indentation);
    }

    fn separate(&mut self) {
        if self.alternate { self.new_line(short!(",\n")) } else { self.out.push(", ") }
    }

    /// Calls `leaf`'s `Debug` with the caller's flags, and indents its lines as std's builders do.
    #[inline(never)]
    fn leaf(&mut self, leaf: &dyn Debug) {
        match self.flags {
            Some(flags) if self.indentation > 0 => {
                if flags.write(leaf, &mut Indented(&mut self.out, self.indentation)).is_err() {
                    self.out.fail();
                }
            }
            _ => self.out.bypass(|f| leaf.fmt(f)),
        }
    }

    #[inline(never)]
    fn by_std(&mut self, value: Value<'_>) {
        with_std_type(value, &mut |leaf| self.leaf(leaf));
    }

    /// Returns whether the value's own `Debug` printed it.
    #[inline(never)]
    fn by_own_debug(&mut self, value: &Value<'_>) -> bool {
        if core::mem::take(&mut self.foreign.by_fields) && !matches!(value.view(), View::Opaque) {
            return false;
        }
        let Some(own) = &value.own_debug() else { return false };
        if self.foreign.is_fenced {
            self.leaf(&Fenced(value, own));
            return true;
        }
        let running = Running::new(value, if self.mutexes == 0 { Some(self.root) } else { None });
        // The impl's many small writes are faster through the buffer. Only the outermost call is
        // buffered, because nested buffers would copy the text once per level.
        if !(PLAIN && IS_OPTIMISED && running.depth == 0) {
            self.leaf(own);
        } else if write!(self.out, "{own:?}").is_err() {
            self.out.fail();
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_record(&mut self, record: Record) -> Option<Level> {
        let (len, has_more) = (record.num_field(), record.has_skipped_fields());
        let is_named = matches!(record.style(), Style::Named);
        let (opener, closer) = if len == 0 {
            return self.no_fields(record);
        } else if is_named {
            (if !PLAIN && self.alternate { short!(" {") } else { short!(" { ") }, short!(" }"))
        } else if record.name().is_empty() && len == 1 {
            core::hint::cold_path();
            (short!("("), short!(",)"))
        } else {
            (short!("("), short!(")"))
        };
        self.out.push_record(record, opener);
        self.indent(Level { closer, is_named, is_map: false, has_more })
    }

    #[inline]
    fn no_fields(&mut self, record: Record) -> Option<Level> {
        let rest = match (record.has_skipped_fields(), record.style()) {
            (false, _) if record.name().is_empty() => {
                self.leaf(&());
                return None;
            }
            (false, _) => short!(""),
            (true, Style::Named) => short!(" { .. }"),
            (true, _) => short!("(..)"),
        };
        self.out.push_record(record, rest);
        None
    }

    #[inline(never)]
    fn open_guarded(&mut self, value: &Value<'_>) -> Option<Level> {
        let (ty, is_aligned) = (value.ty(), value.can_addr());
        let (label, is_lock) = match ty.cell_kind().filter(|_| is_aligned) {
            None if is_aligned && ty.pointer_kind() == Some(PointerKind::Weak) => {
                self.out.push("(Weak)");
                return None;
            }
            Some(CellKind::Cell | CellKind::RefCell) => ("value: ", false),
            Some(CellKind::Mutex | CellKind::RwLock) => ("data: ", true),
            Some(CellKind::Once) => {
                self.out.push(ty.name());
                return self.begin(short!("("), Level::bare(short!(")")));
            }
            _ => return Some(Level::UNMARKED),
        };
        self.mutexes += usize::from(ty.cell_kind() == Some(CellKind::Mutex));
        self.out.push(ty.name());
        let opener = if self.alternate { short!(" {") } else { short!(" { ") };
        let level = self.begin(opener, Level { has_more: is_lock, ..Level::bare(short!(" }")) });
        self.out.push(label);
        level
    }

    /// Closes a value under `{:#?}`, or a value for which [`Level::has_more`] is set.
    #[inline(never)]
    fn close_slow(&mut self, closer: ShortText, has_more: bool, value: &Value<'_>) {
        let ty = value.ty();
        self.mutexes -= usize::from(has_more && ty.cell_kind() == Some(CellKind::Mutex));
        let is_partial = has_more && (ty.cell_kind().is_none() || ty.can_be_poisoned());
        if is_partial && ty.can_be_poisoned() {
            self.separate();
            self.out.push("poisoned: ");
            self.leaf(&value.is_poisoned());
        }
        if is_partial {
            self.separate();
            self.out.push("..");
        }
        let closer = closer.as_str();
        if !self.alternate || closer.is_empty() {
            return self.out.push(closer);
        }
        self.indentation -= INDENT;
        self.new_line(if is_partial { short!("\n") } else { short!(",\n") });
        self.out.push(closer.split_at(closer.len() - 1).1);
    }
}

impl<const PLAIN: bool> Visitor for DebugPrinter<'_, '_, PLAIN> {
    type Level = Level;

    const LOCKS_END_CYCLES: bool = true;
    const SHOWS_FORMATS: bool = true;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        if (!PLAIN && matches!(self.flags, Some(Flags { any: true, .. })))
            || !push_scalar(&mut self.out, scalar)
        {
            self.by_std(*value);
        }
    }

    #[inline(always)]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        value.has_own_debug() && self.by_own_debug(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Level> {
        let whole = match node {
            Node::Record(_) if value.ty().is_transparent() => return Some(Level::UNMARKED),
            Node::Record(record) => return self.open_record(record),
            Node::Option(false) => short!("None"),
            Node::Option(true) => return self.begin(short!("Some("), Level::bare(short!(")"))),
            Node::List(0) => short!("[]"),
            Node::List(_) => return self.begin(short!("["), Level::bare(short!("]"))),
            Node::Map(0) | Node::Set(0) => short!("{}"),
            Node::Map(_) | Node::Set(_) => {
                let is_map = matches!(node, Node::Map(_));
                return self.begin(short!("{"), Level { is_map, ..Level::bare(short!("}")) });
            }
            Node::Guarded => return self.open_guarded(value),
            _ => return None,
        };
        self.out.push_short(whole);
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        let before = match field {
            _ if index == 0 => short!(""),
            None if level.is_map && index % 2 == 1 => short!(": "),
            _ if !PLAIN && self.alternate => {
                self.new_line(short!(",\n"));
                short!("")
            }
            _ => short!(", "),
        };
        match field {
            Some(field) if level.is_named => self.out.push_field(before, field, short!(": ")),
            _ if index > 0 => self.out.push_short(before),
            _ => {}
        }
        !self.out.has_failed()
    }

    #[inline(always)]
    fn close(&mut self, level: Level, value: &Value<'_>) {
        match level.has_more || (!PLAIN && self.alternate) {
            true => self.close_slow(level.closer, level.has_more, value),
            false => self.out.push_short(level.closer),
        }
    }

    #[cold]
    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        match (why, value.ty().cell_kind()) {
            // std prints a held `Mutex`'s placeholder as a quoted string.
            (Absent::Refused(_), Some(CellKind::Mutex))
                if value.can_addr() && value.ty().can_be_poisoned() =>
            {
                self.leaf(&marker(why, value))
            }
            _ => self.out.push(marker(why, value)),
        }
    }
}

/// Wraps a foreign `Debug` so that it is stopped if it recurses too deeply.
struct Fenced<'a>(&'a Value<'a>, &'a dyn Debug);

impl Debug for Fenced<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let flags = Flags::of(f);
        match fenced(*self.0, f, Budget::ANY_LENGTH, &|out| flags.write(self.1, out)) {
            Outcome::Whole => Ok(()),
            Outcome::Cut => f.write_str(CUT),
            Outcome::Failed => Err(fmt::Error),
        }
    }
}
