//! Parses `#[reflect(format = "..")]`. `format_args!` validates the string later. This module
//! checks that it refers only to the field, and works out whether it hides part of the value.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::LitStr;

pub struct Format {
    text: LitStr,
    has_placeholder: bool,
    /// Whether the format shows a scalar's whole value. A precision or `{:p}` may not.
    is_whole: bool,
}

impl Format {
    pub fn new(text: LitStr) -> syn::Result<Format> {
        // A brace can be a fill character, as in `{:}<5}`, where it is not a delimiter.
        let fills = [":}<", ":}^", ":}>", ":{<", ":{^", ":{>"];
        let filled = fills.iter().fold(text.value(), |text, fill| text.replace(fill, ": <"));
        let unescaped = filled.replace("{{", "");
        let placeholders = unescaped.split('{').skip(1).filter_map(|rest| rest.split('}').next());
        let (mut has_placeholder, mut is_whole) = (false, false);
        for placeholder in placeholders {
            let (argument, spec) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            // Skip the fill and the alignment, because the fill can be any character.
            let spec = spec.rsplit(['<', '^', '>']).next().unwrap_or(spec);
            // Named arguments are rejected because the table is built in an `unsafe` block, where a
            // name could read a `static mut`.
            if !matches!(argument.trim(), "" | "0") || spec.contains(['$', '*']) {
                let message = "a `format` has only its field to show; write `{}` or `{0}`, with numbers for width and precision";
                return Err(syn::Error::new_spanned(text, message));
            }
            (has_placeholder, is_whole) = (true, is_whole || !spec.contains(['.', 'p']));
        }
        Ok(Format { text, has_placeholder, is_whole })
    }

    /// Generates the `fmt::Arguments` that format the field behind `field_ref`.
    pub fn arguments(&self, field_ref: &TokenStream) -> TokenStream {
        let (text, field) = (&self.text, self.has_placeholder.then(|| quote!(*#field_ref)));
        quote_spanned!(text.span()=> __format_args!(#text, #field))
    }

    /// Generates a copy of `table` that prints with this format. `name` is the field's type.
    pub fn table(&self, table: &TokenStream, name: &TokenStream) -> TokenStream {
        let (arguments, is_whole) =
            (self.arguments(&quote!((__at as *const #name))), self.is_whole);
        quote!({
            let __table @ _ = &const {
                __formatted(#table, &const { __printed_by(#table, |__at @ _, __f @ _| __f.write_fmt(#arguments)) }, #is_whole)
            };
            __table
        })
    }
}
