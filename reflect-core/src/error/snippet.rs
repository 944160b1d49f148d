//! A fixed-size copy of the start of some text, which lets an error quote its input without
//! allocating.

use core::fmt::{self, Write};

/// The largest capacity that keeps an `Error` at 64 bytes. It fits any 64-bit integer or float.
const CAPACITY: usize = 27;

#[derive(Clone, Copy)]
pub(crate) struct Snippet {
    bytes: [u8; CAPACITY],
    len: u8,
    cut: bool,
}

impl Snippet {
    #[cold]
    pub fn new(text: &str) -> Snippet {
        let kept = text.floor_char_boundary(CAPACITY);
        let mut bytes = [0; CAPACITY];
        bytes[..kept].copy_from_slice(&text.as_bytes()[..kept]);
        Snippet { bytes, len: kept as u8, cut: kept < text.len() }
    }

    #[cold]
    pub fn of(value: fmt::Arguments<'_>) -> Snippet {
        let mut snippet = Snippet::new("");
        snippet.cut = snippet.write_fmt(value).is_err();
        snippet
    }

    pub fn is_cut(&self) -> bool {
        self.cut
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..usize::from(self.len)]).unwrap_or_default()
    }
}

impl Write for Snippet {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let free = self.bytes[usize::from(self.len)..].get_mut(..text.len()).ok_or(fmt::Error)?;
        free.copy_from_slice(text.as_bytes());
        self.len += text.len() as u8;
        Ok(())
    }
}

/// Escapes the text, so that it cannot send control sequences to a terminal.
impl fmt::Display for Snippet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.as_str().escape_debug(), if self.cut { "…" } else { "" })
    }
}

/// Sanitizes a message from other code, which may quote the input. This escapes control characters
/// and bidirectional overrides, and removes the middle of a long message.
#[cfg(any(feature = "std", feature = "serde"))]
pub(crate) fn tidy(text: &str) -> alloc::string::String {
    const MAX_QUOTED: usize = 400;
    let (text, mut tidy) = (text.trim_end(), alloc::string::String::new());
    let head = text.floor_char_boundary(MAX_QUOTED / 4);
    let tail = text.ceil_char_boundary(text.len().saturating_sub(MAX_QUOTED / 4));
    let parts = if text.len() > MAX_QUOTED {
        [&text[..head], "…", &text[tail..]]
    } else {
        [text, "", ""]
    };
    for c in parts.into_iter().flat_map(str::chars) {
        let is_bidi_control = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || is_bidi_control { tidy.extend(c.escape_debug()) } else { tidy.push(c) }
    }
    tidy
}
