//! Formats strings and bytes under Go's verbs.

use alloc::string::String;
use core::fmt::Write;

use super::pen::Pen;
use crate::printable::is_printable;

/// Decodes `bytes` into characters. As in Go, each byte of invalid UTF-8 is a separate item.
fn runes(bytes: &[u8]) -> impl Iterator<Item = Result<char, u8>> + Clone {
    bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err))
    })
}

impl Pen<'_> {
    /// Writes a string. `verb` must be valid for strings.
    #[inline]
    pub(super) fn string(&mut self, text: &str, verb: char) {
        if verb != 's' && (verb != 'v' || self.verb.source) {
            return self.bytes(text.as_bytes(), verb);
        }
        let end = self.verb.precision.and_then(|count| text.char_indices().nth(count));
        self.pad(end.map_or(text, |(end, _)| &text[..end]), true);
    }

    pub(super) fn bytes(&mut self, bytes: &[u8], verb: char) {
        let (limit, flags) = (self.verb.precision.unwrap_or(usize::MAX), self.verb.flags);
        let bytes = match verb {
            _ if limit >= bytes.len() => bytes,
            'x' | 'X' => &bytes[..limit],
            _ => {
                &bytes[..runes(bytes).take(limit).map(|rune| rune.map_or(1, char::len_utf8)).sum()]
            }
        };
        let runes = runes(bytes);
        match verb {
            'x' | 'X' => self.hex(bytes, verb),
            's' => self.pad_composed(true, |text| {
                text.extend(runes.map(|rune| rune.unwrap_or(char::REPLACEMENT_CHARACTER)))
            }),
            _ if flags.sharp && runes.clone().all(|rune| rune.is_ok_and(fits_backquotes)) => {
                self.pad_composed(true, |text| {
                    text.extend(['`'].into_iter().chain(runes.flatten()).chain(['`']))
                });
            }
            _ => self.pad_composed(true, |text| {
                text.push('"');
                for chunk in bytes.utf8_chunks() {
                    chunk.valid().chars().for_each(|c| push_escaped(text, c, '"', flags.plus));
                    chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
                }
                text.push('"');
            }),
        }
    }

    fn hex(&mut self, bytes: &[u8], verb: char) {
        let flags = self.verb.flags;
        let (prefix, digits) =
            if verb == 'x' { ("0x", b"0123456789abcdef") } else { ("0X", b"0123456789ABCDEF") };
        self.pad_composed(true, |text| {
            for (index, &byte) in bytes.iter().enumerate() {
                if flags.space && index > 0 {
                    text.push(' ');
                }
                if flags.sharp && (flags.space || index == 0) {
                    text.push_str(prefix);
                }
                text.push(digits[usize::from(byte >> 4)].into());
                text.push(digits[usize::from(byte & 15)].into());
            }
        });
    }
}

fn fits_backquotes(c: char) -> bool {
    c == '\t' || !(c.is_ascii_control() || c == '`' || c == '\u{feff}')
}

/// Pushes `c` with the escapes that Go uses in a literal delimited by `quote`.
#[inline]
pub(super) fn push_escaped(text: &mut String, c: char, quote: char, ascii_only: bool) {
    let code = u32::from(c);
    match c {
        _ if c == quote || c == '\\' => text.extend(['\\', c]),
        _ if (c.is_ascii() || !ascii_only) && is_printable(c) => text.push(c),
        '\x07'..='\r' => text.extend(['\\', char::from(b"abtnvfr"[code as usize - 7])]),
        '\0'..='\x7f' => _ = write!(text, "\\x{code:02x}"),
        '\u{80}'..='\u{ffff}' => _ = write!(text, "\\u{code:04x}"),
        _ => _ = write!(text, "\\U{code:08x}"),
    }
}
