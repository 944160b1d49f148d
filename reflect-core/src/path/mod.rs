//! Paths into a value: steps as data, with one parser, one printer and one follower.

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

use crate::error::{Error, Op};
use crate::ptr::Shortcut;
use crate::reflect::Reflect;

const PATH: Op = &"path";

/// A way into a value. [`Value::at`](crate::Value::at) follows it, and
/// [`Value::path`](crate::Value::path) follows its text. Two paths are equal if their [`Step`]s are.
///
/// Before each step a path passes through pointers and `Some`. It passes through a cell only from a
/// `ValueMut` that has the cell to itself; [`Value::with_path`](crate::Value::with_path) enters the others.
///
/// A field may also be named as it is serialized, and a variant's name checks that the variant is active.
/// A step that a newtype lacks is looked for in its content.
///
/// Under a private field no key of yours is built from the text. The keys are searched instead, and an
/// opaque one must match its `Display`.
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
    /// Where each step that was parsed stood in the text.
    positions: Vec<usize>,
    /// What the first steps come to in one type, and how many they are.
    shortcut: Option<(Shortcut, usize)>,
}

impl Path {
    /// The path with no steps, which leads to the value itself.
    pub fn new() -> Path {
        Path::default()
    }

    /// Parses a path that can be followed in any value. Escapes in quotes are Rust's.
    pub fn parse(text: &str) -> Result<Path, Error> {
        let (mut steps, mut path) = (Steps::new(text), Path::new());
        while let Some((position, step)) = steps.next()? {
            path.positions.push(position);
            path.steps.push(step.into_owned());
        }
        Ok(path)
    }

    /// Like [`Path::parse`], and quickest in a `T`: its leading struct fields become one offset.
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

    /// Takes the last step off.
    pub fn pop(&mut self) -> Option<Step<'static>> {
        let last = self.steps.pop();
        self.positions.truncate(self.steps.len());
        self.shortcut = self.shortcut.filter(|&(_, covered)| covered <= self.steps.len());
        last
    }

    /// Where a step stood in the text that was parsed, or else stands in the path's own.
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
