//! The two handles, and the ways to get one.

use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::{Mark, Place, Ptr, marks};
use crate::{Reflect, Type};

/// A shared handle to a value of any type. It reads and navigates, and has no setters.
///
/// ```
/// use reflect_core::value_of;
///
/// let scores = vec![("math", 93), ("art", 71)];
/// let art = value_of(&scores).index(1)?;
/// assert_eq!((art.field(0)?.string()?, art.field(1)?.int()?), ("art", 71));
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a>(Place<'a>);

/// An exclusive handle to a value of any type. A step consumes it, so take several steps from one
/// place with [`reborrow`](ValueMut::reborrow), and read with [`as_value`](ValueMut::as_value).
///
/// ```
/// use reflect_core::value_of_mut;
///
/// let mut pair = (1u8, String::new());
/// let mut handle = value_of_mut(&mut pair);
/// handle.reborrow().field(0)?.set(7u8)?;
/// handle.field(1)?.set_string("seven")?;
/// assert_eq!(pair, (7, "seven".to_string()));
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct ValueMut<'a>(pub(super) Place<'a>);

/// What [`value_of_borrowed`] gives for a sized value, in two words, which pass in registers. It
/// keeps a generic function small if all that it does is hand its argument on.
#[derive(Clone, Copy, Debug)]
pub struct Thin<'a>(NonNull<u8>, &'static Type, PhantomData<&'a ()>);

impl<'a> Thin<'a> {
    /// A handle to `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<T: Reflect>(value: &'a T) -> Thin<'a> {
        // SAFETY: a reference is not null.
        Thin(unsafe { NonNull::new_unchecked(value as *const T as *mut u8) }, T::TYPE, PhantomData)
    }

    /// The handle in full.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self) -> Value<'a> {
        // SAFETY: the parts came from a shared reference to a sized `T`, whose lifetimes are unknown.
        Value(unsafe {
            Place::new(Ptr::thin(self.0), self.1, Mark::root(marks::SHARED | marks::BORROWED))
        })
    }
}

/// What `addr` gives: a pointer whose target's type is known only at run time.
pub(crate) struct Address<'a>(pub Place<'a>);

impl<'a> Value<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(place: Place<'a>) -> Value<'a> {
        Value(place.with(marks::SHARED))
    }

    /// For a step from another `Value`, which has passed its marks on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn below(place: Place<'a>) -> Value<'a> {
        debug_assert!(place.mark.has(marks::SHARED));
        Value(place)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn place(self) -> Place<'a> {
        self.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rights(self) -> Place<'a> {
        self.0
    }
}

impl<'a> ValueMut<'a> {
    /// `place` is a step from a `ValueMut` that was consumed, and overlaps no other such step (P2).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(place: Place<'a>) -> ValueMut<'a> {
        ValueMut(place)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn place(&self) -> Place<'_> {
        // Other borrows of `self` may be live, so no step from here may borrow mutably.
        self.0.with(marks::SHARED)
    }

    /// For asking whether a write is allowed. A step from it needs exclusive access to `self` (P2).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rights(&self) -> Place<'_> {
        self.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn into_place(self) -> Place<'a> {
        self.0
    }

    /// A handle to the same value that borrows this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reborrow(&mut self) -> ValueMut<'_> {
        ValueMut(self.0)
    }

    /// A shared handle that borrows this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn as_value(&self) -> Value<'_> {
        Value::new(self.0)
    }

    /// Gives up the right to write.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_value(self) -> Value<'a> {
        Value::new(self.0)
    }
}

/// # Safety
/// `value` comes from a reference that lasts for `'a`, and `bits` satisfy P2 and P3.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn root<'a, T: Reflect + ?Sized>(value: *const T, bits: u8) -> Place<'a> {
    // SAFETY: a reference is live, aligned and not null, and T1 says what lies behind it. A thin
    // pointer skips `__erase`, so that each root type costs one function fewer to build.
    unsafe {
        if const { size_of::<*const T>() == size_of::<*const u8>() } {
            let addr = NonNull::new_unchecked(value as *mut u8);
            Place::new(Ptr::thin(addr), T::TYPE, Mark::root(bits))
        } else {
            let erased = T::__erase(NonNull::new_unchecked(value as *mut T));
            let mark = Mark::root(bits);
            Place::new(
                erased.ptr,
                erased.ty,
                if T::__IS_DYN { mark.unnamed(erased.ty) } else { mark },
            )
        }
    }
}

/// A handle to read `value`. For a `dyn` interface, it is a handle to the concrete value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn value_of<T: Reflect + ?Sized + 'static>(value: &T) -> Value<'_> {
    // SAFETY: the reference is shared and marked so, and `T` is `'static`.
    Value(unsafe { root(value, marks::SHARED) })
}

/// A handle to read and change `value`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn value_of_mut<T: Reflect + ?Sized + 'static>(value: &mut T) -> ValueMut<'_> {
    // SAFETY: the reference is exclusive, and `T` is `'static`.
    ValueMut(unsafe { root(value as *mut T, 0) })
}

/// Like [`value_of`], for a type that may borrow. The handle navigates and reads by kind, and
/// refuses whatever trusts type identity, such as `interface`.
///
/// Printers start here. A `dyn` value whose trait has a hand-written `Debug` counts as redacted,
/// since only a pointer to it can call that impl.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn value_of_borrowed<T: Reflect + ?Sized>(value: &T) -> Value<'_> {
    let masked = const { if T::__DYN_DEBUG.is_some() { marks::REDACTED } else { 0 } };
    // SAFETY: the reference is shared and marked so, and so is `T`'s unknown lifetime.
    Value(unsafe { root(value, marks::SHARED | marks::BORROWED | masked) })
}

/// Like [`value_of_mut`], for a type that may borrow. The handle sets scalars and strings by kind,
/// and refuses whatever trusts type identity, such as `set`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn value_of_borrowed_mut<T: Reflect + ?Sized>(value: &mut T) -> ValueMut<'_> {
    // SAFETY: the reference is exclusive, and `T`'s unknown lifetime is marked.
    ValueMut(unsafe { root(value as *mut T, marks::BORROWED) })
}

/// The type alone, since the content may be secret. `reflect_fmt::debug` shows the content.
impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({})", self.0.ty)
    }
}

/// The type alone, since the content may be secret.
impl fmt::Debug for ValueMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ValueMut({})", self.0.ty)
    }
}
