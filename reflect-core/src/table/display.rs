//! Formats a type's full name, including its module and its type arguments.

use alloc::string::ToString;
use core::fmt;

use super::{Identity, Type};

/// Writes the name as Rust source would spell it. std's types are written without their module.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = fmt::from_fn(|f| match self.identity {
            Identity::Erased(identity) => short_name(identity().1).fmt(f),
            Identity::Fixed(_) if self.module.is_empty() || is_std(self.module) => {
                f.write_str(self.name())
            }
            Identity::Fixed(_) => write!(f, "{}::{}", self.module, self.name()),
        });
        if f.width().is_none() && f.precision().is_none() {
            name.fmt(f)
        } else {
            f.pad(&name.to_string())
        }
    }
}

fn is_std(path: &str) -> bool {
    matches!(path.split(':').next(), Some("core" | "alloc" | "std"))
}

/// Formats a result of `type_name` without the module paths of std's types.
pub(crate) fn short_name(name: &'static str) -> impl fmt::Display {
    let ends_path = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != ':';
    fmt::from_fn(move |f| {
        name.split_inclusive(ends_path).try_for_each(|path| {
            let name = path.rsplit(':').next().unwrap_or(path);
            match path.split_once("::") {
                Some(_) if is_std(path) => f.write_str(name),
                // This crate's modules are private, so name the type by its path from the root.
                Some(("reflect_core", _)) => write!(f, "reflect_core::{name}"),
                _ => f.write_str(path),
            }
        })
    })
}

impl Type {
    /// Returns the result of `type_name`. A derived or basic type without parameters does not store
    /// that, so its declared name is returned instead.
    pub(crate) fn full_name(&self) -> &'static str {
        match self.identity {
            Identity::Erased(identity) => identity().1,
            Identity::Fixed(_) => self.name(),
        }
    }
}
