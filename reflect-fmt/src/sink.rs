//! A small buffer before a writer, so that the many short pieces of a value cost no call each.

use core::fmt::{self, Write};

const CAPACITY: usize = 384;

/// Apart from the sink, so that making a printer does not move it.
pub(crate) type Buffer = [u8; CAPACITY];
pub(crate) const EMPTY: Buffer = [0; CAPACITY];

/// Somewhere to put text, where a failure is dealt with later.
pub(crate) trait Text: Write {
    fn push_all<const N: usize>(&mut self, pieces: [&str; N]);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, text: &str) {
        self.push_all([text]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_uint(&mut self, number: u64) {
        self.push(itoa::Buffer::new().format(number));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_int(&mut self, number: i64) {
        self.push(itoa::Buffer::new().format(number));
    }
}

/// The writer's first error is kept, and ends the output.
pub(crate) struct Sink<'w> {
    len: usize,
    result: fmt::Result,
    out: &'w mut dyn Write,
    /// Whole `str`s, one after another.
    bytes: &'w mut Buffer,
}

impl<'w> Sink<'w> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(bytes: &'w mut Buffer, out: &'w mut dyn Write) -> Sink<'w> {
        Sink { len: 0, result: Ok(()), out, bytes }
    }

    #[cold]
    fn push_after_flush(&mut self, text: &str) {
        if self.len + text.len() > CAPACITY {
            self.flush();
        }
        if let Some(room) = self.bytes[self.len..].get_mut(..text.len()) {
            room.copy_from_slice(text.as_bytes());
            self.len += text.len();
        } else if self.result.is_ok() {
            self.result = self.out.write_str(text);
        }
    }

    /// Pushes the end of a line, and the indentation of the next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new_line(&mut self, ending: &str, indentation: usize) {
        self.push(ending);
        self.repeat(b' ', indentation);
    }

    /// Pushes an ASCII `byte` `count` times.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn repeat(&mut self, byte: u8, mut count: usize) {
        // A fill of fixed size needs no call, and what lies past `len` is free to overwrite.
        const STEP: usize = 32;
        while count > 0 {
            if self.len > CAPACITY - STEP {
                self.flush();
            }
            self.bytes[self.len..][..STEP].fill(byte);
            self.len += count.min(STEP);
            count = count.saturating_sub(STEP);
        }
    }

    pub fn flush(&mut self) {
        let pending = &self.bytes[..core::mem::take(&mut self.len)];
        if self.result.is_ok() && !pending.is_empty() {
            self.result =
                self.out.write_str(str::from_utf8(pending).expect("only whole strings are pushed"));
        }
    }

    /// The writer itself, with all that was pushed already in it.
    pub fn bypass(&mut self, write: impl FnOnce(&mut dyn Write) -> fmt::Result) {
        self.flush();
        self.result = self.result.and_then(|()| write(self.out));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_failed(&self) -> bool {
        self.result.is_err()
    }

    #[inline]
    pub fn finish(&mut self) -> fmt::Result {
        self.flush();
        self.result
    }
}

impl Text for Sink<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_all<const N: usize>(&mut self, pieces: [&str; N]) {
        let end = pieces.iter().fold(self.len, |end, piece| end + piece.len());
        let Some(mut room) = self.bytes.get_mut(self.len..end) else {
            for piece in pieces {
                self.push_after_flush(piece);
            }
            return;
        };
        for piece in pieces {
            let Some(to) = room.split_off_mut(..piece.len()) else { break };
            copy(to, piece.as_bytes());
        }
        self.len = end;
    }
}

/// Two overlapping moves beat a call to `memcpy` for the short pieces that most output is made of.
#[cfg_attr(not(debug_assertions), inline(always))]
fn copy(to: &mut [u8], from: &[u8]) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let tail = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[tail..][..N].copy_from_slice(&from[tail..][..N]);
    }
    match from.len() {
        0 => {}
        1 => to[0] = from[0],
        2..4 => ends::<2>(to, from),
        4..8 => ends::<4>(to, from),
        8..=16 => ends::<8>(to, from),
        17..=32 => ends::<16>(to, from),
        _ => to.copy_from_slice(from),
    }
}

impl Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        self.result
    }
}
