//! Chooses a field's table at compile time, from its type rather than from how the type is spelled.
//!
//! A field may reflect, may be a container of types that do not (`Vec<Foreign>`), or may have only
//! `Debug`. A macro cannot tell which, because it sees only tokens, and generic code cannot branch
//! on whether a trait is implemented. Method lookup on a concrete type can: it skips a method whose
//! impl has unmet bounds, and tries the next candidate. So the derive emits a chain of method calls
//! in a closure that never runs. The state of the search is the *type* of each intermediate result,
//! and the final type names a *description*: a type that implements `Describe<T>`.
//!
//! # Terms
//!
//! - A list is a nested pair, `(First, (Second, ()))`. It is written `[First, Second]` below.
//! - The *work* list holds the types that still need a description.
//! - A *token* records the decision for one type: `Known` (it has a description), `Opened` (it is a
//!   container) or `Closed` (it is a leaf). New tokens go on the front of their list.
//! - A *hint* is what the macro can tell from the spelling, mainly whether the type is `'static`.
//! - A *question* is a method such as `__display`, which tests a leaf for one trait.
//!
//! # Phases
//!
//! 1. `__begin` returns `Done` at once if the type reflects, and otherwise starts a `Search`.
//! 2. Each `__step` takes one type off the work list and pushes a token. A container also adds its
//!    parts to the work list. The `steps!` table lists the rules in order of priority.
//! 3. When no work is left, `Fold` evaluates the tokens like a postfix expression, with a stack of
//!    descriptions. It pauses at each leaf, in the state `Asking`.
//! 4. Each question adds its trait to the leaf's list if the leaf implements it, and otherwise does
//!    nothing. `__next` resumes the fold, up to the next leaf or to `Done`.
//! 5. A function such as `__found` reads the description from the closure's return type.
//!
//! For `Vec<Foreign>`, where `Foreign` has only `Debug` and `Display`, the states are roughly:
//!
//! ```text
//! .__begin()    Search: work [Vec<Foreign>], tokens []
//! .__step()     Search: work [Foreign],      tokens [Opened]
//! .__step()     Asking about Foreign, as the tokens are [Closed<Foreign>, Opened]
//! .__stop()     unchanged
//! .__display()  Asking about Foreign, found [Display]
//! .__eq()       unchanged
//! result        Of<(Leaf<[Display]>,)>
//! ```
//!
//! The macro estimates the number of calls from the spelling. Extra calls do nothing. If there are
//! too few, as an alias can cause, `__stop` turns the remaining work into leaves, and `Finish`
//! marks the leaves that no question reached as `Unprobed`.
//!
//! Safety does not depend on the search. The bounds of each description's `Describe` impl check it
//! again, so a wrong description does not compile.

#![allow(missing_docs, reason = "the type-level functions here are private in all but name")]

use core::fmt::Display;
use core::marker::PhantomData;
use core::ops::Deref;
use core::str::FromStr;

use super::declare::__Mode;
use super::leaf::{Finding, Has, Leaf, LeafHint, Unprobed, UnreflectedArgument, traits};
use super::probe::{__Generic, __TableDebug};
use super::thunk::{__Exactly, __Methods};
use super::{Container, Of};
use crate::reflect::{Describe, Own, Printing, Reflect};
use crate::table::Type;

/// The hint for a type that names no lifetime and no parameter, and so is `'static`.
pub struct __Static;

/// The hint for any other type of a field. `Hints` lists a hint for each of its parts, if known.
pub struct __Mixed<Hints = ()>(PhantomData<Hints>);

/// The hint for a type in a method signature, which needs neither `Debug` nor `Sized`.
pub struct __Passed<const IS_STATIC: bool>;
/// A work item: a type to describe.
pub struct Part<T: ?Sized, Hint>(PhantomData<Hint>, PhantomData<T>);

/// A work item: a type argument of a derived generic type that does not reflect. If the argument
/// does not reflect either, it is recorded as the cause, for error messages.
pub struct __Argument<T: ?Sized>(PhantomData<T>);

/// A token for a type whose description `D` is complete.
pub struct Known<D>(PhantomData<D>);

/// A token for a container. The tokens of its parts precede it in the list.
pub struct Opened<Parts: ?Sized>(PhantomData<Parts>);

/// A token for a leaf, with the traits found so far.
pub struct Closed<T: ?Sized, Hint, Found>(PhantomData<(Hint, Found)>, PhantomData<T>);

/// A search with work left. `With` holds the descriptions from `#[reflect(with = ..)]`.
///
/// `CHOICE` numbers the rules in `steps!`. Each `Search` derefs to the next `CHOICE`, so method
/// lookup picks the first `__step` whose bounds hold.
pub struct Search<const CHOICE: u8, With, Work, Tokens>(PhantomData<(With, Work, Tokens)>);

/// A search that is paused at the leaf `T` for questions. `Tokens` are still to be folded, and
/// `Stack` holds the descriptions that were folded already.
pub struct Asking<T: ?Sized, Hint, Found, Tokens, Stack>(
    PhantomData<(Hint, Found, Tokens, Stack)>,
    PhantomData<T>,
);

/// A finished search, which found the description `D`.
pub struct Done<D>(PhantomData<D>);

/// A search that has not started. It has no `Deref`, so lookup is quick for a type that reflects.
pub struct Begin<T: ?Sized, Hint>(PhantomData<Hint>, PhantomData<T>);

impl<T: Reflect + ?Sized, H> Begin<T, H> {
    pub fn __begin(self) -> Done<Own> {
        __never()
    }
}

/// The fallback for `Begin::__begin`, used when the type does not reflect.
pub trait __BeginSearch {
    type Start;
    fn __begin(self) -> Self::Start;
}

impl<T: ?Sized, H> __BeginSearch for Begin<T, H> {
    type Start = __Start<T, H>;
    fn __begin(self) -> Self::Start {
        __never()
    }
}

/// The start of a search for `T`.
pub type __Start<T, Hint, With = ()> = Search<0, With, (Part<T, Hint>, ()), ()>;

/// The start of a search that treats `T` as a leaf, and only asks for its traits.
pub type __StartAtLeaf<T, Hint> = Asking<T, Hint, (), (), ()>;

/// Stands in for a value of any type, in code that is type-checked but never runs.
pub fn __never<T>() -> T {
    unreachable!("the search happens in the type checker")
}

/// A description that a search can find.
pub trait Searched<T: ?Sized>: Describe<T> {
    /// The description that provides the print-only table.
    type Printed: Describe<T>;
}

/// Like `Printing<Own>`, but it reaches a field's table through one constant fewer. The compiler
/// limits how deeply constants nest, which limits how deeply derived structs can nest.
pub enum PrintedField {}

// SAFETY: `Reflect` has the same contract, and `Printing<Own>` uses the same table.
unsafe impl<T: Reflect + ?Sized> Describe<T> for PrintedField {
    const TYPE: &'static Type = T::__PRINTED;
    const __IS_DYN: bool = T::__IS_DYN;

    unsafe fn __erase(this: *mut T) -> crate::table::Erased {
        // SAFETY: the caller's promise.
        unsafe { Printing::<Own>::__erase(this) }
    }
}

impl<T: Reflect + ?Sized> Searched<T> for Own {
    type Printed = PrintedField;
}

impl<T: ?Sized, H: LeafHint<T>, Found: Finding<T>> Searched<T> for Leaf<H, Found> {
    type Printed = Printing<Self>;
}

impl<T: ?Sized, Parts> Searched<T> for Of<Parts>
where
    Self: Describe<T>,
{
    type Printed = Printing<Self>;
}

impl<T, D: Describe<T>> Searched<T> for Given<D> {
    type Printed = Printing<Self>;
}

/// Returns the table for the description in the closure's return type. The closure never runs.
pub const fn __found<M: __Mode, T: ?Sized, Hint, End: Finish<Description: Searched<T>>>(
    search: impl FnOnce(Begin<T, Hint>) -> End,
) -> &'static Type {
    core::mem::forget(search);
    M::Of::<T, End::Description>::TYPE
}

/// Like [`__found`], for a field that is marked `opaque`.
pub const fn __found_leaf<M: __Mode, T: ?Sized, Hint, End: Finish<Description: Searched<T>>>(
    search: impl FnOnce(__StartAtLeaf<T, Hint>) -> End,
) -> &'static Type {
    core::mem::forget(search);
    M::Of::<T, End::Description>::TYPE
}

/// Like [`__found`], for a field that has `with`. It fails to compile if `with` is unused.
pub const fn __found_with<
    M: __Mode,
    T: ?Sized,
    Hint,
    With,
    End: Finish<Description: Searched<T> + UsesGiven>,
>(
    search: impl FnOnce(__Start<T, Hint, With>) -> End,
) -> &'static Type {
    assert!(
        End::Description::ANY,
        "the type in `#[reflect(with = ..)]` describes no part of its field"
    );
    core::mem::forget(search);
    M::Of::<T, End::Description>::TYPE
}

/// Compiles only if the search also succeeds for the actual lifetimes of a method's result.
#[inline]
pub fn __check_found<T, End: Finish<Description: Describe<T>>>(
    _: __Exactly<T>,
    _: impl FnOnce(Begin<T, __Passed<false>>) -> End,
) {
}

/// A description that came from `with`.
pub struct Given<D>(PhantomData<D>);

// SAFETY: `D` has the same contract. `T` is sized, so the other hidden items keep their defaults.
unsafe impl<T, D: Describe<T>> Describe<T> for Given<D> {
    const TYPE: &'static Type = D::TYPE;
    const __PRINTED: &'static Type = D::__PRINTED;
}

/// Reports whether any part of a description came from `with`.
pub trait UsesGiven {
    const ANY: bool = false;
}

impl UsesGiven for Own {}

impl<H, Found> UsesGiven for Leaf<H, Found> {}

impl<D> UsesGiven for Given<D> {
    const ANY: bool = true;
}

// Stepping through the work list.

/// Computes the state after a step: a `Search` if this work list has items, or else the fold.
pub trait Worklist<With, Tokens> {
    type State;
}

impl<With, Tokens: Fold<()>> Worklist<With, Tokens> for () {
    type State = Tokens::State;
}

impl<With, Tokens, First, Rest> Worklist<With, Tokens> for (First, Rest) {
    type State = Search<0, With, Self, Tokens>;
}

macro_rules! choices {
    ($([$($generics:tt)*] $with:ty: $from:literal => $to:literal;)*) => {$(
        impl<$($generics)* Work, Tokens> Deref for Search<$from, $with, Work, Tokens> {
            type Target = Search<$to, $with, Work, Tokens>;

            fn deref(&self) -> &Self::Target {
                &Search(PhantomData)
            }
        }
    )*};
}
choices! {
    [] (): 0 => 4;
    [A, B, C,] (A, B, C): 0 => 1;
    [With,] With: 1 => 2;
    [With,] With: 2 => 3;
    [With,] With: 3 => 4;
    [With,] With: 4 => 5;
    [With,] With: 5 => 6;
    [With,] With: 6 => 7;
}

/// Defines the `__step` methods. Each row has the form
/// `CHOICE [generics] With, work item, tokens before => tokens after, remaining work`.
///
/// The first rule that matches a `Part` wins:
/// - 0: the type reflects, and the field has no `with`.
/// - 1 to 3: one of the descriptions in `with` describes the type.
/// - 4: the type is a container, so its parts become work.
/// - 5: the type reflects.
/// - 6: the type is a derived generic type. It becomes a leaf, and its arguments become work.
/// - 7: any other type becomes a leaf.
///
/// The last two rows discard an `__Argument` that reflects, and record one that does not.
macro_rules! steps {
    ($($choice:literal [$($generics:tt)*] $with:ty, $item:ty, $before:ty => $after:ty, $work:ty;)*) => {$(
        impl<$($generics)*, Rest, Tokens> Search<$choice, $with, ($item, Rest), $before> {
            pub fn __step(&self) -> <$work as Worklist<$with, $after>>::State
            where
                $work: Worklist<$with, $after>,
            {
                __never()
            }
        }
    )*};
}
steps! {
    0 [T: Reflect + ?Sized, H] (), Part<T, H>, Tokens => (Known<Own>, Tokens), Rest;
    1 [T: ?Sized, H, A: Describe<T>, B, C] (A, B, C), Part<T, H>, Tokens => (Known<Given<A>>, Tokens), Rest;
    2 [T: ?Sized, H, A, B: Describe<T>, C] (A, B, C), Part<T, H>, Tokens => (Known<Given<B>>, Tokens), Rest;
    3 [T: ?Sized, H, A, B, C: Describe<T>] (A, B, C), Part<T, H>, Tokens => (Known<Given<C>>, Tokens), Rest;
    4 [T: Container<Parts: Tuple> + ?Sized, H: Hint, W] W, Part<T, H>, Tokens
        => (Opened<T::Parts>, Tokens), <T::Parts as Tuple>::Work<H, Rest>;
    5 [T: Reflect + ?Sized, H, W] W, Part<T, H>, Tokens => (Known<Own>, Tokens), Rest;
    6 [T: __Generic + ?Sized, H, W] W, Part<T, H>, Tokens => (Closed<T, H, ()>, Tokens), T::Arguments<Rest>;
    7 [T: ?Sized, H, W] W, Part<T, H>, Tokens => (Closed<T, H, ()>, Tokens), Rest;
    4 [T: Reflect + ?Sized, W] W, __Argument<T>, Tokens => Tokens, Rest;
    5 [T: ?Sized, W, U: ?Sized, H, Found] W, __Argument<T>, (Closed<U, H, Found>, Tokens)
        => (Closed<U, H, (UnreflectedArgument<T>, ())>, Tokens), Rest;
}

/// Splits a container's hint into the hint for its first part and the hint for the other parts.
pub trait Hint {
    const IS_STATIC: bool = false;
    type First;
    type Others: Hint;
}

impl Hint for __Static {
    const IS_STATIC: bool = true;
    type First = Self;
    type Others = Self;
}

impl<const IS_STATIC: bool> Hint for __Passed<IS_STATIC> {
    const IS_STATIC: bool = IS_STATIC;
    type First = Self;
    type Others = Self;
}

/// A hint that says that the type is `'static`.
pub trait IsStatic {}
impl IsStatic for __Static {}
impl IsStatic for __Passed<true> {}

impl Hint for __Mixed {
    type First = Self;
    type Others = Self;
}

impl<First, Others> Hint for __Mixed<(First, Others)>
where
    __Mixed<Others>: Hint,
{
    type First = First;
    type Others = __Mixed<Others>;
}

// Folding the tokens into one description.

/// Folds a list of tokens onto a stack of descriptions, and pauses at the next leaf.
pub trait Fold<Stack> {
    type State;
}

impl<D> Fold<(D, ())> for () {
    type State = Done<D>;
}

impl<D, Tokens: Fold<(D, Stack)>, Stack> Fold<Stack> for (Known<D>, Tokens) {
    type State = Tokens::State;
}

impl<Parts: Pop<Stack> + ?Sized, Tokens: Fold<Parts::Stack>, Stack> Fold<Stack>
    for (Opened<Parts>, Tokens)
{
    type State = Tokens::State;
}

impl<T: ?Sized, H, Found, Tokens, Stack> Fold<Stack> for (Closed<T, H, Found>, Tokens) {
    type State = Asking<T, H, Found, Tokens, Stack>;
}

/// Turns the tuple of a container's parts into work items in front of `Rest`.
pub trait Tuple {
    type Work<H: Hint, Rest>;
}

/// Pops the descriptions of a container's parts off the stack, and pushes the container's.
pub trait Pop<Stack> {
    type Stack;
}

macro_rules! list {
    ($rest:ty;) => { $rest };
    ($rest:ty; $first:ty $(, $others:ty)*) => { ($first, list!($rest; $($others),*)) };
}

macro_rules! work {
    ($hint:ty, $rest:ty;) => { $rest };
    ($hint:ty, $rest:ty; $first:ident $($others:ident)*) => {
        (Part<$first, <$hint as Hint>::First>, work!(<$hint as Hint>::Others, $rest; $($others)*))
    };
}

macro_rules! tuples {
    () => {};
    ($ty:ident $description:ident $(, $types:ident $descriptions:ident)*) => {
        impl<$($types,)* $ty: ?Sized> Tuple for ($($types,)* $ty,) {
            type Work<Hints: Hint, Rest> = work!(Hints, Rest; $($types)* $ty);
        }

        impl<$($types, $descriptions,)* $ty: ?Sized, $description, Below> Pop<list!(Below; $($descriptions,)* $description)> for ($($types,)* $ty,) {
            type Stack = (Of<($($descriptions,)* $description,)>, Below);
        }

        impl<$($descriptions: UsesGiven,)* $description: UsesGiven> UsesGiven for Of<($($descriptions,)* $description,)> {
            const ANY: bool = $($descriptions::ANY ||)* $description::ANY;
        }

        tuples!($($types $descriptions),*);
    };
}
tuples!(A DA, B DB, C DC, D DD, E DE, F DF, G DG, H DH, I DI, J DJ, K DK, L DL);

// Asking a leaf for its traits.

macro_rules! questions {
    ($($(#[$cfg:meta])* $method:ident $marker:ident [$($hint:tt)*] $h:ty, $bound:path;)*) => {
        /// The fallback methods, which leave the state unchanged. Method lookup picks them when a
        /// leaf lacks the trait in question, or has no steps left to take.
        #[allow(missing_docs)]
        pub trait __NoAnswer: Sized {
            fn __step(self) -> Self { self }
            fn __stop(self) -> Self { self }
            $(fn $method(self) -> Self { self })*
        }

        // Most searches end at once, and an inherent method is the quickest to find.
        impl<D> Done<D> {
            pub fn __step(self) -> Self { self }
            pub fn __stop(self) -> Self { self }
            pub fn __next(self) -> Self { self }
            $(pub fn $method(self) -> Self { self })*
        }

        $($(#[$cfg])*
        #[allow(drop_bounds)]
        impl<T: $bound, $($hint)* Found, Tokens, Stack> Asking<T, $h, Found, Tokens, Stack> {
            pub fn $method(self) -> Asking<T, $h, (Has<traits::$marker>, Found), Tokens, Stack> {
                __never()
            }
        })*
    };
}
// A trait that creates values is often implemented for only one lifetime, so a leaf is asked for
// such a trait only if it is `'static`.
questions! {
    __debug Debug [H,] H, core::fmt::Debug;
    __our_debug OurDebug [H,] H, __TableDebug;
    __drop Drop [H,] H, Drop;
    __methods Methods [H,] H, __Methods;
    __any_default Default [H,] H, Default;
    __sized Sized [H,] H, Sized;
    __display Display [H,] H, Display;
    __eq PartialEq [H,] H, PartialEq;
    __clone Clone [H,] H, Clone;
    #[cfg(feature = "serde")]
    __serialize Serialize [H,] H, serde::Serialize;
    __default Default [H: IsStatic,] H, Default;
    __parse FromStr [H: IsStatic,] H, FromStr;
    __parse_error ParseError [H: IsStatic,] H, FromStr<Err: Display>;
    #[cfg(feature = "serde")]
    __deserialize Deserialize [H: IsStatic,] H, serde::de::DeserializeOwned;
}

impl<T: ?Sized, H, Found, Tokens, Stack> __NoAnswer for Asking<T, H, Found, Tokens, Stack> {}

impl<T: ?Sized, H, Found, Tokens: Fold<(Leaf<H, Found>, Stack)>, Stack>
    Asking<T, H, Found, Tokens, Stack>
{
    /// Finishes this leaf, and resumes the fold up to the next leaf.
    pub fn __next(self) -> Tokens::State {
        __never()
    }
}

// Ending the search. If work remains after the last `__step`, `__stop` turns it into leaves.

impl<With, Work: GiveUp<Tokens>, Tokens> Search<0, With, Work, Tokens> {
    pub fn __stop(self) -> Work::State {
        __never()
    }
}

pub trait GiveUp<Tokens> {
    type State;
}

impl<Tokens: Fold<()>> GiveUp<Tokens> for () {
    type State = Tokens::State;
}

impl<T: ?Sized, H, Rest: GiveUp<(Closed<T, H, ()>, Tokens)>, Tokens> GiveUp<Tokens>
    for (Part<T, H>, Rest)
{
    type State = Rest::State;
}

impl<T: ?Sized, Rest: GiveUp<Tokens>, Tokens> GiveUp<Tokens> for (__Argument<T>, Rest) {
    type State = Rest::State;
}

/// Extracts the detected traits from a chain that only asked questions about `T`.
pub trait Answers<T: ?Sized> {
    type Found: Finding<T>;
}

impl<T: ?Sized, H, Found: Finding<T>> Answers<T> for Asking<T, H, Found, (), ()> {
    type Found = Found;
}

/// Extracts the description from the final state of a chain.
pub trait Finish {
    /// The description of the whole type.
    type Description;
}

impl<D> Finish for Done<D> {
    type Description = D;
}

impl<T: ?Sized, H, Found, Tokens, Stack> Finish for Asking<T, H, Found, Tokens, Stack>
where
    Tokens: Fold<(Leaf<H, Found>, Stack), State: Leftover>,
{
    type Description = <Tokens::State as Leftover>::Description;
}

/// Finishes the fold after the last question, and marks each remaining leaf as `Unprobed`.
pub trait Leftover {
    type Description;
}

impl<D> Leftover for Done<D> {
    type Description = D;
}

impl<T: ?Sized, H, Found, Tokens, Stack> Leftover for Asking<T, H, Found, Tokens, Stack>
where
    Tokens: Fold<(Leaf<H, (Unprobed, Found)>, Stack), State: Leftover>,
{
    type Description = <Tokens::State as Leftover>::Description;
}
