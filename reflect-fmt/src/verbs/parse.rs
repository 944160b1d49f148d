//! Parses Go's format strings into directives, such as `%-6.2f`. Every function is `const`, so the
//! same parser is used at compile time and at run time.

/// The largest width or precision.
pub(crate) const MAX_COUNT: usize = 1_000_000;

#[derive(Clone, Copy, Default)]
pub(crate) struct Flags {
    pub plus: bool,
    pub minus: bool,
    pub sharp: bool,
    pub space: bool,
    pub zero: bool,
}

/// A width or a precision.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    Absent,
    Written(usize),
    /// A `*`, which reads the count from the argument at this index. The index may be out of range.
    Argument(usize),
}

/// The argument that a directive prints, or the reason why there is none.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    /// The directive is `%%`, which takes no argument.
    None,
    Index(usize),
    Missing,
    BadIndex,
    /// The format ended before the verb.
    NoVerb,
}

#[derive(Clone, Copy)]
pub(crate) struct Directive {
    pub flags: Flags,
    pub width: Count,
    pub precision: Count,
    pub verb: char,
    pub operand: Operand,
}

pub(crate) struct Parser<'f> {
    rest: &'f str,
    num_args: usize,
    next_arg: usize,
    /// Whether an explicit index `[n]` was seen. If so, unused arguments are not an error.
    reordered: bool,
    bad_index: bool,
    /// Whether the rest of the format is known to contain no `]`, which avoids searching it again.
    unclosed: bool,
}

impl<'f> Parser<'f> {
    pub const fn new(format: &'f str, num_args: usize) -> Parser<'f> {
        Parser {
            rest: format,
            num_args,
            next_arg: 0,
            reordered: false,
            bad_index: false,
            unclosed: false,
        }
    }

    /// Returns the literal text before the next directive, and the directive unless the format
    /// ends.
    #[inline]
    pub const fn next(&mut self) -> (&'f str, Option<Directive>) {
        let (bytes, mut len) = (self.rest.as_bytes(), 0);
        while len < bytes.len() && bytes[len] != b'%' {
            len += 1;
        }
        let text = self.take(len);
        (text, if self.eat(b'%') { Some(self.directive()) } else { None })
    }

    /// After parsing, returns the index of the first unused argument, if that counts as an error.
    pub const fn first_extra(&self) -> Option<usize> {
        if !self.reordered && self.next_arg < self.num_args { Some(self.next_arg) } else { None }
    }

    #[inline]
    const fn take(&mut self, len: usize) -> &'f str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    #[inline]
    const fn eat(&mut self, wanted: u8) -> bool {
        let found = matches!(self.rest.as_bytes(), [first, ..] if *first == wanted);
        if found {
            self.take(1);
        }
        found
    }

    #[inline]
    const fn directive(&mut self) -> Directive {
        let mut flags =
            Flags { plus: false, minus: false, sharp: false, space: false, zero: false };
        loop {
            match self.rest.as_bytes() {
                [b'+', ..] => flags.plus = true,
                [b'-', ..] => flags.minus = true,
                [b'#', ..] => flags.sharp = true,
                [b' ', ..] => flags.space = true,
                [b'0', ..] => flags.zero = true,
                _ => break,
            }
            self.take(1);
        }

        // An index `[n]` is valid only directly before a `*` or the verb.
        self.bad_index = false;
        let mut indexed = self.index();
        let width = self.count(&mut indexed);
        self.bad_index |= indexed && matches!(width, Count::Written(_));
        let mut precision = Count::Absent;
        if self.rest.len() > 1 && self.eat(b'.') {
            self.bad_index |= indexed;
            indexed = self.index();
            precision = match self.count(&mut indexed) {
                Count::Absent => Count::Written(0),
                count => count,
            };
        }
        if !indexed {
            self.index();
        }

        let (verb, operand) = match self.character() {
            None => ('!', Operand::NoVerb),
            Some('%') => ('%', Operand::None),
            Some(verb) if self.bad_index => (verb, Operand::BadIndex),
            Some(verb) if self.next_arg >= self.num_args => (verb, Operand::Missing),
            Some(verb) => (verb, Operand::Index(self.argument())),
        };
        Directive { flags, width, precision, verb, operand }
    }

    #[inline]
    const fn argument(&mut self) -> usize {
        let index = self.next_arg;
        self.next_arg += (index < self.num_args) as usize;
        index
    }

    #[inline]
    const fn count(&mut self, indexed: &mut bool) -> Count {
        if self.eat(b'*') {
            *indexed = false;
            return Count::Argument(self.argument());
        }
        let (number, len) = leading_number(self.rest.as_bytes());
        self.take(len);
        if len == 0 { Count::Absent } else { Count::Written(number) }
    }

    /// Reads `[n]`, and returns whether it was well formed.
    #[inline]
    const fn index(&mut self) -> bool {
        if !self.eat(b'[') {
            return false;
        }
        self.reordered = true;
        let bytes = self.rest.as_bytes();
        let mut close = if self.unclosed { bytes.len() } else { 0 };
        while close < bytes.len() && bytes[close] != b']' {
            close += 1;
        }
        self.unclosed = close == bytes.len();
        let (number, len) = leading_number(bytes);
        let is_closed = close < bytes.len() && bytes.len() > 1;
        let is_number = is_closed && len > 0 && len == close;
        self.take(if is_closed { close + 1 } else { 0 });
        if is_number && number >= 1 && number <= self.num_args {
            self.next_arg = number - 1;
        } else {
            self.bad_index = true;
        }
        is_number
    }

    #[inline]
    const fn character(&mut self) -> Option<char> {
        let [first, ..] = *self.rest.as_bytes() else { return None };
        let len = if first.is_ascii() { 1 } else { first.leading_ones() as usize };
        let (bytes, mut at) = (self.take(len).as_bytes(), 1);
        let mut code = if len == 1 { first } else { first & (0x7f >> len) } as u32;
        while at < len {
            code = code << 6 | (bytes[at] & 0x3f) as u32;
            at += 1;
        }
        char::from_u32(code)
    }
}

/// Returns the decimal number at the start of `bytes`, and how many digits it has.
#[inline]
const fn leading_number(bytes: &[u8]) -> (usize, usize) {
    let (mut number, mut len) = (0usize, 0);
    while len < bytes.len() && bytes[len].is_ascii_digit() {
        number = number.saturating_mul(10).saturating_add((bytes[len] - b'0') as usize);
        len += 1;
    }
    (number, len)
}
