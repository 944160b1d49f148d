//! `errorf!`: an error with a formatted message, which keeps the error that it wraps.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::error::Error;
use core::fmt;

/// Go's `Errorf`: a [`FormattedError`] with the message that [`sprintf!`](crate::sprintf!) would give.
///
/// `%w` prints an error with its `Display`, and keeps it as the [`source`](Error::source). That argument is
/// moved, and must convert to `Box<dyn Error + Send + Sync>`. The others are borrowed. If there are several
/// `%w`, the first such argument is the source.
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

/// Evaluates each argument in turn. Only the format says which to move, and a macro cannot read it. So each
/// argument gets two methods of one name, and a constant decides which of them exists.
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

/// The message, since that is what `main` and `unwrap` show.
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

/// Makes the error.
pub fn __error(message: String, source: Option<Source>) -> FormattedError {
    FormattedError { message, source }
}

/// Implemented for every type if the condition is true, and for none otherwise.
pub trait __Holds<const CONDITION: bool> {}
impl<T: ?Sized> __Holds<true> for T {}

/// An argument that `%w` prints.
pub struct __Owning<E>(pub E);

impl<E: Into<Source>> __Owning<E> {
    /// Boxes the error, and asks for its message.
    pub fn prepare(self) -> __Wrapped {
        let source = self.0.into();
        __Wrapped(source.to_string(), source)
    }
}

/// A wrapped error with its message.
pub struct __Wrapped(String, Source);

impl __Wrapped {
    /// What the verbs print.
    pub fn shown(&self) -> &String {
        &self.0
    }

    /// The error.
    pub fn source(self) -> Option<Source> {
        Some(self.1)
    }
}

/// Any other argument.
pub struct __Borrowing<'a, T: ?Sized>(pub &'a T);

impl<'a, T: ?Sized> __Borrowing<'a, T> {
    /// Does nothing.
    pub fn prepare(self) -> Self {
        self
    }

    /// What the verbs print.
    pub fn shown(&self) -> &'a T {
        self.0
    }

    /// Nothing.
    pub fn source(self) -> Option<Source> {
        None
    }
}
