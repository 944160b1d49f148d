//! Decides whether a type is described or whole, and whether it is written and built by its own
//! serde implementations or by reflection.
//!
//! Two decisions are heuristics, because Rust offers nothing better. A `Deserialize` is recognized
//! as derived from the name of its visitor type. Whether a generic type has an implementation at
//! all is inferred from one or two sample instantiations.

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

/// Whether a type implements `Serialize` or `Deserialize`, and whether reflection can call it.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    /// The type's table can call the implementation.
    Reachable,
    /// The implementation exists, but the table cannot call it. The type is generic or has a
    /// lifetime, and the implementation needs bounds that the table does not have.
    OutOfReach,
    /// The type is generic, and none of the derive's sample instantiations meets its bounds.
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

/// Whether the type is serialized as a leaf. This includes another crate's type whose parts are
/// reflected through a Cargo feature. The serde implementations of these types are used even with
/// `Codec::by_tables`.
fn is_leaf(ty: &Type) -> bool {
    ty.kind() == Kind::Opaque || ty.has_trusted_debug() || ty.kind().is_complex()
}

fn is_record(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::Struct | Kind::Enum) && !is_leaf(ty)
}

impl Dialect {
    /// Whether the type's names and layout follow serde's derive and attributes instead of its
    /// tags.
    pub fn follows_serde(self, ty: &'static Type) -> bool {
        let has = |direction| {
            matches!(presence(ty, direction), Presence::Reachable | Presence::OutOfReach)
        };
        !self.by_tables
            && is_record(ty)
            && (has(Direction::Write) || has(Direction::Load) || items(ty).next().is_some())
    }

    /// Computes the form that the type's declaration implies, or says why the declaration is
    /// invalid.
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

    /// Whether the input for a struct or an enum has the form that its declaration implies. This
    /// requires that its `Deserialize` is absent or derived, and that all its attributes are in
    /// `UNDERSTOOD`.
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
            // `#[serde(..)]` compiles only with a serde derive. There is no `Serialize`, so
            // `Deserialize` must be the derived one.
            Some(_) if has_attributes && presence(ty, Direction::Write) == Presence::Absent => true,
            Some(derivation) => match derivation() {
                Derivation::Untagged => items(ty).any(|item| item.1 == "untagged"),
                found => found == Derivation::Derived,
            },
        };
        // A `remote` definition cannot see the serde attributes of the real type.
        let is_foreign = ty.has(flags::REMOTE)
            && self.follows_serde(ty)
            && !(has_attributes && derivation.is_none());
        is_derived && !is_foreign && items(ty).all(|item| is_understood(item.1))
    }
}

/// Builds the error for an implementation that the table cannot call. `is_certain` is false if the
/// implementation may not exist.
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

    /// Chooses reflection, or an error if reflection cannot handle the type. `name` is
    /// `"Serialize"` or `"Deserialize"`.
    fn by_description(&self, name: &str) -> Method {
        let ty = self.ty;
        match (&self.declaration_error, &self.declared) {
            (Some(error), _) => Method::Refused(error.clone()),
            (_, Form::Unknown) if !(ty.kind().is_complex() && name == "Serialize") => {
                Method::Refused(format!(
                    "`{ty}` neither reflects nor has `{name}`; tag its field `-`"
                ))
            }
            _ => Method::Described,
        }
    }

    /// Whether to call the type's own serde implementations, if it has any. A scalar's are not
    /// called, because reflection produces the same result faster.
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
        let has_no_exports = ty.record().is_some_and(exports_nothing);
        let builder = match presence {
            Presence::Reachable if self.uses_own_impls() => Method::Own,
            _ if !is_checked || (is_declared && !has_no_exports) => {
                self.by_description("Deserialize")
            }
            Presence::OutOfReach => out_of_reach(ty, Direction::Load, true),
            Presence::Unknown => out_of_reach(ty, Direction::Load, false),
            _ => Method::Refused(format!(
                "`{ty}` has a form of its own, and no `Deserialize`; derive it, or use `Codec::by_tables`"
            )),
        };
        // A derived `transparent` cannot be distinguished from a hand-written implementation that
        // validates its input. Both read the field's data, so the form is known even if the type is
        // whole.
        let own = Attributes::of_type(ty, Direction::Load);
        let is_transparent =
            is_checked && own.has("transparent") && !(own.has("from") || own.has("try_from"));
        Loading {
            builder,
            is_known: is_declared || is_transparent,
            is_whole: !is_declared || has_no_exports,
        }
    }
}
