//! An output buffer for printers. It uses `unsafe` to avoid zeroing the buffer and validating its
//! UTF-8, each of which would cost as much as printing a small value.

use core::fmt::{self, Write};
use core::mem::MaybeUninit;

use super::scalar::Unaligned;
use crate::table::{Field, Record};

const CAPACITY: usize = 512;

/// The size of a [`ShortText`], which one store instruction can write.
const WORD: usize = 8;

/// A string of up to seven bytes. It fits in a register, so a [`TextBuffer`] appends it in one
/// store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// Invariant: the last byte in memory is the length, and that many leading bytes are valid UTF-8.
pub struct ShortText(u64);

impl ShortText {
    /// Creates a short text. Panics if `text` is longer than seven bytes.
    pub const fn new(text: &str) -> ShortText {
        assert!(text.len() < WORD);
        let mut bytes = [0; WORD];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        bytes[WORD - 1] = text.len() as u8;
        ShortText(u64::from_ne_bytes(bytes))
    }

    /// Formats `number` in decimal, or returns `None` if it has more than seven digits.
    ///
    /// The digits are computed in a register, because storing them in pairs and reading them back
    /// as one word stalls the processor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn decimal(number: u64) -> Option<ShortText> {
        let (digits, len) = if number < 10 {
            (number, 1)
        } else if number < 100 {
            ((number / 10) | (number % 10) << 8, 2)
        } else if number < 10_000_000 {
            // Treat the word as a vector of numbers. Each step splits every number into a quotient
            // and a remainder: first by 10,000, then by 100, then by 10.
            let fours = (number / 10_000) | (number % 10_000) << 32;
            let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
            let twos = hundreds | (fours - 100 * hundreds) << 16;
            let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
            let zeros = 5
                - (number > 999) as u64
                - (number > 9999) as u64
                - (number > 99_999) as u64
                - (number > 999_999) as u64;
            ((tens | (twos - 10 * tens) << 8) >> (8 * zeros), 8 - zeros)
        } else {
            return None;
        };
        Some(ShortText(u64::from_le(
            (digits & 0x000f_0f0f_0f0f_0f0f) | 0x0030_3030_3030_3030 | len << 56,
        )))
    }

    #[inline(always)]
    fn len(self) -> usize {
        (if cfg!(target_endian = "little") { self.0 >> 56 } else { self.0 & 0xff }) as usize
    }

    /// Returns the text as a `str`.
    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: by the struct's invariant, the first `len()` bytes are valid UTF-8.
        unsafe {
            &*(core::ptr::slice_from_raw_parts((&raw const self.0).cast::<u8>(), self.len())
                as *const str)
        }
    }
}

/// Collects the many short pieces of a printed value, and passes them to a writer in few calls.
/// After the writer's first error, all further output is discarded.
///
/// ```
/// use reflect_core::__printers::{ShortText, TextBuffer};
///
/// let mut text = String::new();
/// let mut room = TextBuffer::<String>::ROOM;
/// let mut buffer = TextBuffer::new(&mut room, &mut text);
/// buffer.push("one");
/// buffer.push_short(const { ShortText::new(", ") });
/// buffer.push("two");
/// buffer.flush()?;
/// assert_eq!(text, "one, two");
/// # Ok::<(), std::fmt::Error>(())
/// ```
pub struct TextBuffer<'w, W: ?Sized> {
    // Invariant: `len` is at most `CAPACITY`, and the first `len` bytes are initialized, valid
    // UTF-8.
    bytes: &'w mut MaybeUninit<[u8; CAPACITY]>,
    len: usize,
    failed: bool,
    out: &'w mut W,
}

impl<'w, W: Write + ?Sized> TextBuffer<'w, W> {
    /// Uninitialized memory to pass to [`new`](Self::new). The buffer only borrows its memory, so
    /// that moving a printer does not copy it.
    pub const ROOM: MaybeUninit<[u8; CAPACITY]> = MaybeUninit::uninit();

    /// Creates an empty buffer that writes to `out`.
    #[inline(always)]
    pub fn new(room: &'w mut MaybeUninit<[u8; CAPACITY]>, out: &'w mut W) -> Self {
        TextBuffer { bytes: room, len: 0, failed: false, out }
    }

    /// Adds a short text.
    #[inline(always)]
    pub fn push_short(&mut self, text: ShortText) {
        if self.len > CAPACITY - WORD {
            self.make_room();
        }
        let end = (self.bytes as *mut _ as *mut u8).wrapping_add(self.len);
        // SAFETY: eight bytes fit after `len`, and `len` grows only by the length of the text.
        unsafe { (*(end as *mut Unaligned<u64>)).0 = text.0 };
        self.len += text.len();
    }

    /// Adds a field's name between two short texts.
    #[inline(always)]
    pub fn push_field(&mut self, before: ShortText, field: Field, after: ShortText) {
        self.push_name(before, field.name(), field.owner().names, after);
    }

    /// Adds the name of a struct or a variant, followed by `after`.
    #[inline(always)]
    pub fn push_record(&mut self, record: Record, after: ShortText) {
        self.push_name(const { ShortText::new("") }, record.name(), record.owner().names, after);
    }

    /// Adds `name` between two short texts. `name` is a substring of `block`, the string that holds
    /// all of a type's names. If the block is long enough, this copies a fixed number of bytes,
    /// which is faster than a copy of variable length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_name(&mut self, before: ShortText, name: &str, block: &str, after: ShortText) {
        const MOVED: usize = 24;
        let (block_start, count) = (block as *const str as *const u8, name.len());
        let offset = name as *const str as *const u8 as usize - block_start as usize;
        if count > MOVED || offset + MOVED > block.len() || self.len > CAPACITY - MOVED - 2 * WORD {
            return self.push_apart(before, name, after);
        }
        let start = self.len + before.len();
        let to = self.bytes as *mut _ as *mut u8;
        // SAFETY: the name lies in the block (T3), which has at least `MOVED` bytes from that
        // offset on. All three writes fit in the buffer, and `len` grows only by the lengths of the
        // three texts.
        unsafe {
            (*(to.add(self.len) as *mut Unaligned<u64>)).0 = before.0;
            *(to.add(start) as *mut [u8; MOVED]) = *(block_start.add(offset) as *const [u8; MOVED]);
            (*(to.add(start + count) as *mut Unaligned<u64>)).0 = after.0;
        }
        self.len = start + count + after.len();
    }

    #[inline(never)]
    fn push_apart(&mut self, before: ShortText, text: &str, after: ShortText) {
        self.push_short(before);
        self.push(text);
        self.push_short(after);
    }

    /// Adds any text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, text: &str) {
        let (from, count) = (text as *const str as *const u8, text.len());
        if count > CAPACITY - self.len && !self.make_room_for(text) {
            return;
        }
        let to = (self.bytes as *mut _ as *mut u8).wrapping_add(self.len);
        macro_rules! both_ends {
            ($size:literal) => {{
                *(to as *mut [u8; $size]) = *(from as *const [u8; $size]);
                *(to.wrapping_add(count - $size) as *mut [u8; $size]) =
                    *(from.wrapping_add(count - $size) as *const [u8; $size]);
            }};
        }
        // SAFETY: `count` bytes fit after `len`, and each copy stays within those bytes and the
        // text. Most pieces are short, and for those two overlapping copies are faster than calling
        // `memcpy`.
        unsafe {
            if count >= 8 {
                if count <= 16 {
                    both_ends!(8)
                } else if count <= 32 {
                    both_ends!(16)
                } else {
                    to.copy_from_nonoverlapping(from, count)
                }
            } else if count >= 4 {
                both_ends!(4)
            } else if count >= 2 {
                both_ends!(2)
            } else if count == 1 {
                *to = *from;
            }
        }
        self.len += count;
    }

    #[cold]
    fn make_room(&mut self) {
        _ = self.flush();
    }

    /// Flushes the buffer. If `text` can never fit, this also writes it directly and returns false.
    #[cold]
    fn make_room_for(&mut self, text: &str) -> bool {
        if text.len() > CAPACITY {
            self.bypass(|out| out.write_str(text));
        }
        self.make_room();
        text.len() <= CAPACITY
    }

    /// Passes the buffered text to the writer.
    ///
    /// # Errors
    /// Fails if the writer has ever failed, or if [`fail`](Self::fail) was called.
    #[inline]
    pub fn flush(&mut self) -> fmt::Result {
        if self.len > 0 && !self.failed {
            let bytes =
                core::ptr::slice_from_raw_parts(self.bytes as *mut _ as *const u8, self.len);
            // SAFETY: by the struct's invariant, the first `len` bytes are initialized, valid
            // UTF-8.
            self.failed = self.out.write_str(unsafe { &*(bytes as *const str) }).is_err();
        }
        self.len = 0;
        if self.failed { Err(fmt::Error) } else { Ok(()) }
    }

    /// Flushes the buffer, and then calls `write` with the underlying writer unless that has
    /// failed.
    #[inline]
    pub fn bypass(&mut self, write: impl FnOnce(&mut W) -> fmt::Result) {
        if let Ok(()) = self.flush() {
            self.failed = write(self.out).is_err();
        }
    }

    /// Flushes the buffer, and then ends the output as if the writer had failed.
    pub fn fail(&mut self) {
        self.bypass(|_| Err(fmt::Error));
    }

    /// Whether the writer has failed, so that nothing more will be written.
    #[inline(always)]
    pub fn has_failed(&self) -> bool {
        self.failed
    }
}

impl<W: Write + ?Sized> Write for TextBuffer<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        if self.failed { Err(fmt::Error) } else { Ok(()) }
    }
}

impl<W: ?Sized> fmt::Debug for TextBuffer<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextBuffer({} bytes)", self.len)
    }
}
