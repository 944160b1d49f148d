//! Common std types that reflect as opaque leaves, such as `Duration` and `PathBuf`.

use alloc::boxed::Box;
use alloc::ffi::CString;
use core::fmt;
use core::ops::RangeInclusive;

use super::reflect;
use crate::reflect::Reflect;
use crate::table::{Addr, Erased, Kind, Ptr, Seal, Shape, Traits, Type, flags};
use crate::value::Value;

macro_rules! leaves {
    ($($root:ident::$module:ident::{$($name:ident),*};)*) => {$($(
        leaves!($root::$module::$name, concat!(stringify!($root), "::", stringify!($module)), stringify!($name));
    )*)*};
    ($ty:ty, $module:expr, $name:expr) => { leaves!($ty, $module, $name, flags::CELL_FREE); };
    ($ty:ty, $module:expr, $name:expr, $flags:expr) => {
        reflect!([] $ty => Type::of::<Self>(Seal::new(), Kind::Opaque, Shape::Leaf)
            .named($module, $name)
            .with(flags::LIFETIME_FREE | flags::STD_LEAF | $flags)
            .with_all(crate::traits_of!(Self).0));
    };
}

leaves! {
    alloc::ffi::{CString};
    core::any::{TypeId};
    core::cmp::{Ordering};
    core::fmt::{Error};
    core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
    core::num::{ParseFloatError, ParseIntError};
    core::ops::{RangeFull};
    core::time::{Duration};
}

#[cfg(feature = "std")]
leaves! {
    std::ffi::{OsString};
    std::io::{ErrorKind};
    std::path::{PathBuf};
    std::time::{Instant, SystemTime};
}

// An `io::Error` can hold any error, which may contain a cell, so it is not `CELL_FREE`.
#[cfg(feature = "std")]
leaves!(std::io::Error, "std::io", "Error", 0);
leaves!(crate::Error, "reflect_core", "Error");
leaves!(Kind, "reflect_core", "Kind");
leaves!(Type, "reflect_core", "Type");

// `RangeInclusive` is a leaf because its fields are private, so their offsets are unknown.
macro_rules! inclusive_ranges {
    ($($bound:ty),*) => {$(leaves!(RangeInclusive<$bound>, "core::ops", "RangeInclusive");)*};
}
inclusive_ranges!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, char);

/// Reflects an unsized type that consists of bytes. `$bytes` returns those bytes, and `$restore` is
/// its inverse. These types have no mutable API here, so a restored value is only read.
macro_rules! unsized_leaf {
    ($ty:ty, $module:literal, $name:literal, $bytes:expr, $restore:expr) => {
        reflect!([] $ty => Type::of_unsized::<Self, u8>(Seal::new(), Kind::Opaque, Shape::Leaf)
            .named($module, $name)
            .with(flags::LIFETIME_FREE | flags::BYTES | flags::CELL_FREE)
            .with_all(&Traits {
                debug: Some(|this, f| fmt::Debug::fmt(&*restored::<Self>(this), f)),
                eq: Some(|a, b| *restored::<Self>(a) == *restored::<Self>(b)),
                ..Traits::NONE
            }), {
            unsafe fn __erase(this: *mut Self) -> Erased {
                // SAFETY: the value is live.
                Erased { ptr: Ptr::of_slice($bytes(unsafe { &*this })), ty: Self::TYPE }
            }

            unsafe fn __restore(erased: Erased) -> *mut Self {
                // SAFETY: these are the bytes of such a value.
                core::ptr::from_ref(unsafe { $restore(&*<[u8]>::__restore(erased)) }).cast_mut()
            }

            unsafe fn __rebox(erased: Erased) -> Box<Self> {
                // SAFETY: these are the boxed bytes of such a value.
                unsafe { Box::from($restore(&<[u8]>::__rebox(erased))) }
            }
        });
    };
}

/// # Safety
/// `ptr` is the address of the `Ptr` of a live `T`.
unsafe fn restored<T: Reflect + ?Sized>(ptr: Addr) -> *mut T {
    // SAFETY: the caller's promise.
    unsafe { T::__restore(Erased { ptr: *ptr.cast(), ty: crate::type_of::<()>() }) }
}

unsized_leaf!(
    core::ffi::CStr,
    "core::ffi",
    "CStr",
    core::ffi::CStr::to_bytes_with_nul,
    core::ffi::CStr::from_bytes_with_nul_unchecked
);
#[cfg(feature = "std")]
unsized_leaf!(
    std::ffi::OsStr,
    "std::ffi",
    "OsStr",
    std::ffi::OsStr::as_encoded_bytes,
    std::ffi::OsStr::from_encoded_bytes_unchecked
);
#[cfg(feature = "std")]
unsized_leaf!(
    std::path::Path,
    "std::path",
    "Path",
    (|path: &'static std::path::Path| path.as_os_str().as_encoded_bytes()),
    (|bytes| std::path::Path::new(std::ffi::OsStr::from_encoded_bytes_unchecked(bytes)))
);

impl<'a> Value<'a> {
    /// Returns the leaf as a `T`, if printers may show all of it. Like a printer, it ignores
    /// privacy.
    pub(super) fn printable<T: Reflect + ?Sized + 'static>(self) -> Option<&'a T> {
        const { assert!(T::TYPE.has(flags::LIFETIME_FREE | flags::STATIC)) };
        let is_shown = self.ty().is::<T>() && self.has_own_debug() && !self.is_masked();
        // SAFETY: the value is valid for `'a`. It is a `T`, since the ids are equal and `T`'s table
        // says that `T` is `'static`. It is aligned, since `has_own_debug` is false otherwise.
        is_shown.then(|| unsafe { &*T::__restore(self.0.erased()) })
    }

    /// Returns the bytes of a path, an OS string or a C string, for `reflect-fmt`. None of these
    /// types has `Display`.
    #[doc(hidden)]
    pub fn __text(self) -> Option<&'a [u8]> {
        if self.own_display().is_some() {
            return None;
        }
        #[cfg(feature = "std")]
        {
            use std::{ffi::OsString, path::Path, path::PathBuf};
            let path = self.printable().map(PathBuf::as_path).or_else(|| self.printable());
            let text = path.map(Path::as_os_str).or_else(|| self.printable());
            if let Some(text) = text.or_else(|| self.printable().map(OsString::as_os_str)) {
                return Some(text.as_encoded_bytes());
            }
        }
        self.printable()
            .map(CString::as_c_str)
            .or_else(|| self.printable())
            .map(core::ffi::CStr::to_bytes)
    }
}
