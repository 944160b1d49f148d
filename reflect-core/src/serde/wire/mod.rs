//! Works out the serialized form of a type. Writing, loading, patching and schema generation all
//! read the resulting [`Description`].
//!
//! A description is computed from the type's *table* (its constant `Type`), its tags and its
//! `#[serde(..)]` attributes. These terms are used throughout:
//!
//! - A *record* is a struct, a tuple or an enum variant. Its serialized content is a [`Body`], in
//!   which each field is a [`Property`].
//! - A *leaf* is a value without reflected parts.
//! - A type's *own* implementation is its `Serialize` or `Deserialize`, whether derived or not.
//! - A type is either *described* or *whole*, as [`Description`] explains.

mod body;
mod cache;
mod classify;
mod inside;
mod names;
mod property;
mod variants;

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;

pub use body::{Body, Layout};
use cache::Cache;
pub(super) use inside::{Inside, skipped};
pub(super) use names::Names;
use once_cell::race::OnceBox;
pub(super) use property::Missing;
pub use property::Property;
pub use variants::{Alternative, Alternatives, Tagging};

use crate::Type;

/// The options of a codec that affect how types are described.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    /// The key of the tags that supply names and options, such as `json`.
    pub tag: &'static str,
    /// Whether to ignore the serde implementations and attributes of types that derive `Reflect`.
    pub by_tables: bool,
}

/// The serialized form of one type, as returned by [`Codec::describe`](super::Codec::describe).
///
/// Each type is one of two kinds:
///
/// - A *described* type has keys and parts that the codec knows. Examples are containers, and most
///   structs that derive `Deserialize` or do not implement it. A merge or a patch descends into a
///   described type, and changes only the smallest part that the input names.
/// - A *whole* type can only be loaded in one piece, by its own code. An example is a type with a
///   hand-written `Deserialize`.
pub struct Description {
    ty: &'static Type,
    dialect: Dialect,
    /// The form that the table, the tags and the attributes imply. A hand-written implementation
    /// may use a different form.
    pub(super) declared: Form,
    /// The error message if the declaration is invalid, for example because two fields have the
    /// same key.
    declaration_error: Option<String>,
    // These are computed on first use.
    writer: OnceBox<Method>,
    loading: OnceBox<Loading>,
    inside: OnceBox<Inside>,
}

/// The structure of a type's serialized data, as returned by [`Description::form`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Form {
    /// A number, a `bool`, a `char` or a string. The type's [`Kind`](crate::Kind) says which.
    Scalar,
    /// An `Option`, a once cell or a `Weak`. The data is null, or that of the given type.
    Optional(&'static Type),
    /// A pointer, a cell or a lock. The data is that of the given type.
    Transparent(&'static Type),
    /// An array, a list or a set, with the type of its elements.
    List(&'static Type),
    /// A map, with the types of its keys and of its values.
    Map(&'static Type, &'static Type),
    /// A `dyn` value. The data is a map with one entry, from the concrete type's name to its data.
    Interface,
    /// A struct or a tuple.
    Struct(Body),
    /// An enum.
    Enum(Alternatives),
    /// The form is not known, for example because the type has a hand-written `Deserialize`.
    Unknown,
}

/// How a type is written, or how it is built.
pub(super) enum Method {
    /// The type's own `Serialize` or `Deserialize` is called.
    Own,
    /// Reflection is used, following the description.
    Described,
    /// Neither is possible. The string is the error message.
    Refused(String),
}

struct Loading {
    builder: Method,
    /// Whether the input is known to have the form in `Description::declared`.
    is_known: bool,
    is_whole: bool,
}

impl Dialect {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn describe(self, ty: &'static Type) -> &'static Description {
        static DESCRIPTIONS: Cache<Description> = Cache::new();
        DESCRIPTIONS.get(self, ty, || {
            let (declared, declaration_error) = match self.declare(ty) {
                Ok(form) => (form, None),
                Err(error) => (Form::Unknown, Some(error)),
            };
            let (writer, loading, inside) = (OnceBox::new(), OnceBox::new(), OnceBox::new());
            Description { ty, dialect: self, declared, declaration_error, writer, loading, inside }
        })
    }
}

impl Description {
    /// Returns the type that this describes.
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Returns the structure of the input for this type. A whole type usually has
    /// [`Form::Unknown`], but not always: the keys of a struct that derives `Deserialize` are known
    /// even if it exports none of its fields.
    #[inline]
    pub fn form(&self) -> &Form {
        if self.loading().is_known { &self.declared } else { &Form::Unknown }
    }

    /// Whether the type can only be loaded in one piece, so that a merge or a patch must replace
    /// all of it.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.loading().is_whole
    }

    #[inline]
    fn loading(&self) -> &Loading {
        self.loading.get_or_init(|| Box::new(self.classify_loading()))
    }

    #[inline]
    pub(super) fn builder(&self) -> &Method {
        &self.loading().builder
    }

    #[inline]
    pub(super) fn writer(&self) -> &Method {
        self.writer.get_or_init(|| Box::new(self.classify_writing()))
    }

    pub(super) fn is_built_by_own_impl(&self) -> bool {
        matches!(self.builder(), Method::Own)
    }

    pub(super) fn is_written_by_own_impl(&self) -> bool {
        matches!(self.writer(), Method::Own)
    }

    #[inline]
    pub(super) fn inside(&self) -> &Inside {
        self.inside.get_or_init(|| Box::new(self.dialect.scan_contents(self.ty)))
    }

    /// Returns the declared body of `record`, which is this struct or a variant of this enum.
    #[inline]
    pub(super) fn body_of(&self, record: crate::Record) -> Option<&Body> {
        match &self.declared {
            Form::Struct(body) => Some(body),
            Form::Enum(all) => Some(all.get(record.variant()?.index()).body()),
            _ => None,
        }
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Description");
        fields
            .field("ty", &self.ty)
            .field("form", self.form())
            .field("is_whole", &self.is_whole())
            .finish()
    }
}
