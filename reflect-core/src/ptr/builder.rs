//! [`Builder`], which grants permission to build a type, and assembles values from finished parts.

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

/// Builds values of one type at run time.
///
/// A [`Type`] alone cannot build values, because it may be the type of a private field. You get a
/// builder from a type that you can name, from an exported value, or from another builder.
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
    // The builder makes this type with every lifetime `'static`. Every table is valid for that
    // case.
    pub(super) ty: &'static Type,
    /// Holds the field that errors name, and no mark other than `REDACTED`.
    mark: Mark,
}

impl Ref<'_> {
    /// Returns the builder for this value's type. Fails unless the value is exported.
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

    /// Returns the builder for `T`.
    pub fn of<T: Reflect + 'static>() -> Builder {
        Builder::new(T::TYPE, Mark::NONE)
    }

    /// Returns a builder if the type is one of std's leaves or pointers to `str`. Anyone may build
    /// those, even where they are the type of a private field.
    pub(crate) fn of_std(site: Site) -> Option<Builder> {
        let is_text = site.ty.is_covariant() && site.ty.unsized_target().kind == Kind::String;
        (site.ty.is_std_leaf() || is_text).then(|| Builder::new(site.ty, site.mark))
    }

    /// Returns the type that this builder builds.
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

    /// Returns a builder whose values are also redacted if `mark` contains `REDACTED`.
    pub(crate) fn hidden_if(self, mark: Mark) -> Builder {
        Builder::new(self.ty, self.mark.with(mark.bits()))
    }

    /// Returns the builder for this type's content, such as a list's element or a pointer's target.
    /// See [`Type::elem`].
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is neither a pointer nor a container.
    #[inline]
    pub fn elem(self) -> Result<Builder, Error> {
        Ok(Builder::new(self.ty.elem()?, self.mark))
    }

    /// Returns the builder for the key of a map or the element of a set.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is neither a map nor a set.
    pub fn key(self) -> Result<Builder, Error> {
        Ok(Builder::new(self.ty.key()?, self.mark))
    }

    /// Panics if `record` belongs to another type, which would be a bug in this crate.
    #[inline]
    fn assert_own(self, record: Record) {
        assert!(core::ptr::eq(record.owner(), self.ty));
    }

    /// Returns the builder for an exported field of `record`, which must belong to this type.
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

    /// Like [`part`](Self::part), without the checks, for a field that is known to be exported.
    #[inline(always)]
    pub(super) fn entering(self, record: Record, index: usize) -> Builder {
        Builder::new(record.at(index).ty(), self.mark_of(record, index))
    }

    /// Creates a value by letting `write` initialize new storage.
    ///
    /// # Safety
    /// The type must be sized, and `write` must write a `'static` value of it.
    #[inline]
    pub(super) unsafe fn fill(self, bits: u16, write: impl FnOnce(Addr)) -> Owned<'static> {
        let storage = Storage::new(&self.ty.footprint);
        write(storage.addr());
        // SAFETY: the caller guarantees that `write` initialized the storage.
        unsafe {
            Owned::from_storage(storage, self.ty, (self.mark.bits() | bits) & marks::REDACTED)
        }
    }

    /// Checks that `value` has this type, and gives it this builder's table. The result is redacted
    /// if the value or the builder is.
    #[inline]
    pub(crate) fn accept(self, op: Op, value: Owned<'_>) -> Result<Owned<'static>, Error> {
        value.check_fits(op, self.ty, self.mark)?;
        let bits = value.bits() | self.mark.bits();
        // SAFETY: the value has this type, and is `'static`.
        Ok(unsafe { Owned::from_storage(value.release(), self.ty, bits) })
    }

    /// Turns `value` into an [`Owned`] of this builder's type. Unlike [`Owned::new`], this does not
    /// require `T` to implement [`Reflect`].
    ///
    /// # Errors
    /// [`ErrorKind::WrongType`] if `T` is not the builder's type.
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
        // SAFETY: `store` writes only to an integer type, and returns whether it wrote.
        unsafe { Owned::fill(self.ty, self.mark.bits(), |to| value.store(self.ty, to)) }
            .ok_or_else(|| self.site().error(op, value.overflow()))
    }

    /// Builds a value that needs no parts: zero, `None`, an empty once cell, list or map, or with
    /// `uses_default` the type's `Default`. Returns `None` if the type has no such value, as for a
    /// map whose table cannot create the hasher.
    pub(crate) fn empty(self, uses_default: bool) -> Option<Owned<'static>> {
        // SAFETY: `to` is memory for this type, and `write_empty` returns whether it wrote.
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

    /// Builds this struct, or one of this enum's variants, from `parts[first..]`. Those parts are
    /// removed from `parts` only on success.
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
            // A redacted part makes the whole value redacted, unless its field is redacted anyway.
            bits |= part.bits() & !field.marks();
        }
        let address = |part: &Owned<'_>| part.as_ref().addr;
        // SAFETY: a buildable record consists only of its listed fields (T2), and each part has its
        // field's type. Each part is moved once and then released, and nothing can panic in
        // between.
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

    /// Wraps `content` in this builder's type, which is an `Option`, a smart pointer, a cell, a
    /// lock or an [`Owned`].
    ///
    /// # Errors
    /// - [`ErrorKind::WrongKind`] if the type is none of those.
    /// - [`ErrorKind::NotBuildable`] if it is a pointer that does not own its target, or a cell of
    ///   a `dyn` value.
    /// - [`ErrorKind::WrongType`] if `content` does not have the inner type or, for a pointer to a
    ///   `dyn` interface, is not known to implement the interface.
    /// - [`ErrorKind::Borrowed`] if `content` may borrow.
    /// - [`ErrorKind::Unexported`] if `content` has a private type that was reached through a
    ///   `dyn`.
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

    /// Returns the function that wraps a value of `ty` in this type, and the type that the content
    /// must have. That is the inner type or, for a `dyn` pointer, `ty` itself once it is known to
    /// implement the trait (T5).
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

    /// Builds a pointer that takes ownership of `target`.
    ///
    /// # Safety
    /// The target must be `'static`, valid for this pointer type, and allocated as a `Box` would
    /// allocate it. The caller gives it up.
    unsafe fn adopt(self, op: Op, target: Erased, bits: u16) -> Result<Owned<'static>, Error> {
        // SAFETY: the caller guarantees what the table's `adopt` function requires.
        self.adopter(op).map(|adopt| unsafe { self.fill(bits, |to| adopt(target, to)) })
    }

    /// Returns whether the elements are contiguous, so that [`Builder::from_buffer`] can build the
    /// type.
    pub(crate) fn is_one_run(self) -> bool {
        self.ty.is_sized()
            && matches!(
                self.ty.unsized_target().shape,
                Shape::Array { .. }
                    | Shape::Slice { .. }
                    | Shape::List(ListTable { editor: ListEditor::Vec(_), .. })
            )
    }

    /// Builds an array, a `Vec` or a pointer to a slice from the buffer, reusing its allocation
    /// where possible.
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
        // SAFETY: the memory holds `len` contiguous `'static` elements, which is what each of these
        // types consists of, and it has spare capacity only for a `Vec`. The memory is either
        // handed over, or copied and then freed.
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
                _ => Owned::from_storage(Storage::on_heap(memory, footprint), self.ty, bits),
            })
        }
    }

    /// Builds a pointer to a copy of `source`. Returns `None` unless `source` has this pointer's
    /// target type, and is a `str` or another unsized type that consists only of bytes.
    pub(crate) fn point_to_copy(
        self,
        op: Op,
        source: Ref<'_>,
    ) -> Option<Result<Owned<'static>, Error>> {
        if !source.ty.has(flags::BYTES) || self.ty.elem_type() != Some(source.ty) {
            return None;
        }
        // SAFETY: the value consists only of its bytes (T4), so a boxed copy of them is a boxed
        // value.
        Some(self.adopter(op).and_then(|_| unsafe {
            let bytes = core::slice::from_raw_parts(source.addr, source.len);
            let ptr = Ptr::of_slice(alloc::boxed::Box::<[u8]>::into_raw(bytes.into()));
            self.adopt(op, Erased { ptr, ty: source.ty }, source.mark.bits())
        }))
    }

    /// Builds a `String`, or a pointer that owns a `str`.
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

/// The table's function that builds an option, a cell or a pointer from its content.
#[derive(Clone, Copy)]
pub(super) enum Wrapper {
    Inline(unsafe fn(Addr, Addr)),
    Pointer(unsafe fn(Erased, Addr)),
}

impl Wrapper {
    /// Moves the value in `storage` into a new wrapper at `to`.
    ///
    /// # Safety
    /// `self` and `ty` must come from [`Builder::wrapper`], and `to` must be uninitialized memory
    /// for that builder's type. `storage` must hold a `'static` value of `ty`, which the caller
    /// gives up, and must not be reused for another value.
    #[inline]
    pub unsafe fn wrap(self, ty: &'static Type, storage: &mut Storage, to: Addr) {
        // SAFETY: the table's function takes ownership of the content. A pointer needs the content
        // in its own allocation, which `take_memory` provides.
        unsafe {
            match self {
                Wrapper::Inline(build) => build(storage.addr(), to),
                Wrapper::Pointer(adopt) => {
                    adopt(Erased { ptr: Ptr::thin(storage.take_memory().leak()), ty }, to)
                }
            }
        }
    }
}

impl Type {
    /// Writes the value that [`Builder::empty`] describes, or returns false if there is none.
    ///
    /// # Safety
    /// `to` must be uninitialized memory for this type.
    #[inline]
    pub(super) unsafe fn write_empty(&self, uses_default: bool, to: Addr) -> bool {
        let null = core::ptr::null_mut();
        // SAFETY: each arm matches only sized types, and either writes a value or returns false.
        // Zero is a valid number, `bool` or `char` (T4).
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

/// Calls `then` with the addresses as a slice. Up to eight need no allocation.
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
