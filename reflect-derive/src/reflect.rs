//! `derive(Reflect)`: the impl, and the header of its table.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::DeriveInput;

use crate::field_table::{CLONE, DEFAULT, DISPLAY, EQ, PARSE, PARSE_ERROR, probes};
use crate::model::Item;
use crate::syntax::{ends, located_at};
use crate::tables::Tables;
use crate::{bounds, reach, remote, serde_notes};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let (item, checked) = Item::new(input);
    let (core, attributes) = (item.attrs.core(), item.impl_attributes());
    if let Err(errors) = checked {
        // A stub keeps every use of the type from adding an error of its own.
        let header = public_header(&item, &quote!());
        return quote!(#errors #attributes unsafe #header { const TYPE: &'static #core::Type = ::core::panic!(); });
    }

    let mut bounds = match &item.attrs.bound {
        Some(bound) => bound.iter().map(|predicate| quote!(#predicate,)).collect(),
        None => bounds::reflect(&item)
            .into_iter()
            .chain(reach::debug_bounds(&item))
            .collect::<TokenStream>(),
    };
    // Where the tail is unsized, this lets the impl compile and not apply.
    if let Some(tail) = item.doubtful_tail() {
        let subject = item.subject();
        bounds.extend(
            quote!(for<'__a> #subject: ::core::marker::Sized, for<'__a> #tail: ::core::marker::Sized,),
        );
    }

    let (tables, is_remote) = (Tables::new(&item), item.attrs.remote.is_some());
    let (header, checks) = (header(&item, &tables), checks(&item, &tables));
    let (unused, by) = if is_remote {
        (quote!(), item.own_type())
    } else {
        (quote!(__Unused), quote!((__Unused,)))
    };
    let declared = item.impl_header_with(
        unused,
        quote!(#core::__private::__Declared<#by>),
        item.subject(),
        &bounds,
    );
    let (arguments, uses) = match item.attrs.remote.as_ref() {
        Some(remote) => (quote!(#remote, Self), remote::uses(&item)),
        None => (quote!(Self, ((),)), quote!()),
    };
    let (public, markers) = (public_header(&item, &bounds), bounds::markers(&item));
    let pasted = item.impl_header(quote!(__Pasted), &quote!());
    let pasted = tables.pasted.borrow().items(quote!(#attributes #pasted));
    quote! {
        #attributes
        unsafe #public {
            const TYPE: &'static #core::Type = &{
                #uses
                let __table @ _ = #core::__private::__declared::<#arguments>();
                __table
            };
        }
        const _: () = {
            #pasted
            #markers
            #attributes
            unsafe #declared {
                const HEADER: #core::__private::__Header = {
                    use #core::__private::*;
                    #checks
                    unsafe { #header }
                };
            }
        };
    }
}

/// The start of the impl of `Reflect`, or for a description, of `Describe`.
fn public_header(item: &Item<'_>, bounds: &TokenStream) -> TokenStream {
    let core = item.attrs.core();
    let r#trait = item
        .attrs
        .remote
        .as_ref()
        .map_or_else(|| quote!(#core::Reflect), |remote| quote!(#core::Describe<#remote>));
    item.impl_header_with(quote!(), r#trait, item.own_type(), bounds)
}

fn header(item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    let name_len = Literal::usize_unsuffixed(item.name().len());
    let (generic, opaque) = (!item.generics.params.is_empty(), item.attrs.has("opaque"));
    let (core, hides_debug) = (item.attrs.core(), !item.attrs.probes("Debug"));
    // With a secret, no impl but ours is recorded, as it could show the field.
    let secret = has_secret(item);
    let our_debug = our_debug(item);
    let ours = if opaque || secret { (!opaque).to_token_stream() } else { quote!(#our_debug.0) };
    let debug =
        if hides_debug { quote!(__None) } else { quote!(__foreign(#ours, __Probe::<Self>::DEBUG)) };
    let mut traits = vec![DISPLAY, DEFAULT, ("methods", "methods")];
    // A walk can compare any other type, and copy it unless a field is private or skipped.
    let is_closed = opaque || !item.records.iter().all(|record| record.is_buildable(item));
    let concrete =
        [Some(PARSE), Some(PARSE_ERROR), opaque.then_some(EQ), is_closed.then_some(CLONE)];
    traits.extend(concrete.into_iter().flatten().filter(|_| !generic));
    traits.retain(|&asked| !secret || asked != DISPLAY);
    let base = serde_notes::base_traits(item, tables);
    let traits = probes(&quote!(Self), &traits, &item.attrs);
    let id = if generic { quote!(__None) } else { quote!(__Some(__TypeId::of::<Self>())) };
    let (extras, body, is_public) = (tables.extras(&itabs(item)), tables.body(), item.is_public);
    // A printer moves a fixed number of bytes from the start of any name.
    let names = format!("{}{:22}", tables.names.borrow(), "");
    let (is_remote, is_transparent) = (item.attrs.remote.is_some(), item.attrs.has("transparent"));
    let module = match &item.attrs.remote {
        Some(remote) => {
            let modules: Vec<_> =
                remote.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
            modules[..modules.len() - 1].join("::").to_token_stream()
        }
        None => quote!(#core::__private::__module_path!()),
    };
    quote! {
        __Header {
            module: #module,
            names: #names,
            name_len: #name_len,
            id: #id,
            is_public: #is_public,
            our_debug: #ours,
            hides_debug: #hides_debug,
            has_secret: #secret,
            is_remote: #is_remote,
            is_transparent: #is_transparent,
            has_drop: __Probe::<Self>::DROP,
            traits: &__Traits { debug: #debug, #traits ..#base },
            extras: #extras,
            body: #body,
        }
    }
}

/// Whether the type's `Debug` prints what this table says. A described type that derives our `Debug`
/// prints its own table, which may hide other fields than the description does.
fn our_debug(item: &Item<'_>) -> TokenStream {
    match item.attrs.remote {
        Some(_) => quote!(__Probe::<()>::OUR_DEBUG),
        None => quote!(__Probe::<Self>::OUR_DEBUG),
    }
}

fn has_secret(item: &Item<'_>) -> bool {
    item.all_fields().any(|field| field.attrs.has("redact"))
}

fn itabs(item: &Item<'_>) -> Vec<TokenStream> {
    let itabs = item.attrs.implements.iter().map(|interface| {
        let (first, last) = ends(&interface.to_token_stream());
        let (r#dyn, concrete) = (quote_spanned!(first=> dyn), quote_spanned!(last=> __concrete));
        quote!(__itab::<#r#dyn #interface>([__Probe::<Self>::SEND, __Probe::<Self>::SYNC], |__from @ _, __to @ _| {
            let __concrete @ _ = __from as *mut Self;
            (__to as *mut *mut dyn #interface).write(#concrete)
        }))
    });
    itabs.collect()
}

/// Code that never runs, and compiles only if the table is right.
fn checks(item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    let (mut checks, our_debug) = (reach::checks(item), our_debug(item));
    if let Some(redact) = item.all_fields().find_map(|field| field.attrs.get("redact")) {
        let span = located_at(redact.span());
        checks.extend(
            quote_spanned!(span=> __check_redact((#our_debug, __Probe::<Self>::ANY_DEBUG));),
        );
    }
    let formats = item.all_fields().filter_map(|field| field.attrs.get("format"));
    if let Some(form) = formats.chain(item.attrs.get("transparent")).next() {
        let span = located_at(form.span());
        checks
            .extend(quote_spanned!(span=> __check_form((#our_debug, __Probe::<Self>::ANY_DEBUG));));
    }
    if item.attrs.has("opaque") {
        checks.extend(quote_spanned!(item.ident.span()=> __check_debug::<Self>();));
    } else if item.attrs.remote.is_some() {
        checks.extend(remote::checks(item, tables));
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
