//! The way from the root to a value, kept on the stack and shown only for an error.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use super::{LoadError, MAX_DEPTH};
use crate::{Value, View};

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Name(&'a str),
    Index(usize),
    Key(&'a Value<'a>),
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

    #[inline]
    pub fn is_too_deep(&self) -> bool {
        self.depth > MAX_DEPTH
    }

    #[cold]
    pub fn too_deep(&self) -> LoadError {
        let mut start = self;
        while let Some(outer) = start.outer.filter(|_| start.depth > 4) {
            start = outer;
        }
        LoadError {
            path: format!("{start}…"),
            cause: format!("it is a cycle, or nests more than {MAX_DEPTH} levels deep"),
        }
    }

    /// The cause may quote the input, so its control characters are escaped.
    #[cold]
    pub fn error(&self, cause: &dyn Display) -> LoadError {
        let mut escaped = String::new();
        for c in cause.to_string().trim_end().chars() {
            if c.is_control() { escaped.extend(c.escape_debug()) } else { escaped.push(c) }
        }
        LoadError { path: self.to_string(), cause: escaped }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>) -> Result<bool, fmt::Error> {
        let started = self.outer.map_or(Ok(false), |outer| outer.write(f))?;
        match self.step {
            Step::Silent => return Ok(started),
            Step::Name(name) => write!(f, "{}{name}", if started { "." } else { "" }),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Key(key) => match (key.view(), key.string()) {
                _ if key.is_redacted() => f.write_str("[..]"),
                (_, Ok(text)) => write!(f, "[{text:?}]"),
                (View::Int(number), _) => write!(f, "[{number}]"),
                (View::Uint(number), _) => write!(f, "[{number}]"),
                (View::Enum(variant, _), _) => write!(f, "[{}]", variant.name()),
                _ => f.write_str("[..]"),
            },
        }?;
        Ok(true)
    }
}

impl Display for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f).map(drop)
    }
}
