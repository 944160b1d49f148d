//! Looks up a property or a variant by name, and interns the names that serde's attributes produce.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use once_cell::race::OnceBox;

use crate::table::{hash, same};

/// The names of a body's properties, or of an enum's variants.
#[derive(Default)]
pub(in crate::serde) struct Names {
    /// The primary name of each property or variant, by index.
    pub all: Vec<&'static str>,
    /// The hash, the text and the index of each name or alias that the input may use, sorted for
    /// binary search.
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

    /// Returns the indices that have this name or alias. Only variants can share a name.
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

    /// Returns the primary names that the input may use, without aliases.
    pub fn usable(&self) -> Vec<&'static str> {
        let own = |&(number, name): &(usize, &&str)| self.all_named(name).any(|it| it == number);
        self.all.iter().enumerate().filter(own).map(|(_, &name)| name).collect()
    }
}

/// Returns `renamed` as a `'static` string. If it equals `plain`, then `plain` is returned.
/// Otherwise it is stored once in a global set, and never freed.
pub(super) fn intern(renamed: impl Iterator<Item = char>, plain: &'static str) -> &'static str {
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
