//! What a walk has seen. Every walk uses this one map type, so that it is compiled once.

use alloc::collections::BTreeMap;

use super::Identity;

/// A number for each value, or pair of values, that was recorded.
#[derive(Default)]
pub(crate) struct Visited(BTreeMap<[Identity; 2], usize>);

impl Visited {
    pub fn get(&self, key: [Identity; 2]) -> Option<usize> {
        self.0.get(&key).copied()
    }

    /// Returns the number that the key had.
    pub fn insert(&mut self, key: [Identity; 2], number: usize) -> Option<usize> {
        self.0.insert(key, number)
    }
}
