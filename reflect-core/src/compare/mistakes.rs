//! Finds comparison options that can never apply to a type, such as a path with a typo.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use super::Rules;
use super::rules::{Effect, PathText};
use super::scope::is_wildcard;
use crate::error::{Cause, Error, ErrorKind, Op, Site, Snippet};
use crate::path::{Found, Step};
use crate::ptr::{Builder, Sides};
use crate::reflect::type_of;
use crate::table::{Kind, Mark, Type};

/// An option that can never apply; see [`Rules::mistakes`]. Its `Display` names the cause.
#[derive(Clone, Copy, Debug)]
pub struct RuleError<'r> {
    op: Op,
    text: Option<&'r str>,
    error: Error,
}

impl RuleError<'_> {
    pub(super) fn error(&self) -> Error {
        self.error.during(self.op)
    }
}

impl fmt::Display for RuleError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.op)?;
        self.text.iter().try_for_each(|text| write!(f, " of {text:?}"))?;
        match self.error.kind() {
            ErrorKind::Syntax if self.error.position().is_some() => write!(f, ": {}", self.error),
            _ => write!(f, ": {}", self.error.cause()),
        }
    }
}

/// The types that a path may lead to. There can be several after an enum. The list is empty after a
/// `dyn` or a dynamic value such as JSON, where any further step is accepted.
type Types = Vec<&'static Type>;

impl Rules<'_> {
    /// Returns the options that are malformed, or that cannot apply to any value of the compared
    /// types. A comparison does not report these by itself.
    #[doc(hidden)]
    pub fn mistakes(&self, sides: Sides<'_>) -> Vec<RuleError<'_>> {
        let mut mistakes = Vec::new();
        for rule in &self.paths {
            let checked = follow(sides.types(), &rule.path).map_err(|error| (&rule.path, error));
            let checked = checked.and_then(|types| {
                let Effect::Unordered(key) = &rule.effect else { return Ok(()) };
                let elements = each(types, elements).map_err(|error| (&rule.path, error))?;
                key.iter().try_for_each(|key| {
                    follow(elements.clone(), key).map(drop).map_err(|error| (key, error))
                })
            });
            if let Err((path, error)) = checked {
                mistakes.push(RuleError { op: rule.op, text: Some(&path.text), error });
            }
        }
        if self.tolerance < 0.0 || self.tolerance.is_nan() {
            let why = Cause::Other(ErrorKind::InvalidRange, "it must be zero or more");
            let op = &"tolerance";
            mistakes.push(RuleError { op, text: None, error: type_of::<f64>().error(op, why) });
        }
        mistakes
    }
}

fn follow(types: Types, path: &PathText) -> Result<Types, Error> {
    let steps = path.parsed.as_ref().map_err(|error| *error)?.steps();
    steps.iter().try_fold(types, |types, step| each(types, |ty| parts(ty, step, &[])))
}

/// Applies `step` to each type, looking through pointers, options and cells. Fails only if the step
/// fails for every type.
fn each(
    types: Types,
    step: impl Fn(&'static Type) -> Result<Types, Error>,
) -> Result<Types, Error> {
    let (mut found, mut failure) = (Types::new(), None);
    for mut ty in types {
        while matches!(ty.kind(), Kind::Pointer | Kind::Option | Kind::Cell) {
            ty = ty.elem()?;
        }
        if ty.kind() == Kind::Interface || ty.is_dynamic() {
            return Ok(Types::new());
        }
        let why = "a set's elements are matched by their own `Eq`, so no option reaches inside one";
        let in_set = || Err(ty.error(PATH, Cause::Other(ErrorKind::WrongKind, why)));
        match if ty.is::<()>() { in_set() } else { step(ty) } {
            Ok(parts) if parts.is_empty() => return Ok(parts),
            Ok(parts) => parts.into_iter().for_each(|part| {
                if !found.contains(&part) {
                    found.push(part);
                }
            }),
            Err(error) => _ = failure.get_or_insert(error),
        }
    }
    failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

const PATH: Op = &"path";

fn elements(ty: &'static Type) -> Result<Types, Error> {
    match ty.kind() {
        Kind::Array | Kind::Slice | Kind::Map => Ok(vec![ty.elem()?]),
        Kind::Set => Ok(vec![type_of::<()>()]),
        _ => Err(ty.wrong_kind(PATH, "a list")),
    }
}

/// The types that `step` leads to in a struct or in any variant of an enum. `around` lists the
/// types in which the step is already being looked up, because a newtype can contain itself.
fn fields(ty: &'static Type, step: &Step<'_>, around: &[&'static Type]) -> Result<Types, Error> {
    let (mut types, mut failure) = (Types::new(), None);
    for record in ty.records().filter(|_| !around.contains(&ty)) {
        let found = record.find_step(PATH, step).and_then(|found| match found {
            Found::Field(index) => Ok(vec![record.at(index).ty()]),
            Found::Inside(index) => {
                let around = [around, &[ty]].concat();
                each(vec![record.at(index).ty()], |inner| parts(inner, step, &around))
            }
            Found::Variant(variant) if variant.record().is_newtype() => {
                Ok(vec![variant.record().at(0).ty()])
            }
            Found::Variant(_) => Ok(vec![ty]),
        });
        match found {
            // No types means that any further step is accepted.
            Ok(found) if found.is_empty() => return Ok(found),
            Ok(found) => types.extend(found),
            Err(error) => failure = Some(error),
        }
    }
    match (failure, step) {
        _ if !types.is_empty() => Ok(types),
        (Some(error), _) if ty.kind() != Kind::Enum => Err(error),
        (_, Step::Field(name)) => Err(ty.error(PATH, Cause::NoField(Snippet::new(name), u16::MAX))),
        _ => Err(ty.wrong_kind(PATH, "a list")),
    }
}

fn parts(ty: &'static Type, step: &Step<'_>, around: &[&'static Type]) -> Result<Types, Error> {
    match (step, ty.kind()) {
        (_, Kind::Struct | Kind::Tuple | Kind::Enum) => fields(ty, step, around),
        (Step::Field(_), Kind::Map) => elements(ty),
        (Step::Field(_), Kind::Array | Kind::Slice) => {
            let why = "a list has no fields; put `[*]` first for every element, or an index such as `[0]`";
            Err(ty.error(PATH, Cause::Other(ErrorKind::WrongKind, why)))
        }
        (Step::Field(_), _) => Err(ty.has_no_fields(PATH)),
        (Step::Index(index), Kind::Array) if *index >= ty.len()? => {
            Err(ty.error(PATH, Cause::Range { index: *index, len: ty.len()? }))
        }
        (Step::Index(_), Kind::Array | Kind::Slice) => elements(ty),
        (Step::Key(text) | Step::Text(text), Kind::Map | Kind::Set) if !is_wildcard(step) => {
            let key = ty.key()?;
            if key.kind() == Kind::Enum {
                key.variant_by_name(text)?;
            } else if let Some(builder) = Builder::of_std(Site { ty: key, mark: Mark::NONE }) {
                builder.parse(text)?;
            }
            elements(ty)
        }
        (_, Kind::Array | Kind::Slice) if !is_wildcard(step) => Err(ty.wrong_kind(PATH, "a map")),
        _ => elements(ty),
    }
}
