//! Signatures, methods and interfaces as a table declares them.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::promote::{Route, Search};
use super::table::{InterfaceTable, Itab, Shape, Thunk};
use super::{Kind, Type};
use crate::error::{Cause, Error, Snippet};
use crate::raw::Mark;
use crate::{Builder, Owned};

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
    pub(crate) ty: &'static Type,
}

impl Param {
    /// The name, or nothing for a pattern and for a function pointer's parameter.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the parameter is `T`, `&T` or `&mut T`.
    pub const fn passing(&self) -> Passing {
        self.passing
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
        write!(f, "{}{colon}{prefix}{}", self.name, self.ty)
    }
}

/// The parameters and the result of a method or a function pointer. A receiver is not among them.
#[derive(Clone, Copy)]
pub struct Signature {
    pub(crate) params: &'static [Param],
    pub(crate) result: &'static Type,
    pub(crate) variadic: bool,
}

impl Signature {
    /// The parameters, in order.
    pub const fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The result, which is `()` where none is written.
    pub const fn result(&self) -> &'static Type {
        self.result
    }

    /// Whether the last parameter is a slice marked `#[reflect(variadic)]`.
    pub const fn is_variadic(&self) -> bool {
        self.variadic
    }

    /// The number of parameters.
    pub const fn num_in(&self) -> usize {
        self.params.len()
    }

    /// Zero where the result is `()`, and one otherwise.
    pub fn num_out(&self) -> usize {
        usize::from(!self.result.is::<()>())
    }

    /// Reads the argument at `index` from text, as [`Builder::parse`] does, if it is a scalar or a
    /// string. A signature gives no right to build any other type, which may be private.
    pub fn parse_argument(&self, index: usize, text: &str) -> Result<Owned<'static>, Error> {
        let (op, len) = (&"parse_argument", self.params.len());
        let ty = match self.params.last() {
            Some(last) if self.variadic && index >= len - 1 => last.ty.elem()?,
            _ => {
                self.params
                    .get(index)
                    .ok_or(Error::new(op, self.result, Cause::Range { index, len }))?
                    .ty
            }
        };
        match ty.kind() {
            Kind::String => Builder::of::<String>().parse(text),
            kind if kind.is_scalar() => Builder::within(ty, Mark::NONE).parse(text),
            _ => Err(ty.wrong_kind(op, &"a scalar or a string")),
        }
    }

    /// The result, as Go numbers it: there is at most one.
    pub fn out(&self, index: usize) -> Result<&'static Type, Error> {
        let len = self.num_out();
        if index < len {
            Ok(self.result)
        } else {
            Err(Error::new(&"out", self.result, Cause::Range { index, len }))
        }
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
    pub(crate) receiver: Passing,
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
        self.receiver
    }

    /// The other parameters and the result.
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
    /// The signature of a function pointer.
    pub fn signature(&'static self) -> Result<&'static Signature, Error> {
        match self.shape {
            Shape::Func(func) => Ok((func.signature)()),
            _ => Err(self.wrong_kind(&"signature", &"a function pointer")),
        }
    }

    /// The number of parameters of a function pointer.
    pub fn num_in(&'static self) -> Result<usize, Error> {
        self.signature().map(Signature::num_in)
    }

    /// The number of results of a function pointer; see [`Signature::num_out`].
    pub fn num_out(&'static self) -> Result<usize, Error> {
        self.signature().map(Signature::num_out)
    }

    /// The result of a function pointer; see [`Signature::out`].
    pub fn out(&'static self, index: usize) -> Result<&'static Type, Error> {
        self.signature()?.out(index)
    }

    /// Whether a function pointer is variadic. Only a method can be marked so.
    pub fn is_variadic(&'static self) -> Result<bool, Error> {
        self.signature().map(Signature::is_variadic)
    }

    /// The interface that this `dyn` type, or a pointer to it, stands for.
    pub(crate) fn interface_table(&self) -> Option<&'static InterfaceTable> {
        match (self.kind, &self.shape) {
            (_, Shape::Interface(table)) => Some(table),
            (Kind::Interface, Shape::Pointer(pointer)) => pointer.elem.get().interface_table(),
            _ => None,
        }
    }

    fn itabs(&self) -> &'static [Itab] {
        self.extras.map_or(&[], |extras| extras.itabs)
    }

    /// The proof for exactly this `dyn` type: none is given for `+ Send` or `+ Sync`.
    pub(crate) fn itab(&self, interface: &Type) -> Option<&'static Itab> {
        self.itabs().iter().find(|itab| (itab.interface)() == interface)
    }

    /// Whether the type lists `interface` in `#[reflect(implements(..))]`, or is that interface.
    /// Every type implements [`Any`](crate::Any).
    pub fn implements(&self, interface: &Type) -> bool {
        let Some(wanted) = interface.interface_table().map(|table| (table.plain)()) else {
            return false;
        };
        let is_wanted = |ty: &Type| ty.interface_table().is_some_and(|t| (t.plain)() == wanted);
        is_wanted(crate::type_of::<dyn crate::Any>())
            || is_wanted(self)
            || self.itabs().iter().any(|itab| is_wanted((itab.interface)()))
    }

    /// The type's own method tables: the inherent one first, then those of its interfaces.
    fn method_tables(&self) -> impl Iterator<Item = &'static [Method]> {
        let listed = self.itabs().iter().filter_map(|itab| (itab.interface)().interface_table());
        let interfaces = self.interface_table().into_iter().chain(listed);
        self.caps()
            .methods
            .into_iter()
            .chain(interfaces.map(|table| table.methods))
            .map(|get| get())
    }

    #[inline]
    pub(crate) fn inherent_method(&self, name: &str) -> Option<&'static Method> {
        named(self.caps().methods?(), name)
    }

    pub(crate) fn find_method(
        &'static self,
        name: &str,
    ) -> Result<(Route, &'static Method), Error> {
        let ty = self.pointee();
        let found =
            ty.search(ty.record(&"").ok(), |ty, _, report| match ty.inherent_method(name) {
                Some(method) => report(method),
                None => ty.method_tables().filter_map(|table| named(table, name)).for_each(report),
            });
        let cause = match found {
            Search::Found(route, method) => return Ok((route, method)),
            Search::Missing => Cause::NoMethod(Snippet::new(name)),
            Search::Ambiguous => Cause::Ambiguous(Snippet::new(name)),
        };
        Err(Error::new(&"method_by_name", ty, cause))
    }

    /// The method with this name: the type's own, an interface's, or an embedded type's. A pointer
    /// has the methods of its target.
    pub fn method_by_name(&'static self, name: &str) -> Result<&'static Method, Error> {
        self.find_method(name).map(|(_, method)| method)
    }

    /// Every method that [`Type::method_by_name`] finds, sorted by the bytes of the name.
    pub fn methods(&'static self) -> Vec<&'static Method> {
        let ty = self.pointee();
        let mut methods = Vec::new();
        ty.each_embedded(ty.record(&"").ok(), &mut |embedded, _| {
            for method in embedded.method_tables().flatten() {
                if let Err(at) = methods.binary_search_by(|m: &&Method| m.name.cmp(method.name))
                    && let Ok(method) = ty.method_by_name(method.name)
                {
                    methods.insert(at, method);
                }
            }
        });
        methods
    }

    /// The length of [`Type::methods`].
    pub fn num_method(&'static self) -> usize {
        self.methods().len()
    }

    /// The method at this position in [`Type::methods`].
    pub fn method(&'static self, index: usize) -> Result<&'static Method, Error> {
        let methods = self.methods();
        let len = methods.len();
        methods.get(index).copied().ok_or(Error::new(&"method", self, Cause::Range { index, len }))
    }
}

#[inline]
fn named(table: &'static [Method], name: &str) -> Option<&'static Method> {
    // Bisect down to a few, where comparing lengths beats comparing order.
    let mut table = table;
    while table.len() > 8 {
        let (low, high) = table.split_at(table.len() / 2);
        table = if name < high[0].name { low } else { high };
    }
    table.iter().find(|method| super::names::same(method.name.as_bytes(), name.as_bytes()))
}
