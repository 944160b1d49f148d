//! Properties of a type that are computed from the types of its parts.
//!
//! Unsafe code relies on `is_static`, `is_covariant`, `ignores_lifetimes` and `private_part`.

use alloc::vec::Vec;

use super::{Kind, PointerKind, Shape, Type, flags};

impl Type {
    /// The types of all fields, and of a container's keys and elements.
    fn parts(&'static self) -> impl Iterator<Item = &'static Type> {
        let fields = self.records().flat_map(|record| record.raw.fields).map(|field| field.ty);
        fields.chain(self.key_type()).chain(self.elem_type())
    }

    /// The type behind any pointers and options, as embedding and paths see it.
    pub(crate) fn pointee(&'static self) -> &'static Type {
        match (self.kind, &self.shape) {
            (Kind::Pointer, Shape::Pointer(pointer)) => pointer.elem.get().pointee(),
            (_, Shape::Option(option)) => option.elem.get().pointee(),
            _ => self,
        }
    }

    /// Whether an `Option` lies between this type and its [`pointee`](Self::pointee).
    #[cfg(feature = "serde")]
    pub(crate) fn holds_option(&'static self) -> bool {
        self.kind == Kind::Option
            || (self.kind == Kind::Pointer && self.elem_type().is_some_and(Type::holds_option))
    }

    /// Returns the unsized target of a pointer, such as the `str` of a `&str` or the `[T]` of a
    /// `Box<[T]>`. Any other type, including a `Weak` or a pointer to a cell, is returned
    /// unchanged.
    pub(crate) fn unsized_target(&'static self) -> &'static Type {
        match (self.kind, &self.shape) {
            (Kind::Pointer, Shape::Pointer(pointer))
                if pointer.kind != PointerKind::Weak
                    && !pointer.elem.get().is_sized()
                    && pointer.elem.get().kind != Kind::Cell =>
            {
                pointer.elem.get()
            }
            _ => self,
        }
    }

    /// Whether the content of this pointer, option or cell can be edited in place. An `Rc` or an
    /// `Arc` counts, because an edit can first give it an unshared copy of its target.
    pub(crate) fn is_edited_in_place(&self) -> bool {
        match self.shape {
            Shape::Pointer(pointer) => {
                let is_handle = matches!(pointer.follow, super::Follow::Handle(_));
                let is_unique =
                    pointer.kind == PointerKind::Unique && !pointer.pinned && !is_handle;
                is_unique || self.traits().owners.is_some()
            }
            _ => true,
        }
    }

    /// Whether this is a dynamically typed value such as `serde_json::Value`. A path passes through
    /// such an enum to the list or map inside it.
    pub(crate) fn is_dynamic(&self) -> bool {
        self.has_trusted_debug() && self.kind == Kind::Enum
    }

    /// Whether other pointers may lead to this one's target.
    #[inline]
    pub(crate) fn shares_target(&self) -> bool {
        matches!(self.pointer_kind(), Some(PointerKind::Shared | PointerKind::Weak))
    }

    /// Whether this is a scalar, a string or a std leaf. Building or dropping one runs no user
    /// code.
    pub(crate) fn is_std_leaf(&self) -> bool {
        self.kind.is_basic() || self.has(flags::STD_LEAF)
    }

    /// Whether the table states that the type, apart from its listed parts, holds no cell or other
    /// shared mutable state. It is false for a leaf that is known only by its traits.
    pub(crate) fn is_cell_free(&self) -> bool {
        self.kind.is_basic() || self.has(flags::CELL_FREE)
    }

    /// Whether the type contains no cell, no shared pointer other than to data such as a `str`, and
    /// nothing that a user could not build. `known` lists the types already visited.
    pub(crate) fn is_plain_data(&'static self, known: &mut Vec<&'static Type>) -> bool {
        if known.contains(&self) {
            return true;
        }
        known.push(self);
        let is_open = match self.kind {
            _ if self.is_cell_free() => true,
            Kind::Struct | Kind::Tuple | Kind::Enum => self.is_buildable(),
            Kind::Cell | Kind::Interface => false,
            _ if self.pointer_kind() == Some(PointerKind::Shared) => {
                // Another crate's pointer may hold a cell beside its target.
                let target = self.unsized_target();
                self.has(flags::OWNING | flags::REFERENCE | flags::BORROWS_STATIC)
                    && !target.is_sized()
                    && target.is_cell_free()
            }
            _ => self.has(flags::OWNING),
        };
        is_open && self.parts().all(|part| part.is_plain_data(known))
    }

    /// Returns this type and all types reachable from it. The search descends only into types for
    /// which `descends_into` returns true.
    pub(crate) fn reachable(
        &'static self,
        descends_into: impl Fn(&Type) -> bool,
    ) -> Vec<&'static Type> {
        let (mut found, mut next) = (alloc::vec![self], 0);
        while let Some(&ty) = found.get(next) {
            for part in ty.parts().filter(|_| descends_into(ty)) {
                if !found.iter().any(|known| *known == part && known.kind == part.kind) {
                    found.push(part);
                }
            }
            next += 1;
        }
        found
    }

    /// Whether a value may hold a cell. Cells behind shared pointers count only if `behind_shared`.
    pub(crate) fn may_hold_cell(&'static self, behind_shared: bool) -> bool {
        let descends_into = |ty: &Type| behind_shared || !ty.shares_target();
        self.reachable(descends_into)
            .iter()
            .any(|ty| matches!(ty.kind, Kind::Cell | Kind::Interface) && descends_into(ty))
    }

    /// Whether a clone may share a cell with its original. A `dyn` value may hold any type.
    pub(crate) fn may_share_cell(&'static self) -> bool {
        let shares = |ty: &&'static Type| {
            ty.kind == Kind::Interface || (ty.traits().owners.is_some() && ty.may_hold_cell(true))
        };
        self.reachable(|_| true).iter().any(shares)
    }

    /// Whether the table alone proves that the type is `'static`, even in a borrowed handle.
    pub(crate) fn is_static(&'static self) -> bool {
        self.has(flags::LIFETIME_FREE | flags::STATIC)
            || (self.has(flags::OWNING) && self.parts().all(Type::is_static))
    }

    /// Whether the type's lifetimes, if it has any, can be shortened. If so, a `'static` value can
    /// be stored in any place of this type.
    #[inline]
    pub(crate) fn is_covariant(&'static self) -> bool {
        self.has(flags::LIFETIME_FREE)
            || (self.has(flags::COVARIANT) && self.parts().all(Type::is_covariant))
            || (self.has(flags::BORROWS_STATIC) && self.parts().all(Type::is_static))
            || self.is_static()
    }

    /// Whether the type is covariant and consists only of std's types, such as `&str` or
    /// `(&[u8], u32)`. No other crate can implement a trait for just one lifetime of such a type.
    /// That is not true of `&Local`, since the crate of `Local` may write
    /// `impl Hash for &'static Local`.
    pub(crate) fn ignores_lifetimes(&'static self) -> bool {
        self.is_std_leaf()
            || (self.has(flags::COVARIANT | flags::BORROWS_STATIC)
                && self.is_covariant()
                && self.parts().all(Type::ignores_lifetimes))
    }

    /// Returns a non-`pub` type that appears in this type's name, such as the `T` of a `Vec<T>`.
    pub(crate) fn private_part(&'static self) -> Option<&'static Type> {
        match (self.extras, self.shape) {
            _ if self.has(flags::PRIVATE) => Some(self),
            _ if self.has(flags::LIFETIME_FREE) => None,
            (Some(extras), _) => {
                extras.arguments.iter().flatten().find_map(|table| table().private_part())
            }
            (_, Shape::Func(func)) => {
                let signature = (func.signature)();
                let params = signature.params.iter().map(|param| param.ty);
                params.chain([signature.result]).find_map(Type::private_part)
            }
            // A derived type that lists no arguments has only lifetime and const parameters.
            (_, Shape::Record(_) | Shape::Enum(_))
                if self.has(flags::REFINABLE | flags::STATIC) =>
            {
                None
            }
            _ => self.parts().find_map(Type::private_part),
        }
    }

    /// Whether this is a secret, or a pointer or an option that leads to one.
    pub(crate) fn is_secret(&'static self) -> bool {
        let leads_on = matches!(self.kind, Kind::Pointer | Kind::Option);
        self.has(flags::SECRET_TARGET)
            || (leads_on && self.elem_type().is_some_and(Type::is_secret))
    }
}
