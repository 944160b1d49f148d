//! Makes sure that a generic type's table does not miss the type's `Debug` impl or its methods.
//!
//! The table can call only the impls that the bounds of `impl Reflect` imply. Those impls are *in
//! reach*. This module adds the bounds that std's `derive(Debug)` needs, and causes a compile error
//! if any other `Debug` impl or `#[methods]` block is out of reach.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{GenericParam, Type, TypePath};

use crate::emit::bounds::{Uses, holds, own_sample};
use crate::parse::model::Item;
use crate::syntax::{located_at, mentions, parts, replace_idents, ungrouped};

/// Generates statements that never run, and compile only if every impl is in reach.
pub fn checks(item: &Item<'_>) -> TokenStream {
    if item.generics.params.len() == item.generics.lifetimes().count() {
        return quote!();
    }
    let unknown = |param: &GenericParam| match param {
        GenericParam::Lifetime(param) => param.lifetime.to_token_stream(),
        _ => quote!(_),
    };
    let any = item.subject_as(&item.generics.params.iter().map(unknown).collect::<Vec<_>>());
    let span = located_at(item.ident.span());
    let debug = quote_spanned!(span=> __require_debug(__Reach::<Self, 0>(__std::PhantomData).__has_our_debug().__has_debug(__any).__any_debug()));
    let methods = quote_spanned!(span=> __require_methods(__Reach::<Self, 0>(__std::PhantomData).__has_methods(__any).__any_methods()));
    let wanted = [("Debug", debug), ("methods", methods)]
        .into_iter()
        .filter(|(name, _)| item.attrs.probes(name));
    let check = |(_, check)| {
        quote!({
            let __any = __std::PhantomData::<#any>;
            #check;
            __same(__any, __std::PhantomData::<Self>);
        })
    };
    wanted.map(check).collect()
}

/// Generates the extra bounds that std's `derive(Debug)` would need: `Debug` for the parameters and
/// projections that no shown field uses, and `Copy` in a packed struct. Each bound applies only if
/// the type may be using std's derive.
pub fn debug_bounds(item: &Item<'_>) -> TokenStream {
    if !item.has_type_params() || !item.attrs.probes("Debug") {
        return quote!();
    }
    let uses = Uses::of(item, item.records.iter().flat_map(|record| record.shown()));
    let params: Vec<_> = item.generics.type_params().map(|param| &param.ident).collect();
    let unshown: Vec<_> = params.iter().copied().filter(|param| !uses.shows(param)).collect();
    let (core, number) = (item.attrs.core(), quote!(::core::primitive::u8));
    let has_debug = |argument: &dyn Fn(&Ident) -> TokenStream| {
        let sample = item.subject_as(&arguments(item, argument)?);
        (!item.has_bounds()).then(|| quote!(__Probe::<#sample>::ANY_DEBUG.0))
    };
    // `exact` tests whether `Debug` depends on the unshown parameters: the type has it when they
    // are `u8`, and lacks it when they are `__Bare`, which implements no traits.
    let bare =
        has_debug(&|param| if unshown.contains(&param) { quote!(__Bare) } else { number.clone() });
    let exact =
        has_debug(&|_| number.clone()).zip(bare).map(|(number, bare)| quote!(#number && !#bare));
    let is_ours = own_sample(item)
        .map_or(quote!(false), |sample| holds(&core, &sample, quote!(__HasOurDebug)));
    let when = |condition: &TokenStream, ty: &dyn ToTokens| quote!(#core::__private::__When<{ use #core::__private::*; #condition }, #ty>);
    // `sampled` tests whether some sample has a `Debug` that is not ours. If no sample meets
    // the type's own bounds, `if_none_fits` decides.
    let not_ours = quote!(!#is_ours);
    let sampled = |if_none_fits: bool| {
        let sampled = any_sample_has_debug(item, if_none_fits);
        quote!(#not_ours && #sampled)
    };

    let mut bounds = quote!();
    for param in &unshown {
        let condition = match &exact {
            Some(exact) => exact.clone(),
            None if uses.is_phantom_or_projected(param) => not_ours.clone(),
            // A closure has no `Debug`, so a type that holds one seldom derives it.
            None => sampled(!is_callable(item, param)),
        };
        let param = when(&condition, param);
        bounds.extend(quote!(#param: ::core::fmt::Debug,));
    }
    let mut written = Vec::new();
    item.all_fields().for_each(|field| projections(field.ty, &params, &mut written));
    for projection in written.into_iter().filter(|projection| !uses.shows(projection)) {
        let projection = when(&sampled(true), projection);
        bounds.extend(quote!(#projection: ::core::fmt::Debug,));
    }
    for param in params.iter().filter(|_| item.is_packed()) {
        let condition = has_debug(&|_| number.clone()).unwrap_or_else(|| sampled(true));
        let param = when(&condition, param);
        bounds.extend(quote!(#param: ::core::marker::Copy,));
    }
    bounds
}

/// Collects each `T::Name` in a type.
fn projections<'t>(ty: &'t Type, params: &[&Ident], found: &mut Vec<&'t Type>) {
    match ungrouped(ty) {
        Type::Path(TypePath { qself: None, path, .. })
            if path.segments.len() > 1 && params.contains(&&path.segments[0].ident) =>
        {
            found.push(ty)
        }
        _ => parts(ty).into_iter().flatten().for_each(|part| projections(part, params, found)),
    }
}

/// Whether a bound that mentions `param` also mentions `Fn`, `FnMut` or `FnOnce`.
fn is_callable(item: &Item<'_>, param: &Ident) -> bool {
    let names = |tokens: &TokenStream, wanted: &[&str]| {
        mentions(tokens, &|ident, _| wanted.iter().any(|name| ident == name))
    };
    let own = item
        .generics
        .type_params()
        .filter(|other| other.ident == *param)
        .map(ToTokens::to_token_stream);
    let predicates = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    own.chain(predicates.map(ToTokens::to_token_stream)).any(|bound| {
        names(&bound, &[&param.to_string()]) && names(&bound, &["Fn", "FnMut", "FnOnce"])
    })
}

/// Generates a test of whether the type implements `Debug` when its parameters are a number, a
/// string or a hasher. If none of those meets the type's bounds, the result is `if_none_fits`.
fn any_sample_has_debug(item: &Item<'_>, if_none_fits: bool) -> TokenStream {
    let types = [
        quote!(::core::primitive::u8),
        quote!(&'static ::core::primitive::str),
        quote!(__std::String),
        quote!(__Anything),
    ];
    let Some(samples) =
        types.iter().map(|ty| arguments(item, &|_| ty.clone())).collect::<Option<Vec<_>>>()
    else {
        return quote!(#if_none_fits);
    };
    let (params, own, clause) = item.generics.split_for_impl();
    let (mut unbounded, mut held, mut static_bounds) = (quote!(), quote!(), quote!());
    for param in &item.generics.params {
        match param {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                unbounded.extend(quote!(#lifetime,));
                held.extend(quote!(&#lifetime (),));
                static_bounds.extend(quote!(#lifetime: 'static,));
            }
            GenericParam::Type(syn::TypeParam { attrs, ident, .. }) => {
                unbounded.extend(quote!(#(#attrs)* #ident: ?::core::marker::Sized,));
                held.extend(quote!(*const #ident,));
                static_bounds.extend(quote!(#ident: 'static,));
            }
            GenericParam::Const(syn::ConstParam { attrs, ident, ty, .. }) => {
                unbounded.extend(quote!(#(#attrs)* const #ident: #ty,))
            }
        }
    }
    let (predicates, subject) =
        (clause.iter().flat_map(|clause| &clause.predicates), item.subject());
    let header = quote!(impl #params __Sample #own where #(#predicates,)*);
    let header = replace_idents(header, &|ident| (ident == "Self").then(|| subject.clone()));
    quote!({
        struct __Sample<#unbounded>(#held);
        #header #static_bounds #subject: ::core::fmt::Debug {
            const HAS_DEBUG: bool = true;
        }
        #header #static_bounds {
            const FITS: bool = true;
        }
        #(__Sample::<#(#samples),*>::HAS_DEBUG)|* | (#if_none_fits & !(#(__Sample::<#(#samples),*>::FITS)|*))
    })
}

/// Returns a stand-in for each generic parameter, or `None` if a const parameter has an unknown
/// type.
fn arguments(
    item: &Item<'_>,
    argument: &dyn Fn(&Ident) -> TokenStream,
) -> Option<Vec<TokenStream>> {
    let sample = |param: &GenericParam| match param {
        GenericParam::Lifetime(_) => Some(quote!('static)),
        GenericParam::Type(param) => Some(argument(&param.ident)),
        GenericParam::Const(param) => Some(match param.ty.to_token_stream().to_string().as_str() {
            "bool" => quote!(false),
            "char" => quote!('a'),
            name if name.starts_with(['u', 'i']) => quote!(1),
            _ => return None,
        }),
    };
    item.generics.params.iter().map(sample).collect()
}
