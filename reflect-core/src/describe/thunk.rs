//! Building blocks for method tables and thunks. A *thunk* is a generated function that unpacks
//! type-erased arguments, calls a method or a function pointer, and writes the result.

use core::marker::PhantomData;

use crate::ptr::MAX_PARAMS;
use crate::reflect::Reflect;
use crate::table::{Erased, Method, Param, Passing, Receiver, Signature, Thunk, Type, flags};

/// A type with a method table.
///
/// # Safety
/// The thunks take a `Self` as receiver, and the table is sorted by name.
pub unsafe trait __Methods {
    /// The table.
    const METHODS: &'static [Method];
}

/// Returns `T`'s methods. A table stores this function and not the slice, because a signature may
/// refer back to the table.
pub(super) fn methods<T: __Methods + ?Sized>() -> &'static [Method] {
    T::METHODS
}

/// Makes a parameter's entry in a signature.
///
/// # Safety
/// The thunk must take this parameter as the arguments describe.
pub const unsafe fn __param(
    name: &'static str,
    passing: Passing,
    is_optional: bool,
    ty: &'static Type,
    owned: Option<&'static Type>,
) -> Param {
    Param { name, passing, is_optional, ty, owned }
}

/// Makes a signature.
///
/// # Safety
/// The thunk must take these parameters and write this result. A variadic parameter must be a
/// `&[T]`. `borrows_nothing` may return true only if the result borrows from neither the receiver
/// nor an argument.
pub const unsafe fn __signature(
    params: &'static [Param],
    result: &'static Type,
    borrows_nothing: fn() -> bool,
    variadic: bool,
) -> Signature {
    assert!(params.len() <= MAX_PARAMS);
    Signature { params, result, borrows_nothing, variadic }
}

/// Makes a method's entry in a method table.
///
/// # Safety
/// The parts satisfy T7.
pub const unsafe fn __method(
    name: &'static str,
    doc: &'static str,
    receiver: Receiver,
    signature: Signature,
    thunk: Thunk,
) -> Method {
    let mut params = signature.params;
    while let [param, rest @ ..] = params {
        if param.ty.has(flags::FALLBACK_LEAF) && !param.ty.is_sized() {
            return __left_out(
                name,
                "it borrows an unsized type that does not reflect; mark a trait `#[interface]`",
            );
        }
        params = rest;
    }
    Method { name, doc, receiver, signature, thunk }
}

/// Makes the entry of a function that reflection cannot call, with the reason.
pub const fn __left_out(name: &'static str, reason: &'static str) -> Method {
    let signature =
        Signature { params: &[], result: <()>::TYPE, borrows_nothing: || true, variadic: false };
    Method { name, doc: reason, receiver: Receiver::LeftOut, signature, thunk: |_, _, _| {} }
}

/// Whether an optional argument is `Some`.
///
/// # Safety
/// There is an argument at `index`.
#[inline]
pub unsafe fn __is_given(args: *const Erased, index: usize) -> bool {
    // SAFETY: the caller's promise.
    !unsafe { *args.add(index) }.ptr.addr.is_null()
}

/// Borrows an argument. The borrow lasts no longer than `scope`, a local of the thunk, so the
/// compiler rejects any method that could keep it.
///
/// # Safety
/// The argument at `index` is a `T` that may be read, and `restore` is the probe's answer for `T`.
#[inline]
pub unsafe fn __lend<T: ?Sized>(
    _: __Exactly<T>,
    _scope: &(),
    args: *const Erased,
    index: usize,
    restore: unsafe fn(Erased) -> *mut T,
) -> &T {
    // SAFETY: the caller's promise.
    unsafe { &*restore(*args.add(index)) }
}

/// Like [`__lend`], mutably.
///
/// # Safety
/// As for [`__lend`], and nothing else reaches the argument.
#[inline]
#[expect(clippy::mut_from_ref, reason = "the scope only lends its lifetime")]
pub unsafe fn __lend_mut<T: ?Sized>(
    _: __Exactly<T>,
    _scope: &(),
    args: *const Erased,
    index: usize,
    restore: unsafe fn(Erased) -> *mut T,
) -> &mut T {
    // SAFETY: the caller's promise.
    unsafe { &mut *restore(*args.add(index)) }
}

/// See `Reflect::__restore`.
pub type Restore<T> = unsafe fn(Erased) -> *mut T;

/// A type whose pointer can be rebuilt without `Reflect`: a sized type or a slice.
pub trait Target {
    /// Rebuilds the typed pointer.
    fn restore(erased: Erased) -> *mut Self;
}

impl<T> Target for T {
    fn restore(erased: Erased) -> *mut T {
        erased.ptr.addr.cast()
    }
}

impl<T> Target for [T] {
    fn restore(erased: Erased) -> *mut [T] {
        core::ptr::slice_from_raw_parts_mut(erased.ptr.addr.cast(), erased.ptr.len)
    }
}

/// Picks the function that rebuilds an argument's pointer, from the `RESTORE` and
/// `RESTORE_DESCRIBED` probes. A type with neither is an unsized leaf, and `__method` makes a
/// method that borrows one uncallable.
#[inline]
pub fn __restorer<T: ?Sized>(own: Option<Restore<T>>, described: Option<Restore<T>>) -> Restore<T> {
    own.or(described).expect("a method that borrows such a type is left out")
}

/// Moves an argument out.
///
/// # Safety
/// The argument at `index` must be a `T` that is `Copy`, or that the caller no longer uses.
#[inline]
pub unsafe fn __take<T>(_: __Exactly<T>, args: *const Erased, index: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { (*args.add(index)).ptr.addr.cast::<T>().read() }
}

/// Compiles only if the traits in a result's table also hold for the result's actual lifetimes.
/// This check is needed because the compiler may infer `'static` for an elided lifetime in the
/// table.
#[inline]
pub fn __check_result<R>(_: __Exactly<R>, _: [Option<fn(&R)>; 3]) {}

/// Runs `call` and writes its result.
///
/// The borrow checker ignores code after a call whose result is uninhabited, such as `Infallible`.
/// This function returns an inhabited type for every `R`, so the checks after it always apply.
///
/// # Safety
/// `out` must be valid for writing an `R`.
#[inline]
pub unsafe fn __give<R>(out: *mut u8, call: impl FnOnce() -> R) -> __Exactly<R> {
    let result = call();
    // SAFETY: the caller's promise.
    unsafe { (out as *mut R).write(result) };
    __Exactly::TYPE
}

/// A zero-sized witness of the type `T`. It is invariant, so it also fixes `T`'s lifetimes.
pub struct __Exactly<T: ?Sized>(PhantomData<*mut T>);

impl<T: ?Sized> __Exactly<T> {
    /// The witness.
    pub const TYPE: Self = __Exactly(PhantomData);
}

impl<T: ?Sized> Copy for __Exactly<T> {}

impl<T: ?Sized> Clone for __Exactly<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Forces every lifetime in `T` to last until this call.
#[inline]
pub fn __outlived<T: ?Sized>(_: __Exactly<T>) {}

/// Compiles only if a result has its declared type. `Written` is `fn(&()) -> __Exactly<R>`, where
/// the parameter's lifetime stands for each elided lifetime in `R`.
#[inline]
pub fn __as_written<'r, Written: FnOnce(&'r ()) -> __Exactly<R>, R>(_: __Exactly<R>) {}

/// Whether a result's declared type has no elided lifetime. An elided lifetime binds to the
/// parameter of `Written`, which then differs from the function type whose result is a fixed `R`.
#[inline]
pub fn __borrows_nothing<'r, Written: FnOnce(&'r ()) -> __Exactly<R>, R>() -> bool {
    typeid::of::<Written>() == typeid::of::<fn(&()) -> __Exactly<R>>()
}
