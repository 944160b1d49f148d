//! Which fields `omit_zero` leaves out.

use alloc::vec::Vec;

use reflect_core::__printers::{PrintedType as _, PrintedValue as _};
use reflect_core::{Kind, Value, View};

#[derive(Default)]
pub(super) struct Zeros {
    /// For each record that is open, whether each field is left out.
    open: Vec<Vec<bool>>,
    /// Whether the walk is at such a field.
    pub is_omitting: bool,
}

impl Zeros {
    /// Returns how many of the record's fields are left out.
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

    /// Moves to a field of the innermost record, or to a part of something else.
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

/// That a secret is empty is a secret too, so nothing that may be masked counts. A struct is not left
/// out, but opened to leave out its own fields.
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
        // Only `&str`, `Box<[T]>` and their kin, so this goes one level deep.
        _ if ty.kind() == Kind::Pointer => {
            value.elem().is_ok_and(|target| !target.ty().is_sized() && is_zero(target))
        }
        _ => value.is_empty().unwrap_or_else(|_| value.is_zero()),
    }
}
