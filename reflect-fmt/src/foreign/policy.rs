//! Stands between core's walk and a printer that has a form of its own, and lets it open only what
//! no foreign `Debug` masks.

use alloc::vec::Vec;

use reflect_core::{
    Absent, CellKind, ErrorKind, Field, Kind, Node, PointerKind, Scalar, Type, Value, Visitor,
};

pub(crate) const REDACTED: &str = "<redacted>";

/// What a printer makes of a value that has a `Debug` or a `Display` of its own.
pub(crate) enum Own {
    /// It has printed the value with that.
    Printed,
    /// Go on by the tables, and ask again about the parts.
    Open,
    /// Go on by the tables: nothing in here is masked.
    Trusted,
}

pub(crate) trait Printer: Visitor {
    /// Every opaque value has a `Debug` of its own, and must be printed here. With `trusted`, a
    /// value around this one was found to mask nothing.
    fn own(&mut self, value: Value<'_>, trusted: bool) -> Own;
}

pub(crate) fn print(value: Value<'_>, printer: &mut impl Printer) {
    value.walk(&mut Policy { printer, trusted: false });
}

/// Whether a foreign `Debug` that showed a value of this type proved nothing of its content: it did
/// not show that, or another thread may have changed it since.
pub(crate) fn hides_content(ty: &'static Type) -> bool {
    let is_ours = |ty: &Type| ty.pkg_path().starts_with("reflect_core");
    ty.pointer_kind() == Some(PointerKind::Weak)
        || (ty.kind() == Kind::Interface && ty.elem().is_ok_and(is_ours))
        || matches!(ty.cell_kind(), Some(CellKind::Mutex | CellKind::RwLock | CellKind::Once))
}

/// What most printers show in place of a value.
pub(crate) fn marker(why: Absent, value: &Value<'_>) -> &'static str {
    match why {
        Absent::Redacted => REDACTED,
        Absent::Cycle(_) => "<cycle>",
        Absent::Refused(error) => match (error.kind(), value.ty().cell_kind()) {
            (ErrorKind::WouldBlock, Some(CellKind::RefCell)) => "<borrowed>",
            (ErrorKind::WouldBlock, _) => "<locked>",
            (ErrorKind::Nil, _) => "<uninit>",
            _ => "<unaligned>",
        },
        _ => "<hidden>",
    }
}

struct Policy<'p, P> {
    printer: &'p mut P,
    /// Whether the value that comes next is known to mask nothing.
    trusted: bool,
}

impl<P: Printer> Visitor for Policy<'_, P> {
    /// With whether the parts are trusted.
    type Level = (P::Level, bool);

    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        self.printer.scalar(scalar, value);
    }

    #[inline]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        if value.has_own_debug() || value.own_display().is_some() {
            match self.printer.own(*value, self.trusted) {
                Own::Printed => return true,
                Own::Open => {}
                Own::Trusted => self.trusted = true,
            }
        }
        self.trusted = self.trusted && !hides_content(value.ty());
        self.printer.takes_over(value)
    }

    #[inline]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Self::Level> {
        Some((self.printer.open(node, value)?, self.trusted))
    }

    fn choose<'v>(&mut self, map: Value<'v>) -> Option<Vec<Value<'v>>> {
        self.printer.choose(map)
    }

    #[inline]
    fn part(
        &mut self,
        (level, trusted): &mut Self::Level,
        index: usize,
        field: Option<Field>,
    ) -> bool {
        self.trusted = *trusted;
        self.printer.part(level, index, field)
    }

    #[inline]
    fn close(&mut self, (level, _): Self::Level, value: &Value<'_>) {
        self.printer.close(level, value);
    }

    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        self.printer.absent(why, value);
    }
}
