//! Builds the [`Body`] of a record (a struct, a tuple or a variant).
//!
//! A flattened struct is *inlined* where possible, which means that its fields become properties of
//! the parent. Any other flattened field, such as a map, remains a single property that receives
//! the unmatched keys.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{Dialect, Names, Property};
use crate::ptr::RecordLayout;
use crate::table::serde_attributes::{Attributes, Direction};
use crate::{Field, Kind, Record, Style, Type};

/// The serialized form of the fields of a struct, a tuple or an enum variant.
pub struct Body {
    pub(in crate::serde) record: Record,
    pub(in crate::serde) layout: Layout,
    /// The name of the type, for the formats that write one.
    pub(in crate::serde) name: &'static str,
    pub(in crate::serde) properties: Vec<Property>,
    pub(in crate::serde) names: Names,
    /// The fields that are not loaded.
    pub(in crate::serde) unloaded: Vec<Property>,
    /// The fields that are left out because another field with the same key takes precedence.
    pub(in crate::serde) shadowed: Vec<Property>,
    /// The fields whose structs are inlined into `properties`.
    pub(in crate::serde) inlined: Vec<Property>,
    /// The indices in `properties` of the flattened fields that are not inlined.
    pub(in crate::serde) flattened: Vec<usize>,
    /// The key that holds the struct's name, if the struct has `#[serde(tag = "..")]`.
    pub(in crate::serde) tag: Option<&'static str>,
    /// Whether serde loads a field that reflection skips, so that some valid keys are unknown.
    pub(in crate::serde) has_unknown_keys: bool,
    /// Whether the names and options come from `#[serde(..)]` attributes instead of tags.
    pub(in crate::serde) follows_serde: bool,
    /// Whether the properties are the record's own fields, all of them and in order.
    pub(in crate::serde) is_direct: bool,
    /// Whether `is_direct` is true, `tag` is `None`, and each property [is
    /// plain](Property::is_plain).
    pub(in crate::serde) is_plain: bool,
    /// The memory layout for building the record in place. It is present if `is_direct` is true,
    /// nothing is flattened, and the record can be built from its fields.
    pub(in crate::serde) blueprint: Option<RecordLayout>,
}

/// How the properties of a [`Body`] are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// There are no properties. In JSON the data is `null`.
    Unit,
    /// The data is that of the only property. Some formats wrap it in the type's name.
    Newtype,
    /// The data is that of the only property, because of `#[serde(transparent)]`.
    Transparent,
    /// The data is a list of the properties in order.
    Tuple,
    /// The data has each property under its key, like a JSON object.
    Named,
}

impl Body {
    /// How the properties are laid out.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Returns the fields that can be loaded, in declaration order.
    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    /// Returns the only property of a newtype or transparent body.
    pub(in crate::serde) fn only(&self) -> Option<&Property> {
        matches!(self.layout, Layout::Newtype | Layout::Transparent).then(|| &self.properties[0])
    }

    /// Whether the body is serialized as a map instead of a struct, because of flattened fields. If
    /// the format does not write field names, a map marked `embed` is serialized as an ordinary
    /// field instead.
    #[inline]
    pub(in crate::serde) fn is_map(&self, names_fields: bool) -> bool {
        (!self.flattened.is_empty() && names_fields)
            || (self.follows_serde && !(self.flattened.is_empty() && self.inlined.is_empty()))
    }

    /// Whether serde's derive writes this key, and ignores it in the input.
    pub(in crate::serde) fn is_tolerated(&self, key: &str) -> bool {
        self.tag == Some(key)
            || self.unloaded.iter().any(|it| {
                it.written_name == key
                    && it.is_written
                    && it.record.owner().traits().serialize.is_some()
            })
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:?}", self.layout, self.properties)
    }
}

impl Dialect {
    /// Whether the fields that the input omits are taken from a default value of the whole struct.
    pub fn has_default(self, record: Record) -> bool {
        let ty = record.owner();
        match self.follows_serde(ty) {
            _ if record.variant().is_some() => false,
            true => Attributes::of_type(ty, Direction::Load).has("default"),
            false => ty.traits().default.is_some(),
        }
    }

    /// Builds the body of a record. The second result is an error if its declaration is invalid.
    pub(super) fn body(self, record: Record) -> (Body, Result<(), String>) {
        let (owner, follows_serde) = (record.owner(), self.follows_serde(record.owner()));
        let own =
            |key| Attributes::of_type(owner, Direction::Load).get(key).filter(|_| follows_serde);
        let (properties, names, unloaded, shadowed, inlined, flattened) = Default::default();
        let mut body = Body {
            record,
            layout: Layout::Unit,
            name: own("rename").unwrap_or(owner.name()),
            properties,
            names,
            unloaded,
            shadowed,
            inlined,
            flattened,
            tag: own("tag").filter(|_| record.variant().is_none()),
            has_unknown_keys: false,
            follows_serde,
            is_direct: false,
            is_plain: false,
            blueprint: None,
        };
        let gathered = self.gather(&mut body, record, &[], &[owner], false);
        let checked = gathered.and_then(|()| body.resolve_names());
        let is_transparent = own("transparent").is_some();
        if is_transparent {
            let markers =
                body.properties.extract_if(.., |it| it.field.ty().name() == "PhantomData");
            body.unloaded
                .extend(markers.map(|it| Property { missing: super::Missing::Zero, ..it }));
        }
        body.finish(is_transparent);
        (body, checked)
    }

    /// Adds the fields of `record` to `body`. `route` is the field indices that lead to `record`,
    /// and `within` lists the types along that path.
    fn gather(
        self,
        body: &mut Body,
        record: Record,
        route: &[usize],
        within: &[&'static Type],
        has_outer_default: bool,
    ) -> Result<(), String> {
        let (owner, follows_serde) = (record.owner(), self.follows_serde(record.owner()));
        if !follows_serde && exports_nothing(record) {
            return Err(format!(
                "`{owner}` exports none of its fields; make them `pub`, or mark them `#[reflect(export)]`"
            ));
        }
        let skips = owner.traits().serde.is_some_and(|notes| !notes.skipped.is_empty());
        body.has_unknown_keys |= follows_serde && skips && record.has_skipped_fields();
        let has_outer_default = has_outer_default || self.has_default(record);
        for index in 0..record.num_field() {
            let mut property = match follows_serde {
                true => Property::by_attributes(record, index, self.tag),
                false => Property::by_tag(record, index, self.tag)?,
            };
            (property.route, property.has_outer_default) =
                ([route, &[index]].concat(), has_outer_default);
            let (ty, is_optional) =
                (property.field.ty().pointee(), property.field.ty().holds_option());
            // A struct is not inlined into itself, since that would never end.
            let inner =
                ty.record().filter(|inner| inner.style() == Style::Named && !within.contains(&ty));
            match inner {
                _ if !property.is_loaded => body.unloaded.push(property),
                Some(inner) if self.is_inlined(&property, follows_serde) => {
                    let within = &[within, &[ty]].concat();
                    self.gather(
                        body,
                        inner,
                        &property.route,
                        within,
                        has_outer_default || is_optional,
                    )?;
                    body.inlined.push(property);
                }
                _ => {
                    property.is_flattened &=
                        follows_serde || property.field.ty().kind() == Kind::Map;
                    body.properties.push(property);
                }
            }
        }
        Ok(())
    }

    /// Whether this field's struct is inlined into its parent. `by_attribute` is true if the parent
    /// flattens with `#[serde(flatten)]`, and false if it uses `embed`.
    fn is_inlined(self, property: &Property, by_attribute: bool) -> bool {
        let ty = property.field.ty().pointee();
        let is_plain = property.is_flattened && property.field.is_exported() && !property.is_secret;
        if !is_plain || property.has_loader || !self.follows_serde(ty) {
            return is_plain && !property.has_loader;
        }
        // With `embed`, reflection writes the fields one by one. That is only correct if the
        // struct's own `Serialize` would write the same fields in the same form.
        let has_code = |record: Record| {
            let has_function = |at| {
                [Direction::Load, Direction::Write]
                    .iter()
                    .any(|&it| Attributes::of_field(record, at, it).has("with"))
            };
            let has_private_fields =
                record.has_skipped_fields() || !record.fields().all(Field::is_exported);
            (0..record.num_field()).any(has_function)
                || (has_private_fields && ty.traits().serialize.is_some())
        };
        let own = Attributes::of_type(ty, Direction::Load);
        self.has_declared_form(ty)
            && !(own.has("transparent") || own.has("tag"))
            && !ty
                .records()
                .any(|record| exports_nothing(record) || (!by_attribute && has_code(record)))
    }
}

pub(super) fn exports_nothing(record: Record) -> bool {
    (record.has_skipped_fields() || record.num_field() > 0)
        && !record.fields().any(Field::is_exported)
}

impl Body {
    /// Resolves conflicts between properties that have the same key. As in Go, the least deeply
    /// embedded property wins, and then one that is named by a tag. A tie is an error here, whereas
    /// Go silently drops both fields.
    fn resolve_names(&mut self) -> Result<(), String> {
        let rank = |it: &Property| (it.route.len(), !it.is_tagged);
        let (mut best, follows_serde) = (BTreeMap::new(), self.follows_serde);
        let has_key = |it: &Property| !(it.is_flattened && follows_serde);
        for it in self.properties.iter().filter(|it| has_key(it)) {
            best.entry(it.name).and_modify(|best| *best = rank(it).min(*best)).or_insert(rank(it));
        }
        self.shadowed =
            self.properties.extract_if(.., |it| has_key(it) && rank(it) != best[it.name]).collect();
        let owner = self.record.owner();
        if let Some(tie) =
            self.properties.iter().find(|it| has_key(it) && best.remove(it.name).is_none())
        {
            return Err(format!(
                "`{owner}` has two fields named `{}`; rename one with {}",
                tie.name,
                if follows_serde { "`#[serde(rename)]`" } else { "a tag" }
            ));
        } else if !follows_serde && self.properties.iter().filter(|it| it.is_flattened).count() > 1
        {
            return Err(format!(
                "`{owner}` embeds two maps, so no key could tell which is its own"
            ));
        }
        Ok(())
    }

    fn finish(&mut self, is_transparent: bool) {
        // An embedded `Option` loads as `Some` only if one of its keys is present. So its first
        // field that is not a secret is written even when it is zero.
        for option in self.inlined.iter().filter(|it| it.field.ty().holds_option()) {
            let mut under = self.properties.iter().filter(|it| it.route.starts_with(&option.route));
            under.find(|it| !it.is_secret).map(|it| it.loads_zero.set(false));
        }
        let (record, properties) = (self.record, &self.properties);
        let is_tuple = record.owner().kind() == Kind::Tuple;
        self.layout = match (record.style(), properties.len()) {
            (_, 1) if is_transparent => Layout::Transparent,
            (_, 1) if record.is_newtype() && !is_tuple => Layout::Newtype,
            // serde treats a newtype variant whose field is skipped as a unit variant.
            (_, 0)
                if is_tuple
                    || (self.follows_serde
                        && record.is_newtype()
                        && record.variant().is_some()) =>
            {
                Layout::Unit
            }
            (Style::Unit, _) => Layout::Unit,
            (Style::Tuple, _) => Layout::Tuple,
            (Style::Named, _) => Layout::Named,
        };
        self.flattened =
            (0..properties.len()).filter(|&number| properties[number].is_flattened).collect();
        self.is_direct = properties.len() == record.num_field()
            && properties.iter().enumerate().all(|(at, it)| it.route == [at]);
        self.is_plain =
            self.is_direct && self.tag.is_none() && properties.iter().all(Property::is_plain);
        if self.is_direct && self.flattened.is_empty() {
            self.blueprint = RecordLayout::new(record);
        }
        // An embedded map can also be given under its own name.
        let keyed = properties
            .iter()
            .enumerate()
            .filter(|(_, it)| !(it.is_flattened && self.follows_serde));
        let keys = keyed
            .flat_map(|(at, it)| it.aliases.iter().chain([&it.name]).map(move |&name| (name, at)));
        self.names = Names::new(properties.iter().map(|it| it.name).collect(), keys);
    }
}
