//! Calls to methods, associated functions, function pointers and closures.

mod arguments;
mod function;

pub use arguments::Arg;
pub use function::Function;

use crate::error::{Error, ErrorKind};
use crate::ptr::{Builder, Callee, Exclusive, Owned, Place, Shared};
use crate::table::{Method, Passing, Type};
use crate::value::{Value, ValueMut};

/// An embedded interface may hold the struct that embeds it.
const MAX_PROMOTIONS: usize = 64;

impl<'a, A> Place<'a, A> {
    /// Finds a method, and the value under this one that it belongs to.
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
            // An interface is asked again as its concrete type, which alone has the right tables.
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

/// A `&self` method with its receiver.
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

/// A method with a receiver that it may change. A call consumes it.
pub struct BoundMethodMut<'a>(Callee<'a, Exclusive>, &'static Method);

macro_rules! calls {
    ([$($on_impl:tt)*] [$($on_method:tt)*] $ty:ty, |$this:ident| $callee:expr) => {
        impl $($on_impl)* $ty {
            /// Calls it. A `&T` parameter borrows its argument, and a `T` takes a
            /// [deep copy](Value::deep_copy). The last arguments of a variadic method become its slice.
            /// A method that takes `self` by value gets a deep copy too; see [`Owned::call_by_value`].
            ///
            /// Nothing runs unless every argument is exported and has its parameter's type. The result
            /// is a borrowed handle unless its type is proved to borrow nothing.
            #[inline]
            pub fn call $($on_method)* (self, args: &[Value<'a>]) -> Result<Owned<'a>, Error> {
                let $this = self;
                $callee.call_values(args, true)
            }

            /// Like [`call`](Self::call), where a variadic method is given its slice whole.
            pub fn call_slice $($on_method)* (self, args: &[Value<'a>]) -> Result<Owned<'a>, Error> {
                let $this = self;
                $callee.call_values(args, false)
            }

            /// Like [`call`](Self::call), with arguments that may also be owned or mutable.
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
            /// The method with this name, of the value or of what it points to or embeds. A `&mut self`
            /// method needs a `ValueMut`. The value must be exported, and the handle not borrowed.
            #[inline]
            pub fn method_by_name(self, name: &str) -> Result<$bound<'a>, Error> {
                self.0.method(name, $can_mutate).map(|(callee, method)| $bound(callee, method))
            }

            /// The method at this position in [`methods`](Self::methods).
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

            /// The builder for the argument at this position, so that it can come from text or from
            /// a serde format. For a `&T` it builds the `T`, for a `&str` a `String`, for a `&[T]` a `Vec`,
            /// and for an `Option<&str>` an `Option<String>`. A variadic method has one for each element.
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
