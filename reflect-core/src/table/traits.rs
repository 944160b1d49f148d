//! The trait impls that were detected for a type, stored as functions that take addresses.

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

/// Deserializes a value and writes it to the address. On failure it writes nothing.
#[cfg(feature = "serde")]
pub type LoadFn = unsafe fn(&mut dyn Input<'_>, Addr) -> Outcome;

/// A type's `Deserialize`.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub struct DeserializeFn {
    pub(crate) load: LoadFn,
    pub(crate) derivation: fn() -> Derivation,
}

/// Who wrote a `Deserialize` impl, judged by the first visitor that it uses.
#[cfg(feature = "serde")]
#[derive(Clone, Copy, PartialEq)]
pub enum Derivation {
    /// serde's derive wrote the impl for exactly this type.
    Derived,
    /// The impl buffers its input, as serde's derive does for an untagged enum.
    Untagged,
    /// The impl may be written by hand.
    Unknown,
}

/// What the derive records about a type's serde attributes and impls.
#[cfg(feature = "serde")]
pub struct SerdeNotes {
    /// Each `#[serde(..)]` item as four NUL-terminated strings: the variant's number, the field's
    /// number, the key and the value. Numbers count from one, and zero means none.
    pub attributes: &'static str,
    /// The functions that those items name.
    pub functions: &'static [Functions],
    /// For each field that reflection skips but serde does not, its table if its type reflects.
    pub skipped: &'static [Option<fn() -> &'static super::Type>],
    /// Whether some instantiation of a generic type has `Serialize`.
    pub may_serialize: bool,
    /// Set if some instantiation of a generic or borrowing type has `Deserialize`.
    pub may_deserialize: Option<fn() -> Derivation>,
    /// For `Serialize` and for `Deserialize`, whether the derive found no instantiation to test.
    pub is_unprobed: [bool; 2],
}

/// The functions that the `#[serde(..)]` attribute of a field or a struct names. Each produces a
/// value of that field's or struct's type, which has no lifetime or type parameter.
#[cfg(feature = "serde")]
pub struct Functions {
    /// The numbers of the variant and the field, as in [`SerdeNotes::attributes`].
    pub place: [usize; 2],
    /// From `with` or `deserialize_with`.
    pub load: Option<LoadFn>,
    /// From `default = ".."`.
    pub default: Option<unsafe fn(Addr)>,
}

/// A placeholder without the `serde` feature. It is uninhabited, so no table holds one.
#[cfg(not(feature = "serde"))]
pub type SerializeFn = core::convert::Infallible;

/// See [`SerializeFn`].
#[cfg(not(feature = "serde"))]
pub type DeserializeFn = core::convert::Infallible;

/// Which pointers share the target of an `Rc` or an `Arc`.
pub enum Owners {
    /// This pointer alone. The target may be written if the pointer was borrowed mutably.
    One(Erased),
    /// Other strong pointers share the target.
    Several,
    /// A `Weak` points to the target.
    Watched,
}

/// A type's trait impls. Each function takes the address of a live, aligned value, or of
/// uninitialized memory if it creates one. For an unsized type, it takes the address of a `Ptr` to
/// the value.
///
/// Each impl is valid for every lifetime that the type can have where the table is used.
#[derive(Clone, Copy)]
pub struct Traits {
    /// `Debug`, unless it is derived by `reflect_fmt` or prints the same as the table.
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
    /// Returns the message of `FromStr`'s error for some text. It is set if that error has
    /// `Display`.
    pub parse_error: Option<fn(&str) -> Option<String>>,
    /// `Serialize`.
    pub serialize: Option<SerializeFn>,
    /// `DeserializeOwned`.
    pub deserialize: Option<DeserializeFn>,
    /// What serde's attributes say.
    #[cfg(feature = "serde")]
    pub serde: Option<&'static SerdeNotes>,
    /// For an `Rc` or an `Arc`, reports which other pointers share its target.
    pub owners: Option<unsafe fn(Addr, exclusive: bool) -> Owners>,
    /// For a generic type that is a leaf, the name of an argument that does not reflect.
    pub unreflected_argument: Option<fn() -> &'static str>,
    /// Whether this is a leaf whose traits the derive could not detect.
    pub is_unprobed: bool,
    /// Whether a containing type probed this exact instantiation of a generic type for its traits,
    /// including serde's.
    pub is_concrete: bool,
}

impl Traits {
    /// Whether none of the traits that the derive detects is present, so the table can omit them.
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

    /// Returns only the entries that printers use.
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
