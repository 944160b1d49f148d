//! Changing which elements and entries a list, a map or a set has.

use super::navigate::with_key;
use super::{Value, ValueMut};
use crate::error::{Error, Op};
use crate::ptr::{Builder, Owned, Resize};
use crate::table::{Kind, marks};

impl ValueMut<'_> {
    /// `value` as the part of this container that `part` picks.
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

    /// Appends an element to a list. Its type need not reflect.
    pub fn push<T: 'static>(&mut self, element: T) -> Result<(), Error> {
        self.push_owned(self.typed_part(&"push", Builder::elem, element)?)
    }

    /// Appends an element to a list.
    pub fn push_owned(&mut self, element: Owned<'_>) -> Result<(), Error> {
        self.0.insert(&"push", None, &mut Some(element))
    }

    /// Inserts an element into a list, before the one at `index`.
    pub fn insert<T: 'static>(&mut self, index: usize, element: T) -> Result<(), Error> {
        self.insert_owned(index, self.typed_part(&"insert", Builder::elem, element)?)
    }

    /// Inserts an element into a list, before the one at `index`.
    pub fn insert_owned(&mut self, index: usize, element: Owned<'_>) -> Result<(), Error> {
        self.0.insert(&"insert", Some(index), &mut Some(element))
    }

    /// Takes the element at `index` out of a list.
    pub fn remove(&mut self, index: usize) -> Result<Owned<'static>, Error> {
        self.0.remove(index)
    }

    /// Swaps two elements of an array or a slice.
    pub fn swap(&mut self, a: usize, b: usize) -> Result<(), Error> {
        self.0.swap(&"swap", [(a, b)].into_iter())
    }

    /// Shortens a list, dropping its last elements. Unlike Go's, it never lengthens one.
    pub fn set_len(&mut self, len: usize) -> Result<(), Error> {
        self.0.resize(&"set_len", Resize::Len(len))
    }

    /// Grows or shrinks a list's capacity, to no less than its length.
    pub fn set_cap(&mut self, capacity: usize) -> Result<(), Error> {
        self.0.resize(&"set_cap", Resize::Capacity(capacity))
    }

    /// Makes room in a list for `additional` more elements.
    pub fn grow(&mut self, additional: usize) -> Result<(), Error> {
        let needed = self.len()?.saturating_add(additional).max(self.cap()?);
        self.0.resize(&"grow", Resize::Capacity(needed))
    }

    /// Inserts or replaces an entry of a map. For a set, the value is `()`.
    pub fn set_map_index<K: 'static, V: 'static>(&mut self, key: K, value: V) -> Result<(), Error> {
        let op = &"set_map_index";
        let values =
            if self.kind() == Kind::Set { |_| Ok(Builder::of::<()>()) } else { Builder::elem };
        self.set_map_index_owned(
            self.typed_part(op, Builder::key, key)?,
            self.typed_part(op, values, value)?,
        )
    }

    /// Inserts or replaces an entry. For a set, the value is `()`.
    pub fn set_map_index_owned(&mut self, key: Owned<'_>, value: Owned<'_>) -> Result<(), Error> {
        self.0.insert_entry(&"set_map_index", key, value)
    }

    /// Takes the entry for `key` out of a map or a set, and returns its value if there was one.
    pub fn remove_map_index(&mut self, key: Value<'_>) -> Result<Option<Owned<'static>>, Error> {
        let op = &"remove_map_index";
        let wanted = self.0.as_ref().map(op)?.key_type();
        let removed = with_key(wanted, key.0, |key| self.0.remove_entry(op, key))?;
        Ok(removed.map(|[_, value]| value))
    }

    /// Empties a list, a map, a set or a `String`.
    pub fn clear(&mut self) -> Result<(), Error> {
        let op = &"clear";
        match self.kind() {
            Kind::Map | Kind::Set => self.0.clear_map(op),
            Kind::String => self.set_string("").map_err(|error| error.during(op)),
            _ => self.0.resize(op, Resize::Len(0)),
        }
    }
}
