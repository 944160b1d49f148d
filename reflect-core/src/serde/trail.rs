//! The way from the root to a value, kept on the stack and shown only for an error.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use super::{LoadError, MAX_DEPTH};
use crate::{Path, Value};

/// The most bytes of a cause or of a key that an error keeps, since either may quote the input.
const MAX_QUOTED: usize = 400;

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
            path: format!("{}…", start.path()),
            cause: format!("it is a cycle, or nests more than {MAX_DEPTH} levels deep"),
        }
    }

    /// The cause may quote the input, so its control characters are escaped.
    #[cold]
    pub fn error(&self, cause: &dyn Display) -> LoadError {
        let mut escaped = String::new();
        for c in shortened(cause.to_string().trim_end()).chars() {
            if c.is_control() { escaped.extend(c.escape_debug()) } else { escaped.push(c) }
        }
        LoadError { path: self.path().to_string(), cause: escaped }
    }

    fn path(&self) -> Path {
        let trails = core::iter::successors(Some(self), |trail| trail.outer);
        let steps = trails.filter_map(|trail| match trail.step {
            Step::Silent => None,
            Step::Name(name) => Some(crate::Step::Field(String::from(name).into())),
            Step::Index(index) => Some(crate::Step::Index(index)),
            Step::Key(key) => Some(match crate::Step::for_key(*key) {
                Some(crate::Step::Text(text)) => crate::Step::Text(shortened(&text).into()),
                step => step.map_or(crate::Step::Key("..".into()), crate::Step::into_owned),
            }),
        });
        steps.collect::<Vec<_>>().into_iter().rev().collect()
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
