//! The parse step: reads a struct or an enum, with its attributes, into a [`model::Item`].

pub mod attributes;
pub mod format;
pub mod model;
pub mod precedence;

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// Removes an item's doc comments, which typically take longer to parse than the rest of the item.
pub fn without_docs(item: TokenStream) -> TokenStream {
    let mut kept = Vec::new();
    for token in item {
        let is_attribute = matches!(kept.last(), Some(TokenTree::Punct(punct)) if *punct == '#');
        match token {
            TokenTree::Group(group) if is_attribute => match group.stream().into_iter().next() {
                Some(TokenTree::Ident(name)) if name.to_string() == "doc" => drop(kept.pop()),
                _ => kept.push(group.into()),
            },
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                let mut stripped = Group::new(Delimiter::Brace, without_docs(body.stream()));
                stripped.set_span(body.span());
                kept.push(stripped.into());
            }
            other => kept.push(other),
        }
    }
    kept.into_iter().collect()
}
