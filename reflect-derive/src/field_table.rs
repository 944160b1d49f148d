//! The expression for the table of a field, a parameter or a result.
//!
//! `reflect-core` finds a type's description by a chain of method calls. The spelling only says how
//! long that chain should be.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Generics, PathArguments, Type};

use crate::attributes::Attributes;
use crate::syntax::{ends, is_familiar, is_plain, last_segment, may_be_std, mentions, parts};

/// A trait, and the field of `Traits` that holds it.
pub type Probed = (&'static str, &'static str);

pub const DISPLAY: Probed = ("Display", "display");
pub const DEFAULT: Probed = ("Default", "default");
pub const CLONE: Probed = ("Clone", "clone");
pub const EQ: Probed = ("PartialEq", "eq");
pub const PARSE: Probed = ("FromStr", "parse");
pub const PARSE_ERROR: Probed = ("FromStr", "parse_error");
pub const SERIALIZE: Probed = ("Serialize", "serialize");
pub const DESERIALIZE: Probed = ("Deserialize", "deserialize");

/// How many more types, and how many more leaves, the names in a field may stand for.
const SPARE_STEPS: usize = 8;
const SPARE_LEAVES: usize = 1;

/// `field: probe,` for each trait that `attrs` does not turn off.
pub fn probes(ty: &TokenStream, traits: &[Probed], attrs: &Attributes) -> TokenStream {
    let probe = |(_, field): &Probed| {
        let [field, probe] = [field.to_string(), field.to_uppercase()]
            .map(|name| Ident::new(&name, Span::call_site()));
        quote!(#field: __Probe::<#ty>::#probe,)
    };
    traits.iter().filter(|(name, _)| attrs.probes(name)).map(probe).collect()
}

/// Where a type is written.
pub struct Context<'a> {
    pub generics: &'a Generics,
    /// The type being derived, if that surely reflects.
    pub own_name: Option<&'a Ident>,
    pub attrs: &'a Attributes,
    pub role: Role,
}

/// What the type is the type of. A parameter or a result needs no `Debug`, and may leave out a lifetime.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "methods"), expect(dead_code))]
pub enum Role {
    Field,
    Parameter,
    Result,
}

impl Context<'_> {
    /// `name` stands for `ty` in an expression.
    pub fn table(&self, ty: &Type, name: &TokenStream) -> TokenStream {
        let (first, last) = ends(&ty.to_token_stream());
        if self.is_known(ty) && self.attrs.with.is_empty() && !self.attrs.has("opaque") {
            let (probe, source) =
                (quote_spanned!(first=> __Probe::<), quote_spanned!(last=> >::SOURCE));
            return quote!(__table(#probe #name #source));
        }
        let (hint, with) = (self.hint(ty), self.with());
        let (found, start) = match () {
            () if self.attrs.has("opaque") => ("__found", quote!(__StartAtLeaf<#name, #hint>)),
            () if self.attrs.with.is_empty() => ("__found", quote!(__Start<#name, #hint>)),
            () => ("__found_with", quote!(__Start<#name, #hint, #with>)),
        };
        let (found, search) = (Ident::new(found, first), self.search(ty, &quote!(: #start), true));
        let table = quote_spanned!(last=> #found::<#name, _, _>(#search));
        if self.role == Role::Result {
            return table;
        }
        // The `let` keeps the call in the header's own constant, and out of one more nested inside it.
        let table = quote!({ let __table @ _ = #table; __table });
        if !holds_unfamiliar_generic(ty) || self.attrs.has("opaque") {
            return table;
        }
        // Only the parent sees the traits of a generic type's concrete form.
        let is_concrete = match self.role {
            Role::Field => {
                hint.to_string() == "__Static" && !mentions(ty, &|_, is_lifetime| is_lifetime)
            }
            _ => !self.is_generic(ty),
        };
        // Asking a parameter that leaves out a lifetime for `DeserializeOwned` would be a borrow error.
        let asked_type = match self.role {
            Role::Parameter if is_concrete => &quote!(<#hint as __Askable>::Type<#name>),
            _ => name,
        };
        if !is_unfamiliar_generic(ty) {
            let asked = &[SERIALIZE, DESERIALIZE][..if is_concrete { 2 } else { 1 }];
            let found = probes(asked_type, asked, self.attrs);
            return quote!(__if_serde!({{
                let __table @ _ = &const { __with_serde(#table, &const { __Traits { #found ..__traits_in(#table) } }) };
                __table
            }} { #table }));
        }
        let asked = [DISPLAY, DEFAULT, SERIALIZE, PARSE, PARSE_ERROR, DESERIALIZE, CLONE];
        let asked = &asked[..if is_concrete { 7 } else { 3 }];
        let (base, found) =
            (quote!(__Probe::<#name>::TABLE), probes(asked_type, asked, self.attrs));
        let found = quote!(__Traits { #found is_concrete: #is_concrete, ..__Traits::NONE });
        match self.role {
            Role::Field => quote!(__lent(#table, &__with_merged(#base, &__merge(#base, #found)))),
            // An inline constant promotes no call, so each reference needs a constant of its own.
            _ => {
                quote!(__lent(#table, &const { __with_merged(#base, &const { __merge(#base, #found) }) }))
            }
        }
    }

    /// The descriptions that `with` gives.
    pub fn with(&self) -> TokenStream {
        let given = self.attrs.with.iter().map(ToTokens::to_token_stream);
        let padded = given
            .chain(std::iter::repeat(quote!(())))
            .take(if self.attrs.with.is_empty() { 0 } else { 3 });
        quote!((#(#padded),*))
    }

    /// The closure that finds a description, and with `asks` also the traits of its leaves.
    pub fn search(&self, ty: &Type, annotation: &TokenStream, asks: bool) -> TokenStream {
        let (steps, leaves) = match self.attrs.has("opaque") {
            true => (0, 1),
            false => self.extent(ty, (SPARE_STEPS, SPARE_LEAVES)),
        };
        let making = [DEFAULT, PARSE, PARSE_ERROR, DESERIALIZE]
            .into_iter()
            .filter(|_| self.role != Role::Result);
        let basic = [("Debug", "debug"), ("Sized", "sized")]
            .into_iter()
            .filter(|_| self.role != Role::Field);
        let traits = basic.chain([DISPLAY, EQ, CLONE, SERIALIZE]).chain(making);
        let traits = traits.filter(|(name, _)| self.attrs.probes(name));
        let questions: Vec<_> =
            traits.map(|(_, field)| quote::format_ident!("__{field}")).collect();
        let steps = std::iter::repeat_n(quote!(.__step()), steps);
        let leaves = std::iter::repeat_n(quote!(#(.#questions())*), if asks { leaves } else { 0 });
        let leaves = leaves.reduce(|before, next| quote!(#before .__next() #next));
        quote!(|__search @ _ #annotation| __search #(#steps)* .__stop() #leaves)
    }

    /// Adds how many types are written here, and how many of those may be leaves.
    fn extent(&self, ty: &Type, (steps, leaves): (usize, usize)) -> (usize, usize) {
        let is_known = self.is_known(ty) && self.attrs.with.is_empty();
        let own =
            (steps + 1, leaves + usize::from(!(is_known || is_familiar(ty) && may_be_std(ty))));
        parts(ty)
            .into_iter()
            .flatten()
            .filter(|_| !is_known)
            .fold(own, |sum, part| self.extent(part, sum))
    }

    /// Whether the spelling shows a type that reflects. If it misleads, the type is a plain leaf.
    pub fn is_known(&self, ty: &Type) -> bool {
        let is_ours = last_segment(ty).is_some_and(|segment| {
            let name = &segment.ident;
            self.own_name.is_some_and(|own| name == own || name == "Self")
                || (self.is_param(name) && self.role == Role::Field)
        });
        is_ours
            || (is_plain(ty)
                && parts(ty).is_some_and(|parts| parts.into_iter().all(|part| self.is_known(part))))
    }

    fn is_param(&self, name: &Ident) -> bool {
        self.generics.type_params().any(|param| param.ident == *name)
    }

    /// Whether a parameter's type names a lifetime, a generic parameter or `Self`.
    fn is_generic(&self, ty: &Type) -> bool {
        mentions(ty, &|ident, is_lifetime| {
            is_lifetime
                || ident == "Self"
                || self.is_param(ident)
                || self.generics.const_params().any(|param| param.ident == *ident)
        })
    }

    /// Which parts of the type are `'static`. The compiler checks it.
    fn hint(&self, ty: &Type) -> TokenStream {
        match self.role {
            Role::Field => {}
            Role::Parameter if !self.is_generic(ty) => {
                return quote!(__Passed<{ __Probe::<fn(__Exactly<#ty>)>::BINDS_NO_LIFETIME }>);
            }
            _ => return quote!(__Passed<false>),
        }
        let may_borrow = |ident: &Ident, is_lifetime: bool| match is_lifetime {
            true => ident != "static",
            false => (ident == "Self" && !self.generics.params.is_empty()) || self.is_param(ident),
        };
        if !mentions(ty, &may_borrow) {
            return quote!(__Static);
        }
        let parts = parts(ty).filter(|_| is_familiar(ty)).unwrap_or_default();
        let hints = parts.into_iter().rfold(quote!(()), |rest, part| {
            let hint = self.hint(part);
            quote!((#hint, #rest))
        });
        quote!(__Mixed<#hints>)
    }
}

/// Whether this is a generic type, not std's, which may have more traits than its table knows.
fn is_unfamiliar_generic(ty: &Type) -> bool {
    let is_generic = |segment: &syn::PathSegment| match &segment.arguments {
        PathArguments::AngleBracketed(bracketed) => {
            bracketed.args.iter().any(|arg| !matches!(arg, syn::GenericArgument::Lifetime(_)))
        }
        _ => false,
    };
    !is_familiar(ty) && last_segment(ty).is_some_and(is_generic)
}

/// Whether the type is such a type, or a container of one.
fn holds_unfamiliar_generic(ty: &Type) -> bool {
    is_unfamiliar_generic(ty) || parts(ty).into_iter().flatten().any(holds_unfamiliar_generic)
}
