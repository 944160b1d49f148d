//! Type tables, and everything that can be learnt from one without a value.

mod display;
mod field;
mod kind;
mod method;
pub(crate) mod names;
mod promote;
mod relations;
pub(crate) mod table;

use core::any::TypeId;
use core::hash::{Hash, Hasher};

pub(crate) use display::short_name;
pub use field::{Field, Variant};
pub use kind::{CellKind, ChanDir, Kind, PointerKind, Style};
pub use method::{Method, Param, Passing, Signature};
pub use promote::PromotedField;
pub(crate) use relations::Conversion;
use table::{Caps, Extras, Footprint, Identity, Notes, Shape, traits};

use crate::error::{Cause, Error};
use crate::{Reflect, error::Op};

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
pub struct Type {
    pub(crate) kind: Kind,
    pub(crate) traits: u16,
    pub(crate) name_len: u16,
    pub(crate) footprint: Footprint,
    pub(crate) identity: Identity,
    /// The type's name, then those of its variants and fields.
    pub(crate) names: &'static str,
    pub(crate) module: &'static str,
    pub(crate) caps: Option<&'static Caps>,
    pub(crate) extras: Option<&'static Extras>,
    pub(crate) shape: Shape,
}

/// The table of `T`.
#[inline]
pub const fn type_of<T: Reflect + ?Sized>() -> &'static Type {
    T::TYPE
}

impl Type {
    /// The family that the type belongs to.
    #[inline]
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The declared name, without path or parameters. It is empty for references, slices, arrays,
    /// tuples, function pointers and types that do not reflect; `Display` names those too.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.own_name()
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
        !self.has(traits::UNSIZED)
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

    /// The width of a number or a `char`.
    pub const fn bits(&'static self) -> Result<usize, Error> {
        if self.kind.is_scalar() && !matches!(self.kind, Kind::Bool) {
            Ok(self.size() * 8)
        } else {
            Err(self.wrong_kind(&"bits", &"a number"))
        }
    }

    /// What a pointer, option, list, cell or channel holds, a map's value or a set's element.
    pub fn elem(&'static self) -> Result<&'static Type, Error> {
        Ok(match self.shape {
            Shape::Option(option) => option.elem,
            Shape::Array { elem, .. } => elem,
            Shape::Slice { elem } => elem.get(),
            Shape::List(list) => list.elem.get(),
            Shape::Map(map) if self.kind == Kind::Set => map.key.get(),
            Shape::Map(map) => map.value.get(),
            Shape::Pointer(pointer) => pointer.elem.get(),
            Shape::Cell(cell) => cell.elem.get(),
            Shape::Chan(chan) => chan.elem.get(),
            _ => return Err(self.wrong_kind(&"elem", &"a pointer or a container")),
        })
    }

    /// The key of a map, or the element of a set.
    pub fn key(&'static self) -> Result<&'static Type, Error> {
        match self.shape {
            Shape::Map(map) => Ok(map.key.get()),
            _ => Err(self.wrong_kind(&"key", &"a map or a set")),
        }
    }

    /// The length of an array.
    #[expect(clippy::len_without_is_empty, reason = "Go's name; a type is never empty")]
    pub const fn len(&'static self) -> Result<usize, Error> {
        match self.shape {
            Shape::Array { len, .. } => Ok(len),
            _ => Err(self.wrong_kind(&"len", &"an array")),
        }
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

    /// Which end of a channel this is.
    pub const fn chan_dir(&'static self) -> Result<ChanDir, Error> {
        match self.shape {
            Shape::Chan(chan) => Ok(chan.dir),
            _ => Err(self.wrong_kind(&"chan_dir", &"a channel")),
        }
    }

    /// Whether this generic type has a `Debug` with stricter bounds than its table, so that the table
    /// cannot call it. That `Debug` may hide something, so our printers show no field.
    #[inline]
    pub const fn has_unreachable_debug(&self) -> bool {
        self.has(traits::LOST_DEBUG)
    }

    /// Whether the type is or holds a generic type that may have a `Debug` unknown to its table,
    /// looking through containers but not into fields.
    pub(crate) fn holds_unreachable_debug(&'static self) -> bool {
        let parts = self.fields().into_iter().flatten().filter(|_| self.kind == Kind::Tuple);
        let results =
            self.variants().into_iter().flatten().filter(|_| self.module == "core::result");
        let fields = parts.chain(results.flat_map(Variant::fields)).map(Field::ty);
        let knows_none = self.caps().debug.is_none() && !self.has(traits::TABLE_DEBUG);
        (knows_none && self.has(traits::REFINABLE))
            || self.has_unreachable_debug()
            || fields.chain(self.key()).chain(self.elem()).any(Type::holds_unreachable_debug)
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

    #[inline]
    pub(crate) const fn has(&self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    #[inline]
    pub(crate) const fn caps(&self) -> &'static Caps {
        match self.caps {
            Some(caps) => caps,
            None => &Caps::NONE,
        }
    }

    #[inline]
    pub(crate) const fn notes(&self, number: usize) -> &'static Notes {
        match self.extras {
            Some(extras) if number > 0 && number <= extras.notes.len() => &extras.notes[number - 1],
            _ => Notes::NONE,
        }
    }

    #[inline]
    pub(crate) const fn wrong_kind(&'static self, op: Op, wanted: &'static &'static str) -> Error {
        Error::new(op, self, Cause::Kind(wanted))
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
