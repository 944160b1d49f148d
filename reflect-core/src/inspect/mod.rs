//! Queries on a [`Type`] that apply only to some kinds, and so can return an error. They are not in
//! `table`, because `Error` itself depends on that module.

mod fields;
mod methods;

use alloc::vec::Vec;

use crate::error::Error;
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::table::{ChanDir, Kind, PointerFamily, PointerKind, Shape, Type, flags};

impl Type {
    /// The size of a number or a `char`, in bits.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub const fn bits(&'static self) -> Result<usize, Error> {
        if self.kind.is_scalar() && !matches!(self.kind, Kind::Bool) {
            Ok(self.size() * 8)
        } else {
            Err(self.wrong_kind(&"bits", "a number"))
        }
    }

    /// The type that a pointer, an option, a list, a set, a cell or a channel contains. For a map,
    /// this is the type of its values.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    #[inline]
    pub fn elem(&'static self) -> Result<&'static Type, Error> {
        self.elem_type().ok_or_else(|| self.wrong_kind(&"elem", "a pointer or a container"))
    }

    /// The key type of a map, or the element type of a set.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn key(&'static self) -> Result<&'static Type, Error> {
        self.key_type().ok_or_else(|| self.wrong_kind(&"key", "a map or a set"))
    }

    /// The type arguments of a generic type, such as `User` for `Page<User>`.
    ///
    /// An argument that is not known to implement `Reflect` is `None`. Lifetimes, constants and a
    /// map's hasher are not listed. An opaque type lists no arguments.
    pub fn type_args(&'static self) -> impl Iterator<Item = Option<&'static Type>> {
        let mut found: Vec<_> = match self.extras {
            Some(extras) => extras.arguments.iter().map(|link| link.map(|get| get())).collect(),
            None if self.name().is_empty() || !self.is_generic() => Vec::new(),
            // The table of a `Pin<P>` records only the target of `P`, so `P` itself is unknown.
            None if self.pointer_family() == Some(PointerFamily::Pin) => alloc::vec![None],
            // `Result` has one variant for each argument, and std's ranges have one argument.
            None if self.has(flags::OWNING) && self.records().len() > 0 => {
                self.records().map(|record| record.get(0).map(|field| field.ty())).collect()
            }
            None => self.key_type().into_iter().chain(self.elem_type()).map(Some).collect(),
        };
        found.truncate(if self.kind == Kind::Set { 1 } else { usize::MAX });
        found.into_iter()
    }

    /// Which pointer type this is, such as `Box` or `Rc`, or `None` if it is not a pointer.
    /// [`pointer_kind`](Self::pointer_kind) says how the pointer holds its target.
    pub fn pointer_family(&self) -> Option<PointerFamily> {
        Some(match (self.pointer_kind()?, self.pkg_path(), self.name()) {
            (PointerKind::Weak, ..) => PointerFamily::Weak,
            (PointerKind::Shared, "", "") => PointerFamily::Ref,
            (PointerKind::Unique, "", "") => PointerFamily::RefMut,
            (_, "alloc::boxed", _) => PointerFamily::Box,
            (_, "alloc::rc", _) => PointerFamily::Rc,
            (_, "alloc::sync", _) => PointerFamily::Arc,
            (_, "alloc::borrow", _) => PointerFamily::Cow,
            (_, "core::pin", _) => PointerFamily::Pin,
            _ => PointerFamily::Other,
        })
    }

    /// The length of an array.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    #[expect(clippy::len_without_is_empty, reason = "Go's name; a type is never empty")]
    pub const fn len(&'static self) -> Result<usize, Error> {
        match self.shape {
            Shape::Array { len, .. } => Ok(len),
            _ => Err(self.wrong_kind(&"len", "an array")),
        }
    }

    /// Which end of a channel this is.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not a channel.
    pub const fn chan_dir(&'static self) -> Result<ChanDir, Error> {
        match self.shape {
            Shape::Chan(chan) => Ok(chan.dir),
            _ => Err(self.wrong_kind(&"chan_dir", "a channel")),
        }
    }

    /// Whether a value of this type can be assigned to a variable of type `other`. Rust has no
    /// implicit conversions, so the types must be the same.
    pub fn assignable_to(&self, other: &Type) -> bool {
        self == other
    }

    /// Whether [`Value::equal`](crate::Value::equal), which is Go's `==`, can compare values of
    /// this type. It cannot compare lists, maps, sets, cells, functions, channels, or opaque types
    /// without `PartialEq`.
    pub fn comparable(&'static self) -> bool {
        match self.shape {
            Shape::Record(_) | Shape::Enum(_) => self
                .records()
                .flat_map(|record| record.fields())
                .all(|field| field.ty().comparable()),
            Shape::Option(option) => option.elem.get().comparable(),
            Shape::Array { elem, .. } => elem.comparable(),
            Shape::Pointer(_) | Shape::Interface(_) | Shape::Address(_) => true,
            Shape::Leaf => self.kind.is_basic() || self.traits().eq.is_some(),
            _ => false,
        }
    }

    /// Whether a signed integer type cannot hold `value`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn overflow_int(&'static self, value: i64) -> Result<bool, Error> {
        if !self.kind.is_int() {
            return Err(self.wrong_kind(&"overflow_int", "a signed integer"));
        }
        let excess = i128::from(value) >> (self.bits()? - 1);
        Ok(!matches!(excess, 0 | -1) || (value == 0 && self.has(flags::NON_ZERO)))
    }

    /// Whether an unsigned integer type cannot hold `value`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn overflow_uint(&'static self, value: u64) -> Result<bool, Error> {
        if !self.kind.is_uint() {
            return Err(self.wrong_kind(&"overflow_uint", "an unsigned integer"));
        }
        let excess = value.unbounded_shr(self.bits()? as u32);
        Ok(excess != 0 || (value == 0 && self.has(flags::NON_ZERO)))
    }

    /// Whether a finite `value` would become infinite in a float type.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    #[inline]
    pub fn overflow_float(&'static self, value: f64) -> Result<bool, Error> {
        if !self.kind.is_float() {
            return Err(self.wrong_kind(&"overflow_float", "a float"));
        }
        Ok(self.kind == Kind::F32 && overflows_f32(value))
    }

    /// Whether a finite part would become infinite in a complex type.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn overflow_complex(&'static self, re: f64, im: f64) -> Result<bool, Error> {
        if !self.kind.is_complex() {
            return Err(self.wrong_kind(&"overflow_complex", "a complex number"));
        }
        Ok(self.kind == Kind::Complex64 && (overflows_f32(re) || overflows_f32(im)))
    }
}

#[inline]
fn overflows_f32(value: f64) -> bool {
    value.is_finite() && (value as f32).is_infinite()
}
