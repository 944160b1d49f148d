//! A buffer for printers. Safe code would have to zero it first and validate it afterwards, and
//! each costs as much as printing a small value does.

use core::fmt::{self, Write};
use core::mem::MaybeUninit;

use super::scalar::Unaligned;
use crate::table::{Field, Record};

const CAPACITY: usize = 512;

/// The bytes that one store covers.
const WORD: usize = 8;

/// Text of up to seven bytes, which fits a register, and which a [`TextBuffer`] takes in one store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// The invariant: in memory, the last byte counts those before it that are UTF-8 text.
pub struct ShortText(u64);

impl ShortText {
    /// Panics if the text is longer than seven bytes.
    pub const fn new(text: &str) -> ShortText {
        assert!(text.len() < WORD);
        let mut bytes = [0; WORD];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        bytes[WORD - 1] = text.len() as u8;
        ShortText(u64::from_ne_bytes(bytes))
    }

    /// The decimal digits of a number below 10,000,000. They are made in a register, since to read
    /// back digits that were stored in pairs stalls the processor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn decimal(number: u64) -> Option<ShortText> {
        let (digits, len) = if number < 10 {
            (number, 1)
        } else if number < 100 {
            ((number / 10) | (number % 10) << 8, 2)
        } else if number < 10_000_000 {
            // Each step splits every lane in two: by 10,000, by 100 and by 10.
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

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: the invariant.
        unsafe {
            &*(core::ptr::slice_from_raw_parts((&raw const self.0).cast::<u8>(), self.len())
                as *const str)
        }
    }
}

/// Gathers the many short pieces of a printed value, so that the writer is called once for all.
/// The writer's first error is kept, and ends the output.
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
    // The invariant: `len` is at most the capacity, and so many bytes are whole `str`s in a row.
    bytes: &'w mut MaybeUninit<[u8; CAPACITY]>,
    len: usize,
    failed: bool,
    out: &'w mut W,
}

impl<'w, W: Write + ?Sized> TextBuffer<'w, W> {
    /// The memory for a buffer. It is apart, so that moving a printer does not move it.
    pub const ROOM: MaybeUninit<[u8; CAPACITY]> = MaybeUninit::uninit();

    /// An empty buffer before `out`.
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
        // SAFETY: eight bytes fit after `len`, and only those of the text are counted.
        unsafe { (*(end as *mut Unaligned<u64>)).0 = text.0 };
        self.len += text.len();
    }

    /// Adds a field's name between two short texts.
    #[inline(always)]
    pub fn push_field(&mut self, before: ShortText, field: Field, after: ShortText) {
        self.push_name(before, field.name(), field.owner().names, after);
    }

    /// Adds a record's name, and a short text.
    #[inline(always)]
    pub fn push_record(&mut self, record: Record, after: ShortText) {
        self.push_name(const { ShortText::new("") }, record.name(), record.owner().names, after);
    }

    /// Where the block goes on for long enough after the name, a move of fixed size needs no branch
    /// on the name's length.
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
        // SAFETY: the name lies in the block (T3), which has `MOVED` bytes from there on. All three
        // moves fit after `len`, and only the bytes of the three texts are counted.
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
        // SAFETY: `count` bytes fit after `len`, and each move lies within both those and the text.
        // Two moves that overlap beat a call for the short pieces that most output is made of.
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

    /// Returns false if the text is so long that it went straight to the writer.
    #[cold]
    fn make_room_for(&mut self, text: &str) -> bool {
        if text.len() > CAPACITY {
            self.bypass(|out| out.write_str(text));
        }
        self.make_room();
        text.len() <= CAPACITY
    }

    /// Writes out what was pushed, and says whether the writer has ever failed.
    #[inline]
    pub fn flush(&mut self) -> fmt::Result {
        if self.len > 0 && !self.failed {
            let bytes =
                core::ptr::slice_from_raw_parts(self.bytes as *mut _ as *const u8, self.len);
            // SAFETY: the invariant.
            self.failed = self.out.write_str(unsafe { &*(bytes as *const str) }).is_err();
        }
        self.len = 0;
        if self.failed { Err(fmt::Error) } else { Ok(()) }
    }

    /// Lends the writer itself, with all that was pushed already in it.
    #[inline]
    pub fn bypass(&mut self, write: impl FnOnce(&mut W) -> fmt::Result) {
        if let Ok(()) = self.flush() {
            self.failed = write(self.out).is_err();
        }
    }

    /// Ends the output, as if the writer had failed after what was pushed.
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
