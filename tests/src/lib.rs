//! What the tests share.

pub mod random;

use std::cell::Cell;

use reflect_core::{Error, ErrorKind, Reflect};

/// The kind of an error, for a result whose value may have no `Debug`.
#[track_caller]
pub fn refusal<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("it should have been refused").kind()
}

/// The message of an error.
#[track_caller]
pub fn message<T>(result: Result<T, impl ToString>) -> String {
    result.err().expect("it should have been refused").to_string()
}

/// Runs `test` on a 128 KiB stack.
pub fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    on_stack(128 << 10, test);
}

/// Runs `test` on a stack of this size, whatever the test runner's is. A memory checker pads every
/// frame, so it gets more.
pub fn on_stack(size: usize, test: impl FnOnce() + Send + 'static) {
    let size = if std::env::var_os("REFLECT_TEST_LINKS").is_some() { 16 << 20 } else { size };
    std::thread::Builder::new().stack_size(size).spawn(test).unwrap().join().unwrap();
}

/// A million, or fewer under a memory checker, which sets `REFLECT_TEST_LINKS`.
pub fn many() -> usize {
    std::env::var("REFLECT_TEST_LINKS").map_or(1_000_000, |links| links.parse().unwrap())
}

thread_local!(static ALIVE: Cell<isize> = const { Cell::new(0) });

/// Counts its instances on this thread, and owns memory so that a checker sees a double drop.
#[derive(Debug, PartialEq)]
pub struct Life(Box<u8>);

impl Life {
    /// The number of instances on this thread.
    pub fn alive() -> isize {
        ALIVE.get()
    }
}

impl Default for Life {
    fn default() -> Life {
        ALIVE.set(ALIVE.get() + 1);
        Life(Box::new(0))
    }
}

impl Clone for Life {
    fn clone(&self) -> Life {
        Life::default()
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}

/// A value that reflects and is counted.
#[derive(Reflect, Debug, Default, Clone, PartialEq)]
pub struct Counted(pub Life);

/// A singly linked list that drops without recursion.
#[derive(Reflect, reflect_fmt::Debug)]
pub struct Link(pub Option<Box<Link>>);

impl Link {
    /// A list with `len` links after the first.
    pub fn chain(len: usize) -> Link {
        (0..len).fold(Link(None), |next, _| Link(Some(Box::new(next))))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.0.take();
        }
    }
}

/// The manual's examples run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;

    #[doc = include_str!("../../docs/guide.md")]
    struct Guide;

    #[doc = include_str!("../../docs/other-crates.md")]
    struct OtherCrates;

    #[doc = include_str!("../../docs/attributes.md")]
    struct Attributes;

    #[doc = include_str!("../../docs/printing.md")]
    struct Printing;

    #[doc = include_str!("../../docs/serde.md")]
    struct Serde;
}

/// See [`with_id!`].
pub type Id = u64;

/// Declares a struct with a field whose type is spelled with this crate's `$crate`.
#[macro_export]
macro_rules! with_id {
    ($name:ident { $field:ident: $ty:ty }) => {
        #[derive(reflect_core::Reflect)]
        struct $name {
            ids: Vec<$crate::Id>,
            $field: $ty,
        }
    };
}
