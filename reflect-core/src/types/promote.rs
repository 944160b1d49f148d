//! Go's promotion of fields and methods through `embed`.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Deref};

use super::table::{Record, Shape};
use super::{Field, Kind, Type};
use crate::error::{Cause, Error, Op, Snippet};

/// How many embedded structs a name is promoted through.
const MAX_DEPTH: usize = 15;

/// The field indices that lead from a struct to something that it holds or embeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Route {
    // One more than each index, so that the derived order is the order of declaration.
    steps: [u16; MAX_DEPTH + 1],
    len: u8,
}

impl Route {
    fn then(mut self, index: usize) -> Route {
        self.steps[usize::from(self.len)] = index as u16 + 1;
        self.len += 1;
        self
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = usize> {
        (0..usize::from(self.len)).map(move |at| usize::from(self.steps[at]) - 1)
    }
}

/// A field found by name, which may belong to an embedded struct. It dereferences to the [`Field`].
#[derive(Clone, Copy, Debug)]
pub struct PromotedField {
    field: Field,
    route: Route,
}

impl PromotedField {
    /// The indices that lead to the field, for `field_by_index`.
    pub fn index(&self) -> impl ExactSizeIterator<Item = usize> + use<> {
        self.route.iter()
    }
}

impl Deref for PromotedField {
    type Target = Field;

    fn deref(&self) -> &Field {
        &self.field
    }
}

/// The outcome of a search for the shallowest match.
pub(crate) enum Search<T> {
    Missing,
    Found(Route, T),
    Ambiguous,
}

/// A type on the way down, linked to those above it so that recursion through a pointer ends.
struct Holder<'a> {
    ty: &'static Type,
    record: Option<Record>,
    route: Route,
    outer: Option<&'a Holder<'a>>,
}

type Visit<'v> = &'v mut dyn FnMut(&Holder<'_>) -> ControlFlow<()>;

impl Holder<'_> {
    fn lies_within(&self, ty: &Type) -> bool {
        self.ty == ty || self.outer.is_some_and(|outer| outer.lies_within(ty))
    }

    /// Visits what is embedded exactly `depth` levels down.
    fn descend(&self, depth: usize, visit: Visit<'_>) -> ControlFlow<()> {
        if depth == 0 {
            return visit(self);
        }
        for (index, field) in self.record.iter().flat_map(|record| record.fields).enumerate() {
            if field.row.is_embedded() && !self.lies_within(field.ty.pointee()) {
                let ty = field.ty.pointee();
                let (record, route) = (ty.record(&"").ok(), self.route.then(index));
                Holder { ty, record, route, outer: Some(self) }.descend(depth - 1, visit)?;
            }
        }
        ControlFlow::Continue(())
    }
}

impl Type {
    /// The type behind any pointers and options, as embedding and paths see it.
    pub(crate) fn pointee(&'static self) -> &'static Type {
        match (self.kind, &self.shape) {
            (Kind::Pointer, Shape::Pointer(pointer)) => pointer.elem.get().pointee(),
            (_, Shape::Option(option)) => option.elem.pointee(),
            _ => self,
        }
    }

    /// Finds the one shallowest thing that `look` reports. `record` stands in for the type's own
    /// fields, so that a variant can be searched too.
    pub(crate) fn search<T>(
        &'static self,
        record: Option<Record>,
        mut look: impl FnMut(&'static Type, Option<Record>, &mut dyn FnMut(T)),
    ) -> Search<T> {
        let mut result = Search::Missing;
        self.each_level(record, &mut |holder| {
            match holder {
                Some(holder) => look(holder.ty, holder.record, &mut |found| {
                    result = match result {
                        Search::Missing => Search::Found(holder.route, found),
                        _ => Search::Ambiguous,
                    };
                }),
                None if !matches!(result, Search::Missing) => return ControlFlow::Break(()),
                None => {}
            }
            ControlFlow::Continue(())
        });
        result
    }

    /// Visits the type and all that it embeds, level by level, with `None` after each level.
    fn each_level(
        &'static self,
        record: Option<Record>,
        visit: &mut dyn FnMut(Option<&Holder<'_>>) -> ControlFlow<()>,
    ) {
        let root = Holder { ty: self, record, route: Route::default(), outer: None };
        for depth in 0..=MAX_DEPTH {
            let mut reached = false;
            let flow = root.descend(depth, &mut |holder| {
                reached = true;
                visit(Some(holder))
            });
            if flow.is_break() || !reached || visit(None).is_break() {
                return;
            }
        }
    }

    /// Visits the type and all that it embeds, shallowest first.
    pub(crate) fn each_embedded(
        &'static self,
        record: Option<Record>,
        visit: &mut dyn FnMut(&'static Type, Option<Record>),
    ) {
        self.each_level(record, &mut |holder| {
            holder.inspect(|holder| visit(holder.ty, holder.record));
            ControlFlow::Continue(())
        });
    }

    pub(crate) fn promote(
        &'static self,
        op: Op,
        record: Record,
        name: &str,
    ) -> Result<PromotedField, Error> {
        let found = self.search(Some(record), |owner, record, report| {
            if let Some(record) = record
                && let Some(index) = record.position(owner, name)
            {
                report((index, Field { owner, raw: &record.fields[index] }));
            }
        });
        self.conclude(op, record, found, name)
    }

    pub(crate) fn promote_matching(
        &'static self,
        record: Record,
        matches: &mut dyn FnMut(&str) -> bool,
    ) -> Result<PromotedField, Error> {
        let found = self.search(Some(record), |owner, record, report| {
            let fields = record.into_iter().flat_map(|record| record.iter(owner));
            fields.enumerate().filter(|(_, field)| matches(field.name())).for_each(report);
        });
        self.conclude(&"field_by_name_func", record, found, "")
    }

    fn conclude(
        &'static self,
        op: Op,
        record: Record,
        found: Search<(usize, Field)>,
        name: &str,
    ) -> Result<PromotedField, Error> {
        let cause = match found {
            Search::Found(route, (index, field)) => {
                return Ok(PromotedField { field, route: route.then(index) });
            }
            Search::Missing => Cause::NoField(Snippet::new(name), record.fields),
            Search::Ambiguous => Cause::Ambiguous(Snippet::new(name)),
        };
        Err(Error::new(op, self, cause))
    }

    /// The field with this name, in the struct or one that it embeds. The shallowest match wins,
    /// and two matches at that depth are an error.
    pub fn field_by_name(&'static self, name: &str) -> Result<PromotedField, Error> {
        let op = &"field_by_name";
        self.promote(op, self.record(op)?, name)
    }

    /// Like [`Type::field_by_name`], for the field whose name satisfies `matches`.
    pub fn field_by_name_func(
        &'static self,
        mut matches: impl FnMut(&str) -> bool,
    ) -> Result<PromotedField, Error> {
        self.promote_matching(self.record(&"field_by_name_func")?, &mut matches)
    }

    /// The field at the end of a chain of indices, which passes through pointers and options.
    pub fn field_by_index(&'static self, index: &[usize]) -> Result<Field, Error> {
        let Some((&first, rest)) = index.split_first() else {
            return Err(Error::new(&"field_by_index", self, Cause::Plain(&"the index is empty")));
        };
        rest.iter().try_fold(self.field(first)?, |field, &next| field.ty().pointee().field(next))
    }

    /// Every field that [`Type::field_by_name`] finds. Those of an embedded struct follow it.
    pub fn visible_fields(&'static self) -> Result<Vec<PromotedField>, Error> {
        let record = self.record(&"visible_fields")?;
        let mut visible = Vec::new();
        self.each_embedded(Some(record), &mut |owner, record| {
            for field in record.into_iter().flat_map(|record| record.iter(owner)) {
                visible.extend(self.field_by_name(field.name()));
            }
        });
        visible.sort_unstable_by_key(|field| field.route);
        visible.dedup_by_key(|field| field.route);
        Ok(visible)
    }
}
