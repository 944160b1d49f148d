//! Checks a literal format and its arguments at compile time, much as `go vet` does.
//!
//! The checks are `const` functions that panic, which the compiler reports as an error.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;

use reflect_core::__private::{__Finish, __Mixed, __Start, __identified};
use reflect_core::{Describe, Value, value_of_borrowed};

use super::class::{Class, is_verb};
use super::parse::{Count, MAX_COUNT, Operand, Parser};

/// Carries a literal format as a type, so that a generic function can check it at compile time.
pub trait __Format {
    /// The format.
    const TEXT: &'static str;
    /// The number of its arguments.
    const NUM_ARGS: usize;
}

/// Panics with `before`, `verb` and `after` as its message. They are joined by hand because a
/// `const` panic can format only a single `&str`.
const fn refuse(before: &str, verb: Option<char>, after: &str) -> ! {
    let (mut bytes, mut verb_bytes) = ([0; 256], [0; 4]);
    let verb: &str = match verb {
        Some(verb) => verb.encode_utf8(&mut verb_bytes),
        None => "",
    };
    let (parts, mut len, mut index) = ([before, verb, after], 0, 0);
    while index < parts.len() {
        let part = parts[index].as_bytes();
        bytes.split_at_mut(len).1.split_at_mut(part.len()).0.copy_from_slice(part);
        len += part.len();
        index += 1;
    }
    match str::from_utf8(bytes.split_at(len).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}

const fn check_count(count: Count, num_args: usize) {
    match count {
        Count::Written(count) if count > MAX_COUNT => {
            panic!("a width or a precision is over a million; make it smaller")
        }
        Count::Argument(index) if index >= num_args => {
            panic!("a `*` has no argument; add one, or write the number")
        }
        _ => {}
    }
}

/// Returns the number of pieces in the format, and panics if the format is malformed or `num_args`
/// is wrong. `wraps` allows the verb `%w`.
pub const fn __check_format(format: &str, num_args: usize, wraps: bool) -> usize {
    let (mut parser, mut num_pieces) = (Parser::new(format, num_args), 0);
    loop {
        let (text, directive) = parser.next();
        num_pieces += (directive.is_some() || !text.is_empty()) as usize;
        let Some(directive) = directive else { break };
        check_count(directive.width, num_args);
        check_count(directive.precision, num_args);
        let verb = Some(directive.verb);
        match directive.operand {
            Operand::None => {}
            Operand::NoVerb => panic!("the format ends after a `%`; write `%%` for a percent sign"),
            _ if directive.verb == 'w' && !wraps => panic!("only `errorf!` takes `%w`; use `%v`"),
            _ if !is_verb(directive.verb) && directive.verb != 'w' => {
                refuse("`%", verb, "` is not a verb; `%v` prints anything, and `%%` a percent sign")
            }
            Operand::BadIndex => refuse(
                "`%",
                verb,
                "` has a bad index; `[n]` counts the arguments from 1, and goes right before the verb or a `*`",
            ),
            Operand::Missing => refuse("`%", verb, "` has no argument; add one"),
            Operand::Index(_) => {}
        }
    }
    assert!(
        parser.first_extra().is_none(),
        "there are more arguments than verbs; add a `%v`, or remove an argument"
    );
    num_pieces
}

/// Whether a `%w` prints the argument at this position.
pub const fn __is_wrapped(format: &str, num_args: usize, position: usize) -> bool {
    let mut parser = Parser::new(format, num_args);
    while let (_, Some(directive)) = parser.next() {
        if directive.verb == 'w'
            && matches!(directive.operand, Operand::Index(index) if index == position)
        {
            return true;
        }
    }
    false
}

/// Panics if the argument at `position` does not suit a verb or a `*` that uses it. Returns whether
/// `%T` or `%p` prints the argument, in which case a pointer must not be replaced by its target.
const fn check_argument(
    format: &str,
    num_args: usize,
    position: usize,
    class: Class,
    is_pointer: bool,
) -> bool {
    const fn reads(count: Count, position: usize) -> bool {
        matches!(count, Count::Argument(index) if index == position)
    }
    let (mut parser, mut shows_pointer) = (Parser::new(format, num_args), false);
    while let (_, Some(directive)) = parser.next() {
        let (verb, is_count) = (
            directive.verb,
            reads(directive.width, position) || reads(directive.precision, position),
        );
        assert!(
            !is_count || matches!(class, Class::Integer),
            "the argument for a `*` must be an integer"
        );
        let fits =
            class.takes(verb) || verb == 'T' || (verb == 'p' && is_pointer) || !is_verb(verb);
        let is_operand = matches!(directive.operand, Operand::Index(index) if index == position);
        shows_pointer |= is_operand && matches!(verb, 'T' | 'p');
        if !fits && is_operand {
            refuse(
                "`%",
                Some(verb),
                match class {
                    Class::Bool => "` cannot print a bool; use `%t` or `%v`",
                    Class::Integer => {
                        "` cannot print an integer or a char; use `%d`, `%x`, `%c` or `%v`"
                    }
                    Class::Float => "` cannot print a float; use `%f`, `%e`, `%g` or `%v`",
                    Class::Text => "` cannot print a string; use `%s`, `%q` or `%v`",
                },
            );
        }
    }
    shows_pointer
}

/// A scalar or a string, or a pointer to one.
pub trait __Basic {
    /// The class, which determines the verbs that are valid for this type.
    const CLASS: Class;
    /// Whether `%p` is also valid.
    const IS_POINTER: bool = false;

    /// Returns a handle to the scalar or string, following any pointers.
    fn target(&self) -> Value<'_>;
}

macro_rules! basic {
    ($($class:ident: $($ty:ty),*;)*) => {$($(
        impl __Basic for $ty {
            const CLASS: Class = Class::$class;

            #[inline]
            fn target(&self) -> Value<'_> {
                value_of_borrowed(self)
            }
        }
    )*)*};
}
basic! {
    Bool: bool;
    Integer: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, char;
    Float: f32, f64;
    Text: str, String;
}

impl __Basic for Cow<'_, str> {
    const CLASS: Class = Class::Text;

    #[inline]
    fn target(&self) -> Value<'_> {
        str::target(self)
    }
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<T: __Basic + ?Sized> __Basic for $ty {
            const CLASS: Class = T::CLASS;
            const IS_POINTER: bool = true;

            #[inline]
            fn target(&self) -> Value<'_> {
                T::target(self)
            }
        }
    )*};
}
pointers!(&T, &mut T, Box<T>, Rc<T>);

/// An argument of a format macro. If `T` is [`__Basic`], method resolution picks the inherent
/// `__value`, which checks the verbs. Otherwise it picks the one from [`__Unchecked`].
pub struct __Argument<'a, T: ?Sized>(pub Value<'a>, &'a T);

/// Wraps an argument. A type with neither `Reflect` nor `Debug` causes a compile error here.
#[inline]
pub fn __argument<T: ?Sized, End: __Finish<Description: Describe<T>>>(
    argument: &T,
    _: impl FnOnce(__Start<T, __Mixed>) -> End,
) -> __Argument<'_, T> {
    __Argument(__identified::<End::Description, T>(argument), argument)
}

impl<'a, T: __Basic + ?Sized> __Argument<'a, T> {
    /// Checks the argument's verbs at compile time, and returns its handle.
    #[inline]
    pub fn __value<F: __Format, const POSITION: usize>(self) -> Value<'a> {
        let shows_pointer =
            const { check_argument(F::TEXT, F::NUM_ARGS, POSITION, T::CLASS, T::IS_POINTER) };
        if shows_pointer { self.0 } else { self.1.target() }
    }
}

/// The fallback for an argument that is not [`__Basic`]. Its verbs are checked only at run time.
pub trait __Unchecked<'a> {
    /// Returns the argument's handle.
    fn __value<F: __Format, const POSITION: usize>(self) -> Value<'a>;
}

impl<'a, T: ?Sized> __Unchecked<'a> for __Argument<'a, T> {
    #[inline]
    fn __value<F: __Format, const POSITION: usize>(self) -> Value<'a> {
        self.0
    }
}
