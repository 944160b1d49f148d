//! The table constructors that `derive(Reflect)` calls.
//!
//! The derive emits a *header*, which is plain data about the type. `__declared` turns that header
//! into the full table or the print-only table, depending on the *mode*.

use core::any::TypeId;

use super::leaf::Finding;
use super::search::{__StartAtLeaf, __Static, Answers, Searched};
use crate::reflect::{Describe, printed_only};
use crate::table::{
    Addr, EnumTable, Extras, Footprint, Form, Identity, Kind, RawField, RawRecord, Row, Seal,
    Shape, Traits, Type, flags, marks,
};

/// Selects which of a type's two tables is made: the full table or the print-only table.
///
/// # Safety
/// Only `__Full` and `__Print` may implement this trait.
pub unsafe trait __Mode {
    /// Whether the table has the functions that build, change or search a value.
    const WRITES: bool;
    /// The description that yields a field's table in this mode.
    type Of<T: ?Sized, D: Searched<T>>: Describe<T>;
}

/// The mode of `Reflect::TYPE`.
pub enum __Full {}

/// The mode of `Reflect::__PRINTED`.
pub enum __Print {}

// SAFETY: this is one of the two permitted impls.
unsafe impl __Mode for __Full {
    const WRITES: bool = true;
    type Of<T: ?Sized, D: Searched<T>> = D;
}

// SAFETY: this is one of the two permitted impls.
unsafe impl __Mode for __Print {
    const WRITES: bool = false;
    type Of<T: ?Sized, D: Searched<T>> = D::Printed;
}

/// Holds a derived type's header for the mode `M`. Being generic over the mode also keeps
/// `cargo check` from evaluating the header. For a `remote` type, `By` is its description.
///
/// # Safety
/// The header describes `Self`, as T1 to T3 require.
// `By` comes before `M`, because the orphan rule lets a description implement this trait for another
// crate's type only if a local type comes before each type parameter.
pub unsafe trait __Declared<By, M> {
    /// The header.
    const HEADER: __Header;
}

/// The data that the derive emits for a type. It is a struct literal, because each function call in
/// a const costs build time.
pub struct __Header {
    /// The module's path.
    pub module: &'static str,
    /// The type's name, then each variant's, then each field's.
    pub names: &'static str,
    /// The length of the type's name.
    pub name_len: u16,
    /// A combination of `__IS_PRIVATE` and the other flags that `support` re-exports.
    pub flags: u32,
    /// The traits that the type was found to have.
    pub own: __Own,
    /// Tags, docs and interfaces.
    pub extras: Option<&'static Extras>,
    /// The fields or variants.
    pub body: __Body,
}

/// A derived type's own traits and identity.
pub struct __Own {
    traits: Traits,
    flags: u32,
    id: Option<TypeId>,
}

/// Collects the traits that the closure `questions` detects for a type with parameters.
pub const fn __own_generic<T, End: Answers<T>>(
    questions: impl FnOnce(__StartAtLeaf<T, __Static>) -> End,
) -> __Own {
    core::mem::forget(questions);
    __Own { traits: End::Found::TRAITS, flags: End::Found::FLAGS, id: None }
}

/// Collects the detected traits and the `TypeId` of a type without parameters.
pub const fn __own<T: 'static, End: Answers<T>>(
    questions: impl FnOnce(__StartAtLeaf<T, __Static>) -> End,
) -> __Own {
    core::mem::forget(questions);
    __Own { traits: End::Found::TRAITS, flags: End::Found::FLAGS, id: Some(TypeId::of::<T>()) }
}

#[cfg(feature = "serde")]
impl __Own {
    /// Adds what the type's `#[serde(..)]` attributes say.
    pub const fn __with_serde(self, notes: &'static crate::table::SerdeNotes) -> __Own {
        __Own { traits: Traits { serde: Some(notes), ..self.traits }, ..self }
    }
}

/// The parts of a derived type.
pub enum __Body {
    /// A struct's fields. If the struct is buildable, none is missing.
    Struct(&'static [RawField], Form),
    /// An enum's variants.
    Enum(EnumTable),
    /// A type that is marked `opaque`, which lists no parts.
    Opaque,
}

impl __Header {
    const fn traits(self, writes: bool) -> Traits {
        // `reflect_fmt`'s derived `Debug` prints from the table, so the table need not refer to it.
        let is_ours = (self.flags | self.own.flags) & flags::TABLE_DEBUG != 0;
        let traits =
            Traits { debug: if is_ours { None } else { self.own.traits.debug }, ..self.own.traits };
        if writes { traits } else { traits.printed() }
    }

    const fn only_notes(self) -> Option<Extras> {
        let Some(extras) = self.extras else { return None };
        Some(Extras { notes: extras.notes, itabs: &[], arguments: &[] })
    }

    const fn variants(self, writes: bool) -> Option<EnumTable> {
        let __Body::Enum(table) = self.body else { return None };
        Some(if writes { table } else { EnumTable { build: no_build, ..table } })
    }
}

fn no_build(_: usize, _: *const Addr, _: Addr) {
    printed_only()
}

/// Makes a derived type's table from its header. The compiler limits how deeply constants nest, so
/// this must use few nested constants for each level of nested structs.
pub const fn __declared<T: __Declared<By, M>, M: __Mode, By>() -> Type {
    let __Header { module, names, name_len, flags: declared, own, extras, body } = T::HEADER;
    let traits = const { &T::HEADER.traits(M::WRITES) };
    let (kind, shape) = match (body, const { &T::HEADER.variants(M::WRITES) }) {
        (__Body::Struct(fields, form), _) => {
            let row = Row { start: 0, len: name_len, links: 0, notes: 0, marks: 0 };
            (Kind::Struct, Shape::Record(RawRecord { row, fields, first: 0, form }))
        }
        (_, Some(table)) => (Kind::Enum, Shape::Enum(table)),
        _ => (Kind::Opaque, Shape::Leaf),
    };
    let (identity, by_parameters) = match own.id {
        Some(_) if declared & flags::REMOTE != 0 => (Identity::erased::<T>(), flags::STATIC),
        Some(id) => (Identity::Fixed(id), flags::LIFETIME_FREE),
        None => (Identity::erased::<T>(), flags::REFINABLE),
    };
    let flags = declared | own.flags | by_parameters;
    Type {
        kind,
        flags: if flags & flags::TABLE_DEBUG != 0 { flags & !flags::WITHOUT_DEBUG } else { flags },
        name_len,
        footprint: Footprint::of::<T>(),
        identity,
        names,
        module,
        traits: if traits.is_bare() { None } else { Some(traits) },
        extras: if M::WRITES { extras } else { const { &T::HEADER.only_notes() }.as_ref() },
        shape,
        // SAFETY: `__Declared` guarantees that the header describes `T`.
        seal: unsafe { Seal::new() },
    }
}

/// Compiles only if `T` has `Debug`, which a type that is marked `opaque` needs.
pub const fn __check_debug<T: core::fmt::Debug + ?Sized>() {}

/// Adds the `UNALIGNED` mark to a field that needs more alignment than `align`, the alignment of
/// its packed struct.
///
/// # Safety
/// `copy` may be true only if the field's type is `Copy`.
pub const unsafe fn __packed(field: RawField, align: usize, copy: bool) -> RawField {
    let marks = match field.ty.align() > align {
        true if copy => marks::UNALIGNED | marks::COPYABLE,
        true => marks::UNALIGNED,
        false => 0,
    };
    RawField { row: Row { marks: field.row.marks | marks, ..field.row }, ..field }
}

/// Moves a variant's field out of the `parts` that were passed to `EnumTable::build`.
///
/// # Safety
/// The part at `index` is a `T`, and is taken once.
#[inline]
pub unsafe fn __part<T>(parts: *const *mut u8, index: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { (*parts.add(index) as *mut T).read() }
}

/// Fills the match arm of `EnumTable::build` for a variant that is never built.
pub fn __unbuildable() -> ! {
    unreachable!("the variant is not buildable")
}
