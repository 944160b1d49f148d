//! Replays an event that was already read as an [`Input`], so that other code can read it.

use super::{Event, Hint, Input, Items, Outcome, Receiver, Then};

pub(crate) struct Once<'a, 'de> {
    event: Option<Event<'a, 'de>>,
    pub is_human_readable: bool,
}

impl<'a, 'de> Once<'a, 'de> {
    pub fn new(event: Event<'a, 'de>) -> Self {
        Once { event: Some(event), is_human_readable: true }
    }
}

impl<'de> Input<'de> for Once<'_, 'de> {
    fn read(&mut self, hint: Hint, to: &mut dyn Receiver<'de>) -> Outcome {
        match (hint, &self.event) {
            (Hint::Option, Some(Event::Str(_) | Event::Atom(_))) => to.receive(Event::Some(self)),
            (Hint::Newtype(_), Some(Event::Str(_) | Event::Atom(_))) => {
                to.receive(Event::Newtype(self))
            }
            (Hint::Enum(..), Some(Event::Str(_))) => to.receive(Event::Enum(self)),
            _ => to.receive(self.event.take().expect("a value is read once")),
        }
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

/// Presents a string as an enum: the string is the variant's name, and the content is a unit.
impl<'de> Items<'de> for Once<'_, 'de> {
    fn next(&mut self, then: Then<'_, 'de>) -> Outcome<bool> {
        then(self).map(|()| true)
    }

    fn value(&mut self, then: Then<'_, 'de>) -> Outcome {
        then(&mut Once::new(Event::Unit))
    }
}
