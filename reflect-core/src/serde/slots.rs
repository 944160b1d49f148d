//! Which fields a format sees, and under which names.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::Codec;
use crate::types::table::{RawField, Record};
use crate::{Field, Kind, Style, Type, Value, Variant};

/// An exported field that is not tagged `-`.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub name: &'static str,
    pub field: Field,
    pub omit_empty: bool,
    /// Whether the tag gave the name.
    named: bool,
}

impl Codec {
    #[inline(always)]
    pub(super) fn slot(&self, field: Field) -> Option<Slot> {
        let slot = field.is_exported().then_some(Slot {
            name: field.name(),
            field,
            omit_empty: false,
            named: false,
        })?;
        match field.tag(self.tag) {
            None => Some(slot),
            Some(tag) => slot.tagged(tag),
        }
    }

    /// `None` if the variant is tagged `-`.
    pub(super) fn variant_name(&self, variant: Variant) -> Option<&'static str> {
        match variant.tag(self.tag) {
            None => Some(variant.name()),
            Some(tag) => {
                split(tag).map(|(name, _)| if name.is_empty() { variant.name() } else { name })
            }
        }
    }
}

/// The name and the options of a tag, unless it is `-`.
fn split(tag: &'static str) -> Option<(&'static str, &'static str)> {
    let comma = tag.bytes().position(|byte| byte == b',').unwrap_or(tag.len());
    (tag != "-").then(|| (tag[..comma].trim_ascii(), &tag[comma..]))
}

impl Slot {
    fn tagged(self, tag: &'static str) -> Option<Slot> {
        let (name, options) = split(tag)?;
        let omit_empty = options
            .as_bytes()
            .split(|&byte| byte == b',')
            .any(|option| option.trim_ascii() == b"omitempty");
        Some(Slot {
            name: if name.is_empty() { self.name } else { name },
            omit_empty,
            named: !name.is_empty(),
            ..self
        })
    }

    /// As in Go, an embedded struct is flattened unless its tag names it.
    pub fn flattens(&self) -> bool {
        let ty = self.field.ty().pointee();
        self.field.is_embedded()
            && !self.named
            && ty.kind() == Kind::Struct
            && ty.style() == Some(Style::Named)
    }

    #[inline(always)]
    pub fn is_written(&self, value: Value<'_>) -> bool {
        !(value.is_redacted() || (self.omit_empty && is_empty(value)))
    }
}

fn is_empty(value: Value<'_>) -> bool {
    match value.kind() {
        Kind::Struct | Kind::Tuple | Kind::Enum | Kind::Opaque | Kind::Cell => false,
        _ => value.is_empty().unwrap_or_else(|_| value.is_zero()),
    }
}

/// A slot of an embedded struct, with the field indices that lead to it.
pub(super) struct Flattened {
    pub slot: Slot,
    pub route: Vec<usize>,
}

/// The flattened slots of each record that embeds, worked out once for a whole document.
#[derive(Default)]
pub(super) struct Flattener(RefCell<BTreeMap<RecordKey, Rc<[Flattened]>>>);

type RecordKey = (*const Type, *const RawField);

impl Flattener {
    /// `None` for a record that embeds nothing, whose slots are its own fields.
    #[inline]
    pub fn flatten(
        &self,
        codec: &Codec,
        owner: &'static Type,
        record: Record,
    ) -> Result<Option<Rc<[Flattened]>>, String> {
        // A buildable record exports every field.
        if !record.form.buildable
            && !record.iter(owner).any(Field::is_exported)
            && (record.form.skips || !record.fields.is_empty())
        {
            return Err(exports_nothing(owner));
        }
        if record.form.style != Style::Named || !record.fields.iter().any(|field| field.embedded) {
            return Ok(None);
        }
        self.cached(codec, owner, record).map(Some)
    }

    fn cached(
        &self,
        codec: &Codec,
        owner: &'static Type,
        record: Record,
    ) -> Result<Rc<[Flattened]>, String> {
        let key = (core::ptr::from_ref(owner), record.fields.as_ptr());
        if let Some(known) = self.0.borrow().get(&key) {
            return Ok(known.clone());
        }
        let mut all = Vec::new();
        self.gather(codec, owner, record, &mut Vec::new(), &mut alloc::vec![owner], &mut all)?;
        let visible: Rc<[_]> = drop_shadowed(owner, all)?.into();
        self.0.borrow_mut().insert(key, visible.clone());
        Ok(visible)
    }

    fn gather(
        &self,
        codec: &Codec,
        owner: &'static Type,
        record: Record,
        route: &mut Vec<usize>,
        within: &mut Vec<&'static Type>,
        all: &mut Vec<Flattened>,
    ) -> Result<(), String> {
        for (index, field) in record.iter(owner).enumerate() {
            let Some(slot) = codec.slot(field) else { continue };
            let ty = field.ty().pointee();
            route.push(index);
            // A struct that embeds itself keeps its name, so that nothing is lost.
            match ty.record(&"") {
                Ok(inner) if slot.flattens() && !within.contains(&ty) => {
                    if !inner.fields.is_empty() && !inner.iter(ty).any(Field::is_exported) {
                        return Err(exports_nothing(ty));
                    }
                    within.push(ty);
                    self.gather(codec, ty, inner, route, within, all)?;
                    within.pop();
                }
                _ => all.push(Flattened { slot, route: route.clone() }),
            }
            route.pop();
        }
        Ok(())
    }
}

/// The shallowest slot of a name wins, then one that its tag named. Go drops a tie silently.
fn drop_shadowed(owner: &Type, mut all: Vec<Flattened>) -> Result<Vec<Flattened>, String> {
    let rank = |flat: &Flattened| (flat.route.len(), !flat.slot.named);
    let mut best = BTreeMap::new();
    for flat in &all {
        let (best_rank, count) = best.entry(flat.slot.name).or_insert((rank(flat), 0));
        if rank(flat) < *best_rank {
            (*best_rank, *count) = (rank(flat), 0);
        }
        *count += usize::from(rank(flat) == *best_rank);
    }
    if let Some((name, _)) = best.iter().find(|(_, (_, count))| *count > 1) {
        return Err(format!("`{owner}` embeds two fields named `{name}`; rename one with a tag"));
    }
    all.retain(|flat| rank(flat) == best[flat.slot.name].0);
    Ok(all)
}

#[cold]
fn exports_nothing(ty: &Type) -> String {
    format!("`{ty}` exports none of its fields; make them `pub`, or mark them `#[reflect(export)]`")
}
