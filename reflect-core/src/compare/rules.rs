//! The options of a comparison.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use crate::error::{Error, ErrorKind, Op};
use crate::path::Path;
use crate::table::Kind;
use crate::value::Value;

type Comparator<'r> = dyn Fn(Value<'_>, Value<'_>) -> Result<bool, Error> + 'r;

/// Options that make [`Differences`](super::Differences) accept values as equal which
/// [`deep_equal`](crate::deep_equal) would not.
///
/// Some options take a [`Path`] as text. In such a path, `[*]` matches any index or key, and the
/// empty string refers to the whole value.
#[derive(Clone, Default)]
pub struct Rules<'r> {
    pub(super) paths: Vec<PathRule>,
    /// The types that have a custom comparison. `comparators` has their functions, in the same
    /// order.
    pub(super) custom_types: Vec<TypeId>,
    comparators: Vec<Rc<Comparator<'r>>>,
    pub(super) tolerance: f64,
    equates_nan: bool,
}

#[derive(Clone)]
pub(super) struct PathRule {
    pub op: Op,
    pub path: PathText,
    pub effect: Effect,
}

#[derive(Clone)]
pub(super) enum Effect {
    Ignore,
    /// Ignore the list's order. The optional path leads from an element to its key.
    Unordered(Option<PathText>),
}

/// A path as the user wrote it, and the result of parsing it.
#[derive(Clone)]
pub(super) struct PathText {
    pub text: String,
    pub parsed: Result<Path, Error>,
}

impl PathText {
    fn new(text: &str) -> PathText {
        PathText { text: text.into(), parsed: Path::parse(text) }
    }
}

impl<'r> Rules<'r> {
    /// The rules of [`deep_equal`](crate::deep_equal), except that a function equals itself.
    pub fn new() -> Self {
        Rules::default()
    }

    fn at(mut self, op: Op, path: &str, effect: Effect) -> Self {
        self.paths.push(PathRule { op, path: PathText::new(path), effect });
        self
    }

    /// Ignores the value at `path`, and everything inside it.
    pub fn ignore(self, path: &str) -> Self {
        self.at(&"ignore", path, Effect::Ignore)
    }

    /// Ignores the order of the list at `path`. The number of times that an element occurs still
    /// matters.
    pub fn unordered(self, path: &str) -> Self {
        self.at(&"unordered", path, Effect::Unordered(None))
    }

    /// Ignores the order of the list at `path`, like [`unordered`](Self::unordered), and matches
    /// its elements by key. `key` is a path within an element, such as `id`. Two elements with
    /// equal keys are compared with each other.
    pub fn key(self, path: &str, key: &str) -> Self {
        self.at(&"key", path, Effect::Unordered(Some(PathText::new(key))))
    }

    /// Treats two floats as equal if they differ by at most `tolerance`.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Rules { tolerance, ..self }
    }

    /// Treats NaN as equal to NaN.
    pub fn equate_nan(self) -> Self {
        Rules { equates_nan: true, ..self }
    }

    /// Compares each `T` with this function, which should not depend on the order of its arguments.
    ///
    /// The function could clone a `T` or write to its cells through the reference. So inside a
    /// private field it is called only for plain data: scalars, strings, std's value types, the
    /// types that this crate's features support, such as `Uuid`, and containers and fully exported
    /// types made of those. Any other `T` inside a private field is reported as
    /// [`Mismatch::Unknown`](crate::Mismatch::Unknown).
    pub fn with<T: 'static>(self, is_equal: impl Fn(&T, &T) -> bool + 'r) -> Self {
        self.add_comparator::<T>(move |left, right| {
            Ok(is_equal(left.0.lend(&"with")?, right.0.lend(&"with")?))
        })
    }

    /// Compares each `T` with a function that takes two [`Value`]s. Unlike [`with`](Self::with),
    /// this works for any type inside a private field. The function returns `None` if it cannot
    /// compare the values.
    pub fn with_values<T: ?Sized + 'static>(
        self,
        is_equal: impl Fn(Value<'_>, Value<'_>) -> Option<bool> + 'r,
    ) -> Self {
        self.add_comparator::<T>(move |left, right| {
            let why = "the option for its type gave no verdict";
            is_equal(left, right).ok_or(left.0.site().refuse(
                &"with",
                ErrorKind::NotComparable,
                why,
            ))
        })
    }

    fn add_comparator<T: ?Sized + 'static>(
        mut self,
        comparator: impl Fn(Value<'_>, Value<'_>) -> Result<bool, Error> + 'r,
    ) -> Self {
        self.custom_types.push(TypeId::of::<T>());
        self.comparators.push(Rc::new(comparator));
        self
    }

    /// Compares two values with the function that was most recently registered for their type.
    pub(super) fn compare_custom(&self, left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
        let index = self.custom_types.iter().rposition(|&id| id == left.ty().id());
        self.comparators[index.expect("the comparison stops only at these types")](left, right)
    }

    /// Whether these rules accept two leaves as equal, although `deep_equal` found them different.
    pub(super) fn tolerates(&self, left: Value<'_>, right: Value<'_>) -> bool {
        let is_near = |a: f64, b: f64| {
            a == b
                || (a - b).abs() <= self.tolerance
                || (self.equates_nan && a.is_nan() && b.is_nan())
        };
        match left.kind() {
            _ if left.ty() != right.ty() => false,
            Kind::Func => left.pointer().ok() == right.pointer().ok(),
            #[cfg(feature = "serde_json")]
            Kind::Opaque => {
                let float = |side: Value<'_>| {
                    side.0.lend::<serde_json::Number>(&"").ok().filter(|it| it.is_f64())?.as_f64()
                };
                float(left).zip(float(right)).is_some_and(|(a, b)| is_near(a, b))
            }
            Kind::F32 | Kind::F64 => {
                left.float().ok().zip(right.float().ok()).is_some_and(|(a, b)| is_near(a, b))
            }
            Kind::Complex64 | Kind::Complex128 => (left.complex().ok().zip(right.complex().ok()))
                .is_some_and(|(a, b)| is_near(a.0, b.0) && is_near(a.1, b.1)),
            _ => false,
        }
    }
}

impl fmt::Debug for Rules<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").field("tolerance", &self.tolerance).finish_non_exhaustive()
    }
}
