//! A typed address with its marks, and the steps through pointers, options and cells.

use core::any::TypeId;
use core::marker::PhantomData;
use core::ptr::NonNull;

use crate::error::{Cause, Error, Op};
use crate::types::table::{Addr, Follow, PointerTable, Shape, traits};
use crate::{Field, Kind, PointerKind, Type};

/// An address, with the length of a slice or a string.
#[derive(Clone, Copy)]
pub struct Ptr {
    pub(crate) addr: Addr,
    pub(crate) len: usize,
}

impl Ptr {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn thin(addr: Addr) -> Ptr {
        Ptr { addr, len: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn of_slice<T>(slice: NonNull<[T]>) -> Ptr {
        Ptr { addr: slice.cast(), len: slice.len() }
    }
}

/// An address with the table of what lies there.
#[derive(Clone, Copy)]
pub struct Erased {
    pub(crate) ptr: Ptr,
    pub(crate) ty: &'static Type,
}

/// What a handle has passed on its way. A step may add marks, and keeps those of its parent.
pub(crate) mod marks {
    use crate::types::names::Row;

    /// Reached through a shared reference.
    pub const SHARED: u8 = 1;
    /// A key, or pinned: not even a cell under it may be changed.
    pub const FROZEN: u8 = 1 << 1;
    pub const UNEXPORTED: u8 = Row::UNEXPORTED;
    /// The type may have lifetimes other than `'static`.
    pub const BORROWED: u8 = 1 << 3;
    pub const REDACTED: u8 = Row::REDACTED;
    /// In a packed struct. It ends at an aligned copy.
    pub const UNALIGNED: u8 = 1 << 5;
    /// Unaligned, but `Copy`.
    pub const COPYABLE: u8 = 1 << 6;

    /// Reached through a `dyn` whose concrete type is not `pub`.
    pub const PRIVATE_TYPE: u8 = 1 << 7;

    pub const READ_ONLY: u8 = SHARED | FROZEN;
    /// What can be read, and nothing else.
    pub const PRIVATE: u8 = UNEXPORTED | PRIVATE_TYPE;
    pub const UNSETTABLE: u8 = READ_ONLY | PRIVATE;
    /// A value of a private type is still borrowed mutably, for its `&mut self` methods.
    pub const NOT_EXCLUSIVE: u8 = READ_ONLY | UNEXPORTED;
}

/// The marks, and what errors name: the first unexported field or private type, or else the last
/// field.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    owner: Option<&'static Type>,
    /// The marks, and above them the field's index; in an enum, among the fields of all variants.
    word: usize,
}

impl Mark {
    pub const NONE: Mark = Mark::root(0);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn root(bits: u8) -> Mark {
        Mark { owner: None, word: bits as usize }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn bits(self) -> u8 {
        self.word as u8
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn has(self, bits: u8) -> bool {
        self.word & bits as usize != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn with(self, bits: u8) -> Mark {
        Mark { owner: self.owner, word: self.word | bits as usize }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn without(self, bits: u8) -> Mark {
        Mark { owner: self.owner, word: self.word & !(bits as usize) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn entering(self, owner: &'static Type, index: usize, bits: u8) -> Mark {
        self.then(Mark { owner: Some(owner), word: index << 8 | bits as usize })
    }

    /// The marks of both, with the field that errors should name.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn then(self, later: Mark) -> Mark {
        if self.has(marks::PRIVATE) { self.with(later.bits()) } else { later.with(self.bits()) }
    }

    /// Adds the mark for a value of type `ty` that no caller has named.
    #[inline]
    pub fn unnamed(self, ty: &'static Type) -> Mark {
        match ty.private_part() {
            Some(private) => self.entering(private, Mark::NO_FIELD, marks::PRIVATE_TYPE),
            None => self,
        }
    }

    const NO_FIELD: usize = usize::MAX >> 8;

    /// The private type that stands in the way, unless an unexported field came first.
    pub fn private_type(self) -> Option<&'static Type> {
        self.owner.filter(|_| self.has(marks::PRIVATE_TYPE) && self.word >> 8 == Mark::NO_FIELD)
    }

    pub fn field(self) -> Option<Field> {
        let owner = self.owner?;
        let fields = match owner.shape {
            Shape::Record(record) => record.fields,
            Shape::Enum(table) => table.fields,
            _ => return None,
        };
        Some(Field { owner, raw: fields.get(self.word >> 8)? })
    }
}

/// What both handles are made of. Only this module's parent can make one, and it upholds:
///
/// - P1: for `'a`, `ptr` is the address of a valid value of `ty`, aligned unless `UNALIGNED`.
/// - P2: without a `NOT_EXCLUSIVE` mark, `ptr` may be written, and one `ValueMut` alone reaches it.
/// - P3: without `BORROWED`, every lifetime in the value's type is `'static`.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(super) ptr: Ptr,
    pub(super) ty: &'static Type,
    pub(super) mark: Mark,
    pub(super) life: PhantomData<&'a ()>,
}

/// Tells values apart: a struct and its first field share an address, but not a type.
pub(crate) type Identity = (usize, usize, TypeId);

impl<'a> Place<'a> {
    /// # Safety
    /// The parts satisfy P1 to P3.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const unsafe fn new(ptr: Ptr, ty: &'static Type, mark: Mark) -> Place<'a> {
        Place { ptr, ty, mark, life: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark(&self) -> Mark {
        self.mark
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with(self, bits: u8) -> Place<'a> {
        Place { mark: self.mark.with(bits), ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn erased(&self) -> Erased {
        Erased { ptr: self.ptr, ty: self.ty }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn address(&self) -> *const () {
        self.ptr.addr.as_ptr().cast()
    }

    pub fn identity(&self) -> Identity {
        (self.address().addr(), self.ptr.len, self.ty.id())
    }

    #[inline]
    pub fn is(&self, other: &Place<'_>) -> bool {
        self.ptr.addr == other.ptr.addr && self.ptr.len == other.ptr.len && self.ty == other.ty
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_exclusive(&self) -> bool {
        !self.mark.has(marks::NOT_EXCLUSIVE)
    }

    /// The place for a caller that names its type, or uses what its type lists. That lifts the mark
    /// of a private type from a value of that type, and not from its fields.
    #[inline]
    pub fn as_named(self) -> Place<'a> {
        match self.mark.private_type() {
            Some(private) if self.ty.private_part() == Some(private) => {
                Place { mark: self.mark.without(marks::PRIVATE_TYPE), ..self }
            }
            _ => self,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_unaligned(&self) -> bool {
        self.mark.has(marks::UNALIGNED) && self.ty.align() > 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn error(&self, op: Op, cause: Cause) -> Error {
        core::hint::cold_path();
        Error::new(op, self.ty, cause).marked(self.mark)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn wrong_kind(&self, op: Op, wanted: &'static &'static str) -> Error {
        self.error(op, Cause::Kind(wanted))
    }

    /// Refuses a place that has any of these marks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn deny(&self, op: Op, bits: u8) -> Result<(), Error> {
        match self.mark.bits() & bits {
            0 => Ok(()),
            denied => Err(self.error(op, Cause::Denied(denied))),
        }
    }

    /// The address, fit to make a reference from. Every function of a table gets its address here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn aligned(&self, op: Op) -> Result<Addr, Error> {
        if self.is_unaligned() {
            return Err(self.error(op, Cause::Denied(marks::UNALIGNED)));
        }
        Ok(self.ptr.addr)
    }

    /// # Safety
    /// For `'a`, a valid `ty` lies at `addr`, reached from this place with the access that its
    /// marks and `bits` allow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn child(&self, addr: Addr, ty: &'static Type, bits: u8) -> Place<'a> {
        Place { ptr: Ptr::thin(addr), ty, mark: self.mark.with(bits), life: PhantomData }
    }

    /// Moves this place's own pointer to `inner`, which came from a shared reference and so could
    /// never be written through.
    ///
    /// # Safety
    /// `inner` points into this value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn rebase(&self, inner: *const u8) -> Addr {
        // SAFETY: the distance stays within the value.
        unsafe { self.ptr.addr.add(inner.addr() - self.ptr.addr.addr().get()) }
    }

    /// Takes a rare step in a call of its own. The place goes in and out in pieces: passed whole, it
    /// would live in memory on the common path too, and stall the loads that follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn out_of_line(
        self,
        step: impl FnOnce(Place<'a>) -> Result<Place<'a>, Error>,
    ) -> Result<Place<'a>, Error> {
        type Pieces = (usize, Option<&'static Type>, &'static Type, usize, Addr);

        #[cold]
        #[inline(never)]
        fn call<'a>(
            pieces: Pieces,
            step: impl FnOnce(Place<'a>) -> Result<Place<'a>, Error>,
        ) -> Result<Pieces, Error> {
            step(join(pieces)).map(split)
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn split(place: Place<'_>) -> Pieces {
            (place.mark.word, place.mark.owner, place.ty, place.ptr.len, place.ptr.addr)
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn join<'a>((word, owner, ty, len, addr): Pieces) -> Place<'a> {
            Place { ptr: Ptr { addr, len }, ty, mark: Mark { owner, word }, life: PhantomData }
        }
        match call(split(self), step) {
            Ok(pieces) => Ok(join(pieces)),
            Err(error) => Err(error),
        }
    }

    /// The target of a pointer, the payload of an option, or the content of a cell that is not
    /// shared. `None` is Go's nil.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn target(&self, op: Op) -> Result<Option<Place<'a>>, Error> {
        match &self.ty.shape {
            Shape::Pointer(pointer) => {
                let target = self.follow(op, pointer)?;
                let may_loop = self.ty.kind == Kind::Interface && self.ty.has(traits::REFERENCE);
                if may_loop && self.leads_to_itself() {
                    return Err(self.error(op, Cause::Plain(&"it leads only to itself")));
                }
                Ok(Some(target))
            }
            Shape::Option(option) => {
                // SAFETY: T1 and P1: the function is for this type, and the value is live.
                let payload = unsafe { (option.locate)(self.aligned(op)?) };
                // SAFETY: T1: a payload that is not null is an `elem` inside the value.
                Ok((!payload.is_null())
                    .then(|| unsafe { self.child(self.rebase(payload), option.elem, 0) }))
            }
            Shape::Cell(cell) if self.is_exclusive() => {
                // SAFETY: T1 and P2: access is exclusive, so the cell needs no guard.
                let content = unsafe { (cell.get_mut)(self.aligned(op)?) };
                // SAFETY: T1: the content is an `elem`, as exclusive as the cell.
                Ok(content.map(|addr| unsafe { self.child(addr, cell.elem.get(), 0) }))
            }
            _ => Err(self.wrong_kind(op, &"a pointer, an option or an interface")),
        }
    }

    /// Whether pointers and options alone lead back here, as in `static A: &dyn Any = &A`. Such a
    /// ring needs a `&dyn`, and refusing to follow it ends every loop that looks for a pointee.
    #[cold]
    fn leads_to_itself(self) -> bool {
        const LONGEST_RING: usize = 256;
        let step = |place: &Place<'a>| match &place.ty.shape {
            Shape::Pointer(pointer) => place.follow(&"", pointer).ok(),
            Shape::Option(_) => place.target(&"").ok()?,
            _ => None,
        };
        let chain = core::iter::successors(Some(self.with(marks::SHARED)), step);
        chain.skip(1).take(LONGEST_RING).any(|place| place.is(&self))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow(&self, op: Op, pointer: &PointerTable) -> Result<Place<'a>, Error> {
        let addr = self.aligned(op)?;
        let mut mark = self.mark;
        if pointer.kind != PointerKind::Unique {
            mark = mark.with(marks::SHARED);
        }
        if pointer.pinned {
            mark = mark.with(marks::READ_ONLY);
        }
        let exclusive = !mark.has(marks::NOT_EXCLUSIVE);
        // SAFETY: T1 and P1 for each call. The target lives as long as the pointer is borrowed, and
        // is taken mutably only under P2. A `'static` pointer has a `'static` target (P3), and a
        // handle knows for itself whether its target is.
        unsafe {
            let Erased { ptr, ty } = match pointer.follow {
                Follow::Typed(follow) => {
                    let target = follow(addr, exclusive);
                    if self.ty.kind == Kind::Interface {
                        mark = mark.unnamed(target.ty);
                    }
                    target
                }
                Follow::Thin(follow) => {
                    Erased { ptr: Ptr::thin(follow(addr, exclusive)), ty: pointer.elem.get() }
                }
                Follow::Handle(follow) => {
                    let inner = follow(addr);
                    mark = mark.without(marks::BORROWED).then(inner.mark);
                    inner.erased()
                }
                Follow::Weak(_) => {
                    return Err(self.error(op, Cause::Plain(&"a `Weak` is entered with `borrow`")));
                }
            };
            Ok(Place::new(ptr, ty, mark))
        }
    }

    /// The `str` of a `&str`, the `[T]` of a `Box<[T]>`, and otherwise the place itself.
    #[inline]
    pub fn unsized_target(self) -> Place<'a> {
        match self.ty.kind {
            Kind::Pointer => match self.target(&"") {
                Ok(Some(target)) if !target.ty.is_sized() => target,
                _ => self,
            },
            _ => self,
        }
    }
}
