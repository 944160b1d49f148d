//! A patch that can move to another thread.

use core::fmt;

use super::{Change, Patch};
use crate::error::{Error, ErrorKind};
use crate::reflect::Reflect;
use crate::value::{ValueMut, value_of};

/// A [`Patch`] that is `Send`, for values of a `Send` type. For example, a server can keep an undo
/// stack of these in a `Mutex`.
///
/// ```
/// use reflect_core::{SendPatch, value_of_mut};
///
/// let mut ports = vec![80];
/// let patch = SendPatch::between(&ports, &vec![80, 443])?;
/// patch.apply(value_of_mut(&mut ports))?;
///
/// let undone = std::thread::spawn(move || patch.undo(value_of_mut(&mut ports)).map(|()| ports));
/// assert_eq!(undone.join().unwrap()?, [80]);
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub struct SendPatch(
    // Invariants: the patch holds only exported parts that a `Send` type owns, and no clone of the
    // patch's `Rc`s outlives a call on this value.
    Patch,
);

#[expect(unsafe_code, reason = "only `between` knows that the values are `Send`")]
// SAFETY: by the invariants, each value in the patch is `Send` and each reference count moves with
// it. "Patches across threads" in `docs/safety.md` has the argument.
unsafe impl Send for SendPatch {}

impl SendPatch {
    /// Returns the patch that turns `old` into `new`, like [`Patch::between`].
    ///
    /// # Errors
    /// Returns the errors of [`Patch::between`], and [`ErrorKind::NotCopyable`] if a change is
    /// behind a reference or a `Weak`, whose target might not be `Send`.
    pub fn between<T: Reflect + Send + 'static>(old: &T, new: &T) -> Result<SendPatch, Error> {
        let patch = Patch::between(old, new)?;
        if patch.leaves_owned_data() {
            let why =
                "a change lies behind a reference or a `Weak`; make a patch of the target itself";
            return Err(value_of(old).0.site().refuse(&"between", ErrorKind::NotCopyable, why));
        }
        Ok(SendPatch(patch))
    }

    /// Applies the patch to `target`, making either every change or none.
    ///
    /// # Errors
    /// Returns the errors of [`Patch::apply`].
    pub fn apply(&self, target: ValueMut<'_>) -> Result<(), Error> {
        self.0.apply(target)
    }

    /// Undoes the patch by applying its [inverse](Patch::inverse).
    ///
    /// # Errors
    /// Returns the errors of [`Patch::apply`].
    pub fn undo(&self, target: ValueMut<'_>) -> Result<(), Error> {
        self.0.inverse().apply(target)
    }

    /// See [`Patch::changes`].
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'_>> + Clone {
        self.0.changes()
    }
}

impl From<SendPatch> for Patch {
    fn from(patch: SendPatch) -> Patch {
        patch.0
    }
}

/// Shows one [`Change`] per line.
impl fmt::Display for SendPatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for SendPatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
