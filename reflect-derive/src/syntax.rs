//! What the spelling of a type suggests. Names can be shadowed, so nothing here is trusted for
//! soundness: a wrong guess costs a trait that is not found, or a compile error.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, Ident, PathArguments, PathSegment, Type};

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String",
];

/// Std's generic types that reflect, and are sized whatever they hold.
const CONTAINERS: &[&str] = &[
    "Option",
    "Vec",
    "Box",
    "Rc",
    "Arc",
    "Cow",
    "Result",
    "VecDeque",
    "HashMap",
    "HashSet",
    "BTreeMap",
    "BTreeSet",
    "PhantomData",
];

const CELLS: &[&str] = &["Cell", "RefCell", "Mutex", "RwLock", "OnceCell", "OnceLock"];

/// The same identifier, as generated code: errors point at the original, and lints leave it alone.
pub fn generated(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(located_at(ident.span()));
    ident
}

pub fn located_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Generated spans at the first and last tokens, which together underline the whole.
pub fn ends(tokens: &TokenStream) -> (Span, Span) {
    let mut spans = tokens.clone().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (located_at(first), located_at(spans.last().unwrap_or(first)))
}

/// Without the parentheses and the invisible groups of `macro_rules!`.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The last name in a plain path.
pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ungrouped(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

pub fn type_arguments(segment: &PathSegment) -> Vec<&Type> {
    let PathArguments::AngleBracketed(bracketed) = &segment.arguments else { return Vec::new() };
    let types = bracketed.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

/// The types that are written directly inside this one, where they can be told.
pub fn parts(ty: &Type) -> Option<Vec<&Type>> {
    Some(match ungrouped(ty) {
        Type::Array(array) => vec![&array.elem],
        Type::Ptr(pointer) => vec![&pointer.elem],
        Type::Reference(reference) => vec![&reference.elem],
        Type::Slice(slice) => vec![&slice.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(path) if path.qself.is_none() => {
            path.path.segments.iter().flat_map(type_arguments).collect()
        }
        _ => return None,
    })
}

/// Whether the outermost type is built in or is one of std's whose table is complete.
pub fn is_familiar(ty: &Type) -> bool {
    let Some(segment) = last_segment(ty) else { return parts(ty).is_some() };
    let name = segment.ident.to_string();
    // A map with a hasher of its own has a `Default` that only its parent can find.
    let has_hasher =
        matches!((name.as_str(), type_arguments(segment).len()), ("HashMap", 3) | ("HashSet", 2));
    !has_hasher
        && (name == "str"
            || [PRIMITIVES, CONTAINERS, CELLS].iter().any(|names| names.contains(&name.as_str())))
}

pub fn is_all_familiar(ty: &Type) -> bool {
    is_familiar(ty) && parts(ty).is_some_and(|parts| parts.into_iter().all(is_all_familiar))
}

pub fn is_surely_sized(ty: &Type) -> bool {
    match last_segment(ty) {
        Some(segment) => {
            let name = segment.ident.to_string();
            PRIMITIVES.contains(&name.as_str()) || CONTAINERS.contains(&name.as_str())
        }
        None => matches!(
            ungrouped(ty),
            Type::Array(_) | Type::FnPtr(_) | Type::Ptr(_) | Type::Reference(_) | Type::Tuple(_)
        ),
    }
}

/// Whether `wanted` is true of any identifier, given whether that one names a lifetime.
pub fn mentions(tokens: impl ToTokens, wanted: &dyn Fn(&Ident, bool) -> bool) -> bool {
    let mut after_tick = false;
    tokens.into_token_stream().into_iter().any(|token| {
        let is_lifetime = std::mem::replace(
            &mut after_tick,
            matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(ident) => wanted(&ident, is_lifetime),
            TokenTree::Group(group) => mentions(group.stream(), wanted),
            _ => false,
        }
    })
}
