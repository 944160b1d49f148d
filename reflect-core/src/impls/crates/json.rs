//! `serde_json::Value`, as the enum that it is.

use alloc::string::String;
use alloc::vec::Vec;

use serde_json::{Map, Number, Value};

use crate::{MapContainer, Reflect, Type, traits_of};

#[derive(Reflect)]
#[reflect(crate = crate, remote = serde_json::Value)]
pub enum Description {
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Value>),
    Object(Map<String, Value>),
}

super::described!(Value => Description);

impl MapContainer for Map<String, Value> {
    type Key = String;
    type Value = Value;
    const ORDERED: bool = true;

    fn empty() -> Option<Self> {
        Some(Map::new())
    }

    fn count(&self) -> usize {
        self.len()
    }

    fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.iter()
    }

    fn entries_mut(&mut self) -> impl Iterator<Item = (&String, &mut Value)> {
        self.iter_mut()
    }

    fn get(&self, key: &String) -> Option<&Value> {
        self.get(key)
    }

    fn get_mut(&mut self, key: &String) -> Option<&mut Value> {
        self.get_mut(key)
    }

    fn insert(&mut self, key: String, value: Value) {
        self.insert(key, value);
    }

    fn remove(&mut self, key: &String) -> Option<Value> {
        self.remove(key)
    }

    fn clear(&mut self) {
        self.clear();
    }
}

// SAFETY: the table is made for `Self`.
unsafe impl Reflect for Map<String, Value> {
    // SAFETY: as above. Any entries are valid, and a lookup keeps no key.
    const TYPE: &'static Type =
        &unsafe { Type::map::<Self>("serde_json", "Map").with_traits(traits_of!(Self)) }
            .with(crate::table::flags::CELL_FREE);
}
