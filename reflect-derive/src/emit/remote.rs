//! Supports `#[reflect(remote = ..)]`, where a local struct or enum (the *description*) repeats the
//! definition of a type from another crate.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::emit::tables::Tables;
use crate::parse::model::Item;

/// Generates code that never runs, and compiles only if the real type has exactly these variants
/// and fields, all visible from here. `*mut` is invariant, so even the lifetimes must match.
pub fn checks(item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    let arms = item.records.iter().map(|record| {
        let bindings: Vec<_> = (0..record.fields.len()).map(|position| format_ident!("__{position}")).collect();
        let (path, members) = (&record.path, record.fields.iter().map(|field| &field.member));
        let types: Vec<_> = record.fields.iter().map(|field| tables.pasted.borrow_mut().field(field.ty, item.generics)).collect();
        let rest = record.is_partial.then(|| quote!(..));
        quote!(#path { #(#members: ref mut #bindings,)* #rest } => { #(let _: *mut #types = #bindings;)* })
    });
    quote!(let _ = |__this @ _: &mut Self| match *__this { #(#arms)* };)
}

/// Generates code that constructs and reads the description, only to prevent dead-code warnings.
pub fn uses(item: &Item<'_>) -> TokenStream {
    let core = item.attrs.core();
    let each = item.records.iter().map(|record| {
        let (path, members) = (&record.path, record.fields.iter().map(|field| &field.member).collect::<Vec<_>>());
        let bindings = (0..members.len()).map(|position| format_ident!("__{position}"));
        quote! {
            #[allow(irrefutable_let_patterns)]
            let _ = || if let #path { #(#members: ref #bindings,)* } = (#path { #(#members: #core::__private::__never(),)* }) {};
        }
    });
    each.collect()
}
