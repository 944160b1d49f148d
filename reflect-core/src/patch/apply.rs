//! Applies a patch in two passes. The first checks every old value and takes the locks, and the
//! second makes the changes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::time::Duration;

use super::{APPLY, Content, Item, Patch, ROOT, What, between};
use crate::copy::{Copier, CopyMode};
use crate::edit::{Access, Editor, NewEntry, conflict, contradiction, edit};
use crate::error::{Cause, Error, ErrorKind};
use crate::ptr::{Identity, Owned};
use crate::table::{Kind, marks};
use crate::value::ValueMut;

struct Application<'p, 'e, 'a> {
    content: &'p Content,
    /// The side that the target must match: 0 for the old value, or 1 for the new one.
    from: usize,
    editor: &'e mut Editor<'a>,
    /// The node at each depth of the editor's position, without the root.
    position: Vec<usize>,
    /// The targets of the shared pointers that the editor has moved through.
    passed: BTreeSet<Identity>,
    /// Each place that will be replaced or resized, with its node and its new value.
    edited: BTreeMap<Identity, (usize, Option<&'p Owned<'static>>)>,
    copier: Copier<'p>,
}

impl Patch {
    /// Applies the patch. `mode` says how the patch's values are copied into the target.
    pub(super) fn apply_with(&self, target: ValueMut<'_>, mode: CopyMode) -> Result<(), Error> {
        if target.ty() != self.ty {
            return Err(target.0.site().error(APPLY, Cause::Given(self.ty)));
        }
        target.0.site().deny(APPLY, marks::BORROWED)?;
        edit(APPLY, target.0, Duration::ZERO, |editor| {
            let (content, from, copier) = (&*self.content, self.from, Copier::new(mode));
            let (position, passed, edited) = Default::default();
            Application { content, from, editor, position, passed, edited, copier }.run()
        })
    }
}

impl<'p> Application<'p, '_, '_> {
    fn run(mut self) -> Result<(), Error> {
        let (content, mut replaced) = (self.content, Vec::new());
        // For each list or map, the items that it gains or loses.
        let mut resized = BTreeMap::<usize, Vec<&Item>>::new();
        for item in &content.items {
            match &item.what {
                What::Replaced { values, is_alias } => {
                    if self.check_replaced(item.node, values, *is_alias)? {
                        replaced.push((item.node, &values[1 - self.from]));
                    }
                }
                What::Only { side, value } => {
                    self.check_only(item.node, (*side == self.from).then_some(value))?;
                    resized.entry(content.nodes[item.node].outer).or_default().push(item);
                }
            }
        }
        self.edited.clear();
        for (node, new) in replaced {
            self.go(node)?;
            let new = self.editor.keep(self.copier.copy(new.value())?);
            self.editor.swap(new)?;
        }
        // Resize inner lists first, while the indices that lead to them are still valid.
        resized.into_iter().rev().try_for_each(|(node, items)| self.resize(node, &items))
    }

    /// Moves the editor to a node, through as few steps as it can.
    fn go(&mut self, node: usize) -> Result<(), Error> {
        let (nodes, mut missing, mut next) = (&self.content.nodes, Vec::new(), node);
        while next != ROOT && self.position.get(nodes[next].depth - 1) != Some(&next) {
            missing.push(next);
            next = nodes[next].outer;
        }
        self.position.truncate(nodes[next].depth);
        self.editor.up_to(nodes[next].depth);
        for next in missing.into_iter().rev() {
            let outer = self.editor.value();
            if self
                .edited
                .get(&outer.identity())
                .is_some_and(|edited| edited.0 != nodes[next].outer)
            {
                return Err(self.contradiction());
            }
            let (site, is_shared) = (outer.0.site(), outer.ty().shares_target());
            let entered = self.editor.down(nodes[next].access_on(self.from));
            entered.map_err(|error| {
                if error.kind() == ErrorKind::Nil { conflict(APPLY, site) } else { error }
            })?;
            self.position.push(next);
            self.passed.extend(is_shared.then(|| self.editor.value().identity()));
        }
        Ok(())
    }

    fn require(&self, holds: bool) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(conflict(APPLY, self.editor.value().0.site())) }
    }

    fn contradiction(&self) -> Error {
        contradiction(APPLY, self.editor.value().0.site())
    }

    /// Records that the current value will change. Another path through a shared cell may lead to
    /// the same value, and it is an error unless both paths set equal values.
    fn claim(&mut self, node: usize, new: Option<&'p Owned<'static>>) -> Result<(), Error> {
        let place = self.editor.value();
        place.0.site().deny(APPLY, marks::PRIVATE)?;
        if !self.editor.is_in_shared_cell() || place.ty().size() == 0 {
            return Ok(());
        }
        match (*self.edited.entry(place.identity()).or_insert((node, new)), new) {
            ((first, _), _) if first == node => Ok(()),
            ((_, Some(a)), Some(b)) if a.value().deep_equal(b.value()).unwrap_or(false) => Ok(()),
            _ => Err(self.contradiction()),
        }
    }

    /// Checks that the target has the expected old value at `node`. Returns false if the value does
    /// not need replacing, because an earlier item already updates its cells.
    fn check_replaced(
        &mut self,
        node: usize,
        values: &'p [Owned<'static>; 2],
        is_alias: bool,
    ) -> Result<bool, Error> {
        self.go(node)?;
        let (found, old) = (self.editor.value(), values[self.from].value());
        let target = between::target(found);
        if is_alias && target.is_some_and(|target| self.passed.contains(&target)) {
            return Ok(false);
        } else if target != between::target(old) {
            found.check_replaceable(APPLY, self.editor.is_shared())?;
        }
        self.require(self.editor.try_equals(old)?)?;
        self.claim(node, Some(&values[1 - self.from])).map(|()| true)
    }

    /// Checks an element or an entry that is added or removed. For a removal, `removed` is the
    /// value that the target must contain.
    fn check_only(&mut self, node: usize, removed: Option<&Owned<'static>>) -> Result<(), Error> {
        let container = self.content.nodes[node].outer;
        self.go(container)?;
        if let Some(lens) = self.content.lists.get(&container) {
            self.require(self.editor.value().len()? == lens[self.from])?;
        }
        self.claim(container, None)?;
        removed.map_or(Ok(()), |old| {
            self.go(node)?;
            self.require(self.editor.try_equals(old.value())?)
        })
    }

    fn resize(&mut self, container: usize, items: &[&Item]) -> Result<(), Error> {
        self.go(container)?;
        let (mut indices, mut keys, mut elements, mut entries) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for Item { node, what } in items {
            let (What::Only { side, value }, node) = (what, &self.content.nodes[*node]) else {
                continue;
            };
            let position = node.positions[*side];
            match &node.access {
                Access::Key(key) if *side == self.from => keys.push(Rc::clone(key)),
                _ if *side == self.from => indices.push(position),
                Access::Key(key) => {
                    let stored = self.copier.copy(key.value())?;
                    let value = self.editor.keep(self.copier.copy(value.value())?);
                    entries.push((position, NewEntry { key: Rc::clone(key), stored, value }));
                }
                _ => elements.push((position, self.editor.keep(self.copier.copy(value.value())?))),
            }
        }
        match self.editor.value().kind() {
            Kind::Map | Kind::Set => {
                self.editor.remove_entries(keys)?;
                self.editor.add_entries(entries)
            }
            _ => self.editor.remove_all(&indices).and_then(|()| self.editor.insert_all(elements)),
        }
    }
}
