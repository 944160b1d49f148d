//! Go's `printf`-style formatting: the entry points that take their format at run time.
//!
//! A *directive* is a sequence such as `%-6.2f`. It consists of flags, a width, a precision and a
//! *verb*, the final letter, which selects the output format. A *count* is a width or a precision.

pub(crate) mod check;
mod class;
pub(crate) mod error;
mod float;
mod integer;
pub(crate) mod macros;
mod parse;
mod pen;
pub(crate) mod pieces;
mod printer;
mod text;

use alloc::string::String;
use core::fmt::{self, Write};

use crate::sink::Sink;
use parse::{Count, Directive, MAX_COUNT, Operand, Parser};
use pen::{Pen, Verb};
use reflect_core::__printers::PrintedValue as _;
use reflect_core::{Kind, Value};

/// Formats `arguments` like Go's `Sprintf`, with a format that is known only at run time.
///
/// A mistake in the format does not cause a panic. As in Go, it is reported in the returned text.
/// For a literal format, prefer [`sprintf!`](crate::sprintf!), which checks it at compile time.
///
/// ```
/// use reflect_core::value_of;
/// use reflect_fmt::sprintf;
///
/// assert_eq!(sprintf("%q %d", &[value_of("a")]), r#""a" %!d(MISSING)"#);
/// ```
pub fn sprintf(format: &str, arguments: &[Value<'_>]) -> String {
    let mut text = String::new();
    _ = write_formatted(format, arguments, &mut text);
    text
}

/// The function form of [`sprint!`](crate::sprint!), for a list of arguments built at run time.
pub fn sprint(arguments: &[Value<'_>]) -> String {
    let is_text = |argument: Value<'_>| concrete(argument).string().is_ok();
    join(arguments, &|a, b| !is_text(a) && !is_text(b), "")
}

/// The function form of [`sprintln!`](crate::sprintln!), for a list of arguments built at run time.
pub fn sprintln(arguments: &[Value<'_>]) -> String {
    join(arguments, &|_, _| true, "\n")
}

fn join(
    arguments: &[Value<'_>],
    is_spaced: &dyn Fn(Value<'_>, Value<'_>) -> bool,
    end: &str,
) -> String {
    let mut text = String::new();
    let mut storage = Sink::ROOM;
    let mut pen = Pen::new(Sink::new(&mut storage, &mut text));
    for (index, &argument) in arguments.iter().enumerate() {
        if index > 0 && is_spaced(arguments[index - 1], argument) {
            pen.sink.push(" ");
        }
        pen.argument(&argument);
    }
    pen.sink.push(end);
    _ = pen.sink.flush();
    text
}

/// Returns the concrete value behind a `dyn` pointer or a handle. A `dyn` pointer with its own
/// `Debug` is not followed, because that impl may hide the value.
#[inline]
fn concrete(value: Value<'_>) -> Value<'_> {
    follow_pointers(value, |value| value.kind() == Kind::Interface && !value.has_own_debug())
}

/// Follows pointers for as long as `should_follow` accepts them. After 256 pointers, this assumes a
/// cycle and returns `start`.
#[inline]
fn follow_pointers<'a>(start: Value<'a>, should_follow: impl Fn(Value<'a>) -> bool) -> Value<'a> {
    let mut value = start;
    for _ in 0..256 {
        match should_follow(value).then(|| value.elem()) {
            Some(Ok(inner)) => value = inner,
            _ => return value,
        }
    }
    start
}

fn write_formatted(format: &str, arguments: &[Value<'_>], out: &mut dyn Write) -> fmt::Result {
    let mut storage = Sink::ROOM;
    let mut pen = Pen::new(Sink::new(&mut storage, out));
    let mut parser = Parser::new(format, arguments.len());
    loop {
        let (text, directive) = parser.next();
        pen.sink.push(text);
        let Some(directive) = directive else { break };
        run(&mut pen, &directive, arguments);
    }
    if let Some(first) = parser.first_extra() {
        pen.verb = Verb::PLAIN;
        for (index, &extra) in arguments[first..].iter().enumerate() {
            _ = write!(
                pen.sink,
                "{}{}=",
                if index == 0 { "%!(EXTRA " } else { ", " },
                concrete(extra).ty()
            );
            pen.argument(&extra);
        }
        pen.sink.push(")");
    }
    pen.sink.flush()
}

#[inline]
fn run(pen: &mut Pen<'_>, directive: &Directive, arguments: &[Value<'_>]) {
    let Directive { mut flags, verb, .. } = *directive;
    let sink = &mut pen.sink;
    let width = count(directive.width, arguments).unwrap_or_else(|()| {
        sink.push("%!(BADWIDTH)");
        None
    });
    flags.minus |= width.is_some_and(|width| width < 0);
    let precision = match count(directive.precision, arguments) {
        Ok(precision) if precision.is_none_or(|precision| precision >= 0) => precision,
        _ => {
            sink.push("%!(BADPREC)");
            None
        }
    };
    match directive.operand {
        Operand::None => sink.push("%"),
        Operand::NoVerb => sink.push("%!(NOVERB)"),
        Operand::BadIndex => _ = write!(sink, "%!{verb}(BADINDEX)"),
        Operand::Missing => _ = write!(sink, "%!{verb}(MISSING)"),
        Operand::Index(index) => {
            let [width, precision] =
                [width, precision].map(|count| count.map(|count| count.unsigned_abs() as usize));
            pen.verb = Verb::new(verb, flags, width, precision);
            pen.argument(&arguments[index]);
        }
    }
}

#[inline]
fn count(count: Count, arguments: &[Value<'_>]) -> Result<Option<i64>, ()> {
    let number = match count {
        Count::Absent => return Ok(None),
        Count::Written(number) => i64::try_from(number).ok(),
        Count::Argument(index) => arguments.get(index).and_then(|&argument| as_count(argument)),
    };
    number.filter(|number| number.unsigned_abs() <= MAX_COUNT as u64).map(Some).ok_or(())
}

#[inline(always)]
fn is_secret(argument: &Value<'_>) -> bool {
    argument.is_marked_redact() || argument.is_masked()
}

fn as_count(argument: Value<'_>) -> Option<i64> {
    let argument = follow_pointers(argument, |value| value.ty().pointer_kind().is_some());
    let unsigned = || argument.uint().ok().or(argument.char().ok().map(u64::from))?.try_into().ok();
    // Refuse a secret number, because the amount of padding would reveal it.
    argument.int().ok().or_else(unsigned).filter(|_| !is_secret(&argument))
}
