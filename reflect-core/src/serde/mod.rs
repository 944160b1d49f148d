//! Any serde format, by reflection: [`Value`] is `Serialize`, and [`ValueMut`] is a `DeserializeSeed`.
//!
//! The data model is that of serde's derive. As in Go, only exported fields are written or loaded,
//! `embed` flattens, and a tag gives the name, `omitempty` and `-`. A `redact` field is loaded and
//! never written.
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

mod complete;
mod edits;
mod load;
mod load_leaf;
mod load_record;
mod plan;
mod trail;
mod write;

use alloc::string::String;
use core::fmt;

use serde::de::{DeserializeSeed, Deserializer};
use serde::{Serialize, Serializer};

use crate::{Builder, Reflect, Value, ValueMut};

/// How deeply structs, enums and containers may nest. serde_json's own limit is the same.
pub const MAX_DEPTH: usize = 128;

/// The choices that writing and loading leave open.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    tag: &'static str,
    allow_unknown_keys: bool,
}

/// Why a load failed, and where.
#[derive(Clone)]
pub struct LoadError {
    path: String,
    cause: String,
}

impl Default for Codec {
    fn default() -> Codec {
        Codec::new()
    }
}

impl Codec {
    /// Reads `json` tags, and refuses unknown keys.
    pub const fn new() -> Codec {
        Codec { tag: "json", allow_unknown_keys: false }
    }

    /// Reads the tags with this key in place of `json`.
    pub const fn tag(self, key: &'static str) -> Codec {
        Codec { tag: key, ..self }
    }

    /// Ignores keys that name no field.
    pub const fn allow_unknown_keys(self) -> Codec {
        Codec { allow_unknown_keys: true, ..self }
    }

    /// `value`, to be written with these choices.
    pub fn serializable(self, value: Value<'_>) -> impl Serialize {
        write::Root { codec: self, value }
    }

    /// Loads into an existing value. Structs, maps, `Some` and the active variant merge, keeping
    /// what the input leaves out; lists, sets and leaves are replaced. On failure nothing changes.
    pub fn merge<'de, D: Deserializer<'de>>(
        self,
        target: ValueMut<'_>,
        from: D,
    ) -> Result<(), LoadError> {
        let mut loader = load::Loader::new(self);
        target.0.site().deny(&"merge", crate::table::marks::UNSETTABLE)?;
        loader.load_root(target.as_value().builder()?, Some(target.as_value()), from)?;
        Ok(edits::apply(target, loader.edits)?)
    }

    /// Builds a new `T`. A field that the input leaves out comes from its struct's `Default`.
    /// Without one, it must be an `Option` or be tagged `omitempty` or `-`.
    pub fn build<'de, T: Reflect + 'static, D: Deserializer<'de>>(
        self,
        from: D,
    ) -> Result<T, LoadError> {
        let mut loader = load::Loader::new(self);
        loader.load_root(Builder::of::<T>(), None, from)?;
        Ok(loader.pop().take()?)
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

impl LoadError {
    /// Where in the input, such as `servers[2].port`. It is empty at the top.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What was wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl From<crate::Error> for LoadError {
    fn from(error: crate::Error) -> LoadError {
        LoadError { path: String::new(), cause: alloc::format!("{error}") }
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
