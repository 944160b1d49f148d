//! Quotes and escapes JSON strings.

use core::fmt::Write;

use crate::debug::needs_no_escape;
use crate::sink::{Sink, short};

#[inline]
pub(super) fn push_string(out: &mut Sink<'_>, text: &str) {
    out.push_short(short!("\""));
    if needs_no_escape(text.as_bytes()) {
        out.push(text)
    } else {
        push_escaped(out, text)
    }
    out.push_short(short!("\""));
}

/// Escapes what JSON requires, and also every other control character and Unicode line separator,
/// because a terminal or a log reader could act on those.
#[inline(never)]
fn push_escaped(out: &mut Sink<'_>, text: &str) {
    let is_special = |c: char| c.is_control() || matches!(c, '"' | '\\' | '\u{2028}' | '\u{2029}');
    let mut start = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| is_special(c)) {
        out.push(&text[start..at]);
        start = at + c.len_utf8();
        match c {
            '"' => out.push("\\\""),
            '\\' => out.push("\\\\"),
            '\n' => out.push("\\n"),
            '\r' => out.push("\\r"),
            '\t' => out.push("\\t"),
            _ => _ = write!(out, "\\u{:04x}", u32::from(c)),
        }
    }
    out.push(&text[start..]);
}
