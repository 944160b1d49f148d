//! Text in its one-line form, with marks where it may break. It knows nothing of values.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use anstyle::Style;
use reflect_core::__printers::ShortText;
use unicode_width::UnicodeWidthStr;

use super::page::{Breaking, Mark, MarkKind, Page, TOO_WIDE};
use crate::printable::is_printable;
use crate::sink::Text;

/// So much text is gathered before what can be laid out is written and dropped.
const BATCH: usize = 8 << 10;

pub(super) struct Document<'w> {
    text: String,
    /// What to add to the text's length for the width of all that was ever added. It wraps.
    excess: u64,
    marks: Vec<Mark>,
    /// How many marks have been laid out and dropped.
    dropped: usize,
    /// The length at which to lay out again.
    next_batch: usize,
    color: bool,
    page: Page<'w>,
}

/// A group that is being written.
#[derive(Clone, Copy)]
pub(super) struct Group {
    open: usize,
    padded: bool,
}

impl Text for Document<'_> {
    /// For ASCII, or for text that is measured afterwards.
    #[inline]
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    #[inline]
    fn push_short(&mut self, text: ShortText) {
        self.push(text.as_str());
    }
}

impl Write for Document<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

impl<'w> Document<'w> {
    pub fn new(page: Page<'w>, color: bool) -> Document<'w> {
        let (text, marks) = (String::with_capacity(256), Vec::with_capacity(32));
        Document { text, excess: 0, marks, dropped: 0, next_batch: BATCH, color, page }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// The text from a length that was read since the last [`Document::write_batch`].
    pub fn since(&self, start: usize) -> &str {
        &self.text[start..]
    }

    /// Adds what `write` writes, which may be any printable text, in a style.
    #[inline]
    pub fn styled(&mut self, style: Style, write: impl FnOnce(&mut Self)) {
        let start = self.begin(style);
        write(self);
        self.measure(start);
        self.end(style);
    }

    /// Like [`styled`](Self::styled), where what is written is ASCII if `source` is. To look at text that
    /// was just written stalls the processor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn styled_from(&mut self, style: Style, source: &str, write: impl FnOnce(&mut Self)) {
        let start = self.begin(style);
        write(self);
        if !source.is_ascii() {
            self.measure(start);
        }
        self.end(style);
    }

    #[inline]
    pub fn begin(&mut self, style: Style) -> usize {
        if self.color {
            self.escape_code(style, false);
        }
        self.text.len()
    }

    /// Ends a style whose text was ASCII.
    #[inline]
    pub fn end(&mut self, style: Style) {
        if self.color {
            self.escape_code(style, true);
        }
    }

    #[inline(never)]
    fn measure(&mut self, start: usize) {
        let added = &self.text[start..];
        self.excess =
            self.excess.wrapping_add(added.width() as u64).wrapping_sub(added.len() as u64);
    }

    #[inline(never)]
    fn escape_code(&mut self, style: Style, ends: bool) {
        let start = self.text.len();
        _ = if ends { write!(self.text, "{style:#}") } else { write!(self.text, "{style}") };
        self.excess = self.excess.wrapping_sub((self.text.len() - start) as u64);
    }

    /// Adds foreign text, with all that could act on a terminal escaped.
    pub fn foreign(&mut self, text: &str) {
        self.styled(Style::new(), |document| push_printable(&mut document.text, text));
    }

    #[inline]
    fn mark(&mut self, kind: MarkKind) {
        let at = self.text.len();
        self.marks.push(Mark { at, column: (at as u64).wrapping_add(self.excess), kind });
    }

    pub fn line(&mut self, levels: u8) {
        self.mark(MarkKind::Line { levels });
        self.excess = self.excess.wrapping_add(TOO_WIDE);
    }

    #[inline]
    fn is_empty(&self, group: Group) -> bool {
        self.dropped + self.marks.len() == group.open + 1
    }

    #[inline]
    pub fn open(&mut self, opener: &str, breaking: Breaking) -> Group {
        self.push(opener);
        self.mark(MarkKind::Open { len: 0, breaking });
        Group { open: self.dropped + self.marks.len() - 1, padded: opener.ends_with('{') }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part(&mut self, group: Group) {
        if self.is_empty(group) {
            self.mark(MarkKind::Break { gap: group.padded.into(), is_first: true });
            self.text.extend(group.padded.then_some(' '));
        } else {
            self.mark(MarkKind::Break { gap: 2, is_first: false });
            self.push(", ");
        }
    }

    /// `closer` ends with the bracket. What comes before that is dropped if the group breaks.
    #[inline]
    pub fn close(&mut self, group: Group, closer: &str) {
        let closer = if self.is_empty(group) { closer.trim_ascii_start() } else { closer };
        let inside = self.dropped + self.marks.len() - group.open;
        if let Some(MarkKind::Open { len, .. }) =
            group.open.checked_sub(self.dropped).map(|open| &mut self.marks[open].kind)
        {
            *len = inside as u32;
        }
        self.mark(MarkKind::Close { gap: closer.len() as u8 - 1 });
        self.push(closer);
    }

    /// Once there is a batch of text, writes as much of it as nothing later can change.
    #[inline]
    pub fn write_batch(&mut self) {
        if self.text.len() >= self.next_batch {
            self.write_settled();
        }
    }

    #[inline(never)]
    fn write_settled(&mut self) {
        let (marks, bytes) = self.page.lay_out(&self.text, &self.marks, false);
        self.marks.drain(..marks);
        self.marks.iter_mut().for_each(|mark| mark.at -= bytes);
        self.text.drain(..bytes);
        (self.dropped, self.excess) =
            (self.dropped + marks, self.excess.wrapping_add(bytes as u64));
        self.next_batch = BATCH.max(2 * self.text.len());
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.page.sink.has_failed()
    }

    pub fn finish(&mut self) -> fmt::Result {
        let (_, written) = self.page.lay_out(&self.text, &self.marks, true);
        self.page.sink.push(&self.text[written..]);
        self.page.sink.flush()
    }
}

pub(crate) fn push_printable(out: &mut String, text: &str) {
    for c in text.chars() {
        if is_printable(c) { out.push(c) } else { out.extend(c.escape_debug()) }
    }
}
