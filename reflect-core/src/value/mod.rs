//! The handles [`Value`] and [`ValueMut`], and their methods for reading, navigating and changing a
//! value in place.
//!
//! A handle wraps a *place* from the `ptr` module: the value's address, its *table* (the constant
//! `Type` that describes it) and its *marks*. Marks are flag bits that a handle collects on the
//! path from the root value, such as "under a private field". All code here is safe.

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

#[cfg(doc)]
use crate::error::ErrorKind;
use crate::ptr::{Mut, Owned, Ref};
use crate::reflect::{Describe, Own, Printing, Reflect};

/// A shared handle to a value of any type, created by [`value_of`]. It reads the value and
/// navigates to its parts. To change a value, use a [`ValueMut`].
///
/// ```
/// use reflect_core::value_of;
///
/// let scores = vec![("math", 93), ("art", 71)];
/// let art = value_of(&scores).index(1)?;
/// assert_eq!((art.field(0)?.string()?, art.field(1)?.int()?), ("art", 71));
/// # Ok::<(), reflect_core::Error>(())
/// ```
///
/// # Methods by task
/// - Ask about the value: [`ty`](Self::ty), [`kind`](Self::kind), [`len`](Self::len),
///   [`variant`](Self::variant), [`is_nil`](Self::is_nil), [`is_exported`](Self::is_exported),
///   [`is_redacted`](Self::is_redacted).
/// - Read a scalar or a string: [`int`](Self::int), [`uint`](Self::uint), [`float`](Self::float),
///   [`bool`](Self::bool), [`char`](Self::char), [`string`](Self::string), [`bytes`](Self::bytes),
///   [`scalar`](Self::scalar).
/// - Get a typed reference: [`interface`](Self::interface), [`cast`](Self::cast).
/// - Go to one part: [`field`](Self::field), [`field_by_name`](Self::field_by_name),
///   [`index`](Self::index), [`map_index`](Self::map_index), [`elem`](Self::elem),
///   [`path`](Self::path), [`at`](Self::at).
/// - Visit all parts: [`view`](Self::view), [`fields`](Self::fields), [`iter`](Self::iter),
///   [`map_range`](Self::map_range), [`walk`](Self::walk).
/// - Look inside a cell or a lock: [`borrow`](Self::borrow), [`borrow_mut`](Self::borrow_mut),
///   [`with_path`](Self::with_path).
/// - Compare: [`deep_equal`](Self::deep_equal), [`equal`](Self::equal), [`is_zero`](Self::is_zero).
/// - Make a new value: [`deep_copy`](Self::deep_copy), [`convert`](Self::convert),
///   [`builder`](Self::builder).
/// - Call: [`method_by_name`](Self::method_by_name), [`methods`](Self::methods),
///   [`call`](Self::call).
/// - Use a channel: [`send`](Self::send), [`recv`](Self::recv).
///
/// # Access errors
/// Each method lists its own errors. These three depend on how the handle reached the value:
///
/// - [`ErrorKind::Unexported`]: the value is not *exported*. It is inside a field that is neither
///   `pub` nor marked `#[reflect(export)]`, or it has a private type and is behind a `dyn`. You can
///   read such a value by its kind and navigate in it. Methods that return a typed reference, copy,
///   build, call or send refuse it.
///   A private type behind a `dyn` can still be downcast, and its own methods can be called.
/// - [`ErrorKind::Borrowed`]: the handle is *borrowed*, meaning that the value's type may have
///   lifetimes other than `'static`, as with [`value_of_borrowed`]. A `TypeId` ignores lifetimes,
///   so the same methods refuse such a handle.
/// - [`ErrorKind::Unaligned`]: the value is a misaligned field of a packed struct. Any method that
///   needs a reference to the value returns this error. Scalars can still be read, and
///   [`borrow`](Self::borrow) makes an aligned copy of any field that is `Copy`.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub(crate) Ref<'a>);

/// An exclusive handle to a value of any type, created by [`value_of_mut`]. It can change the
/// value.
///
/// Navigating to a part consumes the handle. Call [`reborrow`](Self::reborrow) first if you need
/// the handle again, and [`as_value`](Self::as_value) to use the getters of [`Value`].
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
///
/// # Methods by task
/// - Ask about the value: [`ty`](Self::ty), [`kind`](Self::kind), [`len`](Self::len),
///   [`variant`](Self::variant), [`can_set`](Self::can_set).
/// - Go to one part: [`field`](Self::field), [`field_by_name`](Self::field_by_name),
///   [`index`](Self::index), [`map_index`](Self::map_index), [`elem`](Self::elem),
///   [`path`](Self::path), [`at`](Self::at), [`with_path`](Self::with_path).
/// - Visit all parts: [`view`](Self::view), [`fields`](Self::fields), [`iter`](Self::iter),
///   [`map_range`](Self::map_range).
/// - Set a scalar or a string: [`set_int`](Self::set_int), [`set_uint`](Self::set_uint),
///   [`set_float`](Self::set_float), [`set_bool`](Self::set_bool), [`set_char`](Self::set_char),
///   [`set_string`](Self::set_string).
/// - Replace the whole value: [`set`](Self::set), [`set_owned`](Self::set_owned),
///   [`set_value`](Self::set_value), [`replace`](Self::replace), [`set_zero`](Self::set_zero),
///   [`set_variant`](Self::set_variant).
/// - Set from text or from another type: [`parse`](Self::parse), [`parse_at`](Self::parse_at),
///   [`build_at`](Self::build_at), [`assign_from`](Self::assign_from).
/// - Change a list: [`push`](Self::push), [`insert`](Self::insert), [`remove`](Self::remove),
///   [`swap`](Self::swap), [`set_len`](Self::set_len), [`append_slice`](Self::append_slice),
///   [`copy_from`](Self::copy_from), [`clear`](Self::clear).
/// - Change a map or a set: [`set_map_index`](Self::set_map_index),
///   [`remove_map_index`](Self::remove_map_index), [`clear`](Self::clear).
/// - Get a typed reference: [`interface_mut`](Self::interface_mut), [`cast_mut`](Self::cast_mut).
/// - Call: [`method_by_name`](Self::method_by_name), [`methods`](Self::methods).
///
/// # Setter errors
/// Besides the errors that it lists, a method that changes the value can return these:
///
/// - [`ErrorKind::Unexported`] if the value is [not exported](Value#access-errors).
/// - [`ErrorKind::NotSettable`] if the value is behind a shared pointer or a `Pin`, or is a map
///   key, a set element or a byte of a string.
/// - [`ErrorKind::Borrowed`] if the method moves a whole value in or out, and this handle or the
///   new value is [borrowed](Value#access-errors). Scalars and strings can still be set by kind.
/// - [`ErrorKind::Unaligned`] if the method edits a list or a map that is a misaligned field of a
///   packed struct.
///
/// [`can_set`](Self::can_set) checks for the first two in advance.
pub struct ValueMut<'a>(pub(crate) Mut<'a>);

/// Returns a handle that reads `value`. For a `dyn` interface, the handle refers to the concrete
/// value.
#[inline]
pub fn value_of<T: Reflect + ?Sized + 'static>(value: &T) -> Value<'_> {
    Value(Ref::new(value))
}

/// Returns a handle that reads and changes `value`.
#[inline]
pub fn value_of_mut<T: Reflect + ?Sized + 'static>(value: &mut T) -> ValueMut<'_> {
    ValueMut(Mut::new(value))
}

/// Like [`value_of`], but accepts a type that is not `'static`. The handle can navigate and read
/// values by kind. It [refuses](Value#access-errors) methods that rely on a `TypeId`, such as
/// [`Value::interface`].
///
/// Printers use this function. A `dyn` value whose trait has a hand-written `Debug` is treated as
/// redacted, because that implementation can only be called through a pointer to the value.
#[inline(always)]
pub fn value_of_borrowed<T: Reflect + ?Sized>(value: &T) -> Value<'_> {
    Value(Ref::to_show::<T, Own>(value))
}

/// Like [`value_of_borrowed`], for a type that does not implement [`Reflect`] but is
/// [described](Describe) by `D`.
#[inline(always)]
pub fn value_described<D: Describe<T>, T: ?Sized>(value: &T) -> Value<'_> {
    Value(Ref::to_show::<T, D>(value))
}

/// Like [`value_of_borrowed`], but uses the reduced table that is meant for printers. The handle
/// panics if it is asked to build, change or look up anything.
#[inline(always)]
pub fn __printed<T: Reflect + ?Sized>(value: &T) -> Value<'_> {
    Value(Ref::to_show::<T, Printing<Own>>(value))
}

/// Like [`__printed`], for a type that is described by `D`. Under a bound of only `Debug`, even a
/// number is described as an opaque leaf, so this restores the real table of a scalar or a string.
#[inline(always)]
pub fn __identified<D: Describe<T>, T: ?Sized>(value: &T) -> Value<'_> {
    let place = Ref::to_show::<T, Printing<D>>(value);
    Value(if place.ty().kind() == crate::Kind::Opaque { place.identified() } else { place })
}

/// Like [`value_of_mut`], but accepts a type that is not `'static`. The handle can set scalars and
/// strings by kind. It refuses methods that rely on a `TypeId`, such as [`ValueMut::set`].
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

    /// Converts this handle to a shared handle with the same lifetime.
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

/// Prints only the type, because the content may be secret. `reflect_fmt::debug` shows the content.
impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({})", self.ty())
    }
}

/// Prints only the type, because the content may be secret.
impl fmt::Debug for ValueMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ValueMut({})", self.ty())
    }
}
