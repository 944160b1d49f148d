//! How one field is written and loaded, by its tag or by serde's attributes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use once_cell::race::OnceBool;

use super::names::lasting;
use crate::table::serde_attributes::{Attributes, Direction, field_name};
use crate::{Field, Kind, Record, Style, Type};

/// A field of a [`Body`](super::Body), as serialized data has it.
pub struct Property {
    pub(in crate::serde) name: &'static str,
    pub(in crate::serde) written_name: &'static str,
    pub(super) aliases: Vec<&'static str>,
    pub(in crate::serde) field: Field,
    /// The record that declares the field, which is not the body's own if the field is flattened into it.
    pub(in crate::serde) record: Record,
    /// The field indices that lead to it from the body's record.
    pub(in crate::serde) route: Vec<usize>,
    pub(in crate::serde) missing: Missing,
    /// Whether its tag gave the name.
    pub(super) is_tagged: bool,
    pub(in crate::serde) is_flattened: bool,
    pub(in crate::serde) is_secret: bool,
    pub(in crate::serde) is_quoted: bool,
    pub(in crate::serde) is_loaded: bool,
    pub(in crate::serde) is_written: bool,
    /// Whether a function of the author's loads it, and whether one writes it.
    pub(in crate::serde) has_loader: bool,
    pub(in crate::serde) has_writer: bool,
    /// Whether it has `skip_serializing_if`.
    pub(super) may_be_skipped: bool,
    pub(in crate::serde) omits_empty: bool,
    pub(in crate::serde) omits_zero: bool,
    /// Whether a struct around it has a default, or may be missing itself.
    pub(super) has_outer_default: bool,
    /// Whether a load that misses it gives its zero, so that its zero may be left out.
    pub(in crate::serde) loads_zero: OnceBool,
}

/// What a field gets when the input leaves it out.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::serde) enum Missing {
    /// Its struct's default, or else an error.
    Required,
    /// Its struct's default, or else `None` or zero.
    Zero,
    /// Its type's `Default`, by serde's `default`.
    Default,
    /// What the function in serde's `default = ".."` gives.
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
        let name = lasting(field_name(record, index, Direction::Load), record.at(index).name());
        let mut this = Property::new(record, index, name);
        this.written_name = lasting(field_name(record, index, Direction::Write), name);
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
            // serde asks no function of the author's for a missing option.
            None if this.has_loader => Missing::Required,
            None => this.missing,
        };
        this
    }

    /// The key in the input. A field of a tuple has its position.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The key that is written, which `rename(serialize = "..")` can make another.
    pub fn written_name(&self) -> &'static str {
        self.written_name
    }

    /// The other keys that the input may use.
    pub fn aliases(&self) -> &[&'static str] {
        &self.aliases
    }

    /// The field, with its type, its tags and its doc comment.
    pub fn field(&self) -> Field {
        self.field
    }

    /// The indices that lead to the field, for [`Value::field_by_index`](crate::Value::field_by_index).
    /// There are several if its struct is flattened.
    pub fn index(&self) -> &[usize] {
        &self.route
    }

    /// Whether the input for a new value must have this key.
    pub fn is_required(&self) -> bool {
        self.missing == Missing::Required && !self.has_outer_default && !self.is_flattened
    }

    /// Whether it has no key of its own, and takes those that no other property has. A flattened struct
    /// that is described has no property: its own properties stand in its place.
    pub fn is_flattened(&self) -> bool {
        self.is_flattened
    }

    /// Whether a function of the author's loads it, so that its type does not tell its form.
    pub fn is_whole(&self) -> bool {
        self.has_loader
    }

    /// Whether it is loaded, and written only by a codec that [reveals secrets](crate::serde::Codec::reveal_secrets).
    pub fn is_secret(&self) -> bool {
        self.is_secret
    }

    /// Whether it is a number or a `bool` that is written as text, by the tag option `string`.
    pub fn is_quoted(&self) -> bool {
        self.is_quoted
    }

    /// Whether it is ever written.
    pub fn is_written(&self) -> bool {
        self.is_written
    }

    /// Whether it is left out for some values, by `omitempty`, `omitzero` or `skip_serializing_if`.
    pub fn may_be_omitted(&self) -> bool {
        self.omits_empty || self.omits_zero || self.may_be_skipped
    }

    /// Whether its data is always that of its type.
    #[inline]
    pub(in crate::serde) fn is_plain(&self) -> bool {
        let has_options = self.omits_empty || self.omits_zero || self.is_quoted || self.has_loader;
        self.is_written
            && self.field.is_exported()
            && !(has_options || self.is_secret || self.is_flattened)
    }

    /// Whether it has serde's `default`, which comes before that of its struct.
    pub(in crate::serde) fn has_own_default(&self) -> bool {
        matches!(self.missing, Missing::Default | Missing::Function)
    }

    /// Its position in the record that declares it.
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
