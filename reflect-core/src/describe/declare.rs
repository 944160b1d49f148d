//! The constructors that `derive(Reflect)` calls.

use core::any::TypeId;

use crate::table::{
    EnumTable, Extras, Footprint, Form, FormatFn, Identity, Kind, RawField, RawRecord, Row, Seal,
    Shape, Traits, Type, flags, marks,
};

/// Holds a derived type's header. `By` is the description, for a type that is described from outside.
/// Otherwise it is `(T,)` for any `T`: a generic impl keeps `cargo check` from evaluating the header, and
/// the tuple keeps that impl apart from those of descriptions.
///
/// # Safety
/// The header describes `Self`, as T1 to T3 require.
pub unsafe trait __Declared<By> {
    /// The header.
    const HEADER: __Header;
}

/// What every derived type declares. It is plain data, since each call in a const costs build time.
pub struct __Header {
    /// The module's path.
    pub module: &'static str,
    /// The type's name, then each variant's, then each field's.
    pub names: &'static str,
    /// The length of the type's name.
    pub name_len: u16,
    /// The type's id, if it has no parameters of any sort.
    pub id: Option<TypeId>,
    /// Whether it is declared `pub`, or is marked `export`.
    pub is_public: bool,
    /// Whether its `Debug` is ours.
    pub our_debug: bool,
    /// Whether it is `without(Debug)`.
    pub hides_debug: bool,
    /// Whether it has a `redact` field, so that no parent may lend it a `Display`.
    pub has_secret: bool,
    /// Whether it is described from outside.
    pub is_remote: bool,
    /// Whether it is marked `transparent`.
    pub is_transparent: bool,
    /// Whether it implements `Drop`.
    pub has_drop: bool,
    /// The probes' answers, without a `Debug` that is ours and so need not be compiled.
    pub traits: &'static Traits,
    /// Tags, docs and interfaces.
    pub extras: Option<&'static Extras>,
    /// What lies inside.
    pub body: __Body,
}

/// A `Debug` pointer, unless that `Debug` is ours.
pub const fn __foreign(ours: bool, debug: Option<FormatFn>) -> Option<FormatFn> {
    if ours { None } else { debug }
}

/// The parts of a derived type.
pub enum __Body {
    /// Its fields, which are all of them if it is buildable.
    Struct(&'static [RawField], Form),
    /// Its variants.
    Enum(&'static EnumTable),
    /// Nothing, for a type that is marked `opaque`.
    Opaque,
}

/// A derived type's table. The compiler limits how deeply constants nest, so each struct inside another
/// costs only three: its table, its header and the description of its field.
pub const fn __declared<T: __Declared<By>, By>() -> Type {
    let header = T::HEADER;
    let __Header { module, names, name_len, traits, extras, .. } = header;
    let (kind, shape) = match header.body {
        __Body::Struct(fields, form) => {
            let row = Row { start: 0, len: name_len, links: 0, notes: 0, marks: 0 };
            (Kind::Struct, Shape::Record(RawRecord { row, fields, first: 0, form }))
        }
        __Body::Enum(table) => (Kind::Enum, Shape::Enum(table)),
        __Body::Opaque => (Kind::Opaque, Shape::Leaf),
    };
    let (identity, by_parameters) = match header.id {
        Some(_) if header.is_remote => (Identity::erased::<T>(), flags::STATIC),
        Some(id) => (Identity::Fixed(id), flags::LIFETIME_FREE),
        None => (Identity::erased::<T>(), flags::REFINABLE),
    };
    let by_debug = match traits.debug {
        None if header.our_debug => flags::TABLE_DEBUG,
        None if header.hides_debug => flags::LOST_DEBUG,
        _ => 0,
    };
    let traits = if traits.is_bare() { None } else { Some(traits) };
    Type {
        kind,
        flags: by_parameters
            | by_debug
            | if header.has_secret { flags::KEEPS_SECRETS } else { 0 }
            | if header.is_remote { flags::REMOTE } else { 0 }
            | if header.has_drop { flags::HAS_DROP } else { 0 }
            | if header.is_transparent { flags::TRANSPARENT } else { 0 }
            | if header.is_public { 0 } else { flags::PRIVATE },
        name_len,
        footprint: Footprint::of::<T>(),
        identity,
        names,
        module,
        traits,
        extras,
        shape,
        // SAFETY: `__Declared` promises it.
        seal: unsafe { Seal::new() },
    }
}

/// Compiles only for a type that may be marked `opaque`.
pub const fn __check_debug<T: core::fmt::Debug + ?Sized>() {}

/// Marks a field of a packed struct, whose alignment is `align`, if it may be misaligned.
///
/// # Safety
/// `copy` is true only of a `Copy` type.
pub const unsafe fn __packed(field: RawField, align: usize, copy: bool) -> RawField {
    let marks = match field.ty.align() > align {
        true if copy => marks::UNALIGNED | marks::COPYABLE,
        true => marks::UNALIGNED,
        false => 0,
    };
    RawField { row: Row { marks: field.row.marks | marks, ..field.row }, ..field }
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
