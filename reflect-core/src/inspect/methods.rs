//! A type's methods and interfaces, and a function pointer's signature.

#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Cause, Error, Snippet};
use crate::table::{Method, Route, Search, Shape, Signature, Type};

impl Signature {
    /// The type of the result at `index`. The index mirrors Go's API; a Rust function has at most
    /// one result.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] unless `index` is less than [`num_out`](Self::num_out).
    pub fn out(&self, index: usize) -> Result<&'static Type, Error> {
        let len = self.num_out();
        if index < len {
            Ok(self.result)
        } else {
            Err(self.result.error(&"out", Cause::Range { index, len }))
        }
    }
}

impl Type {
    /// The signature of a function pointer or a closure.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn signature(&'static self) -> Result<&'static Signature, Error> {
        match self.shape {
            Shape::Func(func) => Ok((func.signature)()),
            _ => Err(self.wrong_kind(&"signature", "a function pointer or a closure")),
        }
    }

    /// The number of parameters of a function pointer or a closure.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn num_in(&'static self) -> Result<usize, Error> {
        self.signature().map(Signature::num_in)
    }

    /// The number of results of a function pointer or a closure; see [`Signature::num_out`].
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn num_out(&'static self) -> Result<usize, Error> {
        self.signature().map(Signature::num_out)
    }

    /// The result of a function pointer or a closure; see [`Signature::out`].
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type, and [`ErrorKind::NotFound`] if `index` is out
    /// of range.
    pub fn out(&'static self, index: usize) -> Result<&'static Type, Error> {
        self.signature()?.out(index)
    }

    /// Whether a function pointer or a closure is variadic. This mirrors Go's API; only a method
    /// can be marked variadic.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] for any other type.
    pub fn is_variadic(&'static self) -> Result<bool, Error> {
        self.signature().map(Signature::is_variadic)
    }

    /// Whether the type lists `interface` in `#[reflect(implements(..))]`, or is that interface.
    /// Every type implements [`Any`](crate::Any).
    pub fn implements(&self, interface: &Type) -> bool {
        let Some(wanted) = interface.interface_table().map(|table| (table.plain)()) else {
            return false;
        };
        let is_wanted = |ty: &Type| ty.interface_table().is_some_and(|t| (t.plain)() == wanted);
        wanted == core::any::TypeId::of::<dyn crate::reflect::Any>()
            || is_wanted(self)
            || self.itabs().iter().any(|itab| is_wanted((itab.interface)()))
    }

    /// Why there is no method with this name.
    fn missing_method(&self, name: &str) -> Cause {
        self.method_row(name).map_or(Cause::NoMethod(Snippet::new(name)), Cause::NotCallable)
    }

    /// The method, and the embedded fields that lead to its receiver.
    pub(crate) fn route_to_method(
        &'static self,
        name: &str,
    ) -> Result<(Route, &'static Method), Error> {
        let cause = match self.find_method(name) {
            Search::Found(route, method) => return Ok((route, method)),
            Search::Missing => self.pointee().missing_method(name),
            Search::Ambiguous => Cause::Ambiguous(Snippet::new(name)),
        };
        Err(self.pointee().error(&"method_by_name", cause))
    }

    /// The method with this name. It may belong to the type itself, to one of its interfaces or to
    /// an embedded type. A pointer has the methods of its target.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if there is no such method, and [`ErrorKind::Ambiguous`] if several
    /// embedded types have one at the same depth.
    pub fn method_by_name(&'static self, name: &str) -> Result<&'static Method, Error> {
        self.route_to_method(name).map(|(_, method)| method)
    }

    /// The length of [`Type::methods`].
    pub fn num_method(&'static self) -> usize {
        self.methods().len()
    }

    /// The method at this position in [`Type::methods`].
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is out of range.
    pub fn method(&'static self, index: usize) -> Result<&'static Method, Error> {
        let methods = self.methods();
        let len = methods.len();
        methods.get(index).copied().ok_or(self.error(&"method", Cause::Range { index, len }))
    }
}
