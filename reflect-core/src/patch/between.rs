//! Turning differences into a patch: finding the place that each can be made at, and copying its values.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::{Content, Item, Node, ROOT, What};
use crate::compare::{Differences, Rules};
use crate::copy::{Copier, CopyMode};
use crate::edit::{Access, each_shared_pointer, shared_targets};
use crate::error::{Error, ErrorKind, Op};
use crate::ptr::{Guards, Identity, Owned, Sides};
use crate::table::{Kind, PointerKind, Shape, Type, marks};
use crate::value::Value;
use crate::walk::{Level, Mismatch, Part, Targets};

const BETWEEN: Op = &"between";

/// A place on the way to a difference. The first is the root.
struct Visit<'g> {
    outer: usize,
    /// The pair that this is a part of.
    level: Option<Level<'g>>,
    /// If that pair is of shared pointers.
    targets: Option<Targets>,
    /// The outermost pointer since the last cell whose target cannot be edited where it lies.
    barrier: Option<usize>,
    /// What differs here, and not in a part.
    found: Option<Mismatch<'g>>,
    /// Whether an edit under here would land outside a cell.
    changes_outside_cell: bool,
}

impl Visit<'_> {
    /// Whether this is a misaligned field, which can only be replaced.
    fn is_packed(&self) -> bool {
        matches!(self.level, Some(Level { part: Part::Field(field), .. }) if field.marks() & marks::UNALIGNED != 0)
    }
}

pub(super) fn content(sides: Sides<'_>) -> Result<Content, Error> {
    let (content, inner) = compare(sides)?;
    // This comes after the comparison has released its locks, since the values may share them.
    let values = content.items.iter().flat_map(|item| match &item.what {
        What::Replaced { values, .. } => &values[..],
        What::Only { value, .. } => core::slice::from_ref(value),
    });
    let (mut refusal, mut may_hold_weak) = (None, BTreeMap::new());
    for value in values {
        let is_weak = |ty: &&Type| {
            ty.kind() == Kind::Interface || ty.pointer_kind() == Some(PointerKind::Weak)
        };
        let search = || value.ty().reachable(|_| true).iter().any(is_weak);
        if !*may_hold_weak.entry(value.ty().id()).or_insert_with(search) {
            continue;
        }
        each_shared_pointer(&[value.value()], &mut |pointer| {
            if pointer.ty().pointer_kind() == Some(PointerKind::Weak)
                && target(pointer).is_some_and(|target| inner.contains(&target))
            {
                let why = "it leads back into the value, so a copy of it would lead to the wrong one; \
                           mark its field `skip`, and link it again after `apply`";
                refusal = Some(pointer.0.site().refuse(BETWEEN, ErrorKind::Cycle, why));
            }
        });
    }
    refusal.map_or(Ok(content), Err)
}

/// The patch, and the shared targets that belong to one of the two sides alone.
fn compare(sides: Sides<'_>) -> Result<(Content, BTreeSet<Identity>), Error> {
    let (guards, rules) = (Guards::default(), Rules::new().equate_nan());
    let mut differences = Differences::new(&guards, sides, &rules).by_every_way();
    let mut nodes = find(&mut differences)?;

    resolve_sharing(&mut nodes, &differences)?;
    for index in (1..nodes.len()).rev() {
        let Visit { outer, level, changes_outside_cell, .. } = nodes[index];
        let in_cell = level.is_some_and(|level| level.left.kind() == Kind::Cell);
        nodes[outer].changes_outside_cell |= changes_outside_cell && !in_cell;
    }

    let mut copier = Copier::new(CopyMode::Sharing);
    copier.pair = Some(differences.root());
    let unequal = differences.seen().pairs.iter().filter(|targets| targets[0] != targets[1]);
    let inner = unequal.flatten().copied().chain(differences.root().identities());
    Ok((copy(&nodes, &mut copier)?, inner.collect()))
}

/// Replaces each pointer whose target cannot be edited, since the sides do not share it in one way.
fn resolve_sharing(nodes: &mut [Visit<'_>], differences: &Differences<'_>) -> Result<(), Error> {
    // For each target, the number of pairs that have it on each side.
    let mut partners = BTreeMap::<Identity, [usize; 2]>::new();
    for targets in &differences.seen().pairs {
        (0..2).for_each(|side| partners.entry(targets[side]).or_default()[side] += 1);
    }
    let mut differing = BTreeMap::<(usize, Identity), Vec<usize>>::new();
    for (index, targets) in
        nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.targets?)))
    {
        (0..2).for_each(|side| differing.entry((side, targets[side])).or_default().push(index));
    }
    if differing.is_empty() {
        return Ok(());
    }
    // A pointer may also move to or from a part that is added, removed or replaced, and so is in no pair.
    let unpaired = [0, 1].map(|side| {
        let values = nodes.iter().filter_map(|node| match (node.found?, side) {
            (Mismatch::Differ(value, _) | Mismatch::Removed(value), 0) => Some(value),
            (Mismatch::Differ(_, value) | Mismatch::Added(value), 1) => Some(value),
            _ => None,
        });
        shared_targets(&values.collect::<Vec<_>>())
    });
    for ((side, target), ways) in differing {
        let mut counts = partners.get(&target).copied().unwrap_or_default();
        counts[1 - side] += usize::from(unpaired[1 - side].contains(&target));
        let partner = |way: usize| {
            nodes[way].level.map(|it| [it.right, it.left][side].0).expect("it has targets")
        };
        let rules = Rules::new().equate_nan();
        let is_as_first = |&way: &usize| {
            differences
                .root()
                .beside(partner(ways[0]), partner(way), |pair| Differences::are_equal(pair, &rules))
        };
        // If every way wants the same of it, the first can make the edit for all.
        let is_agreed = counts[1 - side] == 0
            && counts[side] <= ways.len()
            && ways[1..].iter().all(is_as_first);
        // A pointer that the new value has too is only moved. Any other is cut off from its owners.
        if let (0, 0, Some(level)) = (side, counts[1], nodes[ways[0]].level) {
            level.left.check_replaceable(BETWEEN, false)?;
        }
        ways[usize::from(is_agreed)..].iter().for_each(|&way| replace_whole(nodes, way));
    }
    Ok(())
}

/// Makes the pair that a node is a part of differ as a whole.
fn replace_whole(nodes: &mut [Visit<'_>], part: usize) {
    let (outer, level) = (nodes[part].outer, nodes[part].level.expect("the root is no part"));
    nodes[outer].found = Some(Mismatch::Differ(level.left, level.right));
    nodes[outer].changes_outside_cell = true;
}

fn find<'g>(differences: &mut Differences<'g>) -> Result<Vec<Visit<'g>>, Error> {
    let root = Visit {
        outer: 0,
        level: None,
        targets: None,
        barrier: None,
        found: None,
        changes_outside_cell: false,
    };
    let (mut nodes, mut open) = (alloc::vec![root], alloc::vec![0]);
    while let Some(mismatch) = differences.next() {
        open.truncate(differences.common_depth() + 1);
        for depth in open.len() - 1..differences.depth() {
            let (outer, level) = (open[depth], differences.level(depth));
            let barrier = match level.left.ty() {
                ty if ty.kind() == Kind::Cell => None,
                ty => {
                    let is_closed = !ty.is_edited_in_place() || nodes[outer].is_packed();
                    nodes[outer].barrier.or(is_closed.then_some(nodes.len()))
                }
            };
            let targets = differences.shared_targets_at(depth);
            open.push(nodes.len());
            nodes.push(Visit {
                outer,
                level: Some(level),
                targets,
                barrier,
                found: None,
                changes_outside_cell: false,
            });
        }
        let value = match mismatch {
            Mismatch::Unknown(.., error) => return Err(error.during(BETWEEN)),
            Mismatch::Differ(value, _) | Mismatch::Locks(value, _) => value,
            Mismatch::Removed(value) | Mismatch::Added(value) => value,
        };
        let index = open[open.len() - 1];
        (nodes[index].found, nodes[index].changes_outside_cell) = (Some(mismatch), true);
        if let Some(part) = widened(&nodes, &open, value)? {
            replace_whole(&mut nodes, part);
        }
    }
    Ok(nodes)
}

/// If the last of `open` cannot be edited by itself, a part of the pair that must be replaced.
fn widened(nodes: &[Visit<'_>], open: &[usize], value: Value<'_>) -> Result<Option<usize>, Error> {
    let level = |index: usize| nodes[index].level;
    if let Err(error) = value.0.site().deny(BETWEEN, marks::PRIVATE) {
        // Another crate's value type, such as an `OrderedFloat`, can be replaced whole.
        let exported = open.iter().rfind(|&&at| level(at).is_some_and(|it| it.left.is_exported()));
        let is_value = |at: &&usize| level(**at).is_some_and(|it| it.left.ty().has_trusted_debug());
        return exported
            .filter(is_value)
            .map(|&at| Some(nodes[at].barrier.unwrap_or(at)))
            .ok_or(error);
    }
    let index = open[open.len() - 1];
    let Some(outer) = level(index).map(|level| level.left.ty()) else { return Ok(None) };
    let is_resized = matches!(nodes[index].found, Some(Mismatch::Added(_) | Mismatch::Removed(_)));
    let is_same_sized_type = matches!(nodes[index].found, Some(Mismatch::Differ(a, b)) if a.ty() == b.ty() && a.ty().is_sized());
    Ok(match outer.shape {
        _ if nodes[index].barrier.is_some() => nodes[index].barrier,
        Shape::Pointer(_) if outer.shares_target() || !is_same_sized_type => Some(index),
        Shape::Slice { .. } if is_resized => Some(nodes[index].outer),
        _ => None,
    })
}

fn copy<'g>(visits: &[Visit<'g>], copier: &mut Copier<'g>) -> Result<Content, Error> {
    let root = Node {
        outer: ROOT,
        depth: 0,
        access: Access::Content,
        positions: [0; 2],
        is_in_set: false,
        leaves_owned_data: false,
        is_hidden: false,
        may_be_masked: false,
    };
    let mut content =
        Content { nodes: alloc::vec![root], items: Vec::new(), lists: BTreeMap::new() };
    let mut copy = |value: Value<'_>| copier.copy(value).map_err(|error| error.during(BETWEEN));
    // The node of each visit that does not lie under a change.
    let mut nodes = Vec::with_capacity(visits.len());
    // For each shared target that is edited, whether all of that lies in cells.
    let mut is_all_in_cells = BTreeMap::new();
    for visit in visits {
        let outer = nodes
            .get(visit.outer)
            .copied()
            .flatten()
            .filter(|_| visits[visit.outer].found.is_none());
        let node = match (visit.level, outer) {
            (None, _) => Some(ROOT),
            (Some(level), Some(outer)) => Some(content.add_node(outer, level, &mut copy)?),
            (Some(_), None) => None,
        };
        nodes.push(node);
        let Some(node) = node else { continue };
        let targets = visit.targets.into_iter().flatten();
        is_all_in_cells.extend(targets.map(|target| (target, !visit.changes_outside_cell)));
        let what = match visit.found {
            Some(Mismatch::Differ(left, right)) => {
                let mut targets = [left, right].into_iter().filter_map(target);
                let is_echo = targets.any(|it| is_all_in_cells.get(&it) == Some(&true));
                // The first path to the target writes its cells, and so this pointer needs no copy.
                if is_echo && left.ty().pointer_kind() == Some(PointerKind::Weak) {
                    continue;
                }
                What::Replaced { values: [copy(left)?, copy(right)?], is_echo }
            }
            Some(Mismatch::Removed(value)) => What::Only { side: 0, value: copy(value)? },
            Some(Mismatch::Added(value)) => What::Only { side: 1, value: copy(value)? },
            _ => continue,
        };
        if let (What::Only { .. }, Some(Level { left, right, part: Part::Element(..) })) =
            (&what, visit.level)
        {
            content.lists.insert(content.nodes[node].outer, [left.len()?, right.len()?]);
        }
        content.items.push(Item { node, what });
    }
    Ok(content)
}

/// What a shared pointer leads to.
pub(super) fn target(pointer: Value<'_>) -> Option<Identity> {
    let upgraded = |_| pointer.borrow().map(|guard| guard.value().identity());
    pointer
        .ty()
        .shares_target()
        .then(|| pointer.elem().map(Value::identity).or_else(upgraded).ok())?
}

impl Content {
    fn add_node(
        &mut self,
        outer: usize,
        Level { left, right, part }: Level<'_>,
        copy: &mut dyn FnMut(Value<'_>) -> Result<Owned<'static>, Error>,
    ) -> Result<usize, Error> {
        let (access, positions) = match (part, left.record()) {
            (Part::Field(field), Some(record)) => {
                let index = record.position(field.name()).expect("it is a field of the left");
                (Access::Field(record, index), [0; 2])
            }
            (Part::Element(left, right), _) => {
                let positions = [left.or(right), right.or(left)].map(Option::unwrap_or_default);
                (Access::Element(positions[0]), positions)
            }
            (Part::Entry(key, position), _) => (Access::Key(Rc::new(copy(key)?)), [position; 2]),
            _ => (Access::Content, [0; 2]),
        };
        let may_mask = |side: Value<'_>| side.has_own_debug() && !side.ty().has_trusted_debug();
        self.nodes.push(Node {
            outer,
            depth: self.nodes[outer].depth + 1,
            access,
            positions,
            is_in_set: left.kind() == Kind::Set,
            leaves_owned_data: !left.ty().is_edited_in_place(),
            is_hidden: left.is_hidden() || right.is_hidden(),
            may_be_masked: may_mask(left)
                || may_mask(right)
                || matches!(part, Part::Field(field) if field.ty().format_masks()),
        });
        Ok(self.nodes.len() - 1)
    }
}
