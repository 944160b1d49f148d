//! Gives generated expressions an exact name for each of the user's types.
//!
//! Pasting a type into an expression can change its meaning, because the compiler infers each
//! hidden lifetime again, including the default bound of a `dyn` type. So the type is pasted once
//! as an associated type, where it means the same as in a field or a signature. Expressions then
//! refer to that associated type.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Generics, Type};

use crate::syntax::{ends, has_macro, last_segment, parts};

/// The associated types of one private trait, `__Pasted`.
#[derive(Default)]
pub struct Pasted {
    declared: TokenStream,
    defined: TokenStream,
    /// The source text of each associated type. The entry at index `n` is for the type named `Tn`.
    spellings: Vec<Option<String>>,
    /// For each type that needs no associated type, its tokens where it was first written.
    first_tokens: BTreeMap<String, TokenStream>,
}

impl Pasted {
    /// The name for a field's type, or for a type inside it.
    pub fn field(&mut self, ty: &Type, generics: &Generics) -> TokenStream {
        // A field cannot elide a path's lifetimes, so a path without arguments hides none. In an
        // item without generic parameters, each hidden lifetime is `'static`, for which every impl
        // holds.
        let is_bare = last_segment(ty).is_some_and(|segment| segment.arguments.is_none())
            && parts(ty).is_some_and(|parts| parts.is_empty());
        // A macro could expand to a type with `_`, which each expression would infer separately.
        if (is_bare || generics.params.is_empty()) && !has_macro(ty) {
            // Fields whose types are spelled alike share a table. They all get the first field's
            // tokens, so the check on each field also compares it with the table's type.
            let Some(spelling) = spelling(ty) else { return ty.to_token_stream() };
            return self
                .first_tokens
                .entry(spelling)
                .or_insert_with(|| ty.to_token_stream())
                .clone();
        }
        self.name(ty.to_token_stream(), ends(&ty.to_token_stream()), &quote!())
    }

    /// The name for `fn(&()) -> __Exactly<ty>`, which binds each lifetime that a result leaves out.
    /// `conditions` are the `cfg` attributes under which `ty` exists.
    #[cfg(feature = "methods")]
    pub fn result(
        &mut self,
        ty: &Type,
        core: &TokenStream,
        conditions: &TokenStream,
    ) -> TokenStream {
        let function = quote!(fn(&()) -> #core::__private::__Exactly<#ty>);
        self.name(function, ends(&ty.to_token_stream()), conditions)
    }

    fn name(
        &mut self,
        ty: TokenStream,
        (first, last): (Span, Span),
        conditions: &TokenStream,
    ) -> TokenStream {
        let spelling = spelling(quote!(#conditions #ty));
        let known = self.spellings.iter().position(|known| known.is_some() && *known == spelling);
        let name = format_ident!("T{}", known.unwrap_or(self.spellings.len()), span = last);
        if known.is_none() {
            self.spellings.push(spelling);
            self.declared.extend(quote!(#conditions type #name: ?::core::marker::Sized;));
            self.defined.extend(quote!(#conditions type #name = #ty;));
        }
        quote_spanned!(first=> <Self as __Pasted>::#name)
    }

    /// Generates the `__Pasted` trait and its impl. `header` returns the impl's `impl .. for ..`
    /// line.
    pub fn items(&self, header: impl FnOnce() -> TokenStream) -> TokenStream {
        let Pasted { declared, defined, spellings, .. } = self;
        if spellings.is_empty() {
            return quote!();
        }
        let header = header();
        quote!(trait __Pasted { #declared } #header { #defined })
    }
}

/// Returns the text used to recognize a repeated type. Returns `None` for a type with `$crate`, a
/// macro call or a block, because those can mean something else each time that they are written.
///
/// Safety does not depend on this. If two types with one spelling differ, the checks in
/// `field_checks.rs` fail to compile.
pub fn spelling(ty: impl ToTokens) -> Option<String> {
    Some(ty.into_token_stream().to_string()).filter(|text| !text.contains(['$', '!', '{']))
}
