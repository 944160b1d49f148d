//! What one type may do with another: assignment, conversion, comparison and range.

use super::table::{Shape, traits};
use super::{Kind, PointerKind, Style, Type};
use crate::error::Error;
use crate::raw::Integer;

/// One of Go's rules of conversion, in Rust's terms.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Conversion {
    Copy,
    Number,
    Complex,
    CodePoint,
    Text,
    TextToList,
    ListToText,
    List,
    /// Between structs whose fields have the same names and types.
    Fields,
    /// Into or out of a one-field tuple struct, which is Go's named type.
    Wrap,
    Unwrap,
}

impl Type {
    /// Whether a value of this type can be stored in a slot of `other`. Rust has no implicit
    /// conversions, so the types must be the same.
    pub fn assignable_to(&self, other: &Type) -> bool {
        self == other
    }

    /// Whether [`Value::convert`](crate::Value::convert) has a rule from this type to `other`.
    pub fn convertible_to(&'static self, other: &'static Type) -> bool {
        self.conversion(other).is_some()
    }

    pub(crate) fn conversion(&'static self, to: &'static Type) -> Option<Conversion> {
        let whole = |ty: &Type| ty.kind.is_int() || ty.kind.is_uint() || ty.kind == Kind::Char;
        let real = |ty: &Type| whole(ty) || ty.kind.is_float();
        let text = |ty: &'static Type| ty.unsized_target().kind == Kind::String;
        let list_elem = |ty: &'static Type| {
            let list = ty.unsized_target();
            list.elem().ok().filter(|_| matches!(list.kind, Kind::Slice | Kind::Array))
        };
        let spells = |ty| list_elem(ty).is_some_and(|elem| elem.is::<u8>() || elem.is::<char>());
        Some(match () {
            () if self == to => Conversion::Copy,
            () if real(self) && real(to) => Conversion::Number,
            () if self.kind.is_complex() && to.kind.is_complex() => Conversion::Complex,
            () if whole(self) && text(to) => Conversion::CodePoint,
            () if text(self) && text(to) => Conversion::Text,
            () if text(self) && spells(to) && to.kind != Kind::Array => Conversion::TextToList,
            () if spells(self) && text(to) => Conversion::ListToText,
            () if list_elem(self).is_some() && list_elem(self) == list_elem(to) => Conversion::List,
            () if self.has_fields_of(to) => Conversion::Fields,
            () if self.newtype().is_some_and(|inner| inner.convertible_to(to)) => {
                Conversion::Unwrap
            }
            () if to.newtype().is_some_and(|inner| self.convertible_to(inner)) => Conversion::Wrap,
            () => return None,
        })
    }

    fn has_fields_of(&'static self, other: &'static Type) -> bool {
        let (Ok(ours), Ok(theirs)) = (self.fields(), other.fields()) else { return false };
        let describe = |field: super::Field| (field.name(), field.ty());
        !self.has_skipped_fields() && ours.map(describe).eq(theirs.map(describe))
    }

    fn newtype(&'static self) -> Option<&'static Type> {
        match self.shape {
            Shape::Record(record) if self.kind == Kind::Struct && record.form.buildable => {
                match (record.form.style, record.fields) {
                    (Style::Tuple, [only]) => Some(only.ty),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The `str` of a `&str`, the `[T]` of a `Box<[T]>`, and otherwise the type itself.
    pub(crate) fn unsized_target(&'static self) -> &'static Type {
        match (self.kind, self.pointer_kind(), self.elem()) {
            (Kind::Pointer, Some(PointerKind::Unique | PointerKind::Shared), Ok(elem))
                if !elem.is_sized() =>
            {
                elem
            }
            _ => self,
        }
    }

    /// Whether [`Value::equal`](crate::Value::equal), Go's `==`, applies. It does not to lists, maps,
    /// sets, cells, functions, channels and opaque types without `PartialEq`.
    pub fn comparable(&'static self) -> bool {
        match self.shape {
            Shape::Record(record) => record.fields.iter().all(|field| field.ty.comparable()),
            Shape::Enum(table) => table.fields.iter().all(|field| field.ty.comparable()),
            Shape::Option(option) => option.elem.comparable(),
            Shape::Array { elem, .. } => elem.comparable(),
            Shape::Pointer(_) | Shape::Interface(_) | Shape::Address(_) => true,
            Shape::Leaf => self.kind.is_basic() || self.caps().eq.is_some(),
            _ => false,
        }
    }

    /// Whether `elem` on a settable value of this type is settable too.
    #[cfg(feature = "serde")]
    pub(crate) fn target_is_settable(&self) -> bool {
        match self.shape {
            Shape::Pointer(pointer) => {
                let is_handle = matches!(pointer.follow, super::table::Follow::Handle(_));
                pointer.kind == PointerKind::Unique && !pointer.pinned && !is_handle
            }
            _ => true,
        }
    }

    /// A type that is not `pub`, and that a caller would have to write to name this one.
    pub(crate) fn private_part(&'static self) -> Option<&'static Type> {
        if self.has(traits::PRIVATE | traits::LIFETIME_FREE) {
            return self.has(traits::PRIVATE).then_some(self);
        } else if let Some(extras) = self.extras {
            return extras.arguments.iter().flatten().find_map(|table| table().private_part());
        }
        // The fields of std's types are their arguments. A derived type here has none.
        let fields = match self.shape {
            Shape::Func(func) => {
                let signature = (func.signature)();
                let params = signature.params.iter().map(|param| param.ty);
                return params.chain([signature.result]).find_map(Type::private_part);
            }
            Shape::Record(record) if !self.has(traits::REFINABLE) => record.fields,
            Shape::Enum(table) if !self.has(traits::REFINABLE) => table.fields,
            _ => &[],
        };
        let fields = fields.iter().map(|field| field.ty);
        fields.chain(self.key()).chain(self.elem()).find_map(Type::private_part)
    }

    /// Whether the type can hide no lifetime, so that its id can be trusted in a borrowed handle.
    pub(crate) fn is_lifetime_free(&self) -> bool {
        self.has(traits::LIFETIME_FREE)
            || match (self.kind, &self.shape) {
                (Kind::Tuple, Shape::Record(record)) => {
                    record.fields.iter().all(|field| field.ty.is_lifetime_free())
                }
                (_, Shape::Option(option)) => option.elem.is_lifetime_free(),
                (_, Shape::Array { elem, .. }) => elem.is_lifetime_free(),
                _ => false,
            }
    }

    /// Whether a signed integer type cannot hold `value`.
    pub fn overflow_int(&'static self, value: i64) -> Result<bool, Error> {
        if !self.kind.is_int() {
            return Err(self.wrong_kind(&"overflow_int", &"a signed integer"));
        }
        Ok(!self.holds(Integer::from(i128::from(value))))
    }

    /// Whether an unsigned integer type cannot hold `value`.
    pub fn overflow_uint(&'static self, value: u64) -> Result<bool, Error> {
        if !self.kind.is_uint() {
            return Err(self.wrong_kind(&"overflow_uint", &"an unsigned integer"));
        }
        Ok(!self.holds(Integer::from(u128::from(value))))
    }

    /// Whether a finite `value` would become infinite in a float type.
    #[inline]
    pub fn overflow_float(&'static self, value: f64) -> Result<bool, Error> {
        if !self.kind.is_float() {
            return Err(self.wrong_kind(&"overflow_float", &"a float"));
        }
        Ok(self.kind == Kind::F32 && overflows_f32(value))
    }

    /// Whether a finite part would become infinite in a complex type.
    pub fn overflow_complex(&'static self, re: f64, im: f64) -> Result<bool, Error> {
        if !self.kind.is_complex() {
            return Err(self.wrong_kind(&"overflow_complex", &"a complex number"));
        }
        Ok(self.kind == Kind::Complex64 && (overflows_f32(re) || overflows_f32(im)))
    }
}

#[inline]
fn overflows_f32(value: f64) -> bool {
    value.is_finite() && (value as f32).is_infinite()
}
