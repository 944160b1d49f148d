//! `#[reflect(format = "..")]`. std's macros check the text; this only asks what it leaves out.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::LitStr;

pub struct Format {
    text: LitStr,
    has_placeholder: bool,
    /// Whether it shows all of a scalar.
    is_whole: bool,
}

impl Format {
    pub fn new(text: LitStr) -> syn::Result<Format> {
        // A brace may be the fill of a placeholder, where it neither opens nor closes one.
        let fills = [":}<", ":}^", ":}>", ":{<", ":{^", ":{>"];
        let filled = fills.iter().fold(text.value(), |text, fill| text.replace(fill, ": <"));
        let unescaped = filled.replace("{{", "");
        let placeholders = unescaped.split('{').skip(1).filter_map(|rest| rest.split('}').next());
        let (mut has_placeholder, mut is_whole) = (false, false);
        for placeholder in placeholders {
            let (argument, spec) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            // Any character may be the fill, which an alignment follows.
            let spec = spec.rsplit(['<', '^', '>']).next().unwrap_or(spec);
            // A name could be a `static mut`, and the table is built in an `unsafe` block.
            if !matches!(argument.trim(), "" | "0") || spec.contains(['$', '*']) {
                let message = "a `format` has only its field to show; write `{}` or `{0}`, with numbers for width and precision";
                return Err(syn::Error::new_spanned(text, message));
            }
            (has_placeholder, is_whole) = (true, is_whole || !spec.contains(['.', 'p']));
        }
        Ok(Format { text, has_placeholder, is_whole })
    }

    /// The `fmt::Arguments` for a reference to the field.
    pub fn arguments(&self, field_ref: &TokenStream) -> TokenStream {
        let (text, field) = (&self.text, self.has_placeholder.then(|| quote!(*#field_ref)));
        quote_spanned!(text.span()=> __format_args!(#text, #field))
    }

    /// The field's own copy of `table`, where `name` is its type.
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
