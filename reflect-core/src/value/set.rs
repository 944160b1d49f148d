//! Changing a value by its kind.

use alloc::vec::Vec;

use alloc::borrow::ToOwned;

use super::get::{SIGNED, UNSIGNED};
use crate::error::{Cause, Error, Op, Snippet};
use crate::raw::{Builder, Integer, marks};
use crate::{Kind, Owned, Value, ValueMut, View};

impl ValueMut<'_> {
    /// Sets a signed integer. A number that does not fit is an error, where Go would truncate.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_int(&mut self, value: i64) -> Result<(), Error> {
        self.set_integer(&"set_int", Integer::Signed(value.into()))
    }

    /// Sets an unsigned integer. A number that does not fit is an error.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_uint(&mut self, value: u64) -> Result<(), Error> {
        self.set_integer(&"set_uint", Integer::Unsigned(value.into()))
    }

    /// Like [`set_int`](Self::set_int), with 128 bits.
    pub fn set_int128(&mut self, value: i128) -> Result<(), Error> {
        self.set_integer(&"set_int128", value.into())
    }

    /// Like [`set_uint`](Self::set_uint), with 128 bits.
    pub fn set_uint128(&mut self, value: u128) -> Result<(), Error> {
        self.set_integer(&"set_uint128", value.into())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_integer(&mut self, op: Op, value: Integer) -> Result<(), Error> {
        let (fits, widest, wanted) = match value {
            Integer::Signed(_) => (self.kind().is_int(), Kind::I64, SIGNED),
            Integer::Unsigned(_) => (self.kind().is_uint(), Kind::U64, UNSIGNED),
        };
        // One comparison is quicker than the jump through a table.
        if self.kind() == widest {
            return self.write_integer(op, value);
        }
        core::hint::cold_path();
        if fits { self.write_integer(op, value) } else { Err(self.place().wrong_kind(op, wanted)) }
    }

    /// Sets a float. An `f32` rounds, and refuses a finite number that it would make infinite.
    #[inline]
    pub fn set_float(&mut self, value: f64) -> Result<(), Error> {
        let op = &"set_float";
        if let Ok(true) = self.ty().overflow_float(value) {
            return Err(self
                .place()
                .error(op, Cause::Overflow(Snippet::of(format_args!("{value:e}")))));
        }
        self.write_scalar(op, View::F64(value), &"a float")
    }

    /// Sets a complex number, checking each part as [`set_float`](Self::set_float) does.
    pub fn set_complex(&mut self, re: f64, im: f64) -> Result<(), Error> {
        let op = &"set_complex";
        if let Ok(true) = self.ty().overflow_complex(re, im) {
            return Err(self
                .place()
                .error(op, Cause::Overflow(Snippet::of(format_args!("{re:e}{im:+e}i")))));
        }
        self.write_scalar(op, View::Complex128([re, im]), &"a complex number")
    }

    /// Sets a `bool`.
    #[inline]
    pub fn set_bool(&mut self, value: bool) -> Result<(), Error> {
        self.write_scalar(&"set_bool", View::Bool(value), &"a bool")
    }

    /// Sets a `char`.
    #[inline]
    pub fn set_char(&mut self, value: char) -> Result<(), Error> {
        self.write_scalar(&"set_char", View::Char(value), &"a char")
    }

    /// Sets a `String`, keeping its buffer, or a pointer that can own a `str`, such as `Box<str>`.
    #[inline]
    pub fn set_string(&mut self, value: &str) -> Result<(), Error> {
        let op = &"set_string";
        match self.string_mut() {
            Some(string) => {
                value.clone_into(string);
                Ok(())
            }
            None => self.rebuild(op, |builder| builder.text(op, value)),
        }
    }

    /// Sets a list of `u8`, or an array of as many.
    pub fn set_bytes(&mut self, value: &[u8]) -> Result<(), Error> {
        self.rebuild(&"set_bytes", |builder| builder.bytes(&"set_bytes", value))
    }

    /// Sets the value that [`Builder::zero`] gives.
    pub fn set_zero(&mut self) -> Result<(), Error> {
        self.rebuild(&"set_zero", Builder::zero)
    }

    /// Sets the value that [`Builder::parse`] reads from `text`.
    ///
    /// ```
    /// let mut port = Some(80u16);
    /// let mut handle = reflect_core::value_of_mut(&mut port);
    /// handle.parse("8080")?;
    /// assert_eq!(handle.parse("70000").unwrap_err().to_string(), "`parse` on `u16`: 70000 does not fit u16");
    /// assert_eq!(port, Some(8080));
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn parse(&mut self, text: &str) -> Result<(), Error> {
        self.rebuild(&"parse", |builder| builder.parse(text))
    }

    /// Switches an enum to the named variant, with zero fields, or an `Option` to `Some` or `None`.
    /// If that variant is active, nothing changes.
    pub fn set_variant(&mut self, name: &str) -> Result<(), Error> {
        let op = &"set_variant";
        self.rights().deny(op, marks::UNSETTABLE)?;
        if self.variant_name().is_ok_and(|active| active == name) {
            return Ok(());
        }
        self.rebuild(op, |builder| builder.zero_variant(name))
    }

    /// Sets a [deep copy](Value::deep_copy) of a value of exactly this type.
    pub fn set_value(&mut self, value: Value<'_>) -> Result<(), Error> {
        let op = &"set_value";
        self.rights().deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        if value.ty() != self.ty() {
            return Err(self.place().error(op, Cause::Given(value.ty())));
        }
        value.deep_copy().and_then(|copy| self.set_owned(copy)).map_err(|error| error.during(op))
    }

    /// Sets an owned value of exactly this type.
    pub fn set_owned(&mut self, value: Owned<'_>) -> Result<(), Error> {
        self.replace(value).map(drop).map_err(|error| error.during(&"set_owned"))
    }

    /// The builder for a part of this value that a typed argument will fill.
    fn part(&self, op: Op, part: fn(Builder) -> Result<Builder, Error>) -> Result<Builder, Error> {
        self.as_value().builder().and_then(part).map_err(|error| error.during(op))
    }

    /// Appends an element to a list. Its type need not reflect.
    pub fn push<T: 'static>(&mut self, element: T) -> Result<(), Error> {
        let op = &"push";
        let element =
            self.part(op, Builder::elem)?.from_value(element).map_err(|error| error.during(op))?;
        self.push_owned(element)
    }

    /// Inserts an element into a list, before the one at `index`.
    pub fn insert<T: 'static>(&mut self, index: usize, element: T) -> Result<(), Error> {
        let op = &"insert";
        let element =
            self.part(op, Builder::elem)?.from_value(element).map_err(|error| error.during(op))?;
        self.insert_owned(index, element)
    }

    /// Inserts or replaces an entry of a map. For a set, the value is `()`.
    pub fn set_map_index<K: 'static, V: 'static>(&mut self, key: K, value: V) -> Result<(), Error> {
        let op = &"set_map_index";
        let key = self.part(op, Builder::key)?.from_value(key);
        let value = if self.kind() == Kind::Set {
            Builder::of::<()>()
        } else {
            self.part(op, Builder::elem)?
        }
        .from_value(value);
        key.and_then(|key| self.set_map_index_owned(key, value?)).map_err(|error| error.during(op))
    }

    /// Takes the entry for `key` out of a map or a set, and returns its value if there was one.
    pub fn remove_map_index(&mut self, key: Value<'_>) -> Result<Option<Owned<'static>>, Error> {
        let op = &"remove_map_index";
        let wanted = self.place().map(op)?.key_type();
        super::navigate::with_key(wanted, key.place(), |key| self.remove_entry(op, key))
    }

    /// Appends [deep copies](Value::deep_copy) of another list's elements.
    pub fn append_slice(&mut self, from: Value<'_>) -> Result<(), Error> {
        let copies = self.copies_of(&"append_slice", from, usize::MAX)?;
        copies.into_iter().try_for_each(|copy| self.push_owned(copy))
    }

    /// Go's `Copy`: sets the first elements to [deep copies](Value::deep_copy) of another list's, as
    /// many as the shorter list has, and returns that number.
    pub fn copy_from(&mut self, from: Value<'_>) -> Result<usize, Error> {
        let copies = self.copies_of(&"copy_from", from, self.len()?)?;
        let count = copies.len();
        for (index, copy) in copies.into_iter().enumerate() {
            self.reborrow().index(index)?.set_owned(copy)?;
        }
        Ok(count)
    }

    /// All are made before any is stored, so that a failure changes nothing.
    fn copies_of<'v>(&self, op: Op, from: Value<'v>, most: usize) -> Result<Vec<Owned<'v>>, Error> {
        self.rights().deny(op, marks::UNSETTABLE | marks::BORROWED)?;
        let (ours, theirs) =
            (self.place().unsized_target().list(op)?, from.place().unsized_target().list(op)?);
        if ours.elem() != theirs.elem() {
            return Err(Error::new(op, ours.elem(), Cause::Given(theirs.elem())));
        }
        let elements = (0..most).map_while(|index| theirs.get(index));
        elements
            .map(|element| Value::new(element).deep_copy().map_err(|error| error.during(op)))
            .collect()
    }

    /// Makes room in a list for `additional` more elements.
    pub fn grow(&mut self, additional: usize) -> Result<(), Error> {
        let (needed, capacity) = (self.len()?.saturating_add(additional), self.cap()?);
        self.set_cap(needed.max(capacity)).map_err(|error| error.during(&"grow"))
    }

    /// Empties a list, a map, a set or a `String`.
    pub fn clear(&mut self) -> Result<(), Error> {
        let op = &"clear";
        match self.kind() {
            Kind::Map | Kind::Set => self.clear_map(op),
            Kind::String => self.set_string(""),
            _ => self.set_len(0),
        }
        .map_err(|error| error.during(op))
    }
}
