//! Calling a method or a function pointer, once every argument has been checked.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::storage::Storage;
use super::{Buffer, Builder, Mut, Owned, Place, Ref, Shared};
use crate::error::{Cause, Error, ErrorKind, Op, Site};
use crate::table::{
    Erased, Kind, Mark, Method, Param, Passing, Ptr, Receiver, Shape, Signature, Thunk, flags,
    marks,
};

/// The most parameters that a reflected method may have.
pub(crate) const MAX_PARAMS: usize = 16;

const CALL: Op = &"call";

/// Something that may be called. The invariants:
///
/// 1. The thunk is one of the table's own, and is not left out.
/// 2. With `Receiver::Ref`, `Mut` or `Copied`, `this` is an aligned, exported, `'static` value that is valid
///    for `'a`, and is exclusive with `Mut`. Otherwise its address is not used.
pub(crate) struct Callee<'a, A> {
    this: Erased,
    mark: Mark,
    receiver: Receiver,
    signature: &'static Signature,
    thunk: Thunk,
    life: PhantomData<Place<'a, A>>,
}

impl Copy for Callee<'_, Shared> {}

impl Clone for Callee<'_, Shared> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What is offered for one parameter.
pub(crate) enum Argument<'a> {
    /// For a `&T` or a `&mut T`, or for a scalar `T`, which is read where it lies.
    Borrowed(Mut<'a>),
    Moved(Owned<'a>),
    /// `None`, for an optional reference.
    Absent(Ref<'a>),
    /// The elements of a variadic slice.
    Packed(Buffer),
}

impl<'a, A> Place<'a, A> {
    #[inline]
    fn callee(
        self,
        op: Op,
        signature: &'static Signature,
        thunk: Thunk,
        receiver: Receiver,
        denied: u16,
    ) -> Result<Callee<'a, A>, Error> {
        self.site().deny(op, marks::BORROWED | marks::UNEXPORTED | denied)?;
        self.aligned(op)?;
        Ok(Callee {
            this: self.erased(),
            mark: self.mark,
            receiver,
            signature,
            thunk,
            life: PhantomData,
        })
    }

    pub fn function(self) -> Result<Callee<'a, A>, Error> {
        let Shape::Func(func) = self.ty.shape else {
            return Err(self.site().wrong_kind(CALL, "a function pointer or a closure"));
        };
        self.callee(CALL, (func.signature)(), func.thunk, Receiver::Ref, marks::PRIVATE_TYPE)
    }

    /// A private type's own methods may be called, and not those of its fields.
    #[inline]
    pub fn check_receiver(&self, op: Op) -> Result<(), Error> {
        self.named_site().deny(op, marks::PRIVATE_TYPE)
    }

    /// Panics unless the method is this very type's. A private type's mark stays, so that a result of
    /// a private type gets it too.
    #[inline]
    pub fn bind(self, op: Op, method: &'static Method) -> Result<Callee<'a, A>, Error> {
        assert!(self.ty.has_method(method) && method.has_receiver());
        let denied = if method.receiver == Receiver::Mut { marks::READ_ONLY } else { 0 };
        self.callee(op, &method.signature, method.thunk, method.receiver, denied)
    }
}

impl Builder {
    /// Panics unless the row is this very type's, and is an associated function or takes `self` by value.
    /// Such a method is given its receiver by [`Callee::call`].
    pub(crate) fn callee(self, row: &'static Method) -> Callee<'static, Shared> {
        let receiver =
            if row.receiver == Receiver::Copied { Receiver::Moved } else { row.receiver };
        assert!(self.ty.has_method(row) && matches!(receiver, Receiver::None | Receiver::Moved));
        let this = Erased { ptr: Ptr::thin(core::ptr::null_mut()), ty: self.ty };
        let (signature, thunk) = (&row.signature, row.thunk);
        Callee { this, mark: self.site().mark, receiver, signature, thunk, life: PhantomData }
    }
}

impl<'a, A> Callee<'a, A> {
    #[inline]
    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    #[inline]
    pub fn site(&self) -> Site {
        Site { ty: self.this.ty, mark: self.mark }
    }

    /// The value that a method was found on, if the method takes it by value and so needs a copy.
    pub fn receiver_to_copy(&self) -> Option<Ref<'_>> {
        let Erased { ptr: Ptr { addr, len }, ty } = self.this;
        // Only `bind` gives a receiver an address, from a place that is valid for `'a`.
        let place = Place { addr, len, ty, mark: self.mark.with(marks::SHARED), life: PhantomData };
        (self.receiver == Receiver::Moved && !addr.is_null()).then_some(place)
    }

    /// The builder for the argument at `index`. Whoever may call may make the arguments.
    pub fn parameter(&self, index: usize) -> Result<Builder, Error> {
        let (op, site, ty) = (&"parameter", self.site(), self.signature.argument_type(index));
        let ty =
            ty.ok_or(site.error(op, Cause::Range { index, len: self.signature.params.len() }))?;
        match ty.kind {
            _ if ty.is_sized() => Ok(Builder::new(ty, Mark::NONE)),
            Kind::String => Ok(Builder::of::<alloc::string::String>()),
            #[cfg(feature = "std")]
            _ if ty.is::<std::path::Path>() => {
                Ok(Builder::of::<alloc::boxed::Box<std::path::Path>>())
            }
            _ => Err(ty.error(
                op,
                Cause::Other(ErrorKind::Unsized, "build a value of a concrete type, and lend that"),
            )),
        }
    }

    /// Makes the call if each argument is a scalar that the thunk can read where it lies. The result
    /// may borrow from the arguments, so they last for `'a`.
    #[inline]
    pub fn call_with_scalars(
        self,
        arguments: impl ExactSizeIterator<Item = Ref<'a>>,
        otherwise: impl FnOnce(Self) -> Result<Owned<'a>, Error>,
    ) -> Result<Owned<'a>, Error> {
        let (params, mut bits, mut count) = (self.signature.params, 0, 0);
        let mut passed = [const { MaybeUninit::<Erased>::uninit() }; MAX_PARAMS];
        if arguments.len() != params.len() || self.receiver == Receiver::Moved {
            return otherwise(self);
        }
        for (argument, param) in
            arguments.zip(params).take_while(|(argument, param)| argument.is_scalar_for(param))
        {
            passed[count].write(Erased { ptr: Ptr::thin(argument.addr), ty: param.ty });
            (bits, count) = (bits | argument.mark.bits(), count + 1);
        }
        // SAFETY: each parameter has an aligned scalar of its type, which is valid for `'a`.
        if count == params.len() { Ok(unsafe { self.run(&passed, bits) }) } else { otherwise(self) }
    }

    /// # Safety
    /// Each argument has its parameter's type and access, and is `'static` wherever the callee could
    /// keep it. Those that are passed by value are given up, and so is a receiver that is moved.
    #[inline]
    unsafe fn run(self, passed: &[MaybeUninit<Erased>], bits: u16) -> Owned<'a> {
        let (result, bits) = (self.signature.result, self.mark.bits() | bits & marks::REDACTED);
        let room = Storage::new(&result.footprint);
        // SAFETY: the caller's promise. A result that borrows is marked so, and lives for `'a` (T7).
        unsafe {
            let is_static = (self.signature.borrows_nothing)();
            (self.thunk)(self.this, passed.as_ptr().cast(), room.addr());
            Owned::in_room(room, result, if is_static { bits } else { bits | marks::BORROWED })
        }
    }

    /// Asks `offer` for each parameter in turn, and runs nothing unless all fit. It panics without a
    /// `receiver` if the method moves one.
    pub fn call(
        mut self,
        receiver: Option<Owned<'a>>,
        offer: &mut dyn FnMut(&'static Param) -> Result<Argument<'a>, Error>,
    ) -> Result<Owned<'a>, Error> {
        let Signature { params, variadic, .. } = *self.signature;
        let mut passed = [const { MaybeUninit::<Erased>::uninit() }; MAX_PARAMS];
        let (mut kept, mut bits) = (None, 0);
        if self.receiver == Receiver::Moved {
            let receiver = receiver.expect("the method takes `self` by value");
            receiver.check_fits(CALL, self.this.ty, Mark::NONE)?;
            let receiver = kept.insert(Kept::new(params.len())).moved.push_mut(receiver);
            (self.this, bits) = (receiver.erased().0, receiver.bits());
        }
        for (index, param) in params.iter().enumerate() {
            let checked = match offer(param)? {
                Argument::Borrowed(place) => {
                    check_borrow(&place, param).map(|()| (place.erased(), place.mark.bits()))
                }
                Argument::Absent(none) if param.is_optional => {
                    let null = Erased { ptr: Ptr::thin(core::ptr::null_mut()), ty: param.ty };
                    none.site().deny(CALL, marks::PRIVATE).map(|()| (null, none.mark.bits()))
                }
                other => {
                    let may_pack = variadic && index + 1 == params.len();
                    kept.get_or_insert_with(|| Kept::new(params.len())).keep(other, param, may_pack)
                }
            };
            let (erased, marks) = checked.map_err(|error| error.passing(param))?;
            passed[index].write(erased);
            bits |= marks;
        }
        let _moved = kept.as_mut().map(|kept| Moved(core::mem::take(&mut kept.moved)));
        // SAFETY: each argument was checked. The thunk takes the moved ones before anything can panic,
        // so only their memory is freed here.
        Ok(unsafe { self.run(&passed, bits) })
    }
}

impl<A> Place<'_, A> {
    /// Whether this is a scalar that a thunk can read where it lies.
    #[inline]
    pub fn is_scalar_for(&self, param: &Param) -> bool {
        self.ty.kind.is_scalar()
            && param.passing != Passing::Mut
            && !self.has(marks::PRIVATE | marks::UNALIGNED)
            && self.ty == param.ty
    }
}

fn check_borrow(place: &Mut<'_>, param: &Param) -> Result<(), Error> {
    let (ty, wanted) = (place.ty, param.ty);
    let as_dyn = matches!(wanted.shape, Shape::Interface(_)) && ty.itab(wanted).is_some();
    if place.is_scalar_for(param) {
        return Ok(());
    } else if !(ty == wanted || as_dyn) || param.passing == Passing::Value {
        return Err(wanted.error(CALL, Cause::Given(ty)));
    } else if param.passing == Passing::Mut && ty.kind == Kind::Opaque && !ty.is_sized() {
        return Err(wanted.error(CALL, Cause::Other(ErrorKind::NotSettable, "it can only be read")));
    }
    place.aligned(CALL)?;
    // These have no lifetime. A list of the user's own may have one beside its elements.
    let is_basic_list =
        ty.kind == Kind::Slice && ty.has(flags::COVARIANT) && ty.elem()?.kind.is_basic();
    let borrowed = if ty.kind.is_basic() || is_basic_list { 0 } else { marks::BORROWED };
    let read_only = if param.passing == Passing::Mut { marks::READ_ONLY } else { 0 };
    // A `dyn` parameter learns no more of a private type than the caller knew.
    if as_dyn { place.named_site() } else { place.site() }
        .deny(CALL, marks::PRIVATE | borrowed | read_only)
}

/// What a call owns until the thunk has run.
struct Kept<'a> {
    /// Never grown, since the thunk is given addresses inside it.
    moved: Vec<Owned<'a>>,
    packed: Option<Buffer>,
}

impl<'a> Kept<'a> {
    fn new(num_params: usize) -> Self {
        Kept { moved: Vec::with_capacity(num_params + 1), packed: None }
    }

    fn keep(
        &mut self,
        argument: Argument<'a>,
        param: &Param,
        may_pack: bool,
    ) -> Result<(Erased, u16), Error> {
        match argument {
            Argument::Moved(owned) if param.passing == Passing::Value => {
                owned.check_fits(CALL, param.ty, Mark::NONE)?;
                let owned = self.moved.push_mut(owned);
                Ok((owned.erased().0, owned.bits()))
            }
            Argument::Packed(buffer) if may_pack && param.ty.elem()? == buffer.elem => {
                let buffer = self.packed.insert(buffer);
                Ok((Erased { ptr: buffer.run(), ty: param.ty }, buffer.bits))
            }
            _ => {
                let why = "the result could borrow from an owned argument and outlive it; pass its `value()`";
                Err(param.ty.error(CALL, Cause::Other(ErrorKind::WrongPassing, why)))
            }
        }
    }
}

/// Arguments whose content now belongs to the callee.
struct Moved<'a>(Vec<Owned<'a>>);

impl Drop for Moved<'_> {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|moved| drop(moved.release()));
    }
}
