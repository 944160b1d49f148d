//! Handles as data, so that every printer takes one as it takes any other value.

use super::reflect;
use crate::raw::{Address, Place};
use crate::types::table::{Follow, Link, PointerTable, Shape, traits};
use crate::{Any, Kind, Owned, PointerKind, Type, Value, ValueMut, type_of};

macro_rules! handle {
    ($ty:ident, $kind:ident, $pointer:ident, $place:expr) => {
        reflect!([] $ty<'_> => Type::of::<Self>(Kind::$kind, Shape::Pointer(PointerTable {
            elem: Link::Lazy(type_of::<dyn Any>),
            kind: PointerKind::$pointer,
            pinned: false,
            // The step that calls this gives the place the lifetime of the handle's own place.
            follow: Follow::Handle(|handle| {
                let place: fn(&'static $ty<'static>) -> Place<'static> = $place;
                place(handle.cast().as_ref())
            }),
            adopt: None,
        }))
        .named("reflect_core", stringify!($ty))
        .with(traits::TABLE_DEBUG));
    };
}

handle!(Value, Interface, Shared, |value| value.place());
handle!(ValueMut, Interface, Unique, ValueMut::rights);
handle!(Owned, Interface, Unique, Owned::place);
handle!(Address, Pointer, Unique, |address| address.0);
