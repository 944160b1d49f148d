//! Formats the message of an [`Error`].

use alloc::vec::Vec;
use core::fmt;

use super::nearest::Suggestion;
use super::{Cause, Error, ErrorKind, Origin, Snippet};
use crate::table::{Kind, PointerKind, Receiver, Record, Type, flags, marks, short_name};

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin {
            Origin::Call { op, .. } => write!(f, "`{op}`"),
            Origin::Argument { param, .. } => write!(f, "`call`, parameter `{param}`,"),
            Origin::Path { position, call, .. } => {
                write!(f, "`{}` at byte {position}", call.name())
            }
        }?;
        if !(matches!(self.cause, Cause::Other(ErrorKind::Syntax, _)) && self.ty.is::<str>()) {
            write!(f, " on `{}`", self.ty)?;
        }
        if let Some(field) = self.mark().field()
            && self.kind() != ErrorKind::Unexported
        {
            match field.owner().name() {
                "" => write!(f, " in field {} of a tuple", field.name()),
                owner => write!(f, " in `{owner}.{}`", field.name()),
            }?;
        }
        f.write_str(": ")?;
        self.explain(f)
    }
}

/// Prints the same message as `Display`, because `unwrap` and `main` report errors with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// The part of the message that explains what went wrong, without the operation and the field.
    /// Use this if you report the location yourself.
    pub fn cause(self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.cause {
            Cause::Overflow(_) | Cause::WideOverflow(..) | Cause::Denied(_) => self.explain(f),
            _ => write!(f, "`{}`: ", self.ty).and_then(|()| self.explain(f)),
        })
    }

    fn explain(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = self.ty;
        let hidden = self.mark().has(marks::REDACTED);
        match self.cause {
            Cause::Kind(wanted) => {
                write!(f, "found kind {}, wanted {wanted}", ty.kind())?;
                if ty.has(flags::FALLBACK_LEAF) {
                    return explain_leaf(ty, f);
                }
                f.write_str(match ty.kind() {
                    _ if ty.pointer_kind() == Some(PointerKind::Weak) => "; enter it with `borrow`",
                    Kind::Pointer | Kind::Option | Kind::Interface => "; call `elem` first",
                    Kind::Cell => "; enter it with `borrow`",
                    _ => "",
                })
            }
            Cause::Wanted(name) => write!(f, "it is not a `{}`", short_name(name())),
            Cause::Given(given) => write!(f, "a `{given}` was given"),
            Cause::GivenNamed(name) => write!(f, "a `{}` was given", short_name(name())),
            Cause::Arity { given, wanted } => write!(f, "it has {wanted} parts, not {given}"),
            Cause::Arguments(given, signature) => {
                write!(f, "{given} arguments do not fit `{signature}`")
            }
            // The length of a redacted value is secret too.
            Cause::Range { index, .. } if hidden => write!(f, "{index} is out of range"),
            Cause::Range { index, len } => write!(f, "{index} is out of range: there are {len}"),
            Cause::NoField(name, _) if name.as_str().is_empty() => f.write_str("no field matches"),
            Cause::NoField(name, variant) => {
                let mut names = Vec::new();
                let only = ty.records().nth(variant.into());
                for searched in only.into_iter().chain(ty.records().filter(|_| only.is_none())) {
                    ty.each_embedded(Some(searched), &mut |_, record| {
                        names.extend(record.into_iter().flat_map(Record::fields).map(|f| f.name()));
                    });
                }
                missing(f, "field", name, &names)
            }
            Cause::NoVariant(_) if hidden => f.write_str("no variant has that name"),
            Cause::NoVariant(name) => {
                let names = ty.records().map(Record::name);
                missing(f, "variant", name, &names.collect::<Vec<_>>())
            }
            Cause::NoDiscriminant(_) if hidden => f.write_str("no variant has that discriminant"),
            Cause::NoDiscriminant(bytes) => write!(f, "no variant has the discriminant {}", i128::from_ne_bytes(bytes)),
            Cause::NoMethod(name) => {
                let names: Vec<_> = ty.methods().iter().map(|method| method.name()).collect();
                missing(f, "method", name, &names)?;
                f.write_str(match ty.kind() {
                    _ if !names.is_empty() => "",
                    Kind::Cell => "; enter the cell with `borrow` or `with_path`",
                    _ => "; only the methods of an impl block marked `#[reflect_core::methods]` can be called",
                })
            }
            Cause::NoFunction(name) => {
                missing(f, "function", name, &ty.functions().map(|it| it.name()).collect::<Vec<_>>())
            }
            Cause::NotCallable(row) => match row.receiver {
                Receiver::LeftOut => write!(f, "`{}` cannot be called by name: {}", row.name, row.doc),
                Receiver::None => write!(f, "`{}` takes no `self`; find it with `Builder::function`", row.name),
                _ => write!(f, "`{}` takes `self`; find it on a value, with `method_by_name`", row.name),
            },
            Cause::NoKey(Some(key)) if !hidden => write!(f, "no entry has the key `{key}`"),
            Cause::NoKey(_) => f.write_str("no entry has that key"),
            Cause::Ambiguous(name) => write!(
                f,
                "`{name}` matches more than once at the same depth; go through the embedded field"
            ),
            Cause::Nil => f.write_str("it holds nothing"),
            Cause::Denied(denied) => self.explain_denial(denied, f),
            Cause::Overflow(_) | Cause::WideOverflow(..) if hidden => {
                write!(f, "the number does not fit {ty}")
            }
            Cause::Overflow(number) => write!(f, "{number} does not fit {ty}"),
            Cause::Unparsable(_) if hidden => write!(f, "the text is not a valid {ty}"),
            Cause::Unparsable(text) => write!(f, "\"{text}\" is not a valid {ty}"),
            #[cfg(feature = "std")]
            Cause::Rejected(reason) => match reason.get().filter(|_| !hidden) {
                Some((text, reason)) => write!(f, "\"{text}\" is not a valid {ty}: {reason}"),
                None => write!(f, "the text is not a valid {ty}"),
            },
            Cause::WideOverflow(bytes, true) => {
                write!(f, "{} does not fit {ty}", i128::from_ne_bytes(bytes))
            }
            Cause::WideOverflow(bytes, false) => {
                write!(f, "{} does not fit {ty}", u128::from_ne_bytes(bytes))
            }
            Cause::Other(ErrorKind::NotComparable | ErrorKind::NotCopyable, _) if ty.traits().is_unprobed => {
                f.write_str("the derive could not see this leaf's traits; spell the field's type out, with full paths and no alias")
            }
            Cause::Other(_, why) => f.write_str(why),
            Cause::NoConversion(to) => write!(f, "it does not convert to `{to}`"),
            Cause::NotImplemented(interface) if ty.implements(interface) => write!(
                f,
                "its table does not show that it is as `Send` and `Sync` as `{interface}` requires; \
                 a table shows that only for a type that lists an interface, and \
                 a generic type needs those bounds in `#[reflect(bound = \"..\")]`"
            ),
            Cause::NotImplemented(interface) => {
                write!(f, "it does not list `{interface}` in `#[reflect(implements(..))]`")
            }
        }
    }

    fn explain_denial(&self, denied: u16, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self.kind() {
            ErrorKind::Unexported if let Some(private) = self.mark().private_type() => {
                write!(f, "`{private}` is a private type behind a `dyn`")?;
                ", so it can only be read and have its methods called; its author can make it `pub`, or mark it `#[reflect(export)]`"
            }
            ErrorKind::Unexported
                if let Some(field) = self.mark().field()
                    && field.marks() & marks::DECLARED_READONLY != 0 =>
            {
                write!(f, "field `{}` of `{}`", field.name(), field.owner())?;
                " is marked `readonly`, so it can only be read; its author can remove that attribute"
            }
            ErrorKind::Unexported => {
                match self.mark().field() {
                    Some(field) => write!(f, "field `{}` of `{}`", field.name(), field.owner())?,
                    None => f.write_str("the value")?,
                }
                " is not exported, so it can only be read; its author can export it with `pub` or \
                 `#[reflect(export)]`"
            }
            ErrorKind::NotSettable if denied & marks::FROZEN != 0 => {
                "it is a map key, a set element or pinned, so it is never settable"
            }
            ErrorKind::NotSettable => {
                "it lies behind a shared pointer or inside a string, so it is not settable; set that \
                 pointer or string itself, or enter a cell with `borrow_mut`"
            }
            ErrorKind::Borrowed => {
                "the handle is borrowed, so the lifetimes in its type are unknown; use the getters \
                 and setters by kind, or `value_of` on a `'static` type"
            }
            _ => "it is a misaligned field of a packed struct; `borrow` gives an aligned copy",
        };
        f.write_str(text)
    }
}

fn missing(f: &mut fmt::Formatter<'_>, what: &str, name: Snippet, names: &[&str]) -> fmt::Result {
    write!(f, "no {what} `{name}`{}", Suggestion { typed: name, names })
}

/// The third-party crates that a Cargo feature adds support for. Each entry is a crate's name,
/// followed by its supported versions if each version has a feature of its own.
const FEATURES: &str = "arrayvec bytes camino chrono indexmap num-complex rust_decimal secrecy semver \
    serde_json smallvec time tokio url uuid compact_str:0.8:0.9:0.10 glam:0.27:0.29:0.30:0.32:0.33:0.34 \
    hashbrown:0.14:0.15:0.16:0.17 jiff:0.2:1 ordered-float:4:5 parking_lot:0.12:0.13 smol_str:0.2:0.3";

/// Suggests the features that add support for the crate named `home`, if there are any. A type's
/// name does not include its crate's version, so every version is listed.
fn suggest_feature(home: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let home = if home == "lock_api" { "parking_lot" } else { home };
    let mut crates = FEATURES.split(' ').map(|entry| entry.split_once(':').unwrap_or((entry, "")));
    match crates.find(|(name, _)| name.replace('-', "_") == home) {
        None => Ok(()),
        Some((name, "")) => write!(f, "turn on the `{name}` feature of `reflect-core`, or "),
        Some((name, versions)) => {
            write!(f, "turn on the feature of `reflect-core` for your version of `{name}` (")?;
            for (index, version) in versions.split(':').enumerate() {
                let comma = if index == 0 { "" } else { ", " };
                write!(f, "{comma}`{name}{}` for {version}", version.replace('.', ""))?;
            }
            f.write_str("), or ")
        }
    }
}

/// The module paths of std's maps and sets.
const KEYED: [&str; 2] = ["std::collections::hash::", "alloc::collections::btree::"];

/// Explains why a type was treated as a leaf (a value without reflected parts), and how to make it
/// reflect.
fn explain_leaf(ty: &'static Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let unreflected_argument = ty.traits().unreflected_argument.map(|name| name());
    let name = unreflected_argument.unwrap_or(ty.full_name());
    if KEYED.iter().any(|module| name.starts_with(module)) {
        return f.write_str(
            "; it is a leaf because the generic type that holds it lacks the bounds that its keys need: \
             spell the field's type out, or add `Eq + Hash` or `Ord` with `#[reflect(bound = \"..\")]`",
        );
    }
    write!(f, "; it is a leaf because `{}` does not reflect: ", short_name(name))?;
    suggest_feature(name.split("::").next().unwrap_or(name), f)?;
    f.write_str(match unreflected_argument {
        Some(_) => "derive `Reflect` for it, or for a type of your own around it",
        None => "derive `Reflect` for it, or describe it with `#[reflect(remote = ..)]`",
    })?;
    if unreflected_argument.is_none() && name.contains('<') {
        f.write_str("; in a generic type, it may only lack a `#[reflect(bound = \"..\")]`")?;
    }
    Ok(())
}
