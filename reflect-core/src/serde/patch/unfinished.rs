//! The parts of a target whose data a JSON Patch changes first, and loads later.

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

/// A part that cannot take each operation by itself, such as an enum whose tag changes. Its data is
/// changed instead, and is loaded when the patch ends or another operation needs the part.
pub(super) struct Unfinished {
    pub path: Vec<String>,
    /// How many steps of an editor lie between the end of the path and the part.
    pub steps: usize,
    /// A field that was removed and has no default has only the error for that, until a later `add`.
    pub data: Outcome<Content>,
    pub has_moved: bool,
    /// Whether the data is what is written, so that what is hidden must be kept beside it.
    pub is_public: bool,
    pub is_readable: bool,
}

impl Patcher<'_, '_> {
    /// Loads the unfinished parts that are chosen. They lie under the editor's position, which is `at`.
    pub(super) fn finish(
        &mut self,
        editor: &mut Editor<'_>,
        at: Position<'_>,
        is_chosen: impl Fn(&Unfinished) -> bool,
    ) -> Outcome {
        for Unfinished { path, steps, data, is_public, .. } in
            self.unfinished.extract_if(.., |it| is_chosen(it)).collect::<Vec<_>>()
        {
            self.follow(
                editor,
                Position { path: &path, ..at },
                &mut Change::Finish { data: data?, steps, is_public },
            )?;
        }
        Ok(())
    }

    /// Data that does not load may be completed by a later operation, as in `add {}` and then its keys.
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
            is_public: true,
            is_readable: true,
        });
        Ok(())
    }

    /// The same for a new element or entry, which has no place yet. So all of the container waits.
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
        if may_wait && self.begin(editor, container, false, at, how).is_ok() {
            Ok(())
        } else {
            Err(failure)
        }
    }

    /// Starts to change the data of the part at the editor's position.
    pub(super) fn begin(
        &mut self,
        editor: &mut Editor<'_>,
        target: Target,
        is_public: bool,
        at: Position<'_>,
        how: &mut Change<'_>,
    ) -> Outcome {
        let description = self.loader.describe(editor.value().ty());
        self.finish(editor, at, |it| it.path.starts_with(&at.path[..at.used]))?;
        how.payload().map(Payload::data).transpose()?;
        let faithful = (!is_public || description.is_written_by_own_impl())
            .then(|| self.loader.faithful_data(editor, target));
        let mut data = match faithful.transpose()? {
            Some(data) if !is_public => data,
            _ => Writer::new(self.loader.codec, Format::json(), Some(editor))
                .content(editor.value())?,
        };
        pointer::change(&mut data, at.rest(), how)?;
        // Data that hides nothing can be read as it is.
        let inside = description.inside();
        let is_readable = is_public
            || !(inside.secrets.any
                || inside.dashed
                || (inside.unknown && !editor.value().ty().is_dynamic()));
        self.unfinished.push(Unfinished {
            path: at.path[..at.used].to_vec(),
            steps: at.steps,
            data: Ok(data),
            has_moved: false,
            is_public,
            is_readable,
        });
        Ok(())
    }
}
