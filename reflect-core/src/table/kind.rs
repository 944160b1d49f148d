//! The small enums that classify a type.

use core::fmt;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// The family that a type belongs to, which decides what a handle can do with it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("Shown as `", $name, "`.")] $(#[$doc])* $kind,)*
        }

        impl Kind {
            /// The name that messages use for this kind.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Kind::$kind => $name,)*
                }
            }
        }
    };
}

// The predicates below rely on this order.
kinds! {
    I8 = "i8",
    I16 = "i16",
    I32 = "i32",
    I64 = "i64",
    Isize = "isize",
    I128 = "i128",
    U8 = "u8",
    U16 = "u16",
    U32 = "u32",
    U64 = "u64",
    Usize = "usize",
    U128 = "u128",
    F32 = "f32",
    F64 = "f64",
    /// `num_complex::Complex<f32>`.
    Complex64 = "complex64",
    /// `num_complex::Complex<f64>`.
    Complex128 = "complex128",
    Bool = "bool",
    Char = "char",
    /// `String` and `str`.
    String = "string",
    Struct = "struct",
    Tuple = "tuple",
    /// Any enum but `Option`.
    Enum = "enum",
    Option = "option",
    Array = "array",
    /// `Vec<T>`, `[T]` and `VecDeque<T>`.
    Slice = "slice",
    Map = "map",
    Set = "set",
    /// A reference or a smart pointer; see [`PointerKind`].
    Pointer = "pointer",
    /// A `dyn` interface, a pointer to one, or a handle such as `Value` that is itself reflected.
    Interface = "interface",
    /// A cell, a lock or an atomic; see [`CellKind`].
    Cell = "cell",
    /// `*const T`, `*mut T` and `NonNull<T>`, which are never followed.
    RawPointer = "raw pointer",
    /// A function pointer, or a `Box`, an `Rc` or an `Arc` of `dyn Fn`.
    Func = "func",
    /// One end of a `std::sync::mpsc` channel.
    Chan = "chan",
    /// A type without reflected parts, which prints through its own `Debug`.
    Opaque = "opaque",
}

impl Kind {
    #[inline(always)]
    const fn within(self, first: Kind, last: Kind) -> bool {
        first as u8 <= self as u8 && self as u8 <= last as u8
    }

    /// Whether this is a signed integer.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.within(Kind::I8, Kind::I128)
    }

    /// Whether this is an unsigned integer.
    #[inline]
    pub const fn is_uint(self) -> bool {
        self.within(Kind::U8, Kind::U128)
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.within(Kind::F32, Kind::F64)
    }

    /// Whether this is a complex number.
    #[inline]
    pub const fn is_complex(self) -> bool {
        self.within(Kind::Complex64, Kind::Complex128)
    }

    /// Whether this is a number, `bool` or `char`.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.within(Kind::I8, Kind::Char)
    }

    /// Whether this is a scalar or a string.
    #[inline(always)]
    pub const fn is_basic(self) -> bool {
        self as u8 <= Kind::String as u8
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a struct or a variant declares its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `Point { x: i32 }`
    Named,
    /// `Meters(f64)`
    Tuple,
    /// `Marker`
    Unit,
}

/// How a pointer holds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointerKind {
    /// `Box` and `&mut`: no other pointer reaches the target.
    Unique,
    /// `&`, `Rc`, `Arc` and `Cow`: other pointers may reach the target, so cycles are possible.
    Shared,
    /// `Weak`: [`Value::borrow`](crate::Value::borrow) reaches the target, unless it was dropped.
    Weak,
}

/// Which of std's pointers a type is; see [`Type::pointer_family`](crate::Type::pointer_family).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointerFamily {
    /// `&T`
    Ref,
    /// `&mut T`
    RefMut,
    /// `Box<T>`
    Box,
    /// `Rc<T>`
    Rc,
    /// `Arc<T>`
    Arc,
    /// `Cow<T>`
    Cow,
    /// The `Weak<T>` of an `Rc` or an `Arc`.
    Weak,
    /// A `Pin` around any of these.
    Pin,
    /// Another crate's pointer, or a handle such as `Value` that is itself reflected.
    Other,
}

/// Which of std's cells a [`Kind::Cell`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellKind {
    /// `Cell<T>`, read by copy.
    Cell,
    /// An atomic, read by copy.
    Atomic,
    /// `RefCell<T>`.
    RefCell,
    /// `Mutex<T>`.
    Mutex,
    /// `RwLock<T>`.
    RwLock,
    /// `OnceCell<T>` and `OnceLock<T>`.
    Once,
}

/// Which end of a channel a [`Kind::Chan`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChanDir {
    /// `Sender` and `SyncSender`.
    Send,
    /// `Receiver`.
    Recv,
}
