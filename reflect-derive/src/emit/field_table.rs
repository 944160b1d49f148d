//! Generates the expression for the table of a field, a parameter or a result.
//!
//! The type need not implement `Reflect`: in `Vec<Foreign>`, the `Vec` is still reflected and
//! `Foreign` becomes a leaf. `reflect-core` works this out at compile time, from a chain of method
//! calls (see its `describe/search.rs`). Each `__step` call resolves one type, and later calls
//! probe each leaf for its traits. This module estimates from the syntax how long that chain must
//! be.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Generics, PathArguments, Type};

use crate::parse::attributes::Attributes;
use crate::syntax::{code, ends, is_familiar, is_plain, last_segment, may_be_std, mentions, parts};

/// The name of a trait, and the name of the method that probes a type for it.
pub type Question = (&'static str, &'static str);

pub const DEBUG: Question = ("Debug", "debug");
pub const DISPLAY: Question = ("Display", "display");
/// Unlike `ANY_DEFAULT`, this probe applies only to `'static` types.
const DEFAULT: Question = ("Default", "default");
pub const ANY_DEFAULT: Question = ("Default", "any_default");
pub const CLONE: Question = ("Clone", "clone");
pub const EQ: Question = ("PartialEq", "eq");
pub const PARSE: Question = ("FromStr", "parse");
pub const PARSE_ERROR: Question = ("FromStr", "parse_error");
pub const SERIALIZE: Question = ("Serialize", "serialize");
pub const DESERIALIZE: Question = ("Deserialize", "deserialize");

/// Extra steps and leaves for each chain, because an alias can hide more types than the syntax
/// shows.
const SPARE_STEPS: usize = 8;
const SPARE_LEAVES: usize = 1;

/// Returns source text that probes for each trait that `attrs` does not turn off.
pub fn questions(all: impl IntoIterator<Item = Question>, attrs: &Attributes) -> String {
    let mut calls = String::new();
    for (name, method) in all {
        if attrs.probes(name)
            && (cfg!(feature = "serde") || !matches!(name, "Serialize" | "Deserialize"))
        {
            calls.extend([".__", method, "()"]);
        }
    }
    calls
}

/// The surroundings of a type whose table is being generated.
pub struct Context<'a> {
    pub generics: &'a Generics,
    /// The name of the type being derived, if that type is certain to implement `Reflect`.
    pub own_name: Option<&'a Ident>,
    pub attrs: &'a Attributes,
    pub role: Role,
    /// The marker type that selects the full table or the smaller table for printing.
    pub mode: &'static str,
}

/// Where the type appears. Unlike a field, a parameter or a result does not need `Debug` and may
/// elide lifetimes.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "methods"), expect(dead_code))]
pub enum Role {
    Field,
    Parameter,
    Result,
}

impl Context<'_> {
    /// Generates the table of `ty`. `name` is how expressions refer to that type (see `pasted.rs`).
    pub fn table(&self, ty: &Type, name: &TokenStream) -> TokenStream {
        let ((first, last), mode) =
            (ends(&ty.to_token_stream()), Ident::new(self.mode, Span::call_site()));
        let is_opaque = self.attrs.has("opaque");
        if self.is_known(ty) && self.attrs.with.is_empty() && !is_opaque {
            let (probe, source) =
                (quote_spanned!(first=> __Probe::<), quote_spanned!(last=> >::SOURCE));
            return quote!(__table::<#mode, _>(#probe #name #source));
        }
        let (hint, chain) = (self.hint(ty), self.chain(ty, true));
        let is_container = !is_unfamiliar_generic(ty);
        let (function, arguments, search) = match () {
            () if is_opaque => {
                ("__found_leaf", quote!(), closure("__search", &format!("__search{chain}")))
            }
            () if !self.attrs.with.is_empty() => {
                let with = self.with();
                ("__found_with", quote!(#with,), closure("__search", &format!("__search{chain}")))
            }
            // A generic type's own table misses impls that exist only for some arguments. The field
            // names those arguments, so probe for such impls here.
            () if self.role != Role::Result
                && holds_unfamiliar_generic(ty)
                && (cfg!(feature = "serde") || !is_container) =>
            {
                let mut asked = vec![SERIALIZE];
                asked.extend([DISPLAY, ANY_DEFAULT].into_iter().filter(|_| !is_container));
                // Probing a type with a lifetime for `DeserializeOwned` can cause a borrow error
                // instead of returning false.
                if !mentions(ty, &|_, is_lifetime| is_lifetime) && !self.mentions_parameter(ty) {
                    asked.push(DESERIALIZE);
                    asked.extend([PARSE, PARSE_ERROR, CLONE].into_iter().filter(|_| !is_container));
                }
                let body =
                    format!("(__search.__begin(){chain}, __whole{})", questions(asked, self.attrs));
                // The compiler reports errors at the `_`, so give it the span of the field's type.
                let arguments = quote_spanned!(last=> #is_container, _,);
                ("__refined", arguments, closure("__search, __whole", &body))
            }
            () => ("__found", quote!(), self.search(ty)),
        };
        let function = Ident::new(function, first);
        quote_spanned!(last=> #function::<#mode, #name, #hint, #arguments _>(#search))
    }

    /// Generates the closure that resolves `ty` and probes its leaves for their traits.
    pub fn search(&self, ty: &Type) -> TokenStream {
        closure("__search", &format!("__search.__begin(){}", self.chain(ty, true)))
    }

    /// Generates a tuple of the field's `with` types, padded to three, or `()` if there are none.
    pub fn with(&self) -> TokenStream {
        let given = self.attrs.with.iter().map(ToTokens::to_token_stream);
        let padded = given
            .chain(std::iter::repeat(quote!(())))
            .take(if self.attrs.with.is_empty() { 0 } else { 3 });
        quote!((#(#padded),*))
    }

    /// Returns source text for the calls that resolve `ty`. If `probe_leaves` is true, they also
    /// probe its leaves for their traits.
    pub fn chain(&self, ty: &Type, probe_leaves: bool) -> String {
        let (steps, leaves) = match self.attrs.has("opaque") {
            true => (0, 1),
            false => self.extent(ty, (SPARE_STEPS, SPARE_LEAVES)),
        };
        let mut traits = vec![DISPLAY, EQ, CLONE, SERIALIZE];
        if self.role != Role::Field {
            traits.extend([DEBUG, ("Sized", "sized")]);
        }
        if self.role != Role::Result {
            traits.extend([DEFAULT, PARSE, PARSE_ERROR, DESERIALIZE]);
        }
        let leaves = vec![questions(traits, self.attrs); if probe_leaves { leaves } else { 0 }];
        format!("{}.__stop(){}", ".__step()".repeat(steps), leaves.join(".__next()"))
    }

    /// Adds the number of types written in `ty` to `steps`, and the possible leaves to `leaves`.
    fn extent(&self, ty: &Type, (steps, leaves): (usize, usize)) -> (usize, usize) {
        let is_known = self.is_known(ty) && self.attrs.with.is_empty();
        let own =
            (steps + 1, leaves + usize::from(!(is_known || is_familiar(ty) && may_be_std(ty))));
        parts(ty)
            .into_iter()
            .flatten()
            .filter(|_| !is_known)
            .fold(own, |sum, part| self.extent(part, sum))
    }

    /// Whether the syntax suggests that `ty` implements `Reflect`, so that no search is needed. If
    /// the guess is wrong, the whole type becomes an opaque leaf.
    pub fn is_known(&self, ty: &Type) -> bool {
        let is_ours = last_segment(ty).is_some_and(|segment| {
            let name = &segment.ident;
            self.own_name.is_some_and(|own| name == own || name == "Self")
                || (self.is_param(name) && self.role == Role::Field)
        });
        is_ours
            || (is_plain(ty)
                && parts(ty).is_some_and(|parts| parts.into_iter().all(|part| self.is_known(part))))
    }

    fn is_param(&self, name: &Ident) -> bool {
        self.generics.type_params().any(|param| param.ident == *name)
    }

    fn mentions_parameter(&self, ty: &Type) -> bool {
        mentions(ty, &|ident, _| {
            self.is_param(ident) || (ident == "Self" && !self.generics.params.is_empty())
        })
    }

    /// Whether `ty` names a lifetime, a generic parameter or `Self`.
    fn is_generic(&self, ty: &Type) -> bool {
        mentions(ty, &|ident, is_lifetime| {
            is_lifetime
                || ident == "Self"
                || self.is_param(ident)
                || self.generics.const_params().any(|param| param.ident == *ident)
        })
    }

    /// Generates a hint that says which parts of the type are `'static`. The compiler verifies it.
    fn hint(&self, ty: &Type) -> TokenStream {
        match self.role {
            Role::Field => {}
            Role::Parameter if !self.is_generic(ty) => {
                return quote!(__Passed<{ __Probe::<fn(__Exactly<#ty>)>::BINDS_NO_LIFETIME }>);
            }
            _ => return quote!(__Passed<false>),
        }
        let may_borrow = |ident: &Ident, is_lifetime: bool| match is_lifetime {
            true => ident != "static",
            false => (ident == "Self" && !self.generics.params.is_empty()) || self.is_param(ident),
        };
        if !mentions(ty, &may_borrow) {
            return quote!(__Static);
        }
        let parts = parts(ty).filter(|_| is_familiar(ty)).unwrap_or_default();
        let hints = parts.into_iter().rfold(quote!(()), |rest, part| {
            let hint = self.hint(part);
            quote!((#hint, #rest))
        });
        quote!(__Mixed<#hints>)
    }
}

/// Generates a closure that is never called. Only its return type matters, because that type
/// encodes the result of the chain of calls in `body`.
pub fn closure(parameters: &str, body: &str) -> TokenStream {
    code(&format!("|{parameters}| {body}"))
}

/// Whether `ty` has type or const arguments and is not a std type that we know by name. Its table
/// may miss the impls that exist only for those arguments.
fn is_unfamiliar_generic(ty: &Type) -> bool {
    let is_generic = |segment: &syn::PathSegment| match &segment.arguments {
        PathArguments::AngleBracketed(bracketed) => {
            bracketed.args.iter().any(|arg| !matches!(arg, syn::GenericArgument::Lifetime(_)))
        }
        _ => false,
    };
    !is_familiar(ty) && last_segment(ty).is_some_and(is_generic)
}

/// Whether `ty` or any type written inside it satisfies `is_unfamiliar_generic`.
fn holds_unfamiliar_generic(ty: &Type) -> bool {
    is_unfamiliar_generic(ty) || parts(ty).into_iter().flatten().any(holds_unfamiliar_generic)
}
