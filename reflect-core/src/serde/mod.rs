//! Any serde format, by reflection: [`Value`] is `Serialize`, and [`ValueMut`] is a `DeserializeSeed`.
//!
//! A type that has its own `Serialize` or `Deserialize` is written and built by it. Any other goes by
//! its table, in the data model of serde's derive. There, as in Go, only exported fields are written or
//! loaded, `embed` flattens, and a tag gives the name and the options. A `redact` field is loaded and
//! never written. `docs/serde.md` has the details.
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

mod author;
mod cache;
mod complete;
mod content;
mod format;
mod hidden;
mod identifier;
mod load;
mod load_content;
mod load_interface;
mod load_leaf;
mod load_list;
mod load_map;
mod load_record;
mod load_variant;
mod load_whole;
mod loss;
mod patches;
mod plan;
mod prune;
mod slot;
mod trail;
mod write;
mod write_record;

use alloc::string::{String, ToString};
use core::fmt;

use format::Format;
use load::{Existing, Loader};
use patches::Standard;
use serde::de::{DeserializeSeed, Deserializer};
use serde::{Serialize, Serializer};

use crate::patch::{Patience, Transaction, Way};
use crate::table::serde_attributes as attributes;
use crate::{Builder, Owned, Patch, Reflect, Registry, Value, ValueMut};

/// How deeply structs, enums and containers may nest. In JSON it is one fewer, which is all that
/// serde_json loads.
pub const MAX_DEPTH: usize = 128;

/// The choices that writing and loading leave open.
///
/// Its parameter only lets it borrow a [`Registry`].
#[derive(Clone, Copy, Debug)]
pub struct Codec<R = Option<&'static Registry>> {
    tag: &'static str,
    allow_unknown_keys: bool,
    by_tables: bool,
    names_fields: Option<bool>,
    patience: Patience,
    registry: R,
}

type Choices<'r> = Codec<Option<&'r Registry>>;

/// Why a load failed, and where.
#[derive(Clone)]
pub struct LoadError {
    path: String,
    cause: String,
    line: Option<usize>,
}

impl Default for Codec {
    fn default() -> Codec {
        Codec::new()
    }
}

impl Codec {
    /// Reads `json` tags, refuses unknown keys, and waits for no lock.
    pub const fn new() -> Codec {
        let patience = Patience::NONE;
        Codec {
            tag: "json",
            allow_unknown_keys: false,
            by_tables: false,
            names_fields: None,
            patience,
            registry: None,
        }
    }
}

impl<'r> Codec<Option<&'r Registry>> {
    /// Reads the tags with this key in place of `json`.
    pub const fn tag(self, key: &'static str) -> Self {
        Codec { tag: key, ..self }
    }

    /// Ignores keys that name no field.
    pub const fn allow_unknown_keys(self) -> Self {
        Codec { allow_unknown_keys: true, ..self }
    }

    /// Passes over each derived type's own serde impls and `#[serde(..)]`. Without a registry, it also
    /// writes a `dyn` value without the name of its type.
    pub const fn by_tables(self) -> Self {
        Codec { by_tables: true, ..self }
    }

    /// Says whether the format writes the names of fields, which serde does not tell. Only then can a
    /// field be left out. By default a format for people does, CSV aside, and a binary one does not.
    pub const fn field_names(self, are_written: bool) -> Self {
        Codec { names_fields: Some(are_written), ..self }
    }

    /// Waits for locks that other threads hold, for no longer than this in one call.
    #[cfg(feature = "std")]
    pub const fn wait(self, limit: core::time::Duration) -> Self {
        Codec { patience: Patience::up_to(limit), ..self }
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

    /// The same choices, with the time for waiting counted from now.
    fn started(self) -> Self {
        Codec { patience: self.patience.started(), ..self }
    }

    /// `value`, to be written with these choices.
    pub fn serializable<'v>(self, value: Value<'v>) -> impl Serialize + use<'r, 'v> {
        write::Root::new(self, value, write::Mode::Public)
    }

    /// `patch` as a JSON Patch, for the JSON that these choices write. Writing it fails if it changes a
    /// `redact` field, or a part of something that only its author's code can write.
    pub fn serializable_patch<'p>(self, patch: &'p Patch) -> impl Serialize + use<'r, 'p> {
        patches::Export { codec: self, patch }
    }

    fn loader<'de, D: Deserializer<'de>>(self, builder: Builder, from: &D) -> Loader<'r> {
        Loader::new(
            self.started(),
            builder.ty(),
            Format::of::<D::Error>(&self, from.is_human_readable()),
        )
    }

    /// Loads into an existing value. Structs, maps, `Some` and the active variant merge, keeping
    /// what the input leaves out; lists, sets and leaves are replaced. A shared cell or lock is written
    /// in place. On failure nothing changes.
    pub fn merge<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        let builder = builder_to_set(&target)?;
        let mut loader = self.loader(builder, &from);
        loader.run(
            builder,
            Some(Existing { value: target.as_value(), way: Way::ROOT }),
            |load| load.deserialize(from),
        )?;
        Ok(Transaction::new(&"merge", target.0, loader.codec.patience)?
            .commit(&loader.ways, loader.edits)?)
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
        patches::apply(self, Standard::JsonPatch, target, from)
    }

    /// Applies a JSON Merge Patch (RFC 7396) whole, or not at all. Unlike in [`merge`](Self::merge),
    /// `null` removes a map's entry, and gives a field what a load without its key would.
    pub fn merge_patch<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        patches::apply(self, Standard::MergePatch, target, from)
    }

    /// Builds a new `T`. A field that the input leaves out comes from its struct's `Default`.
    /// Without one, it must be an `Option` or be tagged `omitempty`, `omitzero` or `-`.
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
        self.loader(builder, &from).run(builder, None, |root| {
            root.build(builder, root.trail, |load| load.deserialize(from))
        })
    }
}

fn builder_to_set(target: &ValueMut<'_>) -> Result<Builder, crate::Error> {
    target.0.site().deny(&"merge", crate::table::marks::UNSETTABLE)?;
    target.as_value().builder()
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

/// As a JSON Patch; see [`Codec::serializable_patch`].
impl Serialize for Patch {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Codec::new().serializable_patch(self).serialize(to)
    }
}

/// Merges as [`Codec::merge`] does.
impl<'de> DeserializeSeed<'de> for ValueMut<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        Codec::new().merge(self, from).map_err(serde::de::Error::custom)
    }
}

impl LoadError {
    fn at(path: &str, cause: &str) -> LoadError {
        LoadError { path: trail::tidy(path), cause: trail::tidy(cause), line: None }
    }

    /// Where in the input, such as `servers[2].port`. It is empty at the top.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The line of the input, counted from one, if the format's own error names it.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What was wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl From<crate::Error> for LoadError {
    fn from(error: crate::Error) -> LoadError {
        LoadError::at("", &error.to_string())
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.path, if self.path.is_empty() { "" } else { ": " }, self.cause)
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for LoadError {}
