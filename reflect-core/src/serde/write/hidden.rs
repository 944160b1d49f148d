//! Finding what a type's own `Serialize` must not be given: a secret, or a lock that is held.

use core::fmt::{self, Write};

use super::{WRITE, Writer};
use crate::erased::Outcome;
use crate::serde::wire::skipped;
use crate::table::serde_attributes::{Attributes, Direction};
use crate::{Absent, Error, ErrorKind, Field, Node, Record, Scalar, Type, Value, Visitor};

/// What `reflect_fmt`'s `Debug` prints for a `redact` field.
const MARKER: &[u8] = b"<redacted>";

impl Writer<'_> {
    /// Whether the value may have a part that is `redact` or tagged `-`, and that serde does not skip.
    /// It is an error if a lock in it is held, since the type's own impl would block there.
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

    /// The types of the fields that serde writes and the table skips, as far as they hold a secret.
    pub(super) fn skipped_secrets(&self, ty: &Type) -> impl Iterator<Item = &'static Type> {
        skipped(ty).filter(|it| {
            !self.codec.reveals_secrets && self.codec.describe(it).inside().secrets.any
        })
    }

    pub(super) fn is_dashed(&self, field: Field) -> bool {
        field.tag(self.codec.dialect.tag) == Some("-")
    }
}

struct Search<'s> {
    writer: &'s Writer<'s>,
    found: Result<bool, Error>,
    skips_next: bool,
    /// Whether a lock that was passed over has since been released.
    has_waited: bool,
}

impl Search<'_> {
    fn note(&mut self, is_hidden: bool) {
        self.found = self.found.map(|found| found || (is_hidden && !self.skips_next));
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
            Node::Record(_) => self.note(self.writer.skipped_secrets(value.ty()).next().is_some()),
            _ => {}
        }
        self.note(self.writer.hides(value));
        Some(if let Node::Record(record) = node { Some(record) } else { None })
    }

    fn part(&mut self, record: &mut Option<Record>, index: usize, field: Option<Field>) -> bool {
        self.skips_next =
            record.is_some_and(|it| Attributes::of_field(it, index, Direction::Write).has("skip"));
        self.note(field.is_some_and(|field| self.writer.is_dashed(field)));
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

/// Whether a leaf's `Debug` shows that a `redact` field lies inside it. In quotes the marker is only
/// text, unless the quotes do not pair.
fn shows_marker(leaf: Value<'_>) -> bool {
    #[derive(Default)]
    struct Reader {
        /// How much of the marker the last bytes have matched.
        matched: usize,
        in_quotes: bool,
        is_escaped: bool,
        /// Outside quotes, and inside.
        found: [bool; 2],
    }

    impl Write for Reader {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                self.in_quotes ^= byte == b'"' && !self.is_escaped;
                self.is_escaped = byte == b'\\' && !self.is_escaped;
                let goes_on = MARKER.get(self.matched) == Some(&byte);
                self.matched =
                    if goes_on { self.matched + 1 } else { usize::from(byte == MARKER[0]) };
                self.found[usize::from(self.in_quotes)] |= self.matched == MARKER.len();
            }
            Ok(())
        }
    }

    let mut reader = Reader::default();
    leaf.own_debug().inspect(|own| _ = write!(reader, "{own:?}"));
    reader.found[0] || (reader.found[1] && reader.in_quotes)
}
