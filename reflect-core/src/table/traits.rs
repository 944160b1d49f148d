//! The traits that a type was found to have, as functions on addresses.

use alloc::string::String;
use core::fmt;

use super::{Addr, Erased, Method};
#[cfg(feature = "serde")]
use crate::erased::{Input, Outcome, Output};

/// `Debug::fmt` or `Display::fmt`.
pub type FormatFn = unsafe fn(Addr, &mut fmt::Formatter<'_>) -> fmt::Result;

/// Runs a type's `Serialize`.
#[cfg(feature = "serde")]
pub type SerializeFn = unsafe fn(Addr, &mut dyn Output) -> Outcome;

/// Writes a value to the address, unless it fails.
#[cfg(feature = "serde")]
pub type LoadFn = unsafe fn(&mut dyn Input<'_>, Addr) -> Outcome;

/// A type's `Deserialize`.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub struct DeserializeFn {
    pub(crate) load: LoadFn,
    pub(crate) derivation: fn() -> Derivation,
}

/// What the first visitor of a `Deserialize` impl tells about who wrote the impl.
#[cfg(feature = "serde")]
#[derive(Clone, Copy, PartialEq)]
pub enum Derivation {
    /// serde's derive wrote it for this very type.
    Derived,
    /// It buffers its input as the derive does for an untagged enum.
    Untagged,
    /// It may be written by hand.
    Unknown,
}

/// What only the `serde` module reads of a derived type.
#[cfg(feature = "serde")]
pub struct SerdeNotes {
    /// Each `#[serde(..)]` item as the number of its variant, that of its field, its key and its value,
    /// with a NUL after each. Numbers count from one, and zero is for none.
    pub attributes: &'static str,
    /// The functions that those items name.
    pub functions: &'static [Functions],
    /// The table of each field that only the tables skip, if it reflects.
    pub skipped: &'static [Option<fn() -> &'static super::Type>],
    /// Whether some instantiation of a generic type has `Serialize`.
    pub may_serialize: bool,
    /// The `Deserialize` of some instantiation of a generic or borrowing type.
    pub may_deserialize: Option<fn() -> Derivation>,
    /// For `Serialize` and for `Deserialize`, whether no instantiation could be asked.
    pub is_unprobed: [bool; 2],
}

/// The functions that the `#[serde(..)]` of a field or a struct names. Each is for that field's or that
/// struct's type, which has no lifetime or parameter.
#[cfg(feature = "serde")]
pub struct Functions {
    /// The numbers of the variant and the field, as in [`SerdeNotes::attributes`].
    pub place: [usize; 2],
    /// From `with` or `deserialize_with`.
    pub load: Option<LoadFn>,
    /// From `default = ".."`.
    pub default: Option<unsafe fn(Addr)>,
}

/// Without the feature, no table has one.
#[cfg(not(feature = "serde"))]
pub type SerializeFn = core::convert::Infallible;

/// See [`SerializeFn`].
#[cfg(not(feature = "serde"))]
pub type DeserializeFn = core::convert::Infallible;

/// Who has the target of a counted pointer.
pub enum Owners {
    /// This pointer alone. The target may be written if the pointer was borrowed mutably.
    One(Erased),
    /// Other strong pointers too.
    Several,
    /// A `Weak` too.
    Watched,
}

/// Each function takes the address of a live, aligned value, or of room for one. For an unsized
/// type it takes the address of the value's pointer.
///
/// Each holds for every lifetime that the type can have where the table is used.
#[derive(Clone, Copy)]
pub struct Traits {
    /// A `Debug` that is not ours.
    pub debug: Option<FormatFn>,
    /// `Display`.
    pub display: Option<FormatFn>,
    /// `Default`.
    pub default: Option<unsafe fn(Addr)>,
    /// The method table, sorted by name.
    pub methods: Option<fn() -> &'static [Method]>,
    /// `PartialEq`.
    pub eq: Option<unsafe fn(Addr, Addr) -> bool>,
    /// `Clone`, from the first address to the second.
    pub clone: Option<unsafe fn(Addr, Addr)>,
    /// `FromStr`. Returns whether it wrote a value.
    pub parse: Option<unsafe fn(&str, Addr) -> bool>,
    /// The message of the error that `FromStr` gives for some text, if that error has `Display`.
    pub parse_error: Option<fn(&str) -> Option<String>>,
    /// `Serialize`.
    pub serialize: Option<SerializeFn>,
    /// `DeserializeOwned`.
    pub deserialize: Option<DeserializeFn>,
    /// What serde's attributes say.
    #[cfg(feature = "serde")]
    pub serde: Option<&'static SerdeNotes>,
    /// For an `Rc` or an `Arc`, who else has its target.
    pub owners: Option<unsafe fn(Addr, exclusive: bool) -> Owners>,
    /// For a generic type that is a leaf, the name of an argument that does not reflect.
    pub unreflected_argument: Option<fn() -> &'static str>,
    /// Whether this is a leaf that the derive could not ask for its traits.
    pub is_unprobed: bool,
    /// Whether a parent asked this very instantiation of a generic type for serde's traits.
    pub is_concrete: bool,
}

impl Traits {
    /// Whether it has none of those that a derived type's header asks for.
    pub(crate) const fn is_bare(&self) -> bool {
        #[cfg(feature = "serde")]
        if self.serialize.is_some() || self.deserialize.is_some() || self.serde.is_some() {
            return false;
        }
        matches!(
            self,
            Traits {
                debug: None,
                display: None,
                default: None,
                methods: None,
                clone: None,
                eq: None,
                parse: None,
                ..
            }
        )
    }

    /// Those that printers call.
    pub(crate) const fn printed(&self) -> Traits {
        Traits {
            debug: self.debug,
            display: self.display,
            unreflected_argument: self.unreflected_argument,
            ..Traits::NONE
        }
    }

    /// No trait at all.
    pub const NONE: Traits = Traits {
        debug: None,
        display: None,
        default: None,
        methods: None,
        eq: None,
        clone: None,
        parse: None,
        parse_error: None,
        serialize: None,
        deserialize: None,
        #[cfg(feature = "serde")]
        serde: None,
        owners: None,
        unreflected_argument: None,
        is_unprobed: false,
        is_concrete: false,
    };
}
