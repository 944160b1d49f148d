//! One method: whether it can be reflected, and its row with the thunk that calls it.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{
    Attribute, FnArg, GenericParam, Generics, Lifetime, Pat, PatType, ReceiverKind, ReturnType,
    Safety, Signature, Type,
};

use crate::attributes::{Attributes, Site};
use crate::errors::Errors;
use crate::field_table::Context;
use crate::pasted::Pasted;
use crate::syntax::{generated, mentions, ungrouped};

/// As many as `reflect_core` has room for.
const MAX_PARAMS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Value,
    Ref,
    Mut,
}

struct Param {
    name: String,
    passing: Passing,
    /// The `T` of `&T`. The method's own lifetimes in it are `'static`, as the argument's are.
    ty: Type,
}

pub struct Method {
    pub name: String,
    ident: Ident,
    conditions: TokenStream,
    receiver: Passing,
    params: Vec<Param>,
    variadic: bool,
    /// With the method's own lifetimes elided.
    result: Type,
    result_names_lifetime: bool,
}

impl Method {
    /// Reads a function, and removes our attributes from it. `None` if it is not to be reflected.
    pub fn take(
        attrs: &mut Vec<Attribute>,
        sig: &mut Signature,
        wanted: bool,
        errors: &mut Errors,
    ) -> Option<Method> {
        let skipped = take_attributes(attrs, Site::Method, errors).has("skip");
        let marks: Vec<_> = typed_inputs(sig)
            .map(|input| take_attributes(&mut input.attrs, Site::Parameter, errors))
            .collect();
        if skipped || !wanted || sig.receiver().is_none() {
            return None;
        }
        let own: Vec<_> =
            sig.generics.lifetimes().map(|param| param.lifetime.ident.clone()).collect();
        if let Some((culprit, why)) = obstacle(sig, &own) {
            errors.add(culprit, format!("{why}; leave the method out with `#[reflect(skip)]`"));
            return None;
        }

        // An elided lifetime in the result is that of `&self` if there is one, or else the slice's.
        let borrows_self = matches!(sig.receiver()?.kind, ReceiverKind::Reference(..));
        let mut variadic = false;
        let mut params = Vec::new();
        for (position, (input, own_marks)) in typed_inputs(sig).zip(&marks).enumerate() {
            let param = Param::new(input, &own);
            if let Some(mark) = own_marks.get("variadic") {
                variadic = true;
                // The slice is gone when the call returns, so the result must not borrow from it.
                let is_slice =
                    param.passing == Passing::Ref && matches!(ungrouped(&param.ty), Type::Slice(_));
                if !is_slice || position + 1 < marks.len() || names_any(&input.ty, &own) {
                    errors.add(mark, "only a last parameter of the form `&[T]`, with no named lifetime, can be `variadic`");
                } else if !borrows_self {
                    errors.add(mark, "a `variadic` method must take `&self` or `&mut self`");
                }
            }
            params.push(param);
        }
        let result = match &sig.output {
            ReturnType::Default => syn::parse_quote!(()),
            ReturnType::Type(_, ty) => with_lifetimes(ty, &own, "_"),
        };
        let conditions = attrs
            .iter()
            .filter(|attr| attr.path().is_ident("cfg") || attr.path().is_ident("allow"));
        Some(Method {
            name: sig.ident.unraw().to_string(),
            ident: generated(&sig.ident),
            conditions: quote!(#(#conditions)*),
            receiver: match sig.receiver()?.kind {
                ReceiverKind::Reference(_, _, Some(_)) => Passing::Mut,
                ReceiverKind::Reference(..) => Passing::Ref,
                _ => Passing::Value,
            },
            params,
            variadic,
            result,
            result_names_lifetime: names_any(&sig.output, &own),
        })
    }

    pub fn mentions(&self, param: &Ident) -> bool {
        self.params
            .iter()
            .map(|p| &p.ty)
            .chain([&self.result])
            .any(|ty| mentions(ty, &|ident, _| ident == param))
    }

    /// The thunk is safe code around the user's method, so the compiler refuses one that could keep
    /// a borrow. A parameter's hidden lifetimes are inferred, so a witness of its exact type is used
    /// after the borrows have ended, which keeps any of them from being that short. The call is in a
    /// closure, so that the witnesses are reachable even if the method never returns.
    pub fn row(
        &self,
        owner: &TokenStream,
        generics: &Generics,
        core: &TokenStream,
        pasted: &mut Pasted,
    ) -> TokenStream {
        let Method { name, ident, conditions, receiver, variadic, result, .. } = self;
        let attrs = &Attributes::default();
        let context = Context { generics, own_name: None, attrs, is_field: false };
        let params = self.params.iter().map(|Param { name, passing, ty }| {
            let table = context.table(ty, &ty.to_token_stream());
            quote!(__param(#name, #passing, #table))
        });
        let result_table = context.table(result, &result.to_token_stream());
        let search = (!context.is_known(result))
            .then(|| context.search(result, &quote!(), true))
            .into_iter();

        let lent = if *receiver == Passing::Mut { Passing::Mut } else { Passing::Ref }.fetch(
            &quote!(Self),
            quote!(__Exactly::TYPE),
            quote!(&__scope),
            quote!(&__callee, 0),
        );
        let this = if *receiver == Passing::Value {
            quote_spanned!(ident.span()=> __copy(__this))
        } else {
            quote!(__this)
        };
        let names: Vec<_> =
            (0..self.params.len()).map(|position| format_ident!("__{position}")).collect();
        let witnesses: Vec<_> = names.iter().map(|name| format_ident!("{name}_type")).collect();
        let fetched =
            self.params.iter().zip(&witnesses).enumerate().map(|(at, (param, witness))| {
                // A variadic slice is gone when the call returns.
                let is_packed = *variadic && at + 1 == names.len();
                let scope = if is_packed { quote!(&__packed) } else { quote!(&__scope) };
                param.passing.fetch(&param.ty, quote!(#witness), scope, quote!(__args, #at))
            });
        let call = quote_spanned! {ident.span()=> {
            let __packed @ _ = ();
            #(let #names @ _ = unsafe { #fetched };)*
            let __this @ _ = unsafe { #lent };
            #owner::#ident(#this #(, #names)*)
        }};
        let (as_written, is_static) = if self.result_names_lifetime {
            (quote!(), quote!(false))
        } else {
            let written = pasted.result(result, core, conditions);
            (
                quote!(__as_written::<#written, _>(__result);),
                quote!(__borrows_nothing::<#written, _>()),
            )
        };
        quote_spanned! {ident.span()=>
            #conditions
            {
                let __thunk @ _: __Thunk = |__callee @ _, __args @ _, __out @ _| {
                    #(let #witnesses @ _ = __Exactly::TYPE;)*
                    {
                        let __scope @ _ = ();
                        let __call @ _ = || #call;
                        let __result @ _: __Exactly<#result> = unsafe { __give(__out, __call) };
                        #as_written
                        __check_result(__result, [
                            __Probe::<#result>::IF_REFLECT, __Probe::<#result>::IF_DEBUG, __Probe::<#result>::IF_DISPLAY,
                        ]);
                        #(__check_found(__result, #search);)*
                    }
                    #(__outlived(#witnesses);)*
                    #is_static
                };
                unsafe { __method(#name, #receiver, __signature(&[#(#params),*], #result_table, #variadic), __thunk) }
            }
        }
    }
}

impl Param {
    fn new(input: &PatType, own: &[Ident]) -> Param {
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => String::new(),
        };
        // A borrow that the callee may keep, such as `&'static str`, is a value like any other.
        let (passing, ty) = match ungrouped(&input.ty) {
            Type::Reference(reference) if is_brief(reference.lifetime.as_ref(), own) => (
                if reference.mutability.is_some() { Passing::Mut } else { Passing::Ref },
                ungrouped(&reference.elem),
            ),
            ty => (Passing::Value, ty),
        };
        Param { name, passing, ty: with_lifetimes(ty, own, "static") }
    }
}

impl Passing {
    fn fetch(
        self,
        ty: &dyn ToTokens,
        witness: TokenStream,
        scope: TokenStream,
        from: TokenStream,
    ) -> TokenStream {
        match self {
            Passing::Value => quote!(__take::<#ty>(#witness, #from)),
            Passing::Ref => quote!(__lend::<#ty>(#witness, #scope, #from, __Probe::<#ty>::RESTORE)),
            Passing::Mut => {
                quote!(__lend_mut::<#ty>(#witness, #scope, #from, __Probe::<#ty>::RESTORE))
            }
        }
    }
}

impl ToTokens for Passing {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Passing::Value => quote!(__Passing::Value),
            Passing::Ref => quote!(__Passing::Ref),
            Passing::Mut => quote!(__Passing::Mut),
        });
    }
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

/// What keeps a method from being called through a table.
fn obstacle(sig: &Signature, own: &[Ident]) -> Option<(TokenStream, &'static str)> {
    let at = |culprit: &dyn ToTokens, why| Some((culprit.to_token_stream(), why));
    let has_impl = |tokens: &dyn ToTokens| mentions(tokens, &|ident, _| ident == "impl");
    let receiver = sig.receiver()?;
    if let Some(token) = &sig.asyncness {
        at(token, "an `async` method cannot be reflected")
    } else if let Safety::Unsafe(token) = &sig.safety {
        at(token, "an `unsafe` method cannot be reflected")
    } else if let Some(param) =
        sig.generics.params.iter().find(|param| !matches!(param, GenericParam::Lifetime(_)))
    {
        at(param, "a generic method cannot be reflected")
    } else if let Some(input) = sig.inputs.iter().find(|input| has_impl(input)) {
        at(input, "a method that takes `impl Trait` is generic, and cannot be reflected")
    } else if let ReturnType::Type(_, ty) = &sig.output
        && (has_impl(ty) || matches!(ungrouped(ty), Type::Never(_)))
    {
        at(ty, "this result type has no table")
    } else if sig.inputs.len() > MAX_PARAMS + 1 {
        at(&sig.ident, "a method with more than 16 parameters cannot be reflected")
    } else {
        match &receiver.kind {
            ReceiverKind::Value => None,
            ReceiverKind::Reference(_, lifetime, _) if is_brief(lifetime.as_ref(), own) => None,
            _ => at(
                receiver,
                "a handle can pass only `&self`, `&mut self` or a `self` that is `Copy`",
            ),
        }
    }
}

/// Whether a borrow with this lifetime need last only for the call.
fn is_brief(lifetime: Option<&Lifetime>, own: &[Ident]) -> bool {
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
