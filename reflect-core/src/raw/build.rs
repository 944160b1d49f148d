//! Putting new values together from whole parts.

use alloc::vec::Vec;
use core::fmt;

use super::buffer::Buffer;
use super::holder::allocate;
use super::{Erased, Integer, Mark, Owned, Ptr, marks};
use crate::error::{Cause, Error, Op};
use crate::types::table::{Addr, Record, Shape};
use crate::{CellKind, Kind, Reflect, Type, Variant};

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
    // Stands for the type with every lifetime `'static`.
    ty: &'static Type,
    mark: Mark,
}

impl Builder {
    /// The builder for `T`.
    pub fn of<T: Reflect + 'static>() -> Builder {
        Builder { ty: T::TYPE, mark: Mark::NONE }
    }

    /// The caller has checked that the type may be built, or never lets the result escape.
    #[inline]
    pub(crate) fn within(ty: &'static Type, mark: Mark) -> Builder {
        Builder { ty, mark: mark.without(!marks::REDACTED) }
    }

    /// The type that it builds.
    #[inline]
    pub fn ty(self) -> &'static Type {
        self.ty
    }

    #[inline]
    pub(crate) fn mark(self) -> Mark {
        self.mark
    }

    #[cold]
    pub(crate) fn error(self, op: Op, cause: Cause) -> Error {
        Error::new(op, self.ty, cause).marked(self.mark)
    }

    /// # Safety
    /// The type is sized, and `write` writes a `'static` value of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn fill(self, bits: u8, write: impl FnOnce(Addr)) -> Owned<'static> {
        // SAFETY: the caller's promise.
        unsafe { Owned::fill(self.ty, (self.mark.bits() | bits) & marks::REDACTED, write) }
    }

    /// # Safety
    /// Like [`Builder::fill`], where `write` returns whether it wrote.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn try_fill(
        self,
        write: impl FnOnce(Addr) -> bool,
    ) -> Option<Owned<'static>> {
        // SAFETY: the caller's promise.
        unsafe {
            Owned::try_fill(self.ty, |to| write(to).then_some(self.mark.bits()).ok_or(())).ok()
        }
    }

    /// The same value, hidden if the builder's slot is.
    #[inline]
    pub(crate) fn accept(self, op: Op, value: Owned<'_>) -> Result<Owned<'static>, Error> {
        value.check_fits(op, self.ty, self.mark)?;
        // SAFETY: O1: it has this type, and is `'static`.
        Ok(unsafe { self.fill(value.bits(), |to| value.move_to(to)) })
    }

    /// Moves in a value of this type, which need not reflect.
    pub fn from_value<T: 'static>(self, value: T) -> Result<Owned<'static>, Error> {
        if !self.ty.is::<T>() {
            return Err(self.error(&"from_value", Cause::GivenNamed(core::any::type_name::<T>)));
        }
        // SAFETY: the type is `T`.
        Ok(unsafe { self.fill(0, |to| to.cast().write(value)) })
    }

    /// A scalar with every byte zero, unless that is invalid.
    #[inline]
    pub(crate) fn zero_scalar(self) -> Option<Owned<'static>> {
        let zeroable =
            self.ty.kind.is_scalar() && !self.ty.has(crate::types::table::traits::NON_ZERO);
        // SAFETY: T4: zero is a valid number, `bool` or `char`, and no scalar is unsized.
        zeroable.then(|| unsafe { self.fill(0, |to| to.write_bytes(0, self.ty.size())) })
    }

    #[inline]
    pub(crate) fn integer(self, op: Op, value: Integer) -> Result<Owned<'static>, Error> {
        // SAFETY: `store` writes only to an integer type, and says whether it did.
        unsafe { self.try_fill(|to| value.store(self.ty, to)) }
            .ok_or_else(|| self.error(op, value.overflow()))
    }

    /// Checks one part for each field, and gathers their marks.
    fn check_parts(self, op: Op, record: Record, parts: &[Owned<'_>]) -> Result<u8, Error> {
        self.check_buildable(op, record)?;
        if parts.len() != record.fields.len() {
            let arity = Cause::Arity { given: parts.len(), wanted: record.fields.len() };
            return Err(self.error(op, arity));
        }
        record.fields.iter().zip(parts).try_fold(0, |bits, (field, part)| {
            part.check_fits(op, field.ty, self.mark)?;
            // A part that goes into a hidden field stays hidden there.
            Ok(bits | (part.bits() & !field.row.marks()))
        })
    }

    pub(crate) fn check_buildable(self, op: Op, record: Record) -> Result<(), Error> {
        if record.form.buildable {
            return Ok(());
        }
        if let Some(index) =
            record.fields.iter().position(|field| field.row.marks() & marks::UNEXPORTED != 0)
        {
            self.part(op, record, index)?;
        }
        Err(self.error(
            op,
            Cause::Plain(match record.form.skips {
                true => &"it has a skipped field, so it cannot be built from its fields",
                false => {
                    &"it is `non_exhaustive` or `readonly`, so it cannot be built from its fields"
                }
            }),
        ))
    }

    /// A struct or a tuple from all of its fields. Every field must be exported and none skipped,
    /// and the type must not be `non_exhaustive`.
    pub fn from_fields<'p>(
        self,
        fields: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        self.assemble(&"from_fields", None, &mut fields.into_iter().collect(), 0)
    }

    /// The named variant of an enum from all of its fields.
    pub fn from_variant<'p>(
        self,
        name: &str,
        fields: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        let variant = self.ty.variant_by_name(name).map_err(|error| error.marked(self.mark))?;
        self.assemble(&"from_variant", Some(variant.index), &mut fields.into_iter().collect(), 0)
    }

    /// Builds a record, or the variant with that index, from `parts[first..]`, which it takes on
    /// success.
    pub(crate) fn assemble(
        self,
        op: Op,
        variant: Option<usize>,
        parts: &mut Vec<Owned<'_>>,
        first: usize,
    ) -> Result<Owned<'static>, Error> {
        let variant = variant.map(|index| self.ty.variant(index)).transpose()?;
        let record = variant.map_or_else(|| self.ty.record(op), |variant| Ok(variant.record()))?;
        let bits = self.check_parts(op, record, &parts[first..])?;
        // SAFETY: T2: a buildable record is its fields and nothing else, and each part has its
        // field's type. Each is moved once, and nothing can panic meanwhile.
        Ok(unsafe {
            match variant {
                None => self.fill(bits, |to| {
                    let fields = parts.drain(first..).zip(record.fields);
                    fields.for_each(|(part, field)| part.move_to(to.add(field.offset)));
                }),
                Some(Variant { table, index, .. }) => {
                    let addrs: Vec<_> =
                        parts[first..].iter().map(|part| part.place().ptr.addr.as_ptr()).collect();
                    let built =
                        self.fill(bits, |to| (table.build)(index, addrs.as_ptr(), to.as_ptr()));
                    parts.drain(first..).for_each(|part| drop(part.release()));
                    built
                }
            }
        })
    }

    /// An array, a list or a set from its elements, or a pointer such as `Box<[T]>` to them.
    pub fn from_elements<'p>(
        self,
        elements: impl IntoIterator<Item = Owned<'p>>,
    ) -> Result<Owned<'static>, Error> {
        self.collect(&"from_elements", &mut elements.into_iter())
    }

    pub(crate) fn collect(
        self,
        op: Op,
        elements: &mut dyn Iterator<Item = Owned<'_>>,
    ) -> Result<Owned<'static>, Error> {
        let target = self.ty.unsized_target();
        match target.shape {
            Shape::List(_) | Shape::Map(_) if self.ty.kind != Kind::Map => {
                let mut built = self.zero()?;
                for element in elements {
                    built.hide_if(element.bits());
                    match self.ty.kind {
                        Kind::Set => {
                            built.value_mut().set_map_index_owned(element, Owned::new(()))?
                        }
                        _ => built.value_mut().push_owned(element)?,
                    }
                }
                Ok(built)
            }
            Shape::Array { .. } | Shape::Slice { .. } if self.ty.is_sized() => {
                let mut buffer = Buffer::new(target.elem()?);
                for element in elements {
                    buffer.push(op, element)?;
                }
                match self.ty.len() {
                    Err(_) => self.adopt_run(op, target, buffer),
                    Ok(len) if len == buffer.run.len => {
                        // SAFETY: an array is its elements, side by side.
                        Ok(unsafe { self.fill(buffer.bits, |to| buffer.move_to(to)) })
                    }
                    Ok(wanted) => {
                        Err(self.error(op, Cause::Arity { given: buffer.run.len, wanted }))
                    }
                }
            }
            _ => Err(self.error(op, Cause::Kind(&"an array, a slice or a set"))),
        }
    }

    /// `None`, or an empty once cell.
    pub(crate) fn nil(self) -> Option<Owned<'static>> {
        let build = match self.ty.shape {
            Shape::Option(option) => option.build,
            Shape::Cell(cell) if cell.kind == CellKind::Once => cell.build,
            _ => return None,
        };
        // SAFETY: T1: these two take no content.
        Some(unsafe { self.fill(0, |to| build(None, to)) })
    }

    /// `Some`, a smart pointer, a cell or a lock around `content`.
    pub fn wrap(self, content: Owned<'_>) -> Result<Owned<'static>, Error> {
        let op = &"wrap";
        let build = match self.ty.shape {
            Shape::Option(option) => option.build,
            Shape::Cell(cell) => cell.build,
            Shape::Pointer(_) => return self.point_to(op, content),
            _ => return Err(self.error(op, Cause::Kind(&"an option, a pointer or a cell"))),
        };
        content.check_fits(op, self.ty.elem()?, self.mark)?;
        // SAFETY: T1: the content has the right type, and is released for the function to take.
        Ok(unsafe { self.fill(content.bits(), |to| build(Some(content.release().addr()), to)) })
    }

    pub(super) fn adopter(self, op: Op) -> Result<unsafe fn(Erased, Addr), Error> {
        match self.ty.shape {
            Shape::Pointer(pointer) => pointer.adopt,
            _ => None,
        }
        .ok_or_else(|| {
            self.error(op, Cause::Plain(&"it does not own its target, so it cannot be built"))
        })
    }

    fn point_to(self, op: Op, content: Owned<'_>) -> Result<Owned<'static>, Error> {
        let (adopt, elem, ty) = (self.adopter(op)?, self.ty.elem()?, content.ty());
        if self.ty.kind == Kind::Interface && ty.itab(elem).is_none() {
            return Err(Error::new(op, ty, Cause::NotImplemented(elem)));
        }
        content.check_fits(
            op,
            if self.ty.kind == Kind::Interface { ty } else { elem },
            self.mark,
        )?;
        let (bits, addr) = (content.bits(), allocate(ty.footprint.layout));
        // SAFETY: T1 and T5: the content is the target's type or has its itab, and lies in memory
        // that is allocated as a `Box` would be.
        Ok(unsafe {
            content.move_to(addr);
            self.fill(bits, |to| adopt(Erased { ptr: Ptr::thin(addr), ty }, to))
        })
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Builder({})", self.ty)
    }
}
