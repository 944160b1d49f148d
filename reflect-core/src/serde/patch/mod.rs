//! Reads the operations of a JSON Patch (RFC 6902) and applies them in order.
//!
//! In this module, the *target* is the value being patched, and a value's *data* is its serialized
//! form, buffered as a `Content`. A *path* is a parsed JSON Pointer, and a *token* is one of its
//! segments. Most operations edit the target directly. The others edit the data of an
//! [`Unfinished`] part, which is loaded later. `serde::load` defines the remaining terms.

mod between;
mod change;
mod pointer;
mod read;
mod record;
mod unfinished;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

pub(super) use between::{json_patch_between, merge_patch_between};
use change::{Change, Payload, Position};
use pointer::{no_key, parse};
use read::Found;
pub(super) use read::read_at;
use unfinished::Unfinished;

use super::MAX_DEPTH;
use super::content::Content;
use super::format::Format;
use super::load::Loader;
use super::write::Writer;
use crate::Value;
use crate::copy::{Copier, CopyMode};
use crate::edit::Editor;
use crate::erased::{Failure, Input, Outcome};
use crate::ptr::Identity;

/// The maximum number of values that the `copy` operations of one patch may create. Without a
/// limit, each operation could double the size of the target.
const MAX_COPIED: usize = 1 << 20;

struct Patcher<'l, 'c> {
    loader: &'l mut Loader<'c>,
    /// The parts whose data is waiting to be loaded. None of these parts contains another.
    unfinished: Vec<Unfinished>,
    /// Whether the current operation overwrites a field that still holds a value which a `move` has
    /// taken. See `Unfinished::has_moved`.
    overwrites_moved: bool,
    /// The `path` of every operation in the patch, except for `test` operations.
    written: BTreeSet<&'l str>,
    /// The shared cells in which elements were added or removed, with the path that led to each.
    resized: BTreeMap<Identity, Vec<String>>,
    /// Whether other operations follow the current one.
    has_more: bool,
    /// The number of values that `copy` operations have created so far.
    copied: usize,
}

pub(super) fn apply(
    loader: &mut Loader<'_>,
    editor: &mut Editor<'_>,
    input: &mut dyn Input<'_>,
) -> Outcome {
    let Content::List(operations) = Content::read(input)? else {
        return Err(Failure::ours("a JSON Patch is a list of operations"));
    };
    loader.format = Format::json();
    let changes =
        operations.iter().filter(|it| it.get("op").and_then(Content::text) != Some("test"));
    let written = changes.filter_map(|it| it.get("path")?.text()).collect();
    let (mut patcher, mut index) = (
        Patcher {
            loader,
            unfinished: Vec::new(),
            overwrites_moved: false,
            written,
            resized: BTreeMap::new(),
            has_more: false,
            copied: 0,
        },
        0,
    );
    while index < operations.len() {
        index += patcher.run(editor, &operations[index..]).map_err(|it| it.in_operation(index))?;
    }
    patcher.finish(editor, Position::start(&[]), |_| true)
}

fn member<'c>(operation: &'c Content, name: &str) -> Outcome<&'c Content> {
    operation.get(name).ok_or_else(|| Failure::missing_key(name))
}

fn pointer_in(operation: &Content, name: &str) -> Outcome<Vec<String>> {
    parse(
        member(operation, name)?
            .text()
            .ok_or_else(|| Failure::ours(format_args!("`{name}` is not a string")))?,
    )
}

impl Patcher<'_, '_> {
    /// Runs the first operation, and returns the number of operations that were consumed.
    /// Consecutive removals from one map are done in a single pass.
    fn run(&mut self, editor: &mut Editor<'_>, operations: &[Content]) -> Outcome<usize> {
        let operation = &operations[0];
        self.has_more = operations.len() > 1;
        if operation.by_key().len() != operation.entries().map_or(1, <[_]>::len) {
            return Err(Failure::ours("an operation is an object that has each key once"));
        }
        let (name, path) = (member(operation, "op")?.key_text(), &pointer_in(operation, "path")?);
        let data = || member(operation, "value").map(|it| Payload::of_data(it.clone()));
        match &*name {
            "add" => self.change(editor, path, &mut Change::Add(data()?))?,
            "replace" => self.change(editor, path, &mut Change::Replace(data()?))?,
            "remove" => {
                let sibling = |it: &Content| {
                    let mut theirs = pointer_in(it, "path")
                        .ok()
                        .filter(|_| it.get("op").and_then(Content::text) == Some("remove"))?;
                    theirs.pop().filter(|_| path.split_last().is_some_and(|ours| ours.1 == theirs))
                };
                let (more, mut taken) = (&mut operations[1..].iter().map_while(sibling), 0);
                self.change(
                    editor,
                    path,
                    &mut Change::Remove { more, taken: &mut taken, slot: &mut None },
                )?;
                return Ok(1 + taken);
            }
            "test" => match self
                .read(editor, path, &mut |writer, found| found.data(writer))?
                .equals(member(operation, "value")?)
            {
                true => {}
                false => return Err(Failure::ours("the test failed: the value differs")),
            },
            "copy" | "move" => {
                self.transfer(editor, &pointer_in(operation, "from")?, path, name == "move")?
            }
            other => {
                return Err(Failure::unknown(
                    "operation",
                    other,
                    &["add", "remove", "replace", "move", "copy", "test"],
                ));
            }
        }
        Ok(1)
    }

    /// Calls `then` with what is at `path`, taking the pending changes of unfinished parts into
    /// account.
    fn read<T>(
        &mut self,
        editor: &mut Editor<'_>,
        path: &[String],
        then: read::Then<'_, T>,
    ) -> Outcome<T> {
        let is_needed = |it: &Unfinished| match it.is_readable {
            true => it.path.starts_with(path) && it.path != path,
            false => it.path.starts_with(path) || path.starts_with(&it.path),
        };
        self.finish(editor, Position::start(&[]), is_needed)?;
        let writer = &Writer::new(self.loader.codec, Format::json(), Some(editor));
        match self.unfinished.iter().find(|it| path.starts_with(&it.path)) {
            Some(Unfinished { path: start, data: Ok(data), .. }) => {
                then(writer, Found::Data(pointer::find(data, &path[start.len()..])?))
            }
            _ => read::find(writer, editor.value(), path, then),
        }
    }

    /// Runs a `copy` or a `move`. If the source and the destination have the same type, the value
    /// itself is transferred. Otherwise its data is loaded at the destination.
    fn transfer(
        &mut self,
        editor: &mut Editor<'_>,
        from: &[String],
        to: &[String],
        moves: bool,
    ) -> Outcome {
        let (data, copy, is_lossless) = self.read(editor, from, &mut |writer, found| {
            let (data, value) = (found.data(writer)?, found.plain_value());
            let copy = value.and_then(|it| {
                Copier::new(if moves { CopyMode::Sharing } else { CopyMode::Deep }).copy(it).ok()
            });
            // A `copy` needs to copy only the data, as any JSON Patch implementation would. A
            // `move` removes the original, so its data must load back as an equal value.
            let loads_back = |value: Value<'_>| {
                let Ok(builder) = value.builder() else { return false };
                let loaded = Loader::new(writer.codec, builder, Format::json())
                    .build(builder, &mut data.reader(true));
                loaded.is_ok_and(|it| writer.are_equal(it.value(), value))
            };
            let is_lossless = !moves || value.is_none_or(loads_back);
            Ok((data, copy, is_lossless))
        })?;
        let (count, depth) = data.measure();
        self.copied += if moves { 0 } else { count };
        if self.copied > MAX_COPIED {
            return Err(Failure::ours("the copies would make over a million values"));
        } else if to.len() + depth > MAX_DEPTH {
            return Err(Failure::too_deep());
        } else if moves && to.starts_with(from) {
            return if to == from {
                Ok(())
            } else {
                Err(Failure::ours("a value cannot be moved into itself"))
            };
        }
        let mut slot = copy.map(|it| editor.keep(it));
        if moves {
            self.change(
                editor,
                from,
                &mut Change::Remove {
                    more: &mut core::iter::empty(),
                    taken: &mut 0,
                    slot: &mut slot,
                },
            )?;
        }
        self.change(editor, to, &mut Change::Add(Payload { data, value: slot, is_lossless }))
    }
}

/// Parses a token as an index into a list of length `len`. An insertion may also use `len` or `-`.
fn index_in(token: &str, len: usize, is_insertion: bool) -> Outcome<usize> {
    let is_canonical =
        token.bytes().all(|it| it.is_ascii_digit()) && (token == "0" || !token.starts_with('0'));
    match token.parse::<usize>() {
        _ if token == "-" && is_insertion => Ok(len),
        Ok(index) if is_canonical && index < len + usize::from(is_insertion) => Ok(index),
        Ok(index) if is_canonical => {
            Err(Failure::ours(format_args!("index {index} is out of range for a list of {len}")))
        }
        _ => Err(no_key(token, "a list")),
    }
}
