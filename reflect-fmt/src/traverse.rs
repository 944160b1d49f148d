//! The one traversal behind every printer. It hides what is redacted, follows pointers, finds
//! cycles and enters cells; a [`Printer`] says what each of these looks like.

use reflect_core::{Cursor, Cycle, ErrorKind, Field, Kind, PointerKind, Value, View};

use crate::order;

pub(crate) const REDACTED: &str = "<redacted>";

/// What stands in place of a value.
#[derive(Clone, Copy)]
pub(crate) enum Absent {
    Redacted,
    /// Its `Debug` is out of the table's reach, and may hide any field.
    Unreachable,
    Cycle(Cycle),
    /// A cell or a lock that someone holds.
    Held,
    /// A once cell with nothing in it.
    Empty,
    /// A misaligned field that cannot be copied.
    Unaligned,
}

/// What a printer makes of a value that has a `Debug` or a `Display` of its own.
pub(crate) enum Own {
    /// It has printed the value with that.
    Printed,
    /// Go on by the tables, and ask again about the parts.
    Open,
    /// Go on by the tables: nothing in here is masked.
    Trusted,
}

pub(crate) trait Printer {
    /// What it keeps for a value whose parts are being printed.
    type Level: Copy;

    /// Whether a cycle through a `Mutex` goes round until the lock stops it, as it does in std.
    const LOCKS_END_CYCLES: bool = false;

    /// A scalar or a string.
    fn basic(&mut self, value: Value<'_>, view: View<'_>);
    fn absent(&mut self, value: Value<'_>, why: Absent);
    /// Called for every opaque value too, which must be printed.
    fn own(&mut self, value: Value<'_>, trusted: bool) -> Own;
    /// Sees a pointer before it is followed.
    fn pointer(&mut self, _pointer: Value<'_>, _target: Value<'_>) -> bool {
        true
    }
    /// Starts a value that has parts, or prints it whole and returns `None`.
    fn open(&mut self, value: Value<'_>, view: &View<'_>) -> Option<Self::Level>;
    /// Comes before each part, and returns false to leave out the rest. A map's parts are its keys
    /// and values in turn.
    fn part(&mut self, level: &mut Self::Level, index: usize, field: Option<Field>) -> bool;
    fn close(&mut self, level: Self::Level, value: Value<'_>);
    /// How many of a map's or a set's entries to put in order, if any.
    fn sorts(&self, _value: Value<'_>) -> Option<usize> {
        None
    }
    fn has_failed(&self) -> bool;
}

enum Next<L> {
    Sibling,
    Target { trusted: bool },
    Parts { level: L, trusted: bool },
}

pub(crate) fn traverse<P: Printer>(root: Value<'_>, printer: &mut P) {
    let mut cursor = Cursor::<(P::Level, bool)>::new(root);
    let mut trusted = false;
    loop {
        let value = cursor.value();
        let next = if value.is_redacted() {
            printer.absent(value, Absent::Redacted);
            Next::Sibling
        } else if value.kind().is_basic() {
            match value.view() {
                View::Guarded => visit(&cursor, printer, trusted),
                view => {
                    printer.basic(value, view);
                    Next::Sibling
                }
            }
        } else {
            visit(&cursor, printer, trusted)
        };
        match next {
            Next::Sibling => {}
            Next::Target { trusted: inner } => {
                trusted = inner;
                cursor.follow();
                continue;
            }
            Next::Parts { level, trusted } => enter(&mut cursor, printer, level, trusted),
        }
        loop {
            if cursor.advance()
                && !printer.has_failed()
                && let Some((index, field)) = cursor.position()
                && let Some((level, inherited)) = cursor.state()
                && printer.part(level, index, field)
            {
                trusted = *inherited;
                break;
            }
            let Some((level, _)) = cursor.leave() else { return };
            printer.close(level, cursor.value());
        }
    }
}

#[inline(always)]
fn visit<P: Printer>(
    cursor: &Cursor<'_, (P::Level, bool)>,
    printer: &mut P,
    mut trusted: bool,
) -> Next<P::Level> {
    let value = cursor.value();
    let cycle = cursor.cycle().filter(|cycle| !(P::LOCKS_END_CYCLES && cycle.crosses_lock));
    if let Some(why) = cycle
        .map(Absent::Cycle)
        .or(value.ty().has_unreachable_debug().then_some(Absent::Unreachable))
    {
        printer.absent(value, why);
        return Next::Sibling;
    }
    // A misaligned value is copied first, so that its own `Debug` can be called.
    let view = if value.can_addr() { value.view() } else { View::Guarded };
    if matches!(view, View::Opaque) || value.own_debug().is_some() || value.own_display().is_some()
    {
        match printer.own(value, trusted) {
            Own::Printed => return Next::Sibling,
            Own::Open => {}
            Own::Trusted => trusted = true,
        }
    }
    if let View::Pointer(target) = view {
        let trusted = trusted && !is_veiled(value);
        return if printer.pointer(value, target) {
            Next::Target { trusted }
        } else {
            Next::Sibling
        };
    }
    printer.open(value, &view).map_or(Next::Sibling, |level| Next::Parts { level, trusted })
}

/// Whether std's `Debug` of this pointer says nothing of its target, and so vouches for nothing.
pub(crate) fn is_veiled(pointer: Value<'_>) -> bool {
    let ty = pointer.ty();
    let is_ours = |ty: &reflect_core::Type| ty.pkg_path().starts_with("reflect_core");
    ty.pointer_kind() == Some(PointerKind::Weak)
        || (ty.kind() == Kind::Interface && ty.elem().is_ok_and(is_ours))
}

#[inline(always)]
fn enter<P: Printer>(
    cursor: &mut Cursor<'_, (P::Level, bool)>,
    printer: &mut P,
    level: P::Level,
    trusted: bool,
) {
    let value = cursor.value();
    if matches!(value.kind(), Kind::Map | Kind::Set)
        && value.can_addr()
        && let Some(limit) = printer.sorts(value)
    {
        return cursor.enter_with((level, trusted), |map| order::sorted_parts(map, limit));
    }
    if let Err(error) = cursor.enter((level, trusted)) {
        blocked(cursor.value(), printer, level, error.kind());
    }
}

#[cold]
fn blocked<P: Printer>(value: Value<'_>, printer: &mut P, mut level: P::Level, why: ErrorKind) {
    if printer.part(&mut level, 0, None) {
        printer.absent(
            value,
            match why {
                ErrorKind::WouldBlock => Absent::Held,
                ErrorKind::Nil => Absent::Empty,
                _ => Absent::Unaligned,
            },
        );
    }
    printer.close(level, value);
}

impl Absent {
    /// The marker that most printers show.
    pub fn marker(self, value: Value<'_>) -> &'static str {
        match self {
            Absent::Redacted => REDACTED,
            Absent::Unreachable => "<hidden>",
            Absent::Cycle(_) => "<cycle>",
            Absent::Held if value.ty().cell_kind() == Some(reflect_core::CellKind::RefCell) => {
                "<borrowed>"
            }
            Absent::Held => "<locked>",
            Absent::Empty => "<uninit>",
            Absent::Unaligned => "<unaligned>",
        }
    }
}
