//! Adding and removing the elements of lists, and the entries of maps and sets.

use super::navigate::with_key;
use super::{Value, ValueMut};
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Error, Op};
use crate::ptr::{Builder, Owned, Resize};
use crate::table::{Kind, marks};

impl ValueMut<'_> {
    /// Wraps `value` in an `Owned` that has this container's element, key or value type. `part`
    /// selects which of those types to use.
    fn typed_part<T: 'static>(
        &self,
        op: Op,
        part: fn(Builder) -> Result<Builder, Error>,
        value: T,
    ) -> Result<Owned<'static>, Error> {
        self.0.site().deny(op, marks::PRIVATE | marks::BORROWED)?;
        self.0
            .as_ref()
            .builder(op)
            .and_then(part)
            .and_then(|part| part.from_value(value))
            .map_err(|error| error.during(op))
    }

    /// Appends an element to a list. `T` need not implement `Reflect`.
    ///
    /// # Errors
    /// The same as for [`push_owned`](Self::push_owned).
    pub fn push<T: 'static>(&mut self, element: T) -> Result<(), Error> {
        self.push_owned(self.typed_part(&"push", Builder::elem, element)?)
    }

    /// Appends an [`Owned`] element to a list.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a growable list, [`ErrorKind::WrongType`] if the
    /// element has the wrong type, [`ErrorKind::NoRoom`] if the list cannot grow, or a
    /// [setter error](Self#setter-errors).
    pub fn push_owned(&mut self, element: Owned<'_>) -> Result<(), Error> {
        self.0.insert(&"push", None, &mut Some(element))
    }

    /// Inserts an element into a list at `index`, shifting the later elements.
    ///
    /// # Errors
    /// The same as for [`insert_owned`](Self::insert_owned).
    pub fn insert<T: 'static>(&mut self, index: usize, element: T) -> Result<(), Error> {
        self.insert_owned(index, self.typed_part(&"insert", Builder::elem, element)?)
    }

    /// Inserts an [`Owned`] element into a list at `index`, shifting the later elements.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is greater than the length, and the errors of
    /// [`push_owned`](Self::push_owned).
    pub fn insert_owned(&mut self, index: usize, element: Owned<'_>) -> Result<(), Error> {
        self.0.insert(&"insert", Some(index), &mut Some(element))
    }

    /// Removes the element at `index` from a list and returns it.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a growable list, [`ErrorKind::NotFound`] if `index`
    /// is out of range, or a [setter error](Self#setter-errors).
    pub fn remove(&mut self, index: usize) -> Result<Owned<'static>, Error> {
        self.0.remove(index)
    }

    /// Swaps two elements of an array or a slice.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other kind of value, [`ErrorKind::NotFound`] if an index is
    /// out of range, or a [setter error](Self#setter-errors).
    pub fn swap(&mut self, a: usize, b: usize) -> Result<(), Error> {
        self.0.swap(&"swap", [(a, b)].into_iter())
    }

    /// Shortens a list, dropping its last elements. Unlike Go's `SetLen`, this cannot lengthen a
    /// list.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a growable list, [`ErrorKind::InvalidRange`] if
    /// `len` is greater than the length, or a [setter error](Self#setter-errors).
    pub fn set_len(&mut self, len: usize) -> Result<(), Error> {
        self.0.resize(&"set_len", Resize::Len(len))
    }

    /// Grows or shrinks a list's capacity.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a growable list, [`ErrorKind::InvalidRange`] if
    /// `capacity` is less than the length, [`ErrorKind::NoRoom`] if the list cannot grow that far,
    /// or a [setter error](Self#setter-errors).
    pub fn set_cap(&mut self, capacity: usize) -> Result<(), Error> {
        self.0.resize(&"set_cap", Resize::Capacity(capacity))
    }

    /// Reserves capacity in a list for `additional` more elements.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a growable list, [`ErrorKind::NoRoom`] if it cannot
    /// grow that far, or a [setter error](Self#setter-errors).
    pub fn grow(&mut self, additional: usize) -> Result<(), Error> {
        let sizes = self.len().and_then(|len| Ok((len, self.cap()?)));
        let (len, cap) = sizes.map_err(|error| error.during(&"grow"))?;
        let needed = len.saturating_add(additional).max(cap);
        self.0.resize(&"grow", Resize::Capacity(needed))
    }

    /// Inserts or replaces an entry of a map. To insert into a set, pass `()` as the value.
    ///
    /// # Errors
    /// The same as for [`set_map_index_owned`](Self::set_map_index_owned).
    pub fn set_map_index<K: 'static, V: 'static>(&mut self, key: K, value: V) -> Result<(), Error> {
        let op = &"set_map_index";
        let values =
            if self.kind() == Kind::Set { |_| Ok(Builder::of::<()>()) } else { Builder::elem };
        self.set_map_index_owned(
            self.typed_part(op, Builder::key, key)?,
            self.typed_part(op, values, value)?,
        )
    }

    /// Like [`set_map_index`](Self::set_map_index), with an [`Owned`] key and value.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a map or a set, [`ErrorKind::WrongType`] if the key
    /// or the value has the wrong type, or a [setter error](Self#setter-errors).
    pub fn set_map_index_owned(&mut self, key: Owned<'_>, value: Owned<'_>) -> Result<(), Error> {
        self.0.insert_entry(&"set_map_index", key, value)
    }

    /// Removes the entry for `key` from a map or a set. Returns its value, or `None` if there was
    /// no such entry.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if this is not a map or a set, [`ErrorKind::WrongType`] if the key
    /// has the wrong type, [`ErrorKind::Unexported`] if the key is not exported, or a
    /// [setter error](Self#setter-errors).
    pub fn remove_map_index(&mut self, key: Value<'_>) -> Result<Option<Owned<'static>>, Error> {
        let op = &"remove_map_index";
        let wanted = self.0.as_ref().map(op)?.key_type();
        let removed = with_key(wanted, key.0, |key| self.0.remove_entry(op, key))?;
        Ok(removed.map(|[_, value]| value))
    }

    /// Empties a list, a map, a set or a `String`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other value, including an array, or a
    /// [setter error](Self#setter-errors).
    pub fn clear(&mut self) -> Result<(), Error> {
        let op = &"clear";
        match self.kind() {
            Kind::Map | Kind::Set => self.0.clear_map(op),
            Kind::String => self.set_string("").map_err(|error| error.during(op)),
            _ => self.0.resize(op, Resize::Len(0)),
        }
    }
}
