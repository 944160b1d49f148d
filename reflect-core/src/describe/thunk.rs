//! What the thunks of methods and function pointers are made of.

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

/// A type links to its methods through this, since a signature may mention the type.
pub(super) fn methods<T: __Methods + ?Sized>() -> &'static [Method] {
    T::METHODS
}

/// A parameter's row.
///
/// # Safety
/// The thunk takes this parameter in this way.
pub const unsafe fn __param(
    name: &'static str,
    passing: Passing,
    is_optional: bool,
    ty: &'static Type,
    owned: Option<&'static Type>,
) -> Param {
    Param { name, passing, is_optional, ty, owned }
}

/// A signature.
///
/// # Safety
/// The thunk takes these parameters, and writes this result. A variadic one is a `&[T]`.
/// `borrows_nothing` is true only if the result borrows from neither the receiver nor an argument.
pub const unsafe fn __signature(
    params: &'static [Param],
    result: &'static Type,
    borrows_nothing: fn() -> bool,
    variadic: bool,
) -> Signature {
    assert!(params.len() <= MAX_PARAMS);
    Signature { params, result, borrows_nothing, variadic }
}

/// A method's row.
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

/// The row of a function that cannot be called, for this reason.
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

/// A borrow of an argument. It lasts no longer than `scope`, a local of the thunk, so the compiler
/// refuses any method that could keep it.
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

/// A type that can have a table without reflecting: a sized type or a slice.
pub trait Target {
    /// The pointer to such a value.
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

/// The first of the probes' answers. A type that has neither is an unsized leaf, so `__method` leaves the
/// method out.
#[inline]
pub fn __restorer<T: ?Sized>(own: Option<Restore<T>>, described: Option<Restore<T>>) -> Restore<T> {
    own.or(described).expect("a method that borrows such a type is left out")
}

/// Moves an argument out.
///
/// # Safety
/// The argument at `index` is a `T` that is given up or is `Copy`.
#[inline]
pub unsafe fn __take<T>(_: __Exactly<T>, args: *const Erased, index: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { (*args.add(index)).ptr.addr.cast::<T>().read() }
}

/// Compiles only if the traits that a result's table recorded hold for its true lifetimes. In the
/// table, an elided lifetime is free to become `'static`.
#[inline]
pub fn __check_result<R>(_: __Exactly<R>, _: [Option<fn(&R)>; 3]) {}

/// Runs `call` and writes its result.
///
/// The borrow checker ignores code after a call whose result is uninhabited, such as `Infallible`.
/// This function returns an inhabited type for every `R`, so the checks that follow it always count.
///
/// # Safety
/// `out` is room for an `R`.
#[inline]
pub unsafe fn __give<R>(out: *mut u8, call: impl FnOnce() -> R) -> __Exactly<R> {
    let result = call();
    // SAFETY: the caller's promise.
    unsafe { (out as *mut R).write(result) };
    __Exactly::TYPE
}

/// Stands for exactly `T`, lifetimes included.
pub struct __Exactly<T: ?Sized>(PhantomData<*mut T>);

impl<T: ?Sized> __Exactly<T> {
    /// The one value.
    pub const TYPE: Self = __Exactly(PhantomData);
}

impl<T: ?Sized> Copy for __Exactly<T> {}

impl<T: ?Sized> Clone for __Exactly<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Makes every lifetime in `T` last until here.
#[inline]
pub fn __outlived<T: ?Sized>(_: __Exactly<T>) {}

/// Compiles only if a result has the type that was written. `Written` is `fn(&()) -> __Exactly<R>`,
/// where the parameter's lifetime stands for each one that `R` leaves out.
#[inline]
pub fn __as_written<'r, Written: FnOnce(&'r ()) -> __Exactly<R>, R>(_: __Exactly<R>) {}

/// Whether a result's type leaves out no lifetime. One that does is bound to the parameter, which
/// makes another function type than where the result is fixed.
#[inline]
pub fn __borrows_nothing<'r, Written: FnOnce(&'r ()) -> __Exactly<R>, R>() -> bool {
    typeid::of::<Written>() == typeid::of::<fn(&()) -> __Exactly<R>>()
}
