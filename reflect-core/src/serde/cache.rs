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

    #[inline]
    pub fn get(
        &self,
        codec: &Choices<'_>,
        owner: &'static Type,
        number: usize,
        make: impl Fn() -> T,
    ) -> &T {
        let (number, tag) = (2 * number + usize::from(codec.by_tables), codec.tag);
        let mut link =
            &self.0[(core::ptr::from_ref(owner).addr() / 8).wrapping_add(number) % self.0.len()];
        loop {
            let entry = link.get_or_init(|| {
                Box::new(Entry { owner, number, tag, value: make(), next: OnceBox::new() })
            });
            if core::ptr::eq(entry.owner, owner)
                && entry.number == number
                && (core::ptr::eq(entry.tag, tag) || entry.tag == tag)
            {
                return &entry.value;
            }
            link = &entry.next;
        }
    }
}
