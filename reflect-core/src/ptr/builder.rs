//! The right to build a type, and putting new values together from whole parts.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::storage::Storage;
use super::{Buffer, Integer, Mut, Owned, Ref};
use crate::error::{Cause, Error, ErrorKind, Op, Site};
use crate::reflect::Reflect;
use crate::table::{
    Addr, CellKind, Erased, Kind, ListEdit, ListEditor, ListTable, MapEdit, Mark, Ptr, Record,
    Shape, Type, flags, marks,
};

/// The right to build values of one type.
///
/// A bare [`Type`] gives no such right, since it may be the type of a private field. A builder
/// comes from a type that you can name, from an exported value, or from another builder.
///
/// ```
/// use reflect_core::{Builder, Owned, Reflect};
///
/// #[derive(Reflect, Debug, PartialEq)]
/// struct Point { pub x: i32, pub y: i32 }
///
/// let point = Builder::of::<Point>();
/// let x = point.field(0)?.parse("3")?;
/// let built = point.from_fields([x, Owned::new(4)])?;
/// assert_eq!(built.take::<Point>()?, Point { x: 3, y: 4 });
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Builder {
    // Stands for the type with every lifetime `'static`, for which any table of it holds.
    pub(super) ty: &'static Type,
    /// Only `REDACTED`, and the field that errors name.
    mark: Mark,
}

impl Ref<'_> {
    /// The builder for an exported value's type.
    #[inline]
    pub fn builder(self, op: Op) -> Result<Builder, Error> {
        self.site().deny(op, marks::PRIVATE).map(|()| Builder::new(self.ty, self.mark))
    }
}

impl Mut<'_> {
    /// Replaces the value with one that `build` makes.
    #[inline]
    pub fn rebuild(
        &mut self,
        op: Op,
        build: impl FnOnce(Builder) -> Result<Owned<'static>, Error>,
    ) -> Result<(), Error> {
        self.site().deny(op, marks::UNSETTABLE)?;
        let value = build(Builder::new(self.ty, self.mark)).map_err(|error| error.during(op))?;
        self.overwrite(op, value)
    }
}

impl Builder {
    #[inline]
    pub(super) fn new(ty: &'static Type, mark: Mark) -> Builder {
        let secret = if ty.has(flags::SECRET_TARGET) { marks::REDACTED } else { 0 };
        Builder { ty, mark: mark.without(!marks::REDACTED).with(secret) }
    }

    /// The builder for `T`.
    pub fn of<T: Reflect + 'static>() -> Builder {
        Builder::new(T::TYPE, Mark::NONE)
    }

    /// Anyone may build std's leaves and its pointers to `str`.
    pub(crate) fn of_std(site: Site) -> Option<Builder> {
        let is_text = site.ty.is_covariant() && site.ty.unsized_target().kind == Kind::String;
        (site.ty.is_std_leaf() || is_text).then(|| Builder::new(site.ty, site.mark))
    }

    /// The type that it builds.
    #[inline]
    pub fn ty(self) -> &'static Type {
        self.ty
    }

    #[inline]
    pub(crate) fn site(self) -> Site {
        Site { ty: self.ty, mark: self.mark }
    }

    #[inline]
    pub(crate) fn is_marked_redact(self) -> bool {
        self.mark.has(marks::REDACTED)
    }

    /// What it builds is redacted if these marks say so.
    pub(crate) fn hidden_if(self, mark: Mark) -> Builder {
        Builder::new(self.ty, self.mark.with(mark.bits()))
    }

    /// The builder for what [`Type::elem`] gives.
    #[inline]
    pub fn elem(self) -> Result<Builder, Error> {
        Ok(Builder::new(self.ty.elem()?, self.mark))
    }

    /// The builder for the key of a map.
    pub fn key(self) -> Result<Builder, Error> {
        Ok(Builder::new(self.ty.key()?, self.mark))
    }

    /// A record of another type is a mistake in this crate.
    #[inline]
    fn assert_own(self, record: Record) {
        assert!(core::ptr::eq(record.owner(), self.ty));
    }

    /// The builder for an exported field of `record`, which is this type's or one of its variants'.
    #[inline]
    pub(crate) fn part(self, op: Op, record: Record, index: usize) -> Result<Builder, Error> {
        self.assert_own(record);
        let Some(field) = record.get(index) else {
            return Err(self.site().error(op, Cause::Range { index, len: record.num_field() }));
        };
        Site { ty: field.ty(), mark: self.mark_of(record, index) }.deny(op, marks::UNEXPORTED)?;
        Ok(self.entering(record, index))
    }

    #[inline(always)]
    fn mark_of(self, record: Record, index: usize) -> Mark {
        let position = usize::from(record.raw().first) + index;
        self.mark.entering(record.owner(), position, record.at(index).marks())
    }

    /// The builder for a field that is known to be exported.
    #[inline(always)]
    pub(super) fn entering(self, record: Record, index: usize) -> Builder {
        Builder::new(record.at(index).ty(), self.mark_of(record, index))
    }

    /// # Safety
    /// The type is sized, and `write` writes a `'static` value of it.
    #[inline]
    pub(super) unsafe fn fill(self, bits: u16, write: impl FnOnce(Addr)) -> Owned<'static> {
        let room = Storage::new(&self.ty.footprint);
        write(room.addr());
        // SAFETY: the caller's promise.
        unsafe { Owned::in_room(room, self.ty, (self.mark.bits() | bits) & marks::REDACTED) }
    }

    /// The same value with this builder's table, hidden if the builder's slot is.
    #[inline]
    pub(crate) fn accept(self, op: Op, value: Owned<'_>) -> Result<Owned<'static>, Error> {
        value.check_fits(op, self.ty, self.mark)?;
        let bits = value.bits() | self.mark.bits();
        // SAFETY: the value has this type, and is `'static`.
        Ok(unsafe { Owned::in_room(value.release(), self.ty, bits) })
    }

    /// Moves in a value of this type, which need not reflect.
    #[inline]
    pub fn from_value<T: 'static>(self, value: T) -> Result<Owned<'static>, Error> {
        if !self.ty.is::<T>() {
            return Err(self
                .site()
                .error(&"from_value", Cause::GivenNamed(core::any::type_name::<T>)));
        }
        // SAFETY: the type is `T`, which is `'static`.
        Ok(unsafe { Owned::typed(self.ty, self.mark.bits(), value) })
    }

    #[inline]
    pub(crate) fn integer(self, op: Op, value: Integer) -> Result<Owned<'static>, Error> {
        // SAFETY: `store` writes only to an integer type, and says whether it did.
        unsafe { Owned::fill(self.ty, self.mark.bits(), |to| value.store(self.ty, to)) }
            .ok_or_else(|| self.site().error(op, value.overflow()))
    }

    /// The value that needs no parts: zero, the type's `Default`, `None`, or an empty once cell, list
    /// or map. A map has none if its table cannot make the hasher.
    pub(crate) fn empty(self, uses_default: bool) -> Option<Owned<'static>> {
        // SAFETY: the room is for the type, and `write_empty` says whether it wrote.
        unsafe {
            Owned::fill(self.ty, self.mark.bits(), |to| self.ty.write_empty(uses_default, to))
        }
    }

    pub(crate) fn check_buildable(self, op: Op, record: Record) -> Result<(), Error> {
        if record.raw().form.buildable {
            return Ok(());
        } else if let Some(index) = record.fields().position(|field| !field.is_exported()) {
            self.part(op, record, index)?;
        }
        let why = match record.has_skipped_fields() {
            true => "it has a skipped field, so it cannot be built from its fields",
            false => "it is `non_exhaustive` or `readonly`, so it cannot be built from its fields",
        };
        Err(self.site().refuse(op, ErrorKind::NotBuildable, why))
    }

    /// Builds this struct, or one of this enum's variants, from `parts[first..]`, which it takes on
    /// success.
    pub(crate) fn assemble(
        self,
        op: Op,
        record: Record,
        parts: &mut Vec<Owned<'_>>,
        first: usize,
    ) -> Result<Owned<'static>, Error> {
        self.assert_own(record);
        self.check_buildable(op, record)?;
        let (given, wanted, mut bits) = (parts.len() - first, record.num_field(), 0);
        if given != wanted {
            return Err(self.site().error(op, Cause::Arity { given, wanted }));
        }
        for (field, part) in record.fields().zip(&parts[first..]) {
            part.check_fits(op, field.ty(), self.mark)?;
            // A part that goes into a hidden field stays hidden there.
            bits |= part.bits() & !field.marks();
        }
        let address = |part: &Owned<'_>| part.as_ref().addr;
        // SAFETY: a buildable record is its fields and nothing else (T2), and each part has its
        // field's type. Each is moved once and then released, and nothing can panic meanwhile.
        let built = unsafe {
            self.fill(bits, |to| match (self.ty.shape, record.variant()) {
                (Shape::Enum(table), Some(variant)) => {
                    let addresses = parts[first..].iter().map(address);
                    with_array(addresses, |all| (table.build)(variant.index(), all.as_ptr(), to));
                }
                _ => record.fields().zip(&parts[first..]).for_each(|(field, part)| {
                    address(part).copy_to_nonoverlapping(to.add(field.offset()), field.ty().size());
                }),
            })
        };
        parts.drain(first..).for_each(|part| drop(part.release()));
        Ok(built)
    }

    /// `Some`, a smart pointer, a cell, a lock or an [`Owned`] around `content`.
    pub fn wrap(self, content: Owned<'_>) -> Result<Owned<'static>, Error> {
        if self.ty.is::<Owned<'static>>() {
            return self
                .from_value(Builder::new(content.ty(), Mark::NONE).accept(&"wrap", content)?);
        }
        let (ty, bits, (wrapper, inner)) =
            (content.ty(), content.bits(), self.wrapper(content.ty())?);
        content.check_fits(&"wrap", inner, self.mark)?;
        // SAFETY: the wrapper is for this type, and the content fits it and is released.
        Ok(unsafe { self.fill(bits, |to| wrapper.wrap(ty, &mut content.release(), to)) })
    }

    /// With the type that the content must have: the inner one, or `ty` if that has its itab (T5).
    #[inline]
    pub(super) fn wrapper(self, ty: &'static Type) -> Result<(Wrapper, &'static Type), Error> {
        let op = &"wrap";
        let wrapper = match self.ty.shape {
            Shape::Option(option) => Wrapper::Inline(option.build),
            Shape::Cell(_) if !self.ty.is_sized() => {
                let why = "only code that names the concrete type can make a cell of a `dyn` value; put a `Box` in the cell";
                return Err(self.site().refuse(op, ErrorKind::NotBuildable, why));
            }
            Shape::Cell(cell) => Wrapper::Inline(cell.build),
            Shape::Pointer(_) => Wrapper::Pointer(self.adopter(op)?),
            _ => return Err(self.site().wrong_kind(op, "an option, a pointer or a cell")),
        };
        let (elem, is_dyn) = (self.ty.elem()?, self.ty.kind == Kind::Interface);
        if is_dyn && ty.itab(elem).is_none() && !elem.takes_any(ty) {
            return Err(ty.error(op, Cause::NotImplemented(elem)));
        }
        Ok((wrapper, if is_dyn { ty } else { elem }))
    }

    #[inline]
    fn adopter(self, op: Op) -> Result<unsafe fn(Erased, Addr), Error> {
        let adopt = if let Shape::Pointer(pointer) = self.ty.shape { pointer.adopt } else { None };
        let why = "it does not own its target, so it cannot be built";
        adopt.ok_or_else(|| self.site().refuse(op, ErrorKind::NotBuildable, why))
    }

    /// # Safety
    /// The target is valid for this pointer, `'static`, allocated as a `Box` would be, and given up.
    unsafe fn adopt(self, op: Op, target: Erased, bits: u16) -> Result<Owned<'static>, Error> {
        // SAFETY: the caller's promise.
        self.adopter(op).map(|adopt| unsafe { self.fill(bits, |to| adopt(target, to)) })
    }

    /// Whether [`Builder::from_buffer`] applies.
    pub(crate) fn is_one_run(self) -> bool {
        self.ty.is_sized()
            && matches!(
                self.ty.unsized_target().shape,
                Shape::Array { .. }
                    | Shape::Slice { .. }
                    | Shape::List(ListTable { editor: ListEditor::Vec(_), .. })
            )
    }

    /// An array, a `Vec` or a pointer to a slice, which takes over the buffer's memory.
    #[expect(clippy::wrong_self_convention, reason = "as the public `from_fields`")]
    pub(crate) fn from_buffer(self, op: Op, buffer: Buffer) -> Result<Owned<'static>, Error> {
        let (target, len, bits) =
            (self.ty.unsized_target(), buffer.len, buffer.bits | self.mark.bits());
        if !self.is_one_run() || target.elem()? != buffer.elem {
            return Err(self.site().wrong_kind(op, "an array, a slice or a set"));
        }
        match target.shape {
            Shape::Array { len: wanted, .. } if wanted != len => {
                return Err(self.site().error(op, Cause::Arity { given: len, wanted }));
            }
            Shape::Slice { .. } => _ = self.adopter(op)?,
            _ => {}
        }
        let ((memory, capacity), footprint) =
            (buffer.into_memory(matches!(target.shape, Shape::List(_))), &self.ty.footprint);
        // SAFETY: the memory holds `len` `'static` elements, side by side, which is what each of these
        // types is made of, and only a `Vec`'s has room for more. It is given up, or copied and then freed.
        unsafe {
            Ok(match target.shape {
                Shape::List(ListTable { editor: ListEditor::Vec(assemble), .. }) => {
                    self.fill(bits, |to| assemble(to, Ptr { addr: memory.leak(), len }, capacity))
                }
                Shape::Slice { .. } => self.adopt(
                    op,
                    Erased { ptr: Ptr { addr: memory.leak(), len }, ty: target },
                    bits,
                )?,
                _ if <Storage>::fits(footprint.layout) => {
                    self.fill(bits, |to| memory.addr.copy_to_nonoverlapping(to, target.size()))
                }
                _ => Owned::in_room(Storage::on_heap(memory, footprint), self.ty, bits),
            })
        }
    }

    /// A pointer to a copy of `source`, if that is a string or another unsized run of bytes.
    pub(crate) fn point_to_copy(
        self,
        op: Op,
        source: Ref<'_>,
    ) -> Option<Result<Owned<'static>, Error>> {
        if !source.ty.has(flags::BYTES) || self.ty.elem_type() != Some(source.ty) {
            return None;
        }
        // SAFETY: the value is its bytes (T4), so a boxed copy of them is a boxed value.
        Some(self.adopter(op).and_then(|_| unsafe {
            let bytes = core::slice::from_raw_parts(source.addr, source.len);
            let ptr = Ptr::of_slice(alloc::boxed::Box::<[u8]>::into_raw(bytes.into()));
            self.adopt(op, Erased { ptr, ty: source.ty }, source.mark.bits())
        }))
    }

    /// A `String`, or a pointer that owns a `str`.
    #[inline]
    pub(crate) fn text(self, op: Op, text: &str) -> Result<Owned<'static>, Error> {
        if self.ty.kind == Kind::String && !self.ty.is_sized() {
            let why = "a `str` cannot change its length; set the pointer to it";
            return Err(self.site().refuse(op, ErrorKind::Unsized, why));
        } else if self.ty.kind == Kind::String {
            return self.from_value(String::from(text));
        }
        self.point_to_copy(op, Ref::new(text))
            .unwrap_or_else(|| Err(self.site().wrong_kind(op, "a string")))
    }
}

/// How an option, a cell or a pointer is made of its content.
#[derive(Clone, Copy)]
pub(super) enum Wrapper {
    Inline(unsafe fn(Addr, Addr)),
    Pointer(unsafe fn(Erased, Addr)),
}

impl Wrapper {
    /// # Safety
    /// [`Builder::wrapper`] gave this and `ty`, and `to` is room for that builder's type. The room has a
    /// `'static` value of `ty`, which is given up, and is not used for another.
    #[inline]
    pub unsafe fn wrap(self, ty: &'static Type, room: &mut Storage, to: Addr) {
        // SAFETY: the function takes the content, which for a pointer is in memory of its own.
        unsafe {
            match self {
                Wrapper::Inline(build) => build(room.addr(), to),
                Wrapper::Pointer(adopt) => {
                    adopt(Erased { ptr: Ptr::thin(room.take_memory().leak()), ty }, to)
                }
            }
        }
    }
}

impl Type {
    /// Writes the value that [`Builder::empty`] gives, or returns false.
    ///
    /// # Safety
    /// `to` is room for this type.
    #[inline]
    pub(super) unsafe fn write_empty(&self, uses_default: bool, to: Addr) -> bool {
        let null = core::ptr::null_mut();
        // SAFETY: each arm is for a sized type, and writes a value of it or says that it did not. Zero
        // is a valid number, `bool` or `char` (T4).
        unsafe {
            match (self.traits().default, self.shape) {
                _ if self.kind.is_scalar() && !self.has(flags::NON_ZERO) => {
                    to.write_bytes(0, self.size())
                }
                (Some(default), _) if uses_default => default(to),
                (_, Shape::Option(option)) => (option.build)(null, to),
                (_, Shape::Cell(cell)) if cell.kind == CellKind::Once => (cell.build)(null, to),
                (_, Shape::List(list)) => return list.edit(to, ListEdit::Create),
                (_, Shape::Map(map)) => return (map.edit)(to, MapEdit::Create),
                _ => return false,
            }
        }
        true
    }
}

/// Lends the addresses side by side. A few need no allocation.
#[inline]
pub(super) fn with_array(
    addresses: impl ExactSizeIterator<Item = Addr>,
    then: impl FnOnce(&[Addr]),
) {
    let (mut few, len) = ([core::ptr::null_mut(); 8], addresses.len());
    match few.get_mut(..len) {
        Some(few) => {
            few.iter_mut().zip(addresses).for_each(|(slot, address)| *slot = address);
            then(few)
        }
        None => then(&addresses.collect::<Vec<_>>()),
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Builder({})", self.ty)
    }
}
