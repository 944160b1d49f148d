//! Whose code writes and loads a type, and what may lie inside it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Choices;
use super::attributes::{self, Attributes, Direction};
use super::cache::Cache;
use super::plan::Plan;
use super::slot::Slot;
use crate::table::flags;
use crate::{CellKind, Field, Kind, Record, Style, Type};

/// How a type is written, or built.
pub(super) enum By {
    Tables,
    OwnImpl,
    Refused(String),
}

/// Where an enum's data says which variant it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tagging {
    External,
    Internal(&'static str),
    /// With the key of the content.
    Adjacent(&'static str),
    Untagged,
}

pub(super) struct Author {
    pub writes: By,
    pub builds: By,
    /// Whether its parts are where its plans say, and any of them can be loaded alone.
    pub is_open: bool,
    pub inside: Inside,
}

/// What a value of a type may hold, as far as it is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Inside {
    /// A part that is `redact`.
    pub secret: bool,
    pub secret_number: bool,
    /// A field that is tagged `-`.
    pub dashed: bool,
    /// A leaf or a `dyn` value, which may hold anything.
    pub unknown: bool,
    pub lock: bool,
    /// A named field that is not exported.
    pub private: bool,
    /// A field that is never written, or never loaded.
    pub skipped: bool,
    /// A field that the tables skip.
    pub unseen: bool,
}

/// The attributes of a type that put its author's code, or another layout, between it and its data.
const OWN_FORM: [&str; 8] = [
    "tag",
    "untagged",
    "from",
    "try_from",
    "into",
    "remote",
    "field_identifier",
    "variant_identifier",
];

/// The same on a part. A variant that has one cannot be built without that code.
const OWN_PARTS: [&str; 8] = [
    "with",
    "serialize_with",
    "deserialize_with",
    "untagged",
    "other",
    "default",
    "skip",
    "skip_deserializing",
];

impl Tagging {
    pub fn of(record: Record) -> Tagging {
        let own = Attributes::of_type(record.owner(), Direction::Write);
        match (own.get("tag"), own.get("content")) {
            _ if own.has("untagged")
                || Attributes::of_record(record, Direction::Write).has("untagged") =>
            {
                Tagging::Untagged
            }
            (_, Some(content)) => Tagging::Adjacent(content),
            (Some(tag), None) => Tagging::Internal(tag),
            (None, None) => Tagging::External,
        }
    }
}

impl Choices<'_> {
    #[inline]
    pub(super) fn author(&self, ty: &'static Type) -> &'static Author {
        static AUTHORS: Cache<Author> = Cache::new();
        AUTHORS.get(self, ty, 0, || self.find_author(ty))
    }

    /// Whether the type's names and layout are those that serde's derive gives.
    pub(super) fn follows_serde(&self, ty: &'static Type) -> bool {
        let has_impl =
            |ty: &Type| ty.traits().serialize.is_some() || ty.traits().deserialize.is_some();
        let borrows = ty.traits().serde.is_some_and(|notes| notes.borrows.is_some());
        !self.by_tables
            && (has_impl(ty)
                || borrows
                || attributes::has_any(ty)
                || sample(ty).is_some_and(has_impl))
    }

    pub(super) fn is_dashed(&self, field: Field) -> bool {
        field.tag(self.tag) == Some("-")
    }

    #[cold]
    fn find_author(&self, ty: &'static Type) -> Author {
        let (traits, is_leaf) = (ty.traits(), ty.kind() == Kind::Opaque || ty.has_frank_debug());
        let by = |has_impl: bool, direction| match has_impl && (is_leaf || !self.by_tables) {
            true => By::OwnImpl,
            false if is_leaf || !self.follows_serde(ty) => By::Tables,
            false => self.without_impl(ty, direction).map_or_else(By::Refused, |()| By::Tables),
        };
        let builds = by(traits.deserialize.is_some(), Direction::Load);
        let is_open = match builds {
            By::OwnImpl => !is_leaf && self.can_load_parts(ty),
            By::Tables => true,
            By::Refused(_) => false,
        };
        let writes = by(traits.serialize.is_some(), Direction::Write);
        Author { writes, builds, is_open, inside: self.survey(ty) }
    }

    /// Whether the type's own `Deserialize` does no more than put its exported parts together.
    pub(super) fn can_load_parts(&self, ty: &'static Type) -> bool {
        let own = Attributes::of_type(ty, Direction::Load);
        let is_derived =
            own.has("transparent") || ty.traits().deserialize.is_none_or(|own| (own.is_derived)());
        let needs_code = match ty.record() {
            Some(record) => {
                let is_named = record.style() == Style::Named && !own.has("transparent");
                !is_named
                    && (attributes::any_part_has(ty, &OWN_PARTS) || !record.raw().form.buildable)
            }
            None => {
                attributes::any_part_has(ty, &OWN_PARTS)
                    || ty.records().any(|it| !it.raw().form.buildable)
            }
        };
        // Only a struct can have a field set through its own impls.
        let is_generic = |field: Field| {
            field
                .ty()
                .reachable(|ty| ty.traits().deserialize.is_none())
                .iter()
                .any(|ty| sample(ty).is_some() && ty.traits().deserialize.is_none())
        };
        let has_generic_part = ty.traits().deserialize.is_some()
            && ty.style() != Some(Style::Named)
            && ty.records().flat_map(Record::fields).any(is_generic);
        is_derived
            && !has_generic_part
            && !needs_code
            && !OWN_FORM.iter().any(|key| own.has(key))
            && ty
                .records()
                .all(|record| self.plan(record, Direction::Load).is_ok_and(|plan| plan.is_whole))
    }

    /// Refuses a type whose tables would not do what serde does. Either it has only the other impl, or
    /// it is generic, and its impl asks more of its parameters than its table does.
    fn without_impl(&self, ty: &'static Type, direction: Direction) -> Result<(), String> {
        let name = if direction == Direction::Write { "Serialize" } else { "DeserializeOwned" };
        let own = Attributes::of_type(ty, direction);
        let other_way: &[_] =
            if direction == Direction::Write { &["from", "try_from"] } else { &["into"] };
        let has_code = |record: Record| {
            Attributes::of_record(record, direction).has("with")
                || Tagging::of(record) != Tagging::External
                || self
                    .plan(record, direction)
                    .is_ok_and(|plan| !plan.is_whole || plan.slots.iter().any(|it| it.needs_code))
        };
        let is_as_sampled = sample(ty).is_none_or(|sample| match direction {
            Direction::Write => sample.traits().serialize.is_none(),
            Direction::Load => sample
                .traits()
                .deserialize
                .is_none_or(|it| (it.is_derived)() || own.has("transparent")),
        });
        let borrows = ty
            .traits()
            .serde
            .and_then(|notes| notes.borrows)
            .filter(|_| direction == Direction::Load);
        if borrows.is_some_and(|is_derived| !is_derived() && !own.has("transparent")) {
            return Err(format!(
                "`{ty}` has a lifetime, so its own `Deserialize` cannot be called; derive that for a type around it"
            ));
        }
        let is_own_form = OWN_FORM.iter().any(|key| own.has(key) && !other_way.contains(key));
        if is_as_sampled && !is_own_form && !ty.records().any(has_code) {
            return Ok(());
        }
        Err(match ty.has(flags::LIFETIME_FREE) {
            true => format!(
                "`{ty}` has a form of its own, and no `{name}`; derive it, or use `Codec::by_tables`"
            ),
            false => format!(
                "the table of `{ty}` cannot reach its `{name}`; ask for that in \
                 `#[reflect(bound = \"T: Reflect + {name}\")]`, or use `Codec::by_tables`"
            ),
        })
    }

    /// Whether a field that the tables skip may hold a secret, which no walk could find.
    pub(super) fn skips_secret(&self, ty: &Type) -> bool {
        unseen(ty).any(|unseen| self.survey(unseen).secret)
    }

    /// Whether a field is set through its struct's own impls, which alone can call what it needs.
    pub(super) fn goes_by_owner(&self, owner: &Type, slot: &Slot) -> bool {
        let is_out_of_reach = || {
            let parts = slot.field.ty().reachable(|ty| ty.traits().deserialize.is_none());
            parts.iter().any(|ty| {
                ty.traits().serde.is_some() && matches!(self.author(ty).builds, By::Refused(_))
            })
        };
        let is_own = !self.by_tables && owner.traits().deserialize.is_some();
        slot.needs_code || (is_own && slot.is_out_of_reach.get_or_init(is_out_of_reach))
    }

    /// Whether a field or a variant of the type has this name.
    pub(super) fn has_field(&self, ty: &'static Type, name: &str) -> bool {
        let has = |plan: &Plan| {
            plan.names.find(name).is_some() || plan.unwritten.iter().any(|slot| slot.name == name)
        };
        ty.record().is_some_and(|record| self.plan(record, Direction::Load).is_ok_and(has))
            || self.variants(ty, Direction::Load).names.find(name).is_some()
    }

    /// Whether some part of the type has this name, so that it is no secret.
    pub(super) fn knows_name(&self, root: &'static Type, name: &str) -> bool {
        let in_variant = |record| {
            self.plan(record, Direction::Load).is_ok_and(|plan| plan.names.find(name).is_some())
        };
        root.reachable(|_| true)
            .into_iter()
            .any(|ty| self.has_field(ty, name) || ty.records().any(in_variant))
    }

    fn survey(&self, root: &'static Type) -> Inside {
        let (mut inside, mut found, mut next) = (Inside::default(), alloc::vec![(root, false)], 0);
        while let Some(&(ty, is_secret)) = found.get(next) {
            let is_secret = is_secret || ty.has(flags::SECRET_TARGET);
            inside.secret |= is_secret;
            inside.secret_number |= is_secret && ty.kind().is_scalar();
            inside.lock |= matches!(
                ty.cell_kind(),
                Some(CellKind::Mutex | CellKind::RwLock | CellKind::RefCell)
            );
            inside.unknown |= ty.kind() == Kind::Interface
                || (ty.kind() == Kind::Opaque && !ty.has_frank_display());
            let mut parts: Vec<_> =
                ty.key_type().into_iter().chain(ty.elem_type()).map(|it| (it, is_secret)).collect();
            let is_converted =
                !self.by_tables && Attributes::of_type(ty, Direction::Write).has("into");
            for record in ty.records().filter(|_| !ty.has_frank_debug()) {
                inside.skipped |= record.has_skipped_fields();
                inside.unseen |= record.has_skipped_fields();
                inside.private |= record.has_skipped_fields();
                for field in record.fields() {
                    inside.dashed |= self.is_dashed(field);
                    inside.private |=
                        !field.is_exported() && record.style() == Style::Named && !is_converted;
                    parts.push((field.ty(), is_secret || field.is_redacted()));
                }
            }
            inside.skipped |=
                attributes::any_part_has(ty, &["skip", "skip_serializing", "skip_deserializing"]);
            parts.extend(unseen(ty).map(|it| (it, is_secret)));
            for part in parts {
                if !found.iter().any(|known| {
                    known.0 == part.0 && (known.0.kind(), known.1) == (part.0.kind(), part.1)
                }) {
                    found.push(part);
                }
            }
            next += 1;
        }
        inside
    }
}

/// The types of the fields that serde writes and the tables skip.
pub(super) fn unseen(ty: &Type) -> impl Iterator<Item = &'static Type> {
    ty.traits().serde.into_iter().flat_map(|notes| notes.unseen).flatten().map(|link| link())
}

fn sample(ty: &Type) -> Option<&'static Type> {
    ty.traits().serde?.sample?()
}
