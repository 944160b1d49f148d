//! Finding a key or a variant by its name.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use once_cell::race::OnceBox;

use crate::table::{hash, same};

/// The names of a body's properties, or of an enum's variants.
#[derive(Default)]
pub(in crate::serde) struct Names {
    /// One for each property or variant.
    pub all: Vec<&'static str>,
    /// Each name or alias that input may use, with its hash and its number, in order.
    sorted: Vec<(u64, &'static str, usize)>,
}

impl Names {
    pub fn new(
        all: Vec<&'static str>,
        usable: impl Iterator<Item = (&'static str, usize)>,
    ) -> Names {
        let mut sorted: Vec<_> = usable.map(|(name, number)| (hash(name), name, number)).collect();
        sorted.sort_unstable();
        sorted.dedup();
        Names { all, sorted }
    }

    /// The numbers that have this name. Only variants can share one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = usize> {
        let hash = hash(name);
        let mut rest = self.sorted[self.sorted.partition_point(|entry| entry.0 < hash)..].iter();
        core::iter::from_fn(move || {
            loop {
                let &(_, known, number) = rest.next().filter(|entry| entry.0 == hash)?;
                if same(known.as_bytes(), name.as_bytes()) {
                    return Some(number);
                }
            }
        })
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<usize> {
        self.all_named(name).next()
    }

    /// The names that input may use, without their aliases.
    pub fn usable(&self) -> Vec<&'static str> {
        let own = |&(number, name): &(usize, &&str)| self.all_named(name).any(|it| it == number);
        self.all.iter().enumerate().filter(own).map(|(_, &name)| name).collect()
    }
}

/// A name that lasts, as its description does. It is `plain` unless serde's attributes change that.
pub(super) fn lasting(renamed: impl Iterator<Item = char>, plain: &'static str) -> &'static str {
    struct Name(String, OnceBox<Name>);
    static NAMES: [OnceBox<Name>; 256] = [const { OnceBox::new() }; _];

    let renamed: String = renamed.collect();
    if renamed == plain {
        return plain;
    }
    let mut link = &NAMES[hash(&renamed) as usize % NAMES.len()];
    loop {
        match link.get_or_init(|| Box::new(Name(renamed.clone(), OnceBox::new()))) {
            Name(known, _) if *known == renamed => return known,
            Name(_, next) => link = next,
        }
    }
}
