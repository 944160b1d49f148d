//! Changing a value by its kind.

use alloc::borrow::ToOwned;

use super::ValueMut;
use super::get::{SIGNED, UNSIGNED};
use crate::error::{Cause, Error, Op, Snippet};
use crate::ptr::{Integer, Owned, Scalar};
use crate::reflect::Reflect;

impl<'a> ValueMut<'a> {
    /// Sets a signed integer. A number that does not fit is an error, where Go would truncate.
    #[inline]
    pub fn set_int(&mut self, value: i64) -> Result<(), Error> {
        self.set_integer(&"set_int", Integer::Signed(value.into()))
    }

    /// Sets an unsigned integer. A number that does not fit is an error.
    #[inline]
    pub fn set_uint(&mut self, value: u64) -> Result<(), Error> {
        self.set_integer(&"set_uint", Integer::Unsigned(value.into()))
    }

    /// Like [`set_int`](Self::set_int), with 128 bits.
    pub fn set_int128(&mut self, value: i128) -> Result<(), Error> {
        self.set_integer(&"set_int128", Integer::Signed(value))
    }

    /// Like [`set_uint`](Self::set_uint), with 128 bits.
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

    /// Sets a float. An `f32` rounds, and refuses a finite number that it would make infinite.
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

    /// Sets a complex number, checking each part as [`set_float`](Self::set_float) does.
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
    #[inline]
    pub fn set_bool(&mut self, value: bool) -> Result<(), Error> {
        self.0.write_scalar(&"set_bool", Scalar::Bool(value), "a bool")
    }

    /// Sets a `char`.
    #[inline]
    pub fn set_char(&mut self, value: char) -> Result<(), Error> {
        self.0.write_scalar(&"set_char", Scalar::Char(value), "a char")
    }

    /// Sets a `String`, keeping its buffer, or a pointer that can own a `str`, such as `Box<str>`.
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

    /// Replaces the value with one of exactly its type, which need not reflect. The old value is
    /// dropped after the new one is in place.
    #[inline]
    pub fn set<T: 'static>(&mut self, value: T) -> Result<(), Error> {
        self.0.set(&"set", value).map(drop)
    }

    /// Sets an owned value of exactly this type.
    pub fn set_owned(&mut self, value: Owned<'_>) -> Result<(), Error> {
        self.0.replace(&"set_owned", value).map(drop)
    }

    /// Replaces the value with an owned one of exactly its type, and returns the old one.
    pub fn replace(&mut self, value: Owned<'_>) -> Result<Owned<'static>, Error> {
        self.0.replace(&"replace", value)
    }

    /// The value as a `&mut T`. `T` need not reflect.
    #[inline]
    pub fn interface_mut<T: 'static>(self) -> Result<&'a mut T, Error> {
        self.0.downcast(&"interface_mut")
    }

    /// The value as a `&mut dyn Trait`; see [`Value::cast`](super::Value::cast).
    pub fn cast_mut<I: Reflect + ?Sized + 'static>(self) -> Result<&'a mut I, Error> {
        self.0.implementor(I::TYPE).cast(&"cast_mut")
    }
}
