//! The expression for the table of a field, a parameter or a result.

use std::cell::RefCell;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Generics, PathArguments, Type};

use crate::attributes::Attributes;
use crate::pasted::Pasted;
use crate::syntax::{ends, is_familiar, last_segment, mentions, parts, type_arguments, ungrouped};

/// A trait, and the field of `Traits` that holds it.
pub type Probed = (&'static str, &'static str);

pub const PRINTING: &[Probed] = &[("Debug", "debug"), ("Display", "display")];
pub const DECLARED: &[Probed] = &[("Default", "default"), ("methods", "methods")];
/// Sound only for a type that is `'static`.
pub const STATIC: &[Probed] = &[
    ("PartialEq", "eq"),
    ("Clone", "clone"),
    ("FromStr", "parse"),
    ("Serialize", "serialize"),
    ("Deserialize", "deserialize"),
];

/// `field: probe,` for each trait that `attrs` does not turn off.
pub fn probes(ty: &TokenStream, traits: &[&[Probed]], attrs: &Attributes) -> TokenStream {
    let wanted = traits.iter().copied().flatten().filter(|(name, _)| attrs.probes(name));
    let probe = |(_, field): &Probed| {
        let [field, probe] = [field.to_string(), field.to_uppercase()]
            .map(|name| Ident::new(&name, Span::call_site()));
        quote!(#field: __Probe::<#ty>::#probe,)
    };
    wanted.map(probe).collect()
}

/// Where a type is written.
pub struct Context<'a> {
    pub generics: &'a Generics,
    /// The type being derived, which surely reflects.
    pub own_name: Option<&'a Ident>,
    pub attrs: &'a Attributes,
    /// Where a field's type gets its name. A signature's types are pasted as written, which is
    /// sound because their tables serve only `'static` values, and results that a thunk checks.
    pub pasted: Option<&'a RefCell<Pasted>>,
}

impl Context<'_> {
    fn name(&self, ty: &Type) -> TokenStream {
        self.pasted.map_or_else(|| ty.to_token_stream(), |pasted| pasted.borrow_mut().field(ty))
    }

    pub fn table(&self, ty: &Type) -> TokenStream {
        let tokens = self.name(ty);
        let (first, last) = ends(&ty.to_token_stream());
        if self.attrs.has("opaque") {
            let leaf = self.leaf(ty, false);
            return quote!(__opaque::<#tokens>(#leaf));
        }
        let (probe, source) =
            (quote_spanned!(first=> __Probe::<), quote_spanned!(last=> >::SOURCE));
        let base = quote!(__table(#probe #tokens #source));
        // Probes cost build time, so a type that is all std's gets none.
        if self.is_known(ty) {
            return base;
        }
        let candidate = self.wrapped_leaf(ty, false);
        let refined =
            if self.own_name.is_some() { self.refined(ty, &base) } else { quote!(__NO_CANDIDATE) };
        quote!(__pick(#base, #candidate, #refined))
    }

    /// The table with what only the parent can see: the traits of a generic type's concrete form.
    fn refined(&self, ty: &Type, base: &TokenStream) -> TokenStream {
        let (all, debug): (&[&[Probed]], &[&[Probed]]) = (&[PRINTING, DECLARED], &[&PRINTING[..1]]);
        // A plain name may be an alias of a generic type, whose `Debug` must not be missed.
        let (traits, nested, wanted) = if is_unfamiliar_generic(ty) {
            (all, false, quote!(true))
        } else if !is_familiar(ty) {
            (debug, true, quote!(true))
        } else if has_unfamiliar_generic(ty) {
            (all, true, quote!(true))
        } else {
            let names = self.unfamiliar_names(ty).into_iter().map(|ty| self.name(ty));
            (debug, true, quote!(false #(| __Probe::<#names>::GENERIC)*))
        };
        let found = probes(&self.name(ty), traits, self.attrs);
        quote!(&__refine(#base, &__merge(#base, __Traits { #found ..__Traits::NONE }, #nested), #wanted))
    }

    fn unfamiliar_names<'t>(&self, ty: &'t Type) -> Vec<&'t Type> {
        match parts(ty) {
            _ if self.is_known(ty) => Vec::new(),
            Some(parts) if is_familiar(ty) => {
                parts.into_iter().flat_map(|part| self.unfamiliar_names(part)).collect()
            }
            _ => last_segment(ty).map(|_| ty).into_iter().collect(),
        }
    }

    fn is_known(&self, ty: &Type) -> bool {
        let is_ours = last_segment(ty).is_some_and(|segment| {
            let name = &segment.ident;
            name == "Self"
                || self.own_name == Some(name)
                || self.generics.type_params().any(|param| param.ident == *name)
        });
        is_ours
            || (is_familiar(ty)
                && parts(ty).is_some_and(|parts| parts.into_iter().all(|part| self.is_known(part))))
    }

    /// The table if the type does not reflect: `Option`, `Vec` and `Box` around a leaf.
    fn wrapped_leaf(&self, ty: &Type, is_inner: bool) -> TokenStream {
        let Some((wrapper, inner)) = wrapper(ty) else { return self.leaf(ty, is_inner) };
        let mut content = self.wrapped_leaf(inner, true);
        let (ty, inner) = (self.name(ty), self.name(inner));
        if wrapper == "Vec" {
            content = quote!(&__around(__Wrapper::<[#inner], #inner>::WRAPPER, #content));
        }
        quote!(&__around(__Wrapper::<#ty, #inner>::WRAPPER, #content))
    }

    fn leaf(&self, ty: &Type, is_inner: bool) -> TokenStream {
        let tokens = self.name(ty);
        let is_generic = |ident: &Ident, is_lifetime: bool| match is_lifetime {
            true => ident != "static",
            false => {
                (ident == "Self" && !self.generics.params.is_empty())
                    || self.generics.type_params().any(|p| p.ident == *ident)
            }
        };
        // A signature can hide a lifetime by leaving it out; a field cannot.
        let is_static = self.own_name.is_some() && !mentions(ty, &is_generic);
        let traits: &[&[Probed]] = if is_static {
            &[PRINTING, &DECLARED[..1], STATIC]
        } else if is_inner && self.own_name.is_none() {
            // A thunk checks its result as a whole, which tells nothing of its content's `Display`.
            &[&PRINTING[..1]]
        } else {
            &[PRINTING]
        };
        let found = probes(&tokens, traits, self.attrs);
        quote!(&__leaf(__Probe::<#tokens>::LEAF, &__Traits { #found ..__Traits::NONE }))
    }
}

fn wrapper(ty: &Type) -> Option<(&Ident, &Type)> {
    let segment = last_segment(ty)
        .filter(|segment| ["Option", "Vec", "Box"].iter().any(|name| segment.ident == name))?;
    let [inner] = type_arguments(segment)[..] else { return None };
    let is_unsized = matches!(ungrouped(inner), Type::Slice(_) | Type::TraitObject(_));
    (!is_unsized).then_some((&segment.ident, inner))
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

fn has_unfamiliar_generic(ty: &Type) -> bool {
    is_unfamiliar_generic(ty)
        || parts(ty).is_some_and(|parts| parts.into_iter().any(has_unfamiliar_generic))
}
