//! Where printers put their text.

use core::fmt::Write;

use reflect_core::{Short, TextBuffer};

/// A buffer before any writer.
pub(crate) type Sink<'w> = TextBuffer<'w, dyn Write + 'w>;

/// A text of up to eight bytes, prepared at compile time.
macro_rules! short {
    ($text:literal) => {
        const { reflect_core::Short::new($text) }
    };
}
pub(crate) use short;

/// Somewhere to put text, where a failure is dealt with later.
pub(crate) trait Text: Write + Sized {
    fn push(&mut self, text: &str);

    fn push_short(&mut self, text: Short);

    #[inline]
    fn push_integer(&mut self, number: impl itoa::Integer + core::fmt::Display) {
        match IS_OPTIMISED {
            true => self.push(itoa::Buffer::new().format(number)),
            false => _ = write!(self, "{number}"),
        }
    }

    #[inline]
    fn push_spaces(&mut self, count: usize) {
        self.repeat("                                ", count);
    }

    #[inline]
    fn push_zeros(&mut self, count: usize) {
        self.repeat("00000000000000000000000000000000", count);
    }

    /// Pushes `count` bytes, taken from a run of one ASCII character.
    #[inline]
    fn repeat(&mut self, run: &str, mut count: usize) {
        while count > run.len() {
            self.push(run);
            count -= run.len();
        }
        self.push(run.split_at(count).0);
    }
}

/// Where this is false, std's own formatting is quicker than a library's, as std comes optimised.
pub(crate) const IS_OPTIMISED: bool = !cfg!(debug_assertions);

impl<W: Write + ?Sized> Text for TextBuffer<'_, W> {
    #[inline(always)]
    fn push(&mut self, text: &str) {
        TextBuffer::push(self, text);
    }

    #[inline(always)]
    fn push_short(&mut self, text: Short) {
        TextBuffer::push_short(self, text);
    }
}
