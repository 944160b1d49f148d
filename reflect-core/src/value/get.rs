//! Reading a value by its kind, and asking what a handle allows.

use core::fmt;

use super::{Value, ValueMut};
use crate::error::{Error, ErrorKind, Op};
use crate::ptr::{Identity, Integer, Scalar};
use crate::reflect::Reflect;
use crate::table::{CellKind, Kind, PointerKind, Type, Variant, flags, marks};

pub(super) const SIGNED: &str = "a signed integer";
pub(super) const UNSIGNED: &str = "an unsigned integer";

macro_rules! questions {
    ($handle:ident) => {
        impl $handle<'_> {
            /// The value's table.
            #[inline]
            pub fn ty(&self) -> &'static Type {
                self.0.ty()
            }

            /// The kind of the value's type.
            #[inline]
            pub fn kind(&self) -> Kind {
                self.ty().kind()
            }

            /// Whether setters may change the value. Of a `Value` that is never so.
            #[inline]
            pub fn can_set(&self) -> bool {
                !self.0.has(marks::UNSETTABLE)
            }

            /// Whether the value can be taken as its own type: it is exported, aligned and sized,
            /// and the handle is not borrowed.
            #[inline]
            pub fn can_interface(&self) -> bool {
                self.0.can_be_named()
            }

            /// Whether `addr` works, which it does unless the value is misaligned.
            #[inline]
            pub fn can_addr(&self) -> bool {
                !self.0.is_unaligned()
            }

            /// Whether every field on the way here was exported, and every type behind a `dyn` was `pub`.
            #[inline]
            pub fn is_exported(&self) -> bool {
                !self.0.has(marks::PRIVATE)
            }

            /// Whether the value's author hid it from output. Getters still read such a value, so check this
            /// before you show one.
            ///
            /// That is the case under a field that is marked `redact`, under a field whose `format` may leave
            /// something out, and for a type that is marked `without(Debug)`.
            #[inline]
            pub fn is_redacted(&self) -> bool {
                let value = Value(self.0.as_ref());
                value.is_hidden() || value.is_masked()
            }

            /// Whether the value lies under a field that is marked `redact`.
            #[inline]
            #[allow(dead_code, reason = "only one of the two handles needs it")]
            pub(crate) fn is_marked_redact(&self) -> bool {
                self.0.has(marks::REDACTED)
            }

            /// The number of fields of a struct, a tuple or the active variant.
            #[inline]
            pub fn num_field(&self) -> Result<usize, Error> {
                Ok(self.0.as_ref().fields(&"num_field")?.record().num_field())
            }

            /// The number of elements or entries, or of bytes in a string.
            #[inline]
            pub fn len(&self) -> Result<usize, Error> {
                let (place, op) = (self.0.as_ref().unsized_target(), &"len");
                match place.ty().kind() {
                    Kind::Map | Kind::Set => Ok(place.map(op)?.len()),
                    Kind::Array | Kind::Slice | Kind::String => Ok(place.indexable(op)?.len()),
                    Kind::Chan => Err(place.site().refuse(
                        op,
                        ErrorKind::WrongKind,
                        "an mpsc channel does not tell its length",
                    )),
                    _ => Err(place.site().wrong_kind(op, "a list, a map, a set or a string")),
                }
            }

            /// Whether [`len`](Self::len) is zero.
            pub fn is_empty(&self) -> Result<bool, Error> {
                self.len().map(|len| len == 0)
            }

            /// How many elements a list, entries a hash map or bytes a `String` can hold without growing.
            pub fn cap(&self) -> Result<usize, Error> {
                self.0.as_ref().unsized_target().capacity(&"cap")
            }

            /// The active variant of an enum.
            #[inline]
            pub fn variant(&self) -> Result<Variant, Error> {
                self.0.variant(&"variant")
            }

            /// The name of the active variant of an enum or an `Option`.
            pub fn variant_name(&self) -> Result<&'static str, Error> {
                match self.kind() {
                    Kind::Option => Ok(if self.is_nil()? { "None" } else { "Some" }),
                    _ => self.variant().map(Variant::name),
                }
            }

            /// Whether this is `None`, a dead `Weak`, an empty once cell or a null raw pointer.
            pub fn is_nil(&self) -> Result<bool, Error> {
                Value(self.0.as_ref()).nil()
            }
        }
    };
}
questions!(Value);
questions!(ValueMut);

impl<'a> Value<'a> {
    fn nil(self) -> Result<bool, Error> {
        let (place, ty, op) = (self.0, self.ty(), &"is_nil");
        match ty.kind() {
            _ if ty.pointer_kind() == Some(PointerKind::Weak)
                || ty.cell_kind() == Some(CellKind::Once) =>
            {
                match self.borrow() {
                    Err(error) if error.kind() == ErrorKind::Nil => Ok(true),
                    entered => entered.map(|_| false),
                }
            }
            Kind::Option => Ok(place.target(op)?.is_none()),
            Kind::RawPointer => Ok(place.held_address() == Some(0)),
            Kind::Pointer
            | Kind::Interface
            | Kind::Func
            | Kind::Chan
            | Kind::Map
            | Kind::Set
            | Kind::Slice => Ok(false),
            _ => Err(place.site().wrong_kind(op, "an option, a pointer or a container")),
        }
    }

    #[inline]
    pub(crate) fn integer(self) -> Option<Integer> {
        Integer::of(self.0.scalar()?)
    }

    #[cold]
    fn narrow<T: TryFrom<i128> + TryFrom<u128>>(self, op: Op, number: Integer) -> Result<T, Error> {
        let why = "the number needs more than 64 bits; use `int128` or `uint128`";
        number.to().ok_or_else(|| self.0.site().refuse(op, ErrorKind::Overflow, why))
    }

    /// A number, a `bool`, a `char` or a string, whichever this is. Like every getter, it reads what is redacted.
    #[inline(always)]
    pub fn scalar(&self) -> Option<Scalar<'a>> {
        self.0.scalar()
    }

    /// A signed integer, if it fits 64 bits.
    #[inline]
    pub fn int(self) -> Result<i64, Error> {
        let op = &"int";
        match self.0.scalar() {
            Some(Scalar::Int(number)) => Ok(number),
            Some(Scalar::Int128(number)) => self.narrow(op, Integer::Signed(number)),
            _ => Err(self.0.site().wrong_kind(op, SIGNED)),
        }
    }

    /// Any signed integer.
    #[inline]
    pub fn int128(self) -> Result<i128, Error> {
        match self.integer() {
            Some(Integer::Signed(number)) => Ok(number),
            _ => Err(self.0.site().wrong_kind(&"int128", SIGNED)),
        }
    }

    /// An unsigned integer, if it fits 64 bits.
    #[inline]
    pub fn uint(self) -> Result<u64, Error> {
        let op = &"uint";
        match self.0.scalar() {
            Some(Scalar::Uint(number)) => Ok(number),
            Some(Scalar::Uint128(number)) => self.narrow(op, Integer::Unsigned(number)),
            _ => Err(self.0.site().wrong_kind(op, UNSIGNED)),
        }
    }

    /// Any unsigned integer.
    #[inline]
    pub fn uint128(self) -> Result<u128, Error> {
        match self.integer() {
            Some(Integer::Unsigned(number)) => Ok(number),
            _ => Err(self.0.site().wrong_kind(&"uint128", UNSIGNED)),
        }
    }

    /// An `f32` or an `f64`.
    #[inline]
    pub fn float(self) -> Result<f64, Error> {
        match self.0.scalar() {
            Some(Scalar::F32(number)) => Ok(number.into()),
            Some(Scalar::F64(number)) => Ok(number),
            _ => Err(self.0.site().wrong_kind(&"float", "a float")),
        }
    }

    /// The real and imaginary parts of a complex number.
    pub fn complex(self) -> Result<(f64, f64), Error> {
        match self.0.scalar() {
            Some(Scalar::Complex64([re, im])) => Ok((re.into(), im.into())),
            Some(Scalar::Complex128([re, im])) => Ok((re, im)),
            _ => Err(self.0.site().wrong_kind(&"complex", "a complex number")),
        }
    }

    /// A `bool`.
    #[inline]
    pub fn bool(self) -> Result<bool, Error> {
        match self.0.scalar() {
            Some(Scalar::Bool(value)) => Ok(value),
            _ => Err(self.0.site().wrong_kind(&"bool", "a bool")),
        }
    }

    /// A `char`.
    #[inline]
    pub fn char(self) -> Result<char, Error> {
        match self.0.scalar() {
            Some(Scalar::Char(value)) => Ok(value),
            _ => Err(self.0.site().wrong_kind(&"char", "a char")),
        }
    }

    /// A `String` or a `str`, or a pointer to a `str` such as `&str` or `Cow<str>`.
    #[inline]
    pub fn string(self) -> Result<&'a str, Error> {
        self.0.unsized_target().str(&"string")
    }

    /// The elements of an array or a slice of `u8` that lies in one run.
    #[inline]
    pub fn bytes(self) -> Result<&'a [u8], Error> {
        let (place, op) = (self.0.unsized_target(), &"bytes");
        match place.open_list() {
            Some(list) if list.elem().kind() == Kind::U8 => list.memory().ok_or_else(|| {
                place.site().refuse(op, ErrorKind::NotContiguous, "its elements are not in one run")
            }),
            _ => Err(place.site().wrong_kind(op, "an array or a slice of `u8`")),
        }
    }

    /// The address that a pointer, a raw pointer or a function pointer holds, or where a list keeps
    /// its elements. It is for showing and comparing.
    pub fn pointer(self) -> Result<usize, Error> {
        let (place, op) = (self.0, &"pointer");
        Ok(match self.kind() {
            Kind::Slice => place.elements(op)?.start(),
            Kind::Map | Kind::Set | Kind::Chan => place.identity().addr,
            _ if self.ty().pointer_kind() == Some(PointerKind::Weak) => {
                self.borrow().map_or(0, |guard| guard.value().identity().addr)
            }
            Kind::Pointer | Kind::Interface => place.elem(op)?.identity().addr,
            _ => place.held_address().ok_or_else(|| {
                place.site().wrong_kind(op, "a pointer, a function or a container")
            })?,
        })
    }

    /// Where the value is, as a key.
    #[inline(always)]
    pub fn identity(self) -> Identity {
        self.0.identity()
    }

    /// The value as a `&T`: Go's `Interface().(T)`. `T` need not reflect.
    ///
    /// It is refused under an unexported field, since a shared reference to a `Cell` is already
    /// the right to write.
    #[inline]
    pub fn interface<T: 'static>(self) -> Result<&'a T, Error> {
        self.0.downcast(&"interface")
    }

    /// The value as a `&dyn Trait`, where its type lists the trait in `implements`. It passes
    /// through pointers, so it also casts one interface to another.
    pub fn cast<I: Reflect + ?Sized + 'static>(self) -> Result<&'a I, Error> {
        self.0.implementor(I::TYPE).cast(&"cast")
    }

    /// The type's own `Debug`, unless that is `reflect_fmt`'s derive or std's for a container, both
    /// of which print what the table says. A redacted or misaligned value gives `None`.
    #[inline(always)]
    pub fn own_debug(self) -> Option<impl fmt::Debug + use<'a>> {
        self.0.own_debug()
    }

    /// Whether nothing of the value may be shown: it is redacted, or its type is `without(Debug)`, and so
    /// may have one that hides any field.
    pub(crate) fn is_hidden(&self) -> bool {
        self.is_marked_redact() || self.ty().has(flags::WITHOUT_DEBUG)
    }

    /// Whether this is a field whose `format` is a mask, or a part of a field that has a `format`.
    #[inline]
    pub(crate) fn is_masked(&self) -> bool {
        if self.ty().is_formatted() {
            self.ty().format_masks()
        } else {
            self.0.has(marks::FORMATTED)
        }
    }

    /// Whether [`own_debug`](Value::own_debug) gives one.
    #[inline(always)]
    pub(crate) fn has_own_debug(&self) -> bool {
        !self.0.ty().has(flags::TABLE_DEBUG) && self.0.own_debug().is_some()
    }

    /// The `Display` of a derived or opaque type. A redacted or misaligned value gives `None`.
    #[inline]
    pub fn own_display(self) -> Option<impl fmt::Display + use<'a>> {
        self.0.own_display()
    }
}
