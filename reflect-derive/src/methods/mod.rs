//! Implements `#[methods]` for impl blocks and `#[interface]` for traits.
//!
//! Both generate a method table, sorted by name. `signature.rs` parses and checks each function,
//! and `row.rs` emits its entry in the table.

mod row;
mod signature;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use signature::{Method, Owner};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Generics, ImplItem, ItemImpl, ItemTrait, TraitItem, TypeParamBound, Visibility};

use crate::emit::pasted::Pasted;
use crate::errors::Errors;
use crate::parse::attributes::crate_path;
use crate::syntax::{generated, mentions};

pub fn expand_impl(arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let core = core_path(arguments, &mut errors);
    let Ok(mut block) = syn::parse2::<ItemImpl>(tokens.clone()) else {
        return misplaced(
            tokens,
            "`#[methods]` goes on an impl block; for a trait, use `#[interface]`",
        );
    };
    if let Some((path, _)) = &block.trait_ {
        let message = "`#[methods]` goes on an inherent impl; mark the trait `#[interface]`, and list it in `#[reflect(implements(..))]`";
        errors.add(path, message);
    }
    let mut methods = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item {
            let is_public = matches!(function.vis, Visibility::Public(_));
            methods.extend(Method::take(
                &mut function.attrs,
                &mut function.sig,
                is_public.then_some(Owner::Type(&block.self_ty, &block.generics)),
                &mut errors,
            ));
        }
    }
    if let Err(errors) = errors.finish() {
        return quote!(#block #errors);
    }

    let (ty, (params, _, clause)) = (&block.self_ty, block.generics.split_for_impl());
    let own = clause.iter().flat_map(|clause| &clause.predicates);
    let passed = block
        .generics
        .type_params()
        .map(|param| &param.ident)
        .filter(|param| methods.iter().any(|m| m.mentions(param)));
    let bounds = quote!(#(#own,)* #(#passed: #core::Reflect + ::core::fmt::Debug,)*);
    let header = |r#trait| quote!(impl #params #r#trait for #ty where #bounds);
    let table = table(methods, &quote!(Self), &block.generics, &core, &header);
    quote!(#block const _: () = { #table };)
}

pub fn expand_trait(arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let core = core_path(arguments, &mut errors);
    let Ok(mut interface) = syn::parse2::<ItemTrait>(tokens.clone()) else {
        return misplaced(
            tokens,
            "`#[interface]` goes on a trait; for an impl block, use `#[methods]`",
        );
    };
    if !interface.generics.params.is_empty() {
        errors.add(
            &interface.generics,
            "an interface cannot be generic; make a trait without parameters for each use",
        );
    }
    let mut methods = Vec::new();
    for item in &mut interface.items {
        match item {
            TraitItem::Fn(function) => {
                let needs_sized =
                    mentions(&function.sig.generics.where_clause, &|ident, _| ident == "Sized");
                methods.extend(Method::take(
                    &mut function.attrs,
                    &mut function.sig,
                    (!needs_sized).then_some(Owner::Trait),
                    &mut errors,
                ));
            }
            TraitItem::Const(_) | TraitItem::Type(_) => {
                errors.add(item, "an interface has only methods; move this to another trait")
            }
            _ => {}
        }
    }
    if let Err(errors) = errors.finish() {
        return quote!(#interface #errors);
    }

    // With `Debug` as a supertrait, the `dyn` type prints as its concrete value does.
    let is_debug = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(t) if t.path.segments.last().is_some_and(|s| s.ident == "Debug"));
    let own_debug = !interface.supertraits.iter().any(is_debug);
    interface.colon_token.get_or_insert_default();
    interface.supertraits.push(syn::parse_quote!(#core::__private::__Dynamic));

    let (ident, name) = (generated(&interface.ident), interface.ident.unraw().to_string());
    let header = |r#trait| quote!(impl #r#trait for dyn #ident);
    let table = table(methods, &quote!(<Self as #ident>), &interface.generics, &core, &header);
    let (send, sync) = (quote!(+ ::core::marker::Send), quote!(+ ::core::marker::Sync));
    let forms = [(quote!(), 0u8), (quote!(#send #sync), 3), (send, 1), (sync, 2)];
    let impls = forms.map(|(markers, bits)| {
        quote! {
            unsafe impl #core::__private::__CellContent for dyn #ident #markers + '_ {
                const DEBUG: #core::__private::__CellDebug<Self> = {
                    use #core::__private::*;
                    if #own_debug { __Probe::<Self>::CELL_DEBUG } else { __std::None }
                };
            }
            unsafe impl #core::Reflect for dyn #ident #markers + '_ {
                const TYPE: &'static #core::Type =
                    &unsafe { #core::__private::__interface::<Self, dyn #ident, #bits>(#core::__private::__module_path!(), #name) };
                const __IS_DYN: ::core::primitive::bool = true;
                const __DYN_DEBUG: #core::__private::__DynDebug<Self> = {
                    use #core::__private::*;
                    if #own_debug { __Probe::<Self>::DYN_DEBUG } else { __std::None }
                };

                unsafe fn __erase(__this @ _: *mut Self) -> #core::__private::__Erased {
                    unsafe { #core::__private::__concrete(__this) }
                }

                unsafe fn __restore(__erased @ _: #core::__private::__Erased) -> *mut Self {
                    unsafe { #core::__private::__cast(__erased) }
                }
            }
        }
    });
    quote!(#interface const _: () = { #table #(#impls)* };)
}

/// Generates the impl that holds the method table. `header` returns the `impl .. for ..` line for a
/// given trait.
fn table(
    mut methods: Vec<Method>,
    owner: &TokenStream,
    generics: &Generics,
    core: &TokenStream,
    header: &dyn Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    methods.sort_by(|a, b| a.name.cmp(&b.name));
    let mut pasted = Pasted::default();
    let rows: Vec<_> =
        methods.iter().map(|method| method.row(owner, generics, core, &mut pasted)).collect();
    let pasted = pasted.items(|| header(quote!(__Pasted)));
    let header = header(quote!(#core::__private::__Methods));
    quote! {
        #pasted
        unsafe #header {
            const METHODS: &'static [#core::Method] = {
                use #core::__private::*;
                &[#(#rows),*]
            };
        }
    }
}

fn core_path(arguments: TokenStream, errors: &mut Errors) -> TokenStream {
    let mut core = quote!(::reflect_core);
    let parser = syn::meta::parser(|meta| {
        if !meta.path.is_ident("crate") {
            return Err(meta.error("the only argument is `crate = path`"));
        }
        core = crate_path(&meta)?.into_token_stream();
        Ok(())
    });
    errors.keep(parser.parse2(arguments));
    core
}

fn misplaced(item: TokenStream, message: &str) -> TokenStream {
    quote!(#item ::core::compile_error!(#message);)
}
