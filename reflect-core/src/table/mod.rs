//! Type tables, and the queries on them that cannot fail.
//!
//! A *table* is the constant [`Type`] that describes a Rust type. A *handle* (`Value` or
//! `ValueMut`) pairs a table with an address. The *parts* of a type are its fields, elements, keys
//! or target, and a *leaf* is a type without reflected parts.
//!
//! Code anywhere in the crate may read a table. Making one requires a [`Seal`], and so `unsafe`.

mod display;
mod field;
mod kind;
mod mark;
mod method;
mod names;
mod promote;
mod relations;
pub(crate) mod serde_attributes;
mod shape;
mod traits;

use core::alloc::Layout;
use core::any::TypeId;
use core::hash::{Hash, Hasher};

pub(crate) use display::short_name;
pub(crate) use field::FieldList;
pub use field::{Field, Form, RawField, RawRecord, Record, Row, Variant};
pub use kind::{CellKind, ChanDir, Kind, PointerFamily, PointerKind, Style};
pub(crate) use mark::Mark;
pub use mark::marks;
pub use method::{Itab, Method, Param, Passing, Receiver, Signature, Thunk};
pub(crate) use method::{SEND, SYNC};
#[cfg(feature = "serde")]
pub(crate) use names::hash;
pub(crate) use names::same;
pub use promote::PromotedField;
pub(crate) use promote::{Route, Search};
pub use shape::*;
pub use traits::*;

/// The table that describes a type: its name, kind, fields and methods.
///
/// Get one from [`type_of`](crate::type_of). It is constant data, and two tables are equal when
/// they describe the same type, ignoring lifetimes.
///
/// ```
/// use reflect_core::{Kind, Reflect, type_of};
///
/// #[derive(Reflect)]
/// struct Point { pub x: i32, y: i32 }
///
/// const KIND: Kind = type_of::<Point>().kind();
/// assert_eq!(KIND, Kind::Struct);
/// let y = type_of::<Point>().field(1)?;
/// assert_eq!((y.name(), y.offset(), y.is_exported()), ("y", 4, false));
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[repr(C)] // The fields that a walk reads for every value are first, to share a cache line.
pub struct Type {
    pub(crate) kind: Kind,
    pub(crate) name_len: u16,
    pub(crate) flags: u32,
    /// The names of the type, its variants and its fields, concatenated in that order.
    pub(crate) names: &'static str,
    pub(crate) shape: Shape,
    pub(crate) traits: Option<&'static Traits>,
    pub(crate) footprint: Footprint,
    pub(crate) identity: Identity,
    pub(crate) module: &'static str,
    pub(crate) extras: Option<&'static Extras>,
    pub(crate) seal: Seal,
}

/// A token that vouches for a table's correctness. It is not `Copy`, so safe code cannot reuse one
/// table's seal in another table.
pub(crate) struct Seal(());

impl Seal {
    /// # Safety
    /// The table that receives this seal must satisfy the table invariants in `docs/safety.md`.
    #[expect(unsafe_code, reason = "this is what makes every table constructor unsafe")]
    pub const unsafe fn new() -> Seal {
        Seal(())
    }
}

/// A type's layout and drop function, which are all that is needed to store and destroy a value.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub(crate) layout: Layout,
    pub(crate) drop: Option<unsafe fn(Addr)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Identity {
    /// The id of a type without parameters. Its module and name together are its full name.
    Fixed(TypeId),
    /// A function that returns the id and the full name. Neither can be computed in a const for a
    /// type that may have lifetimes.
    Erased(fn() -> (TypeId, &'static str)),
}

/// The bits of `Type::flags`.
pub(crate) mod flags {
    pub const UNSIZED: u32 = 1;
    pub const NON_ZERO: u32 = 1 << 1;
    /// The type has no parameters, so equal ids mean equal types even in a borrowed handle.
    pub const LIFETIME_FREE: u32 = 1 << 2;
    /// A leaf table that was made for a type that does not reflect, such as a field with only
    /// `Debug`.
    pub const FALLBACK_LEAF: u32 = 1 << 3;
    /// The table was made under generic bounds, so a struct that holds a concrete instance of the
    /// type may find more traits. See `describe/refine.rs`.
    pub const REFINABLE: u32 = 1 << 4;
    /// The type's `Debug` prints the same as printing from the table, so it need not be stored.
    pub const TABLE_DEBUG: u32 = 1 << 5;
    /// A `&T` or a `Pin<&T>`.
    pub const REFERENCE: u32 = 1 << 6;
    /// An unsized type such as `str`, which consists of plain bytes and whose length counts them.
    pub const BYTES: u32 = 1 << 7;
    /// The table has no `Debug`, as with `without(Debug)`. The type may still have a `Debug` that
    /// hides any field.
    pub const WITHOUT_DEBUG: u32 = 1 << 8;
    /// A std container that holds nothing but its parts, and is covariant in any lifetime of its
    /// own.
    pub const COVARIANT: u32 = 1 << 9;
    /// The type has a `redact` field.
    pub const HAS_REDACTED_FIELD: u32 = 1 << 10;
    /// The type was declared without `pub`.
    pub const PRIVATE: u32 = 1 << 11;
    /// One of std's leaves, so building or dropping it runs no user code.
    pub const STD_LEAF: u32 = 1 << 12;
    /// A container whose only lifetimes are those of its parts: one of std's, or `SecretBox`.
    pub const OWNING: u32 = 1 << 13;
    /// A `Cow`, which is covariant only if its target is `'static`.
    pub const BORROWS_STATIC: u32 = 1 << 14;
    /// The compiler has checked that the type is `'static`.
    pub const STATIC: u32 = 1 << 15;
    /// The type has parts, but its own trait impls take precedence over them, and its `Debug` hides
    /// nothing. See `Type::with_traits`.
    pub const TRUSTED_DEBUG: u32 = 1 << 16;
    /// A pointer whose target counts as redacted.
    pub const SECRET_TARGET: u32 = 1 << 17;
    /// A leaf whose `Display` shows nothing that its `Debug` hides.
    pub const TRUSTED_DISPLAY: u32 = 1 << 18;
    /// The type is marked `transparent`.
    pub const TRANSPARENT: u32 = 1 << 19;
    /// A copy of a table for one field, whose `Debug` applies that field's `format` attribute.
    pub const FORMATTED: u32 = 1 << 20;
    /// The `format` of a `FORMATTED` table may omit part of the value.
    pub const FORMAT_MASKS: u32 = 1 << 21;
    /// Apart from its listed parts, the type holds no cell or other shared mutable state, so
    /// nothing can be changed through a `&T`. A reference count does not count as such state.
    pub const CELL_FREE: u32 = 1 << 22;
    /// The table comes from a `remote` description, not from the type's own derive.
    pub const REMOTE: u32 = 1 << 23;
    /// A derived type that implements `Drop`, so its fields cannot be moved out.
    pub const HAS_DROP: u32 = 1 << 24;
    /// A `Box`, an `Rc` or an `Arc` of a `dyn Fn`.
    pub const CLOSURE: u32 = 1 << 25;
    /// A map whose `MapContainer` impl is in this crate. Its iterator is valid for every lifetime,
    /// runs no user code, and yields as many entries as its length says.
    pub const KNOWN_MAP: u32 = 1 << 26;
}

/// Data that few types have. It is stored separately to keep `Type` small.
pub struct Extras {
    /// The type's own notes, followed by those of its variants and fields.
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
    #[inline]
    pub(crate) const fn tag(&self, key: &str) -> Option<&'static str> {
        let mut rest = self.tags;
        while let [(name, value), later @ ..] = rest {
            if same(name.as_bytes(), key.as_bytes()) {
                return Some(value);
            }
            rest = later;
        }
        None
    }
}

impl Type {
    /// The family that the type belongs to.
    #[inline(always)]
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The declared name, without path or parameters. It is empty for references, slices, arrays,
    /// tuples, function pointers and types that do not reflect. Use `Display` to name any type.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.names.split_at(self.name_len as usize).0
    }

    /// The path of the module that declares the type. It is empty for a built-in or unnamed type.
    pub const fn pkg_path(&self) -> &'static str {
        self.module
    }

    /// The identity of the type, with every lifetime read as `'static`.
    #[inline]
    pub fn id(&self) -> TypeId {
        match self.identity {
            Identity::Fixed(id) => id,
            Identity::Erased(identity) => identity().0,
        }
    }

    /// Whether this is the table of `T`, which need not reflect.
    #[inline]
    pub fn is<T: ?Sized + 'static>(&self) -> bool {
        self.id() == TypeId::of::<T>()
    }

    /// The size in bytes, or zero for an unsized type.
    #[inline]
    pub const fn size(&self) -> usize {
        self.footprint.layout.size()
    }

    /// Whether the type is `Sized`.
    #[inline]
    pub const fn is_sized(&self) -> bool {
        !self.has(flags::UNSIZED)
    }

    /// The alignment in bytes.
    #[inline]
    pub const fn align(&self) -> usize {
        self.footprint.layout.align()
    }

    /// The alignment as a field of a struct that is not packed. In Rust it equals [`Type::align`].
    pub const fn field_align(&self) -> usize {
        self.align()
    }

    /// Whether this is a map or a set with a meaningful iteration order, such as a `BTreeMap`.
    pub const fn is_ordered(&self) -> bool {
        matches!(self.shape, Shape::Map(map) if map.ordered)
    }

    /// How a pointer holds its target. Returns `None` if this is not a pointer.
    #[inline]
    pub const fn pointer_kind(&self) -> Option<PointerKind> {
        match &self.shape {
            Shape::Pointer(pointer) => Some(pointer.kind),
            _ => None,
        }
    }

    /// Which cell or lock this is. Returns `None` for any other type.
    pub const fn cell_kind(&self) -> Option<CellKind> {
        match self.shape {
            Shape::Cell(cell) => Some(cell.kind),
            _ => None,
        }
    }

    /// Whether this is one of std's locks, which a panic poisons.
    pub(crate) const fn can_be_poisoned(&self) -> bool {
        matches!(self.shape, Shape::Cell(CellTable { is_poisoned: Some(_), .. }))
    }

    /// True for types such as `serde_json::Value`, whose custom `Debug` hides nothing, so printers
    /// may show their parts. See [`Type::with_traits`].
    #[inline]
    pub(crate) const fn has_trusted_debug(&self) -> bool {
        self.has(flags::TRUSTED_DEBUG)
    }

    /// Whether the type's `Display` is known to show nothing that its `Debug` hides. This holds for
    /// std's leaves and for tables made by [`Type::leaf`].
    pub(crate) const fn has_trusted_display(&self) -> bool {
        self.has(flags::TRUSTED_DISPLAY) || self.has(flags::STD_LEAF)
    }

    /// Whether the type is marked `transparent`, so that `Debug` shows only its one field.
    #[inline(always)]
    pub const fn is_transparent(&self) -> bool {
        self.has(flags::TRANSPARENT)
    }

    /// Whether this is the table of a field with a `format`, which replaces the type's `Debug`.
    #[inline]
    pub(crate) const fn is_formatted(&self) -> bool {
        self.has(flags::FORMATTED)
    }

    /// Whether the field's `format` may omit part of the value. It may if it has a precision or no
    /// placeholder, or if the field is not a scalar or a string.
    pub(crate) const fn format_masks(&self) -> bool {
        self.has(flags::FORMAT_MASKS)
    }

    /// The value of the type's own tag with this key.
    pub const fn tag(&self, key: &str) -> Option<&'static str> {
        self.notes(1).tag(key)
    }

    /// The type's own tags, as pairs of a key and a value.
    pub const fn tags(&self) -> &'static [(&'static str, &'static str)] {
        self.notes(1).tags
    }

    /// The type's doc comment. It is empty without the `docs` feature.
    pub const fn doc(&self) -> &'static str {
        self.notes(1).doc
    }

    /// Returns the content type of a pointer, option, list, set, cell or channel, or a map's value
    /// type.
    #[inline]
    pub(crate) fn elem_type(&self) -> Option<&'static Type> {
        Some(match self.shape {
            Shape::Array { elem, .. } => elem,
            Shape::Slice { elem }
            | Shape::Option(OptionTable { elem, .. })
            | Shape::List(ListTable { elem, .. })
            | Shape::Pointer(PointerTable { elem, .. })
            | Shape::Cell(&CellTable { elem, .. })
            | Shape::Chan(&ChanTable { elem, .. }) => elem.get(),
            Shape::Map(map) if self.kind == Kind::Set => map.key.get(),
            Shape::Map(map) => map.value.get(),
            _ => return None,
        })
    }

    pub(crate) fn key_type(&self) -> Option<&'static Type> {
        match self.shape {
            Shape::Map(map) => Some(map.key.get()),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) const fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(crate) const fn traits(&self) -> &'static Traits {
        match self.traits {
            Some(traits) => traits,
            None => &Traits::NONE,
        }
    }

    /// Returns the notes with this number, counted from one. Missing notes are empty, since those
    /// that hold only a doc comment may have been omitted.
    #[inline]
    const fn notes(&self, number: u16) -> &'static Notes {
        match self.extras {
            Some(extras) if number > 0 && number as usize <= extras.notes.len() => {
                &extras.notes[number as usize - 1]
            }
            _ => &Notes { tags: &[], doc: "" },
        }
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        // Equal addresses imply equal types, but one type can have several tables.
        core::ptr::eq(self, other) || self.id() == other.id()
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}
