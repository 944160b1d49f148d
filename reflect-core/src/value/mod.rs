//! The two handles, and all that they do with one value in place. It is safe code on `ptr`.

mod cells;
mod channels;
mod collections;
mod get;
mod navigate;
mod no_setters;
mod set;
mod view;

use core::fmt;

pub use cells::{Guard, GuardMut};
pub use channels::SendError;
pub(crate) use navigate::{AddressOf, MAX_HOPS};
pub use view::{
    Elements, ElementsMut, Entries, EntriesIter, EntriesMut, Fields, FieldsMut, View, ViewMut,
};

use crate::ptr::{Mut, Owned, Ref};
use crate::reflect::{Describe, Own, Printing, Reflect};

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
pub struct Value<'a>(pub(crate) Ref<'a>);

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
pub struct ValueMut<'a>(pub(crate) Mut<'a>);

/// A handle to read `value`. For a `dyn` interface, it is a handle to the concrete value.
#[inline]
pub fn value_of<T: Reflect + ?Sized + 'static>(value: &T) -> Value<'_> {
    Value(Ref::new(value))
}

/// A handle to read and change `value`.
#[inline]
pub fn value_of_mut<T: Reflect + ?Sized + 'static>(value: &mut T) -> ValueMut<'_> {
    ValueMut(Mut::new(value))
}

/// Like [`value_of`], for a type that may borrow. The handle navigates and reads by kind, and
/// refuses whatever trusts type identity, such as `interface`.
///
/// Printers start here. A `dyn` value whose trait has a hand-written `Debug` counts as redacted,
/// since only a pointer to it can call that impl.
#[inline(always)]
pub fn value_of_borrowed<T: Reflect + ?Sized>(value: &T) -> Value<'_> {
    Value(Ref::to_show::<T, Own>(value))
}

/// Like [`value_of_borrowed`], for a type that is [described](Describe) from outside.
#[inline(always)]
pub fn value_described<D: Describe<T>, T: ?Sized>(value: &T) -> Value<'_> {
    Value(Ref::to_show::<T, D>(value))
}

/// Like [`value_of_borrowed`], with the table for printers. The handle panics if it is asked to build, change
/// or look up anything.
#[inline(always)]
pub fn __printed<T: Reflect + ?Sized>(value: &T) -> Value<'_> {
    Value(Ref::to_show::<T, Printing<Own>>(value))
}

/// The same for a described type. Under a bound of `Debug` alone, even a number is described as an opaque leaf.
#[inline(always)]
pub fn __identified<D: Describe<T>, T: ?Sized>(value: &T) -> Value<'_> {
    let place = Ref::to_show::<T, Printing<D>>(value);
    Value(if place.ty().kind() == crate::Kind::Opaque { place.identified() } else { place })
}

/// Like [`value_of_mut`], for a type that may borrow. The handle sets scalars and strings by kind,
/// and refuses whatever trusts type identity, such as `set`.
#[inline]
pub fn value_of_borrowed_mut<T: Reflect + ?Sized>(value: &mut T) -> ValueMut<'_> {
    ValueMut(Mut::borrowed(value))
}

impl<'a> ValueMut<'a> {
    /// A handle to the same value that borrows this one.
    #[inline]
    pub fn reborrow(&mut self) -> ValueMut<'_> {
        ValueMut(self.0.reborrow())
    }

    /// A shared handle that borrows this one.
    #[inline]
    pub fn as_value(&self) -> Value<'_> {
        Value(self.0.as_ref())
    }

    /// Gives up the right to write.
    #[inline]
    pub fn into_value(self) -> Value<'a> {
        Value(self.0.into_ref())
    }
}

impl Owned<'_> {
    /// A handle to read the value.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.as_ref())
    }

    /// A handle to change the value.
    #[inline]
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        ValueMut(self.as_mut())
    }
}

/// The type alone, since the content may be secret. `reflect_fmt::debug` shows the content.
impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({})", self.ty())
    }
}

/// The type alone, since the content may be secret.
impl fmt::Debug for ValueMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ValueMut({})", self.ty())
    }
}
