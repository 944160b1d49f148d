//! Generates the impl for `derive(Debug)`. Usually the impl is a single call that prints from the
//! type's table. If it cannot use the table, it matches on `self` and uses std's `Debug` builders.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::emit::bounds;
use crate::emit::field_table::{Context, Role, closure};
use crate::parse::model::{Item, Record};
use crate::syntax::{ends, is_all_familiar, is_surely_sized};

pub fn expand(item: Item<'_>, checked: Result<(), TokenStream>) -> TokenStream {
    let (fmt, attributes) = (item.attrs.fmt(), item.impl_attributes());
    let body = match &checked {
        Err(_) => quote!(::core::unreachable!()),
        Ok(()) if item.attrs.has("opaque") => by_builders(&item, true),
        // An impl that knows only `T: Debug` cannot name the table.
        Ok(()) if item.has_type_params() && item.attrs.bound.is_none() => by_builders(&item, true),
        Ok(()) if item.maybe_unsized_tail().is_some() => {
            let by_builders = by_builders(&item, false);
            quote! {
                use #fmt::__private::__Unreachable as _;
                if const { #fmt::__private::__Reach::<Self>::REFLECTS } {
                    return #fmt::__private::__Reach::<Self>::fmt(self, __formatter);
                }
                #by_builders
            }
        }
        Ok(()) => {
            let this = quote_spanned!(item.ident.span()=> Self);
            let print = if item.is_enum { quote!(__print_enum) } else { quote!(__print) };
            quote!(#fmt::__private::#print::<#this>(self, __formatter))
        }
    };
    let bounds = match &item.attrs.bound {
        Some(bound) => bound.iter().map(|predicate| quote!(#predicate,)).collect(),
        None => bounds::debug(&item),
    };
    let debug = item.impl_header(quote!(::core::fmt::Debug), &bounds);
    let marker = item.impl_header(quote!(#fmt::__private::__TableDebug), &quote!());
    let fact =
        item.has_bounds().then(|| bounds::mark(&item, &fmt, quote!(__HasOurDebug))).flatten();
    let errors = checked.err();
    quote! {
        #errors
        #attributes
        #debug {
            #[inline]
            fn fmt(&self, __formatter @ _: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #body
            }
        }
        #attributes
        #marker {}
        #fact
    }
}

/// Generates a body that prints with std's builders. If `is_only_path` is false, the body is a
/// fallback that runs only if the type is unsized, but it must also compile for a sized type.
fn by_builders(item: &Item<'_>, is_only_path: bool) -> TokenStream {
    let fmt = item.attrs.fmt();
    let arms = item.records.iter().map(|record| arm(item, record, is_only_path));
    quote!({
        use #fmt::__private::*;
        match *self { #(#arms)* }
    })
}

fn arm(item: &Item<'_>, record: &Record<'_>, is_only_path: bool) -> TokenStream {
    let Record { path, name, style, .. } = record;
    let mut patterns = TokenStream::new();
    let mut values = Vec::new();
    for (position, field) in record.shown().enumerate() {
        let (member, name, binding) = (&field.member, &field.name, format_ident!("__{position}"));
        let value = if field.attrs.has("redact") {
            quote!(&__Redacted)
        } else {
            // A misaligned field can only be copied.
            let (pattern, field_ref) = if item.is_packed() {
                (quote!(#binding @ _), quote!(&#binding))
            } else {
                (quote!(ref #binding), quote!(#binding))
            };
            patterns.extend(quote!(#member: #pattern,));
            let context = Context {
                generics: item.generics,
                own_name: None,
                attrs: &field.attrs,
                role: Role::Field,
                mode: "__Print",
            };
            // A familiar std type skips the probe for `Debug`, because probes add build time.
            if let Some(format) = &field.attrs.format {
                let arguments = format.arguments(&field_ref);
                quote!(&#arguments)
            } else if is_all_familiar(field.ty) && is_surely_sized(field.ty) {
                field_ref
            } else if is_only_path {
                let (with, search) = (
                    context.with(),
                    closure("__search @ _", &format!("__search{}", context.chain(field.ty, false))),
                );
                quote_spanned!(ends(&field.ty.to_token_stream()).0=> &(&&__Shown(#field_ref)).__or_found::<#with, _>(#search))
            } else {
                quote!((&&&__Shown(#field_ref)).__debug::<Self>())
            }
        };
        if item.attrs.has("transparent") {
            return quote!(#path { #patterns .. } => ::core::fmt::Debug::fmt(#value, __formatter),);
        }
        values.push(quote!((#name, #value)));
    }
    let skips = record.skips();
    quote!(#path { #patterns .. } => __build(__formatter, #name, #style, #skips, &[#(#values),*]),)
}
