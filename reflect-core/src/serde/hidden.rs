//! Finding what a type's own `Serialize` must not be given: a secret, or a lock that is held.

use core::fmt::{self, Write};

use super::Choices;
use crate::{Absent, Error, ErrorKind, Field, Node, Record, Scalar, Value, Visitor};

/// What `reflect_fmt`'s `Debug` prints for a `redact` field.
const MARKER: &[u8] = b"<redacted>";

impl Choices<'_> {
    /// Whether the value has a part that is `redact` or tagged `-`, and that serde does not skip. It is
    /// an error if a lock in it is held, since the type's own impl would block there.
    pub(super) fn has_hidden_part(&self, value: Value<'_>) -> Result<bool, Error> {
        let inside = self.author(value.ty()).inside;
        if !(inside.secret || inside.dashed || inside.unknown || inside.lock) {
            return Ok(false);
        }
        self.patience.retry(|| {
            let mut search = Search { codec: self, found: Ok(false), skips_next: false };
            value.walk(&mut search);
            search.found
        })
    }
}

struct Search<'s> {
    codec: &'s Choices<'s>,
    found: Result<bool, Error>,
    skips_next: bool,
}

impl Search<'_> {
    fn note(&mut self, is_hidden: bool) {
        self.found = self.found.map(|found| found || is_hidden);
    }
}

impl Visitor for Search<'_> {
    type Level = Option<Record>;

    const SEES_REDACTED: bool = true;

    fn scalar(&mut self, _: Scalar<'_>, value: &Value<'_>) {
        self.note(value.is_redacted() && !self.skips_next);
    }

    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Option<Record>> {
        match node {
            _ if self.skips_next => return None,
            Node::Leaf if !value.ty().has_frank_display() => self.note(shows_marker(*value)),
            Node::Record(_) => self.note(self.codec.skips_secret(value.ty())),
            _ => {}
        }
        self.note(value.is_redacted());
        Some(if let Node::Record(record) = node { Some(record) } else { None })
    }

    fn part(&mut self, record: &mut Option<Record>, index: usize, field: Option<Field>) -> bool {
        self.skips_next = record.is_some_and(|record| {
            let written = || {
                self.codec.derived_slots(record).binary_search_by_key(&index, |slot| slot.route[0])
            };
            record.owner().traits().serde.is_some() && written().is_err()
        });
        self.note(!self.skips_next && field.is_some_and(|field| self.codec.is_dashed(field)));
        self.found.is_ok()
    }

    fn absent(&mut self, why: Absent, _: &Value<'_>) {
        match why {
            Absent::Refused(error) if error.kind() == ErrorKind::WouldBlock => {
                self.found = Err(error)
            }
            Absent::Hidden => self.note(!self.skips_next),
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
