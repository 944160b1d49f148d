//! What is worked out from the tables is kept for good, since serde wants names that are `'static`.

use alloc::boxed::Box;

use once_cell::race::OnceBox;

use super::Choices;
use crate::Type;

/// One value for each table, number and choice of tags that a program uses.
pub(super) struct Cache<T>([OnceBox<Entry<T>>; 512]);

struct Entry<T> {
    owner: &'static Type,
    number: usize,
    tag: &'static str,
    value: T,
    next: OnceBox<Entry<T>>,
}

impl<T> Cache<T> {
    pub const fn new() -> Self {
        Cache([const { OnceBox::new() }; _])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(
        &self,
        codec: &Choices<'_>,
        owner: &'static Type,
        number: usize,
        make: impl Fn() -> T,
    ) -> &T {
        let (number, tag) = (2 * number + usize::from(codec.by_tables), codec.tag);
        let first =
            &self.0[(core::ptr::from_ref(owner).addr() / 8).wrapping_add(number) % self.0.len()];
        match first.get() {
            Some(entry) if entry.is_for(owner, number) && core::ptr::eq(entry.tag, tag) => {
                &entry.value
            }
            _ => Self::search(first, (owner, number, tag), &make),
        }
    }

    #[inline(never)]
    fn search<'a>(
        mut link: &'a OnceBox<Entry<T>>,
        (owner, number, tag): (&'static Type, usize, &'static str),
        make: &dyn Fn() -> T,
    ) -> &'a T {
        loop {
            let entry = link.get_or_init(|| {
                Box::new(Entry { owner, number, tag, value: make(), next: OnceBox::new() })
            });
            if entry.is_for(owner, number) && entry.tag == tag {
                return &entry.value;
            }
            link = &entry.next;
        }
    }
}

impl<T> Entry<T> {
    #[inline]
    fn is_for(&self, owner: &Type, number: usize) -> bool {
        core::ptr::eq(self.owner, owner) && self.number == number
    }
}
