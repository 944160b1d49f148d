//! Decides which characters can be printed without escaping, according to std's Unicode tables.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Whether `c` is printable and does not combine with the preceding character. `Debug` does not
/// escape such a character unless it is a quote or a backslash.
#[inline]
pub(crate) fn is_plain(c: char) -> bool {
    // std's lookup takes about 25 ns per character, so positive answers are cached in a bit set. If
    // a race loses an update, the answer is simply computed again.
    static KNOWN: [AtomicU8; 0x20000 / 8] = [const { AtomicU8::new(0) }; _];
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    let (known, bit) = (KNOWN.get(c as usize / 8), 1 << (c as u32 % 8));
    let bits = known.map_or(0, |known| known.load(Relaxed));
    let is_plain = bits & bit != 0 || c.escape_debug().len() == 1;
    if let Some(known) = known.filter(|_| is_plain && bits & bit == 0) {
        known.store(bits | bit, Relaxed);
    }
    is_plain
}

/// Whether `c` is a letter, a mark, a number, punctuation, a symbol or the ASCII space.
#[inline]
pub(crate) fn is_printable(c: char) -> bool {
    // `str::escape_debug` escapes a combining mark only at the start, so put a letter before `c`.
    let is_mark = || {
        let mut text = [b'a'; 5];
        let len = 1 + c.encode_utf8(&mut text[1..]).len();
        str::from_utf8(&text[..len]).is_ok_and(|text| text.escape_debug().nth(1) == Some(c))
    };
    is_plain(c) || (!c.is_ascii() && is_mark())
}
