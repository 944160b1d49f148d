//! Helpers for tokens, and guesses about a type based on how it is written (its *spelling*).
//!
//! Any name can be shadowed, so soundness never depends on these guesses. At worst, a wrong guess
//! causes a compile error or a trait impl that is not detected.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, Ident, PathArguments, PathSegment, Type};

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String",
];

/// The generic std types that implement `Reflect`, each with its number of type arguments. The
/// order matters: `PLAIN` and `SIZED` select prefixes of this list.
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

/// The first `PLAIN` containers have names that other crates seldom reuse.
const PLAIN: usize = 9;

/// The first `SIZED` containers are `Sized` whatever they contain.
const SIZED: usize = 13;

/// Copies an identifier and marks it as generated code. Errors still point at the original, but
/// lints ignore the copy.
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

/// Parses generated source text. This is much faster than `quote!`, because the compiler does the
/// parsing and macros are usually built without optimization.
pub fn code(source: &str) -> TokenStream {
    // `proc_macro2` would first check the text with a parser of its own.
    source.parse::<proc_macro::TokenStream>().expect("generated code is valid").into()
}

pub fn located_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Returns generated-code spans for the first and last tokens. An error that starts at one and ends
/// at the other underlines all of `tokens`.
pub fn ends(tokens: &TokenStream) -> (Span, Span) {
    let mut spans = tokens.clone().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (located_at(first), located_at(spans.last().unwrap_or(first)))
}

/// Strips parentheses, and the invisible groups that `macro_rules!` adds, from around a type.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// Returns the last segment of a path type, unless it is qualified like `<T as Trait>::Name`.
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

/// Returns the types written directly inside `ty`, such as `K` and `V` for `HashMap<K, V>`. Returns
/// `None` for syntax that is not analysed, such as a macro call or a trait object.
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

/// Whether the outermost type is built in, or has the name of a std type that implements `Reflect`.
pub fn is_familiar(ty: &Type) -> bool {
    is_plain(ty) || is_among(ty, CONTAINERS)
}

/// A stricter `is_familiar`, which accepts only names that almost always refer to std's types.
pub fn is_plain(ty: &Type) -> bool {
    last_segment(ty).map_or_else(
        || parts(ty).is_some(),
        |segment| may_be_std(ty) && (segment.ident == "str" || is_among(ty, &CONTAINERS[..PLAIN])),
    )
}

/// Returns false only for a path with a module prefix other than `std`, `core` or `alloc`.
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

/// Whether any identifier in `tokens` satisfies `wanted`, whose second argument is true for the
/// name of a lifetime.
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

/// Replaces each identifier for which `replacement` returns `Some`.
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

/// Whether `tokens` may contain a macro call, whose expansion the derive cannot see.
pub fn has_macro(tokens: impl ToTokens) -> bool {
    tokens.into_token_stream().into_iter().any(|token| match token {
        TokenTree::Group(group) => has_macro(group.stream()),
        TokenTree::Punct(punct) => punct.as_char() == '!',
        _ => false,
    })
}
