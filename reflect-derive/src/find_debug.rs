//! Finding the `Debug` of a generic type, which may mask a secret and so must not be missed.
//!
//! A probe in generic code sees only the bounds that the impl declares. So we also probe samples,
//! such as `Wrapper<u8>`, to learn what the `Debug` needs.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericParam, TypeParamBound};

use crate::bounds::Uses;
use crate::model::Item;
use crate::syntax::{last_segment, mentions};

pub struct FoundDebug {
    /// The probe's answer.
    pub pointer: TokenStream,
    /// Whether some sample has a `Debug`.
    pub sampled: TokenStream,
    /// What `impl Reflect` must also require.
    pub bounds: TokenStream,
    /// Impls that go beside it.
    pub impls: TokenStream,
}

pub fn find(item: &Item<'_>, bounds: &TokenStream) -> FoundDebug {
    let mut found = FoundDebug {
        pointer: quote!(__Probe::<Self>::DEBUG),
        sampled: quote!(false),
        bounds: quote!(),
        impls: quote!(),
    };
    if !item.attrs.probes("Debug") {
        return FoundDebug { pointer: quote!(__None), sampled: quote!(true), ..found };
    }
    if !item.has_type_params() {
        return found;
    }
    found.sampled = any_sample_has_debug(item);
    if item.attrs.bound.is_some() {
        return found;
    }
    let shown = Uses::of(item.generics, item.records.iter().flat_map(|record| record.shown()));
    let unshown: Vec<_> = item
        .generics
        .type_params()
        .map(|param| &param.ident)
        .filter(|param| !shown.shows(param))
        .collect();
    let core = item.attrs.core();
    if unshown.is_empty() {
        return found;
    }
    // Ask a parameter that no field shows for `Debug` only if the type's own `Debug` does.
    let number = has_debug(item, &|_| quote!(::core::primitive::u8));
    let bare = has_debug(item, &|param| {
        if unshown.contains(&param) { quote!(__Bare) } else { quote!(::core::primitive::u8) }
    });
    let mut bounds = bounds.clone();
    let needs_bound = if let Some((number, bare)) = number.zip(bare) {
        quote!(#number && !#bare)
    } else {
        // No bare sample meets the type's own bounds, so ask as std would. Ask a marker even if no
        // sample at all does.
        let is_marker = |param: &&&syn::Ident| {
            let mut markers = item
                .all_fields()
                .filter(|f| last_segment(f.ty).is_some_and(|s| s.ident == "PhantomData"));
            markers.any(|field| {
                !field.attrs.has("skip") && mentions(field.ty, &|ident, _| ident == **param)
            })
        };
        let markers = unshown.iter().filter(is_marker);
        found.bounds = quote!(#(#markers: ::core::fmt::Debug,)*);
        bounds.extend(found.bounds.clone());
        found.sampled.clone()
    };
    let finder = quote!(#core::__private::__FindDebug<{ use #core::__private::*; #needs_bound }>);
    for (needs_bound, extra) in
        [(false, quote!()), (true, quote!(#(#unshown: ::core::fmt::Debug,)*))]
    {
        let header = item.impl_header(
            quote!(#core::__private::__FindDebug<#needs_bound>),
            &quote!(#bounds #extra),
        );
        let attributes = item.impl_attributes();
        found.impls.extend(quote! {
            #attributes
            unsafe #header {
                const DEBUG: #core::__private::__FoundDebug = { use #core::__private::*; __Probe::<Self>::DEBUG };
            }
        });
    }
    FoundDebug {
        pointer: quote!(<Self as #finder>::DEBUG),
        bounds: found.bounds.into_iter().chain(quote!(Self: #finder,)).collect(),
        ..found
    }
}

/// Whether the type has `Debug` with a number or a text for its parameters. A sample that does not
/// meet the type's own bounds says no.
fn any_sample_has_debug(item: &Item<'_>) -> TokenStream {
    let types =
        [quote!(::core::primitive::u8), quote!(&'static ::core::primitive::str), quote!(__String)];
    let samples = types.iter().map(|ty| arguments(item, &|_| ty.clone()));
    let (ident, generics) = (&item.ident, item.generics);
    let (params, own, clause) = generics.split_for_impl();
    let Some(samples) = samples.collect::<Option<Vec<_>>>() else {
        return quote!(false);
    };
    let (mut unbounded, mut held, mut lasting) = (quote!(), quote!(), quote!());
    for param in &generics.params {
        match param {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                unbounded.extend(quote!(#lifetime,));
                held.extend(quote!(&#lifetime (),));
                lasting.extend(quote!(#lifetime: 'static,));
            }
            GenericParam::Type(syn::TypeParam { attrs, ident, .. }) => {
                unbounded.extend(quote!(#(#attrs)* #ident: ?::core::marker::Sized,));
                held.extend(quote!(*const #ident,));
                lasting.extend(quote!(#ident: 'static,));
            }
            GenericParam::Const(syn::ConstParam { attrs, ident, ty, .. }) => {
                unbounded.extend(quote!(#(#attrs)* const #ident: #ty,));
            }
        }
    }
    let predicates = clause.iter().flat_map(|clause| &clause.predicates);
    let header = replace_self(
        quote!(impl #params __Sample #own where #(#predicates,)*),
        &quote!(#ident #own),
    );
    // `||` would branch, and a const that branches cannot borrow what its calls return.
    quote!({
        struct __Sample<#unbounded>(#held);
        #header #lasting #ident #own: ::core::fmt::Debug {
            const HAS_DEBUG: bool = true;
        }
        #(__Sample::<#samples>::HAS_DEBUG)|*
    })
}

fn replace_self(tokens: TokenStream, ty: &TokenStream) -> TokenStream {
    let each = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => ty.clone(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), replace_self(group.stream(), ty)).into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(each).collect()
}

fn has_debug(
    item: &Item<'_>,
    argument: &dyn Fn(&syn::Ident) -> TokenStream,
) -> Option<TokenStream> {
    sample(item, argument).map(|sample| quote!(__Probe::<#sample>::ANY_DEBUG.0))
}

/// The type with these arguments. `None` if it has bounds that they might not meet.
pub fn sample(
    item: &Item<'_>,
    argument: &dyn Fn(&syn::Ident) -> TokenStream,
) -> Option<TokenStream> {
    if item.generics.where_clause.as_ref().is_some_and(|clause| !clause.predicates.is_empty()) {
        return None;
    }
    let restricts = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_none());
    if item.generics.type_params().any(|param| param.bounds.iter().any(restricts)) {
        return None;
    }
    let (ident, arguments) = (&item.ident, arguments(item, argument)?);
    Some(quote!(#ident<#arguments>))
}

fn arguments(
    item: &Item<'_>,
    argument: &dyn Fn(&syn::Ident) -> TokenStream,
) -> Option<TokenStream> {
    let arguments = item.generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => Some(quote!('static)),
        GenericParam::Type(param) => Some(argument(&param.ident)),
        GenericParam::Const(param) => Some(match param.ty.to_token_stream().to_string().as_str() {
            "bool" => quote!(false),
            "char" => quote!('a'),
            name if name.starts_with(['u', 'i']) => quote!(1),
            _ => return None,
        }),
    });
    let arguments = arguments.collect::<Option<Vec<_>>>()?;
    Some(quote!(#(#arguments),*))
}
