//! Checks a value before its own `Serialize` is called.
//!
//! That implementation would write *hidden* parts, which are secrets and fields tagged `-`, and
//! would block on a held lock. This file searches the value for both.

use core::fmt::{self, Write};

use super::{WRITE, Writer};
use crate::erased::Outcome;
use crate::serde::wire::skipped;
use crate::table::serde_attributes::{Attributes, Direction};
use crate::{Absent, Error, ErrorKind, Field, Node, Record, Scalar, Type, Value, Visitor};

/// What `reflect_fmt`'s `Debug` prints for a `redact` field.
const MARKER: &[u8] = b"<redacted>";

impl Writer<'_> {
    /// Whether the value may contain a hidden part. Fails if a lock in the value is held, because
    /// the type's own `Serialize` would block on it.
    #[inline]
    pub(super) fn has_hidden_part(&self, value: Value<'_>) -> Outcome<bool> {
        let inside = self.codec.describe(value.ty()).inside();
        let hides = inside.dashed || (inside.secrets.any && !self.codec.reveals_secrets);
        if !(hides || inside.unknown || inside.lock) {
            return Ok(false);
        }
        let mut search =
            Search { writer: self, found: Ok(false), skips_next: false, has_waited: false };
        loop {
            value.walk(&mut search);
            if !core::mem::take(&mut search.has_waited) {
                // Another thread may put a secret into a lock at any time.
                return Ok(search.found? || (hides && inside.lock));
            }
        }
    }

    pub(super) fn hides_nothing(&self, value: Value<'_>) -> bool {
        matches!(self.has_hidden_part(value), Ok(false))
    }

    /// Whether a field that reflection skips, and that serde writes, may contain a secret.
    pub(super) fn has_skipped_secret(&self, ty: &Type) -> bool {
        skipped(ty).any(|it| self.may_contain_secret(it))
    }

    fn may_contain_secret(&self, ty: &'static Type) -> bool {
        !self.codec.reveals_secrets && self.codec.describe(ty).inside().secrets.any
    }

    pub(super) fn has_skip_tag(&self, field: Field) -> bool {
        field.tag(self.codec.dialect.tag) == Some("-")
    }
}

struct Search<'s> {
    writer: &'s Writer<'s>,
    found: Result<bool, Error>,
    /// Whether serde skips the field that is about to be visited.
    skips_next: bool,
    /// Whether the search skipped a held lock and waited for its release, so that the search must
    /// be repeated.
    has_waited: bool,
}

impl Search<'_> {
    fn note(&mut self, is_hidden: bool) {
        if is_hidden && !self.skips_next {
            self.found = self.found.and(Ok(true));
        }
    }
}

impl Visitor for Search<'_> {
    type Level = Option<Record>;

    const SEES_REDACTED: bool = true;

    fn scalar(&mut self, _: Scalar<'_>, value: &Value<'_>) {
        self.note(self.writer.hides(value));
    }

    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Option<Record>> {
        match node {
            _ if self.skips_next => return None,
            Node::Leaf
                if !(value.ty().has_trusted_display() || self.writer.codec.reveals_secrets) =>
            {
                self.note(shows_marker(*value))
            }
            Node::Record(_) => self.note(self.writer.has_skipped_secret(value.ty())),
            _ => {}
        }
        self.note(self.writer.hides(value));
        Some(if let Node::Record(record) = node { Some(record) } else { None })
    }

    fn part(&mut self, record: &mut Option<Record>, index: usize, field: Option<Field>) -> bool {
        let attributes = record.map(|it| Attributes::of_field(it, index, Direction::Write));
        self.skips_next = attributes.is_some_and(|it| it.has("skip"));
        self.note(field.is_some_and(|field| self.writer.has_skip_tag(field)));
        // A hand-written `Serialize` can still read a skipped field. The search does not enter the
        // field, where a lock may be held, so the field's type decides.
        if let Some(field) = field.filter(|_| self.skips_next && !self.writer.codec.reveals_secrets)
            && (field.is_redacted() || self.writer.may_contain_secret(field.ty()))
        {
            self.found = self.found.and(Ok(true));
        }
        self.found.is_ok()
    }

    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        match why {
            Absent::Refused(error) if error.kind() == ErrorKind::WouldBlock => {
                self.has_waited = self.writer.waiter.may_wait_for(value.0)
                    && self.writer.waiter.enter(WRITE, value.0, false).is_ok();
                self.found = if self.has_waited { self.found } else { Err(error) };
            }
            Absent::Hidden => self.note(!self.writer.codec.reveals_secrets),
            _ => {}
        }
    }
}

/// Whether a leaf's `Debug` output contains [`MARKER`], which shows that the leaf contains a
/// `redact` field. A marker inside quotes is taken to be string data and is ignored, unless the
/// quotes are unbalanced.
fn shows_marker(leaf: Value<'_>) -> bool {
    #[derive(Default)]
    struct Reader {
        /// How much of the marker the last bytes have matched.
        matched: usize,
        in_quotes: bool,
        is_escaped: bool,
        /// Whether the marker was found outside quotes (index 0) and inside quotes (index 1).
        found: [bool; 2],
    }

    impl Write for Reader {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                self.in_quotes ^= byte == b'"' && !self.is_escaped;
                self.is_escaped = byte == b'\\' && !self.is_escaped;
                let continues_match = MARKER.get(self.matched) == Some(&byte);
                self.matched =
                    if continues_match { self.matched + 1 } else { usize::from(byte == MARKER[0]) };
                self.found[usize::from(self.in_quotes)] |= self.matched == MARKER.len();
            }
            Ok(())
        }
    }

    let mut reader = Reader::default();
    leaf.own_debug().inspect(|own| _ = write!(reader, "{own:?}"));
    reader.found[0] || (reader.found[1] && reader.in_quotes)
}
