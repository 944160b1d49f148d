//! Parses one function of an impl block or a trait, and decides whether reflection can call it.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, FnArg, GenericParam, Generics, Lifetime, Meta, Pat, PatType, ReceiverKind,
    ReturnType, Safety, Signature, Type,
};

use crate::errors::Errors;
use crate::parse::attributes::{Attributes, Site};
use crate::syntax::{
    generated, last_segment, may_be_std, mentions, parts, type_arguments, ungrouped,
};

/// The most parameters that a call in `reflect_core` supports.
const MAX_PARAMS: usize = 16;

/// Where a function is declared.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    /// In an impl block for this type, with these parameters.
    Type(&'a Type, &'a Generics),
    Trait,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Ref,
    Mut,
}

pub struct Param {
    pub name: String,
    pub passing: Passing,
    /// Whether the reference is inside an `Option`.
    pub is_optional: bool,
    /// The `T` of `&T`. The method's own lifetimes in it are `'static`, as the argument's are.
    pub ty: Type,
}

pub struct Method {
    pub name: String,
    /// The `cfg` and `allow` attributes, which generated code repeats.
    pub conditions: TokenStream,
    /// How to call the method, or why that is impossible.
    pub call: Result<Call, &'static str>,
}

pub struct Call {
    pub ident: Ident,
    pub docs: Attributes,
    pub receiver: Option<Passing>,
    pub params: Vec<Param>,
    pub variadic: bool,
    /// The return type, with the method's own lifetimes replaced by `'_`.
    pub result: Type,
    pub result_names_lifetime: bool,
}

impl Method {
    /// Reads a function and removes its `reflect` attributes. Returns `None` if the function is
    /// marked `skip`, or if `owner` is `None` because the function is private or needs
    /// `Self: Sized`.
    pub fn take(
        attrs: &mut Vec<Attribute>,
        sig: &mut Signature,
        owner: Option<Owner<'_>>,
        errors: &mut Errors,
    ) -> Option<Method> {
        let skipped = take_attributes(attrs, Site::Method, errors).has("skip");
        let param_attrs: Vec<_> = typed_inputs(sig)
            .map(|input| take_attributes(&mut input.attrs, Site::Parameter, errors))
            .collect();
        let owner = owner.filter(|_| !skipped)?;
        let conditions = attrs.iter().filter_map(|attr| condition(&attr.meta));
        let own: Vec<_> =
            sig.generics.lifetimes().map(|param| param.lifetime.ident.clone()).collect();
        let call = match obstacle(sig, owner, &own) {
            Some(reason) => Err(reason),
            None if attrs.iter().any(|attr| attr.path().is_ident("target_feature")) => {
                Err("it has `#[target_feature]`, so calling it is unsafe")
            }
            None => Ok(Call::new(
                Attributes::parse(attrs, Site::Method, errors),
                sig,
                &param_attrs,
                &own,
                errors,
            )),
        };
        Some(Method {
            name: sig.ident.unraw().to_string(),
            conditions: quote!(#(#[#conditions])*),
            call,
        })
    }

    /// Whether this is a method with a receiver that takes or returns the type parameter `param`,
    /// which then needs a `Reflect` bound. Associated functions add no bounds, because the type's
    /// table could not call any of the methods if it did not meet those bounds.
    pub fn mentions(&self, param: &Ident) -> bool {
        self.call.iter().filter(|call| call.receiver.is_some()).any(|call| {
            let mut types = call.params.iter().map(|it| &it.ty).chain([&call.result]);
            types.any(|ty| mentions(ty, &|ident, _| ident == param))
        })
    }
}

impl Call {
    /// `param_attrs` has the attributes of each parameter. `own` lists the function's own
    /// lifetimes.
    fn new(
        docs: Attributes,
        sig: &mut Signature,
        param_attrs: &[Attributes],
        own: &[Ident],
        errors: &mut Errors,
    ) -> Call {
        let receiver = sig.receiver().map(|receiver| match receiver.kind {
            ReceiverKind::Reference(_, _, Some(_)) => Passing::Mut,
            ReceiverKind::Reference(..) => Passing::Ref,
            _ => Passing::Value,
        });
        let result = match &sig.output {
            ReturnType::Default => syn::parse_quote!(()),
            ReturnType::Type(_, ty) => with_lifetimes(ty, own, "_"),
        };
        let (mut params, mut variadic) = (Vec::new(), false);
        for (position, (input, attrs)) in typed_inputs(sig).zip(param_attrs).enumerate() {
            let param = Param::new(input, own);
            if let Some(attr) = attrs.get("variadic") {
                variadic = true;
                // The slice is gone when the call returns, so the result must not borrow from it.
                // An elided lifetime in the result is that of `&self` if there is one, or else the
                // slice's.
                let is_slice = param.passing == Passing::Ref
                    && !param.is_optional
                    && param.element().is_some();
                if !is_slice || position + 1 < param_attrs.len() || names_any(&input.ty, own) {
                    errors.add(attr, "only a last parameter of the form `&[T]`, with no named lifetime, can be `variadic`");
                } else if matches!(receiver, None | Some(Passing::Value)) {
                    errors.add(attr, "a `variadic` method must take `&self` or `&mut self`");
                }
            }
            params.push(param);
        }
        let (ident, result_names_lifetime) = (generated(&sig.ident), names_any(&sig.output, own));
        Call { ident, docs, receiver, params, variadic, result, result_names_lifetime }
    }
}

impl Param {
    fn new(input: &PatType, own: &[Ident]) -> Param {
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => String::new(),
        };
        let (passing, is_optional, ty) = split(&input.ty, own);
        Param { name, passing, is_optional, ty: with_lifetimes(ty, own, "static") }
    }

    /// The `T` of a `&[T]` parameter.
    pub fn element(&self) -> Option<&Type> {
        if let Type::Slice(slice) = ungrouped(&self.ty) { Some(&slice.elem) } else { None }
    }
}

/// Returns how a parameter is passed, whether it is an `Option` of a reference, and the type that
/// is passed. A reference that the callee may keep, such as `&'static str`, is passed by value.
fn split<'t>(ty: &'t Type, own: &[Ident]) -> (Passing, bool, &'t Type) {
    let option = last_segment(ty).filter(|last| last.ident == "Option" && may_be_std(ty));
    let payload = option.and_then(|option| type_arguments(option).pop());
    match ungrouped(payload.unwrap_or(ty)) {
        Type::Reference(reference) if lasts_only_for_call(reference.lifetime.as_ref(), own) => {
            let passing = if reference.mutability.is_some() { Passing::Mut } else { Passing::Ref };
            (passing, payload.is_some(), ungrouped(&reference.elem))
        }
        _ => (Passing::Value, false, ungrouped(ty)),
    }
}

/// The part of an attribute that generated code must repeat.
fn condition(meta: &Meta) -> Option<TokenStream> {
    if meta.path().is_ident("deprecated") {
        return Some(quote!(allow(deprecated)));
    }
    let list = meta.require_list().ok()?;
    if !list.path.is_ident("cfg_attr") {
        return (list.path.is_ident("cfg") || list.path.is_ident("allow"))
            .then(|| meta.to_token_stream());
    }
    let mut tokens = list.tokens.clone().into_iter();
    let is_comma =
        |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
    let predicate: TokenStream = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
    let items =
        Punctuated::<Meta, syn::Token![,]>::parse_terminated.parse2(tokens.collect()).ok()?;
    let kept: Vec<_> = items.iter().filter_map(condition).collect();
    (!kept.is_empty()).then(|| quote!(cfg_attr(#predicate, #(#kept),*)))
}

fn typed_inputs(sig: &mut Signature) -> impl Iterator<Item = &mut PatType> {
    sig.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    })
}

fn take_attributes(attrs: &mut Vec<Attribute>, site: Site, errors: &mut Errors) -> Attributes {
    let ours: Vec<_> = attrs.extract_if(.., |attr| attr.path().is_ident("reflect")).collect();
    Attributes::parse(&ours, site, errors)
}

/// Returns the reason why reflection cannot call this function, if there is one.
fn obstacle(sig: &mut Signature, owner: Owner<'_>, own: &[Ident]) -> Option<&'static str> {
    let has_impl = |tokens: &dyn ToTokens| mentions(tokens, &|ident, _| ident == "impl");
    let num_params = typed_inputs(sig).count();
    let is_generic =
        sig.generics.params.iter().any(|param| !matches!(param, GenericParam::Lifetime(_)));
    Some(match (sig.receiver().map(|receiver| &receiver.kind), &sig.output) {
        _ if sig.asyncness.is_some() => {
            "it is `async`, and its future would hold handles that are not `Send`; add a method that blocks on it or spawns it"
        }
        _ if matches!(sig.safety, Safety::Unsafe(_)) => "it is `unsafe`",
        _ if is_generic || sig.inputs.iter().any(|input| has_impl(input)) => {
            "it is generic, so it has no code until a caller names its types; add a function that takes concrete types"
        }
        (_, ReturnType::Type(_, ty)) if has_impl(ty) => {
            "it returns `impl Trait`, which has no name to make a table for; add a function that returns a concrete type"
        }
        (_, ReturnType::Type(_, ty)) if matches!(ungrouped(ty), Type::Never(_)) => {
            "it never returns"
        }
        _ if num_params > MAX_PARAMS => "it has more than 16 parameters",
        (None, _) if let Some(reason) = function_obstacle(sig, owner, own) => reason,
        (Some(ReceiverKind::Value), _) if matches!(owner, Owner::Trait) => {
            "it takes `self` by value, which a `dyn` value cannot give"
        }
        (None | Some(ReceiverKind::Value), _) => return None,
        (Some(ReceiverKind::Reference(_, lifetime, _)), _)
            if lasts_only_for_call(lifetime.as_ref(), own) =>
        {
            return None;
        }
        _ => "a handle can pass only `self`, `&self` or `&mut self`",
    })
}

/// The additional checks of `obstacle` for a function without a receiver. They reject the
/// signatures whose thunks might not compile.
fn function_obstacle(sig: &Signature, owner: Owner<'_>, own: &[Ident]) -> Option<&'static str> {
    let Owner::Type(this, generics) = owner else {
        return Some("a `dyn` type has no associated functions");
    };
    let inputs = || {
        sig.inputs
            .iter()
            .filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None })
    };
    let result = if let ReturnType::Type(_, ty) = &sig.output { Some(&**ty) } else { None };
    let mut types: Vec<_> = inputs().map(|input| &*input.ty).chain(result).collect();
    let mut next = 0;
    while let Some(&ty) = types.get(next) {
        types.extend(parts(ty).into_iter().flatten());
        next += 1;
    }
    let is_generic = |ty: &Type| {
        mentions(ty, &|ident, _| {
            ident == "Self" || generics.type_params().any(|param| param.ident == *ident)
        })
    };
    let is_other_form = |ty: &&Type| {
        let same_name =
            last_segment(ty).zip(last_segment(this)).filter(|(a, b)| a.ident == b.ident);
        same_name.is_some_and(|(form, _)| {
            type_arguments(form).into_iter().any(|it| is_generic(it) && !is_parameter(it))
        })
    };
    let needs_static = |ty: &&Type| matches!(ungrouped(ty), Type::Reference(it) if it.lifetime.as_ref().is_some_and(|it| it.ident == "static") && is_generic(&it.elem));
    let names_function = |ty: &Type| {
        mentions(ty, &|ident, _| ["fn", "Fn", "FnMut", "FnOnce"].iter().any(|it| ident == it))
    };
    Some(match () {
        () if sig.generics.where_clause.is_some()
            || sig.generics.lifetimes().any(|it| !it.bounds.is_empty())
            || (!generics.params.is_empty() && types.iter().any(needs_static)) =>
        {
            "it has bounds of its own, which the type may not meet"
        }
        () if inputs().any(|input| names_any(split(&input.ty, own).2, own))
            || result.is_some_and(|ty| names_any(ty, own) && names_function(ty)) =>
        {
            "a type in its signature has a named lifetime, which a call by name cannot check"
        }
        () if types.iter().any(is_other_form) => {
            "it names a larger form of its own generic type, whose table would never end"
        }
        () if inputs().any(|input| input.attrs.iter().any(|attr| attr.path().is_ident("cfg"))) => {
            "a parameter has `#[cfg]`"
        }
        () => return None,
    })
}

/// Whether a type looks like a type parameter: a name without arguments, other than `Self`.
fn is_parameter(ty: &Type) -> bool {
    last_segment(ty).is_some_and(|last| last.arguments.is_none() && last.ident != "Self")
}

/// Whether a borrow with this lifetime only has to last for the call.
fn lasts_only_for_call(lifetime: Option<&Lifetime>, own: &[Ident]) -> bool {
    lifetime.is_none_or(|lifetime| lifetime.ident == "_" || own.contains(&lifetime.ident))
}

fn names_any(tokens: impl ToTokens, lifetimes: &[Ident]) -> bool {
    mentions(tokens, &|ident, is_lifetime| is_lifetime && lifetimes.contains(ident))
}

fn with_lifetimes(ty: &Type, own: &[Ident], replacement: &str) -> Type {
    fn replace(tokens: TokenStream, own: &[Ident], replacement: &str) -> TokenStream {
        let mut after_tick = false;
        let each = |token: TokenTree| {
            let is_lifetime = std::mem::replace(
                &mut after_tick,
                matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''),
            );
            match token {
                TokenTree::Ident(ident) if is_lifetime && own.contains(&ident) => {
                    Ident::new(replacement, ident.span()).into()
                }
                TokenTree::Group(group) => {
                    let mut replaced =
                        Group::new(group.delimiter(), replace(group.stream(), own, replacement));
                    replaced.set_span(group.span());
                    replaced.into()
                }
                other => other,
            }
        };
        tokens.into_iter().map(each).collect()
    }
    syn::parse2(replace(ty.to_token_stream(), own, replacement))
        .expect("a type stays one when its lifetimes are renamed")
}
