//! A generic type's table can call only the impls that its bounds allow. This adds the bounds that
//! std's `derive(Debug)` needs, and refuses any other `Debug` or method that is out of reach.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::GenericParam;

use crate::bounds::{Uses, holds, own_sample};
use crate::model::Item;
use crate::syntax::{located_at, replace_idents};

/// Code that never runs, and compiles only if every impl is in reach.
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
    let debug = quote_spanned!(span=> __require_debug(__reach().__our_debug().__debug(__any).__any_debug()));
    let methods =
        quote_spanned!(span=> __require_methods(__reach().__methods(__any).__any_methods()));
    let wanted = [("Debug", debug), ("methods", methods)]
        .into_iter()
        .filter(|(name, _)| item.attrs.probes(name));
    let check = |(_, check)| {
        quote!(let _ = || {
            let (__any @ _, __reach @ _) = (__PhantomData::<#any>, || __Reach::<Self, 0>(__PhantomData));
            #check;
            __same(__any, __PhantomData::<Self>);
        };)
    };
    wanted.map(check).collect()
}

/// Asks for `Debug` of each parameter that no field shows, where the type's own `Debug` may need it.
pub fn debug_bounds(item: &Item<'_>) -> TokenStream {
    let uses = Uses::of(item, item.records.iter().flat_map(|record| record.shown()));
    let params = item.generics.type_params().map(|param| &param.ident);
    let unshown: Vec<_> =
        params.filter(|param| !uses.shows(param) && item.attrs.probes("Debug")).collect();
    if unshown.is_empty() {
        return quote!();
    }
    let (core, number) = (item.attrs.core(), quote!(::core::primitive::u8));
    let has_debug = |argument: &dyn Fn(&Ident) -> TokenStream| {
        let sample = item.subject_as(&arguments(item, argument)?);
        (!item.has_bounds()).then(|| quote!(__Probe::<#sample>::ANY_DEBUG.0))
    };
    let bare =
        has_debug(&|param| if unshown.contains(&param) { quote!(__Bare) } else { number.clone() });
    let exact =
        has_debug(&|_| number.clone()).zip(bare).map(|(number, bare)| quote!(#number && !#bare));
    let bound = |param: &&Ident| {
        let condition = match &exact {
            Some(exact) => exact.clone(),
            // No sample may meet the type's own bounds, so unless the `Debug` is ours, ask as std would.
            None if uses.marks(param) => {
                let is_ours =
                    own_sample(item).map(|sample| holds(&core, &sample, quote!(__HasOurDebug)));
                is_ours.map_or(quote!(true), |is_ours| quote!(!#is_ours))
            }
            None => any_sample_has_debug(item),
        };
        quote!(#core::__private::__When<{ use #core::__private::*; #condition }, #param>: ::core::fmt::Debug,)
    };
    unshown.iter().map(bound).collect()
}

/// Whether the type has `Debug` with a number, a text or a hasher for its parameters. A sample that
/// does not meet the type's own bounds says no.
fn any_sample_has_debug(item: &Item<'_>) -> TokenStream {
    let types = [
        quote!(::core::primitive::u8),
        quote!(&'static ::core::primitive::str),
        quote!(__String),
        quote!(__Anything),
    ];
    let Some(samples) =
        types.iter().map(|ty| arguments(item, &|_| ty.clone())).collect::<Option<Vec<_>>>()
    else {
        return quote!(false);
    };
    let (params, own, clause) = item.generics.split_for_impl();
    let (mut unbounded, mut held, mut lasting) = (quote!(), quote!(), quote!());
    for param in &item.generics.params {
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
        #header #lasting #subject: ::core::fmt::Debug {
            const HAS_DEBUG: bool = true;
        }
        #(__Sample::<#(#samples),*>::HAS_DEBUG)|*
    })
}

/// A sample for each of the type's parameters, if there is one.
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
