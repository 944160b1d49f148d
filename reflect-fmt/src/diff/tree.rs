//! The differences that were found, with the ways to them, and their text.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use reflect_core::{Kind, Level, Part, Path, Step, Value};

use super::{Change, Difference, lines};
use crate::order::sorted;
use crate::pretty::Pretty;

/// A difference whose text is not yet made.
pub(super) enum Finding<'g> {
    Changed(Value<'g>, Value<'g>),
    Removed(Value<'g>),
    Added(Value<'g>),
    Unknown(String),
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

    pub fn record(&mut self, node: usize, finding: Finding<'g>) {
        self.node(node).finding = Some(Box::new(finding));
        self.findings += 1;
    }

    /// The first `limit` differences, with the entries of each map in the order of their keys.
    pub fn differences(&self, limit: usize) -> Vec<Difference> {
        let (mut differences, mut waiting) = (Vec::new(), vec![Tree::ROOT]);
        while differences.len() < limit
            && let Some((index, node)) =
                waiting.pop().and_then(|index| Some((index, self.nodes.get(index)?)))
        {
            differences.extend(node.finding.iter().map(|finding| self.describe(index, finding)));
            let first = waiting.len();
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
        differences
    }

    fn key(&self, node: usize) -> Option<Value<'g>> {
        match self.nodes[node].way?.1.part {
            Part::Entry(key, _) => Some(key),
            _ => None,
        }
    }

    fn describe(&self, node: usize, finding: &Finding<'g>) -> Difference {
        let ways =
            core::iter::successors(self.nodes[node].way, |&(parent, _)| self.nodes[parent].way);
        let (mut steps, mut key, mut member) = (Vec::new(), None, None);
        for (_, level) in ways {
            let step = step(level, matches!(finding, Finding::Added(_)));
            match (&step, level.part) {
                (_, Part::Entry(element, _)) if level.left.kind() == Kind::Set => {
                    member = Some(element)
                }
                (Some(Step::Entry(_)), Part::Entry(unspelt, _)) if key.is_none() => {
                    key = Some(Pretty::new(unspelt).width(usize::MAX).to_string());
                }
                _ => {}
            }
            steps.extend(step.map(Step::into_owned));
        }
        let change = match finding {
            Finding::Changed(left, right) => changed(*left, *right),
            Finding::Removed(value) => Change::Removed(shown(member.unwrap_or(*value))),
            Finding::Added(value) => Change::Added(shown(member.unwrap_or(*value))),
            Finding::Unknown(why) => Change::Unknown(why.clone()),
        };
        Difference { path: steps.into_iter().rev().collect::<Path>().to_string(), key, change }
    }
}

/// The step that a level takes in the left value or the right, or else in the one that has the part.
pub(super) fn step(level: Level<'_>, on_right: bool) -> Option<Step<'_>> {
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

fn shown(value: Value<'_>) -> String {
    Pretty::new(value).to_string()
}

fn changed(left: Value<'_>, right: Value<'_>) -> Change {
    match (left.string(), right.string()) {
        _ if left.is_hidden() || right.is_hidden() => Change::Hidden,
        _ if left.ty() != right.ty() => {
            let [old, new] =
                [left, right].map(|value| format!("{} ({})", shown(value), value.ty()));
            Change::Changed(old, new)
        }
        (Ok(left), Ok(right)) => lines::strings(left, right),
        _ => match (shown(left), shown(right)) {
            (old, new) if old == new && !left.kind().is_scalar() => Change::Hidden,
            (old, new) => Change::Changed(old, new),
        },
    }
}
