//! A fast path that compares and copies simple values directly on their addresses.
//!
//! A *plain* value is a scalar, a `String`, or up to [`LEVELS`] levels of structs, variants,
//! options, boxes and `Vec`s of those. Copying also accepts arrays, and `plain_maps.rs` adds maps.
//! No user code runs for a plain value. Any other value is left to the general code in `walk/`.

use alloc::string::String;

use super::Buffer;
use super::fields::EMPTY_WINDOW;
use super::plain_maps::{can_copy_map, clone_entries, have_equal_entries};
use super::scalar::{Unaligned, at};
use super::storage::Memory;
use crate::table::{
    Addr, Erased, Follow, Kind, ListEditor, ListTable, PointerKind, PointerTable, Ptr, RawField,
    RawRecord, Shape, Type, flags, marks,
};

/// The deepest nesting of a plain value. If a value is not plain, the caller tries again on each of
/// its parts, so this also limits how often a part is read.
pub(super) const LEVELS: u8 = 6;

/// The longest nested list or map that is compared here. A diff would reread longer ones too often.
pub(super) const SHORT: usize = 16;

/// Returns true if `wanted` accepts the record of a struct or of an enum's active variant, and
/// `each` accepts every field with its offset.
///
/// # Safety
/// `addr` must hold an aligned value of `ty`, whose variant must not change during the call.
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
    // SAFETY: the caller guarantees a valid, aligned enum at `addr`.
    let record = &table.variants[unsafe { (table.locate)(addr, 0, &mut window) }];
    wanted(record)
        && record.fields.iter().enumerate().all(|(index, field)| {
            if index > 0 && index % window.len() == 0 {
                // SAFETY: the enum is still valid, and in the same variant.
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

/// Returns true if both values are plain and equal. After false, they may still be equal.
///
/// # Safety
/// `ty` must be sized, and each address must hold a value of it.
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
    // SAFETY: each function is called on an aligned value of its table's type (T1). Fields lie at
    // their offsets (T2), which are the same in two values of the same variant.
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

/// Returns the number of leading `fields` that are plain and equal in both structs.
///
/// # Safety
/// Each address must hold a struct that has these fields.
pub(super) unsafe fn equal_prefix(a: Addr, b: Addr, fields: &[RawField], levels: u8) -> usize {
    let mut index = 0;
    while index < fields.len() {
        let RawField { offset, ty, ref row } = fields[index];
        // Reject a packed field even if it happens to be aligned, so that the result does not
        // depend on its address.
        let is_packed = row.marks & marks::UNALIGNED != 0 && !ty.kind.is_scalar();
        let (a, b) = (a.wrapping_add(offset), b.wrapping_add(offset));
        // SAFETY: the caller guarantees that both structs have this field.
        if is_packed || !unsafe { are_equal(a, b, ty, levels) } {
            break;
        }
        index += 1;
    }
    index
}

impl Type {
    /// Returns whether the type alone proves [`can_copy`] for all of its values. It must consist
    /// only of scalars, `String`s, arrays and buildable structs.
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

/// Returns whether the value is plain, and each of its parts has a type that anyone may build.
///
/// # Safety
/// `addr` must hold an aligned value of `ty`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn can_copy(addr: Addr, ty: &'static Type, levels: u8) -> bool {
    if ty.kind.is_basic() {
        return ty.is_sized();
    }
    // SAFETY: `can_copy_parts` has the same contract as this function.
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
/// `run` must point to `run.len` aligned values of `elem`.
pub(super) unsafe fn can_copy_all(run: Ptr, elem: &'static Type, levels: u8) -> bool {
    // SAFETY: the index is within the run, whose values the caller guarantees.
    let is_plain = |index| unsafe { can_copy(run.addr.add(index * elem.size()), elem, levels) };
    (run.len > 1 && elem.is_flat()) || (0..run.len).all(is_plain)
}

/// Makes deep copies of contiguous values. It copies their bytes, and then duplicates the
/// allocations that they own.
///
/// # Safety
/// The values must be `'static`, and [`can_copy`] must be true for each. `to` must be uninitialized
/// memory for as many values.
#[inline]
pub(super) unsafe fn copy(run: Ptr, ty: &'static Type, to: Addr) {
    // SAFETY: the caller guarantees space at `to`, and values that `clone_allocations` accepts.
    unsafe {
        run.addr.copy_to_nonoverlapping(to, run.len * ty.size());
        clone_all_allocations(Ptr { addr: to, len: run.len }, ty);
    }
}

/// Like [`copy`], but copies into a new buffer.
///
/// # Safety
/// The values must meet the conditions of [`copy`].
pub(super) unsafe fn copy_to_buffer(run: Ptr, elem: &'static Type) -> Buffer {
    let mut buffer = Buffer::exact(elem, run.len);
    // SAFETY: the caller guarantees that the values can be copied, and the buffer has space for
    // them.
    unsafe { copy(run, elem, buffer.at(0)) };
    buffer.len = run.len;
    buffer
}

/// # Safety
/// Each value in `run` must meet the conditions of [`clone_allocations`].
#[inline]
unsafe fn clone_all_allocations(run: Ptr, ty: &'static Type) {
    for index in 0..if ty.footprint.drop.is_some() { run.len } else { 0 } {
        // SAFETY: the index is within the run, whose values the caller guarantees.
        unsafe { clone_allocations(run.addr.add(index * ty.size()), ty) }
    }
}

/// Turns a bitwise copy into an independent value, by replacing each string, box, `Vec` and map
/// that it shares with the original by a new copy.
///
/// # Safety
/// `copy` must be an aligned, bitwise copy of a live, `'static` value for which [`can_copy`] is
/// true.
#[inline(never)]
unsafe fn clone_allocations(copy: Addr, ty: &'static Type) {
    let part = |addr, ty| {
        // SAFETY: a part of a bitwise copy is a bitwise copy of the original's part.
        unsafe { clone_all_allocations(Ptr { addr, len: 1 }, ty) };
        true
    };
    // SAFETY: each pointer that is read belongs to the original, and is overwritten with a value of
    // the same type without being dropped. Running out of memory aborts, so no partly made copy is
    // left behind.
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
            Shape::Array { elem, len, .. } => {
                clone_all_allocations(Ptr { addr: copy, len: *len }, elem)
            }
            Shape::Map(map) => clone_entries(copy, ty, map),
            Shape::List(ListTable { elem, runs, editor: ListEditor::Vec(assemble), .. }) => {
                let run = runs(copy, false).front;
                let (memory, capacity) = copy_to_buffer(run, elem.get()).into_memory(true);
                assemble(copy, Ptr { addr: memory.leak(), len: run.len }, capacity);
            }
            _ => _ = all_fields((copy, ty), |_| true, |at, field| part(copy.add(at), field.ty)),
        }
    }
}
