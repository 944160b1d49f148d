//! Types by name, for programs that learn them at run time.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use crate::error::{Snippet, Suggestion};
use crate::ptr::Builder;
use crate::reflect::Reflect;
use crate::table::{Type, flags};

/// The types that a program lets its input name. It builds only what was added.
///
/// ```
/// use reflect_core::{Reflect, Registry};
///
/// #[derive(Reflect)]
/// struct Circle(pub f64);
///
/// let mut registry = Registry::new();
/// registry.add::<Circle>()?;
/// assert_eq!(registry.builder("Circle")?.parse("1.5")?.take::<Circle>()?.0, 1.5);
///
/// let typo = registry.builder("Cricle").unwrap_err();
/// assert_eq!(typo.to_string(), "no type is listed as `Cricle`; did you mean `Circle`?");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Registry {
    types: BTreeMap<String, Builder>,
    /// The first name of each type.
    names: BTreeMap<TypeId, String>,
}

impl Type {
    /// Its `json` tag, or else its name if that tells it from every other form of the type.
    pub(crate) fn listed_name(&'static self) -> Option<&'static str> {
        let tagged =
            self.tag("json").and_then(|tag| tag.split(',').next()).filter(|name| !name.is_empty());
        tagged.or(Some(self.name())).filter(|name| !name.is_empty() && !self.is_generic())
    }

    pub(crate) fn is_generic(&'static self) -> bool {
        !self.has(flags::LIFETIME_FREE) && self.full_name().contains('<')
    }
}

impl Registry {
    /// A registry with no types.
    pub fn new() -> Registry {
        Registry::default()
    }

    /// Lists `T` under its `json` tag, or else its name. A generic type needs [`add_as`](Self::add_as).
    pub fn add<T: Reflect + 'static>(&mut self) -> Result<&mut Registry, RegistryError> {
        let unnamed = || RegistryError(Problem::Unnamed(T::TYPE));
        self.add_as::<T>(T::TYPE.listed_name().ok_or_else(unnamed)?)
    }

    /// Lists `T` under this name, which no other type may have. A type with several names is written
    /// with the first.
    pub fn add_as<T: Reflect + 'static>(
        &mut self,
        name: &str,
    ) -> Result<&mut Registry, RegistryError> {
        let first = self.types.entry(name.into()).or_insert(Builder::of::<T>()).ty();
        let ty = T::TYPE;
        if first != ty {
            return Err(RegistryError(Problem::Clash(name.into(), [first, ty])));
        }
        self.names.entry(ty.id()).or_insert_with(|| name.into());
        Ok(self)
    }

    /// The builder for the type with this name.
    pub fn builder(&self, name: &str) -> Result<Builder, RegistryError> {
        let unknown = || Problem::Unknown(Snippet::new(name), self.types.keys().cloned().collect());
        self.types.get(name).copied().ok_or_else(|| RegistryError(unknown()))
    }

    /// The name that a type is written with, if it is listed.
    pub fn name_of(&self, ty: &Type) -> Option<&str> {
        self.names.get(&ty.id()).map(String::as_str)
    }

    /// Each name with its builder, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Builder)> + Clone {
        self.types.iter().map(|(name, builder)| (name.as_str(), *builder))
    }

    /// The same for the types that list the interface `I`, as in `implementors::<dyn Shape>()`.
    pub fn implementors<I: Reflect + ?Sized>(
        &self,
    ) -> impl Iterator<Item = (&str, Builder)> + Clone {
        self.iter().filter(|(_, builder)| builder.ty().implements(I::TYPE))
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(name, builder)| (name, builder.ty()))).finish()
    }
}

/// Why a [`Registry`] refused a type or a name.
#[derive(Clone)]
pub struct RegistryError(Problem);

#[derive(Clone)]
enum Problem {
    Unnamed(&'static Type),
    Clash(String, [&'static Type; 2]),
    /// With the names that there are.
    Unknown(Snippet, Vec<String>),
}

impl fmt::Display for RegistryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Problem::Unnamed(ty) => {
                write!(f, "`{ty}` has no name of its own; give it one with `add_as`")
            }
            Problem::Clash(name, [first, second]) => write!(
                f,
                "`{first}` and `{second}` are both named `{}`; give one another name with `add_as`",
                name.escape_debug()
            ),
            Problem::Unknown(typed, names) => {
                let names = &names.iter().map(String::as_str).collect::<Vec<_>>();
                write!(f, "no type is listed as `{typed}`{}", Suggestion { typed: *typed, names })
            }
        }
    }
}

impl fmt::Debug for RegistryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for RegistryError {}
