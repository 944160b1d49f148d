//! Finding the description of any type, by its type and not its spelling.
//!
//! Only method lookup can ask whether a type has a trait, and only where the type is concrete. So a
//! macro writes a chain of calls on the types here, in a closure that never runs. Each `__step` takes
//! one type off a list of work; then each leaf is asked for its traits. The chain's result type
//! holds the description. Nothing trusts the search: a description compiles only if it is true.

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

/// Says that a type names no lifetime and no parameter, and so is `'static`.
pub struct __Static;

/// Says what is known of the parts of any other type, in a list.
pub struct __Mixed<Hints = ()>(PhantomData<Hints>);

/// Says that a type is in a signature, where it needs neither `Debug` nor `Sized`, and whether it is `'static`.
pub struct __Passed<const IS_STATIC: bool>;
/// Work: a type to describe.
pub struct Part<T: ?Sized, Hint>(PhantomData<Hint>, PhantomData<T>);

/// Work: an argument of a generic type that does not reflect, which may be the reason.
pub struct __Argument<T: ?Sized>(PhantomData<T>);

/// A token: a description that is complete.
pub struct Known<D>(PhantomData<D>);

/// A token: a container, whose parts come before it in the list.
pub struct Opened<Parts: ?Sized>(PhantomData<Parts>);

/// A token: a leaf, with the traits found so far.
pub struct Closed<T: ?Sized, Hint, Found>(PhantomData<(Hint, Found)>, PhantomData<T>);

/// A search with work left. `With` has the descriptions that the user gave. It derefs to the next
/// `CHOICE`, so lookup takes the first `__step` whose bounds hold.
pub struct Search<const CHOICE: u8, With, Work, Tokens>(PhantomData<(With, Work, Tokens)>);

/// A search that waits at a leaf. `Stack` has the descriptions of the tokens before it.
pub struct Asking<T: ?Sized, Hint, Found, Tokens, Stack>(
    PhantomData<(Hint, Found, Tokens, Stack)>,
    PhantomData<T>,
);

/// A search that has ended.
pub struct Done<D>(PhantomData<D>);

/// A search that has not started. It has no `Deref`, so lookup is quick for a type that reflects.
pub struct Begin<T: ?Sized, Hint>(PhantomData<Hint>, PhantomData<T>);

impl<T: Reflect + ?Sized, H> Begin<T, H> {
    pub fn __begin(self) -> Done<Own> {
        __never()
    }
}

/// The start for a type that does not reflect.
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

/// The start of a search that takes `T` as a leaf.
pub type __StartAtLeaf<T, Hint> = Asking<T, Hint, (), (), ()>;

/// A value of any type, for code that never runs.
pub fn __never<T>() -> T {
    unreachable!("the search happens in the type checker")
}

/// A description that a search can find.
pub trait Searched<T: ?Sized>: Describe<T> {
    /// The description of the table for printers.
    type Printed: Describe<T>;
}

/// Like `Printing<Own>` for a field, with one constant fewer on the way to the table. The compiler limits how
/// deeply constants nest, and with that how deeply structs can.
pub enum PrintedField {}

// SAFETY: `Reflect` promises the same, and `Printing` gives the same table.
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

/// The table that a search found.
pub const fn __found<M: __Mode, T: ?Sized, Hint, End: Finish<Description: Searched<T>>>(
    search: impl FnOnce(Begin<T, Hint>) -> End,
) -> &'static Type {
    core::mem::forget(search);
    M::Of::<T, End::Description>::TYPE
}

/// The same, for a field that is marked `opaque`.
pub const fn __found_leaf<M: __Mode, T: ?Sized, Hint, End: Finish<Description: Searched<T>>>(
    search: impl FnOnce(__StartAtLeaf<T, Hint>) -> End,
) -> &'static Type {
    core::mem::forget(search);
    M::Of::<T, End::Description>::TYPE
}

/// The same, for a field that has `with`.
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

/// Compiles only if a search succeeds for a result's true lifetimes.
#[inline]
pub fn __check_found<T, End: Finish<Description: Describe<T>>>(
    _: __Exactly<T>,
    _: impl FnOnce(Begin<T, __Passed<false>>) -> End,
) {
}

/// A description that came from `with`.
pub struct Given<D>(PhantomData<D>);

// SAFETY: `D` promises the same. Its type is sized, so the hidden items keep their defaults.
unsafe impl<T, D: Describe<T>> Describe<T> for Given<D> {
    const TYPE: &'static Type = D::TYPE;
    const __PRINTED: &'static Type = D::__PRINTED;
}

pub trait UsesGiven {
    const ANY: bool = false;
}

impl UsesGiven for Own {}

impl<H, Found> UsesGiven for Leaf<H, Found> {}

impl<D> UsesGiven for Given<D> {
    const ANY: bool = true;
}

// Stepping.

/// What a search becomes with this work left.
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

/// Each row: the choice, its bounds, what it takes off the work, the tokens before and after, and the
/// work that is left.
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

/// Gives each part of a container its share of the container's hint.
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

/// Works through tokens with a stack of descriptions, up to the next leaf.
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

/// A container's parts, as work before the rest.
pub trait Tuple {
    type Work<H: Hint, Rest>;
}

/// Joins the descriptions of a container's parts, which are on top of the stack.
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
        /// The answers where a bound does not hold, or no leaf waits.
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
// A trait that makes values is often there for one lifetime only, so only a `'static` leaf is asked.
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
    /// Goes on to the next leaf.
    pub fn __next(self) -> Tokens::State {
        __never()
    }
}

// Ending. A search that has run out of calls takes what is left as leaves.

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

/// The end of a chain of questions about one type.
pub trait Answers<T: ?Sized> {
    type Found: Finding<T>;
}

impl<T: ?Sized, H, Found: Finding<T>> Answers<T> for Asking<T, H, Found, (), ()> {
    type Found = Found;
}

/// The end of a chain.
pub trait Finish {
    /// What was found.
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

/// What lies beyond the last leaf that was asked.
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
