//! Building by a type's own `Deserialize`, while watching for the path, the depth and unknown keys.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use serde::Deserializer;

use super::{Loader, blame};
use crate::erased::{Event, Failure, FromFormat, Hint, Input, Outcome, Source, Watch};
use crate::serde::MAX_DEPTH;
use crate::serde::content::Content;
use crate::serde::wire::Property;
use crate::{Builder, Owned, Step, Type};

impl Loader<'_> {
    pub fn build_by_own_impl<'de>(
        &mut self,
        builder: Builder,
        from: impl Deserializer<'de>,
    ) -> Outcome<Owned<'static>> {
        let inside = self.describe(builder.ty()).inside();
        let mut tracker = self.tracker(builder.ty());
        // serde's derive drops the unknown keys of what it buffers, so they are looked for afterwards.
        tracker.recorded = (inside.buffers && !self.codec.allow_unknown_keys)
            .then(|| alloc::vec![Content::List(Vec::new())]);
        let built = builder
            .own_deserialize(&mut FromFormat::new(from, &mut tracker))
            .expect("the table has the impl");
        let built = built.map_err(|failure| blame(failure, builder))?;
        if let Some(Content::List(root)) = tracker.recorded.and_then(|mut open| open.pop())
            && let [input] = &root[..]
        {
            self.check_keys(built.value(), input)?;
        }
        Ok(built)
    }

    /// Builds a field by its `with` or `deserialize_with`.
    pub(super) fn build_by_function(
        &mut self,
        owner: Builder,
        property: &Property,
        input: &mut dyn Input<'_>,
    ) -> Outcome<Owned<'static>> {
        let tracker = &mut self.tracker(property.field.ty());
        let loaded = owner.load_field(
            property.record,
            property.position(),
            &mut FromFormat::new(Source(input), tracker),
        );
        loaded.unwrap_or_else(|| {
            Err(Failure::ours(format_args!(
                "only its author's function can load it, and the table of `{}` cannot reach that",
                owner.ty()
            )))
        })
    }

    fn tracker(&self, ty: &'static Type) -> Tracker {
        let inside = self.describe(ty).inside();
        Tracker {
            names: &inside.names,
            room: (MAX_DEPTH + 2).saturating_sub(self.depth),
            tolerated: (!self.codec.allow_unknown_keys).then_some(&inside.unloaded_keys),
            keys: String::new(),
            current: Frame {
                names: None,
                key_start: 0,
                count: 0,
                has_keys: false,
                is_in_key: false,
            },
            is_named: false,
            recorded: None,
        }
    }
}

struct Tracker {
    /// The names of all fields in the type, for the structs that are read as maps.
    names: &'static [&'static str],
    /// How many more levels may be opened.
    room: usize,
    /// The keys that may be ignored, unless all may.
    tolerated: Option<&'static [&'static str]>,
    /// The last key of each open map, one after the other.
    keys: String,
    current: Frame,
    /// Whether the failure that is on its way names the last key itself.
    is_named: bool,
    /// The open lists and maps, under a list that takes the whole input.
    recorded: Option<Vec<Content>>,
}

#[derive(Clone, Copy)]
struct Frame {
    /// The keys of a struct, or the variants of an enum.
    names: Option<&'static [&'static str]>,
    key_start: usize,
    count: usize,
    has_keys: bool,
    is_in_key: bool,
}

impl Tracker {
    #[inline(never)]
    fn record(&mut self, part: Content) {
        match (self.recorded.as_mut().and_then(|open| open.last_mut()), self.current.is_in_key) {
            (Some(Content::List(elements)), _) => elements.push(part),
            (Some(Content::Map(entries)), true) => entries.push((part, Content::Null)),
            (Some(Content::Map(entries)), false) => {
                entries.last_mut().map_or((), |last| last.1 = part)
            }
            _ => {}
        }
    }
}

/// A frame keeps the state of the level above it.
impl Watch for Tracker {
    type Frame = Frame;

    fn ignore(&mut self) -> Outcome {
        let (Frame { names, has_keys, key_start, .. }, key) = (self.current, &self.keys);
        match (names, self.tolerated) {
            (Some(names), Some(tolerated))
                if has_keys
                    && !names.iter().chain(tolerated).any(|it| *it == &key[key_start..]) =>
            {
                self.is_named = true;
                Err(Failure::unknown("key", &key[key_start..], names))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn leaf(&mut self, event: &Event<'_, '_>) {
        match (event, event.text()) {
            _ if !self.current.is_in_key => {}
            (_, Some(text)) => self.keys.push_str(text),
            (Event::Atom(atom), _) => _ = write!(self.keys, "{atom}"),
            _ => {}
        }
        if self.recorded.is_some() {
            self.record(Content::of_leaf(event));
        }
    }

    #[inline]
    fn open(&mut self, hint: &Hint, has_keys: bool) -> Outcome<Frame> {
        self.room = self.room.checked_sub(1).ok_or_else(Failure::too_deep)?;
        let names = if let Hint::Struct(_, names) | Hint::Enum(_, names) = *hint {
            Some(names)
        } else {
            None
        };
        if let Some(open) = &mut self.recorded {
            open.push(if has_keys { Content::Map(Vec::new()) } else { Content::List(Vec::new()) });
        }
        let inner =
            Frame { names, key_start: self.keys.len(), count: 0, has_keys, is_in_key: false };
        Ok(core::mem::replace(&mut self.current, inner))
    }

    #[inline]
    fn before(&mut self, _: &mut Frame, is_value: bool) {
        self.current.is_in_key = self.current.has_keys && !is_value;
        if !is_value {
            self.current.count += 1;
            self.keys.truncate(self.current.key_start);
        }
    }

    #[cold]
    fn failed(&mut self, _: &Frame, is_value: bool, failure: Failure) -> Failure {
        let (frame, key) = (self.current, &self.keys[self.current.key_start..]);
        match frame.names {
            _ if core::mem::take(&mut self.is_named) || (frame.has_keys && !is_value) => failure,
            Some(names)
                if !frame.has_keys
                    && let Some(name) = names.get(frame.count - 1) =>
            {
                failure.at_name(name)
            }
            _ if !frame.has_keys => failure.at_index(frame.count - 1),
            names if names.unwrap_or(self.names).contains(&key) => failure.at_name(key),
            _ if key.parse::<i128>().is_ok() => failure.at(Step::Key(key.into()), true),
            _ => failure.at(Step::Text(key.into()), true),
        }
    }

    #[inline]
    fn close(&mut self, outer: Frame) {
        self.room += 1;
        if !outer.is_in_key {
            self.keys.truncate(self.current.key_start);
        }
        self.current = outer;
        if let Some(done) = self.recorded.as_mut().and_then(Vec::pop) {
            self.record(done);
        }
    }
}
