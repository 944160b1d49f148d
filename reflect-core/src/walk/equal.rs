//! Equality and zero tests, modelled on Go's `DeepEqual`, `Equal` and `IsZero`.

use super::Mismatch;
use super::comparison::{Comparison, Goal};
use crate::error::Error;
use crate::ptr::{Builder, Guards, Sides};
use crate::reflect::Reflect;
use crate::table::Kind;
use crate::value::{Value, View};

/// Compares two values recursively, including private fields but not fields marked `skip`. The type
/// does not need `PartialEq`, and the values may contain cycles.
///
/// As in Go, NaN differs from itself unless both sides are the same pointer or container, and a
/// function differs from itself. Each cell or lock that the comparison reads stays borrowed until
/// this function returns.
///
/// ```
/// use std::rc::Rc;
///
/// assert!(reflect_core::deep_equal(&(1, Rc::new("a")), &(1, Rc::new("a")))?);
/// # Ok::<(), reflect_core::Error>(())
/// ```
///
/// # Errors
/// A part that cannot be compared is an error only if no other part differs.
/// - [`NotComparable`](crate::ErrorKind::NotComparable) for a channel, or for an opaque value
///   without `PartialEq`.
/// - [`WouldBlock`](crate::ErrorKind::WouldBlock) for a cell or a lock that is held.
#[inline]
pub fn deep_equal<T: Reflect + ?Sized>(a: &T, b: &T) -> Result<bool, Error> {
    is_equal(Sides::new(a, b), Goal::DeepEqual)
}

impl Value<'_> {
    /// Compares two handles recursively. Values of different types are unequal.
    ///
    /// # Errors
    /// The errors are those of [`deep_equal`], which also describes the rules.
    pub fn deep_equal(self, other: Value<'_>) -> Result<bool, Error> {
        is_equal(Sides::of_values(self, other), Goal::DeepEqual)
    }

    /// Compares two values as Go's `==` does: pointers are equal if they point to the same target.
    /// Values of different types are unequal.
    ///
    /// # Errors
    /// [`NotComparable`](crate::ErrorKind::NotComparable) if the comparison reaches a part that is
    /// not [comparable](crate::Type::comparable), such as a `Vec` or a map.
    pub fn equal(self, other: Value<'_>) -> Result<bool, Error> {
        is_equal(Sides::of_values(self, other), Goal::Equal)
    }

    /// Whether [`equal`](Value::equal) applies to this value, which for an interface depends on
    /// what it holds.
    pub fn comparable(self) -> bool {
        self.equal(self).is_ok()
    }

    /// Whether this is a zero value in Go's sense: 0, `false`, `None`, an empty string or
    /// container, or a struct, array or cell of those. An enum or an opaque value is zero if it
    /// equals its `Default`.
    ///
    /// A user-defined `Default` is never called for a value that is not exported. Such an enum is
    /// zero if it is in its `#[default]` variant, and such an opaque value can be zero only if its
    /// type is from std.
    pub fn is_zero(self) -> bool {
        match self.view() {
            View::Int(0)
            | View::Uint(0)
            | View::Int128(0)
            | View::Uint128(0)
            | View::Bool(false)
            | View::Char('\0') => true,
            View::F32(_) | View::F64(_) => self.float().is_ok_and(|number| number == 0.0),
            View::Complex64(_) | View::Complex128(_) => {
                self.complex().is_ok_and(|parts| parts == (0.0, 0.0))
            }
            View::Struct(mut fields) => fields.all(|(_, field)| field.is_zero()),
            View::List(mut elements) if self.kind() == Kind::Array => elements.all(Value::is_zero),
            _ if self.is_nil().unwrap_or(false) || self.is_empty().unwrap_or(false) => true,
            View::Guarded if self.ty().pointer_kind().is_none() => {
                self.borrow().is_ok_and(|guard| guard.value().is_zero())
            }
            View::Enum(variant, _) if !self.is_exported() => variant.is_default(),
            View::Enum(..) | View::Opaque => {
                let builder =
                    self.0.builder(&"is_zero").ok().or_else(|| Builder::of_std(self.0.site()));
                let default = builder.and_then(|builder| builder.empty(true));
                default.is_some_and(|default| self.deep_equal(default.value()).unwrap_or(false))
            }
            _ => false,
        }
    }
}

/// Runs a comparison for its result alone. A part that cannot be compared is an error at once for
/// `Goal::Equal`, and otherwise only if nothing else differs.
fn is_equal(sides: Sides<'_>, goal: Goal) -> Result<bool, Error> {
    let guards = Guards::default();
    let mut comparison = Comparison::new(&guards, sides);
    comparison.goal = goal;
    let mut verdict = Ok(true);
    for mismatch in comparison {
        match mismatch {
            Mismatch::Unknown(.., error) if goal == Goal::Equal => return Err(error),
            Mismatch::Unknown(.., error) => verdict = verdict.and(Err(error)),
            _ => return Ok(false),
        }
    }
    verdict
}
