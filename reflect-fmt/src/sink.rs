//! The buffered output that printers write to, with fast paths for numbers and padding.

use core::fmt::Write;
use reflect_core::__printers::{ShortText, TextBuffer};

/// A buffer in front of any `fmt::Write`.
pub(crate) type Sink<'w> = TextBuffer<'w, dyn Write + 'w>;

/// Builds a `ShortText` at compile time from a literal of up to seven bytes.
macro_rules! short {
    ($text:literal) => {
        const { reflect_core::__printers::ShortText::new($text) }
    };
}
pub(crate) use short;

/// A destination for text. Its methods return no errors; the implementation records any failure for
/// its owner to check later.
pub(crate) trait Text: Write + Sized {
    fn push(&mut self, text: &str);

    fn push_short(&mut self, text: ShortText);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_uint(&mut self, number: u64) {
        match ShortText::decimal(number) {
            Some(digits) => self.push_short(digits),
            None => self.push_large(number),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_int(&mut self, number: i64) {
        if number < 0 {
            self.push_short(short!("-"));
        }
        self.push_uint(number.unsigned_abs());
    }

    #[inline(never)]
    fn push_large(&mut self, number: u64) {
        self.push(itoa::Buffer::new().format(number));
    }

    #[inline]
    fn push_spaces(&mut self, count: usize) {
        self.repeat("                                ", count);
    }

    #[inline]
    fn push_zeros(&mut self, count: usize) {
        self.repeat("00000000000000000000000000000000", count);
    }

    /// Pushes `count` copies of an ASCII character. `run` is a string made only of that character.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn repeat(&mut self, run: &str, mut count: usize) {
        while count > run.len() {
            core::hint::cold_path();
            self.push(run);
            count -= run.len();
        }
        if count > 0 {
            self.push(run.split_at(count).0);
        }
    }
}

/// Whether this looks like an optimised build. In other builds, std's formatting is faster than
/// this crate's fast paths, because std is always compiled with optimisations.
pub(crate) const IS_OPTIMISED: bool = !cfg!(debug_assertions);

impl<W: Write + ?Sized> Text for TextBuffer<'_, W> {
    #[inline(always)]
    fn push(&mut self, text: &str) {
        TextBuffer::push(self, text);
    }

    #[inline(always)]
    fn push_short(&mut self, text: ShortText) {
        TextBuffer::push_short(self, text);
    }
}
