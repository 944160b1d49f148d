//! Defines which of Go's verbs are valid for each kind of scalar.

use reflect_core::Scalar;

/// A group of scalar types that accept the same verbs.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// `bool`.
    Bool,
    /// An integer or a `char`.
    Integer,
    /// A float or a complex number.
    Float,
    /// A string.
    Text,
}

impl Class {
    #[inline]
    pub(crate) fn of(scalar: Scalar<'_>) -> Class {
        match scalar {
            Scalar::Bool(_) => Class::Bool,
            Scalar::F32(_) | Scalar::F64(_) | Scalar::Complex64(_) | Scalar::Complex128(_) => {
                Class::Float
            }
            Scalar::String(_) => Class::Text,
            _ => Class::Integer,
        }
    }

    #[inline]
    pub(crate) const fn takes(self, verb: char) -> bool {
        match self {
            Class::Bool => matches!(verb, 'v' | 't'),
            Class::Integer => {
                matches!(verb, 'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X' | 'c' | 'q' | 'U')
            }
            Class::Float => {
                matches!(verb, 'v' | 'b' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'x' | 'X')
            }
            Class::Text => matches!(verb, 'v' | 's' | 'q' | 'x' | 'X'),
        }
    }
}

pub(crate) const fn is_verb(verb: char) -> bool {
    let takes = Class::Bool.takes(verb)
        || Class::Integer.takes(verb)
        || Class::Float.takes(verb)
        || Class::Text.takes(verb);
    takes || matches!(verb, 'T' | 'p')
}
