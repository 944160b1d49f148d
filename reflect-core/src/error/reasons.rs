//! The reasons that users' parsers gave for refusing text.
//!
//! An [`Error`](super::Error) is `Copy`, so that a `const` can match on a result and a failed lookup costs
//! no drop. It cannot own a message. So the most recent reasons are kept here, and an error has the
//! number of its own.

use alloc::string::String;
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::{Snippet, tidy};

/// An error that is shown after so many later ones says only that its text is not valid.
const KEPT: usize = 4096;

/// Each entry has the start of the text, and the reason.
static RECENT: Mutex<Recent> = Mutex::new(Recent { first: 0, entries: VecDeque::new() });

struct Recent {
    /// The number of the oldest entry.
    first: u64,
    entries: VecDeque<(Snippet, String)>,
}

/// The number of one entry.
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
