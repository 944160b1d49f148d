//! Adds the traits that only a concrete instantiation of a generic type has.
//!
//! The table of `Page<T>` is made under the bounds of its `impl Reflect`, so it cannot see an impl
//! such as `impl<T: Display> Display for Page<T>`. The derive for a struct with a `Page<User>`
//! field can see that impl. It probes for such traits, and gives the field a copy of the table that
//! includes them.

use super::declare::__Mode;
use super::leaf::Finding;
use super::search::{__StartAtLeaf, Answers, Begin, Finish, Hint, Searched};
use crate::reflect::Describe;
use crate::table::{Seal, Traits, Type, flags};

/// Returns the table that a search found, extended with the traits detected for `T` as a whole.
///
/// `IS_CONTAINER` means that `T` is a std container of a generic type. Only serde's traits are
/// detected for such a container.
pub const fn __refined<M: __Mode, T, H: Hint, const IS_CONTAINER: bool, End, Whole>(
    search: impl FnOnce(Begin<T, H>, __StartAtLeaf<T, H>) -> (End, Whole),
) -> &'static Type
where
    End: Finish<Description: Searched<T>>,
    Whole: Answers<T>,
{
    core::mem::forget(search);
    let (base, found) = (M::Of::<T, End::Description>::TYPE, Whole::Found::TRAITS);
    let is_useful = match IS_CONTAINER {
        true => M::WRITES && (found.serialize.is_some() || found.deserialize.is_some()),
        false => base.has(flags::REFINABLE) && (M::WRITES || found.display.is_some()),
    };
    let refined = const {
        let traits = const {
            let found =
                Traits { is_concrete: H::IS_STATIC && !IS_CONTAINER, ..Whole::Found::TRAITS };
            &merge(
                M::Of::<T, End::Description>::TYPE,
                if M::WRITES { found } else { found.printed() },
            )
        };
        &Type {
            traits: Some(traits),
            // SAFETY: this table is a copy of a table for `T`, with traits that are for `T`.
            seal: unsafe { Seal::new() },
            ..*M::Of::<T, End::Description>::TYPE
        }
    };
    if is_useful { refined } else { base }
}

/// Returns the traits of `base`, with missing ones filled in from `found`.
const fn merge(base: &'static Type, found: Traits) -> Traits {
    let own = *base.traits();
    Traits {
        display: if own.display.is_none() && !base.has(flags::HAS_REDACTED_FIELD) {
            found.display
        } else {
            own.display
        },
        default: if own.default.is_none() { found.default } else { own.default },
        parse: if own.parse.is_none() { found.parse } else { own.parse },
        parse_error: if own.parse.is_none() { found.parse_error } else { own.parse_error },
        serialize: if own.serialize.is_none() { found.serialize } else { own.serialize },
        deserialize: if own.deserialize.is_none() { found.deserialize } else { own.deserialize },
        // A type that can be copied by its fields needs no `Clone`.
        clone: if own.clone.is_none() && !base.is_buildable() { found.clone } else { own.clone },
        is_concrete: found.is_concrete,
        ..own
    }
}
