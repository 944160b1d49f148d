//! Compile-time checks that the derive uses on generic types. They decide which bounds to emit, and
//! reject a type whose `Debug` or methods need stricter bounds than its table has.
//!
//! A macro cannot resolve names, so it asks the compiler about a *sample*: the type with
//! placeholder arguments, such as `Cell<&'a u8>` for a field written `Cell<T>`.

#![allow(missing_docs, reason = "only the derive's output names these")]

use core::fmt::Debug;
use core::hash::{BuildHasher, Hasher};
use core::marker::PhantomData;

use super::probe::__TableDebug;
use super::thunk::__Methods;
use crate::reflect::Reflect;
use crate::table::Type;

/// `T` if `CONDITION` is true, and otherwise a type that meets every bound that the derive emits.
/// So `__When<C, T>: Trait` is a conditional bound.
pub type __When<const CONDITION: bool, T> = <__If<CONDITION> as __Choose>::Then<T>;

pub struct __If<const CONDITION: bool>;

pub trait __Choose {
    type Then<T: ?Sized>: ?Sized;
}

impl __Choose for __If<true> {
    type Then<T: ?Sized> = T;
}

impl __Choose for __If<false> {
    type Then<T: ?Sized> = __Anything;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct __Anything;

// SAFETY: the table is made for `Self`.
unsafe impl Reflect for __Anything {
    const TYPE: &'static Type = &Type::leaf("", "", crate::traits_of!(Self));
}

impl Hasher for __Anything {
    fn finish(&self) -> u64 {
        0
    }

    fn write(&mut self, _: &[u8]) {}
}

impl BuildHasher for __Anything {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        *self
    }
}

/// Tests which type a path refers to. `Sample` has the form `for<'a> fn(Path<&'a u8, ..>)`, because
/// inside `for<'a>` the compiler does not check the arguments against the type's own bounds.
pub struct __Named<Sample>(PhantomData<Sample>);

pub trait __Unknown {
    /// Whether the path is a known cell, map or set, whose content or key needs bounds such as
    /// `Copy`, `Ord` or `Hash`.
    const IS_STANDARD: bool = false;
}

impl<Sample> __Unknown for __Named<Sample> {}

macro_rules! standard {
    ($([$($hasher:ident)?] $ty:ty;)*) => {$(
        impl<$($hasher)?> __Named<for<'a> fn($ty)> {
            pub const IS_STANDARD: bool = true;
        }
    )*};
}
standard! {
    [] core::cell::Cell<&'a u8>;
    [] alloc::collections::BTreeMap<&'a u8, &'a u8>;
    [] alloc::collections::BTreeSet<&'a u8>;
}

macro_rules! hashed {
    ($($feature:literal $map:ident $set:ident in $($module:ident)::*;)*) => {$(
        #[cfg(feature = $feature)]
        const _: () = {
            use $($module)::*::{$map, $set};
            standard!([S] $map<&'a u8, &'a u8, S>; [S] $set<&'a u8, S>;);
        };
    )*};
}
hashed! {
    "std" HashMap HashSet in std::collections;
    "indexmap" IndexMap IndexSet in indexmap;
    "hashbrown014" HashMap HashSet in hashbrown014;
    "hashbrown015" HashMap HashSet in hashbrown015;
    "hashbrown016" HashMap HashSet in hashbrown016;
    "hashbrown017" HashMap HashSet in hashbrown017;
}

/// Records a `Fact` about a derived type. It is implemented for the type's sample, so it needs none
/// of the type's bounds. `Local` is a type in the user's crate, which satisfies the orphan rule.
pub trait __Marked<Fact, Local> {}

/// The fact that a type's `Debug` is derived by `reflect_fmt`.
pub struct __HasOurDebug;

/// The fact that a type's fields name associated types, such as `T::Item`.
pub struct __Projects;

/// Lists the associated types that a type's fields name. A type that contains it must also require
/// them to reflect.
pub trait __Projections {
    type A: ?Sized;
    type B: ?Sized;
    type C: ?Sized;
    type D: ?Sized;
    type E: ?Sized;
    type F: ?Sized;
}

impl __Projections for __Anything {
    type A = Self;
    type B = Self;
    type C = Self;
    type D = Self;
    type E = Self;
    type F = Self;
}

/// Tests for a `__Marked` impl. Method lookup picks `__Yes::__holds` if there is one, and otherwise
/// takes a reference and finds `__No::__holds`.
pub struct __Question<Sample, Fact>(PhantomData<(Sample, Fact)>);

pub trait __Yes<Local> {
    fn __holds(&self) -> __If<true> {
        __If
    }
}

impl<Sample: __Marked<Fact, Local>, Fact, Local> __Yes<Local> for __Question<Sample, Fact> {}

pub trait __No {
    fn __holds(&self) -> __If<false> {
        __If
    }
}

impl<Sample, Fact> __No for &__Question<Sample, Fact> {}

/// Returns the answer that is encoded in the closure's return type. The closure never runs.
pub const fn __answer<Sample, Fact, const YES: bool>(
    question: impl FnOnce(&__Question<Sample, Fact>) -> __If<YES>,
) -> bool {
    core::mem::forget(question);
    YES
}

/// A sample type argument with no traits at all.
pub struct __Bare;

/// The fallback for the constants that the derive defines on its `__Sample` struct, used when a
/// sample does not meet their bounds.
pub trait __NoSample {
    const HAS_DEBUG: bool = false;
    const FITS: bool = false;
}

impl<T> __NoSample for T {}

/// Detects an impl that the table cannot call, because it has stricter bounds than the table.
///
/// Stage 0 looks for the impl under the table's bounds. If it finds none, stage 1 looks again with
/// `_` for the type's arguments, where method lookup succeeds if any impl might apply. An impl that
/// only stage 1 finds is reported as a compile error.
pub struct __Reach<T: ?Sized, const STAGE: u8>(pub PhantomData<T>);

pub struct __Fine;

macro_rules! reach {
    ($($method:ident, $any:ident, $require:ident, $bound:path, $exists:ident, $fine:ident, $message:literal, $note:literal, $other:literal;)*) => {
        pub trait __Unreached<T: ?Sized>: Sized {
            $(fn $method<Any: ?Sized>(self, _: PhantomData<Any>) -> __Reach<Any, 1> { __Reach(PhantomData) })*
        }

        pub trait __NoImpl: Sized {
            fn __has_our_debug(self) -> Self { self }
            $(fn $any(self) -> __Fine { __Fine })*
        }

        $(
            impl<T: $bound + ?Sized> __Reach<T, 0> {
                pub fn $method<Any: ?Sized>(self, _: PhantomData<Any>) -> __Fine { __Fine }
            }

            impl<T: $bound + ?Sized> __Reach<T, 1> {
                pub fn $any(self) -> $exists { $exists }
            }

            pub struct $exists;

            #[diagnostic::on_unimplemented(message = $message, label = "its table could not call that impl", note = $note, note = $other)]
            pub trait $fine {}

            #[diagnostic::do_not_recommend]
            impl $fine for __Fine {}

            pub fn $require(_: impl $fine) {}
        )*
    };
}
reach! {
    __has_debug, __any_debug, __require_debug, Debug, __StricterDebug, __DebugInReach,
        "this type has a `Debug` that asks more of its parameters than `Reflect` does, and that may hide a field",
        "repeat the impl's bounds in `#[reflect(bound = \"..\")]`, or mark the fields `redact` in place of the impl",
        "or write `#[reflect(without(Debug))]`, and the type prints as `<hidden>`";
    __has_methods, __any_methods, __require_methods, __Methods, __StricterMethods, __MethodsInReach,
        "this type has a `#[methods]` block that asks more of its parameters than `Reflect` does",
        "repeat the block's bounds in `#[reflect(bound = \"..\")]`",
        "or write `#[reflect(without(methods))]` to leave the methods out";
}

impl<T: ?Sized> __Unreached<T> for __Reach<T, 0> {}

impl<T: ?Sized, const STAGE: u8> __NoImpl for __Reach<T, STAGE> {}

impl __NoImpl for __Fine {}

/// Skips the check for `reflect_fmt`'s derived `Debug`, which the table never needs to call.
impl<T: __TableDebug + ?Sized> __Reach<T, 0> {
    pub fn __has_our_debug(self) -> __Reach<(), 0> {
        __Reach(PhantomData)
    }
}

/// Unifies two types, so that the compiler can infer the `_` arguments after stage 1.
pub fn __same<T: ?Sized>(_: PhantomData<T>, _: PhantomData<T>) {}
