//! A small buffer before a writer, so that the many short pieces of a value cost no call each.

use core::fmt::{self, Write};

const CAPACITY: usize = 480;

/// Somewhere to put text, where a failure is dealt with later.
pub(crate) trait Text: Write {
    fn push(&mut self, text: &str);

    #[inline]
    fn push_uint(&mut self, number: u64) {
        self.push(itoa::Buffer::new().format(number));
    }

    #[inline]
    fn push_int(&mut self, number: i64) {
        if number < 0 {
            self.push("-");
        }
        self.push_uint(number.unsigned_abs());
    }
}

/// The writer's first error is kept, and ends the output.
pub(crate) struct Sink<'w> {
    len: usize,
    result: fmt::Result,
    out: &'w mut dyn Write,
    /// Whole `str`s, one after another.
    bytes: [u8; CAPACITY],
}

impl<'w> Sink<'w> {
    #[inline(always)]
    pub fn new(out: &'w mut dyn Write) -> Sink<'w> {
        Sink { len: 0, result: Ok(()), out, bytes: [0; CAPACITY] }
    }

    #[inline(never)]
    fn push_after_flush(&mut self, text: &str) {
        self.flush();
        if text.len() <= CAPACITY {
            self.bytes[..text.len()].copy_from_slice(text.as_bytes());
            self.len = text.len();
        } else if self.result.is_ok() {
            self.result = self.out.write_str(text);
        }
    }

    /// Pushes an ASCII `byte` `count` times.
    #[inline]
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

    #[inline(always)]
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
    #[inline(always)]
    fn push(&mut self, text: &str) {
        match self.bytes.get_mut(self.len..).and_then(|room| room.get_mut(..text.len())) {
            Some(room) => {
                copy(room, text.as_bytes());
                self.len += text.len();
            }
            None => self.push_after_flush(text),
        }
    }
}

/// Two overlapping moves beat a call to `memcpy` for the short pieces that most output is made of.
#[inline(always)]
fn copy(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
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
        _ => to.copy_from_slice(from),
    }
}

impl Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        self.result
    }
}
