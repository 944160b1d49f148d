//! Setters for scalars, strings and whole values, and downcasts to a mutable reference.

use alloc::borrow::ToOwned;

use super::ValueMut;
use super::get::{SIGNED, UNSIGNED};
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Cause, Error, Op, Snippet};
use crate::ptr::{Integer, Owned, Scalar};
use crate::reflect::Reflect;

impl<'a> ValueMut<'a> {
    /// Sets a signed integer of any width.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a signed integer, [`ErrorKind::Overflow`] if `value`
    /// does not fit (where Go would truncate), or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set_int(&mut self, value: i64) -> Result<(), Error> {
        self.set_integer(&"set_int", Integer::Signed(value.into()))
    }

    /// Sets an unsigned integer of any width.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not an unsigned integer, [`ErrorKind::Overflow`] if
    /// `value` does not fit, or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set_uint(&mut self, value: u64) -> Result<(), Error> {
        self.set_integer(&"set_uint", Integer::Unsigned(value.into()))
    }

    /// Like [`set_int`](Self::set_int), but takes an `i128`.
    ///
    /// # Errors
    /// The same as for [`set_int`](Self::set_int).
    pub fn set_int128(&mut self, value: i128) -> Result<(), Error> {
        self.set_integer(&"set_int128", Integer::Signed(value))
    }

    /// Like [`set_uint`](Self::set_uint), but takes a `u128`.
    ///
    /// # Errors
    /// The same as for [`set_uint`](Self::set_uint).
    pub fn set_uint128(&mut self, value: u128) -> Result<(), Error> {
        self.set_integer(&"set_uint128", Integer::Unsigned(value))
    }

    #[inline]
    fn set_integer(&mut self, op: Op, value: Integer) -> Result<(), Error> {
        let (fits, wanted) = match value {
            Integer::Signed(_) => (self.kind().is_int(), SIGNED),
            Integer::Unsigned(_) => (self.kind().is_uint(), UNSIGNED),
        };
        if fits {
            self.0.write_integer(op, value)
        } else {
            Err(self.0.site().wrong_kind(op, wanted))
        }
    }

    /// Sets an `f64` or an `f32`. For an `f32`, the number is rounded.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a float, [`ErrorKind::Overflow`] if a finite number
    /// would become infinite, or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set_float(&mut self, value: f64) -> Result<(), Error> {
        let op = &"set_float";
        if let Ok(true) = self.ty().overflow_float(value) {
            return Err(self
                .0
                .site()
                .error(op, Cause::Overflow(Snippet::of(format_args!("{value:e}")))));
        }
        self.0.write_scalar(op, Scalar::F64(value), "a float")
    }

    /// Sets the real and imaginary parts of a complex number.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a complex number, [`ErrorKind::Overflow`] if a
    /// finite part would become infinite, or a [setter error](Self#setter-errors).
    pub fn set_complex(&mut self, re: f64, im: f64) -> Result<(), Error> {
        let op = &"set_complex";
        if let Ok(true) = self.ty().overflow_complex(re, im) {
            return Err(self
                .0
                .site()
                .error(op, Cause::Overflow(Snippet::of(format_args!("{re:e}{im:+e}i")))));
        }
        self.0.write_scalar(op, Scalar::Complex128([re, im]), "a complex number")
    }

    /// Sets a `bool`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a `bool`, or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set_bool(&mut self, value: bool) -> Result<(), Error> {
        self.0.write_scalar(&"set_bool", Scalar::Bool(value), "a bool")
    }

    /// Sets a `char`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a `char`, or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set_char(&mut self, value: char) -> Result<(), Error> {
        self.0.write_scalar(&"set_char", Scalar::Char(value), "a char")
    }

    /// Sets a `String`, reusing its buffer, or a pointer that can own a `str`, such as `Box<str>`.
    ///
    /// # Errors
    /// [`ErrorKind::NotBuildable`] for a `&str`, [`ErrorKind::Unsized`] for a bare `str`,
    /// [`ErrorKind::WrongKind`] for any other value, or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set_string(&mut self, value: &str) -> Result<(), Error> {
        let op = &"set_string";
        match self.0.string_mut() {
            Some(string) => {
                value.clone_into(string);
                Ok(())
            }
            None => self.0.rebuild(op, |builder| builder.text(op, value)),
        }
    }

    /// Replaces the value with another of the same type. `T` need not implement [`Reflect`]. The
    /// old value is dropped after the new one is in place.
    ///
    /// # Errors
    /// [`ErrorKind::WrongType`] if the value is not a `T`, or a [setter error](Self#setter-errors).
    #[inline]
    pub fn set<T: 'static>(&mut self, value: T) -> Result<(), Error> {
        self.0.set(&"set", value).map(drop)
    }

    /// Replaces the value with an [`Owned`] value of the same type.
    ///
    /// # Errors
    /// [`ErrorKind::WrongType`] if the types differ, or a [setter error](Self#setter-errors).
    pub fn set_owned(&mut self, value: Owned<'_>) -> Result<(), Error> {
        self.0.replace(&"set_owned", value).map(drop)
    }

    /// Like [`set_owned`](Self::set_owned), but returns the old value.
    ///
    /// # Errors
    /// The same as for [`set_owned`](Self::set_owned).
    pub fn replace(&mut self, value: Owned<'_>) -> Result<Owned<'static>, Error> {
        self.0.replace(&"replace", value)
    }

    /// Downcasts the value to a `&mut T`. `T` need not implement [`Reflect`].
    ///
    /// # Errors
    /// [`ErrorKind::NotSettable`] if the value is read-only, and the errors of
    /// [`Value::interface`](super::Value::interface).
    #[inline]
    pub fn interface_mut<T: 'static>(self) -> Result<&'a mut T, Error> {
        self.0.downcast(&"interface_mut")
    }

    /// Returns the value as a `&mut dyn Trait`, if its type lists the trait in
    /// `#[reflect(implements(..))]`.
    ///
    /// # Errors
    /// [`ErrorKind::NotSettable`] if the value is read-only, and the errors of
    /// [`Value::cast`](super::Value::cast).
    pub fn cast_mut<I: Reflect + ?Sized + 'static>(self) -> Result<&'a mut I, Error> {
        self.0.implementor(I::TYPE).cast(&"cast_mut")
    }
}
