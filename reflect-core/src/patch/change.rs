//! One change of a patch, as data and as text.

use alloc::vec::Vec;
use core::fmt;

use super::{Item, Node, Patch, ROOT, What};
use crate::edit::Access;
use crate::path::{Path, Step};
use crate::value::{Value, View};

/// One change that a [`Patch`] makes.
///
/// Its `Display` shows the path, and also the values if they are scalars or strings that are not
/// hidden. Use `reflect_fmt::changes` to show values of any type.
#[derive(Clone, Copy)]
pub struct Change<'p> {
    pub(super) patch: &'p Patch,
    pub(super) item: &'p Item,
}

impl<'p> Change<'p> {
    /// The steps from the root to the change.
    fn nodes(self) -> Vec<&'p Node> {
        let (all, mut nodes, mut next) = (&self.patch.content.nodes, Vec::new(), self.item.node);
        while next != ROOT {
            nodes.push(&all[next]);
            next = all[next].outer;
        }
        nodes.reverse();
        nodes
    }

    fn path_of(self, nodes: &[&Node]) -> Path {
        let side = if self.before().is_none() { 1 - self.patch.from } else { self.patch.from };
        let steps = nodes.iter().filter_map(|node| match &node.access {
            Access::Field(record, _) if record.owner().is_dynamic() => None,
            Access::Field(record, index) => Some(Step::Field(record.at(*index).name().into())),
            Access::Element(_) => Some(Step::Index(node.positions[side])),
            Access::Key(_) | Access::Entry(_) => {
                Some(key_step(node).unwrap_or(Step::Entry(node.positions[side])))
            }
            Access::Content => None,
        });
        steps.collect()
    }

    /// The path to the change. It refers to the new value for an addition, and to the old value
    /// otherwise.
    pub fn path(self) -> Path {
        self.path_of(&self.nodes())
    }

    /// Returns the last map key that [`path`](Self::path) identifies only by its entry's position,
    /// as in `[#2]`, if there is such a key.
    pub fn key(self) -> Option<Value<'p>> {
        self.nodes().into_iter().rev().find_map(|node| match &node.access {
            Access::Key(key) if !node.is_in_set && key_step(node).is_none() => Some(key.value()),
            _ => None,
        })
    }

    /// Returns `Some` if the values of this change must not be shown, with the prefix of the path
    /// that is safe to show.
    ///
    /// Values are hidden inside a `redact` field. They are also hidden inside a value whose `Debug`
    /// does not come from `reflect_fmt`. That `Debug` might mask them, and a patch does not keep
    /// the whole value that would be needed to check.
    pub fn hidden_at(self) -> Option<Path> {
        let (nodes, mut is_masked) = (self.nodes(), false);
        let shown = nodes.iter().take_while(|node| {
            is_masked |= node.may_be_masked;
            !(node.is_hidden || (is_masked && matches!(node.access, Access::Key(_))))
        });
        let shown = shown.count();
        let is_secret =
            [0, 1].into_iter().any(|side| self.on(side).is_some_and(|it| it.is_hidden()));
        (shown < nodes.len() || is_masked || is_secret).then(|| self.path_of(&nodes[..shown]))
    }

    fn on(self, wanted: usize) -> Option<Value<'p>> {
        let node = &self.patch.content.nodes[self.item.node];
        match (&self.item.what, &node.access) {
            (What::Replaced { values, .. }, _) => Some(values[wanted].value()),
            (What::Only { side, .. }, _) if *side != wanted => None,
            (_, Access::Key(key)) if node.is_in_set => Some(key.value()),
            (What::Only { value, .. }, _) => Some(value.value()),
        }
    }

    /// The value that this change replaces or removes, or `None` for an addition.
    pub fn before(self) -> Option<Value<'p>> {
        self.on(self.patch.from)
    }

    /// The value that this change sets or adds, or `None` for a removal.
    pub fn after(self) -> Option<Value<'p>> {
        self.on(1 - self.patch.from)
    }
}

/// The path step that shows a node's key, or `None` if the key cannot be shown. A key with a custom
/// `Debug` is never shown, because that `Debug` may hide even the name of a variant.
fn key_step(node: &Node) -> Option<Step<'static>> {
    let Access::Key(key) = &node.access else { return None };
    let is_shown = !node.is_in_set && !key.value().has_own_debug();
    Step::for_key(key.value()).filter(|_| is_shown).map(Step::into_owned)
}

fn brief(value: Value<'_>) -> impl fmt::Display {
    fmt::from_fn(move |f| match (value.view(), value.integer(), value.string()) {
        _ if value.has_own_debug() || Value(value.0.unsized_target()).is_hidden() => {
            f.write_str("..")
        }
        (_, Some(number), _) => write!(f, "{number}"),
        (.., Ok(text)) => write!(f, "{text:?}"),
        (View::F32(number), ..) => write!(f, "{number:?}"),
        (View::F64(number), ..) => write!(f, "{number:?}"),
        (View::Bool(truth), ..) => write!(f, "{truth}"),
        (View::Char(c), ..) => write!(f, "{c:?}"),
        _ => f.write_str(".."),
    })
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hidden = self.hidden_at();
        let path = hidden.clone().unwrap_or_else(|| self.path());
        write!(f, "{path}{}", if path.steps().is_empty() { "" } else { ": " })?;
        match (self.before().map(brief), self.after().map(brief)) {
            _ if hidden.is_some() => f.write_str("differs, and is hidden"),
            (Some(old), Some(new)) => write!(f, "{old} -> {new}"),
            (Some(old), None) => write!(f, "removed {old}"),
            (_, new) => new.iter().try_for_each(|new| write!(f, "added {new}")),
        }
    }
}

/// Shows one [`Change`] per line.
impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.changes().enumerate();
        lines.try_for_each(|(index, change)| {
            write!(f, "{}{change}", if index == 0 { "" } else { "\n" })
        })
    }
}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.changes()).finish()
    }
}
