//! Defers loading for the parts of a target that cannot apply JSON Patch operations one at a time.

use alloc::string::String;
use alloc::vec::Vec;

use super::Patcher;
use super::pointer::{self};
use crate::edit::Editor;
use crate::erased::{Failure, Outcome};
use crate::serde::content::Content;
use crate::serde::format::Format;
use crate::serde::load::Target;
use crate::serde::write::Writer;

use super::change::{Change, Payload, Position};

/// A part that may be invalid between two operations, such as an enum whose tag changes before its
/// fields do. Operations edit the part's data instead of its value. The data is loaded when the
/// patch ends, or earlier if another operation needs the value.
pub(super) struct Unfinished {
    pub path: Vec<String>,
    /// The number of steps from the end of the path to the part. See `Position::steps`.
    pub steps: usize,
    /// The edited data. For a removed field that has no default, this is the error to report unless
    /// a later `add` supplies the field again.
    pub data: Outcome<Content>,
    /// Whether a `move` removed this field. The field has no default, so it still holds the old
    /// value, which may share cells with the value at the destination.
    pub has_moved: bool,
    /// If true, the data is the normal serialized form, without private fields or secrets. It is
    /// merged into the value so that those are kept. If false, the data is complete and replaces
    /// the value.
    pub omits_hidden: bool,
    /// Whether `test`, `copy` and `move` may read the data directly. If the data may contain
    /// secrets or other hidden fields, it must be loaded first.
    pub is_readable: bool,
}

impl Patcher<'_, '_> {
    /// Loads the unfinished parts that `is_chosen` selects. They must all lie under `at`, which is
    /// the editor's position.
    pub(super) fn finish(
        &mut self,
        editor: &mut Editor<'_>,
        at: Position<'_>,
        is_chosen: impl Fn(&Unfinished) -> bool,
    ) -> Outcome {
        for Unfinished { path, steps, data, omits_hidden, .. } in
            self.unfinished.extract_if(.., |it| is_chosen(it)).collect::<Vec<_>>()
        {
            self.follow(
                editor,
                Position { path: &path, ..at },
                &mut Change::Finish { data: data?, steps, omits_hidden },
            )?;
        }
        Ok(())
    }

    /// Keeps a payload that failed to load as an unfinished part, because a later operation may
    /// complete it. For example, a patch may add `{}` and then add its keys. Returns `failure` if
    /// the payload cannot be deferred.
    pub(super) fn put_later(
        &mut self,
        at: Position<'_>,
        how: &Change<'_>,
        failure: Failure,
    ) -> Outcome {
        let Some(payload) = how.payload().filter(|it| self.has_more && it.is_lossless) else {
            return Err(failure);
        };
        let (path, data) = (at.path.to_vec(), Ok(payload.data.clone()));
        self.unfinished.push(Unfinished {
            path,
            steps: at.steps,
            data,
            has_moved: false,
            omits_hidden: true,
            is_readable: true,
        });
        Ok(())
    }

    /// Defers a new element or map entry that failed to load, like `put_later`. The new part has no
    /// position in the target yet, so its whole container becomes unfinished.
    pub(super) fn add_later(
        &mut self,
        editor: &mut Editor<'_>,
        container: Target,
        at: Position<'_>,
        how: &mut Change<'_>,
        failure: Failure,
    ) -> Outcome {
        let may_wait = self.has_more
            && at.rest().len() == 1
            && matches!(how, Change::Add(it) if it.is_lossless);
        if may_wait && self.defer(editor, container, false, at, how).is_ok() {
            Ok(())
        } else {
            Err(failure)
        }
    }

    /// Serializes the part at the editor's position, applies the change to that data, and records
    /// the part as unfinished.
    pub(super) fn defer(
        &mut self,
        editor: &mut Editor<'_>,
        target: Target,
        omits_hidden: bool,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        let description = self.loader.describe(editor.value().ty());
        self.finish(editor, at, |it| it.path.starts_with(&at.path[..at.used]))?;
        how.payload().map(Payload::data).transpose()?;
        let complete = (!omits_hidden || description.is_written_by_own_impl())
            .then(|| self.loader.round_trip_data(editor, target));
        let mut data = match complete.transpose()? {
            Some(data) if !omits_hidden => data,
            _ => Writer::new(self.loader.codec, Format::json(), Some(editor))
                .content(editor.value())?,
        };
        pointer::change(&mut data, at.rest(), how)?;
        let inside = description.inside();
        let is_readable = omits_hidden
            || !(inside.secrets.any
                || inside.dashed
                || (inside.unknown && !editor.value().ty().is_dynamic()));
        self.unfinished.push(Unfinished {
            path: at.path[..at.used].to_vec(),
            steps: at.steps,
            data: Ok(data),
            has_moved: false,
            omits_hidden,
            is_readable,
        });
        Ok(())
    }
}
