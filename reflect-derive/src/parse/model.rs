//! The model of a struct or an enum that both derives work from.
//!
//! A *record* is a list of fields: either a struct or one variant of an enum. A field is
//! *exported*, which lets reflection change it, if it is `pub` or in a variant. The `export` and
//! `readonly` attributes override that default.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    ConstParam, Data, DeriveInput, Expr, GenericParam, Generics, Ident, Index, Type, TypeParam,
    TypeParamBound, Visibility,
};

use crate::errors::Errors;
use crate::parse::attributes::{Attributes, Site};
use crate::syntax::{generated, is_surely_sized, replace_idents};

pub struct Item<'a> {
    pub ident: Ident,
    pub generics: &'a Generics,
    pub attrs: Attributes,
    pub is_enum: bool,
    pub is_public: bool,
    /// A struct is one record, and an enum has one for each variant.
    pub records: Vec<Record<'a>>,
}

pub struct Record<'a> {
    pub name: String,
    /// `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub style: Style,
    /// Empty for a struct, whose attributes are the item's.
    pub attrs: Attributes,
    pub discriminant: Option<&'a Expr>,
    pub fields: Vec<Field<'a>>,
    /// True if this is part of a `remote` description that omits some of the real type's fields.
    /// The user indicates that with `#[non_exhaustive]`.
    pub is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

pub struct Field<'a> {
    pub name: String,
    pub member: TokenStream,
    pub ty: &'a Type,
    pub exported: bool,
    pub attrs: Attributes,
}

impl<'a> Item<'a> {
    /// Reads an item and adds any errors to `errors`. Even after an error, the model is complete
    /// enough to emit a stub impl.
    pub fn new(input: &'a DeriveInput, errors: &mut Errors) -> Item<'a> {
        let attrs = Attributes::parse(&input.attrs, Site::Type, errors);
        let records = match &input.data {
            Data::Struct(data) => {
                vec![Record::new(&input.ident, &data.fields, &attrs, None, errors)]
            }
            Data::Enum(data) => {
                let record =
                    |v: &'a syn::Variant| Record::new(&v.ident, &v.fields, &attrs, Some(v), errors);
                data.variants.iter().map(record).collect()
            }
            Data::Union(data) => {
                let message = "a union cannot reflect, since nothing says which field is live; \
                               write its `Debug` by hand, and it will be an opaque field of the types that hold it";
                errors.add(data.union_token.to_token_stream(), message);
                Vec::new()
            }
        };
        let is_enum = matches!(input.data, Data::Enum(_));
        let is_public = attrs.remote.is_some()
            || attrs.has("export")
            || matches!(input.vis, Visibility::Public(_));
        Item {
            ident: generated(&input.ident),
            generics: &input.generics,
            attrs,
            is_enum,
            is_public,
            records,
        }
    }

    pub fn name(&self) -> String {
        let remote = self.attrs.remote.as_ref().and_then(|remote| remote.path.segments.last());
        remote.map_or(&self.ident, |last| &last.ident).unraw().to_string()
    }

    /// The item as a type, with its own parameters.
    pub fn own_type(&self) -> TokenStream {
        // Const arguments go in braces, so that they cannot resolve to a type with the same name.
        let (ident, arguments) = (&self.ident, self.arguments(|ident| quote!({ #ident })));
        quote!(#ident <#(#arguments),*>)
    }

    fn arguments(&self, constant: impl Fn(&Ident) -> TokenStream) -> Vec<TokenStream> {
        let argument = |param: &GenericParam| match param {
            GenericParam::Lifetime(param) => param.lifetime.to_token_stream(),
            GenericParam::Type(param) => param.ident.to_token_stream(),
            GenericParam::Const(param) => constant(&param.ident),
        };
        self.generics.params.iter().map(argument).collect()
    }

    /// The type that the table describes: the `remote` type if there is one, or else the item.
    pub fn subject(&self) -> TokenStream {
        self.attrs.remote.as_ref().map_or_else(|| self.own_type(), ToTokens::to_token_stream)
    }

    /// Like [`Item::subject`], but with `arguments` in place of the item's generic parameters.
    pub fn subject_as(&self, arguments: &[TokenStream]) -> TokenStream {
        let (ident, names) = (&self.ident, self.arguments(ToTokens::to_token_stream));
        let Some(remote) = &self.attrs.remote else { return quote!(#ident <#(#arguments),*>) };
        let position = |ident: &Ident| {
            names.iter().position(|name| *ident == name.to_string().trim_start_matches('\''))
        };
        let without_tick = |argument: &TokenStream| {
            argument.clone().into_iter().skip_while(|token| token.to_string() == "'").collect()
        };
        replace_idents(remote.to_token_stream(), &|ident| {
            position(ident).map(|at| without_tick(&arguments[at]))
        })
    }

    /// Whether a parameter has a bound that some types do not meet.
    pub fn has_bounds(&self) -> bool {
        let restricts = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_none());
        self.generics.where_clause.as_ref().is_some_and(|clause| !clause.predicates.is_empty())
            || self.generics.type_params().any(|param| param.bounds.iter().any(restricts))
    }

    pub fn all_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.records.iter().flat_map(|record| &record.fields)
    }

    pub fn has_type_params(&self) -> bool {
        self.generics.type_params().next().is_some()
    }

    pub fn is_packed(&self) -> bool {
        self.attrs.repr.iter().any(|repr| repr == "packed")
    }

    /// Returns the type of a struct's last field, unless its syntax shows that it is `Sized`.
    pub fn maybe_unsized_tail(&self) -> Option<&'a Type> {
        let tail = self.all_fields().last().filter(|_| !self.is_enum)?.ty;
        (!is_surely_sized(tail)).then_some(tail)
    }

    /// The attributes for each generated impl, including the lints that the user allowed.
    pub fn impl_attributes(&self) -> TokenStream {
        let fields = self.all_fields().map(|field| &field.attrs);
        let all =
            self.records.iter().map(|record| &record.attrs).chain(fields).chain([&self.attrs]);
        let allowed = all.map(|attrs| &attrs.allowed).filter(|allowed| !allowed.is_empty());
        quote!(#[automatically_derived] #(#allowed)*)
    }

    /// `impl<..> $trait for Type<..> where .., $bounds`
    pub fn impl_header(&self, r#trait: TokenStream, bounds: &TokenStream) -> TokenStream {
        self.impl_header_with(quote!(), r#trait, self.subject(), bounds)
    }

    /// Like [`Item::impl_header`], but for any type `ty`, and with an `extra` generic parameter.
    pub fn impl_header_with(
        &self,
        extra: TokenStream,
        r#trait: TokenStream,
        ty: TokenStream,
        bounds: &TokenStream,
    ) -> TokenStream {
        let clause = &self.generics.where_clause;
        let params = self.generics.params.iter().map(|param| match param {
            GenericParam::Lifetime(param) => param.to_token_stream(),
            GenericParam::Type(TypeParam { attrs, ident, bounds, .. }) => {
                quote!(#(#attrs)* #ident: #bounds)
            }
            GenericParam::Const(ConstParam { attrs, ident, ty, .. }) => {
                quote!(#(#attrs)* const #ident: #ty)
            }
        });
        let own = clause.iter().flat_map(|clause| &clause.predicates);
        quote!(impl<#(#params,)* #extra> #r#trait for #ty where #(#own,)* #bounds)
    }
}

impl<'a> Record<'a> {
    fn new(
        ident: &Ident,
        fields: &'a syn::Fields,
        item: &Attributes,
        variant: Option<&'a syn::Variant>,
        errors: &mut Errors,
    ) -> Record<'a> {
        let attrs = variant
            .map(|variant| Attributes::parse(&variant.attrs, Site::Variant, errors))
            .unwrap_or_default();
        let field = |(index, field): (usize, &'a syn::Field)| {
            let attrs = Attributes::parse(&field.attrs, Site::Field, errors);
            let visible = variant.is_some() || matches!(field.vis, Visibility::Public(_));
            let explicit = |attrs: &Attributes| {
                (attrs.has("export") || attrs.has("readonly")).then(|| attrs.has("export"))
            };
            let (name, member) = match &field.ident {
                Some(ident) => (ident.unraw().to_string(), generated(ident).into_token_stream()),
                None => (index.to_string(), Index::from(index).into_token_stream()),
            };
            Field {
                name,
                member,
                ty: &field.ty,
                exported: explicit(&attrs).or(explicit(item)).unwrap_or(visible),
                attrs,
            }
        };
        let variant_ident = variant.map(|_| generated(ident)).into_iter();
        Record {
            name: ident.unraw().to_string(),
            path: quote!(Self #(::#variant_ident)*),
            style: match fields {
                syn::Fields::Named(_) => Style::Named,
                syn::Fields::Unnamed(_) => Style::Tuple,
                syn::Fields::Unit => Style::Unit,
            },
            discriminant: variant
                .and_then(|variant| variant.discriminant.as_ref())
                .map(|(_, value)| value),
            fields: fields.iter().enumerate().map(field).collect(),
            is_partial: item.remote.is_some()
                && if variant.is_some() { attrs.non_exhaustive } else { item.non_exhaustive },
            attrs,
        }
    }

    /// The fields that are not skipped.
    pub fn shown(&self) -> impl Iterator<Item = &Field<'a>> + Clone {
        self.fields.iter().filter(|field| !field.attrs.has("skip"))
    }

    pub fn skips(&self) -> bool {
        self.is_partial || self.shown().count() < self.fields.len()
    }

    /// Whether reflection may build this record from its fields. As in Rust, `non_exhaustive` on an
    /// enum does not prevent building its variants.
    pub fn is_buildable(&self, item: &Item<'_>) -> bool {
        let closed =
            if item.is_enum { self.attrs.non_exhaustive } else { item.attrs.non_exhaustive };
        let readonly = item.attrs.has("readonly") && self.fields.is_empty();
        !closed && !readonly && !self.skips() && self.fields.iter().all(|field| field.exported)
    }
}

impl ToTokens for Style {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Style::Named => quote!(__Style::Named),
            Style::Tuple => quote!(__Style::Tuple),
            Style::Unit => quote!(__Style::Unit),
        });
    }
}
