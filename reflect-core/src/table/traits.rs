//! The traits that a type was found to have, as functions on addresses.

use core::fmt;

use super::{Addr, Erased, Method};

/// `Debug::fmt` or `Display::fmt`.
pub type FormatFn = unsafe fn(Addr, &mut fmt::Formatter<'_>) -> fmt::Result;

/// Gives the value as a `dyn Serialize`.
#[cfg(feature = "serde")]
pub type SerializeFn = unsafe fn(Addr) -> *const dyn erased_serde::Serialize;

/// A type's `Deserialize`.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub struct DeserializeFn {
    /// Writes a value unless it fails.
    pub(crate) load: LoadFn,
    /// Whether serde's derive wrote it, and it reads the type's own fields or variants.
    pub(crate) is_derived: fn() -> bool,
}

#[cfg(feature = "serde")]
pub(crate) type LoadFn =
    unsafe fn(&mut dyn erased_serde::Deserializer<'_>, Addr) -> Result<(), erased_serde::Error>;

/// What only the `serde` module reads of a derived type.
#[cfg(feature = "serde")]
pub struct SerdeNotes {
    /// Each `#[serde(..)]` item as the number of its variant, that of its field, its key and its value,
    /// with a NUL after each. Numbers count from one, and zero is for none.
    pub attributes: &'static str,
    /// The table of each field that only the tables skip, if it reflects.
    pub unseen: &'static [Option<fn() -> &'static super::Type>],
    /// For a type with a lifetime that has a `Deserialize`, whether that is derived.
    pub borrows: Option<fn() -> bool>,
    /// For a generic type, its table with `u8` for each type argument, which has that form's serde impls.
    pub sample: Option<fn() -> Option<&'static super::Type>>,
}

/// The derive names these fields whatever the features, since it sees only the host's.
#[cfg(not(feature = "serde"))]
pub type SerializeFn = core::convert::Infallible;

/// See [`SerializeFn`].
#[cfg(not(feature = "serde"))]
pub type DeserializeFn = core::convert::Infallible;

/// Who has the target of a counted pointer.
pub enum Owners {
    /// This pointer alone, so the target may be written.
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
    /// `Serialize`.
    pub serialize: Option<SerializeFn>,
    /// `DeserializeOwned`.
    pub deserialize: Option<DeserializeFn>,
    /// What serde's attributes say.
    #[cfg(feature = "serde")]
    pub serde: Option<&'static SerdeNotes>,
    /// For an `Rc` or an `Arc`, who else has its target. It borrows the pointer mutably.
    pub owners: Option<unsafe fn(Addr) -> Owners>,
    /// For a generic type that is a leaf, the name of an argument that does not reflect.
    pub at_fault: Option<fn() -> &'static str>,
    /// Whether this is a leaf that the derive could not ask for its traits.
    pub is_unasked: bool,
    /// Never named, so that `..Traits::NONE` always fills something and raises no lint.
    pub rest: (),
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
                parse: None,
                ..
            }
        )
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
        serialize: None,
        deserialize: None,
        #[cfg(feature = "serde")]
        serde: None,
        owners: None,
        at_fault: None,
        is_unasked: false,
        rest: (),
    };
}
