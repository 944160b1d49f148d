//! Numbers, `bool`, `char` and strings: the types whose kind determines their layout (T4).

use alloc::string::String;
use core::num::NonZero;

use super::reflect;
use crate::table::{Erased, Kind, Ptr, Seal, Shape, Type, flags};

const PLAIN: u32 = flags::LIFETIME_FREE | flags::TABLE_DEBUG;

macro_rules! scalars {
    ($($ty:ident $kind:ident),*) => {$(
        reflect!([] $ty => Type::of::<Self>(Seal::new(), Kind::$kind, Shape::Leaf).named("", stringify!($ty)).fixed::<Self>().with(PLAIN));
    )*};
}

macro_rules! integers {
    ($($ty:ident $kind:ident),*) => {$(
        scalars!($ty $kind);
        // `NonZero<T>` is documented to have the layout of `T`.
        reflect!([] NonZero<$ty> =>
            Type::of::<Self>(Seal::new(), Kind::$kind, Shape::Leaf).named("core::num", "NonZero").with(PLAIN | flags::NON_ZERO));
    )*};
}

integers!(i8 I8, i16 I16, i32 I32, i64 I64, i128 I128, isize Isize);
integers!(u8 U8, u16 U16, u32 U32, u64 U64, u128 U128, usize Usize);
scalars!(f32 F32, f64 F64, bool Bool, char Char);

reflect!([] String => Type::of::<Self>(Seal::new(), Kind::String, Shape::Leaf).named("alloc::string", "String").fixed::<Self>().with(PLAIN));

reflect!([] str => Type::of_unsized::<Self, u8>(Seal::new(), Kind::String, Shape::Leaf).named("", "str").fixed::<Self>().with(PLAIN | flags::BYTES), {
    #[inline]
    unsafe fn __erase(this: *mut Self) -> Erased {
        Erased { ptr: Ptr::of_slice(this as *const [u8]), ty: Self::TYPE }
    }

    #[inline]
    unsafe fn __restore(erased: Erased) -> *mut Self {
        core::ptr::slice_from_raw_parts_mut(erased.ptr.addr, erased.ptr.len) as *mut str
    }
});

// `Complex<T>` is documented to have the layout of `[T; 2]`.
#[cfg(feature = "num-complex")]
macro_rules! complex {
    ($($part:ident $kind:ident),*) => {$(
        reflect!([] num_complex::Complex<$part> => Type::of::<Self>(Seal::new(), Kind::$kind, Shape::Leaf)
            .named("num_complex", "Complex")
            .with(flags::LIFETIME_FREE)
            .with_all(crate::traits_of!(Self).0));
    )*};
}
#[cfg(feature = "num-complex")]
complex!(f32 Complex64, f64 Complex128);
