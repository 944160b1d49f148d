//! Computes a JSON Patch or a JSON Merge Patch from the serialized data of two values.
//!
//! In that data, `Content::Marked` wraps each set (with `None`) and each enum (with the index of
//! its variant), because the data alone does not distinguish them from lists and maps.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::pointer::print;
use super::read::{Found, find};
use crate::Value;
use crate::erased::{Failure, Outcome};
use crate::serde::content::Content;
use crate::serde::wire::Missing;
use crate::serde::write::{Writer, is_zero_by_default};

pub(in crate::serde) fn json_patch_between(old: &Content, new: &Content) -> Content {
    let mut operations = Operations::default();
    operations.compare(old, new);
    Content::List(operations.all)
}

/// Returns true if the data is equal, ignoring the order of set elements and map keys.
fn is_same(old: &Content, new: &Content) -> bool {
    match (old, new) {
        (Content::Marked(None, _), Content::Marked(None, _)) => old.canonical() == new.canonical(),
        (Content::Marked(_, old), _) => is_same(old, new),
        (_, Content::Marked(_, new)) => is_same(old, new),
        (Content::List(old), Content::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Content::Map(old), Content::Map(entries)) => {
            let theirs = new.by_key();
            old.len() == entries.len()
                && old.iter().all(|(key, old)| {
                    theirs.get(&key.key_text()).is_some_and(|new| is_same(old, new))
                })
        }
        _ => old.equals(new),
    }
}

#[derive(Default)]
struct Operations {
    all: Vec<Content>,
    path: Vec<String>,
}

impl Operations {
    fn add(&mut self, name: &str, token: Option<String>, value: Option<&Content>) {
        let path = print(&self.path) + &print(token.as_slice());
        let members = [("op", name.into()), ("path", Content::Text(path))];
        self.all.push(Content::object(
            members.into_iter().chain(value.map(|it| ("value", it.clone()))),
        ));
    }

    fn compare_at(&mut self, token: String, old: &Content, new: &Content) {
        self.path.push(token);
        self.compare(old, new);
        self.path.pop();
    }

    /// Adds the operations that turn `old` into `new`. A changed set, and an enum that changes its
    /// variant, are replaced with a single operation.
    fn compare(&mut self, old: &Content, new: &Content) {
        match (old, new) {
            (Content::Marked(Some(a), old), Content::Marked(Some(b), new)) if a == b => {
                self.compare(old, new)
            }
            (Content::Map(olds), Content::Map(news)) => {
                let (ours, theirs) = (old.by_key(), new.by_key());
                for key in olds
                    .iter()
                    .map(|entry| entry.0.key_text())
                    .filter(|key| !theirs.contains_key(key))
                {
                    self.add("remove", Some(key.into()), None);
                }
                for (key, new) in news {
                    match ours.get(&key.key_text()) {
                        Some(old) => self.compare_at(key.key_text().into(), old, new),
                        None => self.add("add", Some(key.key_text().into()), Some(new)),
                    }
                }
            }
            (Content::List(old), Content::List(new)) => {
                let is_kept =
                    |pair: &(&Content, &Content)| old.len() != new.len() && is_same(pair.0, pair.1);
                let start = old.iter().zip(new).take_while(is_kept).count();
                let end = old[start..]
                    .iter()
                    .rev()
                    .zip(new[start..].iter().rev())
                    .take_while(is_kept)
                    .count();
                let (old_end, new_end) = (old.len() - end, new.len() - end);
                (start..old_end.min(new_end))
                    .for_each(|at| self.compare_at(at.to_string(), &old[at], &new[at]));
                (new_end..old_end)
                    .rev()
                    .for_each(|at| self.add("remove", Some(at.to_string()), None));
                (old_end..new_end)
                    .for_each(|at| self.add("add", Some(at.to_string()), Some(&new[at])));
            }
            _ if is_same(old, new) => {}
            _ => self.add("replace", None, Some(new)),
        }
    }
}

pub(in crate::serde) fn merge_patch_between(
    writer: &Writer<'_>,
    old: Value<'_>,
    new: Value<'_>,
) -> Outcome<Content> {
    Merges { writer, new, path: Vec::new() }.compare(&writer.marked(old)?, &writer.marked(new)?)
}

struct Merges<'m> {
    writer: &'m Writer<'m>,
    new: Value<'m>,
    path: Vec<String>,
}

impl Merges<'_> {
    fn compare(&mut self, old: &Content, new: &Content) -> Outcome<Content> {
        let Some(news) = new.entries() else { return Ok(new.clone()) };
        let (ours, theirs) = (old.by_key(), new.by_key());
        let removed = old
            .entries()
            .into_iter()
            .flatten()
            .filter(|entry| !theirs.contains_key(&entry.0.key_text()));
        let mut entries: Vec<_> = removed.map(|entry| (entry.0.clone(), Content::Null)).collect();
        // A new variant is built from the patch alone, so the patch must include unchanged keys
        // too.
        let is_switch =
            matches!((old, new), (Content::Marked(a, _), Content::Marked(b, _)) if a != b);
        for (key, new) in news {
            let old = ours.get(&key.key_text()).copied();
            if is_switch || !old.is_some_and(|old| is_same(old, new)) {
                self.path.push(key.key_text().into());
                if matches!(new.bare(), Content::Null) {
                    self.check_null()?;
                }
                let old = old.unwrap_or(&Content::Null);
                let part = if is_switch {
                    self.compare(&old.blanked(), new)
                } else {
                    self.compare(old, new)
                }?;
                entries.push((key.clone(), part));
                self.path.pop();
            }
        }
        Ok(Content::Map(entries))
    }

    /// Checks that the patch may contain `null` at the current path. In a merge patch, `null`
    /// removes the key, so it is correct only for a field that is empty when its key is missing.
    fn check_null(&self) -> Outcome {
        let is_right = find(self.writer, self.new, &self.path, &mut |_, found| {
            Ok(
                matches!(found, Found::Value(_, Some((owner, it))) if it.missing != Missing::Function && !it.is_required() && is_zero_by_default(owner, &it.route)),
            )
        })?;
        let refuse = || {
            Failure::ours(format_args!(
                "a merge patch cannot set `{}` to `null`; use `json_patch_between`",
                print(&self.path)
            ))
        };
        if is_right { Ok(()) } else { Err(refuse()) }
    }
}
