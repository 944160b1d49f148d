//! Loading arrays, lists and sets.

use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error as DeError, SeqAccess, Visitor};

use super::load::{LOAD, Load};
use super::trail::{Step, Trail};
use crate::Builder;
use crate::build::Collector;

pub(super) struct List<'l, 'a, 'c>(pub &'l mut Load<'a, 'c>);

impl<'de> Visitor<'de> for List<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<(), A::Error> {
        let (collector, elem) = self.0.start_list()?;
        let mut elements = Elements { load: self.0, collector, elem, index: 0 };
        while from.next_element_seed(&mut elements)?.is_some() {
            elements.index += 1;
        }
        elements.load.finish(elements.collector.finish(LOAD))
    }
}

impl Load<'_, '_> {
    #[inline(never)]
    fn start_list<E: DeError>(&mut self) -> Result<(Collector, Builder), E> {
        self.open()?;
        let collector = self.check(Collector::new(LOAD, self.builder, 0))?;
        Ok((collector, self.check(self.builder.element())?))
    }
}

/// Loads the next element of a list or a set.
struct Elements<'l, 'a, 'c> {
    load: &'l mut Load<'a, 'c>,
    collector: Collector,
    elem: Builder,
    index: usize,
}

impl<'de> DeserializeSeed<'de> for &mut Elements<'_, '_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let Elements { load, collector, elem, index } = self;
        let trail = &load.trail.then(Step::Index(*index));
        match collector {
            Collector::Run(_, buffer) => {
                buffer.push_with(*elem, |to| load.part_in(*elem, to, trail).deserialize(from))
            }
            _ => self.insert(trail, from),
        }
    }
}

impl Elements<'_, '_, '_> {
    #[inline(never)]
    fn insert<'de, D: Deserializer<'de>>(
        &mut self,
        trail: &Trail<'_>,
        from: D,
    ) -> Result<(), D::Error> {
        let element = self.load.build(self.elem, trail, |new| new.deserialize(from))?;
        let pushed = self.collector.push(LOAD, element);
        self.load.check(pushed)
    }
}
