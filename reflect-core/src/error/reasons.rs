//! A global store for the error messages of users' parsers, such as `FromStr` implementations.
//!
//! An [`Error`](super::Error) is `Copy`, so that a `const` can match on a result and a failed
//! lookup has nothing to drop. It therefore cannot own a `String`. The most recent messages are
//! kept here instead, and an error stores the sequence number of its message.

use alloc::string::String;
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::{Snippet, tidy};

/// How many messages are kept. An error whose message has been evicted says only that the text is
/// not valid.
const KEPT: usize = 4096;

/// Each entry holds the start of the rejected text and the parser's message.
static RECENT: Mutex<Recent> = Mutex::new(Recent { first: 0, entries: VecDeque::new() });

struct Recent {
    /// The sequence number of the oldest entry.
    first: u64,
    entries: VecDeque<(Snippet, String)>,
}

/// The sequence number of a stored message.
#[derive(Clone, Copy)]
pub(crate) struct Reason(u64);

impl Reason {
    pub fn keep(text: &str, reason: &str) -> Reason {
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.entries.len() == KEPT {
            recent.entries.pop_front();
            recent.first += 1;
        }
        recent.entries.push_back((Snippet::new(text), tidy(reason)));
        Reason(recent.first + recent.entries.len() as u64 - 1)
    }

    pub(super) fn get(self) -> Option<(Snippet, String)> {
        let recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        recent.entries.get(usize::try_from(self.0.checked_sub(recent.first)?).ok()?).cloned()
    }
}
