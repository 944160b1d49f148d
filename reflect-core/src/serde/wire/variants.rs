//! The serialized form of an enum: its variants, and how the data identifies the active one.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::names::intern;
use super::{Body, Dialect, Names};
use crate::table::serde_attributes::{Attributes, Direction, variant_name};
use crate::{Type, Variant};

/// The serialized form of an enum, as a list of its variants.
pub struct Alternatives {
    all: Vec<Alternative>,
    pub(in crate::serde) names: Names,
    /// The name of the type, for the formats that write one.
    pub(in crate::serde) name: &'static str,
    /// The enum's representation. A variant that is itself marked `untagged` overrides it.
    pub(in crate::serde) tagging: Tagging,
    pub(in crate::serde) has_untagged: bool,
}

/// The serialized form of one enum variant.
pub struct Alternative {
    variant: Variant,
    name: &'static str,
    written_name: &'static str,
    aliases: Vec<&'static str>,
    tagging: Tagging,
    body: Body,
    is_loaded: bool,
    pub(in crate::serde) is_whole: bool,
    /// Whether the variant has `#[serde(other)]`.
    pub(in crate::serde) is_fallback: bool,
    /// The error message if the variant cannot be written or loaded by name.
    pub(in crate::serde) refusal: Option<String>,
}

/// How serialized data identifies the variant of an enum. These are serde's four enum
/// representations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tagging {
    /// `{"Name": content}`, or `"Name"` for a variant without content.
    External,
    /// `{"tag": "Name", "field": ..}`, where the string is the key that holds the variant's name.
    Internal(&'static str),
    /// `{"tag": "Name", "content": ..}`, where the strings are the two keys, in that order.
    Adjacent(&'static str, &'static str),
    /// The data is only the content. Loading picks the first variant that accepts it.
    Untagged,
}

impl Alternatives {
    /// Returns the variants that can be loaded, in declaration order.
    pub fn iter(&self) -> impl Iterator<Item = &Alternative> + Clone {
        self.all.iter().filter(|alternative| alternative.is_loaded)
    }

    /// Returns the variant marked `#[serde(other)]`, which is loaded when the name is unknown.
    pub fn fallback(&self) -> Option<&Alternative> {
        self.iter().find(|it| it.is_fallback)
    }

    #[inline]
    pub(in crate::serde) fn get(&self, index: usize) -> &Alternative {
        &self.all[index]
    }

    /// Whether the variant is known before its content is read, so that nothing needs buffering.
    #[inline]
    pub(in crate::serde) fn is_streamed(&self) -> bool {
        self.tagging == Tagging::External && !self.has_untagged
    }
}

impl Alternative {
    /// Returns the reflected variant, which has the tags and the doc comment.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Returns the variant's name in the input.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the variant's name in the output. This differs from [`name`](Self::name) if serde's
    /// attributes rename the variant for one direction, as `rename(serialize = "..")` does.
    pub fn written_name(&self) -> &'static str {
        self.written_name
    }

    /// Returns the other names that the input may use, from `#[serde(alias = "..")]`.
    pub fn aliases(&self) -> &[&'static str] {
        &self.aliases
    }

    pub(in crate::serde) fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }

    /// Returns how the data identifies this variant.
    pub fn tagging(&self) -> Tagging {
        self.tagging
    }

    /// Returns the serialized form of the variant's fields.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Whether the content can only be loaded in one piece, for example by a `deserialize_with`
    /// function. If so, [`body`](Self::body) does not describe the input.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }
}

impl fmt::Debug for Alternatives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}: {:?}", self.tagging, self.name, self.body)
    }
}

impl Dialect {
    pub(super) fn alternatives(self, ty: &'static Type) -> Alternatives {
        let follows_serde = self.follows_serde(ty);
        let own = |key| Attributes::of_type(ty, Direction::Load).get(key).filter(|_| follows_serde);
        let tagging = match (own("tag"), own("content")) {
            _ if own("untagged").is_some() => Tagging::Untagged,
            (Some(tag), Some(content)) => Tagging::Adjacent(tag, content),
            (Some(tag), None) => Tagging::Internal(tag),
            (None, _) => Tagging::External,
        };
        let variants = ty.variants().into_iter().flatten();
        let mut all: Vec<_> = variants.map(|variant| self.alternative(variant, tagging)).collect();
        let named = all
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_loaded && it.tagging != Tagging::Untagged);
        let usable = named
            .flat_map(|(at, it)| it.aliases.iter().chain([&it.name]).map(move |&name| (name, at)));
        let names = Names::new(all.iter().map(|it| it.name).collect(), usable);
        for it in all.iter_mut().filter(|it| names.all_named(it.name).count() > 1) {
            it.refusal
                .get_or_insert(format!("`{ty}` has two variants named `{}`; rename one", it.name));
        }
        Alternatives {
            name: own("rename").unwrap_or(ty.name()),
            tagging,
            has_untagged: all.iter().any(|it| it.tagging == Tagging::Untagged),
            names,
            all,
        }
    }

    fn alternative(self, variant: Variant, tagging: Tagging) -> Alternative {
        let (record, tag) = (variant.record(), variant.tag(self.tag).unwrap_or(""));
        let (body, checked) = self.body(record);
        let (own, follows_serde) =
            (Attributes::of_record(record, Direction::Load), body.follows_serde);
        let has = |key| follows_serde && own.has(key);
        let (tagged, options) = tag.split_once(',').unwrap_or((tag, ""));
        let name = |direction| match tagged.trim() {
            _ if follows_serde => intern(variant_name(record, direction), variant.name()),
            "" => variant.name(),
            name => name,
        };
        let is_loaded = tag != "-" && !has("skip");
        let refusal = match options.trim() {
            _ if !is_loaded => Some("the variant is skipped, or tagged `-`".into()),
            "" => checked.err(),
            options => Some(format!(
                "the tag of `{record:?}` has the option `{options}`, and a variant takes none"
            )),
        };
        Alternative {
            variant,
            name: name(Direction::Load),
            written_name: name(Direction::Write),
            aliases: own.all("alias").filter(|_| follows_serde).collect(),
            tagging: if has("untagged") { Tagging::Untagged } else { tagging },
            is_whole: has("with")
                || (body.has_unknown_keys && record.style() != crate::Style::Named),
            is_fallback: has("other"),
            body,
            is_loaded,
            refusal,
        }
    }
}
