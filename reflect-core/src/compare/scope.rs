//! Which of the paths in the rules lead through a place.

use alloc::vec::Vec;

use super::Rules;
use super::rules::Effect;
use crate::path::{Path, Step, reads_as};
use crate::table::Field;
use crate::value::Value;
use crate::walk::Part;

/// What is left of each path that leads through a place.
#[derive(Clone, Default)]
pub(super) struct Scope<'r>(Vec<(&'r [Step<'static>], Aim<'r>)>);

#[derive(Clone, Copy)]
enum Aim<'r> {
    Ignore,
    Unordered(Option<&'r Path>),
    /// All that is not on the path is ignored.
    Only,
}

pub(super) fn is_wildcard(step: &Step<'_>) -> bool {
    matches!(step, Step::Key(key) if key == "*")
}

impl<'r> Scope<'r> {
    /// `None` if all is ignored.
    pub fn root(rules: &'r Rules<'_>) -> Option<Scope<'r>> {
        let paths = rules.paths.iter().filter_map(|rule| {
            let aim = match &rule.effect {
                Effect::Ignore => Aim::Ignore,
                Effect::Unordered(key) => {
                    Aim::Unordered(key.as_ref().and_then(|key| key.parsed.as_ref().ok()))
                }
            };
            Some((rule.path.parsed.as_ref().ok()?.steps(), aim))
        });
        Scope(paths.collect()).unless_ignored()
    }

    /// The scope of an element in which only its key counts.
    pub fn only(key: &'r Path) -> Scope<'r> {
        Scope(alloc::vec![(key.steps(), Aim::Only)])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn unless_ignored(self) -> Option<Self> {
        (!self.0.iter().any(|path| matches!(path, ([], Aim::Ignore)))).then_some(self)
    }

    /// Whether the order of the list here does not count, with the path to its elements' keys.
    pub fn unordered(&self) -> Option<Option<&'r Path>> {
        let keys = self.0.iter().filter_map(|path| match path {
            ([], Aim::Unordered(key)) => Some(*key),
            _ => None,
        });
        keys.reduce(Option::or)
    }

    /// The scope of a part of `parent`, or `None` if that is ignored.
    pub fn step(&self, parent: Value<'_>, part: Part<'_>) -> Option<Scope<'r>> {
        let mut inner = Scope::default();
        for &(steps, aim) in &self.0 {
            match (rest(steps, parent, part), aim) {
                (Some(rest), _) => inner.0.push((rest, aim)),
                (None, Aim::Only) if !steps.is_empty() => return None,
                (None, _) => {}
            }
        }
        inner.unless_ignored()
    }
}

/// What is left of a path after this part, if it leads through there.
fn rest<'r>(
    steps: &'r [Step<'static>],
    parent: Value<'_>,
    part: Part<'_>,
) -> Option<&'r [Step<'static>]> {
    let is_taken = match (part, steps.first()) {
        (Part::Field(field), Some(Step::Field(name))) if field.name() == name => true,
        (Part::Field(field), Some(Step::Field(name))) if promotes(parent, field, name) => {
            return Some(steps);
        }
        (Part::Field(_), _) if parent.ty().is_dynamic() => return Some(steps),
        (Part::Content, _) => return Some(steps),
        (Part::Field(_), _) | (_, None) => false,
        (_, Some(step)) if is_wildcard(step) => true,
        (Part::Element(left, right), Some(step)) => {
            left.or(right).map(Step::Index).as_ref() == Some(step)
        }
        (Part::Entry(key, position), Some(step)) => {
            step.key_text().map_or(*step == Step::Entry(position), |text| reads_as(key, &text))
        }
    };
    steps.get(1..).filter(|_| is_taken)
}

/// Whether the name is that of a field which `parent` has through this embedded one.
fn promotes(parent: Value<'_>, embedded: Field, name: &str) -> bool {
    let way = || {
        let record = parent.record()?;
        record.get(record.promoted(&"", name).ok()?.index().next()?)
    };
    embedded.is_embedded() && way().is_some_and(|first| first.name() == embedded.name())
}
