//! Seeded random values, with the awkward ones well represented.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;

pub use fastrand::Rng;

/// A type with random values. `size` bounds how deeply they nest.
pub trait Random: Sized {
    /// One value.
    fn random(rng: &mut Rng, size: usize) -> Self;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Random for $ty {
            fn random(rng: &mut Rng, _: usize) -> $ty {
                let any = rng.$ty(..) >> rng.u32(..$ty::BITS);
                rng.choice([0, 1, $ty::MIN, $ty::MAX, any, any, any, any]).unwrap()
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! floats {
    ($($ty:ident $bits:ident)*) => {$(
        impl Random for $ty {
            fn random(rng: &mut Rng, _: usize) -> $ty {
                let edges = [0.0, $ty::NAN, $ty::INFINITY, $ty::MAX, $ty::MIN_POSITIVE, $ty::from_bits(1), 1e16, 1e-4, 1e6, 1e7];
                let magnitude = match rng.u8(..6) {
                    0 => rng.choice(edges).unwrap(),
                    1 => rng.choice(edges).unwrap().next_down(),
                    2 => $ty::from_bits(rng.$bits(..)),
                    3 => rng.u32(..100_000) as $ty * (10.0 as $ty).powi(rng.i32(-9..19)),
                    // Few bits, so that it may lie halfway between two shortest forms.
                    _ => (rng.u64(..) >> rng.u32(..64)) as $ty * (2.0 as $ty).powi(rng.i32(-40..8)),
                };
                if rng.bool() { magnitude } else { -magnitude }
            }
        }
    )*};
}
floats!(f32 u32 f64 u64);

impl Random for bool {
    fn random(rng: &mut Rng, _: usize) -> bool {
        rng.bool()
    }
}

impl Random for char {
    fn random(rng: &mut Rng, _: usize) -> char {
        const AWKWARD: &str = "\"'\\\n\r\t\0\x1b\x7f\u{85}\u{a0}\u{ad}é\u{301}\u{200d}\u{202e}汉\u{fdd0}\u{feff}\u{fffd}🦀\u{10ffff}{}% ";
        match rng.u8(..8) {
            0 => rng.char(..),
            1 | 2 => rng.choice(AWKWARD.chars().collect::<Vec<_>>()).unwrap(),
            _ => rng.alphanumeric(),
        }
    }
}

impl<T: Random> Random for Option<T> {
    fn random(rng: &mut Rng, size: usize) -> Self {
        (size > 0 && rng.u8(..3) > 0).then(|| T::random(rng, size - 1))
    }
}

impl<T: Random, E: Random> Random for Result<T, E> {
    fn random(rng: &mut Rng, size: usize) -> Self {
        if rng.bool() { Ok(T::random(rng, size)) } else { Err(E::random(rng, size)) }
    }
}

impl<T: Random, const N: usize> Random for [T; N] {
    fn random(rng: &mut Rng, size: usize) -> Self {
        std::array::from_fn(|_| T::random(rng, size))
    }
}

macro_rules! wrappers {
    ($($ty:ty),*) => {$(
        impl<T: Random> Random for $ty {
            fn random(rng: &mut Rng, size: usize) -> Self {
                T::random(rng, size).into()
            }
        }
    )*};
}
wrappers!(
    Box<T>,
    std::rc::Rc<T>,
    std::cell::Cell<T>,
    std::cell::RefCell<T>,
    std::sync::Mutex<T>,
    std::sync::RwLock<T>
);

macro_rules! collections {
    ($([$($generics:tt)*] $ty:ty: $item:ty;)*) => {$(
        impl<$($generics)*> Random for $ty {
            fn random(rng: &mut Rng, size: usize) -> Self {
                (0..rng.usize(..=size.min(3))).map(|_| <$item>::random(rng, size - 1)).collect()
            }
        }
    )*};
}
collections! {
    [] String: char;
    [T: Random] Vec<T>: T;
    [T: Random] Box<[T]>: T;
    [T: Random + Eq + Hash] HashSet<T>: T;
    [K: Random + Eq + Hash, V: Random] HashMap<K, V>: (K, V);
    [T: Random] VecDeque<T>: T;
    [T: Random + Ord] BTreeSet<T>: T;
    [K: Random + Ord, V: Random] BTreeMap<K, V>: (K, V);
}

macro_rules! tuples {
    ($(($($ty:ident)*))*) => {$(
        impl<$($ty: Random),*> Random for ($($ty,)*) {
            #[allow(clippy::unused_unit)]
            fn random(_rng: &mut Rng, _size: usize) -> Self {
                ($($ty::random(_rng, _size),)*)
            }
        }
    )*};
}
tuples!(() (A) (A B) (A B C));

/// Declares structs and enums with the given derives, and gives each random values.
#[macro_export]
macro_rules! random_types {
    (@ [$($derive:path),*] struct $name:ident { $($field:ident: $ty:ty),* $(,)? }) => {
        #[derive($($derive),*)]
        pub struct $name { $(pub $field: $ty),* }
        $crate::random_types!(@impl $name, |_rng, _size| $name { $($field: Random::random(_rng, _size)),* });
    };
    (@ [$($derive:path),*] struct $name:ident ($($ty:ty),*)) => {
        #[derive($($derive),*)]
        pub struct $name($(pub $ty),*);
        $crate::random_types!(@impl $name, |_rng, _size| $name($(<$ty as Random>::random(_rng, _size)),*));
    };
    (@ [$($derive:path),*] unit $name:ident ;) => {
        #[derive($($derive),*)]
        pub struct $name;
        $crate::random_types!(@impl $name, |_, _| $name);
    };
    (@ [$($derive:path),*] enum $name:ident { $($variant:ident $(($($ty:ty),*))? $({ $($field:ident: $named:ty),* })?),* $(,)? }) => {
        #[derive($($derive),*)]
        pub enum $name { $($variant $(($($ty),*))? $({ $($field: $named),* })?),* }
        $crate::random_types!(@impl $name, |rng: &mut $crate::random::Rng, size| {
            let variants: &[fn(&mut $crate::random::Rng, usize) -> $name] = &[$(|_rng, _size| $name::$variant
                $(($(<$ty as Random>::random(_rng, _size)),*))? $({ $($field: Random::random(_rng, _size)),* })?),*];
            rng.choice(variants).unwrap()(rng, size)
        });
    };
    (@impl $name:ident, $make:expr) => {
        const _: () = {
            use $crate::random::{Random, Rng};

            impl Random for $name {
                fn random(rng: &mut Rng, size: usize) -> $name {
                    let make: fn(&mut Rng, usize) -> $name = $make;
                    make(rng, size)
                }
            }
        };
    };
    ($derives:tt $($keyword:ident $name:ident $body:tt)*) => { $($crate::random_types!(@ $derives $keyword $name $body);)* };
}
