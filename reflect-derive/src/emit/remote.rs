//! Supports `#[reflect(remote = ..)]`, where a local struct or enum (the *description*) repeats the
//! definition of a type from another crate.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::parse::model::Item;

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
