//! Trait methods, taking addresses. Each is called on a live, aligned `T`, or on room for one.

use core::fmt;
use core::str::FromStr;

use crate::raw::Ptr;
use crate::types::table::Addr;

pub(crate) unsafe fn debug<T: fmt::Debug>(this: Ptr, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    // SAFETY: T1.
    T::fmt(unsafe { this.addr.cast().as_ref() }, f)
}

pub(super) unsafe fn display<T: fmt::Display>(
    this: Ptr,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    // SAFETY: T1.
    T::fmt(unsafe { this.addr.cast().as_ref() }, f)
}

pub(super) unsafe fn default<T: Default>(out: Addr) {
    // SAFETY: T1.
    unsafe { out.cast().write(T::default()) }
}

pub(super) unsafe fn eq<T: PartialEq>(a: Ptr, b: Ptr) -> bool {
    // SAFETY: T1.
    unsafe { T::eq(a.addr.cast().as_ref(), b.addr.cast().as_ref()) }
}

pub(crate) unsafe fn clone<T: Clone>(this: Addr, out: Addr) {
    // SAFETY: T1.
    unsafe { out.cast().write(T::clone(this.cast().as_ref())) }
}

pub(super) unsafe fn parse<T: FromStr>(text: &str, out: Addr) -> bool {
    // SAFETY: T1.
    T::from_str(text).map(|value| unsafe { out.cast().write(value) }).is_ok()
}

#[cfg(not(feature = "serde"))]
pub(crate) type SerializeFn = core::convert::Infallible;

#[cfg(not(feature = "serde"))]
pub(crate) type DeserializeFn = core::convert::Infallible;

#[cfg(feature = "serde")]
pub(crate) type SerializeFn = unsafe fn(Ptr) -> *const dyn erased_serde::Serialize;

#[cfg(feature = "serde")]
pub(crate) type DeserializeFn =
    unsafe fn(&mut dyn erased_serde::Deserializer<'_>, Addr) -> Result<(), erased_serde::Error>;

#[cfg(feature = "serde")]
pub(super) unsafe fn serialize<T: serde::Serialize + 'static>(
    this: Ptr,
) -> *const dyn erased_serde::Serialize {
    this.addr.cast::<T>().as_ptr()
}

#[cfg(feature = "serde")]
pub(super) unsafe fn deserialize<T: serde::de::DeserializeOwned>(
    from: &mut dyn erased_serde::Deserializer<'_>,
    out: Addr,
) -> Result<(), erased_serde::Error> {
    // SAFETY: T1.
    erased_serde::deserialize::<T>(from).map(|value| unsafe { out.cast().write(value) })
}
