//! Reading and writing scalars and strings. Scalars may be unaligned, and hold no lifetime.

use alloc::string::String;
use core::fmt;

use super::{Place, Ptr, ValueMut, marks};
use crate::error::{Cause, Error, Op, Snippet};
use crate::types::table::{Addr, traits};
use crate::{Kind, Type, View};

/// Any value of any integer type.
#[derive(Clone, Copy)]
pub(crate) enum Integer {
    Signed(i128),
    Unsigned(u128),
}

impl From<i128> for Integer {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(value: i128) -> Integer {
        Integer::Signed(value)
    }
}

impl From<u128> for Integer {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(value: u128) -> Integer {
        Integer::Unsigned(value)
    }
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn to<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        match self {
            Integer::Signed(value) => value.try_into().ok(),
            Integer::Unsigned(value) => value.try_into().ok(),
        }
    }

    #[cold]
    pub fn overflow(self) -> Cause {
        Cause::Overflow(Snippet::of(format_args!("{self}")))
    }

    /// Returns false, having written nothing, if `ty` is not an integer that holds this one.
    ///
    /// # Safety
    /// `addr` may be written with as many bytes as `ty` has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn store(self, ty: &Type, addr: Addr) -> bool {
        macro_rules! by_kind {
            ($($kind:ident $int:ty),*) => {
                match ty.kind {
                    // SAFETY: T4: the type is this integer, or its `NonZero`.
                    $(Kind::$kind => self.to::<$int>().map(|n| unsafe { addr.cast().write_unaligned(n) }),)*
                    _ => None,
                }
            };
        }
        if ty.has(traits::NON_ZERO) && matches!(self, Integer::Signed(0) | Integer::Unsigned(0)) {
            return false;
        }
        by_kind!(I8 i8, I16 i16, I32 i32, I64 i64, Isize isize, I128 i128, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize, U128 u128)
            .is_some()
    }
}

impl Type {
    pub(crate) fn holds(&self, value: Integer) -> bool {
        // SAFETY: no integer is larger than the scratch one.
        unsafe { value.store(self, core::ptr::NonNull::from(&mut [0u8; 16]).cast()) }
    }
}

impl<'a> Place<'a> {
    /// The value of a scalar, and `otherwise()` for any other kind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scalar_or(&self, otherwise: impl FnOnce() -> View<'a>) -> View<'a> {
        let addr = self.ptr.addr;
        // SAFETY: T4 and P1: a scalar kind has exactly the layout that its arm reads.
        unsafe {
            match self.ty.kind {
                Kind::I8 => View::Int(addr.cast::<i8>().read_unaligned().into()),
                Kind::I16 => View::Int(addr.cast::<i16>().read_unaligned().into()),
                Kind::I32 => View::Int(addr.cast::<i32>().read_unaligned().into()),
                Kind::I64 => View::Int(addr.cast().read_unaligned()),
                Kind::Isize => View::Int(addr.cast::<isize>().read_unaligned() as i64),
                Kind::I128 => View::Int128(addr.cast().read_unaligned()),
                Kind::U8 => View::Uint(addr.cast::<u8>().read_unaligned().into()),
                Kind::U16 => View::Uint(addr.cast::<u16>().read_unaligned().into()),
                Kind::U32 => View::Uint(addr.cast::<u32>().read_unaligned().into()),
                Kind::U64 => View::Uint(addr.cast().read_unaligned()),
                Kind::Usize => View::Uint(addr.cast::<usize>().read_unaligned() as u64),
                Kind::U128 => View::Uint128(addr.cast().read_unaligned()),
                Kind::F32 => View::F32(addr.cast().read_unaligned()),
                Kind::F64 => View::F64(addr.cast().read_unaligned()),
                Kind::Complex64 => View::Complex64(addr.cast().read_unaligned()),
                Kind::Complex128 => View::Complex128(addr.cast().read_unaligned()),
                Kind::Bool => View::Bool(addr.cast().read()),
                Kind::Char => View::Char(addr.cast().read_unaligned()),
                _ => otherwise(),
            }
        }
    }

    /// `None` also for a `String` that is misaligned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn as_str(&self) -> Option<&'a str> {
        // SAFETY: T4 and P1: this kind is `String` if sized, and `str` if not.
        (self.ty.kind == Kind::String && !self.is_unaligned()).then(|| unsafe {
            if self.ty.is_sized() {
                self.ptr.addr.cast::<String>().as_ref()
            } else {
                str::from_utf8_unchecked(bytes_at(self.ptr))
            }
        })
    }

    #[inline]
    pub fn str(&self, op: Op) -> Result<&'a str, Error> {
        self.as_str().ok_or_else(|| match self.ty.kind {
            Kind::String => self.error(op, Cause::Denied(marks::UNALIGNED)),
            _ => self.wrong_kind(op, &"a string"),
        })
    }

    /// Whether two scalars or strings of one kind are equal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn basic_eq(&self, other: &Place<'_>) -> Option<bool> {
        if let Some(ours) = self.as_str() {
            return Some(ours == other.as_str()?);
        }
        if self.ty.kind != other.ty.kind {
            return None;
        }
        // SAFETY: P1: both have this kind.
        unsafe { scalar_eq(self.ty.kind, self.ptr.addr, other.ptr.addr) }
    }
}

/// `None` if the kind is no scalar's.
///
/// # Safety
/// A value of this kind lies at each address.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn scalar_eq(kind: Kind, a: Addr, b: Addr) -> Option<bool> {
    macro_rules! as_type {
        ($ty:ty) => {
            // SAFETY: T4: the kind is laid out as this type.
            Some(unsafe { a.cast::<$ty>().read_unaligned() == b.cast::<$ty>().read_unaligned() })
        };
    }
    match kind {
        Kind::I8 | Kind::U8 | Kind::Bool => as_type!(u8),
        Kind::I16 | Kind::U16 => as_type!(u16),
        Kind::I32 | Kind::U32 | Kind::Char => as_type!(u32),
        Kind::I64 | Kind::U64 => as_type!(u64),
        Kind::Isize | Kind::Usize => as_type!(usize),
        Kind::I128 | Kind::U128 => as_type!(u128),
        Kind::F32 => as_type!(f32),
        Kind::F64 => as_type!(f64),
        Kind::Complex64 => as_type!([f32; 2]),
        Kind::Complex128 => as_type!([f64; 2]),
        _ => None,
    }
}

/// # Safety
/// `ptr` is `len` initialised bytes that do not change during `'a`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn bytes_at<'a>(ptr: Ptr) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { core::slice::from_raw_parts(ptr.addr.as_ptr(), ptr.len) }
}

impl ValueMut<'_> {
    /// Writes any integer into any integer kind that holds it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write_integer(&mut self, op: Op, value: Integer) -> Result<(), Error> {
        let place = self.0;
        place.deny(op, marks::UNSETTABLE)?;
        // SAFETY: P2.
        if unsafe { value.store(place.ty, place.ptr.addr) } {
            return Ok(());
        }
        Err(place.error(op, value.overflow()))
    }

    /// Writes a scalar that is not an integer, if this is its kind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write_scalar(
        &mut self,
        op: Op,
        value: View<'_>,
        wanted: &'static &'static str,
    ) -> Result<(), Error> {
        let (place, addr) = (self.0, self.0.ptr.addr);
        place.deny(op, marks::UNSETTABLE)?;
        // SAFETY: T4 and P2: the kind says what lies there.
        unsafe {
            match (place.ty.kind, value) {
                (Kind::Bool, View::Bool(value)) => addr.cast().write(value),
                (Kind::Char, View::Char(value)) => addr.cast().write_unaligned(value),
                (Kind::F32, View::F64(value)) => addr.cast().write_unaligned(value as f32),
                (Kind::F64, View::F64(value)) => addr.cast().write_unaligned(value),
                (Kind::Complex64, View::Complex128([re, im])) => {
                    addr.cast().write_unaligned([re as f32, im as f32]);
                }
                (Kind::Complex128, View::Complex128(value)) => addr.cast().write_unaligned(value),
                _ => return Err(place.wrong_kind(op, wanted)),
            }
        }
        Ok(())
    }

    /// The `String` here, if there is one to write to.
    #[inline]
    pub(crate) fn string_mut(&mut self) -> Option<&mut String> {
        let place = self.0;
        let is_string = place.ty.kind == Kind::String && place.ty.is_sized();
        // SAFETY: T4 and P2: a sized value of this kind is a `String`, borrowed through `self`.
        (is_string && !place.mark.has(marks::UNSETTABLE) && !place.is_unaligned())
            .then(|| unsafe { place.ptr.addr.cast::<String>().as_mut() })
    }
}
