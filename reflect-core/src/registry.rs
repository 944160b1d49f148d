//! A registry that finds types by name, for programs that choose a type at run time.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use crate::error::{Snippet, Suggestion};
use crate::ptr::Builder;
use crate::reflect::Reflect;
use crate::table::{Type, flags};

/// A map from names to types, so that input such as a configuration file can choose which type to
/// build. Only the types that you add can be chosen.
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
    /// The first name under which each type was added.
    names: BTreeMap<TypeId, String>,
}

impl Type {
    /// The default name of this type in a registry: its `json` tag, or else its Rust name. A
    /// generic type has no default name, because all of its instantiations would share it.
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

    /// Registers `T` under its `json` tag, or under its Rust name if it has no tag.
    ///
    /// # Errors
    /// Fails if another type already has that name, or if `T` is generic or unnamed, like a tuple.
    /// Use [`add_as`](Self::add_as) in those cases.
    pub fn add<T: Reflect + 'static>(&mut self) -> Result<&mut Registry, RegistryError> {
        let unnamed = || RegistryError(Problem::Unnamed(T::TYPE));
        self.add_as::<T>(T::TYPE.listed_name().ok_or_else(unnamed)?)
    }

    /// Registers `T` under `name`. A type may have several names, and is serialized with the first.
    ///
    /// # Errors
    /// Fails if another type already has this name.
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
    ///
    /// # Errors
    /// Fails if no type has this name. The message suggests a similar name, if there is one.
    pub fn builder(&self, name: &str) -> Result<Builder, RegistryError> {
        let unknown = || Problem::Unknown(Snippet::new(name), self.types.keys().cloned().collect());
        self.types.get(name).copied().ok_or_else(|| RegistryError(unknown()))
    }

    /// The first name under which `ty` was registered, or `None` if it is not registered.
    pub fn name_of(&self, ty: &Type) -> Option<&str> {
        self.names.get(&ty.id()).map(String::as_str)
    }

    /// Iterates over the names and their builders, sorted by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Builder)> + Clone {
        self.types.iter().map(|(name, builder)| (name.as_str(), *builder))
    }

    /// Like [`iter`](Self::iter), but only yields the types that implement the interface `I`, as in
    /// `implementors::<dyn Shape>()`.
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
    /// The name that was asked for, and all registered names.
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
