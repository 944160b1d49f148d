//! Following a path through the cells that need a guard, and making what is missing on it.

use super::{PATH, Path};
use crate::error::{Error, ErrorKind};
use crate::ptr::{Builder, Mut, Owned};
use crate::table::{Kind, marks};
use crate::value::{MAX_HOPS, Value, ValueMut, View};

/// How many cells `with_path` enters. Each takes a frame of the stack.
const MAX_GUARDS: usize = 128;

struct Entering<'e> {
    path: &'e Path,
    end: End<'e>,
}

/// What to do with the place at the end of a path.
enum End<'e> {
    Read(&'e mut dyn FnMut(Mut<'_>)),
    Write(&'e mut dyn FnMut(Mut<'_>)),
    /// Also makes what is missing on the way.
    Set(&'e mut dyn FnMut(Builder) -> Result<Owned<'static>, Error>),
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
            match &mut self.end {
                End::Read(then) | End::Write(then) if at_end => {
                    then(place);
                    return Ok(());
                }
                End::Set(make) if at_end => return place.rebuild(PATH, make),
                End::Set(_)
                    if let Err(error) =
                        place.reborrow().follow_steps(self.path, index..index + 1) =>
                {
                    return self.create(place, (index, guards), error);
                }
                _ => {}
            }
            place = place.follow_steps(self.path, index..index + 1)?;
            index += 1;
        }
    }

    /// Makes the `Some` or the entry that the step at `index` has missed, and stores it once all under it is set.
    fn create(
        &mut self,
        mut place: Mut<'_>,
        (index, guards): (usize, usize),
        missed: Error,
    ) -> Result<(), Error> {
        let guards = guards.checked_sub(1).ok_or(missed)?;
        for _ in 0..MAX_HOPS {
            if !(place.has_target()
                || (place.ty().is_dynamic() && place.as_ref().elem(PATH).is_ok()))
            {
                break;
            }
            place = place.elem(PATH)?;
        }
        match (place.ty().kind(), self.path.steps[index].key_text()) {
            (Kind::Option, _) => place.rebuild(PATH, |option| self.fresh(option, index, guards)),
            (Kind::Map, Some(key)) if missed.kind() == ErrorKind::NotFound => {
                place.site().deny(PATH, marks::UNSETTABLE)?;
                let map = place.as_ref().builder(PATH)?;
                let key = map.key()?.parse(&key)?;
                // The key's own `FromStr` may know a spelling that the step did not.
                if let Some(entry) = place.reborrow().map(PATH)?.get(PATH, key.as_ref())? {
                    return self.follow(entry, index + 1, guards);
                }
                let value = self.fresh(map.elem()?, index + 1, guards)?;
                place.insert_entry(PATH, key, value)
            }
            _ => Err(missed),
        }
    }

    /// A new value, which is zero but for what the steps from `index` on lead to.
    fn fresh(
        &mut self,
        builder: Builder,
        index: usize,
        guards: usize,
    ) -> Result<Owned<'static>, Error> {
        match &mut self.end {
            End::Set(make) if index == self.path.steps.len() => make(builder),
            _ if builder.ty().pointee() != builder.ty() => {
                builder.wrap(self.fresh(builder.elem()?, index, guards)?)
            }
            _ => builder
                .zero()
                .and_then(|mut zero| self.follow(zero.as_mut(), index, guards).map(|()| zero)),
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
        match (!matches!(self.end, End::Read(_))).then(|| cell.borrow_mut()) {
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
    let end = if writes { End::Write(then) } else { End::Read(then) };
    Entering { path, end }.follow(place, 0, MAX_GUARDS)?;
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

    /// Sets the value at a path to what `make` builds. It enters cells as [`with_path`](Self::with_path)
    /// does, and makes each `None` or map entry that is missing on the way, from
    /// [zero](Builder::zero). If anything fails, nothing changes.
    pub fn build_at(
        self,
        path: &str,
        make: impl FnOnce(Builder) -> Result<Owned<'static>, Error>,
    ) -> Result<(), Error> {
        let mut make = Some(make);
        let make = &mut |builder| make.take().expect("a path has one end")(builder);
        Entering { path: &Path::parse(path)?, end: End::Set(make) }.follow(self.0, 0, MAX_GUARDS)
    }

    /// [`build_at`](Self::build_at) with [`Builder::parse`].
    ///
    /// ```
    /// use std::collections::BTreeMap;
    ///
    /// let mut limits: Option<BTreeMap<String, u8>> = None;
    /// assert!(reflect_core::value_of_mut(&mut limits).parse_at("[cpu]", "many").is_err());
    /// assert_eq!(limits, None);
    /// reflect_core::value_of_mut(&mut limits).parse_at("[cpu]", "4")?;
    /// assert_eq!(limits.unwrap()["cpu"], 4);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    pub fn parse_at(self, path: &str, text: &str) -> Result<(), Error> {
        self.build_at(path, |builder| builder.parse(text))
    }
}
