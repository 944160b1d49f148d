//! Loading: building a new value, and merging into one.

mod body;
mod build;
mod fill;
mod merge;
mod merge_record;
mod own;
mod scalar;
mod unknown_keys;
mod variant;
mod whole;

pub(super) use body::{not_exported, unknown_key};
pub(super) use fill::descend;
pub(super) use merge::{Mode, Target, add_entry, within_content};

use super::error::Secrets;
use super::format::Format;
use super::wire::Description;
use super::{Choices, LoadError, MAX_DEPTH};
use crate::erased::{Failure, Outcome};
use crate::{Builder, Registry, Type};

pub(super) const LOAD: crate::error::Op = &"load";

pub(super) struct Loader<'c> {
    pub codec: Choices<'c>,
    pub format: Format,
    root: &'static Type,
    secrets: Secrets,
    pub depth: usize,
    /// Whether the scalar that comes next may be given as text.
    reads_text: bool,
}

impl<'c> Loader<'c> {
    pub fn new(codec: Choices<'c>, root: Builder, format: Format) -> Self {
        let secrets = Secrets { any: root.is_marked_redact(), numbers: root.is_marked_redact() };
        Loader { codec, format, root: root.ty(), secrets, depth: 0, reads_text: false }
    }

    #[inline]
    pub fn describe(&self, ty: &'static Type) -> &'static Description {
        self.codec.describe(ty)
    }

    /// Notes a type that the input may be for, since its secrets count too.
    pub fn expect(&mut self, ty: &'static Type) {
        let theirs = self.describe(ty).inside().secrets;
        self.secrets = Secrets {
            any: self.secrets.any | theirs.any,
            numbers: self.secrets.numbers | theirs.numbers,
        };
    }

    #[cold]
    pub fn finish(&mut self, failure: Failure) -> LoadError {
        self.expect(self.root);
        let registry = self.codec.registry.filter(|_| self.describe(self.root).inside().unknown);
        registry
            .into_iter()
            .flat_map(Registry::iter)
            .for_each(|(_, listed)| self.expect(listed.ty()));
        failure.finish(self.root, self.secrets)
    }

    /// Reads a record, a list or a map.
    #[inline]
    fn nest<T>(&mut self, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth > MAX_DEPTH + 1 {
            return Err(Failure::too_deep());
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }
}

/// Prepares a failure in the value that this builder is for.
#[cold]
fn blame(failure: Failure, builder: Builder) -> Failure {
    if builder.is_marked_redact() {
        failure.in_secret(builder.ty())
    } else {
        failure.about(builder.ty())
    }
}
