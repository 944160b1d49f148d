//! The steps of a difference's path, and the patterns that ignore one.

use alloc::string::{String, ToString};
use core::fmt::Write;

use reflect_core::{Value, View};

use crate::pretty::Pretty;

pub(super) fn push_field(path: &mut String, name: &str) {
    path.push_str(if path.is_empty() { "" } else { "." });
    path.push_str(name);
}

pub(super) fn push_index(path: &mut String, index: usize) {
    path.extend(["[", itoa::Buffer::new().format(index), "]"]);
}

/// Returns false where the key cannot be written, and its entry's position stands for it.
pub(super) fn push_key(path: &mut String, key: Value<'_>, position: usize) -> bool {
    let written = match (key.view(), key.string()) {
        (_, Ok(text)) => write!(path, "[{text:?}]"),
        (
            View::Int(_)
            | View::Uint(_)
            | View::Int128(_)
            | View::Uint128(_)
            | View::Bool(_)
            | View::Char(_),
            _,
        ) => {
            write!(path, "[{}]", Pretty::new(key))
        }
        // Its own `Debug` may mask even the name.
        (View::Enum(variant, _), _) if Pretty::new(key).to_string() == variant.name() => {
            write!(path, "[{}]", variant.name())
        }
        _ => Err(core::fmt::Error),
    };
    if written.is_err() {
        _ = write!(path, "[#{position}]");
    }
    written.is_ok()
}

/// Whether `path` is `pattern`, where `[*]` is any bracketed step.
pub(super) fn matches(pattern: &str, mut path: &str) -> bool {
    let mut pieces = pattern.split("[*]");
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or("")) else { return false };
    path = rest;
    for piece in pieces {
        match after_bracket(path).and_then(|rest| rest.strip_prefix(piece)) {
            Some(rest) => path = rest,
            None => return false,
        }
    }
    path.is_empty()
}

fn after_bracket(path: &str) -> Option<&str> {
    let (inside, mut quote, mut escaped) = (path.strip_prefix('[')?, None, false);
    let end = inside.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => return byte == b']' && quote.is_none(),
        }
        false
    })?;
    Some(&inside[end + 1..])
}
