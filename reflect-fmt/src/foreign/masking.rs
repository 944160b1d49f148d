//! Telling a derived `Debug` from one that masks.
//!
//! No macro can, but a printer can: a `Debug` whose whole text for a value equals what the tables
//! give has hidden nothing of that value. An equal prefix proves nothing about the rest of it.
//!
//! The outermost foreign `Debug` is called once. Where its text differs, the innermost type that has
//! a `Debug` of its own is doubted, and the text is read again, expecting that type's own text in its
//! place. So there is one round for each type that masks, however many values it has.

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

/// The most text that is kept. A longer one is matched as it is written.
const WINDOW: usize = 1 << 20;

/// How far the text stays ahead of the walk, so that little has to wait.
const LEAD: usize = 4 << 10;

pub(crate) struct Masking {
    theirs: ForeignText,
    /// Whether `theirs` holds all the text of the value that is being judged.
    has_whole_text: bool,
    suspects: Suspects,
    budget: Budget,
    /// Whether the printer runs inside a `Debug`, for that impl's own value.
    is_by_fields: bool,
    /// Whether the last text came from such a printer.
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

    /// The only text that may be shown of the value, unless it may be opened. Then `doubts` becomes
    /// what is left to check in its parts.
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
            // To open it would print each part again, at each level of a type that contains itself.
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
            // Thousands of turns of a cycle tell no more than the first few.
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

    /// For two values whose texts are mostly repeats, checks only the start of each. Returns the parts
    /// that were shown there, and what is left to check in those.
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

    /// The types in the value that mask, unless its own does.
    fn check(&mut self, value: Value<'_>) -> Option<Doubts> {
        let (mut doubts, mut stuck, mut readings) = (Doubts::NONE, Vec::<Mismatch>::new(), 0);
        loop {
            let culprit = match self.round(value, doubts) {
                Some(culprit) => culprit,
                None => {
                    let changed = &mut self.theirs.changed;
                    if readings > 0 {
                        changed.retain(|new| {
                            let old = stuck.binary_search_by_key(&new.cell(), Mismatch::cell);
                            old.is_ok_and(|old| !new.follows_since(&stuck[old]))
                        });
                    }
                    let Some(&Mismatch { owner, .. }) = changed.first() else {
                        return Some(doubts);
                    };
                    changed.sort_unstable_by_key(Mismatch::cell);
                    core::mem::swap(changed, &mut stuck);
                    readings += 1;
                    if readings < READINGS {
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

    /// The type to blame, if the text is not what is expected.
    fn round(&mut self, value: Value<'_>, doubts: Doubts) -> Option<&'static Type> {
        self.theirs.rewind();
        let room = self.theirs.prefix.as_ref().map_or(WINDOW, |prefix| prefix.len);
        let matcher =
            Matcher::new(&mut self.theirs, value.ty(), &self.suspects, doubts, self.budget);
        let mut feed = Feed { matcher, value, cursor: None, is_walked: false, room };
        if !self.has_whole_text {
            feed.matcher.theirs.text.clear();
            feed.matcher.theirs.is_complete = false;
            let mut room = TextBuffer::<Feed<'_, '_>>::ROOM;
            let mut buffer = TextBuffer::new(&mut room, &mut feed);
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

/// Takes a foreign `Debug`'s text, and moves a walk along it whenever the window is full.
struct Feed<'m, 'v> {
    matcher: Matcher<'m>,
    value: Value<'v>,
    cursor: Option<Cursor<'v, Level>>,
    is_walked: bool,
    room: usize,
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
        // One part may be longer than the window. Doubling keeps the tries at it few.
        self.room = WINDOW.max(2 * self.matcher.theirs.unread());
    }
}

impl Write for Feed<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.matcher.theirs.text.push_str(text);
        if self.matcher.theirs.text.len() <= self.room {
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

/// The `Display` text of a value, unless that may show something which its `Debug` text hides.
pub(crate) fn unless_it_reveals(ty: &Type, displayed: String, debugged: &str) -> String {
    let is_safe = debugged.contains(&displayed)
        || debugged.contains(&format!("{displayed:?}"))
        || (is_dyn_error(ty) && !looks_masked(debugged));
    if is_safe { displayed } else { debugged.into() }
}

/// Whether this is a pointer to a `dyn Error`, whose `Display` is a message that is meant to be shown.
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

/// Whether a `Debug` text has one of the usual signs that it leaves something out. It is the only
/// evidence about an error behind a `dyn`, which has no table to compare the text with.
fn looks_masked(debugged: &str) -> bool {
    let text = debugged.to_ascii_lowercase();
    ["redacted", "hidden", "***", ".. }", "..)"].iter().any(|sign| text.contains(sign))
}
