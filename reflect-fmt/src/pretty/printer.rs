//! Describes values to the layout engine, within the limits.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use reflect_core::{
    CellKind, Elements, Field, Kind, PointerKind, Style, Type, Value, Variant, View,
};

use super::document::{Document, Group};
use super::hex_dump::hex_dump;
use super::page::{Breaking, Page};
use super::{Options, TypeNames, theme};
use crate::debug::{push_basic, with_std_type};
use crate::own::{Budget, CUT, Masking, Outcome, Verdict, fenced};
use crate::sink::Text;
use crate::traverse::{Absent, Own, Printer, spilled};

/// The most text of one foreign `Debug` that is compared with the tables.
pub(crate) const MAX_OWN_TEXT: Budget = Budget::bytes(64 << 20);

pub(super) struct PrettyPrinter<'w> {
    pub document: Document<'w>,
    options: Options,
    masking: Masking,
    /// The levels that count against the limit on depth.
    depth: usize,
    /// The step that each open level is taking, for saying where a cycle leads.
    steps: Vec<Step>,
    /// The keys of those steps, one after another.
    keys: String,
    /// How many keys are being written. Their text must stay in the document.
    open_keys: usize,
}

#[derive(Clone, Copy)]
enum Step {
    Silent,
    Field(Field),
    Index(usize),
    /// The key is being written, from here in the document.
    AtKey(usize),
    /// Where the key's text lies in `keys`.
    Key(usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Named,
    Positional,
    List,
    Map,
    /// `Some` or a cell, which is no step of a path and no level of depth.
    Wrapper,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    /// `None` where there is no punctuation.
    group: Option<Group>,
    shape: Shape,
    closer: &'static str,
    len: usize,
    shown: usize,
    skips: bool,
}

/// Adds `… 3 more bytes`.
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
            masking: Masking::new(MAX_OWN_TEXT),
            depth: 0,
            steps: Vec::new(),
            keys: String::new(),
            open_keys: 0,
        }
    }

    /// The columns that a part of the innermost level has, if every level breaks.
    fn room(&self) -> usize {
        self.options.width.saturating_sub(self.depth.saturating_mul(self.options.indent))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn word(&mut self, style: anstyle::Style, word: &str) {
        let start = self.document.begin(style);
        self.document.push(word);
        self.document.end_measured(style, start);
    }

    /// Returns whether it wrote a name.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn name(&mut self, ty: &'static Type, variant: Option<Variant>, is_needed: bool) -> bool {
        let names = self.options.type_names;
        if ty.kind() == Kind::Tuple
            || (names == TypeNames::Omitted && variant.is_none() && !is_needed)
        {
            return false;
        }
        self.document.styled(theme::NAME, |document| {
            if names == TypeNames::Full {
                _ = write!(document, "{ty}{}", if variant.is_some() { "::" } else { "" });
            }
            document.push(
                variant
                    .map_or(if names == TypeNames::Full { "" } else { ty.name() }, Variant::name),
            );
        });
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(
        &mut self,
        value: Value<'_>,
        variant: Option<Variant>,
        style: Style,
        skips: bool,
        len: usize,
    ) -> Option<Level> {
        let is_empty = len == 0 && !skips;
        let is_named = self.name(value.ty(), variant, is_empty);
        let level = match style {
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
        Some(Level { skips, ..level })
    }

    fn wrapper(&mut self, name: &str) -> Level {
        self.word(theme::NAME, name);
        self.level("(", ")", Breaking::Hug, Shape::Wrapper, 1)
    }

    #[inline(never)]
    fn bytes(&mut self, elements: Elements<'_>) {
        let (len, room) = (elements.len(), self.room().saturating_sub(self.options.indent));
        let shown = self.options.bytes.min(self.options.values.saturating_mul(8));
        let bytes: Vec<_> =
            elements.take(shown).flat_map(Value::uint).map(|byte| byte as u8).collect();
        self.options.values -= bytes.len() / 8;
        hex_dump(&mut self.document, &bytes, len, room);
    }

    /// The part of `text` that the limit lets through, and how many bytes follow it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn within_limit<'t>(&self, text: &'t str) -> (&'t str, usize) {
        let limit = self.options.string_length;
        let end = if text.len() <= limit { None } else { text.char_indices().nth(limit) };
        end.map_or((text, 0), |(end, _)| (&text[..end], text.len() - end))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note_cut(&mut self, more: usize) {
        if more > 0 {
            left_out(&mut self.document, more, "more byte");
        }
    }

    /// Shows what the value's own `Debug` gives: `{:?}`, or `{:#?}` where that is too wide.
    fn own_text(&mut self, value: Value<'_>, mut text: String) {
        if text.len() > self.room() && !text.ends_with(CUT) {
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

    fn path_to(&self, depth: usize) -> String {
        let mut path = String::new();
        for step in &self.steps[..depth] {
            _ = match *step {
                Step::Silent | Step::AtKey(_) => Ok(()),
                Step::Field(field) => {
                    write!(path, "{}{}", if path.is_empty() { "" } else { "." }, field.name())
                }
                Step::Index(index) => write!(path, "[{index}]"),
                Step::Key(start, end) => {
                    write!(path, "[{}]", anstream::adapter::strip_str(&self.keys[start..end]))
                }
            };
        }
        path
    }
}

impl Printer for PrettyPrinter<'_> {
    type Level = Level;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn quick_basic(&mut self, view: View<'_>) -> bool {
        match view {
            View::String(text) => {
                let (shown, more) = self.within_limit(text);
                let start = self.document.begin(theme::STRING);
                push_basic(&mut self.document, View::String(shown));
                self.document.end_measured(theme::STRING, start);
                self.note_cut(more);
            }
            View::Char(_) | View::Complex64(_) | View::Complex128(_) => return false,
            _ => {
                self.document.begin(theme::SCALAR);
                push_basic(&mut self.document, view);
                self.document.end(theme::SCALAR);
            }
        }
        true
    }

    fn any_basic(&mut self, value: Value<'_>) {
        let style = if value.kind() == Kind::Char { theme::STRING } else { theme::SCALAR };
        self.document.styled(style, |document| {
            with_std_type(value, &mut |leaf| _ = write!(document, "{leaf:?}"))
        });
    }

    #[cold]
    fn absent(&mut self, value: Value<'_>, why: Absent) {
        let Absent::Cycle(cycle) = why else { return self.word(theme::MARKER, why.marker(value)) };
        let path = self.path_to(cycle.depth);
        self.word(
            theme::MARKER,
            &alloc::format!("<cycle to {}>", if path.is_empty() { "the root" } else { &path }),
        );
    }

    #[inline(never)]
    fn own(&mut self, value: Value<'_>, trusted: bool) -> Own {
        if core::mem::take(&mut self.options.by_fields) && !matches!(value.view(), View::Opaque) {
            return Own::Open;
        }
        match self.masking.judge(value, trusted) {
            Verdict::Transparent => Own::Trusted,
            Verdict::AskParts => Own::Open,
            Verdict::Shows(text) => {
                let text = text.into();
                self.own_text(value, text);
                Own::Printed
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(&mut self, value: Value<'_>, view: &View<'_>) -> Option<Level> {
        let ty = value.ty();
        match view {
            View::Struct(fields) => {
                return self.record(
                    value,
                    None,
                    ty.style()?,
                    ty.has_skipped_fields(),
                    fields.len(),
                );
            }
            View::Enum(variant, fields) => {
                return self.record(
                    value,
                    Some(*variant),
                    variant.style(),
                    variant.has_skipped_fields(),
                    fields.len(),
                );
            }
            View::Option(None) => self.word(theme::NAME, "None"),
            View::Option(Some(_)) => return Some(self.wrapper("Some")),
            View::List(elements) if elements.elem().kind() == Kind::U8 && elements.len() > 0 => {
                self.bytes(elements.clone())
            }
            View::List(elements) => {
                return Some(self.level("[", "]", Breaking::Fill, Shape::List, elements.len()));
            }
            View::Set(entries) => {
                return Some(self.level("{", " }", Breaking::Fill, Shape::List, entries.len()));
            }
            View::Map(entries) => {
                return Some(self.level("{", " }", Breaking::Lines, Shape::Map, entries.len()));
            }
            _ if !value.can_addr() || ty.cell_kind() == Some(CellKind::Atomic) => {
                return Some(self.level("", "", Breaking::Hug, Shape::Wrapper, 1));
            }
            _ if ty.pointer_kind() == Some(PointerKind::Weak) => {
                self.word(
                    theme::MARKER,
                    if spilled(value).is_nil().unwrap_or(false) { "<dead weak>" } else { "<weak>" },
                );
            }
            _ => return Some(self.wrapper(ty.name())),
        }
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part(&mut self, level: &mut Level, index: usize, field: Option<Field>) -> bool {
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
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(&mut self, level: Level, _: Value<'_>) {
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

    fn sorts(&self, value: Value<'_>) -> Option<usize> {
        let shows_any = self.depth <= self.options.depth && self.options.values > 0;
        (shows_any && !value.ty().is_ordered()).then_some(self.options.items)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_failed(&self) -> bool {
        self.document.has_failed()
    }
}
