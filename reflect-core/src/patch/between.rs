//! Builds a patch from the differences between two values.
//!
//! `find` collects the paths to the differences as a tree of `Visit`s. A difference that cannot be
//! edited in place is widened to an enclosing value, which is replaced whole. `resolve_sharing`
//! does the same for shared pointers, and `copy` then copies the values into the patch.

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

/// A node in the tree of paths to the differences. The first node is the root, and `outer` is the
/// index of the parent.
struct Visit<'g> {
    outer: usize,
    /// The parent's left and right values, and the step from them to this node. `None` for the
    /// root.
    level: Option<Level<'g>>,
    /// The targets of the parent's values, if those are shared pointers.
    targets: Option<Targets>,
    /// The outermost node since the last cell that cannot be edited in place, such as the target of
    /// a reference. A change at or below that node must replace the node's parent.
    barrier: Option<usize>,
    /// The mismatch at this node itself, as opposed to one in its parts.
    found: Option<Mismatch<'g>>,
    /// Whether a change at or below this node is made without passing through a further cell.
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
    // Reject a copied `Weak` that points back into either value. This check runs after the
    // comparison has released its locks, because the copies may share those locks.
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

/// Returns the patch's content, and the identities of both roots and of the shared targets that
/// belong to only one side.
fn compare(sides: Sides<'_>) -> Result<(Content, BTreeSet<Identity>), Error> {
    let (guards, rules) = (Guards::default(), Rules::new().equate_nan());
    let mut differences = Differences::new(&guards, sides, &rules).report_every_path();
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

/// Marks a shared pointer to be replaced whole if editing its target would be wrong, because the
/// old and the new value share that target differently.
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
    // A pointer may also move into or out of a part that is added, removed or replaced. The
    // comparison does not pair such a pointer, so collect those targets separately.
    let unpaired = [0, 1].map(|side| {
        let values = nodes.iter().filter_map(|node| match (node.found?, side) {
            (Mismatch::Differ(value, _) | Mismatch::Removed(value), 0) => Some(value),
            (Mismatch::Differ(_, value) | Mismatch::Added(value), 1) => Some(value),
            _ => None,
        });
        shared_targets(&values.collect::<Vec<_>>())
    });
    for ((side, target), paths) in differing {
        let mut counts = partners.get(&target).copied().unwrap_or_default();
        counts[1 - side] += usize::from(unpaired[1 - side].contains(&target));
        let partner = |path: usize| {
            nodes[path].level.map(|it| [it.right, it.left][side].0).expect("it has targets")
        };
        let rules = Rules::new().equate_nan();
        let matches_first = |&path: &usize| {
            differences.root().beside(partner(paths[0]), partner(path), |pair| {
                Differences::are_equal(pair, &rules)
            })
        };
        // If every path to the target needs the same change, the first path makes it for all.
        let is_agreed = counts[1 - side] == 0
            && counts[side] <= paths.len()
            && paths[1..].iter().all(matches_first);
        // A pointer that also occurs in the new value is only moved. Replacing any other pointer
        // disconnects it from its other owners, which may not be allowed.
        if let (0, 0, Some(level)) = (side, counts[1], nodes[paths[0]].level) {
            level.left.check_replaceable(BETWEEN, false)?;
        }
        paths[usize::from(is_agreed)..].iter().for_each(|&path| replace_whole(nodes, path));
    }
    Ok(())
}

/// Marks the parent of the node `part` to be replaced whole.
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

/// If the last node of `open` cannot be edited by itself, returns the node whose parent must be
/// replaced instead.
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
    // The patch's node for each visit, or `None` if the visit is inside a value that is replaced.
    let mut nodes = Vec::with_capacity(visits.len());
    // For each shared target that is edited, whether all of its changes are inside cells.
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
                let is_alias = targets.any(|it| is_all_in_cells.get(&it) == Some(&true));
                // The first path to the target writes its cells, and so this pointer needs no copy.
                if is_alias && left.ty().pointer_kind() == Some(PointerKind::Weak) {
                    continue;
                }
                What::Replaced { values: [copy(left)?, copy(right)?], is_alias }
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

/// The identity of the target of a shared pointer or a live `Weak`.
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
