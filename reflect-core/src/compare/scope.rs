//! Tracks which path rules apply as a comparison descends into a value.

use alloc::vec::Vec;

use super::Rules;
use super::rules::Effect;
use crate::path::{Found, Path, Step, reads_as};
use crate::table::{Field, Record};
use crate::value::Value;
use crate::walk::Part;

/// The path rules that apply at or below one value, each with the steps that remain of its path. A
/// rule with no remaining steps applies to the value itself.
#[derive(Clone, Default)]
pub(super) struct Scope<'r>(Vec<(&'r [Step<'static>], RuleKind<'r>)>);

#[derive(Clone, Copy)]
enum RuleKind<'r> {
    Ignore,
    Unordered(Option<&'r Path>),
    /// Ignore everything that is not on the path.
    Only,
}

pub(super) fn is_wildcard(step: &Step<'_>) -> bool {
    matches!(step, Step::Key(key) if key == "*")
}

impl<'r> Scope<'r> {
    /// The scope of the root value, or `None` if the rules ignore the whole value.
    pub fn root(rules: &'r Rules<'_>) -> Option<Scope<'r>> {
        let paths = rules.paths.iter().filter_map(|rule| {
            let kind = match &rule.effect {
                Effect::Ignore => RuleKind::Ignore,
                Effect::Unordered(key) => {
                    RuleKind::Unordered(key.as_ref().and_then(|key| key.parsed.as_ref().ok()))
                }
            };
            Some((rule.path.parsed.as_ref().ok()?.steps(), kind))
        });
        Scope(paths.collect()).unless_ignored()
    }

    /// A scope that ignores everything in a list element except its key.
    pub fn only(key: &'r Path) -> Scope<'r> {
        Scope(alloc::vec![(key.steps(), RuleKind::Only)])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn unless_ignored(self) -> Option<Self> {
        (!self.0.iter().any(|path| matches!(path, ([], RuleKind::Ignore)))).then_some(self)
    }

    /// Returns `Some` if this value is a list whose order is ignored. The inner option is the path
    /// from an element to its key, if a rule names one.
    pub fn unordered(&self) -> Option<Option<&'r Path>> {
        let keys = self.0.iter().filter_map(|path| match path {
            ([], RuleKind::Unordered(key)) => Some(*key),
            _ => None,
        });
        keys.reduce(Option::or)
    }

    /// The scope of a part of `parent`, or `None` if that is ignored.
    pub fn step(&self, parent: Value<'_>, part: Part<'_>) -> Option<Scope<'r>> {
        let mut inner = Scope::default();
        for &(steps, kind) in &self.0 {
            match (rest(steps, parent, part), kind) {
                (Some(rest), _) => inner.0.push((rest, kind)),
                (None, RuleKind::Only) if !steps.is_empty() => return None,
                (None, _) => {}
            }
        }
        inner.unless_ignored()
    }
}

/// The steps that remain after moving to `part`, or `None` if the path does not lead through it.
fn rest<'r>(
    steps: &'r [Step<'static>],
    parent: Value<'_>,
    part: Part<'_>,
) -> Option<&'r [Step<'static>]> {
    let is_taken = match (part, steps.first()) {
        (Part::Field(_), _) if parent.ty().is_dynamic() => return Some(steps),
        (Part::Field(field), Some(Step::Field(name))) if field.name() == name => true,
        (Part::Content, _) => return Some(steps),
        (_, None) => false,
        (Part::Field(field), Some(_)) => return rest_in_record(steps, parent.record()?, field),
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

/// Like [`rest`], for a field of `record`. A step may also name the active variant, a serialized
/// name or a part of the field, as it may in [`Value::path`].
fn rest_in_record<'r>(
    steps: &'r [Step<'static>],
    record: Record,
    field: Field,
) -> Option<&'r [Step<'static>]> {
    let (first, after) = steps.split_first()?;
    // A name that is a field of another variant means only that field, so that a rule does not hide
    // more than its author expects.
    if let Step::Field(name) = first
        && record.promoted(&"", name).is_err()
        && record.owner().records().any(|other| other.promoted(&"", name).is_ok())
    {
        return None;
    }
    let (found, steps) = match (record.find_step(&"", first).ok()?, after.first()) {
        (Found::Variant(variant), _) if !variant.record().is_same(record) => return None,
        // The path ends at the variant, so its rule applies to each field.
        (Found::Variant(_), None) => return Some(after),
        (Found::Variant(_), Some(next)) => (record.find_step(&"", next).ok()?, after),
        (found, _) => (found, steps),
    };
    match found {
        Found::Field(index) if record.at(index).name() == field.name() => Some(&steps[1..]),
        Found::Inside(index) if record.at(index).name() == field.name() => Some(steps),
        _ => None,
    }
}
