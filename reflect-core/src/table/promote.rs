//! Finds fields and methods through fields that are marked `embed`.
//!
//! As in Go, the members of an embedded struct are *promoted*: they can be named as if the outer
//! struct declared them. The shallowest match wins, and two matches at that depth are ambiguous.

use core::ops::{ControlFlow, Deref};

use super::{Field, Record, Type};

/// The maximum number of nested embedded structs that a name is promoted through.
const MAX_DEPTH: usize = 15;

/// The field indices that lead from a struct to something that it holds or embeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Route {
    // Each index is stored plus one, so that the derived `Ord` is declaration order.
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
    pub(crate) route: Route,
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

/// A type that the search has reached. It links to the types that embed it, so that the search can
/// stop at a type that embeds itself through a pointer.
struct Embedded<'a> {
    ty: &'static Type,
    record: Option<Record>,
    route: Route,
    outer: Option<&'a Embedded<'a>>,
}

type Visit<'v> = &'v mut dyn FnMut(&Embedded<'_>) -> ControlFlow<()>;

impl Embedded<'_> {
    fn lies_within(&self, ty: &Type) -> bool {
        self.ty == ty || self.outer.is_some_and(|outer| outer.lies_within(ty))
    }

    /// Visits what is embedded exactly `depth` levels down.
    fn descend(&self, depth: usize, visit: Visit<'_>) -> ControlFlow<()> {
        if depth == 0 {
            return visit(self);
        }
        for (index, field) in self.record.into_iter().flat_map(Record::fields).enumerate() {
            if field.is_embedded() && !self.lies_within(field.ty().pointee()) {
                let ty = field.ty().pointee();
                let (record, route) = (ty.record(), self.route.then(index));
                Embedded { ty, record, route, outer: Some(self) }.descend(depth - 1, visit)?;
            }
        }
        ControlFlow::Continue(())
    }
}

impl Type {
    /// Calls `look` on this type and those that it embeds, and returns the shallowest match that
    /// `look` reports. `record` supplies the type's own fields, so that a variant can be searched
    /// too.
    pub(crate) fn search<T>(
        &'static self,
        record: Option<Record>,
        mut look: impl FnMut(&'static Type, Option<Record>, &mut dyn FnMut(T)),
    ) -> Search<T> {
        let mut result = Search::Missing;
        self.each_level(record, &mut |embedded| {
            match embedded {
                Some(embedded) => look(embedded.ty, embedded.record, &mut |found| {
                    result = match result {
                        Search::Missing => Search::Found(embedded.route, found),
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
        visit: &mut dyn FnMut(Option<&Embedded<'_>>) -> ControlFlow<()>,
    ) {
        let root = Embedded { ty: self, record, route: Route::default(), outer: None };
        for depth in 0..=MAX_DEPTH {
            let mut reached = false;
            let flow = root.descend(depth, &mut |embedded| {
                reached = true;
                visit(Some(embedded))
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
        self.each_level(record, &mut |embedded| {
            embedded.inspect(|embedded| visit(embedded.ty, embedded.record));
            ControlFlow::Continue(())
        });
    }
}

/// A callback that reports the index of each matching field in a record.
type Pick<'p> = dyn FnMut(Record, &mut dyn FnMut(usize)) + 'p;

impl Record {
    /// Finds the shallowest field that `pick` reports, in this record or in those that it embeds.
    pub(crate) fn promote(self, pick: &mut Pick<'_>) -> Search<PromotedField> {
        let found = self.owner.search(Some(self), |_, record, report| {
            record.inspect(|&record| pick(record, &mut |index| report((record, index))));
        });
        match found {
            Search::Found(route, (record, index)) => {
                let field = Field { owner: record.owner, raw: &record.raw.fields[index] };
                Search::Found(route, PromotedField { field, route: route.then(index) })
            }
            Search::Missing => Search::Missing,
            Search::Ambiguous => Search::Ambiguous,
        }
    }
}
