//! The way from the root to a value, kept on the stack and shown only for an error.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use super::{LoadError, MAX_DEPTH};
use crate::{Path, Type, Value};

/// The most bytes of a cause or of a key that an error keeps, since either may quote the input.
const MAX_QUOTED: usize = 400;

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Name(&'a str),
    Index(usize),
    Key(&'a Value<'a>),
    HiddenKey,
    /// A level of nesting that a path does not spell.
    Silent,
}

#[derive(Clone, Copy)]
pub(super) struct Trail<'a> {
    outer: Option<&'a Trail<'a>>,
    step: Step<'a>,
    depth: usize,
}

impl<'a> Trail<'a> {
    pub const ROOT: Trail<'static> = Trail { outer: None, step: Step::Silent, depth: 0 };

    #[inline]
    pub fn then(&'a self, step: Step<'a>) -> Trail<'a> {
        Trail { outer: Some(self), step, depth: self.depth + 1 }
    }

    /// The trail without its last step.
    pub fn outer(&self) -> &Trail<'a> {
        self.outer.unwrap_or(self)
    }

    /// Whether a record, a list or a map here would lie too deep.
    #[inline]
    pub fn reaches(&self, max_depth: usize) -> bool {
        self.depth >= max_depth
    }

    #[cold]
    pub fn too_deep(&self) -> LoadError {
        let mut start = self;
        while let Some(outer) = start.outer.filter(|_| start.depth > 4) {
            start = outer;
        }
        let cause = format!("it is a cycle, or nests more than {MAX_DEPTH} levels deep");
        LoadError::at(&format!("{}…", start.path()), &cause)
    }

    /// `below` is the rest of the path, as text. Both may quote the input.
    #[cold]
    pub fn error_under(&self, below: &str, cause: &dyn Display) -> LoadError {
        let path = self.path().to_string();
        let dot =
            if path.is_empty() || below.is_empty() || below.starts_with('[') { "" } else { "." };
        LoadError::at(&format!("{path}{dot}{below}"), &cause.to_string())
    }

    #[cold]
    pub fn error(&self, cause: &dyn Display) -> LoadError {
        self.error_under("", cause)
    }

    fn path(&self) -> Path {
        let trails = core::iter::successors(Some(self), |trail| trail.outer);
        let steps = trails.filter_map(|trail| match trail.step {
            Step::Silent => None,
            Step::Name(name) => Some(crate::Step::Field(String::from(name).into())),
            Step::HiddenKey => Some(crate::Step::Key("..".into())),
            Step::Index(index) => Some(crate::Step::Index(index)),
            Step::Key(key) => Some(match crate::Step::for_key(*key) {
                Some(crate::Step::Text(text)) => crate::Step::Text(shortened(&text).into()),
                step => step.map_or(crate::Step::Key("..".into()), crate::Step::into_owned),
            }),
        });
        steps.collect::<Vec<_>>().into_iter().rev().collect()
    }
}

/// Short, and with no character that could act on a terminal.
pub(super) fn tidy(text: &str) -> String {
    let mut escaped = String::new();
    for c in shortened(text.trim_end()).chars() {
        let turns_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || turns_text {
            escaped.extend(c.escape_debug())
        } else {
            escaped.push(c)
        }
    }
    escaped
}

/// serde's errors have no position, but formats put theirs in words: first in TOML's, and otherwise last.
pub(super) fn line_in(message: &str) -> Option<usize> {
    let rest = message
        .strip_prefix("TOML parse error at line ")
        .or(message.rsplit_once(" at line ").map(|it| it.1))?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|&line| line > 0)
}

/// What can be kept of a message that is not ours, without any input that it may quote.
pub(super) fn without_input(message: &str, ty: &Type) -> String {
    const SAFE: [&str; 10] = [
        "missing field `",
        "duplicate field `",
        "EOF while ",
        "expected `",
        "expected value",
        "trailing c",
        "key must be",
        "invalid escape",
        "invalid number",
        "control character",
    ];
    const QUOTING: [&str; 5] =
        ["invalid type", "invalid value", "invalid length", "unknown variant", "unknown field"];
    let expected = message.rfind(", expected ").map(|at| &message[at..]);
    let is_place = |place: &&str| {
        place
            .split(' ')
            .all(|word| ["", "at", "line", "column"].contains(&word) || word.parse::<u32>().is_ok())
    };
    let place = message.rfind(" at line ").map(|at| &message[at..]).filter(is_place);
    match QUOTING.iter().find(|start| message.starts_with(**start)) {
        _ if SAFE.iter().any(|start| message.starts_with(start)) => message.into(),
        Some(start) => format!("{start}{}", expected.or(place).unwrap_or("")),
        None => format!("it is not a valid {ty}{}", place.unwrap_or("")),
    }
}

/// Leaves out the middle of a long text. A format ends its message with what it expected.
fn shortened(text: &str) -> String {
    if text.len() <= MAX_QUOTED {
        return text.into();
    }
    let (head, tail) = (
        text.floor_char_boundary(MAX_QUOTED / 4),
        text.ceil_char_boundary(text.len() - MAX_QUOTED / 4),
    );
    format!("{}…{}", &text[..head], &text[tail..])
}
