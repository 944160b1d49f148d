//! Paths into a value, as text and parsed once.

mod parse;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use parse::{Step, Steps, unescape};

use crate::error::{Cause, Error, Op, Snippet};
use crate::raw::{Builder, Place, Shortcut, marks};
use crate::types::table::traits;
use crate::{ErrorKind, Kind, Reflect, Style, Type, Value, ValueMut, View, value_of};

const PATH: Op = &"path";

/// How many cells `with_path` enters. Each takes a frame of the stack.
const MAX_GUARDS: usize = 128;

/// How many newtypes, options and pointers may lie around the leaf of a key.
const MAX_WRAPPERS: usize = 128;

/// A path into a value, parsed once. [`Value::at`] follows it, and [`Value::path`] follows its text.
///
/// | Step | Leads to |
/// |---|---|
/// | `name`, `.name`, `.0` | a field of a struct, a tuple or the active variant |
/// | `[3]` | an element |
/// | `["text"]`, `['c']`, `[-7]`, `[true]`, `[Red]` | a map's value; escapes are Rust's |
/// | `[#2]` | the value of a map's third entry, or a set's third element |
///
/// Before each step a path passes through pointers and `Some`. It passes through a cell only from a
/// `ValueMut` that has the cell to itself; [`Value::with_path`] enters the others.
///
/// ```
/// use reflect_core::{Path, value_of};
///
/// let second_name = Path::parse("[1].0")?;
/// let people = vec![("Ada", 36), ("Alan", 41)];
/// assert_eq!(value_of(&people).at(&second_name)?.string()?, "Alan");
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Path {
    text: Box<str>,
    steps: Box<[(usize, Parsed)]>,
    /// What the first steps come to in one type, and how many they are.
    shortcut: Option<(Shortcut, usize)>,
}

#[derive(Clone)]
enum Parsed {
    Field(String),
    Bare(String, Option<usize>),
    Text(String),
    Entry(usize),
}

impl Path {
    /// Parses a path that can be followed in any value.
    pub fn parse(text: &str) -> Result<Path, Error> {
        let (mut steps, mut parsed) = (Steps::new(text), Vec::new());
        while let Some((position, step)) = steps.next()? {
            parsed.push((
                position,
                match step {
                    Step::Field(name) => Parsed::Field(name.into()),
                    Step::Bare(key) => Parsed::Bare(key.into(), key.parse().ok()),
                    Step::Quoted(key) => Parsed::Text(unescape(key)),
                    Step::Entry(position) => Parsed::Entry(position),
                },
            ));
        }
        Ok(Path { text: text.into(), steps: parsed.into(), shortcut: None })
    }

    /// Like [`Path::parse`], and quickest in a `T`: its leading struct fields become one offset.
    pub fn parse_for<T: Reflect + ?Sized>(text: &str) -> Result<Path, Error> {
        let path = Path::parse(text)?;
        let (mut shortcut, mut covered) = (Shortcut::new(T::TYPE), 0);
        while let Some((_, Parsed::Field(name))) = path.steps.get(covered)
            && let Some(longer) = shortcut.then(name)
        {
            (shortcut, covered) = (longer, covered + 1);
        }
        Ok(Path { shortcut: (covered > 0).then_some((shortcut, covered)), ..path })
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Path, Error> {
        Path::parse(text)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Path").field(&self.text).finish()
    }
}

impl<'a> Place<'a> {
    pub(crate) fn follow_text(mut self, text: &str) -> Result<Place<'a>, Error> {
        let mut steps = Steps::new(text);
        while let Some((position, step)) = steps.next()? {
            let next = match step {
                Step::Field(name) => self.named(name),
                Step::Bare(key) => self.out_of_line(|place| place.keyed(key, key.parse().ok())),
                Step::Quoted(key) => self.out_of_line(|place| place.quoted(&unescape(key))),
                Step::Entry(position) => self.out_of_line(|place| place.entry(position)),
            };
            match next {
                Ok(next) => self = next,
                Err(error) => return Err(error.at(position)),
            }
        }
        Ok(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn follow_path(self, path: &Path) -> Result<Place<'a>, Error> {
        let (place, covered) = match &path.shortcut {
            Some((shortcut, covered)) => {
                self.take(shortcut).map_or((self, 0), |place| (place, *covered))
            }
            None => (self, 0),
        };
        if covered == path.steps.len() {
            Ok(place)
        } else {
            place.out_of_line(|place| place.follow_steps(&path.steps[covered..]))
        }
    }

    fn follow_steps(mut self, steps: &[(usize, Parsed)]) -> Result<Place<'a>, Error> {
        for (position, step) in steps {
            let next = match step {
                Parsed::Field(name) => self.named(name),
                Parsed::Bare(key, index) => self.out_of_line(|place| place.keyed(key, *index)),
                Parsed::Text(key) => self.out_of_line(|place| place.quoted(key)),
                Parsed::Entry(position) => self.out_of_line(|place| place.entry(*position)),
            };
            match next {
                Ok(next) => self = next,
                Err(error) => return Err(error.at(*position)),
            }
        }
        Ok(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn named(self, name: &str) -> Result<Place<'a>, Error> {
        let is_struct = self.ty().kind() == Kind::Struct;
        let place = if is_struct { self } else { self.out_of_line(|place| place.pointee(PATH))? };
        place.field_by_name(PATH, name)
    }

    fn keyed(self, key: &str, index: Option<usize>) -> Result<Place<'a>, Error> {
        let place = self.pointee(PATH)?;
        match (place.ty().kind(), index) {
            (Kind::Map | Kind::Set, _) => place.lookup(key),
            (_, Some(index)) => place.index(PATH, index),
            (_, None) => {
                place.indexable(PATH)?;
                Err(Error::new(
                    PATH,
                    crate::type_of::<usize>(),
                    Cause::Unparsable(Snippet::new(key)),
                ))
            }
        }
    }

    /// Takes a `String`, since that is most often the key's own type and needs no copy.
    fn quoted(self, key: &String) -> Result<Place<'a>, Error> {
        let place = self.pointee(PATH)?;
        match place.map_index(PATH, value_of(key).place()) {
            Ok(Some(found)) => Ok(found),
            _ => place.lookup(key),
        }
    }

    /// Finds the entry whose key reads as `text`.
    fn lookup(self, text: &str) -> Result<Place<'a>, Error> {
        let map = self.map(PATH)?;
        let wanted = map.key_type();
        let scan = |is_wanted: &dyn Fn(Place<'_>) -> bool| {
            map.entries().find(|(key, _)| is_wanted(*key)).map(|(_, value)| value)
        };
        let found = match wanted.unsized_target().kind() {
            // A borrowed map may refuse a key that it could keep.
            Kind::String => self.map_index(PATH, value_of(text).place()).unwrap_or_else(|_| {
                scan(&|key| Value::new(key).string().is_ok_and(|key| key == text))
            }),
            // A variant is matched by name, since the enum may be one that no caller may build.
            Kind::Enum => {
                scan(&|key| key.variant(PATH).is_ok_and(|v| v.name() == text && v.num_field() == 0))
            }
            // Text from outside must not choose what a private type's `FromStr` and `Drop` run on.
            _ if self.mark().has(marks::PRIVATE) && !is_std_leaf(wanted) => {
                scan(&|key| reads_as(Value::new(key), text))
            }
            _ => map.get(
                PATH,
                Builder::within(wanted, self.mark()).parse(text)?.value().place(),
                false,
            )?,
        };
        found.ok_or_else(|| self.error(PATH, Cause::NoKey(Some(Snippet::new(text)))))
    }

    fn entry(self, index: usize) -> Result<Place<'a>, Error> {
        let place = self.pointee(PATH)?;
        let map = place.map(PATH)?;
        let len = map.len();
        let (key, value) = map
            .entries()
            .nth(index)
            .ok_or_else(|| place.error(PATH, Cause::Range { index, len }))?;
        Ok(if place.ty().kind() == Kind::Set { key } else { value })
    }
}

fn is_std_leaf(ty: &Type) -> bool {
    ty.kind().is_basic() || ty.has(traits::STD_LEAF)
}

/// Whether parsing `text` would give this key, found without building a user's type. An opaque
/// key must show as exactly that text.
fn reads_as(mut key: Value<'_>, text: &str) -> bool {
    for _ in 0..MAX_WRAPPERS {
        key = match key.view() {
            View::String(key) => return key == text,
            _ if is_std_leaf(key.ty()) => {
                let parsed = Builder::within(key.ty(), key.place().mark()).parse(text);
                return parsed.is_ok_and(|parsed| key.deep_equal(parsed.value()).unwrap_or(false));
            }
            View::Struct(fields)
                if fields.len() == 1
                    && key.ty().style() == Some(Style::Tuple)
                    && let Ok(only) = key.field(0) =>
            {
                only
            }
            View::Pointer(inner) | View::Option(Some(inner)) => inner,
            View::Option(None) => return text.is_empty(),
            View::Enum(variant, fields) => return variant.name() == text && fields.len() == 0,
            _ => return key.own_display().is_some_and(|shown| shown.to_string() == text),
        };
    }
    false
}

type Then<'t> = &'t mut dyn FnMut(Place<'_>);

/// Follows `steps`, entering each cell on the way and any that the path ends at.
fn enter_along(
    mut place: Place<'_>,
    mut steps: &[(usize, Parsed)],
    write: bool,
    guards: usize,
    then: Then<'_>,
) -> Result<(), Error> {
    loop {
        // At the end an option stays closed, so that it can be set to `None`.
        let mut inner = place;
        while (inner.ty().kind() != Kind::Option || !steps.is_empty())
            && let Ok(Some(target)) = inner.target(PATH)
        {
            if inner.ty().kind() == Kind::Cell {
                place = target;
            }
            inner = target;
        }
        let cell = Value::new(inner);
        if !(inner.is_exclusive() && inner.ty().kind() == Kind::Cell)
            && matches!(cell.view(), View::Guarded)
        {
            let too_many =
                || place.error(PATH, Cause::Plain(&"the path enters more than 128 cells"));
            let guards = guards.checked_sub(1).ok_or_else(too_many)?;
            let at_end = steps.is_empty();
            match write.then(|| cell.borrow_mut()) {
                Some(Ok(mut guard)) => {
                    return enter_along(guard.value_mut().into_place(), steps, write, guards, then);
                }
                Some(Err(error)) if at_end && inner.ty().kind() == Kind::Cell => return Err(error),
                Some(Err(_)) if at_end => {}
                // What cannot be written may still lead to a cell that can.
                _ => match cell.borrow() {
                    Ok(guard) => {
                        return enter_along(guard.value().place(), steps, write, guards, then);
                    }
                    Err(error) if at_end && error.kind() == ErrorKind::Nil => {}
                    Err(error) => return Err(error),
                },
            }
        }
        let Some((step, rest)) = steps.split_at_checked(1) else {
            then(place);
            return Ok(());
        };
        (place, steps) = (place.follow_steps(step)?, rest);
    }
}

fn with_path<T>(
    place: Place<'_>,
    path: &str,
    write: bool,
    then: impl FnOnce(Place<'_>) -> T,
) -> Result<T, Error> {
    let (mut then, mut result) = (Some(then), None);
    enter_along(place, &Path::parse(path)?.steps, write, MAX_GUARDS, &mut |place| {
        result = then.take().map(|then| then(place))
    })?;
    Ok(result.expect("a path that ends well calls the closure"))
}

impl Value<'_> {
    /// Like [`path`](Value::path), and also enters cells, locks and `Weak`s, for as long as `then` runs.
    pub fn with_path<T>(self, path: &str, then: impl FnOnce(Value<'_>) -> T) -> Result<T, Error> {
        with_path(self.place(), path, false, |place| then(Value::new(place)))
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
        with_path(self.into_place(), path, true, |place| then(ValueMut::new(place)))
    }
}
