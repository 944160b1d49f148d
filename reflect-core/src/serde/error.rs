//! What an error says, and what it must not: no error may quote a secret.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use super::MAX_DEPTH;
use crate::erased::Failure;
use crate::error::{Snippet, Suggestion, tidy};
use crate::{Error, ErrorKind, Step, Type, Value};

/// Why a call of a [`Codec`](super::Codec) failed, and where.
#[derive(Clone)]
pub struct LoadError {
    path: String,
    cause: String,
    line: Option<usize>,
}

impl LoadError {
    /// Where in the input, such as `servers[2].port`. It is empty at the top.
    ///
    /// It parses as a [`Path`](crate::Path) that leads to the part. A key that could be a secret is
    /// given as `[..]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The line of the input, counted from one, if the format's own error names it.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What was wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl From<Error> for LoadError {
    fn from(error: Error) -> LoadError {
        LoadError { path: String::new(), cause: tidy(&error.to_string()), line: None }
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.path, if self.path.is_empty() { "" } else { ": " }, self.cause)
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for LoadError {}

/// Which secrets the input may hold. A typo can put one under any key, so then no input is quoted.
#[derive(Clone, Copy, Default)]
pub(super) struct Secrets {
    pub any: bool,
    pub numbers: bool,
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Failure {
        let advice = match error.kind() {
            ErrorKind::WouldBlock => "; `Codec::wait` waits for a lock",
            _ => "",
        };
        let mut failure = Failure::ours(format_args!("{}{advice}", error.without_input().cause()));
        failure.0.cause = format!("{}{advice}", error.cause());
        failure.0.quotes_number = error.kind() == ErrorKind::Overflow;
        failure
    }
}

impl Failure {
    /// For a cause that quotes no input.
    #[cold]
    pub(super) fn ours(cause: impl Display) -> Failure {
        let mut failure = Failure::foreign(&cause);
        failure.0.without_input = Some(failure.0.cause.clone());
        failure
    }

    #[cold]
    pub(super) fn too_deep() -> Failure {
        Failure::ours(format_args!("it is a cycle, or nests more than {MAX_DEPTH} levels deep"))
    }

    /// A name that is far from every known one may be a secret, and so counts as input.
    #[cold]
    pub(super) fn unknown(what: &str, name: &str, known: &[&str]) -> Failure {
        let suggestion = Suggestion { typed: Snippet::new(name), names: known };
        let mut failure =
            Failure::ours(format_args!("unknown {what} `{}`{suggestion}", suggestion.typed));
        if suggestion.nearest().is_none() {
            failure.0.without_input = Some(format!("unknown {what}{suggestion}"));
        }
        failure
    }

    #[cold]
    pub(super) fn missing_key(name: &str) -> Failure {
        Failure::ours(format_args!("the key `{name}` is missing"))
    }

    /// Adds the name of a field, a variant or a type to the start of the path.
    #[cold]
    pub(super) fn at_name(self, name: &str) -> Failure {
        let step = Step::Field(name.into());
        let reads_back = crate::Path::parse(name).is_ok_and(|path| path.steps() == [step.clone()]);
        self.at(if reads_back { step } else { Step::Text(name.into()) }, false)
    }

    #[cold]
    pub(super) fn at_index(self, index: usize) -> Failure {
        self.at(Step::Index(index), false)
    }

    /// `is_input` is false for a key that the target has already.
    #[cold]
    pub(super) fn at_key(self, key: Value<'_>, is_input: bool) -> Failure {
        let content =
            key.record().filter(|record| record.is_newtype()).and_then(|_| key.field(0).ok());
        match (Step::for_key(key), content) {
            (Some(step), _) => self.at(step, is_input),
            (None, Some(content)) => self.at_key(content, is_input),
            (None, None)
                if key.ty().has_trusted_display()
                    && let Some(shown) = key.own_display() =>
            {
                self.at(Step::Text(shown.to_string().into()), is_input)
            }
            (None, None) => self.at(Step::Key("..".into()), false),
        }
    }

    #[cold]
    pub(super) fn at(mut self, step: Step<'_>, is_input: bool) -> Failure {
        self.0.steps.push((tidy(&step.to_string()), is_input));
        self
    }

    /// Says which operation of a JSON Patch failed.
    #[cold]
    pub(super) fn in_operation(mut self, index: usize) -> Failure {
        let causes = core::iter::once(&mut self.0.cause).chain(&mut self.0.without_input);
        causes.for_each(|cause| *cause += &format!(" (operation {index})"));
        self
    }

    /// For a failure inside a secret of this type. Even the keys that the secret has stay hidden.
    #[cold]
    pub(super) fn in_secret(mut self, ty: &Type) -> Failure {
        self.0
            .steps
            .iter_mut()
            .filter(|step| !step.0.starts_with('.'))
            .for_each(|step| step.0 = "[..]".into());
        if self.0.without_input.as_ref() != Some(&self.0.cause)
            && !self.0.cause.starts_with("missing field")
        {
            self.0.cause = format!("the hidden value is not a valid {ty}");
            self.0.without_input = Some(self.0.cause.clone());
        }
        self
    }

    /// Prepares a message that is not ours for the case that it may not quote the input.
    #[cold]
    pub(super) fn about(mut self, ty: &Type) -> Failure {
        self.0.without_input.get_or_insert_with(|| without_input(&self.0.cause, ty));
        self
    }

    pub(super) fn finish(self, root: &Type, secrets: Secrets) -> LoadError {
        let details = *self.about(root).0;
        let hides = if details.quotes_number { secrets.numbers } else { secrets.any };
        let steps = details.steps.iter().rev();
        let mut steps =
            steps.map(|(text, is_input)| if *is_input && secrets.any { "[..]" } else { text });
        // A cycle would give a very long path.
        let is_long = details.steps.len() >= MAX_DEPTH / 2 && details.cause.contains("levels deep");
        let mut path: String = steps.by_ref().take(if is_long { 4 } else { usize::MAX }).collect();
        path.extend(steps.next().map(|_| '…'));
        LoadError {
            path: path.strip_prefix('.').unwrap_or(&path).into(),
            cause: tidy(&details.without_input.filter(|_| hides).unwrap_or(details.cause)),
            line: details.line,
        }
    }
}

/// What can be kept of a message that is not ours, without any input that it may quote.
fn without_input(message: &str, ty: &Type) -> String {
    const SAFE: [&str; 11] = [
        "missing field `",
        "duplicate field `",
        "data did not match any variant",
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
