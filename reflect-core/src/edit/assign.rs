//! Copying by name between values of different types.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::time::Duration;

use super::{Access, Editor, NewEntry, edit};
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::ptr::{Builder, Owned};
use crate::table::{Kind, Record, Type, marks};
use crate::value::{Value, ValueMut, value_of};

const ASSIGN: Op = &"assign_from";

/// Each level takes a few frames of the stack. The limit also ends a cycle.
const MAX_DEPTH: usize = 128;

impl ValueMut<'_> {
    /// Copies each part of `source` to the part of this value that has the same name, although the two
    /// types differ. Returns the paths in `source` that were not copied. If it fails, nothing changes.
    ///
    /// ```
    /// use reflect_core::{Reflect, value_of, value_of_mut};
    ///
    /// #[derive(Reflect)]
    /// pub struct Row { pub age: i64, pub id: u64 }
    /// #[derive(Reflect, Default)]
    /// pub struct User { pub age: u8, pub is_admin: bool }
    ///
    /// let mut user = User::default();
    /// let unmatched = value_of_mut(&mut user).assign_from(value_of(&Row { age: 36, id: 1 }))?;
    /// assert_eq!((user.age, unmatched), (36, vec!["id".to_string()]));
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// | The target is | What happens |
    /// |---|---|
    /// | a struct or a tuple | Each field of the source, or each entry of a map with text keys, goes to the field of that name. Embedded fields count. Other fields keep their values. |
    /// | a map | Each field or entry of the source goes to the entry with that key. Other entries stay. |
    /// | an enum | The variant with the source's name is set, and then its fields. |
    /// | a list, an array or a set | It is replaced. A new element has [zero](Builder::zero) in the fields that the source lacks. |
    /// | a number or a string | It is converted, if that loses nothing. |
    /// | a `dyn` value or an [`Owned`] | It gets a copy of the source, if it can hold that type. |
    /// | a type that exports no field | It gets a [deep copy](Value::deep_copy) of a source of the same type. |
    ///
    /// Pointers, options, cells and one-field tuple structs are passed through on both sides.
    ///
    /// A part is not copied, and its path is returned, if the target has no such name, if it is not exported
    /// on either side, if it is `None` and the target is no `Option`, or if it is redacted and the target is not.
    ///
    /// # Errors
    /// Two parts with one name have types that do not fit, a number does not fit, a lock is held, or the
    /// source nests more than 128 levels deep.
    pub fn assign_from(&mut self, source: Value<'_>) -> Result<Vec<String>, Error> {
        source.0.site().deny(ASSIGN, marks::PRIVATE)?;
        self.0.site().deny(ASSIGN, marks::PRIVATE | marks::BORROWED)?;
        let mut assignment = Assignment { path: String::new(), unmatched: Vec::new(), depth: 0 };
        edit(ASSIGN, self.0.reborrow(), Duration::ZERO, |editor| {
            if assignment.assign(editor, source)? {
                Ok(())
            } else {
                Err(refusal(editor.value().builder()?, source))
            }
        })
        .map_err(|error| error.during(ASSIGN))?;
        Ok(assignment.unmatched)
    }
}

struct Assignment {
    /// The path to the current part of the source.
    path: String,
    unmatched: Vec<String>,
    depth: usize,
}

/// The name of a part of the source.
#[derive(Clone, Copy)]
enum Name<'s> {
    Field { name: &'static str, is_embedded: bool },
    Key(Value<'s>),
    Index(usize),
}

impl Assignment {
    /// Runs `step` on a part of the source, and lists the part as unmatched if that returns false.
    fn visit(
        &mut self,
        name: Name<'_>,
        step: impl FnOnce(&mut Self) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let len = self.path.len();
        match name {
            Name::Field { name, .. } => self.path.extend([if len == 0 { "" } else { "." }, name]),
            Name::Index(index) => _ = write!(self.path, "[{index}]"),
            Name::Key(key) if key.is_redacted() => self.path.push_str("[<redacted>]"),
            Name::Key(key) => match (key.string(), key.convert_checked::<i128>()) {
                (Ok(text), _)
                    if text.chars().all(|c| c.is_alphanumeric() || c == '_')
                        && !text.is_empty() =>
                {
                    self.path.extend([if len == 0 { "" } else { "." }, text])
                }
                (Ok(text), _) => _ = write!(self.path, "[{text:?}]"),
                (_, Ok(number)) => _ = write!(self.path, "[{number}]"),
                _ => self.path.push_str("[..]"),
            },
        }
        if !step(self)? {
            self.unmatched.push(self.path.clone());
        }
        self.path.truncate(len);
        Ok(())
    }

    /// Calls `then` with what lies behind the pointers, `Some`s and cells of the source. It stops at a value of
    /// type `wanted` that is copied whole.
    fn open<T>(
        &mut self,
        source: Value<'_>,
        wanted: &'static Type,
        then: &mut dyn FnMut(&mut Self, Value<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            let why = "the source is cyclic, or nests more than 128 levels deep";
            return Err(source.0.site().refuse(ASSIGN, ErrorKind::TooDeep, why));
        }
        self.depth += 1;
        let is_guarded = source.kind() == Kind::Cell
            || source.ty().pointer_kind() == Some(crate::PointerKind::Weak);
        let result = match source.kind() {
            _ if source.ty() == wanted && wanted.is_copy_by_kind() && source.can_addr() => {
                then(self, source)
            }
            _ if !source.can_addr() || (is_guarded && !is_none(source)) => {
                self.open(source.borrow()?.value(), wanted, then)
            }
            Kind::Pointer | Kind::Interface | Kind::Option if !is_none(source) => {
                self.open(source.elem()?, wanted, then)
            }
            _ => then(self, source),
        };
        self.depth -= 1;
        result
    }

    /// Assigns to the editor's position. Returns false if the source is left out.
    fn assign(&mut self, editor: &mut Editor<'_>, source: Value<'_>) -> Result<bool, Error> {
        if !source.is_exported() || !editor.value().is_exported() {
            return Ok(false);
        }
        let depth = editor.depth();
        let assigned = self.open(source, editor.value().ty(), &mut |this, source| {
            this.assign_opened(editor, source)
        });
        editor.up_to(depth);
        assigned
    }

    fn assign_opened(&mut self, editor: &mut Editor<'_>, source: Value<'_>) -> Result<bool, Error> {
        let (target, builder) = (editor.value(), editor.value().builder()?);
        let (ty, record) = (target.ty(), target.record());
        let has_content = ty.is_edited_in_place() && !is_none(target) && ty.unsized_target() == ty;
        match (ty.kind(), record) {
            _ if !source.is_exported() || !may_take(builder, source) => Ok(false),
            (Kind::Interface, _) if can_hold(ty, source) => self.replace(editor, builder, source),
            (Kind::Cell, _) if has_content => {
                editor.down(Access::Content).and_then(|()| self.assign(editor, source))
            }
            (Kind::Pointer | Kind::Interface | Kind::Option, _)
                if has_content && !is_none(source) =>
            {
                editor.down(Access::Content).and_then(|()| self.assign(editor, source))
            }
            (_, Some(record)) if wraps(record, source) => {
                editor.down(Access::Field(record, 0)).and_then(|()| self.assign(editor, source))
            }
            _ if let Some(inner) = unwrapped(source, ty) => self.assign(editor, inner),
            (_, Some(record)) if !is_whole(ty, source) && has_same_variant(record, source) => {
                self.assign_parts(editor, source, &|_| false).map(|()| true)
            }
            (Kind::Map, _) => self.assign_parts(editor, source, &|_| false).map(|()| true),
            _ => self.replace(editor, builder, source),
        }
    }

    fn replace(
        &mut self,
        editor: &mut Editor<'_>,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<bool, Error> {
        let created = self.create_opened(builder, source)?;
        created.map_or(Ok(false), |value| editor.set(value).map(|()| true))
    }

    /// Assigns each field or entry of the source to the current struct, variant or map, unless it `is_done`.
    fn assign_parts(
        &mut self,
        editor: &mut Editor<'_>,
        source: Value<'_>,
        is_done: &dyn Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let (depth, record) = (editor.depth(), editor.value().record());
        let mut each = |name: Name<'_>, part: Value<'_>| {
            let text = match name {
                Name::Field { name, .. } => Some(name),
                Name::Key(key) => key.string().ok(),
                Name::Index(_) => None,
            };
            if text.is_some_and(is_done) {
                return Ok(());
            }
            self.visit(name, |this| match (record, text) {
                (Some(record), Some(text)) if enter_field(editor, record, text)? => {
                    this.assign(editor, part)
                }
                _ if part.is_exported()
                    && matches!(name, Name::Field { is_embedded: true, .. }) =>
                {
                    this.open(part, editor.value().ty(), &mut |this, part| match part.record() {
                        Some(_) => this.assign_parts(editor, part, &|_| false).map(|()| true),
                        None => Ok(false),
                    })
                }
                (Some(_), Some(_)) => Ok(false),
                (Some(_), None) => {
                    Err(source.0.site().wrong_kind(ASSIGN, "a map whose keys are text"))
                }
                (None, _) => this.assign_entry(editor, name, part),
            })?;
            editor.up_to(depth);
            Ok(())
        };
        match source.kind() {
            Kind::Map => source.map_range()?.try_for_each(|(key, part)| each(Name::Key(key), part)),
            Kind::Struct | Kind::Tuple | Kind::Enum
                if source.kind() != Kind::Enum || record.is_some() =>
            {
                source.fields()?.try_for_each(|(field, part)| {
                    each(Name::Field { name: field.name(), is_embedded: field.is_embedded() }, part)
                })
            }
            _ => Err(editor.value().0.site().error(ASSIGN, Cause::Given(source.ty()))),
        }
    }

    /// Assigns to an entry of the current map, and adds the entry if it is missing.
    fn assign_entry(
        &mut self,
        editor: &mut Editor<'_>,
        name: Name<'_>,
        part: Value<'_>,
    ) -> Result<bool, Error> {
        let builder = editor.value().builder()?;
        let name = match name {
            Name::Field { name, .. } => value_of(name),
            Name::Key(key) => key,
            Name::Index(_) => unreachable!("a list has no names"),
        };
        let Some(key) = self.create(builder.key()?, name)? else { return Ok(false) };
        if editor.value().map_index(key.value()).is_ok() {
            editor.down(Access::Key(Rc::new(key)))?;
            return self.assign(editor, part);
        }
        let Some(value) = self.create(builder.elem()?, part)? else { return Ok(false) };
        let (stored, value) =
            (self.create(builder.key()?, name)?.expect("it was made before"), editor.keep(value));
        editor.add_entry(NewEntry { key: Rc::new(key), stored, value }).map(|()| true)
    }

    /// A new value that holds the source, or `None` if the source is left out.
    fn create(
        &mut self,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<Option<Owned<'static>>, Error> {
        match source.is_exported() {
            true => self.open(source, builder.ty(), &mut |this, source| {
                this.create_opened(builder, source)
            }),
            false => Ok(None),
        }
    }

    fn create_opened(
        &mut self,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<Option<Owned<'static>>, Error> {
        let ty = builder.ty();
        let is_number =
            |ty: &Type| ty.kind().is_scalar() && !matches!(ty.kind(), Kind::Bool | Kind::Char);
        let is_text = ty.unsized_target().kind() == Kind::String;
        let created = match (ty.unsized_target().kind(), ty.record()) {
            _ if !source.is_exported() || !may_take(builder, source) => return Ok(None),
            _ if is_text && let Ok(text) = source.string() => builder.text(ASSIGN, text),
            // A copy by fields takes nothing private. `Clone` may copy a type whole.
            _ if source.ty() == ty && ty.is_sized() => source.deep_copy(),
            _ if is_number(ty) && is_number(source.ty()) => convert_number(builder, source),
            (Kind::Option, _) if is_none(source) => builder.zero(),
            (Kind::Interface, _) if can_hold(ty, source) => match source.string() {
                Ok(text) => builder
                    .wrap(Builder::of::<String>().hidden_if(source.0.mark()).text(ASSIGN, text)?),
                Err(_) => builder.wrap(source.deep_copy()?),
            },
            (Kind::Option | Kind::Pointer | Kind::Cell, _) => {
                return self
                    .create(builder.elem()?, source)?
                    .map(|content| builder.wrap(content))
                    .transpose();
            }
            (_, Some(record)) if wraps(record, source) => {
                let content = self.create(builder.field(0)?, source)?;
                return content.map(|content| builder.from_fields([content])).transpose();
            }
            _ if is_none(source) => return Ok(None),
            _ if let Some(inner) = unwrapped(source, ty) => return self.create(builder, inner),
            (Kind::Array | Kind::Slice | Kind::Set, _) if source.iter().is_ok() => {
                self.create_list(builder, source)
            }
            (Kind::Enum, _) if source.kind() == Kind::Enum => {
                let variant = ty
                    .variant_by_name(source.variant_name()?)
                    .map_err(|error| error.marked(source.0.mark()))?;
                self.create_record(builder, variant.record(), source)
            }
            (_, Some(record)) => self.create_record(builder, record, source),
            (Kind::Map, _) => self.complete(builder.from_entries([])?, source, &|_| false),
            _ => Err(builder.site().error(ASSIGN, Cause::Given(source.ty()))),
        };
        builder.accept(ASSIGN, created?).map(Some)
    }

    /// An element cannot be left out without moving the others, so that is an error.
    fn create_list(
        &mut self,
        builder: Builder,
        source: Value<'_>,
    ) -> Result<Owned<'static>, Error> {
        let (element, mut elements) = (builder.element()?, Vec::new());
        for (index, part) in source.iter()?.enumerate() {
            self.visit(Name::Index(index), |this| {
                elements.push(this.create(element, part)?.ok_or_else(|| refusal(element, part))?);
                Ok(true)
            })?;
        }
        builder.from_elements(elements)
    }

    /// Starts from the type's `Default` if it has one. Otherwise each field that the source names is built from
    /// that part, so it needs no zero.
    fn create_record(
        &mut self,
        builder: Builder,
        record: Record,
        source: Value<'_>,
    ) -> Result<Owned<'static>, Error> {
        if let Some(default) = record.variant().is_none().then(|| builder.empty(true)).flatten() {
            return self.complete(default, source, &|_| false);
        }
        builder.check_buildable(ASSIGN, record)?;
        let (mut parts, mut done) = (Vec::new(), Vec::new());
        for (index, field) in record.fields().enumerate() {
            let (slot, name) = (builder.part(ASSIGN, record, index)?, field.name());
            let given = match source.record() {
                Some(own) => own.position(name).and_then(|position| source.field(position).ok()),
                None => source.map_index(value_of(name)).ok(),
            };
            if let Some(given) = given {
                done.push(name);
                self.visit(Name::Field { name, is_embedded: false }, |this| {
                    parts.extend(this.create(slot, given)?);
                    Ok(parts.len() > index)
                })?;
            }
            if parts.len() == index {
                parts.push(slot.zero()?);
            }
        }
        let built = builder.assemble(ASSIGN, record, &mut parts, 0)?;
        match source.num_field() {
            Ok(count) if count == done.len() => Ok(built),
            _ => self.complete(built, source, &|name| done.contains(&name)),
        }
    }

    /// Assigns the source's parts to a new value.
    fn complete(
        &mut self,
        mut value: Owned<'static>,
        source: Value<'_>,
        is_done: &dyn Fn(&str) -> bool,
    ) -> Result<Owned<'static>, Error> {
        edit(ASSIGN, value.as_mut(), Duration::ZERO, |editor| {
            self.assign_parts(editor, source, is_done)
        })?;
        Ok(value)
    }
}

/// Moves to the field with this name, which may be embedded. Returns false if there is none that can be reached.
fn enter_field(editor: &mut Editor<'_>, record: Record, name: &str) -> Result<bool, Error> {
    if let Some(index) = record.position(name) {
        return editor.down(Access::Field(record, index)).map(|()| true);
    }
    let Ok(field) = record.promoted(ASSIGN, name) else { return Ok(false) };
    let depth = editor.depth();
    for index in field.index() {
        while editor.value().record().is_none() {
            if is_none(editor.value()) {
                editor.up_to(depth);
                return Ok(false);
            }
            editor.down(Access::Content)?;
        }
        editor
            .down(Access::Field(editor.value().record().expect("the loop ended at one"), index))?;
    }
    Ok(true)
}

fn is_none(value: Value<'_>) -> bool {
    matches!(value.kind(), Kind::Option | Kind::Pointer | Kind::Cell)
        && value.is_nil().unwrap_or(false)
}

/// Whether the source is no secret, or the target is one too.
fn may_take(target: Builder, source: Value<'_>) -> bool {
    !source.is_redacted() || target.is_redacted() || target.ty().is_secret()
}

/// Why [`Assignment::create`] left a source out.
fn refusal(target: Builder, source: Value<'_>) -> Error {
    match source.0.pointee(ASSIGN) {
        Ok(inner) if inner.has(marks::REDACTED) => target.site().refuse(
            ASSIGN,
            ErrorKind::WrongType,
            "the source is a secret; mark the target `redact` too",
        ),
        Ok(inner) => inner
            .site()
            .deny(ASSIGN, marks::PRIVATE)
            .err()
            .unwrap_or(inner.site().error(ASSIGN, Cause::Nil)),
        Err(error) => error,
    }
}

/// Whether a `dyn` pointer or an `Owned` can hold a value of the source's type.
fn can_hold(target: &'static Type, source: Value<'_>) -> bool {
    target.elem_type().is_some_and(|interface| source.ty().implements(interface))
}

/// Whether the two have one type, of which nothing is exported.
fn is_whole(target: &'static Type, source: Value<'_>) -> bool {
    target == source.ty()
        && !target.records().flat_map(Record::fields).any(|field| field.is_exported())
}

fn has_same_variant(target: Record, source: Value<'_>) -> bool {
    let name = |record: Record| record.variant().map(|variant| variant.name());
    name(target) == source.record().and_then(name)
}

fn is_wrapper(record: Record) -> bool {
    record.is_newtype() && record.owner().kind() == Kind::Struct && record.raw().form.buildable
}

/// Whether the target is a one-field tuple struct, and the source is for that field.
fn wraps(target: Record, source: Value<'_>) -> bool {
    is_wrapper(target)
        && !source.record().is_some_and(|record| record.is_newtype() && record.variant().is_none())
}

/// The field of a one-field tuple struct, if the target is for that field.
fn unwrapped<'s>(source: Value<'s>, target: &'static Type) -> Option<Value<'s>> {
    let is_wanted =
        source.record().is_some_and(is_wrapper) && !target.record().is_some_and(Record::is_newtype);
    is_wanted.then(|| source.field(0).ok())?
}

/// Like [`Builder::convert_checked`], and an `f32` does not round either.
fn convert_number(builder: Builder, source: Value<'_>) -> Result<Owned<'static>, Error> {
    let converted = builder.convert_checked(source)?;
    let parts =
        |value: Value<'_>| value.float().map(|real| (real, 0.0)).or_else(|_| value.complex());
    let is_same = |a: f64, b: f64| a == b || a.is_nan();
    match (parts(source), parts(converted.value())) {
        (Ok(before), Ok(after)) if !(is_same(before.0, after.0) && is_same(before.1, after.1)) => {
            Err(builder.site().refuse(ASSIGN, ErrorKind::Overflow, "the number would be rounded"))
        }
        _ => Ok(converted),
    }
}
