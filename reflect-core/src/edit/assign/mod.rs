//! [`ValueMut::assign_from`], which copies parts by name from a *source* value to a *target* value
//! of another type. This file updates existing parts of the target, and `create.rs` builds new
//! ones.

mod create;

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::time::Duration;

use super::{Access, Editor, NewEntry, edit};
use crate::error::{Cause, Error, ErrorKind, Op};
use crate::ptr::Builder;
use crate::table::{Field, Kind, Record, Type, marks};
use crate::value::{Value, ValueMut, value_of};

const ASSIGN: Op = &"assign_from";

/// The deepest nesting allowed in the source. It bounds the recursion, and also stops at a cycle.
const MAX_DEPTH: usize = 128;

impl ValueMut<'_> {
    /// Copies each part of `source` to the part of this value that has the same name. The two
    /// values may have different types. Returns the paths in `source` that were not copied. If it
    /// fails, nothing changes.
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
    /// | a `dyn` value or an [`Owned`](crate::Owned) | It gets a copy of the source, if it can hold that type. |
    /// | a type that exports no field | It gets a [deep copy](Value::deep_copy) of a source of the same type. So does a new value that has a private field and no `Default`. |
    ///
    /// Pointers, options, cells and one-field tuple structs are passed through on both sides.
    ///
    /// A part is skipped, and its path is returned, if:
    /// - the target has no part of that name;
    /// - the part is not exported on one of the sides;
    /// - the part is `None`, and the target is not an `Option`; or
    /// - the part is redacted, and the target is not.
    ///
    /// # Errors
    /// - [`ErrorKind::WrongType`] if two parts with the same name have incompatible types, or if a
    ///   list element or the whole source would have to be skipped.
    /// - [`ErrorKind::Overflow`] if a number does not fit or would be rounded.
    /// - [`ErrorKind::NotFound`] if the target enum lacks the source's variant.
    /// - [`ErrorKind::WouldBlock`] if a cell or a lock is held.
    /// - [`ErrorKind::TooDeep`] if the source is cyclic, or nests more than 128 levels deep.
    /// - [`ErrorKind::Unexported`] if either handle is inside a private field.
    /// - Any error from building, copying or setting a part, such as [`ErrorKind::NoZero`].
    pub fn assign_from(&mut self, source: Value<'_>) -> Result<Vec<String>, Error> {
        source.0.site().deny(ASSIGN, marks::PRIVATE)?;
        self.0.site().deny(ASSIGN, marks::PRIVATE | marks::BORROWED)?;
        if let Some(unmatched) = self.assign_flat(source) {
            return Ok(unmatched);
        }
        let mut assignment = Assignment { path: String::new(), unmatched: Vec::new(), depth: 0 };
        edit(ASSIGN, self.0.reborrow(), Duration::ZERO, |editor| {
            if assignment.assign(editor, source)? {
                Ok(())
            } else {
                Err(refusal(editor.value().builder()?))
            }
        })
        .map_err(|error| error.during(ASSIGN))?;
        Ok(assignment.unmatched)
    }

    /// The fast path, which assigns one struct to another without an undo log. It applies only if
    /// no step can fail: each source field either has no counterpart, or is a scalar or a string
    /// whose counterpart has the same type. Otherwise it changes nothing and returns `None`.
    fn assign_flat(&mut self, source: Value<'_>) -> Option<Vec<String>> {
        const OBSTACLES: u16 =
            marks::UNSETTABLE | marks::REDACTED | marks::UNALIGNED | marks::EMBEDDED;
        let (ours, theirs) = (self.ty().record()?, source.ty().record()?);
        if self.0.has(marks::UNSETTABLE | marks::UNALIGNED)
            || source.0.has(marks::REDACTED | marks::UNALIGNED)
            || ours.is_newtype()
            || theirs.is_newtype()
        {
            return None;
        }
        let (mut positions, mut unmatched) = ([None; 32], Vec::new());
        for (position, field) in
            positions.get_mut(..theirs.num_field())?.iter_mut().zip(theirs.fields())
        {
            *position = ours.position(field.name()).map(|index| index as u16);
            let fits = |own: Field| own.marks() & OBSTACLES == 0 && own.ty() == field.ty();
            let is_fine = match *position {
                Some(index) => field.ty().kind().is_basic() && fits(ours.at(index.into())),
                None => !ours.fields().any(Field::is_embedded),
            };
            (is_fine && field.marks() & OBSTACLES == 0).then_some(())?;
        }
        for (index, position) in positions[..theirs.num_field()].iter().enumerate() {
            let (mut to, mut from) = (self.0.reborrow(), source.0);
            match position {
                Some(position) if to.step_into(usize::from(*position)) && from.step_into(index) => {
                    to.copy_basic(from)
                }
                _ => unmatched.push(theirs.at(index).name().into()),
            }
        }
        Some(unmatched)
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
            Name::Key(key) if key.is_marked_redact() => self.path.push_str("[<redacted>]"),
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

    /// Looks through the source's pointers, `Some`s and cells, and calls `then` with the value
    /// inside. It stops early at a `Copy` value of type `wanted`, and at an `Option` if `wanted` is
    /// optional too.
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
            Kind::Option if leads_to_option(wanted) => then(self, source),
            Kind::Pointer | Kind::Interface | Kind::Option if !is_none(source) => {
                self.open(source.elem()?, wanted, then)
            }
            _ => then(self, source),
        };
        self.depth -= 1;
        result
    }

    /// Assigns `source` to the value at the editor's position. Returns false if it is skipped.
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
            (Kind::Option, _) if has_content && !is_none(source) => {
                editor.down(Access::Content).and_then(|()| self.assign(editor, payload(source)))
            }
            (Kind::Pointer | Kind::Interface, _) if has_content => {
                editor.down(Access::Content).and_then(|()| self.assign(editor, source))
            }
            (_, Some(record)) if wraps(record, source) => {
                editor.down(Access::Field(record, 0)).and_then(|()| self.assign(editor, source))
            }
            _ if let Some(inner) = unwrapped(source, ty) => self.assign(editor, inner),
            (_, Some(record)) if !is_whole(ty, source) && has_same_variant(record, source) => {
                self.assign_parts(editor, source, &|_| false, None).map(|()| true)
            }
            (Kind::Map, _) => self.assign_parts(editor, source, &|_| false, None).map(|()| true),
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

    /// Assigns each field or entry of the source to the current struct, variant or map, except
    /// those whose names `is_done` accepts. If the source is an embedded field, `outer` is the
    /// outermost record that embeds it.
    fn assign_parts(
        &mut self,
        editor: &mut Editor<'_>,
        source: Value<'_>,
        is_done: &dyn Fn(&str) -> bool,
        outer: Option<Record>,
    ) -> Result<(), Error> {
        let outer = outer.or(source.record());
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
                (_, Some(text)) if is_shadowed(source, text, outer) => Ok(false),
                (Some(record), Some(text)) if enter_field(editor, record, text)? => {
                    this.assign(editor, part)
                }
                _ if part.is_exported()
                    && matches!(name, Name::Field { is_embedded: true, .. }) =>
                {
                    this.open(part, editor.value().ty(), &mut |this, part| match part.record() {
                        Some(_) => {
                            this.assign_parts(editor, part, &|_| false, outer).map(|()| true)
                        }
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
}

/// Moves to the field with this name, which may be inside an embedded struct. Returns false if
/// there is no such field, or if the path to it passes through a `None`.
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

/// Whether the field `name` of `embedded` cannot be reached by that name from `outer`, because
/// another field shadows it or makes the name ambiguous.
fn is_shadowed(embedded: Value<'_>, name: &str, outer: Option<Record>) -> bool {
    let outer = outer.filter(|outer| outer.owner() != embedded.ty());
    outer.is_some_and(|outer| {
        !outer.promoted(ASSIGN, name).is_ok_and(|field| field.owner() == embedded.ty())
    })
}

fn is_none(value: Value<'_>) -> bool {
    matches!(value.kind(), Kind::Option | Kind::Pointer | Kind::Cell)
        && value.is_nil().unwrap_or(false)
}

/// What a `Some` holds, and otherwise the value itself.
fn payload(value: Value<'_>) -> Value<'_> {
    value.0.payload().map_or(value, Value)
}

/// Whether this is an option, or a pointer or a cell that holds one.
fn leads_to_option(ty: &'static Type) -> bool {
    let is_holder = matches!(ty.kind(), Kind::Pointer | Kind::Cell);
    ty.kind() == Kind::Option || (is_holder && ty.elem_type().is_some_and(leads_to_option))
}

/// Whether copying keeps secrets hidden: either the source is not redacted, or the target is too.
fn may_take(target: Builder, source: Value<'_>) -> bool {
    let wraps_secret = |record: Record| is_wrapper(record) && record.at(0).is_redacted();
    !source.is_marked_redact()
        || target.is_marked_redact()
        || target.ty().is_secret()
        || target.ty().pointee().record().is_some_and(wraps_secret)
}

/// The error for a source that can be neither copied nor listed as unmatched, such as a list
/// element.
fn refusal(target: Builder) -> Error {
    let why = "the source is `None`, is not exported, or is a secret and the target is not marked `redact`";
    target.site().refuse(ASSIGN, ErrorKind::WrongType, why)
}

/// Whether a `dyn` pointer or an `Owned` can hold a value of the source's type.
fn can_hold(target: &'static Type, source: Value<'_>) -> bool {
    target.elem_type().is_some_and(|interface| source.ty().implements(interface))
}

/// Whether the source has the target's type, and that type has no exported field.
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

/// Whether the target is a one-field tuple struct and the source is not, so that the source should
/// be assigned to that field.
fn wraps(target: Record, source: Value<'_>) -> bool {
    is_wrapper(target)
        && !source.record().is_some_and(|record| record.is_newtype() && record.variant().is_none())
}

/// Returns the source's only field, if the source is a one-field tuple struct and the target is
/// not.
fn unwrapped<'s>(source: Value<'s>, target: &'static Type) -> Option<Value<'s>> {
    let is_wanted =
        source.record().is_some_and(is_wrapper) && !target.record().is_some_and(Record::is_newtype);
    is_wanted.then(|| source.field(0).ok())?
}
