//! Everyday types that are opaque leaves.

use alloc::boxed::Box;
use core::fmt;
use core::ops::RangeInclusive;
use core::ptr::NonNull;

use super::{probed_caps, reflect};
use crate::raw::{Erased, Ptr, bytes_at};
use crate::types::table::{Caps, Shape, traits};
use crate::{Kind, Reflect, Type};

macro_rules! leaves {
    ($($root:ident::$module:ident::{$($name:ident),*};)*) => {$($(
        leaves!($root::$module::$name, concat!(stringify!($root), "::", stringify!($module)), stringify!($name));
    )*)*};
    ($ty:ty, $module:expr, $name:expr) => {
        reflect!([] $ty => Type::of::<Self>(Kind::Opaque, Shape::Leaf)
            .named($module, $name)
            .with(traits::LIFETIME_FREE | traits::STD_LEAF)
            .with_caps(probed_caps!($ty)));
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
    std::io::{Error, ErrorKind};
    std::path::{PathBuf};
    std::time::{Instant, SystemTime};
}

leaves!(crate::Error, "reflect_core", "Error");
leaves!(Kind, "reflect_core", "Kind");
leaves!(Type, "reflect_core", "Type");

// Its fields are private, so it has no offsets to give.
macro_rules! inclusive_ranges {
    ($($bound:ty),*) => {$(leaves!(RangeInclusive<$bound>, "core::ops", "RangeInclusive");)*};
}
inclusive_ranges!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, char);

unsafe fn debug_unsized<T: Reflect + fmt::Debug + ?Sized>(
    ptr: Ptr,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    // SAFETY: T1.
    unsafe { T::__restore(Erased { ptr, ty: T::TYPE }).as_ref() }.fmt(f)
}

unsafe fn eq_unsized<T: Reflect + PartialEq + ?Sized>(a: Ptr, b: Ptr) -> bool {
    // SAFETY: T1.
    let [a, b] = [a, b].map(|ptr| unsafe { T::__restore(Erased { ptr, ty: T::TYPE }).as_ref() });
    a == b
}

/// `$bytes` and `$restore` are each other's inverse. These types have no mutable API, so what is
/// restored is only read.
macro_rules! unsized_leaf {
    ($ty:ty, $module:literal, $name:literal, $bytes:expr, $restore:expr) => {
        reflect!([] $ty => Type::of_unsized::<Self, u8>(Kind::Opaque, Shape::Leaf)
            .named($module, $name)
            .with(traits::LIFETIME_FREE | traits::BYTES)
            .with_caps(const { &Caps { debug: Some(debug_unsized::<Self>), eq: Some(eq_unsized::<Self>), ..Caps::NONE } }), {
            unsafe fn __erase(this: NonNull<Self>) -> Erased {
                // SAFETY: the value is live.
                Erased { ptr: Ptr::of_slice($bytes(unsafe { this.as_ref() }).into()), ty: Self::TYPE }
            }

            unsafe fn __restore(erased: Erased) -> NonNull<Self> {
                // SAFETY: these are the bytes of such a value.
                NonNull::from(unsafe { $restore(bytes_at(erased.ptr)) })
            }

            unsafe fn __rebox(erased: Erased) -> Box<Self> {
                // SAFETY: these are the boxed bytes of such a value.
                unsafe { Box::from($restore(&<[u8]>::__rebox(erased))) }
            }
        });
    };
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
unsized_leaf!(std::path::Path, "std::path", "Path", path_bytes, path_from_bytes);

#[cfg(feature = "std")]
fn path_bytes(path: &std::path::Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

#[cfg(feature = "std")]
unsafe fn path_from_bytes(bytes: &[u8]) -> &std::path::Path {
    // SAFETY: the bytes came from `path_bytes`.
    std::path::Path::new(unsafe { std::ffi::OsStr::from_encoded_bytes_unchecked(bytes) })
}
