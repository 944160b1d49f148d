//! Reflects `serde_json::Value` as an enum, and `serde_json::Map` as a map.

use alloc::collections::BTreeMap;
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

    fn get_or_insert_with(&mut self, key: String, make: impl FnOnce() -> Value) -> &mut Value {
        self.entry(key).or_insert_with(make)
    }

    fn remove_entry(&mut self, key: &String) -> Option<(String, Value)> {
        self.shift_remove_entry(key)
    }

    fn clear(&mut self) {
        self.clear();
    }

    fn positions(&self, keys: &[&String]) -> Option<Vec<usize>> {
        if !keeps_insertion_order() {
            return None;
        }
        let mut found: BTreeMap<_, _> = keys.iter().map(|&key| (key, None)).collect();
        for (position, key) in self.keys().enumerate().take_while(|_| !keys.is_empty()) {
            if let Some(found) = found.get_mut(key) {
                *found = Some(position);
            }
        }
        Some(keys.iter().filter_map(|key| found[key]).collect())
    }

    fn swap_entries(&mut self, swaps: &mut dyn Iterator<Item = (usize, usize)>) {
        let mut entries: Vec<_> = core::mem::take(self).into_iter().collect();
        swaps.for_each(|(a, b)| entries.swap(a, b));
        self.extend(entries);
    }
}

/// A fallback for `Map::shift_remove_entry`, which exists only with serde_json's `preserve_order`.
/// Any crate in a program can enable that feature, and `remove_entry` then changes the order. The
/// inherent method takes precedence over this trait when it exists.
#[allow(dead_code, reason = "it is unused with `preserve_order`")]
trait Sorted {
    fn shift_remove_entry(&mut self, key: &str) -> Option<(String, Value)>;
}

impl Sorted for Map<String, Value> {
    fn shift_remove_entry(&mut self, key: &str) -> Option<(String, Value)> {
        self.remove_entry(key)
    }
}

/// Whether serde_json's `preserve_order` is on.
fn keeps_insertion_order() -> bool {
    let map: Map<_, _> = ["a", ""].map(|key| (key.into(), Value::Null)).into_iter().collect();
    map.keys().next().is_some_and(|first| first == "a")
}

// SAFETY: the table is made for `Self`.
unsafe impl Reflect for Map<String, Value> {
    // SAFETY: as above. Any entries are valid, and a lookup keeps no key.
    const TYPE: &'static Type =
        &unsafe { Type::map::<Self>("serde_json", "Map").with_traits(traits_of!(Self)) }
            .with(crate::table::flags::CELL_FREE);
}
