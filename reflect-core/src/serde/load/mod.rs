//! Loads serialized input by reflection, either to build a new value or to merge into a value.
//!
//! The files in this module use these terms, most of which come from `serde::wire`:
//!
//! - A *description* says what the serialized data of a type looks like. A *whole* type can be
//!   loaded only as a unit, by code that its author wrote, so a merge cannot step into it.
//! - A *body* describes the content of a *record*, which is a struct, a tuple or an enum variant.
//! - A *property* is a field as it appears in the data. Its *number* is its index in the body.
//! - An *inlined* struct is a field whose own fields are listed among the properties of its parent.
//!   A property's *route* is the list of field indices that leads to it through such structs.
//! - A *flattened* property, such as a map or an enum, has no key of its own. It receives the input
//!   entries that match no other property.
//! - A *secret* is a value that is marked `redact`. No error may quote input that could be a
//!   secret.
//! - A `Builder` creates values of one type. An `Editor` is a position in an existing value, with a
//!   log that undoes every change if the load fails.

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

/// The state of one build, merge or patch.
pub(super) struct Loader<'c> {
    pub codec: Choices<'c>,
    pub format: Format,
    root: &'static Type,
    /// The kinds of secret that the input may contain, which decide what an error may quote.
    secrets: Secrets,
    pub depth: usize,
    /// Whether the next scalar may be given as a string, because its field has the `string` option.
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

    /// Records that the input may contain data for `ty`, so that errors also hide that type's
    /// secrets.
    pub fn expect(&mut self, ty: &'static Type) {
        let theirs = self.describe(ty).inside().secrets;
        self.secrets = Secrets {
            any: self.secrets.any | theirs.any,
            numbers: self.secrets.numbers | theirs.numbers,
        };
    }

    /// Converts a failure to the public error, leaving out any input that could be a secret.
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

    /// Runs `read` one nesting level deeper, or fails if the input is nested too deeply.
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

/// Attributes a failure to the builder's type. If the value is a secret, this also removes any
/// input from the message and the path.
#[cold]
fn attribute_failure(failure: Failure, builder: Builder) -> Failure {
    if builder.is_marked_redact() {
        failure.in_secret(builder.ty())
    } else {
        failure.about(builder.ty())
    }
}
