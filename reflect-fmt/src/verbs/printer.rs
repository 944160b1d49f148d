//! The visitor that prints composite values under Go's verbs. It follows Go for structs, lists and
//! maps, and defines formats for the types that Go lacks, such as enums and sets.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::Write;

use reflect_core::__printers::PrintedType as _;
use reflect_core::{
    Absent, ErrorKind, Field, Kind, Node, PointerKind, Scalar, Style, Type, Value, Variant, View,
    Visitor,
};

use super::class::Class;
use super::integer::Integer;
use super::pen::Pen;
use super::{concrete, is_secret};
use crate::foreign::{
    self, Budget, Doubts, Masking, Printer, displayed, has_hidden_part, marker, unless_it_reveals,
};
use crate::order::sorted_parts;
use crate::sink::short;

struct GoPrinter<'p, 'w> {
    masking: Masking,
    /// Whether the walk is still at the argument itself, having passed only through pointers.
    is_at_argument: bool,
    /// How many brackets are open.
    depth: usize,
    /// Whether the argument is a pointer whose `&` is still to be written.
    needs_ampersand: bool,
    /// The type of the last pointer followed. If its target is unsized, this type is printed
    /// instead of the target's, for example `&str` instead of `str`.
    pointer_type: Option<&'static Type>,
    pen: &'p mut Pen<'w>,
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Named,
    Positional,
    List,
    Map,
    /// `Some`, a newtype or a cell, which shows only its content.
    Transparent,
}

impl Pen<'_> {
    /// Prints one argument. Most arguments are scalars, which are written directly because setting
    /// up a `GoPrinter` would cost more than formatting them.
    #[inline(always)]
    pub fn argument(&mut self, argument: &Value<'_>) {
        match argument.scalar() {
            Some(scalar)
                if !is_secret(argument) && (self.plain(scalar) || self.flagged(argument)) => {}
            _ => self.any_argument(argument),
        }
    }

    #[inline(never)]
    fn any_argument(&mut self, argument: &Value<'_>) {
        let masking = Masking::new(Budget::ANY_LENGTH, false);
        GoPrinter {
            masking,
            is_at_argument: true,
            depth: 0,
            needs_ampersand: false,
            pointer_type: None,
            pen: self,
        }
        .argument(*argument);
    }
}

impl GoPrinter<'_, '_> {
    fn argument(&mut self, argument: Value<'_>) {
        let argument = concrete(argument);
        match self.pen.verb.verb {
            'T' => self.pen.string(&argument.ty().to_string(), 's'),
            'p' if !is_secret(&argument) => match address(argument) {
                Some(address) => self.address(address, !self.pen.verb.flags.sharp),
                None => self.bad_verb(argument.ty(), &mut |printer| printer.argument(argument)),
            },
            _ => foreign::print(argument, self),
        }
    }

    /// Writes `%!d(type=value)`, where `print` writes the value under `%v`.
    #[cold]
    fn bad_verb(&mut self, ty: &Type, print: &mut dyn FnMut(&mut Self)) {
        let verb = core::mem::replace(&mut self.pen.verb.verb, 'v');
        _ = write!(self.pen.sink, "%!{verb}({ty}=");
        print(self);
        self.pen.sink.push(")");
        self.pen.verb.verb = verb;
    }

    #[inline(never)]
    fn flagged(&mut self, scalar: Value<'_>) {
        if !self.pen.flagged(&scalar) {
            self.wrong_verb_for(&scalar, &|pen| _ = pen.flagged(&scalar));
        }
    }

    /// Calls `bad_verb` for a value that the verb cannot print. `print` writes the value under
    /// `%v`.
    #[cold]
    fn wrong_verb_for(&mut self, value: &Value<'_>, print: &dyn Fn(&mut Pen<'_>)) {
        let ty = self.pointer_type.take().filter(|_| !value.ty().is_sized()).unwrap_or(value.ty());
        self.bad_verb(ty, &mut |printer| print(printer.pen));
    }

    /// Prints the `Debug` or `Display` text of a value. Unlike a string, it is not quoted by `%#v`.
    fn own_text(&mut self, value: Value<'_>, text: &str) {
        match self.pen.verb.verb {
            'v' => self.pen.string(text, 's'),
            verb if Class::Text.takes(verb) => self.pen.string(text, verb),
            _ => self.wrong_verb_for(&value, &|pen| pen.string(text, 's')),
        }
    }

    fn address(&mut self, address: usize, prefixed: bool) {
        self.pen.in_base(Integer::unsigned(address as u64), 'x', prefixed);
    }

    /// Prints a pointer as an address or as nil. This is used for raw pointers, functions, channels
    /// and `None`.
    fn unfollowed(&mut self, ty: &Type, address: usize) {
        match self.pen.verb.verb {
            'v' if self.pen.verb.source => {
                _ = write!(self.pen.sink, "({ty})(");
                if address == 0 {
                    self.pen.sink.push("nil")
                } else {
                    self.address(address, true)
                }
                self.pen.sink.push(")");
            }
            'v' if address == 0 => self.pen.pad("<nil>", true),
            'v' => self.address(address, !self.pen.verb.flags.sharp),
            verb @ ('b' | 'o' | 'd' | 'x' | 'X') => {
                self.pen.integer(Integer::unsigned(address as u64), verb)
            }
            _ => self.bad_verb(ty, &mut |printer| printer.unfollowed(ty, address)),
        }
    }

    #[inline(never)]
    fn none(&mut self, ty: &'static Type) {
        let Ok(elem) = ty.elem() else { return };
        let is_pointer = elem.kind() == Kind::Pointer && elem.elem().is_ok_and(Type::is_sized);
        match elem.kind() {
            Kind::Interface if self.depth > 0 && self.pen.verb.source => {
                _ = write!(self.pen.sink, "{ty}(nil)")
            }
            Kind::Interface if self.depth > 0 => self.pen.sink.push("<nil>"),
            _ if is_pointer || self.pen.verb.source => self.unfollowed(ty, 0),
            _ => self.pen.pad("<nil>", true),
        }
    }

    /// Writes the opening bracket of a value. Under `%#v`, writes the type name and `{` instead.
    #[inline]
    fn bracket(
        &mut self,
        value: Value<'_>,
        variant: Option<Variant>,
        opener: &str,
        level: Level,
    ) -> Option<Level> {
        if core::mem::take(&mut self.needs_ampersand) && variant.is_none() && value.ty().is_sized()
        {
            self.pen.sink.push("&");
        }
        if self.pen.verb.source || variant.is_some() {
            self.name(value, variant);
        }
        self.pen.sink.push(if self.pen.verb.source { "{" } else { opener });
        self.depth += 1;
        Some(level)
    }

    #[inline(never)]
    fn name(&mut self, value: Value<'_>, variant: Option<Variant>) {
        if self.pen.verb.source {
            let ty =
                self.pointer_type.take().filter(|_| !value.ty().is_sized()).unwrap_or(value.ty());
            _ = write!(self.pen.sink, "{ty}{}", if variant.is_some() { "::" } else { "" });
        }
        self.pen.sink.push(variant.map_or("", Variant::name));
    }

    /// Prints a unit variant like a Go constant that has a `String` method: as its discriminant
    /// under a numeric verb, and otherwise as its name.
    #[inline(never)]
    fn unit_variant(&mut self, value: Value<'_>, variant: Variant) {
        let verb = self.pen.verb.verb;
        match variant.discriminant() {
            _ if self.pen.verb.source => self.name(value, Some(variant)),
            Some(number) if Class::Integer.takes(verb) && !matches!(verb, 'v' | 'q') => {
                self.pen.integer(Integer::signed(number), verb)
            }
            _ if Class::Text.takes(verb) => self.pen.string(variant.name(), verb),
            _ => self.pen.pad(variant.name(), true),
        }
    }

    /// Prints a list of bytes as text under `%s`, `%q`, `%x` or `%X`. Returns false, without
    /// writing anything, for any other list or verb.
    #[inline(never)]
    fn bytes_as_text(&mut self, value: Value<'_>) -> bool {
        let verb = self.pen.verb.verb;
        if verb == 'v'
            || !Class::Text.takes(verb)
            || !value.ty().elem().is_ok_and(|elem| elem.kind() == Kind::U8)
        {
            return false;
        }
        if core::mem::take(&mut self.needs_ampersand) && value.ty().is_sized() {
            self.pen.sink.push("&");
        }
        match value.bytes() {
            Ok(bytes) => self.pen.bytes(bytes, verb),
            Err(_) => {
                let bytes =
                    value.iter().into_iter().flatten().flat_map(Value::uint).map(|byte| byte as u8);
                self.pen.bytes(&bytes.collect::<Vec<_>>(), verb);
            }
        }
        true
    }
}

fn address(value: Value<'_>) -> Option<usize> {
    match value.view() {
        View::Option(Some(pointer)) => address(pointer),
        View::Option(None) => Some(0),
        _ => value.pointer().ok(),
    }
}

impl Printer for GoPrinter<'_, '_> {
    #[inline(never)]
    fn own(&mut self, value: Value<'_>, doubts: &mut Doubts) -> bool {
        let ty = value.ty();
        if ty.is_formatted() && !ty.format_masks() {
            return false;
        } else if let (Kind::RawPointer | Kind::Func | Kind::Chan, false) =
            (ty.kind(), ty.is_formatted())
        {
            self.unfollowed(value.ty(), value.pointer().unwrap_or(0));
            return true;
        }
        let verb = self.pen.verb.verb;
        if ty.kind() == Kind::Opaque
            && let Some(bytes) = value.__text()
        {
            match Class::Text.takes(verb) {
                true if verb == 'v' && !self.pen.verb.source => self.pen.bytes(bytes, 's'),
                true => self.pen.bytes(bytes, verb),
                false => self.wrong_verb_for(&value, &|pen| pen.bytes(bytes, 's')),
            }
            return true;
        }
        // Use `Display` under the verbs for which Go would call the `String` method.
        let displays = !self.pen.verb.source && Class::Text.takes(verb) && !ty.is_formatted();
        let text = match displays.then(|| displayed(value)).flatten() {
            // The caller passed this very value, so its `Display` is used without a check.
            Some(text) if self.is_at_argument || ty.has_trusted_display() => text,
            Some(text)
                if ty.kind() != Kind::Opaque && !has_hidden_part(value, &mut self.masking) =>
            {
                text
            }
            text => match (text, self.masking.judge(value, doubts)) {
                (Some(text), Some(debugged)) => unless_it_reveals(ty, text, debugged),
                (None, Some(debugged)) => debugged.into(),
                (_, None) => return false,
            },
        };
        self.own_text(value, &text);
        true
    }
}

impl Visitor for GoPrinter<'_, '_> {
    type Level = Level;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        if !self.pen.plain(scalar) {
            self.flagged(*value);
        }
    }

    #[inline]
    fn takes_over(&mut self, value: &Value<'_>) -> bool {
        if let Some(PointerKind::Unique | PointerKind::Shared) = value.ty().pointer_kind() {
            self.pointer_type = Some(value.ty());
            self.needs_ampersand |= self.depth == 0 && value.kind() == Kind::Pointer;
        }
        false
    }

    #[inline]
    fn open(&mut self, node: Node, &value: &Value<'_>) -> Option<Level> {
        let ty = value.ty();
        self.is_at_argument = false;
        match node {
            Node::Record(record) => match (record.variant(), record.style()) {
                (None, Style::Tuple) if record.num_field() == 1 && ty.kind() == Kind::Struct => {
                    return Some(Level::Transparent);
                }
                (Some(variant), Style::Unit) => self.unit_variant(value, variant),
                (variant, Style::Named) => return self.bracket(value, variant, "{", Level::Named),
                (variant, _) => return self.bracket(value, variant, "{", Level::Positional),
            },
            Node::Option(false) => self.none(ty),
            Node::List(_) if self.bytes_as_text(value) => {}
            Node::List(_) => return self.bracket(value, None, "[", Level::List),
            Node::Map(_) => return self.bracket(value, None, "map[", Level::Map),
            Node::Set(_) => return self.bracket(value, None, "set[", Level::List),
            // A live `Weak` is not followed, because it usually leads back to a parent.
            _ if ty.pointer_kind() == Some(PointerKind::Weak) && value.can_addr() => {
                self.pen
                    .pad(if value.is_nil().unwrap_or(false) { "<nil>" } else { "<weak>" }, false);
            }
            _ => return Some(Level::Transparent),
        }
        None
    }

    fn choose<'v>(&mut self, map: Value<'v>) -> Option<Vec<Value<'v>>> {
        sorted_parts(map, usize::MAX)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        let Pen { verb, sink, .. } = &mut *self.pen;
        let before = match field {
            _ if index == 0 => short!(""),
            None if *level == Level::Map && index % 2 == 1 => short!(":"),
            _ if verb.source => short!(", "),
            _ => short!(" "),
        };
        match field {
            Some(field) if *level == Level::Named && (verb.names || verb.source) => {
                sink.push_field(before, field, short!(":"))
            }
            _ => sink.push_short(before),
        }
        !sink.has_failed()
    }

    #[inline]
    fn close(&mut self, level: Level, _: &Value<'_>) {
        self.pen.sink.push_short(match level {
            Level::Transparent => return,
            Level::List | Level::Map if !self.pen.verb.source => short!("]"),
            _ => short!("}"),
        });
        self.depth -= 1;
    }

    #[cold]
    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        let is_empty = matches!(why, Absent::Refused(error) if error.kind() == ErrorKind::Nil);
        self.pen.pad(if is_empty { "<nil>" } else { marker(why, value) }, false);
    }
}
