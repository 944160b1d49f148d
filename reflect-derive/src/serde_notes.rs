//! What the `serde` module needs of a derived type: its serde impls, and what `#[serde(..)]` says.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, GenericParam, LitStr, Token};

use crate::field_table::{DESERIALIZE, SERIALIZE, probes};
use crate::model::Item;

/// The keys and values of one `#[serde(..)]`. Its mistakes are for serde's derive to report.
pub fn read(attr: &Attribute, items: &mut Vec<(String, String)>) {
    fn item(
        meta: &ParseNestedMeta<'_>,
        outer: &str,
        items: &mut Vec<(String, String)>,
    ) -> syn::Result<()> {
        let key = format!("{outer}{}", meta.path.require_ident()?);
        if meta.input.peek(syn::token::Paren) {
            return meta.parse_nested_meta(|inner| item(&inner, &format!("{key}."), items));
        }
        let value =
            meta.input.peek(Token![=]).then(|| meta.value()?.parse::<LitStr>()).transpose()?;
        items.push((key, value.map_or(String::new(), |text| text.value())));
        Ok(())
    }
    _ = attr.parse_nested_meta(|meta| item(&meta, "", items));
}

/// The traits that a header's own are added to.
pub fn base_traits(item: &Item<'_>) -> TokenStream {
    // With a lifetime, asking whether it can be loaded from any input is a borrow error, and not a no.
    let asked =
        &[SERIALIZE, DESERIALIZE][..if item.generics.lifetimes().count() > 0 { 1 } else { 2 }];
    let (own, core) = (probes(&quote!(Self), asked, &item.attrs), item.attrs.core());
    let (attributes, sample) =
        (attributes(item), sample(item, |ty| probes(ty, asked, &item.attrs)));
    let notes = (!attributes.is_empty() || sample.is_some()).then(|| {
        let sample = sample.unwrap_or(quote!(__None));
        quote!(serde: __Some(&__SerdeNotes { attributes: #attributes, sample: #sample }),)
    });
    quote!(#core::__private::__if_serde!({ __Traits { #own #notes ..__Traits::NONE } } { __Traits::NONE }))
}

fn attributes(item: &Item<'_>) -> String {
    let mut rows = vec![(0, 0, &item.attrs)];
    for (index, record) in item.records.iter().enumerate() {
        let variant = if item.is_enum { index + 1 } else { 0 };
        rows.push((variant, 0, &record.attrs));
        rows.extend(record.shown().zip(1..).map(|(field, number)| (variant, number, &field.attrs)));
    }
    let row = |(variant, field, attrs): (usize, usize, &crate::attributes::Attributes)| {
        attrs
            .serde
            .iter()
            .map(|(key, value)| format!("{variant}\0{field}\0{key}\0{value}\0"))
            .collect::<String>()
    };
    rows.into_iter().map(row).collect()
}

/// A generic impl asks more than the table can, so only a concrete form shows that there is one.
fn sample(item: &Item<'_>, ask: impl Fn(&TokenStream) -> TokenStream) -> Option<TokenStream> {
    let has_only_types = item.generics.const_params().count() == 0;
    if !item.has_type_params()
        || item.has_bounds()
        || !has_only_types
        || item.attrs.remote.is_some()
    {
        return None;
    }
    let argument = |param: &GenericParam| match param {
        GenericParam::Lifetime(_) => quote!('static),
        _ => quote!(::core::primitive::u8),
    };
    let ty = item.subject_as(&item.generics.params.iter().map(argument).collect::<Vec<_>>());
    let (base, found) = (quote!(__Probe::<#ty>::TABLE), ask(&ty));
    Some(quote!(__Some(|| const {
        &__with_merged(#base, &const { __merge(#base, __Traits { #found ..__Traits::NONE }) })
    }.__get())))
}
