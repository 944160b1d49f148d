//! `with_path`, which follows a path through cells and locks, and holds their guards while a
//! closure runs.

use super::{PATH, Path};
use crate::error::{Error, ErrorKind, PathCall};
use crate::ptr::Mut;
use crate::table::Kind;
use crate::value::{MAX_HOPS, Value, ValueMut, View};

/// The most cells that `with_path` enters. Each cell adds a level of recursion.
const MAX_GUARDS: usize = 128;

struct Entering<'e> {
    path: &'e Path,
    writes: bool,
    then: &'e mut dyn FnMut(Mut<'_>),
}

impl Value<'_> {
    /// Whether this is a non-empty cell or a live `Weak`, or a pointer that leads to one. If
    /// `opens_options` is true, `Some` is followed as well.
    pub(crate) fn leads_to_cell(mut self, opens_options: bool) -> bool {
        for _ in 0..MAX_HOPS {
            self = match self.view() {
                View::Guarded => return self.can_addr() && !self.is_nil().unwrap_or(false),
                View::Pointer(inner) => inner,
                View::Option(Some(inner)) if opens_options => inner,
                _ => break,
            };
        }
        false
    }
}

impl Entering<'_> {
    /// Follows the steps from `index` on. It enters every cell along the path, including a cell at
    /// the end.
    fn follow(&mut self, mut place: Mut<'_>, mut index: usize, guards: usize) -> Result<(), Error> {
        loop {
            // An option at the end of the path is not unwrapped, so that it can be set to `None`.
            let at_end = index == self.path.steps.len();
            if Value(place.as_ref()).leads_to_cell(!at_end) {
                while !matches!(Value(place.as_ref()).view(), View::Guarded) {
                    place = place.elem(PATH)?;
                }
                return self.enter(place, index, guards);
            } else if place.is_unaligned() && place.as_ref().open().is_none() && !self.writes {
                return self.enter(place, index, guards);
            } else if at_end {
                (self.then)(place);
                return Ok(());
            }
            place = place.follow_steps(self.path, index..index + 1)?;
            index += 1;
        }
    }

    fn enter(&mut self, cell: Mut<'_>, index: usize, guards: usize) -> Result<(), Error> {
        let too_many = "the path enters more than 128 cells";
        let guards =
            guards.checked_sub(1).ok_or(cell.site().refuse(PATH, ErrorKind::TooDeep, too_many))?;
        if cell.is_exclusive() && cell.ty().kind() == Kind::Cell {
            return self.follow(cell.elem(PATH)?, index, guards);
        }
        let (cell, at_end) = (cell.into_ref(), index == self.path.steps.len());
        let mut guard = match cell.enter(PATH, self.writes && cell.ty().kind() == Kind::Cell) {
            // A cell that cannot be written may still lead to one that can.
            Err(error) if self.writes && !at_end && error.kind() != ErrorKind::WouldBlock => {
                cell.enter(PATH, false)
            }
            entered => entered,
        }?;
        self.follow(guard.as_mut(), index, guards)
    }
}

fn with_path<T>(
    place: Mut<'_>,
    path: &str,
    writes: bool,
    then: impl FnOnce(Mut<'_>) -> T,
) -> Result<T, Error> {
    let (mut then, mut result) = (Some(then), None);
    let then = &mut |place: Mut<'_>| result = then.take().map(|then| then(place));
    let follow = |path| Entering { path: &path, writes, then }.follow(place, 0, MAX_GUARDS);
    Path::parse(path).and_then(follow).map_err(|error| error.during_path(PathCall::WithPath))?;
    Ok(result.expect("a path that ends well calls the closure"))
}

impl Value<'_> {
    /// Calls `then` with the part at `path`. Unlike [`path`](Self::path), this also enters cells,
    /// locks and `Weak`s, and holds their guards until `then` returns. It never blocks.
    ///
    /// # Errors
    /// Those of [`path`](Self::path) and [`borrow`](Self::borrow), and [`ErrorKind::TooDeep`] if
    /// the path enters more than 128 cells.
    pub fn with_path<T>(self, path: &str, then: impl FnOnce(Value<'_>) -> T) -> Result<T, Error> {
        with_path(self.0.into_mut(), path, false, |place| then(Value(place.into_ref())))
    }
}

impl ValueMut<'_> {
    /// Calls `then` with the part at `path`. Unlike [`path`](Self::path), this also enters shared
    /// cells and locks for writing, and holds their guards until `then` returns. It never blocks.
    ///
    /// For a shared `Cell` or an atomic, `then` changes a copy, which is stored back afterwards.
    ///
    /// ```
    /// use std::{cell::RefCell, rc::Rc};
    ///
    /// let mut shared = Rc::new(RefCell::new((1, 2)));
    /// reflect_core::value_of_mut(&mut shared).with_path(".1", |mut second| second.set(5))??;
    /// assert_eq!(*shared.borrow(), (1, 5));
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Value::with_path`]. If the path ends at a shared cell that cannot be written, the
    /// error is [`ErrorKind::Unexported`], [`ErrorKind::NotSettable`] or [`ErrorKind::Guarded`].
    pub fn with_path<T>(
        self,
        path: &str,
        then: impl FnOnce(ValueMut<'_>) -> T,
    ) -> Result<T, Error> {
        with_path(self.0, path, true, |place| then(ValueMut(place)))
    }
}
