//! Maps and sets.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};

use super::reflect;
use crate::describe::MapContainer;
use crate::reflect::Reflect;
use crate::table::Type;

macro_rules! map {
    ([$($generics:tt)*] $ty:ty, $module:literal, $name:literal, ordered: $ordered:literal, $empty:expr, $remove:ident) => {
        reflect!([V: Reflect, $($generics)*] $ty => Type::map::<Self>($module, $name));

        impl<V: Reflect, $($generics)*> MapContainer for $ty {
            type Key = K;
            type Value = V;
            map!(@common $ordered, $empty);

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

            fn insert(&mut self, key: K, value: V) {
                self.insert(key, value);
            }

            fn remove(&mut self, key: &K) -> Option<V> {
                self.$remove(key)
            }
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
    ([$($generics:tt)*] $ty:ty, $module:literal, $name:literal, ordered: $ordered:literal, $empty:expr, $remove:ident) => {
        reflect!([$($generics)*] $ty => Type::set::<Self>($module, $name));

        impl<$($generics)*> MapContainer for $ty {
            type Key = K;
            type Value = ();
            map!(@common $ordered, $empty);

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

            fn insert(&mut self, key: K, (): ()) {
                self.insert(key);
            }

            fn remove(&mut self, key: &K) -> Option<()> {
                self.$remove(key).then_some(())
            }
        }
    };
}

/// A box of nothing allocates nothing.
fn unit<'a>() -> &'a mut () {
    Box::leak(Box::new(()))
}

map!([K: Reflect + Ord] BTreeMap<K, V>, "alloc::collections", "BTreeMap", ordered: true, Some(Self::new()), remove);
set!([K: Reflect + Ord] BTreeSet<K>, "alloc::collections", "BTreeSet", ordered: true, Some(Self::new()), remove);

#[cfg(any(feature = "std", feature = "indexmap"))]
mod hashed {
    use core::hash::{BuildHasher, Hash};

    use super::{MapContainer, Reflect, Type, reflect, unit};

    /// A hasher, if `S` is one of std's. Asking `S: Default` would turn other maps away, so theirs
    /// comes from the parent struct, which sees the concrete type.
    fn std_hasher<S>() -> Option<S> {
        #[cfg(feature = "std")]
        {
            use std::hash::{BuildHasherDefault, DefaultHasher, RandomState};

            fn default_if<Known: Default + 'static, S>() -> Option<S> {
                // SAFETY: `Known` has no lifetimes, so the same id means the same type.
                (typeid::of::<S>() == typeid::of::<Known>()).then(|| unsafe {
                    core::mem::transmute_copy(&core::mem::ManuallyDrop::new(Known::default()))
                })
            }
            default_if::<RandomState, S>()
                .or_else(default_if::<BuildHasherDefault<DefaultHasher>, S>)
        }
        #[cfg(not(feature = "std"))]
        None
    }

    #[cfg(feature = "std")]
    map!([K: Reflect + Eq + Hash, S: BuildHasher] std::collections::HashMap<K, V, S>,
        "std::collections", "HashMap", ordered: false, std_hasher().map(Self::with_hasher), remove);
    #[cfg(feature = "std")]
    set!([K: Reflect + Eq + Hash, S: BuildHasher] std::collections::HashSet<K, S>,
        "std::collections", "HashSet", ordered: false, std_hasher().map(Self::with_hasher), remove);
    #[cfg(feature = "indexmap")]
    map!([K: Reflect + Eq + Hash, S: BuildHasher] indexmap::IndexMap<K, V, S>,
        "indexmap", "IndexMap", ordered: true, std_hasher().map(Self::with_hasher), shift_remove);
    #[cfg(feature = "indexmap")]
    set!([K: Reflect + Eq + Hash, S: BuildHasher] indexmap::IndexSet<K, S>,
        "indexmap", "IndexSet", ordered: true, std_hasher().map(Self::with_hasher), shift_remove);
}
