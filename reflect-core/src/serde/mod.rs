//! Serializes, deserializes and patches reflected values in any serde format.
//!
//! A [`Codec`] is a small, `Copy` set of options, such as whether unknown keys are an error. Its
//! methods do the work, and one codec serves every type and every format. Your types need only
//! `#[derive(Reflect)]`. In these docs, to *write* is to serialize, and to *load* is to
//! deserialize, either into a new value or into an existing one.
//!
//! # Which call to use
//!
//! | Task | Call |
//! |---|---|
//! | Serialize a value | [`Codec::serializable`] |
//! | Serialize one part of a value | [`Codec::serializable_at`] |
//! | Deserialize a new value | [`Codec::build`] |
//! | Do so for a type chosen at run time | [`Codec::build_with`] |
//! | Update a value from partial input | [`Codec::merge`] |
//! | Apply a JSON Patch (RFC 6902) | [`Codec::json_patch`] |
//! | Apply a JSON Merge Patch (RFC 7396) | [`Codec::merge_patch`] |
//! | Compute a patch | [`Codec::json_patch_between`], [`Codec::merge_patch_between`] |
//! | List a type's keys and their defaults | [`Codec::describe`], [`Codec::default_value`] |
//! | Generate a JSON Schema | [`Codec::json_schema`] |
//!
//! The default options need no codec: [`Value`] implements `Serialize`, [`from_deserializer`]
//! builds a value, and [`ValueMut`] implements `DeserializeSeed` by merging.
//!
//! # Example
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
//! let mut json = serde_json::Deserializer::from_str(r#"{"port": 8080}"#);
//! Codec::new().merge(value_of_mut(&mut server), &mut json)?;
//! json.end()?; // fails if any text follows the value
//! assert_eq!(serde_json::to_string(&value_of(&server))?, r#"{"hostName":"a","port":8080}"#);
//!
//! let refused = Codec::new().merge(value_of_mut(&mut server), serde_json::json!({"port": 70000}));
//! assert_eq!(refused.unwrap_err().to_string(), "port: 70000 does not fit u16");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How a type is serialized
//!
//! If a type implements `Serialize` or `Deserialize`, the codec calls that implementation to write
//! or to build it. Any other type is serialized by reflection, in the form that serde's derive
//! would use. These rules then apply, as in Go:
//!
//! - Only *exported* fields, which are `pub` or marked `#[reflect(export)]`, are written or loaded.
//! - The tag `#[reflect(tag(json = "name,omitempty"))]` sets a field's key and options, in every
//!   format. The tag `"-"` skips the field.
//! - A field marked `#[reflect(embed)]` is flattened into its parent.
//!
//! A *secret*, such as a field marked `#[reflect(redact)]`, is loaded but not written, unless you
//! call [`Codec::reveal_secrets`]. This holds only for output that goes through a codec or a
//! [`Value`]. Calling the type's own `Serialize` directly still writes the secret.
//!
//! [`Description`] explains which types a merge can update in part. `docs/serde.md` in the
//! repository has the full rules.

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

/// The limit on how deeply structs, enums and containers may nest. For JSON the limit is 127,
/// because serde_json cannot read deeper input.
pub const MAX_DEPTH: usize = 128;

/// A set of options for serializing and deserializing, with the methods that use them.
///
/// Start with [`Codec::new`], and chain methods such as
/// [`allow_unknown_keys`](Self::allow_unknown_keys) to change the options. The [module
/// documentation](crate::serde) says which method does which task.
///
/// The type parameter exists only so that a codec can borrow a [`Registry`].
#[derive(Clone, Copy, Debug)]
pub struct Codec<R = Option<&'static Registry>> {
    dialect: Dialect,
    allow_unknown_keys: bool,
    reveals_secrets: bool,
    names_fields: Option<bool>,
    wait: Duration,
    registry: R,
}

/// A codec whose registry, if it has one, is borrowed for `'r`.
type Choices<'r> = Codec<Option<&'r Registry>>;

impl Default for Codec {
    fn default() -> Codec {
        Codec::new()
    }
}

impl Codec {
    /// Creates a codec with the default options. It reads `json` tags, rejects unknown keys, does
    /// not write secrets, and fails at once if a lock is held.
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
    /// Takes names and options from the tags with this key, instead of from `json` tags. For
    /// example, `tag("toml")` reads `#[reflect(tag(toml = "name"))]`.
    pub const fn tag(self, key: &'static str) -> Self {
        Codec { dialect: Dialect { tag: key, ..self.dialect }, ..self }
    }

    /// Ignores input keys that match no field. By default, such a key is an error.
    pub const fn allow_unknown_keys(self) -> Self {
        Codec { allow_unknown_keys: true, ..self }
    }

    /// Serializes and deserializes every type that derives `Reflect` by reflection, ignoring its
    /// own serde implementations and its `#[serde(..)]` attributes.
    ///
    /// If the codec has no registry, it also writes a `dyn` value without the name of its type.
    pub const fn by_tables(self) -> Self {
        Codec { dialect: Dialect { by_tables: true, ..self.dialect }, ..self }
    }

    /// Writes `redact` fields too, for example to save a file that must load back unchanged. A JSON
    /// Patch can then read those fields as well. Error messages still never quote a secret.
    pub const fn reveal_secrets(self) -> Self {
        Codec { reveals_secrets: true, ..self }
    }

    /// Tells the codec whether the format writes field names, which serde's API does not reveal. A
    /// field can be omitted from the output only if the format does.
    ///
    /// By default, the codec assumes that `ciborium` and all human-readable formats except CSV
    /// write names, and that other formats do not. Pass `true` for a serializer such as
    /// `rmp_serde::to_vec_named`.
    pub const fn field_names(self, are_written: bool) -> Self {
        Codec { names_fields: Some(are_written), ..self }
    }

    /// Waits for locks that other threads hold, for at most `limit` in total per call. By default,
    /// a held lock is an error.
    ///
    /// To prevent deadlock, only one waiting edit in the process holds locks at a time. So a slow
    /// edit delays the other edits that wait.
    #[cfg(feature = "std")]
    pub const fn wait(self, limit: Duration) -> Self {
        Codec { wait: limit, ..self }
    }

    /// Sets the registry that maps type names to types, which the codec needs to build a `dyn`
    /// value. Only the types in this registry can be built that way.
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

    /// Returns the serialized form of a type under this codec's options: its keys, its variants,
    /// and which of its parts can only be loaded as a whole.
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

    /// Returns the value that a field gets when the input omits its key. `owner` is the builder for
    /// the struct that contains the field.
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
    ///
    /// # Errors
    ///
    /// Fails if `owner` is not a struct whose keys are known, if the key is unknown or required, or
    /// if the default value cannot be built or copied.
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

    /// Generates a JSON Schema (draft 2020-12) for the documents that [`build`](Self::build)
    /// accepts for a type.
    ///
    /// ```
    /// let schema = reflect_core::serde::Codec::new().json_schema(reflect_core::type_of::<Vec<u8>>())?;
    /// assert_eq!(serde_json::to_value(schema)?["items"]["maximum"], 255);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if this codec cannot build the type or one of its parts.
    pub fn json_schema(self, ty: &'static Type) -> Result<impl Serialize + use<>, LoadError> {
        schema::generate(self, ty).map_err(|failure| failure.finish(ty, Default::default()))
    }

    /// Wraps `value` in a type that implements `Serialize` with this codec's options. Pass the
    /// result to a function such as `serde_json::to_string`.
    ///
    /// Problems are reported by the serializer, in its own error type. Serializing fails if:
    ///
    /// - `value` was reached through an unexported field, or is itself a secret;
    /// - a part cannot be serialized, or would load back as something else, such as NaN in JSON;
    /// - a secret inside the value cannot be omitted from the output;
    /// - a lock in the value is held, or the value nests more deeply than [`MAX_DEPTH`] allows.
    pub fn serializable<'v>(self, value: Value<'v>) -> impl Serialize + use<'r, 'v> {
        write::Root(self, value)
    }

    /// Serializes only the part of `value` at a JSON Pointer (RFC 6901), such as `/servers/0`. The
    /// result is a buffered copy of that part's data.
    ///
    /// ```
    /// let part = reflect_core::serde::Codec::new().serializable_at(reflect_core::value_of(&[[1, 2], [3, 4]]), "/1")?;
    /// assert_eq!(serde_json::to_string(&part)?, "[3,4]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the pointer is malformed or matches nothing, or if it leads into a secret or an
    /// unordered set. It also fails if the part [cannot be serialized](Self::serializable) as JSON.
    pub fn serializable_at(
        self,
        value: Value<'_>,
        pointer: &str,
    ) -> Result<impl Serialize + use<>, LoadError> {
        self.read(value, |writer| patch::read_at(writer, value, pointer))
    }

    /// Computes the JSON Patch (RFC 6902) that turns the serialized form of `old` into that of
    /// `new`.
    ///
    /// ```
    /// use reflect_core::{serde::Codec, value_of};
    ///
    /// let patch = Codec::new().json_patch_between(value_of(&vec![1, 2]), value_of(&vec![1, 2, 3]))?;
    /// assert_eq!(serde_json::to_string(&patch)?, r#"[{"op":"add","path":"/2","value":3}]"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the values [cannot be serialized](Self::serializable) as JSON.
    pub fn json_patch_between(
        self,
        old: Value<'_>,
        new: Value<'_>,
    ) -> Result<impl Serialize + use<>, LoadError> {
        self.read(new, |writer| {
            self.check_writable(old)?;
            Ok(patch::json_patch_between(&writer.marked(old)?, &writer.marked(new)?))
        })
    }

    /// Computes the JSON Merge Patch (RFC 7396) that turns the serialized form of `old` into that
    /// of `new`.
    ///
    /// # Errors
    ///
    /// Fails if the values [cannot be serialized](Self::serializable) as JSON.
    ///
    /// In a merge patch, `null` means that the key is removed. So this also fails if a key's value
    /// becomes `null`, unless omitting the key loads the same value, as it does for an `Option`
    /// field whose default is `None`.
    pub fn merge_patch_between(
        self,
        old: Value<'_>,
        new: Value<'_>,
    ) -> Result<impl Serialize + use<>, LoadError> {
        self.read(new, |writer| {
            self.check_writable(old)?;
            patch::merge_patch_between(writer, old, new)
        })
    }

    /// Checks that `root` may be serialized, and runs `read` with a writer that follows JSON's
    /// rules.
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

    /// Runs `change` on `target` as one edit, which is rolled back if it fails.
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

    /// Deserializes into an existing value, keeping the parts that the input omits.
    ///
    /// Structs, maps, the content of a `Some` and the active variant of an enum are merged
    /// recursively. Lists, sets and leaves (values without reflected parts) are replaced, but a leaf
    /// that is written as a map, such as `Duration`, keeps the keys that the input omits. A shared
    /// cell or lock is written in place, so its other owners see the change.
    ///
    /// # Errors
    ///
    /// Fails on invalid input as [`build`](Self::build) does, except that keys may be omitted from
    /// the parts that are merged. It also fails if the input would change a private or `readonly`
    /// field, if `target` cannot be modified, or if a lock in it is held. After an error, `target`
    /// is unchanged.
    pub fn merge<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        self.change(target, from, |loader, editor, input| loader.merge(editor, Mode::Merge, input))
    }

    /// Applies a JSON Patch (RFC 6902), which is a list of operations such as `add` and `remove`.
    /// Its paths use the serialized names of fields.
    ///
    /// A patch cannot reach a private field, and can only replace or remove a `redact` field.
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
    ///
    /// # Errors
    ///
    /// Fails if the patch is malformed, a path cannot be followed, a `test` operation fails, or the
    /// `copy` operations would create more than about a million values. It also fails for the same
    /// reasons as [`merge`](Self::merge). After an error, `target` is unchanged.
    pub fn json_patch<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        self.change(target, from, patch::apply)
    }

    /// Applies a JSON Merge Patch (RFC 7396).
    ///
    /// This differs from [`merge`](Self::merge) in the meaning of `null`, which here removes an
    /// entry from a map, or resets a field to [the value it gets when its key is
    /// omitted](Self::default_value).
    ///
    /// # Errors
    ///
    /// Fails for the same reasons as [`merge`](Self::merge), or if `null` is given for a required
    /// field. After an error, `target` is unchanged.
    pub fn merge_patch<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        self.change(target, from, |loader, editor, input| {
            loader.merge(editor, Mode::MergePatch, input)
        })
    }

    /// Deserializes a new `T`.
    ///
    /// If `T` implements `Deserialize`, that implementation is called. Otherwise `T` is built by
    /// reflection, and a field that the input omits is taken from its struct's `Default`. If the
    /// struct has no `Default`, the field must be an `Option` or be tagged `omitempty`, `omitzero`
    /// or `-`.
    ///
    /// # Errors
    ///
    /// Fails if the input is malformed, has an unknown key, lacks a required key, nests too deeply,
    /// or contains a value that does not fit its type. It also fails if a part of `T` cannot be
    /// built, such as a reference, or a `dyn` value whose type is not in the
    /// [registry](Self::registry).
    pub fn build<'de, T: Reflect + 'static, D: Deserializer<'de>>(
        self,
        from: D,
    ) -> Result<T, LoadError> {
        Ok(self.build_with(Builder::of::<T>(), from)?.take()?)
    }

    /// Deserializes a new value of a type that is known only at run time.
    ///
    /// # Errors
    ///
    /// Fails for the same reasons as [`build`](Self::build).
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

    /// Returns the name to write for a `dyn` value of this type, or `None` if the type could not be
    /// loaded by name.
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

    /// Returns the registered types that this `dyn` pointer can hold, with their names.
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

/// Deserializes a new `T` with the default options.
///
/// # Errors
///
/// Fails for the same reasons as [`Codec::build`].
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

/// Merges the input into the value, as [`Codec::merge`] does with the default options.
impl<'de> DeserializeSeed<'de> for ValueMut<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        Codec::new().merge(self, from).map_err(serde::de::Error::custom)
    }
}
