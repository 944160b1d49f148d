//! Getters that read a value by its kind, and queries about what a handle is allowed to do.

use core::fmt;

use super::{Value, ValueMut};
use crate::error::{Error, ErrorKind, Op};
use crate::ptr::{Identity, Integer, Scalar};
use crate::reflect::Reflect;
use crate::table::{CellKind, Kind, PointerKind, Type, Variant, flags, marks};

pub(super) const SIGNED: &str = "a signed integer";
pub(super) const UNSIGNED: &str = "an unsigned integer";

/// Defines the queries that `Value` and `ValueMut` have in common.
macro_rules! queries {
    ($handle:ident) => {
        impl $handle<'_> {
            /// The value's type.
            #[inline]
            pub fn ty(&self) -> &'static Type {
                self.0.ty()
            }

            /// The kind of the value's type.
            #[inline]
            pub fn kind(&self) -> Kind {
                self.ty().kind()
            }

            /// Whether setters may change the value. This is always false for a `Value`.
            #[inline]
            pub fn can_set(&self) -> bool {
                !self.0.has(marks::UNSETTABLE)
            }

            /// Whether [`Value::interface`] can return a reference to the value. The value must be
            /// exported, aligned and sized, and the handle must not be borrowed.
            #[inline]
            pub fn can_interface(&self) -> bool {
                self.0.can_be_named()
            }

            /// Whether [`addr`](Self::addr) succeeds, which it does unless the value is misaligned.
            #[inline]
            pub fn can_addr(&self) -> bool {
                !self.0.is_unaligned()
            }

            /// Whether every field on the path to this value is exported, and every type behind a
            /// `dyn` on that path is `pub`.
            #[inline]
            pub fn is_exported(&self) -> bool {
                !self.0.has(marks::PRIVATE)
            }

            /// Whether the type's author has hidden this value from output. Getters still read a
            /// redacted value, so check this before you display one.
            ///
            /// A value is redacted if it is inside a field that is marked `redact`, if it is inside
            /// a field whose `format` may leave something out, or if its type is marked
            /// `without(Debug)`.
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
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] if the value is not a struct, a tuple or an enum.
            #[inline]
            pub fn num_field(&self) -> Result<usize, Error> {
                Ok(self.0.as_ref().fields(&"num_field")?.record().num_field())
            }

            /// The number of elements in a list or a set, entries in a map, or bytes in a string.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value, including a channel.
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
            ///
            /// # Errors
            /// The same as for [`len`](Self::len).
            pub fn is_empty(&self) -> Result<bool, Error> {
                self.len().map(|len| len == 0).map_err(|error| error.during(&"is_empty"))
            }

            /// The capacity of a list, a hash map or a `String`: how many elements, entries or
            /// bytes it can hold without growing.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value, and for a map without a
            /// capacity, such as a `BTreeMap`.
            pub fn cap(&self) -> Result<usize, Error> {
                self.0.as_ref().unsized_target().capacity(&"cap")
            }

            /// The active variant of an enum.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] if the value is not an enum. `Option` has a kind of its
            /// own.
            #[inline]
            pub fn variant(&self) -> Result<Variant, Error> {
                self.0.variant(&"variant")
            }

            /// The name of the active variant of an enum or an `Option`.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value.
            pub fn variant_name(&self) -> Result<&'static str, Error> {
                match self.kind() {
                    Kind::Option => Ok(if self.is_nil()? { "None" } else { "Some" }),
                    _ => self.variant().map(Variant::name),
                }
            }

            /// Whether this is `None`, a `Weak` whose target was dropped, an empty once cell or a
            /// null raw pointer. Other pointers, functions, channels, slices, maps and sets are
            /// never nil.
            ///
            /// # Errors
            /// [`ErrorKind::WrongKind`] for any other kind of value, such as a number or a struct.
            pub fn is_nil(&self) -> Result<bool, Error> {
                Value(self.0.as_ref()).nil()
            }
        }
    };
}
queries!(Value);
queries!(ValueMut);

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

    /// Reads a number, a `bool`, a `char` or a string, and returns `None` for anything else. Like
    /// every getter, this also reads redacted values.
    #[inline(always)]
    pub fn scalar(&self) -> Option<Scalar<'a>> {
        self.0.scalar()
    }

    /// Reads a signed integer as an `i64`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not a signed integer, and [`ErrorKind::Overflow`]
    /// if it is an `i128` that does not fit.
    #[inline]
    pub fn int(self) -> Result<i64, Error> {
        let op = &"int";
        match self.0.scalar() {
            Some(Scalar::Int(number)) => Ok(number),
            Some(Scalar::Int128(number)) => self.narrow(op, Integer::Signed(number)),
            _ => Err(self.0.site().wrong_kind(op, SIGNED)),
        }
    }

    /// Reads a signed integer of any width.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not a signed integer.
    #[inline]
    pub fn int128(self) -> Result<i128, Error> {
        match self.integer() {
            Some(Integer::Signed(number)) => Ok(number),
            _ => Err(self.0.site().wrong_kind(&"int128", SIGNED)),
        }
    }

    /// Reads an unsigned integer as a `u64`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not an unsigned integer, and
    /// [`ErrorKind::Overflow`] if it is a `u128` that does not fit.
    #[inline]
    pub fn uint(self) -> Result<u64, Error> {
        let op = &"uint";
        match self.0.scalar() {
            Some(Scalar::Uint(number)) => Ok(number),
            Some(Scalar::Uint128(number)) => self.narrow(op, Integer::Unsigned(number)),
            _ => Err(self.0.site().wrong_kind(op, UNSIGNED)),
        }
    }

    /// Reads an unsigned integer of any width.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not an unsigned integer.
    #[inline]
    pub fn uint128(self) -> Result<u128, Error> {
        match self.integer() {
            Some(Integer::Unsigned(number)) => Ok(number),
            _ => Err(self.0.site().wrong_kind(&"uint128", UNSIGNED)),
        }
    }

    /// Reads an `f32` or an `f64`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not a float.
    #[inline]
    pub fn float(self) -> Result<f64, Error> {
        match self.0.scalar() {
            Some(Scalar::F32(number)) => Ok(number.into()),
            Some(Scalar::F64(number)) => Ok(number),
            _ => Err(self.0.site().wrong_kind(&"float", "a float")),
        }
    }

    /// Reads the real and imaginary parts of a complex number.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not a complex number.
    pub fn complex(self) -> Result<(f64, f64), Error> {
        match self.0.scalar() {
            Some(Scalar::Complex64([re, im])) => Ok((re.into(), im.into())),
            Some(Scalar::Complex128([re, im])) => Ok((re, im)),
            _ => Err(self.0.site().wrong_kind(&"complex", "a complex number")),
        }
    }

    /// Reads a `bool`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not a `bool`.
    #[inline]
    pub fn bool(self) -> Result<bool, Error> {
        match self.0.scalar() {
            Some(Scalar::Bool(value)) => Ok(value),
            _ => Err(self.0.site().wrong_kind(&"bool", "a bool")),
        }
    }

    /// Reads a `char`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the value is not a `char`.
    #[inline]
    pub fn char(self) -> Result<char, Error> {
        match self.0.scalar() {
            Some(Scalar::Char(value)) => Ok(value),
            _ => Err(self.0.site().wrong_kind(&"char", "a char")),
        }
    }

    /// Reads a `String`, a `str`, or a pointer to a `str` such as `&str` or `Cow<str>`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other value. Unlike Go's `String`, this does not format it.
    #[inline]
    pub fn string(self) -> Result<&'a str, Error> {
        self.0.unsized_target().str(&"string")
    }

    /// Reads an array or a list of `u8` as a byte slice.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other value, and [`ErrorKind::NotContiguous`] if the bytes
    /// are not contiguous, as in a `VecDeque` that has wrapped around.
    #[inline]
    pub fn bytes(self) -> Result<&'a [u8], Error> {
        let (place, op) = (self.0.unsized_target(), &"bytes");
        match place.open_list() {
            Some(list) if list.elem().kind() == Kind::U8 => list.memory().ok_or_else(|| {
                place.site().refuse(
                    op,
                    ErrorKind::NotContiguous,
                    "its elements are not contiguous in memory",
                )
            }),
            _ => Err(place.site().wrong_kind(op, "an array or a slice of `u8`")),
        }
    }

    /// Returns an address to display or compare. For a pointer, a raw pointer or a function
    /// pointer, this is the address that it holds. For a list, it is the address of the elements.
    /// For a map, a set or a channel, it is the address of the value itself.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other kind of value.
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

    /// Returns a key that identifies this value by its address and type.
    #[inline(always)]
    pub fn identity(self) -> Identity {
        self.0.identity()
    }

    /// Downcasts the value to a `&T`, like Go's `Interface().(T)`. `T` need not implement
    /// [`Reflect`].
    ///
    /// # Errors
    /// [`ErrorKind::WrongType`] if the value is not a `T`, or an
    /// [access error](Value#access-errors). An unexported field is refused because a shared
    /// reference is enough to change a `Cell` inside it.
    #[inline]
    pub fn interface<T: 'static>(self) -> Result<&'a T, Error> {
        self.0.downcast(&"interface")
    }

    /// Returns the value as a `&dyn Trait`, if its type lists the trait in
    /// `#[reflect(implements(..))]`. This follows pointers, so it can also cast one interface to
    /// another.
    ///
    /// # Errors
    /// [`ErrorKind::WrongType`] if the type does not list the trait, [`ErrorKind::WrongKind`] if
    /// `I` is not a `dyn` interface, or an [access error](Value#access-errors).
    pub fn cast<I: Reflect + ?Sized + 'static>(self) -> Result<&'a I, Error> {
        self.0.implementor(I::TYPE).cast(&"cast")
    }

    /// Returns an adapter that calls the type's own `Debug` implementation.
    ///
    /// Returns `None` if the value is redacted or misaligned. It also returns `None` if the
    /// implementation is `reflect_fmt`'s derive or std's for a container, because those print only
    /// what reflection already shows.
    #[inline(always)]
    pub fn own_debug(self) -> Option<impl fmt::Debug + use<'a>> {
        self.0.own_debug()
    }

    /// Whether no part of the value may be shown. That is the case under a `redact` field, and for
    /// a type marked `without(Debug)`, whose unknown `Debug` implementation might hide any field.
    pub(crate) fn is_hidden(&self) -> bool {
        self.is_marked_redact() || self.ty().has(flags::WITHOUT_DEBUG)
    }

    /// Whether this is a field whose `format` may hide some of its content, or is a part of a field
    /// that has any `format`.
    #[inline]
    pub(crate) fn is_masked(&self) -> bool {
        if self.ty().is_formatted() {
            self.ty().format_masks()
        } else {
            self.0.has(marks::FORMATTED)
        }
    }

    /// Whether [`own_debug`](Value::own_debug) returns `Some`.
    #[inline(always)]
    pub(crate) fn has_own_debug(&self) -> bool {
        !self.0.ty().has(flags::TABLE_DEBUG) && self.0.own_debug().is_some()
    }

    /// Returns an adapter that calls the `Display` implementation of a derived or opaque type.
    /// Returns `None` if there is no implementation, or if the value is redacted or misaligned.
    #[inline]
    pub fn own_display(self) -> Option<impl fmt::Display + use<'a>> {
        self.0.own_display()
    }
}
