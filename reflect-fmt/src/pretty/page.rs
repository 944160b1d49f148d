//! The layout engine: chooses which marks become line breaks. A group that fits is copied as it
//! stands, so each byte and each mark is handled once.

use alloc::vec::Vec;

use crate::sink::{Sink, Text, short};

/// The width given to a forced line break, so that no group around it fits.
pub(super) const TOO_WIDE: u64 = 1 << 32;

/// A list fills its lines if no element is wider than this.
const SHORT: u64 = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Breaking {
    /// One part to a line.
    Lines,
    /// As many parts to a line as fit, if all are short.
    Fill,
    /// One part, which shares its lines with the brackets where it can: `Some(Point {`.
    Hug,
}

#[derive(Clone, Copy)]
pub(super) enum MarkKind {
    /// After an opening bracket. Its `Close` is `len` marks on, or still to come if that is zero.
    Open { len: u32, breaking: Breaking },
    /// Before a part, at `gap` bytes of separator that a line break replaces.
    Break { gap: u8, is_first: bool },
    /// Before a closing bracket, at `gap` bytes of padding.
    Close { gap: u8 },
    /// A line break that is always taken, `levels` further in than its group's parts.
    Line { levels: u8 },
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub at: usize,
    /// The width of the one-line form up to here.
    pub column: u64,
    pub kind: MarkKind,
}

/// A group that did not fit.
#[derive(Clone, Copy)]
struct Broken {
    breaking: Breaking,
    /// The indentation of its parts, and of its closing bracket.
    inner: usize,
    outer: usize,
    /// The columns that follow its last part on the same line.
    trailing: u64,
}

pub(super) struct Page<'w> {
    pub sink: Sink<'w>,
    width: u64,
    indent: usize,
    /// The width, in the one-line form, of all that has been written.
    measured: u64,
    column: u64,
    group: Broken,
    outer: Vec<Broken>,
}

impl<'w> Page<'w> {
    /// A page whose first line already has `column` columns.
    pub fn new(sink: Sink<'w>, width: usize, indent: usize, column: usize) -> Page<'w> {
        let group = Broken { breaking: Breaking::Hug, inner: 0, outer: 0, trailing: 0 };
        Page {
            sink,
            width: (width as u64).min(TOO_WIDE / 2),
            indent,
            measured: 0,
            column: column as u64,
            group,
            outer: Vec::new(),
        }
    }

    /// Writes up to the first mark that depends on text still to come. Returns how many marks and
    /// bytes it is done with.
    pub fn lay_out(&mut self, text: &str, marks: &[Mark], is_whole: bool) -> (usize, usize) {
        let (mut index, mut written) = (0, 0);
        // A choice looks up to two marks ahead.
        let settled = if is_whole { marks.len() } else { marks.len().saturating_sub(2) };
        while index < settled {
            let mark = marks[index];
            self.sink.push(&text[written..mark.at]);
            self.column += mark.column.wrapping_sub(self.measured) % TOO_WIDE;
            (written, self.measured) = (mark.at, mark.column);
            let group = self.group;
            let (gap, comma, indentation) = match mark.kind {
                MarkKind::Open { len, breaking } => {
                    let inside = if len == 0 {
                        &marks[index..]
                    } else {
                        &marks[index..=index + len as usize]
                    };
                    match self.break_group(inside, len > 0, breaking) {
                        Some(broken) => {
                            self.outer.push(core::mem::replace(&mut self.group, broken))
                        }
                        None if len == 0 => break,
                        None => index += len as usize,
                    }
                    (0, false, None)
                }
                MarkKind::Break { gap, is_first } => {
                    let fits = || {
                        self.column + marks[index + 1].column.wrapping_sub(mark.column) < self.width
                    };
                    let stays = group.breaking == Breaking::Hug
                        || (group.breaking == Breaking::Fill && !is_first && fits());
                    (gap, !is_first, (!stays).then_some(group.inner))
                }
                MarkKind::Close { gap } => {
                    self.group = self.outer.pop().unwrap_or(group);
                    (gap, true, (group.breaking != Breaking::Hug).then_some(group.outer))
                }
                MarkKind::Line { levels } => {
                    (0, false, Some(group.inner + usize::from(levels) * self.indent))
                }
            };
            if let Some(indentation) = indentation {
                self.sink.push_short(if comma { short!(",\n") } else { short!("\n") });
                self.sink.push_spaces(indentation);
                written += usize::from(gap);
                (self.measured, self.column) =
                    (self.measured.wrapping_add(gap.into()), indentation as u64);
            }
            index += 1;
        }
        (index, written)
    }

    /// How the group with these marks breaks, or `None` if all that there is of it fits.
    #[inline]
    fn break_group(&self, marks: &[Mark], is_closed: bool, breaking: Breaking) -> Option<Broken> {
        let span = |from: usize, to: usize| marks[to].column.wrapping_sub(marks[from].column);
        let (last, parent) = (marks.len() - 1, self.group);
        let closer = match marks[last].kind {
            MarkKind::Close { gap } if is_closed => u64::from(gap) + 1,
            _ => 1,
        };
        if last == 1 || self.column + span(0, last) + closer + parent.trailing <= self.width {
            return None;
        }
        let inner = parent.inner + self.indent;
        let broken = Broken { breaking: Breaking::Lines, inner, outer: parent.inner, trailing: 1 };
        let hugs = || match marks[2].kind {
            MarkKind::Open { .. } | MarkKind::Line { .. } => {
                self.column + span(0, 2) + parent.trailing < self.width
            }
            // A leaf gets a line of its own only if it then fits.
            _ => inner as u64 + span(0, last) + 1 > self.width,
        };
        let is_short = |at: usize| {
            matches!(marks[at].kind, MarkKind::Break { .. }) && span(at, at + 1) <= SHORT
        };
        Some(match breaking {
            Breaking::Hug if hugs() => Broken {
                breaking,
                inner: parent.inner,
                trailing: parent.trailing + closer,
                ..broken
            },
            Breaking::Fill if (1..last).all(is_short) => Broken { breaking, ..broken },
            _ => broken,
        })
    }
}
