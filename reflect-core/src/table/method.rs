//! The signatures, methods and interfaces that a table lists.
//!
//! An *interface* is a trait marked `#[interface]`. An *itab* records that a type implements an
//! interface. A *thunk* is a generated function that calls a method with type-erased arguments.

use alloc::vec::Vec;
use core::fmt;

use super::names::{SCANNED, same};
use super::{Addr, Erased, InterfaceTable, Kind, Search, Shape, Type};

/// Moves or borrows each of `args`, calls the function, and writes its result to `out`.
pub type Thunk = unsafe fn(callee: Erased, args: *const Erased, out: Addr);

/// The proof that a type implements an interface, named after Go's "interface table".
pub struct Itab {
    /// The `dyn` type.
    pub interface: fn() -> &'static Type,
    /// Which of `SEND` and `SYNC` the type is known to be.
    pub markers: u8,
    /// Takes a value's address, and writes a `dyn` pointer to that value to the second address.
    pub cast: unsafe fn(Addr, Addr),
}

/// The bit for `Send` in a set of marker traits.
pub(crate) const SEND: u8 = 1;
/// The bit for `Sync`.
pub(crate) const SYNC: u8 = 2;

/// The receiver of an entry in a method table.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// `&self`
    Ref,
    /// `&mut self`
    Mut,
    /// A `self` that is `Copy`.
    Copied,
    /// Any other `self`.
    Moved,
    /// An associated function, which has no receiver.
    None,
    /// A function that reflection cannot call. The entry's `doc` holds the reason.
    LeftOut,
}

/// How a parameter or a receiver is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// `T`
    Value,
    /// `&T`
    Ref,
    /// `&mut T`
    Mut,
}

/// A parameter of a method or a function pointer.
#[derive(Clone, Copy)]
pub struct Param {
    pub(crate) name: &'static str,
    pub(crate) passing: Passing,
    pub(crate) is_optional: bool,
    pub(crate) ty: &'static Type,
    /// The owned type that a caller builds and then borrows the argument from, if it is not `ty`.
    pub(crate) owned: Option<&'static Type>,
}

impl Param {
    /// The name. It is empty for a pattern and for a function pointer's parameter.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the parameter is `T`, `&T` or `&mut T`.
    pub const fn passing(&self) -> Passing {
        self.passing
    }

    /// Whether the parameter is an `Option<&T>` or an `Option<&mut T>`. If so,
    /// [`passing`](Self::passing) and [`ty`](Self::ty) describe the reference inside.
    pub const fn is_optional(&self) -> bool {
        self.is_optional
    }

    /// The `T` in `T`, `&T` or `&mut T`.
    pub const fn ty(&self) -> &'static Type {
        self.ty
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.name.is_empty() { "" } else { ": " };
        let prefix = match self.passing {
            Passing::Value => "",
            Passing::Ref => "&",
            Passing::Mut => "&mut ",
        };
        let (open, close) = if self.is_optional { ("Option<", ">") } else { ("", "") };
        write!(f, "{}{colon}{open}{prefix}{}{close}", self.name, self.ty)
    }
}

/// The parameters and the result of a method or a function pointer. A receiver is not among them.
#[derive(Clone, Copy)]
pub struct Signature {
    pub(crate) params: &'static [Param],
    pub(crate) result: &'static Type,
    pub(crate) borrows_nothing: fn() -> bool,
    pub(crate) variadic: bool,
}

impl Signature {
    /// The parameters, in order.
    pub const fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The return type, which is `()` if the function declares none.
    pub const fn result(&self) -> &'static Type {
        self.result
    }

    /// Whether the last parameter is a slice marked `#[reflect(variadic)]`.
    pub const fn is_variadic(&self) -> bool {
        self.variadic
    }

    /// Returns the type to build for the argument at `index`. Each element of a variadic slice
    /// counts as one argument.
    pub(crate) fn argument_type(&self, index: usize) -> Option<&'static Type> {
        match self.params.last() {
            Some(last) if self.variadic && index + 1 >= self.params.len() => last.ty.elem_type(),
            _ => self.params.get(index).map(|param| param.owned.unwrap_or(param.ty)),
        }
    }

    /// The number of parameters.
    pub const fn num_in(&self) -> usize {
        self.params.len()
    }

    /// The number of results: zero if the return type is `()`, and one otherwise.
    pub fn num_out(&self) -> usize {
        usize::from(!self.result.is::<()>())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        for (index, param) in self.params.iter().enumerate() {
            write!(f, "{}{param}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str(")")?;
        if self.num_out() == 0 { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

/// A `pub` method of a type, or a method of an interface.
pub struct Method {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) receiver: Receiver,
    pub(crate) signature: Signature,
    pub(crate) thunk: Thunk,
}

impl Method {
    /// The name, without `r#`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the method takes `self`, `&self` or `&mut self`.
    pub const fn receiver(&self) -> Passing {
        match self.receiver {
            Receiver::Ref => Passing::Ref,
            Receiver::Mut => Passing::Mut,
            _ => Passing::Value,
        }
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// Whether this is a callable method, and not an associated function or a `LeftOut` entry.
    #[inline]
    pub(crate) fn has_receiver(&self) -> bool {
        !matches!(self.receiver, Receiver::None | Receiver::LeftOut)
    }

    /// The return type and the parameters, without the receiver.
    pub const fn signature(&self) -> &Signature {
        &self.signature
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.signature)
    }
}

macro_rules! debug_as_display {
    ($($ty:ty),*) => {$(
        impl fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}
debug_as_display!(Param, Signature, Method, Type);

impl Type {
    /// Returns the interface table of a `dyn` type, or of a pointer to one.
    pub(crate) fn interface_table(&self) -> Option<&'static InterfaceTable> {
        match (self.kind, &self.shape) {
            (_, Shape::Interface(table)) => Some(table),
            (Kind::Interface, Shape::Pointer(pointer)) => pointer.elem.get().interface_table(),
            _ => None,
        }
    }

    pub(crate) fn itabs(&self) -> &'static [Itab] {
        self.extras.map_or(&[], |extras| extras.itabs)
    }

    /// Finds the itab that casts this type to the `dyn` type `interface`. The itab must also prove
    /// any `Send` or `Sync` bound of that `dyn` type.
    pub(crate) fn itab(&self, interface: &Type) -> Option<&'static Itab> {
        let Shape::Interface(wanted) = interface.shape else { return None };
        let fits = |itab: &&Itab| {
            wanted.markers & !itab.markers == 0
                && (itab.interface)()
                    .interface_table()
                    .is_some_and(|it| (it.plain)() == (wanted.plain)())
        };
        self.itabs().iter().find(fits)
    }

    /// Whether this is a `dyn Any` that can hold a `ty`. A `Send` or `Sync` bound can be proved
    /// only for scalars, strings and types that list an interface.
    pub(crate) fn takes_any(&self, ty: &Type) -> bool {
        let Shape::Interface(table) = self.shape else { return false };
        let known = if ty.kind.is_basic() {
            SEND | SYNC
        } else {
            ty.itabs().first().map_or(0, |it| it.markers)
        };
        (table.plain)() == core::any::TypeId::of::<dyn crate::Any>() && table.markers & !known == 0
    }

    /// The type's own method tables: the inherent one first, then those of its interfaces.
    fn method_tables(&self) -> impl Iterator<Item = &'static [Method]> {
        let listed = self.itabs().iter().filter_map(|itab| (itab.interface)().interface_table());
        let interfaces = self.interface_table().into_iter().chain(listed);
        self.traits()
            .methods
            .into_iter()
            .chain(interfaces.map(|table| table.methods))
            .map(|get| get())
    }

    #[inline]
    pub(crate) fn inherent_method(&self, name: &str) -> Option<&'static Method> {
        named(self.traits().methods?(), name).filter(|method| method.has_receiver())
    }

    /// Finds an entry by name in the type's own method tables, even one that is not a callable
    /// method.
    pub(crate) fn method_row(&self, name: &str) -> Option<&'static Method> {
        self.method_tables().find_map(|table| named(table, name))
    }

    /// The associated functions, sorted by name.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &'static Method> + use<> {
        let rows = self.traits().methods.map_or(&[][..], |get| get());
        rows.iter().filter(|row| row.receiver == Receiver::None)
    }

    /// Whether the method's thunk takes a value of exactly this type.
    #[inline]
    pub(crate) fn has_method(&self, method: &Method) -> bool {
        let lists = |table: fn() -> &'static [Method]| table().element_offset(method).is_some();
        let mut listed =
            self.itabs().iter().filter_map(|itab| (itab.interface)().interface_table());
        self.traits().methods.is_some_and(lists) || listed.any(|table| lists(table.methods))
    }

    /// Finds an inherent method, an interface's method or an embedded type's method. Pointers and
    /// options are searched as their target.
    pub(crate) fn find_method(&'static self, name: &str) -> Search<&'static Method> {
        let ty = self.pointee();
        ty.search(ty.record(), |ty, _, report| match ty.inherent_method(name) {
            Some(method) => report(method),
            None => ty
                .method_tables()
                .filter_map(|table| named(table, name))
                .filter(|row| row.has_receiver())
                .for_each(report),
        })
    }

    /// Every method that [`Type::method_by_name`] finds, sorted by the bytes of the name.
    pub fn methods(&'static self) -> Vec<&'static Method> {
        let ty = self.pointee();
        let mut methods = Vec::new();
        ty.each_embedded(ty.record(), &mut |embedded, _| {
            for method in embedded.method_tables().flatten() {
                if let Err(at) = methods.binary_search_by(|m: &&Method| m.name.cmp(method.name))
                    && let Search::Found(_, method) = ty.find_method(method.name)
                {
                    methods.insert(at, method);
                }
            }
        });
        methods
    }
}

#[inline]
fn named(table: &'static [Method], name: &str) -> Option<&'static Method> {
    if table.len() > SCANNED {
        return table.get(table.binary_search_by(|method| method.name.cmp(name)).ok()?);
    }
    table.iter().find(|method| same(method.name.as_bytes(), name.as_bytes()))
}
