//! Numbers, `bool`, `char` and strings: the types whose kind tells their layout (T4).

use alloc::string::String;
use core::num::NonZero;
use core::ptr::NonNull;

use super::reflect;
use crate::raw::{Erased, Ptr};
use crate::types::table::{Shape, traits};
use crate::{Kind, Type};

const PLAIN: u16 = traits::LIFETIME_FREE | traits::TABLE_DEBUG;

macro_rules! scalars {
    ($($ty:ident $kind:ident),*) => {$(
        reflect!([] $ty => Type::of::<Self>(Kind::$kind, Shape::Leaf).named("", stringify!($ty)).fixed::<Self>().with(PLAIN));
    )*};
}

macro_rules! integers {
    ($($ty:ident $kind:ident),*) => {$(
        scalars!($ty $kind);
        // `NonZero<T>` is documented to have the layout of `T`.
        reflect!([] NonZero<$ty> =>
            Type::of::<Self>(Kind::$kind, Shape::Leaf).named("core::num", "NonZero").with(PLAIN | traits::NON_ZERO));
    )*};
}

integers!(i8 I8, i16 I16, i32 I32, i64 I64, i128 I128, isize Isize);
integers!(u8 U8, u16 U16, u32 U32, u64 U64, u128 U128, usize Usize);
scalars!(f32 F32, f64 F64, bool Bool, char Char);

reflect!([] String => Type::of::<Self>(Kind::String, Shape::Leaf).named("alloc::string", "String").fixed::<Self>().with(PLAIN));

reflect!([] str => Type::of_unsized::<Self, u8>(Kind::String, Shape::Leaf).named("", "str").fixed::<Self>().with(PLAIN | traits::BYTES), {
    #[inline]
    unsafe fn __erase(this: NonNull<Self>) -> Erased {
        Erased { ptr: Ptr { addr: this.cast(), len: (this.as_ptr() as *mut [u8]).len() }, ty: Self::TYPE }
    }

    #[inline]
    unsafe fn __restore(erased: Erased) -> NonNull<Self> {
        // SAFETY: the address is not null.
        unsafe { NonNull::new_unchecked(<[u8]>::__restore(erased).as_ptr() as *mut str) }
    }
});

// `Complex<T>` is documented to have the layout of `[T; 2]`.
#[cfg(feature = "num-complex")]
macro_rules! complex {
    ($($part:ident $kind:ident),*) => {$(
        reflect!([] num_complex::Complex<$part> => Type::of::<Self>(Kind::$kind, Shape::Leaf)
            .named("num_complex", "Complex")
            .with(traits::LIFETIME_FREE)
            .with_caps(super::probed_caps!(num_complex::Complex<$part>)));
    )*};
}
#[cfg(feature = "num-complex")]
complex!(f32 Complex64, f64 Complex128);
