//! Generates a JSON Schema for the input that a codec accepts, from the type descriptions in
//! `wire`.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::Choices;
use super::content::Content;
use super::wire::{Alternative, Alternatives, Body, Form, Layout, Method, Property, Tagging};
use crate::erased::{Atom, Failure, Outcome};
use crate::{Kind, Type};

/// The keywords of one schema, with their values. An empty schema accepts anything.
type Schema = Vec<(&'static str, Content)>;

/// The known types that serialize as strings. Each entry has the crate, the type's name, and the
/// JSON Schema `format`, which is empty if none applies.
const TEXT_LEAVES: [(&str, &str, &str); 14] = [
    ("uuid", "Uuid", "uuid"),
    ("url", "Url", "uri"),
    ("chrono", "DateTime", "date-time"),
    ("chrono", "NaiveDate", "date"),
    ("jiff", "Timestamp", "date-time"),
    ("jiff", "Date", "date"),
    ("core", "Ipv4Addr", "ipv4"),
    ("core", "Ipv6Addr", "ipv6"),
    ("core", "IpAddr", ""),
    ("core", "SocketAddr", ""),
    ("std", "PathBuf", ""),
    ("camino", "Utf8PathBuf", ""),
    ("smol_str", "SmolStr", ""),
    ("compact_str", "CompactString", ""),
];

pub(super) fn generate(codec: Choices<'_>, root: &'static Type) -> Outcome<Content> {
    let mut generator = Generator { codec, definitions: Vec::new(), inlining: Vec::new() };
    let mut schema = vec![("$schema", "https://json-schema.org/draft/2020-12/schema".into())];
    schema.extend(generator.of_type(root)?);
    let definitions = generator
        .definitions
        .into_iter()
        .map(|(_, name, schema)| (Content::Text(name), object(schema)));
    schema.extend(
        Some(("$defs", Content::Map(definitions.collect())))
            .filter(|it| it.1.entries().is_some_and(|all| !all.is_empty())),
    );
    Ok(object(schema))
}

fn object(schema: Schema) -> Content {
    Content::object(schema)
}

fn list(schemas: Vec<Schema>) -> Content {
    Content::List(schemas.into_iter().map(object).collect())
}

fn of(name: &str) -> Schema {
    vec![("type", name.into())]
}

fn any_of(schemas: Vec<Schema>) -> Schema {
    if schemas.is_empty() {
        vec![("not", object(Vec::new()))]
    } else {
        vec![("anyOf", list(schemas))]
    }
}

fn texts<'t>(all: impl IntoIterator<Item = &'t str>) -> Content {
    Content::List(all.into_iter().map(Content::from).collect())
}

fn with(mut schema: Schema, more: impl IntoIterator<Item = (&'static str, Content)>) -> Schema {
    schema.extend(more);
    schema
}

fn documented(schema: Schema, doc: &str) -> Schema {
    with(schema, (!doc.trim().is_empty()).then(|| ("description", doc.trim().into())))
}

fn length(len: usize) -> [(&'static str, Content); 2] {
    ["minItems", "maxItems"].map(|key| (key, Content::Atom(Atom::U64(len as u64))))
}

/// Returns the schema of an object that allows only these keys.
fn exactly(properties: Vec<(&str, Schema)>, required: &[&str]) -> Schema {
    let properties =
        Content::object(properties.into_iter().map(|(key, schema)| (key, object(schema))));
    let rest = [
        ("properties", properties),
        ("required", texts(required.iter().copied())),
        ("additionalProperties", Content::Atom(Atom::Bool(false))),
    ];
    with(of("object"), rest)
}

fn scalar(ty: &'static Type) -> Schema {
    let (kind, unused_bits) = (ty.kind(), 64 - 8 * ty.size().min(8) as u32);
    let range = |low, high| {
        with(of("integer"), [("minimum", Content::Atom(low)), ("maximum", Content::Atom(high))])
    };
    match kind {
        Kind::Bool => of("boolean"),
        Kind::Char => with(
            of("string"),
            ["minLength", "maxLength"].map(|key| (key, Content::Atom(Atom::U8(1)))),
        ),
        Kind::I128 => of("integer"),
        Kind::U128 => with(of("integer"), [("minimum", Content::Atom(Atom::U8(0)))]),
        _ if kind.is_int() => {
            range(Atom::I64(i64::MIN >> unused_bits), Atom::I64(i64::MAX >> unused_bits))
        }
        _ if kind.is_uint() => range(Atom::U8(0), Atom::U64(u64::MAX >> unused_bits)),
        _ if kind.is_float() => of("number"),
        _ => of("string"),
    }
}

struct Generator<'c> {
    codec: Choices<'c>,
    /// Each struct and enum seen so far, with its name under `$defs` and its schema. The schema is
    /// empty while it is being generated.
    definitions: Vec<(&'static Type, String, Schema)>,
    /// The types that are currently being flattened into a parent. This stops the recursion when a
    /// type flattens itself.
    inlining: Vec<&'static Type>,
}

impl Generator<'_> {
    fn of_type(&mut self, ty: &'static Type) -> Outcome<Schema> {
        let description = self.codec.describe(ty);
        Ok(match description.form() {
            _ if let Method::Refused(why) = description.builder()
                && !self.is_inside_own_impl() =>
            {
                return Err(Failure::ours(why));
            }
            Form::Scalar => scalar(ty.unsized_target()),
            Form::Optional(inner) => any_of(vec![self.of_type(inner)?, of("null")]),
            Form::Transparent(inner) => self.of_type(inner)?,
            Form::List(element) => {
                let len = ty.len().ok().filter(|_| ty.kind() == Kind::Array);
                with(
                    with(of("array"), [("items", object(self.of_type(element)?))]),
                    len.into_iter().flat_map(length),
                )
            }
            Form::Map(key, value) => with(
                with(of("object"), self.of_key(key)),
                [("additionalProperties", object(self.of_type(value)?))],
            ),
            Form::Interface => {
                let listed: Vec<_> = self.codec.implementors(ty).collect();
                let named = listed
                    .iter()
                    .map(|(name, it)| Ok(exactly(vec![(name, self.of_type(it.ty())?)], &[name])));
                any_of(named.collect::<Outcome<_>>()?)
            }
            Form::Struct(body) if ty.kind() == Kind::Tuple => self.of_body(body, None)?,
            Form::Struct(_) | Form::Enum(_) => {
                vec![("$ref", Content::Text(format!("#/$defs/{}", self.define(ty)?)))]
            }
            Form::Unknown => {
                let matches_type = |leaf: &&(&str, &str, &str)| {
                    ty.pkg_path().split("::").next() == Some(leaf.0)
                        && ty.name().split('<').next() == Some(leaf.1)
                };
                let format = |name: &str| (!name.is_empty()).then(|| ("format", name.into()));
                TEXT_LEAVES
                    .iter()
                    .find(matches_type)
                    .map_or_else(Vec::new, |leaf| with(of("string"), format(leaf.2)))
            }
        })
    }

    /// Whether an enclosing type has its own `Deserialize`. That implementation may be able to load
    /// parts that reflection cannot build.
    fn is_inside_own_impl(&self) -> bool {
        self.definitions
            .iter()
            .any(|it| it.2.is_empty() && self.codec.describe(it.0).is_built_by_own_impl())
    }

    fn of_key(&self, key: &'static Type) -> Option<(&'static str, Content)> {
        let names = match self.codec.describe(key).form() {
            Form::Scalar if key.kind().is_uint() => ("pattern", "^[0-9]+$".into()),
            Form::Scalar if key.kind().is_int() => ("pattern", "^-?[0-9]+$".into()),
            Form::Scalar if key.kind() == Kind::Bool => ("enum", texts(["true", "false"])),
            Form::Enum(all) if all.is_streamed() && all.fallback().is_none() => {
                ("enum", texts(all.iter().flat_map(Alternative::names)))
            }
            _ => return None,
        };
        Some(("propertyNames", object(vec![names])))
    }

    /// Adds a struct or an enum to `$defs` unless it is already there, and returns its name.
    fn define(&mut self, ty: &'static Type) -> Outcome<String> {
        if let Some(known) = self.definitions.iter().find(|it| it.0 == ty) {
            return Ok(known.1.clone());
        }
        let text = format!("{ty}");
        let words = text
            .split(|it: char| !(it.is_ascii_alphanumeric() || it == '_' || it == ':'))
            .filter_map(|it| it.rsplit(':').next())
            .filter(|it| !it.is_empty());
        let (mut name, at) = (words.collect::<Vec<_>>().join("_"), self.definitions.len());
        if name.is_empty() || self.definitions.iter().any(|it| it.1 == name) {
            name = format!("{name}.{at}");
        }
        self.definitions.push((ty, name.clone(), Vec::new()));
        let outer = core::mem::take(&mut self.inlining);
        let schema = match self.codec.describe(ty).form() {
            Form::Struct(body) => self.of_body(body, None),
            Form::Enum(all) => self.of_enum(all, true),
            _ => unreachable!("only records are defined"),
        };
        (self.definitions[at].2, self.inlining) =
            (documented(with(vec![("title", name.as_str().into())], schema?), ty.doc()), outer);
        Ok(name)
    }

    fn of_property(&mut self, property: &Property) -> Outcome<Schema> {
        let schema =
            if property.has_loader { Ok(Vec::new()) } else { self.of_type(property.field.ty()) };
        let schema = schema.map_err(|it| it.at_name(property.name))?;
        let schema = if property.is_quoted { any_of(vec![schema, of("string")]) } else { schema };
        let schema = with(
            schema,
            property.is_secret.then_some(("writeOnly", Content::Atom(Atom::Bool(true)))),
        );
        Ok(documented(schema, property.field.doc()))
    }

    /// Makes the schema reject unknown keys, as `build` does, if `is_closed` is true and the codec
    /// does not allow such keys.
    fn closed(&self, schema: Schema, is_closed: bool) -> Schema {
        let has_parts = schema.iter().any(|it| it.0 == "allOf");
        let keyword = if has_parts { "unevaluatedProperties" } else { "additionalProperties" };
        let is_closed = is_closed && !schema.iter().any(|it| it.0 == keyword);
        with(
            schema,
            (is_closed && !self.codec.allow_unknown_keys)
                .then_some((keyword, Content::Atom(Atom::Bool(false)))),
        )
    }

    fn of_body(&mut self, body: &Body, tag: Option<(&str, Schema)>) -> Outcome<Schema> {
        match body.layout {
            Layout::Unit => Ok(of("null")),
            Layout::Newtype | Layout::Transparent => self.of_property(&body.properties[0]),
            Layout::Tuple => {
                let items = body
                    .properties
                    .iter()
                    .map(|it| self.of_property(it))
                    .collect::<Outcome<Vec<_>>>()?;
                Ok(with(
                    with(of("array"), length(items.len())),
                    (!items.is_empty()).then(|| ("prefixItems", list(items))),
                ))
            }
            Layout::Named => self
                .keys_of_body(body, tag)
                .map(|schema| self.closed(schema, !body.has_unknown_keys)),
        }
    }

    /// Returns the schema of an object with the keys of `body`, and with `tag`, the key that names
    /// the variant of an internally tagged enum. The schema does not reject unknown keys.
    fn keys_of_body(&mut self, body: &Body, tag: Option<(&str, Schema)>) -> Outcome<Schema> {
        let (mut required, mut parts) = (Vec::from_iter(tag.as_ref().map(|it| it.0)), Vec::new());
        let tolerated = body
            .unloaded
            .iter()
            .map(|it| it.written_name)
            .chain(body.tag)
            .filter(|key| body.is_tolerated(key));
        let mut properties: Vec<_> =
            tag.into_iter().chain(tolerated.map(|key| (key, Vec::new()))).collect();
        let mut rest = None;
        for property in &body.properties {
            if property.is_flattened || body.only().is_some() {
                match (
                    self.codec.describe(property.field.ty().pointee()).form(),
                    property.has_loader,
                ) {
                    (Form::Map(_, values), false) => rest = Some(object(self.of_type(values)?)),
                    (Form::Unknown, _) | (_, true) => rest = Some(object(Vec::new())),
                    _ => parts.push(self.keys_of_type(property.field.ty())?),
                }
                continue;
            }
            let (schema, names) = (self.of_property(property)?, || {
                [property.name].into_iter().chain(property.aliases().iter().copied())
            });
            properties.extend(names().map(|name| (name, schema.clone())));
            match (property.is_required(), property.aliases()) {
                (true, []) => required.push(property.name),
                (true, _) => parts.push(vec![(
                    "oneOf",
                    list(names().map(|name| vec![("required", texts([name]))]).collect()),
                )]),
                _ => {}
            }
        }
        let properties =
            Content::object(properties.into_iter().map(|(key, schema)| (key, object(schema))));
        let schema = with(of("object"), [("properties", properties)]);
        let schema = with(schema, (!required.is_empty()).then(|| ("required", texts(required))));
        let rest = rest.map(|rest| {
            (if parts.is_empty() { "additionalProperties" } else { "unevaluatedProperties" }, rest)
        });
        Ok(with(with(schema, (!parts.is_empty()).then(|| ("allOf", list(parts)))), rest))
    }

    /// Returns the schema of the keys that a flattened type adds to its parent.
    fn keys_of_type(&mut self, ty: &'static Type) -> Outcome<Schema> {
        if self.inlining.contains(&ty) {
            return Ok(Vec::new());
        }
        self.inlining.push(ty);
        let schema = match self.codec.describe(ty).form() {
            Form::Optional(inner) => {
                self.keys_of_type(inner).map(|it| any_of(vec![it, Vec::new()]))
            }
            Form::Transparent(inner) => self.keys_of_type(inner),
            Form::Struct(body) => self.keys_of_body(body, None),
            Form::Enum(all) => self.of_enum(all, false),
            _ => Ok(vec![("additionalProperties", object(Vec::new()))]),
        };
        self.inlining.pop();
        schema
    }

    /// Returns the schema of an enum. `is_closed` is false for a flattened enum, whose parent is
    /// responsible for rejecting unknown keys.
    fn of_enum(&mut self, all: &Alternatives, is_closed: bool) -> Outcome<Schema> {
        let mut schemas = Vec::new();
        for variant in all.iter().filter(|it| it.refusal.is_none()) {
            let (body, others) = (
                variant.body(),
                all.iter().filter(|it| !it.is_fallback).flat_map(Alternative::names),
            );
            let name = match variant.is_fallback {
                true => with(of("string"), [("not", object(vec![("enum", texts(others))]))]),
                false => vec![("enum", texts(variant.names()))],
            };
            let mut content =
                || if variant.is_whole { Ok(Vec::new()) } else { self.of_body(body, None) };
            let keyed = |properties, required: &[&str]| {
                let schema = exactly(properties, required);
                if is_closed {
                    schema
                } else {
                    schema.into_iter().filter(|it| it.0 != "additionalProperties").collect()
                }
            };
            let is_unit = body.layout == Layout::Unit;
            let schema = match variant.tagging() {
                Tagging::External => {
                    let content = content()?;
                    let mut spellings: Vec<_> = variant
                        .names()
                        .map(|key| keyed(vec![(key, content.clone())], &[key]))
                        .collect();
                    spellings.extend(is_unit.then_some(name));
                    if spellings.len() == 1 { spellings.remove(0) } else { any_of(spellings) }
                }
                Tagging::Adjacent(tag, key) => {
                    let is_optional = is_unit || body.only().is_some_and(|it| !it.is_required());
                    keyed(
                        vec![(tag, name), (key, content()?)],
                        &[tag, key][..2 - usize::from(is_optional)],
                    )
                }
                Tagging::Untagged if is_closed || variant.is_whole => content()?,
                Tagging::Untagged => self.keys_of_body(body, None)?,
                Tagging::Internal(tag) => {
                    let keys = self.keys_of_body(body, Some((tag, name)))?;
                    self.closed(
                        keys,
                        is_closed
                            && !(variant.is_fallback || variant.is_whole || body.has_unknown_keys),
                    )
                }
            };
            schemas.push(documented(schema, variant.variant().doc()));
        }
        Ok(any_of(schemas))
    }
}
