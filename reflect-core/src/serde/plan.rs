//! Which fields and variants a format sees, and under which names.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Choices;
use super::attributes::{self, Attributes, Direction};
use super::cache::Cache;
use super::slot::{Slot, kept_name};
use crate::ptr::Blueprint;
use crate::table::{hash, same};
use crate::{Field, Kind, Record, Style, Type};

/// The fields of a struct, a tuple or a variant, with those that it flattens.
#[derive(Default)]
pub(super) struct Plan {
    pub slots: Vec<Slot>,
    pub names: Names,
    /// The fields that are private or tagged `-`, which a type's own impl knows all the same.
    pub unwritten: Vec<Slot>,
    /// The embedded fields whose names others have taken.
    pub shadowed: Vec<Slot>,
    /// The route to each embedded option or pointer.
    pub embedded: Vec<Vec<usize>>,
    /// The route to each embedded struct that has serde impls of its own.
    pub own_forms: Vec<Vec<usize>>,
    /// The slot of a map that takes the keys which name no field.
    pub rest: Option<usize>,
    /// Whether the slots are the record's own fields, all of them and in order.
    pub is_direct: bool,
    /// For a load, if it is direct, embeds no map and can be built from its fields.
    pub blueprint: Option<Blueprint>,
    /// Whether what a load leaves out comes from the struct's `Default`.
    pub uses_default: bool,
    /// Whether it is direct, and each slot is always written as it is.
    pub is_plain: bool,
    /// Whether its one slot stands for it, in a wrapper or bare.
    pub is_newtype: bool,
    pub is_transparent: bool,
    /// Whether the record's own fields have names.
    pub is_named: bool,
    /// False if it flattens something whose keys only its author's code knows.
    pub is_whole: bool,
}

/// The names of a record's slots, or of an enum's variants.
#[derive(Default)]
pub(super) struct Names {
    pub all: Vec<&'static str>,
    /// The type's own.
    pub of_type: &'static str,
    /// Each name or alias with its hash and its number, in order.
    sorted: Vec<(u64, &'static str, usize)>,
}

impl Names {
    fn new(
        ty: &'static Type,
        codec: &Choices<'_>,
        direction: Direction,
        all: Vec<&'static str>,
        known: Vec<(&'static str, usize)>,
    ) -> Names {
        let mut sorted: Vec<_> =
            known.into_iter().map(|(name, at)| (hash(name), name, at)).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let renamed =
            Attributes::of_type(ty, direction).get("rename").filter(|_| codec.follows_serde(ty));
        Names { all, of_type: renamed.unwrap_or(ty.name()), sorted }
    }

    /// The numbers that have this name. Only variants can share one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = usize> {
        let hash = hash(name);
        let mut rest = self.sorted[self.sorted.partition_point(|entry| entry.0 < hash)..].iter();
        core::iter::from_fn(move || {
            loop {
                let &(_, known, number) = rest.next().filter(|entry| entry.0 == hash)?;
                if same(known.as_bytes(), name.as_bytes()) {
                    return Some(number);
                }
            }
        })
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<usize> {
        self.all_named(name).next()
    }

    /// Those that input may use.
    pub fn usable(&self) -> Vec<&'static str> {
        let own = |&(number, name): &(usize, &&str)| self.all_named(name).any(|it| it == number);
        self.all.iter().enumerate().filter(own).map(|(_, &name)| name).collect()
    }
}

pub(super) struct Variants {
    pub names: Names,
    /// For each variant, why it cannot be written or loaded by its name.
    pub refusals: Vec<Option<String>>,
}

impl Choices<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn plan(
        &self,
        record: Record,
        direction: Direction,
    ) -> Result<&'static Plan, &'static str> {
        static PLANS: Cache<Result<Plan, String>> = Cache::new();
        let number = 2 * record.variant().map_or(0, |variant| variant.index()) + direction as usize;
        let plan = PLANS.get(self, record.owner(), number, || self.make_plan(record, direction));
        plan.as_ref().map_err(String::as_str)
    }

    #[inline]
    pub(super) fn variants(&self, ty: &'static Type, direction: Direction) -> &'static Variants {
        static VARIANTS: Cache<Variants> = Cache::new();
        VARIANTS.get(self, ty, direction as usize, || self.name_variants(ty, direction))
    }

    #[cold]
    fn name_variants(&self, ty: &'static Type, direction: Direction) -> Variants {
        let (mut all, mut sorted, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
        for variant in ty.variants().into_iter().flatten() {
            let (record, tag) = (variant.record(), variant.tag(self.tag).unwrap_or(""));
            let (name, options) = tag.split_once(',').unwrap_or((tag, ""));
            let (name, own) = match name.trim() {
                _ if self.follows_serde(ty) => {
                    (kept_name(record, None, direction), Attributes::of_record(record, direction))
                }
                "" => (variant.name(), Attributes::default()),
                name => (name, Attributes::default()),
            };
            let is_skipped = tag == "-" || own.has("skip");
            all.push(name);
            sorted.extend(
                [name]
                    .into_iter()
                    .chain(own.all("alias"))
                    .filter(|_| !is_skipped)
                    .map(|name| (name, variant.index())),
            );
            refusals.push(match options.trim() {
                _ if is_skipped => Some("the variant is skipped, or tagged `-`".into()),
                "" => None,
                options => Some(format!(
                    "the tag of `{record:?}` has the option `{options}`, and a variant takes none"
                )),
            });
        }
        let names = Names::new(ty, self, direction, all, sorted);
        for (name, refusal) in names
            .all
            .iter()
            .zip(&mut refusals)
            .filter(|(name, _)| names.all_named(name).count() > 1)
        {
            refusal.get_or_insert(format!("`{ty}` has two variants named `{name}`; rename one"));
        }
        Variants { names, refusals }
    }

    #[cold]
    fn make_plan(&self, record: Record, direction: Direction) -> Result<Plan, String> {
        let (owner, mut plan) = (record.owner(), Plan { is_whole: true, ..Plan::default() });
        let follows_serde = self.follows_serde(owner);
        self.gather(record, (&[], &[owner]), (follows_serde, direction), &mut plan)?;
        shadow(owner, &mut plan)?;
        plan.is_transparent =
            follows_serde && Attributes::of_type(owner, direction).has("transparent");
        if plan.is_transparent {
            plan.slots.retain(|slot| slot.field.ty().name() != "PhantomData");
        }
        // An embedded option is `Some` when it is loaded only if a key of its own was written.
        for route in &plan.embedded {
            let mut under = plan.slots.iter_mut().filter(|slot| slot.route.starts_with(route));
            under.find(|slot| !slot.is_secret).into_iter().for_each(Slot::always_write);
        }

        let slots = &plan.slots;
        let mut maps = (0..slots.len()).filter(|&number| slots[number].is_rest);
        plan.rest = maps.next();
        if maps.next().is_some() {
            return Err(format!(
                "`{owner}` embeds two maps, so no key could tell which is its own"
            ));
        }
        plan.is_newtype = slots.len() == 1
            && (plan.is_transparent || record.is_newtype())
            && owner.kind() != Kind::Tuple;
        plan.is_direct = slots.len() == record.num_field()
            && slots.iter().enumerate().all(|(at, slot)| slot.route == [at]);
        if direction == Direction::Load && plan.is_direct && plan.rest.is_none() {
            plan.blueprint = Blueprint::new(record);
        }
        plan.is_named = record.style() == Style::Named;
        plan.uses_default = self.uses_default(record);
        plan.is_plain = plan.is_direct && slots.iter().all(Slot::is_plain);
        let sorted = slots.iter().enumerate().filter(|(_, slot)| !(slot.is_rest && follows_serde));
        let sorted = sorted.flat_map(|(at, slot)| {
            slot.aliases.iter().chain([&slot.name]).map(move |&name| (name, at))
        });
        plan.names = Names::new(
            owner,
            self,
            direction,
            slots.iter().map(|slot| slot.name).collect(),
            sorted.collect(),
        );
        Ok(plan)
    }

    pub(super) fn uses_default(&self, record: Record) -> bool {
        let ty = record.owner();
        record.variant().is_none()
            && ty.traits().default.is_some()
            && (!self.follows_serde(ty)
                || Attributes::of_type(ty, Direction::Load).get("default") == Some(""))
    }

    /// `within` ends with the record's own type.
    fn gather(
        &self,
        record: Record,
        (route, within): (&[usize], &[&'static Type]),
        (follows_serde, direction): (bool, Direction),
        plan: &mut Plan,
    ) -> Result<(), String> {
        if (record.has_skipped_fields() || record.num_field() > 0)
            && !record.fields().any(Field::is_exported)
        {
            if !follows_serde {
                let owner = record.owner();
                return Err(format!(
                    "`{owner}` exports none of its fields; make them `pub`, or mark them `#[reflect(export)]`"
                ));
            }
            plan.is_whole = false;
        }
        for (index, field) in record.fields().enumerate() {
            let route = [route, &[index]].concat();
            let slot = match follows_serde {
                true => Slot::by_attributes(record, index, direction),
                false => Some(Slot::by_tag(record, index, self.tag)?),
            };
            let (Some(mut slot), ty) = (slot, field.ty().pointee()) else { continue };
            slot.route = route;
            // A struct that embeds itself keeps its name, and so does one that only its own impls know.
            let is_own = self.follows_serde(ty);
            let is_written = || {
                let has_code =
                    attributes::any_part_has(ty, &["with", "serialize_with", "deserialize_with"]);
                let has_private = |record: Record| {
                    record.has_skipped_fields() || record.fields().any(|field| !field.is_exported())
                };
                follows_serde
                    || (!has_code
                        && (ty.traits().serialize.is_none() || !ty.records().any(has_private)))
            };
            let is_open = || !is_own || (self.can_load_parts(ty) && is_written());
            match ty.record().filter(|inner| inner.style() == Style::Named && !within.contains(&ty))
            {
                _ if !field.is_exported() || self.is_dashed(field) => plan.unwritten.push(slot),
                Some(inner)
                    if slot.is_flattened && !slot.needs_code && !slot.is_secret && is_open() =>
                {
                    plan.own_forms.extend((is_own && !follows_serde).then(|| slot.route.clone()));
                    plan.embedded.extend(field.ty().holds_option().then(|| slot.route.clone()));
                    self.gather(
                        inner,
                        (&slot.route, &[within, &[ty]].concat()),
                        (is_own, direction),
                        plan,
                    )?;
                }
                _ => {
                    slot.is_rest =
                        slot.is_flattened && field.ty().kind() == Kind::Map && !slot.needs_code;
                    plan.is_whole &= !(follows_serde && slot.is_flattened && !slot.is_rest);
                    plan.slots.push(slot);
                }
            }
        }
        Ok(())
    }
}

impl Choices<'_> {
    /// The record's own fields that serde's derive writes, private or not.
    pub(super) fn derived_slots(&self, record: Record) -> &'static [Slot] {
        static SLOTS: Cache<Vec<Slot>> = Cache::new();
        let slot = |index| {
            let mut slot = Slot::by_attributes(record, index, Direction::Write)?;
            slot.route.push(index);
            Some(slot)
        };
        let number = record.variant().map_or(0, |variant| variant.index());
        SLOTS.get(self, record.owner(), number, || {
            (0..record.num_field()).filter_map(slot).collect()
        })
    }
}

/// The shallowest slot of a name wins, then one that its tag named. Go drops a tie silently.
fn shadow(owner: &Type, plan: &mut Plan) -> Result<(), String> {
    let rank = |slot: &Slot| (slot.route.len(), !slot.is_named);
    let mut best = BTreeMap::new();
    for slot in &plan.slots {
        best.entry(slot.name)
            .and_modify(|best| *best = rank(slot).min(*best))
            .or_insert(rank(slot));
    }
    plan.shadowed = plan.slots.extract_if(.., |slot| rank(slot) != best[slot.name]).collect();
    match plan.slots.iter().find(|slot| best.remove(slot.name).is_none()) {
        Some(tie) => {
            Err(format!("`{owner}` has two fields named `{}`; rename one with a tag", tie.name))
        }
        None => Ok(()),
    }
}
