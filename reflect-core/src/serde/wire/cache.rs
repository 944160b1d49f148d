//! The global cache of descriptions. Entries are never freed, because serde's API needs `'static`
//! names.

use alloc::boxed::Box;

use once_cell::race::OnceBox;

use super::Dialect;
use crate::Type;

/// An insert-only hash map, keyed by a table's address and a dialect. Each bucket is a linked list
/// of once cells, so it needs no lock.
pub(super) struct Cache<T>([OnceBox<Entry<T>>; 1024]);

struct Entry<T> {
    ty: &'static Type,
    dialect: Dialect,
    value: T,
    next: OnceBox<Entry<T>>,
}

impl<T> Cache<T> {
    pub const fn new() -> Self {
        Cache([const { OnceBox::new() }; _])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self, dialect: Dialect, ty: &'static Type, make: impl Fn() -> T) -> &T {
        let number = core::ptr::from_ref(ty).addr() / 8 + usize::from(dialect.by_tables);
        let first = &self.0[number % self.0.len()];
        match first.get() {
            Some(entry)
                if entry.is_for(ty, dialect) && core::ptr::eq(entry.dialect.tag, dialect.tag) =>
            {
                &entry.value
            }
            _ => Self::search(first, dialect, ty, &make),
        }
    }

    #[inline(never)]
    fn search<'a>(
        mut link: &'a OnceBox<Entry<T>>,
        dialect: Dialect,
        ty: &'static Type,
        make: &dyn Fn() -> T,
    ) -> &'a T {
        loop {
            let entry = link.get_or_init(|| {
                Box::new(Entry { ty, dialect, value: make(), next: OnceBox::new() })
            });
            if entry.is_for(ty, dialect) && entry.dialect.tag == dialect.tag {
                return &entry.value;
            }
            link = &entry.next;
        }
    }
}

impl<T> Entry<T> {
    #[inline]
    fn is_for(&self, ty: &Type, dialect: Dialect) -> bool {
        core::ptr::eq(self.ty, ty) && self.dialect.by_tables == dialect.by_tables
    }
}
