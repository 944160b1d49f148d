//! Type tables: plain data, and the searches on it that cannot fail.
//!
//! Code anywhere in the crate may read a table. Making one takes a [`Seal`], and so `unsafe`.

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

/// The table that describes a type. It is constant data, and two tables are equal when they
/// describe the same type, lifetimes aside.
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
#[repr(C)] // What a walk reads of every value comes first, to share a cache line.
pub struct Type {
    pub(crate) kind: Kind,
    pub(crate) name_len: u16,
    pub(crate) flags: u32,
    /// The type's name, then those of its variants and fields.
    pub(crate) names: &'static str,
    pub(crate) shape: Shape,
    pub(crate) traits: Option<&'static Traits>,
    pub(crate) footprint: Footprint,
    pub(crate) identity: Identity,
    pub(crate) module: &'static str,
    pub(crate) extras: Option<&'static Extras>,
    pub(crate) seal: Seal,
}

/// The promise that a table is true. It is not `Copy`, so no table can lend its own to another.
pub(crate) struct Seal(());

impl Seal {
    /// # Safety
    /// The table that it goes into satisfies the invariants of tables in `docs/safety.md`.
    #[expect(unsafe_code, reason = "this is what makes every table constructor unsafe")]
    pub const unsafe fn new() -> Seal {
        Seal(())
    }
}

/// What it takes to store and destroy a value.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub(crate) layout: Layout,
    pub(crate) drop: Option<unsafe fn(Addr)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Identity {
    /// Of a type without parameters, whose module and name spell it in full.
    Fixed(TypeId),
    /// Gives the id and the full name, neither of which a const can know if there may be lifetimes.
    Erased(fn() -> (TypeId, &'static str)),
}

/// Facts about a type that are not its kind.
pub(crate) mod flags {
    pub const UNSIZED: u32 = 1;
    pub const NON_ZERO: u32 = 1 << 1;
    /// The type has no parameters, so equal ids mean equal types even in a borrowed handle.
    pub const LIFETIME_FREE: u32 = 1 << 2;
    /// Made for a field that has only `Debug`.
    pub const FALLBACK_LEAF: u32 = 1 << 3;
    /// The table was made under generic bounds, so a parent may find more traits.
    pub const REFINABLE: u32 = 1 << 4;
    /// `Debug` prints what the table says, so its pointer is not worth keeping.
    pub const TABLE_DEBUG: u32 = 1 << 5;
    /// `&T` or a pinned one.
    pub const REFERENCE: u32 = 1 << 6;
    /// Unsized, and made of as many plain bytes as its length says.
    pub const BYTES: u32 = 1 << 7;
    /// It is `without(Debug)`, so it may have one that hides any field.
    pub const WITHOUT_DEBUG: u32 = 1 << 8;
    /// One of std's containers, which is covariant in any lifetime of its own and holds nothing but
    /// its parts.
    pub const COVARIANT: u32 = 1 << 9;
    /// It has a `redact` field.
    pub const HAS_REDACTED_FIELD: u32 = 1 << 10;
    /// It was declared without `pub`.
    pub const PRIVATE: u32 = 1 << 11;
    /// One of std's leaves, so building and dropping it runs no user's code.
    pub const STD_LEAF: u32 = 1 << 12;
    /// A container that has no lifetime but those of its parts: one of std's, or `SecretBox`.
    pub const OWNING: u32 = 1 << 13;
    /// A `Cow`, which is covariant only if its target is `'static`.
    pub const BORROWS_STATIC: u32 = 1 << 14;
    /// The compiler has checked that the type is `'static`.
    pub const STATIC: u32 = 1 << 15;
    /// It has parts, and traits of its own that come first. Its `Debug` hides nothing.
    pub const TRUSTED_DEBUG: u32 = 1 << 16;
    /// A pointer whose target counts as redacted.
    pub const SECRET_TARGET: u32 = 1 << 17;
    /// A leaf whose `Display` shows nothing that its `Debug` hides.
    pub const TRUSTED_DISPLAY: u32 = 1 << 18;
    /// It is marked `transparent`.
    pub const TRANSPARENT: u32 = 1 << 19;
    /// A field's own copy of a table, whose `Debug` is that field's `format`.
    pub const FORMATTED: u32 = 1 << 20;
    /// That format may leave something out.
    pub const FORMAT_MASKS: u32 = 1 << 21;
    /// Apart from the parts that its table lists, it holds no cell or other shared mutable state, so
    /// nothing can be changed through a `&T`. A reference count does not count as such state.
    pub const CELL_FREE: u32 = 1 << 22;
    /// It is described from outside, by `remote`.
    pub const REMOTE: u32 = 1 << 23;
    /// A derived type that implements `Drop`, so its fields cannot be moved out.
    pub const HAS_DROP: u32 = 1 << 24;
    /// A `Box`, an `Rc` or an `Arc` of a `dyn Fn`.
    pub const CLOSURE: u32 = 1 << 25;
    /// A map whose `MapContainer` impl is this crate's. Its iterator holds for every lifetime, runs no code of a
    /// user's, and gives as many entries as its length says.
    pub const KNOWN_MAP: u32 = 1 << 26;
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
    /// tuples, function pointers and types that do not reflect; `Display` names those too.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.names.split_at(self.name_len as usize).0
    }

    /// The module that declares the type, or nothing for a built-in or unnamed one.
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

    /// Whether this is a map or a set whose order of iteration means something.
    pub const fn is_ordered(&self) -> bool {
        matches!(self.shape, Shape::Map(map) if map.ordered)
    }

    /// How a pointer holds its target.
    #[inline]
    pub const fn pointer_kind(&self) -> Option<PointerKind> {
        match &self.shape {
            Shape::Pointer(pointer) => Some(pointer.kind),
            _ => None,
        }
    }

    /// Which cell or lock this is.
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

    /// Whether its own `Debug` has a form of its own, and is known to hide nothing; see [`Type::with_traits`].
    #[inline]
    pub(crate) const fn has_trusted_debug(&self) -> bool {
        self.has(flags::TRUSTED_DEBUG)
    }

    /// Whether its `Display` is known to show nothing that its `Debug` hides: it is one of std's
    /// leaves, or was made by [`Type::leaf`].
    pub(crate) const fn has_trusted_display(&self) -> bool {
        self.has(flags::TRUSTED_DISPLAY) || self.has(flags::STD_LEAF)
    }

    /// Whether it is marked `transparent`, so that `Debug` shows only its one field.
    #[inline(always)]
    pub const fn is_transparent(&self) -> bool {
        self.has(flags::TRANSPARENT)
    }

    /// Whether this is the type of a field that has a `format`, which then is its own `Debug`.
    #[inline]
    pub(crate) const fn is_formatted(&self) -> bool {
        self.has(flags::FORMATTED)
    }

    /// Whether that format may leave something out: it has a precision or no placeholder, or the
    /// field is no scalar.
    pub(crate) const fn format_masks(&self) -> bool {
        self.has(flags::FORMAT_MASKS)
    }

    /// The value of the type's own tag with this key.
    pub const fn tag(&self, key: &str) -> Option<&'static str> {
        self.notes(1).tag(key)
    }

    /// The type's own tags, as keys and values.
    pub const fn tags(&self) -> &'static [(&'static str, &'static str)] {
        self.notes(1).tags
    }

    /// The type's doc comment. It is empty without the `docs` feature.
    pub const fn doc(&self) -> &'static str {
        self.notes(1).doc
    }

    /// What a pointer, option, list, cell or channel holds, a map's value or a set's element.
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

    /// Notes count from one. Those that hold only a doc comment may have been left out.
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
        // One address holds one identity; different addresses prove nothing.
        core::ptr::eq(self, other) || self.id() == other.id()
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}
