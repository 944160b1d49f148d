//! The changes that a merge will make. They are gathered first, so that a failure changes nothing.

use alloc::vec::{IntoIter, Vec};

use crate::{Error, Owned, ValueMut};

/// One step of a program that runs on the target. Each `Enter..` has its `Leave`.
pub(super) enum Edit {
    EnterField(usize),
    EnterElem,
    EnterKey(Owned<'static>),
    Leave,
    Set(Owned<'static>),
    Insert(Owned<'static>, Owned<'static>),
}

/// Makes edits that were checked against this very value, and so cannot fail.
pub(super) fn apply(target: ValueMut<'_>, edits: Vec<Edit>) -> Result<(), Error> {
    // Old values are dropped last, so that a panic in one leaves no half-made change.
    run(target, &mut edits.into_iter(), &mut Vec::new())
}

fn run(
    mut target: ValueMut<'_>,
    edits: &mut IntoIter<Edit>,
    old: &mut Vec<Owned<'static>>,
) -> Result<(), Error> {
    while let Some(edit) = edits.next() {
        let inner = match edit {
            Edit::Leave => break,
            Edit::Set(value) => {
                old.push(target.replace(value)?);
                continue;
            }
            Edit::Insert(key, value) => {
                target.set_map_index_owned(key, value)?;
                continue;
            }
            Edit::EnterField(index) => target.reborrow().field(index),
            Edit::EnterElem => target.reborrow().elem(),
            Edit::EnterKey(key) => target.reborrow().map_index(key.value()),
        };
        run(inner?, edits, old)?;
    }
    Ok(())
}
