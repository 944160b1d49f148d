//! Finding the `Debug` of a generic type, which may mask a secret and so must not be missed.
//!
//! A probe in generic code sees only the bounds that the impl declares. So we also probe samples,
//! such as `Wrapper<u8>`, to learn what the `Debug` needs.

use proc_macro2::TokenStream;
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
    let Some(number) = has_debug(item, &|_| quote!(::core::primitive::u8)) else {
        // No sample meets the type's own bounds, so a marker is asked for `Debug` as std would ask.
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
        return found;
    };

    if unshown.is_empty() {
        return found;
    }

    // Ask a parameter that no field shows for `Debug` only if the type's own `Debug` does.
    let bare = has_debug(item, &|param| {
        if unshown.contains(&param) { quote!(__Bare) } else { quote!(::core::primitive::u8) }
    });
    let finder =
        quote!(#core::__private::__FindDebug<{ use #core::__private::*; #number && !#bare }>);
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
        bounds: quote!(Self: #finder,),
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
    let names_self = mentions(quote!(#params #clause), &|ident, _| ident == "Self");
    let Some(samples) = samples.collect::<Option<Vec<_>>>().filter(|_| !names_self) else {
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
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                unbounded.extend(quote!(#ident: ?::core::marker::Sized,));
                held.extend(quote!(*const #ident,));
                lasting.extend(quote!(#ident: 'static,));
            }
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                unbounded.extend(quote!(const #ident: #ty,));
            }
        }
    }
    let predicates = clause.iter().flat_map(|clause| &clause.predicates);
    // `||` would branch, and a const that branches cannot borrow what its calls return.
    quote!({
        struct __Sample<#unbounded>(#held);
        impl #params __Sample #own where #(#predicates,)* #lasting #ident #own: ::core::fmt::Debug {
            const HAS_DEBUG: bool = true;
        }
        #(__Sample::<#samples>::HAS_DEBUG)|*
    })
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
