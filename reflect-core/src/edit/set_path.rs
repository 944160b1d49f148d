//! Sets the value at a path, and creates any missing values along the path.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::time::Duration;

use super::collections::NewEntry;
use super::{Access, Editor, edit};
use crate::build::{Filler, variants_named};
use crate::error::{Error, ErrorKind, Op, PathCall};
use crate::path::{Found, Key, Path, Step};
use crate::ptr::{Builder, Mut, Owned};
use crate::table::{Kind, Record, marks};
use crate::value::{MAX_HOPS, Value, ValueMut};

/// The most nested values that one path may create. The limit exists because their `Drop` recurses.
const MAX_CREATED: usize = 64;

impl ValueMut<'_> {
    /// Sets the value at a path to what `make` builds. If anything fails, nothing changes.
    ///
    /// The path passes through cells and locks. If it ends at one, `make` receives the builder for
    /// its content. These parts are created if they are missing:
    ///
    /// - the content of a `None`, embedded or not;
    /// - the entry for a map's key;
    /// - the element just past a list's end;
    /// - another variant of an enum, where a step names it.
    ///
    /// A new struct or variant starts as its [zero value](Builder::zero). With the `serde` feature,
    /// its `#[serde(default = "..")]` functions apply too. A part behind an `Rc` or an `Arc` that has
    /// other owners is set as by [`Patch::apply`](crate::Patch::apply).
    ///
    /// # Errors
    /// - [`ErrorKind::Syntax`] if the path, or a key in it, is malformed.
    /// - [`ErrorKind::NotFound`] or [`ErrorKind::WrongKind`] if a step does not match the value.
    /// - [`ErrorKind::Unexported`] or [`ErrorKind::NotSettable`] if the part may not be written.
    /// - [`ErrorKind::WouldBlock`] if a cell or a lock on the path is held.
    /// - [`ErrorKind::NoZero`] or [`ErrorKind::NotBuildable`] if a missing part cannot be created,
    ///   and [`ErrorKind::TooDeep`] if more than 64 nested values are missing.
    /// - Any error from `make`, or [`ErrorKind::WrongType`] if it returns a value of another type.
    pub fn build_at(
        self,
        path: &str,
        make: impl FnOnce(Builder) -> Result<Owned<'static>, Error>,
    ) -> Result<(), Error> {
        let mut make = Some(make);
        let make: Option<Make<'_>> =
            Some(&mut |builder| make.take().expect("a path has one end")(builder));
        let named = |error: Error| error.during_path(PathCall::BuildAt);
        let path = &Path::parse(path).map_err(named)?;
        Setter { op: &"build_at", path, make, text: None, is_parsing: false, created: 0 }
            .run(self.0, 0)
            .map_err(named)
    }

    /// Parses `text` with [`Builder::parse`], and sets the value at a path to the result, as
    /// [`build_at`](Self::build_at) does. For an enum, the text may also name a variant that has
    /// fields, whose fields then start like those of any new variant.
    ///
    /// Like `set`, this can reach any exported field. It ignores `#[serde(skip)]`, and does not call
    /// a field's `deserialize_with` function, which expects a format's data instead of text.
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
    ///
    /// # Errors
    /// Returns the errors of [`build_at`](Self::build_at) for the path, and those of
    /// [`Builder::parse`] for the text, such as [`ErrorKind::Syntax`] and [`ErrorKind::Overflow`].
    pub fn parse_at(self, path: &str, text: &str) -> Result<(), Error> {
        let make: Option<Make<'_>> = Some(&mut |builder| builder.parse_or_switch(text));
        let named = |error: Error| error.during_path(PathCall::ParseAt);
        let path = &Path::parse(path).map_err(named)?;
        Setter { op: &"parse_at", path, make, text: Some(text), is_parsing: true, created: 0 }
            .run(self.0, 0)
            .map_err(named)
    }

    /// Sets the value that [`Builder::parse`] reads from `text`. A shared cell, lock or atomic is
    /// written in place.
    ///
    /// ```
    /// let mut port = Some(80u16);
    /// let mut handle = reflect_core::value_of_mut(&mut port);
    /// handle.parse("8080")?;
    /// assert_eq!(handle.parse("70000").unwrap_err().to_string(), "`parse` on `u16`: 70000 does not fit u16");
    /// assert_eq!(port, Some(8080));
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// - The errors of [`Builder::parse`], such as [`ErrorKind::Syntax`] and
    ///   [`ErrorKind::Overflow`].
    /// - [`ErrorKind::Unexported`] or [`ErrorKind::NotSettable`] if the value may not be written.
    /// - [`ErrorKind::WouldBlock`] if the value is a cell or a lock that is held.
    pub fn parse(&mut self, text: &str) -> Result<(), Error> {
        let (op, make) = (&"parse", &mut |builder: Builder| builder.parse(text));
        if self.kind().is_basic() {
            return self.0.rebuild(op, make);
        }
        Setter {
            op,
            path: &Path::new(),
            make: Some(make),
            text: None,
            is_parsing: true,
            created: 0,
        }
        .run(self.0.reborrow(), 0)
    }
}

type Make<'m> = &'m mut dyn FnMut(Builder) -> Result<Owned<'static>, Error>;

struct Setter<'s> {
    op: Op,
    path: &'s Path,
    /// Builds the value at the end of the path. It is `None` once it has been called.
    make: Option<Make<'s>>,
    /// The text that `make` parses, if that text is allowed to name a variant with fields.
    text: Option<&'s str>,
    is_parsing: bool,
    created: usize,
}

/// What a step finds in an existing value.
enum Next {
    /// A part to move to. The flag is false if the step has yet to be applied inside that part, as
    /// when moving through a pointer.
    Part(Access, bool),
    /// The step names the active variant.
    SameVariant,
    /// The value must be replaced to have such a part.
    Replace,
    Append,
    AddKey(Owned<'static>),
}

impl Setter<'_> {
    /// Follows the steps from `index` on.
    fn run(&mut self, target: Mut<'_>, index: usize) -> Result<(), Error> {
        edit(self.op, target, Duration::ZERO, |editor| self.follow(editor, index))
    }

    fn follow(&mut self, editor: &mut Editor<'_>, mut index: usize) -> Result<(), Error> {
        let mut hops = 0;
        while let Some(step) = self.path.steps().get(index) {
            let at_step = |error: Error| error.at(self.path.position(index));
            match next(self.op, editor.value(), step, hops).map_err(at_step)? {
                Next::Part(access, is_used) => {
                    editor.down(access).map_err(at_step)?;
                    (index, hops) = if is_used { (index + 1, 0) } else { (index, hops + 1) };
                }
                Next::SameVariant if index + 1 < self.path.steps().len() => index += 1,
                missing => {
                    self.add(editor, missing, index)?;
                    if self.make.is_none() {
                        return Ok(());
                    }
                }
            }
        }
        // Text does not say which type to put behind a `dyn`, so it is parsed as the current type.
        while editor.value().leads_to_cell(false)
            || (self.is_parsing && editor.value().kind() == Kind::Interface)
        {
            hops += 1;
            if hops > MAX_HOPS {
                return Err(editor.value().0.site().too_many_hops(self.op));
            }
            editor.down(Access::Content)?;
        }
        let variant = editor.value().0.pointee(self.op).and_then(|value| value.variant(self.op));
        if let (Ok(active), Some(text)) = (variant, self.text)
            && active.num_field() > 0
            && active.record().owner().traits().parse.is_none()
            && matches!(variants_named(active.record().owner(), text.trim())[..], [only] if only.index() == active.index())
        {
            return editor.descent.last().site().deny(self.op, marks::PRIVATE);
        }
        self.add(editor, Next::Replace, index)
    }

    /// Creates the part that the step at `index` did not find.
    fn add(&mut self, editor: &mut Editor<'_>, missing: Next, index: usize) -> Result<(), Error> {
        let (op, place) = (self.op, editor.descent.last());
        let builder = place.builder(op)?;
        match missing {
            Next::Append => {
                let (len, element) =
                    (editor.value().len()?, self.create(builder.elem()?, index + 1)?);
                let element = editor.keep(element);
                editor.insert(len, element)
            }
            Next::AddKey(key) => {
                let text = self.path.steps()[index].key_text().expect("the key was parsed from it");
                let (stored, value) =
                    (builder.key()?.parse(&text)?, self.create(builder.elem()?, index + 1)?);
                let value = editor.keep(value);
                editor.add_entry(NewEntry { key: Rc::new(key), stored, value })
            }
            // The undo log stores only `'static` values, so a value that may contain borrows is
            // completed separately and then overwritten without logging.
            _ if place.site().deny(op, marks::BORROWED).is_err() => {
                let mut value = self.create(builder, index)?;
                if self.make.is_some() {
                    self.run(value.as_mut(), index)?;
                }
                editor.writable()?.overwrite(op, value)
            }
            _ => editor.set(self.create(builder, index)?),
        }
    }

    /// Builds a new value for the steps from `index` on. It stops at the first part on the path
    /// that has a zero value, and the caller then follows the remaining steps into that part. If
    /// there is no such part, the innermost value is the one that `make` builds.
    fn create(&mut self, mut builder: Builder, mut index: usize) -> Result<Owned<'static>, Error> {
        // `around` lists the values that enclose the innermost one, outermost first. A struct or a
        // variant also has its record and the index of the field on the path.
        let (op, mut around) = (self.op, Vec::new());
        let innermost = loop {
            let Some(step) = self.path.steps().get(index) else {
                break self.make.take().expect("a path has one end")(builder);
            };
            self.created += 1;
            if self.created > MAX_CREATED {
                let why = "the path would make more than 64 values inside one another";
                return Err(builder.site().refuse(op, ErrorKind::TooDeep, why));
            } else if matches!(builder.ty().kind(), Kind::Option | Kind::Pointer | Kind::Cell) {
                around.push((builder, None));
                builder = builder.elem()?;
                continue;
            }
            let record = match builder.ty().variant_for_step(step) {
                Some(variant) => {
                    index += 1;
                    variant.record()
                }
                None => match (builder.own_default(Filler::SerdeDefault), builder.ty().record()) {
                    // Build the type from its fields, so that the field on the path needs no zero.
                    (None, Some(record)) => record,
                    (default, _) => {
                        break default.map_or_else(|| builder.initial(), Ok).map(|mut new| {
                            self.apply_serde_defaults(new.value_mut(), index);
                            new
                        });
                    }
                },
            };
            let chosen = self.choose_field(builder, record, &mut index)?;
            builder.check_buildable(op, record)?;
            around.push((builder, Some((record, chosen))));
            if index < self.path.steps().len()
                && let Some(default) = builder.serde_default(record, Some(chosen))
            {
                break Ok(default);
            }
            builder = builder.part(op, record, chosen)?;
        };
        let made = around.into_iter().try_rfold(
            innermost.map_err(|error| error.during(op))?,
            |inner, (builder, field)| {
                let Some((record, chosen)) = field else { return builder.wrap(inner) };
                let others = (0..record.num_field()).filter(|&field| field != chosen);
                let zeros = others.map(|field| builder.initial_field(op, record, field));
                let mut parts = zeros.collect::<Result<Vec<_>, _>>()?;
                parts.insert(chosen, inner);
                builder.assemble(op, record, &mut parts, 0)
            },
        );
        made.map_err(|error| error.during(op))
    }

    /// Applies the `#[serde(default = "..")]` functions of the structs that the path passes through
    /// in a new value, from the step at `index` on. The result has no meaning: a step that fails
    /// here is reported when the caller follows it.
    fn apply_serde_defaults(&self, mut value: ValueMut<'_>, mut index: usize) -> Option<()> {
        for _ in 0..MAX_HOPS {
            let (step, current) = (self.path.steps().get(index)?, Value(value.0.as_ref()));
            value = match next(self.op, current, step, 0).ok()? {
                Next::SameVariant => {
                    index += 1;
                    value
                }
                Next::Part(Access::Content, _) => value.elem().ok()?,
                Next::Part(Access::Element(at), _) => {
                    index += 1;
                    value.index(at).ok()?
                }
                Next::Part(Access::Field(_, chosen), is_used) => {
                    index += usize::from(is_used);
                    value.0.apply_serde_defaults(&|field| field != chosen);
                    // If the path goes on, it edits the result of the field's own function.
                    self.path.steps().get(index)?;
                    if value.0.apply_serde_default(chosen) {
                        return None;
                    }
                    value.field(chosen).ok()?
                }
                _ => return None,
            };
        }
        None
    }

    /// Returns the field that the step at `index` leads to, and advances `index` if the step names
    /// that field itself.
    fn choose_field(
        &self,
        builder: Builder,
        record: Record,
        index: &mut usize,
    ) -> Result<usize, Error> {
        // The name of a newtype variant leads to its content.
        if record.is_newtype() && record.variant().is_some() {
            return Ok(0);
        }
        let found = self.path.steps().get(*index).map(|step| record.find_step(self.op, step));
        match found.transpose().map_err(|error| error.at(self.path.position(*index)))? {
            Some(Found::Field(field)) => {
                *index += 1;
                Ok(field)
            }
            Some(Found::Inside(field)) => Ok(field),
            _ => {
                let why = "the path ends at a variant; add the name of one of its fields, or set the enum itself";
                Err(builder.site().refuse(self.op, ErrorKind::NotFound, why))
            }
        }
    }
}

/// Resolves `step` against `value`. `hops` counts the parts, such as pointers' targets, that have
/// been passed through since the previous step.
fn next(op: Op, value: Value<'_>, step: &Step<'_>, hops: usize) -> Result<Next, Error> {
    if hops > MAX_HOPS {
        return Err(value.0.site().too_many_hops(op));
    }
    Ok(match (value.kind(), value.record(), step) {
        (Kind::Pointer | Kind::Interface | Kind::Option | Kind::Cell, ..) => {
            let is_empty = value.kind() != Kind::Pointer && value.is_nil().unwrap_or(false);
            if is_empty { Next::Replace } else { Next::Part(Access::Content, false) }
        }
        (_, Some(record), _) => {
            match record.find_step(op, step).map_err(|error| error.marked(value.0.mark()))? {
                Found::Field(field) => Next::Part(Access::Field(record, field), true),
                Found::Inside(field) => Next::Part(Access::Field(record, field), false),
                Found::Variant(variant) if variant.record().is_same(record) => Next::SameVariant,
                Found::Variant(_) => Next::Replace,
            }
        }
        (Kind::Map | Kind::Set, _, Step::Entry(position)) => {
            Next::Part(Access::Entry(*position), true)
        }
        (Kind::Map, _, step) if let Some(text) = step.key_text() => {
            match value.0.find_key(op, &text)? {
                Key::Position(position) => Next::Part(Access::Entry(position), true),
                Key::Built(key) if value.map_index(key.value()).is_ok() => {
                    Next::Part(Access::Key(Rc::new(key)), true)
                }
                // The key's own `FromStr` may know a spelling that the search did not.
                _ => match value.0.builder(op)?.key()?.parse(&text)? {
                    key if value.map_index(key.value()).is_ok() => {
                        Next::Part(Access::Key(Rc::new(key)), true)
                    }
                    key => Next::AddKey(key),
                },
            }
        }
        (_, _, Step::Field(_)) => return Err(value.ty().has_no_fields(op).marked(value.0.mark())),
        _ => {
            let (len, index) = (value.0.elements(op)?.len(), step.index(op)?);
            match index == len && value.kind() == Kind::Slice && value.ty().is_sized() {
                true => Next::Append,
                false => {
                    value.0.index(op, index).map(|_| Next::Part(Access::Element(index), true))?
                }
            }
        }
    })
}
