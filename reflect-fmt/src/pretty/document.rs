//! Collects output as a single line of text, with marks at the places where the line may break.
//!
//! A *group* is a pair of brackets and the comma-separated parts between them. The document passes
//! its text and marks to a [`Page`] in batches, and knows nothing about the values being printed.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use anstyle::Style;
use reflect_core::__printers::ShortText;
use unicode_width::UnicodeWidthStr;

use super::page::{Breaking, Mark, MarkKind, Page, TOO_WIDE};
use crate::printable::is_printable;
use crate::sink::Text;

/// How many bytes to collect before laying out the finished text and removing it from memory.
const BATCH: usize = 8 << 10;

pub(super) struct Document<'w> {
    text: String,
    /// The display width of everything added so far, minus `text.len()`, in wrapping arithmetic. It
    /// accounts for non-ASCII text, colour codes, forced line breaks and text already written.
    excess: u64,
    marks: Vec<Mark>,
    /// How many marks have been laid out and dropped.
    dropped: usize,
    /// The length of `text` at which the next batch is laid out.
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
    /// Appends text, counting one column per byte. Non-ASCII text must be measured afterwards.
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

    /// Returns the text from `start` onwards. `start` must be a result of [`Document::len`] from
    /// after the last [`Document::write_batch`].
    pub fn since(&self, start: usize) -> &str {
        &self.text[start..]
    }

    /// Runs `write` in the given style, and measures the width of the printable text that it adds.
    #[inline]
    pub fn styled(&mut self, style: Style, write: impl FnOnce(&mut Self)) {
        let start = self.begin(style);
        write(self);
        self.measure(start);
        self.end(style);
    }

    /// Like [`styled`](Self::styled), but skips the measurement if `source` is ASCII, in which case
    /// `write` must add only ASCII. Testing `source` is faster, because reading back text that was
    /// just written stalls the processor.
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

    /// Adds text from a type's own `Debug`, escaping every character that could control a terminal.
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

    /// Ends a group. The last byte of `closer` is the bracket. Any bytes before the bracket are
    /// dropped if the group is split across lines.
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

    /// If a batch of text has accumulated, writes the part whose layout can no longer change.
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
