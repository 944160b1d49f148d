//! Infers the `where` clauses of the generated impls.
//!
//! Bounds go on type parameters and their projections (such as `T::Item`). A bound on a field's
//! whole type would make trait resolution cycle if the type is recursive.
//!
//! Some bounds depend on what a name refers to, which a macro cannot see. Those are written on
//! `__When<CONDITION, T>`, which is `T` if the condition holds, and otherwise a type that meets
//! every bound.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{GenericArgument, GenericParam, Ident, PathArguments, Type};

use crate::parse::model::{Field, Item};
use crate::syntax::{is_familiar, last_segment, mentions, parts, type_arguments, ungrouped};

/// The associated types of `__Projections`.
const SLOTS: [char; 6] = ['A', 'B', 'C', 'D', 'E', 'F'];

/// How a set of fields uses the item's type parameters.
pub struct Uses<'i> {
    item: &'i Item<'i>,
    /// The parameters and projections whose values appear in the fields.
    shown: Vec<TokenStream>,
    /// The fields' own projections, such as `T::Item`.
    projections: Vec<TokenStream>,
    /// The types that are in `PhantomData`.
    markers: TokenStream,
    /// The bounds that std's containers need to implement `Reflect`, such as `K: Ord`.
    needs: TokenStream,
    /// The `Copy` bounds that std's `Cell` needs to implement `Debug`.
    copies: TokenStream,
    /// The projections used by other derived types that appear in the fields.
    inherited: Vec<TokenStream>,
    /// For each of those derived types: its sample as text, the name of a conditional alias, and
    /// the sample. The alias resolves to the type only if the type has projections.
    conditions: Vec<(String, Ident, TokenStream)>,
    /// The source text of the types that `inherited` already covers.
    inheriting: BTreeSet<String>,
}

impl<'i> Uses<'i> {
    pub fn of(item: &'i Item<'i>, fields: impl Iterator<Item = &'i Field<'i>>) -> Uses<'i> {
        let (shown, projections, inherited) = Default::default();
        let mut uses = Uses {
            item,
            shown,
            projections,
            markers: quote!(),
            needs: quote!(),
            copies: quote!(),
            inherited,
            conditions: Vec::new(),
            inheriting: BTreeSet::new(),
        };
        fields.filter(|_| item.has_type_params()).for_each(|field| uses.visit(field.ty));
        uses
    }

    fn show(&mut self, ty: impl ToTokens) {
        if self.is_new(&ty) {
            self.shown.push(ty.into_token_stream());
        }
    }

    fn is_new(&self, ty: impl ToTokens) -> bool {
        !self.shows(&ty) || names_macro_crate(&ty)
    }

    pub fn shows(&self, ty: impl ToTokens) -> bool {
        let text = ty.into_token_stream().to_string();
        self.shown.iter().any(|shown| shown.to_string() == text)
    }

    /// Whether `param` appears in a `PhantomData` or in a projection.
    pub fn is_phantom_or_projected(&self, param: &Ident) -> bool {
        self.projections
            .iter()
            .chain([&self.markers])
            .any(|tokens| mentions(tokens, &|ident, is_lifetime| !is_lifetime && ident == param))
    }

    fn has_param(&self, tokens: impl ToTokens) -> bool {
        mentions(tokens, &|ident, is_lifetime| {
            !is_lifetime && self.item.generics.type_params().any(|param| param.ident == *ident)
        })
    }

    /// `T`, `T::Item` or `<T as Iterator>::Item`.
    fn is_rooted_in_param(&self, ty: &Type) -> bool {
        let Type::Path(path) = ungrouped(ty) else { return false };
        match &path.qself {
            Some(qself) => self.has_param(&qself.ty),
            None => {
                path.path.leading_colon.is_none() && self.has_param(&path.path.segments[0].ident)
            }
        }
    }

    fn visit(&mut self, ty: &Type) {
        if !self.has_param(ty) {
            return;
        } else if self.is_rooted_in_param(ty) {
            if self.is_new(ty) && ungrouped(ty).to_token_stream().into_iter().count() > 1 {
                self.projections.push(ty.to_token_stream());
            }
            return self.show(ty);
        }
        let Some(mut inner) = parts(ty) else {
            let params = self.item.generics.type_params().map(|param| &param.ident);
            let mentioned = params.filter(|param| {
                mentions(ty, &|ident, is_lifetime| !is_lifetime && ident == *param)
            });
            return mentioned.for_each(|param| self.show(param));
        };
        let (hashed, name) = (
            quote!(::core::cmp::Eq + ::core::hash::Hash),
            last_segment(ty).map(|last| last.ident.to_string()),
        );
        match (name.as_deref().unwrap_or(""), inner.len()) {
            ("PhantomData", 1) => return self.markers.extend(ty.to_token_stream()),
            ("HashMap" | "IndexMap", 2 | 3) => self.container(ty, &mut inner, 2, hashed),
            ("HashSet" | "IndexSet", 1 | 2) => self.container(ty, &mut inner, 1, hashed),
            ("BTreeMap", 2) | ("BTreeSet", 1) => {
                self.container(ty, &mut inner, 2, quote!(::core::cmp::Ord))
            }
            ("Cell", 1) => self.container(ty, &mut inner, 1, quote!(::core::marker::Copy)),
            _ if is_familiar(ty) || name == Some(self.item.name()) || !self.item.has_bounds() => {}
            _ => self.inherit(ty, &inner),
        }
        inner.into_iter().for_each(|part| self.visit(part));
    }

    /// Adds the bounds that a std container needs, conditional on `ty` really being std's type. The
    /// first argument needs `bound`. An argument after the first `shown` is the hasher.
    fn container(
        &mut self,
        ty: &Type,
        arguments: &mut Vec<&Type>,
        shown: usize,
        bound: TokenStream,
    ) {
        let core = self.item.attrs.core();
        let sample = |at, _: &Type| {
            Some(if at < shown { quote!(&'__a ::core::primitive::u8) } else { quote!(__Anything) })
        };
        let Some(sample) = with_arguments(ty, &sample) else { return };
        let when = |negation: TokenStream, argument: &Type| quote!(#core::__private::__When<{ use #core::__private::*; #negation __Named::<for<'__a> fn(#sample)>::IS_STANDARD }, #argument>);
        if self.has_param(arguments[0]) {
            let first = when(quote!(), arguments[0]);
            self.needs.extend(quote!(#first: #bound,));
            self.copies.extend(
                last_segment(ty)
                    .is_some_and(|last| last.ident == "Cell")
                    .then(|| quote!(#first: #bound,)),
            );
        }
        if let Some(hasher) = arguments.get(shown).copied().filter(|hasher| self.has_param(hasher))
        {
            let as_hasher = when(quote!(), hasher);
            self.needs.extend(quote!(#as_hasher: ::core::hash::BuildHasher,));
            if self.is_rooted_in_param(hasher) {
                self.show(when(quote!(!), hasher));
            }
            arguments.truncate(shown);
        }
    }

    /// Adds bounds for the projections that `ty` uses internally. If `ty` is a derived type, it
    /// implements `Reflect` only when those projections do.
    fn inherit(&mut self, ty: &Type, arguments: &[&Type]) {
        let sample = |_, argument: &Type| {
            self.has_param(argument).then(|| quote!(&'__a ::core::primitive::u8))
        };
        let sample = with_arguments(ty, &sample)
            .filter(|_| arguments.iter().any(|argument| self.is_rooted_in_param(argument)));
        let Some(sample) = sample else { return };
        let count = self.conditions.len();
        let spelling = if names_macro_crate(ty) { count.to_string() } else { sample.to_string() };
        if self.conditions.iter().all(|known| known.0 != spelling) {
            self.conditions.push((spelling.clone(), format_ident!("__When{count}"), sample));
        }
        let when =
            &self.conditions.iter().find(|known| known.0 == spelling).expect("it was added").1;
        if !self.inheriting.insert(ty.to_token_stream().to_string()) && !names_macro_crate(ty) {
            return;
        }
        let slot = |slot| {
            let slot = format_ident!("{slot}");
            quote!(<#when<#ty> as __Projections>::#slot)
        };
        self.inherited.extend(SLOTS.map(slot));
    }

    pub fn bounded_by(&self, bound: TokenStream) -> TokenStream {
        let shown = &self.shown;
        quote!(#(#shown: #bound,)*)
    }
}

/// Rewrites a path type, replacing each lifetime with `'__a` and each type argument with the result
/// of `sample`.
fn with_arguments(
    ty: &Type,
    sample: &dyn Fn(usize, &Type) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(bracketed) = &last.arguments else { return None };
    let (lifetimes, leading) =
        (bracketed.args.len() - type_arguments(last).len(), &path.path.leading_colon);
    let names = path.path.segments.iter().map(|segment| &segment.ident);
    let each = |(at, argument): (usize, &GenericArgument)| match argument {
        GenericArgument::Lifetime(_) => Some(quote!('__a)),
        GenericArgument::Type(argument) => sample(at.checked_sub(lifetimes)?, argument),
        _ => None,
    };
    let arguments = bracketed.args.iter().enumerate().map(each).collect::<Option<Vec<_>>>()?;
    Some(quote!(#leading #(#names)::* <#(#arguments),*>))
}

/// Returns the fields whose types must implement `Reflect` or, if `opaque` is true, the opaque
/// fields, which need only `Debug`.
fn fields<'i>(item: &'i Item<'i>, opaque: bool) -> impl Iterator<Item = &'i Field<'i>> {
    let shown = item.records.iter().flat_map(|record| record.shown());
    shown.filter(move |field| opaque == (item.attrs.has("opaque") || field.attrs.has("opaque")))
}

/// Generates the default bounds of `impl Reflect`, and adds the aliases that they use to `aliases`.
pub fn reflect(item: &Item<'_>, aliases: &mut TokenStream) -> TokenStream {
    if !item.has_type_params() {
        return quote!();
    }
    let (core, reflected) = (item.attrs.core(), Uses::of(item, fields(item, false)));
    let (both, Uses { needs, inherited, .. }) =
        (quote!(#core::Reflect + ::core::fmt::Debug), &reflected);
    let (shown, printed) = (
        reflected.bounded_by(both.clone()),
        Uses::of(item, fields(item, true)).bounded_by(quote!(::core::fmt::Debug)),
    );
    for (_, name, sample) in &reflected.conditions {
        let condition = holds(&core, sample, quote!(__Projects));
        aliases.extend(quote!(type #name<__T> = __When<#condition, __T>;));
    }
    quote!(#shown #printed #needs #(#inherited: #both,)*)
}

/// The default bounds of `impl Debug`, which are never stricter than std's.
pub fn debug(item: &Item<'_>) -> TokenStream {
    let printed = item
        .records
        .iter()
        .flat_map(|record| record.shown())
        .filter(|field| !field.attrs.has("redact"));
    let (uses, copied) =
        (Uses::of(item, printed), item.is_packed().then(|| quote!(+ ::core::marker::Copy)));
    uses.bounded_by(quote!(::core::fmt::Debug #copied)).into_iter().chain(uses.copies).collect()
}

/// Generates marker impls that expose this type's arguments and projections. The derive of a type
/// that contains this one relies on them.
pub fn markers(item: &Item<'_>) -> TokenStream {
    if !item.has_type_params() || item.attrs.remote.is_some() {
        return quote!();
    }
    let (core, attributes, uses) =
        (item.attrs.core(), item.impl_attributes(), Uses::of(item, fields(item, false)));
    let params =
        item.generics.type_params().map(|param| &param.ident).filter(|param| uses.shows(param));
    let arguments = params
        .fold(quote!(__Rest), |rest, param| quote!((#core::__private::__Argument<#param>, #rest)));
    let generic = item.impl_header(quote!(#core::__private::__Generic), &quote!());
    let mut markers = quote!(#attributes #generic { type Arguments<__Rest> = #arguments; });

    if !uses.projections.is_empty() && item.attrs.bound.is_none() {
        let header = item.impl_header(quote!(#core::__private::__Projections), &quote!());
        let (slots, types) =
            (SLOTS.map(|slot| format_ident!("{slot}")), uses.projections.iter().cycle());
        markers.extend(mark(item, &core, quote!(__Projects)));
        markers.extend(quote!(#attributes #header { #(type #slots = #types;)* }));
    }
    markers
}

/// Returns the item's sample, for use under `for<'__a>`, or `None` if it has a const parameter.
pub fn own_sample(item: &Item<'_>) -> Option<TokenStream> {
    let sample = |param: &GenericParam| match param {
        GenericParam::Lifetime(_) => Some(quote!('__a)),
        GenericParam::Type(_) => Some(quote!(&'__a ::core::primitive::u8)),
        GenericParam::Const(_) => None,
    };
    Some(item.subject_as(&item.generics.params.iter().map(sample).collect::<Option<Vec<_>>>()?))
}

/// Generates a marker impl that records `fact` about the item, for [`holds`] to test. `from` is the
/// path of the crate whose `__private` module provides the names.
pub fn mark(item: &Item<'_>, from: &TokenStream, fact: TokenStream) -> Option<TokenStream> {
    let (sample, attributes) = (own_sample(item)?, item.impl_attributes());
    Some(quote!(const _: () = {
        pub struct __Local;
        #attributes
        impl #from::__private::__Marked<#from::__private::#fact, __Local> for for<'__a> fn(#sample) {}
    };))
}

/// Generates a constant expression that is true if [`mark`] recorded `fact` for `sample`.
pub fn holds(core: &TokenStream, sample: &TokenStream, fact: TokenStream) -> TokenStream {
    quote!({ use #core::__private::*; __answer::<for<'__a> fn(#sample), #fact, _>(|__question @ _| __question.__holds()) })
}

/// Whether `ty` contains `$crate`, which can name a different crate each time that it is written.
fn names_macro_crate(ty: impl ToTokens) -> bool {
    ty.into_token_stream().to_string().contains('$')
}
