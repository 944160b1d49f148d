//! The constructors that `derive(Reflect)` calls.

use core::any::TypeId;

use crate::raw::marks;
use crate::types::names::{Name, chain};
use crate::types::table::{
    Caps, EnumTable, Extras, Form, FormatFn, Identity, RawField, RawVariant, Record, Shape, traits,
};
use crate::{Kind, Type};

/// What every derived type declares.
pub struct __Header {
    /// The module's path.
    pub module: &'static str,
    /// The type's name, then each variant's, then each field's.
    pub names: &'static str,
    /// The length of the type's name.
    pub name_len: u16,
    /// The type's id, if it has no parameters of any sort.
    pub id: Option<TypeId>,
    /// Whether its `Debug` is ours.
    pub our_debug: bool,
    /// Whether it has a `Debug` for some type arguments.
    pub sampled_debug: bool,
    /// The probes' answers.
    pub caps: &'static Caps,
    /// Tags, docs and interfaces.
    pub extras: Option<&'static Extras>,
}

/// A `Debug` pointer, unless that `Debug` is ours and so need not be compiled.
pub const fn __foreign(ours: bool, debug: Option<FormatFn>) -> Option<FormatFn> {
    if ours { None } else { debug }
}

/// A field's row.
///
/// # Safety
/// The field has this table, and in a struct this offset.
pub const unsafe fn __field(
    ty: &'static Type,
    offset: usize,
    name_len: u16,
    exported: bool,
) -> RawField {
    let marks = if exported { 0 } else { marks::UNEXPORTED };
    RawField { ty, offset, name: Name::unplaced(name_len), marks, embedded: false, notes: 0 }
}

impl RawField {
    /// What the field's attributes add.
    ///
    /// # Safety
    /// `copy` is true only of a `Copy` type.
    pub const unsafe fn attributed(
        self,
        redact: bool,
        embedded: bool,
        copy: bool,
        notes: u16,
    ) -> RawField {
        let redact = if redact { marks::REDACTED } else { 0 };
        let copy = if copy { marks::COPYABLE } else { 0 };
        RawField { marks: self.marks | redact | copy, embedded, notes, ..self }
    }
}

/// A variant's row.
///
/// # Safety
/// The variant has these rows of the enum's fields, and the enum's `build` takes it if it is buildable.
pub const unsafe fn __variant(
    name_len: u16,
    first_field: u32,
    num_field: u16,
    form: Form,
    notes: u16,
) -> RawVariant {
    RawVariant { name: Name::unplaced(name_len), first_field, num_field, notes, form }
}

/// Places a struct's names, which start at `at`, and marks each field that may be misaligned.
///
/// # Safety
/// `names` is the type's block, with the rows' names in order from `at`. `align` is the struct's.
pub const unsafe fn __rows<const N: usize>(
    names: &str,
    mut at: usize,
    align: usize,
    mut rows: [RawField; N],
) -> [RawField; N] {
    chain!(rows[0, N], names, at);
    let mut index = 0;
    while index < N {
        let (row, needed) = (rows[index], rows[index].ty.footprint.layout.align());
        if needed > align || row.offset % needed != 0 {
            rows[index].marks |= marks::UNALIGNED;
        } else {
            rows[index].marks &= !marks::COPYABLE;
        }
        index += 1;
    }
    rows
}

/// An enum's rows.
pub struct __EnumRows<const V: usize, const F: usize>([RawVariant; V], [RawField; F]);

/// Places an enum's names, which start at `at`.
///
/// # Safety
/// `names` is the type's block, with the variants' names and then the fields' in order from `at`.
pub const unsafe fn __enum_rows<const V: usize, const F: usize>(
    names: &str,
    mut at: usize,
    mut variants: [RawVariant; V],
    mut fields: [RawField; F],
) -> __EnumRows<V, F> {
    chain!(variants[0, V], names, at);
    let mut variant = 0;
    while variant < V && F > 0 {
        chain!(fields[variants[variant].first_field as usize, variants[variant].num_field as usize], names, at);
        variant += 1;
    }
    __EnumRows(variants, fields)
}

/// An enum's table.
///
/// # Safety
/// All parts are for one enum, as [`EnumTable`] describes them.
pub const unsafe fn __enum_table<const V: usize, const F: usize>(
    rows: &'static __EnumRows<V, F>,
    discriminants: Option<&'static [(usize, i128)]>,
    unsigned: bool,
    locate: unsafe fn(*const u8, usize) -> (usize, *const u8),
    build: unsafe fn(usize, *const *mut u8, *mut u8),
) -> EnumTable {
    EnumTable { variants: &rows.0, fields: &rows.1, discriminants, unsigned, locate, build }
}

const unsafe fn declare<T>(header: __Header, kind: Kind, shape: Shape) -> Type {
    let caps = header.caps;
    let mut traits = if header.id.is_some() { traits::LIFETIME_FREE } else { traits::REFINABLE };
    if caps.debug.is_none() && header.our_debug {
        traits |= traits::TABLE_DEBUG;
    } else if caps.debug.is_none() && header.sampled_debug {
        traits |= traits::LOST_DEBUG;
    }
    let any = caps.debug.is_some()
        || caps.display.is_some()
        || caps.default.is_some()
        || caps.methods.is_some();
    // SAFETY: the caller's promise.
    let base = unsafe { Type::of::<T>(kind, shape) };
    Type {
        traits,
        identity: if let Some(id) = header.id { Identity::Fixed(id) } else { base.identity },
        module: header.module,
        names: header.names,
        name_len: header.name_len,
        caps: if any { Some(caps) } else { None },
        extras: header.extras,
        ..base
    }
}

/// A struct's table.
///
/// # Safety
/// All parts describe `T`. If it is buildable, `fields` are all of its fields.
pub const unsafe fn __struct<T>(header: __Header, fields: &'static [RawField], form: Form) -> Type {
    // SAFETY: the caller's promise.
    unsafe { declare::<T>(header, Kind::Struct, Shape::Record(Record { fields, form })) }
}

/// An enum's table.
///
/// # Safety
/// All parts describe `T`.
pub const unsafe fn __enum<T>(header: __Header, table: &'static EnumTable) -> Type {
    // SAFETY: the caller's promise.
    unsafe { declare::<T>(header, Kind::Enum, Shape::Enum(table)) }
}

/// The table of a type that is marked `opaque`.
///
/// # Safety
/// The header describes `T`.
pub const unsafe fn __opaque_type<T: core::fmt::Debug>(header: __Header) -> Type {
    // SAFETY: the caller's promise.
    unsafe { declare::<T>(header, Kind::Opaque, Shape::Leaf) }
}

/// Moves a variant's field out of what `build` was given.
///
/// # Safety
/// The part at `index` is a `T`, and is taken once.
#[inline]
pub unsafe fn __part<T>(parts: *const *mut u8, index: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { (*parts.add(index) as *mut T).read() }
}

/// What `build` does with a variant that it is never given.
pub fn __unbuildable() -> ! {
    unreachable!("the variant is not buildable")
}
