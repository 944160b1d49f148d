//! Finding out which traits a type has, on stable Rust and in const context.
//!
//! An inherent const of [`__Probe`] outranks the one of the same name in [`__Fallback`], and exists
//! only where its bounds hold. The fallback always applies, so a trait of the user's own that
//! offers the same name makes the call ambiguous and cannot win.

use core::fmt::{Debug, Display};
use core::marker::PhantomData;

use super::declare::__Mode;
use super::dyn_cells::CellDebug;
use super::leaf::{Leaf, Printable, Unprobed};
use super::search::{__Mixed, Searched};
use super::thunk::{__Exactly, Restore, Target};
use crate::reflect::{Describe, Own, Reflect, type_of};
use crate::table::Type;

/// Asks about `T`.
pub struct __Probe<T: ?Sized>(PhantomData<T>);

/// Marks a type whose `Debug` is `reflect_fmt`'s derive.
pub trait __TableDebug {}

/// Marks a derived type that has type parameters.
pub trait __Generic {
    /// Those that must reflect, as work for a search, before the rest.
    type Arguments<Rest>;
}

/// `fn(__Exactly<T>)` for a `T` that leaves out no lifetime. Otherwise that spelling is `for<'a> fn(..)`.
pub trait FirstOrder {}
impl<T: ?Sized> FirstOrder for fn(__Exactly<T>) {}

/// A probe's answer as a type, so that `cargo check` can refuse it.
pub struct Answer<const YES: bool>(pub bool);

/// Says that `T` reflects.
pub struct Reflects<T: ?Sized>(PhantomData<T>);

/// Says that `T` does not.
pub struct Foreign<T: ?Sized>(PhantomData<T>);

macro_rules! probes {
    ($($(#[$cfg:meta])* $name:ident: $ty:ty = $found:expr, if T: [$($bound:tt)*], else $otherwise:ty = $missing:expr;)*) => {
        /// The answers where a bound does not hold.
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

// SAFETY: this is the one impl.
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

/// Where a field's table comes from.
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

/// The table for a probe's `SOURCE`.
pub const fn __table<M: __Mode, S: Source>(source: S) -> &'static Type {
    core::mem::forget(source);
    M::Of::<S::Field, S::Description>::TYPE
}

/// A type whose `Debug`, if it has one, is ours.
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

/// Takes `OUR_DEBUG` and `ANY_DEBUG`.
pub const fn __check_redact<A: KeepsSecrets>(answers: A) {
    core::mem::forget(answers);
}

/// The same, for an attribute that says how a value is printed.
#[diagnostic::on_unimplemented(
    message = "this attribute changes how the type prints, but the type has a `Debug` that ignores it",
    label = "would not be obeyed",
    note = "derive `reflect_fmt::Debug` in place of the other `Debug`"
)]
pub trait ObeysForm {}

#[diagnostic::do_not_recommend]
impl<A: KeepsSecrets> ObeysForm for A {}

/// Takes `OUR_DEBUG` and `ANY_DEBUG`.
pub const fn __check_form<A: ObeysForm>(answers: A) {
    core::mem::forget(answers);
}
