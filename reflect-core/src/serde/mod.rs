//! Any serde format, by reflection: [`Value`] is `Serialize`, and [`ValueMut`] is a `DeserializeSeed`.
//!
//! A type that has its own `Serialize` or `Deserialize` is written and built by it. Any other goes by
//! its [`Description`], in the data model of serde's derive. There, as in Go, only exported fields are
//! written or loaded, `embed` flattens, and a tag gives the name and the options. A `redact` field is
//! loaded and not written. `docs/serde.md` has the rules.
//!
//! ```
//! use reflect_core::{Reflect, serde::Codec, value_of, value_of_mut};
//!
//! #[derive(Reflect)]
//! struct Server {
//!     #[reflect(tag(json = "hostName"))]
//!     pub host: String,
//!     pub port: u16,
//! }
//!
//! let mut server = Server { host: "a".into(), port: 80 };
//! let json = |text| serde_json::Deserializer::from_str(text);
//! Codec::new().merge(value_of_mut(&mut server), &mut json(r#"{"port": 8080}"#))?;
//! assert_eq!(serde_json::to_string(&value_of(&server))?, r#"{"hostName":"a","port":8080}"#);
//!
//! let refused = Codec::new().merge(value_of_mut(&mut server), &mut json(r#"{"port": 70000}"#));
//! assert_eq!(refused.unwrap_err().to_string(), "port: 70000 does not fit u16");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod content;
mod error;
mod format;
mod load;
mod patch;
mod schema;
mod wire;
mod write;

use alloc::string::String;
use core::time::Duration;

pub use error::LoadError;
use format::Format;
use load::{Loader, Mode};
use serde::de::{DeserializeSeed, Deserializer};
use serde::{Serialize, Serializer};
use wire::Dialect;
pub use wire::{Alternative, Alternatives, Body, Description, Form, Layout, Property, Tagging};

use crate::edit::{Editor, edit};
use crate::erased::{FromFormat, Input, Outcome};
use crate::table::marks;
use crate::{Any, Builder, Owned, Reflect, Registry, Type, Value, ValueMut};

/// How deeply structs, enums and containers may nest. In JSON it is one fewer, which is all that
/// serde_json loads.
pub const MAX_DEPTH: usize = 128;

/// The choices that writing and loading leave open.
///
/// Its parameter only lets it borrow a [`Registry`].
#[derive(Clone, Copy, Debug)]
pub struct Codec<R = Option<&'static Registry>> {
    dialect: Dialect,
    allow_unknown_keys: bool,
    reveals_secrets: bool,
    names_fields: Option<bool>,
    wait: Duration,
    registry: R,
}

type Choices<'r> = Codec<Option<&'r Registry>>;

impl Default for Codec {
    fn default() -> Codec {
        Codec::new()
    }
}

impl Codec {
    /// Reads `json` tags, refuses unknown keys, writes no secret, and waits for no lock.
    pub const fn new() -> Codec {
        Codec {
            dialect: Dialect { tag: "json", by_tables: false },
            allow_unknown_keys: false,
            reveals_secrets: false,
            names_fields: None,
            wait: Duration::ZERO,
            registry: None,
        }
    }
}

impl<'r> Codec<Option<&'r Registry>> {
    /// Reads the tags with this key in place of `json`.
    pub const fn tag(self, key: &'static str) -> Self {
        Codec { dialect: Dialect { tag: key, ..self.dialect }, ..self }
    }

    /// Ignores keys that name no field.
    pub const fn allow_unknown_keys(self) -> Self {
        Codec { allow_unknown_keys: true, ..self }
    }

    /// Passes over each derived type's own serde impls and `#[serde(..)]`. Without a registry, it also
    /// writes a `dyn` value without the name of its type.
    pub const fn by_tables(self) -> Self {
        Codec { dialect: Dialect { by_tables: true, ..self.dialect }, ..self }
    }

    /// Writes `redact` fields too, so that their owner can save a file that loads back. A JSON Patch can
    /// then read them. Errors still never quote one.
    pub const fn reveal_secrets(self) -> Self {
        Codec { reveals_secrets: true, ..self }
    }

    /// Says whether the format writes the names of fields, which serde does not tell. Only then can a
    /// field be left out. By default a human-readable format does, CSV aside, and a binary one does not.
    pub const fn field_names(self, are_written: bool) -> Self {
        Codec { names_fields: Some(are_written), ..self }
    }

    /// Waits for locks that other threads hold, for no longer than this in one call.
    #[cfg(feature = "std")]
    pub const fn wait(self, limit: Duration) -> Self {
        Codec { wait: limit, ..self }
    }

    /// Builds `dyn` values of the types in this registry, and of no others.
    ///
    /// ```
    /// use reflect_core::{Any, Registry, serde::Codec, value_of};
    ///
    /// let mut registry = Registry::new();
    /// registry.add::<u8>()?;
    /// let codec = Codec::new().registry(&registry);
    /// let json = serde_json::to_value(codec.serializable(value_of(&[Box::new(7u8) as Box<dyn Any>])))?;
    /// assert_eq!(json.to_string(), r#"[{"u8":7}]"#);
    /// assert_eq!(value_of(&codec.build::<Vec<Box<dyn Any>>, _>(json)?[0]).elem()?.uint()?, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub const fn registry(self, registry: &'r Registry) -> Self {
        Codec { registry: Some(registry), ..self }
    }

    /// How this codec sees a type: its keys, its variants, and which parts are loaded only as a whole.
    ///
    /// ```
    /// use reflect_core::{Reflect, serde::{Codec, Form}, type_of};
    ///
    /// #[derive(Reflect, serde::Deserialize)]
    /// #[serde(rename_all = "camelCase")]
    /// struct User { pub user_id: u32, pub email: Option<String> }
    ///
    /// let Form::Struct(body) = Codec::new().describe(type_of::<User>()).form() else { panic!() };
    /// let keys: Vec<_> = body.properties().iter().map(|it| (it.name(), it.is_required())).collect();
    /// assert_eq!(keys, [("userId", true), ("email", false)]);
    /// ```
    #[inline]
    pub fn describe(self, ty: &'static Type) -> &'static Description {
        self.dialect.describe(ty)
    }

    /// The value that a struct's field gets if the input leaves out its key. It is an error if the key is
    /// required.
    ///
    /// ```
    /// use reflect_core::{Builder, Reflect, serde::Codec};
    ///
    /// #[derive(Reflect, serde::Deserialize)]
    /// struct Server { pub host: String, #[serde(default = "http")] pub port: u16 }
    /// fn http() -> u16 { 80 }
    ///
    /// let default = |key| Codec::new().default_value(Builder::of::<Server>(), key);
    /// assert_eq!(default("port")?.take::<u16>()?, 80);
    /// assert_eq!(default("host").unwrap_err().cause(), "the key `host` is missing");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn default_value(self, owner: Builder, key: &str) -> Result<Owned<'static>, LoadError> {
        let loader = &mut Loader::new(self, owner, Format::json());
        let outcome = match self.describe(owner.ty()).form() {
            Form::Struct(body) => match body.names.find(key) {
                Some(number) => loader.value_without_key(owner, body, &body.properties[number]),
                None => Err(load::unknown_key(body, key)),
            },
            _ => Err(crate::erased::Failure::ours(format_args!(
                "`{}` is not a struct whose keys are known",
                owner.ty()
            ))),
        };
        outcome.map_err(|failure| loader.finish(failure))
    }

    /// A JSON Schema (draft 2020-12) of the documents that [`build`](Self::build) accepts for a type.
    /// It is an error if the type cannot be built.
    ///
    /// ```
    /// let schema = reflect_core::serde::Codec::new().json_schema(reflect_core::type_of::<Vec<u8>>())?;
    /// assert_eq!(serde_json::to_value(schema)?["items"]["maximum"], 255);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn json_schema(self, ty: &'static Type) -> Result<impl Serialize + use<>, LoadError> {
        schema::generate(self, ty).map_err(|failure| failure.finish(ty, Default::default()))
    }

    /// `value`, to be written with these choices.
    pub fn serializable<'v>(self, value: Value<'v>) -> impl Serialize + use<'r, 'v> {
        write::Root(self, value)
    }

    /// What would be written at a JSON Pointer (RFC 6901), such as `/servers/0`.
    ///
    /// ```
    /// let part = reflect_core::serde::Codec::new().serializable_at(reflect_core::value_of(&[[1, 2], [3, 4]]), "/1")?;
    /// assert_eq!(serde_json::to_string(&part)?, "[3,4]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn serializable_at(
        self,
        value: Value<'_>,
        pointer: &str,
    ) -> Result<impl Serialize + use<>, LoadError> {
        self.read(value, |writer| patch::read_at(writer, value, pointer))
    }

    /// The JSON Patch that turns what is written for `old` into what is written for `new`.
    ///
    /// ```
    /// use reflect_core::{serde::Codec, value_of};
    ///
    /// let patch = Codec::new().json_patch_between(value_of(&vec![1, 2]), value_of(&vec![1, 2, 3]))?;
    /// assert_eq!(serde_json::to_string(&patch)?, r#"[{"op":"add","path":"/2","value":3}]"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn json_patch_between(
        self,
        old: Value<'_>,
        new: Value<'_>,
    ) -> Result<impl Serialize + use<>, LoadError> {
        self.read(new, |writer| {
            Ok(patch::json_patch_between(&writer.marked(old)?, &writer.marked(new)?))
        })
    }

    /// The same as a JSON Merge Patch. There `null` removes a key, so a key that becomes `null` is
    /// removed. That is an error unless a load of the result gives the same value, as for an `Option` field.
    pub fn merge_patch_between(
        self,
        old: Value<'_>,
        new: Value<'_>,
    ) -> Result<impl Serialize + use<>, LoadError> {
        self.read(new, |writer| patch::merge_patch_between(writer, old, new))
    }

    fn read<T>(
        self,
        root: Value<'_>,
        read: impl FnOnce(&write::Writer<'_>) -> Outcome<T>,
    ) -> Result<T, LoadError> {
        let outcome = self
            .check_writable(root)
            .and_then(|()| read(&write::Writer::new(self, Format::json(), None)));
        outcome
            .map_err(|failure| failure.finish(root.ty(), self.describe(root.ty()).inside().secrets))
    }

    fn change<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
        change: fn(&mut Loader<'r>, &mut Editor<'_>, &mut dyn Input<'_>) -> Outcome,
    ) -> Result<(), LoadError> {
        target.0.site().deny(&"merge", marks::PRIVATE | marks::FROZEN)?;
        let (builder, watch) = (target.as_value().builder()?, &mut ());
        let loader = &mut Loader::new(
            self,
            builder,
            Format::of::<D::Error>(self.names_fields, from.is_human_readable()),
        );
        let input = &mut FromFormat::new(from, watch);
        let outcome = edit(&"merge", target.0, self.wait, |editor| change(loader, editor, input));
        outcome.map_err(|failure| loader.finish(failure))
    }

    /// Loads into an existing value. Structs, maps, `Some` and the active variant merge, keeping
    /// what the input leaves out; lists, sets and leaves are replaced. A shared cell or lock is written
    /// in place. On failure nothing changes.
    pub fn merge<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        self.change(target, from, |loader, editor, input| loader.merge(editor, Mode::Merge, input))
    }

    /// Applies a JSON Patch (RFC 6902) whole, or not at all. Its pointers use the names that are written.
    ///
    /// A private field cannot be reached, and a `redact` one can only be replaced or removed.
    ///
    /// ```
    /// use reflect_core::{serde::Codec, value_of_mut};
    ///
    /// let mut ports = vec![80u16, 8080];
    /// let patch = serde_json::json!([{"op": "test", "path": "/1", "value": 8080}, {"op": "remove", "path": "/1"}]);
    /// Codec::new().json_patch(value_of_mut(&mut ports), patch)?;
    /// assert_eq!(ports, [80]);
    /// # Ok::<(), reflect_core::serde::LoadError>(())
    /// ```
    pub fn json_patch<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        self.change(target, from, patch::apply)
    }

    /// Applies a JSON Merge Patch (RFC 7396) whole, or not at all. Unlike in [`merge`](Self::merge),
    /// `null` removes a map's entry, and gives a field what a load without its key would.
    pub fn merge_patch<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        self.change(target, from, |loader, editor, input| {
            loader.merge(editor, Mode::MergePatch, input)
        })
    }

    /// Builds a new `T`, by its own `Deserialize` if it has one. Otherwise a field that the input leaves
    /// out comes from its struct's `Default`, or must be an `Option` or be tagged `omitempty`, `omitzero` or `-`.
    pub fn build<'de, T: Reflect + 'static, D: Deserializer<'de>>(
        self,
        from: D,
    ) -> Result<T, LoadError> {
        Ok(self.build_with(Builder::of::<T>(), from)?.take()?)
    }

    /// The same, for a type that is known only at run time.
    pub fn build_with<'de, D: Deserializer<'de>>(
        self,
        builder: Builder,
        from: D,
    ) -> Result<Owned<'static>, LoadError> {
        let loader = &mut Loader::new(
            self,
            builder,
            Format::of::<D::Error>(self.names_fields, from.is_human_readable()),
        );
        let outcome = match self.describe(builder.ty()).builder() {
            wire::Method::Own => loader.build_by_own_impl(builder, from),
            _ => loader.build(builder, &mut FromFormat::new(from, &mut ())),
        };
        outcome.map_err(|failure| loader.finish(failure))
    }

    /// The name that a type is written under, if a load could find it by one.
    fn name_of(&self, ty: &'static Type) -> Option<&'r str> {
        self.registry.map_or(ty.listed_name(), |registry| registry.name_of(ty))
    }

    /// Whether the value behind this `dyn` pointer is written under its type's name.
    fn names_type_of(&self, pointer: &'static Type) -> bool {
        let is_handle = pointer.pkg_path() == "reflect_core";
        let is_any =
            || pointer.elem().is_ok_and(|elem| elem.pkg_path() == <dyn Any>::TYPE.pkg_path());
        !is_handle && (self.registry.is_some() || !(self.dialect.by_tables || is_any()))
    }

    /// The registry's types that this `dyn` pointer can hold, with their names.
    fn implementors(&self, pointer: &'static Type) -> impl Iterator<Item = (String, Builder)> {
        let interface = pointer.elem().unwrap_or(pointer);
        let fits = move |(_, it): &(&str, Builder)| {
            interface.is::<dyn Any>() || it.ty().implements(interface)
        };
        self.registry
            .into_iter()
            .flat_map(Registry::iter)
            .filter(fits)
            .map(|(name, it)| (name.into(), it))
    }
}

/// Builds a new `T` from any format; see [`Codec::build`].
pub fn from_deserializer<'de, T: Reflect + 'static, D: Deserializer<'de>>(
    from: D,
) -> Result<T, LoadError> {
    Codec::new().build(from)
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Codec::new().serializable(*self).serialize(to)
    }
}

/// Merges as [`Codec::merge`] does.
impl<'de> DeserializeSeed<'de> for ValueMut<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        Codec::new().merge(self, from).map_err(serde::de::Error::custom)
    }
}
