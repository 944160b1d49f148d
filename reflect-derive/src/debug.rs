//! `derive(Debug)`: one call into the table printer, or std's builders where no table is in reach.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::DeriveInput;

use crate::bounds;
use crate::model::{Item, Record};
use crate::syntax::{is_all_familiar, is_surely_sized};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let (item, checked) = Item::new(input);
    let (fmt, attributes) = (item.attrs.fmt(), item.impl_attributes());
    let body = match &checked {
        Err(_) => quote!(::core::unreachable!()),
        // An impl that knows only `T: Debug` cannot name the table.
        Ok(()) if item.has_type_params() || item.attrs.has("opaque") => by_builders(&item),
        Ok(()) if item.doubtful_tail().is_some() || item.attrs.bound.is_some() => {
            let by_builders = by_builders(&item);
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
    let debug = item.impl_header(quote!(::core::fmt::Debug), &bounds::debug(&item));
    let marker = item.impl_header(quote!(#fmt::__private::__TableDebug), &quote!());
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
    }
}

fn by_builders(item: &Item<'_>) -> TokenStream {
    let fmt = item.attrs.fmt();
    let arms = item.records.iter().map(|record| arm(record, item.is_packed()));
    quote!({
        use #fmt::__private::*;
        match *self { #(#arms)* }
    })
}

fn arm(record: &Record<'_>, is_packed: bool) -> TokenStream {
    let Record { path, name, style, .. } = record;
    let mut patterns = TokenStream::new();
    let mut values = Vec::new();
    for (position, field) in record.shown().enumerate() {
        let (member, name, binding) = (&field.member, &field.name, format_ident!("__{position}"));
        let value = if field.attrs.has("redact") {
            quote!(&__Redacted)
        } else if is_packed {
            // A misaligned field can only be copied.
            patterns.extend(quote!(#member: #binding @ _,));
            quote!((&&&__Shown(&#binding)).__debug())
        } else {
            patterns.extend(quote!(#member: ref #binding,));
            // Looking for the trait costs build time, and std's own types have it.
            if is_all_familiar(field.ty) && is_surely_sized(field.ty) {
                quote!(#binding)
            } else {
                quote!((&&&__Shown(#binding)).__debug())
            }
        };
        values.push(quote!((#name, #value)));
    }
    let skips = record.skips();
    quote!(#path { #patterns .. } => __build(__formatter, #name, #style, #skips, &[#(#values),*]),)
}
