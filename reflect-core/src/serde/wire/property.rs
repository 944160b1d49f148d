//! [`Property`], which says how one field is written and loaded. It is computed either from the
//! field's tag or from its `#[serde(..)]` attributes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use once_cell::race::OnceBool;

use super::names::intern;
use crate::table::serde_attributes::{Attributes, Direction, field_name};
use crate::{Field, Kind, Record, Style, Type};

/// The serialized form of one field of a [`Body`](super::Body): its key and its options.
pub struct Property {
    pub(in crate::serde) name: &'static str,
    pub(in crate::serde) written_name: &'static str,
    pub(super) aliases: Vec<&'static str>,
    pub(in crate::serde) field: Field,
    /// The record that declares the field. For a field of a flattened struct, this is that struct
    /// and not the body's record.
    pub(in crate::serde) record: Record,
    /// The field indices that lead from the body's record to this field.
    pub(in crate::serde) route: Vec<usize>,
    pub(in crate::serde) missing: Missing,
    /// Whether the name comes from the field's tag.
    pub(super) is_tagged: bool,
    pub(in crate::serde) is_flattened: bool,
    pub(in crate::serde) is_secret: bool,
    pub(in crate::serde) is_quoted: bool,
    pub(in crate::serde) is_loaded: bool,
    pub(in crate::serde) is_written: bool,
    /// Whether the field has a custom function for loading (`with` or `deserialize_with`).
    pub(in crate::serde) has_loader: bool,
    /// Whether the field has a custom function for writing (`with` or `serialize_with`).
    pub(in crate::serde) has_writer: bool,
    /// Whether the field has `skip_serializing_if`.
    pub(super) may_be_skipped: bool,
    pub(in crate::serde) omits_empty: bool,
    pub(in crate::serde) omits_zero: bool,
    /// Whether an enclosing struct has a default, or is flattened from an `Option`.
    pub(super) has_outer_default: bool,
    /// Whether the field loads as its zero value when its key is omitted. Only then may the writer
    /// omit a zero value.
    pub(in crate::serde) loads_zero: OnceBool,
}

/// The source of a field's value when the input omits its key.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::serde) enum Missing {
    /// The field is taken from its struct's default. If there is none, the key is required.
    Required,
    /// The field is taken from its struct's default. If there is none, it is `None` or zero.
    Zero,
    /// The field has `#[serde(default)]`, so its type's `Default` is used.
    Default,
    /// The field has `#[serde(default = "..")]`, so that function is called.
    Function,
}

impl Property {
    fn new(record: Record, index: usize, name: &'static str) -> Property {
        let field = record.at(index);
        Property {
            name,
            written_name: name,
            aliases: Vec::new(),
            field,
            record,
            route: Vec::new(),
            missing: if field.ty().holds_option() { Missing::Zero } else { Missing::Required },
            is_tagged: false,
            is_flattened: false,
            is_secret: field.is_redacted() || field.ty().is_secret(),
            is_quoted: false,
            is_loaded: true,
            is_written: true,
            has_loader: false,
            has_writer: false,
            may_be_skipped: false,
            omits_empty: false,
            omits_zero: false,
            has_outer_default: false,
            loads_zero: OnceBool::new(),
        }
    }

    pub(super) fn by_tag(record: Record, index: usize, key: &str) -> Result<Property, String> {
        let (field, tag) = (record.at(index), record.at(index).tag(key).unwrap_or(""));
        let mut words = tag.split(',').map(str::trim);
        let name = words.next().filter(|name| !name.is_empty() && tag != "-");
        let mut this = Property::new(record, index, name.unwrap_or(field.name()));
        this.is_tagged = name.is_some();
        this.is_loaded = field.is_exported() && tag != "-";
        this.is_written = this.is_loaded;
        // As in Go, an embedded field is flattened unless its tag names it.
        this.is_flattened = field.is_embedded() && name.is_none() && record.style() == Style::Named;
        for option in words {
            match option {
                "" => {}
                "omitempty" => this.omits_empty = true,
                "omitzero" => this.omits_zero = true,
                "string" if can_be_quoted(field.ty().pointee()) => this.is_quoted = true,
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
        if this.omits_empty || this.omits_zero || !this.is_loaded {
            this.missing = Missing::Zero;
        }
        Ok(this)
    }

    pub(super) fn by_attributes(record: Record, index: usize, key: &str) -> Property {
        let [load, write] =
            [Direction::Load, Direction::Write].map(|it| Attributes::of_field(record, index, it));
        let name = intern(field_name(record, index, Direction::Load), record.at(index).name());
        let mut this = Property::new(record, index, name);
        this.written_name = intern(field_name(record, index, Direction::Write), name);
        this.aliases = load.all("alias").collect();
        this.is_flattened = load.has("flatten");
        this.is_loaded = !load.has("skip");
        this.is_written = !write.has("skip") && this.field.tag(key) != Some("-");
        (this.has_loader, this.has_writer) = (load.has("with"), write.has("with"));
        this.may_be_skipped = write.has("skip_serializing_if");
        this.missing = match load.get("default") {
            Some("") => Missing::Default,
            Some(_) => Missing::Function,
            None if !this.is_loaded => Missing::Zero,
            // With a custom function, serde requires the key even for an `Option`.
            None if this.has_loader => Missing::Required,
            None => this.missing,
        };
        this
    }

    /// Returns the field's key in the input. For a field of a tuple, this is its position.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the field's key in the output. This differs from [`name`](Self::name) if serde's
    /// attributes rename the field for one direction, as `rename(serialize = "..")` does.
    pub fn written_name(&self) -> &'static str {
        self.written_name
    }

    /// Returns the other keys that the input may use, from `#[serde(alias = "..")]`.
    pub fn aliases(&self) -> &[&'static str] {
        &self.aliases
    }

    /// Returns the reflected field, which has the type, the tags and the doc comment.
    pub fn field(&self) -> Field {
        self.field
    }

    /// Returns the indices that lead to the field, for use with
    /// [`Value::field_by_index`](crate::Value::field_by_index). There is more than one index if the
    /// field belongs to a flattened struct.
    pub fn index(&self) -> &[usize] {
        &self.route
    }

    /// Whether the input for a new value must have this key.
    pub fn is_required(&self) -> bool {
        self.missing == Missing::Required && !self.has_outer_default && !self.is_flattened
    }

    /// Whether the field has no key of its own, and instead receives the keys that match no other
    /// property. A flattened map is an example.
    ///
    /// A flattened struct that is [described](super::Description) does not appear as a property.
    /// Its fields are listed in its place.
    pub fn is_flattened(&self) -> bool {
        self.is_flattened
    }

    /// Whether a custom function loads the field (`with` or `deserialize_with`). The field's type
    /// then does not determine the form of its data.
    pub fn is_whole(&self) -> bool {
        self.has_loader
    }

    /// Whether the field is a secret. A secret is loaded as usual, but is written only by a codec
    /// that [reveals secrets](crate::serde::Codec::reveal_secrets).
    pub fn is_secret(&self) -> bool {
        self.is_secret
    }

    /// Whether the field is a number or a `bool` that is written as a string, because its tag has
    /// the option `string`.
    pub fn is_quoted(&self) -> bool {
        self.is_quoted
    }

    /// Whether the field can appear in the output. This is false for a field with
    /// `skip_serializing`, for example. It does not take [`is_secret`](Self::is_secret) into
    /// account.
    pub fn is_written(&self) -> bool {
        self.is_written
    }

    /// Whether the output omits the field for some values, because of `omitempty`, `omitzero` or
    /// `skip_serializing_if`.
    pub fn may_be_omitted(&self) -> bool {
        self.omits_empty || self.omits_zero || self.may_be_skipped
    }

    /// Whether the field is always written exactly as its type would be, with no option to apply.
    #[inline]
    pub(in crate::serde) fn is_plain(&self) -> bool {
        let has_options = self.omits_empty || self.omits_zero || self.is_quoted || self.has_loader;
        self.is_written
            && self.field.is_exported()
            && !(has_options || self.is_secret || self.is_flattened)
    }

    /// Whether the field has its own `#[serde(default)]`, which takes precedence over its struct's
    /// default.
    pub(in crate::serde) fn has_own_default(&self) -> bool {
        matches!(self.missing, Missing::Default | Missing::Function)
    }

    /// Returns the field's index in the record that declares it.
    pub(in crate::serde) fn position(&self) -> usize {
        self.route[self.route.len() - 1]
    }
}

impl fmt::Debug for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:?}{}: {}",
            self.name,
            if self.is_required() { "" } else { "?" },
            self.field.ty()
        )
    }
}

fn can_be_quoted(ty: &Type) -> bool {
    let kind = ty.kind();
    kind.is_int() || kind.is_uint() || kind.is_float() || kind == Kind::Bool
}
