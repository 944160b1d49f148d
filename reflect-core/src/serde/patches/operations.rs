//! What RFC 6902 and RFC 7396 do to a document.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Editor;
use super::document::{Document, SECRET, State};
use crate::error::{Snippet, Suggestion};
use crate::serde::content::Json;
use crate::serde::{LoadError, MAX_DEPTH};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// The tokens of a JSON Pointer.
fn tokens(operation: &Json, member: &str) -> Result<Vec<String>, String> {
    let pointer =
        operation[member].as_str().ok_or_else(|| format!("it needs a string in `{member}`"))?;
    let is_escaped = pointer.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
    if !(pointer.is_empty() || pointer.starts_with('/')) || !is_escaped {
        return Err(format!(
            "`{member}` is no JSON Pointer, which starts with `/` and writes `~` as `~0`"
        ));
    }
    let tokens: Vec<_> = pointer
        .split('/')
        .skip(1)
        .map(|token| token.replace("~1", "/").replace("~0", "~"))
        .collect();
    if tokens.len() > MAX_DEPTH { Err(too_deep()) } else { Ok(tokens) }
}

pub(super) fn pointer<'t>(tokens: impl IntoIterator<Item = &'t str>) -> String {
    tokens
        .into_iter()
        .map(|token| format!("/{}", token.replace('~', "~0").replace('/', "~1")))
        .collect()
}

fn too_deep() -> String {
    format!("it would nest more than {MAX_DEPTH} levels deep")
}

fn index(token: &str, len: usize) -> Option<usize> {
    let is_plain = token.bytes().all(|byte| byte.is_ascii_digit())
        && (token == "0" || !token.starts_with('0'));
    token.parse().ok().filter(|&index| is_plain && index < len)
}

/// As RFC 6902 compares: `1` equals `1.0`.
fn is_equal(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_equal(a, b)))
        }
        _ => a == b,
    }
}

impl Editor<'_, '_> {
    pub(super) fn run_operations(
        &mut self,
        root: &mut Document,
        patch: Json,
    ) -> Result<(), LoadError> {
        let Json::Array(operations) = patch else {
            return Err(LoadError::at("", "a JSON Patch is a list of operations"));
        };
        for (number, operation) in operations.into_iter().enumerate() {
            self.operate(root, operation)
                .map_err(|cause| LoadError::at(&format!("[{number}]"), &cause))?;
        }
        Ok(())
    }

    fn operate(&mut self, root: &mut Document, mut operation: Json) -> Result<(), String> {
        let known = OPERATIONS.into_iter().find(|&name| operation["op"] == name);
        let name =
            known.ok_or_else(|| format!("`op` must be one of `{}`", OPERATIONS.join("`, `")))?;
        let path = tokens(&operation, "path")?;
        let value = operation.get_mut("value").map(Json::take).ok_or("it needs a `value`");
        match name {
            "add" => self.add(root, &path, Document::plain(value?)),
            "remove" => self.remove(root, &path).map(drop),
            "replace" => {
                let value = value?;
                self.find(root, &path).map(|found| found.replace(value))
            }
            "test" => {
                let found = self.find(root, &path)?;
                let holds = is_equal(&self.json(found, false)?, &value?);
                holds.then_some(()).ok_or_else(|| {
                    format!("the test of `{}` failed", pointer(path.iter().map(|it| &**it)))
                })
            }
            _ => {
                let from = tokens(&operation, "from")?;
                let source = self.find(root, &from)?;
                if let State::Secret = source.state {
                    Err(SECRET.into())
                } else if name == "copy" {
                    let copy = Document { is_copy: true, ..source.clone() };
                    let count = Document::plain(self.json(&copy, false)?).measure()[0];
                    let too_much = "its copies would make over a million values, or 64 MiB of text";
                    self.copies_left = self.copies_left.checked_sub(count).ok_or(too_much)?;
                    self.add(root, &path, copy)
                } else if path.starts_with(&from) {
                    (path == from).then_some(()).ok_or("it moves a value into itself".into())
                } else {
                    self.remove(root, &from).and_then(|moved| self.add(root, &path, moved))
                }
            }
        }
    }

    fn find<'d>(
        &mut self,
        mut document: &'d mut Document,
        path: &[String],
    ) -> Result<&'d mut Document, String> {
        for (depth, token) in path.iter().enumerate() {
            self.open(document)?;
            if !has(document, token) {
                return Err(self.missing(document, &path[..=depth]));
            }
            document = match &mut document.state {
                State::Object(all) => all.get_mut(token),
                State::Array(all) => index(token, all.len()).map(|at| &mut all[at]),
                _ => None,
            }
            .expect("it has the token");
        }
        Ok(document)
    }

    /// Says that the last token of a path leads nowhere.
    fn missing(&self, parent: &Document, path: &[String]) -> String {
        let (token, outer) = path.split_last().expect("the root is always there");
        let outer = if outer.is_empty() {
            "the value".into()
        } else {
            format!("`{}`", pointer(outer.iter().map(|it| &**it)))
        };
        match &parent.state {
            State::Object(all) => {
                let names = &all.keys().map(String::as_str).collect::<Vec<_>>();
                let suggestion = Suggestion { typed: Snippet::new(token), names };
                match self.loader.is_discreet() && suggestion.nearest().is_none() {
                    true => format!("{outer} has no such key{suggestion}"),
                    false => format!("{outer} has no key `{}`{suggestion}", suggestion.typed),
                }
            }
            State::Array(all) => {
                format!("{outer} has no such position: there are {} elements", all.len())
            }
            _ => format!("{outer} has no parts"),
        }
    }

    fn add(&mut self, root: &mut Document, path: &[String], new: Document) -> Result<(), String> {
        if path.len() + new.measure()[1] > MAX_DEPTH {
            return Err(too_deep());
        }
        let Some((token, outer)) = path.split_last() else {
            *root = new;
            return Ok(());
        };
        let parent = self.find(root, outer)?;
        self.open(parent)?;
        match &mut parent.state {
            State::Object(all) => _ = all.insert(token.clone(), new),
            State::Array(all) if token == "-" => all.push(new),
            State::Array(all) if let Some(at) = index(token, all.len() + 1) => all.insert(at, new),
            _ => return Err(self.missing(parent, path)),
        }
        Ok(())
    }

    fn remove(&mut self, root: &mut Document, path: &[String]) -> Result<Document, String> {
        let (token, outer) = path.split_last().ok_or("the value itself cannot be removed")?;
        let parent = self.find(root, outer)?;
        self.open(parent)?;
        let removed = match &mut parent.state {
            State::Object(all) => all.remove(token),
            State::Array(all) => index(token, all.len()).map(|at| all.remove(at)),
            _ => None,
        };
        removed.ok_or_else(|| self.missing(parent, path))
    }

    /// RFC 7396. The patch was parsed by recursion, so its depth is that of its format.
    pub(super) fn merge(&mut self, document: &mut Document, patch: Json) -> Result<(), String> {
        let Json::Object(changes) = patch else {
            document.replace(patch);
            return Ok(());
        };
        self.open(document)?;
        let mut members = match core::mem::replace(&mut document.state, State::Live) {
            State::Object(members) => members,
            _ => {
                document.replace(Json::Null);
                BTreeMap::new()
            }
        };
        for (key, change) in changes {
            match change {
                Json::Null => _ = members.remove(&key),
                change => {
                    self.merge(members.entry(key).or_insert(Document::plain(Json::Null)), change)?
                }
            }
        }
        document.state = State::Object(members);
        Ok(())
    }
}

fn has(document: &Document, token: &str) -> bool {
    match &document.state {
        State::Object(all) => all.contains_key(token),
        State::Array(all) => index(token, all.len()).is_some(),
        _ => false,
    }
}
