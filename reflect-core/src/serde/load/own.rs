//! Builds a value by calling its type's own `Deserialize`, or a field's `deserialize_with`
//! function.
//!
//! A [`Tracker`] observes the input as that code reads it. The tracker adds the path to errors,
//! limits the nesting depth and rejects unknown keys.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use serde::Deserializer;

use super::{Loader, attribute_failure};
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
        // serde's derive drops unknown keys from input that it buffers. In that case, record the
        // input and check its keys afterwards.
        tracker.recorded = (inside.buffers && !self.codec.allow_unknown_keys)
            .then(|| alloc::vec![Content::List(Vec::new())]);
        let built = builder
            .own_deserialize(&mut FromFormat::new(from, &mut tracker))
            .expect("the table has the impl");
        let built = built.map_err(|failure| attribute_failure(failure, builder))?;
        if let Some(Content::List(root)) = tracker.recorded.and_then(|mut open| open.pop())
            && let [input] = &root[..]
        {
            self.check_keys(built.value(), input)?;
        }
        Ok(built)
    }

    /// Builds a field by calling its `with` or `deserialize_with` function.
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
                "the field has a `with` or `deserialize_with` function, which reflection cannot call for `{}`; \
                 load the whole type through its own `Deserialize`",
                owner.ty()
            )))
        })
    }

    fn tracker(&self, ty: &'static Type) -> Tracker {
        let inside = self.describe(ty).inside();
        Tracker {
            names: &inside.names,
            levels_left: (MAX_DEPTH + 2).saturating_sub(self.depth),
            tolerated: (!self.codec.allow_unknown_keys).then_some(&inside.unloaded_keys),
            keys: String::new(),
            current: Frame {
                names: None,
                key_start: 0,
                count: 0,
                has_keys: false,
                is_in_key: false,
            },
            failure_names_key: false,
            recorded: None,
        }
    }
}

struct Tracker {
    /// serde reads a struct with `flatten` as a map. If the type may contain one, this lists all
    /// field names at any depth, so that an error's path can tell them from map keys.
    names: &'static [&'static str],
    /// How many more levels may be opened.
    levels_left: usize,
    /// Keys that are written but never loaded, and so are not reported as unknown. `None` if all
    /// unknown keys are allowed.
    tolerated: Option<&'static [&'static str]>,
    /// The current key of each open map, concatenated from the outermost to the innermost.
    keys: String,
    current: Frame,
    /// Whether the failure being returned already names the current key, so the path must not
    /// repeat it.
    failure_names_key: bool,
    /// A copy of the input, if one is being recorded. This is a stack of the lists and maps that
    /// are still open. Its bottom element is an extra list that receives the top-level value.
    recorded: Option<Vec<Content>>,
}

/// The state of one open list, map or enum.
#[derive(Clone, Copy)]
struct Frame {
    /// The keys of a struct, or the variants of an enum.
    names: Option<&'static [&'static str]>,
    /// The offset of this level's current key in `Tracker::keys`.
    key_start: usize,
    /// How many elements or keys have been requested, including the current one.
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

/// `open` returns the frame of the enclosing level, and `close` restores it.
impl Watch for Tracker {
    type Frame = Frame;

    fn ignore(&mut self) -> Outcome {
        let (Frame { names, has_keys, key_start, .. }, key) = (self.current, &self.keys);
        match (names, self.tolerated) {
            (Some(names), Some(tolerated))
                if has_keys
                    && !names.iter().chain(tolerated).any(|it| *it == &key[key_start..]) =>
            {
                self.failure_names_key = true;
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
        self.levels_left = self.levels_left.checked_sub(1).ok_or_else(Failure::too_deep)?;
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
            _ if core::mem::take(&mut self.failure_names_key) || (frame.has_keys && !is_value) => {
                failure
            }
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
        self.levels_left += 1;
        if !outer.is_in_key {
            self.keys.truncate(self.current.key_start);
        }
        self.current = outer;
        if let Some(done) = self.recorded.as_mut().and_then(Vec::pop) {
            self.record(done);
        }
    }
}
