//! Calls without a borrowed receiver: associated functions, and methods that take `self` by value.

use core::fmt;

use super::Arg;
use crate::error::{Cause, Error, ErrorKind, Snippet};
use crate::ptr::{Builder, Callee, Owned, Shared};
use crate::table::{Method, Passing, Receiver, Signature};

/// A `pub` function without a receiver, such as a constructor, from a type's `#[methods]` block.
///
/// ```
/// use reflect_core::{Builder, Reflect, value_of};
///
/// #[derive(Reflect)]
/// struct Sword { damage: u32 }
///
/// #[reflect_core::methods]
/// impl Sword {
///     pub fn new(damage: u32) -> Sword { Sword { damage } }
/// }
///
/// let sword = Builder::of::<Sword>().function("new")?.call(&[value_of(&7u32)])?;
/// assert_eq!(sword.take::<Sword>()?.damage, 7);
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Function(Builder, &'static Method);

impl Builder {
    /// The associated function with this name.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if there is no such function. If `#[methods]` had to leave the
    /// function out, the message says why.
    pub fn function(self, name: &str) -> Result<Function, Error> {
        let cause = match self.ty().method_row(name) {
            Some(row) if row.receiver == Receiver::None => return Ok(Function(self, row)),
            Some(row) => Cause::NotCallable(row),
            None => Cause::NoFunction(Snippet::new(name)),
        };
        Err(self.site().error(&"function", cause))
    }

    /// The associated functions, sorted by name.
    pub fn functions(self) -> impl Iterator<Item = Function> {
        self.ty().functions().map(move |row| Function(self, row))
    }
}

impl Function {
    /// The name, without `r#`.
    pub fn name(self) -> &'static str {
        self.1.name()
    }

    /// The parameters and the result.
    pub fn signature(self) -> &'static Signature {
        self.1.signature()
    }

    /// The doc comment. It is empty without the `docs` feature.
    pub fn doc(self) -> &'static str {
        self.1.doc()
    }

    /// The builder for the argument at this position; see
    /// [`BoundMethod::parameter`](crate::BoundMethod::parameter).
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if `index` is out of range, and [`ErrorKind::Unsized`] if the
    /// parameter borrows an unsized type that cannot be built, such as a `dyn Trait`.
    pub fn parameter(self, index: usize) -> Result<Builder, Error> {
        self.callee().parameter(index)
    }

    pub(super) fn callee<'a>(self) -> Callee<'a, Shared> {
        self.0.callee(self.1)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.fmt(f)
    }
}

impl<'a> Owned<'a> {
    /// Calls one of the type's own methods that takes `self` by value, and moves this value into
    /// it. When such a method is called through a handle, it gets a deep copy instead.
    ///
    /// # Errors
    /// [`ErrorKind::NotFound`] if there is no such method, [`ErrorKind::WrongPassing`] if it does
    /// not take this value as `self`, and the errors of
    /// [`BoundMethod::call_with`](crate::BoundMethod::call_with). The value is dropped on any
    /// error.
    pub fn call_by_value(
        self,
        name: &str,
        args: impl IntoIterator<Item = Arg<'a>, IntoIter: ExactSizeIterator>,
    ) -> Result<Owned<'a>, Error> {
        let op = &"call_by_value";
        let builder = self.value().builder().map_err(|error| error.during(op))?;
        self.ty().method_by_name(name).map_err(|error| error.during(op))?;
        let Some(method) =
            self.ty().inherent_method(name).filter(|it| it.receiver() == Passing::Value)
        else {
            let why =
                "the method does not take this value as `self`; find it with `method_by_name`";
            return Err(builder.site().refuse(op, ErrorKind::WrongPassing, why));
        };
        let callee: Callee<'a, Shared> = builder.callee(method);
        callee.call_with(Some(self), &mut args.into_iter())
    }
}
