//! Better tables for a field, from what its parent can see of the concrete type.
//!
//! The derive cannot tell whether a field reflects, so it builds every candidate and [`__pick`]
//! keeps one. No candidate for a wrapped type reads its `TYPE`, which could be the one being built.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::pointers;
use crate::Type;
use crate::types::table::{Caps, Link, ListTable, OptionTable, PointerTable, Shape, traits};

/// A candidate table, which only this module's unsafe functions can open.
pub struct __Candidate(Option<Type>);

/// No candidate.
pub const __NO_CANDIDATE: &__Candidate = &__Candidate(None);

/// An opaque leaf with all the traits that were found.
///
/// # Safety
/// `leaf` and `caps` are the probes' answers for one type.
pub const unsafe fn __leaf(leaf: Option<&'static Type>, caps: &'static Caps) -> __Candidate {
    __Candidate(match leaf {
        Some(leaf) => Some(Type { caps: Some(caps), ..*leaf }),
        None => None,
    })
}

/// Asks whether `Outer` is a wrapper of std's around `Inner`.
pub struct __Shell<Outer: ?Sized, Inner: ?Sized>(PhantomData<Outer>, PhantomData<Inner>);

/// The answer where it is not.
///
/// # Safety
/// No other impl may exist, since tables trust the answer.
pub unsafe trait __NoShell {
    /// None.
    const SHELL: __Candidate = __Candidate(None);
}

// SAFETY: this is the one impl.
unsafe impl<Outer: ?Sized, Inner: ?Sized> __NoShell for __Shell<Outer, Inner> {}

macro_rules! shells {
    ($($outer:ty => $table:expr;)*) => {$(
        impl<T> __Shell<$outer, T> {
            /// The wrapper's table, with `()` where the content's belongs.
            // SAFETY: nothing reads the table until `__around` has put the content's in.
            pub const SHELL: __Candidate = __Candidate(Some(unsafe { $table }));
        }
    )*};
}

const HOLE: &Type = crate::type_of::<()>();

shells! {
    Option<T> => crate::impls::option::<T>(HOLE);
    [T] => crate::impls::slice::<T>(Link::Direct(HOLE));
    Vec<T> => crate::impls::vec::<T>(crate::type_of::<[()]>());
    Box<T> => pointers::thin_box::<T>(HOLE);
}

/// Puts a wrapper around a candidate. A `Vec` goes around the candidate for its slice.
///
/// # Safety
/// `shell` is the answer for the type of `inner`, or for its element if `inner` is a slice.
pub const unsafe fn __around(shell: __Candidate, inner: &'static __Candidate) -> __Candidate {
    let (Some(outer), Some(inner)) = (shell.0, &inner.0) else { return __Candidate(None) };
    let shape = match (outer.shape, inner.shape) {
        (Shape::List(list), Shape::Slice { elem }) => {
            Shape::List(ListTable { elem, slice: Some(inner), ..list })
        }
        // A renamed import can make the derive take one wrapper for another.
        (Shape::List(_), _) | (_, Shape::Slice { .. }) => return __Candidate(None),
        (Shape::Option(option), _) => Shape::Option(OptionTable { elem: inner, ..option }),
        (Shape::Pointer(pointer), _) => {
            Shape::Pointer(PointerTable { elem: Link::Direct(inner), ..pointer })
        }
        _ => Shape::Slice { elem: Link::Direct(inner) },
    };
    __Candidate(Some(Type { shape, ..outer }))
}

/// The caps of a generic type, with those that only its concrete form has. `nested` keeps a
/// container's `Debug`, in case that of its content is out of the table's reach.
pub const fn __merge(base: &'static Type, found: Caps, nested: bool) -> Caps {
    macro_rules! or {
        ($cap:ident if $wanted:expr) => {
            if $wanted && base.caps().$cap.is_none() { found.$cap } else { base.caps().$cap }
        };
    }
    let refinable = base.has(traits::REFINABLE);
    Caps {
        debug: or!(debug if nested || !base.has(traits::TABLE_DEBUG)),
        display: or!(display if refinable && !base.has(traits::KEEPS_SECRETS)),
        default: or!(default if refinable),
        methods: or!(methods if refinable),
        ..*base.caps()
    }
}

/// A generic type's table with merged caps, if that is `wanted`.
///
/// # Safety
/// `caps` are what [`__merge`] gave for `base` and the probes' answers for its type.
pub const unsafe fn __refine(
    base: &'static Type,
    caps: &'static Caps,
    wanted: bool,
) -> __Candidate {
    // The table of a type without parameters knows all that a parent can.
    if !wanted || base.has(traits::LIFETIME_FREE) {
        return __Candidate(None);
    }
    let traits = if caps.debug.is_some() { base.traits & !traits::LOST_DEBUG } else { base.traits };
    __Candidate(Some(Type { caps: Some(caps), traits, ..*base }))
}

/// Marks a type that has a `redact` field, so that no parent lends it a `Display`.
pub const fn __keeping_secrets(ty: Type) -> Type {
    ty.with(traits::KEEPS_SECRETS)
}

/// `leaf` if the field does not reflect, and `refined` if it does. Without one, `base`.
///
/// # Safety
/// All three are for one type.
pub const unsafe fn __pick(
    base: &'static Type,
    leaf: &'static __Candidate,
    refined: &'static __Candidate,
) -> &'static Type {
    match if base.has(traits::STAND_IN) { &leaf.0 } else { &refined.0 } {
        Some(better) => better,
        None => base,
    }
}

/// The table of a field that is marked `opaque`.
///
/// # Safety
/// `leaf` is for `T`.
pub const unsafe fn __opaque<T: core::fmt::Debug>(leaf: &'static __Candidate) -> &'static Type {
    leaf.0.as_ref().expect("a type with `Debug` has a leaf")
}
