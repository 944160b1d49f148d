//! Draws a diagram of a type's memory layout: its fields, their offsets and the padding.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use reflect_core::{Field, Reflect, Type, type_of};

const PER_ROW: usize = 32;
const MAX_ROWS: usize = 16;
const SYMBOLS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A diagram of a type's memory layout, returned by [`layout`]. Format it with `{}`.
#[derive(Clone, Copy)]
pub struct Layout(&'static Type);

/// Draws the memory layout of `T`.
///
/// The diagram lists each field's offset, size and type, and whether the field is exported (`pub`
/// or `#[reflect(export)]`). It also shows the padding and a map of the bytes. For an enum, it
/// lists the fields without offsets, because Rust does not expose them.
///
/// ```
/// #[derive(reflect_core::Reflect)]
/// #[repr(C)]
/// struct Header { pub tag: u8, len: u32 }
///
/// assert_eq!(reflect_fmt::layout::<Header>().to_string().lines().last(), Some("     0  a...bbbb"));
/// ```
pub fn layout<T: Reflect + ?Sized>() -> Layout {
    Layout(type_of::<T>())
}

impl From<&'static Type> for Layout {
    fn from(ty: &'static Type) -> Layout {
        Layout(ty)
    }
}

/// The bytes of one field, or a gap that no reflected field covers.
struct Span {
    offset: usize,
    size: usize,
    symbol: char,
    field: Option<Field>,
}

impl Layout {
    fn spans(self, mut fields: Vec<Field>) -> Vec<Span> {
        fields.sort_unstable_by_key(|field| (field.offset(), field.ty().size()));
        let (mut spans, mut end) = (Vec::new(), 0);
        let starts = fields
            .iter()
            .map(|field| (field.offset(), Some(*field)))
            .chain([(self.0.size(), None)]);
        for ((offset, field), &symbol) in starts.zip(SYMBOLS.iter().cycle()) {
            if offset > end {
                spans.push(Span { offset: end, size: offset - end, symbol: '.', field: None });
            }
            let size = field.map_or(0, |field| field.ty().size());
            spans.extend(field.map(|_| Span { offset, size, symbol: symbol.into(), field }));
            end = end.max(offset + size);
        }
        spans
    }

    fn table(self, spans: &[Span], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.0.has_skipped_fields() { "(skipped or padding)" } else { "(padding)" };
        let mut rows = vec![["offset", "size", " ", "field", "type", "exported"].map(String::from)];
        rows.extend(spans.iter().map(|span| {
            let (name, ty, exported) = match span.field {
                Some(field) => (
                    field.name(),
                    field.ty().to_string(),
                    if field.is_exported() { "yes" } else { "no" },
                ),
                None => (gap, String::new(), ""),
            };
            [
                span.offset.to_string(),
                span.size.to_string(),
                span.symbol.into(),
                name.into(),
                ty,
                exported.into(),
            ]
        }));
        let [a, b, _, c, d, _] = core::array::from_fn(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
        });
        rows.iter().try_for_each(|[offset, size, symbol, name, ty, exported]| {
            write!(
                f,
                "\n{}",
                format!("{offset:>a$}  {size:>b$}  {symbol} {name:c$}  {ty:d$}  {exported}")
                    .trim_end()
            )
        })
    }

    fn byte_map(self, spans: &[Span], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = spans.iter().flat_map(|span| core::iter::repeat_n(span.symbol, span.size));
        for (offset, symbol) in bytes.take(PER_ROW * MAX_ROWS).enumerate() {
            match (offset % PER_ROW, offset % 8) {
                (0, _) => {
                    write!(f, "{}\n{offset:>6}  {symbol}", if offset == 0 { "\n" } else { "" })
                }
                (_, 0) => write!(f, " {symbol}"),
                _ => write!(f, "{symbol}"),
            }?;
        }
        match self.0.size().saturating_sub(PER_ROW * MAX_ROWS) {
            0 => Ok(()),
            more => write!(f, "\n        … {more} more bytes"),
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = self.0;
        match ty.is_sized() {
            true => write!(f, "{ty}: size {}, align {}", ty.size(), ty.align()),
            false => write!(f, "{ty}: unsized"),
        }?;
        if let Ok(variants) = ty.variants() {
            f.write_str("\n\nRust does not tell where a variant's fields lie.")?;
            for variant in variants {
                write!(f, "\n  {}", variant.name())?;
                variant.fields().try_for_each(|field| {
                    write!(f, "\n    {}: {}, size {}", field.name(), field.ty(), field.ty().size())
                })?;
            }
        }
        let Ok(fields) = ty.fields() else { return Ok(()) };
        let spans = self.spans(fields.collect());
        if !ty.has_skipped_fields() {
            write!(
                f,
                ", padding {}",
                spans
                    .iter()
                    .filter(|span| span.field.is_none())
                    .map(|span| span.size)
                    .sum::<usize>()
            )?;
        }
        f.write_str("\n")?;
        self.table(&spans, f).and_then(|()| self.byte_map(&spans, f))
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
