//! Buffers the text of a foreign `Debug` and compares it with what the matcher expects.
//!
//! The impl may still be writing while the comparison runs. An expectation that needs more text
//! waits in a queue until that text arrives. A *skipped* field is one marked `#[reflect(skip)]`.
//! The table does not describe such a field, so any text is accepted for it.

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

use reflect_core::{Type, Value};

use super::cells::{Mismatch, OurReading};
use super::prefix::Prefix;

/// What the matcher expects next in the text.
pub(super) enum Want<'a> {
    Text(&'a str),
    /// An owned copy of a `Text` that had to wait in the queue.
    Later(String),
    /// A lock or an atomic, which may have changed since it was printed.
    Cell(OurReading),
    /// A lock that is held, perhaps by the `Debug` that is still running.
    Held,
    /// Any skipped fields, up to the one with this name.
    Field(&'static str),
    /// One skipped field, with the comma after it.
    Skipped,
    /// Any skipped fields, up to the closing bracket.
    Rest,
}

/// Why a [`Want`] was not met.
enum Miss {
    Differs,
    Unwritten,
}

#[derive(Default)]
pub(super) struct ForeignText {
    pub text: String,
    read: usize,
    pub is_complete: bool,
    /// The expectations that need more text, each with the type to blame if it is not met.
    waiting: VecDeque<(Want<'static>, &'static Type)>,
    /// The type to blame for the first mismatch.
    pub culprit: Option<&'static Type>,
    /// The locks and atomics whose text differed from our reading in this round.
    pub changed: Vec<Mismatch>,
    /// Set while only the start of the text is checked.
    pub prefix: Option<Prefix>,
}

impl ForeignText {
    /// Starts to read the same text again.
    pub fn rewind(&mut self) {
        (self.read, self.culprit) = (0, None);
        self.waiting.clear();
        self.changed.clear();
        if let Some(prefix) = &mut self.prefix {
            *prefix = Prefix { len: prefix.len, ..Prefix::default() };
        }
    }

    /// Notes that the text of this value comes next.
    #[inline(always)]
    pub fn begin(&mut self, value: &Value<'_>) {
        if let Some(prefix) = &mut self.prefix {
            core::hint::cold_path();
            prefix.begun.push(value.identity());
        }
    }

    /// Notes that the text of every begun value has ended, except for the outermost `depth` values.
    #[inline(always)]
    pub fn end(&mut self, depth: usize) {
        if let Some(Prefix { begun, shown, .. }) = &mut self.prefix {
            core::hint::cold_path();
            shown.extend(begun.drain(depth..).filter(|_| self.waiting.is_empty()));
        }
    }

    pub fn unread(&self) -> usize {
        self.text.len() - self.read
    }

    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn forget_read(&mut self) {
        self.text.drain(..core::mem::take(&mut self.read));
    }

    /// Whether the unread text is known not to start with `wanted`.
    #[inline]
    pub fn contradicts(&self, wanted: &str) -> bool {
        !self.is_waiting()
            && matches!(prefix(&self.text.as_bytes()[self.read..], wanted), Err(Miss::Differs))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_text(&mut self, text: &str, owner: &'static Type) {
        let next = self.text.as_bytes().get(self.read..self.read + text.len());
        if self.waiting.is_empty() && next.is_some_and(|next| is_same(next, text.as_bytes())) {
            self.read += text.len();
        } else {
            self.expect(Want::Text(text), owner);
        }
    }

    #[inline(never)]
    pub fn expect(&mut self, want: Want<'_>, owner: &'static Type) {
        if self.culprit.is_some() || (self.waiting.is_empty() && self.settle(&want, owner)) {
            return;
        }
        let want = match (want, self.waiting.back_mut()) {
            (Want::Text(text), Some((Want::Later(earlier), of))) if core::ptr::eq(*of, owner) => {
                return earlier.push_str(text);
            }
            (Want::Text(text), _) => Want::Later(text.into()),
            (Want::Later(text), _) => Want::Later(text),
            (Want::Cell(ours), _) => Want::Cell(ours),
            (Want::Held, _) => Want::Held,
            (Want::Field(name), _) => Want::Field(name),
            (Want::Skipped, _) => Want::Skipped,
            (Want::Rest, _) => Want::Rest,
        };
        self.waiting.push_back((want, owner));
    }

    /// Retries the queued expectations after more text has arrived.
    pub fn catch_up(&mut self) {
        while let Some((want, owner)) = self.waiting.pop_front() {
            if !self.settle(&want, owner) {
                return self.waiting.push_front((want, owner));
            }
        }
    }

    /// Consumes the text that meets `want`, or blames `owner` for a mismatch. Returns false if more
    /// text is needed to decide.
    fn settle(&mut self, want: &Want<'_>, owner: &'static Type) -> bool {
        match self.measure(want) {
            Ok(len) => {
                if let Want::Cell(ours) = want
                    && let theirs = &self.text[self.read..][..len]
                    && !ours.is(theirs.as_bytes())
                {
                    match ours.against(theirs, owner) {
                        Some(mismatch) => self.changed.push(mismatch),
                        None => _ = self.culprit.get_or_insert(owner),
                    }
                }
                self.read += len;
            }
            Err(Miss::Unwritten) if !self.is_complete => return false,
            Err(_) => _ = self.culprit.get_or_insert(owner),
        }
        true
    }

    /// Returns how many bytes at the start of the unread text meet `want`.
    fn measure(&self, want: &Want<'_>) -> Result<usize, Miss> {
        let (text, mut at) = (&self.text.as_bytes()[self.read..], 0);
        match want {
            Want::Text(wanted) => prefix(text, wanted),
            Want::Later(wanted) => prefix(text, wanted),
            Want::Cell(ours) => match text.split_at_checked(ours.len()) {
                Some((theirs, [b',' | b' ' | b')' | b']' | b'}', ..])) if ours.is(theirs) => {
                    Ok(ours.len())
                }
                None | Some((_, [])) if !self.is_complete => Err(Miss::Unwritten),
                _ => item(text).or_else(|miss| self.is_complete.then_some(text.len()).ok_or(miss)),
            },
            Want::Held => item(text),
            Want::Skipped => item(text).and_then(|len| Ok(len + prefix(&text[len..], ", ")?)),
            Want::Field(name) => loop {
                let rest = &text[at..];
                match prefix(rest, name).and_then(|len| prefix(&rest[len..], ": ")) {
                    Ok(_) => break Ok(at),
                    Err(Miss::Differs) => at += item(rest)?,
                    Err(miss) => break Err(miss),
                }
                at += prefix(&text[at..], ", ")?;
            },
            Want::Rest => loop {
                at += item(&text[at..])?;
                if text[at] != b',' {
                    break Ok(at);
                }
                at += 1;
            },
        }
    }
}

/// Compares two slices of equal length. Most are so short that calling `memcmp` would be slower.
#[inline(always)]
fn is_same(left: &[u8], right: &[u8]) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (text.first_chunk(), text.last_chunk())
    }
    match right.len() {
        1 => left[0] == right[0],
        2..4 => ends::<2>(left) == ends::<2>(right),
        4..8 => ends::<4>(left) == ends::<4>(right),
        8..=16 => ends::<8>(left) == ends::<8>(right),
        _ => left == right,
    }
}

fn prefix(text: &[u8], wanted: &str) -> Result<usize, Miss> {
    match text.starts_with(wanted.as_bytes()) {
        true => Ok(wanted.len()),
        false if wanted.as_bytes().starts_with(text) => Err(Miss::Unwritten),
        false => Err(Miss::Differs),
    }
}

/// Returns the length of the first field or element in `text`, which ends at the first comma or
/// closing bracket that is not nested or quoted.
///
/// Unusual text can produce a wrong length. That cannot reveal a secret, because every part that a
/// printer opens must still match exactly.
fn item(text: &[u8]) -> Result<usize, Miss> {
    let (mut depth, mut at, mut in_string) = (0usize, 0, false);
    // The depth of `<..>` inside a type name, such as the one that `PhantomData` writes.
    let mut angles = 0;
    loop {
        at += match &text[at.min(text.len())..] {
            [] => return Err(Miss::Unwritten),
            [b'\\', ..] if in_string => 2,
            [b'"', ..] => {
                in_string = !in_string;
                1
            }
            _ if in_string => 1,
            [b'\'', _, b'\'', ..] => 3,
            [b'-', b'>', ..] => 2,
            [name, b'<', ..] if name.is_ascii_alphanumeric() => {
                angles += 1;
                2
            }
            [byte, ..] if angles > 0 => {
                angles -= usize::from(*byte == b'>');
                1
            }
            [b'\''] | [b'\'', _] if depth > 0 => return Err(Miss::Unwritten),
            [b',' | b')' | b']' | b'}', ..] | [b' ', b'}', ..] if depth == 0 => return Ok(at),
            [byte, ..] => {
                depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                depth -= usize::from(matches!(byte, b')' | b']' | b'}'));
                1
            }
        };
    }
}
