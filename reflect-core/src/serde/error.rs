//! The public [`LoadError`], and the methods that build it from the internal `Failure`.
//!
//! No error may quote a secret. So a `Failure` keeps two versions of its cause, with and without
//! quoted input, and records which steps of its path came from the input. `Failure::finish` chooses
//! what to show.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use super::MAX_DEPTH;
use crate::erased::Failure;
use crate::error::{Snippet, Suggestion, tidy};
use crate::{Error, ErrorKind, Step, Type, Value};

/// The error from a [`Codec`](super::Codec) method. It displays as the path and then the cause, as
/// in `port: 70000 does not fit u16`.
#[derive(Clone)]
pub struct LoadError {
    path: String,
    cause: String,
    line: Option<usize>,
}

impl LoadError {
    /// Returns the location of the error, such as `servers[2].port`. The path is empty for an error
    /// in the top-level value.
    ///
    /// The text can be parsed as a [`Path`](crate::Path) to the failing part. A key that could be a
    /// secret is shown as `[..]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns the line number in the input, starting at 1, if the format's own error reports it.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Returns the description of the problem, without the path.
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

/// The kinds of secret that the input may contain. If the target type has a secret, errors do not
/// quote the input, because a typo could put the secret under any key.
#[derive(Clone, Copy, Default)]
pub(super) struct Secrets {
    pub any: bool,
    /// Whether a secret may be a number. If not, errors may still quote numbers.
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
    /// Creates a failure whose message quotes no input, and so is always safe to show.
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

    /// Creates a failure for an unknown key, variant or operation. A name that resembles no known
    /// name could be a misplaced secret, so it is treated as quoted input.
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

    /// Adds a map key to the start of the path. `is_input` is true if the key came from the input,
    /// and false if the target already contained it.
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

    /// Appends the index of the JSON Patch operation that failed to the message.
    #[cold]
    pub(super) fn in_operation(mut self, index: usize) -> Failure {
        let causes = core::iter::once(&mut self.0.cause).chain(&mut self.0.without_input);
        causes.for_each(|cause| *cause += &format!(" (operation {index})"));
        self
    }

    /// Removes anything that could reveal a secret of type `ty` from a failure inside that secret.
    /// This hides the keys and indices in the path too, even those that did not come from the
    /// input.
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

    /// Ensures that the failure has a version of its cause that quotes no input. A message from a
    /// format or from a type's own implementation starts without such a version. `ty` is the type
    /// that was being loaded.
    #[cold]
    pub(super) fn about(mut self, ty: &Type) -> Failure {
        self.0.without_input.get_or_insert_with(|| without_input(&self.0.cause, ty));
        self
    }

    /// Converts the failure to the public error, omitting any input that `secrets` says could be a
    /// secret.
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

/// Returns the part of another crate's error message that is known to quote no input, or a generic
/// message if the wording is not recognized.
fn without_input(message: &str, ty: &Type) -> String {
    // A validator's message may start like one of these and go on to quote its input, so the whole
    // message must match.
    const SAFE: [&str; 16] = [
        "EOF while parsing a list",
        "EOF while parsing an object",
        "EOF while parsing a string",
        "EOF while parsing a value",
        "expected `:`",
        "expected `,` or `]`",
        "expected `,` or `}`",
        "expected `\"`",
        "expected value",
        "trailing comma",
        "trailing characters",
        "key must be a string",
        "invalid escape",
        "invalid number",
        "number out of range",
        r"control character (\u0000-\u001F) found while parsing a string",
    ];
    const QUOTING: [&str; 5] = [
        "invalid type: ",
        "invalid value: ",
        "invalid length ",
        "unknown variant `",
        "unknown field `",
    ];
    let expected = message.rfind(", expected ").map(|at| &message[at..]);
    let is_place = |place: &&str| {
        place
            .split(' ')
            .all(|word| ["", "at", "line", "column"].contains(&word) || word.parse::<u32>().is_ok())
    };
    let place = message.rfind(" at line ").map(|at| &message[at..]).filter(is_place);
    let text = &message[..message.len() - place.map_or(0, str::len)];
    let is_safe = match text.split_once('`') {
        Some(("missing field " | "duplicate field ", name)) => {
            name.find('`') == name.len().checked_sub(1)
        }
        _ => {
            let name = text.strip_prefix("data did not match any variant of untagged enum ");
            SAFE.contains(&text) || name.is_some_and(|name| !name.contains(' '))
        }
    };
    match QUOTING.iter().find(|start| message.starts_with(**start)) {
        _ if is_safe => message.into(),
        Some(start) => {
            format!(
                "{}{}",
                start.trim_end_matches([':', ' ', '`']),
                expected.or(place).unwrap_or("")
            )
        }
        None => format!("it is not a valid {ty}{}", place.unwrap_or("")),
    }
}
