//! Handles as data, so that every printer takes one as it takes any other value.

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
            // The step that calls this gives the target the lifetime of the handle's own place.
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
