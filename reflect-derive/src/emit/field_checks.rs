//! Generates the proof that each field has exactly the type whose table it gets (T8).
//!
//! The types that the derive reads can differ from the real ones. A `remote` description may be
//! wrong, an attribute macro below the derive may change a field, and a macro call in a type may
//! expand differently in the derive's output.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::emit::pasted::Pasted;
use crate::parse::model::{Field, Item, Record};
use crate::syntax::located_at;

/// Generates statements that never run, and compile only if the real type has these fields, all
/// visible from here.
pub fn checks(item: &Item<'_>, pasted: &mut Pasted) -> TokenStream {
    let is_remote = item.attrs.remote.is_some();
    // The generated `locate` function already matches each variant of an enum.
    let has_checks =
        |record: &&Record<'_>| !item.is_enum || is_remote || record.shown().next().is_some();
    let arms: Vec<_> =
        item.records.iter().filter(has_checks).map(|record| arm(item, record, pasted)).collect();
    if arms.is_empty() {
        return quote!();
    }
    let others = item.is_enum.then(|| quote!(_ => {}));
    quote!(let __this: &mut Self = __never(); match *__this { #(#arms)* #others })
}

fn arm(item: &Item<'_>, record: &Record<'_>, pasted: &mut Pasted) -> TokenStream {
    let is_remote = item.attrs.remote.is_some();
    let (checked, skipped): (Vec<_>, Vec<&Field<'_>>) =
        record.fields.iter().partition(|field| is_remote || !field.attrs.has("skip"));
    let mut patterns = TokenStream::new();
    let (mut pointers, mut types, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    for (position, Field { member, ty, .. }) in checked.into_iter().enumerate() {
        let (ty, span) = (pasted.field(ty, item.generics), located_at(member.span()));
        let binding = format_ident!("__{position}", span = span);
        spans.push(span);
        if item.is_packed() && !is_remote {
            patterns.extend(quote!(#member: _,));
            pointers.push(quote!(&raw mut __this.#member));
            types.push(quote!(*mut #ty));
        } else {
            // Taking a reference also fails if the real type is packed and the field is misaligned.
            patterns.extend(quote_spanned!(span=> #member: ref mut #binding,));
            pointers.push(quote!(#binding));
            types.push(quote!(&mut #ty));
        }
    }
    // Mutable pointers are invariant, so a subtype does not pass. They are first put in a variable
    // of tuple type, where the compiler cannot coerce them. A description is checked one field at a
    // time, so that an error points at the field.
    let compare = |pointers: &[TokenStream], types: &[TokenStream], span: Span| quote_spanned!(span=> let __real = (#(#pointers,)*); let _: (#(#types,)*) = __real;);
    let comparisons: TokenStream = match is_remote {
        true => (0..spans.len())
            .map(|at| compare(&pointers[at..=at], &types[at..=at], spans[at]))
            .collect(),
        false => compare(&pointers, &types, Span::call_site()),
    };
    let (path, skipped) = (&record.path, skipped.iter().map(|field| &field.member));
    let rest = record.is_partial.then(|| quote!(..));
    quote!(#path { #patterns #(#skipped: _,)* #rest } => { #comparisons })
}
