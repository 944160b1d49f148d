//! The punctuation of std's `Debug` builders.

use core::fmt::{self, Write};

use reflect_core::{CellKind, Field, Kind, PointerKind, Style, Type, Value, View};

use super::Spec;
use super::scalar::{push_basic, with_std_type};
use crate::own::{Budget, CUT, Outcome, fenced};
use crate::sink::{EMPTY, Sink, Text};
use crate::traverse::{Absent, Own, Printer, is_veiled, spilled, traverse};

/// Whose own `Debug` is called.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calls {
    All,
    AllButRoot,
    /// Only that of a type whose table has no parts.
    Opaque,
}

/// With `as_std`, a `dyn Any` shows as its own `Debug` shows it, so that the text can be compared.
pub(crate) fn print(
    value: Value<'_>,
    spec: Spec,
    calls: Calls,
    as_std: bool,
    out: &mut dyn Write,
) -> fmt::Result {
    // The first value that `own` sees is then the root.
    let calls =
        if calls == Calls::AllButRoot && value.own_debug().is_none() { Calls::All } else { calls };
    let mut buffer = EMPTY;
    let mut printer =
        DebugPrinter { sink: Sink::new(&mut buffer, out), spec, calls, as_std, depth: 0 };
    traverse(value, &mut printer);
    printer.sink.finish()
}

struct DebugPrinter<'w> {
    spec: Spec,
    calls: Calls,
    as_std: bool,
    /// Levels of indentation.
    depth: usize,
    sink: Sink<'w>,
}

#[derive(Clone, Copy, PartialEq)]
enum Builder {
    Struct,
    Tuple,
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

/// Aligned so that it is stored and loaded as one word; in pieces, the load stalls.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Level {
    builder: Builder,
    has_parts: bool,
    skips: bool,
    /// A tuple of one, with no name.
    is_single: bool,
}

const INDENT: usize = 4;

impl DebugPrinter<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new_line(&mut self) {
        self.sink.new_line("\n", self.depth * INDENT);
    }

    /// Gives a leaf the caller's flags, and indents its lines as std's builders would.
    #[inline(never)]
    fn leaf(&mut self, leaf: &dyn fmt::Debug) {
        let mut out = Indented { out: &mut self.sink, depth: self.depth, at_line_start: false };
        _ = self.spec.write(leaf, &mut out).and_then(|()| out.finish());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn separate(&mut self, level: &mut Level) {
        let first = !core::mem::replace(&mut level.has_parts, true);
        if self.spec.alternate {
            if !first {
                return self.sink.new_line(",\n", self.depth * INDENT);
            }
            match level.builder {
                Builder::Struct | Builder::Cell | Builder::Lock => self.sink.push(" {"),
                Builder::Tuple => self.sink.push("("),
                _ => {}
            }
            self.depth += 1;
            return self.new_line();
        }
        match level.builder {
            _ if !first => self.sink.push(", "),
            Builder::Struct | Builder::Cell | Builder::Lock => self.sink.push(" { "),
            Builder::Tuple => self.sink.push("("),
            _ => {}
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(&mut self, name: &str, style: Style, skips: bool, len: usize) -> Option<Level> {
        self.sink.push(name);
        let builder = if style == Style::Named { Builder::Struct } else { Builder::Tuple };
        (len > 0 || skips).then_some(Level {
            builder,
            has_parts: false,
            skips,
            is_single: len == 1 && name.is_empty(),
        })
    }

    #[inline(never)]
    fn open_guarded(&mut self, value: Value<'_>) -> Option<Level> {
        let builder = match value.ty().cell_kind().filter(|_| value.can_addr()) {
            None if value.can_addr() && value.ty().pointer_kind() == Some(PointerKind::Weak) => {
                self.sink.push("(Weak)");
                return None;
            }
            Some(CellKind::Cell | CellKind::RefCell) => Builder::Cell,
            Some(CellKind::Mutex | CellKind::RwLock) => Builder::Lock,
            Some(CellKind::Once) => Builder::Tuple,
            _ => Builder::Transparent,
        };
        if builder != Builder::Transparent {
            self.sink.push(value.ty().name());
        }
        Some(Level { builder, has_parts: false, skips: builder == Builder::Lock, is_single: false })
    }

    #[inline(never)]
    fn close_with_skips(&mut self, mut level: Level, value: Value<'_>) {
        if level.builder == Builder::Lock {
            self.separate(&mut level);
            self.sink.push("poisoned: ");
            self.leaf(&value.is_poisoned());
        }
        let is_tuple = level.builder == Builder::Tuple;
        if !level.has_parts {
            return self.sink.push(if is_tuple { "(..)" } else { " { .. }" });
        }
        self.separate(&mut level);
        self.sink.push("..");
        if self.spec.alternate {
            self.depth -= 1;
            self.new_line();
        }
        self.sink.push(if is_tuple {
            ")"
        } else if self.spec.alternate {
            "}"
        } else {
            " }"
        });
    }
}

impl Printer for DebugPrinter<'_> {
    type Level = Level;

    const LOCKS_END_CYCLES: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn quick_basic(&mut self, view: View<'_>) -> bool {
        self.spec.flags.is_none() && push_basic(&mut self.sink, view)
    }

    fn any_basic(&mut self, value: Value<'_>) {
        with_std_type(value, &mut |leaf| self.leaf(leaf));
    }

    #[cold]
    fn absent(&mut self, value: Value<'_>, why: Absent) {
        match (why, value.ty().cell_kind()) {
            (Absent::Held, Some(CellKind::Mutex)) => self.leaf(&why.marker(value)),
            _ => self.sink.push(why.marker(value)),
        }
    }

    #[inline(never)]
    fn own(&mut self, value: Value<'_>, _: bool) -> Own {
        let by_tables = self.calls != Calls::All && !matches!(value.view(), View::Opaque);
        if self.calls == Calls::AllButRoot {
            self.calls = Calls::All;
        }
        let Some(own) = value.own_debug().filter(|_| !by_tables) else { return Own::Open };
        let (spec, depth) = (self.spec, self.depth);
        self.sink.bypass(|out| {
            let mut out = Indented { out, depth, at_line_start: false };
            // With nothing to indent, each of the impl's many small writes saves a call.
            let writer: &mut dyn Write = if depth == 0 { out.out } else { &mut out };
            match fenced(value, writer, Budget::ANY_LENGTH, &|out| spec.write(&own, out)) {
                Outcome::Whole => out.finish(),
                Outcome::Cut => out.write_str(CUT),
                Outcome::Failed => Err(fmt::Error),
            }
        });
        Own::Printed
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pointer(&mut self, pointer: &'static Type) -> bool {
        let veiled = self.as_std && is_veiled(pointer);
        if veiled {
            self.sink.push("Any { .. }");
        }
        !veiled
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(&mut self, value: Value<'_>, view: &View<'_>) -> Option<Level> {
        let ty = value.ty();
        let (builder, opener) = match view {
            View::Struct(fields) if fields.len() == 0 && ty.kind() == Kind::Tuple => {
                self.leaf(&());
                return None;
            }
            View::Struct(fields) => {
                return self.record(ty.name(), ty.style()?, ty.has_skipped_fields(), fields.len());
            }
            View::Enum(variant, fields) => {
                return self.record(
                    variant.name(),
                    variant.style(),
                    variant.has_skipped_fields(),
                    fields.len(),
                );
            }
            View::Option(None) => return self.record("None", Style::Unit, false, 0),
            View::Option(Some(_)) => return self.record("Some", Style::Tuple, false, 1),
            View::List(_) => (Builder::List, "["),
            View::Map(_) => (Builder::Map, "{"),
            View::Set(_) => (Builder::Set, "{"),
            _ => return self.open_guarded(spilled(value)),
        };
        self.sink.push(opener);
        Some(Level { builder, has_parts: false, skips: false, is_single: false })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        match (level.builder, field) {
            (Builder::Struct, Some(field)) if level.has_parts && !self.spec.alternate => {
                self.sink.push_all([", ", field.name(), ": "])
            }
            (Builder::Struct, Some(field)) => {
                self.separate(level);
                self.sink.push_all([field.name(), ": "]);
            }
            (Builder::Transparent, _) => {}
            (Builder::Map, _) if index % 2 == 1 => self.sink.push(": "),
            (builder, _) => {
                self.separate(level);
                if let Builder::Cell | Builder::Lock = builder {
                    self.sink.push(if builder == Builder::Cell { "value: " } else { "data: " });
                }
            }
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(&mut self, level: Level, value: Value<'_>) {
        if level.skips {
            return self.close_with_skips(level, spilled(value));
        }
        let alternate = self.spec.alternate;
        if alternate && level.has_parts {
            self.depth -= 1;
            self.sink.push(",");
            self.new_line();
        }
        match level.builder {
            Builder::Struct | Builder::Cell if !alternate => self.sink.push(" }"),
            Builder::Tuple if level.is_single && !alternate => self.sink.push(",)"),
            Builder::Tuple => self.sink.push(")"),
            Builder::List => self.sink.push("]"),
            Builder::Transparent => {}
            _ => self.sink.push("}"),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_failed(&self) -> bool {
        self.sink.has_failed()
    }
}

struct Indented<'w> {
    out: &'w mut dyn Write,
    depth: usize,
    at_line_start: bool,
}

impl Indented<'_> {
    /// Indents the line that has begun, for whatever comes next.
    fn finish(&mut self) -> fmt::Result {
        let depth = if core::mem::take(&mut self.at_line_start) { self.depth } else { 0 };
        (0..depth).try_for_each(|_| self.out.write_str("    "))
    }
}

impl Write for Indented<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.depth == 0 || text.is_empty() {
            return self.out.write_str(text);
        }
        for line in text.split_inclusive('\n') {
            self.finish()?;
            self.at_line_start = line.ends_with('\n');
            self.out.write_str(line)?;
        }
        Ok(())
    }
}
