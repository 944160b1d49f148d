//! The description of a type's serialized form. Writing, loading, patching and the schema all read it.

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

/// The choices of a codec that change how types are described.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    /// The key of the tags that give names and options.
    pub tag: &'static str,
    /// Whether derived types' own impls and `#[serde(..)]` are passed over.
    pub by_tables: bool,
}

/// How a [`Codec`](super::Codec) sees one type; [`Codec::describe`](super::Codec::describe) gives it.
///
/// A type is either *described* or *whole*. A merge or a patch follows a described type down to the
/// smallest part that the input names. A whole type is loaded only as a whole, by its author's code.
pub struct Description {
    ty: &'static Type,
    dialect: Dialect,
    /// What the table, the tags and the attributes say. A hand-written impl may do otherwise.
    pub(super) declared: Form,
    /// Why the declaration cannot be used.
    mistake: Option<String>,
    // These are worked out when they are first needed.
    writer: OnceBox<Method>,
    loading: OnceBox<Loading>,
    inside: OnceBox<Inside>,
}

/// What the data of a type looks like.
#[derive(Debug)]
#[non_exhaustive]
pub enum Form {
    /// A number, a `bool`, a `char` or a string. The type's [`Kind`](crate::Kind) says which.
    Scalar,
    /// Null, or the data of this type: an `Option`, a once cell or a `Weak`.
    Optional(&'static Type),
    /// The data of this type: a pointer, a cell or a lock.
    Transparent(&'static Type),
    /// An array, a list or a set of this type.
    List(&'static Type),
    /// A map with these keys and values.
    Map(&'static Type, &'static Type),
    /// A `dyn` value, under the name of its type.
    Interface,
    /// A struct or a tuple.
    Struct(Body),
    /// An enum.
    Enum(Alternatives),
    /// Only the author's code knows.
    Unknown,
}

/// Whose code writes or builds a type.
pub(super) enum Method {
    Own,
    Described,
    Refused(String),
}

struct Loading {
    builder: Method,
    /// Whether input has the declared form.
    is_known: bool,
    is_whole: bool,
}

impl Dialect {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn describe(self, ty: &'static Type) -> &'static Description {
        static DESCRIPTIONS: Cache<Description> = Cache::new();
        DESCRIPTIONS.get(self, ty, || {
            let (declared, mistake) = match self.declare(ty) {
                Ok(form) => (form, None),
                Err(mistake) => (Form::Unknown, Some(mistake)),
            };
            let (writer, loading, inside) = (OnceBox::new(), OnceBox::new(), OnceBox::new());
            Description { ty, dialect: self, declared, mistake, writer, loading, inside }
        })
    }
}

impl Description {
    /// The type that is described.
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// What input for the type looks like. A whole type may have a known form too, such as a derived
    /// struct that exports none of its fields.
    #[inline]
    pub fn form(&self) -> &Form {
        if self.loading().is_known { &self.declared } else { &Form::Unknown }
    }

    /// Whether the type is loaded only as a whole.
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
        self.inside.get_or_init(|| Box::new(self.dialect.survey(self.ty)))
    }

    /// The declared body of a struct, or of the variant with this index.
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
