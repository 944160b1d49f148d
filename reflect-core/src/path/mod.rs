//! Paths such as `friends[0].name`, which lead from a value to one of its parts. A path is a list
//! of [`Step`]s. This module parses, prints and follows paths.

mod enter;
mod follow;
mod names;
mod parse;
mod step;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::str::FromStr;

pub(crate) use follow::{Key, reads_as};
pub(crate) use names::Found;
use parse::Steps;
pub use step::Step;

#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Error, Op};
use crate::ptr::Shortcut;
use crate::reflect::Reflect;

const PATH: Op = &"path";

/// A parsed path to a part of a value, such as `friends[0].scores["math"]`. [`Step`] describes the
/// syntax. Two paths are equal if their steps are equal.
///
/// [`Value::at`](crate::Value::at) follows a `Path`, and [`Value::path`](crate::Value::path)
/// follows a path that is given as text. These rules apply:
///
/// - Pointers and `Some` are followed automatically before each step.
/// - A cell is entered only by a `ValueMut` with exclusive access to it. Use
///   [`Value::with_path`](crate::Value::with_path) to enter other cells.
/// - A field can be named by its Rust name or by its serialized name.
/// - A step that names a variant checks that the variant is active.
/// - If a step does not apply to a newtype, it is applied to the newtype's content.
/// - Inside a private field, a map key of a user-defined type is never built from the path's text.
///   The existing keys are searched instead. An opaque key matches if its `Display` output equals
///   the text.
///
/// ```
/// use reflect_core::{Path, Step, value_of};
///
/// let mut second_name = Path::parse("[1]")?;
/// second_name.push(Step::Field("0".into()));
/// assert_eq!(second_name.to_string(), "[1].0");
///
/// let people = vec![("Ada", 36), ("Alan", 41)];
/// assert_eq!(value_of(&people).at(&second_name)?.string()?, "Alan");
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Path {
    steps: Vec<Step<'static>>,
    /// The byte offset of each parsed step in the original text.
    positions: Vec<usize>,
    /// The leading field steps, resolved to one offset for a specific type, and the number of steps
    /// that this replaces.
    shortcut: Option<(Shortcut, usize)>,
}

impl Path {
    /// The path with no steps, which leads to the value itself.
    pub fn new() -> Path {
        Path::default()
    }

    /// Parses a path, which can then be followed in a value of any type. Quoted keys use Rust's
    /// escape sequences.
    ///
    /// # Errors
    /// [`ErrorKind::Syntax`] if the text is malformed. [`Error::position`] says where.
    pub fn parse(text: &str) -> Result<Path, Error> {
        let (mut steps, mut path) = (Steps::new(text), Path::new());
        while let Some((position, step)) = steps.next()? {
            path.positions.push(position);
            path.steps.push(step.into_owned());
        }
        Ok(path)
    }

    /// Like [`Path::parse`], but the path is faster to follow in a `T`, because its leading struct
    /// fields are resolved to a single offset. It still works in other types.
    ///
    /// # Errors
    /// The same as for [`Path::parse`]. The steps are not checked against `T`.
    pub fn parse_for<T: Reflect + ?Sized>(text: &str) -> Result<Path, Error> {
        let path = Path::parse(text)?;
        let (mut shortcut, mut covered) = (Shortcut::new(T::TYPE), 0);
        while let Some(Step::Field(name)) = path.steps.get(covered)
            && let Some(longer) = shortcut.then(name)
        {
            (shortcut, covered) = (longer, covered + 1);
        }
        Ok(Path { shortcut: (covered > 0).then_some((shortcut, covered)), ..path })
    }

    /// The steps, from the outermost.
    pub fn steps(&self) -> &[Step<'static>] {
        &self.steps
    }

    /// Adds a step at the end.
    pub fn push(&mut self, step: Step<'static>) {
        self.steps.push(step);
    }

    /// Removes the last step and returns it.
    pub fn pop(&mut self) -> Option<Step<'static>> {
        let last = self.steps.pop();
        self.positions.truncate(self.steps.len());
        self.shortcut = self.shortcut.filter(|&(_, covered)| covered <= self.steps.len());
        last
    }

    /// The byte offset of a step in the parsed text. For a step that was not parsed, this is its
    /// offset in the path's `Display` output.
    #[cold]
    pub(crate) fn position(&self, index: usize) -> usize {
        let dot = usize::from(index > 0 && matches!(self.steps[index], Step::Field(_)));
        self.positions.get(index).copied().unwrap_or_else(|| self.text(index).len() + dot)
    }

    fn text(&self, len: usize) -> String {
        let mut text = String::new();
        self.steps[..len]
            .iter()
            .enumerate()
            .for_each(|(index, step)| _ = step.write(index == 0, &mut text));
        text
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Path, Error> {
        Path::parse(text)
    }
}

impl FromIterator<Step<'static>> for Path {
    fn from_iter<I: IntoIterator<Item = Step<'static>>>(steps: I) -> Path {
        Path { steps: steps.into_iter().collect(), ..Path::new() }
    }
}

impl<'p> IntoIterator for &'p Path {
    type Item = &'p Step<'static>;
    type IntoIter = core::slice::Iter<'p, Step<'static>>;

    fn into_iter(self) -> Self::IntoIter {
        self.steps.iter()
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Path) -> bool {
        self.steps == other.steps
    }
}

impl Eq for Path {}

impl Hash for Path {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.steps.hash(state);
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text(self.steps.len()))
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Path").field(&self.text(self.steps.len())).finish()
    }
}
