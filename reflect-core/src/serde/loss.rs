//! What a value would lose if its author's code built a new one in its place.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Choices;
use super::attributes::{self, Attributes, Direction};
use super::content::Json;
use crate::{
    Comparison, Field, Guards, Mismatch, Node, Part, Record, Scalar, Sides, Style, Value, Visitor,
};

/// The exported field that a value which is built from `input` alone would reset.
pub(super) fn left_out(old: Value<'_>, new: Value<'_>, input: &Json) -> Option<String> {
    let record = old.record()?;
    let is_reset = |&(index, (field, before)): &(usize, (Field, Value<'_>))| {
        let (own, name) = (
            Attributes::of_field(record, index, Direction::Load),
            attributes::field_name(record, index, Direction::Load),
        );
        let is_given = own.has("flatten")
            || own.all("alias").any(|alias| has_key(input, alias))
            || has_key(input, &name);
        let is_absent =
            record.style() == Style::Named && field.is_exported() && input.is_object() && !is_given;
        (is_absent || own.has("skip"))
            && !new.field(index).and_then(|after| after.deep_equal(before)).unwrap_or(false)
    };
    let (_, (field, _)) = old.fields().ok()?.enumerate().find(is_reset)?;
    Some(format!("its field `{}` would be reset", field.name()))
}

/// For each place where two values differ, the fields on the way to it, up to any list.
fn differing_fields(old: Value<'_>, new: Value<'_>) -> Vec<Vec<Field>> {
    let (guards, mut all) = (Guards::default(), Vec::new());
    let mut comparison = Comparison::new(&guards, Sides::of_values(old, new));
    while let Some(mismatch) = comparison.next() {
        let is_nan = |value: Value<'_>| value.float().is_ok_and(f64::is_nan);
        if !matches!(mismatch, Mismatch::Unknown(..))
            && !matches!(mismatch, Mismatch::Differ(a, b) if is_nan(a) && is_nan(b))
        {
            let parts = (0..comparison.depth()).map(|depth| comparison.level(depth).part);
            let parts = parts.take_while(|part| !matches!(part, Part::Element(..)));
            all.push(
                parts
                    .filter_map(
                        |part| if let Part::Field(field) = part { Some(field) } else { None },
                    )
                    .collect(),
            );
        }
    }
    all
}

impl Choices<'_> {
    /// Why `new` may not take the place of `old`. `reloaded` is `old` after it was written and loaded.
    pub(super) fn loss(
        &self,
        old: Value<'_>,
        reloaded: Option<Value<'_>>,
        new: Value<'_>,
    ) -> Option<String> {
        let name =
            |way: &[Field]| way.iter().map(|field| field.name()).collect::<Vec<_>>().join(".");
        // A type that exports nothing, or checks its input, is its author's to change.
        let is_private = |field: &Field| {
            let owner = field.owner();
            let is_derived = owner.traits().deserialize.is_none_or(|own| (own.is_derived)());
            !field.is_exported()
                && is_derived
                && owner.records().flat_map(Record::fields).any(Field::is_exported)
        };
        let has_keys = has_keys(old.ty());
        if let Some(way) =
            reloaded.and_then(|reloaded| differing_fields(old, reloaded).into_iter().next())
        {
            Some(format!("its field `{}` would be reset", name(&way)))
        } else if has_keys && self.author(old.ty()).inside.unseen {
            Some("a field that is marked `skip` would be reset".into())
        } else if holds_shared_cell(old) {
            Some("a cell in it would be cut off from its other owners".into())
        } else {
            let way =
                differing_fields(old, new).into_iter().find(|way| way.iter().any(is_private))?;
            Some(format!("its field `{}` is not exported", name(&way)))
        }
    }
}

/// Whether input for a value of this type can leave something out.
pub(super) fn has_keys(ty: &'static crate::Type) -> bool {
    let is_keyed = |ty: &&'static crate::Type| {
        ty.kind() == crate::Kind::Map || ty.records().any(|record| record.style() == Style::Named)
    };
    ty.reachable(|ty| !ty.has_frank_debug()).iter().filter(|ty| !ty.has_frank_debug()).any(is_keyed)
}

/// Whether an object has this key, itself or in the one that a variant's tag leads to.
fn has_key(input: &Json, key: &str) -> bool {
    input.get(key).is_some()
        || input
            .as_object()
            .is_some_and(|all| all.len() <= 2 && all.values().any(|inner| inner.get(key).is_some()))
}

/// Whether the value has a cell behind a shared pointer.
fn holds_shared_cell(value: Value<'_>) -> bool {
    struct Search(bool);

    impl Visitor for Search {
        type Level = ();

        const SEES_REDACTED: bool = true;
        const OPENS_POINTERS: bool = true;

        fn scalar(&mut self, _: Scalar<'_>, _: &Value<'_>) {}

        fn open(&mut self, _: Node, value: &Value<'_>) -> Option<()> {
            self.0 |= value.ty().shares_target() && value.ty().may_hold_cell(true);
            (!self.0).then_some(())
        }
    }

    let mut search = Search(false);
    value.walk(&mut search);
    search.0
}
