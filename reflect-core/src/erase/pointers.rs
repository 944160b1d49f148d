//! Tables for pointers.

use alloc::boxed::Box;
use core::fmt;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::Reflect;
use crate::raw::{Erased, Ptr};
use crate::types::table::{Addr, Caps, Follow, Link, PointerTable, Shape, traits};
use crate::{Kind, PointerKind, Type, type_of};

pub(crate) unsafe fn follow_shared<P: Deref<Target: Reflect>>(pointer: Addr, _: bool) -> Erased {
    // SAFETY: T1.
    unsafe { P::Target::__erase(NonNull::from(P::deref(pointer.cast().as_ref()))) }
}

pub(crate) unsafe fn follow_unique<P: DerefMut<Target: Reflect>>(
    pointer: Addr,
    exclusive: bool,
) -> Erased {
    // SAFETY: T1.
    unsafe { P::Target::__erase(target::<P>(pointer, exclusive)) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn target<P: DerefMut>(pointer: Addr, exclusive: bool) -> NonNull<P::Target> {
    let pointer = pointer.as_ptr() as *mut P;
    // SAFETY: T1.
    unsafe {
        NonNull::new_unchecked(if exclusive {
            P::deref_mut(&mut *pointer)
        } else {
            P::deref(&*pointer) as *const _ as *mut _
        })
    }
}

/// A pointer that can take over a `Box` of its target.
pub(crate) trait Adopt: Deref {
    fn adopt(target: Box<Self::Target>) -> Self;
}

pub(crate) unsafe fn adopt<P: Adopt<Target: Reflect>>(target: Erased, out: Addr) {
    // SAFETY: T1: the target is allocated as a `Box` would be, and given up.
    unsafe { (out.as_ptr() as *mut P).write(P::adopt(P::Target::__rebox(target))) }
}

unsafe fn dyn_debug<P: Deref<Target: Reflect>>(
    pointer: Ptr,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    // SAFETY: T1.
    let target = P::deref(unsafe { pointer.addr.cast().as_ref() });
    P::Target::__DYN_DEBUG.map_or(Ok(()), |debug| debug(target, f))
}

/// The caps of a pointer, if it has any.
pub(crate) const fn caps<P: Deref<Target: Reflect>>(clone: Option<unsafe fn(Addr, Addr)>) -> Caps {
    let debug = if P::Target::__DYN_DEBUG.is_some() { Some(dyn_debug::<P> as _) } else { None };
    Caps { debug, clone, ..Caps::NONE }
}

/// # Safety
/// The functions and caps are for `P`, which points to a `T`.
pub(crate) const unsafe fn pointer<P, T: Reflect + ?Sized>(
    kind: PointerKind,
    pinned: bool,
    follow: Follow,
    adopt: Option<unsafe fn(Erased, Addr)>,
    caps: &'static Caps,
) -> Type {
    let table = PointerTable { elem: Link::Lazy(type_of::<T>), kind, pinned, follow, adopt };
    let kind = if T::__IS_DYN && !matches!(kind, PointerKind::Weak) {
        Kind::Interface
    } else {
        Kind::Pointer
    };
    // SAFETY: the caller's promise.
    let ty = unsafe { Type::of::<P>(kind, Shape::Pointer(table)) };
    let traits = if caps.debug.is_some() { 0 } else { traits::TABLE_DEBUG };
    Type {
        caps: if caps.debug.is_some() || caps.clone.is_some() { Some(caps) } else { None },
        traits,
        ..ty
    }
}

/// A `Box` of a type that does not reflect.
///
/// # Safety
/// `elem` is a table of `T`.
pub(super) const unsafe fn thin_box<T>(elem: &'static Type) -> Type {
    unsafe fn follow<T>(pointer: Addr, exclusive: bool) -> Addr {
        // SAFETY: T1.
        unsafe { target::<Box<T>>(pointer, exclusive).cast() }
    }
    unsafe fn adopt<T>(target: Erased, out: Addr) {
        // SAFETY: T1: the target is allocated as a `Box` would be, and given up.
        unsafe { out.cast().write(Box::from_raw(target.ptr.addr.cast::<T>().as_ptr())) }
    }
    let (follow, kind) = (Follow::Thin(follow::<T>), PointerKind::Unique);
    let table = PointerTable {
        elem: Link::Direct(elem),
        kind,
        pinned: false,
        follow,
        adopt: Some(adopt::<T>),
    };
    // SAFETY: the functions are for `Box<T>`.
    unsafe { Type::of::<Box<T>>(Kind::Pointer, Shape::Pointer(table)) }
        .named("alloc::boxed", "Box")
        .with(traits::TABLE_DEBUG)
}
