//! Parses and prints JSON Pointers (RFC 6901), and follows them in buffered data.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use super::change::Change;
use super::index_in;
use crate::erased::{Failure, Outcome};
use crate::error::Snippet;
use crate::serde::MAX_DEPTH;
use crate::serde::content::Content;

pub(super) fn parse(pointer: &str) -> Outcome<Vec<String>> {
    let is_escaped = pointer.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
    if !(is_escaped && (pointer.is_empty() || pointer.starts_with('/'))) {
        return Err(Failure::ours(
            "a JSON Pointer is empty or starts with `/`, and has `0` or `1` after each `~`",
        ));
    } else if pointer.matches('/').count() > MAX_DEPTH {
        return Err(Failure::too_deep());
    }
    Ok(pointer
        .split('/')
        .skip(1)
        .map(|token| token.replace("~1", "/").replace("~0", "~"))
        .collect())
}

pub(super) fn print(tokens: &[String]) -> String {
    tokens.iter().map(|token| format!("/{}", token.replace('~', "~0").replace('/', "~1"))).collect()
}

#[cold]
pub(super) fn no_key(token: &str, owner: impl Display) -> Failure {
    let mut failure =
        Failure::foreign(&format_args!("{owner} has no key `{}`", Snippet::new(token)));
    failure.0.without_input = Some(format!("{owner} has no such key"));
    failure
}

pub(super) fn find<'c>(data: &'c Content, path: &[String]) -> Outcome<&'c Content> {
    path.iter().try_fold(data, |data, token| match data.bare() {
        Content::List(elements) => Ok(&elements[index_in(token, elements.len(), false)?]),
        other => other.get(token).ok_or_else(|| no_key(token, "the value")),
    })
}

/// Applies a change to buffered data. Panics if `path` is empty.
pub(super) fn change(data: &mut Content, path: &[String], how: &mut Change<'_>) -> Outcome {
    let (token, rest) = path.split_first().expect("the path is not empty");
    let is_insertion = rest.is_empty() && matches!(how, Change::Add(_));
    let place = match data {
        Content::Marked(_, inner) => return change(inner, path, how),
        Content::List(elements) => match index_in(token, elements.len(), is_insertion)? {
            index if is_insertion => elements.insert_mut(index, Content::Null),
            index if rest.is_empty() && how.payload().is_none() => {
                elements.remove(index);
                return Ok(());
            }
            index => &mut elements[index],
        },
        Content::Map(entries) => match entries
            .iter()
            .position(|entry| entry.0.key_text() == **token)
        {
            None if is_insertion => &mut entries.push_mut((token.as_str().into(), Content::Null)).1,
            None => return Err(no_key(token, "the value")),
            Some(index) if rest.is_empty() && how.payload().is_none() => {
                entries.remove(index);
                return Ok(());
            }
            Some(index) => &mut entries[index].1,
        },
        _ => return Err(no_key(token, "the value")),
    };
    match how.payload() {
        Some(payload) if rest.is_empty() => {
            *place = payload.data.clone();
            Ok(())
        }
        _ => change(place, rest, how),
    }
}
