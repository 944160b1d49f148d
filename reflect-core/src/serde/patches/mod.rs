//! JSON Patch and JSON Merge Patch, on typed values.
//!
//! A patch works on a *document*: the value as JSON would have it, opened only as far as the patch looks.
//! Each part remembers where it came from, so what is private moves with its element. When every
//! operation has passed, the document is turned into edits. The locks on the way are held throughout.

mod document;
mod export;
mod operations;
mod shape;
mod store;

use alloc::collections::BTreeMap;
use alloc::rc::Rc;

use document::{Document, Spot};
pub(super) use export::Export;
use serde::{Deserialize, Deserializer};
use shape::Shape;

use super::content::Json;
use super::format::Format;
use super::load::Loader;
use super::{Choices, LoadError};
use crate::ValueMut;
use crate::patch::{Transaction, Way};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standard {
    JsonPatch,
    MergePatch,
}

struct Editor<'t, 'c> {
    transaction: Transaction<'t>,
    loader: Loader<'c>,
    shapes: BTreeMap<Spot, Rc<Shape>>,
    /// A merge patch has no operation that tells or moves a value, so it may look at any.
    sees_hidden: bool,
    /// How many more values `copy` may make.
    copies_left: usize,
}

/// Each `copy` can double a document.
const MAX_COPIED: usize = 1 << 20;

pub(super) fn apply<'de, D: Deserializer<'de>>(
    codec: Choices<'_>,
    standard: Standard,
    target: ValueMut<'_>,
    from: D,
) -> Result<(), LoadError> {
    let builder = super::builder_to_set(&target)?;
    let mut loader =
        Loader::new(codec, builder.ty(), Format::of::<serde_json::Error>(&codec, true));
    let patch = loader.run(builder, None, |_| Json::deserialize(from))?;
    apply_json(loader, standard, target, patch)
}

fn apply_json(
    mut loader: Loader<'_>,
    standard: Standard,
    target: ValueMut<'_>,
    patch: Json,
) -> Result<(), LoadError> {
    (loader.codec, loader.is_complete) = (loader.codec.started(), true);
    let is_secret = target.is_redacted();
    let transaction = Transaction::new(&"patch", target.0, loader.codec.patience)?;
    let sees_hidden = standard == Standard::MergePatch;
    let mut editor = Editor {
        transaction,
        loader,
        shapes: BTreeMap::new(),
        sees_hidden,
        copies_left: MAX_COPIED,
    };
    let root = Spot::of(Way::ROOT);
    let mut document = Document::live(root, is_secret);
    match standard {
        Standard::JsonPatch => editor.run_operations(&mut document, patch)?,
        Standard::MergePatch => {
            editor.merge(&mut document, patch).map_err(|cause| LoadError::at("", &cause))?
        }
    }
    editor.store(document, root, &super::trail::Trail::ROOT)?;
    let Editor { transaction, loader, .. } = editor;
    Ok(transaction.commit(&loader.ways, loader.edits)?)
}
