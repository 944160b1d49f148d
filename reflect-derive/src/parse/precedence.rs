//! Preserves operator precedence in expressions and types that come from `macro_rules!`.
//!
//! `macro_rules!` wraps an expression such as `$len` in an invisible group, but the compiler
//! ignores that group in a procedural macro's output. If `$len` is `1 + 1`, then `$len * 2` would
//! evaluate to 3. Likewise `&$ty` would not compile if `$ty` is `dyn Debug + Send`. This module replaces such groups with real parentheses.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Data, DeriveInput, Fields, Type};

use crate::syntax::{last_segment, parts, type_arguments, ungrouped};

pub fn preserve(mut input: DeriveInput) -> DeriveInput {
    match &mut input.data {
        Data::Struct(data) => in_fields(&mut data.fields),
        Data::Enum(data) => data.variants.iter_mut().for_each(|variant| {
            in_fields(&mut variant.fields);
            variant.discriminant.iter_mut().for_each(|(_, value)| reparse(value));
        }),
        Data::Union(_) => {}
    }
    input
}

fn in_fields(fields: &mut Fields) {
    // The generated code puts `&mut` before a field's type.
    for field in fields.iter_mut().filter(|field| is_sum(&field.ty)) {
        let ty = &field.ty;
        field.ty = syn::parse_quote!((#ty));
    }
    fields
        .iter_mut()
        .filter(|field| may_hold_operator(&field.ty))
        .for_each(|field| reparse(&mut field.ty));
}

fn may_hold_operator(ty: &Type) -> bool {
    let has_other_arguments = last_segment(ty).is_some_and(|segment| match &segment.arguments {
        syn::PathArguments::AngleBracketed(all) => all.args.len() > type_arguments(segment).len(),
        _ => false,
    });
    has_other_arguments
        || matches!(ty, Type::Group(group) if is_sum(&group.elem))
        || matches!(ungrouped(ty), Type::Array(_))
        || parts(ty).is_none_or(|parts| parts.into_iter().any(may_hold_operator))
}

fn reparse<T: Parse + ToTokens>(node: &mut T) {
    if let Ok(reparsed) = syn::parse2(parenthesised(node.to_token_stream())) {
        *node = reparsed;
    }
}

fn parenthesised(tokens: TokenStream) -> TokenStream {
    let each = |token: TokenTree| {
        let TokenTree::Group(group) = token else { return token };
        let inside = parenthesised(group.stream());
        if group.delimiter() == Delimiter::None && is_operation(&inside) {
            return Group::new(Delimiter::Parenthesis, inside).into();
        }
        let mut same = Group::new(group.delimiter(), inside);
        same.set_span(group.span());
        same.into()
    };
    tokens.into_iter().map(each).collect()
}

fn is_operation(tokens: &TokenStream) -> bool {
    match syn::parse2::<Type>(tokens.clone()) {
        Ok(ty) => is_sum(&ty),
        Err(_) => {
            tokens.clone().into_iter().nth(1).is_some()
                && syn::parse2::<syn::Expr>(tokens.clone()).is_ok()
        }
    }
}

/// Whether `ty` is a `dyn` type with a `+`.
fn is_sum(ty: &Type) -> bool {
    matches!(ty, Type::TraitObject(object) if object.dyn_token.is_some() && object.bounds.len() > 1)
}
