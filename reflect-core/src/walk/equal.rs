//! Go's `DeepEqual`, `Equal` and `IsZero`.

use super::Mismatch;
use super::comparison::{Comparison, Goal};
use crate::error::Error;
use crate::ptr::{Builder, Guards, Sides};
use crate::reflect::Reflect;
use crate::table::Kind;
use crate::value::{Value, View};

/// Whether two values are equal all the way down, private fields included and skipped ones not.
/// Neither needs `PartialEq`, and cycles are fine.
///
/// As in Go, NaN differs from itself unless both sides are the same pointer or container, and a
/// function differs from itself. If nothing differs, an opaque leaf without `PartialEq` or a cell
/// that is held gives an error. The cells that it enters stay entered until it returns.
///
/// ```
/// use std::rc::Rc;
///
/// assert!(reflect_core::deep_equal(&(1, Rc::new("a")), &(1, Rc::new("a")))?);
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[inline]
pub fn deep_equal<T: Reflect + ?Sized>(a: &T, b: &T) -> Result<bool, Error> {
    is_equal(Sides::new(a, b), Goal::DeepEqual)
}

impl Value<'_> {
    /// Like [`deep_equal`], for two handles. Values of different types differ.
    pub fn deep_equal(self, other: Value<'_>) -> Result<bool, Error> {
        is_equal(Sides::of_values(self, other), Goal::DeepEqual)
    }

    /// Go's `==`: pointers are equal if they have one target, and what is not
    /// [comparable](crate::Type::comparable) gives an error. Values of different types differ.
    pub fn equal(self, other: Value<'_>) -> Result<bool, Error> {
        is_equal(Sides::of_values(self, other), Goal::Equal)
    }

    /// Whether [`equal`](Value::equal) applies to this value, which for an interface depends on
    /// what it holds.
    pub fn comparable(self) -> bool {
        self.equal(self).is_ok()
    }

    /// Whether this is Go's zero: 0, `false`, `None`, an empty string or container, or a struct,
    /// array or cell of those. An enum or an opaque value is zero if it equals its `Default`.
    ///
    /// No user's `Default` is run for a value that is not exported. There, an enum is zero in its
    /// `#[default]` variant, and an opaque value only if its type is one of std's.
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

/// What cannot be compared is an error. For `deep_equal`, it is one only if nothing else differs.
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
