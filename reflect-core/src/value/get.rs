//! Reading a value by its kind, and asking what a handle allows.

use crate::error::{Cause, Error, Op};
use crate::raw::{Integer, marks};
use crate::{CellKind, Kind, PointerKind, Type, Value, ValueMut, Variant, View};

pub(super) const SIGNED: &&str = &"a signed integer";
pub(super) const UNSIGNED: &&str = &"an unsigned integer";

macro_rules! questions {
    ($handle:ident) => {
        impl $handle<'_> {
            /// The value's table.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn ty(&self) -> &'static Type {
                self.place().ty()
            }

            /// The kind of the value's type.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn kind(&self) -> Kind {
                self.ty().kind()
            }

            /// Whether setters may change the value. Of a `Value` that is never so.
            #[inline]
            pub fn can_set(&self) -> bool {
                !self.rights().mark().has(marks::UNSETTABLE)
            }

            /// Whether the value can be taken as its own type: it is exported, aligned and sized,
            /// and the handle is not borrowed.
            #[inline]
            pub fn can_interface(&self) -> bool {
                !self.place().as_named().mark().has(marks::PRIVATE | marks::BORROWED)
                    && self.can_addr()
                    && self.ty().is_sized()
            }

            /// Whether `addr` works, which it does unless the value is misaligned.
            #[inline]
            pub fn can_addr(&self) -> bool {
                !self.place().is_unaligned()
            }

            /// Whether every field on the way here was exported, and every type behind a `dyn` was `pub`.
            #[inline]
            pub fn is_exported(&self) -> bool {
                !self.place().mark().has(marks::PRIVATE)
            }

            /// Whether the value lies under a field marked `redact`. Getters still read it; whatever
            /// shows values to people must not.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn is_redacted(&self) -> bool {
                self.place().mark().has(marks::REDACTED)
            }

            /// The number of fields of a struct, a tuple or the active variant.
            #[inline]
            pub fn num_field(&self) -> Result<usize, Error> {
                Ok(self.place().record(&"num_field")?.0.len())
            }

            /// The number of elements or entries, or of bytes in a string.
            #[inline]
            pub fn len(&self) -> Result<usize, Error> {
                let (place, op) = (self.place().unsized_target(), &"len");
                match place.ty().kind() {
                    Kind::Map | Kind::Set => Ok(place.map(op)?.len()),
                    Kind::Array | Kind::Slice | Kind::String => Ok(place.indexable(op)?.len()),
                    Kind::Chan => {
                        Err(place
                            .error(op, Cause::Plain(&"an mpsc channel does not tell its length")))
                    }
                    _ => Err(place.wrong_kind(op, &"a list, a map, a set or a string")),
                }
            }

            /// Whether [`len`](Self::len) is zero.
            pub fn is_empty(&self) -> Result<bool, Error> {
                self.len().map(|len| len == 0)
            }

            /// How many elements a list can hold without growing.
            pub fn cap(&self) -> Result<usize, Error> {
                Ok(self.place().unsized_target().list_with_capacity(&"cap")?.1)
            }

            /// The active variant of an enum.
            #[inline]
            pub fn variant(&self) -> Result<Variant, Error> {
                self.place().variant(&"variant")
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
                Value::new(self.place()).nil()
            }
        }
    };
}
questions!(Value);
questions!(ValueMut);

impl<'a> Value<'a> {
    fn nil(self) -> Result<bool, Error> {
        let (place, ty, op) = (self.place(), self.ty(), &"is_nil");
        match ty.kind() {
            _ if ty.pointer_kind() == Some(PointerKind::Weak)
                || ty.cell_kind() == Some(CellKind::Once) =>
            {
                match self.borrow() {
                    Err(error) if error.kind() == crate::ErrorKind::Nil => Ok(true),
                    entered => entered.map(|_| false),
                }
            }
            Kind::Option => Ok(place.target(op)?.is_none()),
            Kind::RawPointer => Ok(place.held_address().is_some_and(<*const ()>::is_null)),
            Kind::Pointer
            | Kind::Interface
            | Kind::Func
            | Kind::Chan
            | Kind::Map
            | Kind::Set
            | Kind::Slice => Ok(false),
            _ => Err(place.wrong_kind(op, &"an option, a pointer or a container")),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn scalar(self) -> View<'a> {
        self.place().scalar_or(|| View::Opaque)
    }

    /// One comparison is quicker than the jump through a table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar_favouring(self, kind: Kind) -> View<'a> {
        if self.kind() == kind {
            self.scalar()
        } else {
            core::hint::cold_path();
            self.scalar()
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn integer(self) -> Option<Integer> {
        Some(match self.scalar() {
            View::Int(number) => Integer::Signed(number.into()),
            View::Int128(number) => Integer::Signed(number),
            View::Uint(number) => Integer::Unsigned(number.into()),
            View::Uint128(number) => Integer::Unsigned(number),
            _ => return None,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn narrow<T: TryFrom<i128> + TryFrom<u128>>(self, op: Op, number: Integer) -> Result<T, Error> {
        let overflow =
            || Cause::Plain(&"the number needs more than 64 bits; use `int128` or `uint128`");
        number.to().ok_or_else(|| self.place().error(op, overflow()))
    }

    /// A signed integer, if it fits 64 bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn int(self) -> Result<i64, Error> {
        let op = &"int";
        match self.scalar_favouring(Kind::I64) {
            View::Int(number) => Ok(number),
            View::Int128(number) => self.narrow(op, number.into()),
            _ => Err(self.place().wrong_kind(op, SIGNED)),
        }
    }

    /// Any signed integer.
    #[inline]
    pub fn int128(self) -> Result<i128, Error> {
        match self.integer() {
            Some(Integer::Signed(number)) => Ok(number),
            _ => Err(self.place().wrong_kind(&"int128", SIGNED)),
        }
    }

    /// An unsigned integer, if it fits 64 bits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn uint(self) -> Result<u64, Error> {
        let op = &"uint";
        match self.scalar_favouring(Kind::U64) {
            View::Uint(number) => Ok(number),
            View::Uint128(number) => self.narrow(op, number.into()),
            _ => Err(self.place().wrong_kind(op, UNSIGNED)),
        }
    }

    /// Any unsigned integer.
    #[inline]
    pub fn uint128(self) -> Result<u128, Error> {
        match self.integer() {
            Some(Integer::Unsigned(number)) => Ok(number),
            _ => Err(self.place().wrong_kind(&"uint128", UNSIGNED)),
        }
    }

    /// An `f32` or an `f64`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn float(self) -> Result<f64, Error> {
        match self.scalar_favouring(Kind::F64) {
            View::F32(number) => Ok(number.into()),
            View::F64(number) => Ok(number),
            _ => Err(self.place().wrong_kind(&"float", &"a float")),
        }
    }

    /// The real and imaginary parts of a complex number.
    pub fn complex(self) -> Result<(f64, f64), Error> {
        match self.scalar() {
            View::Complex64([re, im]) => Ok((re.into(), im.into())),
            View::Complex128([re, im]) => Ok((re, im)),
            _ => Err(self.place().wrong_kind(&"complex", &"a complex number")),
        }
    }

    /// A `bool`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bool(self) -> Result<bool, Error> {
        match self.scalar() {
            View::Bool(value) => Ok(value),
            _ => Err(self.place().wrong_kind(&"bool", &"a bool")),
        }
    }

    /// A `char`.
    #[inline]
    pub fn char(self) -> Result<char, Error> {
        match self.scalar() {
            View::Char(value) => Ok(value),
            _ => Err(self.place().wrong_kind(&"char", &"a char")),
        }
    }

    /// A `String` or a `str`, or a pointer to a `str` such as `&str` or `Cow<str>`.
    #[inline]
    pub fn string(self) -> Result<&'a str, Error> {
        self.place().unsized_target().str(&"string")
    }

    /// The elements of an array or a slice of `u8` that lies in one run.
    #[inline]
    pub fn bytes(self) -> Result<&'a [u8], Error> {
        let (place, op) = (self.place().unsized_target(), &"bytes");
        match place.list(op) {
            Ok(list) if list.elem().kind() == Kind::U8 => list
                .memory()
                .ok_or_else(|| place.error(op, Cause::Plain(&"its elements are not in one run"))),
            _ => Err(place.wrong_kind(op, &"an array or a slice of `u8`")),
        }
    }

    /// The address that a pointer, a raw pointer or a function pointer holds, or where a list keeps
    /// its elements. It is for showing and comparing.
    pub fn pointer(self) -> Result<usize, Error> {
        let (place, op) = (self.place(), &"pointer");
        let address = match self.kind() {
            Kind::Slice => place.list(op)?.start(),
            Kind::Map | Kind::Set | Kind::Chan => place.address(),
            _ if self.ty().pointer_kind() == Some(PointerKind::Weak) => {
                self.borrow().map_or(core::ptr::null(), |guard| guard.value().place().address())
            }
            Kind::Pointer | Kind::Interface => place.elem(op)?.address(),
            _ => place
                .held_address()
                .ok_or_else(|| place.wrong_kind(op, &"a pointer, a function or a container"))?,
        };
        Ok(address.addr())
    }

    /// The address, the length if it is unsized, and the type: a key that is equal for two handles
    /// exactly when they are on the same value in memory.
    pub fn identity(self) -> (usize, usize, core::any::TypeId) {
        self.place().identity()
    }
}
