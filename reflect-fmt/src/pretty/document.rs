//! The layout engine. It knows text, groups and breaks, and nothing of values.
//!
//! The document is its own one-line form, with marks where it may break. A group that fits is
//! copied as it stands, so each byte and each mark is handled once.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::own::is_printable;
use crate::sink::{Sink, Text};

/// The width given to a forced line break, so that no group around it fits.
const TOO_WIDE: u64 = 1 << 32;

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
enum Kind {
    /// After an opening bracket. `close` is the index of its `Close`.
    Open { close: u32, breaking: Breaking },
    /// Before a part, at `gap` bytes of separator that a line break replaces.
    Break { gap: u8 },
    /// Before a closing bracket, at `gap` bytes of padding.
    Close { gap: u8 },
    /// A line break that is always taken, `levels` further in than the line before.
    Line { levels: u8 },
}

#[derive(Clone, Copy)]
struct Mark {
    at: usize,
    /// The width of the one-line form up to here.
    column: u64,
    kind: Kind,
}

#[derive(Default)]
pub(super) struct Document {
    text: String,
    /// The text's width less its length, which wraps below zero.
    excess: u64,
    marks: Vec<Mark>,
    pub color: bool,
}

/// A group that is being written.
#[derive(Clone, Copy)]
pub(super) struct Group {
    open: usize,
    padded: bool,
}

impl Text for Document {
    /// For ASCII, or for text that is measured afterwards.
    #[inline(always)]
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }
}

impl Write for Document {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

impl Document {
    pub fn new(color: bool) -> Document {
        Document {
            text: String::with_capacity(256),
            excess: 0,
            marks: Vec::with_capacity(32),
            color,
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn text(&self, start: usize, end: usize) -> &str {
        &self.text[start..end]
    }

    /// Adds what `write` writes, which may be any printable text, in a style.
    #[inline(always)]
    pub fn styled(&mut self, style: Style, write: impl FnOnce(&mut Document)) {
        self.painted(style, |document| {
            let start = document.len();
            write(document);
            if !document.text.as_bytes()[start..].is_ascii() {
                document.measure(start);
            }
        });
    }

    /// Like [`Document::styled`], for ASCII.
    #[inline(always)]
    pub fn painted(&mut self, style: Style, write: impl FnOnce(&mut Document)) {
        if self.color {
            self.escape_code(&style.render());
        }
        write(self);
        if self.color {
            self.escape_code(&style.render_reset());
        }
    }

    #[inline(never)]
    fn measure(&mut self, start: usize) {
        let added = &self.text[start..];
        self.excess =
            self.excess.wrapping_add(added.width() as u64).wrapping_sub(added.len() as u64);
    }

    #[inline(never)]
    fn escape_code(&mut self, code: &dyn fmt::Display) {
        let start = self.len();
        _ = write!(self.text, "{code}");
        self.excess = self.excess.wrapping_sub((self.len() - start) as u64);
    }

    /// Adds foreign text, with all that could act on a terminal escaped.
    pub fn foreign(&mut self, style: Style, text: &str) {
        self.styled(style, |document| push_printable(&mut document.text, text));
    }

    #[inline(always)]
    fn mark(&mut self, kind: Kind) {
        let at = self.len();
        self.marks.push(Mark { at, column: (at as u64).wrapping_add(self.excess), kind });
    }

    pub fn line(&mut self, levels: u8) {
        self.mark(Kind::Line { levels });
        self.excess = self.excess.wrapping_add(TOO_WIDE);
    }

    #[inline(always)]
    pub fn open(&mut self, opener: &str, breaking: Breaking) -> Group {
        self.push(opener);
        self.mark(Kind::Open { close: 0, breaking });
        Group { open: self.marks.len() - 1, padded: opener.ends_with('{') }
    }

    #[inline(always)]
    pub fn part(&mut self, group: Group) {
        let separator = if self.marks.len() > group.open + 1 {
            ", "
        } else if group.padded {
            " "
        } else {
            ""
        };
        self.mark(Kind::Break { gap: separator.len() as u8 });
        self.push(separator);
    }

    /// `closer` ends with the bracket. What comes before that is dropped if the group breaks.
    #[inline(always)]
    pub fn close(&mut self, group: Group, closer: &str) {
        let closer = if self.marks.len() > group.open + 1 { closer } else { closer.trim_start() };
        let index = self.marks.len() as u32;
        if let Kind::Open { close, .. } = &mut self.marks[group.open].kind {
            *close = index;
        }
        self.mark(Kind::Close { gap: closer.len() as u8 - 1 });
        self.push(closer);
    }

    pub fn lay_out(
        &self,
        width: usize,
        indent: usize,
        column: usize,
        out: &mut dyn Write,
    ) -> fmt::Result {
        let width = (width as u64).min(TOO_WIDE / 2);
        let mut page = Page {
            document: self,
            sink: Sink::new(out),
            width,
            indent,
            at: 0,
            measured: 0,
            column: column as u64,
        };
        page.run();
        page.sink.push(&self.text[page.at..]);
        page.sink.finish()
    }
}

pub(crate) fn push_printable(out: &mut String, text: &str) {
    for c in text.chars() {
        if is_printable(c) { out.push(c) } else { out.extend(c.escape_debug()) }
    }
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

struct Page<'d, 'w> {
    document: &'d Document,
    width: u64,
    indent: usize,
    /// How much of the text has been written, and its width in the one-line form.
    at: usize,
    measured: u64,
    column: u64,
    sink: Sink<'w>,
}

impl Page<'_, '_> {
    #[inline(always)]
    fn write_up_to(&mut self, mark: Mark) {
        self.sink.push(&self.document.text[self.at..mark.at]);
        self.column += mark.column.wrapping_sub(self.measured) % TOO_WIDE;
        (self.at, self.measured) = (mark.at, mark.column);
    }

    /// Puts a line break in place of the `gap` bytes at the mark just reached.
    #[inline(always)]
    fn new_line(&mut self, gap: u8, comma: bool, indentation: usize) {
        self.sink.push(if comma { ",\n" } else { "\n" });
        self.sink.repeat(b' ', indentation);
        self.at += usize::from(gap);
        self.measured = self.measured.wrapping_add(gap.into());
        self.column = indentation as u64;
    }

    fn run(&mut self) {
        let marks = &self.document.marks;
        let mut outer = Vec::new();
        let mut group = Broken { breaking: Breaking::Hug, inner: 0, outer: 0, trailing: 0 };
        let mut index = 0;
        while let Some(&mark) = marks.get(index).filter(|_| !self.sink.has_failed()) {
            let is_first = index > 0 && matches!(marks[index - 1].kind, Kind::Open { .. });
            self.write_up_to(mark);
            match mark.kind {
                Kind::Open { close, breaking } => {
                    match self.break_group(index, close as usize, breaking, group) {
                        Some(broken) => outer.push(core::mem::replace(&mut group, broken)),
                        None => index = close as usize,
                    }
                }
                Kind::Break { gap } => {
                    let width_with_comma = marks[index + 1].column.wrapping_sub(mark.column) + 1;
                    let fills = group.breaking == Breaking::Fill
                        && !is_first
                        && self.column + width_with_comma <= self.width;
                    if group.breaking != Breaking::Hug && !fills {
                        self.new_line(gap, !is_first, group.inner);
                    }
                }
                Kind::Close { gap } => {
                    if group.breaking != Breaking::Hug {
                        self.new_line(gap, true, group.outer);
                    }
                    group = outer.pop().unwrap_or(group);
                }
                Kind::Line { levels } => {
                    self.new_line(0, false, group.inner + usize::from(levels) * self.indent)
                }
            }
            index += 1;
        }
    }

    /// How the group that opens at `open` breaks, or `None` if it stays on its line.
    #[inline(always)]
    fn break_group(
        &self,
        open: usize,
        close: usize,
        breaking: Breaking,
        parent: Broken,
    ) -> Option<Broken> {
        let marks = &self.document.marks[open..=close];
        let span = |from: usize, to: usize| marks[to].column.wrapping_sub(marks[from].column);
        let last = marks.len() - 1;
        let closer =
            if let Kind::Close { gap } = marks[last].kind { u64::from(gap) + 1 } else { 1 };
        if last == 1 || self.column + span(0, last) + closer + parent.trailing <= self.width {
            return None;
        }
        let inner = parent.inner + self.indent;
        let broken = Broken { breaking: Breaking::Lines, inner, outer: parent.inner, trailing: 1 };
        let hugs = || match marks[2].kind {
            Kind::Open { .. } | Kind::Line { .. } => {
                self.column + span(0, 2) + parent.trailing < self.width
            }
            // A leaf gets a line of its own only if it then fits.
            _ => inner as u64 + span(0, last) + 1 > self.width,
        };
        let is_short =
            |at: usize| matches!(marks[at].kind, Kind::Break { .. }) && span(at, at + 1) <= SHORT;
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
