//! Calls to methods, associated functions, function pointers and closures.

mod arguments;
mod function;

pub use arguments::Arg;
pub use function::Function;

use crate::error::{Error, ErrorKind};
use crate::ptr::{Builder, Callee, Exclusive, Owned, Place, Shared};
use crate::table::{Method, Passing, Type};
use crate::value::{Value, ValueMut};

/// Limits how many embedded interfaces a method lookup passes through. The search could otherwise
/// loop, because an embedded interface may point back to the struct that embeds it.
const MAX_PROMOTIONS: usize = 64;

impl<'a, A> Place<'a, A> {
    /// Finds a method and binds it to its receiver, which is this value or a value that it points
    /// to or embeds.
    #[inline]
    fn method(
        self,
        name: &str,
        can_mutate: bool,
    ) -> Result<(Callee<'a, A>, &'static Method), Error> {
        let op = &"method_by_name";
        let (receiver, method) = match self.ty().inherent_method(name) {
            Some(method) => self.check_receiver(op).map(|()| (self, method))?,
            None => self.promoted_method(name)?,
        };
        if method.receiver() == Passing::Mut && !can_mutate {
            let why = "the method takes `&mut self`, so call it from a `ValueMut`";
            return Err(receiver.site().refuse(op, ErrorKind::WrongPassing, why));
        }
        Ok((receiver.bind(op, method)?, method))
    }

    fn promoted_method(mut self, name: &str) -> Result<(Self, &'static Method), Error> {
        let (op, site) = (&"method_by_name", self.site());
        for hop in 0..MAX_PROMOTIONS {
            // Repeat the lookup on an interface's concrete type, because only that type has the
            // methods that can be called on the value.
            self = self.pointee(op)?;
            let (route, method) = self.ty().route_to_method(name)?;
            if hop == 0 {
                self.check_receiver(op)?;
            }
            if route.iter().len() == 0 {
                return Ok((self, method));
            }
            self = self.field_by_index(op, &mut route.iter())?;
        }
        Err(site.refuse(op, ErrorKind::Cycle, "it embeds itself through an interface"))
    }
}

/// A method together with a shared receiver, ready to call. [`Value::method_by_name`] returns it.
///
/// ```
/// use reflect_core::{Reflect, value_of};
///
/// #[derive(Reflect)]
/// struct Student { age: u8 }
///
/// #[reflect_core::methods]
/// impl Student {
///     pub fn older(&self, years: u8) -> u8 { self.age + years }
/// }
///
/// let student = Student { age: 20 };
/// let older = value_of(&student).method_by_name("older")?;
/// assert_eq!(older.call(&[value_of(&2u8)])?.value().uint()?, 22);
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct BoundMethod<'a>(Callee<'a, Shared>, &'static Method);

/// A method together with a receiver that it may change. [`ValueMut::method_by_name`] returns it,
/// and a call consumes it.
pub struct BoundMethodMut<'a>(Callee<'a, Exclusive>, &'static Method);

macro_rules! calls {
    ([$($on_impl:tt)*] [$($on_method:tt)*] $ty:ty, |$this:ident| $callee:expr) => {
        impl $($on_impl)* $ty {
            /// Calls the function or method with `args`, and returns its result.
            ///
            /// A `&T` parameter borrows its argument, and a `T` parameter gets a [deep
            /// copy](Value::deep_copy). So does a `self` that is taken by value; use
            /// [`Owned::call_by_value`] to move it instead. The trailing arguments of a variadic
            /// method are collected into its slice.
            ///
            /// The result counts as [borrowed](Value#access-errors) unless its type is known to
            /// borrow nothing.
            ///
            /// # Errors
            /// The function does not run if there is an error.
            ///
            /// - [`ErrorKind::WrongType`] if the number or the types of the arguments are wrong.
            /// - [`ErrorKind::WrongPassing`] for a `&mut T` parameter, which needs
            ///   [`call_with`](Self::call_with).
            /// - An [access error](Value#access-errors) for an argument, or an error of
            ///   [`Value::deep_copy`] if a value cannot be copied.
            /// - When a [`Value`] is called: [`ErrorKind::WrongKind`] if it is not a function
            ///   pointer or a closure, [`ErrorKind::Nil`] if it is `None`, or an access error.
            #[inline]
            pub fn call $($on_method)* (self, args: &[Value<'a>]) -> Result<Owned<'a>, Error> {
                let $this = self;
                $callee.call_values(args, true)
            }

            /// Like [`call`](Self::call), but the last argument of a variadic method is the whole
            /// slice.
            ///
            /// # Errors
            /// The same as for [`call`](Self::call).
            pub fn call_slice $($on_method)* (self, args: &[Value<'a>]) -> Result<Owned<'a>, Error> {
                let $this = self;
                $callee.call_values(args, false)
            }

            /// Like [`call`](Self::call), but each [`Arg`] may also be owned or mutable.
            ///
            /// # Errors
            /// Those of [`call`](Self::call), and [`ErrorKind::NotSettable`] if the argument for a
            /// `&mut T` is read-only. [`ErrorKind::WrongPassing`] means that a `&mut T` got a
            /// shared handle, or that a reference got an owned argument which the result might
            /// borrow from.
            pub fn call_with $($on_method)* (
                self,
                args: impl IntoIterator<Item = Arg<'a>, IntoIter: ExactSizeIterator>,
            ) -> Result<Owned<'a>, Error> {
                let $this = self;
                $callee.call_with(None, &mut args.into_iter())
            }
        }
    };
}
calls!([<'a>] [] BoundMethod<'a>, |bound| bound.0);
calls!([<'a>] [] BoundMethodMut<'a>, |bound| bound.0);
calls!([] [<'a>] Function, |function| function.callee());
calls!([<'a>] [] Value<'a>, |function| function.0.pointee(&"call").and_then(Place::function)?);

macro_rules! methods {
    ($handle:ident, $bound:ident, can_mutate: $can_mutate:literal) => {
        impl<'a> $handle<'a> {
            /// Finds the method with this name and binds it to its receiver. The methods of a
            /// pointer's target and of embedded fields are found too.
            ///
            /// # Errors
            /// - [`ErrorKind::NotFound`] if there is no such method, and [`ErrorKind::Ambiguous`]
            ///   if several embedded fields have one at the same depth.
            /// - [`ErrorKind::WrongPassing`] if the method takes `&mut self` and this is not a
            ///   `ValueMut`, and [`ErrorKind::NotSettable`] if its receiver is read-only.
            /// - [`ErrorKind::Nil`] if the receiver is behind an `Option` that is `None`, and
            ///   [`ErrorKind::Guarded`] if it is behind a `Weak`.
            /// - An [access error](Value#access-errors).
            #[inline]
            pub fn method_by_name(self, name: &str) -> Result<$bound<'a>, Error> {
                self.0.method(name, $can_mutate).map(|(callee, method)| $bound(callee, method))
            }

            /// The method at this position in [`methods`](Self::methods).
            ///
            /// # Errors
            /// [`ErrorKind::NotFound`] if `index` is out of range, and the errors of
            /// [`method_by_name`](Self::method_by_name).
            pub fn method(self, index: usize) -> Result<$bound<'a>, Error> {
                let name = self.receiver_type().method(index)?.name();
                self.method_by_name(name)
            }

            /// The methods of the value's concrete type, sorted by name, `&mut self` ones included.
            pub fn methods(&self) -> alloc::vec::Vec<&'static Method> {
                self.receiver_type().methods()
            }

            /// The length of [`methods`](Self::methods).
            pub fn num_method(&self) -> usize {
                self.receiver_type().num_method()
            }

            fn receiver_type(&self) -> &'static Type {
                self.0.as_ref().pointee(&"").map_or(self.ty(), |place| place.ty())
            }
        }

        impl $bound<'_> {
            /// The method's name and signature.
            pub fn method(&self) -> &'static Method {
                self.1
            }

            /// Returns a builder for the argument at this position, so that you can create the
            /// argument from text or from a serde format.
            ///
            /// The builder makes a `T` for a `&T`, a `String` for a `&str`, a `Vec` for a `&[T]`,
            /// and an `Option<String>` for an `Option<&str>`. For a variadic method, each trailing
            /// position builds one element of the slice. A `&[&str]` cannot be built, because nothing
            /// would own its strings; take a `&[String]` instead.
            ///
            /// # Errors
            /// [`ErrorKind::NotFound`] if `index` is out of range, and [`ErrorKind::Unsized`] if
            /// the parameter borrows an unsized type that cannot be built, such as a `dyn Trait`.
            pub fn parameter(&self, index: usize) -> Result<Builder, Error> {
                self.0.parameter(index)
            }
        }

        impl core::fmt::Debug for $bound<'_> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.1.fmt(f)
            }
        }
    };
}
methods!(Value, BoundMethod, can_mutate: false);
methods!(ValueMut, BoundMethodMut, can_mutate: true);
