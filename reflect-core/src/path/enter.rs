//! Following a path through the cells that need a guard.

use super::{PATH, Path};
use crate::error::{Error, ErrorKind};
use crate::ptr::Mut;
use crate::table::Kind;
use crate::value::{MAX_HOPS, Value, ValueMut, View};

/// How many cells `with_path` enters. Each takes a frame of the stack.
const MAX_GUARDS: usize = 128;

struct Entering<'e> {
    path: &'e Path,
    writes: bool,
    then: &'e mut dyn FnMut(Mut<'_>),
}

/// How many pointers and options lie between a place and the cell behind it, if there is one.
fn hops_to_cell(mut value: Value<'_>, opens_options: bool) -> Option<usize> {
    for hops in 0..MAX_HOPS {
        value = match value.view() {
            View::Guarded => return Some(hops),
            View::Pointer(inner) => inner,
            View::Option(Some(inner)) if opens_options => inner,
            _ => break,
        };
    }
    None
}

impl Entering<'_> {
    /// Follows the steps from `index` on, entering each cell on the way and any that the path ends at.
    fn follow(&mut self, mut place: Mut<'_>, mut index: usize, guards: usize) -> Result<(), Error> {
        loop {
            // At the end an option stays closed, so that it can be set to `None`.
            let at_end = index == self.path.steps.len();
            if let Some(hops) = hops_to_cell(Value(place.as_ref()), !at_end) {
                let cell = (0..hops).try_fold(place.reborrow(), |place, _| place.elem(PATH))?;
                if self.enter(cell, index, guards)? {
                    return Ok(());
                }
            }
            if at_end {
                (self.then)(place);
                return Ok(());
            }
            place = place.follow_steps(self.path, index..index + 1)?;
            index += 1;
        }
    }

    /// Goes on inside the cell, or returns false where the path ends at one that stays closed.
    fn enter(&mut self, cell: Mut<'_>, index: usize, guards: usize) -> Result<bool, Error> {
        let too_many =
            cell.site().refuse(PATH, ErrorKind::TooDeep, "the path enters more than 128 cells");
        let (guards, at_end) =
            (guards.checked_sub(1).ok_or(too_many)?, index == self.path.steps.len());
        if cell.is_exclusive() && cell.ty().kind() == Kind::Cell {
            return match cell.has_target() {
                true => self.follow(cell.elem(PATH)?, index, guards).map(|()| true),
                false => Ok(false),
            };
        }
        let cell = Value(cell.into_ref());
        match self.writes.then(|| cell.borrow_mut()) {
            Some(Ok(mut guard)) => self.follow(guard.value_mut().0, index, guards),
            Some(Err(error)) if at_end && cell.kind() == Kind::Cell => Err(error),
            Some(Err(_)) if at_end => return Ok(false),
            // What cannot be written may still lead to a cell that can.
            _ => match cell.borrow() {
                Ok(guard) => self.follow(guard.value().0.into_mut(), index, guards),
                Err(error) if at_end && error.kind() == ErrorKind::Nil => return Ok(false),
                Err(error) => Err(error),
            },
        }
        .map(|()| true)
    }
}

fn with_path<T>(
    place: Mut<'_>,
    path: &Path,
    writes: bool,
    then: impl FnOnce(Mut<'_>) -> T,
) -> Result<T, Error> {
    let (mut then, mut result) = (Some(then), None);
    let then = &mut |place: Mut<'_>| result = then.take().map(|then| then(place));
    Entering { path, writes, then }.follow(place, 0, MAX_GUARDS)?;
    Ok(result.expect("a path that ends well calls the closure"))
}

impl Value<'_> {
    /// Like [`path`](Value::path), and also enters cells, locks and `Weak`s, for as long as `then` runs.
    pub fn with_path<T>(self, path: &str, then: impl FnOnce(Value<'_>) -> T) -> Result<T, Error> {
        with_path(self.0.into_mut(), &Path::parse(path)?, false, |place| {
            then(Value(place.into_ref()))
        })
    }
}

impl ValueMut<'_> {
    /// Like [`path`](ValueMut::path), and also enters shared cells and locks for writing, for as long
    /// as `then` runs.
    ///
    /// ```
    /// use std::{cell::RefCell, rc::Rc};
    ///
    /// let mut shared = Rc::new(RefCell::new((1, 2)));
    /// reflect_core::value_of_mut(&mut shared).with_path(".1", |mut second| second.set(5))??;
    /// assert_eq!(*shared.borrow(), (1, 5));
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn with_path<T>(
        self,
        path: &str,
        then: impl FnOnce(ValueMut<'_>) -> T,
    ) -> Result<T, Error> {
        with_path(self.0, &Path::parse(path)?, true, |place| then(ValueMut(place)))
    }
}
