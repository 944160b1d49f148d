//! Stores the differences in a tree of paths, and turns them into sorted [`Difference`]s.
//!
//! Each node is a pair of corresponding parts of the two values. Text is produced only for the
//! differences that are reported.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use reflect_core::__printers::PrintedType as _;
use reflect_core::visit::Identity;
use reflect_core::{Error, Kind, Level, Part, Path, Step, Value};

use super::text::{changed, masked, shown, unknown};
use super::{Difference, DifferenceKind};
use crate::order::sorted;
use crate::pretty::Pretty;

/// A difference that has not been formatted yet.
pub(super) enum Finding<'g> {
    Changed(Value<'g>, Value<'g>),
    Removed(Value<'g>),
    Added(Value<'g>),
    /// Two values whose parts may not be shown.
    Masked(Value<'g>, Value<'g>),
    /// The reason why two values could not be compared, and the values if they may be shown.
    Unknown(Error, Option<[Value<'g>; 2]>),
    /// The differences inside a pair of locks, and the lock on the right side.
    Inside(Report, Value<'g>),
}

/// A difference whose path is still a list of steps, innermost first.
type Located = (Vec<Step<'static>>, Difference);

/// The total number of differences, and descriptions of the first few.
pub(super) struct Report {
    pub len: usize,
    described: Vec<Located>,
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
    /// The index of the parent node and the step from it to this node. The root has none.
    edge: Option<(usize, Level<'g>)>,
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

    /// Returns a node. The root is created on first use, so that equal values need no allocation.
    fn node(&mut self, index: usize) -> &mut Node<'g> {
        self.nodes.resize_with(self.nodes.len().max(1), Node::default);
        &mut self.nodes[index]
    }

    pub fn add(&mut self, parent: usize, level: Level<'g>) -> usize {
        let child = self.nodes.len().max(1);
        self.node(parent).children.push(child);
        self.nodes.push(Node { edge: Some((parent, level)), ..Node::default() });
        child
    }

    pub fn record(&mut self, node: usize, finding: Option<Finding<'g>>) {
        let Some(finding) = finding else { return };
        self.findings += if let Finding::Inside(report, _) = &finding { report.len } else { 1 };
        self.node(node).finding = Some(Box::new(finding));
    }

    /// Describes the first `limit` differences. The entries of each map are sorted by key.
    pub fn report(&self, limit: usize) -> Report {
        let (mut described, mut waiting) =
            (Vec::new(), if self.findings > 0 { vec![Tree::ROOT] } else { vec![] });
        let mut positions = Positions::new();
        while described.len() < limit
            && let Some(index) = waiting.pop()
        {
            let (node, first) = (&self.nodes[index], waiting.len());
            let inner = node.finding.iter().flat_map(|finding| self.describe(index, finding));
            described.extend(
                inner
                    .take(limit - described.len())
                    .map(|found| self.locate(index, found, &mut positions)),
            );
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
        match self.nodes[node].edge?.1.part {
            Part::Entry(key, _) => Some(key),
            _ => None,
        }
    }

    fn describe(&self, node: usize, finding: &Finding<'g>) -> Vec<Located> {
        let is_in_set =
            self.nodes[node].edge.is_some_and(|(_, level)| level.left.kind() == Kind::Set);
        let part =
            |value: &Value<'g>| shown(self.key(node).filter(|_| is_in_set).unwrap_or(*value));
        let change = match finding {
            Finding::Changed(left, right) => changed(*left, *right),
            Finding::Masked(left, right) => masked(*left, *right),
            Finding::Removed(value) => DifferenceKind::Removed(part(value)),
            Finding::Added(value) => DifferenceKind::Added(part(value)),
            Finding::Unknown(error, values) => unknown(*error, *values),
            Finding::Inside(report, _) => return report.described.clone(),
        };
        vec![(Vec::new(), Difference { path: String::new(), key: None, change })]
    }

    /// Completes a difference's path by appending the steps from `node` up to the root.
    fn locate(
        &self,
        node: usize,
        (mut steps, mut difference): Located,
        positions: &mut Positions,
    ) -> Located {
        let is_added = matches!(difference.change, DifferenceKind::Added(_));
        let mut inner = match self.nodes[node].finding.as_deref() {
            Some(Finding::Inside(_, right)) => Some(*right),
            _ => None,
        };
        for (_, level) in
            core::iter::successors(self.nodes[node].edge, |&(parent, _)| self.nodes[parent].edge)
        {
            let step = match level.part {
                Part::Field(field) if !level.left.ty().is_dynamic() => {
                    Some(Step::Field(field.name().into()))
                }
                Part::Element(left, right) => {
                    if is_added { right.or(left) } else { left.or(right) }.map(Step::Index)
                }
                Part::Entry(key, position) => {
                    Some(key_step(level.left, key).unwrap_or_else(|| {
                        if level.left.kind() == Kind::Map {
                            difference.key.get_or_insert_with(|| {
                                Pretty::new(key).width(usize::MAX).to_string()
                            });
                        }
                        let in_right = inner
                            .filter(|_| is_added)
                            .and_then(|it| position_in(level.right, it, positions));
                        Step::Entry(in_right.unwrap_or(position))
                    }))
                }
                _ => None,
            };
            steps.extend(step.map(Step::into_owned));
            inner = Some(level.right);
        }
        (steps, difference)
    }
}

/// Returns the step that names a map entry by its key, if the key can be written in a path.
fn key_step<'v>(map: Value<'_>, key: Value<'v>) -> Option<Step<'v>> {
    // The key's own `Debug` may hide even the name of its variant.
    let is_masked = key.variant().is_ok_and(|variant| shown(key) != variant.name());
    Step::for_key(key).filter(|_| !is_masked && map.kind() == Kind::Map)
}

/// A cache of the position of each value in each map, so that a map is scanned only once.
type Positions = BTreeMap<Identity, BTreeMap<Identity, usize>>;

fn position_in(map: Value<'_>, value: Value<'_>, positions: &mut Positions) -> Option<usize> {
    let all =
        || map.map_range().into_iter().flatten().map(|entry| entry.1.identity()).zip(0..).collect();
    positions.entry(map.identity()).or_insert_with(all).get(&value.identity()).copied()
}
