//! `Reflect` for the handles themselves, so that printers accept a handle like any other value.

use super::reflect;
use crate::ptr::Owned;
use crate::reflect::{Any, type_of};
use crate::table::{
    Erased, Follow, Kind, Link, Mark, PointerKind, PointerTable, Seal, Shape, Type, flags,
};
use crate::value::{AddressOf, Value, ValueMut};

macro_rules! handle {
    ($ty:ident, $kind:ident, $pointer:ident, $parts:expr) => {
        reflect!([] $ty<'_> => Type::of::<Self>(Seal::new(), Kind::$kind, Shape::Pointer(PointerTable {
            elem: Link(type_of::<dyn Any>),
            kind: PointerKind::$pointer,
            pinned: false,
            // The caller limits the target's lifetime to that of the place that holds the handle.
            follow: Follow::Handle(|handle| {
                let parts: fn(&$ty<'_>) -> (Erased, Mark) = $parts;
                parts(&*handle.cast())
            }),
            adopt: None,
        }))
        .named("reflect_core", stringify!($ty))
        .with(flags::TABLE_DEBUG));
    };
}

handle!(Value, Interface, Shared, |value| (value.0.erased(), value.0.mark()));
handle!(ValueMut, Interface, Unique, |value| (value.0.erased(), value.0.mark()));
handle!(Owned, Interface, Unique, |owned| owned.erased());
handle!(AddressOf, Pointer, Unique, |address| (address.0.erased(), address.0.mark()));
