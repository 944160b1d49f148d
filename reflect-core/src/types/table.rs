//! The data behind a [`Type`]: one descriptor per kind, and the functions that it may carry.
//!
//! Every function here takes the address of a live, aligned value of the table's type. One that
//! takes `exclusive` makes a mutable pointer only when it is true.

use core::alloc::Layout;
use core::any::TypeId;
use core::fmt;
use core::ptr::NonNull;

use super::names::Row;
use super::{CellKind, ChanDir, Method, PointerKind, Signature, Style, Type};
use crate::raw::{Entered, EntryIter, Erased, Holder, Place, Ptr, Runs};

pub(crate) type Addr = NonNull<u8>;
pub(crate) type FormatFn = unsafe fn(Ptr, &mut fmt::Formatter<'_>) -> fmt::Result;

/// What it takes to store and destroy a value.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub layout: Layout,
    pub drop: Option<unsafe fn(*mut u8)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Identity {
    /// Of a type without parameters, whose module and name spell it in full.
    Fixed(TypeId),
    /// Gives the id and the full name, neither of which a const can know if there may be lifetimes.
    Erased(fn() -> (TypeId, &'static str)),
}

/// Facts about a type that are not its kind.
pub(crate) mod traits {
    pub const UNSIZED: u16 = 1;
    pub const NON_ZERO: u16 = 1 << 1;
    /// The type has no parameters, so equal ids mean equal types even in a borrowed handle.
    pub const LIFETIME_FREE: u16 = 1 << 2;
    /// Made for a field that has only `Debug`.
    pub const STAND_IN: u16 = 1 << 3;
    /// The table was made under generic bounds, so a parent may find more traits.
    pub const REFINABLE: u16 = 1 << 4;
    /// `Debug` prints what the table says, so its pointer is not worth keeping.
    pub const TABLE_DEBUG: u16 = 1 << 5;
    /// `&T` or a pinned one.
    pub const REFERENCE: u16 = 1 << 6;
    /// Unsized, and made of as many plain bytes as its length says.
    pub const BYTES: u16 = 1 << 7;
    /// It has a `Debug` whose bounds the table could not meet.
    pub const LOST_DEBUG: u16 = 1 << 8;
    /// Dropping it is dropping its parts, and it has no pointer to drop glue.
    pub const DROPS_PARTS: u16 = 1 << 9;
    /// It has a `redact` field, or is a `Weak` to a `dyn` type whose `Debug` may mask the target.
    pub const KEEPS_SECRETS: u16 = 1 << 10;
    /// It was declared without `pub`.
    pub const PRIVATE: u16 = 1 << 11;
    /// One of std's leaves, so building and dropping it runs no user's code.
    pub const STD_LEAF: u16 = 1 << 12;
}

/// A reference to another table. Pointers and containers link lazily, so that types can recurse.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    Direct(&'static Type),
    Lazy(fn() -> &'static Type),
}

impl Link {
    #[inline]
    pub fn get(self) -> &'static Type {
        match self {
            Link::Direct(ty) => ty,
            Link::Lazy(get) => get(),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(u8)] // A plain tag is quicker to test than a niche.
pub(crate) enum Shape {
    Record(Record),
    Leaf,
    Enum(&'static EnumTable),
    Option(OptionTable),
    Array {
        elem: &'static Type,
        len: usize,
        slice: &'static Type,
    },
    Slice {
        elem: Link,
    },
    List(ListTable),
    Map(&'static MapTable),
    Pointer(PointerTable),
    Cell(&'static CellTable),
    Interface(&'static InterfaceTable),
    /// A raw pointer, with the function that reads it.
    Address(unsafe fn(Addr) -> *const ()),
    Func(&'static FuncTable),
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    Chan(&'static ChanTable),
}

/// The fields of a struct, a tuple or a variant.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub fields: &'static [RawField],
    pub form: Form,
}

/// How a record was declared.
#[derive(Clone, Copy)]
pub struct Form {
    /// Braces, parentheses or neither.
    pub style: Style,
    /// Whether a field is missing from the table.
    pub skips: bool,
    /// Whether anyone may build it from its fields.
    pub buildable: bool,
}

/// A field's row in a table. Only an unsafe constructor can make a table of such rows.
#[derive(Clone, Copy)]
pub struct RawField {
    /// The field's table.
    pub ty: &'static Type,
    /// Zero in a variant, whose fields are found by [`EnumTable::locate`].
    pub offset: usize,
    /// Its name and attributes.
    pub row: Row,
}

/// A variant's row in a table.
#[derive(Clone, Copy)]
pub struct RawVariant {
    /// Its name and attributes.
    pub row: Row,
    /// Where its fields start among those of all variants.
    pub first_field: u32,
    /// How many it has.
    pub num_field: u32,
    /// How it was declared.
    pub form: Form,
}

/// The variants of an enum.
pub struct EnumTable {
    /// In declaration order.
    pub variants: &'static [RawVariant],
    /// The fields of all variants, in order.
    pub fields: &'static [RawField],
    /// The written discriminants by variant index, or `None` where the enum defines none.
    pub discriminants: Option<&'static [(usize, i128)]>,
    /// Whether a negative entry in `discriminants` stands for a `u128` above `i128::MAX`.
    pub unsigned: bool,
    /// The variant without fields that is marked `#[default]`.
    pub default: Option<u16>,
    /// Gives the active variant and the address of its field at the given index.
    pub locate: unsafe fn(*const u8, usize) -> (usize, *const u8),
    /// Moves the given fields into a new value of a buildable variant.
    pub build: unsafe fn(usize, *const *mut u8, *mut u8),
}

#[derive(Clone, Copy)]
pub(crate) struct OptionTable {
    pub elem: &'static Type,
    /// The payload's address, good only for measuring its distance from the base.
    pub locate: unsafe fn(Addr) -> *const u8,
    pub build: unsafe fn(payload: Option<Addr>, out: Addr),
}

#[derive(Clone, Copy)]
pub(crate) struct ListTable {
    pub elem: Link,
    /// The table of `[T]`, where the list is always one run.
    pub slice: Option<&'static Type>,
    pub runs: unsafe fn(Addr, exclusive: bool) -> Runs,
    pub editor: ListEditor,
}

#[derive(Clone, Copy)]
pub(crate) enum ListEditor {
    /// Overwrites a `Vec` with one made from raw parts. All editing of `Vec`s shares one body, so
    /// an element type costs two tiny functions.
    Vec(unsafe fn(Addr, buffer: Ptr, capacity: usize)),
    /// Returns false if memory ran out.
    Custom(unsafe fn(Addr, ListEdit) -> bool),
}

/// A change to a list. Positions are in range.
#[derive(Clone, Copy)]
pub(crate) enum ListEdit {
    /// Initialises the list, empty.
    Create,
    Insert {
        at: usize,
        from: Addr,
    },
    Remove {
        at: usize,
        to: Addr,
    },
    Truncate(usize),
    /// To no less than the length.
    SetCapacity(usize),
}

pub(crate) struct MapTable {
    pub key: Link,
    pub value: Link,
    pub ordered: bool,
    pub len: unsafe fn(Addr) -> usize,
    pub iter: unsafe fn(Addr, exclusive: bool) -> EntryIter<'static>,
    pub get: unsafe fn(Addr, key: Addr, exclusive: bool) -> Option<Addr>,
    /// Returns whether it created the map, or wrote to `to`.
    pub edit: unsafe fn(Addr, MapEdit) -> bool,
}

#[derive(Clone, Copy)]
pub(crate) enum MapEdit {
    Create,
    Insert { key: Addr, value: Addr },
    Remove { key: Addr, to: Addr },
    Clear,
}

#[derive(Clone, Copy)]
pub(crate) struct PointerTable {
    pub elem: Link,
    pub kind: PointerKind,
    pub pinned: bool,
    pub follow: Follow,
    /// Takes over a boxed target and writes a pointer to it.
    pub adopt: Option<unsafe fn(Erased, out: Addr)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Follow {
    Typed(unsafe fn(Addr, exclusive: bool) -> Erased),
    /// The target is sized and has the linked type.
    Thin(unsafe fn(Addr, exclusive: bool) -> Addr),
    /// The pointer is a handle, which knows its own marks.
    Handle(unsafe fn(Addr) -> Place<'static>),
    Weak(unsafe fn(Addr) -> Option<(Holder<'static>, Erased)>),
}

pub(crate) struct CellTable {
    pub elem: Link,
    pub kind: CellKind,
    /// Never blocks.
    pub enter: unsafe fn(Addr, write: bool) -> Entered,
    pub get_mut: unsafe fn(Addr) -> Option<Addr>,
    pub is_poisoned: unsafe fn(Addr) -> bool,
    /// Only a once cell takes `None`.
    pub build: unsafe fn(content: Option<Addr>, out: Addr),
}

/// A `dyn` type marked as an interface.
pub struct InterfaceTable {
    /// The id of the `dyn` type without `Send` or `Sync`.
    pub plain: fn() -> TypeId,
    /// The methods that can be reflected, sorted by name.
    pub methods: fn() -> &'static [Method],
}

/// The proof that a type implements an interface.
pub struct Itab {
    /// The `dyn` type.
    pub interface: fn() -> &'static Type,
    /// Writes the `dyn` pointer for a value's address to the second address.
    pub cast: unsafe fn(*mut u8, *mut u8),
}

/// Moves or borrows its arguments, calls, and writes the result. Returns whether the result is
/// proved `'static`.
pub type Thunk = unsafe fn(callee: Erased, args: *const Erased, out: *mut u8) -> bool;

pub(crate) struct FuncTable {
    pub signature: fn() -> &'static Signature,
    pub thunk: Thunk,
    pub address: unsafe fn(Addr) -> *const (),
}

pub(crate) struct ChanTable {
    pub elem: Link,
    pub dir: ChanDir,
    /// Moves one element through the second address. On failure it stays where it was.
    pub transfer: unsafe fn(Addr, Addr, block: bool) -> Transfer,
}

#[cfg_attr(not(feature = "std"), expect(dead_code))]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transfer {
    Done,
    WouldBlock,
    Closed,
}

/// The traits that a type was found to have. All from `eq` on are kept only for `'static` types.
#[derive(Clone, Copy)]
pub struct Caps {
    /// A `Debug` that is not ours.
    pub debug: Option<FormatFn>,
    /// `Display`.
    pub display: Option<FormatFn>,
    /// `Default`.
    pub default: Option<unsafe fn(Addr)>,
    /// The method table, sorted by name.
    pub methods: Option<fn() -> &'static [Method]>,
    /// `PartialEq`.
    pub eq: Option<unsafe fn(Ptr, Ptr) -> bool>,
    /// `Clone`.
    pub clone: Option<unsafe fn(Addr, Addr)>,
    /// `FromStr`. Returns whether it wrote a value.
    pub parse: Option<unsafe fn(&str, Addr) -> bool>,
    /// `Serialize`.
    pub serialize: Option<crate::erase::SerializeFn>,
    /// `DeserializeOwned`.
    pub deserialize: Option<crate::erase::DeserializeFn>,
    /// Never named, so that `..Caps::NONE` always fills something and raises no lint in generated code.
    pub rest: (),
}

impl Caps {
    /// No trait at all.
    pub const NONE: Caps = Caps {
        rest: (),
        debug: None,
        display: None,
        default: None,
        methods: None,
        eq: None,
        clone: None,
        parse: None,
        serialize: None,
        deserialize: None,
    };
}

/// What few types have, kept out of the header.
pub struct Extras {
    /// The type's own first, then those of its variants and fields.
    pub notes: &'static [Notes],
    /// The interfaces that the type lists.
    pub itabs: &'static [Itab],
    /// The table of each type argument that is known to reflect.
    pub arguments: &'static [Option<fn() -> &'static Type>],
}

/// The tags and the doc comment of a type, a variant or a field.
pub struct Notes {
    /// Keys with their values.
    pub tags: &'static [(&'static str, &'static str)],
    /// Empty without the `docs` feature.
    pub doc: &'static str,
}

impl Notes {
    pub(crate) const NONE: &Notes = &Notes { tags: &[], doc: "" };

    #[inline]
    pub(crate) const fn tag(&self, key: &str) -> Option<&'static str> {
        let mut rest = self.tags;
        while let [(name, value), later @ ..] = rest {
            if super::names::same(name.as_bytes(), key.as_bytes()) {
                return Some(value);
            }
            rest = later;
        }
        None
    }
}
