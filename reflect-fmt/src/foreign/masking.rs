//! Detects whether a foreign `Debug` masks a value, that is, hides or replaces part of it.
//!
//! A macro cannot tell a derived `Debug` from a hand-written one, so the check happens at run time.
//! If the impl's whole text equals what `derive(Debug)` would write, the impl hides nothing of that
//! value. A matching prefix proves nothing about the rest of the value.
//!
//! The check calls the outermost foreign `Debug` and compares its text with the value in *rounds*.
//! At the first mismatch, it blames the innermost type that has its own `Debug` (the *culprit*) and
//! adds that type to the [`Doubts`]. The next round expects values of that type to appear as their
//! own `Debug` writes them. So each type that masks costs one round, however many values it has.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;
use core::fmt::{self, Write};

use reflect_core::__printers::{PrintedType as _, PrintedValue as _, TextBuffer};
use reflect_core::{Cursor, Type, Value, View};

use super::cells::{Mismatch, READINGS};
use super::doubts::{Doubts, Suspects};
use super::matcher::{Level, Matcher};
#[cfg(feature = "diff")]
use super::prefix::{Prefix, Shown, prefix_len};
use super::text::ForeignText;
use super::{Budget, CUT, Outcome, calls, write_debug};

/// A text longer than this is matched piece by piece, while the `Debug` is still writing it.
const WINDOW: usize = 1 << 20;

/// Matching pauses when only this many bytes are unread, so that it seldom runs out mid-value.
const LEAD: usize = 4 << 10;

/// The state of one printer's checks for masks.
pub(crate) struct Masking {
    /// The text that the foreign `Debug` wrote.
    theirs: ForeignText,
    /// Whether `theirs` holds all the text of the value that is being judged.
    has_whole_text: bool,
    suspects: Suspects,
    budget: Budget,
    /// Whether the printer was called from a hand-written `Debug` to print that impl's own value.
    is_by_fields: bool,
    /// Whether the `Debug` that wrote the last text called one of our printers on its own value.
    pub came_by_fields: bool,
}

impl Masking {
    pub fn new(budget: Budget, is_by_fields: bool) -> Masking {
        let (theirs, suspects) = Default::default();
        Masking {
            theirs,
            has_whole_text: false,
            suspects,
            budget,
            is_by_fields,
            came_by_fields: false,
        }
    }

    /// Returns the text of the value's own `Debug` if the value is a leaf or is masked. The printer
    /// must then show nothing else of the value.
    ///
    /// Returns `None` if the value may be opened, and sets `doubts` to the types that still need a
    /// check in its parts.
    pub fn judge(&mut self, value: Value<'_>, doubts: &mut Doubts) -> Option<&str> {
        let ty = value.ty();
        let is_leaf = ty.is_formatted() || matches!(value.view(), View::Opaque);
        if !is_leaf && !self.may_mask(value, *doubts) {
            return None;
        }
        (self.has_whole_text, self.came_by_fields) = (false, false);
        let mut outcome = Outcome::Whole;
        if is_leaf || self.is_by_fields {
            let printers = calls::printers_by_fields();
            outcome = self.collect(value);
            // If the `Debug` called one of our printers, keep its text. Opening the value would
            // print each part again at every level of a recursive type.
            self.came_by_fields = calls::printers_by_fields() != printers;
        }
        if !is_leaf && !self.came_by_fields && outcome == Outcome::Whole {
            if let Some(left) = self.check(value) {
                *doubts = left;
                return None;
            } else if !self.has_whole_text {
                outcome = self.collect(value);
            }
        }
        let text = &mut self.theirs.text;
        if outcome != Outcome::Whole {
            // The text may repeat a cycle thousands of times, so keep only its start.
            text.truncate(text.floor_char_boundary(600));
            text.push_str(if outcome == Outcome::Cut { CUT } else { "<error in Debug>" });
            self.budget = self.budget.after_overrun();
        }
        Some(text)
    }

    #[inline]
    fn may_mask(&self, value: Value<'_>, doubts: Doubts) -> bool {
        let ty = value.ty();
        value.has_own_debug() && !ty.has_trusted_debug() && self.suspects.is_among(ty, doubts)
    }

    /// Checks only a prefix of each side's text. This is for values with many pointers to the same
    /// targets: `Debug` prints a target once per pointer, so the whole text can be huge.
    ///
    /// Returns the parts that were printed in full within those prefixes, and the types that still
    /// need a check in those parts. Returns `None` if the caller must use [`Self::judge`] instead.
    #[cfg(feature = "diff")]
    pub fn judge_prefixes(
        &mut self,
        sides: [Value<'_>; 2],
        doubts: Doubts,
    ) -> Option<(Shown, Doubts)> {
        if sides.iter().any(|&side| {
            side.is_hidden() || side.ty().is_formatted() || !self.may_mask(side, doubts)
        }) {
            return None;
        }
        let len = sides.into_iter().find_map(prefix_len)?;
        sides.into_iter().try_fold((Shown::new(), Doubts::NONE), |(mut shown, doubts), side| {
            (self.has_whole_text, self.theirs.prefix) =
                (false, Some(Prefix { len, ..Prefix::default() }));
            let left = self.check(side);
            shown.append(&mut self.theirs.prefix.take()?.shown);
            Some((shown, doubts.with(left?)))
        })
    }

    fn collect(&mut self, value: Value<'_>) -> Outcome {
        self.theirs.text.clear();
        (self.has_whole_text, self.theirs.is_complete) = (true, true);
        write_debug(value, &mut self.theirs.text, self.budget)
    }

    /// Returns the types inside the value that mask, or `None` if the value's own `Debug` masks.
    ///
    /// If the only mismatches are in locks or atomics, this calls the `Debug` up to [`READINGS`]
    /// times to learn whether those cells merely changed in the meantime.
    fn check(&mut self, value: Value<'_>) -> Option<Doubts> {
        let (mut doubts, mut unresolved, mut readings) = (Doubts::NONE, Vec::<Mismatch>::new(), 0);
        loop {
            let culprit = match self.round(value, doubts) {
                Some(culprit) => culprit,
                None => {
                    let changed = &mut self.theirs.changed;
                    if readings > 0 {
                        changed.retain(|new| {
                            let old = unresolved.binary_search_by_key(&new.cell(), Mismatch::cell);
                            old.is_ok_and(|old| !new.tracks_cell_since(&unresolved[old]))
                        });
                    }
                    let Some(&Mismatch { owner, .. }) = changed.first() else {
                        return Some(doubts);
                    };
                    changed.sort_unstable_by_key(Mismatch::cell);
                    core::mem::swap(changed, &mut unresolved);
                    readings += 1;
                    if readings < READINGS {
                        // A thread that updates the lock can fall into step with this loop, so
                        // every attempt fails in the same way. Yielding breaks the pattern.
                        #[cfg(feature = "std")]
                        if readings % 5 == 0 {
                            std::thread::yield_now();
                        }
                        self.has_whole_text = false;
                        continue;
                    }
                    owner
                }
            };
            if culprit == value.ty() || self.suspects.is_among(culprit, doubts) {
                return None;
            }
            (doubts, readings) = (self.suspects.add(culprit, doubts), 0);
        }
    }

    /// Compares the text with the value once. Returns the type to blame if they do not match.
    fn round(&mut self, value: Value<'_>, doubts: Doubts) -> Option<&'static Type> {
        self.theirs.rewind();
        let capacity = self.theirs.prefix.as_ref().map_or(WINDOW, |prefix| prefix.len);
        let matcher =
            Matcher::new(&mut self.theirs, value.ty(), &self.suspects, doubts, self.budget);
        let mut feed = Feed { matcher, value, cursor: None, is_walked: false, capacity };
        if !self.has_whole_text {
            feed.matcher.theirs.text.clear();
            feed.matcher.theirs.is_complete = false;
            let mut storage = TextBuffer::<Feed<'_, '_>>::ROOM;
            let mut buffer = TextBuffer::new(&mut storage, &mut feed);
            let outcome = write_debug(value, &mut buffer, Budget::ANY_LENGTH);
            if buffer.flush().is_err() || outcome != Outcome::Whole {
                let theirs = feed.matcher.theirs;
                let is_at_end_of_prefix = theirs.prefix.is_some() && feed.cursor.is_some();
                return theirs.culprit.or((!is_at_end_of_prefix).then_some(value.ty()));
            }
            feed.matcher.theirs.is_complete = true;
            self.has_whole_text = feed.cursor.is_none();
        }
        if self.has_whole_text {
            value.walk(&mut feed.matcher)
        } else {
            feed.advance()
        }
        let theirs = feed.matcher.theirs;
        theirs.culprit.or((theirs.unread() > 0).then_some(value.ty()))
    }
}

/// A writer that buffers a foreign `Debug`'s text, and advances the matcher whenever the buffer
/// holds more than `capacity` bytes.
struct Feed<'m, 'v> {
    matcher: Matcher<'m>,
    value: Value<'v>,
    cursor: Option<Cursor<'v, Level>>,
    is_walked: bool,
    capacity: usize,
}

impl Feed<'_, '_> {
    #[cold]
    fn advance(&mut self) {
        let cursor = self.cursor.get_or_insert_with(|| Cursor::new(self.value));
        self.matcher.theirs.catch_up();
        while let theirs = &*self.matcher.theirs
            && !(self.is_walked || theirs.culprit.is_some() || theirs.is_waiting())
            && (theirs.is_complete || theirs.unread() > LEAD)
        {
            self.is_walked = !cursor.visit(&mut self.matcher);
        }
        self.matcher.theirs.forget_read();
        // One part may be longer than the window. Doubling the capacity keeps the retries few.
        self.capacity = WINDOW.max(2 * self.matcher.theirs.unread());
    }
}

impl Write for Feed<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.matcher.theirs.text.push_str(text);
        if self.matcher.theirs.text.len() <= self.capacity {
            return Ok(());
        }
        self.advance();
        let theirs = &*self.matcher.theirs;
        let is_surplus = self.is_walked && !theirs.is_waiting() && theirs.unread() > 0;
        let is_endless = theirs.is_waiting() && !self.matcher.budget.allows(theirs.unread());
        let stops = theirs.culprit.is_some() || theirs.prefix.is_some() || is_surplus || is_endless;
        if stops { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Returns the `Display` text, or the `Debug` text if the former may reveal something that the
/// latter hides.
pub(crate) fn unless_it_reveals(ty: &Type, displayed: String, debugged: &str) -> String {
    let is_safe = debugged.contains(&displayed)
        || debugged.contains(&format!("{displayed:?}"))
        || (is_dyn_error(ty) && !looks_masked(debugged));
    if is_safe { displayed } else { debugged.into() }
}

/// Whether `ty` is a pointer to a `dyn Error`, whose `Display` message is meant to be shown.
fn is_dyn_error(ty: &Type) -> bool {
    fn points_to<T: ?Sized + 'static>(ty: &Type) -> bool {
        #[cfg(target_has_atomic = "ptr")]
        if ty.is::<alloc::sync::Arc<T>>() {
            return true;
        }
        ty.is::<Box<T>>() || ty.is::<Rc<T>>() || ty.is::<&T>() || ty.is::<&mut T>()
    }
    points_to::<dyn Error>(ty)
        || points_to::<dyn Error + Send>(ty)
        || points_to::<dyn Error + Sync>(ty)
        || points_to::<dyn Error + Send + Sync>(ty)
}

/// Whether a `Debug` text contains a common sign that something was left out. An error behind a
/// `dyn` has no table to compare the text with, so this is the only available evidence.
fn looks_masked(debugged: &str) -> bool {
    let text = debugged.to_ascii_lowercase();
    ["redacted", "hidden", "***", ".. }", "..)"].iter().any(|sign| text.contains(sign))
}
