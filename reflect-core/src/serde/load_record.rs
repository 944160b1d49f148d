//! Loading structs, tuples and variants.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as DeError, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::edits::Edit;
use super::load::Load;
use super::slots::{Flattened, Slot};
use super::trail::Step;
use crate::error::{Op, Snippet, Suggestion};
use crate::types::table::Record;
use crate::{Builder, Field, Kind, Style, Value, Variant};

pub(super) const LOAD: Op = &"load";

/// serde wants the names as one `'static` slice, which a table does not have. Formats that count
/// the names get the right number.
fn placeholders(count: usize) -> &'static [&'static str] {
    static BLANKS: [&str; 1024] = [""; 1024];
    &BLANKS[..count.min(BLANKS.len())]
}

impl<'a> Load<'a> {
    pub(super) fn record<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let ty = self.builder.ty();
        let record = self.check(ty.record(LOAD))?;
        let fields = Fields::new(self, record, None)?;
        match record.form.style {
            Style::Named => {
                from.deserialize_struct(ty.name(), placeholders(fields.count()), fields)
            }
            Style::Unit => from.deserialize_unit_struct(ty.name(), fields),
            Style::Tuple if ty.kind() == Kind::Tuple && record.fields.is_empty() => {
                from.deserialize_unit(fields)
            }
            Style::Tuple if ty.kind() == Kind::Tuple => {
                from.deserialize_tuple(fields.count(), fields)
            }
            Style::Tuple if fields.is_newtype() => {
                from.deserialize_newtype_struct(ty.name(), fields)
            }
            Style::Tuple => from.deserialize_tuple_struct(ty.name(), fields.count(), fields),
        }
    }

    pub(super) fn variant<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let ty = self.builder.ty();
        let count = self.check(ty.variants())?.len();
        from.deserialize_enum(ty.name(), placeholders(count), Variants(self))
    }
}

/// Reads the fields of one record.
pub(super) struct Fields<'l, 'a> {
    pub load: &'l mut Load<'a>,
    pub record: Record,
    pub variant: Option<Variant>,
    pub flattened: Option<Rc<[Flattened]>>,
    /// The value to merge into, if it is in this variant.
    pub existing: Option<Value<'a>>,
    /// Where this record's entries start in the loader's `parts` and `slots`.
    pub first_part: usize,
    pub first_slot: usize,
    /// One past the last slot that was read, while they have come in order.
    next: usize,
    /// Which slots were read, once one has come out of order.
    seen: Vec<bool>,
    merged: Vec<usize>,
}

impl<'l, 'a> Fields<'l, 'a> {
    #[inline]
    fn new<E: DeError>(
        load: &'l mut Load<'a>,
        record: Record,
        variant: Option<Variant>,
    ) -> Result<Self, E> {
        let loader = &*load.loader;
        let (first_part, first_slot) = (loader.parts.len(), loader.slots.len());
        let flattened = loader.flattener.flatten(&loader.codec, load.builder.ty(), record);
        let flattened = flattened.map_err(|cause| load.fail(cause))?;
        let in_variant = |value: &Value<'_>| {
            variant.is_none_or(|wanted| value.variant().is_ok_and(|v| v.index() == wanted.index()))
        };
        let existing = load.existing.copied().filter(in_variant);
        Ok(Fields {
            load,
            record,
            variant,
            flattened,
            existing,
            first_part,
            first_slot,
            next: 0,
            seen: Vec::new(),
            merged: Vec::new(),
        })
    }

    /// One more than the highest number that a slot may have.
    #[inline]
    fn limit(&self) -> usize {
        self.flattened.as_ref().map_or(self.record.fields.len(), |flattened| flattened.len())
    }

    #[inline(always)]
    fn slot(&self, number: usize) -> Option<Slot> {
        match &self.flattened {
            None => self.load.loader.codec.slot(Field {
                owner: self.load.builder.ty(),
                raw: self.record.fields.get(number)?,
            }),
            Some(flattened) => flattened.get(number).map(|flat| flat.slot),
        }
    }

    fn slots(&self) -> impl Iterator<Item = (usize, Slot)> {
        (0..self.limit()).filter_map(|number| Some((number, self.slot(number)?)))
    }

    #[inline]
    fn count(&self) -> usize {
        let is_plain = self.flattened.is_none()
            && self.record.form.buildable
            && self.load.builder.ty().extras.is_none();
        if is_plain { self.limit() } else { self.slots().count() }
    }

    fn is_newtype(&self) -> bool {
        self.record.fields.len() == 1 && !self.record.form.skips
    }

    #[inline]
    fn find(&self, name: &str) -> Option<(usize, Slot)> {
        let named =
            |number| self.slot(number).filter(|slot| slot.name == name).map(|slot| (number, slot));
        named(self.next)
            .or_else(|| named(self.record.position(self.load.builder.ty(), name)?))
            .or_else(|| (0..self.limit()).find_map(named))
    }

    #[inline]
    fn is_repeated(&mut self, number: usize) -> bool {
        if self.seen.is_empty() && number >= self.next {
            self.next = number + 1;
            return false;
        }
        if self.seen.is_empty() {
            self.seen.resize(self.limit(), false);
            self.load.loader.slots[self.first_slot..]
                .iter()
                .chain(&self.merged)
                .for_each(|&read| self.seen[read] = true);
        }
        core::mem::replace(&mut self.seen[number], true)
    }

    /// Loads one slot with `read`, which says whether the input had a value for it.
    #[inline(always)]
    fn read<E: DeError>(
        &mut self,
        number: usize,
        slot: Slot,
        read: impl FnOnce(Load<'_>) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let outer = self.load.trail;
        let trail = outer.then(if self.record.form.style == Style::Tuple && self.is_newtype() {
            Step::Silent
        } else {
            Step::Name(slot.name)
        });
        if self.existing.is_some() || self.flattened.is_some() {
            return self.read_by_route(number, &trail, read);
        }
        let builder =
            Builder::within(slot.field.ty(), self.load.builder.mark().with(slot.field.raw.marks));
        let given = read(self.load.part(builder, None, &trail))?;
        self.load.loader.slots.extend(given.then_some(number));
        Ok(given)
    }

    #[inline(never)]
    fn read_by_route<E: DeError>(
        &mut self,
        number: usize,
        trail: &super::trail::Trail<'_>,
        read: impl FnOnce(Load<'_>) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let (flattened, direct) = (self.flattened.clone(), [number]);
        let route = flattened.as_ref().map_or(&direct[..], |flattened| &flattened[number].route);
        let builder = self.builder_at(route);
        let builder = self.load.check(builder)?;
        let first_edit = self.load.loader.edits.len();
        let reached = self
            .existing
            .map(|existing| super::complete::reach(existing, route, &mut self.load.loader.edits));
        let existing = self.load.check(reached.transpose())?.flatten();
        let entered = self.load.loader.edits.len() - first_edit;
        if existing.is_none() {
            self.load.loader.edits.truncate(first_edit);
        }
        let given = read(self.load.part(builder, existing.as_ref(), trail))?;
        if existing.is_some() {
            self.load.loader.edits.extend((0..entered).map(|_| Edit::Leave));
            self.merged.push(number);
        } else {
            self.load.loader.slots.extend(given.then_some(number));
        }
        Ok(given)
    }

    fn builder_at(&self, route: &[usize]) -> Result<Builder, crate::Error> {
        let first = self.load.builder.part(LOAD, self.record, route[0])?;
        route[1..].iter().try_fold(first, |outer, &index| {
            Builder::within(outer.ty().pointee(), outer.mark()).field(index)
        })
    }

    #[cold]
    fn unknown<E: DeError>(&mut self, key: &str) -> E {
        let (names, key): (Vec<_>, _) =
            (self.slots().map(|(_, slot)| slot.name).collect(), Snippet::new(key));
        let private = self
            .record
            .iter(self.load.builder.ty())
            .any(|field| field.name() == key.as_str() && !field.is_exported());
        match private {
            true => self
                .load
                .fail(format_args!("the field `{key}` is not exported, so it cannot be loaded")),
            false => self.load.fail(format_args!(
                "unknown key `{key}`{}",
                Suggestion { typed: key.as_str(), names: &names }
            )),
        }
    }
}

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.record.form.style {
            Style::Named => write!(f, "the fields of {}", self.load.builder.ty()),
            _ => write!(f, "{} with {} elements", self.load.builder.ty(), self.count()),
        }
    }

    fn visit_unit<E: DeError>(self) -> Result<(), E> {
        if self.record.form.style == Style::Named || self.limit() > 0 {
            return Err(E::invalid_type(serde::de::Unexpected::Unit, &self));
        }
        self.complete()
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut from: A) -> Result<(), A::Error> {
        let mut given = 0;
        for number in 0..self.limit() {
            let Some(slot) = self.slot(number) else { continue };
            if !self.read(number, slot, |load| Ok(from.next_element_seed(load)?.is_some()))? {
                return Err(A::Error::invalid_length(given, &self));
            }
            given += 1;
        }
        self.complete()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut from: A) -> Result<(), A::Error> {
        while let Some(found) = from.next_key_seed(Key(&mut self))? {
            match found {
                Some((number, slot)) => {
                    _ = self.read(number, slot, |load| from.next_value_seed(load).map(|()| true))?
                }
                None => _ = from.next_value::<IgnoredAny>()?,
            }
        }
        self.complete()
    }
}

/// The content of a newtype.
impl<'de> DeserializeSeed<'de> for Fields<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, from: D) -> Result<(), D::Error> {
        let Some(slot) = self.slot(0) else {
            return Err(self.load.fail("its only field is tagged `-`"));
        };
        self.read(0, slot, |load| load.deserialize(from).map(|()| true))?;
        self.complete()
    }
}

macro_rules! identifier {
    ($seed:ident<$($life:lifetime),*>, $value:ty, $expected:literal) => {
        impl<'de> DeserializeSeed<'de> for $seed<$($life),*> {
            type Value = $value;

            #[inline]
            fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<$value, D::Error> {
                from.deserialize_identifier(Identifier(self))
            }
        }

        impl Visitor<'_> for Identifier<$seed<$($life),*>> {
            type Value = $value;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($expected)
            }

            #[inline]
            fn visit_str<E: DeError>(self, name: &str) -> Result<$value, E> {
                self.0.named(name)
            }

            fn visit_bytes<E: DeError>(self, name: &[u8]) -> Result<$value, E> {
                self.0.named(&alloc::string::String::from_utf8_lossy(name))
            }

            fn visit_u64<E: DeError>(self, index: u64) -> Result<$value, E> {
                match usize::try_from(index).ok().and_then(|index| self.0.name_at(index)) {
                    Some(name) => self.0.named(name),
                    None => self.0.named(&alloc::format!("#{index}")),
                }
            }
        }
    };
}

struct Identifier<S>(S);

struct Key<'k, 'l, 'a>(&'k mut Fields<'l, 'a>);
identifier!(Key<'_, '_, '_>, Option<(usize, Slot)>, "a field's name");

impl Key<'_, '_, '_> {
    fn name_at(&self, index: usize) -> Option<&'static str> {
        self.0.slots().nth(index).map(|(_, slot)| slot.name)
    }

    #[inline]
    fn named<E: DeError>(self, name: &str) -> Result<Option<(usize, Slot)>, E> {
        match self.0.find(name) {
            Some((number, _)) if self.0.is_repeated(number) => {
                Err(self.0.load.fail(format_args!("the key `{name}` is given twice")))
            }
            None if !self.0.load.loader.codec.allow_unknown_keys => Err(self.0.unknown(name)),
            found => Ok(found),
        }
    }
}

struct Variants<'l, 'a>(&'l mut Load<'a>);
identifier!(Variants<'_, '_>, Variant, "a variant's name");

impl Variants<'_, '_> {
    fn name_at(&self, index: usize) -> Option<&'static str> {
        self.0.loader.codec.variant_name(self.0.builder.ty().variant(index).ok()?)
    }

    fn named<E: DeError>(self, name: &str) -> Result<Variant, E> {
        let (ty, codec) = (self.0.builder.ty(), self.0.loader.codec);
        let all = || ty.variants().into_iter().flatten();
        let is_named = |variant: &Variant| codec.variant_name(*variant) == Some(name);
        ty.variant_by_name(name).ok().filter(is_named).or_else(|| all().find(is_named)).ok_or_else(
            || {
                let (names, name): (Vec<_>, _) = (
                    all().filter_map(|variant| codec.variant_name(variant)).collect(),
                    Snippet::new(name),
                );
                self.0.fail(format_args!(
                    "unknown variant `{name}`{}",
                    Suggestion { typed: name.as_str(), names: &names }
                ))
            },
        )
    }
}

impl<'de> Visitor<'de> for Variants<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a variant of {}", self.0.builder.ty())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, from: A) -> Result<(), A::Error> {
        let (variant, content) = from.variant_seed(Variants(self.0))?;
        let Load { builder, existing, trail, .. } = *self.0;
        let trail =
            trail.then(Step::Name(self.0.loader.codec.variant_name(variant).unwrap_or_default()));
        let mut load = self.0.part(builder, existing, &trail);
        let fields = Fields::new(&mut load, variant.record(), Some(variant))?;
        match variant.style() {
            Style::Unit => content.unit_variant().and_then(|()| fields.complete()),
            Style::Named => content.struct_variant(placeholders(fields.count()), fields),
            Style::Tuple if fields.is_newtype() => content.newtype_variant_seed(fields),
            Style::Tuple => content.tuple_variant(fields.count(), fields),
        }
    }
}
