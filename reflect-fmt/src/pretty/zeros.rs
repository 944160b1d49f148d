//! Tracks which fields the `omit_zero` option leaves out.

use alloc::vec::Vec;

use reflect_core::__printers::{PrintedType as _, PrintedValue as _};
use reflect_core::{Kind, Value, View};

#[derive(Default)]
pub(super) struct Zeros {
    /// For each struct or variant being printed, whether each of its fields is omitted.
    open: Vec<Vec<bool>>,
    /// Whether the walk is currently at an omitted field.
    pub is_omitting: bool,
}

impl Zeros {
    /// Enters a struct or a variant, and returns how many of its fields are omitted.
    pub fn open(&mut self, record: &Value<'_>) -> usize {
        let omitted: Vec<_> = match record.view() {
            View::Struct(fields) | View::Enum(_, fields) => {
                fields.map(|(_, field)| is_zero(field)).collect()
            }
            _ => Vec::new(),
        };
        let count = omitted.iter().filter(|&&is_omitted| is_omitted).count();
        self.open.push(omitted);
        count
    }

    /// Moves to the next part and returns whether it is omitted. `field` is the part's index if it
    /// is a named field of the innermost record, and `None` otherwise.
    pub fn omits(&mut self, field: Option<usize>) -> bool {
        self.is_omitting = field
            .zip(self.open.last())
            .is_some_and(|(index, omitted)| omitted.get(index) == Some(&true));
        self.is_omitting
    }

    pub fn close(&mut self) {
        self.open.pop();
        self.is_omitting = false;
    }
}

/// Whether a field is omitted. A value that may be hidden is never omitted, because that would
/// reveal that a secret is empty. A non-transparent struct is kept, and its own fields are checked.
fn is_zero(value: Value<'_>) -> bool {
    let ty = value.ty();
    let may_mask = value.has_own_debug()
        && !ty.has_trusted_display()
        && !ty.has_trusted_debug()
        && !ty.is_formatted();
    if value.is_hidden() || ty.format_masks() || may_mask {
        return false;
    }
    match value.view() {
        View::Struct(mut fields) if ty.is_transparent() => fields.all(|(_, field)| is_zero(field)),
        View::Struct(_) | View::Enum(..) | View::Guarded => false,
        View::Option(content) => content.is_none(),
        // Only pointers to unsized targets, such as `&str` and `Box<[T]>`, are followed, so the
        // recursion is one level deep.
        _ if ty.kind() == Kind::Pointer => {
            value.elem().is_ok_and(|target| !target.ty().is_sized() && is_zero(target))
        }
        _ => value.is_empty().unwrap_or_else(|_| value.is_zero()),
    }
}
