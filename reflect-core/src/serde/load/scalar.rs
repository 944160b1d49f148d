//! Loading numbers, `bool`s, `char`s and strings.

use alloc::string::String;
use core::fmt;

use serde::de::Expected;

use super::{LOAD, Loader};
use crate::erased::{Atom, AtomKind, Event, Failure, Hint, Input, Outcome, Receiver};
use crate::ptr::{Destination, Integer};
use crate::serde::content::Content;
use crate::{Builder, Kind};

impl Loader<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn scalar(
        &mut self,
        builder: Builder,
        to: Destination<'_>,
        input: &mut dyn Input<'_>,
    ) -> Outcome {
        let reads_text = core::mem::take(&mut self.reads_text);
        let hint = match builder.ty().kind() {
            _ if reads_text => Hint::Any,
            Kind::I8 => Hint::Atom(AtomKind::I8),
            Kind::I16 => Hint::Atom(AtomKind::I16),
            Kind::I32 => Hint::Atom(AtomKind::I32),
            Kind::I64 | Kind::Isize => Hint::Atom(AtomKind::I64),
            Kind::I128 => Hint::Atom(AtomKind::I128),
            Kind::U8 => Hint::Atom(AtomKind::U8),
            Kind::U16 => Hint::Atom(AtomKind::U16),
            Kind::U32 => Hint::Atom(AtomKind::U32),
            Kind::U64 | Kind::Usize => Hint::Atom(AtomKind::U64),
            Kind::U128 => Hint::Atom(AtomKind::U128),
            Kind::F32 => Hint::Atom(AtomKind::F32),
            Kind::F64 => Hint::Atom(AtomKind::F64),
            Kind::Bool => Hint::Atom(AtomKind::Bool),
            Kind::Char => Hint::Atom(AtomKind::Char),
            _ => Hint::String,
        };
        input.read(hint, &mut Scalar { builder, to, reads_text })
    }
}

struct Scalar<'a> {
    builder: Builder,
    to: Destination<'a>,
    /// Whether the field has the `string` tag option. As in Go, a number or a `bool` may then be
    /// given as a string. The unquoted form is still accepted.
    reads_text: bool,
}

impl Expected for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expecting(f)
    }
}

impl<'de> Receiver<'de> for Scalar<'_> {
    fn receive(&mut self, event: Event<'_, 'de>) -> Outcome {
        let (ty, to) = (self.builder.ty(), &mut self.to);
        let is_placed = match event {
            Event::Atom(Atom::U64(number)) if to.put_integer(Integer::Unsigned(number.into())) => {
                true
            }
            Event::Atom(atom) => self.atom(atom)?,
            Event::String(text) if ty.is::<String>() => {
                return to.put_value(text).map_err(|_| unreachable!());
            }
            Event::Str(text) | Event::BorrowedStr(text) if ty.is::<String>() => {
                to.put_value(String::from(text)).is_ok()
            }
            _ => return self.receive_other(event),
        };
        if is_placed { Ok(()) } else { Err(event.mismatch(self)) }
    }

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.builder.ty().kind().is_scalar() {
            write!(f, "{}", self.builder.ty())
        } else {
            f.write_str("a string")
        }
    }
}

impl Scalar<'_> {
    /// Stores a number, a `bool` or a `char`, converting it if needed. Returns false if the target
    /// type cannot take that kind of value.
    #[inline(never)]
    fn atom(&mut self, atom: Atom) -> Outcome<bool> {
        let (kind, to) = (self.builder.ty().kind(), &mut self.to);
        let integer = match atom {
            Atom::U64(number) => Integer::Unsigned(number.into()),
            Atom::I64(number) => Integer::Signed(number.into()),
            Atom::U8(number) => Integer::Unsigned(number.into()),
            Atom::U16(number) => Integer::Unsigned(number.into()),
            Atom::U32(number) => Integer::Unsigned(number.into()),
            Atom::U128(number) => Integer::Unsigned(number),
            Atom::I8(number) => Integer::Signed(number.into()),
            Atom::I16(number) => Integer::Signed(number.into()),
            Atom::I32(number) => Integer::Signed(number.into()),
            Atom::I128(number) => Integer::Signed(number),
            Atom::Bool(truth) => return Ok(to.put_value(truth).is_ok()),
            Atom::Char(letter) => {
                return Ok(
                    to.put_value(letter).is_ok() || to.put_value(String::from(letter)).is_ok()
                );
            }
            Atom::F32(number) => {
                return Ok(to.put_value(number).is_ok() || to.put_value(f64::from(number)).is_ok());
            }
            Atom::F64(number)
                if kind == Kind::F32 && number.is_finite() && (number as f32).is_infinite() =>
            {
                return Err(Failure::ours("the number does not fit f32"));
            }
            Atom::F64(number) => {
                return Ok(to.put_value(number).is_ok() || to.put_value(number as f32).is_ok());
            }
        };
        Ok(match (kind, integer) {
            _ if to.put_integer(integer) => true,
            (Kind::F32, Integer::Signed(number)) => to.put_value(number as f32).is_ok(),
            (Kind::F32, Integer::Unsigned(number)) => to.put_value(number as f32).is_ok(),
            (_, Integer::Signed(number)) if kind == Kind::F64 => {
                to.put_value(number as f64).is_ok()
            }
            (_, Integer::Unsigned(number)) if kind == Kind::F64 => {
                to.put_value(number as f64).is_ok()
            }
            _ if kind.is_int() || kind.is_uint() => {
                return Err(self
                    .builder
                    .integer(LOAD, integer)
                    .expect_err("it does not fit")
                    .into());
            }
            _ => false,
        })
    }

    /// Handles the rarer events: text for a type other than `String`, and arbitrary-precision
    /// numbers.
    #[inline(never)]
    fn receive_other(&mut self, event: Event<'_, '_>) -> Outcome {
        let (builder, kind) = (self.builder, self.builder.ty().kind());
        let value = match event.text() {
            Some(text) if !kind.is_scalar() => builder.text(LOAD, text),
            Some(text)
                if kind == Kind::Char
                    && let Ok(only) = text.parse::<char>() =>
            {
                builder.from_value(only)
            }
            Some(text) if self.reads_text => {
                builder.parse(text).map_err(|error| error.without_input())
            }
            // serde_json passes a number as a map if any crate enables its `arbitrary_precision`
            // feature.
            _ if kind.is_scalar() && matches!(event, Event::Map(_)) => {
                let mismatch = event.mismatch(self);
                match Content::read(&mut crate::erased::Once::new(event)) {
                    Ok(Content::Decimal(digits)) => builder.parse(&digits),
                    _ => return Err(mismatch),
                }
            }
            _ => return Err(event.mismatch(self)),
        };
        Ok(self.to.put(LOAD, value?)?)
    }
}
