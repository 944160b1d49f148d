//! Generates what `reflect_core::serde` needs to know about a derived type: which serde impls it
//! has, and its `#[serde(..)]` attributes.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericParam, LitStr, TypeParamBound, WherePredicate};

use crate::emit::serde_functions;
use crate::emit::tables::Tables;
use crate::parse::model::{Field, Item};

/// Whether the type may borrow from its input when deserialized. Probing such a type for
/// `DeserializeOwned` causes a borrow error instead of returning false.
pub fn may_borrow(item: &Item<'_>) -> bool {
    let is_bound =
        |(key, value): &(String, _)| key.starts_with("bound") && text(value).contains("'static");
    item.attrs.serde.iter().any(is_bound) || item.generics.lifetimes().count() > 0
}

/// Adds the serde information to `own`, the expression for the type's traits.
pub fn added_to(own: TokenStream, item: &Item<'_>, tables: &Tables<'_>) -> TokenStream {
    if !cfg!(feature = "serde") {
        return own;
    }
    let is_skipped = |field: &&Field<'_>| {
        field.attrs.has("skip") && !field.attrs.serde.iter().any(|item| item.0 == "skip")
    };
    let skipped: Vec<_> = item
        .all_fields()
        .filter(is_skipped)
        .map(|field| tables.pasted.borrow_mut().field(field.ty, item.generics))
        .collect();
    let (attributes, functions) =
        (attributes(item), serde_functions::rows(item, &mut tables.pasted.borrow_mut()));
    let needs_samples = may_borrow(item) || item.has_type_params();
    let notes = (needs_samples || !attributes.is_empty() || !skipped.is_empty()).then(|| {
        let samples = if needs_samples { samples(item) } else { Vec::new() };
        let wanted = ["Serialize", "Deserialize"].map(|name| item.attrs.probes(name));
        let [writable, loadable] =
            wanted.map(|is_wanted| if is_wanted { &samples[..] } else { &[] });
        let writable = if item.has_type_params() { writable } else { &[] };
        let is_unprobed = wanted.map(|is_wanted| is_wanted && needs_samples && samples.is_empty());
        quote!(const { &__SerdeNotes {
            attributes: #attributes,
            functions: &[#(#functions),*],
            skipped: &[#(__Probe::<#skipped>::LINK),*],
            may_serialize: false #(| __Probe::<#writable>::HAS_SERIALIZE)*,
            may_deserialize: __first(&[#(__Probe::<#loadable>::DERIVATION),*]),
            is_unprobed: [#(#is_unprobed),*],
        } })
    });
    notes.map_or(own.clone(), |notes| quote!(__if_serde!({ #own.__with_serde(#notes) } { #own })))
}

fn text(value: &Option<LitStr>) -> String {
    value.as_ref().map_or_else(String::new, LitStr::value)
}

/// Encodes the `#[serde(..)]` items as one string, in the format of `SerdeNotes::attributes`.
fn attributes(item: &Item<'_>) -> String {
    let mut rows = vec![(0, 0, &item.attrs)];
    for (index, record) in item.records.iter().enumerate() {
        let variant = if item.is_enum { index + 1 } else { 0 };
        rows.push((variant, 0, &record.attrs));
        rows.extend(record.shown().zip(1..).map(|(field, number)| (variant, number, &field.attrs)));
    }
    let row = |(variant, field, attrs): (usize, usize, &crate::parse::attributes::Attributes)| {
        attrs
            .serde
            .iter()
            .map(|(key, value)| format!("{variant}\0{field}\0{key}\0{}\0", text(value)))
            .collect::<String>()
    };
    rows.into_iter().map(row).collect()
}

/// Bounds that both `u8` and `String` meet.
const COMMON: &str = "Clone Debug Default Deserialize DeserializeOwned Display Eq FromStr Hash Ord \
    PartialEq PartialOrd Reflect Send Serialize Sized Sync ToString Unpin";

/// Returns the type with `u8` for every argument, and with `String`, where its bounds allow them. A
/// generic serde impl has bounds that the table lacks, so a probe finds it only on such a sample.
fn samples(item: &Item<'_>) -> Vec<TokenStream> {
    let candidates = [
        (quote!(::core::primitive::u8), &["Copy"][..]),
        (quote!(__std::String), &["AsRef<str>", "Borrow<str>", "From<String>", "Into<String>"]),
    ];
    let count = if item.has_type_params() { 2 } else { 1 };
    candidates.iter().take(count).filter_map(|(ty, own)| sample(item, ty, own)).collect()
}

/// Returns the item with `ty` for every type argument, if `ty` meets the bounds. `own` lists the
/// bounds that `ty` meets in addition to `COMMON`.
fn sample(item: &Item<'_>, ty: &TokenStream, own: &[&str]) -> Option<TokenStream> {
    let is_met = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().is_some_and(|last| {
            let name = last.to_token_stream().to_string().replace(' ', "");
            COMMON.split_whitespace().chain(own.iter().copied()).any(|met| met == name)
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
        GenericParam::Type(param) => param.bounds.iter().all(is_met).then(|| ty.clone()),
        GenericParam::Const(syn::ConstParam { ident, .. }) => Some(quote!({ #ident })),
    };
    let predicates = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let arguments: Vec<_> = item.generics.params.iter().map(argument).collect::<Option<_>>()?;
    predicates.into_iter().all(is_plain).then(|| item.subject_as(&arguments))
}
