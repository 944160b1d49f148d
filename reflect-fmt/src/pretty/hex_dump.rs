//! Formats a list of bytes as a hex dump.

use core::fmt::Write;

use super::document::Document;
use super::theme;
use crate::sink::Text;

/// The most bytes that are printed inline, without offsets or an ASCII column.
const INLINE: usize = 8;

/// Dumps `bytes`, which are the start of a list of `len` bytes, within `width` columns if possible.
pub(super) fn hex_dump(document: &mut Document<'_>, bytes: &[u8], len: usize, width: usize) {
    document.push("hex[");
    if len <= INLINE && bytes.len() == len {
        document.styled(theme::SCALAR, |document| push_hex(document, bytes, len));
        return document.push("]");
    }
    let digits = (bytes.len().max(1).ilog2() as usize / 4 + 1).max(4);
    let per_row = [16, 8].into_iter().find(|count| digits + 4 * count + 5 <= width).unwrap_or(4);
    for (row, bytes) in bytes.chunks(per_row).enumerate() {
        document.line(1);
        document
            .styled(theme::NOTE, |document| _ = write!(document, "{:0digits$x}", row * per_row));
        document.push("  ");
        document.styled(theme::SCALAR, |document| push_hex(document, bytes, per_row));
        document.push("  |");
        let glyph = |byte: u8| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '.' };
        document.styled(theme::STRING, |document| {
            bytes.iter().for_each(|&byte| _ = document.write_char(glyph(byte)))
        });
        document.push("|");
    }
    if bytes.len() < len {
        document.line(1);
        super::printer::left_out(document, len - bytes.len(), "more byte");
    }
    document.line(0);
    document.push("]");
}

/// Writes `bytes` in hex, padded with spaces to the width of `count` bytes.
fn push_hex(document: &mut Document<'_>, bytes: &[u8], count: usize) {
    for index in 0..count {
        document.push(if index == 0 { "" } else { " " });
        match bytes.get(index) {
            Some(byte) => _ = write!(document, "{byte:02x}"),
            None => document.push("  "),
        }
    }
}
