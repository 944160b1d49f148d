//! Generates the impl for `derive(Reflect)` and the header of its table, which holds the type's
//! name, flags and traits. The rows come from `tables.rs`.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::emit::field_table::{
    ANY_DEFAULT, CLONE, DEBUG, DESERIALIZE, DISPLAY, EQ, PARSE, PARSE_ERROR, SERIALIZE, questions,
};
use crate::emit::tables::{Tables, any_of};
use crate::emit::{bounds, field_checks, reach, remote, serde_notes};
use crate::parse::model::Item;
use crate::syntax::{code, ends, located_at};

pub fn expand(item: Item<'_>, checked: Result<(), TokenStream>) -> TokenStream {
    let (core, attributes) = (item.attrs.core(), item.impl_attributes());
    if let Err(errors) = checked {
        // Without a stub impl, every use of the type would report another error.
        let header = public_header(&item, &quote!());
        return quote!(#errors #attributes unsafe #header { const TYPE: &'static #core::Type = ::core::panic!(); });
    }

    let mut conditions = TokenStream::new();
    let mut bounds = match &item.attrs.bound {
        Some(bound) => bound.iter().map(|predicate| quote!(#predicate,)).collect(),
        None => bounds::reflect(&item, &mut conditions)
            .into_iter()
            .chain(reach::debug_bounds(&item))
            .collect::<TokenStream>(),
    };
    // If the last field is unsized, these bounds let the impl compile but never apply.
    if let Some(tail) = item.maybe_unsized_tail() {
        let subject = item.subject();
        bounds.extend(
            quote!(for<'__a> #subject: ::core::marker::Sized, for<'__a> #tail: ::core::marker::Sized,),
        );
    }
    // A `where` clause rejects an elided lifetime, which the table's expression would infer as
    // `'static` (T8).
    bounds.extend(item.attrs.remote.as_ref().map(|remote| quote!(#remote:,)));

    let tables = Tables::new(&item);
    let header = header(&item, &tables);
    let (by, subject, uses) = match item.attrs.remote.as_ref() {
        Some(remote) => (item.own_type(), remote.to_token_stream(), remote::uses(&item)),
        None => (quote!(()), quote!(Self), quote!()),
    };
    let declared = item.impl_header_with(
        quote!(__M: __Mode),
        quote!(__Declared<#by, __M>),
        item.subject(),
        &bounds,
    );
    let (public, markers) = (public_header(&item, &bounds), bounds::markers(&item));
    let pasted = tables.pasted.borrow().items(|| {
        let header = item.impl_header(quote!(__Pasted), &quote!());
        quote!(#attributes #header)
    });
    quote! {
        const _: () = {
            use #core::__private::*;
            #conditions
            #attributes
            unsafe #public {
                const TYPE: &'static #core::Type = &{ #uses let __table = __declared::<#subject, __Full, #by>(); __table };
                const __PRINTED: &'static #core::Type = &{ let __table = __declared::<#subject, __Print, #by>(); __table };
            }
            #pasted
            #markers
            #attributes
            unsafe #declared {
                const HEADER: __Header = #header;
            }
        };
    }
}

/// Generates the `impl .. for ..` line for `Reflect`, or for `Describe` if the item is `remote`.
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
    let (is_opaque, has_secret) = (item.attrs.has("opaque"), has_secret(item));
    let flags = code(&any_of(&[
        (!item.is_public, "__IS_PRIVATE"),
        (!item.attrs.probes("Debug"), "__HIDES_DEBUG"),
        (has_secret, "__HAS_SECRET"),
        // If a field is redacted, record only our own `Debug`. Any other could print the field.
        (has_secret && !is_opaque, "__OUR_DEBUG"),
        (item.attrs.remote.is_some(), "__IS_REMOTE"),
        (item.attrs.has("transparent"), "__IS_TRANSPARENT"),
    ]));
    let own = serde_notes::added_to(own_traits(item, tables), item, tables);
    let (extras, body) = (tables.extras(&itabs(item)), tables.body());
    // The names are padded because printers copy a fixed number of bytes from the start of any
    // name.
    let (names, name_len) = (
        format!("{}{:22}", tables.names.borrow(), ""),
        Literal::usize_unsuffixed(item.name().len()),
    );
    let module = match &item.attrs.remote {
        Some(remote) => {
            let modules: Vec<_> =
                remote.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
            modules[..modules.len() - 1].join("::").to_token_stream()
        }
        None => quote!(__module_path!()),
    };
    let locals = tables.locals();
    // The checks stay outside the `unsafe` block, where reading a union's field is an error.
    quote!({
        let __traits = #own;
        unsafe {
            #locals
            __Header { module: #module, names: #names, name_len: #name_len, flags: #flags, own: __traits, extras: #extras, body: #body }
        }
    })
}

/// Generates the probes for the type's own traits. The compile-time checks share their closure,
/// because each closure adds build time.
fn own_traits(item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    let (is_generic, is_opaque) = (!item.generics.params.is_empty(), item.attrs.has("opaque"));
    // Reflection can compare any type that is not opaque, and copy any type that it can build. So
    // `PartialEq` and `Clone` are recorded only for the remaining types.
    let is_closed = is_opaque || !item.records.iter().all(|record| record.is_buildable(item));
    let all = [
        // If a `remote` type derives our `Debug`, that impl prints from the type's own table, which
        // may hide different fields than this one.
        (!is_opaque && item.attrs.remote.is_none(), ("", "our_debug")),
        (true, DEBUG),
        (!has_secret(item), DISPLAY),
        (true, ANY_DEFAULT),
        (true, ("methods", "methods")),
        (true, ("", "drop")),
        (true, SERIALIZE),
        (!serde_notes::may_borrow(item), DESERIALIZE),
        (!is_generic, PARSE),
        (!is_generic, PARSE_ERROR),
        (!is_generic && is_opaque, EQ),
        (!is_generic && is_closed, CLONE),
    ];
    let asked = questions(all.into_iter().filter(|row| row.0).map(|row| row.1), &item.attrs);
    let (checks, asked) = (checks(item, tables), code(&format!("__asked{asked}")));
    let questions = quote!(|__asked| { #checks #asked });
    if is_generic {
        quote!(__own_generic::<Self, _>(#questions))
    } else {
        quote!(__own::<Self, _>(#questions))
    }
}

/// Generates a probe for whether the type's `Debug` is our derive, which follows this table.
fn our_debug(item: &Item<'_>) -> TokenStream {
    match item.attrs.remote {
        Some(_) => quote!(__Probe::<()>::OUR_DEBUG),
        None => quote!(__Probe::<Self>::OUR_DEBUG),
    }
}

fn has_secret(item: &Item<'_>) -> bool {
    item.all_fields().any(|field| field.attrs.has("redact"))
}

/// Generates an interface table (Go's "itab") for each trait in `implements(..)`. It converts a
/// pointer to the type into a pointer to `dyn Trait`.
fn itabs(item: &Item<'_>) -> Vec<TokenStream> {
    let itabs = item.attrs.implements.iter().map(|interface| {
        let (first, last) = ends(&interface.to_token_stream());
        let (r#dyn, concrete) = (quote_spanned!(first=> dyn), quote_spanned!(last=> __concrete));
        quote!(__itab::<#r#dyn #interface>([__Probe::<Self>::SEND, __Probe::<Self>::SYNC], |__from, __to| {
            let __concrete = __from as *mut Self;
            (__to as *mut *mut dyn #interface).write(#concrete)
        }))
    });
    itabs.collect()
}

/// Generates statements that never run, and compile only if the table matches the real type.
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
    } else {
        checks.extend(field_checks::checks(item, &mut tables.pasted.borrow_mut()));
    }
    checks
}
