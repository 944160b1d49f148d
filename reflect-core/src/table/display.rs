//! A type's full name.

use alloc::string::ToString;
use core::fmt;

use super::{Identity, Type};

/// The name as Rust source would spell it: a user's types have their module, and std's do not.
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

/// What `type_name` gave, without std's modules.
pub(crate) fn short_name(name: &'static str) -> impl fmt::Display {
    let ends_path = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != ':';
    fmt::from_fn(move |f| {
        name.split_inclusive(ends_path).try_for_each(|path| {
            let name = path.rsplit(':').next().unwrap_or(path);
            match path.split_once("::") {
                Some(_) if is_std(path) => f.write_str(name),
                // Our own modules are private.
                Some(("reflect_core", _)) => write!(f, "reflect_core::{name}"),
                _ => f.write_str(path),
            }
        })
    })
}

impl Type {
    /// As `type_name` gives it, for a table that has parameters or is not the type's own.
    pub(crate) fn full_name(&self) -> &'static str {
        match self.identity {
            Identity::Erased(identity) => identity().1,
            Identity::Fixed(_) => self.name(),
        }
    }
}
