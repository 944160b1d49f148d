//! Comparing and copying a *plain* value at once, on bare addresses.
//!
//! A plain value is a scalar, a `String`, or a few levels of structs, variants, options, boxes and
//! `Vec`s of those. No user's code runs for it. `plain_maps.rs` adds maps of such values. Whatever else is met is left to the walks.

use alloc::string::String;

use super::Buffer;
use super::fields::EMPTY_WINDOW;
use super::plain_maps::{can_copy_map, detach_map, have_equal_entries};
use super::scalar::{Unaligned, at};
use super::storage::Memory;
use crate::table::{
    Addr, Erased, Follow, Kind, ListEditor, ListTable, PointerKind, PointerTable, Ptr, RawField,
    RawRecord, Shape, Type, flags, marks,
};

/// What proves not to be plain is read again one level down, so this also bounds how often.
pub(super) const LEVELS: u8 = 6;

/// The longest list or map inside a value that is compared here. A diff would read a longer one too often.
pub(super) const SHORT: usize = 16;

/// Whether `each` holds for the offset and the type of every field of a struct or the active variant,
/// and `wanted` for its record.
///
/// # Safety
/// An aligned value of `ty` lies at `addr`, and stays in its variant.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn all_fields(
    (addr, ty): (Addr, &'static Type),
    wanted: impl FnOnce(&'static RawRecord) -> bool,
    mut each: impl FnMut(usize, &'static RawField) -> bool,
) -> bool {
    let table = match &ty.shape {
        Shape::Record(record) => {
            return wanted(record) && record.fields.iter().all(|field| each(field.offset, field));
        }
        Shape::Enum(table) => table,
        _ => return false,
    };
    let mut window = EMPTY_WINDOW;
    // SAFETY: the caller's promise.
    let record = &table.variants[unsafe { (table.locate)(addr, 0, &mut window) }];
    wanted(record)
        && record.fields.iter().enumerate().all(|(index, field)| {
            if index > 0 && index % window.len() == 0 {
                // SAFETY: the same.
                unsafe { (table.locate)(addr, index / window.len(), &mut window) };
            }
            each(window[index % window.len()].addr() - addr.addr(), field)
        })
}

/// Whether the pointer is a `Box` of a sized value.
fn is_box(pointer: &PointerTable) -> bool {
    matches!((pointer.kind, pointer.follow), (PointerKind::Unique, Follow::Direct))
        && pointer.adopt.is_some()
        && !pointer.pinned
}

/// Whether two values are plain and equal. False proves nothing.
///
/// # Safety
/// A value of `ty`, which is sized, lies at each address.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn are_equal(a: Addr, b: Addr, ty: &'static Type, levels: u8) -> bool {
    // SAFETY: a kind has exactly the layout that its arm reads (T4), and no interior mutability.
    unsafe {
        match ty.kind {
            Kind::I8 | Kind::U8 | Kind::Bool => at!(a, u8) == at!(b, u8),
            Kind::I16 | Kind::U16 => at!(a, u16) == at!(b, u16),
            Kind::I32 | Kind::U32 | Kind::Char => at!(a, u32) == at!(b, u32),
            Kind::I64 | Kind::U64 => at!(a, u64) == at!(b, u64),
            Kind::Isize | Kind::Usize => at!(a, usize) == at!(b, usize),
            Kind::F32 => at!(a, f32) == at!(b, f32),
            Kind::F64 => at!(a, f64) == at!(b, f64),
            Kind::String if (a as usize | b as usize) & (align_of::<String>() - 1) == 0 => {
                *(a as *const String) == *(b as *const String)
            }
            _ => levels > 0 && have_equal_parts(a, b, ty, levels - 1),
        }
    }
}

/// # Safety
/// As for [`are_equal`].
#[inline(never)]
unsafe fn have_equal_parts(a: Addr, b: Addr, ty: &'static Type, levels: u8) -> bool {
    // SAFETY: each function is called on an aligned value of its table's type (T1). Fields lie at their
    // offsets (T2), which are the same in two values of one variant.
    unsafe {
        let at_offset = |offset, ty| are_equal(a.add(offset), b.add(offset), ty, levels);
        match &ty.shape {
            Shape::Record(record) => {
                equal_prefix(a, b, record.fields, levels) == record.fields.len()
            }
            _ if (a.addr() | b.addr()) & (ty.align() - 1) != 0 => false,
            Shape::Enum(table) => {
                let theirs = &table.variants[(table.locate)(b, 0, &mut { EMPTY_WINDOW })];
                let is_theirs = |ours: &RawRecord| core::ptr::eq(ours, theirs);
                all_fields((a, ty), is_theirs, |offset, field| at_offset(offset, field.ty))
            }
            Shape::Option(option) => {
                let ((ours, elem), (theirs, _)) = ((option.locate)(a), (option.locate)(b));
                match (ours.is_null(), theirs.is_null()) {
                    (false, false) => at_offset(ours.addr() - a.addr(), elem),
                    (ours, theirs) => ours && theirs,
                }
            }
            Shape::Pointer(pointer) if is_box(pointer) => {
                are_equal(*a.cast(), *b.cast(), pointer.elem.get(), levels)
            }
            Shape::List(list @ ListTable { editor: ListEditor::Vec(_), .. }) => {
                let (a, b) = ((list.runs)(a, false).front, (list.runs)(b, false).front);
                let elem = list.elem.get();
                let is_equal = |at| are_equal(a.addr.add(at), b.addr.add(at), elem, levels);
                a.len == b.len && a.len <= SHORT && (0..a.len).all(|it| is_equal(it * elem.size()))
            }
            Shape::Map(map) if ty.has(flags::KNOWN_MAP) => have_equal_entries(a, b, map, levels),
            _ => false,
        }
    }
}

/// How many of a struct's fields, from the first, are plain and equal.
///
/// # Safety
/// A struct that has these fields lies at each address.
pub(super) unsafe fn equal_prefix(a: Addr, b: Addr, fields: &[RawField], levels: u8) -> usize {
    let mut index = 0;
    while index < fields.len() {
        let RawField { offset, ty, ref row } = fields[index];
        // The verdict on a packed field must not depend on where it happens to lie.
        let is_packed = row.marks & marks::UNALIGNED != 0 && !ty.kind.is_scalar();
        let (a, b) = (a.wrapping_add(offset), b.wrapping_add(offset));
        // SAFETY: the caller's promise.
        if is_packed || !unsafe { are_equal(a, b, ty, levels) } {
            break;
        }
        index += 1;
    }
    index
}

impl Type {
    /// Whether every value of the type is plain, holds no box or `Vec`, and may be built by anyone.
    fn is_flat(&self) -> bool {
        match self.shape {
            Shape::Record(record) => {
                let is_flat = |field: &RawField| {
                    field.row.marks & marks::UNALIGNED == 0 && field.ty.is_flat()
                };
                record.form.buildable && record.fields.iter().all(is_flat)
            }
            Shape::Array { elem, .. } => elem.is_flat(),
            _ => self.kind.is_basic() && self.is_sized(),
        }
    }
}

/// Whether a value is plain, and anyone may build each of its parts.
///
/// # Safety
/// An aligned value of `ty` lies at `addr`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn can_copy(addr: Addr, ty: &'static Type, levels: u8) -> bool {
    if ty.kind.is_basic() {
        return ty.is_sized();
    }
    // SAFETY: the caller's promise.
    levels > 0 && unsafe { can_copy_parts(addr, ty, levels - 1) }
}

/// # Safety
/// As for [`can_copy`].
#[inline(never)]
unsafe fn can_copy_parts(addr: Addr, ty: &'static Type, levels: u8) -> bool {
    // SAFETY: as in `have_equal_parts`. A field is aligned unless it is marked otherwise (T2).
    unsafe {
        match &ty.shape {
            Shape::Option(option) => {
                let (payload, elem) = (option.locate)(addr);
                payload.is_null() || can_copy(addr.with_addr(payload.addr()), elem, levels)
            }
            Shape::Pointer(pointer) => {
                is_box(pointer) && can_copy(*addr.cast(), pointer.elem.get(), levels)
            }
            Shape::Array { elem, len, .. } => can_copy_all(Ptr { addr, len: *len }, elem, levels),
            Shape::Map(map) => ty.has(flags::KNOWN_MAP) && can_copy_map(addr, ty, map, levels),
            Shape::List(list @ ListTable { editor: ListEditor::Vec(_), .. }) => {
                can_copy_all((list.runs)(addr, false).front, list.elem.get(), levels)
            }
            _ => all_fields(
                (addr, ty),
                |record| record.form.buildable,
                |offset, field| {
                    field.row.marks & marks::UNALIGNED == 0
                        && can_copy(addr.add(offset), field.ty, levels)
                },
            ),
        }
    }
}

/// # Safety
/// The run has aligned values of `elem`.
pub(super) unsafe fn can_copy_all(run: Ptr, elem: &'static Type, levels: u8) -> bool {
    // SAFETY: the caller's promise.
    let is_plain = |index| unsafe { can_copy(run.addr.add(index * elem.size()), elem, levels) };
    (run.len > 1 && elem.is_flat()) || (0..run.len).all(is_plain)
}

/// Copies a run of values, with all that they own.
///
/// # Safety
/// The values are `'static`, [`can_copy`] holds for each, and `to` is room for as many.
#[inline]
pub(super) unsafe fn copy(run: Ptr, ty: &'static Type, to: Addr) {
    // SAFETY: the caller's promise.
    unsafe {
        run.addr.copy_to_nonoverlapping(to, run.len * ty.size());
        detach_all(Ptr { addr: to, len: run.len }, ty);
    }
}

/// The same, into a new buffer.
///
/// # Safety
/// As for [`copy`].
pub(super) unsafe fn copy_to_buffer(run: Ptr, elem: &'static Type) -> Buffer {
    let mut buffer = Buffer::exact(elem, run.len);
    // SAFETY: the caller's promise, and the buffer has the room.
    unsafe { copy(run, elem, buffer.at(0)) };
    buffer.len = run.len;
    buffer
}

/// # Safety
/// As for [`detach`], of each.
#[inline]
unsafe fn detach_all(run: Ptr, ty: &'static Type) {
    for index in 0..if ty.footprint.drop.is_some() { run.len } else { 0 } {
        // SAFETY: the caller's promise.
        unsafe { detach(run.addr.add(index * ty.size()), ty) }
    }
}

/// Gives a copy of a value's bytes strings, boxes and `Vec`s of its own.
///
/// # Safety
/// `copy` is an aligned copy of the bytes of a live, `'static` value for which [`can_copy`] holds.
#[inline(never)]
unsafe fn detach(copy: Addr, ty: &'static Type) {
    let part = |addr, ty| {
        // SAFETY: the part of a copy is a copy of the part.
        unsafe { detach_all(Ptr { addr, len: 1 }, ty) };
        true
    };
    // SAFETY: what is read is the original's, and is overwritten with a value of its type without being
    // dropped. Running out of memory aborts, so no half-made copy is left.
    unsafe {
        match &ty.shape {
            Shape::Leaf => copy.cast::<String>().write(String::clone(&*copy.cast())),
            Shape::Option(option) => {
                let (payload, elem) = (option.locate)(copy);
                _ = payload.is_null() || part(copy.with_addr(payload.addr()), elem);
            }
            Shape::Pointer(PointerTable { elem, adopt: Some(adopt), .. }) => {
                let (ty, original) = (elem.get(), Ptr { addr: *copy.cast(), len: 1 });
                let target = Memory::new(ty.footprint.layout).leak();
                self::copy(original, ty, target);
                adopt(Erased { ptr: Ptr::thin(target), ty }, copy);
            }
            Shape::Array { elem, len, .. } => detach_all(Ptr { addr: copy, len: *len }, elem),
            Shape::Map(map) => detach_map(copy, ty, map),
            Shape::List(ListTable { elem, runs, editor: ListEditor::Vec(assemble), .. }) => {
                let run = runs(copy, false).front;
                let (memory, capacity) = copy_to_buffer(run, elem.get()).into_memory(true);
                assemble(copy, Ptr { addr: memory.leak(), len: run.len }, capacity);
            }
            _ => _ = all_fields((copy, ty), |_| true, |at, field| part(copy.add(at), field.ty)),
        }
    }
}
