//! Tables for opaque leaves: types without reflected parts, which are used only through their
//! traits. `search.rs` defines hints, and explains how the traits are detected.

use core::fmt::Debug;
use core::marker::PhantomData;

use super::probe::__TableDebug;
use super::search::{__Mixed, __Passed, __StartAtLeaf, __Static, Finish};
use super::shims;
use crate::reflect::Describe;
use crate::table::{Footprint, FormatFn, Kind, Seal, Shape, Traits, Type, flags};
use crate::value::{Value, value_described};

/// Describes a type as an opaque leaf. `Found` lists the traits that were detected for it.
pub struct Leaf<Hint = __Mixed, Found = ()>(PhantomData<(Hint, Found)>);

/// Returns a handle to any value that has `Debug`. The value is opaque: it has no fields or
/// elements.
///
/// ```
/// let pattern = std::ops::Bound::Included(1);
/// assert_eq!(format!("{:?}", reflect_core::opaque(&pattern).own_debug().unwrap()), "Included(1)");
/// ```
pub fn opaque<T: Debug>(value: &T) -> Value<'_> {
    value_described::<Leaf, T>(value)
}

/// A type that can be reflected as an opaque leaf.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has neither `Reflect` nor `Debug`",
    label = "cannot be reflected",
    note = "derive `Reflect` or `Debug` for it, or leave it out with `#[reflect(skip)]`",
    note = "if it has them only for some type arguments, say which with `#[reflect(bound = \"..\")]`"
)]
pub trait Printable: Debug + Sized {}

#[diagnostic::do_not_recommend]
impl<T: Debug> Printable for T {}

// SAFETY: a leaf has nothing but its traits and its footprint, which are made for `T`.
unsafe impl<T: ?Sized, Hint: LeafHint<T>, Found: Finding<T>> Describe<T> for Leaf<Hint, Found> {
    const TYPE: &'static Type = &Self::table::<T>(const { &Self::traits::<T>() });
    const __PRINTED: &'static Type = &Self::table::<T>(const { &Self::traits::<T>().printed() });
}

impl<Hint, Found> Leaf<Hint, Found> {
    const fn traits<T: ?Sized>() -> Traits
    where
        Hint: LeafHint<T>,
        Found: Finding<T>,
    {
        Traits {
            debug: if Hint::DEBUG.is_some() { Hint::DEBUG } else { Found::TRAITS.debug },
            ..Found::TRAITS
        }
    }

    const fn table<T: ?Sized>(traits: &'static Traits) -> Type
    where
        Hint: LeafHint<T>,
        Found: Finding<T>,
    {
        // SAFETY: a leaf has nothing but its traits and its footprint, which are made for `T`.
        let leaf = unsafe { Type::of_unsized::<T, u8>(Seal::new(), Kind::Opaque, Shape::Leaf) };
        let leaf = match (Hint::FOOTPRINT, Found::FOOTPRINT) {
            (Some(footprint), _) | (_, Some(footprint)) => Type { footprint, flags: 0, ..leaf },
            _ => leaf,
        };
        let hidden = if traits.debug.is_none() { flags::WITHOUT_DEBUG } else { 0 };
        leaf.with(flags::FALLBACK_LEAF | Hint::FLAGS | hidden).with_all(traits)
    }
}

/// What a hint requires of a leaf's type, and adds to its table. Other crates cannot name this
/// trait or [`Finding`], so they cannot add impls.
pub trait LeafHint<T: ?Sized> {
    const FLAGS: u32 = 0;
    /// Set for a field, which must be sized and have `Debug`, but not for a type in a signature.
    const DEBUG: Option<FormatFn> = None;
    const FOOTPRINT: Option<Footprint> = None;
}

impl<T: Printable + 'static> LeafHint<T> for __Static {
    const FLAGS: u32 = flags::STATIC;
    const DEBUG: Option<FormatFn> = Some(shims::debug::<T>());
    const FOOTPRINT: Option<Footprint> = Some(Footprint::of::<T>());
}

impl<T: Printable, Hints> LeafHint<T> for __Mixed<Hints> {
    const DEBUG: Option<FormatFn> = Some(shims::debug::<T>());
    const FOOTPRINT: Option<Footprint> = Some(Footprint::of::<T>());
}

impl<T: ?Sized + 'static> LeafHint<T> for __Passed<true> {
    const FLAGS: u32 = flags::STATIC;
}

impl<T: ?Sized> LeafHint<T> for __Passed<false> {}

/// A type-level list of the traits that were detected for `T`, such as
/// `(Has<Clone>, (Has<Display>, ()))`. An entry that adds a function to the table compiles only if
/// `T` really has that trait.
pub trait Finding<T: ?Sized> {
    const TRAITS: Traits = Traits::NONE;
    /// `TABLE_DEBUG` and `HAS_DROP`, for a derived type.
    const FLAGS: u32 = 0;
    /// Set if the list proves that `T` is `Sized`.
    const FOOTPRINT: Option<Footprint> = None;
}

impl<T: ?Sized> Finding<T> for () {}

/// The type argument that keeps a generic type from reflecting.
pub struct UnreflectedArgument<Argument: ?Sized>(PhantomData<Argument>);

impl<T: ?Sized, Argument: ?Sized> Finding<T> for (UnreflectedArgument<Argument>, ()) {
    const TRAITS: Traits =
        Traits { unreflected_argument: Some(core::any::type_name::<Argument>), ..Traits::NONE };
}

/// Records that a leaf's traits were not detected. Either the search ran out of calls, or the
/// derive mistook the type's name for one of std's.
pub struct Unprobed;

impl<T: ?Sized, Others: Finding<T>> Finding<T> for (Unprobed, Others) {
    const FOOTPRINT: Option<Footprint> = Others::FOOTPRINT;
    const TRAITS: Traits = Traits { is_unprobed: true, ..Others::TRAITS };
}

pub struct Has<Trait>(PhantomData<Trait>);

impl<T, Others: Finding<T>> Finding<T> for (Has<traits::Sized>, Others) {
    const TRAITS: Traits = Others::TRAITS;
    const FOOTPRINT: Option<Footprint> = Some(Footprint::of::<T>());
}

impl<T: __TableDebug, Others: Finding<T>> Finding<T> for (Has<traits::OurDebug>, Others) {
    const TRAITS: Traits = Others::TRAITS;
    const FLAGS: u32 = Others::FLAGS | flags::TABLE_DEBUG;
}

impl<T, Others: Finding<T>> Finding<T> for (Has<traits::Drop>, Others) {
    const TRAITS: Traits = Others::TRAITS;
    const FLAGS: u32 = Others::FLAGS | flags::HAS_DROP;
}

macro_rules! findings {
    ($($(#[$cfg:meta])* $marker:ident $field:ident $bound:path;)*) => {
        pub mod traits {
            pub struct Sized;
            pub struct OurDebug;
            pub struct Drop;
            $($(#[$cfg])* pub struct $marker;)*
        }

        $($(#[$cfg])*
        impl<T: $bound, Others: Finding<T>> Finding<T> for (Has<traits::$marker>, Others) {
            const TRAITS: Traits = Traits { $field: Some(shims::$field::<T>()), ..Others::TRAITS };
            const FLAGS: u32 = Others::FLAGS;
            const FOOTPRINT: Option<Footprint> = Some(Footprint::of::<T>());
        })*
    };
}
findings! {
    Debug debug Debug;
    Methods methods super::thunk::__Methods;
    Display display core::fmt::Display;
    PartialEq eq PartialEq;
    Clone clone Clone;
    Default default Default;
    FromStr parse core::str::FromStr;
    ParseError parse_error core::str::FromStr<Err: core::fmt::Display>;
    #[cfg(feature = "serde")]
    Serialize serialize serde::Serialize;
    #[cfg(feature = "serde")]
    Deserialize deserialize serde::de::DeserializeOwned;
}

/// The trait impls that [`traits_of!`](crate::traits_of) detected for `T`.
pub struct TraitsOf<T>(pub(crate) &'static Traits, PhantomData<fn(T) -> T>);

impl<T> core::fmt::Debug for TraitsOf<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "TraitsOf<{}>", core::any::type_name::<T>())
    }
}

/// Collects the traits that the closure's chain of calls detects. The closure never runs.
pub const fn __traits_of<
    T: Printable + 'static,
    Found: Finding<T>,
    End: Finish<Description = Leaf<__Static, Found>>,
>(
    search: impl FnOnce(__StartAtLeaf<T, __Static>) -> End,
) -> TraitsOf<T> {
    core::mem::forget(search);
    TraitsOf(const { &Traits { debug: Some(shims::debug::<T>()), ..Found::TRAITS } }, PhantomData)
}

/// Detects the traits of a `'static` type, for [`Type::leaf`] and [`Type::with_traits`].
///
/// The type must have `Debug`. The macro looks for `Display`, `Default`, `PartialEq`, `Clone`,
/// `FromStr` and serde's traits.
#[macro_export]
macro_rules! traits_of {
    ($ty:ty) => {{
        use $crate::__private::*;
        __traits_of::<$ty, _, _>(|search| {
            search
                .__display()
                .__eq()
                .__clone()
                .__serialize()
                .__default()
                .__parse()
                .__parse_error()
                .__deserialize()
        })
    }};
}

impl Type {
    /// The table of an opaque leaf, for its `unsafe impl Reflect`. Printers may show its `Display`
    /// in place of its `Debug`. If that would reveal something, use `#[reflect(opaque)]`.
    ///
    /// ```
    /// use reflect_core::{Reflect, Type, traits_of};
    ///
    /// #[derive(Debug, PartialEq)]
    /// struct Id(u32);
    ///
    /// // SAFETY: the table is made for `Self`.
    /// unsafe impl Reflect for Id {
    ///     const TYPE: &'static Type = &Type::leaf(module_path!(), "Id", traits_of!(Id));
    /// }
    /// assert!(reflect_core::deep_equal(&Id(1), &Id(1))?);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub const fn leaf<T>(module: &'static str, name: &'static str, traits: TraitsOf<T>) -> Type {
        // SAFETY: a leaf has nothing but its traits.
        unsafe { Type::of::<T>(Seal::new(), Kind::Opaque, Shape::Leaf) }
            .named(module, name)
            .with(flags::STATIC | flags::TRUSTED_DISPLAY)
            .with_all(traits.0)
    }

    /// Returns a copy of the table that `D` provides for `T`. Use it in an `unsafe impl Reflect`
    /// for `T`, for example with [`Type::with_traits`].
    pub const fn described<T, D: Describe<T>>() -> Type {
        // SAFETY: this is a copy of a correct table.
        Type { seal: unsafe { Seal::new() }, ..*D::TYPE }
    }

    /// Records that the type is `'static`, so that even a borrowed handle can replace the whole
    /// value.
    ///
    /// # Safety
    /// The table is for `T`.
    pub const unsafe fn of_static<T: 'static>(self) -> Type {
        self.with(flags::STATIC)
    }

    /// Adds the type's own trait impls to a table that has parts.
    ///
    /// `{:?}` then calls the type's `Debug`, while the other printers show the parts. The type's
    /// `PartialEq`, `Clone`, `FromStr` and serde impls take precedence over reflection on the
    /// parts.
    ///
    /// # Safety
    /// The table must be for `T`. Its `Debug` should hide nothing, and its parts should contain no
    /// user-defined types.
    pub const unsafe fn with_traits<T>(self, traits: TraitsOf<T>) -> Type {
        let others = self.flags & !(flags::TABLE_DEBUG | flags::REFINABLE);
        Type { flags: others | flags::STATIC | flags::TRUSTED_DEBUG, ..self }.with_all(traits.0)
    }
}
