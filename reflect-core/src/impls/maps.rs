//! Maps and sets.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};

use crate::describe::MapContainer;
use crate::table::Type;

macro_rules! map {
    ([$($generics:tt)*] $ty:ty, ordered: $ordered:literal, $empty:expr, $remove:ident) => {
        impl<V, $($generics)*> MapContainer for $ty {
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
    ([$($generics:tt)*] $ty:ty, ordered: $ordered:literal, $empty:expr, $remove:ident) => {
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

map!([K: Ord] BTreeMap<K, V>, ordered: true, Some(Self::new()), remove);
set!([K: Ord] BTreeSet<K>, ordered: true, Some(Self::new()), remove);
crate::container! {
    unsafe impl[] (K: Keys, V: Values) BTreeMap<K, V> where [K: Ord] = Type::map_of::<Self, Keys, Values>("alloc::collections", "BTreeMap");
    unsafe impl[] (K: Keys) BTreeSet<K> where [K: Ord] = Type::set_of::<Self, Keys>("alloc::collections", "BTreeSet");
}

#[cfg(any(feature = "std", feature = "indexmap", feature = "hashbrown"))]
mod hashed {
    use core::hash::{BuildHasher, Hash};

    use super::{MapContainer, Type, unit};
    use crate::describe::shims::default;
    use crate::impls::reflect;
    use crate::table::Traits;
    use crate::{Around, Container, Describe, Reflect};

    /// What `make` gives, if that is an `S`.
    #[cfg(any(feature = "std", feature = "hashbrown"))]
    fn if_same<Known: 'static, S>(make: impl FnOnce() -> Known) -> Option<S> {
        // SAFETY: no caller's `Known` has lifetimes, so the same id means the same type.
        (typeid::of::<S>() == typeid::of::<Known>())
            .then(|| unsafe { core::mem::transmute_copy(&core::mem::ManuallyDrop::new(make())) })
    }

    /// A hasher, if `S` is a default one. Asking `S: Default` would turn other maps away, so theirs
    /// comes from the parent struct, which sees the concrete type.
    fn known_hasher<S>() -> Option<S> {
        let hasher = None;
        #[cfg(feature = "std")]
        let hasher = hasher
            .or_else(|| if_same(std::hash::RandomState::new))
            .or_else(|| if_same(std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new));
        #[cfg(feature = "hashbrown")]
        let hasher =
            hasher.or_else(|| if_same(|| Clone::clone(hashbrown::HashSet::<()>::new().hasher())));
        hasher
    }

    /// Around parts that do not reflect, the type is concrete, and so the hasher's `Default` is known.
    macro_rules! hashed {
        ($feature:literal, $($module:ident)::*, $map:ident, $set:ident, ordered: $ordered:literal, $remove:ident) => {
            #[cfg(feature = $feature)]
            const _: () = {
                use $($module)::*::{$map, $set};

                map!([K: Eq + Hash, S: BuildHasher] $map<K, V, S>, ordered: $ordered, known_hasher().map(Self::with_hasher), $remove);
                set!([K: Eq + Hash, S: BuildHasher] $set<K, S>, ordered: $ordered, known_hasher().map(Self::with_hasher), $remove);
                hashed!(@ $map, map, map_of, stringify!($($module)::*), K Keys, V Values);
                hashed!(@ $set, set, set_of, stringify!($($module)::*), K Keys);
            };
        };
        (@ $name:ident, $own:ident, $described:ident, $module:expr, $($part:ident $description:ident),*) => {
            reflect!([$($part: Reflect,)* S: BuildHasher] $name<$($part,)* S> where [K: Eq + Hash] => Type::$own::<Self>($module, stringify!($name)));

            impl<$($part,)* S: BuildHasher + Default> Container for $name<$($part,)* S> where K: Eq + Hash {
                type Parts = ($($part,)*);
            }

            // SAFETY: the table is made for `Self`.
            unsafe impl<$($part, $description: Describe<$part>,)* S: BuildHasher + Default> Around<($($description,)*)> for $name<$($part,)* S> where K: Eq + Hash {
                // SAFETY: any entries make a valid map, and a lookup keeps no key.
                const TYPE: &'static Type = &unsafe { Type::$described::<Self, $($description),*>($module, stringify!($name)) }
                    .with_all(const { &Traits { default: Some(default::<Self>()), ..Traits::NONE } });
            }
        };
    }
    hashed!("std", std::collections, HashMap, HashSet, ordered: false, remove);
    hashed!("indexmap", indexmap, IndexMap, IndexSet, ordered: true, shift_remove);
    hashed!("hashbrown", hashbrown, HashMap, HashSet, ordered: false, remove);
}
