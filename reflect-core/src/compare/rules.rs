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

type Judge<'r> = dyn Fn(Value<'_>, Value<'_>) -> Result<bool, Error> + 'r;

/// What [`Differences`](super::Differences) takes for equal, beyond what
/// [`deep_equal`](crate::deep_equal) does.
///
/// In a path, `[*]` stands for any index or key, and no text at all for the value itself.
#[derive(Clone, Default)]
pub struct Rules<'r> {
    pub(super) paths: Vec<PathRule>,
    /// The type of each judge.
    pub(super) judged: Vec<TypeId>,
    judges: Vec<Rc<Judge<'r>>>,
    pub(super) tolerance: f64,
    equates_nan: bool,
}

#[derive(Clone)]
pub(super) struct PathRule {
    pub op: Op,
    pub path: Typed,
    pub effect: Effect,
}

#[derive(Clone)]
pub(super) enum Effect {
    Ignore,
    /// With the path from an element to its key.
    Unordered(Option<Typed>),
}

/// A path as it was given.
#[derive(Clone)]
pub(super) struct Typed {
    pub text: String,
    pub parsed: Result<Path, Error>,
}

impl Typed {
    fn new(text: &str) -> Typed {
        Typed { text: text.into(), parsed: Path::parse(text) }
    }
}

impl<'r> Rules<'r> {
    /// The rules of [`deep_equal`](crate::deep_equal), except that a function equals itself.
    pub fn new() -> Self {
        Rules::default()
    }

    fn at(mut self, op: Op, path: &str, effect: Effect) -> Self {
        self.paths.push(PathRule { op, path: Typed::new(path), effect });
        self
    }

    /// Leaves out a path and all under it.
    pub fn ignore(self, path: &str) -> Self {
        self.at(&"ignore", path, Effect::Ignore)
    }

    /// Compares the list at a path whatever its order. How often an element comes still counts.
    pub fn unordered(self, path: &str) -> Self {
        self.at(&"unordered", path, Effect::Unordered(None))
    }

    /// Like [`unordered`](Self::unordered), and compares the elements that are equal at the path `key`.
    pub fn key(self, path: &str, key: &str) -> Self {
        self.at(&"key", path, Effect::Unordered(Some(Typed::new(key))))
    }

    /// Takes two floats for equal if they are no further apart than this.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Rules { tolerance, ..self }
    }

    /// Takes NaN for equal to NaN.
    pub fn equate_nan(self) -> Self {
        Rules { equates_nan: true, ..self }
    }

    /// Compares each `T` with this function, which should not depend on the order of its arguments.
    ///
    /// A `&T` is the right to clone the value and to write to its cells. So under a private field the
    /// function is called only for plain data: scalars, strings, std's value types, the leaves of
    /// this crate's features, such as `Uuid`, and containers and fully exported types made of those.
    /// Any other `T` there cannot be compared.
    pub fn with<T: 'static>(self, is_equal: impl Fn(&T, &T) -> bool + 'r) -> Self {
        self.judge::<T>(move |left, right| {
            Ok(is_equal(left.0.lend(&"with")?, right.0.lend(&"with")?))
        })
    }

    /// Compares each `T` by its handles, private or not. With `None` the two cannot be compared.
    pub fn with_values<T: ?Sized + 'static>(
        self,
        is_equal: impl Fn(Value<'_>, Value<'_>) -> Option<bool> + 'r,
    ) -> Self {
        self.judge::<T>(move |left, right| {
            let why = "the option for its type gave no verdict";
            is_equal(left, right).ok_or(left.0.site().refuse(
                &"with",
                ErrorKind::NotComparable,
                why,
            ))
        })
    }

    fn judge<T: ?Sized + 'static>(
        mut self,
        judge: impl Fn(Value<'_>, Value<'_>) -> Result<bool, Error> + 'r,
    ) -> Self {
        self.judged.push(TypeId::of::<T>());
        self.judges.push(Rc::new(judge));
        self
    }

    /// The verdict of the last judge that was given for the type.
    pub(super) fn verdict(&self, left: Value<'_>, right: Value<'_>) -> Result<bool, Error> {
        let judge = self.judged.iter().rposition(|&id| id == left.ty().id());
        self.judges[judge.expect("the comparison stops only at these types")](left, right)
    }

    /// Whether two leaves that `deep_equal` tells apart are equal here.
    pub(super) fn excuses(&self, left: Value<'_>, right: Value<'_>) -> bool {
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
