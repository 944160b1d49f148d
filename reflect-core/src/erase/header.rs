//! The part of a table that every type has.

use core::alloc::Layout;
use core::any::{TypeId, type_name};

use crate::types::table::{Caps, Footprint, Identity, Shape, traits};
use crate::{Kind, Type};

impl Identity {
    pub(crate) const fn erased<T: ?Sized>() -> Identity {
        fn identity<T: ?Sized>() -> (TypeId, &'static str) {
            (typeid::of::<T>(), type_name::<T>())
        }
        Identity::Erased(identity::<T>)
    }
}

impl Footprint {
    pub(crate) const fn of<T>() -> Footprint {
        let drop: unsafe fn(*mut T) = core::ptr::drop_in_place::<T>;
        // SAFETY: thin raw pointers are ABI-compatible, as `fn`'s documentation guarantees. Using
        // the drop glue itself saves compiling a wrapper for each type.
        let drop = unsafe { core::mem::transmute::<unsafe fn(*mut T), unsafe fn(*mut u8)>(drop) };
        Footprint {
            layout: Layout::new::<T>(),
            drop: if core::mem::needs_drop::<T>() { Some(drop) } else { None },
        }
    }
}

impl Type {
    /// # Safety
    /// `kind` and `shape` describe `T`, as T1 to T4 require.
    pub(crate) const unsafe fn of<T>(kind: Kind, shape: Shape) -> Type {
        Type::header::<T>(kind, shape, Footprint::of::<T>(), 0)
    }

    /// # Safety
    /// `kind` and `shape` describe `T`, which is made of `Unit`s.
    pub(crate) const unsafe fn of_unsized<T: ?Sized, Unit>(kind: Kind, shape: Shape) -> Type {
        let footprint = Footprint { layout: Layout::new::<[Unit; 0]>(), drop: None };
        Type::header::<T>(kind, shape, footprint, traits::UNSIZED)
    }

    const fn header<T: ?Sized>(
        kind: Kind,
        shape: Shape,
        footprint: Footprint,
        traits: u16,
    ) -> Type {
        let identity = Identity::erased::<T>();
        Type {
            kind,
            traits,
            name_len: 0,
            footprint,
            identity,
            names: "",
            module: "",
            caps: None,
            extras: None,
            shape,
        }
    }

    /// # Safety
    /// The type satisfies T8.
    pub(crate) const unsafe fn dropped_by_parts(self) -> Type {
        let traits = if self.footprint.drop.is_some() { traits::DROPS_PARTS } else { 0 };
        Type { footprint: Footprint { drop: None, ..self.footprint }, ..self }.with(traits)
    }

    /// Names a type that has no named fields.
    pub(crate) const fn named(self, module: &'static str, name: &'static str) -> Type {
        assert!(name.len() <= u16::MAX as usize);
        Type { module, names: name, name_len: name.len() as u16, ..self }
    }

    /// # Safety
    /// The type is `T`, and has no parameters.
    pub(crate) const unsafe fn fixed<T: ?Sized + 'static>(self) -> Type {
        Type { identity: Identity::Fixed(TypeId::of::<T>()), ..self }.with(traits::LIFETIME_FREE)
    }

    pub(crate) const fn with(self, traits: u16) -> Type {
        Type { traits: self.traits | traits, ..self }
    }

    /// # Safety
    /// `caps` were made for this type, as T1 and T6 require.
    pub(crate) const unsafe fn with_caps(self, caps: &'static Caps) -> Type {
        Type { caps: Some(caps), ..self }
    }
}
