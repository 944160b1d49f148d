//! How one field is written and loaded, by its tag or by serde's attributes.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use once_cell::race::OnceBool;

use super::Codec;
use super::attributes::{self, Attributes, Direction};
use super::cache::Cache;
use crate::{Builder, Field, Kind, Record, Style, Type, Value};

pub(super) struct Slot {
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
    pub field: Field,
    /// The field indices that lead to it: more than one if it is embedded.
    pub route: Vec<usize>,
    /// Whether its tag gave the name.
    pub is_named: bool,
    pub is_flattened: bool,
    /// Whether it is a flattened map.
    pub is_rest: bool,
    pub is_secret: bool,
    /// Go's `string`: a number or a `bool` is written as text.
    pub is_quoted: bool,
    /// Whether only a function of the author's can write or load it.
    pub needs_code: bool,
    /// Whether only such a function knows when it is left out.
    pub may_be_skipped: bool,
    /// Whether it has serde's `default`.
    pub has_default: bool,
    /// Whether it holds a generic type whose impls no table can call.
    pub is_out_of_reach: OnceBool,
    omits_empty: bool,
    omits_zero: bool,
    /// Whether a load that misses it gives its zero, so that its zero may be left out.
    loads_zero: OnceBool,
}

impl Slot {
    fn new(field: Field, name: &'static str) -> Slot {
        Slot {
            name,
            aliases: Vec::new(),
            field,
            route: Vec::new(),
            is_named: false,
            is_flattened: false,
            is_rest: false,
            is_secret: field.is_redacted() || field.ty().is_secret(),
            is_quoted: false,
            needs_code: false,
            may_be_skipped: false,
            has_default: false,
            is_out_of_reach: OnceBool::new(),
            omits_empty: false,
            omits_zero: false,
            loads_zero: OnceBool::new(),
        }
    }

    pub fn by_tag(record: Record, index: usize, key: &str) -> Result<Slot, String> {
        let field = record.at(index);
        let mut words = field.tag(key).unwrap_or("").split(',').map(str::trim);
        let name = words.next().filter(|name| !name.is_empty());
        let mut slot =
            Slot { is_named: name.is_some(), ..Slot::new(field, name.unwrap_or(field.name())) };
        // As in Go, an embedded field is flattened unless its tag names it.
        slot.is_flattened = field.is_embedded() && name.is_none() && record.style() == Style::Named;
        for option in words {
            match option {
                "" => {}
                "omitempty" => slot.omits_empty = true,
                "omitzero" => slot.omits_zero = true,
                "string" if can_be_quoted(field.ty().pointee()) => slot.is_quoted = true,
                "string" if field.ty().pointee().kind() == Kind::String => {}
                _ => {
                    let rule = match option {
                        "string" => "it is for numbers and `bool`s",
                        _ => "there is `omitempty`, `omitzero` and `string`",
                    };
                    let (option, name) = (option.escape_debug(), field.name());
                    return Err(format!(
                        "the tag of `{record:?}.{name}` has the option `{option}`; {rule}"
                    ));
                }
            }
        }
        Ok(slot)
    }

    /// `None` if serde skips it.
    pub fn by_attributes(record: Record, index: usize, direction: Direction) -> Option<Slot> {
        let own = Attributes::of_field(record, index, direction);
        let condition = own.get("skip_serializing_if").filter(|_| direction == Direction::Write);
        let slot = Slot {
            aliases: own.all("alias").filter(|_| direction == Direction::Load).collect(),
            is_flattened: own.has("flatten"),
            needs_code: own.has("with"),
            has_default: own.has("default"),
            may_be_skipped: condition.is_some(),
            omits_empty: condition
                .is_some_and(|it| it.ends_with("::is_none") || it.ends_with("::is_empty")),
            ..Slot::new(record.at(index), kept_name(record, Some(index), direction))
        };
        (!own.has("skip")).then_some(slot)
    }

    pub fn may_be_omitted(&self) -> bool {
        self.omits_empty || self.omits_zero
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        !(self.may_be_omitted() || self.is_secret || self.is_quoted || self.is_rest)
    }

    pub fn always_write(&mut self) {
        self.loads_zero = OnceBool::new();
        _ = self.loads_zero.set(false);
    }

    /// Whether this value of the field may be left out of `owner`.
    pub fn omits(&self, value: Value<'_>, owner: Value<'_>) -> bool {
        let is_blank =
            (self.omits_empty && is_empty(value)) || (self.omits_zero && value.is_zero());
        // serde's derive leaves it out whatever the default is.
        is_blank && (self.may_be_skipped || self.is_zero_if_missing(owner))
    }

    pub fn is_zero_if_missing(&self, owner: Value<'_>) -> bool {
        self.loads_zero.get_or_init(|| is_zero_by_default(owner, &self.route))
    }
}

/// Whether each `Default` on a route has zero, or nothing, at its end.
pub(super) fn is_zero_by_default(owner: Value<'_>, route: &[usize]) -> bool {
    let (mut builder, mut record) = (owner.0.builder(&"serialize").ok(), owner.record());
    for (at, &index) in route.iter().enumerate() {
        let (Some(outer), Some(fields)) = (builder, record) else { return false };
        let default = outer.empty(true).filter(|_| fields.variant().is_none());
        if default.is_some_and(|it| {
            it.value().field_by_index(&route[at..]).is_ok_and(|field| !field.is_zero())
        }) {
            return false;
        }
        builder = outer.part(&"serialize", fields, index).and_then(Builder::pointee).ok();
        record = builder.and_then(|inner| inner.ty().record());
    }
    true
}

/// The name of a field, or else of the variant itself. It lasts, as a plan does.
pub(super) fn kept_name(
    record: Record,
    field: Option<usize>,
    direction: Direction,
) -> &'static str {
    static NAMES: Cache<Cow<'static, str>> = Cache::new();
    let number = match field {
        Some(index) => 2 * (usize::from(record.raw().first) + index) + 1,
        None => 2 * record.variant().map_or(0, |variant| variant.index()),
    };
    let name = || match field {
        Some(index) => attributes::field_name(record, index, direction),
        None => attributes::variant_name(record, direction),
    };
    NAMES.get(&Codec::new(), record.owner(), 2 * number + direction as usize, name)
}

fn can_be_quoted(ty: &Type) -> bool {
    let kind = ty.kind();
    kind.is_int() || kind.is_uint() || kind.is_float() || kind == Kind::Bool
}

fn is_empty(value: Value<'_>) -> bool {
    match value.kind() {
        Kind::Struct | Kind::Tuple | Kind::Enum | Kind::Opaque | Kind::Cell => false,
        _ => value.is_empty().unwrap_or_else(|_| value.is_zero()),
    }
}
