//! The `errorf!` macro, which creates an error with a formatted message and an optional source.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::error::Error;
use core::fmt;

/// Creates a [`FormattedError`], like Go's `Errorf`. The message is formatted as by
/// [`sprintf!`](crate::sprintf!), with at most 26 arguments.
///
/// The extra verb `%w` prints an error with its `Display` and keeps that error as the
/// [`source`](Error::source). A `%w` argument is moved, and must convert to
/// `Box<dyn Error + Send + Sync>`. Other arguments are borrowed. If there are several `%w`
/// arguments, the first is the source.
///
/// ```
/// use std::error::Error;
///
/// let cause = "x".parse::<u16>().unwrap_err();
/// let error = reflect_fmt::errorf!("port %q: %w", "x", cause);
/// assert_eq!(error.to_string(), r#"port "x": invalid digit found in string"#);
/// assert!(error.source().unwrap().is::<std::num::ParseIntError>());
/// ```
#[macro_export]
macro_rules! errorf {
    ($format:expr $(, $argument:expr)* $(,)?) => {
        $crate::__errorf!($format; 0 $(+ { ::core::stringify!($argument); 1 })*; []; 0;
            [__a __b __c __d __e __f __g __h __i __j __k __l __m __n __o __p __q __r __s __t __u __v __w __x __y __z];
            $($argument,)*)
    };
}

/// Evaluates the arguments of `errorf!` in order, moving those that `%w` prints.
///
/// A macro cannot read the format to learn which arguments those are. So for each argument it
/// defines two traits with the same method name, one that moves and one that borrows. A constant
/// computed from the format decides which trait is implemented.
#[doc(hidden)]
#[macro_export]
macro_rules! __errorf {
    ($format:expr; $count:expr; [$($done:ident)*]; $position:expr; [$method:ident $($methods:ident)*]; $next:expr, $($rest:tt)*) => {
        {
            const __WRAPS: bool = $crate::__private::__is_wrapped($format, $count, $position);
            trait __Moved: ::core::marker::Sized {
                fn $method(self) -> $crate::__private::__Owning<Self> { $crate::__private::__Owning(self) }
            }
            impl<T: $crate::__private::__Holds<__WRAPS>> __Moved for T {}
            trait __Borrowed {
                fn $method(&self) -> $crate::__private::__Borrowing<'_, Self> { $crate::__private::__Borrowing(self) }
            }
            impl<T: $crate::__private::__Holds<{ !__WRAPS }> + ?::core::marker::Sized> __Borrowed for T {}
            match ($next).$method().prepare() {
                argument => $crate::__errorf!($format; $count; [$($done)* argument]; $position + 1; [$($methods)*]; $($rest)*),
            }
        }
    };
    ($format:expr; $count:expr; [$($done:ident)*]; $position:expr; $methods:tt;) => {{
        let message = $crate::__formatted!([wrapping] $format; []; 0; $(*$done.shown(),)*);
        $crate::__private::__error(message, ::core::option::Option::None $(.or($done.source()))*)
    }};
    ($($too_many:tt)*) => { ::core::compile_error!("`errorf!` takes up to 26 arguments") };
}

type Source = Box<dyn Error + Send + Sync>;

/// The error that [`errorf!`](crate::errorf) makes.
pub struct FormattedError {
    message: String,
    source: Option<Source>,
}

impl fmt::Display for FormattedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.message)
    }
}

/// Writes the message, because `unwrap` and an error returned from `main` are shown with `Debug`.
impl fmt::Debug for FormattedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.message)
    }
}

impl Error for FormattedError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Creates the result of `errorf!`.
pub fn __error(message: String, source: Option<Source>) -> FormattedError {
    FormattedError { message, source }
}

/// Implemented for every type if the condition is true, and for none otherwise.
pub trait __Holds<const CONDITION: bool> {}
impl<T: ?Sized> __Holds<true> for T {}

/// An argument that `%w` prints.
pub struct __Owning<E>(pub E);

impl<E: Into<Source>> __Owning<E> {
    /// Boxes the error and formats its message.
    pub fn prepare(self) -> __Wrapped {
        let source = self.0.into();
        __Wrapped(source.to_string(), source)
    }
}

/// A wrapped error with its message.
pub struct __Wrapped(String, Source);

impl __Wrapped {
    /// Returns the value to print for this argument.
    pub fn shown(&self) -> &String {
        &self.0
    }

    /// Returns the error, to be used as the source.
    pub fn source(self) -> Option<Source> {
        Some(self.1)
    }
}

/// An argument that `%w` does not print, which is only borrowed.
pub struct __Borrowing<'a, T: ?Sized>(pub &'a T);

impl<'a, T: ?Sized> __Borrowing<'a, T> {
    /// Returns `self`. It exists so that the macro can treat both kinds of argument alike.
    pub fn prepare(self) -> Self {
        self
    }

    /// Returns the value to print for this argument.
    pub fn shown(&self) -> &'a T {
        self.0
    }

    /// Returns `None`, because a borrowed argument is never the source.
    pub fn source(self) -> Option<Source> {
        None
    }
}
