//! The visitor that writes a value to a [`Document`] and applies the limits in [`Options`].

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use reflect_core::{
    Absent, CellKind, Field, Kind, Node, Path, PointerKind, Record, Scalar, Style, Type, Value,
    Variant, View, Visitor,
};

use super::document::{Document, Group};
use super::hex_dump::hex_dump;
use super::page::{Breaking, Page};
use super::zeros::Zeros;
use super::{Options, TypeNames, theme};
use crate::debug::{push_scalar, with_std_type};
use crate::foreign::{CUT, Doubts, MAX_OWN_TEXT, Masking, Outcome, Printer, fenced, marker};
use crate::order::sorted_parts;
use crate::sink::Text;

pub(super) struct PrettyPrinter<'w> {
    pub document: Document<'w>,
    options: Options,
    masking: Masking,
    zeros: Zeros,
    /// The number of open levels that count against the depth limit.
    depth: usize,
    /// The current path, with one step per open level. It is used to say where a cycle leads.
    steps: Vec<Step>,
    /// The concatenated text of the map keys in `steps`.
    keys: String,
    /// The number of map keys being written. The document must not be flushed while there are any,
    /// because their text has yet to be copied to `keys`.
    open_keys: usize,
}

#[derive(Clone, Copy)]
enum Step {
    Silent,
    Field(Field),
    Index(usize),
    /// A map key that is still being written, starting at this offset in the document.
    AtKey(usize),
    /// A finished map key, as a range of bytes in `keys`.
    Key(usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Named,
    Positional,
    List,
    Map,
    /// A `Some` or a cell, which adds no step to the path and does not count against the depth.
    Wrapper,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    /// The group of the value's brackets, or `None` if the value is printed without any.
    group: Option<Group>,
    shape: Shape,
    closer: &'static str,
    len: usize,
    shown: usize,
    skips: bool,
}

/// Adds a note about truncated output, such as `… 3 more bytes`.
pub(super) fn left_out(document: &mut Document<'_>, count: usize, what: &str) {
    document.styled(theme::NOTE, |document| {
        _ = write!(document, "… {count} {what}{}", if count == 1 { "" } else { "s" })
    });
}

impl<'w> PrettyPrinter<'w> {
    pub fn new(page: Page<'w>, options: Options) -> PrettyPrinter<'w> {
        let document = Document::new(page, options.color == Some(true));
        PrettyPrinter {
            document,
            options,
            masking: Masking::new(MAX_OWN_TEXT, options.by_fields),
            zeros: Zeros::default(),
            depth: 0,
            steps: Vec::new(),
            keys: String::new(),
            open_keys: 0,
        }
    }

    /// Returns the width available at the current depth, assuming that every level is indented.
    fn available_width(&self) -> usize {
        self.options.width.saturating_sub(self.depth.saturating_mul(self.options.indent))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word(&mut self, style: anstyle::Style, word: &str) {
        self.document.styled_from(style, word, |document| document.push(word));
    }

    /// Writes the name of a type or a variant as the options require, and returns whether it wrote
    /// one. `is_needed` forces a name for a struct that would otherwise print nothing.
    #[inline]
    fn name(&mut self, ty: &'static Type, variant: Option<Variant>, is_needed: bool) -> bool {
        let names = self.options.type_names;
        if ty.kind() == Kind::Tuple
            || (names == TypeNames::Omitted && variant.is_none() && !is_needed)
        {
            return false;
        }
        match (names, variant) {
            (TypeNames::Full, None) => self.word(theme::NAME, &format!("{ty}")),
            (TypeNames::Full, Some(variant)) => self.word(theme::NAME, &format!("{variant:?}")),
            _ => self.word(theme::NAME, variant.map_or(ty.name(), Variant::name)),
        }
        true
    }

    #[inline]
    fn level(
        &mut self,
        opener: &str,
        closer: &'static str,
        breaking: Breaking,
        shape: Shape,
        len: usize,
    ) -> Level {
        self.depth += usize::from(shape != Shape::Wrapper);
        self.steps.push(Step::Silent);
        Level {
            group: (!opener.is_empty()).then(|| self.document.open(opener, breaking)),
            shape,
            closer,
            len,
            shown: 0,
            skips: false,
        }
    }

    #[inline]
    fn record(&mut self, value: &Value<'_>, record: Record) -> Option<Level> {
        let (len, skips) = (record.num_field(), record.has_skipped_fields());
        let is_empty = len == 0 && !skips;
        let is_named = self.name(value.ty(), record.variant(), is_empty);
        let level = match record.style() {
            _ if is_empty && is_named => return None,
            Style::Named => self.level(
                if is_named { " {" } else { "{" },
                " }",
                Breaking::Lines,
                Shape::Named,
                len,
            ),
            _ if len == 1 && !skips => {
                let closer = if value.kind() == Kind::Tuple { ",)" } else { ")" };
                self.level("(", closer, Breaking::Hug, Shape::Positional, len)
            }
            _ => self.level("(", ")", Breaking::Lines, Shape::Positional, len),
        };
        let omits = self.options.omit_zero && level.shape == Shape::Named;
        let omitted = if omits { self.zeros.open(value) } else { 0 };
        Some(Level { skips: skips || omitted > 0, len: len - omitted, ..level })
    }

    /// Opens a value that prints its only part without any punctuation.
    fn unmarked(&mut self) -> Level {
        self.level("", "", Breaking::Hug, Shape::Wrapper, 1)
    }

    fn wrapper(&mut self, name: &str) -> Level {
        self.word(theme::NAME, name);
        self.level("(", ")", Breaking::Hug, Shape::Wrapper, 1)
    }

    #[inline(never)]
    fn bytes(&mut self, list: &Value<'_>, len: usize) {
        let available_width = self.available_width().saturating_sub(self.options.indent);
        let shown = self.options.bytes.min(self.options.values.saturating_mul(8));
        let bytes: Vec<_> = list
            .iter()
            .into_iter()
            .flatten()
            .take(shown)
            .flat_map(Value::uint)
            .map(|byte| byte as u8)
            .collect();
        self.options.values -= bytes.len() / 8;
        hex_dump(&mut self.document, &bytes, len, available_width);
    }

    /// Truncates `text` to the limit on string length. Also returns the number of bytes removed.
    #[inline]
    fn within_limit<'t>(&self, text: &'t str) -> (&'t str, usize) {
        let limit = self.options.string_length;
        let end = if text.len() <= limit { None } else { text.char_indices().nth(limit) };
        end.map_or((text, 0), |(end, _)| (&text[..end], text.len() - end))
    }

    #[inline]
    fn note_cut(&mut self, more: usize) {
        if more > 0 {
            left_out(&mut self.document, more, "more byte");
        }
    }

    /// Writes `text`, the `{:?}` of the value's own `Debug`. Uses `{:#?}` if that text is too wide.
    fn own_text(&mut self, value: Value<'_>, mut text: String) {
        if self.masking.came_by_fields && !text.ends_with(CUT) {
            return self.own_lines(&text);
        } else if text.len() > self.available_width() && !text.ends_with(CUT) {
            let mut lines = String::new();
            let alternate = |out: &mut dyn Write| {
                value.own_debug().map_or(Ok(()), |own| write!(out, "{own:#?}"))
            };
            if fenced(value, &mut lines, MAX_OWN_TEXT, &alternate) == Outcome::Whole
                && lines != text
            {
                return self.own_lines(&lines);
            }
        }
        let is_cut = text.ends_with(CUT);
        text.truncate(text.len() - if is_cut { CUT.len() } else { 0 });
        let (shown, more) = self.within_limit(&text);
        self.document.foreign(shown);
        if is_cut { self.word(theme::MARKER, CUT) } else { self.note_cut(more) }
    }

    fn own_lines(&mut self, text: &str) {
        let mut lines = text.split('\n');
        for (index, line) in lines.by_ref().take(self.options.items.max(1)).enumerate() {
            if index > 0 {
                self.document.line(0);
            }
            let (shown, more) = self.within_limit(line);
            self.document.foreign(shown);
            self.note_cut(more);
            self.options.values = self.options.values.saturating_sub(1);
        }
        if let more @ 1.. = lines.count() {
            self.document.line(0);
            left_out(&mut self.document, more, "more line");
        }
    }

    fn path_to(&self, depth: usize) -> Path {
        use reflect_core::Step as PathStep;
        let each = |step: &Step| match *step {
            Step::Silent | Step::AtKey(_) => None,
            Step::Field(field) => Some(PathStep::Field(field.name().into())),
            Step::Index(index) => Some(PathStep::Index(index)),
            // Use the key's printed text, because the real key may be a secret.
            Step::Key(start, end) => {
                let key = anstream::adapter::strip_str(&self.keys[start..end]).to_string();
                let parsed =
                    Path::parse(&format!("[{key}]")).ok().filter(|path| path.steps().len() == 1);
                parsed.map_or(Some(PathStep::Key(key.into())), |mut path| path.pop())
            }
        };
        self.steps[..depth].iter().filter_map(each).collect()
    }
}

impl Printer for PrettyPrinter<'_> {
    #[inline(never)]
    fn own(&mut self, value: Value<'_>, doubts: &mut Doubts) -> bool {
        if self.zeros.is_omitting {
            return true;
        } else if core::mem::take(&mut self.options.by_fields)
            && !matches!(value.view(), View::Opaque)
        {
            return false;
        }
        let Some(text) = self.masking.judge(value, doubts).map(String::from) else { return false };
        self.own_text(value, text);
        true
    }
}

impl Visitor for PrettyPrinter<'_> {
    type Level = Level;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar(&mut self, scalar: Scalar<'_>, value: &Value<'_>) {
        match scalar {
            _ if self.zeros.is_omitting => {}
            Scalar::String(text) => {
                let (shown, more) = self.within_limit(text);
                self.document.styled_from(theme::STRING, shown, |document| {
                    _ = push_scalar(document, Scalar::String(shown))
                });
                self.note_cut(more);
            }
            Scalar::Char(_) | Scalar::Complex64(_) | Scalar::Complex128(_) => {
                let style =
                    if let Scalar::Char(_) = scalar { theme::STRING } else { theme::SCALAR };
                self.document.styled(style, |document| {
                    with_std_type(*value, &mut |leaf| _ = write!(document, "{leaf:?}"));
                });
            }
            _ => {
                self.document.begin(theme::SCALAR);
                push_scalar(&mut self.document, scalar);
                self.document.end(theme::SCALAR);
            }
        }
    }

    #[inline]
    fn open(&mut self, node: Node, value: &Value<'_>) -> Option<Level> {
        let ty = value.ty();
        match node {
            _ if self.zeros.is_omitting => {}
            Node::Record(_) if ty.is_transparent() => return Some(self.unmarked()),
            Node::Record(record) => return self.record(value, record),
            Node::Option(false) => self.word(theme::NAME, "None"),
            Node::Option(true) => return Some(self.wrapper("Some")),
            Node::List(len @ 1..) if ty.elem().is_ok_and(|elem| elem.kind() == Kind::U8) => {
                self.bytes(value, len)
            }
            Node::List(len) => return Some(self.level("[", "]", Breaking::Fill, Shape::List, len)),
            Node::Set(len) => return Some(self.level("{", " }", Breaking::Fill, Shape::List, len)),
            Node::Map(len) => return Some(self.level("{", " }", Breaking::Lines, Shape::Map, len)),
            _ if !value.can_addr() || ty.cell_kind() == Some(CellKind::Atomic) => {
                return Some(self.unmarked());
            }
            _ if ty.pointer_kind() == Some(PointerKind::Weak) => {
                self.word(
                    theme::MARKER,
                    if value.is_nil().unwrap_or(false) { "<dead weak>" } else { "<weak>" },
                );
            }
            _ => return Some(self.wrapper(ty.name())),
        }
        None
    }

    fn choose<'v>(&mut self, map: Value<'v>) -> Option<Vec<Value<'v>>> {
        let shows_any = self.depth <= self.options.depth && self.options.values > 0;
        (shows_any && !map.ty().is_ordered()).then(|| sorted_parts(map, self.options.items))?
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
        if self.options.omit_zero
            && self.zeros.omits((level.shape == Shape::Named).then_some(index))
        {
            return true;
        }
        let (Some(group), Some(step)) = (level.group, self.steps.last_mut()) else { return true };
        if level.shape == Shape::Map && index % 2 == 1 {
            if let Step::AtKey(start) = *step {
                let first = self.keys.len();
                self.keys.push_str(self.document.since(start));
                (*step, self.open_keys) = (Step::Key(first, self.keys.len()), self.open_keys - 1);
            }
            self.document.push(": ");
            return true;
        }
        if level.shape != Shape::Wrapper {
            let is_full = field.is_none() && level.shown >= self.options.items;
            if is_full || self.depth > self.options.depth || self.options.values == 0 {
                return false;
            }
            self.options.values -= 1;
        }
        level.shown += 1;
        if let Step::Key(start, _) = *step {
            self.keys.truncate(start);
        }
        if self.open_keys == 0 {
            self.document.write_batch();
        }
        self.document.part(group);
        self.open_keys += usize::from(level.shape == Shape::Map);
        *step = match (level.shape, field) {
            (_, Some(field)) => Step::Field(field),
            (Shape::List, _) => Step::Index(index),
            (Shape::Map, _) => Step::AtKey(self.document.len()),
            _ => Step::Silent,
        };
        if let (Shape::Named, Some(field)) = (level.shape, field) {
            self.word(theme::FIELD, field.name());
            self.document.push(": ");
        }
        !self.document.has_failed()
    }

    #[inline]
    fn close(&mut self, level: Level, _: &Value<'_>) {
        if self.options.omit_zero && level.shape == Shape::Named {
            self.zeros.close();
        }
        if let Some(Step::Key(start, _)) = self.steps.pop() {
            self.keys.truncate(start);
        }
        self.depth -= usize::from(level.shape != Shape::Wrapper);
        let Some(group) = level.group else { return };
        if level.shown < level.len {
            self.document.part(group);
            let what = match (level.shape, level.shown) {
                (Shape::List | Shape::Map, 0) => "item",
                (Shape::List | Shape::Map, _) => "more item",
                (_, 0) => "field",
                _ => "more field",
            };
            left_out(&mut self.document, level.len - level.shown, what);
        }
        if level.skips {
            self.document.part(group);
            self.document.push("..");
        }
        self.document.close(group, level.closer);
    }

    #[cold]
    fn absent(&mut self, why: Absent, value: &Value<'_>) {
        match why {
            Absent::Cycle(cycle) => match self.path_to(cycle.depth) {
                path if path.steps().is_empty() => self.word(theme::MARKER, "<cycle to the root>"),
                path => self.word(theme::MARKER, &format!("<cycle to {path}>")),
            },
            _ => self.word(theme::MARKER, marker(why, value)),
        }
    }
}
