//! Generates a method's row in the method table, including its thunk.
//!
//! A *thunk* is a function that takes the addresses of the arguments, restores their types and
//! calls the method.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Generics;

use super::signature::{Call, Method, Param, Passing};
use crate::emit::field_table::{Context, Role};
use crate::emit::pasted::Pasted;
use crate::parse::attributes::Attributes;
use crate::syntax::{has_macro, last_segment};

impl Method {
    pub fn row(
        &self,
        owner: &TokenStream,
        generics: &Generics,
        core: &TokenStream,
        pasted: &mut Pasted,
    ) -> TokenStream {
        let Method { name, conditions, .. } = self;
        let call = match &self.call {
            Ok(call) => call,
            Err(reason) => return quote!(#conditions __left_out(#name, #reason)),
        };
        let Call { ident, result, variadic, .. } = call;
        let attrs = &Attributes::default();
        let context = |role| Context { generics, own_name: None, attrs, role, mode: "__Full" };
        let params = call.params.iter().map(|param| param.row(&context(Role::Parameter)));
        let result_table = context(Role::Result).table(result, &result.to_token_stream());
        // A macro could expand to a type with `_`, which the table and the thunk would infer
        // separately. An associated type rejects `_` (T8).
        for ty in
            call.params.iter().map(|param| &param.ty).chain([result]).filter(|ty| has_macro(ty))
        {
            pasted.result(ty, core, conditions);
        }
        let written =
            (!call.result_names_lifetime).then(|| pasted.result(result, core, conditions));
        let keeps = written
            .as_ref()
            .map_or(quote!(|| false), |written| quote!(__borrows_nothing::<#written, _>));
        let thunk = call.thunk(owner, &context(Role::Result), written);
        let receiver = match call.receiver {
            None => quote!(__Receiver::None),
            Some(Passing::Ref) => quote!(__Receiver::Ref),
            Some(Passing::Mut) => quote!(__Receiver::Mut),
            Some(Passing::Value) => {
                quote!(if __Probe::<Self>::COPY { __Receiver::Copied } else { __Receiver::Moved })
            }
        };
        let doc = call.docs.doc(core);
        quote_spanned! {ident.span()=>
            #conditions {
                let __thunk @ _: __Thunk = #thunk;
                let __doc @ _ = #core::__private::__if_docs!({ #doc } { "" });
                unsafe {
                    __method(#name, __doc, #receiver, __signature(const { &[#(#params),*] }, #result_table, #keeps, #variadic), __thunk)
                }
            }
        }
    }
}

impl Call {
    /// Generates the thunk. It calls the user's method from safe code, so the compiler rejects a
    /// method that could keep a borrowed argument after the call.
    ///
    /// The compiler infers a parameter's hidden lifetimes, and could make them as short as the
    /// call. To prevent that, the thunk creates a *witness*, a zero-sized value that carries the
    /// parameter's exact type, and uses it after the borrows have ended. The call is in a closure
    /// so that this use is reachable even if the method never returns.
    ///
    /// `written` names the result type exactly as the signature declares it.
    fn thunk(
        &self,
        owner: &TokenStream,
        context: &Context<'_>,
        written: Option<TokenStream>,
    ) -> TokenStream {
        let Call { ident, result, .. } = self;
        let mut names: Vec<_> =
            (0..self.params.len()).map(|position| format_ident!("__{position}")).collect();
        let witnesses: Vec<_> = names.iter().map(|name| format_ident!("{name}_type")).collect();
        let mut fetched = Vec::new();
        for (at, (param, witness)) in self.params.iter().zip(&witnesses).enumerate() {
            // The slice of variadic arguments lives only until the call returns.
            let scope = if self.variadic && at + 1 == names.len() {
                quote!(&__packed)
            } else {
                quote!(&__scope)
            };
            let fetch =
                param.passing.fetch(&param.ty, quote!(#witness), scope, quote!(__args, #at));
            fetched.push(match param.is_optional {
                true => {
                    quote!(if __is_given(__args, #at) { __std::Some(#fetch) } else { __std::None })
                }
                false => fetch,
            });
        }
        if let Some(receiver) = self.receiver {
            names.insert(0, format_ident!("__this"));
            fetched.insert(
                0,
                receiver.fetch(
                    &quote!(Self),
                    quote!(__Exactly::TYPE),
                    quote!(&__scope),
                    quote!(&__callee, 0),
                ),
            );
        }
        let (written, search) = (
            written.into_iter(),
            (!context.is_known(result)).then(|| context.search(result)).into_iter(),
        );
        quote_spanned! {ident.span()=>
            |__callee @ _, __args @ _, __out @ _| {
                #(let #witnesses @ _ = __Exactly::TYPE;)*
                {
                    let __scope @ _ = ();
                    let __call @ _ = || {
                        let __packed @ _ = ();
                        #(let #names @ _ = unsafe { #fetched };)*
                        #owner::#ident(#(#names),*)
                    };
                    let __result @ _: __Exactly<#result> = unsafe { __give(__out, __call) };
                    #(__as_written::<#written, _>(__result);)*
                    __check_result(__result, [
                        __Probe::<#result>::IF_REFLECT, __Probe::<#result>::IF_DEBUG, __Probe::<#result>::IF_DISPLAY,
                    ]);
                    #(__check_found(__result, #search);)*
                }
                #(__outlived(#witnesses);)*
            }
        }
    }
}

impl Param {
    fn row(&self, context: &Context<'_>) -> TokenStream {
        let Param { name, passing, is_optional, ty } = self;
        let table = |ty: &syn::Type| context.table(ty, &ty.to_token_stream());
        let owned = self
            .owned()
            .as_ref()
            .map(table)
            .map_or(quote!(__std::None), |owned| quote!(__std::Some(#owned)));
        let table = table(ty);
        quote!(__param(#name, #passing, #is_optional, #table, #owned))
    }

    /// Returns the owned type that a caller builds to pass this argument by reference, such as
    /// `String` for `&str`. Returns `None` if the caller builds `self.ty` itself.
    fn owned(&self) -> Option<syn::Type> {
        let ty = &self.ty;
        let owned = match self.element() {
            Some(element) => quote!(__std::Vec<#element>),
            None if last_segment(ty).is_some_and(|last| last.ident == "str") => {
                quote!(__std::String)
            }
            None if self.is_optional || matches!(ty, syn::Type::TraitObject(_)) => {
                quote!(__std::Box<#ty>)
            }
            None => return None,
        };
        Some(if self.is_optional {
            syn::parse_quote!(__std::Option<#owned>)
        } else {
            syn::parse_quote!(#owned)
        })
    }
}

impl Passing {
    /// The expression that restores an argument of this type.
    fn fetch(
        self,
        ty: &dyn ToTokens,
        witness: TokenStream,
        scope: TokenStream,
        from: TokenStream,
    ) -> TokenStream {
        let restore =
            quote!(__restorer(__Probe::<#ty>::RESTORE, __Probe::<#ty>::RESTORE_DESCRIBED));
        match self {
            Passing::Value => quote!(__take::<#ty>(#witness, #from)),
            Passing::Ref => quote!(__lend::<#ty>(#witness, #scope, #from, #restore)),
            Passing::Mut => quote!(__lend_mut::<#ty>(#witness, #scope, #from, #restore)),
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
