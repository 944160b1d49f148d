//! The parser for paths. [`Step`] documents the syntax.

use alloc::borrow::Cow;
use alloc::string::String;

use super::Step;
use crate::error::{Cause, Error, ErrorKind};
use crate::reflect::type_of;

/// A parser that yields the steps of a path one at a time, each with its byte offset.
pub(super) struct Steps<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Steps<'t> {
    #[inline]
    pub fn new(text: &'t str) -> Steps<'t> {
        Steps { text, at: 0 }
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t str {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    #[inline]
    fn skip_space(&mut self) {
        while self.peek().is_some_and(|byte| byte.is_ascii_whitespace()) {
            self.at += 1;
        }
    }

    #[inline]
    fn error(&self, why: &'static str) -> Error {
        type_of::<str>().error(&"path", Cause::Other(ErrorKind::Syntax, why)).at(self.at)
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// A fast path for a field name without spaces or `r#`. It passes the next name to `accept`,
    /// and consumes the step only if `accept` returns true.
    #[inline(always)]
    pub fn take_plain_name(&mut self, accept: impl FnOnce(&str) -> bool) -> bool {
        let mut ahead = Steps { at: self.at + usize::from(self.at > 0), ..*self };
        if self.at > 0 && self.peek() != Some(b'.') {
            return false;
        }
        let name = ahead.take_while(in_name);
        let is_taken = ahead.peek() != Some(b'#') && accept(name);
        self.at = if is_taken { ahead.at } else { self.at };
        is_taken
    }

    pub fn next(&mut self) -> Result<Option<(usize, Step<'t>)>, Error> {
        let started = self.at > 0;
        self.skip_space();
        match self.peek() {
            None => return Ok(None),
            Some(b'[') => return self.bracket().map(Some),
            Some(b'.') => {
                self.at += 1;
                self.skip_space();
            }
            Some(_) if started => return Err(self.error("expected `.` or `[`")),
            Some(_) => {}
        }
        let start = self.at;
        let mut name = self.take_while(in_name);
        if name == "r" && self.peek() == Some(b'#') {
            self.at += 1;
            name = self.take_while(in_name);
        }
        match name {
            "" => Err(self.error("expected a field's name")),
            // Only a map key can contain a control character. Such a key is displayed in quotes, so
            // it must be `Text` for the displayed path to parse back to an equal one.
            _ if name.contains(char::is_control) => Ok(Some((start, Step::Text(name.into())))),
            _ => Ok(Some((start, Step::Field(name.into())))),
        }
    }

    fn bracket(&mut self) -> Result<(usize, Step<'t>), Error> {
        let start = self.at;
        self.at += 1;
        self.skip_space();
        let step = match self.peek() {
            Some(quote @ (b'"' | b'\'')) => {
                let text = unescape(self.quoted(quote)?);
                text.parse().ok().filter(|_| quote == b'\'').map_or(Step::Text(text), Step::Char)
            }
            Some(b'#') => {
                self.at += 1;
                let position = self.take_while(|byte| byte.is_ascii_digit()).parse();
                Step::Entry(
                    position.map_err(|_| self.error("expected an entry's position after `#`"))?,
                )
            }
            _ => match self.take_while(|byte| byte != b']').trim_ascii_end() {
                "" => return Err(self.error("expected an index or a key")),
                // Such a key is displayed in quotes, which parse back as `Text`.
                bare if bare.contains(char::is_control) => Step::Text(bare.into()),
                // Only a canonical number is an index, because a map may have the key `007`.
                bare if bare.starts_with('+') || (bare.starts_with('0') && bare != "0") => {
                    Step::Key(bare.into())
                }
                bare => bare.parse().map_or(Step::Key(bare.into()), Step::Index),
            },
        };
        self.skip_space();
        if self.peek() != Some(b']') {
            return Err(self.error("expected `]`"));
        }
        self.at += 1;
        Ok((start, step))
    }

    fn quoted(&mut self, quote: u8) -> Result<&'t str, Error> {
        self.at += 1;
        let start = self.at;
        loop {
            self.take_while(|byte| byte != quote && byte != b'\\');
            match self.peek() {
                None => return Err(self.error("the closing quote is missing")),
                Some(b'\\') => match escape(&self.text[self.at + 1..]) {
                    Some((_, rest)) => self.at = self.text.len() - rest.len(),
                    None => return Err(self.error("unknown escape; write `\\\\` for a backslash")),
                },
                Some(_) => {
                    self.at += 1;
                    return Ok(&self.text[start..self.at - 1]);
                }
            }
        }
    }
}

#[inline]
fn in_name(byte: u8) -> bool {
    const IN_NAME: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
            byte += 1;
        }
        table
    };
    IN_NAME[usize::from(byte)]
}

/// Parses the escape sequence after a backslash, in the forms that Rust's `Debug` writes. Returns
/// the character and the remaining text.
fn escape(text: &str) -> Option<(char, &str)> {
    if let Some(braced) = text.strip_prefix("u{").filter(|braced| !braced.starts_with('+')) {
        let digits = braced.bytes().take(7).position(|byte| byte == b'}')?;
        return Some((
            char::from_u32(u32::from_str_radix(&braced[..digits], 16).ok()?)?,
            &braced[digits + 1..],
        ));
    }
    let meant = match text.bytes().next()? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'0' => '\0',
        same @ (b'\\' | b'"' | b'\'') => char::from(same),
        _ => return None,
    };
    Some((meant, &text[1..]))
}

/// The text of a quoted step, whose escapes have been checked.
fn unescape(mut text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('\\')
        && let Some((meant, rest)) = escape(after)
    {
        plain.push_str(before);
        plain.push(meant);
        text = rest;
    }
    (plain + text).into()
}
