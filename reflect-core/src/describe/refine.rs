//! Better tables for a field, from what its parent can see of the concrete type.
//!
//! The derive cannot tell whether a field reflects, so it builds every candidate and [`__pick`]
//! keeps one. No candidate for a wrapped type reads its `TYPE`, which could be the one being built.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::wrappers;
use crate::reflect::type_of;
use crate::table::{Link, ListTable, OptionTable, PointerTable, Seal, Shape, Traits, Type, flags};

/// A candidate table, which only this module's unsafe functions can open.
pub struct __Candidate(Option<Type>);

/// No candidate.
pub const __NO_CANDIDATE: &__Candidate = &__Candidate(None);

/// An opaque leaf with all the traits that were found.
///
/// # Safety
/// `leaf` and `traits` are the probes' answers for one type.
pub const unsafe fn __leaf(leaf: Option<&'static Type>, traits: &'static Traits) -> __Candidate {
    __Candidate(match leaf {
        // SAFETY: the caller's promise.
        Some(leaf) => Some(Type { traits: Some(traits), seal: unsafe { Seal::new() }, ..*leaf }),
        None => None,
    })
}

/// Asks whether `Outer` is a wrapper of std's around `Inner`.
pub struct __Wrapper<Outer: ?Sized, Inner: ?Sized>(PhantomData<Outer>, PhantomData<Inner>);

/// The answer where it is not.
///
/// # Safety
/// No other impl may exist, since tables trust the answer.
pub unsafe trait __NoWrapper {
    /// None.
    const WRAPPER: __Candidate = __Candidate(None);
}

// SAFETY: this is the one impl.
unsafe impl<Outer: ?Sized, Inner: ?Sized> __NoWrapper for __Wrapper<Outer, Inner> {}

macro_rules! wrappers {
    ($($outer:ty => $table:expr;)*) => {$(
        impl<T> __Wrapper<$outer, T> {
            /// The wrapper's table, with `()` where the content's belongs.
            // SAFETY: nothing reads the table until `__around` has put the content's in.
            pub const WRAPPER: __Candidate = __Candidate(Some(unsafe { $table }));
        }
    )*};
}

const HOLE: &Type = type_of::<()>();

wrappers! {
    Option<T> => wrappers::option::<T>(Seal::new(), HOLE);
    [T] => wrappers::slice::<T>(Seal::new(), Link::Direct(HOLE));
    Vec<T> => wrappers::vec::<T>(Seal::new(), type_of::<[()]>());
    Box<T> => wrappers::thin_box::<T>(Seal::new(), HOLE);
}

/// Puts a wrapper around a candidate. A `Vec` goes around the candidate for its slice.
///
/// # Safety
/// `wrapper` is the answer for the type of `inner`, or for its element if `inner` is a slice.
pub const unsafe fn __around(wrapper: __Candidate, inner: &'static __Candidate) -> __Candidate {
    let (Some(outer), Some(inner)) = (wrapper.0, &inner.0) else { return __Candidate(None) };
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

/// The traits of a generic type, with those that only its concrete form has. `nested` keeps a
/// container's `Debug`, in case that of its content is out of the table's reach.
pub const fn __merge(base: &'static Type, found: Traits, nested: bool) -> Traits {
    macro_rules! or {
        ($cap:ident if $wanted:expr) => {
            if $wanted && base.traits().$cap.is_none() { found.$cap } else { base.traits().$cap }
        };
    }
    let refinable = base.has(flags::REFINABLE);
    Traits {
        debug: or!(debug if nested || !base.has(flags::TABLE_DEBUG)),
        display: or!(display if refinable && !base.has(flags::KEEPS_SECRETS)),
        default: or!(default if refinable),
        methods: or!(methods if refinable),
        ..*base.traits()
    }
}

/// A generic type's table with merged traits, if that is `wanted`.
///
/// # Safety
/// `traits` are what [`__merge`] gave for `base` and the probes' answers for its type.
pub const unsafe fn __refine(
    base: &'static Type,
    traits: &'static Traits,
    wanted: bool,
) -> __Candidate {
    // The table of a type without parameters knows all that a parent can.
    if !wanted || base.has(flags::LIFETIME_FREE) {
        return __Candidate(None);
    }
    let flags = if traits.debug.is_some() { base.flags & !flags::LOST_DEBUG } else { base.flags };
    // SAFETY: the caller's promise.
    __Candidate(Some(Type { traits: Some(traits), flags, seal: unsafe { Seal::new() }, ..*base }))
}

/// Marks a type that has a `redact` field, so that no parent lends it a `Display`.
pub const fn __keeping_secrets(ty: Type) -> Type {
    ty.with(flags::KEEPS_SECRETS)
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
    match if base.has(flags::STAND_IN) { &leaf.0 } else { &refined.0 } {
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
