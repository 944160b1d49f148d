//! Function pointers. `fn(&T)` is another type than any `fn(A)`, so each pattern of borrows needs
//! an impl of its own. One that has none is opaque.

#![allow(coherence_leak_check, reason = "`fn(&T)` and `fn(T)` do not overlap")]

use super::{debug_traits, reflect};
use crate::__private::{__Exactly, __give, __lend, __lend_mut, __param, __signature, __take};
use crate::reflect::Reflect;
use crate::table::{FuncTable, Kind, Passing, Seal, Shape, Type};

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
}

macro_rules! function {
    ([$($generics:tt)*] $function:ty, $result:ty, is_static: $is_static:literal, $($passing:ident $ty:ident $index:literal)*) => {
        reflect!([$($generics)*] $function => Type::of::<Self>(Seal::new(), Kind::Func, Shape::Func(&FuncTable {
            signature: || const { &__signature(const { &[$(__param("", Passing::$passing, $ty::TYPE)),*] }, <$result>::TYPE, false) },
            thunk: |callee, _args, out| {
                let _scope = ();
                __give(out, || __take::<Self>(__Exactly::TYPE, &callee, 0)($(argument!($passing $ty, _scope, _args, $index)),*));
                $is_static
            },
            address: |function| function.cast::<Self>().read_unaligned() as *const (),
        }))
        .with_all(debug_traits!()));
    };
}

/// Every way to pass the listed parameters, after those already chosen.
macro_rules! functions {
    ([$($generics:tt)*] [$($written:tt)*] [$($chosen:tt)*]) => {
        function!([$($generics)* R: Reflect] fn($($written)*) -> R, R, is_static: true, $($chosen)*);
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
functions!([] [] [] by_value A 0 by_value B 1 by_value C 2 by_value D 3 by_value E 4);
functions!([] [] [] by_value A 0 by_value B 1 by_value C 2 by_value D 3 by_value E 4 by_value F 5);
function!([A: Reflect + ?Sized, R: Reflect + ?Sized] fn(&A) -> &R, &R, is_static: false, Ref A 0);
