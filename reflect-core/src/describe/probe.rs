//! Probes, which detect whether a type implements a trait, on stable Rust and in const context.
//!
//! `__Probe::<T>::NAME` resolves to an inherent const of [`__Probe`] if `T` meets the bounds of
//! that const's impl. Otherwise it resolves to the const of the same name in [`__Fallback`]. The
//! fallback always applies, so a user's trait with the same name causes an ambiguity error and
//! cannot supply a false answer.

use core::fmt::{Debug, Display};
use core::marker::PhantomData;

use super::declare::__Mode;
use super::dyn_cells::CellDebug;
use super::leaf::{Leaf, Printable, Unprobed};
use super::search::{__Mixed, Searched};
use super::thunk::{__Exactly, Restore, Target};
use crate::reflect::{Describe, Own, Reflect, type_of};
use crate::table::Type;

/// The type whose associated consts report which traits `T` implements.
pub struct __Probe<T: ?Sized>(PhantomData<T>);

/// Marks a type whose `Debug` is `reflect_fmt`'s derive.
pub trait __TableDebug {}

/// Marks a derived type that has type parameters.
pub trait __Generic {
    /// The type arguments that must reflect, as a search's work list that continues with `Rest`.
    type Arguments<Rest>;
}

/// Implemented by `fn(__Exactly<T>)` only if `T` has no elided lifetime. An elided lifetime turns
/// that spelling into the different type `for<'a> fn(..)`.
pub trait FirstOrder {}
impl<T: ?Sized> FirstOrder for fn(__Exactly<T>) {}

/// A probe's answer as a type, so that a trait bound can reject it during `cargo check`.
pub struct Answer<const YES: bool>(pub bool);

/// The answer of the `SOURCE` probe when `T` implements `Reflect`.
pub struct Reflects<T: ?Sized>(PhantomData<T>);

/// The answer of the `SOURCE` probe when `T` does not implement `Reflect`.
pub struct Foreign<T: ?Sized>(PhantomData<T>);

macro_rules! probes {
    ($($(#[$cfg:meta])* $name:ident: $ty:ty = $found:expr, if T: [$($bound:tt)*], else $otherwise:ty = $missing:expr;)*) => {
        /// The result of each probe when `T` does not meet its bound.
        ///
        /// # Safety
        /// No other impl may exist: tables trust the answers, and a `where` clause could select it.
        #[allow(missing_docs)]
        pub unsafe trait __Fallback<T: ?Sized> {
            $($(#[$cfg])* const $name: $otherwise = $missing;)*

            }

        $($(#[$cfg])*
        #[allow(missing_docs)]
        impl<T: $($bound)*> __Probe<T> {
            pub const $name: $ty = $found;
        })*
    };
    ($($(#[$cfg:meta])* $name:ident: $ty:ty = $found:expr, if T: [$($bound:tt)*];)* @rest { $($rest:tt)* }) => {
        probes! {
            $($(#[$cfg])* $name: Option<$ty> = Some($found), if T: [$($bound)*], else Option<$ty> = None;)*
            $($rest)*
        }
    };
}

// SAFETY: this is the only impl.
unsafe impl<T: ?Sized> __Fallback<T> for __Probe<T> {}

probes! {
    #[cfg(feature = "serde")]
    DERIVATION: fn() -> crate::table::Derivation = super::derived::derivation::<T>, if T: [serde::Deserialize<'static>];
    DYN_DEBUG: fn(&T, &mut core::fmt::Formatter<'_>) -> core::fmt::Result = T::fmt, if T: [Debug + ?Sized];
    LINK: fn() -> &'static Type = type_of::<T>, if T: [Reflect + ?Sized];
    IF_REFLECT: fn(&T) = |_| {}, if T: [Reflect];
    IF_DEBUG: fn(&T) = |_| {}, if T: [Debug];
    IF_DISPLAY: fn(&T) = |_| {}, if T: [Display];

    RESTORE: Restore<T> = T::__restore, if T: [Reflect + ?Sized];
    RESTORE_DESCRIBED: Restore<T> = T::restore, if T: [Target + ?Sized];
    CELL_DEBUG: CellDebug<T> = CellDebug::NEW, if T: [Debug + ?Sized];
    @rest {
        SOURCE: Reflects<T> = Reflects(PhantomData), if T: [Reflect + ?Sized], else Foreign<T> = Foreign(PhantomData);
        OUR_DEBUG: Answer<true> = Answer(true), if T: [__TableDebug + ?Sized], else Answer<false> = Answer(false);
        ANY_DEBUG: Answer<true> = Answer(true), if T: [Debug + ?Sized], else Answer<false> = Answer(false);
        #[cfg(feature = "serde")]
        HAS_SERIALIZE: bool = true, if T: [serde::Serialize], else bool = false;
        COPY: bool = true, if T: [Copy], else bool = false;

        SEND: bool = true, if T: [Send], else bool = false;
        SYNC: bool = true, if T: [Sync], else bool = false;
        BINDS_NO_LIFETIME: bool = true, if T: [FirstOrder], else bool = false;
    }
}

/// Maps an answer of the `SOURCE` probe to a description: the type's own table, or an opaque leaf.
pub trait Source {
    type Field: ?Sized;
    type Description: Searched<Self::Field>;
}

impl<T: Reflect + ?Sized> Source for Reflects<T> {
    type Field = T;
    type Description = Own;
}

impl<T: Printable> Source for Foreign<T> {
    type Field = T;
    type Description = Leaf<__Mixed, (Unprobed, ())>;
}

/// Returns a field's table, given the answer of its `SOURCE` probe.
pub const fn __table<M: __Mode, S: Source>(source: S) -> &'static Type {
    core::mem::forget(source);
    M::Of::<S::Field, S::Description>::TYPE
}

/// Holds for the answers `(OUR_DEBUG, ANY_DEBUG)` of a type that has `reflect_fmt`'s derived
/// `Debug`, or no `Debug` at all.
#[diagnostic::on_unimplemented(
    message = "this field is `redact`, but the type has a `Debug` that could print it",
    label = "would not stay hidden",
    note = "derive `reflect_fmt::Debug` in place of the other `Debug`"
)]
pub trait KeepsSecrets {}

#[diagnostic::do_not_recommend]
impl<const ANY: bool> KeepsSecrets for (Answer<true>, Answer<ANY>) {}

#[diagnostic::do_not_recommend]
impl KeepsSecrets for (Answer<false>, Answer<false>) {}

/// Compiles only if no `Debug` could print a `redact` field. Takes `(OUR_DEBUG, ANY_DEBUG)`.
pub const fn __check_redact<A: KeepsSecrets>(answers: A) {
    core::mem::forget(answers);
}

/// Like [`KeepsSecrets`], with an error message for attributes that change how a value prints.
#[diagnostic::on_unimplemented(
    message = "this attribute changes how the type prints, but the type has a `Debug` that ignores it",
    label = "would not be obeyed",
    note = "derive `reflect_fmt::Debug` in place of the other `Debug`"
)]
pub trait ObeysForm {}

#[diagnostic::do_not_recommend]
impl<A: KeepsSecrets> ObeysForm for A {}

/// Compiles only if no `Debug` ignores the printing attributes. Takes `(OUR_DEBUG, ANY_DEBUG)`.
pub const fn __check_form<A: ObeysForm>(answers: A) {
    core::mem::forget(answers);
}
