//! The layout engine, which decides which marks in a document become line breaks.
//!
//! A *group* is a pair of brackets and the parts between them. A group that fits on the current
//! line is copied unchanged, and any other is *broken* across lines. Each byte and each mark is
//! handled once.

use alloc::vec::Vec;

use crate::sink::{Sink, Text, short};

/// The width given to a forced line break, so that no group around it fits.
pub(super) const TOO_WIDE: u64 = 1 << 32;

/// A list puts several elements on each line only if no element is wider than this.
const SHORT: u64 = 24;

/// How to lay out a group that does not fit on one line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Breaking {
    /// Each part gets its own line.
    Lines,
    /// Each line holds as many parts as fit, provided that all the parts are short.
    Fill,
    /// The only part stays on the same lines as the brackets if possible, as in `Some(Point {`.
    Hug,
}

#[derive(Clone, Copy)]
pub(super) enum MarkKind {
    /// Follows an opening bracket. The matching `Close` is `len` marks later. `len` is zero until
    /// the group is closed.
    Open { len: u32, breaking: Breaking },
    /// Precedes a part. A line break here replaces the next `gap` bytes, which are the separator.
    Break { gap: u8, is_first: bool },
    /// Precedes a closing bracket. A line break here replaces the next `gap` bytes of padding.
    Close { gap: u8 },
    /// A forced line break, indented `levels` levels deeper than the parts of its group.
    Line { levels: u8 },
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub at: usize,
    /// The display width of the single-line text up to this mark.
    pub column: u64,
    pub kind: MarkKind,
}

/// A group that did not fit.
#[derive(Clone, Copy)]
struct Broken {
    breaking: Breaking,
    /// The indentation of the group's parts. `outer` is that of its closing bracket.
    inner: usize,
    outer: usize,
    /// The width of the punctuation that follows the group's last part on the same line.
    trailing: u64,
}

pub(super) struct Page<'w> {
    pub sink: Sink<'w>,
    width: u64,
    indent: usize,
    /// The width that the text written so far would have on a single line.
    measured: u64,
    column: u64,
    group: Broken,
    outer: Vec<Broken>,
}

impl<'w> Page<'w> {
    /// Creates a page on which `column` columns of the first line are already used.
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

    /// Writes `text` up to the first mark whose layout depends on text that has not arrived yet.
    /// Returns the numbers of marks and bytes consumed. `is_whole` means that no more will arrive.
    pub fn lay_out(&mut self, text: &str, marks: &[Mark], is_whole: bool) -> (usize, usize) {
        let (mut index, mut written) = (0, 0);
        // Deciding on a line break needs up to two marks of lookahead.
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

    /// Decides how to break the group that `marks` covers. Returns `None` if the group, or as much
    /// of it as has arrived, fits on the line.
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
            // A part without brackets moves to its own line only if it would fit there.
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
