//! Runs a printer over a value without revealing anything that a foreign `Debug` masks.
//!
//! [`Policy`] is a visitor that wraps the printer. It offers each value that has a foreign impl to
//! [`Printer::own`], and tracks which types still need a check for masks (see [`Doubts`]).

use alloc::vec::Vec;

use reflect_core::__printers::{PrintedType as _, PrintedValue as _};
use reflect_core::{
    Absent, CellKind, ErrorKind, Field, Kind, Node, PointerKind, Scalar, Type, Value, View, Visitor,
};

use super::{Doubts, Masking};

pub(crate) const REDACTED: &str = "<redacted>";

/// A visitor that prints in a format other than std's `Debug`, such as JSON.
pub(crate) trait Printer: Visitor {
    /// Called for each value that has its own `Debug` or `Display`, which includes every opaque
    /// value. The implementation asks [`Masking`] whether the value may be opened. It returns true
    /// if it has handled the value, and false if the walk should continue into the value.
    fn own(&mut self, value: Value<'_>, doubts: &mut Doubts) -> bool;
}

pub(crate) fn print(value: Value<'_>, printer: &mut impl Printer) {
    value.walk(&mut Policy { printer, doubts: Doubts::ALL });
}

/// Whether a printer would hide any part of the value, which its `Display` could then reveal.
pub(crate) fn has_hidden_part(value: Value<'_>, masking: &mut Masking) -> bool {
    let mut search = HiddenParts { masking, is_found: false };
    print(value, &mut search);
    search.is_found
}

struct HiddenParts<'m> {
    masking: &'m mut Masking,
    is_found: bool,
}

impl Printer for HiddenParts<'_> {
    fn own(&mut self, value: Value<'_>, doubts: &mut Doubts) -> bool {
        // An opaque part has no fields to compare its text with, so it does not count as masked.
        let is_leaf = value.ty().is_formatted() || matches!(value.view(), View::Opaque);
        self.is_found |=
            value.ty().format_masks() || (!is_leaf && self.masking.judge(value, doubts).is_some());
        is_leaf || self.is_found
    }
}

impl Visitor for HiddenParts<'_> {
    type Level = ();

    fn scalar(&mut self, _: Scalar<'_>, _: &Value<'_>) {}

    fn open(&mut self, _: Node, _: &Value<'_>) -> Option<()> {
        Some(())
    }

    fn part(&mut self, (): &mut (), _: usize, _: Option<Field>) -> bool {
        !self.is_found
    }

    fn absent(&mut self, why: Absent, _: &Value<'_>) {
        // A held lock counts as hidden, because it may have been free when the `Display` ran.
        self.is_found |= match why {
            Absent::Refused(error) => error.kind() == ErrorKind::WouldBlock,
            _ => !matches!(why, Absent::Cycle(_)),
        };
    }
}

/// Returns the types that still need a check inside a value of type `ty`.
///
/// Every type needs a new check inside a `Weak` or a `dyn Any`, whose content the outer `Debug` did
/// not show, and inside a cell that another thread may have changed since that `Debug` ran.
#[inline]
pub(crate) fn inside(ty: &'static Type, doubts: Doubts) -> Doubts {
    let is_unproven =
        || ty.pointer_kind() == Some(PointerKind::Weak) || is_any(ty) || is_shared_cell(ty);
    if doubts == Doubts::ALL || is_unproven() { Doubts::ALL } else { doubts }
}

/// Whether `ty` is a pointer to a `dyn Any`, whose `Debug` does not show the content.
#[inline]
pub(super) fn is_any(ty: &'static Type) -> bool {
    ty.kind() == Kind::Interface
        && ty.elem().is_ok_and(|elem| elem.pkg_path().starts_with("reflect_core"))
}

/// Whether `ty` is a cell that another thread may write to, such as a lock or an atomic.
#[inline]
pub(super) fn is_shared_cell(ty: &Type) -> bool {
    !matches!(ty.cell_kind(), None | Some(CellKind::Cell | CellKind::RefCell))
}

/// Returns the placeholder that most printers show for a value that is hidden or cannot be read.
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
    /// The types that still need a check in the next value that the walk visits.
    doubts: Doubts,
}

impl<P: Printer> Visitor for Policy<'_, P> {
    type Level = (P::Level, Doubts);

    const SHOWS_FORMATS: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        self.printer.scalar(scalar, value);
    }

    #[inline]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        let has_own = value.has_own_debug() || value.own_display().is_some();
        if has_own && self.printer.own(*value, &mut self.doubts) {
            return true;
        }
        self.doubts = inside(value.ty(), self.doubts);
        self.printer.takes_over(value)
    }

    #[inline]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Self::Level> {
        Some((self.printer.open(node, value)?, self.doubts))
    }

    fn choose<'v>(&mut self, map: Value<'v>) -> Option<Vec<Value<'v>>> {
        self.printer.choose(map)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(
        &mut self,
        (level, doubts): &mut Self::Level,
        index: usize,
        field: Option<Field>,
    ) -> bool {
        self.doubts = *doubts;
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
