//! What the spelling of a type suggests. Names can be shadowed, so nothing here is trusted for
//! soundness: a wrong guess costs a trait that is not found, or a compile error.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, Ident, PathArguments, PathSegment, Type};

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String",
];

/// Std's generic types that reflect, with how many type arguments each has.
const CONTAINERS: &[(&str, usize)] = &[
    ("Option", 1),
    ("Vec", 1),
    ("Box", 1),
    ("Rc", 1),
    ("Arc", 1),
    ("Cow", 1),
    ("Result", 2),
    ("VecDeque", 1),
    ("PhantomData", 1),
    ("HashMap", 2),
    ("HashSet", 1),
    ("BTreeMap", 2),
    ("BTreeSet", 1),
    ("Cell", 1),
    ("RefCell", 1),
    ("Mutex", 1),
    ("RwLock", 1),
    ("OnceCell", 1),
    ("OnceLock", 1),
];

/// The containers whose names other crates seldom use.
const PLAIN: usize = 9;

/// The containers that are sized whatever they hold.
const SIZED: usize = 13;

/// The same identifier, as generated code: errors point at the original, and lints leave it alone.
pub fn generated(ident: &Ident) -> Ident {
    let span = located_at(ident.span());
    // Generated code has this crate's edition, in which `gen` is a keyword.
    if ident == "gen" {
        return Ident::new_raw("gen", span);
    }
    let mut ident = ident.clone();
    ident.set_span(span);
    ident
}

/// Parses generated source text. The compiler does that far faster than an unoptimized `quote!` makes tokens.
pub fn code(source: &str) -> TokenStream {
    // `proc_macro2` would first check the text with a parser of its own.
    source.parse::<proc_macro::TokenStream>().expect("generated code is valid").into()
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

fn is_among(ty: &Type, containers: &[(&str, usize)]) -> bool {
    let Some(segment) = last_segment(ty) else { return false };
    let (name, count) = (segment.ident.to_string(), type_arguments(segment).len());
    PRIMITIVES.contains(&&*name) || containers.contains(&(&name, count))
}

/// Whether the outermost type is built in, or is spelt as one of std's that reflects.
pub fn is_familiar(ty: &Type) -> bool {
    is_plain(ty) || is_among(ty, CONTAINERS)
}

/// The same, for a name that is seldom anything else.
pub fn is_plain(ty: &Type) -> bool {
    last_segment(ty).map_or_else(
        || parts(ty).is_some(),
        |segment| may_be_std(ty) && (segment.ident == "str" || is_among(ty, &CONTAINERS[..PLAIN])),
    )
}

/// Whether this is anything but a path into another module than std's.
pub fn may_be_std(ty: &Type) -> bool {
    let Type::Path(syn::TypePath { path, .. }) = ungrouped(ty) else { return true };
    path.segments.len() == 1
        || ["std", "core", "alloc"].iter().any(|home| path.segments[0].ident == home)
}

pub fn is_all_familiar(ty: &Type) -> bool {
    is_familiar(ty) && parts(ty).is_some_and(|parts| parts.into_iter().all(is_all_familiar))
}

pub fn is_surely_sized(ty: &Type) -> bool {
    match last_segment(ty) {
        Some(_) => is_among(ty, &CONTAINERS[..SIZED]),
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

/// Puts what `replacement` gives in the place of an identifier.
pub fn replace_idents(
    tokens: TokenStream,
    replacement: &dyn Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let each = |token| match token {
        TokenTree::Ident(ident) => replacement(&ident).unwrap_or_else(|| ident.into_token_stream()),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), replace_idents(group.stream(), replacement))
                .into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(each).collect()
}
