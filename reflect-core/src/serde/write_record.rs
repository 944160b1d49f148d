//! Writing structs, tuples and variants, and refusing those that would load as something else.

use alloc::string::ToString;

use serde::ser::{
    Error, SerializeMap, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleStruct, SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::attributes::Direction;
use super::content::capture;
use super::plan::Plan;
use super::prune::key_text;
use super::slot::{Slot, is_zero_by_default};
use super::trail::Step;
use super::write::{Mode, NAME_THE_FIELDS, Node, Root};
use crate::ptr::EMPTY_WINDOW;
use crate::{Kind, Record, Style, Value, View};

/// A field, with its slot unless that leaves it as it is.
struct Slotted<'a>(Node<'a>, Option<&'a Slot>);

impl Serialize for Slotted<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            None => self.0.serialize(to),
            Some(slot) => self.by_slot(slot, to),
        }
    }
}

impl Slotted<'_> {
    #[inline(never)]
    fn by_slot<S: Serializer>(&self, slot: &Slot, to: S) -> Result<S::Ok, S::Error> {
        let node = &self.0;
        match node.value.view() {
            _ if slot.is_secret => node.placeholder(to),
            _ if !slot.is_quoted || !node.writer.format.is_for_people => node.serialize(to),
            View::Option(Some(inner)) => {
                to.serialize_some(&Slotted(node.part(&inner, node.trail), self.1))
            }
            View::Pointer(inner) => Slotted(node.part(&inner, node.trail), self.1).serialize(to),
            View::Bool(truth) => to.collect_str(&truth),
            View::F32(number) => to.collect_str(&format_args!("{number:?}")),
            View::F64(number) => to.collect_str(&format_args!("{number:?}")),
            _ => match node.value.integer() {
                Some(number) => to.collect_str(&number),
                None => node.serialize(to),
            },
        }
    }
}

impl<'a> Slotted<'a> {
    fn new(node: Node<'a>, slot: &'a Slot) -> Self {
        Slotted(node, (slot.is_secret || slot.is_quoted).then_some(slot))
    }
}

/// Writes the slots between `$start` and its `end`, in a frame of its own.
macro_rules! write_all {
    ($node:expr, $plan:ident, $start:expr, |$out:ident, $name:pat_param, $value:ident| $write:expr) => {
        apart(|| {
            let mut $out = $start?;
            $node.each_slot($plan, |$name, $value| $write)?;
            $out.end()
        })
    };
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

impl<'a> Node<'a> {
    /// The field at the end of a route, unless that leads through `None`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, route: &[usize]) -> Option<Value<'a>> {
        match *route {
            [index] => Some(Value(self.value.0.lend_fields(&mut { EMPTY_WINDOW })?.at(index))),
            _ => self.embedded_at(route),
        }
    }

    #[inline(never)]
    fn embedded_at(&self, route: &[usize]) -> Option<Value<'a>> {
        self.value.0.field_by_index(&"", &mut route.iter().copied()).ok().map(Value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_slot<E>(
        &self,
        plan: &Plan,
        mut write: impl FnMut(&'static str, &Slotted<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut window = EMPTY_WINDOW;
        let window = &mut window;
        // Apart, since unoptimised the locals of each call would stay in this frame, which recurses.
        let fields = &mut apart(move || self.value.0.lend_fields(window)).expect("it has a plan");
        for (index, slot) in plan.slots.iter().enumerate() {
            let trail = self.trail.then(Step::Name(slot.name));
            // Two calls, since a value that could come from either way would be copied through memory.
            if plan.is_plain || (plan.is_direct && slot.is_plain()) {
                write(
                    slot.name,
                    &Slotted(self.part(&apart(|| Value(fields.at(index))), &trail), None),
                )?;
            } else if let Some(value) = self.written(plan, slot) {
                write(slot.name, &Slotted::new(self.part(&value, &trail), slot))?;
            }
        }
        Ok(())
    }

    /// The value of a slot, unless it is left out.
    fn written(&self, plan: &Plan, slot: &Slot) -> Option<Value<'a>> {
        let names_fields = self.writer.format.names_fields;
        self.at(&slot.route).filter(|&value| {
            !plan.is_named
                || !(slot.is_secret
                    || (names_fields && (slot.is_rest || slot.omits(value, *self.value))))
        })
    }

    /// The plan, and how many of its slots are written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn prepare<E: Error>(&self, record: Record) -> Result<(&'static Plan, usize), E> {
        let plan =
            self.writer.codec.plan(record, Direction::Write).map_err(|cause| self.fail(cause))?;
        if plan.is_plain && self.writer.format.has_null {
            return Ok((plan, plan.slots.len()));
        }
        self.check(plan)?;
        let is_written = |slot: &&Slot| {
            (plan.is_direct && slot.is_plain()) || self.written(plan, slot).is_some()
        };
        Ok((plan, plan.slots.iter().filter(is_written).count()))
    }

    /// Refuses a value of which this format would lose a part.
    #[inline(never)]
    fn check<E: Error>(&self, plan: &Plan) -> Result<(), E> {
        let (format, owner) = (&self.writer.format, *self.value);
        let may_lose =
            plan.is_named && !plan.is_transparent && !(format.names_fields && format.has_null);
        let is_none = |value: Value<'_>| value.0.pointee(&"").is_err();
        let refuse = |slot: &Slot, why: &str, mend: &str| {
            Err(self
                .part(&owner, &self.trail.then(Step::Name(slot.name)))
                .fail(format_args!("{why}; {mend}")))
        };
        for slot in plan.slots.iter().filter(|_| may_lose) {
            match self.at(&slot.route) {
                _ if slot.is_secret && !format.names_columns => {
                    return refuse(
                        slot,
                        "a secret is never written, and the fields after it would shift",
                        NAME_THE_FIELDS,
                    );
                }
                None if !format.names_fields => {
                    return refuse(
                        slot,
                        "it lies in an embedded `None`, and the fields after it would shift",
                        NAME_THE_FIELDS,
                    );
                }
                Some(value)
                    if !format.has_null
                        && !slot.is_secret
                        && is_none(value)
                        && !slot.is_zero_if_missing(owner) =>
                {
                    return refuse(
                        slot,
                        "this format leaves `None` out, so it would load as its default",
                        "use an enum of your own",
                    );
                }
                _ => {}
            }
        }
        for route in &plan.embedded {
            let Some(embedded) = self.at(route) else { continue };
            let is_kept = |slot: &Slot| {
                self.written(plan, slot).is_some_and(|it| format.has_null || !is_none(it))
            };
            let loads_as_it_is = match is_none(embedded) {
                true => is_zero_by_default(owner, route),
                false => {
                    plan.slots.iter().any(|slot| slot.route.starts_with(route) && is_kept(slot))
                }
            };
            if !loads_as_it_is {
                return Err(self.fail("no key would tell whether its embedded option is `Some`; name that field with a tag"));
            }
        }
        for embedded in
            plan.own_forms.iter().filter_map(|route| self.at(route)?.0.pointee(&"").ok())
        {
            let Some(own) = embedded.own_serialize() else { continue };
            let by_parts = Root::new(self.writer.codec, Value(embedded), Mode::ByParts);
            let json = |data| serde_json::to_value(data).ok();
            if capture(own, true).map(json) != capture(&by_parts, true).map(json) {
                let ty = embedded.ty();
                return Err(self.fail(format_args!(
                    "the `Serialize` of `{ty}` does not write its fields as they are, so it cannot be embedded; name the field with a tag"
                )));
            }
        }
        let is_lost = |slot: &&Slot| {
            self.at(&slot.route).is_some_and(|it| {
                !(slot.is_secret || (it.is_zero() && slot.is_zero_if_missing(owner)))
            })
        };
        plan.shadowed.iter().find(is_lost).map_or(Ok(()), |slot| {
            refuse(
                slot,
                "an embedded field has this name too, and would be lost",
                "rename it with a tag, or tag it `-`",
            )
        })
    }

    /// The content of a one-field tuple struct or variant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn newtype<S: Serializer>(
        &self,
        plan: &Plan,
        write: impl FnOnce(&Slotted<'_>) -> Result<S::Ok, S::Error>,
    ) -> Result<S::Ok, S::Error> {
        let only = self.at(&plan.slots[0].route[..1]).expect("it has that field");
        write(&Slotted::new(self.part(&only, self.trail), &plan.slots[0]))
    }

    #[inline(never)]
    pub(super) fn structure<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let record = self.value.ty().record().expect("a struct or a tuple has one");
        let (plan, len) = self.prepare(record)?;
        let (name, is_tuple) = (plan.names.of_type, self.value.kind() == Kind::Tuple);
        match record.style() {
            Style::Unit => return to.serialize_unit_struct(name),
            _ if is_tuple && len == 0 => return to.serialize_unit(),
            _ => self.open()?,
        }
        match record.style() {
            _ if plan.is_newtype => {
                self.part(self.value, &self.trail.then(Step::Silent)).newtype::<S>(plan, |only| {
                    if plan.is_transparent {
                        only.serialize(to)
                    } else {
                        to.serialize_newtype_struct(name, only)
                    }
                })
            }
            _ if plan.rest.is_some() && self.writer.format.names_fields => {
                Flattened(*self, plan, len).serialize(to)
            }
            Style::Named => {
                write_all!(self, plan, to.serialize_struct(name, len), |out, name, value| out
                    .serialize_field(name, value))
            }
            _ if is_tuple => {
                write_all!(self, plan, to.serialize_tuple(len), |out, _, value| out
                    .serialize_element(value))
            }
            _ => write_all!(self, plan, to.serialize_tuple_struct(name, len), |out, _, value| out
                .serialize_field(value)),
        }
    }

    #[inline(never)]
    pub(super) fn variant<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let variant =
            self.value.0.record().and_then(Record::variant).expect("it is an aligned enum");
        let variants = self.writer.codec.variants(self.value.ty(), Direction::Write);
        let (owner, name, index) =
            (variants.names.of_type, variants.names.all[variant.index()], variant.index() as u32);
        if let Some(why) = &variants.refusals[variant.index()] {
            return Err(self.fail(why));
        } else if variant.style() == Style::Unit {
            return to.serialize_unit_variant(owner, index, name);
        }
        self.open()?;
        let trail = self.trail.then(Step::Name(name));
        let within = self.part(self.value, &trail);
        let (plan, len) = within.prepare(variant.record())?;
        if plan.is_newtype {
            return within
                .newtype::<S>(plan, |only| to.serialize_newtype_variant(owner, index, name, only));
        }
        within.open()?;
        match variant.style() {
            _ if plan.rest.is_some() && self.writer.format.names_fields => {
                to.serialize_newtype_variant(owner, index, name, &Flattened(within, plan, len))
            }
            Style::Named => write_all!(
                within,
                plan,
                to.serialize_struct_variant(owner, index, name, len),
                |out, name, value| out.serialize_field(name, value)
            ),
            _ => write_all!(
                within,
                plan,
                to.serialize_tuple_variant(owner, index, name, len),
                |out, _, value| out.serialize_field(value)
            ),
        }
    }
}

/// A record that embeds a map, with the number of its other slots that are written.
struct Flattened<'a>(Node<'a>, &'a Plan, usize);

impl Serialize for Flattened<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Flattened(node, plan, len) = *self;
        let rest = plan.rest.map(|number| &plan.slots[number]).filter(|slot| !slot.is_secret);
        let rest = rest.and_then(|slot| node.at(&slot.route));
        let mut map =
            to.serialize_map(Some(len + rest.map_or(0, |rest| rest.len().unwrap_or(0))))?;
        node.each_slot(plan, |name, value| map.serialize_entry(name, value))?;
        for (key, value) in rest.into_iter().flat_map(Value::map_range).flatten() {
            let text = key.string().map(str::to_string).ok();
            let text =
                text.or_else(|| key_text(&capture(&node.part(&key, node.trail), true).ok()?));
            if let Some(taken) = text.and_then(|text| plan.names.find(&text)) {
                let name = plan.names.all[taken];
                return Err(node.fail(format_args!(
                    "its embedded map has the key `{name}`, which names a field"
                )));
            }
            node.entry(&mut map, &key, &value)?;
        }
        map.end()
    }
}
