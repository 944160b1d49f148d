//! The macros of `reflect-core` and `reflect-fmt`. Use them through those crates.
//!
//! A derive reads the syntax into a model, checks it, and emits tables from it.

#![forbid(unsafe_code)]

mod check;
mod emit;
mod errors;
#[cfg(feature = "methods")]
mod methods;
mod parse;
mod syntax;

use proc_macro::TokenStream;

/// Gives a struct or an enum its table.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `tag(key = "value", ..)` | type, variant, field | Go's struct tag |
/// | `embed` | field | promotes its fields and methods |
/// | `export`, `readonly` | type, field | exported or not, whatever the visibility |
/// | `skip` | field | left out of the table |
/// | `redact` | field | never shown |
/// | `format = "{:#x}"` | field | how `Debug` and `pretty` show it |
/// | `transparent` | newtype | `Debug`, `pretty` and `json` show only its field |
/// | `opaque` | type, field | a leaf that prints through its own `Debug` |
/// | `remote = Type` | type | describes another crate's type |
/// | `with = Description` | field | uses such a description, inside containers too |
/// | `implements(Trait, ..)` | type | lists interfaces |
/// | `without(Trait, ..)` | type, field | does not look for these traits |
/// | `bound = ".."` | type | replaces the bounds on type parameters |
/// | `crate = path`, `fmt_crate = path` | type | where `reflect_core` and `reflect_fmt` are |
///
/// Each goes in `#[reflect(..)]`. `docs/attributes.md` has the details.
#[proc_macro_derive(Reflect, attributes(reflect))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    derive(input, cfg!(feature = "docs"), emit::reflect::expand)
}

/// Prints exactly what std's `derive(Debug)` prints, from the table of `derive(Reflect)`.
///
/// It survives cycles and any depth, and honours `#[reflect(skip)]` and `#[reflect(redact)]`.
#[proc_macro_derive(Debug, attributes(reflect))]
pub fn derive_debug(input: TokenStream) -> TokenStream {
    derive(input, false, emit::debug::expand)
}

/// Makes the `pub` methods and associated functions of an impl block callable by name. A type has one
/// such block.
///
/// A function that cannot be called through a table, such as a generic or an `async` one, is left out.
/// Asking for it by name gives an error with the reason.
///
/// `#[reflect(skip)]` leaves a method out, and `#[reflect(variadic)]` on a last `&[T]` parameter lets
/// a call list its elements. `#[methods(crate = path)]` says where `reflect_core` is.
#[cfg(feature = "methods")]
#[proc_macro_attribute]
pub fn methods(arguments: TokenStream, item: TokenStream) -> TokenStream {
    methods::expand_impl(arguments.into(), item.into()).into()
}

/// Makes `dyn Trait` reflect, as Go's interfaces do. Every type that implements the trait must
/// reflect, and one that lists it in `#[reflect(implements(..))]` can be cast to it.
///
/// It takes the same attributes and argument as [`macro@methods`].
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
    let input = parse::precedence::kept(syn::parse_macro_input!(input as syn::DeriveInput));
    let mut errors = errors::Errors::default();
    let item = parse::model::Item::new(&input, &mut errors);
    check::item(&item, &mut errors);
    emit(item, errors.finish()).into()
}
