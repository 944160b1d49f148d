//! The bounds on type parameters. They go on parameters and their projections, never on a field's
//! whole type, which would send the compiler in circles for a recursive one.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, Ident, Type};

use crate::model::{Field, Item};
use crate::syntax::{last_segment, mentions, parts, type_arguments, ungrouped};

/// The parameters and projections that some fields show.
#[derive(Default)]
pub struct Uses {
    shown: Vec<TokenStream>,
    /// What std's containers need of them in order to reflect.
    needs: TokenStream,
}

impl Uses {
    pub fn of<'a>(generics: &Generics, fields: impl Iterator<Item = &'a Field<'a>>) -> Uses {
        let params: Vec<_> = generics.type_params().map(|param| &param.ident).collect();
        let mut uses = Uses::default();
        if !params.is_empty() {
            fields.for_each(|field| uses.visit(field.ty, &params));
        }
        uses
    }

    fn show(&mut self, ty: impl ToTokens) {
        if !self.shows(&ty) {
            self.shown.push(ty.into_token_stream());
        }
    }

    pub fn shows(&self, ty: impl ToTokens) -> bool {
        let text = ty.into_token_stream().to_string();
        self.shown.iter().any(|shown| shown.to_string() == text)
    }

    fn visit(&mut self, ty: &Type, params: &[&Ident]) {
        let is_param = |ident: &Ident, is_lifetime: bool| !is_lifetime && params.contains(&ident);
        if !mentions(ty, &is_param) {
            return;
        }
        if is_rooted_in_param(ty, params) {
            return self.show(ty);
        }
        let Some(mut inner) = parts(ty) else {
            let mentioned = params.iter().filter(|param| {
                mentions(ty, &|ident, is_lifetime| !is_lifetime && ident == **param)
            });
            return mentioned.for_each(|param| self.show(param));
        };
        if let Some(segment) = last_segment(ty) {
            let (first_needs, shown) = match segment.ident.to_string().as_str() {
                "PhantomData" => return,
                "HashMap" | "IndexMap" => (quote!(::core::cmp::Eq + ::core::hash::Hash), 2),
                "HashSet" | "IndexSet" => (quote!(::core::cmp::Eq + ::core::hash::Hash), 1),
                "BTreeMap" | "BTreeSet" => (quote!(::core::cmp::Ord), 2),
                "Cell" => (quote!(::core::marker::Copy), 1),
                _ => (TokenStream::new(), usize::MAX),
            };
            for (position, argument) in type_arguments(segment).into_iter().enumerate() {
                if is_rooted_in_param(argument, params) && position == 0 && !first_needs.is_empty()
                {
                    self.needs.extend(quote!(#argument: #first_needs,));
                } else if is_rooted_in_param(argument, params) && position == shown {
                    self.needs.extend(quote!(#argument: ::core::hash::BuildHasher,));
                }
            }
            inner.truncate(shown);
        }
        inner.into_iter().for_each(|part| self.visit(part, params));
    }

    pub fn bounded_by(&self, bound: TokenStream) -> TokenStream {
        let shown = &self.shown;
        quote!(#(#shown: #bound,)*)
    }
}

/// `T`, `T::Item` or `<T as Iterator>::Item`.
fn is_rooted_in_param(ty: &Type, params: &[&Ident]) -> bool {
    let Type::Path(path) = ungrouped(ty) else { return false };
    match &path.qself {
        Some(qself) => {
            mentions(&qself.ty, &|ident, is_lifetime| !is_lifetime && params.contains(&ident))
        }
        None => path.path.leading_colon.is_none() && params.contains(&&path.path.segments[0].ident),
    }
}

/// The default bounds of `impl Reflect`.
pub fn reflect(item: &Item<'_>) -> TokenStream {
    if !item.has_type_params() {
        return TokenStream::new();
    }
    let core = item.attrs.core();
    let shown = || item.records.iter().flat_map(|record| record.shown());
    let is_opaque = |field: &&Field<'_>| item.attrs.has("opaque") || field.attrs.has("opaque");
    let reflected = Uses::of(item.generics, shown().filter(|field| !is_opaque(field)));
    let mut bounds = reflected.bounded_by(quote!(#core::Reflect + ::core::fmt::Debug));
    bounds.extend(
        Uses::of(item.generics, shown().filter(is_opaque)).bounded_by(quote!(::core::fmt::Debug)),
    );
    bounds.extend(reflected.needs);
    bounds
}

/// The bounds of `impl Debug`, which are never stricter than std's.
pub fn debug(item: &Item<'_>) -> TokenStream {
    let printed = item
        .records
        .iter()
        .flat_map(|record| record.shown())
        .filter(|field| !field.attrs.has("redact"));
    let copied = item.is_packed().then(|| quote!(+ ::core::marker::Copy));
    Uses::of(item.generics, printed).bounded_by(quote!(::core::fmt::Debug #copied))
}
