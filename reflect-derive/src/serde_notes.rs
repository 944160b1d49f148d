//! What the `serde` module needs of a derived type: its serde impls, and what `#[serde(..)]` says.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::{Attribute, GenericParam, LitStr, Token, TypeParamBound, WherePredicate};

use crate::field_table::{DESERIALIZE, SERIALIZE, probes};
use crate::model::{Field, Item};
use crate::tables::Tables;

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
pub fn base_traits(item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    // With a lifetime, asking whether it can be loaded from any input is a borrow error, and not a no.
    let is_bound = item
        .attrs
        .serde
        .iter()
        .any(|(key, value)| key.starts_with("bound") && value.contains("'static"));
    let may_borrow = is_bound || item.generics.lifetimes().count() > 0;
    let asked = &[SERIALIZE, DESERIALIZE][..if may_borrow { 1 } else { 2 }];
    let (own, core, sample) =
        (probes(&quote!(Self), asked, &item.attrs), item.attrs.core(), sample(item));

    let is_unseen = |field: &&Field<'_>| {
        field.attrs.has("skip") && !field.attrs.serde.iter().any(|item| item.0 == "skip")
    };
    let unseen: Vec<_> = item
        .all_fields()
        .filter(is_unseen)
        .map(|field| tables.pasted.borrow_mut().field(field.ty))
        .collect();
    let borrows = sample
        .as_ref()
        .filter(|_| may_borrow && item.attrs.probes("Deserialize"))
        .map(|ty| quote!(__Probe::<#ty>::BORROWS));
    let table = sample.filter(|_| item.has_type_params()).map(|ty| {
        let (base, found) = (quote!(__Probe::<#ty>::TABLE), probes(&ty, asked, &item.attrs));
        quote!(__Some(|| const { &__with_merged(#base, &const { __merge(#base, __Traits { #found ..__Traits::NONE }) }) }.__get()))
    });
    let attributes = attributes(item);
    let notes = (!attributes.is_empty() || !unseen.is_empty() || borrows.is_some() || table.is_some()).then(|| {
        let [borrows, table] = [borrows, table].map(|given| given.unwrap_or(quote!(__None)));
        quote!(serde: __Some(&__SerdeNotes { attributes: #attributes, unseen: &[#(__Probe::<#unseen>::LINK),*], borrows: #borrows, sample: #table }),)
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

/// Traits that `u8` has.
const EVERYDAY: [&str; 18] = [
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Deserialize",
    "DeserializeOwned",
    "Display",
    "Eq",
    "FromStr",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Reflect",
    "Send",
    "Serialize",
    "Sized",
    "Sync",
];

/// A concrete form of the type, if its bounds allow one. A generic impl asks more than the table can,
/// so only such a form shows that there is one.
fn sample(item: &Item<'_>) -> Option<TokenStream> {
    let is_met = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().is_some_and(|last| {
            last.arguments.is_none() && EVERYDAY.iter().any(|name| last.ident == name)
        }),
        _ => true,
    };
    let is_plain = |predicate: &WherePredicate| match predicate {
        WherePredicate::Type(it) => {
            let name = it.bounded_ty.to_token_stream().to_string();
            item.generics.type_params().any(|param| param.ident == name)
                && it.bounds.iter().all(is_met)
        }
        _ => true,
    };
    let argument = |param: &GenericParam| match param {
        GenericParam::Lifetime(_) => Some(quote!('static)),
        GenericParam::Type(param) => {
            param.bounds.iter().all(is_met).then(|| quote!(::core::primitive::u8))
        }
        GenericParam::Const(_) => None,
    };
    let predicates = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let arguments: Vec<_> = item.generics.params.iter().map(argument).collect::<Option<_>>()?;
    (item.attrs.remote.is_none() && predicates.into_iter().all(is_plain))
        .then(|| item.subject_as(&arguments))
}
