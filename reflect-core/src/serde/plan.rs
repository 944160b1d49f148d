//! Which fields a format sees, and under which names.
//!
//! serde wants a record's names as one `'static` slice, and they depend on the tag key. So a plan
//! is made on first use and kept for good: one for each record and key that a program uses.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use once_cell::race::OnceBox;

use super::Codec;
use crate::{Field, Kind, Record, Style, Type, Value, Variant};

/// An exported field that is not tagged `-`.
pub(super) struct Slot {
    pub name: &'static str,
    pub field: Field,
    /// The field indices that lead to it: more than one if it is embedded.
    pub route: Vec<usize>,
    pub omit_empty: bool,
    /// Whether the tag gave the name.
    named: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    pub slots: Vec<Slot>,
    /// The name of each slot, or for an enum of each variant.
    pub names: Vec<&'static str>,
    /// Whether the slots are the record's own fields, all of them and in order.
    pub is_direct: bool,
    /// Whether a slot may be left out of what is written.
    pub may_omit: bool,
    /// The slots' numbers, in the order of their names.
    by_name: Vec<usize>,
}

struct Entry {
    owner: &'static Type,
    variant: Option<usize>,
    tag: &'static str,
    plan: Result<Plan, String>,
    next: OnceBox<Entry>,
}

impl Codec {
    /// The plan of a struct, a tuple, a variant or an enum as a whole.
    #[inline]
    pub(super) fn plan(
        &self,
        owner: &'static Type,
        variant: Option<Variant>,
    ) -> Result<&'static Plan, &'static str> {
        static PLANS: [OnceBox<Entry>; 1024] = [const { OnceBox::new() }; _];
        let index = variant.map(Variant::index);
        let mut link = &PLANS[(core::ptr::from_ref(owner).addr() / 8)
            .wrapping_add(index.unwrap_or(0))
            % PLANS.len()];
        loop {
            let entry = link.get_or_init(|| self.entry(owner, variant));
            if core::ptr::eq(entry.owner, owner)
                && entry.variant == index
                && (core::ptr::eq(entry.tag, self.tag) || entry.tag == self.tag)
            {
                return entry.plan.as_ref().map_err(String::as_str);
            }
            link = &entry.next;
        }
    }

    #[cold]
    fn entry(&self, owner: &'static Type, variant: Option<Variant>) -> Box<Entry> {
        let plan = match variant.map(Variant::record).or(owner.record()) {
            Some(record) => self.plan_record(owner, record),
            None => {
                let names = owner
                    .variants()
                    .into_iter()
                    .flatten()
                    .map(|variant| self.variant_name(variant).unwrap_or("-"));
                Ok(Plan { names: names.collect(), ..Plan::default() }.indexed())
            }
        };
        Box::new(Entry {
            owner,
            variant: variant.map(Variant::index),
            tag: self.tag,
            plan,
            next: OnceBox::new(),
        })
    }

    fn plan_record(&self, owner: &'static Type, record: Record) -> Result<Plan, String> {
        let mut slots = Vec::new();
        self.gather(record, &[], &[owner], &mut slots)?;
        drop_shadowed(owner, &mut slots)?;
        let is_direct = slots.len() == record.num_field()
            && slots.iter().enumerate().all(|(index, slot)| slot.route == [index]);
        let may_omit = slots.iter().any(|slot| {
            slot.omit_empty
                || slot.field.is_redacted()
                || slot.field.ty().is_secret()
                || slot.route.len() > 1
        });
        Ok(Plan {
            names: slots.iter().map(|slot| slot.name).collect(),
            slots,
            is_direct,
            may_omit,
            by_name: Vec::new(),
        }
        .indexed())
    }

    /// `within` ends with the record's own type.
    fn gather(
        &self,
        record: Record,
        route: &[usize],
        within: &[&'static Type],
        slots: &mut Vec<Slot>,
    ) -> Result<(), String> {
        let owner = within[within.len() - 1];
        if (record.has_skipped_fields() || record.num_field() > 0)
            && !record.fields().any(Field::is_exported)
        {
            return Err(format!(
                "`{owner}` exports none of its fields; make them `pub`, or mark them `#[reflect(export)]`"
            ));
        }
        for (index, field) in record.fields().enumerate() {
            let Some(slot) = self.slot(field) else { continue };
            let (ty, route) = (field.ty().pointee(), [route, &[index]].concat());
            // A struct that embeds itself keeps its name, so that nothing is lost.
            match ty.record() {
                Some(inner)
                    if record.style() == Style::Named
                        && slot.flattens()
                        && !within.contains(&ty) =>
                {
                    self.gather(inner, &route, &[within, &[ty]].concat(), slots)?;
                }
                _ => slots.push(Slot { route, ..slot }),
            }
        }
        Ok(())
    }

    /// The field's slot, with no route.
    pub(super) fn slot(&self, field: Field) -> Option<Slot> {
        let (name, options) =
            split(field.tag(self.tag).unwrap_or("")).filter(|_| field.is_exported())?;
        let (omit_empty, named) =
            (options.split(',').any(|option| option.trim() == "omitempty"), !name.is_empty());
        Some(Slot {
            name: if named { name } else { field.name() },
            field,
            route: Vec::new(),
            omit_empty,
            named,
        })
    }

    /// `None` if the variant is tagged `-`.
    #[inline]
    pub(super) fn variant_name(&self, variant: Variant) -> Option<&'static str> {
        let Some(tag) = variant.tag(self.tag) else { return Some(variant.name()) };
        split(tag).map(|(name, _)| if name.is_empty() { variant.name() } else { name })
    }
}

/// The name and the options of a tag, unless it is `-`.
fn split(tag: &'static str) -> Option<(&'static str, &'static str)> {
    let (name, options) = tag.split_once(',').unwrap_or((tag, ""));
    (tag != "-").then(|| (name.trim(), options))
}

/// The shallowest slot of a name wins, then one that its tag named. Go drops a tie silently.
fn drop_shadowed(owner: &Type, slots: &mut Vec<Slot>) -> Result<(), String> {
    let rank = |slot: &Slot| (slot.route.len(), !slot.named);
    let mut best = BTreeMap::new();
    for slot in &*slots {
        best.entry(slot.name)
            .and_modify(|best| *best = rank(slot).min(*best))
            .or_insert(rank(slot));
    }
    slots.retain(|slot| rank(slot) == best[slot.name]);
    match slots.iter().find(|slot| best.remove(slot.name).is_none()) {
        Some(tie) => {
            Err(format!("`{owner}` has two fields named `{}`; rename one with a tag", tie.name))
        }
        None => Ok(()),
    }
}

impl Plan {
    fn indexed(mut self) -> Plan {
        self.by_name = (0..self.names.len()).collect();
        self.by_name.sort_by_key(|&number| self.names[number]);
        self
    }

    /// The number of the slot or the variant with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name
            .binary_search_by_key(&name, |&number| self.names[number])
            .ok()
            .map(|at| self.by_name[at])
    }
}

impl Slot {
    /// As in Go, an embedded struct is flattened unless its tag names it.
    pub fn flattens(&self) -> bool {
        let ty = self.field.ty().pointee();
        self.field.is_embedded()
            && !self.named
            && ty.kind() == Kind::Struct
            && ty.style() == Some(Style::Named)
    }

    #[inline]
    pub fn is_written(&self, value: Value<'_>) -> bool {
        !(value.is_redacted() || value.ty().is_secret() || (self.omit_empty && is_empty(value)))
    }
}

fn is_empty(value: Value<'_>) -> bool {
    match value.kind() {
        Kind::Struct | Kind::Tuple | Kind::Enum | Kind::Opaque | Kind::Cell => false,
        _ => value.is_empty().unwrap_or_else(|_| value.is_zero()),
    }
}
