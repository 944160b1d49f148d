//! Constructors and setters for the fields that every table has. They are safe, because the code
//! that makes the [`Seal`] is responsible for the whole table.

use core::alloc::Layout;
use core::any::{TypeId, type_name};

use crate::table::{Footprint, Identity, Kind, Seal, Shape, Traits, Type, flags};

impl Identity {
    pub(crate) const fn erased<T: ?Sized>() -> Identity {
        fn identity<T: ?Sized>() -> (TypeId, &'static str) {
            (typeid::of::<T>(), type_name::<T>())
        }
        Identity::Erased(identity::<T>)
    }
}

impl Type {
    pub(crate) const fn of<T>(seal: Seal, kind: Kind, shape: Shape) -> Type {
        Type {
            footprint: Footprint::of::<T>(),
            flags: 0,
            ..Type::of_unsized::<T, ()>(seal, kind, shape)
        }
    }

    /// Starts the table of an unsized type that has the alignment of `Unit`.
    pub(crate) const fn of_unsized<T: ?Sized, Unit>(seal: Seal, kind: Kind, shape: Shape) -> Type {
        Type {
            kind,
            flags: flags::UNSIZED,
            name_len: 0,
            footprint: Footprint { layout: Layout::new::<[Unit; 0]>(), drop: None },
            identity: Identity::erased::<T>(),
            names: "",
            module: "",
            traits: None,
            extras: None,
            shape,
            seal,
        }
    }

    /// Sets the module and the name. This overwrites `names`, including any field names in it.
    pub(crate) const fn named(self, module: &'static str, name: &'static str) -> Type {
        assert!(name.len() <= u16::MAX as usize);
        Type { module, names: name, name_len: name.len() as u16, ..self }
    }

    /// Stores the `TypeId` directly, for a type that has no parameters.
    pub(crate) const fn fixed<T: ?Sized + 'static>(self) -> Type {
        Type { identity: Identity::Fixed(TypeId::of::<T>()), ..self }.with(flags::LIFETIME_FREE)
    }

    pub(crate) const fn with(self, flags: u32) -> Type {
        Type { flags: self.flags | flags, ..self }
    }

    pub(crate) const fn with_all(self, traits: &'static Traits) -> Type {
        Type { traits: Some(traits), ..self }
    }
}
