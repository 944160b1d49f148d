//! Reading and writing scalars and strings. Scalars may be unaligned, and have no lifetimes.

use alloc::string::String;
use core::fmt;

use super::{Mut, Ref};
use crate::error::{Cause, Error, Op};
use crate::table::{Addr, Kind, Type, flags, marks};

/// A value that has no parts: a number, a `bool`, a `char` or a string.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(u8)]
pub enum Scalar<'a> {
    /// A signed integer of up to 64 bits.
    Int(i64),
    /// An unsigned integer of up to 64 bits.
    Uint(u64),
    /// An `i128`.
    Int128(i128),
    /// A `u128`.
    Uint128(u128),
    /// An `f32`, not widened, since that would change how it prints.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A complex number of `f32`s, as its real and imaginary parts.
    Complex64([f32; 2]),
    /// A complex number of `f64`s, as its real and imaginary parts.
    Complex128([f64; 2]),
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// A `String` or a `str`.
    String(&'a str),
}

/// Reads or writes a value at any alignment. In a debug build, `read_unaligned` costs several
/// calls.
#[repr(C, packed)]
pub(super) struct Unaligned<T>(pub T);

macro_rules! at {
    ($addr:expr, $ty:ty) => {
        (*($addr as *mut Unaligned<$ty>)).0
    };
}
pub(super) use at;

/// Reads a scalar or a string. Returns `None` for any other kind, and for a misaligned `String`.
///
/// # Safety
/// For `'a`, `addr` must hold a value of `ty`, which has the length `len` if it is unsized.
#[inline(always)]
pub(super) unsafe fn read<'a>(addr: Addr, len: usize, ty: &Type) -> Option<Scalar<'a>> {
    // SAFETY: a kind has exactly the layout that its arm reads (T4), and no interior mutability.
    Some(unsafe {
        match ty.kind {
            Kind::I8 => Scalar::Int(at!(addr, i8) as i64),
            Kind::I16 => Scalar::Int(at!(addr, i16) as i64),
            Kind::I32 => Scalar::Int(at!(addr, i32) as i64),
            Kind::I64 => Scalar::Int(at!(addr, i64)),
            Kind::Isize => Scalar::Int(at!(addr, isize) as i64),
            Kind::I128 => Scalar::Int128(at!(addr, i128)),
            Kind::U8 => Scalar::Uint(at!(addr, u8) as u64),
            Kind::U16 => Scalar::Uint(at!(addr, u16) as u64),
            Kind::U32 => Scalar::Uint(at!(addr, u32) as u64),
            Kind::U64 => Scalar::Uint(at!(addr, u64)),
            Kind::Usize => Scalar::Uint(at!(addr, usize) as u64),
            Kind::U128 => Scalar::Uint128(at!(addr, u128)),
            Kind::F32 => Scalar::F32(at!(addr, f32)),
            Kind::F64 => Scalar::F64(at!(addr, f64)),
            Kind::Complex64 => Scalar::Complex64(at!(addr, [f32; 2])),
            Kind::Complex128 => Scalar::Complex128(at!(addr, [f64; 2])),
            Kind::Bool => Scalar::Bool(at!(addr, bool)),
            Kind::Char => Scalar::Char(at!(addr, char)),
            Kind::String if ty.has(flags::UNSIZED) => {
                Scalar::String(&*(core::ptr::slice_from_raw_parts(addr, len) as *const str))
            }
            Kind::String if addr as usize & (align_of::<String>() - 1) == 0 => {
                Scalar::String((*(addr as *const String)).as_str())
            }
            _ => return None,
        }
    })
}

impl<'a> Ref<'a> {
    /// Reads a scalar or a string. Returns `None` for any other kind, and for a misaligned
    /// `String`.
    #[inline(always)]
    pub fn scalar(&self) -> Option<Scalar<'a>> {
        if self.has(marks::UNALIGNED) && matches!(self.ty.kind, Kind::String) {
            return None;
        }
        // SAFETY: the place is valid for `'a`.
        unsafe { read(self.addr, self.len, self.ty) }
    }

    #[inline]
    pub fn as_str(&self) -> Option<&'a str> {
        match (self.ty.kind == Kind::String).then(|| self.scalar()) {
            Some(Some(Scalar::String(text))) => Some(text),
            _ => None,
        }
    }

    #[inline]
    pub fn str(&self, op: Op) -> Result<&'a str, Error> {
        self.as_str().ok_or_else(|| match self.ty.kind {
            Kind::String => self.site().error(op, Cause::Denied(marks::UNALIGNED)),
            _ => self.site().wrong_kind(op, "a string"),
        })
    }
}

/// Any value of any integer type.
#[derive(Clone, Copy)]
pub(crate) enum Integer {
    Signed(i128),
    Unsigned(u128),
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Integer::Signed(value) => value.fmt(f),
            Integer::Unsigned(value) => value.fmt(f),
        }
    }
}

impl Integer {
    #[inline]
    pub fn of(scalar: Scalar<'_>) -> Option<Integer> {
        Some(match scalar {
            Scalar::Int(number) => Integer::Signed(number.into()),
            Scalar::Int128(number) => Integer::Signed(number),
            Scalar::Uint(number) => Integer::Unsigned(number.into()),
            Scalar::Uint128(number) => Integer::Unsigned(number),
            _ => return None,
        })
    }

    #[inline]
    pub fn to<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        match self {
            Integer::Signed(value) => value.try_into().ok(),
            Integer::Unsigned(value) => value.try_into().ok(),
        }
    }

    #[inline]
    pub fn overflow(self) -> Cause {
        match self {
            Integer::Signed(value) => Cause::WideOverflow(value.to_ne_bytes(), true),
            Integer::Unsigned(value) => Cause::WideOverflow(value.to_ne_bytes(), false),
        }
    }

    /// Writes the integer to `addr` as a `ty`. Returns false, and writes nothing, unless `ty` is an
    /// integer type that can represent it.
    ///
    /// # Safety
    /// `addr` must be valid for writing `ty.size()` bytes.
    #[inline]
    pub(super) unsafe fn store(self, ty: &Type, addr: Addr) -> bool {
        macro_rules! by_kind {
            ($($kind:ident $int:ty),*) => {
                match ty.kind {
                    // SAFETY: the type is this integer or its `NonZero` (T4), and zero was refused.
                    $(Kind::$kind => self.to::<$int>().map(|number| unsafe { at!(addr, $int) = number }),)*
                    _ => None,
                }
            };
        }
        if ty.has(flags::NON_ZERO) && matches!(self, Integer::Signed(0) | Integer::Unsigned(0)) {
            return false;
        }
        by_kind!(I8 i8, I16 i16, I32 i32, I64 i64, Isize isize, I128 i128, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize, U128 u128)
            .is_some()
    }
}

impl Mut<'_> {
    /// Writes `value` to an integer of any type, and fails if it does not fit.
    #[inline]
    pub fn write_integer(&mut self, op: Op, value: Integer) -> Result<(), Error> {
        self.site().deny(op, marks::UNSETTABLE)?;
        // SAFETY: the place is exclusive.
        match unsafe { value.store(self.ty, self.addr) } {
            true => Ok(()),
            false => Err(self.site().error(op, value.overflow())),
        }
    }

    /// Writes a scalar other than an integer, and fails unless the place has the matching kind.
    /// Floats and complex numbers are passed at 64-bit precision, and are narrowed if needed.
    #[inline]
    pub fn write_scalar(
        &mut self,
        op: Op,
        value: Scalar<'_>,
        wanted: &'static str,
    ) -> Result<(), Error> {
        self.site().deny(op, marks::UNSETTABLE)?;
        // SAFETY: the place is exclusive, and its kind determines its layout (T4).
        unsafe {
            match (self.ty.kind, value) {
                (Kind::Bool, Scalar::Bool(value)) => at!(self.addr, bool) = value,
                (Kind::Char, Scalar::Char(value)) => at!(self.addr, char) = value,
                (Kind::F32, Scalar::F64(value)) => at!(self.addr, f32) = value as f32,
                (Kind::F64, Scalar::F64(value)) => at!(self.addr, f64) = value,
                (Kind::Complex64, Scalar::Complex128([re, im])) => {
                    at!(self.addr, [f32; 2]) = [re as f32, im as f32]
                }
                (Kind::Complex128, Scalar::Complex128(value)) => at!(self.addr, [f64; 2]) = value,
                _ => return Err(self.site().wrong_kind(op, wanted)),
            }
        }
        Ok(())
    }

    /// Borrows the value mutably, if it is a settable, aligned `String`.
    #[inline]
    pub fn string_mut(&mut self) -> Option<&mut String> {
        let is_string = self.ty.kind == Kind::String && self.ty.is_sized();
        // SAFETY: a sized value of this kind is a `String` (T4). It is exclusive and aligned.
        (is_string && !self.has(marks::UNSETTABLE | marks::UNALIGNED))
            .then(|| unsafe { &mut *self.addr.cast() })
    }
}
