//! The one traversal behind every printer. It hides what is redacted, follows pointers, finds
//! cycles and enters cells; a [`Printer`] says what each of these looks like.

use reflect_core::{Cursor, Cycle, ErrorKind, Field, Kind, PointerKind, Type, Value, View};

use crate::order;

pub(crate) const REDACTED: &str = "<redacted>";

/// What stands in place of a value.
#[derive(Clone, Copy)]
pub(crate) enum Absent {
    Redacted,
    /// Its `Debug` is out of the table's reach, and may hide any field.
    Unreachable,
    Cycle(#[cfg_attr(not(feature = "pretty"), expect(dead_code))] Cycle),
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

    /// Prints a scalar or a string in the common way, or returns false for `any_basic` to do it.
    fn quick_basic(&mut self, view: View<'_>) -> bool;
    fn any_basic(&mut self, value: Value<'_>);
    fn absent(&mut self, value: Value<'_>, why: Absent);
    /// Every opaque value has a `Debug` of its own, and must be printed here.
    fn own(&mut self, value: Value<'_>, trusted: bool) -> Own;
    /// Sees a pointer, and says whether to follow it.
    fn pointer(&mut self, _pointer: &'static Type) -> bool {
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

/// What is left to do once a value has been looked at.
enum Rest<L> {
    Nothing,
    Target {
        trusted: bool,
    },
    /// Its parts, from the one at `first`.
    Parts {
        level: L,
        trusted: bool,
        first: usize,
    },
}

pub(crate) fn traverse<P: Printer>(root: Value<'_>, printer: &mut P) {
    let mut cursor = Cursor::<(P::Level, bool)>::new(root);
    let mut trusted = false;
    loop {
        match visit(&cursor, printer, trusted) {
            Rest::Nothing => {}
            Rest::Target { trusted: inner } => {
                trusted = inner;
                if cursor.follow() {
                    continue;
                }
                printer.absent(cursor.value(), Absent::Unreachable);
            }
            Rest::Parts { level, trusted, first } => {
                enter(&mut cursor, printer, level, trusted, first)
            }
        }
        let Some(inherited) = next_part(&mut cursor, printer) else { return };
        trusted = inherited;
    }
}

/// Moves to the next value to print, closing each level that has ended.
#[cfg_attr(not(debug_assertions), inline(always))]
fn next_part<P: Printer>(
    cursor: &mut Cursor<'_, (P::Level, bool)>,
    printer: &mut P,
) -> Option<bool> {
    loop {
        if cursor.advance()
            && !printer.has_failed()
            && let Some((index, field)) = cursor.position()
            && let Some((level, trusted)) = cursor.state()
            && printer.part(level, index, field)
        {
            return Some(*trusted);
        }
        let (level, _) = cursor.leave()?;
        printer.close(level, cursor.value());
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn visit<P: Printer>(
    cursor: &Cursor<'_, (P::Level, bool)>,
    printer: &mut P,
    mut trusted: bool,
) -> Rest<P::Level> {
    let value = cursor.value();
    if is_plain(value) {
        basic(printer, value);
        return Rest::Nothing;
    }
    let cycle = cursor.cycle().filter(|cycle| !(P::LOCKS_END_CYCLES && cycle.crosses_lock));
    if value.is_redacted() || cycle.is_some() || value.ty().has_unreachable_debug() {
        let why = if value.is_redacted() {
            Absent::Redacted
        } else {
            cycle.map_or(Absent::Unreachable, Absent::Cycle)
        };
        printer.absent(spilled(value), why);
        return Rest::Nothing;
    }
    // A misaligned value has none of these until it has been copied.
    if value.own_debug().is_some() || value.own_display().is_some() {
        match printer.own(spilled(value), trusted) {
            Own::Printed => return Rest::Nothing,
            Own::Open => {}
            Own::Trusted => trusted = true,
        }
    }
    let ty = value.ty();
    if matches!(ty.pointer_kind(), Some(PointerKind::Unique | PointerKind::Shared))
        && value.can_addr()
    {
        return if printer.pointer(ty) {
            Rest::Target { trusted: trusted && !is_veiled(ty) }
        } else {
            Rest::Nothing
        };
    }
    let view = if value.can_addr() { value.view() } else { View::Guarded };
    let Some(mut level) = printer.open(value, &view) else { return Rest::Nothing };
    let first = match view {
        View::Struct(fields) | View::Enum(_, fields) => {
            leading(printer, &mut level, fields.map(|(field, part)| (Some(field), part)))
        }
        View::List(elements) => leading(printer, &mut level, elements.map(|part| (None, part))),
        _ => Some(0),
    };
    if first.is_none() {
        printer.close(level, value);
    }
    first.map_or(Rest::Nothing, |first| Rest::Parts { level, trusted, first })
}

/// A copy to pass to a rare call. Were the value itself passed, it would be kept in memory on the
/// common path too.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn spilled(value: Value<'_>) -> Value<'_> {
    core::hint::cold_path();
    core::hint::black_box(value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn basic<P: Printer>(printer: &mut P, value: Value<'_>) {
    if !printer.quick_basic(value.basic()) {
        printer.any_basic(spilled(value));
    }
}

/// Whether this is a scalar or a string that may be shown and can be read.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn is_plain(value: Value<'_>) -> bool {
    !value.is_redacted()
        && (value.kind().is_scalar() || (value.kind() == Kind::String && value.can_addr()))
}

/// Prints the parts up to the first that needs the cursor, and gives its index if there is one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn leading<'a, P: Printer>(
    printer: &mut P,
    level: &mut P::Level,
    parts: impl Iterator<Item = (Option<Field>, Value<'a>)>,
) -> Option<usize> {
    for (index, (field, part)) in parts.enumerate() {
        if !is_plain(part) {
            return Some(index);
        } else if printer.has_failed() || !printer.part(level, index, field) {
            break;
        }
        basic(printer, part);
    }
    None
}

/// Whether std's `Debug` of this pointer says nothing of its target, and so vouches for nothing.
#[inline]
pub(crate) fn is_veiled(ty: &'static Type) -> bool {
    let is_ours = |ty: &Type| ty.pkg_path().starts_with("reflect_core");
    ty.pointer_kind() == Some(PointerKind::Weak)
        || (ty.kind() == Kind::Interface && ty.elem().is_ok_and(is_ours))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn enter<P: Printer>(
    cursor: &mut Cursor<'_, (P::Level, bool)>,
    printer: &mut P,
    level: P::Level,
    trusted: bool,
    first: usize,
) {
    let value = cursor.value();
    if matches!(value.kind(), Kind::Map | Kind::Set)
        && value.can_addr()
        && let Some(limit) = printer.sorts(value)
    {
        return cursor.enter_with((level, trusted), |map| order::sorted_parts(map, limit));
    }
    match cursor.enter((level, trusted)) {
        Ok(()) => cursor.skip_to(first),
        Err(error) => blocked(cursor.value(), printer, level, error.kind()),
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
