//! Function pointers and closures.
//!
//! `fn(&T)` is a different type from every `fn(A)`, so each combination of borrowed and owned
//! parameters needs its own impl. A function pointer that no impl covers is an opaque leaf.

#![allow(coherence_leak_check, reason = "`fn(&T)` and `fn(T)` do not overlap")]

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::Deref;
use core::ptr::{from_mut, from_ref};

use super::{debug_traits, reflect};
use crate::__private::{__Exactly, __give, __lend, __lend_mut, __param, __signature, __take};
use crate::describe::shims::clone;
use crate::reflect::Reflect;
use crate::table::{
    Addr, Body, Erased, FuncTable, Kind, Passing, Seal, Shape, Signature, Traits, Type, flags,
};

/// Implemented by a function pointer type, to describe its signature and to call any `F` that has
/// the same signature.
trait Calls<F: ?Sized> {
    const SIGNATURE: &'static Signature;

    /// # Safety
    /// As for a thunk (T7).
    unsafe fn invoke(function: &F, args: *const Erased, out: Addr);
}

/// A `dyn Fn` type with the same signature as `Pointer`.
trait Closure {
    type Pointer: Calls<Self>;

    /// Wraps a type-erased body in a closure of this type.
    ///
    /// # Safety
    /// `body` must take arguments of this signature and write its result. The closure may be used
    /// as `'static` only if `Self` is.
    unsafe fn make(body: Body) -> Box<Self>;
}

/// The table of a `Box`, an `Rc` or an `Arc` of a closure.
const fn closure<
    P: Deref<Target = F> + From<Box<F>>,
    F: Closure + ?Sized,
    const CROSSES_THREADS: bool,
>(
    seal: Seal,
    traits: &'static Traits,
) -> Type {
    let table = const {
        // SAFETY: each function receives a live `P`, except that `make` receives memory for one (T1).
        &unsafe {
            FuncTable {
                signature: || F::Pointer::SIGNATURE,
                thunk: |callee, args, out| {
                    F::Pointer::invoke(&*callee.ptr.addr.cast::<P>(), args, out)
                },
                address: |pointer| {
                    // All boxes of zero-sized closures hold the same address, and would compare
                    // equal. So use the address of the box itself for them.
                    let held = ManuallyDrop::new(pointer.cast::<P>().read_unaligned());
                    if size_of_val::<F>(&held) == 0 {
                        pointer as *const ()
                    } else {
                        from_ref::<F>(&held).cast()
                    }
                },
                make: Some(|body, out| out.cast::<P>().write(F::make(body).into())),
                crosses_threads: CROSSES_THREADS,
            }
        }
    };
    Type::of::<P>(seal, Kind::Func, Shape::Func(table)).with(flags::CLOSURE).with_all(traits)
}

const BOXED: Traits = Traits { debug: Some(|_, f| f.write_str("<closure>")), ..Traits::NONE };

const fn counted<P: Clone>() -> &'static Traits {
    const { &Traits { clone: Some(clone::<P>()), ..BOXED } }
}

macro_rules! argument {
    (Value $ty:ident, $scope:ident, $args:ident, $index:expr) => {
        __take::<$ty>(__Exactly::TYPE, $args, $index)
    };
    (Ref $ty:ident, $scope:ident, $args:ident, $index:expr) => {
        __lend(__Exactly::TYPE, &$scope, $args, $index, $ty::__restore)
    };
    (Mut $ty:ident, $scope:ident, $args:ident, $index:expr) => {
        __lend_mut(__Exactly::TYPE, &$scope, $args, $index, $ty::__restore)
    };
    (@address Value $name:ident) => {
        from_ref(&$name).cast_mut()
    };
    (@address Ref $name:ident) => {
        from_ref($name).cast_mut()
    };
    (@address Mut $name:ident) => {
        from_mut($name)
    };
}

macro_rules! function {
    ([$($generics:tt)*] ($($written:tt)*) -> $result:ty, borrows_nothing: $borrows_nothing:literal, $($passing:ident $ty:ident $index:literal)*) => {
        impl<$($generics)*, Callable: Fn($($written)*) -> $result + ?Sized> Calls<Callable> for fn($($written)*) -> $result {
            // SAFETY: `invoke` takes these parameters, and writes this result.
            const SIGNATURE: &'static Signature = &unsafe {
                __signature(const { &[$(__param("", Passing::$passing, false, $ty::TYPE, None)),*] }, <$result>::TYPE, || $borrows_nothing, false)
            };

            unsafe fn invoke(function: &Callable, _args: *const Erased, out: Addr) {
                let _scope = ();
                // SAFETY: the caller's promise.
                unsafe { __give(out, || function($(argument!($passing $ty, _scope, _args, $index)),*)) };
            }
        }

        reflect!([$($generics)*] fn($($written)*) -> $result => Type::of::<Self>(Seal::new(), Kind::Func, Shape::Func(&FuncTable {
            signature: || <Self as Calls<Self>>::SIGNATURE,
            thunk: |callee, args, out| Self::invoke(&*callee.ptr.addr.cast::<Self>(), args, out),
            address: |function| function.cast::<Self>().read_unaligned() as *const (),
            make: None,
            crosses_threads: true,
        }))
        .with_all(debug_traits!()));
    };
}

macro_rules! closures {
    ($generics:tt $written:tt $chosen:tt) => {
        closures!($generics $written $chosen [] false: Box &BOXED, Rc counted::<Self>(), #[cfg(target_has_atomic = "ptr")] Arc counted::<Self>());
        closures!($generics $written $chosen [+ Send] true: Box &BOXED);
        closures!($generics $written $chosen [+ Send + Sync] true: Box &BOXED, #[cfg(target_has_atomic = "ptr")] Arc counted::<Self>());
    };
    ($generics:tt $written:tt $chosen:tt $markers:tt $crosses:literal: $($(#[$cfg:meta])* $pointer:ident $traits:expr),*) => {
        closures!(@closure $generics $written $chosen $markers);
        $($(#[$cfg])* closures!(@pointer $generics $written $markers $crosses $pointer $traits);)*
    };
    (@closure [$($generics:tt)*] [$($written:tt)*] [$($passing:ident $ty:ident $index:literal)*] [$($markers:tt)*]) => {
        impl<$($generics)*> Closure for dyn Fn($($written)*) -> R $($markers)* + '_ {
            type Pointer = fn($($written)*) -> R;

            #[allow(non_snake_case, reason = "each argument is named after its type")]
            unsafe fn make(body: Body) -> Box<Self> {
                // SAFETY: each argument is live during the call, and the body writes the result.
                let made: Box<dyn Fn($($written)*) -> R $($markers)* + '_> = Box::new(move |$($ty),*| unsafe {
                    let mut result = MaybeUninit::<R>::uninit();
                    body(&[$($ty::__erase(argument!(@address $passing $ty))),*], result.as_mut_ptr().cast());
                    result.assume_init()
                });
                // SAFETY: only the lifetime bound changes, and the closure holds nothing but the
                // `'static` body.
                unsafe { core::mem::transmute(made) }
            }
        }
    };
    (@pointer [$($generics:tt)*] [$($written:tt)*] [$($markers:tt)*] $crosses:literal $pointer:ident $traits:expr) => {
        reflect!([$($generics)*] $pointer<dyn Fn($($written)*) -> R $($markers)* + '_> => closure::<Self, _, $crosses>(Seal::new(), $traits));
    };
}

/// Generates impls for every combination of parameter passing. `any` tries `T`, `&T` and `&mut T`,
/// and `by_value` only `T`. The three lists accumulate the parameters that are already chosen.
macro_rules! functions {
    ([$($generics:tt)*] [$($written:tt)*] [$($chosen:tt)*] pointer_only) => {
        function!([$($generics)* R: Reflect] ($($written)*) -> R, borrows_nothing: true, $($chosen)*);
    };
    ([$($generics:tt)*] $written:tt $chosen:tt) => {
        functions!([$($generics)*] $written $chosen pointer_only);
        closures!([$($generics)* R: Reflect] $written $chosen);
    };
    ([$($generics:tt)*] [$($written:tt)*] [$($chosen:tt)*] by_value $ty:ident $index:literal $($rest:tt)*) => {
        functions!([$($generics)* $ty: Reflect,] [$($written)* $ty,] [$($chosen)* Value $ty $index] $($rest)*);
    };
    ([$($generics:tt)*] [$($written:tt)*] [$($chosen:tt)*] any $ty:ident $index:literal $($rest:tt)*) => {
        functions!([$($generics)*] [$($written)*] [$($chosen)*] by_value $ty $index $($rest)*);
        functions!([$($generics)* $ty: Reflect + ?Sized,] [$($written)* &$ty,] [$($chosen)* Ref $ty $index] $($rest)*);
        functions!([$($generics)* $ty: Reflect + ?Sized,] [$($written)* &mut $ty,] [$($chosen)* Mut $ty $index] $($rest)*);
    };
}

functions!([] [] []);
functions!([] [] [] any A 0);
functions!([] [] [] any A 0 any B 1);
functions!([] [] [] any A 0 by_value B 1 by_value C 2);
functions!([] [] [] by_value A 0 by_value B 1 by_value C 2 by_value D 3);
functions!([] [] [] by_value A 0 by_value B 1 by_value C 2 by_value D 3 by_value E 4 pointer_only);
functions!([] [] [] by_value A 0 by_value B 1 by_value C 2 by_value D 3 by_value E 4 by_value F 5 pointer_only);
function!([A: Reflect + ?Sized, R: Reflect + ?Sized] (&A) -> &R, borrows_nothing: false, Ref A 0);
