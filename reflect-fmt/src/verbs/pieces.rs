//! A literal format, parsed at compile time.

use core::fmt::{self, Write};

use reflect_core::Value;

use super::check::__Format;
use super::parse::{Count, Directive, Operand, Parser};
use super::pen::{Pen, Verb};
use crate::sink::Sink;

/// A run of text, and what follows it.
#[derive(Clone, Copy)]
pub struct __Piece(&'static str, Then);

#[derive(Clone, Copy)]
enum Then {
    End,
    /// The argument at this index.
    Print(Verb, usize),
    /// One with a `*`, or `%%`.
    Run(Directive),
}

/// The first `N` pieces of a format that has passed its check.
pub const fn __pieces<F: __Format, const N: usize>() -> [__Piece; N] {
    const fn written(count: Count) -> Option<Option<usize>> {
        match count {
            Count::Absent => Some(None),
            Count::Written(number) => Some(Some(number)),
            Count::Argument(_) => None,
        }
    }
    let (mut parser, mut pieces) = (Parser::new(F::TEXT, F::NUM_ARGS), [__Piece("", Then::End); N]);
    let mut at = 0;
    while at < N {
        let (text, mut directive) = parser.next();
        // `errorf!` passes the message of each error that it wraps.
        if let Some(Directive { verb: verb @ 'w', .. }) = &mut directive {
            *verb = 'v';
        }
        let then = match directive {
            None => Then::End,
            Some(it) => match (it.operand, written(it.width), written(it.precision)) {
                (Operand::Index(index), Some(width), Some(precision)) => {
                    Then::Print(Verb::new(it.verb, it.flags, width, precision), index)
                }
                _ => Then::Run(it),
            },
        };
        pieces[at] = __Piece(text, then);
        at += 1;
    }
    pieces
}

pub(super) fn write_pieces(
    format: &[__Piece],
    arguments: &[Value<'_>],
    out: &mut dyn Write,
) -> fmt::Result {
    let mut room = Sink::ROOM;
    let mut pen = Pen::new(Sink::new(&mut room, out));
    for __Piece(text, then) in format {
        if !text.is_empty() {
            pen.sink.push(text);
        }
        match then {
            Then::End => {}
            Then::Print(verb, index) => {
                pen.verb = *verb;
                pen.argument(&arguments[*index]);
            }
            Then::Run(directive) => super::run(&mut pen, directive, arguments),
        }
    }
    pen.sink.flush()
}
