//! The procedural macros of `reflect-core` and `reflect-fmt`. Use them through those crates, which
//! re-export them.
//!
//! `derive(Reflect)` generates a *table*: a constant `Type` that describes the fields and variants
//! of a type. The libraries read that table at run time, so the derive generates mostly data.
//!
//! # How a derive works
//!
//! Both `derive(Reflect)` and `derive(Debug)` take three steps:
//!
//! 1. **Parse** (`parse/`). The struct or enum and its attributes are read into an `Item`. This
//!    model treats a struct like an enum with one variant, so the later steps can handle both
//!    alike.
//! 2. **Check** (`check.rs`). Attributes that contradict each other or would have no effect are
//!    rejected. Errors from both steps are collected, so the user sees all of them at once.
//! 3. **Emit** (`emit/`). The impl is generated from the model. If there were errors, a stub impl
//!    is emitted with them, so that each use of the type does not cause another error.
//!
//! A macro sees only tokens, so it cannot know which type a name refers to or which traits that
//! type implements. The generated code leaves those questions to the compiler, using the helpers in
//! `reflect_core::__private` (their names start with `__`). It also contains code that never runs
//! and compiles only if the table matches the real type.
//!
//! `#[methods]` and `#[interface]` take similar steps for an impl block or a trait, in `methods/`.

#![forbid(unsafe_code)]

mod check;
mod emit;
mod errors;
#[cfg(feature = "methods")]
mod methods;
mod parse;
mod syntax;

use proc_macro::TokenStream;

/// Implements `Reflect` for a struct or an enum, by generating the table that describes it.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `tag(key = "value", ..)` | type, variant, field | attaches metadata, like a Go struct tag |
/// | `embed` | field | promotes its fields and methods |
/// | `export`, `readonly` | type, field | allows or forbids changes, whatever the visibility |
/// | `skip` | field | left out of the table |
/// | `redact` | field | hides the value in all output |
/// | `format = "{:#x}"` | field | how `Debug` and `pretty` show it |
/// | `transparent` | newtype | `Debug`, `pretty` and `json` show only its field |
/// | `opaque` | type, field | has no reflected parts, and prints with its own `Debug` |
/// | `remote = Type` | type | describes another crate's type |
/// | `with = Description` | field | uses a `remote` description, inside containers too |
/// | `implements(Trait, ..)` | type | lists the `#[interface]` traits that it can be cast to |
/// | `without(Trait, ..)` | type, field | does not look for these traits |
/// | `bound = ".."` | type | replaces the bounds on type parameters |
/// | `crate = path`, `fmt_crate = path` | type | where `reflect_core` and `reflect_fmt` are |
///
/// Write each attribute inside `#[reflect(..)]`. `docs/attributes.md` has the details.
#[proc_macro_derive(Reflect, attributes(reflect))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    derive(input, cfg!(feature = "docs"), emit::reflect::expand)
}

/// Implements `Debug` with the same output as std's derive, using the table from `derive(Reflect)`.
///
/// Unlike std's derive, it handles cycles and values of any depth, and it honours
/// `#[reflect(skip)]` and `#[reflect(redact)]`.
#[proc_macro_derive(Debug, attributes(reflect))]
pub fn derive_debug(input: TokenStream) -> TokenStream {
    derive(input, false, emit::debug::expand)
}

/// Makes the `pub` methods and associated functions of an impl block callable by name. Only one
/// impl block of a type can have this attribute.
///
/// A function that cannot be called by reflection, such as a generic or `async` function, is left
/// out. Looking it up by name returns an error that explains why.
///
/// `#[reflect(skip)]` leaves a method out. `#[reflect(variadic)]` on a final `&[T]` parameter lets
/// a caller pass the elements as separate arguments. `#[methods(crate = path)]` sets the path to
/// `reflect_core`.
#[cfg(feature = "methods")]
#[proc_macro_attribute]
pub fn methods(arguments: TokenStream, item: TokenStream) -> TokenStream {
    methods::expand_impl(arguments.into(), item.into()).into()
}

/// Implements `Reflect` for `dyn Trait`, so that reflection can see the concrete value behind a
/// trait object, as it can behind a Go interface.
///
/// Every type that implements the trait must also implement `Reflect`. If a type lists the trait in
/// `#[reflect(implements(..))]`, its reflected values can be cast to `dyn Trait`.
///
/// This macro takes the same attributes and argument as [`macro@methods`].
#[cfg(feature = "methods")]
#[proc_macro_attribute]
pub fn interface(arguments: TokenStream, item: TokenStream) -> TokenStream {
    methods::expand_trait(arguments.into(), item.into()).into()
}

/// Parses an item, checks it, and hands it to `emit` with the errors that were found.
fn derive(
    input: TokenStream,
    keeps_docs: bool,
    emit: fn(
        parse::model::Item<'_>,
        Result<(), proc_macro2::TokenStream>,
    ) -> proc_macro2::TokenStream,
) -> TokenStream {
    let input = if keeps_docs { input } else { parse::without_docs(input) };
    let input = parse::precedence::preserve(syn::parse_macro_input!(input as syn::DeriveInput));
    let mut errors = errors::Errors::default();
    let item = parse::model::Item::new(&input, &mut errors);
    check::item(&item, &mut errors);
    emit(item, errors.finish()).into()
}
