//! The borrowed pointers [`Ref`] and [`Mut`], and the step into a pointer, an option or a cell.

use core::cmp::Ordering;
use core::marker::PhantomData;

use crate::error::{Cause, Error, ErrorKind, Op, Site};
use crate::reflect::{Describe, Own, Reflect};
use crate::table::{
    Addr, Erased, Follow, Kind, Mark, PointerKind, PointerTable, Ptr, Shape, Type, flags, marks,
};

/// The address of a value, with its table and its marks.
///
/// `A` is the kind of access, [`Shared`] or [`Exclusive`]. A step to a part of the value consumes
/// the place, so one implementation of each step is sound for both. The invariants are:
///
/// - **P1, valid.** For `'a`, `addr` holds a value of `ty`. It is aligned unless the place is
///   marked `UNALIGNED`.
/// - **P2, exclusive.** If the place has none of the `NOT_EXCLUSIVE` marks, the value may be
///   written and nothing else can access it. A [`Ref`] is always marked `SHARED`, so checking the
///   marks is enough.
/// - **P3, static.** Unless the place is marked `BORROWED`, every lifetime in the value's type is
///   `'static`.
pub(crate) struct Place<'a, A> {
    pub(super) addr: Addr,
    /// The pointer metadata of an unsized value, such as the length of a slice; see [`Ptr`].
    pub(super) len: usize,
    pub(super) ty: &'static Type,
    pub(super) mark: Mark,
    pub(super) life: PhantomData<(&'a (), A)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Shared;

pub(crate) struct Exclusive;

pub(crate) type Ref<'a> = Place<'a, Shared>;

/// A place that may be writable. Every write checks the marks, so a [`Ref`] can safely become one.
pub(crate) type Mut<'a> = Place<'a, Exclusive>;

impl Copy for Ref<'_> {}

impl Clone for Ref<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A key that is equal for two handles exactly when they refer to the same value in memory.
///
/// The key includes the type, because a struct and its first field can share an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub(crate) addr: usize,
    len: usize,
    ty: &'static Type,
}

impl Ord for Identity {
    #[inline]
    fn cmp(&self, other: &Identity) -> Ordering {
        (self.addr, self.len)
            .cmp(&(other.addr, other.len))
            .then_with(|| self.ty.id().cmp(&other.ty.id()))
    }
}

impl PartialOrd for Identity {
    fn partial_cmp(&self, other: &Identity) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Creates the place of a value that the user passed in, using the table that `D` provides.
///
/// # Safety
/// `value` must come from a reference that lasts for `'a`, and the marks in `bits` must not allow
/// more than that reference does.
#[inline(always)]
unsafe fn root<'a, T: ?Sized, D: Describe<T>, A>(value: *mut T, bits: u16) -> Place<'a, A> {
    // A thin pointer does not need `__erase`, which saves compiling one function per root type.
    if const { size_of::<*mut T>() == size_of::<Addr>() } {
        let mark = Mark { owner: None, word: bits as usize };
        return Place { addr: value as Addr, len: 0, ty: D::TYPE, mark, life: PhantomData };
    }
    // SAFETY: `value` comes from a reference, so it points to a live value.
    let Erased { ptr, ty } = unsafe { D::__erase(value) };
    let mark = if D::__IS_DYN { Mark::root(bits).unnamed(ty) } else { Mark::root(bits) };
    Place { addr: ptr.addr, len: ptr.len, ty, mark, life: PhantomData }
}

impl<'a> Ref<'a> {
    #[inline(always)]
    pub fn borrowed<T: Reflect + ?Sized>(value: &'a T) -> Ref<'a> {
        // SAFETY: the marks claim neither exclusive access nor a `'static` type.
        unsafe { root::<T, Own, _>(value as *const T as *mut T, marks::SHARED | marks::BORROWED) }
    }

    /// Creates a place for printing or comparing. A `dyn` value whose trait has a hand-written
    /// `Debug` is marked as redacted: that impl may hide data, and only a pointer's table can call
    /// it.
    #[inline(always)]
    pub fn to_show<T: ?Sized, D: Describe<T>>(value: &'a T) -> Ref<'a> {
        let bits = const {
            marks::SHARED
                | marks::BORROWED
                | if D::__DYN_DEBUG.is_some() { marks::REDACTED } else { 0 }
        };
        // SAFETY: the marks claim neither exclusive access nor a `'static` type.
        unsafe { root::<T, D, _>(value as *const T as *mut T, bits) }
    }

    /// Replaces the table of an opaque leaf with the full table of its type, if that type turns out
    /// to be a scalar or a string.
    pub fn identified(self) -> Ref<'a> {
        macro_rules! tables {
            ($($ty:ty),*) => { [$(<$ty as Reflect>::TYPE),*] };
        }
        let tables = tables!(
            bool,
            char,
            f32,
            f64,
            i8,
            i16,
            i32,
            i64,
            i128,
            isize,
            u8,
            u16,
            u32,
            u64,
            u128,
            usize,
            alloc::string::String,
            &str
        );
        // Equal tables describe the same type (T4), and a `BORROWED` mark is kept.
        Place { ty: tables.into_iter().find(|&ty| ty == self.ty).unwrap_or(self.ty), ..self }
    }

    #[inline]
    pub fn new<T: Reflect + ?Sized + 'static>(value: &'a T) -> Ref<'a> {
        let place = Ref::borrowed(value);
        Place { mark: place.mark.without(marks::BORROWED), ..place }
    }
}

impl<'a> Mut<'a> {
    #[inline]
    pub fn borrowed<T: Reflect + ?Sized>(value: &'a mut T) -> Mut<'a> {
        // SAFETY: the reference is exclusive, and the mark claims no `'static` type.
        unsafe { root::<T, Own, _>(value, marks::BORROWED) }
    }

    #[inline]
    pub fn new<T: Reflect + ?Sized + 'static>(value: &'a mut T) -> Mut<'a> {
        let place = Mut::borrowed(value);
        Place { mark: place.mark.without(marks::BORROWED), ..place }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Mut<'_> {
        Place { life: PhantomData, ..*self }
    }
}

impl<'a, A> Place<'a, A> {
    #[inline(always)]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        self.mark
    }

    #[inline(always)]
    pub fn has(&self, bits: u16) -> bool {
        self.mark.word & bits as usize != 0
    }

    /// Returns the table and the marks, from which errors about this place are made.
    #[inline]
    pub fn site(&self) -> Site {
        Site { ty: self.ty, mark: self.mark }
    }

    /// Removes the privacy marks if this is a scalar, since getters can read private scalars
    /// anyway.
    pub fn readable_scalar(self) -> Ref<'a> {
        let place = self.into_ref();
        let lifted = if place.ty.kind.is_scalar() { marks::PRIVATE } else { 0 };
        Place { mark: place.mark.without(lifted), ..place }
    }

    /// Adds marks. This is safe because marks only restrict access. The exception, `COPYABLE`, is
    /// ignored.
    #[inline]
    pub fn with(self, bits: u16) -> Self {
        Place { mark: self.mark.with(bits & !marks::COPYABLE), ..self }
    }

    #[inline]
    pub fn as_ref(&self) -> Ref<'_> {
        let Place { addr, len, ty, mark, .. } = *self;
        Place { addr, len, ty, mark: mark.with(marks::SHARED), life: PhantomData }
    }

    #[inline]
    pub fn into_ref(self) -> Ref<'a> {
        let Place { addr, len, ty, mark, .. } = self;
        Place { addr, len, ty, mark: mark.with(marks::SHARED), life: PhantomData }
    }

    #[inline]
    pub fn into_mut(self) -> Mut<'a> {
        Place { addr: self.addr, len: self.len, ty: self.ty, mark: self.mark, life: PhantomData }
    }

    /// Like [`site`](Self::site), for a caller that names the value's type, or that uses a method
    /// or an interface which the type lists. Such a caller may use a value of a private type, so
    /// `PRIVATE_TYPE` is removed from the value itself. It stays on the fields of such a value.
    #[inline]
    pub(super) fn named_site(&self) -> Site {
        let lifts = self.has(marks::PRIVATE_TYPE)
            && !self.has(marks::IN_PRIVATE_TYPE)
            && self.ty.private_part().is_some();
        Site { ty: self.ty, mark: self.mark.without(if lifts { marks::PRIVATE_TYPE } else { 0 }) }
    }

    /// Returns the raw pointer and the table, which only unsafe code can use.
    #[inline]
    pub fn erased(&self) -> Erased {
        Erased { ptr: Ptr { addr: self.addr, len: self.len }, ty: self.ty }
    }

    #[inline(always)]
    pub fn identity(&self) -> Identity {
        // For a cell of a `dyn` value, `len` holds a vtable, and one value can have several
        // vtables.
        let len = if let Kind::Cell = self.ty.kind { 0 } else { self.len };
        Identity { addr: self.addr as usize, len, ty: self.ty }
    }

    /// Returns whether both places refer to the same value in memory.
    #[inline]
    pub fn is<B>(&self, other: &Place<'_, B>) -> bool {
        self.identity() == other.identity()
    }

    #[inline(always)]
    pub fn is_exclusive(&self) -> bool {
        !self.has(marks::NOT_EXCLUSIVE)
    }

    #[inline(always)]
    pub fn is_unaligned(&self) -> bool {
        self.has(marks::UNALIGNED) && self.ty.align() > 1
    }

    /// Returns the address if it is aligned, so that a reference can be made from it.
    #[inline]
    pub(super) fn aligned(&self, op: Op) -> Result<Addr, Error> {
        match self.is_unaligned() {
            true => Err(self.site().error(op, Cause::Denied(marks::UNALIGNED))),
            false => Ok(self.addr),
        }
    }

    /// Creates the place of a part of this value, with the same lifetime and marks.
    ///
    /// # Safety
    /// `addr` must hold a value of `ty` that was reached from this place. No other writable place
    /// may overlap it.
    #[inline(always)]
    pub(super) unsafe fn part<B>(&self, addr: Addr, ty: &'static Type) -> Place<'a, B> {
        Place { addr, len: 0, ty, mark: self.mark, life: PhantomData }
    }

    /// Returns a pointer to `inner`, an address inside the value, with this place's provenance.
    /// `inner` itself came from a shared reference, so writing through it would be undefined.
    #[inline(always)]
    pub(super) fn rebase(&self, inner: *const u8) -> Addr {
        self.addr.wrapping_add(inner as usize - self.addr as usize)
    }

    /// Steps to the target of a pointer, the payload of an option, or the content of an exclusive
    /// cell. Returns `None` if there is no content, which corresponds to Go's nil.
    #[inline]
    pub fn target(self, op: Op) -> Result<Option<Self>, Error> {
        let (site, addr) = (self.site(), self.aligned(op));
        match &self.ty.shape {
            Shape::Pointer(pointer) if pointer.kind == PointerKind::Weak => {
                Err(site.refuse(op, ErrorKind::Guarded, "a `Weak` is entered with `borrow`"))
            }
            Shape::Pointer(_) => addr.map(|_| self.follow()),
            Shape::Option(_) => addr.map(|_| self.payload()),
            // SAFETY: the cell is aligned and exclusive (P2), so it needs no guard. The content is
            // exclusive too, because the cell's place is consumed.
            Shape::Cell(cell) if self.is_exclusive() => addr.map(|_| unsafe {
                let (content, concrete) = (cell.get_mut)(self.erased().ptr)?;
                let mark = concrete.map_or(self.mark, |ty| self.mark.unnamed(ty));
                Some(Place { mark, ..self.part(content, concrete.unwrap_or_else(cell.elem.0)) })
            }),
            _ => Err(site.wrong_kind(op, "a pointer, an option or an interface")),
        }
    }

    /// The payload, if this is an aligned `Some`.
    #[inline(always)]
    pub fn payload(self) -> Option<Self> {
        let Shape::Option(option) = &self.ty.shape else { return None };
        if self.is_unaligned() {
            return None;
        }
        // SAFETY: the option is valid and aligned (P1). The payload lies inside the option, whose
        // place is consumed.
        unsafe {
            let (payload, ty) = (option.locate)(self.addr);
            if payload as usize == 0 { None } else { Some(self.part(self.rebase(payload), ty)) }
        }
    }

    /// The target, if this is an aligned pointer that is not a `Weak`.
    #[inline(always)]
    pub fn follow(self) -> Option<Self> {
        let Shape::Pointer(PointerTable { elem, kind, pinned, follow, .. }) = &self.ty.shape else {
            return None;
        };
        if self.is_unaligned() {
            return None;
        }
        let mut mark = self.mark;
        if *pinned {
            mark.word |= marks::READ_ONLY as usize;
        } else if !matches!(kind, PointerKind::Unique) {
            mark.word |= marks::SHARED as usize;
        }
        // SAFETY: the pointer is valid and aligned (P1), and its target lives as long as the
        // pointer is borrowed. The target is borrowed mutably only if the marks stay exclusive
        // (P2). A `'static` pointer has a `'static` target (P3). If the pointer is itself a handle,
        // its own marks say whether its target is `'static`.
        let Erased { ptr, ty } = unsafe {
            match follow {
                Follow::Direct => Erased {
                    ptr: Ptr { addr: *(self.addr as *const Addr), len: 0 },
                    ty: elem.get(),
                },
                Follow::Typed(follow) => {
                    let target = follow(self.addr, !mark.has(marks::NOT_EXCLUSIVE));
                    if let Kind::Interface = self.ty.kind {
                        mark = mark.unnamed(target.ty);
                    } else if self.ty.has(flags::SECRET_TARGET) {
                        mark = mark.with(marks::REDACTED);
                    }
                    target
                }
                Follow::Handle(follow) => {
                    let (target, inner) = follow(self.addr);
                    mark = mark.without(marks::BORROWED).then(inner);
                    target
                }
                Follow::Weak(_) => return None,
            }
        };
        if ty.has(flags::LIFETIME_FREE) {
            mark = mark.without(marks::BORROWED);
        }
        Some(Place { addr: ptr.addr, len: ptr.len, ty, mark, life: PhantomData })
    }

    /// Steps from a pointer to an unsized target, such as the `str` of a `&str` or the `[T]` of a
    /// `Box<[T]>`. Any other place, including a pointer to an unsized cell, is returned unchanged.
    #[inline]
    pub fn unsized_target(self) -> Self {
        if self.ty.kind != Kind::Pointer {
            return self;
        }
        // Duplicating the place is sound: only one copy is kept, and `follow` writes nothing.
        match (Place { life: PhantomData, ..self }).follow() {
            Some(target) if !target.ty.is_sized() && target.ty.kind != Kind::Cell => target,
            _ => self,
        }
    }
}
