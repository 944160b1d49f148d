//! Deciding whether a type is described or whole, and whose code writes and builds it.
//!
//! Two things here rest on a hint, because Rust gives nothing better. Whether a `Deserialize` is derived
//! is known from its visitor's name. Whether a generic type has an impl at all is known from an
//! instantiation or two.

use alloc::format;
use alloc::string::String;

use super::body::exports_nothing;
use super::{Body, Description, Dialect, Form, Loading, Method};
use crate::table::serde_attributes::{Attributes, Direction, items};
use crate::table::{Derivation, flags};
use crate::{CellKind, Kind, PointerKind, Style, Type};

/// The attributes that the description accounts for. Any other makes a type whole.
const UNDERSTOOD: &str = "alias borrow bound content crate default deny_unknown_fields deserialize_with \
    expecting flatten getter into other rename rename_all rename_all_fields serialize_with skip \
    skip_deserializing skip_serializing skip_serializing_if tag transparent untagged with";

/// Whether a type has one of serde's two impls.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    /// Its table can call the impl.
    Reachable,
    /// The type is generic or borrows, and the impl asks more than its table can give.
    OutOfReach,
    /// The type is generic, and no instantiation that the derive could ask meets its bounds.
    Unknown,
    Absent,
}

fn presence(ty: &Type, direction: Direction) -> Presence {
    let (traits, is_write) = (ty.traits(), direction == Direction::Write);
    match traits.serde {
        _ if if is_write { traits.serialize.is_some() } else { traits.deserialize.is_some() } => {
            Presence::Reachable
        }
        Some(notes)
            if if is_write { notes.may_serialize } else { notes.may_deserialize.is_some() } =>
        {
            Presence::OutOfReach
        }
        Some(notes) if notes.is_unprobed[usize::from(!is_write)] && !traits.is_concrete => {
            Presence::Unknown
        }
        _ => Presence::Absent,
    }
}

/// A leaf, or another crate's type that a feature gives parts. Its own impls count under `by_tables` too.
fn is_leaf(ty: &Type) -> bool {
    ty.kind() == Kind::Opaque || ty.has_trusted_debug() || ty.kind().is_complex()
}

fn is_record(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::Struct | Kind::Enum) && !is_leaf(ty)
}

impl Dialect {
    /// Whether the type's names and layout are those that serde's derive gives, and not those of its tags.
    pub fn follows_serde(self, ty: &'static Type) -> bool {
        let has = |direction| {
            matches!(presence(ty, direction), Presence::Reachable | Presence::OutOfReach)
        };
        !self.by_tables
            && is_record(ty)
            && (has(Direction::Write) || has(Direction::Load) || items(ty).next().is_some())
    }

    pub(super) fn declare(self, ty: &'static Type) -> Result<Form, String> {
        let target = ty.unsized_target();
        Ok(match (target.kind(), target.elem_type(), ty.record()) {
            (Kind::Interface, ..) => Form::Interface,
            (Kind::Map, Some(value), _) => Form::Map(ty.key_type().expect("a map has keys"), value),
            (Kind::Array | Kind::Slice | Kind::Set, Some(element), _) => Form::List(element),
            _ if is_leaf(ty) => Form::Unknown,
            (kind, ..) if kind.is_basic() => Form::Scalar,
            (Kind::Enum, ..) => Form::Enum(self.alternatives(ty)),
            (.., Some(record)) => {
                let (body, checked) = self.body(record);
                return checked.map(|()| Form::Struct(body));
            }
            (Kind::Option, Some(content), _) => Form::Optional(content),
            (Kind::Pointer | Kind::Cell, Some(content), _) => {
                let is_optional = ty.pointer_kind() == Some(PointerKind::Weak)
                    || ty.cell_kind() == Some(CellKind::Once);
                if is_optional { Form::Optional(content) } else { Form::Transparent(content) }
            }
            _ => Form::Unknown,
        })
    }

    /// Whether the `Deserialize` of a struct or an enum, if it has one, does no more than its attributes say.
    pub(super) fn has_declared_form(self, ty: &'static Type) -> bool {
        let (traits, has_attributes) = (ty.traits(), items(ty).next().is_some());
        let is_understood =
            |key: &str| UNDERSTOOD.split_whitespace().any(|it| Some(it) == key.split('.').next());
        let derivation = traits
            .deserialize
            .map(|own| own.derivation)
            .or(traits.serde.and_then(|it| it.may_deserialize));
        let is_derived = match derivation {
            None => presence(ty, Direction::Load) == Presence::Absent,
            // Only the derive accepts `#[serde(..)]`, so a type's one impl is then derived.
            Some(_) if has_attributes && presence(ty, Direction::Write) == Presence::Absent => true,
            Some(derivation) => match derivation() {
                Derivation::Untagged => items(ty).any(|item| item.1 == "untagged"),
                found => found == Derivation::Derived,
            },
        };
        // A description from outside cannot see the real type's attributes.
        let is_foreign = ty.has(flags::REMOTE)
            && self.follows_serde(ty)
            && !(has_attributes && derivation.is_none());
        is_derived && !is_foreign && items(ty).all(|item| is_understood(item.1))
    }
}

fn out_of_reach(ty: &Type, direction: Direction, is_certain: bool) -> Method {
    let (name, bound) = match direction {
        Direction::Write => ("Serialize", "serde::Serialize"),
        Direction::Load => ("Deserialize", "serde::de::DeserializeOwned + 'static"),
    };
    let fix = format!("#[reflect(bound = \"T: Reflect + core::fmt::Debug + {bound}\")]");
    Method::Refused(match is_certain {
        true if ty.extras.is_none_or(|it| it.arguments.is_empty()) => {
            format!(
                "`{ty}` has a lifetime, so its own `Deserialize` cannot be called; derive that for a type around it"
            )
        }
        true => format!(
            "the table of `{ty}` cannot reach its `{name}`; add `{fix}` for each type parameter"
        ),
        false => format!(
            "Rust hides whether `{ty}` has `{name}`; if it has, add `{fix}`, and otherwise \
             `#[reflect(without(Serialize, Deserialize))]`"
        ),
    })
}

impl Description {
    fn bodies(&self) -> impl Iterator<Item = &Body> {
        let (only, variants) = match &self.declared {
            Form::Struct(body) => (Some(body), None),
            Form::Enum(all) => (None, Some(all.iter().map(|it| it.body()))),
            _ => (None, None),
        };
        only.into_iter().chain(variants.into_iter().flatten())
    }

    /// What is done without an impl of the type's own.
    fn by_description(&self, name: &str) -> Method {
        let ty = self.ty;
        match (&self.mistake, &self.declared) {
            (Some(mistake), _) => Method::Refused(mistake.clone()),
            (_, Form::Unknown) if !(ty.kind().is_complex() && name == "Serialize") => {
                Method::Refused(format!(
                    "`{ty}` neither reflects nor has `{name}`; tag its field `-`"
                ))
            }
            _ => Method::Described,
        }
    }

    /// Whether the type's own impls count. A scalar is written and loaded as serde would, and more quickly.
    fn uses_own_impls(&self) -> bool {
        is_leaf(self.ty) || !(self.dialect.by_tables || self.ty.kind().is_basic())
    }

    pub(super) fn classify_writing(&self) -> Method {
        let ty = self.ty;
        let has_loader =
            |body: &Body| body.properties.iter().any(|it| it.has_loader || it.has_writer);
        let has_whole_variant =
            matches!(&self.declared, Form::Enum(all) if all.iter().any(|it| it.is_whole));
        match presence(ty, Direction::Write) {
            _ if !self.uses_own_impls() => self.by_description("Serialize"),
            Presence::Reachable => Method::Own,
            Presence::OutOfReach => out_of_reach(ty, Direction::Write, true),
            Presence::Unknown => out_of_reach(ty, Direction::Write, false),
            Presence::Absent if !self.dialect.follows_serde(ty) => self.by_description("Serialize"),
            Presence::Absent
                if self.is_whole() || has_whole_variant || self.bodies().any(has_loader) =>
            {
                Method::Refused(format!(
                    "`{ty}` has no `Serialize`, and only its author's code knows what would load back; derive `Serialize`"
                ))
            }
            Presence::Absent => self.by_description("Serialize"),
        }
    }

    pub(super) fn classify_loading(&self) -> Loading {
        let (ty, presence) = (self.ty, presence(self.ty, Direction::Load));
        let is_checked = self.uses_own_impls()
            && is_record(ty)
            && (self.dialect.follows_serde(ty) || presence == Presence::Unknown);
        let hides_position =
            |body: &Body| body.has_unknown_keys && body.record.style() != Style::Named;
        let is_declared = !matches!(self.declared, Form::Unknown)
            && !matches!(&self.declared, Form::Struct(body) if hides_position(body))
            && (!is_checked || self.dialect.has_declared_form(ty));
        let is_closed = ty.record().is_some_and(exports_nothing);
        let builder = match presence {
            Presence::Reachable if self.uses_own_impls() => Method::Own,
            _ if !is_checked || (is_declared && !is_closed) => self.by_description("Deserialize"),
            Presence::OutOfReach => out_of_reach(ty, Direction::Load, true),
            Presence::Unknown => out_of_reach(ty, Direction::Load, false),
            _ => Method::Refused(format!(
                "`{ty}` has a form of its own, and no `Deserialize`; derive it, or use `Codec::by_tables`"
            )),
        };
        // Nothing tells a derived `transparent` from an impl that checks its input, but both read the field.
        let own = Attributes::of_type(ty, Direction::Load);
        let is_transparent =
            is_checked && own.has("transparent") && !(own.has("from") || own.has("try_from"));
        Loading {
            builder,
            is_known: is_declared || is_transparent,
            is_whole: !is_declared || is_closed,
        }
    }
}
