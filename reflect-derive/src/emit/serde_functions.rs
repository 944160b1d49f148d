//! Records the functions named by serde's `with`, `deserialize_with` and `default` attributes, so
//! that a field can be deserialized separately from its struct.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::TypePath;

use crate::emit::pasted::Pasted;
use crate::parse::attributes::Attributes;
use crate::parse::model::Item;
use crate::syntax::{has_macro, mentions, replace_idents};

/// Generates a row for the type itself and for each exported field, if it names a function.
pub fn rows(item: &Item<'_>, pasted: &mut Pasted) -> Vec<TokenStream> {
    let mut rows = Vec::new();
    if !item.attrs.probes("Deserialize") || item.attrs.remote.is_some() {
        return rows;
    } else if item.generics.params.is_empty() {
        rows.extend(row(item, [0, 0], &item.attrs, item.subject(), quote!(Self)));
    }
    for (index, record) in item.records.iter().enumerate() {
        let variant = if item.is_enum { index + 1 } else { 0 };
        for (field, number) in record.shown().zip(1..).filter(|(field, _)| field.exported) {
            if !field.attrs.serde.is_empty() {
                let checked = pasted.field(field.ty, item.generics);
                // Without generic parameters, `checked` is concrete even if it names a macro call.
                let is_concrete = item.generics.params.is_empty();
                let ty = if is_concrete { checked.clone() } else { field.ty.to_token_stream() };
                rows.extend(row(item, [variant, number], &field.attrs, ty, checked));
            }
        }
    }
    rows
}

/// `checked` is the name under which `ty` is compared with the real field (T8). That name may use
/// `Self`, which a `const` item cannot. So each function is declared for `ty`, and must fit `checked`.
fn row(
    item: &Item<'_>,
    place: [usize; 2],
    attrs: &Attributes,
    ty: TokenStream,
    checked: TokenStream,
) -> Option<TokenStream> {
    // Generic types and paths are left out. A function for a type parameter may need bounds that
    // the table lacks, and a function for a type with a lifetime may borrow from the input. A
    // macro call could expand to either.
    let concrete = |tokens: TokenStream| {
        let is_generic = mentions(&tokens, &|ident, is_lifetime| {
            (is_lifetime && ident != "static")
                || item.generics.type_params().any(|param| param.ident == *ident)
                || item.generics.const_params().any(|param| param.ident == *ident)
                || (ident == "Self" && !item.generics.params.is_empty())
        });
        (!is_generic && !has_macro(&tokens)).then(|| {
            replace_idents(tokens, &|ident| (ident == "Self").then(|| item.ident.to_token_stream()))
        })
    };
    let path = |key: &str| {
        let text = attrs.serde.iter().find(|item| item.0 == key)?.1.as_ref()?;
        concrete(text.parse::<TypePath>().ok()?.into_token_stream())
    };
    let ty = concrete(ty).filter(|_| attrs.probes("Deserialize"))?;
    let source = quote!(__Source(__from));
    let load = path("deserialize_with").map(|function| quote!(#function(#source))).or_else(|| {
        let with = path("with")?;
        // Import a fallback `deserialize`, so that a `with` that can only serialize still compiles.
        Some(match is_module(&with) {
            true => {
                quote!({ use __no_function::deserialize; { use #with::*; deserialize(#source) } })
            }
            false => {
                quote!({ use __no_function::__NoFunction as _; <#with>::deserialize(#source) })
            }
        })
    });
    let default = path("default");
    if load.is_none() && default.is_none() {
        return None;
    }
    // A `const` item does not inherit the enclosing `unsafe` block, so the user's function is
    // called from safe code.
    let load = load.map_or(quote!(__std::None), |call| {
        quote!(__std::Some(__load::<#checked>({
            #[allow(unused_imports)]
            const __LOAD: __Load<#ty> = |__from @ _, __out @ _| __store(__out, #call);
            __LOAD
        })))
    });
    let default = default.map_or(quote!(__std::None), |function| {
        quote!(__std::Some(__default::<#checked>({
            const __DEFAULT: __Make<#ty> = |__out @ _| _ = __out.write(#function());
            __DEFAULT
        })))
    });
    Some(quote!(__Functions { place: [#(#place),*], load: #load, default: #default }))
}

/// By Rust's conventions, a module's name starts in lower case and has no type arguments.
fn is_module(path: &TokenStream) -> bool {
    let text = path.to_string();
    !text.contains('<')
        && text.rsplit([':', ' ']).next().is_some_and(|last| !last.starts_with(char::is_uppercase))
}
