//! Checks arguments, and calls methods, function pointers and closures.
//!
//! A *thunk* is a generated function in a table. It takes type-erased arguments, restores their
//! types, calls the real function, and writes the result to a given address.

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

/// A function or a method that is ready to be called. The invariants are:
///
/// 1. `thunk` comes from the type's own table.
/// 2. If `receiver` is `Ref`, `Mut` or `Copied`, then `this` is an aligned, exported, `'static`
///    value that is valid for `'a`. For `Mut` it is also exclusive. For any other receiver, the
///    address in `this` is never passed to the thunk.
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

/// The argument for one parameter.
pub(crate) enum Argument<'a> {
    /// An argument for a `&T` or a `&mut T`, or for a scalar `T`, which is read in place.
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

    /// Checks that methods may be called on this value. They may be called on a value of a private
    /// type, but not on that value's fields.
    #[inline]
    pub fn check_receiver(&self, op: Op) -> Result<(), Error> {
        self.named_site().deny(op, marks::PRIVATE_TYPE)
    }

    /// Binds `method` to this value as its receiver. The `PRIVATE_TYPE` mark is kept, so that a
    /// result of a private type gets it too. Panics unless the method is from this place's table.
    #[inline]
    pub fn bind(self, op: Op, method: &'static Method) -> Result<Callee<'a, A>, Error> {
        assert!(self.ty.has_method(method) && method.has_receiver());
        let denied = if method.receiver == Receiver::Mut { marks::READ_ONLY } else { 0 };
        self.callee(op, &method.signature, method.thunk, method.receiver, denied)
    }
}

impl Builder {
    /// Prepares a call to an associated function, or to a method that takes `self` by value and
    /// gets its receiver in [`Callee::call`]. Panics if `row` is any other method, or is not from
    /// this builder's table.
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

    /// Returns the bound receiver if the method takes `self` by value, so that the caller can copy
    /// it.
    pub fn receiver_to_copy(&self) -> Option<Ref<'_>> {
        let Erased { ptr: Ptr { addr, len }, ty } = self.this;
        // Only `bind` gives a receiver an address, from a place that is valid for `'a`.
        let place = Place { addr, len, ty, mark: self.mark.with(marks::SHARED), life: PhantomData };
        (self.receiver == Receiver::Moved && !addr.is_null()).then_some(place)
    }

    /// Returns the builder for the argument at `index`. Permission to call a function includes
    /// permission to build its arguments.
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
                Cause::Other(
                    ErrorKind::Unsized,
                    "build a value of a concrete type, and pass a handle on it",
                ),
            )),
        }
    }

    /// A fast path that makes the call if every argument is a scalar that the thunk can read in
    /// place, and runs `otherwise` if not. The arguments last for `'a`, since the result may borrow
    /// from them.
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

    /// Runs the thunk. `bits` are the combined marks of the arguments.
    ///
    /// # Safety
    /// Each argument must have its parameter's type and access, and must be `'static` if the callee
    /// could keep it. The caller gives up every argument and receiver that is passed by value.
    #[inline]
    unsafe fn run(self, passed: &[MaybeUninit<Erased>], bits: u16) -> Owned<'a> {
        let (result, bits) = (self.signature.result, self.mark.bits() | bits & marks::REDACTED);
        let storage = Storage::new(&result.footprint);
        // SAFETY: the caller guarantees valid arguments. A result that may borrow is marked
        // `BORROWED`, and is valid for `'a` (T7).
        unsafe {
            let is_static = (self.signature.borrows_nothing)();
            (self.thunk)(self.this, passed.as_ptr().cast(), storage.addr());
            Owned::from_storage(
                storage,
                result,
                if is_static { bits } else { bits | marks::BORROWED },
            )
        }
    }

    /// Gets each argument from `offer`, and makes the call only if all of them fit their
    /// parameters. Panics if the method takes `self` by value and `receiver` is `None`.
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
        // SAFETY: each argument was checked. The thunk takes the by-value arguments before anything
        // can panic, so `_moved` frees only their storage.
        Ok(unsafe { self.run(&passed, bits) })
    }
}

impl<A> Place<'_, A> {
    /// Returns whether this is a scalar that a thunk can read in place as `param`.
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
    // Scalars, strings and std's lists of them have no lifetimes. A user's own list type may have a
    // lifetime that its elements do not show.
    let is_basic_list =
        ty.kind == Kind::Slice && ty.has(flags::COVARIANT) && ty.elem()?.kind.is_basic();
    let borrowed = if ty.kind.is_basic() || is_basic_list { 0 } else { marks::BORROWED };
    let read_only = if param.passing == Passing::Mut { marks::READ_ONLY } else { 0 };
    // A value of a private type may be passed as `dyn`, which reveals nothing new about the type.
    if as_dyn { place.named_site() } else { place.site() }
        .deny(CALL, marks::PRIVATE | borrowed | read_only)
}

/// The arguments that a call owns until the thunk has run.
struct Kept<'a> {
    /// This must never reallocate, because the thunk is given addresses inside it.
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

/// Arguments that the callee has taken. Dropping this frees their storage, but not their values.
struct Moved<'a>(Vec<Owned<'a>>);

impl Drop for Moved<'_> {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|moved| drop(moved.release()));
    }
}
