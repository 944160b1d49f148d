//! `derive(Reflect)`: the impl, and the header of its table.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::DeriveInput;

use crate::field_table::{DECLARED, PRINTING, STATIC, probes};
use crate::model::Item;
use crate::syntax::{ends, located_at};
use crate::tables::Tables;
use crate::{bounds, find_debug};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let (item, checked) = Item::new(input);
    let (core, attributes) = (item.attrs.core(), item.impl_attributes());
    if let Err(errors) = checked {
        // A stub keeps every use of the type from adding an error of its own.
        let header = item.impl_header(quote!(#core::Reflect), &quote!());
        return quote!(#errors #attributes unsafe #header { const TYPE: &'static #core::Type = ::core::panic!(); });
    }

    let mut bounds = match &item.attrs.bound {
        Some(bound) => bound.iter().map(|predicate| quote!(#predicate,)).collect(),
        None => bounds::reflect(&item),
    };
    // Where the tail is unsized, this lets the impl compile and not apply.
    if let Some(tail) = item.doubtful_tail() {
        bounds.extend(
            quote!(for<'__a> Self: ::core::marker::Sized, for<'__a> #tail: ::core::marker::Sized,),
        );
    }
    let debug = find_debug::find(&item, &bounds);
    bounds.extend(debug.bounds.clone());

    let tables = Tables::new(&item);
    let (table, checks) = (header(&item, &tables, &debug), checks(&item, &tables));
    let mut table = quote!(__declare::<Self>(#table));
    if has_secret(&item) {
        table = quote!(__keeping_secrets(#table));
    }
    let (header, debug_impls) = (item.impl_header(quote!(#core::Reflect), &bounds), &debug.impls);
    let generic = (item.generics.params.len() > item.generics.lifetimes().count()).then(|| {
        let header = item.impl_header(quote!(#core::__private::__Generic), &quote!());
        quote!(#attributes #header {})
    });
    let declared = item.impl_header_with(
        quote!(__Unused),
        quote!(#core::__private::__Declared<__Unused>),
        &bounds,
    );
    let pasted = item.impl_header(quote!(__Pasted), &quote!());
    let pasted = tables.pasted.borrow().items(quote!(#attributes #pasted));
    quote! {
        #attributes
        unsafe #header {
            const TYPE: &'static #core::Type = #core::__private::__declared::<Self>();
        }
        const _: () = {
            #pasted
            #attributes
            unsafe #declared {
                const TYPE: &'static #core::Type = {
                    use #core::__private::*;
                    #checks
                    &unsafe { #table }
                };
            }
        };
        #debug_impls
        #generic
    }
}

fn header(item: &Item<'_>, tables: &Tables<'_>, debug: &find_debug::FoundDebug) -> TokenStream {
    let name_len = Literal::usize_unsuffixed(item.name().len());
    let (generic, opaque) = (!item.generics.params.is_empty(), item.attrs.has("opaque"));
    let core = item.attrs.core();
    let (pointer, sampled) = (&debug.pointer, &debug.sampled);
    // With a secret, no impl but ours is recorded, as it could show the field.
    let secret = has_secret(item);
    let ours = if opaque || secret {
        (!opaque).to_token_stream()
    } else {
        quote!(__Probe::<Self>::OUR_DEBUG.0)
    };
    // A walk can compare and copy any other type.
    let as_leaf = if opaque && !generic { STATIC } else { &[] };
    let mut traits = [&PRINTING[1..], DECLARED, as_leaf].concat();
    traits.retain(|(name, _)| !secret || !["Display", "Serialize"].contains(name));
    let traits = probes(&quote!(Self), &[&traits], &item.attrs);
    let id = if generic { quote!(__None) } else { quote!(__Some(__TypeId::of::<Self>())) };
    let (extras, body, is_public) = (tables.extras(&itabs(item)), tables.body(), item.is_public);
    // A printer moves a fixed number of bytes from the start of any name.
    let names = format!("{}{:22}", tables.names.borrow(), "");
    quote! {
        __Header {
            module: #core::__private::__module_path!(),
            names: #names,
            name_len: #name_len,
            id: #id,
            is_public: #is_public,
            our_debug: #ours,
            sampled_debug: #sampled,
            traits: &__Traits { debug: __foreign(#ours, #pointer), #traits ..__Traits::NONE },
            extras: #extras,
            body: #body,
        }
    }
}

fn has_secret(item: &Item<'_>) -> bool {
    item.all_fields().any(|field| field.attrs.has("redact"))
}

fn itabs(item: &Item<'_>) -> Vec<TokenStream> {
    let itabs = item.attrs.implements.iter().map(|interface| {
        let (first, last) = ends(&interface.to_token_stream());
        let (r#dyn, concrete) = (quote_spanned!(first=> dyn), quote_spanned!(last=> __concrete));
        quote!(__itab::<#r#dyn #interface>(|__from @ _, __to @ _| {
            let __concrete @ _ = __from as *mut Self;
            (__to as *mut *mut dyn #interface).write(#concrete)
        }))
    });
    itabs.collect()
}

/// Code that never runs, and compiles only if the table is right.
fn checks(item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    let mut checks = TokenStream::new();
    if let Some(redact) = item.all_fields().find_map(|field| field.attrs.get("redact")) {
        let span = located_at(redact.span());
        let sample = item
            .has_type_params()
            .then(|| find_debug::sample(item, &|_| quote!(::core::primitive::u8)));
        let ty = sample.flatten().unwrap_or(quote!(Self));
        checks.extend(quote_spanned!(span=> __check_redact((__Probe::<#ty>::OUR_DEBUG, __Probe::<#ty>::ANY_DEBUG));));
    }
    if item.attrs.has("opaque") {
        checks.extend(quote_spanned!(item.ident.span()=> __check_debug::<Self>();));
    } else if let ([record], false) = (&item.records[..], item.is_enum) {
        // An attribute macro below the derive may have changed the struct since we saw it. The
        // references refuse packing that we did not see.
        let skipped =
            record.fields.iter().filter(|field| field.attrs.has("skip")).map(|field| &field.member);
        let (members, types): (Vec<_>, Vec<_>) = record
            .shown()
            .map(|field| (&field.member, tables.pasted.borrow_mut().field(field.ty)))
            .unzip();
        let borrow = if item.is_packed() { quote!(&raw const) } else { quote!(&) };
        checks.extend(quote! {
            let _ = |__this @ _: &Self| -> (*const Self, #(*const #types,)*) {
                let Self { #(#members: _,)* #(#skipped: _,)* } = *__this;
                (__this, #(#borrow __this.#members,)*)
            };
        });
    }
    checks
}
