//! The differences that were found, with the ways to them, and their text.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use reflect_core::{Error, Kind, Level, Part, Path, Step, Value};

use super::text::{changed, masked, shown, unknown};
use super::{Change, Difference};
use crate::order::sorted;
use crate::pretty::Pretty;

/// A difference whose text is not yet made.
pub(super) enum Finding<'g> {
    Changed(Value<'g>, Value<'g>),
    Removed(Value<'g>),
    Added(Value<'g>),
    /// Two values whose parts may not be shown.
    Masked(Value<'g>, Value<'g>),
    /// With the two, unless they may not be shown.
    Unknown(Error, Option<[Value<'g>; 2]>),
    /// What differs inside two locks.
    Inside(Report),
}

/// How many differences there are, with the first of them.
pub(super) struct Report {
    pub len: usize,
    /// Each with its steps, last first, in place of its path.
    described: Vec<(Vec<Step<'static>>, Difference)>,
}

impl Report {
    pub fn into_differences(self) -> Vec<Difference> {
        let spell = |(steps, difference): (Vec<_>, _)| Difference {
            path: steps.into_iter().rev().collect::<Path>().to_string(),
            ..difference
        };
        self.described.into_iter().map(spell).collect()
    }
}

pub(super) struct Tree<'g> {
    nodes: Vec<Node<'g>>,
    findings: usize,
}

#[derive(Default)]
struct Node<'g> {
    /// The parent, and the step from it.
    way: Option<(usize, Level<'g>)>,
    children: Vec<usize>,
    finding: Option<Box<Finding<'g>>>,
}

impl<'g> Tree<'g> {
    pub const ROOT: usize = 0;

    pub fn new() -> Tree<'g> {
        Tree { nodes: Vec::new(), findings: 0 }
    }

    pub fn len(&self) -> usize {
        self.findings
    }

    /// The root is made on first use, so that equal values cost no allocation.
    fn node(&mut self, index: usize) -> &mut Node<'g> {
        self.nodes.resize_with(self.nodes.len().max(1), Node::default);
        &mut self.nodes[index]
    }

    pub fn add(&mut self, parent: usize, level: Level<'g>) -> usize {
        let child = self.nodes.len().max(1);
        self.node(parent).children.push(child);
        self.nodes.push(Node { way: Some((parent, level)), ..Node::default() });
        child
    }

    pub fn record(&mut self, node: usize, finding: Option<Finding<'g>>) {
        let Some(finding) = finding else { return };
        self.findings += if let Finding::Inside(report) = &finding { report.len } else { 1 };
        self.node(node).finding = Some(Box::new(finding));
    }

    /// Describes the first `limit` differences, with the entries of each map in the order of their keys.
    pub fn report(&self, limit: usize) -> Report {
        let (mut described, mut waiting) =
            (Vec::new(), if self.findings > 0 { vec![Tree::ROOT] } else { vec![] });
        while described.len() < limit
            && let Some(index) = waiting.pop()
        {
            let (node, first) = (&self.nodes[index], waiting.len());
            let inner = node.finding.iter().flat_map(|finding| self.describe(index, finding));
            described
                .extend(inner.take(limit - described.len()).map(|found| self.locate(index, found)));
            match node
                .children
                .iter()
                .map(|&child| Some((child, self.key(child)?)))
                .collect::<Option<Vec<_>>>()
            {
                Some(entries) => {
                    waiting.extend(sorted(&entries, |(_, key)| key).map(|(child, _)| child))
                }
                None => waiting.extend(&node.children),
            }
            waiting[first..].reverse();
        }
        Report { len: self.findings, described }
    }

    fn key(&self, node: usize) -> Option<Value<'g>> {
        match self.nodes[node].way?.1.part {
            Part::Entry(key, _) => Some(key),
            _ => None,
        }
    }

    fn describe(
        &self,
        node: usize,
        finding: &Finding<'g>,
    ) -> Vec<(Vec<Step<'static>>, Difference)> {
        let is_in_set =
            self.nodes[node].way.is_some_and(|(_, level)| level.left.kind() == Kind::Set);
        let part =
            |value: &Value<'g>| shown(self.key(node).filter(|_| is_in_set).unwrap_or(*value));
        let change = match finding {
            Finding::Changed(left, right) => changed(*left, *right),
            Finding::Masked(left, right) => masked(*left, *right),
            Finding::Removed(value) => Change::Removed(part(value)),
            Finding::Added(value) => Change::Added(part(value)),
            Finding::Unknown(error, values) => unknown(*error, *values),
            Finding::Inside(report) => return report.described.clone(),
        };
        vec![(Vec::new(), Difference { path: String::new(), key: None, change })]
    }

    /// Adds the steps from a node up to the root.
    fn locate(
        &self,
        node: usize,
        (mut steps, mut difference): (Vec<Step<'static>>, Difference),
    ) -> (Vec<Step<'static>>, Difference) {
        for (_, level) in
            core::iter::successors(self.nodes[node].way, |&(parent, _)| self.nodes[parent].way)
        {
            let step = step(level, matches!(difference.change, Change::Added(_)));
            if let (Some(Step::Entry(_)), Part::Entry(key, _), Kind::Map) =
                (&step, level.part, level.left.kind())
            {
                difference
                    .key
                    .get_or_insert_with(|| Pretty::new(key).width(usize::MAX).to_string());
            }
            steps.extend(step.map(Step::into_owned));
        }
        (steps, difference)
    }
}

/// The step that a level takes in the left value or the right, or else in the one that has the part.
fn step(level: Level<'_>, on_right: bool) -> Option<Step<'_>> {
    match level.part {
        Part::Field(field) => Some(Step::Field(field.name().into())),
        Part::Element(left, right) => {
            if on_right { right.or(left) } else { left.or(right) }.map(Step::Index)
        }
        Part::Entry(key, position) => {
            // Its own `Debug` may mask even the name of a variant.
            let is_masked = key.variant().is_ok_and(|variant| shown(key) != variant.name());
            let spelt = Step::for_key(key).filter(|_| !is_masked && level.left.kind() == Kind::Map);
            let in_right = || {
                level
                    .right
                    .map_keys()
                    .ok()?
                    .position(|other| other.deep_equal(key).unwrap_or(false))
            };
            let may_differ = on_right && level.left.kind() == Kind::Map;
            Some(spelt.unwrap_or_else(|| {
                Step::Entry(may_differ.then(in_right).flatten().unwrap_or(position))
            }))
        }
        _ => None,
    }
}
