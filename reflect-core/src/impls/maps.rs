//! Maps and sets.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};

use crate::describe::MapContainer;
use crate::table::Type;
use crate::table::flags::KNOWN_MAP;

macro_rules! map {
    ([$($generics:tt)*] $ty:ty, ordered: $ordered:literal, $empty:expr, $order:ident) => {
        impl<V, $($generics)*> MapContainer for $ty {
            type Key = K;
            type Value = V;
            map!(@common $ordered, $empty);
            map!(@$order);

            fn entries(&self) -> impl Iterator<Item = (&K, &V)> {
                self.iter()
            }

            fn entries_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
                self.iter_mut()
            }

            fn get(&self, key: &K) -> Option<&V> {
                self.get(key)
            }

            fn get_mut(&mut self, key: &K) -> Option<&mut V> {
                self.get_mut(key)
            }

            fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
                self.entry(key).or_insert_with(make)
            }

            fn remove_entry(&mut self, key: &K) -> Option<(K, V)> {
                map!(@$order self.remove_entry(key), self.shift_remove_entry(key))
            }
        }
    };
    (@by_key) => {};
    (@by_hash) => {
        fn capacity(&self) -> Option<usize> {
            Some(self.capacity())
        }
    };
    (@by_hash $by_key:expr, $by_insertion:expr) => { $by_key };
    (@by_key $by_key:expr, $by_insertion:expr) => { $by_key };
    (@by_insertion $by_key:expr, $by_insertion:expr) => { $by_insertion };
    (@by_insertion) => {
        map!(@by_hash);

        fn positions(&self, keys: &[&K]) -> Option<alloc::vec::Vec<usize>> {
            Some(keys.iter().filter_map(|&key| self.get_index_of(key)).collect())
        }

        fn swap_entries(&mut self, swaps: &mut dyn Iterator<Item = (usize, usize)>) {
            swaps.for_each(|(a, b)| self.swap_indices(a, b));
        }
    };
    (@common $ordered:literal, $empty:expr) => {
        const ORDERED: bool = $ordered;

        fn empty() -> Option<Self> {
            $empty
        }

        fn count(&self) -> usize {
            self.len()
        }

        fn clear(&mut self) {
            self.clear();
        }
    };
}

macro_rules! set {
    ([$($generics:tt)*] $ty:ty, ordered: $ordered:literal, $empty:expr, $order:ident) => {
        impl<$($generics)*> MapContainer for $ty {
            type Key = K;
            type Value = ();
            map!(@common $ordered, $empty);
            map!(@$order);

            fn entries(&self) -> impl Iterator<Item = (&K, &())> {
                self.iter().map(|key| (key, &()))
            }

            fn entries_mut(&mut self) -> impl Iterator<Item = (&K, &mut ())> {
                self.iter().map(|key| (key, unit()))
            }

            fn get(&self, key: &K) -> Option<&()> {
                self.contains(key).then_some(&())
            }

            fn get_mut(&mut self, key: &K) -> Option<&mut ()> {
                self.contains(key).then(unit)
            }

            fn get_or_insert_with(&mut self, key: K, make: impl FnOnce()) -> &mut () {
                self.insert(key).then(make);
                unit()
            }

            fn remove_entry(&mut self, key: &K) -> Option<(K, ())> {
                map!(@$order self.take(key), self.shift_take(key)).map(|key| (key, ()))
            }
        }
    };
}

/// Returns a `&mut ()` with any lifetime. Boxing `()` does not allocate, so nothing leaks.
fn unit<'a>() -> &'a mut () {
    Box::leak(Box::new(()))
}

map!([K: Ord] BTreeMap<K, V>, ordered: true, Some(Self::new()), by_key);
set!([K: Ord] BTreeSet<K>, ordered: true, Some(Self::new()), by_key);
crate::container! {
    unsafe impl[] (K: Keys, V: Values) BTreeMap<K, V> where [K: Ord] = Type::map_of::<Self, Keys, Values>("alloc::collections", "BTreeMap").with(KNOWN_MAP);
    unsafe impl[] (K: Keys) BTreeSet<K> where [K: Ord] = Type::set_of::<Self, Keys>("alloc::collections", "BTreeSet").with(KNOWN_MAP);
}

#[cfg_attr(not(feature = "std"), allow(unused, reason = "it serves other crates' maps too"))]
mod hashed {
    use core::hash::{BuildHasher, Hash};

    use super::{KNOWN_MAP, MapContainer, Type, unit};
    use crate::describe::shims::default;
    use crate::impls::{each_version, reflect};
    use crate::table::Traits;
    use crate::{Around, Container, Describe, Reflect};

    /// Returns the result of `make` if `Known` is the same type as `S`.
    fn if_same<Known: 'static, S>(make: impl FnOnce() -> Known) -> Option<S> {
        // SAFETY: no caller's `Known` has lifetimes, so the same id means the same type.
        (typeid::of::<S>() == typeid::of::<Known>())
            .then(|| unsafe { core::mem::transmute_copy(&core::mem::ManuallyDrop::new(make())) })
    }

    /// Makes a hasher if `S` is one of the known default hashers. A bound of `S: Default` would
    /// stop maps with other hashers from reflecting. Those maps get their `Default` from the
    /// containing struct, whose derive sees the concrete type.
    fn known_hasher<S>() -> Option<S> {
        let mut hasher = None;
        each_version!(hashbrown, {
            hasher = hasher
                .or_else(|| if_same(|| Clone::clone(hashbrown::HashSet::<()>::new().hasher())));
        });
        #[cfg(feature = "std")]
        {
            use std::hash::{BuildHasherDefault, DefaultHasher, RandomState};
            hasher = hasher
                .or_else(|| if_same(RandomState::new))
                .or_else(|| if_same(BuildHasherDefault::<DefaultHasher>::new));
        }
        hasher
    }

    /// Implements the traits for a hash map and its set. The `Around` impl can require
    /// `S: Default`, because it is used only for concrete types, whose parts do not reflect.
    macro_rules! hashed {
        ($($module:ident)::*, $map:ident, $set:ident, ordered: $ordered:literal, $order:ident) => {
            const _: () = {
                use $($module)::*::{$map, $set};

                map!([K: Eq + Hash, S: BuildHasher] $map<K, V, S>, ordered: $ordered, known_hasher().map(Self::with_hasher), $order);
                set!([K: Eq + Hash, S: BuildHasher] $set<K, S>, ordered: $ordered, known_hasher().map(Self::with_hasher), $order);
                hashed!(@ $map, map, map_of, stringify!($($module)::*), K Keys, V Values);
                hashed!(@ $set, set, set_of, stringify!($($module)::*), K Keys);
            };
        };
        (@ $name:ident, $own:ident, $described:ident, $module:expr, $($part:ident $description:ident),*) => {
            reflect!([$($part: Reflect,)* S: BuildHasher] $name<$($part,)* S> where [K: Eq + Hash] => Type::$own::<Self>($module, stringify!($name)).with(KNOWN_MAP), {
                // SAFETY: as for `TYPE`.
                const __PRINTED: &'static Type = &unsafe { Type::$described::<Self, $(crate::__printing_own!($part)),*>($module, stringify!($name)) };
            });

            impl<$($part,)* S: BuildHasher + Default> Container for $name<$($part,)* S> where K: Eq + Hash {
                type Parts = ($($part,)*);
            }

            // SAFETY: the table is made for `Self`.
            unsafe impl<$($part, $description: Describe<$part>,)* S: BuildHasher + Default> Around<($($description,)*)> for $name<$($part,)* S> where K: Eq + Hash {
                // SAFETY: any entries make a valid map, and a lookup keeps no key.
                const TYPE: &'static Type = &unsafe { Type::$described::<Self, $($description),*>($module, stringify!($name)) }
                    .with_all(const { &Traits { default: Some(default::<Self>()), ..Traits::NONE } });
                // SAFETY: as for `TYPE`.
                const __PRINTED: &'static Type = &unsafe { Type::$described::<Self, $(crate::reflect::Printing<$description>),*>($module, stringify!($name)) };
            }
        };
    }
    #[cfg(feature = "std")]
    hashed!(std::collections, HashMap, HashSet, ordered: false, by_hash);
    #[cfg(feature = "indexmap")]
    hashed!(indexmap, IndexMap, IndexSet, ordered: true, by_insertion);
    const _: () = {
        each_version!(hashbrown, {
            hashed!(hashbrown, HashMap, HashSet, ordered: false, by_hash);
        });
    };
}
