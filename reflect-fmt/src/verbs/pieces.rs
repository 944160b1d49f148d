//! Parses a literal format into pieces at compile time, and prints those pieces at run time.

use core::fmt::{self, Write};

use reflect_core::Value;

use super::check::__Format;
use super::parse::{Count, Directive, Operand, Parser};
use super::pen::{Pen, Verb};
use crate::sink::Sink;

/// A run of literal text and the directive that follows it.
#[derive(Clone, Copy)]
pub struct __Piece(&'static str, Then);

#[derive(Clone, Copy)]
enum Then {
    End,
    /// Prints the argument at this index with a verb that is fully known at compile time.
    Print(Verb, usize),
    /// Interprets the directive at run time. This is used for `%%` and for directives with a `*`.
    Run(Directive),
}

/// Parses a format into its `N` pieces. `__check_format` must have accepted it and returned `N`.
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
        // `errorf!` replaces each `%w` argument with its message, which `%v` can print.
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
    let mut storage = Sink::ROOM;
    let mut pen = Pen::new(Sink::new(&mut storage, out));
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
